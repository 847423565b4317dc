package aws

// CreatedEKSCluster is an EKS cluster that Leasehold creates.
type CreatedEKSCluster struct {
	Region                     string        `json:"region"`
	RoleARN                    string        `json:"roleArn"`
	Version                    string        `json:"version"`
	BootstrapSelfManagedAddons bool          `json:"bootstrapSelfManagedAddons"`
	AccessConfig               AccessConfig  `json:"accessConfig"`
	VPCConfig                  ClusterAccess `json:"vpcConfig"`
	EnabledClusterLogTypes     []string      `json:"enabledClusterLogTypes"`
	DeletionProtection         bool          `json:"deletionProtection"`
	Tags                       Tags          `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (CreatedEKSCluster) Kind() Kind { return EKSCluster{}.Kind() }

// AccessConfig says how IAM principals get into a cluster.
type AccessConfig struct {
	AuthenticationMode                      string `json:"authenticationMode"`
	BootstrapClusterCreatorAdminPermissions bool   `json:"bootstrapClusterCreatorAdminPermissions"`
}

// ClusterAccess says where a cluster's API is, and who can reach it.
type ClusterAccess struct {
	SubnetIDs             []string `json:"subnetIds"`
	EndpointPrivateAccess bool     `json:"endpointPrivateAccess"`
	EndpointPublicAccess  bool     `json:"endpointPublicAccess"`
	PublicAccessCIDRs     []string `json:"publicAccessCidrs,omitempty"`
}

// CreatedEKSClusterObservation holds the further fields that Leasehold reads from the status of a cluster that it creates.
type CreatedEKSClusterObservation struct {
	Endpoint             string                 `json:"endpoint,omitempty"`
	CertificateAuthority []CertificateAuthority `json:"certificateAuthority,omitempty"`
	DeletionProtection   bool                   `json:"deletionProtection,omitempty"`
}

// CertificateAuthority holds a cluster's certificate, as PEM in base64.
type CertificateAuthority struct {
	Data string `json:"data,omitempty"`
}

// AccessPolicyAssociation gives the principal of an access entry one of EKS's policies.
type AccessPolicyAssociation struct {
	Region       string      `json:"region"`
	ClusterName  string      `json:"clusterName"`
	PrincipalARN string      `json:"principalArn"`
	PolicyARN    string      `json:"policyArn"`
	AccessScope  AccessScope `json:"accessScope"`
}

// Kind implements Parameters.
func (AccessPolicyAssociation) Kind() Kind {
	return Kind{Service: "eks", Name: "AccessPolicyAssociation"}
}

// AccessScope says where an access policy applies.
type AccessScope struct {
	Type string `json:"type"`
}

// Addon is a component that EKS installs in a cluster.
type Addon struct {
	Region                   string          `json:"region"`
	ClusterName              string          `json:"clusterName"`
	AddonName                string          `json:"addonName"`
	AddonVersion             string          `json:"addonVersion,omitempty"`
	ConfigurationValues      string          `json:"configurationValues,omitempty"`
	PodIdentityAssociation   []AddonIdentity `json:"podIdentityAssociation,omitempty"`
	ResolveConflictsOnCreate string          `json:"resolveConflictsOnCreate"`
	ResolveConflictsOnUpdate string          `json:"resolveConflictsOnUpdate"`
	Tags                     Tags            `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (Addon) Kind() Kind { return Kind{Service: "eks", Name: "Addon"} }

// AddonIdentity gives an add-on's ServiceAccount a role.
type AddonIdentity struct {
	ServiceAccount string `json:"serviceAccount"`
	RoleARN        string `json:"roleArn"`
}
