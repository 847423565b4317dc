package flows

import (
	"net/netip"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// PodRange is where pods' addresses must lie. It is part of the VPC, as on EKS.
var PodRange = netip.MustParsePrefix("10.10.0.0/17")

// An Endpoint is a pod, or something outside the pods' network.
type Endpoint struct {
	Name string

	Namespace string
	Labels    map[string]string

	Address netip.Addr
	// Host is a name that resolves to the address. Only Cilium knows it.
	Host string
	// Entity is Cilium's name for what the endpoint is, such as remote-node. Only Cilium knows it.
	Entity string

	// sibling marks a tenant's second pod, which is probed only from and to the tenant's other pods.
	sibling bool
}

// IsPod reports whether the endpoint is a pod.
func (e Endpoint) IsPod() bool { return e.Namespace != "" }

var vpc = netip.MustParsePrefix("10.10.0.0/16")

// InVPC reports whether the endpoint is in the clusters' VPC, and is not a pod.
func (e Endpoint) InVPC() bool { return vpc.Contains(e.Address) }

// nodeServices is the IPv6 range of instance metadata and the Pod Identity agent.
var nodeServices = netip.MustParsePrefix("fd00:ec2::/32")

// onTheNodesLink reports whether the address is one that an EC2 instance answers for itself.
func (e Endpoint) onTheNodesLink() bool {
	return e.Address.IsLinkLocalUnicast() || nodeServices.Contains(e.Address)
}

var dnsLabels = map[string]string{"k8s-app": "kube-dns"}

var platformPods = []Endpoint{
	{Name: "coredns", Namespace: "kube-system", Labels: dnsLabels},
	{Name: "add-on", Namespace: "kube-system"},
	{Name: "gateway", Namespace: "gateway"},
	{Name: "proxy", Namespace: "proxies"},
	{Name: "prometheus", Namespace: "monitoring"},
	{Name: "crossplane", Namespace: "crossplane-system"},
}

func at(name, address string) Endpoint {
	return Endpoint{Name: name, Address: netip.MustParseAddr(address)}
}

var outside = []Endpoint{
	at("store", "10.10.200.5"),
	{Name: "api-server", Address: netip.MustParseAddr("10.10.200.10"), Entity: "kube-apiserver"},
	at("gateway-balancer", "10.10.201.5"),
	at("vpc-endpoint", "10.10.202.5"),
	at("tenant-balancer", "10.10.203.5"),
	// EKS gives the API server's Service one of these two addresses.
	at("api-service-10", "10.100.0.1"),
	at("api-service-172", "172.20.0.1"),
	at("node-dns", "172.20.0.10"),
	at("peered", "172.16.0.5"),
	at("peered-listed", "172.16.1.5"),
	at("partner", "198.51.100.10"),
	at("internet", "203.0.113.200"),
}

// neverSentTo are the endpoints that only a judge that computes may have.
var neverSentTo = []Endpoint{
	at("pod-identity", "169.254.170.23"),
	at("pod-identity-v6", "fd00:ec2::23"),
	at("metadata", "169.254.169.254"),
	at("metadata-v6", "fd00:ec2::254"),
}

// onlyOnCilium are the endpoints that only a Cilium cluster's flows name.
var onlyOnCilium = []Endpoint{
	{Name: "node-local-dns", Namespace: "kube-system", Labels: map[string]string{"k8s-app": "node-local-dns"}},
	{Name: "own-node", Entity: "host"},
	{Name: "other-node", Entity: "remote-node"},
	{Name: "cilium-gateway", Entity: "ingress"},
}

func (m *Matrix) endpoints() []Endpoint {
	var pods []Endpoint
	for _, t := range m.Tenants {
		// A tenant chooses its pods' labels, so these claim to be the name servers. That must open nothing.
		pods = append(pods,
			Endpoint{Name: t.Name, Namespace: t.Namespace, Labels: dnsLabels},
			Endpoint{Name: t.Name + "-sibling", Namespace: t.Namespace, sibling: true})
		if t.Name == virtual {
			labels := map[string]string{"app": "vcluster", "release": "vcluster"}
			pods = append(pods, Endpoint{Name: "virtual-control-plane", Namespace: t.Namespace, Labels: labels})
		}
	}
	all := slices.Concat(pods, platformPods, outside)
	if m.options.NoPackets {
		all = append(all, neverSentTo...)
	}
	if m.options.CNI == v1alpha1.CNICilium {
		all = slices.Concat(all, onlyOnCilium, m.hosts())
	}
	return all
}

// hosts returns an endpoint for each host name that a flow lists, and for the names that are nearest to it.
func (m *Matrix) hosts() []Endpoint {
	var names []string
	for _, t := range m.Tenants {
		for _, f := range t.flows {
			if domain := strings.TrimPrefix(f.Remote.Host, "*."); domain != "" {
				names = append(names, domain, "a."+domain, "a.b."+domain, "not"+domain, domain+".example.net")
			}
		}
	}
	slices.Sort(names)
	var hosts []Endpoint
	address := netip.MustParseAddr("192.0.2.0")
	for _, name := range slices.Compact(names) {
		address = address.Next()
		hosts = append(hosts, Endpoint{Name: name, Host: name, Address: address})
	}
	return hosts
}
