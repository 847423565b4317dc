package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

const (
	// loadBalancerSubnets describes a VPC whose load balancers are apart from its pods, some of which are in a second range.
	loadBalancerSubnets = "network: {podCIDRs: [10.10.0.0/17, 10.20.0.0/16, 100.64.0.0/16], loadBalancerCIDRs: [10.10.200.0/24]}"
	publicIngress       = "ingress: [{cidr: 0.0.0.0/0, ports: [8443]}]"
)

// edge returns a tenant that may have a load balancer.
func edge(t failer, specs ...string) *world {
	return tenant(t, append([]string{"quota: {loadBalancers: 1}"}, specs...)...).editRecord("alpha", "maxQuota: {loadBalancers: 1}")
}

func TestIngressAdmitsClientsAndHealthChecksOnItsPorts(t *testing.T) {
	client, office, balancer := end{ip: "203.0.113.1"}, end{ip: "198.51.100.1", udp: true}, end{ip: "10.10.200.5"}
	for _, cni := range cnis {
		w := edge(t, "ingress: [{cidr: 203.0.113.0/24, ports: [8443]}, {cidr: 198.51.100.0/24, ports: [5353], protocol: UDP}]").
			editRecord("dev", "{cni: "+cni+", "+loadBalancerSubnets+"}").previewed()
		cases := map[string]struct {
			other end
			port  int
			want  bool
		}{
			"a client":                        {other: client, port: 8443, want: true},
			"a client, on another port":       {other: client, port: 8080},
			"a client, over UDP":              {other: end{ip: client.ip, udp: true}, port: 8443},
			"a stranger":                      {other: end{ip: "192.0.2.1"}, port: 8443},
			"a UDP client":                    {other: office, port: 5353, want: true},
			"a UDP client, over TCP":          {other: end{ip: office.ip}, port: 5353},
			"the load balancer":               {other: balancer, port: 8443, want: true},
			"its health check for UDP":        {other: balancer, port: 5353, want: true},
			"the load balancer, another port": {other: balancer, port: 8080},
		}
		for name, c := range cases {
			expectEqual(t, cni+": "+name, c.want, w.permits("ingress", c.other, c.port))
		}
		w.edit("lifecycle: suspended").previewed()
		expectEqual(t, cni+": suspended", false, w.permits("ingress", client, 8443) || w.permits("ingress", balancer, 8443))
		w.edit("{lifecycle: active, ingress: null}").previewed()
		expectEqual(t, cni+": with no ingress", false, w.permits("ingress", balancer, 8443))
	}
}

func TestNoRangeOpensAWayBetweenTenants(t *testing.T) {
	wide := "{egress: [{cidr: 0.0.0.0/0, ports: [443, 5432]}], " + everyKind + "}"
	const gateway = "gateway: {from: {cidrs: [10.10.201.0/24]}}"
	clusters := map[string]struct {
		spec string
		pods []string
	}{
		"by default":         {spec: gateway, pods: []string{"10.10.1.2", "100.64.0.2"}},
		"with listed ranges": {spec: "{" + gateway + ", " + loadBalancerSubnets + "}", pods: []string{"10.10.1.2", "10.20.0.2", "100.64.0.2"}},
		"with Cilium":        {spec: "{cni: cilium, " + gateway + "}", pods: []string{"10.10.1.2", "10.20.0.2", "100.64.0.2"}},
		"in a public VPC":    {spec: "aws: {vpc: {cidr: 198.18.0.0/16}}", pods: []string{"198.18.0.2"}},
	}
	for name, c := range clusters {
		caller := tenant(t, wide).editRecord("dev", c.spec).previewed()
		for _, cidr := range []string{"0.0.0.0/0", "0.0.0.0/1", "10.0.0.0/8", "64.0.0.0/2", "128.0.0.0/1"} {
			target := edge(t, "ingress: [{cidr: "+cidr+", ports: [443, 5432]}]").editRecord("dev", c.spec).previewed()
			for _, address := range c.pods {
				pod := end{namespace: "team-bravo-x", ip: address, tenant: true}
				// The caller's own rules do not stop it, except on Cilium. So the target's must.
				expectEqual(t, name+": the caller's rules", name != "with Cilium", caller.permits("egress", pod, 5432))
				expectEqual(t, fmt.Sprintf("%s: %s admits a pod at %s", name, cidr, address), false, target.permits("ingress", pod, 443) || target.permits("ingress", pod, 5432))
			}
		}
	}
	w := edge(t, publicIngress).previewed()
	expectEqual(t, "the internet includes a second range that the record does not list", false, w.permits("ingress", end{namespace: "team-bravo-x", ip: "10.20.0.2"}, 8443))
}

