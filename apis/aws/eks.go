package aws

// PodIdentityAssociation gives a ServiceAccount a role.
type PodIdentityAssociation struct {
	Region         string `json:"region"`
	ClusterName    string `json:"clusterName"`
	Namespace      string `json:"namespace"`
	ServiceAccount string `json:"serviceAccount"`
	RoleARN        string `json:"roleArn"`
	Tags           Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (PodIdentityAssociation) Kind() Kind {
	return Kind{Service: "eks", Name: "PodIdentityAssociation"}
}

// AccessEntry maps an IAM role to Kubernetes groups.
type AccessEntry struct {
	Region           string   `json:"region"`
	ClusterName      string   `json:"clusterName"`
	PrincipalARN     string   `json:"principalArn"`
	KubernetesGroups []string `json:"kubernetesGroups"`
	Tags             Tags     `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (AccessEntry) Kind() Kind { return Kind{Service: "eks", Name: "AccessEntry"} }

// NodeGroup is an EKS managed node group.
type NodeGroup struct {
	Region        string            `json:"region"`
	ClusterName   string            `json:"clusterName"`
	NodeRoleARN   string            `json:"nodeRoleArn"`
	SubnetIDs     []string          `json:"subnetIds"`
	AMIType       string            `json:"amiType"`
	InstanceTypes []string          `json:"instanceTypes"`
	Labels        map[string]string `json:"labels"`
	Taint         []Taint           `json:"taint"`
	ScalingConfig ScalingConfig     `json:"scalingConfig,omitzero"`
	Version       string            `json:"version,omitempty"`
	Tags          Tags              `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (NodeGroup) Kind() Kind { return Kind{Service: "eks", Name: "NodeGroup"} }

// NodeGroupObservation holds the fields that Leasehold reads from the status of a NodeGroup.
type NodeGroupObservation struct {
	Status        string        `json:"status,omitempty"`
	Version       string        `json:"version,omitempty"`
	InstanceTypes []string      `json:"instanceTypes,omitempty"`
	ScalingConfig ScalingConfig `json:"scalingConfig,omitzero"`
}

// EKSUpdating is the status of an EKS cluster or node group while its version or settings change.
const EKSUpdating = "UPDATING"

// NodeGroupInit is a NodeGroup's spec.initProvider, which applies only when the group is created.
type NodeGroupInit struct {
	ScalingConfig ScalingConfig `json:"scalingConfig"`
}

// Taint keeps pods off nodes.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
}

// ScalingConfig sizes a node group.
type ScalingConfig struct {
	MinSize     int64 `json:"minSize,omitempty"`
	MaxSize     int64 `json:"maxSize,omitempty"`
	DesiredSize int64 `json:"desiredSize,omitempty"`
}

// EKSCluster is an EKS cluster, which Leasehold observes and never changes.
type EKSCluster struct {
	Region string `json:"region"`
}

// Kind implements Parameters.
func (EKSCluster) Kind() Kind { return Kind{Service: "eks", Name: "Cluster"} }

// EKSClusterObservation holds the fields that Leasehold reads from the status of an EKSCluster.
type EKSClusterObservation struct {
	Identity  []ClusterIdentity `json:"identity,omitempty"`
	Status    string            `json:"status,omitempty"`
	Version   string            `json:"version,omitempty"`
	VPCConfig ClusterNetwork    `json:"vpcConfig,omitzero"`

	KubernetesNetworkConfig PodNetwork `json:"kubernetesNetworkConfig,omitzero"`
}

// PodNetwork says how an EKS cluster gives addresses to pods and Services.
type PodNetwork struct {
	// IPFamily is ipv4 or ipv6.
	IPFamily string `json:"ipFamily,omitempty"`
}

// ClusterNetwork is the network of an EKS cluster.
type ClusterNetwork struct {
	ClusterSecurityGroupID string `json:"clusterSecurityGroupId,omitempty"`
}

// ClusterIdentity lists a cluster's issuers.
type ClusterIdentity struct {
	OIDC []OIDC `json:"oidc,omitempty"`
}

// OIDC is a token issuer.
type OIDC struct {
	Issuer string `json:"issuer,omitempty"`
}
