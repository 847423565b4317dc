package status

import (
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/state"
)

// checkVirtualCluster finds what the last release would do to a tenant's virtual cluster, though no new field is in use.
func (r *Rollback) checkVirtualCluster(t *state.Tenant) {
	accepted, name := t.Status.Accepted, "Tenant "+t.ID()
	switch {
	case accepted == nil || accepted.Spec.Isolation.Mode != v1alpha1.ModeVCluster:
	case len(accepted.Spec.Apps) > 0:
		r.block(name, "spec.apps", "release %s would apply them on the host, and not in the virtual cluster; remove them, which leaves what they applied", lastRelease)
	case accepted.Spec.Lifecycle != v1alpha1.Active:
		r.block(name, "spec.lifecycle", "release %s may restart the virtual cluster's control plane, which cannot start while the tenant is %s; make it active, or finish deleting it",
			lastRelease, accepted.Spec.Lifecycle)
	default:
		r.note("Release %s restarts the virtual control plane of %s, if that was made or changed under this release.", lastRelease, name)
	}
}
