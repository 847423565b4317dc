package eks

import (
	"fmt"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	// strictPolicies turns network policies on, and closes each new pod until its policies are programmed.
	strictPolicies = `{"enableNetworkPolicy":"true","env":{"NETWORK_POLICY_ENFORCING_MODE":"strict"}}`
)

// nodeAddons composes the add-ons that run on the host network. A node does not become ready without the CNI, so they come before the nodes.
func (c *Creation) nodeAddons() []resource.Resource {
	proxy := c.addon(aws.Addon{AddonName: model.AddonKubeProxy})
	running := c.runningVersion()
	if has := observed.AtProvider[aws.Addon](c.f.Observed.Get(proxy.Key)).AddonVersion; model.MinorsBehind(has, running) > 0 {
		c.Notices = append(c.Notices, fmt.Sprintf("kube-proxy %s is older than the cluster, and add-ons do not upgrade by themselves; set their versions in create.addons, "+
			"from `aws eks describe-addon-versions --kubernetes-version %s`", has, running))
	}
	return []resource.Resource{
		c.addon(aws.Addon{AddonName: model.AddonCNI, ConfigurationValues: strictPolicies}), proxy, c.addon(aws.Addon{AddonName: model.AddonPodIdentity}),
	}
}

// podAddons composes the add-ons that run as ordinary pods. They need nodes, and in strict mode their network policies.
func (c *Creation) podAddons() []resource.Resource {
	return []resource.Resource{
		c.addon(aws.Addon{AddonName: model.AddonCoreDNS}),
		c.addon(aws.Addon{
			AddonName:              model.AddonEBS,
			PodIdentityAssociation: []aws.AddonIdentity{{ServiceAccount: volumeAccount, RoleARN: c.roleARN(keyVolumeRole)}},
		}),
		storageClass(),
	}
}

// storageClass composes the default StorageClass. The driver's own would leave volumes unencrypted.
func storageClass() resource.Resource {
	return resource.Resource{Key: "storage-class", Lasting: true, Object: &storagev1.StorageClass{
		TypeMeta:    resource.Type(storagev1.SchemeGroupVersion.String(), "StorageClass"),
		ObjectMeta:  metav1.ObjectMeta{Name: "gp3", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
		Provisioner: "ebs.csi.aws.com", Parameters: map[string]string{"type": "gp3", "encrypted": "true"},
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer), AllowVolumeExpansion: new(true),
	}}
}

func (c *Creation) addon(addon aws.Addon) resource.Resource {
	key := "addon/" + addon.AddonName
	addon.Region, addon.ClusterName, addon.Tags = c.Cluster.AWS.Region, c.Cluster.AWS.ClusterName, c.f.Tags
	addon.ResolveConflictsOnCreate, addon.ResolveConflictsOnUpdate = "OVERWRITE", "OVERWRITE"
	addon.AddonVersion = c.Cluster.Create.Addons[addon.AddonName]
	if seen := c.f.Observed.Get(key); seen.Exists() && addon.AddonVersion != "" && c.runningVersion() != c.Cluster.Create.Version {
		// A version that came with an upgrade may not run on the control plane before it.
		addon.AddonVersion = observed.ForProvider[aws.Addon](seen).AddonVersion
	}
	return c.retained(key, &addon)
}
