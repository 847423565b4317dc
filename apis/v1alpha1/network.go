package v1alpha1

// Gateway is a Gateway API Gateway.
type Gateway struct {
	// Namespace is the namespace of the Gateway. Tenants accept traffic from it.
	Namespace DNSLabel `json:"namespace"`

	// Name is the Gateway's name.
	Name ObjectName `json:"name"`

	// From lists further sources of the gateway's traffic, for a gateway that has no proxy pods in its own namespace.
	From *GatewaySources `json:"from,omitempty"`
}

// GatewaySources lists where a gateway's traffic comes from. Every active tenant accepts them on every port.
type GatewaySources struct {
	// Namespaces lists the namespaces of the gateway's proxy pods, such as envoy-gateway-system. None may be a tenant's.
	// +kubebuilder:validation:MaxItems=8
	// +listType=set
	Namespaces []DNSLabel `json:"namespaces,omitempty"`

	// CIDRs lists the subnets of a load balancer that sends straight to pods, such as an ALB. Without Cilium they must
	// hold no pod and no node.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	CIDRs []CIDR `json:"cidrs,omitempty"`
}

// DNS says where a cluster's pods resolve names.
type DNS struct {
	// CIDRs lists addresses that answer DNS in addition to CoreDNS's pods, such as 169.254.20.10/32 for NodeLocal DNS.
	// Tenants reach them on port 53 only. None may include an address of instance metadata.
	// +kubebuilder:validation:MaxItems=8
	// +listType=set
	CIDRs []CIDR `json:"cidrs,omitempty"`
}

// Network says what has which addresses in a cluster, so that its tenants' network policies can be exact.
type Network struct {
	// PodCIDRs lists every range in which pods or nodes have addresses. No ingress rule admits them. It is for a cluster
	// without Cilium, where a rule for a range also matches pods. Defaults to the VPC's range and 100.64.0.0/10.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	PodCIDRs []CIDR `json:"podCIDRs,omitempty"`

	// PodCIDRsExclusive says that podCIDRs hold no store, endpoint or other server that tenants need. Egress rules then
	// leave them out too, so that a rule for the VPC's range reaches none of the platform's pods. Defaults to false.
	PodCIDRsExclusive bool `json:"podCIDRsExclusive,omitempty"`

	// LoadBalancerCIDRs lists the subnets of tenants' load balancers, where health checks come from. A tenant accepts them on
	// the ports in its ingress. Without Cilium they must hold no pod and no node.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	LoadBalancerCIDRs []CIDR `json:"loadBalancerCIDRs,omitempty"`

	// APIServerCIDRs lists the addresses of the Service called kubernetes and of its endpoints, for the pods that may call
	// the API server. It is for a cluster without Cilium. Defaults to 10.100.0.1/32 and 172.20.0.1/32, which are EKS's defaults.
	// +kubebuilder:validation:MaxItems=8
	// +listType=set
	APIServerCIDRs []CIDR `json:"apiServerCIDRs,omitempty"`

	// StartupTaint is the key of the taint that Cilium removes from a node once it is ready, or none. Dedicated nodes get it with
	// the effect NoSchedule. By default a new node group on Cilium gets node.cilium.io/agent-not-ready, and one that lacks it stays as it is.
	// +kubebuilder:validation:MaxLength=63
	StartupTaint string `json:"startupTaint,omitempty"`
}

// The values of Network.StartupTaint that have a meaning of their own.
const (
	// CiliumStartupTaint is the key that Cilium removes unless it is set up with another.
	CiliumStartupTaint = "node.cilium.io/agent-not-ready"
	// NoStartupTaint turns the taint off.
	NoStartupTaint = "none"
)

// Ingress is one source that may reach a tenant's pods through its load balancers.
type Ingress struct {
	// CIDR is the clients' address range. Without Cilium it never includes the cluster's pods, and 0.0.0.0/0 means the
	// internet without the private ranges.
	CIDR CIDR `json:"cidr"`

	// Ports are the ports that the pods listen on, which a Service calls targetPort. Each is from 1 to 65535. Defaults to 443.
	// +kubebuilder:default={443}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=65535
	// +listType=set
	Ports []int32 `json:"ports,omitempty"`

	// Protocol is TCP or UDP. Defaults to TCP.
	// +kubebuilder:default=TCP
	Protocol Protocol `json:"protocol,omitempty"`
}

// Protocol is a transport protocol.
// +kubebuilder:validation:Enum=TCP;UDP
type Protocol string

// The protocols.
const (
	TCP Protocol = "TCP"
	UDP Protocol = "UDP"
)

// Egress is one destination that pods may reach.
// +kubebuilder:validation:XValidation:rule="has(self.host) != has(self.cidr)",message="an entry names one destination; set either host or cidr"
type Egress struct {
	// Host is a DNS name. It needs a cluster with Cilium. A wildcard matches names at any depth, and before Cilium 1.19
	// only one label. Set either host or cidr.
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
