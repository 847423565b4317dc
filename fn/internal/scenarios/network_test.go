package scenarios

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// An end is the other side of a connection. It is a pod, or an address that may have a hostname or a Cilium entity.
type end struct {
	namespace, app string
	ip             string
	host, entity   string
	// tenant means that the namespace has a tenant's labels.
	tenant bool
	// udp means that the connection is not TCP.
	udp bool
}

// coversPort reports whether a port of a plain or a Cilium rule includes that of a connection.
func coversPort(p object, other end, port int) bool {
	from, _ := strconv.Atoi(fmt.Sprint(p.get("port")))
	to, _ := p.get("endPort").(float64)
	return (p.text("protocol") == "ANY" || (p.text("protocol") == "UDP") == other.udp) && from <= port && port <= max(from, int(to))
}

// matchesName reports whether a Cilium 1.19 name or pattern matches a host. "*" stays within a label, and "**." is one label or more.
func matchesName(pattern, host string) bool {
	expression := strings.NewReplacer("**.", `([^.]+\.)+`, "*", "[^.]*", ".", `\.`).Replace(pattern)
	return regexp.MustCompile("^" + expression + "$").MatchString(host)
}

// permits reports whether the emitted policies allow a connection to or from an ordinary pod of the tenant.
// It evaluates them as the Kubernetes and Cilium documentation says.
func permits(desired map[string]object, cilium bool, direction string, other end, port int) bool {
	isolated, allowed := false, false
	for _, policy := range desired {
		spec := policy.object("spec")
		switch policy.text("kind") {
		case "NetworkPolicy":
			if len(spec.object("podSelector")) == 0 {
				isolated = isolated || slices.Contains(spec.texts("policyTypes"), map[string]string{"ingress": "Ingress", "egress": "Egress"}[direction])
				allowed = allowed || slices.ContainsFunc(spec.objects(direction), func(rule object) bool { return plainRuleMatches(rule, cilium, other, port) })
			}
		case "CiliumNetworkPolicy":
			if len(spec.object("endpointSelector")) > 0 {
				continue
			}
			watchesDNS := slices.ContainsFunc(spec.objects("egress"), func(rule object) bool { return rule.get("toPorts[0].rules.dns") != nil })
			matches := func(rule object) bool { return ciliumRuleMatches(rule, watchesDNS, other, port) }
			if slices.ContainsFunc(spec.objects(direction+"Deny"), matches) {
				return false
			}
			allowed = allowed || slices.ContainsFunc(spec.objects(direction), matches)
		}
	}
	return allowed || !isolated
}

func within(cidr, ip string) bool {
	return netip.MustParsePrefix(cidr).Contains(netip.MustParseAddr(ip))
}

func plainRuleMatches(rule object, cilium bool, other end, port int) bool {
	ports, peers := rule.objects("ports"), append(rule.objects("from"), rule.objects("to")...)
	if len(ports) > 0 && !slices.ContainsFunc(ports, func(p object) bool { return coversPort(p, other, port) }) {
		return false
	}
	return len(peers) == 0 || slices.ContainsFunc(peers, func(peer object) bool {
		if block := peer.object("ipBlock"); block != nil {
			// On Cilium an address range matches neither pods nor nodes.
			return (!cilium || other.namespace+other.entity == "") && within(block.text("cidr"), other.ip) &&
				!slices.ContainsFunc(block.texts("except"), func(cidr string) bool { return within(cidr, other.ip) })
		}
		namespace := "team-alpha-shop"
		if peer.get("namespaceSelector") != nil {
			namespace = peer.text("namespaceSelector.matchLabels[kubernetes.io/metadata.name]")
		}
		if other.tenant && slices.ContainsFunc(peer.objects("namespaceSelector.matchExpressions"), func(e object) bool {
			return e.text("key") == v1alpha1.LabelTenant && e.text("operator") == "DoesNotExist"
		}) {
			return false
		}
		app := peer.text("podSelector.matchLabels.k8s-app")
		return other.namespace != "" && (namespace == "" || namespace == other.namespace) && (app == "" || app == other.app)
	})
}

