package profile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// mostCiliumPorts is the most ports, or ICMP types, that Cilium takes in one list.
const mostCiliumPorts = 40

// anyProtocol is the protocol of a port that names none.
const anyProtocol = "ANY"

var (
	ciliumProtocols = []string{"TCP", "UDP", "SCTP", "VRRP", "IGMP", anyProtocol}
	portless        = []string{"VRRP", "IGMP"}
)

func (c *ciliumCheck) ports(p ciliumAllowedPorts, side, field string) {
	if len(p.Ports) > mostCiliumPorts {
		c.problems.Add(field+".ports", "has %d ports; keep it to %d, and put the rest in another entry of toPorts", len(p.Ports), mostCiliumPorts)
	}
	rules := ptr.Deref(p.Rules, ciliumL7Rules{})
	for i, port := range p.Ports {
		c.port(port, rules, element(field+".ports", i))
	}
	if p.ServerNames != nil {
		c.serverNames(p.ServerNames, rules, field+".serverNames")
	}
	if p.Rules == nil {
		return
	}
	switch {
	case (rules.DNS == nil) == (rules.HTTP == nil):
		c.problems.Add(field+".rules", "needs exactly one of dns and http; give each an entry of its own in toPorts, or remove rules")
	case len(rules.DNS) > 0 && side == ingressSide:
		c.problems.Add(field+".rules.dns", "is only for egress; remove it")
	case len(rules.DNS) > 0 && len(p.Ports) == 0:
		c.problems.Add(field+".ports", `is missing, and a DNS rule needs it; add {port: "53", protocol: ANY}`)
	}
	for i, name := range rules.DNS {
		c.name(name, element(field+".rules.dns", i))
	}
	for i, request := range rules.HTTP {
		c.expression(request.Method, element(field+".rules.http", i)+".method")
		c.expression(request.Path, element(field+".rules.http", i)+".path")
	}
}

func (c *ciliumCheck) port(p ciliumPort, rules ciliumL7Rules, field string) {
	protocol := ptr.Deref(p.Protocol, anyProtocol)
	if len(rules.HTTP) > 0 && protocol != "TCP" {
		c.problems.Add(field+".protocol", "%.80q does not suit an HTTP rule; write protocol: TCP", protocol)
	} else {
		checkChoice(protocol, ciliumProtocols, "a protocol", field+".protocol", &c.problems)
	}
	if p.EndPort != 0 && len(validation.IsValidPortNum(int(p.EndPort))) > 0 {
		c.problems.Add(field+".endPort", "%d is not a port; use 1 to 65535", p.EndPort)
	}
	switch {
	case p.Port == nil && slices.Contains(portless, protocol):
		c.warnings.Add(field, `has no port, so Cilium ignores the whole policy unless its setting enable-extended-ip-protocols is on; turn that on, or add port: "0"`)
	case p.Port == nil:
		c.problems.Add(field+".port", `is missing; give a number in quotes or a port's name, or "0" for every port`)
	case len(validation.IsValidPortName(strings.ToLower(*p.Port))) > 0:
		c.portNumber(p, rules, field)
	}
}

func (c *ciliumCheck) portNumber(p ciliumPort, rules ciliumL7Rules, field string) {
	// Cilium reads a number in any of Go's bases.
	number, err := strconv.ParseUint(*p.Port, 0, 16)
	switch {
	case err != nil:
		c.problems.Add(field+".port", `%.80q is not a port; use "1" to "65535" or a port's name, and endPort for a range`, *p.Port)
	case *p.Port != "0" && slices.Contains(portless, ptr.Deref(p.Protocol, "")):
		c.problems.Add(field+".port", `%q cannot go with %s, which has no ports; use "0"`, *p.Port, *p.Protocol)
	case number == 0 && len(rules.DNS)+len(rules.HTTP) > 0:
		c.problems.Add(field+".port", "%q means every port, which an HTTP or DNS rule cannot have; name the port", *p.Port)
	case len(rules.DNS) > 0 && int64(p.EndPort) > int64(number):
		c.problems.Add(field+".endPort", "%d makes a range, which a DNS rule cannot have; list each port", p.EndPort)
	}
}

