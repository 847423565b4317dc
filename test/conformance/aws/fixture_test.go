//go:build conformance

package aws

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/catalogue"
	"leasehold.dev/leasehold/test/conformance/platform"
	"leasehold.dev/leasehold/test/conformance/upjet"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/standin/managed"
)

// tenantName is every tenant's name. Each has a Team of its own, which keeps it apart from the others.
const tenantName = "app"

var teams atomic.Int32

// A tenant is a claim that a scenario has created, with its Team.
type tenant struct {
	t           *testing.T
	cluster     *platform.Cluster
	team, claim *object
	// namespace is the one that the tenant gets.
	namespace string
	requests  int
}

// newTenant creates a tenant on the shared cluster for its tier, and does not wait for it.
func newTenant(t *testing.T, tier v1alpha1.ComplianceTier, spec string) *tenant {
	t.Helper()
	return newTenantOn(t, clusterFor(t, tier), tier, "", spec)
}

// newTenantOn creates a Team with some more fields, and then its tenant.
func newTenantOn(t *testing.T, c *platform.Cluster, tier v1alpha1.ComplianceTier, teamSpec, spec string) *tenant {
	t.Helper()
	name := fmt.Sprintf("t%02d", teams.Add(1))
	tn := &tenant{t: t, cluster: c, namespace: "team-" + name + "-" + tenantName}
	var tiers []string
	for _, allowed := range catalogue.Tiers() {
		tiers = append(tiers, string(allowed))
	}
	tn.team = declare(t, "Team", name, fmt.Sprintf("complianceTiers: [%s], clusters: [%s], %s", strings.Join(tiers, ", "), c.Record.GetName(), teamSpec))
	tn.claim = declare(t, "Tenant", tenantName, fmt.Sprintf("team: %s, cluster: %s, complianceTier: %s, %s", name, c.Record.GetName(), tier, spec))
	tn.claim.SetNamespace(name)
	must(t, lab.Hub.Apply(t.Context(), controlplane.Ref("v1", "Namespace", "", name), tn.team))
	eventually(t, "the Team is Ready", func() error { return holds(get(t, tn.team), "Ready") })
	must(t, lab.Hub.Client.Create(t.Context(), tn.claim.DeepCopy(), client.FieldValidation("Strict")))
	t.Cleanup(tn.retire)
	return tn
}

// retire logs the tenant's operations if its test failed. It then pauses the tenant, for which every change to a record would otherwise cost CPU.
func (tn *tenant) retire() {
	if tn.t.Failed() {
		tn.t.Logf("The operations of team %s:\n%s", tn.team.GetName(), lines(tn.operations()))
	}
	const paused = `metadata: {annotations: {crossplane.io/paused: "true"}}`
	patch(tn.t, tn.team, paused)
	if claim, err := lab.Hub.Get(context.WithoutCancel(tn.t.Context()), tn.claim); err == nil && text(claim, "spec.resourceRef.name") != "" {
		patch(tn.t, xrOf(claim), paused)
	}
}

func lines[T fmt.Stringer](items []T) string {
	var all strings.Builder
	for _, item := range items {
		all.WriteString(item.String() + "\n")
	}
	return all.String()
}

// holds returns an error, with every condition that is not True, unless an object has these conditions.
func holds(o *object, conditions ...string) error {
	if !slices.ContainsFunc(conditions, func(name string) bool { return managed.ConditionOf(o, name).Status != "True" }) {
		return nil
	}
	failing := slices.DeleteFunc(managed.Conditions(o), func(c managed.Condition) bool { return c.Status == "True" })
	return fmt.Errorf("%s %s is not %v: %+v", o.GetKind(), o.GetName(), conditions, failing)
}

// edit merges fields into the claim's spec, and does not wait.
func (tn *tenant) edit(spec string) *tenant {
	tn.t.Helper()
	editSpec(tn.t, tn.claim, spec)
	return tn
}

func xrOf(claim *object) *object {
	return controlplane.Ref(v1alpha1.APIVersion, "XTenant", "", text(claim, "spec.resourceRef.name"))
}

