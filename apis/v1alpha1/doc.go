// Package v1alpha1 is the Leasehold API. It is the one source of fields,
// defaults, validation and field documentation: the XRDs and the API reference
// are generated from it.
//
// In an optional field, null means the same as leaving the field out, and so
// does "" in an optional text field. The XRD generator allows for both.
//
// AddToScheme registers the kinds for a Kubernetes client. The types leave out
// the fields that Crossplane adds, such as spec.resourceRefs and status.conditions.
// So change an object with a patch: an update would remove those fields.
//
// +kubebuilder:object:generate=true
// +groupName=leasehold.dev
// +versionName=v1alpha1
package v1alpha1

// The API's group and version.
const (
	Group      = "leasehold.dev"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
)

// The API's kinds.
const (
	KindTenant        = "Tenant"
	KindXTenant       = "XTenant"
	KindTeam          = "Team"
	KindTenantCluster = "TenantCluster"
	KindTenantProfile = "TenantProfile"
)

// Labels on every tenant's namespace. Profiles and admission policies select by them.
// A store carries the team, the tenant and both tiers as AWS tags.
const (
	LabelTeam            = Group + "/team"
	LabelTenant          = Group + "/tenant"
	LabelComplianceTier  = Group + "/compliance-tier"
	LabelEnvironmentTier = Group + "/environment-tier"
	LabelMode            = Group + "/mode"
)

// LabelCluster holds a TenantCluster's name. It is a label on the managed resources that the record composes, and an AWS tag on what they make.
const LabelCluster = Group + "/cluster"

// LabelPlacedOn holds the name of a created cluster. It is on the managed resources of each tenant's namespace and security groups there.
const LabelPlacedOn = Group + "/placed-on"

// Labels by which a new tenant counts the others of its team. Each holds the team's name.
const (
	// LabelNamespaceOf is on the managed resource that carries a tenant's namespace to a remote cluster.
	LabelNamespaceOf = Group + "/namespace-of"
	// LabelTicketFor is on the ConfigMap that holds a new tenant's turn under its Team's limit on tenants.
	LabelTicketFor = Group + "/ticket-for"
)

// LabelLoginsFor is on the namespace of a tenant's login Job, and holds the name of the tenant's own namespace.
const LabelLoginsFor = Group + "/logins-for"

// Annotations on a tenant's namespace, which the admission policies read.
const (
	// AnnotationHostnames lists the hostnames that the tenant's routes may serve, separated by commas.
	AnnotationHostnames = Group + "/hostnames"
	// DedicatedNodes marks a tenant that has dedicated nodes. It is also the key of those nodes' label and taint.
	DedicatedNodes = Group + "/dedicated-to"
)

// Annotations in which the function keeps what it must know even if the tenant's status is lost or out of date.
const (
	// AnnotationMemory holds a copy of the lasting parts of the status, as JSON. It is on the tenant's namespace.
	AnnotationMemory = Group + "/memory"
	// AnnotationFingerprint identifies the part of the declaration that a resource was last composed from.
	AnnotationFingerprint = Group + "/fingerprint"
	// AnnotationAdoption holds the AdoptionState of a store that the tenant did not create. It is on the store's resources.
	AnnotationAdoption = Group + "/adoption"
	// AnnotationObserveOnly is "true" on the resources of a store that something else manages.
	AnnotationObserveOnly = Group + "/observe-only"
	// AnnotationOwnKeys lists the KMS keys that an imported store has had, apart from the tenant's. It is on the resource that holds the data.
	AnnotationOwnKeys = Group + "/own-keys"
	// AnnotationFirstClusterVersion is on a node group. It holds the version that the EKS cluster had when the two were first compared.
	AnnotationFirstClusterVersion = Group + "/first-cluster-version"
	// AnnotationArmed is "true" on a created cluster's log group once a change of its own has armed the cluster.
	AnnotationArmed = Group + "/armed"
)

// AnnotationAllowDeletion allows the deletion of an XRD, CRD, package or record that an admission policy protects.
const AnnotationAllowDeletion = Group + "/allow-deletion"

// ContextPreview is the pipeline context key that makes the function compose everything at once, without waiting for other resources.
const ContextPreview = Group + "/preview"

// Condition types. Teams, TenantClusters and TenantProfiles have only Accepted.
const (
	ConditionAccepted        = "Accepted"
	ConditionIsolated        = "Isolated"
	ConditionDatastoresReady = "DatastoresReady"
	ConditionWorkloadsReady  = "WorkloadsReady"
)
