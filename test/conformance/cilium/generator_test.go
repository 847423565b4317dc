//go:build conformance

package cilium

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator makes policies from the fields that a profile may use. Most of its choices are ordinary, so that a policy
// seldom has two faults, of which one would hide the other. An odd choice is not always a wrong one.
type generator struct{ *rand.Rand }

func generate(seed uint64, count int) []object {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	policies := make([]object, count)
	for i := range policies {
		policies[i] = policyWith(g.content())
	}
	return policies
}

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// pick returns one of the ordinary values or, now and then, one of the odd ones. A nil is a null.
func (g generator) pick(ordinary []any, odd ...any) any {
	if g.oneIn(8) {
		return odd[g.IntN(len(odd))]
	}
	return ordinary[g.IntN(len(ordinary))]
}

func words(text string) []any {
	var values []any
	for word := range strings.FieldsSeq(text) {
		values = append(values, word)
	}
	return values
}

func (g generator) list(entry func() any) []any {
	switch g.IntN(60) {
	case 0, 1:
		return []any{}
	case 2:
		return []any{nil}
	case 3, 4, 5, 6:
		return []any{entry(), entry()}
	}
	return []any{entry()}
}

// longList is list, but now and then it is as long as Cilium allows, or one longer.
func (g generator) longList(entry func() any) []any {
	if g.oneIn(30) {
		return slices.Repeat([]any{entry()}, 40+g.IntN(2))
	}
	return g.list(entry)
}

func (g generator) content() object {
	if g.oneIn(8) {
		return object{"specs": g.list(g.spec)}
	}
	if g.oneIn(12) {
		return object{"spec": object{"endpointSelector": object{}, "egress": []any{g.inspectingRule(), g.inspectingRule()}}}
	}
	return object{"spec": g.spec()}
}

// inspectingRule returns a valid rule that needs Cilium's proxy. It has so few choices that two often meet on a port and a peer.
func (g generator) inspectingRule() any {
	rule := g.pick([]any{object{"toEntities": words("world")}},
		object{}, object{"toEntities": words("all")}, object{"toEntities": words("none")}, object{"toCIDR": words("10.0.0.0/8")}).(object)
	ports := g.pick([]any{
		object{"serverNames": words("example.com")},
		object{"rules": object{"http": []any{object{"method": "GET"}}}},
		object{"rules": object{"dns": []any{object{"matchPattern": "*"}}}},
	}, object{}).(object)
	ports["ports"] = []any{object{"port": g.pick(words("443"), "53", "https"), "protocol": "TCP"}}
	rule["toPorts"] = []any{ports}
	return rule
}

func (g generator) spec() any {
	spec := object{"endpointSelector": object{}}
	if g.oneIn(6) {
		spec["endpointSelector"] = g.pick([]any{g.selector()}, nil, object{"matchLabels": nil})
	}
	if g.oneIn(10) {
		spec["enableDefaultDeny"] = object{"ingress": g.oneIn(2), "egress": g.oneIn(2)}
	}
	section := []string{"ingress", "ingressDeny", "egress", "egress", "egressDeny"}[g.IntN(5)]
	spec[section] = g.list(func() any { return g.rule(section) })
	return spec
}

func (g generator) rule(section string) any {
	side, peers := "from", []string{"Endpoints", "Endpoints", "Entities", "CIDR", "CIDRSet"}
	if strings.HasPrefix(section, "egress") {
		side, peers = "to", append(peers, "Services")
	}
	if section == "egress" {
		peers = append(peers, "FQDNs", "FQDNs")
	}
	if g.oneIn(10) {
		peers = append(peers, "Nodes")
	}
	rule := object{}
	for range g.pick([]any{0, 1, 1, 1}, 2).(int) {
		kind := peers[g.IntN(len(peers))]
		rule[side+kind] = g.list(func() any { return g.peer(kind) })
	}
	if g.oneIn(2) {
		rule["toPorts"] = g.list(func() any { return g.ports(!strings.HasSuffix(section, "Deny")) })
	}
	if g.oneIn(3) && (rule["toPorts"] == nil || g.oneIn(8)) {
		rule["icmps"] = g.list(func() any { return object{"fields": g.longList(g.icmp)} })
	}
	return rule
}

func (g generator) peer(kind string) any {
	switch kind {
	case "Entities":
		return g.pick(words("all world cluster host init ingress unmanaged remote-node health none kube-apiserver"), "world-ipv6", "World", "")
	case "CIDR":
		return g.cidr()
	case "CIDRSet":
		return object{"cidr": g.cidr(), "except": g.pick([]any{nil, g.list(g.cidr)}, []any{"10.0.0.0/7"})}
	case "Services":
		return object{"k8sService": object{"serviceName": g.pick(words("a"), "", "A B", nil)}}
	case "FQDNs":
		return g.name()
	}
	return g.selector()
}

