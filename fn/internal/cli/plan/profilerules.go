package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/network"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/profile"
)

// ruleLists are the fields of a NetworkPolicy or CiliumNetworkPolicy that hold rules.
var ruleLists = []string{"ingress", "egress", "ingressDeny", "egressDeny"}

// A rule is one peer and one port that a profile's policy allows or denies.
type rule struct {
	// list is one of ruleLists.
	list string
	// pods are those that the policy selects, and are empty for all of the tenant's.
	pods, peer, port string
}

// profileRules describes the traffic that profiles' network policies open and close. A nil tenant has none.
func (c *changes) profileRules(before, after *model.Tenant) {
	was, is := rulesOf(before), rulesOf(after)
	c.rules(is, was, true)
	c.rules(was, is, false)
}

// rules adds a line for each peer that has rules in one set and not in another. Adding a denial closes traffic, and removing one opens it.
func (c *changes) rules(these, others map[rule]string, added bool) {
	type line struct{ list, policy, pods, peer string }
	ports := map[line][]string{}
	for r, policy := range these {
		if others[r] == "" {
			l := line{list: r.list, policy: policy, pods: r.pods, peer: r.peer}
			ports[l] = append(ports[l], r.port)
		}
	}
	for _, l := range slices.SortedFunc(maps.Keys(ports), func(a, b line) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		direction, denies := strings.CutSuffix(l.list, "Deny")
		change, text := Closed, l.policy
		if added != denies {
			change = Opened
		}
		if l.pods != "" {
			text += ", for pods with " + l.pods
		}
		switch {
		case denies && added:
			text += ", denies"
		case denies:
			text += ", no longer denies"
		}
		slices.Sort(ports[l])
		c.add(change, direction, "%s: %s on %s", text, l.peer, strings.Join(ports[l], ", "))
	}
}

// rulesOf returns the rules of the policies that profiles place in a tenant, each with the policy that has it.
func rulesOf(t *model.Tenant) map[rule]string {
	rules := map[rule]string{}
	if t == nil {
		return rules
	}
	for _, placed := range profile.Compose(t) {
		policy, _ := plain(placed.Object).(map[string]any)
		for _, spec := range policySpecs(policy) {
			pods := selectorText(spec["podSelector"]) + selectorText(spec["endpointSelector"])
			for _, list := range ruleLists {
				for _, r := range flatten(spec[list], policy["kind"] == model.KindCiliumPolicy) {
					r.list, r.pods = list, pods
					rules[r] = cmp.Or(rules[r], "a profile's "+nameOf(policy))
				}
			}
		}
	}
	return rules
}

// policySpecs returns the specs of a network policy that is given as JSON. It returns none for any other object.
func policySpecs(object map[string]any) []map[string]any {
	if object["kind"] != "NetworkPolicy" && object["kind"] != model.KindCiliumPolicy {
		return nil
	}
	return append(mappings([]any{object["spec"]}), mappings(object["specs"])...)
}

// withoutRules returns a profile's object as JSON, without the network rules that profileRules describes.
func withoutRules(object model.Object) any {
	fields, _ := plain(object).(map[string]any)
	for _, spec := range policySpecs(fields) {
		for _, list := range ruleLists {
			delete(spec, list)
		}
	}
	return fields
}

// flatten returns every pairing of a peer and a port in a list of rules.
func flatten(list any, cilium bool) []rule {
	var rules []rule
	for _, entry := range mappings(list) {
		peers, ports := kubernetesPeers(entry), portsOf(entry["ports"], "")
		if cilium {
			peers, ports = ciliumPeers(entry), ciliumPorts(entry)
		}
		// An empty rule allows everything in a NetworkPolicy, and nothing in Cilium.
		if cilium && len(peers)+len(ports) == 0 {
			continue
		}
		for _, peer := range orElse(peers, "anywhere") {
			for _, port := range orElse(ports, "any port") {
				rules = append(rules, rule{peer: peer, port: port})
			}
		}
	}
	return rules
}

