package v1alpha1

// Gateway is a Gateway API Gateway.
type Gateway struct {
	// Namespace is the namespace of the Gateway and its proxy pods. Tenants accept traffic from it.
	Namespace DNSLabel `json:"namespace"`

	// Name is the Gateway's name.
	Name ObjectName `json:"name"`
}

// DNS says where a cluster's pods resolve names.
type DNS struct {
	// CIDRs lists addresses that answer DNS in addition to CoreDNS's pods.
	// +kubebuilder:validation:MaxItems=8
	// +listType=set
	CIDRs []CIDR `json:"cidrs,omitempty"`
}

// Ingress is one source that may reach a tenant's load balancers.
type Ingress struct {
	// CIDR is the source's address range.
	CIDR CIDR `json:"cidr"`

	// Ports are the TCP ports to allow.
	Ports []int32 `json:"ports,omitempty"`
}

// Egress is one destination that pods may reach.
// +kubebuilder:validation:XValidation:rule="has(self.host) != has(self.cidr)",message="an entry names one destination; set either host or cidr"
type Egress struct {
	// Host is a DNS name. It needs a cluster with Cilium. Set either host or cidr.
	Host Hostname `json:"host,omitempty"`

	// CIDR is an address range. The instance metadata addresses stay closed even if it includes them. To reach the VPC
	// with EKS's own CNI, give the VPC's range or a narrower one.
	CIDR CIDR `json:"cidr,omitempty"`

	// Ports are the TCP ports to allow, each from 1 to 65535. Defaults to 443.
	// +kubebuilder:default={443}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=65535
	// +listType=set
	Ports []int32 `json:"ports,omitempty"`
}
