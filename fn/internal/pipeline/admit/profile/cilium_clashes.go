package profile

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"
)

// An inspection is one port on which a rule has Cilium's proxy read the traffic.
type inspection struct {
	spec        *ciliumSpec
	field, side string
	// by is the field that asks for it: rules.http, rules.dns or serverNames.
	by             string
	port, protocol string
	endPort        int32
	peers          []string
}

// clashes finds the ports that a rule inspects in another way than an earlier rule does. Cilium parses such a policy, and then
// cannot work out any policy for the pods that it selects. That is certain only if the same pods and peers are named.
func (c *ciliumCheck) clashes(spec *ciliumSpec, r ciliumRule, field string) {
	const remedy = "keep one of them, or use another port"
	for _, now := range r.inspections(spec, field) {
		if i := slices.IndexFunc(c.inspections, now.surelyClashes); i >= 0 {
			c.problems.Add(now.field, "has %s on port %.80q, and %s has %s there for the same peer, which Cilium cannot combine; %s",
				now.by, now.port, c.inspections[i].field, c.inspections[i].by, remedy)
		} else if i := slices.IndexFunc(c.inspections, now.mayClash); i >= 0 {
			c.warnings.Add(now.field, "has %s on port %.80q, and %s has %s there, which Cilium cannot combine if they have a peer in common; %s",
				now.by, now.port, c.inspections[i].field, c.inspections[i].by, remedy)
		}
		c.inspections = append(c.inspections, now)
	}
}

func (a inspection) mayClash(b inspection) bool {
	sameProtocol := a.protocol == b.protocol || a.protocol == anyProtocol || b.protocol == anyProtocol
	return a.by != b.by && a.side == b.side && a.port == b.port && sameProtocol
}

// surelyClashes reports whether Cilium is certain to refuse this inspection after an earlier one. It overlooks HTTP rules
// that follow server names, until a third rule names the same port and peer.
func (a inspection) surelyClashes(b inspection) bool {
	overlooked := a.by == "rules.http" && b.by == "serverNames"
	return a.mayClash(b) && !overlooked && a.spec == b.spec && a.endPort == b.endPort &&
		slices.ContainsFunc(a.peers, func(peer string) bool { return slices.Contains(b.peers, peer) })
}

func (r ciliumRule) inspections(spec *ciliumSpec, field string) []inspection {
	var all []inspection
	peers := r.peers()
	for i, entry := range r.ports {
		by := entry.inspectedBy()
		if by == "" {
			continue
		}
		for _, p := range entry.Ports {
			port := strings.ToLower(ptr.Deref(p.Port, "0"))
			if number, err := strconv.ParseUint(port, 0, 16); err == nil {
				port = strconv.FormatUint(number, 10)
			}
			all = append(all, inspection{
				spec: spec, field: element(field+".toPorts", i), side: r.side, by: by,
				port: port, protocol: ptr.Deref(p.Protocol, anyProtocol), endPort: p.EndPort, peers: peers,
			})
		}
	}
	return all
}

func (p ciliumAllowedPorts) inspectedBy() string {
	switch rules := ptr.Deref(p.Rules, ciliumL7Rules{}); {
	case len(rules.DNS) > 0:
		return "rules.dns"
	case len(rules.HTTP) > 0:
		return "rules.http"
	case len(p.ServerNames) > 0:
		return "serverNames"
	}
	return ""
}

// peers returns a text for each peer that a rule is sure to have. A Service is not one, because it may not exist.
func (r ciliumRule) peers() []string {
	switch {
	case isEmpty(r.endpoints) || isEmpty(r.nodes) || isEmpty(r.entities) || isEmpty(r.ranges) || isEmpty(r.blocks):
		// Cilium takes an empty list to select nothing.
		return nil
	case len(r.peerFields()) == 0:
		return []string{"every peer"}
	}
	entities := slices.DeleteFunc(slices.Clone(r.entities), func(entity string) bool { return entity == "none" })
	return slices.Concat(texts("pods", r.endpoints), texts("nodes", r.nodes), entities, r.ranges, texts("range", r.blocks), texts("host", r.hosts))
}

// isEmpty reports whether a list was written, and has no entry.
func isEmpty[T any](list []T) bool { return list != nil && len(list) == 0 }

func texts[T any](kind string, peers []T) []string {
	all := make([]string, len(peers))
	for i, peer := range peers {
		text, _ := json.Marshal(peer) // It was decoded from JSON.
		all[i] = kind + string(text)
	}
	return all
}
