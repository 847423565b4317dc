// Package admit decides what is in force. It takes a declaration and the
// platform's records, and gives one resolved tenant, or every problem at once.
package admit

import (
	"cmp"
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/input"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// A Request is all that is known about one tenant.
type Request struct {
	Input       *input.Input
	Platform    *Platform
	Declaration *Declaration
	// Status is the tenant's last status, to which Recall adds. It is empty for a new tenant.
	Status   v1alpha1.TenantStatus
	Observed observed.State
	// Existing is the namespace that NamespaceOf names, if the local cluster has it.
	Existing *observed.Namespace
	// Halves holds what the tenants in the declaration's Pairs have published.
	Halves  model.Halves
	Preview bool
	// Exported means that a preview's Status is a cluster's own, and was not worked out from files.
	Exported bool
}

// A Verdict is the result of admitting a tenant: the declaration that is in force, and what is wrong with the newest one.
type Verdict struct {
	// Tenant is the newest declaration, or the last accepted one if there are
	// Problems. It is nil if nothing may be composed.
	Tenant *model.Tenant
	// Accepted is what Tenant was resolved from. It is kept in status.
	Accepted *v1alpha1.Accepted
	Problems problem.List
	// Warnings are likely mistakes that are accepted all the same. They include the declaration's.
	Warnings problem.List
	// Wait says why a new tenant with no problems is not composed yet.
	Wait string
}

// Tenant decides which declaration of a tenant is in force, and resolves it.
func Tenant(r *Request) Verdict {
	past := pastStores(r)
	v := checkNewest(r, past)
	v.Warnings = append(v.Warnings, r.Declaration.Warnings...).Sorted()
	if len(v.Problems) > 0 {
		v = Verdict{Problems: v.Problems, Warnings: v.Warnings}
		v.Tenant, v.Accepted = lastAccepted(r, past)
	}
	if v.Tenant == nil {
		return v
	}
	v.Warnings = slices.Concat(v.Warnings, shortenedGrants(v.Tenant), adoptionWarnings(v.Tenant, v.Accepted), changeWarnings(r.Status.Accepted, v.Accepted)).Sorted()
	v.Warnings = slices.Concat(v.Warnings, limitWarnings(v.Tenant, v.Accepted), workloadWarnings(v.Tenant), restoreWarnings(v.Tenant), previewWarnings(v.Tenant, &v.Accepted.Spec)).Sorted()
	if len(v.Problems) > 0 && !r.Preview && !v.Tenant.Cluster.Local && ownNamespace(r.Observed) == nil {
		// The refusal may rest on what a spoke's namespace shows, which was unknown when the declaration was accepted. So it stays unclaimed.
		return v
	}
	if refusal := claimNamespace(r, v.Tenant, v.Accepted); refusal != nil {
		v.Problems = v.Problems.Then(refusal)
		if v.Tenant.Cluster.Local {
			// Only a local tenant stops here. A remote namespace can be observed only through its Object, so that must still be composed.
			v.Tenant, v.Accepted = nil, nil
		}
	}
	return v
}

// Presume resolves a declaration as if it had been accepted before the records began to
// refuse it. The verdict is empty if that cannot be worked out.
func Presume(r *Request) Verdict {
	var overlooked, unmet problem.List
	accepted, team, record := joinRecords(r, &overlooked)
	if len(r.Declaration.Problems) > 0 || team == nil || record == nil {
		return Verdict{}
	}
	past := pastStores(r)
	t := resolve(r, past, accepted)
	checkNeeds(accepted, nil, &unmet)
	checkHistory(r, past, t, accepted, &unmet)
	if len(unmet) > 0 {
		return Verdict{}
	}
	t.NamespaceClaimed = true
	return Verdict{Tenant: t, Accepted: accepted}
}

// joinRecords combines the newest declaration with its records, as status would hold them. The Team or Cluster is nil if it cannot be used.
func joinRecords(r *Request, found *problem.List) (*v1alpha1.Accepted, *Team, *Cluster) {
	d := r.Declaration
	team := findTeam(r, found)
	cluster, record := findCluster(r, team, found)
	accepted := &v1alpha1.Accepted{Spec: *d.Spec, ControlsRevision: compliance.LatestRevision()}
	if record != nil {
		accepted.Spec.Cluster, accepted.Spec.Environment.Tier = cluster.Name, environmentTier(d.Spec, cluster)
		accepted.Cluster = *cluster.TenantClusterSpec
	}
	if team != nil {
		accepted.Team = teamSubset(team, d.Name, d.Spec)
		checkTeamLimits(d, team, found)
		accepted.Profiles = matchProfiles(r, accepted, found)
		accepted.Quota = resolveQuota(accepted, found)
		checkDefaultsTogether(accepted, found)
	}
	return accepted, team, record
}

// checkNewest checks the newest declaration against the records and the tenant's past.
func checkNewest(r *Request, past history) Verdict {
	d := r.Declaration
	var found problem.List
	accepted, team, record := joinRecords(r, &found)
	checkChanges(r, accepted, &found)
	if record != nil {
		checkNeeds(accepted, record.State.MissingCRDs, &found)
	}
	if team == nil || record == nil {
		return Verdict{Problems: d.Problems.Then(found)}
	}

	t := resolve(r, past, accepted)
	checkHistory(r, past, t, accepted, &found)
	checkStoreLimits(t, d.Spec, team, &found)
	checkEnv(t, &accepted.Spec, &found)
	checkGrantedAdoptions(t, &accepted.Spec, &found)
	checkPolicyAccounts(t, accepted, &found)
	checkIngress(t, &accepted.Spec, &found)
	checkRoleTags(r, t, &found)
	checkPreviews(t, &accepted.Spec, &found)
	if len(d.Problems)+len(found) == 0 {
		checkPolicySizes(r, past, t, accepted, &found)
	}
	switch problems := d.Problems.Then(found); {
	case len(problems) > 0:
		return Verdict{Problems: problems}
	case (record.State.Unready != "" || record.awaitsCreation(r)) && r.Status.Accepted == nil && len(r.Observed) == 0 && !r.Preview:
		return Verdict{Wait: fmt.Sprintf("waiting for TenantCluster %s to be Ready: %s", record.Name, cmp.Or(record.State.Unready, "it has not created its cluster yet"))}
	case record.awaitsCreation(r):
		found.Add("spec.cluster", "TenantCluster %s has not reported its network yet, so nothing is changed; wait until it is Ready", record.Name)
		return Verdict{Problems: found}
	}
	return Verdict{Tenant: t, Accepted: accepted, Warnings: networkWarnings(t, &accepted.Spec)}
}
