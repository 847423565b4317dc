package admit

import (
	"cmp"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/network"
)

// checkTraffic checks a declaration's ingress and egress by themselves.
func checkTraffic(spec *v1alpha1.TenantSpec, controls compliance.Requirements, found *problem.List) {
	for i, entry := range spec.Ingress {
		checkCIDR(fmt.Sprintf("spec.ingress[%d].cidr", i), entry.CIDR, found)
	}
	checkEgress(spec, controls, found)
}

// checkIngress checks a declaration's ingress against its quota and its cluster.
func checkIngress(t *model.Tenant, spec *v1alpha1.TenantSpec, found *problem.List) {
	if len(spec.Ingress) > 0 && loadBalancers(t) == 0 {
		found.Add("spec.ingress", "is for load balancers, and this tenant may have none; set spec.quota.loadBalancers, or remove it")
	}
	for i, entry := range spec.Ingress {
		if _, ok := network.Clients(t.Cluster, entry.CIDR); !ok {
			found.Add(fmt.Sprintf("spec.ingress[%d].cidr", i), "%q lies where TenantCluster %s may have pods, so it would admit other tenants; "+
				"name your load balancer's subnets instead, and ask the platform team to list those in spec.network.loadBalancerCIDRs and the pods' ranges in spec.network.podCIDRs",
				entry.CIDR, t.Cluster.Name)
		}
	}
}

func loadBalancers(t *model.Tenant) int64 { return ptr.Deref(t.Quota.LoadBalancers, 0) }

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

// checkCIDR checks a range that must not lie in those of instance metadata.
func checkCIDR(field, cidr string, found *problem.List) (netip.Prefix, bool) {
	prefix, ok := readCIDR(field, cidr, found)
	if ok && slices.ContainsFunc(model.MetadataRanges, func(m netip.Prefix) bool { return network.Contains(m.String(), cidr) }) {
		found.Add(field, "%q lies in the range of instance metadata, which stays closed; remove it", cidr)
		return prefix, false
	}
	return prefix, ok
}

func readCIDR(field, cidr string, found *problem.List) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(cidr)
	switch {
	case err != nil || prefix.Addr().Is4In6():
		found.Add(field, "%q is not an address range; write one such as 10.0.0.0/16", cidr)
	case prefix.Masked().String() != cidr:
		found.Add(field, "%q is not how that range is written; use %s", cidr, prefix.Masked())
	default:
		return prefix, true
	}
	return prefix, false
}

// resolveIngress gives a tenant its ingress, which lasts only as long as its quota of load balancers, and fingerprints its traffic.
func resolveIngress(t *model.Tenant, spec *v1alpha1.TenantSpec) {
	declared := sortedIngress(spec.Ingress)
	if loadBalancers(t) > 0 {
		t.Ingress = declared
	}
	t.EgressFingerprint = fingerprint(t, t.Egress)
	// A tenant with no ingress keeps the fingerprint that its policies already carry.
	if len(declared) > 0 {
		t.EgressFingerprint = fingerprint(t, []any{t.Egress, declared})
	}
}

// narrowNetwork takes from a tenant the ingress and egress that the newest declaration lacks, if its policies have moved on.
func narrowNetwork(r *Request, t *model.Tenant) {
	if !movedOn(r.Observed, model.NetworkKeyPrefix, t.EgressFingerprint) {
		return
	}
	all, newest := len(t.Egress)+len(t.Ingress), r.Declaration.Spec
	t.Egress, t.Ingress = alsoIn(t.Egress, sortedEgress(newest.Egress)), alsoIn(t.Ingress, sortedIngress(newest.Ingress))
	if len(t.Egress)+len(t.Ingress) < all {
		t.EgressFingerprint = narrowed
	}
}

func alsoIn[T any](entries, others []T) []T {
	return slices.DeleteFunc(entries, func(entry T) bool {
		return !slices.ContainsFunc(others, func(other T) bool { return reflect.DeepEqual(entry, other) })
	})
}

func sortedIngress(entries []v1alpha1.Ingress) []v1alpha1.Ingress {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Ports = sorted(entries[i].Ports)
	}
	slices.SortFunc(entries, func(a, b v1alpha1.Ingress) int {
		return cmp.Or(cmp.Compare(a.CIDR, b.CIDR), cmp.Compare(a.Protocol, b.Protocol), slices.Compare(a.Ports, b.Ports))
	})
	return entries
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
