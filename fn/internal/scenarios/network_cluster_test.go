package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/test/standin"
)

var cnis = []string{"standard", "cilium"}

// permits reports whether the tenant's emitted policies allow a connection.
func (w *world) permits(direction string, other end, port int) bool {
	return permits(w.desired, w.desired["network/cilium"] != nil, direction, other, port)
}

// findings returns the problems and the warnings that `leasehold check` gives for the tenant and its records, one on each line.
func (w *world) findings() (problems, warnings string) {
	found := check.Tree(w.asTree())
	for _, p := range found.Problems {
		problems += p.Field + ": " + p.Message + "\n"
	}
	for _, p := range found.Warnings {
		warnings += p.Field + ": " + p.Message + "\n"
	}
	return problems, warnings
}

// expectFindings checks that the problems and the warnings each contain a text. An empty text means that there must be none.
func expectFindings(t *testing.T, w *world, problem, warning string) {
	t.Helper()
	problems, warnings := w.findings()
	for _, c := range [][2]string{{problem, problems}, {warning, warnings}} {
		if want, got := c[0], c[1]; !strings.Contains(got, want) || (want == "" && got != "") {
			t.Errorf("want the finding %q, got %q", want, got)
		}
	}
}

func TestAGatewaysFurtherSourcesReachOnlyAnActiveTenant(t *testing.T) {
	const sources = "gateway: {from: {namespaces: [envoy-gateway-system], cidrs: [10.10.200.0/24]}}"
	proxy, alb := end{namespace: "envoy-gateway-system", ip: "10.10.1.9"}, end{ip: "10.10.200.7"}
	for _, cni := range cnis {
		w := tenant(t).editRecord("dev", "cni: "+cni).previewed()
		reached := func() []bool { return []bool{w.permits("ingress", proxy, 8080), w.permits("ingress", alb, 8080)} }
		expectEqual(t, cni+": without the field", []bool{false, false}, reached())
		w.editRecord("dev", sources).previewed()
		expectEqual(t, cni+": with it", []bool{true, true}, reached())
		expectEqual(t, cni+": the other way", false, w.permits("egress", proxy, 8080) || w.permits("egress", alb, 8080))
		expectEqual(t, cni+": the next subnet", false, w.permits("ingress", end{ip: "10.10.201.7"}, 8080))
		w.edit("lifecycle: suspended").previewed()
		expectEqual(t, cni+": suspended", []bool{false, false}, reached())
	}
}

func TestATenantsNamespaceIsNeverASourceOfTheGateway(t *testing.T) {
	w := tenant(t).editRecord("dev", "gateway: {from: {namespaces: [team-alpha-shop]}}")
	expectFindings(t, w, `namespace "team-alpha-shop" serves the whole platform`, "")

	w = tenant(t).editRecord("dev", "gateway: {from: {namespaces: [team-bravo-x]}}").previewed()
	expectEqual(t, "a tenant that runs there already", false, w.permits("ingress", end{namespace: "team-bravo-x", ip: "10.10.1.2", tenant: true}, 8080))
}

func TestNameServersAreReachedOnPort53Only(t *testing.T) {
	for _, cni := range cnis {
		for _, address := range []string{"169.254.20.10", "172.20.0.10"} {
			w := tenant(t, "complianceTier: elevated").editRecord("dev", "cni: "+cni).previewed()
			expectEqual(t, cni+": without the field", false, w.permits("egress", end{ip: address, udp: true}, 53))
			w.editRecord("dev", "dns: {cidrs: ["+address+"/32]}").previewed()
			for _, server := range []end{{ip: address}, {ip: address, udp: true}, {ip: address, entity: "host"}, {ip: address, entity: "host", udp: true}} {
				expectEqual(t, fmt.Sprint(cni, server), []bool{true, false}, []bool{w.permits("egress", server, 53), w.permits("egress", server, 8080)})
			}
			expectEqual(t, cni+": CoreDNS's pods", true, w.permits("egress", end{namespace: "kube-system", app: "kube-dns", ip: "10.10.1.5", udp: true}, 53))
			expectEqual(t, cni+": instance metadata", false, w.permits("egress", end{ip: "169.254.169.254", entity: "host"}, 53))
		}
	}
}

func TestCiliumWatchesEveryNameServerOfATenantWithHostNames(t *testing.T) {
	w := tenant(t, "egress: [{host: api.example.com}]").editRecord("dev", "{cni: cilium, dns: {cidrs: [169.254.20.10/32]}}").previewed()
	var watched []string
	for _, rule := range w.resource("network/cilium").objects("spec.egress") {
		if rule.get("toPorts[0].rules.dns") != nil {
			watched = append(watched, rule.text("toEndpoints[0].matchLabels[k8s:k8s-app]")+rule.text("toCIDR[0]")+rule.text("toEntities[0]"))
		}
	}
	expectEqual(t, "watched", []string{"kube-dns", "169.254.20.10/32", "host", "node-local-dns"}, watched)
}