// xr waits until the composite has the claim's spec, and returns it.
func (tn *tenant) xr() (xr *object) {
	tn.t.Helper()
	eventually(tn.t, "the composite has the claim's spec", func() (err error) {
		claim := get(tn.t, tn.claim)
		if xr, err = lab.Hub.Get(tn.t.Context(), xrOf(claim)); err != nil {
			return err
		}
		return expect(maps.Equal(flat(decode(tn.t, claim).Spec), flat(decode(tn.t, xr).Spec)), "it has %v", xr.Object["spec"])
	})
	return xr
}

func decode(t *testing.T, o *object) *v1alpha1.XTenant {
	t.Helper()
	decoded := &v1alpha1.XTenant{}
	must(t, json.Unmarshal([]byte(asJSON(o.Object)), decoded))
	return decoded
}

func (tn *tenant) status() v1alpha1.TenantStatus {
	tn.t.Helper()
	return decode(tn.t, tn.xr()).Status
}

// store returns a store's status, which is empty if the tenant does not list it.
func (tn *tenant) store(name string) v1alpha1.DatastoreStatus {
	tn.t.Helper()
	for _, store := range tn.status().Datastores {
		if store.Name == name {
			return store
		}
	}
	return v1alpha1.DatastoreStatus{}
}

// owns reports whether a provider-aws resource is the tenant's. It goes by Leasehold's labels, because Crossplane
// removes its own before it deletes a resource that is no longer composed.
func (tn *tenant) owns(mr *object) bool {
	labels := mr.GetLabels()
	return labels[v1alpha1.LabelTeam] == tn.team.GetName() && labels[v1alpha1.LabelTenant] == tenantName && standin.Serves(mr.GroupVersionKind())
}

func keyOf(mr *object) string { return mr.GetAnnotations()["crossplane.io/composition-resource-name"] }

// resources returns the tenant's provider-aws resources by key, from the providers' cache. Do not change them.
func (tn *tenant) resources() map[string]*object {
	byKey := map[string]*object{}
	for _, mr := range lab.Controllers.Find(tn.owns) {
		byKey[keyOf(mr)] = mr
	}
	return byKey
}

// operations returns the provider's creates, updates and deletes for the tenant that have ended, oldest first.
func (tn *tenant) operations() []upjet.Operation {
	return slices.DeleteFunc(lab.Provider.Operations(), func(o upjet.Operation) bool { return !tn.owns(o.Resource) })
}

// noneFailed returns an error if any of some operations did. Leasehold orders its resources, so even a first attempt should succeed.
func noneFailed(operations []upjet.Operation) error {
	failed := slices.DeleteFunc(slices.Clone(operations), func(o upjet.Operation) bool { return o.Err == nil })
	return expect(len(failed) == 0, "operations failed:\n%s", lines(failed))
}

// inAWS reads a managed resource afresh through the provider, in the form of atProvider. It is nil if AWS has nothing.
func inAWS(t *testing.T, mr *object) upjet.Fields {
	t.Helper()
	fields, err := lab.Provider.ReadAfresh(t.Context(), mr)
	must(t, err)
	return fields
}

const requestAnnotation = "crossplane.io/reconcile-requested-at"

// requestsSeen holds each value of requestAnnotation with which Crossplane has called the function.
var requestsSeen sync.Map

func noteRequest(request *fnv1.RunFunctionRequest) {
	metadata := request.GetObserved().GetComposite().GetResource().GetFields()["metadata"].GetStructValue()
	requestsSeen.Store(metadata.GetFields()["annotations"].GetStructValue().GetFields()[requestAnnotation].GetStringValue(), true)
}

// pass makes Crossplane reconcile the tenant once more, and returns the composite after that. Crossplane leaves
// no mark of a pass that changes nothing, but it takes a composite's passes in turn, so the start of a second shows that the first has ended.
func (tn *tenant) pass() *object {
	tn.t.Helper()
	xr := tn.xr()
	for range 2 {
		tn.requests++
		token := fmt.Sprint(tn.team.GetName(), "-", tn.requests)
		patch(tn.t, xr, "metadata: {annotations: {"+requestAnnotation+": "+token+"}}")
		eventually(tn.t, "Crossplane reconciles the tenant", func() error {
			_, seen := requestsSeen.Load(token)
			return expect(seen, "it has not called the function")
		})
	}
	return get(tn.t, xr)
}

