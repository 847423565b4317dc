package isolation

import (
	"slices"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

// taints returns the taints of a tenant's node group, which AWS changes in place. The startup taint does not have the effect NoExecute,
// because EKS also puts a new taint on the nodes that are running, and their pods would be evicted. See https://github.com/cilium/cilium/issues/17103.
func taints(t *model.Tenant, state observed.State, earlier []string) []aws.Taint {
	const effect = "NO_SCHEDULE"
	all := []aws.Taint{{Key: v1alpha1.DedicatedNodes, Value: t.Namespace, Effect: effect}}
	if key := startupTaint(t, state, earlier); key != v1alpha1.NoStartupTaint {
		all = append(all, aws.Taint{Key: key, Value: "true", Effect: effect})
	}
	return all
}

// startupTaint returns the key of the taint that keeps pods off a node until Cilium is ready. A group that lacks it, and a group that
// replaces such a one, get it only from the record: if this cluster's Cilium removes another key, their pods could not be scheduled again.
func startupTaint(t *model.Tenant, state observed.State, earlier []string) string {
	if key := t.Cluster.NetworkSettings().StartupTaint; key != "" {
		return key
	}
	lacks := func(key string) bool { return lacksStartupTaint(t, state.Get(key)) }
	if !t.Cluster.OnCilium() || lacks(t.Cluster.NodeGroupKey()) || slices.ContainsFunc(earlier, lacks) {
		return v1alpha1.NoStartupTaint
	}
	return v1alpha1.CiliumStartupTaint
}

// lacksStartupTaint reports whether a node group on Cilium was composed without the default taint, and its record has made no choice.
func lacksStartupTaint(t *model.Tenant, seen *observed.Resource) bool {
	if !t.Cluster.OnCilium() || t.Cluster.NetworkSettings().StartupTaint != "" {
		return false
	}
	has := observed.ForProvider[aws.NodeGroup](seen).Taint
	return len(has) > 0 && !slices.ContainsFunc(has, func(taint aws.Taint) bool { return taint.Key == v1alpha1.CiliumStartupTaint })
}