func TestAClustersNetworkIsChecked(t *testing.T) {
	const pods = "podCIDRs: [10.10.0.0/17]"
	cases := map[string]struct{ cluster, problem, warning string }{
		"NodeLocal DNS":                   {cluster: "dns: {cidrs: [169.254.20.10/32, 169.254.169.253/32]}"},
		"DNS at instance metadata":        {cluster: "dns: {cidrs: [169.254.169.254/32]}", problem: `spec.dns.cidrs[0]: "169.254.169.254/32" includes the address of instance metadata`},
		"DNS around it":                   {cluster: "dns: {cidrs: [169.254.0.0/16]}", problem: "includes the address of instance metadata"},
		"DNS around it, over IPv6":        {cluster: `dns: {cidrs: ["fd00:ec2::/64"]}`, problem: "includes the address of instance metadata"},
		"DNS on half the internet":        {cluster: "dns: {cidrs: [0.0.0.0/1]}", problem: "far more than an allow-list may"},
		"DNS that is no range":            {cluster: "dns: {cidrs: [172.20.0.10/24]}", problem: "use 172.20.0.0/24"},
		"DNS over IPv6":                   {cluster: `dns: {cidrs: ["fd12::a/128"]}`, warning: "applies no policy to IPv4 egress"},
		"an API server beside metadata":   {cluster: "network: {apiServerCIDRs: [169.254.1.1/32]}", problem: "lies in the range of instance metadata"},
		"a gateway in the whole VPC":      {cluster: "gateway: {from: {cidrs: [10.10.0.0/16]}}", problem: "one tenant could reach another"},
		"a gateway in each of its parts":  {cluster: "gateway: {from: {cidrs: [10.10.0.0/17, 10.10.128.0/18, 10.10.192.0/18]}}", problem: "one tenant could reach another"},
		"a gateway in all but one":        {cluster: "gateway: {from: {cidrs: [10.10.0.0/17, 10.10.192.0/18]}}", warning: "so that this can be checked"},
		"two lists that fill the VPC":     {cluster: "{gateway: {from: {cidrs: [10.10.0.0/17]}}, network: {loadBalancerCIDRs: [10.10.128.0/17]}}", problem: "that were last accepted"},
		"exclusive, over its halves":      {cluster: "network: {podCIDRsExclusive: true, podCIDRs: [10.10.0.0/17, 10.10.128.0/17]}", problem: "off from 10.10.0.0/16"},
		"the whole VPC with Cilium":       {cluster: "{cni: cilium, gateway: {from: {cidrs: [10.10.0.0/16]}}}"},
		"a gateway everywhere":            {cluster: "{cni: cilium, gateway: {from: {cidrs: [0.0.0.0/0]}}}", problem: "far wider than a subnet"},
		"a gateway in an unknown subnet":  {cluster: "gateway: {from: {cidrs: [10.10.200.0/24]}}", warning: "spec.network.podCIDRs, so that this can be checked"},
		"a gateway apart from pods":       {cluster: "{gateway: {from: {cidrs: [10.10.200.0/24]}}, network: {" + pods + "}}"},
		"a gateway among pods":            {cluster: "{gateway: {from: {cidrs: [10.10.2.0/24]}}, network: {" + pods + "}}", problem: `"10.10.2.0/24" overlaps 10.10.0.0/17`},
		"load balancers among pods":       {cluster: "network: {loadBalancerCIDRs: [10.10.2.0/24], " + pods + "}", problem: "spec.network.loadBalancerCIDRs[0]"},
		"pods over IPv6":                  {cluster: `network: {podCIDRs: ["2001:db8::/56"]}`, warning: "ENABLE_V4_EGRESS"},
		"pods everywhere":                 {cluster: "network: {podCIDRs: [0.0.0.0/0]}", problem: "wider than a VPC"},
		"pods' ranges with Cilium":        {cluster: "{cni: cilium, network: {" + pods + "}}", warning: "has no effect with Cilium"},
		"exclusive, with no ranges":       {cluster: "network: {podCIDRsExclusive: true}", problem: "true needs spec.network.podCIDRs"},
		"exclusive, over the VPC":         {cluster: "network: {podCIDRsExclusive: true, podCIDRs: [10.10.0.0/16]}", problem: "would cut tenants off from 10.10.0.0/16"},
		"exclusive, over the endpoints":   {cluster: "{network: {podCIDRsExclusive: true, " + pods + "}, aws: {vpc: {endpointCIDRs: [10.10.5.0/28]}}}", problem: "off from 10.10.5.0/28"},
		"a taint that nothing removes":    {cluster: "network: {startupTaint: node.cilium.io/agent-not-ready}", problem: "no Cilium to remove it"},
		"a taint with a value and effect": {cluster: `{cni: cilium, network: {startupTaint: "node.cilium.io/agent-not-ready=true:NoExecute"}}`, problem: "write only the key"},
		"fields that are left empty":      {cluster: `{dns: {}, gateway: {from: {}}, network: {startupTaint: ""}}`},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { expectFindings(t, tenant(t).editRecord("dev", c.cluster), c.problem, c.warning) })
	}
}

