package admit

import (
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

func checkVCluster(spec *v1alpha1.TenantSpec, found *problem.List) {
	if len(spec.Apps) > 0 && spec.Isolation.Mode == v1alpha1.ModeVCluster {
		found.Add("spec.apps", "cannot be used in vcluster mode; remove them, and run your own GitOps engine inside")
	}
}
