package isolation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// nodeGroups composes the tenant's node group, and keeps the groups that it replaces until it works.
func nodeGroups(t *model.Tenant, f *resource.Factory) []resource.Resource {
	earlier := earlierGroups(t, f.Observed)
	current := nodeGroup(t, f, earlier)
	groups := []resource.Resource{current}
	if !current.Health(f.Observed).Ready {
		for _, key := range earlier {
			groups = append(groups, retiringGroup(t, f, key))
		}
	}
	return groups
}

// earlierGroups returns, in order, the keys of the tenant's node groups that its cluster's record no longer describes.
func earlierGroups(t *model.Tenant, state observed.State) []string {
	var keys []string
	current := t.Cluster.NodeGroupKey()
	for key, seen := range state {
		if strings.HasPrefix(key, model.NodeKeyPrefix) && key != current && seen.Kind == (aws.NodeGroup{}).Kind().Name && state.Live(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func nodeGroup(t *model.Tenant, f *resource.Factory, earlier []string) resource.Resource {
	place, key, nodeType := t.Cluster.AWS, t.Cluster.NodeGroupKey(), t.Cluster.NodeType()
	seen := f.Observed.Get(key)
	group := &aws.NodeGroup{
		Region:        place.Region,
		ClusterName:   place.ClusterName,
		NodeRoleARN:   place.NodeRoleARN,
		SubnetIDs:     t.SubnetsOf(key, model.AllSubnets),
		AMIType:       nodeType.AMIType,
		InstanceTypes: []string{nodeType.Name},
		Version:       versionFor(t.EKS.Version, seen),
		Labels:        NodeSelector(t),
		Taint:         taints(t, f.Observed, earlier),
		Tags:          f.Tags,
	}
	size := aws.ScalingConfig{MinSize: fewestNodes, MaxSize: MostNodes(t)}
	size.DesiredSize = min(cmp.Or(initialSize(seen).DesiredSize, NodesToTakeOver(nodeType, f.Observed, earlier)), size.MaxSize)
	group.ScalingConfig = Resizing(seen, fewestNodes, size.MaxSize, group.Version)

	name := f.Observed.ExternalName(key, t.Owner.AWSName(63, key, "nodes"))
	r := f.Managed(key, resource.TypeOf(group), resource.Disposable(t.Cluster.ProviderConfigs.Cluster), name,
		resource.ManagedSpec{ForProvider: group, InitProvider: &aws.NodeGroupInit{ScalingConfig: size}})
	r.Annotate(v1alpha1.AnnotationFirstClusterVersion, cmp.Or(seen.Metadata.Annotations.FirstClusterVersion, t.EKS.Version))
	// A new hub learns a group's subnets only from the provider, which has by then refused to give it others.
	r.Mending = seen.Exists() && !slices.Equal(observed.ForProvider[aws.NodeGroup](seen).SubnetIDs, group.SubnetIDs)
	return r
}

// retiringGroup composes a replaced node group as it is, and no longer resizes or upgrades it. Its
// readiness does not count, because its EKS cluster may be gone, and its successor says what is awaited.
func retiringGroup(t *model.Tenant, f *resource.Factory, key string) resource.Resource {
	seen := f.Observed.Get(key)
	group := observed.ForProvider[aws.NodeGroup](seen)
	// The first release kept the limits in forProvider.
	size := initialSize(seen)
	size.MinSize, size.MaxSize = fewestNodes, cmp.Or(size.MaxSize, group.ScalingConfig.MaxSize)
	group.ScalingConfig, group.Version, group.Tags = aws.ScalingConfig{}, "", f.Tags

	r := f.Managed(key, resource.TypeOf(group), resource.Disposable(t.Cluster.ProviderConfigs.Cluster), seen.ExternalName(),
		resource.ManagedSpec{ForProvider: &group, InitProvider: &aws.NodeGroupInit{ScalingConfig: size}})
	r.Annotate(v1alpha1.AnnotationFirstClusterVersion, seen.Metadata.Annotations.FirstClusterVersion)
	r.Optional = true
	return r
}

// NodeGroupStatus describes the node groups among a tenant's resources.
func NodeGroupStatus(t *model.Tenant, state observed.State, resources []resource.Resource) []v1alpha1.NodeGroupStatus {
	var all []v1alpha1.NodeGroupStatus
	for _, r := range resources {
		if !strings.HasPrefix(r.Key, model.NodeKeyPrefix) {
			continue
		}
		object, seen := r.Object.(*resource.Managed), state.Get(r.Key)
		status := v1alpha1.NodeGroupStatus{
			Name:         object.Metadata.Annotations[resource.ExternalNameAnnotation],
			InstanceType: strings.Join(object.Spec.ForProvider.(*aws.NodeGroup).InstanceTypes, ","),
			Version:      observed.AtProvider[aws.NodeGroupObservation](seen).Version,
			Retiring:     r.Key != t.Cluster.NodeGroupKey(),
		}
		if status.Retiring {
			status.Message = "it is deleted once its successor is Ready"
		} else {
			status.Message = strings.Join(adviceOn(t, seen, status), "; ")
		}
		all = append(all, status)
	}
	return all
}

// adviceOn returns what the platform team should do about a node group, where Leasehold cannot safely act by itself.
func adviceOn(t *model.Tenant, seen *observed.Resource, group v1alpha1.NodeGroupStatus) []string {
	var advice []string
	if model.MinorsBehind(group.Version, t.EKS.Version) > 0 && versionFor(t.EKS.Version, seen) == "" {
		advice = append(advice, fmt.Sprintf("it was already behind its cluster's version %s when Leasehold first looked, and may block the next upgrade; "+
			"at a time when its pods may move, run `aws eks update-nodegroup-version --region %s --cluster-name %s --nodegroup-name %s`",
			t.EKS.Version, t.Cluster.AWS.Region, t.Cluster.AWS.ClusterName, group.Name))
	}
	if id := t.EKS.SecurityGroupID; id != "" && len(datastore.KindsInVPC(t.OwnStores())) > 0 && !slices.Contains(t.Cluster.NodeSecurityGroups(), id) {
		advice = append(advice, fmt.Sprintf("the tenant's stores do not admit its security group; add %s to spec.aws.vpc.nodeSecurityGroupIDs of TenantCluster %s", id, t.Cluster.Name))
	}
	if lacksStartupTaint(t, seen) {
		advice = append(advice, fmt.Sprintf("a pod can start on a new node before Cilium does, and then has no network policy; "+
			"set spec.network.startupTaint of TenantCluster %s to %s", t.Cluster.Name, v1alpha1.CiliumStartupTaint))
	}
	return advice
}

// NodeSelector returns the labels of the tenant's own nodes.
func NodeSelector(t *model.Tenant) map[string]string {
	return map[string]string{v1alpha1.DedicatedNodes: t.Namespace}
}

// Toleration returns the toleration that lets a pod onto the tenant's own nodes.
func Toleration(t *model.Tenant) corev1.Toleration {
	return corev1.Toleration{Key: v1alpha1.DedicatedNodes, Operator: corev1.TolerationOpEqual, Value: t.Namespace, Effect: corev1.TaintEffectNoSchedule}
}
