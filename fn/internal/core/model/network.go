package model

import (
	"net/netip"
	"slices"
	"strings"

	netv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// MetadataRanges are the address ranges of EC2's instance metadata, which no rule of a tenant may open.
var MetadataRanges = []netip.Prefix{netip.MustParsePrefix("169.254.0.0/16"), netip.MustParsePrefix("fd00:ec2::/32")}

// MetadataAddresses are the addresses at which instance metadata answers. DNS may use other addresses in MetadataRanges.
var MetadataAddresses = []string{"169.254.169.254/32", "fd00:ec2::254/128"}

// CoveringDomains returns every domain that includes a hostname: the name itself, and each wildcard above it.
// A wildcard includes names at any depth below it, as it does in a Gateway API route.
func CoveringDomains(hostname string) []string {
	domains := []string{hostname}
	for _, rest, ok := strings.Cut(hostname, "."); ok; _, rest, ok = strings.Cut(rest, ".") {
		domains = append(domains, "*."+rest)
	}
	return domains
}

// OnCilium reports whether the cluster's network plugin is Cilium.
func (c Cluster) OnCilium() bool { return c.CNI == v1alpha1.CNICilium }

// NetworkSettings returns the record's network section, which is empty if it is left out.
func (c Cluster) NetworkSettings() v1alpha1.Network { return ptr.Deref(c.Network, v1alpha1.Network{}) }

// GatewaySources returns the further sources of the gateway's traffic, which are empty if they are left out.
func (c Cluster) GatewaySources() v1alpha1.GatewaySources {
	if c.Gateway == nil {
		return v1alpha1.GatewaySources{}
	}
	return ptr.Deref(c.Gateway.From, v1alpha1.GatewaySources{})
}

// NamesTier reports whether the profile's selector lists compliance tiers. If the profile selects a tenant, such a list includes the tenant's tier.
func (p *Profile) NamesTier() bool {
	selector := ptr.Deref(p.Spec.Selector, metav1.LabelSelector{})
	_, named := selector.MatchLabels[v1alpha1.LabelComplianceTier]
	return named || slices.ContainsFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		return r.Key == v1alpha1.LabelComplianceTier && r.Operator == metav1.LabelSelectorOpIn
	})
}

// AllowsIngress reports whether a profile has a network rule that lets traffic in.
func (p *Profile) AllowsIngress() bool {
	return slices.ContainsFunc(p.Objects, func(o ProfileObject) bool {
		if policy, ok := o.Object.(*netv1.NetworkPolicy); ok {
			return len(policy.Spec.Ingress) > 0
		}
		return slices.ContainsFunc(CiliumSpecs(o.Object), func(spec map[string]any) bool { return spec["ingress"] != nil })
	})
}

// IPv6Advice says why a cluster that uses IPv6 is not safe with EKS's own CNI, and what to do about it.
const IPv6Advice = "the cluster uses IPv6, where EKS's own CNI applies no policy to IPv4 egress, so default-deny and allow-lists do not hold; " +
	"use an IPv4 cluster, or set ENABLE_V4_EGRESS to false on the CNI"
