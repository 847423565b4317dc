package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TenantCluster registers or creates a cluster that hosts tenants, and composes what that cluster needs only once. Its name
// is part of every AWS name, so it is permanent. A field is needed only when a feature uses it, and the refusal
// then names the missing field.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=leasehold
// +kubebuilder:printcolumn:name="ACCEPTED",type=string,JSONPath=`.status.conditions[?(@.type=='Accepted')].status`
// +kubebuilder:printcolumn:name="ZONE",type=string,JSONPath=`.spec.zone`
// +kubebuilder:printcolumn:name="LOCAL",type=boolean,JSONPath=`.spec.local`
// +kubebuilder:printcolumn:name="STEP",type=string,JSONPath=`.status.creation.step`
type TenantCluster struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TenantClusterSpec `json:"spec"`
	// +optional
	Status TenantClusterStatus `json:"status,omitzero"`
}

// TenantClusterList is a list of TenantClusters.
// +kubebuilder:object:root=true
type TenantClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TenantCluster `json:"items"`
}

// TenantClusterSpec describes a cluster.
// +kubebuilder:validation:XValidation:rule="has(self.create) == has(oldSelf.create)",message="create cannot be added to a record or removed from it; write another record, or tear the cluster down with create.lifecycle"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.create) || !has(oldSelf.aws.clusterName) || (has(self.aws.clusterName) && self.aws.clusterName == oldSelf.aws.clusterName)",message="a created cluster's aws.clusterName cannot change, because AWS would have to replace the cluster; create another cluster instead"
type TenantClusterSpec struct {
	// Zone is lower (developers can write, and nothing is production) or upper (developers can only read). Defaults to
	// upper.
	// +kubebuilder:default=upper
	Zone Zone `json:"zone,omitempty"`

	// Roles lists what runs on the cluster, out of control-plane, workloads and platform-services. Tenants need
	// workloads. The control-plane role runs pipelines, and needs the lower zone. Defaults to workloads only.
	// +kubebuilder:default={workloads}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=3
	// +listType=set
	Roles []ClusterRole `json:"roles,omitempty"`

	// Aliases are other names that tenants and Teams may use for the cluster.
	// +kubebuilder:validation:MaxItems=8
	// +listType=set
	Aliases []DNSLabel `json:"aliases,omitempty"`

	// Local is true for the one cluster where this Crossplane runs. Immutable. Defaults to false.
	// +kubebuilder:default=false
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="local cannot change; register another cluster instead"
	Local bool `json:"local,omitempty"`

	// CNI is the network plugin: standard (which supports only NetworkPolicy) or cilium. Defaults to standard.
	// +kubebuilder:default=standard
	CNI CNI `json:"cni,omitempty"`

	// Gateway is the Gateway that tenants share. A tenant with hostnames needs it.
	Gateway *Gateway `json:"gateway,omitempty"`

	// DNS gives the addresses that answer DNS, where those are not CoreDNS's pods in kube-system.
	DNS *DNS `json:"dns,omitempty"`

	// Network gives the addresses of the cluster's pods, load balancers and API server, and Cilium's taint for new nodes.
	Network *Network `json:"network,omitempty"`

	// Identity says how pods get AWS credentials: podIdentity (EKS Pod Identity) or irsa (IAM roles for service
	// accounts). Defaults to podIdentity.
	// +kubebuilder:default=podIdentity
	Identity Identity `json:"identity,omitempty"`

	// GitOps is the GitOps engine that is installed on the cluster. A tenant with apps needs it.
	GitOps *GitOps `json:"gitops,omitempty"`

	// VCluster points virtual clusters at mirrors of their chart and images. By default they use the public ones.
	VCluster *VCluster `json:"vcluster,omitempty"`

	// LoginImage is the image that login Jobs run, for a cluster whose nodes pull from a mirror. It must be a copy of this
	// release's function package. Defaults to that package where it was published.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[a-z0-9][a-z0-9._:/-]*(:[A-Za-z0-9_][A-Za-z0-9_.-]*|@sha256:[0-9a-f]{64})$`
	// +kubebuilder:title="an image with its tag or digest, such as registry.example.org/function-leasehold:v1.0.0"
	LoginImage string `json:"loginImage,omitempty"`

	// DedicatedTo reserves the cluster for one compliance tier or one tenant. By default it is not reserved.
	DedicatedTo *Dedication `json:"dedicatedTo,omitempty"`

	// ProviderConfigs names the ClusterProviderConfigs that Crossplane uses for the cluster and its AWS account.
	// +optional
	ProviderConfigs ProviderConfigs `json:"providerConfigs,omitzero"`

	// Tools lists the cluster's own controllers that need an IAM role.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=namespace
	// +listMapKey=serviceAccount
	Tools []Tool `json:"tools,omitempty"`

	// AWS says where the cluster and its tenants' stores are.
	// +kubebuilder:default={}
	// +optional
	AWS AWS `json:"aws,omitzero"`

	// Create has Leasehold create the EKS cluster, with its network, nodes and add-ons. It cannot be added or removed later.
	Create *ClusterCreation `json:"create,omitempty"`
}

