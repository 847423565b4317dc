package isolation

import (
	"cmp"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

const (
	fewestNodes = 1
	// StartingNodes is the size of a first group. Two nodes spread pods over two zones.
	StartingNodes = 2
	// largestGroup is EKS's default quota for the nodes of one group.
	largestGroup = 450
	// systemPods is how many pods a node is taken to run for DaemonSets.
	systemPods = 4
)

// room is what one node has left for a tenant's pods.
type room struct{ milliCPUs, bytes, pods int64 }

// roomOn returns what a node has left once the system has taken a quarter of its memory, and a quarter of its CPUs but at most one.
func roomOn(node model.InstanceType) room {
	milliCPUs := node.CPUs * 1000
	return room{milliCPUs: milliCPUs - min(milliCPUs/4, 1000), bytes: node.MemoryGiB << 30 * 3 / 4, pods: node.Pods - systemPods}
}

// MostNodes returns the largest size of a tenant's node group: enough nodes for its whole quota, and one to spare.
func MostNodes(t *model.Tenant) int64 {
	node := t.Cluster.NodeType()
	each := roomOn(node)
	cpu, _ := model.QuotaCPU.Quantity(&t.Quota)
	// Capping the quota first keeps a huge one from overflowing.
	nodes := divideUp(min(cpu.Value(), largestGroup*node.CPUs)*1000, each.milliCPUs)
	// The default type is sized by CPU alone, as it always was, so that an upgrade lets no autoscaler add nodes.
	if node.Name != model.DefaultInstanceType {
		memory, _ := model.QuotaMemory.Quantity(&t.Quota)
		pods, _ := model.QuotaPods.Quantity(&t.Quota)
		nodes = max(nodes, divideUp(memory.Value(), each.bytes), divideUp(pods.Value(), each.pods))
	}
	return max(StartingNodes, min(nodes, largestGroup-1)+1)
}

// NodesToTakeOver returns the size at which a new group has room for the pods of the largest group that it replaces.
func NodesToTakeOver(node model.InstanceType, state observed.State, earlier []string) int64 {
	nodes, each := int64(StartingNodes), roomOn(node)
	for _, key := range earlier {
		old := observed.AtProvider[aws.NodeGroupObservation](state.Get(key))
		for _, name := range old.InstanceTypes {
			if oldType, err := model.ParseInstanceType(name); err == nil {
				had, count := roomOn(oldType), old.ScalingConfig.DesiredSize
				nodes = max(nodes, divideUp(count*had.milliCPUs, each.milliCPUs), divideUp(count*had.bytes, each.bytes))
			}
		}
	}
	return nodes
}

// Resizing returns the scalingConfig for a group's forProvider, which is empty unless the group's limits must change now.
//
// The provider ignores a later difference from initProvider only if forProvider has no scalingConfig at all. While it has one, the provider also
// sets the desired size, and EKS ends any nodes above that without regard to disruption budgets. So the desired size is the one that EKS has just reported.
func Resizing(seen *observed.Resource, fewest, most int64, version string) aws.ScalingConfig {
	actual := observed.AtProvider[aws.NodeGroupObservation](seen)
	size := actual.ScalingConfig
	underWay := observed.ForProvider[aws.NodeGroup](seen).ScalingConfig.DesiredSize != 0
	switch {
	case size.MaxSize == 0, size.MaxSize == most && size.MinSize == fewest:
		return aws.ScalingConfig{}
	case size.DesiredSize > most:
		// A lower limit waits until the group has shrunk to fit it.
		return aws.ScalingConfig{}
	case !underWay && (actual.Status == aws.EKSUpdating || cmp.Or(version, actual.Version) != actual.Version):
		// EKS raises both sizes while it replaces nodes.
		return aws.ScalingConfig{}
	case !underWay && (initialSize(seen).MaxSize != most || initialSize(seen).MinSize != fewest || seen.Behind() || !seen.Is("Synced")):
		// The report may be a whole poll old. Writing the new limit to initProvider makes the provider read the group again.
		return aws.ScalingConfig{}
	}
	return aws.ScalingConfig{MinSize: fewest, MaxSize: most, DesiredSize: max(size.DesiredSize, fewest)}
}

// initialSize returns the scalingConfig in a group's initProvider.
func initialSize(seen *observed.Resource) aws.ScalingConfig {
	return observed.InitProvider[aws.NodeGroupInit](seen).ScalingConfig
}

func divideUp(amount, each int64) int64 { return amount/each + min(amount%each, 1) }
