package model

// These are the composed-resource keys that more than one package uses.
const (
	KeyNamespace     = "namespace"
	KeyTicket        = "ticket"
	KeyQuota         = "quota"
	KeyLimits        = "limits"
	KeyDefaultDeny   = "network/default-deny"
	KeyKMSKey        = "key"
	KeyKMSAlias      = "key/alias"
	KeySecurityGroup = "security-group"
	KeyVault         = "backup/vault"
	KeyVCluster      = "vcluster"
	StoreKeyPrefix   = "datastore/"
	NetworkKeyPrefix = "network/"
	NodeKeyPrefix    = "nodes/"
	AppKeyPrefix     = "app/"
	ProfileKeyPrefix = "profile/"
)

// Guards are the keys of the resources that must exist before anything lets a pod into the namespace.
var Guards = []string{KeyDefaultDeny, KeyQuota, KeyLimits}

// These are the names of Leasehold's objects in a tenant's namespace. Workloads and profiles may not take them.
const (
	// ReservedPrefix starts the name of each of Leasehold's own objects, except DefaultDeny.
	ReservedPrefix = "leasehold"
	DefaultDeny    = "default-deny"
	// BindingsSuffix is added to a workload's name to name its ConfigMap of bindings.
	BindingsSuffix = "-datastores"
	// VClusterRelease is the Helm release. The chart starts its objects' names with vc-.
	VClusterRelease = "vcluster"
	// VClusterKubeconfig is the Secret in which the chart puts the virtual cluster's kubeconfig.
	VClusterKubeconfig = "vc-" + VClusterRelease
)

// The ClusterRoles in package/install/.
const (
	DeveloperRole = "tenant-developer"
	ViewerRole    = "tenant-viewer"
)

// These are the paths and names of IAM roles. The identity credential can manage only the roles under WorkloadPath.
const (
	WorkloadPath = "/leasehold/"
	ToolPath     = "/leasehold-tools/"
	// DeveloperRolePrefix is put before a team's name to name its developers' role.
	DeveloperRolePrefix = "DeveloperAccess-"
)

// TicketPrefix starts the name of the ConfigMap that holds a new tenant's turn under its Team's limit on tenants.
const TicketPrefix = "ticket-"
