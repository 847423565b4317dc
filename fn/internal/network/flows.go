package network

import (
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// ControlPlanePods are the labels of the pods of a virtual cluster's control plane.
var ControlPlanePods = map[string]string{"app": "vcluster", "release": model.VClusterRelease}

var (
	dnsPort  = []int32{53}
	http     = []int32{80}
	https    = []int32{443}
	apiPorts = []int32{443, 6443}

	virtualAPIPort = []int32{8443}
)

// Flows returns all that a tenant's own policies allow. Profiles may add more.
func Flows(t *model.Tenant) []Flow {
	return slices.Concat(ingressFlows(t), egressFlows(t), sharedFlows(t))
}

// sharedFlows returns the flows on the ports that the tenant and another one both declare.
func sharedFlows(t *model.Tenant) []Flow {
	var flows []Flow
	allow := func(direction Direction, purpose string, other model.TenantID, agreed model.Agreement) {
		if len(agreed.Ports) > 0 {
			flows = append(flows, Flow{Direction: direction, Purpose: purpose + other.String(), Peer: Peer{Namespace: agreed.Namespace, Tenant: other}, Ports: agreed.Ports})
		}
	}
	for _, grantee := range t.Sharing.Grantees {
		allow(Ingress, "granted to ", grantee.Offer.User, grantee.Agreement)
	}
	for _, grantor := range t.Sharing.Grantors {
		allow(Egress, "granted by ", grantor.Request.Owner, grantor.Agreement)
	}
	return flows
}

// ingressFlows returns who may reach a tenant's pods. None of these admits another tenant's pod, which is what keeps tenants
// apart where their egress rules cover the whole VPC.
func ingressFlows(t *model.Tenant) []Flow {
	if !t.Active() {
		return nil
	}
	var flows []Flow
	allow := func(purpose string, peer Peer) {
		flows = append(flows, Flow{Direction: Ingress, Purpose: purpose, Peer: peer})
	}
	allow("its own pods", Peer{Namespace: t.Namespace})
	allow("cluster add-ons", Peer{Namespace: "kube-system"})
	if gateway := t.Cluster.Gateway; gateway != nil {
		allow("the gateway", Peer{Namespace: gateway.Namespace})
	}
	from := t.Cluster.GatewaySources()
	for _, namespace := range sorted(from.Namespaces) {
		allow("the gateway", Peer{Namespace: namespace, UnlessTenant: true})
	}
	for _, cidr := range sorted(from.CIDRs) {
		allow("the gateway", Peer{CIDR: cidr})
	}
	if t.Cluster.OnCilium() {
		allow("Cilium's gateway and the nodes", Peer{Entities: []string{"ingress", "remote-node", "host"}})
	}
	if engine := t.Cluster.GitOps; engine != nil && t.InVCluster() && len(t.Apps) > 0 {
		flows = append(flows, Flow{
			Direction: Ingress, Purpose: "Flux, to apply apps inside", Peer: Peer{Namespace: engine.Namespace}, Ports: virtualAPIPort, ControlPlaneOnly: true,
		})
	}
	return append(flows, loadBalancerFlows(t)...)
}

// loadBalancerFlows returns the flows for a tenant's declared ingress.
func loadBalancerFlows(t *model.Tenant) []Flow {
	var flows []Flow
	var ports []int32
	for _, entry := range t.Ingress {
		ports = append(ports, entry.Ports...)
		flow := Flow{Direction: Ingress, Purpose: "spec.ingress", Ports: entry.Ports}
		if entry.Protocol == v1alpha1.UDP {
			flow.Transport = UDP
		}
		if peer, ok := Clients(t.Cluster, entry.CIDR); ok {
			flow.Peer = peer
			flows = append(flows, flow)
		}
	}
	if len(ports) == 0 {
		return flows
	}
	// A load balancer checks a UDP target's health over TCP too.
	ports = slices.Compact(slices.Sorted(slices.Values(ports)))
	for _, cidr := range sorted(t.Cluster.NetworkSettings().LoadBalancerCIDRs) {
		flows = append(flows, Flow{Direction: Ingress, Purpose: "its load balancers", Peer: Peer{CIDR: cidr}, Ports: ports})
	}
	return flows
}

func egressFlows(t *model.Tenant) []Flow {
	var flows []Flow
	allow := func(purpose string, ports []int32, peers ...Peer) {
		for _, peer := range peers {
			flows = append(flows, Flow{Direction: Egress, Purpose: purpose, Peer: peer, Ports: ports})
		}
	}
	if t.Active() {
		allow("its own pods", nil, Peer{Namespace: t.Namespace})
	}
	flows = append(flows, dnsFlows(t.Cluster)...)
	allow("Pod Identity agent", http, identityAgent(t)...)
	for _, kind := range datastore.KindsInVPC(t.ReachableStores()) {
		var ports []int32
		for port := kind.Ports.From; port <= kind.Ports.To; port++ {
			ports = append(ports, port)
		}
		for _, s := range t.ReachableStores() {
			// A store that something else manages may listen on another port.
			if s.Kind == kind.Name && s.Location.Port != 0 {
				ports = append(ports, s.Location.Port)
			}
		}
		allow(kind.Service, slices.Compact(slices.Sorted(slices.Values(ports))), Servers(t.Cluster, t.Cluster.AWS.VPC.CIDR)...)
	}
	allow("AWS APIs", https, awsAPIs(t)...)
	for _, entry := range t.Egress {
		if entry.Host != "" {
			allow("spec.egress", entry.Ports, Peer{Host: entry.Host})
		} else {
			allow("spec.egress", entry.Ports, Servers(t.Cluster, entry.CIDR)...)
		}
	}
	if !t.Controls.EgressAllowList {
		allow("internet", nil, internet(t.Cluster))
	}
	if ReachesAPI(t) {
		allow("the Kubernetes API", apiPorts, apiServer(t.Cluster)...)
	}
	if t.InVCluster() {
		for _, peer := range hostAPI(t.Cluster) {
			flows = append(flows, Flow{Direction: Egress, Purpose: "the host cluster's API", Peer: peer, Ports: apiPorts, ControlPlaneOnly: true})
		}
	}
	return flows
}

func dnsFlows(c model.Cluster) []Flow {
	peers := []Peer{{Namespace: "kube-system", App: "kube-dns"}}
	if servers := c.NameServers(); len(servers) > 0 {
		for _, cidr := range sorted(servers) {
			peers = append(peers, Peer{CIDR: cidr})
		}
		if c.OnCilium() {
			// Cilium sees a cache on the node as an outside address or as the node itself, and as a pod if a redirect policy
			// leads to it. It can change from one to another: https://github.com/cilium/cilium/issues/33144.
			peers = append(peers, Peer{Entities: []string{"host"}}, Peer{Namespace: "kube-system", App: "node-local-dns"})
		}
	}
	flows := make([]Flow, len(peers))
	for i, peer := range peers {
		flows[i] = Flow{Direction: Egress, Purpose: "DNS", Peer: peer, Ports: dnsPort, Transport: DNS}
	}
	return flows
}

func identityAgent(t *model.Tenant) []Peer {
	if t.Cluster.Identity != v1alpha1.PodIdentity || len(t.Workloads) == 0 {
		return nil
	}
	peers := []Peer{{CIDR: "169.254.170.23/32"}, {CIDR: "fd00:ec2::23/128"}}
	if t.Cluster.OnCilium() {
		// On Cilium, a rule for an address range never matches the node itself.
		peers = append(peers, Peer{Entities: []string{"host"}})
	}
	return peers
}
