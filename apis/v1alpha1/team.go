package v1alpha1

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Team sets the limits within which a product team may declare tenants. It also composes the access that the
// team's developers have.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=leasehold
// +kubebuilder:printcolumn:name="ACCEPTED",type=string,JSONPath=`.status.conditions[?(@.type=='Accepted')].status`
type Team struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TeamSpec `json:"spec"`
	// +optional
	Status TeamStatus `json:"status,omitzero"`
}

// TeamList is a list of Teams.
// +kubebuilder:object:root=true
type TeamList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Team `json:"items"`
}

// TeamSpec says what a team's tenants may use.
type TeamSpec struct {
	// ClaimNamespace is the namespace that holds the team's claims. Defaults to the Team's name.
	ClaimNamespace DNSLabel `json:"claimNamespace,omitempty"`

	// ComplianceTiers lists the tiers that the team may use, out of standard, elevated, hipaa and pci. Defaults to
	// standard only.
	// +kubebuilder:default={standard}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=4
	// +listType=set
	ComplianceTiers []ComplianceTier `json:"complianceTiers,omitempty"`

	// Clusters lists the names or aliases of the clusters that the team may use. Defaults to every cluster.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=set
	Clusters []DNSLabel `json:"clusters,omitempty"`

	// Domains lists the DNS names that the team's tenants may use as hostnames. A wildcard covers every name below it,
	// at any depth. Defaults to none.
	// +kubebuilder:validation:MaxItems=64
	// +listType=set
	Domains []Hostname `json:"domains,omitempty"`

	// Images lists the prefixes of the images that the team's pods may run, such as registry.example.org/shop/. A
	// prefix matches only whole parts of a path, and one with no registry is on Docker Hub. Defaults to any image. An
	// empty list means none.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Images []ImagePrefix `json:"images,omitzero"`

	// Admission lists the priority classes, CSI drivers and annotations that the team may use although admission refuses
	// them by default.
	// +optional
	Admission Admission `json:"admission,omitzero"`

	// Labels maps each namespace label that the team may set to its allowed values. Keys of Leasehold, Crossplane and
	// Kubernetes are reserved.
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string][]string `json:"labels,omitempty"`

	// Tags are AWS tags for everything that Leasehold makes for the team and its tenants. They win over a TenantCluster's
	// aws.tags, and follow the same rules. They are not Kubernetes labels.
	// +kubebuilder:validation:MaxProperties=20
	Tags map[string]string `json:"tags,omitempty"`

	// MaxQuota is the highest quota that each of the team's tenants may have. A key that is not set has no limit,
	// except loadBalancers, which defaults to 0.
	// +optional
	MaxQuota Quota `json:"maxQuota,omitzero"`

	// DatastoreKinds lists the kinds of store that the team may use. Defaults to every kind. An empty list means none.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	// +optional
	DatastoreKinds []DatastoreKind `json:"datastoreKinds,omitzero"`

	// Limits caps the number of the team's tenants, and the number and size of each tenant's stores. Lowering a limit
	// deletes and disconnects nothing.
	// +optional
	Limits TeamLimits `json:"limits,omitzero"`

	// Policies maps a name to a managed IAM policy that the team's workloads may attach. The permissions boundary
	// still applies.
	Policies NamedPolicies `json:"policies,omitempty"`

	// SharesWith lists the other teams whose tenants this team's tenants may grant to or use. Each of the two Teams must
	// list the other. Tenants of one team need no entry. Defaults to none.
	// +kubebuilder:validation:MaxItems=128
	// +listType=set
	SharesWith []Name `json:"sharesWith,omitempty"`

	// Developers identifies the team's people in Kubernetes and AWS.
	// +optional
	Developers Developers `json:"developers,omitzero"`

	// Adoptions assigns existing namespaces and AWS resources to the team's tenants.
	// +kubebuilder:validation:MaxItems=256
	// +listType=map
	// +listMapKey=tenant
	// +listMapKey=resource
	Adoptions []Adoption `json:"adoptions,omitempty"`
}

