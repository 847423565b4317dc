package isolation

import (
	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

// versionFor returns the Kubernetes version to ask of a node group, or nothing to leave that to EKS, which gives a new
// group its cluster's. A new version replaces every node, so a group gets one only after an upgrade of the cluster that
// Leasehold has seen happen. A group that was behind from the start would otherwise roll when Leasehold itself is upgraded.
func versionFor(cluster string, seen *observed.Resource) string {
	running := observed.AtProvider[aws.NodeGroupObservation](seen).Version
	upgraded := model.MinorsBehind(seen.Metadata.Annotations.FirstClusterVersion, cluster) > 0
	if running == cluster || (upgraded && model.MinorsBehind(running, cluster) > 0) {
		return cluster
	}
	return ""
}
