package eks

import (
	"slices"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	keyControlPlaneRole = "role/control-plane"
	keyVolumeRole       = "role/volumes"
	// volumeAccount is the ServiceAccount of the EBS driver's controller, in kube-system.
	volumeAccount = "ebs-csi-controller-sa"
)

// logTypes lists every log that EKS has.
var logTypes = []string{"api", "audit", "authenticator", "controllerManager", "scheduler"}

// roles composes the roles of the control plane, the nodes and the EBS driver.
func (c *Creation) roles() []resource.Resource {
	trust := func(service string) iam.Statement {
		return iam.Statement{Effect: iam.Allow, Principal: &iam.Principal{Service: service}, Action: []string{"sts:AssumeRole"}}
	}
	c.NodeRoleARN = c.roleARN(model.KeyNodeRole)
	return slices.Concat(
		c.role(keyControlPlaneRole, trust("eks.amazonaws.com"), model.ControlPlanePolicies),
		c.role(model.KeyNodeRole, trust("ec2."+c.Cluster.Domain()), model.NodePolicies),
		c.role(keyVolumeRole, iam.TrustPods(c.Cluster.EKSARN(), "kube-system", volumeAccount), model.VolumePolicies))
}

func (c *Creation) role(key string, trust iam.Statement, policies []string) []resource.Resource {
	name := c.roleName(key)
	all := []resource.Resource{c.named(key, name, &aws.Role{Path: model.ClusterRolePath, AssumeRolePolicy: iam.Document(trust), Tags: c.f.Tags})}
	for _, policy := range policies {
		arn := c.Cluster.AWSPolicyARN(policy)
		all = append(all, c.retained(key+"/"+model.AttachmentPart(arn), &aws.RolePolicyAttachment{Role: name, PolicyARN: arn}, key))
	}
	return all
}

func (c *Creation) roleName(key string) string {
	return c.f.Observed.ExternalName(key, c.Cluster.RoleName(c.f.Owner.Prefix, key))
}

func (c *Creation) roleARN(key string) string {
	return c.Cluster.IAMARN("role" + model.ClusterRolePath + c.roleName(key))
}

// controlPlane composes the EKS cluster. Its creator is not made an administrator, so the provision credential cannot reach its API.
func (c *Creation) controlPlane() resource.Resource {
	public := slices.Sorted(slices.Values(c.Cluster.Create.PublicAccessCIDRs))
	subnets := c.subnetIDs()
	if asked := observed.ForProvider[aws.CreatedEKSCluster](c.seen()).VPCConfig.SubnetIDs; c.seen().Exists() && len(asked) > 0 {
		// aws.vpc may gain subnets, but EKS refuses one in a zone that the cluster did not start in.
		subnets = asked
	}
	r := c.named(c.Cluster.EKSKey(), c.Cluster.AWS.ClusterName, &aws.CreatedEKSCluster{
		Region: c.Cluster.AWS.Region, RoleARN: c.roleARN(keyControlPlaneRole), Version: c.Version,
		AccessConfig:           aws.AccessConfig{AuthenticationMode: "API"},
		VPCConfig:              aws.ClusterAccess{SubnetIDs: subnets, EndpointPrivateAccess: true, EndpointPublicAccess: len(public) > 0, PublicAccessCIDRs: public},
		EnabledClusterLogTypes: logTypes, DeletionProtection: !c.Armed, Tags: c.f.Tags,
	})
	if c.Endpoint = observed.AtProvider[aws.CreatedEKSClusterObservation](c.seen()).Endpoint; c.Endpoint == "" {
		r.Lacks = "its endpoint"
	}
	if running := c.runningVersion(); c.seen().Exists() && running != c.Version {
		c.Upgrading = StepCluster
	}
	return c.createdOnce(r)
}

// runningVersion returns the version that EKS reports for the control plane.
func (c *Creation) runningVersion() string {
	return observed.AtProvider[aws.EKSClusterObservation](c.seen()).Version
}
