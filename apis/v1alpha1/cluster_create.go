package v1alpha1

// ClusterCreation describes an EKS cluster that Leasehold creates.
// +kubebuilder:validation:XValidation:rule="has(self.vpc) == has(oldSelf.vpc)",message="vpc cannot be added or removed, because AWS cannot move a cluster to another VPC; create another cluster instead"
type ClusterCreation struct {
	// Version is the Kubernetes version. Quote it in YAML. Raising it by one minor version upgrades the cluster, and then
	// its nodes. It cannot fall.
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^1\.[3-9][0-9]$`
	// +kubebuilder:title="a minor version from 1.30 on, in quotes and with no patch number"
	Version string `json:"version"`

	// VPC is the network to create. Leave it out to use the one in aws.vpc.
	VPC *NewVPC `json:"vpc,omitempty"`

	// PublicAccessCIDRs lists the public IPv4 ranges that may reach the Kubernetes API, such as the hub's NAT gateways.
	// Without any, the API is private, and the hub needs a route to the VPC.
	// +kubebuilder:validation:MaxItems=40
	// +listType=set
	PublicAccessCIDRs []CIDR `json:"publicAccessCIDRs,omitempty"`

	// AdminARNs lists the IAM roles and users that administer the cluster. It must hold the roles of provider-kubernetes'
	// and provider-helm's pods.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	AdminARNs []PrincipalARN `json:"adminARNs"`

	// Nodes describes the nodes that tenants share.
	// +kubebuilder:default={}
	// +optional
	Nodes SharedNodes `json:"nodes,omitzero"`

	// Addons sets the versions of vpc-cni, kube-proxy, eks-pod-identity-agent, coredns and aws-ebs-csi-driver, by name.
	// One that is not listed starts at EKS's default for the cluster, and stays there.
	// +kubebuilder:validation:MaxProperties=16
	Addons map[string]string `json:"addons,omitempty"`

	// DeletionPolicy is Retain or Delete. Delete arms the cluster: it turns off deletion protection, and lets a later
	// change tear the cluster down. It needs providerConfigs.teardown. Defaults to Retain.
	// +kubebuilder:default=Retain
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// Lifecycle is active or decommissioning, which tears down a cluster that is already armed and has no tenant. Defaults
	// to active.
	// +kubebuilder:default=active
	Lifecycle ClusterLifecycle `json:"lifecycle,omitempty"`
}

// ClusterLifecycle says whether a created cluster is wanted.
// +kubebuilder:validation:Enum=active;decommissioning
type ClusterLifecycle string

// The lifecycles of a created cluster.
const (
	ClusterActive          ClusterLifecycle = "active"
	ClusterDecommissioning ClusterLifecycle = "decommissioning"
)

// NewVPC describes a VPC that Leasehold creates.
type NewVPC struct {
	// CIDR is the VPC's private IPv4 range, from a /16 to a /20. Immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cidr cannot change, because AWS would have to replace the VPC and the cluster; create another cluster instead"
	CIDR CIDR `json:"cidr"`

	// Zones names two or three availability zones of the region. Immutable, and so is their order.
	// +kubebuilder:validation:MinItems=2
	// +kubebuilder:validation:MaxItems=3
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="zones cannot change, even in their order, because AWS would have to replace the cluster; create another cluster instead"
	// +listType=atomic
	Zones []DNSLabel `json:"zones"`

	// NAT is single (one NAT gateway, in the first zone) or perZone. It can change only from single to perZone. Defaults
	// to single.
	// +kubebuilder:default=single
	// +kubebuilder:validation:XValidation:rule="self == 'perZone' || oldSelf == 'single'",message="nat cannot go back to single, because only a teardown deletes a part of the network; keep perZone"
	NAT NAT `json:"nat,omitempty"`
}

// NAT says how many NAT gateways a VPC has.
// +kubebuilder:validation:Enum=single;perZone
type NAT string

// The layouts of NAT gateways.
const (
	NATSingle  NAT = "single"
	NATPerZone NAT = "perZone"
)

// SharedNodes describes the managed node group of a created cluster.
type SharedNodes struct {
	// InstanceType is the EC2 instance type. Changing it replaces the group, and the old one stays until the new one is
	// Ready. Defaults to m6i.xlarge.
	// +kubebuilder:default=m6i.xlarge
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9-]+\.(medium|large|([1-9][0-9]{0,2})?xlarge|metal-[1-9][0-9]{0,2}xl)$`
	// +kubebuilder:title="an instance type whose size is medium, large, xlarge or a multiple of xlarge, such as m7g.2xlarge"
	InstanceType string `json:"instanceType,omitempty"`

	// Min is the fewest nodes, and the number that the group starts with. Defaults to 2.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=450
	Min int64 `json:"min,omitempty"`

	// Max is the most nodes that an autoscaler of yours may ask for. Defaults to 6.
	// +kubebuilder:default=6
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=450
	Max int64 `json:"max,omitempty"`
}

// CreationStatus reports on a cluster that Leasehold creates.
type CreationStatus struct {
	// Phase is Provisioning, Ready, Upgrading, Decommissioning or Decommissioned.
	Phase ClusterPhase `json:"phase"`

	// Step is the step that is being built, changed or removed. In order they are checks, network, gateways, roles,
	// cluster, access, nodes, policies, addons and gitops.
	Step string `json:"step,omitempty"`

	// Armed is true once lifecycle: decommissioning would tear the cluster down.
	Armed bool `json:"armed,omitempty"`

	// Endpoint is the URL of the Kubernetes API.
	Endpoint string `json:"endpoint,omitempty"`

	// NodeRoleARN is the nodes' IAM role. Dedicated nodes have it too, unless aws.nodeRoleARN is set.
	NodeRoleARN string `json:"nodeRoleARN,omitempty"`

	// ProviderConfig names the provider-kubernetes and provider-helm ClusterProviderConfigs that the record composes.
	ProviderConfig string `json:"providerConfig,omitempty"`

	// VPC is the network in create.vpc, which tenants' stores and nodes use.
	VPC *CreatedVPC `json:"vpc,omitempty"`

	// StoreSecurityGroupIDs lists the security groups that tenants' stores have had in that VPC. A teardown leaves the VPC
	// for as long as one of them exists.
	StoreSecurityGroupIDs []string `json:"storeSecurityGroupIDs,omitempty"`
}

// CreatedVPC holds what AWS assigned to a created cluster's network.
type CreatedVPC struct {
	// ID is the VPC's ID.
	ID string `json:"id"`

	// SubnetIDs lists the private subnets.
	SubnetIDs []string `json:"subnetIDs"`

	// EndpointCIDRs lists the addresses of the VPC's endpoints.
	EndpointCIDRs []string `json:"endpointCIDRs,omitempty"`
}

// ClusterPhase is how far a created cluster has come.
type ClusterPhase string

// The phases of a created cluster.
const (
	ClusterProvisioning   ClusterPhase = "Provisioning"
	ClusterReady          ClusterPhase = "Ready"
	ClusterUpgrading      ClusterPhase = "Upgrading"
	ClusterTearingDown    ClusterPhase = "Decommissioning"
	ClusterDecommissioned ClusterPhase = "Decommissioned"
)
