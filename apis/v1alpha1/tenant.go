package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// XTenant is an isolated namespace or virtual cluster, the AWS datastores that it lists, and the IAM roles that
// reach exactly those stores. A team asks for one with a Tenant claim, which has the same spec and status.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=leasehold
// +kubebuilder:printcolumn:name="ACCEPTED",type=string,JSONPath=`.status.conditions[?(@.type=='Accepted')].status`
// +kubebuilder:printcolumn:name="ISOLATED",type=string,JSONPath=`.status.conditions[?(@.type=='Isolated')].status`
// +kubebuilder:printcolumn:name="DATASTORES",type=string,JSONPath=`.status.conditions[?(@.type=='DatastoresReady')].status`
// +kubebuilder:printcolumn:name="WORKLOADS",type=string,JSONPath=`.status.conditions[?(@.type=='WorkloadsReady')].status`
// +kubebuilder:printcolumn:name="TIER",type=string,JSONPath=`.spec.complianceTier`,priority=1
// +kubebuilder:printcolumn:name="CLUSTER",type=string,JSONPath=`.status.cluster`,priority=1
// +kubebuilder:printcolumn:name="TENANT-NAMESPACE",type=string,JSONPath=`.status.namespace`,priority=1
type XTenant struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TenantSpec `json:"spec"`
	// +optional
	Status TenantStatus `json:"status,omitzero"`
}

// XTenantList is a list of XTenants.
// +kubebuilder:object:root=true
type XTenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []XTenant `json:"items"`
}

// Tenant is a team's claim for an XTenant. It is in the Team's claim namespace.
// +kubebuilder:object:root=true
type Tenant struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TenantSpec `json:"spec"`
	// +optional
	Status TenantStatus `json:"status,omitzero"`
}

// TenantList is a list of Tenant claims.
// +kubebuilder:object:root=true
type TenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Tenant `json:"items"`
}

// TenantSpec declares what a team wants in a tenant.
type TenantSpec struct {
	// Team is the name of the Team that owns the tenant. A claim must be in that Team's claimNamespace. Immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a tenant cannot change teams; create a new tenant instead"
	Team Name `json:"team"`

	// ComplianceTier selects the controls that are enforced: standard, elevated, hipaa or pci, from lowest to highest.
	// It can be raised but not lowered. Defaults to standard.
	// +kubebuilder:default=standard
	ComplianceTier ComplianceTier `json:"complianceTier,omitempty"`

	// Environment says how changes reach the tenant, and whether it is production.
	// +optional
	Environment Environment `json:"environment,omitzero"`

	// Cluster is the name or alias of the TenantCluster that hosts the tenant. A tenant cannot move to another
	// cluster. Defaults to the local cluster.
	Cluster DNSLabel `json:"cluster,omitempty"`

	// Isolation says how far the tenant is kept apart from other tenants.
	// +kubebuilder:default={}
	// +optional
	Isolation Isolation `json:"isolation,omitzero"`

	// Quota limits the namespace's resources, and must be within the Team's maxQuota. Each key defaults to a matching
	// profile's value, or else to 4 CPUs, 8Gi of memory, 20 pods and no load balancers.
	// +optional
	Quota Quota `json:"quota,omitzero"`

	// ContainerDefaults are the requests and limits of a container that declares none. Each map defaults to a matching
	// profile's, or else to the built-in one.
	ContainerDefaults *ContainerDefaults `json:"containerDefaults,omitempty"`

	// Labels are set on the namespace, and profiles select tenants by them. The Team must allow each key and value.
	// +kubebuilder:validation:MaxProperties=32
	Labels map[string]string `json:"labels,omitempty"`

	// Hostnames are the DNS names that the tenant's routes may serve. They must be within the Team's domains.
	// +kubebuilder:validation:MaxItems=32
	// +listType=set
	Hostnames []Hostname `json:"hostnames,omitempty"`

	// Ingress lists who may reach the tenant's load balancers. It needs quota.loadBalancers. Defaults to nobody.
	// +kubebuilder:validation:MaxItems=32
	Ingress []Ingress `json:"ingress,omitempty"`

	// Egress lists the destinations that pods may reach in addition to the built-in ones.
	// +kubebuilder:validation:MaxItems=32
	Egress []Egress `json:"egress,omitempty"`

	// Datastores lists the tenant's AWS stores. IAM grants, egress rules, bindings and status are derived from this
	// list.
	// +kubebuilder:validation:MaxItems=24
	// +listType=map
	// +listMapKey=name
	Datastores []Datastore `json:"datastores,omitempty"`

	// Workloads lists the identities that pods run as. Defaults to one workload, app, with readwrite on every store.
	// An empty list means no workloads.
	// +kubebuilder:validation:MaxItems=10
	// +listType=map
	// +listMapKey=name
	// +optional
	Workloads []Workload `json:"workloads,omitzero"`

	// Grants lists the ports and stores that other tenants may reach. Access is what a grant and the other tenant's uses
	// both declare, while both tenants are active.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	Grants []Grant `json:"grants,omitempty"`

	// Uses lists the ports and stores of other tenants that this one reaches, once those grant them.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	Uses []Use `json:"uses,omitempty"`

	// Apps lists the Git sources that the cluster's GitOps engine applies in the namespace.
	// +kubebuilder:validation:MaxItems=20
	// +listType=map
	// +listMapKey=name
	Apps []App `json:"apps,omitempty"`

	// Lifecycle is active, suspended or decommissioning. A tenant that is not active admits no new pods, loses its
	// grants, has its ingress closed and has GitOps paused. A flight tenant can be deleted only while it is
	// decommissioning. Defaults to active.
	// +kubebuilder:default=active
	Lifecycle Lifecycle `json:"lifecycle,omitempty"`
}