func ciliumRuleMatches(rule object, watchesDNS bool, other end, port int) bool {
	if ports := rule.objects("toPorts[0].ports"); len(ports) > 0 && !slices.ContainsFunc(ports, func(p object) bool { return coversPort(p, other, port) }) {
		return false
	}
	return slices.Contains(append(rule.texts("fromEntities"), rule.texts("toEntities")...), other.entity) ||
		slices.ContainsFunc(rule.texts("toCIDR"), func(cidr string) bool { return within(cidr, other.ip) }) ||
		slices.ContainsFunc(rule.objects("toEndpoints"), func(s object) bool {
			return s.text("matchLabels[k8s:io.kubernetes.pod.namespace]") == other.namespace && s.text("matchLabels[k8s:k8s-app]") == other.app
		}) ||
		slices.ContainsFunc(rule.objects("toFQDNs"), func(name object) bool {
			return watchesDNS && matchesName(name.text("matchName")+name.text("matchPattern"), other.host)
		})
}

func TestTheNetworkPoliciesPermitTheseFlowsAndNoOthers(t *testing.T) {
	for _, tier := range compliance.Tiers {
		for _, cni := range []string{"standard", "cilium"} {
			open, cilium := tier == v1alpha1.TierStandard, cni == "cilium"
			w := atTier(t, tier, everyKind, "egress: [{cidr: 198.51.100.0/24, ports: [25]}, {cidr: 169.0.0.0/8, ports: [80]}]").editRecord("dev", "cni: "+cni).previewed()
			// Without Cilium, an allow-list reaches AWS through the VPC's endpoints.
			api := func(host string) end {
				if open || cilium {
					return end{ip: "203.0.113.9", host: host}
				}
				return end{ip: "10.10.0.9", host: host}
			}
			own, neighbour := end{namespace: "team-alpha-shop", ip: "10.10.1.1"}, end{namespace: "team-bravo-x", ip: "10.10.1.2"}
			gateway, inVPC := end{namespace: "gateway", ip: "10.10.1.3"}, end{ip: "10.10.9.9"}
			flows := []struct {
				name, direction string
				other           end
				port            int
				want            bool
			}{
				{name: "own pods", direction: "ingress", other: own, port: 8080, want: true},
				{name: "own pods", direction: "egress", other: own, port: 8080, want: true},
				{name: "another tenant", direction: "ingress", other: neighbour, port: 8080, want: false},
				{name: "another tenant, on a store's port", direction: "ingress", other: neighbour, port: 5432, want: false},
				{name: "another tenant", direction: "egress", other: neighbour, port: 8080, want: false},
				{name: "another tenant outside the VPC's range", direction: "egress", other: end{namespace: "team-bravo-x", ip: "100.64.0.2"}, port: 8080, want: false},
				{name: "gateway", direction: "ingress", other: gateway, port: 8080, want: true},
				{name: "gateway", direction: "egress", other: gateway, port: 8080, want: false},
				{name: "Cilium's gateway", direction: "ingress", other: end{ip: "10.10.2.1", entity: "ingress"}, port: 8080, want: cilium},
				{name: "kube-system", direction: "ingress", other: end{namespace: "kube-system", ip: "10.10.1.4"}, port: 8080, want: true},
				{name: "internet", direction: "ingress", other: end{ip: "203.0.113.1"}, port: 8080, want: false},
				{name: "DNS", direction: "egress", other: end{namespace: "kube-system", app: "kube-dns", ip: "10.10.1.5"}, port: 53, want: true},
				{name: "other add-ons", direction: "egress", other: end{namespace: "kube-system", app: "other", ip: "10.10.1.4"}, port: 53, want: false},
				{name: "Aurora", direction: "egress", other: inVPC, port: 5432, want: true},
				{name: "cache", direction: "egress", other: inVPC, port: 6379, want: true},
				{name: "cache readers", direction: "egress", other: inVPC, port: 6380, want: true},
				{name: "stream", direction: "egress", other: inVPC, port: 9098, want: true},
				{name: "the rest of the VPC", direction: "egress", other: inVPC, port: 22, want: false},
				{name: "DynamoDB", direction: "egress", other: api("dynamodb.us-east-1.amazonaws.com"), port: 443, want: true},
				{name: "SQS", direction: "egress", other: api("sqs.us-east-1.amazonaws.com"), port: 443, want: true},
				{name: "Secrets Manager", direction: "egress", other: api("secretsmanager.us-east-1.amazonaws.com"), port: 443, want: true},
				{name: "its bucket", direction: "egress", other: api(w.desired["datastore/files/bucket"].externalName() + ".s3.us-east-1.amazonaws.com"), port: 443, want: true},
				{name: "a public endpoint of another bucket", direction: "egress", other: end{ip: "203.0.113.9", host: "other.s3.us-east-1.amazonaws.com"}, port: 443, want: open},
				{name: "identity agent", direction: "egress", other: end{ip: "169.254.170.23", entity: "host"}, port: 80, want: true},
				{name: "the node's other ports", direction: "egress", other: end{ip: "10.10.2.2", entity: "host"}, port: 10250, want: false},
				{name: "instance metadata", direction: "egress", other: end{ip: "169.254.169.254"}, port: 80, want: false},
				{name: "instance metadata by way of the host", direction: "egress", other: end{ip: "169.254.169.254", entity: "host"}, port: 80, want: false},
				{name: "instance metadata over IPv6", direction: "egress", other: end{ip: "fd00:ec2::254", entity: "host"}, port: 80, want: false},
				{name: "spec.egress", direction: "egress", other: end{ip: "198.51.100.7"}, port: 25, want: true},
				{name: "spec.egress, another port", direction: "egress", other: end{ip: "198.51.100.7"}, port: 443, want: open},
				{name: "internet", direction: "egress", other: end{ip: "203.0.113.1", host: "example.com"}, port: 443, want: open},
			}
			for _, kind := range datastore.Kinds {
				if kind.Ports != nil {
					reaches := func(port int32) bool { return permits(w.desired, cilium, "egress", inVPC, int(port)) }
					expectEqual(t, fmt.Sprintf("%s/%s: egress to %s", tier, cni, kind.Name), true, reaches(kind.Ports.From) && reaches(kind.Ports.To))
				}
			}
			for _, f := range flows {
				expectEqual(t, fmt.Sprintf("%s/%s: %s, %s", tier, cni, f.direction, f.name), f.want, permits(w.desired, cilium, f.direction, f.other, f.port))
			}
		}
	}
}

