package eks

import (
	"cmp"
	"fmt"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/isolation"
)

// nodeGroups composes the shared nodes. The instance type is in the group's key, because EKS cannot change it. A replaced group is deleted once its successor works.
func (c *Creation) nodeGroups() []resource.Resource {
	key := c.nodeGroupKey()
	earlier := c.unwanted(model.NodeKeyPrefix, []resource.Resource{{Key: key}})
	all := []resource.Resource{c.nodeGroup(key, earlier)}
	replaced := all[0].Health(c.f.Observed).Ready
	for _, key := range earlier {
		seen := c.f.Observed.Get(key)
		group := observed.ForProvider[aws.NodeGroup](seen)
		group.ScalingConfig, group.Labels, group.Taint = aws.ScalingConfig{}, map[string]string{}, []aws.Taint{}
		old := c.named(key, seen.ExternalName(), &group)
		old.Spec().InitProvider, old.Optional = new(observed.InitProvider[aws.NodeGroupInit](seen)), true
		switch {
		case seen.May("Delete"):
		case replaced:
			all = append(all, lastPass(old, c.Cluster.ProviderConfigs.Provision))
		default:
			all = append(all, old)
		}
	}
	return all
}

func (c *Creation) nodeGroupKey() string {
	return model.NodeKeyPrefix + naming.Hash(c.Cluster.Create.Nodes.InstanceType)
}

func (c *Creation) nodeGroup(key string, earlier []string) resource.Resource {
	nodes, seen := c.Cluster.Create.Nodes, c.f.Observed.Get(key)
	asked, actual := observed.ForProvider[aws.NodeGroup](seen), observed.AtProvider[aws.NodeGroupObservation](seen)
	nodeType, _ := model.ParseInstanceType(nodes.InstanceType) // Admit has refused a type that cannot be read.
	group := &aws.NodeGroup{
		Region: c.Cluster.AWS.Region, ClusterName: c.Cluster.AWS.ClusterName, NodeRoleARN: c.NodeRoleARN, SubnetIDs: c.subnetIDs(),
		AMIType: nodeType.AMIType, InstanceTypes: []string{nodes.InstanceType}, Labels: map[string]string{}, Taint: []aws.Taint{},
		Version: asked.Version, Tags: c.f.Tags,
	}
	if seen.Exists() && len(asked.SubnetIDs) > 0 {
		group.SubnetIDs = asked.SubnetIDs
	}
	// Nodes follow the control plane only after it has finished.
	if eks := observed.AtProvider[aws.EKSClusterObservation](c.seen()); eks.Status != aws.EKSUpdating {
		group.Version = cmp.Or(eks.Version, asked.Version)
	}
	if seen.Exists() && c.Upgrading == "" && actual.Version != c.runningVersion() {
		c.Upgrading = StepNodes
	}
	size := aws.ScalingConfig{MinSize: nodes.Min, MaxSize: nodes.Max, DesiredSize: observed.InitProvider[aws.NodeGroupInit](seen).ScalingConfig.DesiredSize}
	if size.DesiredSize == 0 && len(earlier) > 0 {
		size.DesiredSize = isolation.NodesToTakeOver(nodeType, c.f.Observed, earlier)
	}
	size.DesiredSize = min(max(size.DesiredSize, nodes.Min), nodes.Max)
	group.ScalingConfig = isolation.Resizing(seen, nodes.Min, nodes.Max, group.Version)
	if has := actual.ScalingConfig.DesiredSize; has > nodes.Max && actual.Status != aws.EKSUpdating {
		c.Notices = append(c.Notices, fmt.Sprintf("create.nodes.max applies once the group has shrunk from %d nodes to %d; drain the others, and lower its desired size", has, nodes.Max))
	}

	r := c.named(key, c.f.Observed.ExternalName(key, c.f.Owner.AWSName(63, key, "shared")), group)
	r.Spec().InitProvider = &aws.NodeGroupInit{ScalingConfig: size}
	return r
}