func TestExclusivePodRangesKeepThePlatformsPodsOutOfReach(t *testing.T) {
	w := tenant(t, "{complianceTier: elevated, isolation: {mode: vcluster}, egress: [{cidr: 10.0.0.0/8, ports: [9443]}], "+everyKind+"}").
		editRecord("dev", "network: {podCIDRs: [10.10.0.0/17]}").previewed()
	platform, server := end{namespace: "crossplane-system", ip: "10.10.1.7"}, end{ip: "10.10.130.9"}
	ports := []int{443, 5432, 6379, 9098, 9443}
	reached := func(other end) []int {
		return slices.DeleteFunc(slices.Clone(ports), func(port int) bool { return !w.permits("egress", other, port) })
	}
	expectEqual(t, "listing the ranges disconnects nothing", ports, reached(platform))
	w.editRecord("dev", "network: {podCIDRsExclusive: true}").previewed()
	expectEqual(t, "the platform's pods", []int{}, reached(platform))
	expectEqual(t, "the rest of the VPC", ports, reached(server))
	expectEqual(t, "DNS", true, w.permits("egress", end{namespace: "kube-system", app: "kube-dns", ip: "10.10.1.5"}, 53))
	expect(t, w.resource("network/vcluster"), `"spec.egress[0].to[0].ipBlock": {cidr: 10.10.0.0/16, except: [10.10.0.0/17]}`)

	w.edit("egress: [{cidr: 10.10.1.0/24, ports: [9443]}]").previewed()
	expectEqual(t, "a range within the pods'", false, w.permits("egress", platform, 9443))
	expectFindings(t, w, "", `spec.egress[0].cidr: "10.10.1.0/24" holds only pods and nodes`)
}

const (
	dedicatedTaint = "{key: leasehold.dev/dedicated-to, value: team-alpha-shop, effect: NO_SCHEDULE}"
	untainted      = "taint: [" + dedicatedTaint + "]"
	tainted        = "taint: [" + dedicatedTaint + `, {key: node.cilium.io/agent-not-ready, value: "true", effect: NO_SCHEDULE}]`
)

func TestANewNodeGroupGetsCiliumsTaint(t *testing.T) {
	for cluster, want := range map[string]string{
		"cni: standard": untainted,
		"cni: cilium":   tainted,
		"{cni: cilium, network: {startupTaint: none}}":                untainted,
		"{cni: cilium, network: {startupTaint: example.org/startup}}": strings.Replace(tainted, "node.cilium.io/agent-not-ready", "example.org/startup", 1),
	} {
		w := tenant(t, ownNodes).editRecord("dev", cluster).mustBeReady()
		expect(t, w.nodeGroup().Parameters, want)
		expect(t, w.xr, `"status.nodeGroups[0].message": null`)
	}
}

func TestARunningNodeGroupGetsCiliumsTaintOnlyOnRequestAndInPlace(t *testing.T) {
	w := tenant(t, ownNodes).mustBeReady().withFirstReleaseNodes().editRecord("dev", "cni: cilium").mustBeReady()
	expect(t, w.nodeGroup().Parameters, untainted)
	before := w.editRecord("dev", replacements["instance type"].edit).mustBeReady().nodeGroup()
	expect(t, before.Parameters, untainted)
	expectText(t, w.xr.text("status.nodeGroups[0].message"), "set spec.network.startupTaint of TenantCluster dev")

	after := w.editRecord("dev", "network: {startupTaint: node.cilium.io/agent-not-ready}").mustBeReady().nodeGroup()
	expect(t, after.Parameters, tainted)
	expectEqual(t, "the group", before.Serial, after.Serial)
	expect(t, w.editRecord("dev", "network: null").mustBeReady().nodeGroup().Parameters, tainted)
}

func TestARecordSaysThatItsClusterUsesIPv6(t *testing.T) {
	for cni, warned := range map[string]bool{"standard": true, "cilium": false} {
		w := tenant(t).editRecord("dev", "cni: "+cni).seed(standin.EKSCluster, "dev", "kubernetesNetworkConfig: {ipFamily: ipv4}").asRecord("dev").mustBeReady()
		expect(t, w.xr, "status.message: null")
		w.changeInAWS(standin.EKSCluster, "kubernetesNetworkConfig: {ipFamily: ipv6}").mustBeReady().mustBeReady()
		expectEqual(t, cni, warned, strings.Contains(w.xr.text("status.message"), "applies no policy to IPv4 egress"))
	}
}