func (g generator) cidr() any {
	return g.pick(words("10.0.0.0/8 10.1.2.3/16 10.1.2.3/32 0.0.0.0/0 2001:db8::/32"),
		"10.0.0.1", "10.0.0.0/33", "010.0.0.0/8", "10.0.0.0/08", "10.0/8", "::ffff:10.0.0.0/104", "2001:db8::%a/64", " 10.0.0.0/8", "", nil)
}

func (g generator) selector() any {
	key := g.pick(words("app k8s:app any:app example.com/app k8s:io.kubernetes.pod.namespace reserved:host"),
		"", "$host", "$", ":app", "k8s:", "a:b:c", "a=b c", "a b", "-a", "a/b/c", "Example.com/a", "K8s:a", "K8s:a/b", "reserved.host", "/a",
		strings.Repeat("a", 59), strings.Repeat("a", 60), "reserved."+strings.Repeat("a", 54), "a/"+strings.Repeat("a", 63)).(string)
	value := g.pick(words("web A.b_c"), "", "web*", "-a", strings.Repeat("a", 63), strings.Repeat("a", 64), nil)
	if g.oneIn(2) {
		return object{"matchLabels": object{key: value}}
	}
	expression := object{"key": key, "operator": g.pick(words("In NotIn"), "Exists", "in", nil), "values": g.list(func() any { return value })}
	if g.oneIn(3) {
		expression["operator"], expression["values"] = g.pick(words("Exists DoesNotExist"), "In"), nil
	}
	return object{"matchExpressions": []any{expression}}
}

func (g generator) host() any {
	return g.pick(words("example.com a-b.example.com. A_b.example.com a *.example.com"),
		"", "*", "**", "**.example.com", "***.example.com", "a*.example.com", ".example.com", "a..com", "a b", "https://example.com",
		"exämple.com", "a\n", strings.Repeat("a", 255), strings.Repeat("a", 256))
}

func (g generator) name() any {
	return g.pick([]any{object{"matchName": g.host()}, object{"matchPattern": g.host()}},
		object{}, object{"matchName": g.host(), "matchPattern": g.host()}, object{"matchName": nil, "matchPattern": g.host()})
}

func (g generator) ports(allows bool) any {
	entry := object{}
	if !g.oneIn(10) {
		entry["ports"] = g.longList(g.port)
	}
	if allows && g.oneIn(5) {
		entry["serverNames"] = g.list(g.host)
	}
	if allows && g.oneIn(2) {
		http, dns := g.list(g.request), g.list(g.name)
		entry["rules"] = g.pick([]any{object{"http": http}, object{"dns": dns}}, object{}, object{"http": http, "dns": dns}, object{"http": nil, "dns": dns})
	}
	return entry
}

func (g generator) port() any {
	return object{
		"port": g.pick(words("53 80 443 65535 http"),
			"0", "00", "08", "010", "1_0", "+1", "-1", "65536", "80-90", "HTTP", "a--b", "a-", "sixteen-letters1", "0x10", "", nil),
		"protocol": g.pick([]any{"TCP", "TCP", "TCP", "TCP", "UDP", nil}, "ANY", "SCTP", "VRRP", "IGMP", "ICMP", "tcp", ""),
		"endPort":  g.pick([]any{nil}, 0, 1, 53, 54, 65535, 65536, -1),
	}
}

func (g generator) request() any {
	return object{
		"method":  g.pick([]any{"GET", "GET|PUT", nil}, "*", "", "get"),
		"path":    g.pick([]any{"/", "/a/.*", nil}, "/a(", "/[", "(?=a)", "/a/*"),
		"host":    g.pick([]any{nil, "example.com"}, "", "a b", "("),
		"headers": g.pick([]any{nil, words("X-A:b")}, []any{""}, []any{}),
	}
}

func (g generator) icmp() any {
	names := words(`DestinationUnreachable Echo EchoReply EchoRequest ExtendedEchoReply ExtendedEchoRequest ParameterProblem Photuris
		Redirect RedirectMessage RouterAdvertisement RouterSelection RouterSolicitation TimeExceeded Timestamp TimestampReply
		PacketTooBig NeighborSolicitation NeighborAdvertisement MulticastListenerQuery ICMPNodeInformationQuery RouterRenumbering`)
	return object{
		"family": g.pick([]any{nil, "IPv4", "IPv6"}, "ipv4", ""),
		"type":   g.pick([]any{0, 8, "0", "255", names[g.IntN(len(names))], names[g.IntN(len(names))]}, 256, -1, "256", "08", "+1", "echo", "", nil),
	}
}