// Zone is a trust zone.
// +kubebuilder:validation:Enum=lower;upper
type Zone string

// The zones.
const (
	Lower Zone = "lower"
	Upper Zone = "upper"
)

// ClusterRole is a purpose that a cluster serves.
// +kubebuilder:validation:Enum=control-plane;workloads;platform-services
type ClusterRole string

// The cluster roles.
const (
	RoleControlPlane     ClusterRole = "control-plane"
	RoleWorkloads        ClusterRole = "workloads"
	RolePlatformServices ClusterRole = "platform-services"
)

// CNI is a cluster's network plugin.
// +kubebuilder:validation:Enum=standard;cilium
type CNI string

// The network plugins.
const (
	CNIStandard CNI = "standard"
	CNICilium   CNI = "cilium"
)

// Identity is how pods get AWS credentials.
// +kubebuilder:validation:Enum=podIdentity;irsa
type Identity string

// The identity mechanisms.
const (
	PodIdentity Identity = "podIdentity"
	IRSA        Identity = "irsa"
)

// Dedication names the compliance tier or the tenant that a cluster is reserved for.
// +kubebuilder:validation:XValidation:rule="has(self.team) == has(self.tenant) && has(self.team) != has(self.complianceTier)",message="a cluster is dedicated to one tier or one tenant; set either complianceTier, or both team and tenant"
type Dedication struct {
	// ComplianceTier reserves the cluster for the tenants of one tier, which share its nodes: standard, elevated,
	// hipaa or pci. Set either this, or both team and tenant.
	ComplianceTier ComplianceTier `json:"complianceTier,omitempty"`

	// Team is the team of the one tenant that the cluster is reserved for.
	Team Name `json:"team,omitempty"`

	// Tenant is the name of the one tenant that the cluster is reserved for.
	Tenant DNSLabel `json:"tenant,omitempty"`
}

// ProviderConfigs names a ClusterProviderConfig for each set of credentials.
type ProviderConfigs struct {
	// Data names the provider-aws ClusterProviderConfig that creates and updates stores, keys, security groups and
	// backups.
	Data ObjectName `json:"data,omitempty"`

	// Identity names the provider-aws ClusterProviderConfig that manages workload roles and Pod Identity associations.
	Identity ObjectName `json:"identity,omitempty"`

	// Cluster names the provider-aws ClusterProviderConfig that manages node groups, access entries, OIDC providers,
	// and the roles of developers and tools.
	Cluster ObjectName `json:"cluster,omitempty"`

	// Provision names the provider-aws ClusterProviderConfig that creates and updates the cluster in create.
	Provision ObjectName `json:"provision,omitempty"`

	// Teardown names the provider-aws ClusterProviderConfig that deletes stores and created clusters with deletionPolicy:
	// Delete. Without it, that policy is refused.
	Teardown ObjectName `json:"teardown,omitempty"`

	// Restore names the provider-aws ClusterProviderConfig that restores a table, which takes rights on its items. It is
	// used only until the table is Ready. Without it, restoreFrom is refused on a keyValue store.
	Restore ObjectName `json:"restore,omitempty"`

	// Kubernetes names the provider-kubernetes ClusterProviderConfig that connects to a remote cluster. A created
	// cluster gets one by default.
	Kubernetes ObjectName `json:"kubernetes,omitempty"`

	// Helm names the provider-helm ClusterProviderConfig that connects to the cluster. A tenant in vcluster mode needs
	// it. A created cluster gets one by default.
	Helm ObjectName `json:"helm,omitempty"`
}

