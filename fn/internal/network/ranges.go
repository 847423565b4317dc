package network

import (
	"net/netip"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// SharedRange is the usual range for pods that do not take their addresses from the VPC's first one.
const SharedRange = "100.64.0.0/10"

const anyIPv6 = "::/0"

// notInternet lists the private ranges, which the rule for the internet leaves out. They also
// cover a cluster's pod and Service ranges if those lie outside its VPC.
var notInternet = []string{"10.0.0.0/8", SharedRange, "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"}

// Contains reports whether one address range includes all of another. A text that is no range includes nothing and lies in nothing.
func Contains(outer, inner string) bool {
	a, _ := netip.ParsePrefix(outer)
	b, _ := netip.ParsePrefix(inner)
	return a.Overlaps(b) && a.Bits() <= b.Bits()
}

// Overlaps reports whether two address ranges have an address in common.
func Overlaps(a, b string) bool { return Contains(a, b) || Contains(b, a) }

// Within reports whether one of some ranges includes all of another.
func Within(ranges []string, cidr string) bool {
	return slices.ContainsFunc(ranges, func(outer string) bool { return Contains(outer, cidr) })
}

// Covered reports whether some ranges together include all of another, as a VPC's subnets may.
func Covered(ranges []string, cidr string) bool {
	if Within(ranges, cidr) {
		return true
	}
	if !slices.ContainsFunc(ranges, func(part string) bool { return Contains(cidr, part) }) {
		return false
	}
	whole := netip.MustParsePrefix(cidr).Masked()
	bits, address := whole.Bits(), whole.Addr().AsSlice()
	address[bits/8] |= 0x80 >> (bits % 8)
	upper, _ := netip.AddrFromSlice(address) // It has the length of the address that it came from.
	return Covered(ranges, netip.PrefixFrom(whole.Addr(), bits+1).String()) && Covered(ranges, netip.PrefixFrom(upper, bits+1).String())
}

// PodRanges returns the ranges in which a rule for addresses may match pods or nodes. There are none on Cilium, where it never does.
func PodRanges(c model.Cluster) []string {
	switch declared := c.NetworkSettings().PodCIDRs; {
	case c.OnCilium():
		return nil
	case len(declared) > 0:
		return sorted(declared)
	case c.AWS.VPC != nil:
		// Pods' IPv6 addresses are public ones, so they may be anywhere.
		return []string{c.AWS.VPC.CIDR, SharedRange, anyIPv6}
	}
	return append(slices.Clone(notInternet), anyIPv6)
}

// without returns a peer that also leaves out some ranges. It returns false if one of them includes the whole peer.
func (p Peer) without(ranges []string) (Peer, bool) {
	if Within(ranges, p.CIDR) {
		return Peer{}, false
	}
	p.Except = slices.Clone(p.Except)
	for _, part := range ranges {
		if Contains(p.CIDR, part) && !Within(p.Except, part) {
			p.Except = append(p.Except, part)
		}
	}
	return p, true
}

// IsLoadBalancers reports whether a range lies in the subnets that the platform team has listed as holding load balancers and no pods.
func IsLoadBalancers(c model.Cluster, cidr string) bool {
	return Within(slices.Concat(c.NetworkSettings().LoadBalancerCIDRs, c.GatewaySources().CIDRs), cidr)
}

// Clients returns the peer for a range in a tenant's ingress, without the addresses that pods may have. It returns false if none is left.
func Clients(c model.Cluster, cidr string) (Peer, bool) {
	peer := Peer{CIDR: cidr}
	if c.OnCilium() || IsLoadBalancers(c, cidr) {
		return peer, true
	}
	// A VPC can have more private ranges than its record lists. So a private range counts only if it is named, and not as part of the internet.
	peer.Except = slices.DeleteFunc(slices.Clone(notInternet), func(private string) bool { return private == cidr || !Contains(cidr, private) })
	return peer.without(PodRanges(c))
}

// IsPrivate reports whether a range lies in one of the private ranges.
func IsPrivate(cidr string) bool { return Within(notInternet, cidr) }

// Servers returns the peer for a range that a tenant may call, without the addresses that stay closed. The list is empty if none is left.
func Servers(c model.Cluster, cidr string) []Peer {
	if peer, ok := (Peer{CIDR: cidr, Except: metadataWithin(cidr)}).without(exclusiveRanges(c)); ok {
		return []Peer{peer}
	}
	return nil
}

// exclusiveRanges returns the pods' ranges if they hold nothing that tenants need.
func exclusiveRanges(c model.Cluster) []string {
	if settings := c.NetworkSettings(); settings.PodCIDRsExclusive && len(settings.PodCIDRs) > 0 {
		return PodRanges(c)
	}
	return nil
}

func internet(c model.Cluster) Peer {
	peer := Peer{CIDR: "0.0.0.0/0", Except: notInternet}
	if vpc := c.AWS.VPC; vpc != nil && !slices.Contains(notInternet, vpc.CIDR) {
		peer.Except = append([]string{vpc.CIDR}, notInternet...)
	}
	if narrower, ok := peer.without(PodRanges(c)); ok {
		return narrower
	}
	return peer
}

// HiddenByInternet returns the parts of an egress range that EKS's agent keeps closed. It turns each exception of the rule for the
// internet into a denial, and the longest prefix wins. See ComputeMapEntriesFromEndpointRules in https://github.com/aws/aws-network-policy-agent.
func HiddenByInternet(t *model.Tenant, cidr string) []string {
	if t.Cluster.OnCilium() || t.Controls.EgressAllowList {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(internet(t.Cluster).Except), func(closed string) bool {
		meantToBeClosed := Within(exclusiveRanges(t.Cluster), closed) || len(metadataWithin(closed)) > 0
		named := slices.ContainsFunc(t.Egress, func(entry v1alpha1.Egress) bool { return entry.CIDR == closed })
		return !Contains(cidr, closed) || meantToBeClosed || named
	})
}

func metadataWithin(cidr string) []string {
	var within []string
	for _, metadata := range model.MetadataRanges {
		if Overlaps(cidr, metadata.String()) {
			within = append(within, metadata.String())
		}
	}
	return within
}

// Matches reports whether the peer includes a whole range, or at least the part of it that no narrower exception takes out.
func (p Peer) Matches(cidr string) bool { return Contains(p.CIDR, cidr) && !Within(p.Except, cidr) }

// MayBePods reports whether the peer is a range that may include pods' addresses.
func (p Peer) MayBePods(c model.Cluster) bool {
	return slices.ContainsFunc(PodRanges(c), func(pods string) bool {
		return p.Matches(pods) || (Contains(pods, p.CIDR) && pods != anyIPv6)
	})
}

// IsIPv6 reports whether a range holds IPv6 addresses.
func IsIPv6(cidr string) bool { return Contains(anyIPv6, cidr) }

// ListsIPv6 reports whether a cluster's record gives an IPv6 address for its pods, name servers or API server.
func ListsIPv6(c model.Cluster) bool {
	settings := c.NetworkSettings()
	return slices.ContainsFunc(slices.Concat(settings.PodCIDRs, settings.APIServerCIDRs, c.NameServers()), IsIPv6)
}
