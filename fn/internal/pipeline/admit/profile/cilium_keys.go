package profile

import (
	"maps"
	"slices"
	"strings"

	netv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// Cilium puts these before the label keys of a NetworkPolicy's selectors.
const (
	podKeyPrefix       = "k8s."
	namespaceKeyPrefix = "k8s.io.cilium.k8s.namespace.labels."
)

// longestLabelName is the most characters of a label key that has no domain.
const longestLabelName = 63

// findLongKeys adds a problem for each label key in a NetworkPolicy that is too long once Cilium has put its prefix
// before it. Cilium logs an error, and takes the selector to match everything in the cluster.
func findLongKeys(raw []byte, field string, problems *problem.List) {
	var policy netv1.NetworkPolicy
	if !decodes(raw, &policy) {
		return
	}
	findLongKeysIn(&policy.Spec.PodSelector, podKeyPrefix, field+".spec.podSelector", problems)
	inPeers := func(peers []netv1.NetworkPolicyPeer, list string) {
		for i, peer := range peers {
			findLongKeysIn(peer.PodSelector, podKeyPrefix, element(list, i)+".podSelector", problems)
			findLongKeysIn(peer.NamespaceSelector, namespaceKeyPrefix, element(list, i)+".namespaceSelector", problems)
		}
	}
	for i, rule := range policy.Spec.Ingress {
		inPeers(rule.From, element(field+".spec.ingress", i)+".from")
	}
	for i, rule := range policy.Spec.Egress {
		inPeers(rule.To, element(field+".spec.egress", i)+".to")
	}
}

func findLongKeysIn(selector *metav1.LabelSelector, prefix, field string, problems *problem.List) {
	if selector == nil {
		return
	}
	keys := slices.Collect(maps.Keys(selector.MatchLabels))
	for _, expression := range selector.MatchExpressions {
		keys = append(keys, expression.Key)
	}
	for _, key := range keys {
		// Read reports a key that Kubernetes refuses too.
		if len(validation.IsQualifiedName(prefix+key)) == 0 || len(validation.IsQualifiedName(key)) > 0 {
			continue
		}
		part, most := "key", longestLabelName
		if strings.Contains(key, "/") {
			part, most = "domain", validation.DNS1123SubdomainMaxLength
		}
		problems.Add(field, "%.80q is too long for Cilium, where the selector would match everything, so tenants there are refused; "+
			"use a label whose %s has at most %d characters", key, part, most-len(prefix))
	}
}
