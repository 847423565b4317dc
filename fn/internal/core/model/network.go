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

// NameServers returns the addresses that answer DNS beside CoreDNS's pods.
func (c Cluster) NameServers() []string { return ptr.Deref(c.DNS, v1alpha1.DNS{}).CIDRs }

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

// AdmitsAddresses reports whether a profile has an ingress rule that can match a source outside the cluster, such as a load balancer.
func (p *Profile) AdmitsAddresses() bool {
	return slices.ContainsFunc(p.Objects, func(o ProfileObject) bool {
		if policy, ok := o.Object.(*netv1.NetworkPolicy); ok {
			return slices.ContainsFunc(policy.Spec.Ingress, ruleAdmitsAddresses)
		}
		return slices.ContainsFunc(CiliumSpecs(o.Object), func(spec map[string]any) bool {
			rules, _ := spec["ingress"].([]any)
			return slices.ContainsFunc(rules, ciliumRuleAdmitsAddresses)
		})
	})
}

func ruleAdmitsAddresses(rule netv1.NetworkPolicyIngressRule) bool {
	return len(rule.From) == 0 || slices.ContainsFunc(rule.From, func(peer netv1.NetworkPolicyPeer) bool { return peer.IPBlock != nil })
}

func ciliumRuleAdmitsAddresses(item any) bool {
	rule, _ := item.(map[string]any)
	if entities, ok := rule["fromEntities"].([]any); ok {
		return slices.ContainsFunc(entities, func(entity any) bool {
			name, _ := entity.(string)
			return name == "all" || strings.HasPrefix(name, "world")
		})
	}
	// A rule with no peer admits every source on its ports, and an empty rule admits nothing.
	return len(rule) > 0 && rule["fromEndpoints"] == nil && rule["fromNodes"] == nil
}

// MayOpenTraffic reports whether a profile may add to a tenant's flows. Under an egress allow-list, it must name the tier.
func (p *Profile) MayOpenTraffic(t *Tenant) bool { return !t.Controls.EgressAllowList || p.NamesTier() }

// IPv6Advice says why a cluster that uses IPv6 is not safe with EKS's own CNI, and what to do about it.
const IPv6Advice = "the cluster uses IPv6, where EKS's own CNI applies no policy to IPv4 egress, so default-deny and allow-lists do not hold; " +
	"use an IPv4 cluster, or set ENABLE_V4_EGRESS to false on the CNI"