var serverName = regexp.MustCompile(`^(\*{1,2}\.)?[\w-]+(\.[\w-]+)*\.?$`)

func (c *ciliumCheck) serverNames(names []string, rules ciliumL7Rules, field string) {
	switch {
	case len(names) == 0:
		c.problems.Add(field, "is empty; list a name, or remove it")
	case len(rules.DNS)+len(rules.HTTP) > 0:
		c.problems.Add(field, "cannot go with rules, because Cilium cannot read what TLS encrypts; remove one of them")
	}
	for i, name := range names {
		switch {
		case !isHost(name, serverName):
			c.problems.Add(element(field, i), "%.80q is not a server's name; write one such as api.example.com or *.example.com", name)
		case slices.Contains(names[:i], name):
			c.problems.Add(element(field, i), "%.80q is listed twice; remove one", name)
		}
	}
}

func (c *ciliumCheck) expression(text, field string) {
	if _, err := regexp.Compile(text); err != nil {
		c.problems.Add(field, "%.80q is not a regular expression; correct it, and write .* for any text", text)
	}
}

// icmpNames lists, by family, the names of ICMP types that both Cilium's CRD and its agent know.
var icmpNames = map[string][]string{
	"IPv4": strings.Fields(`DestinationUnreachable Echo EchoReply EchoRequest ExtendedEchoRequest ParameterProblem Photuris Redirect
		RouterAdvertisement RouterSelection TimeExceeded Timestamp TimestampReply`),
	"IPv6": strings.Fields(`DestinationUnreachable DuplicateAddressConfirmationCodeSuffix DuplicateAddressRequestCodeSuffix EchoReply
		EchoRequest ExtendedEchoRequest HomeAgentAddressDiscoveryReply HomeAgentAddressDiscoveryRequest ICMPNodeInformationQuery
		ICMPNodeInformationResponse InverseNeighborDiscoveryAdvertisement InverseNeighborDiscoverySolicitation MobilePrefixAdvertisement
		MobilePrefixSolicitation MulticastListenerDone MulticastListenerQuery MulticastListenerReport NeighborAdvertisement
		NeighborSolicitation PacketTooBig ParameterProblem RedirectMessage RouterAdvertisement RouterRenumbering RouterSolicitation TimeExceeded`),
}

func (c *ciliumCheck) icmp(icmp ciliumICMP, field string) {
	if len(icmp.Fields) > mostCiliumPorts {
		c.problems.Add(field+".fields", "has %d types; keep it to %d, and put the rest in another entry of icmps", len(icmp.Fields), mostCiliumPorts)
	}
	for i, f := range icmp.Fields {
		at, family := element(field+".fields", i), ptr.Deref(f.Family, "IPv4")
		names, known := icmpNames[family]
		switch {
		case !known:
			checkChoice(family, []string{"IPv4", "IPv6"}, "a family", at+".family", &c.problems)
		case f.Type == nil:
			c.problems.Add(at+".type", "is missing; give a number from 0 to 255, or a name such as EchoRequest")
		case f.Type.Type == intstr.String && !isByte(f.Type.StrVal) && !slices.Contains(names, f.Type.StrVal):
			c.problems.Add(at+".type", "%.80q is not an ICMP type of %s; give a number from 0 to 255, or a name such as EchoRequest%s",
				f.Type.StrVal, family, problem.DidYouMean(f.Type.StrVal, names))
		}
	}
}

// isByte reports whether a text is a number from 0 to 255, with no leading zero.
func isByte(text string) bool {
	number, err := strconv.ParseUint(text, 10, 8)
	return err == nil && strconv.FormatUint(number, 10) == text
}
