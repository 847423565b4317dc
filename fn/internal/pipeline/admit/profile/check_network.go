package profile

import (
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	netv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/fn/internal/core/problem"
)

const notARange = "%.80q is not an address range; write one such as 10.0.0.0/16"

var (
	policyTypes = []netv1.PolicyType{netv1.PolicyTypeIngress, netv1.PolicyTypeEgress}
	protocols   = []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP}
)

func checkPolicy(spec *netv1.NetworkPolicySpec, field string, problems *problem.List) {
	CheckSelector(&spec.PodSelector, field+".podSelector", problems)
	for i, policyType := range spec.PolicyTypes {
		checkChoice(policyType, policyTypes, "a policy type", fmt.Sprintf("%s.policyTypes[%d]", field, i), problems)
	}
	checkRule := func(at, side string, peers []netv1.NetworkPolicyPeer, ports []netv1.NetworkPolicyPort) {
		for i, peer := range peers {
			checkPeer(peer, fmt.Sprintf("%s.%s[%d]", at, side, i), problems)
		}
		for i, port := range ports {
			checkPort(port, fmt.Sprintf("%s.ports[%d]", at, i), problems)
		}
	}
	for i, rule := range spec.Ingress {
		checkRule(fmt.Sprintf("%s.ingress[%d]", field, i), "from", rule.From, rule.Ports)
	}
	for i, rule := range spec.Egress {
		checkRule(fmt.Sprintf("%s.egress[%d]", field, i), "to", rule.To, rule.Ports)
	}
}

func checkPeer(peer netv1.NetworkPolicyPeer, field string, problems *problem.List) {
	CheckSelector(peer.PodSelector, field+".podSelector", problems)
	CheckSelector(peer.NamespaceSelector, field+".namespaceSelector", problems)
	switch selects := peer.PodSelector != nil || peer.NamespaceSelector != nil; {
	case peer.IPBlock == nil && !selects:
		problems.Add(field, "names no peer; give podSelector, namespaceSelector or ipBlock")
	case peer.IPBlock != nil && selects:
		problems.Add(field, "has both ipBlock and a selector; give each an entry of its own")
	case peer.IPBlock != nil:
		checkBlock(peer.IPBlock, field+".ipBlock", problems)
	}
}

func checkBlock(block *netv1.IPBlock, field string, problems *problem.List) {
	whole, err := netip.ParsePrefix(block.CIDR)
	if err != nil {
		problems.Add(field+".cidr", notARange, block.CIDR)
	}
	for i, cidr := range block.Except {
		at := fmt.Sprintf("%s.except[%d]", field, i)
		switch part, err := netip.ParsePrefix(cidr); {
		case err != nil:
			problems.Add(at, notARange, cidr)
		case whole.IsValid() && (!whole.Contains(part.Addr()) || part.Bits() <= whole.Bits()):
			problems.Add(at, "%q is not a smaller part of %s; narrow it, or remove it", cidr, whole)
		}
	}
}

func checkPort(p netv1.NetworkPolicyPort, field string, problems *problem.List) {
	if p.Protocol != nil {
		checkChoice(*p.Protocol, protocols, "a protocol", field+".protocol", problems)
	}
	numbered := p.Port != nil && p.Port.Type == intstr.Int
	switch {
	case numbered && len(validation.IsValidPortNum(int(p.Port.IntVal))) > 0:
		problems.Add(field+".port", "%d is not a port; use 1 to 65535", p.Port.IntVal)
	case p.Port != nil && !numbered && len(validation.IsValidPortName(p.Port.StrVal)) > 0:
		problems.Add(field+".port", "%.80q is not a port's name; use a name such as http, or a number without quotes", p.Port.StrVal)
	case p.EndPort != nil && (!numbered || *p.EndPort < p.Port.IntVal || len(validation.IsValidPortNum(int(*p.EndPort))) > 0):
		problems.Add(field+".endPort", "%d does not end a range; give port as a number, and an end from there to 65535", *p.EndPort)
	}
}