func TestIngressIsChecked(t *testing.T) {
	const noPods = "so it would admit other tenants"
	cases := map[string]struct{ spec, cluster, problem, warning string }{
		"a quota with no ingress":       {warning: "spec.quota.loadBalancers: 1 admits Services of type LoadBalancer, and no rule lets their clients in; add spec.ingress"},
		"ingress with no quota":         {spec: "{quota: {loadBalancers: 0}, " + publicIngress + "}", problem: "set spec.quota.loadBalancers"},
		"a public load balancer":        {spec: publicIngress, cluster: loadBalancerSubnets},
		"with no health checks":         {spec: publicIngress, warning: "set spec.network.loadBalancerCIDRs"},
		"with Cilium":                   {spec: publicIngress, cluster: "cni: cilium"},
		"with Cilium, for a few":        {spec: "ingress: [{cidr: 203.0.113.0/24}]", cluster: "cni: cilium", warning: "health checks"},
		"with Cilium, for UDP":          {spec: "ingress: [{cidr: 0.0.0.0/0, protocol: UDP}]", cluster: "cni: cilium", warning: "health checks"},
		"the VPC":                       {spec: "ingress: [{cidr: 10.10.0.0/16}]", problem: noPods},
		"the VPC, with Cilium":          {spec: "ingress: [{cidr: 10.10.0.0/16}]", cluster: "cni: cilium"},
		"the VPC, with listed ranges":   {spec: "ingress: [{cidr: 10.10.0.0/16}]", cluster: loadBalancerSubnets},
		"a subnet of pods":              {spec: "ingress: [{cidr: 10.20.1.0/24}]", cluster: loadBalancerSubnets, problem: noPods},
		"the load balancers' subnet":    {spec: "ingress: [{cidr: 10.10.200.0/24}]", cluster: loadBalancerSubnets},
		"a range that may be the VPC's": {spec: "ingress: [{cidr: 10.20.0.0/16}]", warning: "from a second range of the VPC"},
		"a private range, with no VPC":  {spec: "ingress: [{cidr: 192.168.0.0/24}]", cluster: "aws: {vpc: null}", problem: noPods},
		"IPv6, where pods may have it":  {spec: `ingress: [{cidr: "::/0"}]`, problem: noPods},
		"IPv6, where they do not":       {spec: `ingress: [{cidr: "::/0"}]`, cluster: loadBalancerSubnets},
		"a range that is miswritten":    {spec: "ingress: [{cidr: 203.0.113.9/24}]", problem: "use 203.0.113.0/24"},
		"a port that is none":           {spec: "ingress: [{cidr: 0.0.0.0/0, ports: [0]}]", problem: "spec.ingress[0].ports[0]"},
		"a protocol that is none":       {spec: "ingress: [{cidr: 0.0.0.0/0, protocol: udp}]", problem: "spec.ingress[0].protocol"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			expectFindings(t, edge(t, c.spec).editRecord("dev", c.cluster), c.problem, c.warning)
		})
	}
}

