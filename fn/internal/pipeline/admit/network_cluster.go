package admit

import (
	"fmt"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/network"
)

// checkClusterNetwork checks the addresses and the taint in a TenantCluster.
func checkClusterNetwork(c model.Cluster, found, warnings *problem.List) {
	settings := c.NetworkSettings()
	checkSources(c, "spec.gateway.from.cidrs", c.GatewaySources().CIDRs, found, warnings)
	checkSources(c, "spec.network.loadBalancerCIDRs", settings.LoadBalancerCIDRs, found, warnings)
	// Name servers on the node and in the VPC have addresses beside those of instance metadata.
	checkServers(c, "spec.dns.cidrs", c.NameServers(), readCIDR, found, warnings)
	checkServers(c, "spec.network.apiServerCIDRs", settings.APIServerCIDRs, checkCIDR, found, warnings)
	checkPodRanges(c, found, warnings)
	checkStartupTaint(c, found)
	for field, cidrs := range map[string][]string{"podCIDRs": settings.PodCIDRs, "apiServerCIDRs": settings.APIServerCIDRs} {
		if len(cidrs) > 0 && c.OnCilium() {
			warnings.Add("spec.network."+field, "has no effect with Cilium, which knows pods and the API server by their identities; remove it")
		}
	}
	*warnings = warnings.Sorted()
}

// checkSources checks ranges that tenants admit. If a pod had an address in one, it could reach other tenants.
func checkSources(c model.Cluster, list string, cidrs []string, found, warnings *problem.List) {
	const remedy = "give the load balancer subnets of its own, and list only those; until then, running tenants admit the ranges that were last accepted"
	pods, known := network.PodRanges(c), len(c.NetworkSettings().PodCIDRs) > 0
	all := slices.Concat(c.GatewaySources().CIDRs, c.NetworkSettings().LoadBalancerCIDRs)
	for i, cidr := range cidrs {
		field := fmt.Sprintf("%s[%d]", list, i)
		prefix, ok := checkCIDR(field, cidr, found)
		shared := slices.IndexFunc(pods, func(pod string) bool { return network.Overlaps(pod, cidr) })
		switch {
		case !ok:
		case prefix.Bits() < compliance.WidestRange(prefix.Addr()):
			found.Add(field, "%q is far wider than a subnet; list the subnets that the load balancer is in, and not its clients", cidr)
		case shared < 0:
		case known || slices.ContainsFunc(pods, func(pod string) bool { return network.Overlaps(pod, cidr) && network.Covered(all, pod) }):
			found.Add(field, "%q overlaps %s, where pods have addresses, so without Cilium one tenant could reach another; %s", cidr, pods[shared], remedy)
		default:
			warnings.Add(field, "%q lets one tenant reach another if a pod or a node has an address in it; list their ranges in spec.network.podCIDRs, so that this can be checked", cidr)
		}
	}
}

// checkServers checks ranges that tenants reach on fixed ports, even under an egress allow-list.
func checkServers(c model.Cluster, list string, cidrs []string, read func(string, string, *problem.List) (netip.Prefix, bool), found, warnings *problem.List) {
	for i, cidr := range cidrs {
		field := fmt.Sprintf("%s[%d]", list, i)
		switch prefix, ok := read(field, cidr, found); {
		case !ok:
		case slices.ContainsFunc(model.MetadataAddresses, func(address string) bool { return network.Contains(cidr, address) }):
			found.Add(field, "%q includes the address of instance metadata, which stays closed; list each server's own address, as a /%d", cidr, prefix.Addr().BitLen())
		case prefix.Bits() < compliance.WidestRange(prefix.Addr()):
			found.Add(field, "%q would open far more than an allow-list may (%s); list each server's own address", cidr, compliance.EgressAllowList)
		default:
			warnOfIPv6(c, field, cidr, warnings)
		}
	}
}

// warnOfIPv6 warns of an address which shows that a cluster uses IPv6.
func warnOfIPv6(c model.Cluster, field, cidr string, warnings *problem.List) {
	if !c.OnCilium() && network.IsIPv6(cidr) {
		warnings.Add(field, "%q suggests that %s", cidr, model.IPv6Advice)
	}
}

func checkPodRanges(c model.Cluster, found, warnings *problem.List) {
	settings := c.NetworkSettings()
	for i, cidr := range settings.PodCIDRs {
		field := fmt.Sprintf("spec.network.podCIDRs[%d]", i)
		if prefix, ok := checkCIDR(field, cidr, found); ok && prefix.Bits() < compliance.WidestRange(prefix.Addr()) {
			found.Add(field, "%q is wider than a VPC; list the subnets or ranges that pods and nodes have addresses in", cidr)
		} else if ok {
			warnOfIPv6(c, field, cidr, warnings)
		}
	}
	if !settings.PodCIDRsExclusive {
		return
	}
	const field = "spec.network.podCIDRsExclusive"
	if len(settings.PodCIDRs) == 0 {
		found.Add(field, "true needs spec.network.podCIDRs; list the pods' ranges, or remove it")
	}
	if vpc := c.AWS.VPC; vpc != nil {
		for _, needed := range append([]string{vpc.CIDR}, vpc.EndpointCIDRs...) {
			if network.Covered(settings.PodCIDRs, needed) {
				found.Add(field, "true would cut tenants off from %s, which holds their stores or endpoints; narrow spec.network.podCIDRs, or remove it", needed)
			}
		}
	}
}

func checkStartupTaint(c model.Cluster, found *problem.List) {
	const field = "spec.network.startupTaint"
	switch key := c.NetworkSettings().StartupTaint; {
	case key == "" || key == v1alpha1.NoStartupTaint:
	case len(validation.IsQualifiedName(key)) > 0 || key == v1alpha1.DedicatedNodes:
		found.Add(field, "%.80q is not the key of a taint that Cilium removes; write only the key, such as %s", key, v1alpha1.CiliumStartupTaint)
	case !c.OnCilium():
		found.Add(field, "%q would stay on every dedicated node, because this cluster has no Cilium to remove it; remove it, or set cni: cilium", key)
	}
}
