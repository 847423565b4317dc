package pipeline

import (
	"fmt"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
	"leasehold.dev/leasehold/fn/internal/pipeline/deliver"
	"leasehold.dev/leasehold/fn/internal/pipeline/report"
)

// Kinds lists every kind of composite resource that Leasehold composes.
var Kinds = []*Kind{
	{
		Name: v1alpha1.KindXTenant, Claim: v1alpha1.KindTenant, XRD: schema.TenantXRD, Composition: "tenant.yaml",
		owns:  tenantOwns,
		steps: steps[*admit.Declaration]{read: admit.ReadTenant, require: requireForTenant, run: runTenant},
	},
	{
		Name: v1alpha1.KindTeam, XRD: schema.TeamXRD, Composition: "team.yaml",
		steps: steps[*admit.Team]{read: admit.ReadTeam, require: requireForTeam, run: runTeam},
	},
	{
		Name: v1alpha1.KindTenantCluster, XRD: schema.ClusterXRD, Composition: "tenantcluster.yaml",
		steps: steps[*admit.Cluster]{read: admit.ReadCluster, require: requireForCluster, run: runCluster},
	},
	{
		Name: v1alpha1.KindTenantProfile, XRD: schema.ProfileXRD, Composition: "tenantprofile.yaml",
		steps: steps[*admit.Profile]{read: admit.ReadProfile, run: runProfile},
	},
}

// KindOf returns the kind that a composite or its claim has. An unknown kind is an error.
func KindOf(name string) (*Kind, error) {
	composites := make([]string, len(Kinds))
	for i, k := range Kinds {
		if name == k.Name || (name == k.Claim && name != "") {
			return k, nil
		}
		composites[i] = k.Name
	}
	return nil, fmt.Errorf("kind: %.80q is not one that Leasehold composes; use %s", name, problem.Or(composites))
}

// KindNames lists every kind that users write, with each claim before its composite.
func KindNames() []string {
	var names []string
	for _, k := range Kinds {
		if k.Claim != "" {
			names = append(names, k.Claim)
		}
		names = append(names, k.Name)
	}
	return names
}

// A Kind is everything that differs between kinds of composite resource.
type Kind struct {
	Name string
	// Claim is the kind of its claim, if it has one.
	Claim string
	XRD   schema.XRD
	// Composition is its file in compositions/.
	Composition string

	// owns reports whether an observed resource may be one that this kind composed. If it is nil, any may be.
	owns func(key string, seen *observed.Resource) bool

	steps interface {
		readAny(object map[string]any) any
		requireAny(r *Request, from Source)
		runAny(r *Request) Outcome
	}
}

// Read validates an object of this kind by itself. The result is an *admit.Declaration or an
// admit.Record. Nothing changes it afterwards, so callers may remember and share it.
func (k *Kind) Read(object map[string]any) any { return k.steps.readAny(object) }

// Require fills in the parts of a request that come from other objects in the cluster.
func (k *Kind) Require(r *Request, from Source) {
	r.setAsideForeign(k.owns)
	deliver.Unwrap(r.Observed)
	report.RecallFailures(r.Composite, r.Observed)
	k.steps.requireAny(r, from)
}

// Run works out the whole desired state of the request's composite.
func (k *Kind) Run(r *Request) Outcome {
	out := k.steps.runAny(r)
	if clashes := r.clashes(out.keys); len(clashes) > 0 {
		return fatal(clashes)
	}
	return out
}

// steps are a kind's functions, which share the type that its objects are read into.
type steps[Subject any] struct {
	read func(object map[string]any) Subject
	// require is nil for a kind that needs no other object.
	require func(r *Request, subject Subject, from Source)
	run     func(r *Request, subject Subject) Outcome
}

func (s steps[Subject]) readAny(object map[string]any) any { return s.read(object) }

func (s steps[Subject]) requireAny(r *Request, from Source) {
	if s.require != nil {
		s.require(r, r.Subject.(Subject), from)
	}
}

func (s steps[Subject]) runAny(r *Request) Outcome { return s.run(r, r.Subject.(Subject)) }
