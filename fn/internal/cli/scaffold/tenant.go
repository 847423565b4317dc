package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/setup"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// TenantOptions say what a first claim declares.
type TenantOptions struct {
	Team, Name string
	// Cluster defaults to the one that is dedicated to the tenant, or else the local one.
	Cluster string
	// Tier defaults to the one that the cluster is dedicated to, or else standard.
	Tier       v1alpha1.ComplianceTier
	Datastores []v1alpha1.Datastore
	// App is left out if it has no repository.
	App v1alpha1.App
}

// AddTenant drafts a claim. If its Team is missing, it drafts that too, with the namespace of its claims.
func (r *Repository) AddTenant(o TenantOptions) error {
	set := r.set()
	if len(set.Platform.Clusters)+len(set.FileProblems) == 0 {
		return errors.New("cannot find a TenantCluster in " + r.Platform + "; write one with `leasehold init`, or give the folder of the records with --platform")
	}
	spec := v1alpha1.TenantSpec{Team: o.Team, Cluster: o.Cluster, ComplianceTier: o.Tier, Datastores: o.Datastores}
	if c := clusterFor(set, o); c != nil && c.Spec.DedicatedTo != nil {
		spec.Cluster, spec.ComplianceTier = cmp.Or(o.Cluster, c.Name), cmp.Or(o.Tier, c.Spec.DedicatedTo.ComplianceTier)
	}
	if o.App.RepoURL != "" {
		spec.Apps = []v1alpha1.App{o.App}
	}
	namespace := o.Team
	if i := slices.IndexFunc(set.Records, func(record *declared.Record) bool { return record.Team != nil && record.Team.Name == o.Team }); i >= 0 {
		namespace = cmp.Or(set.Records[i].Team.Spec.ClaimNamespace, o.Team)
	} else {
		if r.isPlatformNamespace(set, o.Team) {
			return fmt.Errorf("the team %q would keep its claims in the namespace of that name, which is the platform's; choose another name, or write a Team with another claimNamespace", o.Team)
		}
		r.addTeam(o.Team, cmp.Or(spec.ComplianceTier, v1alpha1.TierStandard))
	}
	text := document(v1alpha1.Tenant{TypeMeta: ours(v1alpha1.KindTenant), ObjectMeta: metav1.ObjectMeta{Name: o.Name, Namespace: namespace}, Spec: spec},
		comments{"datastores": "Until you list workloads, the ServiceAccount app may read and write every store."})
	if len(o.Datastores) == 0 {
		text += "  # The ServiceAccount app may read and write each store that you list:\n  # datastores:\n  #   - {name: files, kind: objectStore}\n"
	}
	r.Drafts = append(r.Drafts, File{Path: filepath.Join(r.Tenants, o.Team, o.Name+".yaml"), Text: text})
	return nil
}

// clusterFor returns the cluster that a new claim is for, or nil if there is none.
func clusterFor(set *declared.Set, o TenantOptions) *admit.Cluster {
	candidates := set.Platform.Called(o.Cluster)
	if o.Cluster == "" {
		own := slices.DeleteFunc(slices.Clone(set.Platform.Clusters), func(c *admit.Cluster) bool {
			return c.Spec.DedicatedTo == nil || *c.Spec.DedicatedTo != v1alpha1.Dedication{Team: o.Team, Tenant: o.Name}
		})
		candidates = slices.Concat(own, set.Platform.Locals())
	}
	if len(candidates) == 0 {
		return nil
	}
	return candidates[0]
}

// isPlatformNamespace reports whether Kubernetes, Crossplane, Leasehold or a GitOps engine works in a namespace.
// Applying a new team's Namespace over such a one would remove its labels, and pruning the team would delete it.
func (r *Repository) isPlatformNamespace(set *declared.Set, name string) bool {
	names := slices.AppendSeq([]string{setup.Namespace, r.Input.InfrastructureNamespace}, maps.Values(engineNamespaces))
	for _, hub := range set.Platform.Locals() {
		if engine := hub.Spec.GitOps; engine != nil {
			names = append(names, engine.Namespace)
		}
	}
	return strings.HasPrefix(name, "kube-") || slices.Contains(names, name)
}

func (r *Repository) addTeam(name string, tier v1alpha1.ComplianceTier) {
	namespace := metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
	team := v1alpha1.Team{
		TypeMeta: ours(v1alpha1.KindTeam), ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: v1alpha1.TeamSpec{ClaimNamespace: name, ComplianceTiers: slices.Compact([]v1alpha1.ComplianceTier{v1alpha1.TierStandard, tier})},
	}
	r.Drafts = append(r.Drafts, File{Path: filepath.Join(r.Platform, "team-"+name+".yaml"), Text: stream(
		document(namespace, nil),
		document(team, comments{"claimNamespace": "Whoever can write a claim in this namespace acts for the team."}),
	)})
}
