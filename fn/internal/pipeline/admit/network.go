package admit

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

func checkEgress(spec *v1alpha1.TenantSpec, controls compliance.Requirements, found *problem.List) {
	for i, entry := range spec.Egress {
		field := fmt.Sprintf("spec.egress[%d]", i)
		if controls.EgressAllowList && strings.HasPrefix(entry.Host, "*") && strings.Contains(entry.Host, ".amazonaws.com") {
			found.Add(field+".host", "%q would open far more than an allow-list may (%s); name each host", entry.Host, compliance.EgressAllowList)
		}
		if entry.CIDR == "" {
			continue
		}
		prefix, ok := checkCIDR(field+".cidr", entry.CIDR, found)
		if widest := compliance.WidestRange(prefix.Addr()); ok && controls.EgressAllowList && prefix.Bits() < widest {
			found.Add(field+".cidr", "%q would open far more than an allow-list may (%s); use a /%d or narrower", entry.CIDR, compliance.EgressAllowList, widest)
		}
	}
}

func checkCIDR(field, cidr string, found *problem.List) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(cidr)
	switch {
	case err != nil || prefix.Addr().Is4In6():
		found.Add(field, "%q is not an address range; write one such as 10.0.0.0/16", cidr)
	case prefix.Masked().String() != cidr:
		found.Add(field, "%q is not how that range is written; use %s", cidr, prefix.Masked())
	case slices.ContainsFunc(model.MetadataRanges, func(m netip.Prefix) bool { return m.Contains(prefix.Addr()) && m.Bits() <= prefix.Bits() }):
		found.Add(field, "%q lies in the range of instance metadata, which stays closed; remove it", cidr)
	default:
		return prefix, true
	}
	return prefix, false
}

func sortedEgress(entries []v1alpha1.Egress) []v1alpha1.Egress {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Ports = sorted(entries[i].Ports)
	}
	slices.SortFunc(entries, func(a, b v1alpha1.Egress) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.CIDR, b.CIDR), slices.Compare(a.Ports, b.Ports))
	})
	return entries
}