// Tool is a controller that gets an IAM role.
type Tool struct {
	// Namespace is the namespace of the tool's ServiceAccount.
	Namespace DNSLabel `json:"namespace"`

	// ServiceAccount is the name of the tool's ServiceAccount.
	ServiceAccount DNSLabel `json:"serviceAccount"`

	// PolicyARNs lists the managed IAM policies to attach to the tool's role.
	// +kubebuilder:validation:MaxItems=10
	// +listType=set
	PolicyARNs []PolicyARN `json:"policyARNs,omitempty"`
}

// AWS says where in AWS a cluster is.
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.accountID) || (has(self.accountID) && self.accountID == oldSelf.accountID)",message="the account cannot change; register another cluster instead"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.region) || (has(self.region) && self.region == oldSelf.region)",message="the region cannot change; register another cluster instead"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.vpc) || (has(self.vpc) && self.vpc.id == oldSelf.vpc.id && self.vpc.cidr == oldSelf.vpc.cidr)",message="the VPC's id and cidr cannot change; register another cluster instead"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.vpc) || !has(self.vpc) || oldSelf.vpc.subnetIDs.all(id, id in self.vpc.subnetIDs || (has(self.vpc.removedSubnetIDs) && id in self.vpc.removedSubnetIDs))",message="the VPC's subnetIDs cannot change except to grow, because stores and nodes stay in their subnets; put the subnet back or, if it was added by mistake, list it in vpc.removedSubnetIDs"
type AWS struct {
	// AccountID is the AWS account's ID. Quote it in YAML. Immutable once set.
	// +kubebuilder:validation:MaxLength=12
	// +kubebuilder:validation:Pattern=`^[0-9]{12}$`
	// +kubebuilder:title="twelve digits, in quotes"
	AccountID string `json:"accountID,omitempty"`

	// Region is the AWS region, which also determines the partition. Immutable once set.
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:Pattern=`^([a-z]{2}|us-gov)-[a-z]+-[0-9]$`
	// +kubebuilder:title="a commercial, GovCloud or China region, such as eu-west-1"
	Region string `json:"region,omitempty"`

	// ClusterName is the EKS cluster's name. Changing it moves the identities to the new cluster, and keeps every
	// store.
	// +kubebuilder:validation:MaxLength=100
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9_-]*$`
	// +kubebuilder:title="letters, digits, hyphens and underscores"
	ClusterName string `json:"clusterName,omitempty"`

	// OIDCIssuer is the URL of the OIDC issuer that irsa trusts. By default it is read from the EKS cluster.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:Pattern=`^https://[A-Za-z0-9.-]+(/[A-Za-z0-9._-]+)*$`
	// +kubebuilder:title="an https URL with no slash last"
	OIDCIssuer string `json:"oidcIssuer,omitempty"`

	// PermissionsBoundaryARN is the IAM policy that is set as the permissions boundary of every workload role.
	PermissionsBoundaryARN PolicyARN `json:"permissionsBoundaryARN,omitempty"`

	// NodeRoleARN is the IAM role of dedicated nodes.
	NodeRoleARN RoleARN `json:"nodeRoleARN,omitempty"`

	// NodeInstanceType is the EC2 instance type of dedicated nodes. Changing it replaces each tenant's node group, and
	// the old group stays until the new one is Ready. Defaults to m6i.xlarge.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9-]+\.(medium|large|([1-9][0-9]{0,2})?xlarge|metal-[1-9][0-9]{0,2}xl)$`
	// +kubebuilder:title="an instance type whose size is medium, large, xlarge or a multiple of xlarge, such as m7g.2xlarge"
	NodeInstanceType string `json:"nodeInstanceType,omitempty"`

	// BackupRoleARN is the IAM role that AWS Backup assumes. The hipaa and pci tiers use it.
	BackupRoleARN RoleARN `json:"backupRoleARN,omitempty"`

	// BackupVaultPolicy gives each tenant's backup vault an access policy that denies everyone the deletion of backups. The data
	// credential needs one more right for it, so apply the policies from `leasehold bootstrap` first. Turning it off removes no policy.
	BackupVaultPolicy bool `json:"backupVaultPolicy,omitempty"`

	// AccessLogBucket is the bucket that receives S3 access logs. The hipaa and pci tiers use it.
	// +kubebuilder:validation:Pattern=`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`
	// +kubebuilder:title="a bucket's name, not its ARN"
	AccessLogBucket string `json:"accessLogBucket,omitempty"`

	// VPC is the network for relational stores, caches, streams and dedicated nodes.
	VPC *VPC `json:"vpc,omitempty"`

	// Tags are AWS tags for everything that Leasehold makes for the cluster and its tenants. A Team's tag with the same
	// key wins. Keys that start with leasehold.dev/, crossplane-, aws: or rds: are reserved, as are b1 to b24.
	// +kubebuilder:validation:MaxProperties=20
	Tags map[string]string `json:"tags,omitempty"`
}