func kubernetesPeers(entry map[string]any) []string {
	var peers []string
	for _, peer := range append(mappings(entry["from"]), mappings(entry["to"])...) {
		pods, namespaces := "pods", "its own namespace"
		if labels := selectorText(peer["podSelector"]); labels != "" {
			pods += " with " + labels
		}
		if labels := selectorText(peer["namespaceSelector"]); labels != "" {
			namespaces = "namespaces with " + labels
		} else if peer["namespaceSelector"] != nil {
			namespaces = "every namespace"
		}
		if block, ok := peer["ipBlock"].(map[string]any); ok {
			peers = append(peers, rangeText(block))
		} else {
			peers = append(peers, pods+" in "+namespaces)
		}
	}
	return peers
}

func ciliumPeers(entry map[string]any) []string {
	var peers []string
	for _, field := range slices.Sorted(maps.Keys(entry)) {
		items, _ := entry[field].([]any)
		if field == "toPorts" || field == "icmps" {
			continue
		}
		for _, item := range items {
			peers = append(peers, ciliumPeer(strings.TrimPrefix(strings.TrimPrefix(field, "from"), "to"), item))
		}
	}
	return peers
}

func ciliumPeer(sort string, item any) string {
	fields, _ := item.(map[string]any)
	switch {
	case sort == "Endpoints":
		return "pods with " + cmp.Or(selectorText(item), "any labels in its own namespace")
	case sort == "Entities":
		return fmt.Sprint("Cilium entity ", item)
	case sort == "CIDR":
		return fmt.Sprint(item)
	case sort == "CIDRSet" && fields["cidr"] != nil:
		return rangeText(fields)
	case sort == "FQDNs" && len(fields) == 1:
		return fmt.Sprint(slices.Collect(maps.Values(fields))[0])
	}
	return sort + " " + asJSON(item)
}

func ciliumPorts(entry map[string]any) []string {
	var ports []string
	for _, block := range mappings(entry["toPorts"]) {
		limits, suffix := maps.Clone(block), ""
		delete(limits, "ports")
		if len(limits) > 0 {
			suffix = " limited by " + asJSON(limits)
		}
		ports = append(ports, orElse(portsOf(block["ports"], suffix), "any port"+suffix)...)
	}
	for _, block := range mappings(entry["icmps"]) {
		ports = append(ports, "ICMP "+asJSON(block["fields"]))
	}
	return ports
}

func portsOf(list any, suffix string) []string {
	var ports []string
	for _, port := range mappings(list) {
		text := "any port"
		if port["port"] != nil {
			text = fmt.Sprint(port["port"])
		}
		if port["endPort"] != nil {
			text += fmt.Sprint("-", port["endPort"])
		}
		if protocol := port["protocol"]; protocol != nil {
			text += fmt.Sprint("/", protocol)
		}
		ports = append(ports, text+suffix)
	}
	return ports
}

func rangeText(block map[string]any) string {
	excepted, _ := block["except"].([]any)
	peer := network.Peer{CIDR: fmt.Sprint(block["cidr"])}
	for _, other := range excepted {
		peer.Except = append(peer.Except, fmt.Sprint(other))
	}
	return peer.String()
}

// selectorText returns a label selector in words. It is empty if the selector is missing or selects everything.
func selectorText(value any) string {
	fields, _ := value.(map[string]any)
	var selector metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector) != nil {
		return asJSON(value)
	}
	// Kubernetes' own formatting is not used, because it refuses Cilium's keys, such as k8s:app.
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		terms = append(terms, key+"="+selector.MatchLabels[key])
	}
	for _, e := range selector.MatchExpressions {
		terms = append(terms, strings.TrimSuffix(fmt.Sprintf("%s %s (%s)", e.Key, e.Operator, strings.Join(e.Values, ", ")), " ()"))
	}
	return strings.Join(terms, " and ")
}

// mappings returns the items of a JSON list that are mappings.
func mappings(list any) []map[string]any {
	items, _ := list.([]any)
	var found []map[string]any
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}

func orElse(texts []string, fallback string) []string {
	if len(texts) == 0 {
		return []string{fallback}
	}
	return texts
}
