package status

import (
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/state"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/network"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/profile"
)

// noteClosedFlows names the traffic that a tenant has without any new field, and that the last release would close.
func (r *Rollback) noteClosedFlows(t *state.Tenant) {
	accepted, name := t.Status.Accepted, "Tenant "+t.ID()
	if accepted == nil {
		return
	}
	for _, entry := range accepted.Spec.Egress {
		if strings.HasPrefix(entry.Host, "*") {
			r.note("Under release %s, %s in the egress of %s matches only one label.", lastRelease, entry.Host, name)
		}
	}
	holder := rightsHolder(t.Status.Namespace, accepted)
	if network.ReachesAPI(holder) {
		r.note("Release %s gives the pods of %s no flow to the Kubernetes API. If they use a profile's binding, add a network policy for it to the profile.", lastRelease, name)
	}
	hasPolicy := slices.ContainsFunc(accepted.Spec.Workloads, func(w v1alpha1.Workload) bool { return len(w.Policies) > 0 })
	hasEndpoints := accepted.Cluster.AWS.VPC != nil && len(accepted.Cluster.AWS.VPC.EndpointCIDRs) > 0
	if (hasPolicy && hasEndpoints) || (len(network.RoleAccounts(holder)) > 0 && (hasEndpoints || holder.Controls.EgressAllowList)) {
		r.note("Release %s opens no flow to AWS for a Team's policy or a profile's role. If the pods of %s need one, add it to spec.egress.", lastRelease, name)
	}
}

// rightsHolder returns as much of a tenant as decides which rights its profiles give it.
func rightsHolder(namespace string, accepted *v1alpha1.Accepted) *model.Tenant {
	t := &model.Tenant{Namespace: namespace, Isolation: accepted.Spec.Isolation, Controls: compliance.Require(accepted.Spec.ComplianceTier)}
	for _, name := range slices.Sorted(maps.Keys(accepted.Profiles)) {
		read, _ := profile.Read(name, new(accepted.Profiles[name])) // A part that no longer reads gives no right.
		t.Profiles = append(t.Profiles, read)
	}
	return t
}