// VPC is a cluster's network.
type VPC struct {
	// ID is the VPC's ID. Immutable.
	// +kubebuilder:validation:MaxLength=21
	// +kubebuilder:validation:Pattern=`^vpc-[0-9a-f]+$`
	// +kubebuilder:title="an ID such as vpc-0a1b2c3d4e5f60001"
	ID string `json:"id"`

	// CIDR is the VPC's IPv4 range. Immutable.
	CIDR CIDR `json:"cidr"`

	// SubnetIDs lists private subnets in different availability zones. It may grow. A cache, stream or node group that
	// exists keeps the subnets that it has.
	// +kubebuilder:validation:MinItems=2
	// +kubebuilder:validation:MaxItems=6
	// +listType=set
	SubnetIDs []SubnetID `json:"subnetIDs"`

	// RemovedSubnetIDs lets the subnets that it lists be taken out of subnetIDs, such as one that was mistyped. It is
	// needed only in the change that takes them out.
	// +kubebuilder:validation:MaxItems=6
	// +listType=set
	RemovedSubnetIDs []SubnetID `json:"removedSubnetIDs,omitempty"`

	// NodeSecurityGroupID is the nodes' security group, which stores accept traffic from. It may change when the EKS
	// cluster does.
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:Pattern=`^sg-[0-9a-f]+$`
	// +kubebuilder:title="an ID such as sg-0a1b2c3d4e5f60001"
	NodeSecurityGroupID string `json:"nodeSecurityGroupID,omitempty"`

	// NodeSecurityGroupIDs lists more security groups that stores accept traffic from. Dedicated nodes have only the
	// EKS cluster security group, so one of the two fields must name it if a tenant has dedicated nodes.
	// +kubebuilder:validation:MaxItems=8
	// +listType=set
	NodeSecurityGroupIDs []SecurityGroupID `json:"nodeSecurityGroupIDs,omitempty"`

	// EndpointCIDRs lists the addresses of the VPC's endpoints. Tenants that call AWS may reach them on port 443. If
	// it is not set, an egress allow-list on a cluster without Cilium uses the VPC's cidr.
	// +kubebuilder:validation:MaxItems=32
	// +listType=set
	EndpointCIDRs []CIDR `json:"endpointCIDRs,omitempty"`
}

// TenantClusterStatus reports what was observed about a cluster.
type TenantClusterStatus struct {
	// ObservedGeneration is the generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// OIDCIssuer is the issuer in use, from the spec or from the EKS cluster.
	OIDCIssuer string `json:"oidcIssuer,omitempty"`

	// Version is the EKS cluster's Kubernetes version, which dedicated nodes follow.
	Version string `json:"version,omitempty"`

	// ClusterSecurityGroupID is the EKS cluster security group, which dedicated nodes have.
	ClusterSecurityGroupID string `json:"clusterSecurityGroupID,omitempty"`

	// MissingCRDs lists the CRDs that the record's settings may need, and that the cluster where Crossplane runs lacks.
	MissingCRDs []string `json:"missingCRDs,omitempty"`

	// Tools lists each tool's IAM role.
	Tools []ToolStatus `json:"tools,omitempty"`

	// Creation reports on the cluster in spec.create.
	Creation *CreationStatus `json:"creation,omitempty"`

	// Message says what the TenantCluster is waiting for, or why it cannot read its EKS cluster.
	Message string `json:"message,omitempty"`
}

// ToolStatus reports one tool's IAM role.
type ToolStatus struct {
	// Namespace is the namespace of the tool's ServiceAccount.
	Namespace string `json:"namespace"`

	// ServiceAccount is the name of the tool's ServiceAccount.
	ServiceAccount string `json:"serviceAccount"`

	// RoleARN is the tool's IAM role. With irsa, annotate the ServiceAccount with it.
	RoleARN string `json:"roleARN"`
}
