package admit

import (
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

func checkVCluster(spec *v1alpha1.TenantSpec, found *problem.List) {
	for i, app := range spec.Apps {
		if app.KeepNamespaces && spec.Isolation.Mode != v1alpha1.ModeVCluster {
			found.Add(appField(i)+".keepNamespaces", "true needs a virtual cluster, since this tenant has one namespace; remove it, or set spec.isolation.mode: vcluster")
		}
	}
}

// ofVirtualApps refuses apps in a virtual cluster on Argo CD, which reaches another cluster only through a Secret in its own
// namespace. To make that, Leasehold would have to read credentials that the team controls, and hand them to Argo CD.
func (n *needs) ofVirtualApps(spec *v1alpha1.TenantSpec) {
	if engine := n.cluster.GitOps; spec.Isolation.Mode == v1alpha1.ModeVCluster && engine != nil && engine.Engine == v1alpha1.ArgoCD {
		n.found.Add("spec.apps", "cannot be used in vcluster mode on TenantCluster %s, because its Argo CD would need the virtual cluster's credentials, "+
			"which Leasehold does not read; remove them and run your own GitOps engine inside, or use a cluster with Flux", n.cluster.Name)
	}
}
