package v1alpha1

// TenantStatus is what a tenant has, and what it must remember.
type TenantStatus struct {
	// Namespace is the tenant's namespace.
	Namespace string `json:"namespace,omitempty"`

	// Cluster is the name of its TenantCluster.
	Cluster string `json:"cluster,omitempty"`

	// EnvironmentTier is the tier in force, declared or defaulted.
	EnvironmentTier EnvironmentTier `json:"environmentTier,omitempty"`

	// Isolation is the isolation in force.
	// +optional
	Isolation IsolationStatus `json:"isolation,omitzero"`

	// NodeGroups lists its group of dedicated nodes, and then any that this group replaces.
	NodeGroups []NodeGroupStatus `json:"nodeGroups,omitempty"`

	// Gateway is the Gateway that its routes name as their parent.
	Gateway *Gateway `json:"gateway,omitempty"`

	// Workloads lists each workload's role.
	Workloads []WorkloadStatus `json:"workloads,omitempty"`

	// Datastores lists the declared stores.
	Datastores []DatastoreStatus `json:"datastores,omitempty"`

	// Grants has the state of each entry of spec.grants that is in force.
	Grants []ShareStatus `json:"grants,omitempty"`

	// Uses has the state of each entry of spec.uses that is in force. An entry that is not granted looks the same whether
	// or not the other tenant exists.
	Uses []ShareStatus `json:"uses,omitempty"`

	// Retained lists the stores that left the declaration and are still in AWS.
	Retained []RetainedDatastore `json:"retained,omitempty"`

	// Destroying lists the armed stores that left the declaration, until AWS has deleted them.
	Destroying []DestroyingDatastore `json:"destroying,omitempty"`

	// AssignedIDs holds the IDs that AWS gave the tenant's key and securityGroup.
	// A tenant that is created again adopts them by these.
	// +optional
	AssignedIDs AssignedIDs `json:"assignedIDs,omitzero"`

	// ResourceIDs holds the IDs that AWS gave the tenant's ingress rules, Pod Identity associations, backup plan and
	// backup selections, by composed-resource key. A second hub adopts them by these, as composed/<key>.
	ResourceIDs map[string]string `json:"resourceIDs,omitempty"`

	// KeptSubnetIDs holds the subnets of each cache, stream and node group that is not in the ones that a new one
	// would get, by composed-resource key.
	KeptSubnetIDs map[string][]string `json:"keptSubnetIDs,omitempty"`

	// Supersedes identifies the memory on the tenant's namespace, for as long as this status is newer than it.
	Supersedes string `json:"supersedes,omitempty"`

	// Accepted is the last accepted declaration, with the records that it was
	// accepted against. It stays in force while a newer one is refused.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +structType=atomic
	Accepted *Accepted `json:"accepted,omitempty"`
}

// IsolationStatus is the isolation in force.
type IsolationStatus struct {
	// Mode is namespace or vcluster.
	Mode Mode `json:"mode,omitempty"`

	// Compute is what the tenant has to itself.
	Compute Compute `json:"compute,omitempty"`

	// KubeconfigSecret is the Secret, in the namespace, whose key config reaches the virtual cluster.
	KubeconfigSecret string `json:"kubeconfigSecret,omitempty"`

	// Connect says how the team reaches the virtual cluster.
	Connect string `json:"connect,omitempty"`
}

// NodeGroupStatus is one group of dedicated nodes.
type NodeGroupStatus struct {
	// Name is the group's name in EKS.
	Name string `json:"name"`

	// InstanceType is the EC2 instance type of its nodes.
	InstanceType string `json:"instanceType,omitempty"`

	// Version is the Kubernetes version that its nodes run.
	Version string `json:"version,omitempty"`

	// Retiring means that the group is being replaced.
	Retiring bool `json:"retiring,omitempty"`

	// Message says what will happen to the group, or what the platform team should do about it.
	Message string `json:"message,omitempty"`
}

// WorkloadStatus is one workload's identity.
type WorkloadStatus struct {
	// Name is the workload's name.
	Name string `json:"name"`

	// RoleARN is its IAM role.
	RoleARN string `json:"roleARN,omitempty"`
}

// Phase is how far a store has come.
// +kubebuilder:validation:Enum=Pending;Provisioning;Ready;Failed
type Phase string

// The phases.
const (
	Pending      Phase = "Pending"
	Provisioning Phase = "Provisioning"
	Ready        Phase = "Ready"
	Failed       Phase = "Failed"
)