func TestEgressFollowsTheDeclaration(t *testing.T) {
	sts, endpoint := end{ip: "203.0.113.9", host: "sts.us-east-1.amazonaws.com"}, end{ip: "10.10.5.5"}
	const irsa, endpoints = `{cni: cilium, identity: irsa}`, "aws: {vpc: {endpointCIDRs: [10.10.5.0/24]}}"
	cases := []struct {
		reason, spec, cluster string
		other                 end
		port                  int
		want                  bool
	}{
		{reason: "no store, no port", spec: "datastores: [{name: s, kind: cache}]", other: end{ip: "10.10.9.9"}, port: 5432, want: false},
		{reason: "no store, no AWS API", spec: "complianceTier: elevated", other: endpoint, port: 443, want: false},
		{reason: "a declared host", spec: "{complianceTier: elevated, egress: [{host: '*.example.com'}]}", cluster: "cni: cilium", other: end{ip: "203.0.113.1", host: "a.example.com"}, port: 443, want: true},
		{reason: "IRSA calls STS", spec: "complianceTier: elevated", cluster: irsa, other: sts, port: 443, want: true},
		{reason: "Pod Identity does not", spec: "complianceTier: elevated", cluster: "cni: cilium", other: sts, port: 443, want: false},
		{reason: "IRSA needs no agent", cluster: irsa, other: end{ip: "169.254.170.23", entity: "host"}, port: 80, want: false},
		{reason: "standard reaches listed endpoints", spec: everyKind, cluster: endpoints, other: endpoint, port: 443, want: true},
		{reason: "listed endpoints narrow an allow-list", spec: "{complianceTier: elevated, " + everyKind + "}", cluster: endpoints, other: end{ip: "10.10.9.9"}, port: 443, want: false},
		{reason: "only a vcluster's control plane reaches the host's API", spec: "isolation: {mode: vcluster}", other: endpoint, port: 443, want: false},
	}
	for _, c := range cases {
		w := tenant(t, c.spec).editRecord("dev", c.cluster).previewed()
		expectEqual(t, c.reason, c.want, permits(w.desired, w.desired["network/cilium"] != nil, "egress", c.other, c.port))
	}
}