// TeamLimits caps what a team may have. A field that is not set has no limit.
type TeamLimits struct {
	// Tenants is the most tenants that the team may have on one hub. A new tenant beyond it is refused until there is
	// room, and one that runs is never affected. Defaults to no limit.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Tenants *int32 `json:"tenants,omitempty"`

	// MaxACU is the highest maxACU that any one relational store may have. A store that sets none has 8. Defaults to no
	// limit.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=256
	MaxACU *float64 `json:"maxACU,omitempty"`

	// DatastoreKinds maps a kind of store to the most stores of that kind that any one tenant may declare. A kind that
	// is not listed has no limit.
	// +kubebuilder:validation:MaxProperties=16
	DatastoreKinds map[DatastoreKind]StoreCount `json:"datastoreKinds,omitempty"`
}

// StoreCount is a number of stores.
// +kubebuilder:validation:Minimum=0
// +kubebuilder:validation:Maximum=1000
type StoreCount int32

// NamedPolicies maps a name to the ARN of a managed IAM policy.
// +kubebuilder:validation:MaxProperties=64
type NamedPolicies map[string]PolicyARN

// DeepCopyInto copies the map into out. It is not generated, because
// controller-gen v0.20 refuses a map whose value type is an alias.
func (in NamedPolicies) DeepCopyInto(out *NamedPolicies) { *out = maps.Clone(in) }

// Developers identifies a team's people in Kubernetes and AWS.
type Developers struct {
	// Group is the developers' Kubernetes group. Defaults to team-<name>:developers.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9 :@._/+=,-]*$`
	// +kubebuilder:title="letters, digits, spaces and :@._/+=,-"
	Group string `json:"group,omitempty"`

	// PrincipalARNs lists the IAM roles and users that may assume the role DeveloperAccess-<team>, which EKS maps to
	// the group.
	// +kubebuilder:validation:MaxItems=8
	// +listType=set
	PrincipalARNs []PrincipalARN `json:"principalARNs,omitempty"`
}

// The values of Adoption.Resource. A store's name follows AdoptDatastorePrefix, and a composed-resource key follows AdoptComposedPrefix.
const (
	AdoptNamespace       = "namespace"
	AdoptKey             = "key"
	AdoptSecurityGroup   = "securityGroup"
	AdoptDatastorePrefix = "datastore/"
	AdoptComposedPrefix  = "composed/"
)

// Adoption assigns one existing namespace or AWS resource to one tenant.
type Adoption struct {
	// Tenant is the name of the tenant that adopts it.
	Tenant DNSLabel `json:"tenant"`

	// Resource says what is adopted: namespace, key, securityGroup, datastore/<name>, or composed/<key> with a key from
	// the tenant's status.resourceIDs. Keep a store's entry for as long as the tenant uses the store: removing it
	// withdraws the tenant's access and its power to delete.
	// +kubebuilder:validation:MaxLength=150
	// +kubebuilder:validation:Pattern=`^(namespace|key|securityGroup|datastore/[a-z]([-a-z0-9]{0,38}[a-z0-9])?|composed/[a-z][-a-z0-9/]*)$`
	// +kubebuilder:title="namespace, key, securityGroup, datastore/<name> or composed/<key>"
	Resource string `json:"resource"`

	// ExternalName is the namespace's name, the store's name in AWS, or the ID that AWS gave anything else. A queue
	// may also be given by its URL, and a stream must be given by its ARN.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][A-Za-z0-9._:/-]*$`
	// +kubebuilder:title="a name, ID, URL or ARN, with no wildcard"
	ExternalName string `json:"externalName"`

	// Kind limits a datastore's adoption to one kind of store, so that the tenant cannot use the name in another AWS
	// service. Defaults to any kind.
	Kind DatastoreKind `json:"kind,omitempty"`

	// ObserveOnly gives the tenant grants, egress and bindings on a store that something else manages. Leasehold only
	// reads that store's settings, and applies none of the entry's options. It works for every kind. Defaults to false.
	ObserveOnly bool `json:"observeOnly,omitempty"`

	// TakenOver says that the first release has already taken over this relational store or cache, whose adoption is
	// otherwise refused. Never set it for one that was not: Leasehold would replace its logins and cut off its clients. It has no effect on other kinds.
	TakenOver bool `json:"takenOver,omitempty"`
}

// TeamStatus says how the team's developers get access.
type TeamStatus struct {
	// Group is the developers' Kubernetes group.
	Group string `json:"group,omitempty"`

	// RoleARNs lists the roles that the developers assume, one for each AWS account.
	RoleARNs []string `json:"roleARNs,omitempty"`

	// Message says what the Team is waiting for.
	Message string `json:"message,omitempty"`
}
