package admit

import (
	"encoding/json"
	"maps"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// lastAccepted resolves the last accepted declaration of a tenant whose newest one is refused, so that drift is
// still repaired and a revert always works. It uses the current records where it can, and the accepted copies
// where it cannot. It returns nil if there is no declaration that is safe to compose.
func lastAccepted(r *Request, past history) (*model.Tenant, *v1alpha1.Accepted) {
	if r.Status.Accepted == nil {
		return nil, nil
	}
	accepted := *r.Status.Accepted
	spec, ok := reread(&accepted.Spec)
	if !ok {
		return nil, nil
	}
	accepted.Spec = *spec
	if isStale(r, &accepted) {
		return nil, nil
	}
	// A plan has a status and no resources, so it cannot see what a failed pass has left.
	seesResources := !r.Preview && len(r.Observed) > 0
	if seesResources {
		dropRemovedStores(r, past, &accepted.Spec)
	}
	takeSafetyEdits(&accepted.Spec, r.Declaration.Spec, past)
	keepCommonSharing(&accepted.Spec, r.Declaration.Spec)

	if team := r.Platform.Team(accepted.Spec.Team); team != nil && len(team.Problems) == 0 {
		accepted.Team = teamSubset(team, r.Declaration.Name, &accepted.Spec)
		accepted.Team.Adoptions = stillListed(r.Status.Accepted.Team.Adoptions, accepted.Team.Adoptions)
	}
	if record := r.Platform.named(accepted.Spec.Cluster); record != nil {
		if r.Platform.hubIsLowerThan(record.Spec) {
			return nil, nil
		}
		followCluster(r, record, &accepted)
		followPullRequests(record, &accepted)
	}
	var unmet problem.List
	checkNeeds(&accepted, nil, &unmet)
	if len(unmet) > 0 || !followProfiles(r, &accepted) {
		return nil, nil
	}
	t := resolve(r, past, &accepted)
	if excessRoleTags(r, t) > 0 {
		accepted.Team.Tags, accepted.Cluster.AWS.Tags = r.Status.Accepted.Team.Tags, r.Status.Accepted.Cluster.AWS.Tags
		t = resolve(r, past, &accepted)
	}
	if seesResources {
		if slices.ContainsFunc(t.Stores, func(s *model.Store) bool { return wouldLoseData(r, t, s) }) {
			return nil, nil
		}
		keepWithdrawals(r, t, &accepted)
	}
	return t, &accepted
}

// reread applies this release's defaults to a spec that an earlier one stored.
func reread(stored *v1alpha1.TenantSpec) (*v1alpha1.TenantSpec, bool) {
	var spec map[string]any
	text, err := json.Marshal(stored)
	if err != nil || json.Unmarshal(text, &spec) != nil {
		return nil, false
	}
	read, problems := schema.Tenant(map[string]any{"spec": spec})
	return read, len(problems) == 0
}

// isStale reports whether a later declaration than the accepted one has been applied. Crossplane writes no status after
// a pass that fails, and going back to the accepted one would delete what the later one created.
func isStale(r *Request, accepted *v1alpha1.Accepted) bool {
	for key := range r.Observed {
		if id, kind := datastore.PrimaryOf(key); kind != nil && declaredAs(&accepted.Spec, id) == nil {
			return true
		}
	}
	var found problem.List
	checkResourceFloors(r.Observed, accepted, &found)
	if own := ownNamespace(r.Observed); own != nil {
		floorIn(own.Metadata.Labels).check(&accepted.Spec, &found)
	}
	return len(found) > 0
}

// takeSafetyEdits copies the lifecycle and any disarming from the newest declaration, so that a team can stop its
// tenant or disarm a store whatever else is wrong. No store becomes armed while an edit is refused.
func takeSafetyEdits(accepted, newest *v1alpha1.TenantSpec, past history) {
	if slices.Contains([]v1alpha1.Lifecycle{v1alpha1.Active, v1alpha1.Suspended, v1alpha1.Decommissioning}, newest.Lifecycle) {
		accepted.Lifecycle = newest.Lifecycle
	}
	for i := range accepted.Datastores {
		store := &accepted.Datastores[i]
		before, now := past[store.ID()], declaredAs(newest, store.ID())
		if before == nil || !before.Armed || (now != nil && now.DeletionPolicy != v1alpha1.Delete) {
			store.DeletionPolicy = v1alpha1.Retain
		}
	}
}

// followCluster replaces the accepted copy of the cluster's record with the current record, if that can still serve the tenant.
func followCluster(r *Request, record *Cluster, accepted *v1alpha1.Accepted) {
	if len(record.Problems) > 0 || record.State.Unready != "" || record.awaitsCreation(r) || moved(&accepted.Cluster, record.resolved(r).TenantClusterSpec) != "" {
		return
	}
	if accepted.Spec.Environment.Production && record.Spec.Zone != v1alpha1.Upper {
		// The record has moved to the lower zone, where developers could write to this production tenant.
		return
	}
	trial := *accepted
	trial.Cluster = *record.resolved(r).TenantClusterSpec
	var unmet problem.List
	checkNeeds(&trial, record.State.MissingCRDs, &unmet)
	if len(unmet) == 0 {
		accepted.Cluster = trial.Cluster
	}
}

// followPullRequests ends a tenant's previews when the current record no longer allows them, even if the tenant stays on an earlier copy of it.
// A record that has problems ends nothing, because its fields cannot be relied on.
func followPullRequests(record *Cluster, accepted *v1alpha1.Accepted) {
	before := model.Cluster{TenantClusterSpec: &accepted.Cluster}.PullRequests()
	if before == nil || len(record.Problems) > 0 {
		return
	}
	now := model.Cluster{TenantClusterSpec: record.Spec}.PullRequests()
	if now == nil || now.Host != before.Host || record.Spec.Zone != accepted.Cluster.Zone {
		accepted.Cluster.GitOps = accepted.Cluster.GitOps.DeepCopy()
		accepted.Cluster.GitOps.PullRequests = nil
	}
}

// followProfiles replaces the accepted profiles with the current ones if those have no problems, and then does the same for the quota.
// It returns false if the tenant has objects from profiles and neither version can be used, as when its status is lost.
func followProfiles(r *Request, accepted *v1alpha1.Accepted) bool {
	var found problem.List
	switch current := matchProfiles(r, accepted, &found); {
	case len(found) == 0:
		accepted.Profiles = current
	case len(accepted.Profiles) == 0 && r.Observed.Any(model.ProfileKeyPrefix, func(*observed.Resource) bool { return true }):
		return false
	default:
		// The accepted profiles stay, except those that were selected by a label that the Team has since withdrawn.
		labels := namespaceLabels(r.Declaration.Name, accepted)
		accepted.Profiles = maps.Clone(accepted.Profiles)
		maps.DeleteFunc(accepted.Profiles, func(name string, spec v1alpha1.TenantProfileSpec) bool {
			return !newProfile(name, &spec, nil).selects(labels, controlsOf(accepted))
		})
	}
	found = nil
	if quota := resolveQuota(accepted, &found); len(found) == 0 {
		accepted.Quota = quota
	}
	return true
}
