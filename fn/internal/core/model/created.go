package model

import (
	"cmp"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/naming"
)

// ClusterRolePath is the IAM path of the roles of a created cluster, its nodes and its add-ons.
const ClusterRolePath = "/leasehold-clusters/"

// These are the policies of AWS's own that a created cluster's roles have, as paths under policy/.
var (
	ControlPlanePolicies = []string{"AmazonEKSClusterPolicy"}
	NodePolicies         = []string{"AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy"}
	VolumePolicies       = []string{"service-role/AmazonEBSCSIDriverPolicy"}
)

// AWSPolicyARN names a policy that AWS manages in the cluster's partition.
func (c Cluster) AWSPolicyARN(path string) string {
	return "arn:" + c.Partition() + ":iam::aws:policy/" + path
}

// Decommissioning reports whether the record asks for its created cluster to be torn down.
func (c Cluster) Decommissioning() bool {
	return c.Create != nil && c.Create.Lifecycle == v1alpha1.ClusterDecommissioning
}

// These are the keys of a created cluster's resources that tenants refer to.
const (
	KeyVPC      = "vpc"
	KeyNodeRole = "role/nodes"
)

// These are the versions that gitops.install installs. Flux Operator's two charts have its version.
const (
	FluxOperatorVersion = "0.53.0"
	FluxVersion         = "2.9.0"
	// FluxKubernetes is the oldest Kubernetes that FluxVersion supports.
	FluxKubernetes = "1.34"
	ArgoCDChart    = "9.5.21"
	// ArgoCDVersion is the version that ArgoCDChart holds.
	ArgoCDVersion = "3.4.3"
)

// InstalledEngine describes the engine that a record installs. It is empty if the record installs none.
func InstalledEngine(engine *v1alpha1.GitOps) string {
	switch {
	case engine == nil || !engine.Install:
		return ""
	case engine.Engine == v1alpha1.ArgoCD:
		return "Argo CD " + ArgoCDVersion + " in " + engine.Namespace
	}
	return "Flux " + FluxVersion + " in " + engine.Namespace
}

// These are the add-ons of a created cluster.
const (
	AddonCNI         = "vpc-cni"
	AddonKubeProxy   = "kube-proxy"
	AddonPodIdentity = "eks-pod-identity-agent"
	AddonCoreDNS     = "coredns"
	AddonEBS         = "aws-ebs-csi-driver"
)

// Addons lists them in the order in which they are installed.
var Addons = []string{AddonCNI, AddonKubeProxy, AddonPodIdentity, AddonCoreDNS, AddonEBS}

// IsCreated reports whether Leasehold created the cluster. It goes by the credential, because a tenant's copy of the record has no spec.create.
func (c Cluster) IsCreated() bool { return c.ProviderConfigs.Provision != "" }

// EKSKey returns the key under which a record creates or looks up its EKS cluster.
func (c Cluster) EKSKey() string { return "eks/" + naming.Hash(c.AWS.ClusterName) }

// Owner returns the owner of the names in the cluster's record.
func (c Cluster) Owner(prefix string) naming.Owner {
	return naming.Owner{Prefix: prefix, Account: c.AWS.AccountID, Region: c.AWS.Region, Cluster: c.Name}
}

// RoleName returns the name of a created cluster's role with a key.
func (c Cluster) RoleName(prefix, key string) string {
	owner := c.Owner(prefix)
	return owner.AWSName(64, key, c.Name+"-"+path.Base(key))
}

// CreatedFacts holds what is known of a created cluster only once it exists.
type CreatedFacts struct {
	// VPC is nil if the record gives its own.
	VPC             *v1alpha1.CreatedVPC
	SecurityGroupID string
	NodeRoleARN     string
	// Connection names the ClusterProviderConfigs that the record composes.
	Connection string
}

// WithFacts returns a created cluster as if it were a registered one, which is how tenants see it.
func (c Cluster) WithFacts(facts CreatedFacts) Cluster {
	c = c.WithConnection(facts.Connection)
	var vpc v1alpha1.VPC
	if c.AWS.VPC != nil {
		vpc = *c.AWS.VPC
	} else if facts.VPC != nil {
		vpc = v1alpha1.VPC{ID: facts.VPC.ID, CIDR: c.Create.VPC.CIDR, SubnetIDs: facts.VPC.SubnetIDs, EndpointCIDRs: facts.VPC.EndpointCIDRs}
	}
	vpc.NodeSecurityGroupID = facts.SecurityGroupID
	c.AWS.VPC, c.AWS.NodeRoleARN, c.Create = &vpc, cmp.Or(c.AWS.NodeRoleARN, facts.NodeRoleARN), nil
	return c
}

// WithConnection returns a copy that reaches the cluster through the ClusterProviderConfigs of a name, unless the record names others.
func (c Cluster) WithConnection(name string) Cluster {
	spec := *c.TenantClusterSpec
	spec.ProviderConfigs.Kubernetes, spec.ProviderConfigs.Helm = cmp.Or(spec.ProviderConfigs.Kubernetes, name), cmp.Or(spec.ProviderConfigs.Helm, name)
	return Cluster{Name: c.Name, TenantClusterSpec: &spec}
}

// PlaceholderFacts returns what a preview uses in place of the facts of a cluster that may not exist yet.
func (c Cluster) PlaceholderFacts(prefix string) CreatedFacts {
	facts := CreatedFacts{
		SecurityGroupID: c.PlaceholderID("sg", c.EKSKey()), Connection: c.PlaceholderConnection(),
		NodeRoleARN: c.IAMARN("role" + ClusterRolePath + c.RoleName(prefix, KeyNodeRole)),
	}
	if vpc := c.Create.VPC; vpc != nil {
		facts.VPC = &v1alpha1.CreatedVPC{ID: c.PlaceholderID("vpc", KeyVPC), EndpointCIDRs: EndpointSubnets(vpc)}
		for _, zone := range vpc.Zones {
			facts.VPC.SubnetIDs = append(facts.VPC.SubnetIDs, c.PlaceholderID("subnet", SubnetKey(PrivateSubnet, zone)))
		}
	}
	return facts
}

// PlaceholderID returns a well-formed ID, mostly zeros, that a preview uses for the resource with a key.
func (c Cluster) PlaceholderID(prefix, key string) string {
	digits := strings.ReplaceAll(naming.PlaceholderUUID(c.Name+"/"+key), "-", "")
	return prefix + "-00000000000" + digits[len(digits)-6:]
}

// PlaceholderConnection returns the name that a preview gives the record's ClusterProviderConfigs.
func (c Cluster) PlaceholderConnection() string { return "leasehold-" + c.Name }

// MinorsBehind returns how many minor versions one Kubernetes version is behind another. It is 0 if either is unknown.
func MinorsBehind(one, other string) int {
	a, err1 := version.ParseGeneric(one)
	b, err2 := version.ParseGeneric(other)
	if err1 != nil || err2 != nil {
		return 0
	}
	return int(b.Minor()) - int(a.Minor())
}