// providerAtRest returns an error until the provider has nothing to do for the tenant.
func (tn *tenant) providerAtRest() error {
	var busy []error
	for key, mr := range tn.resources() {
		if atRest, _ := lab.Provider.AtRest(mr); !atRest || mr.GetDeletionTimestamp() != nil {
			busy = append(busy, fmt.Errorf("%s is not at rest: %+v", key, managed.Conditions(mr)))
		}
	}
	return errors.Join(busy...)
}

// A version identifies the state of a tenant on the hub: its status, and the version of each provider-aws resource.
type version map[string]string

// version reads from the API server, since the providers' cache may be behind it.
func (tn *tenant) version(xr *object) version {
	tn.t.Helper()
	v := version(flat(decode(tn.t, xr).Status))
	refs, _ := field(xr.Object, "spec.resourceRefs").([]any)
	for _, item := range refs {
		ref := &object{Object: item.(map[string]any)}
		if standin.Serves(ref.GroupVersionKind()) {
			live, _ := lab.Hub.Get(tn.t.Context(), controlplane.Ref(ref.GetAPIVersion(), ref.GetKind(), text(ref, "namespace"), text(ref, "name")))
			v[ref.GetKind()+" "+keyOf(live)] = live.GetResourceVersion()
		}
	}
	return v
}

// settle waits until the tenant is Ready, the provider has nothing to do, and a pass of Crossplane changes nothing.
func (tn *tenant) settle() *tenant {
	tn.t.Helper()
	eventually(tn.t, "the tenant is Ready and at rest", func() error {
		if err := tn.providerAtRest(); err != nil {
			return err
		}
		xr := tn.xr()
		if err := holds(xr, v1alpha1.ConditionAccepted, "Synced", "Ready"); err != nil {
			return err
		}
		before := tn.version(xr)
		xr = tn.pass()
		return errors.Join(expect(maps.Equal(before, tn.version(xr)), "the last pass changed it"), tn.cacheHas(before), tn.providerAtRest(),
			holds(xr, v1alpha1.ConditionAccepted, "Synced", "Ready"))
	})
	return tn
}

func (tn *tenant) cacheHas(v version) error {
	for key, mr := range tn.resources() {
		if v[mr.GetKind()+" "+key] != mr.GetResourceVersion() {
			return fmt.Errorf("the providers have another version of %s", key)
		}
	}
	return nil
}

// poll makes the provider check each of the tenant's resources for drift, as it does every ten minutes, and waits until it has looked.
func (tn *tenant) poll() {
	tn.t.Helper()
	resources, before := tn.resources(), map[string]int{}
	for key, mr := range resources {
		_, before[key] = lab.Provider.AtRest(mr)
	}
	lab.Controllers.Poll(tn.owns)
	eventually(tn.t, "the provider has looked at every resource", func() error {
		for key, mr := range resources {
			if _, passes := lab.Provider.AtRest(mr); passes == before[key] {
				return fmt.Errorf("it has not looked at %s", key)
			}
		}
		return nil
	})
}

// staysAtRest fails the test if two more looks by the provider, each with a pass of Crossplane, write anything to AWS. The first
// may still bring news into a spec, such as the instances that have joined a cluster. The second must change none, though
// the provider has by then forgotten all that is not in the resources, as after a restart.
func (tn *tenant) staysAtRest() {
	tn.t.Helper()
	done := len(tn.operations())
	tn.poll()
	specs := tn.settle().generations()
	for _, mr := range tn.resources() {
		lab.Provider.Forget(mr)
	}
	tn.poll()
	if diff := cmp.Diff(specs, tn.settle().generations()); diff != "" {
		tn.t.Errorf("A further pass changed a spec. The generations were (-) and are (+):\n%s", diff)
	}
	if later := tn.operations()[done:]; len(later) > 0 {
		tn.t.Errorf("A further pass wrote to AWS:\n%s", lines(later))
	}
}

func (tn *tenant) generations() map[string]int64 {
	generations := map[string]int64{}
	for key, mr := range tn.resources() {
		generations[key] = mr.GetGeneration()
	}
	return generations
}