// ComplianceTier names a set of controls. Each tier includes the controls of the tiers below it.
// +kubebuilder:validation:Enum=standard;elevated;hipaa;pci
type ComplianceTier string

// The compliance tiers, lowest first.
const (
	TierStandard ComplianceTier = "standard"
	TierElevated ComplianceTier = "elevated"
	TierHIPAA    ComplianceTier = "hipaa"
	TierPCI      ComplianceTier = "pci"
)

// Environment says how changes reach a tenant, and whether it is production.
type Environment struct {
	// Tier is ground (changed directly, with no deletion protection) or flight (changed by a reviewed merge). Flight
	// cannot become ground. Defaults to ground on a lower cluster, and to flight on an upper one.
	Tier EnvironmentTier `json:"tier,omitempty"`

	// Production marks a tenant that has real users and data. It needs the flight tier and an upper cluster. Defaults
	// to false.
	Production bool `json:"production,omitempty"`
}

// EnvironmentTier is ground or flight.
// +kubebuilder:validation:Enum=ground;flight
type EnvironmentTier string

// The environment tiers.
const (
	Ground EnvironmentTier = "ground"
	Flight EnvironmentTier = "flight"
)

// Isolation says how far a tenant is kept apart from other tenants.
type Isolation struct {
	// Mode is namespace, or vcluster for a virtual cluster with its own API server and CRDs. A vcluster tenant cannot
	// go back to namespace. Defaults to namespace.
	// +kubebuilder:default=namespace
	Mode Mode `json:"mode,omitempty"`

	// Compute says what the tenant has to itself: shared (nothing), nodes, cluster or account. Defaults to the weakest
	// level that the compliance tier allows.
	Compute Compute `json:"compute,omitempty"`
}

// Mode is the kind of Kubernetes API that a tenant gets.
// +kubebuilder:validation:Enum=namespace;vcluster
type Mode string

// The isolation modes.
const (
	ModeNamespace Mode = "namespace"
	ModeVCluster  Mode = "vcluster"
)

// Compute is a level of compute isolation.
// +kubebuilder:validation:Enum=shared;nodes;cluster;account
type Compute string

// The compute levels, weakest first.
const (
	ComputeShared  Compute = "shared"
	ComputeNodes   Compute = "nodes"
	ComputeCluster Compute = "cluster"
	ComputeAccount Compute = "account"
)

// Lifecycle says whether a tenant is running, stopped or about to be deleted.
// +kubebuilder:validation:Enum=active;suspended;decommissioning
type Lifecycle string

// The lifecycle states.
const (
	Active          Lifecycle = "active"
	Suspended       Lifecycle = "suspended"
	Decommissioning Lifecycle = "decommissioning"
)

// Workload is a ServiceAccount, its IAM role and its bindings ConfigMap.
type Workload struct {
	// Name is the ServiceAccount's name. Its bindings are in the ConfigMap <name>-datastores, and its passwords in the
	// Secret <name>-credentials.
	Name Name `json:"name"`

	// Access lists the stores that the workload may use. Defaults to none.
	// +kubebuilder:validation:MaxItems=48
	Access []Access `json:"access,omitempty"`

	// Policies lists names from the Team's policies, which grant access to AWS services that are not stores.
	// +kubebuilder:validation:MaxItems=10
	// +listType=set
	Policies []Name `json:"policies,omitempty"`

	// Env maps a variable's name to one of the workload's bindings, such as DATABASE_URL: DB_URL, for software that
	// expects its own names. The variable goes where its binding is, so a password stays in the Secret.
	// +kubebuilder:validation:MaxProperties=64
	Env map[string]string `json:"env,omitempty"`
}

// EveryDatastore is the value of Access.Datastore that means all of the tenant's stores.
const EveryDatastore = "*"

// Access grants a workload the use of one store, or of all of them.
type Access struct {
	// Datastore is the name of a store or of a uses entry, or "*" for every store that the tenant owns.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	Datastore string `json:"datastore"`

	// Level is read, readwrite, send or owner. Reading a queue consumes its messages. Send is for queues and topics, and
	// cannot receive. Owner is for relational stores, and can change the schema. Read is refused on a topic, a cache, and
	// a relational store with shared logins. Defaults to read.
	// +kubebuilder:default=read
	Level Level `json:"level,omitempty"`

	// Prefix limits access to an objectStore to the keys that start with it, such as public/. Defaults to the whole
	// bucket.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9!_.()=@+-][A-Za-z0-9!_.()=@+/-]*$`
	// +kubebuilder:title="letters, digits and !_.()=@+-/, with no slash first and no wildcard"
	Prefix string `json:"prefix,omitempty"`
}

// Level says what an Access allows.
// +kubebuilder:validation:Enum=read;readwrite;send;owner
type Level string

// The access levels.
const (
	Read      Level = "read"
	ReadWrite Level = "readwrite"
	Send      Level = "send"
	Owner     Level = "owner"
)