func TestOnlyAProfileThatAdmitsAddressesServesALoadBalancer(t *testing.T) {
	const (
		plain  = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: edge}, spec: {podSelector: {}, ingress: [%s]}}"
		cilium = "{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: edge}, spec: {endpointSelector: {}, ingress: [%s]}}"
		unmet  = "no rule lets their clients in"
	)
	for policy, warning := range map[string]string{
		fmt.Sprintf(plain, "{ports: [{port: 443}]}"):                                       "",
		fmt.Sprintf(plain, "{from: [{ipBlock: {cidr: 203.0.113.0/24}}]}"):                  "",
		fmt.Sprintf(plain, "{from: [{namespaceSelector: {matchLabels: {scrapes: all}}}]}"): unmet,
		fmt.Sprintf(cilium, "{fromEntities: [world]}"):                                     "",
		fmt.Sprintf(cilium, "{fromCIDR: [203.0.113.0/24]}"):                                "",
		fmt.Sprintf(cilium, "{fromEntities: [kube-apiserver]}"):                            unmet,
		fmt.Sprintf(cilium, "{fromEndpoints: [{matchLabels: {app: prometheus}}]}"):         unmet,
	} {
		expectFindings(t, edge(t).editRecord("dev", "cni: cilium").add(profile("edge", "{selector: {}, resources: ["+policy+"]}")), "", warning)
	}
}

func TestARemoteTenantGetsTheSamePolicies(t *testing.T) {
	const spec = "{quota: {loadBalancers: 1}, " + publicIngress + "}"
	for _, cni := range cnis {
		settings := "{cni: " + cni + ", dns: {cidrs: [172.20.0.10/32]}, gateway: {from: {namespaces: [proxies], cidrs: [10.10.201.0/24]}}, " + loadBalancerSubnets + "}"
		policies := map[string]map[string]object{}
		for name, w := range map[string]*world{"dev": tenant(t, spec), "far": remote(t, spec)} {
			w.editRecord("alpha", "maxQuota: {loadBalancers: 1}").editRecord(name, settings).add(binding("RoleBinding", "{}", readerAccount)).mustBeReady()
			policies[name] = map[string]object{}
			for key, o := range w.desired {
				if strings.HasPrefix(key, "network/") {
					policies[name][key] = o.unwrapped()
				}
			}
		}
		expectEqual(t, cni, policies["dev"], policies["far"])
		allows := func(direction string, other end, port int) bool {
			return permits(policies["far"], cni == "cilium", direction, other, port)
		}
		expectEqual(t, cni+": a client, a proxy, an ALB, DNS, the API and a stranger", []bool{true, true, true, true, true, false}, []bool{
			allows("ingress", end{ip: "203.0.113.1"}, 8443), allows("ingress", end{namespace: "proxies", ip: "10.10.1.9"}, 80), allows("ingress", end{ip: "10.10.201.7"}, 80),
			allows("egress", end{ip: "172.20.0.10", udp: true}, 53), allows("egress", end{ip: "172.20.0.1", entity: "kube-apiserver"}, 443), allows("ingress", end{ip: "203.0.113.1"}, 80),
		})
	}
}

func TestARefusedEditBringsBackNoIngress(t *testing.T) {
	const kept, refused = "{cidr: 198.51.100.0/24}", "hostnames: [not.ours.example.org]"
	first, second := end{ip: "198.51.100.1"}, end{ip: "203.0.113.1"}
	w := edge(t, "ingress: ["+kept+", {cidr: 203.0.113.0/24}]").mustBeReady()
	w.edit("{ingress: [" + kept + "], " + refused + "}").settle()
	expectEqual(t, "an edit that never applied", true, w.refusal() != "" && w.permits("ingress", second, 443))

	w.forbidden = func(key string) bool { return !strings.HasPrefix(key, "network/") }
	w.edit("hostnames: null").pass()
	w.forbidden = nil
	w.edit(refused).settle()
	expectEqual(t, "an edit that applied halfway", []bool{true, true, false}, []bool{w.refusal() != "", w.permits("ingress", first, 443), w.permits("ingress", second, 443)})
}

func TestIngressEndsWithTheQuotaThatAProfileGave(t *testing.T) {
	w := edge(t, "quota: null", publicIngress).add(profile("edge", "{selector: {}, quota: {loadBalancers: 1}}")).mustBeReady()
	expectEqual(t, "with the profile", true, w.permits("ingress", end{ip: "203.0.113.1"}, 8443))
	expectText(t, w.remove("edge").settle().refusal(), "spec.ingress: is for load balancers")
	expectEqual(t, "without it", false, w.permits("ingress", end{ip: "203.0.113.1"}, 8443))
}