// DatastoreRecord is what it takes to find a store again.
type DatastoreRecord struct {
	// Name is the store's name in the declaration.
	Name string `json:"name"`

	// Kind is its kind.
	Kind DatastoreKind `json:"kind"`

	// CreatedAs is its first name, if it was renamed.
	CreatedAs string `json:"createdAs,omitempty"`

	// ExternalName is how AWS knows it, and what an adoption names.
	ExternalName string `json:"externalName,omitempty"`

	// ARN is its ARN.
	ARN string `json:"arn,omitempty"`

	// CompanionARN is its dead-letter queue, or a cache's user.
	CompanionARN string `json:"companionARN,omitempty"`

	// Fixed holds the settings that AWS cannot change in place.
	Fixed map[string]string `json:"fixed,omitempty"`

	// Adoption is the tenant's right to a store that it did not create. Listed means that its Team lists the adoption.
	// Withdrawn means that the Team no longer does, so the tenant can neither reach, change nor delete the store.
	// Unlisted means that the entry went while the first release ran, so the tenant keeps its access and cannot delete the store.
	Adoption AdoptionState `json:"adoption,omitempty"`

	// ObserveOnly means that something else manages the store, and that Leasehold only reads its settings.
	ObserveOnly bool `json:"observeOnly,omitempty"`

	// Logins says where the login Job reaches the store. It stays until the Job has locked out every login that it made.
	// +optional
	Logins LoginsRecord `json:"logins,omitzero"`

	// HadLogins means that a relational store has or had a user for each workload, which a copy of it would have too.
	HadLogins bool `json:"hadLogins,omitempty"`

	// KeptAt holds the tiers in the store's AWS tags, if either is above the tenant's. The tenant then neither uses nor changes the store.
	// +optional
	KeptAt Tiers `json:"keptAt,omitzero"`
}

// LoginsRecord is what the login Job needs to lock out the logins of a store, even one that is no longer declared.
type LoginsRecord struct {
	// Host is where the store listens.
	Host string `json:"host,omitempty"`

	// MasterSecretARN is the Secrets Manager secret with a relational store's master password.
	MasterSecretARN string `json:"masterSecretARN,omitempty"`
}

// Tiers are a compliance tier and an environment tier.
type Tiers struct {
	// Compliance is the compliance tier.
	Compliance ComplianceTier `json:"compliance,omitempty"`

	// Environment is the environment tier.
	Environment EnvironmentTier `json:"environment,omitempty"`
}

// AdoptionState is a tenant's right to a store that it did not create. It is empty for a store that the tenant created.
// +kubebuilder:validation:Enum=Listed;Withdrawn;Unlisted
type AdoptionState string

// The states of an adoption.
const (
	AdoptionListed    AdoptionState = "Listed"
	AdoptionWithdrawn AdoptionState = "Withdrawn"
	AdoptionUnlisted  AdoptionState = "Unlisted"
)

// ID is the name that the store's keys and AWS names derive from.
func (r *DatastoreRecord) ID() string {
	if r.CreatedAs != "" {
		return r.CreatedAs
	}
	return r.Name
}

// DatastoreStatus is the state of one declared store.
type DatastoreStatus struct {
	DatastoreRecord `json:",inline"`

	// Phase is read from the store's own resources.
	Phase Phase `json:"phase"`

	// Endpoint is where a client connects, or the name that it uses.
	Endpoint string `json:"endpoint,omitempty"`

	// SecretARN is the Secrets Manager secret with a relational store's master password.
	SecretARN string `json:"secretARN,omitempty"`

	// Composed means that the store has been asked of AWS, so it may exist in any phase.
	Composed bool `json:"composed,omitempty"`

	// Armed means that removing the entry, or deleting the tenant, destroys the store.
	Armed bool `json:"armed,omitempty"`

	// Kept names the settings that the store had in AWS and that no option declares. Leasehold leaves them as they are.
	Kept []string `json:"kept,omitempty"`

	// Message says what the store waits for, or gives the AWS error.
	Message string `json:"message,omitempty"`
}

// RetainedDatastore is a store that is no longer declared. Declaring it again takes it back.
type RetainedDatastore struct {
	DatastoreRecord `json:",inline"`
	AssignedIDs     `json:",inline"`

	// Message says why the store's logins are not locked out yet, if the login Job has failed to do that.
	Message string `json:"message,omitempty"`
}

// DestroyingDatastore is a store whose deletion has begun.
type DestroyingDatastore struct {
	// Name is the name that the store was first created with.
	Name string `json:"name"`

	// Kind is its kind.
	Kind DatastoreKind `json:"kind"`

	// ExternalName is how AWS knows it.
	ExternalName string `json:"externalName,omitempty"`

	// ManagedResource is the name of the managed resource that holds its data, in the infrastructure namespace.
	ManagedResource string `json:"managedResource"`

	// ManagedKind is that managed resource's kind, if it is not the usual one for this kind of store.
	ManagedKind string `json:"managedKind,omitempty"`

	// Error says why AWS refuses the deletion, if it does. The provider keeps trying.
	Error string `json:"error,omitempty"`
}

// AssignedIDs are IDs that AWS chose.
type AssignedIDs struct {
	// Key is the ID of the tenant's KMS key.
	Key string `json:"key,omitempty"`

	// SecurityGroup is the ID of its stores' security group.
	SecurityGroup string `json:"securityGroup,omitempty"`
}

// Accepted is a declaration that was accepted, with every default filled in.
// Its copies of the records stand in for one that goes missing or wrong.
type Accepted struct {
	// Spec has the cluster's name and the environment tier resolved.
	Spec TenantSpec `json:"spec"`

	// ControlsRevision is the revision of the compliance controls that it was accepted with. It is 0 for the first.
	ControlsRevision int32 `json:"controlsRevision,omitempty"`

	// Quota is the resolved quota.
	Quota Quota `json:"quota"`

	// Team is the part of the Team that concerns this tenant.
	Team TeamSpec `json:"team"`

	// Cluster is the TenantCluster, with any observed issuer filled in.
	Cluster TenantClusterSpec `json:"cluster"`

	// Profiles are those that matched, by name.
	Profiles map[string]TenantProfileSpec `json:"profiles,omitempty"`
}
