package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

const (
	namingElevated = "{matchLabels: {leasehold.dev/compliance-tier: elevated}}"
	readerAccount  = "{kind: ServiceAccount, name: reader}"
)

// binding returns a profile that binds a subject to a ClusterRole.
func binding(kind, selector, subject string) object {
	return profile("reader", fmt.Sprintf("{selector: %s, resources: [{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: reader}, "+
		"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: read-pods}, subjects: [%s]}]}", selector, kind, subject))
}

// reachesAPI reports whether the tenant's pods reach the API server, as EKS's own CNI or Cilium sees it.
func (w *world) reachesAPI() bool {
	return w.permits("egress", end{ip: "172.20.0.1", entity: "kube-apiserver"}, 443)
}

func TestARightInTheKubernetesAPIComesWithItsFlow(t *testing.T) {
	subjects := map[string]bool{
		readerAccount: true,
		"{kind: ServiceAccount, name: reader, namespace: team-alpha-shop}":   true,
		`{kind: User, name: "system:serviceaccount:team-alpha-shop:reader"}`: true,
		`{kind: Group, name: "system:serviceaccounts:team-alpha-shop"}`:      true,
		`{kind: Group, name: "system:authenticated"}`:                        true,
		"{kind: ServiceAccount, name: prometheus, namespace: monitoring}":    false,
		"{kind: ServiceAccount, name: leasehold-deployer}":                   false,
		`{kind: User, name: "system:serviceaccount:team-alpha-shop2:app"}`:   false,
		"{kind: Group, name: auditors}":                                      false,
	}
	for subject, want := range subjects {
		for i, kind := range []string{"RoleBinding", "ClusterRoleBinding"} {
			w := tenant(t).editRecord("dev", "cni: "+cnis[i]).add(binding(kind, "{}", subject)).previewed()
			expectEqual(t, kind+" for "+subject, want, w.reachesAPI())
			expectEqual(t, "the rest of the VPC", false, w.permits("egress", end{ip: "10.10.9.9"}, 443))
		}
	}
	w := tenant(t, "isolation: {mode: vcluster}").add(binding("RoleBinding", "{}", readerAccount)).previewed()
	expectEqual(t, "from a virtual cluster", false, w.reachesAPI())
}

func TestTheAPIServersAddressesAreGuessedUntilTheyAreListed(t *testing.T) {
	w := tenant(t).add(binding("ClusterRoleBinding", "{}", readerAccount))
	expectFindings(t, w, "", "set spec.network.apiServerCIDRs on TenantCluster dev")
	w.editRecord("dev", "network: {apiServerCIDRs: [192.168.0.1/32, 10.10.250.0/28]}")
	expectFindings(t, w, "", "")
	w.previewed()
	expectEqual(t, "the Service, an endpoint and the guess", []bool{true, true, false},
		[]bool{w.permits("egress", end{ip: "192.168.0.1"}, 443), w.permits("egress", end{ip: "10.10.250.4"}, 6443), w.reachesAPI()})

	var peers []string
	for _, rule := range w.edit("isolation: {mode: vcluster}").previewed().resource("network/vcluster").objects("spec.egress") {
		peers = append(peers, rule.text("to[0].ipBlock.cidr"))
	}
	expectEqual(t, "a virtual control plane's peers", []string{"10.10.250.0/28", "192.168.0.1/32"}, peers)
}

func TestUnderAnAllowListOnlyAProfileThatNamesTheTierOpensTheAPI(t *testing.T) {
	for selector, warning := range map[string]string{"{}": "name that tier in the profile's selector", namingElevated: ""} {
		w := tenant(t, "complianceTier: elevated").editRecord("dev", "cni: cilium").add(binding("RoleBinding", selector, readerAccount))
		expectFindings(t, w, "", warning)
		expectEqual(t, selector, warning == "", w.previewed().reachesAPI())
	}
}

func TestATeamsPolicyGetsAWayToAWSOrAWarning(t *testing.T) {
	const endpoints, elevated = "aws: {vpc: {endpointCIDRs: [10.10.5.0/24]}}", "complianceTier: elevated"
	cases := map[string]struct {
		spec, cluster, warning string
		reachesEndpoints       bool
	}{
		"the internet is open":        {},
		"endpoints with private DNS":  {cluster: endpoints, reachesEndpoints: true},
		"an allow-list and endpoints": {spec: elevated, cluster: endpoints, reachesEndpoints: true},
		"an allow-list alone":         {spec: elevated, warning: `spec.workloads[0].policies: "mail" gives rights to AWS services that the elevated tier's allow-list`},
		"a declared endpoint":         {spec: "{" + elevated + ", egress: [{cidr: 10.10.5.0/28}]}", reachesEndpoints: true},
		"Cilium":                      {spec: elevated, cluster: "{cni: cilium, " + endpoints + "}", warning: "such as email.us-east-1.amazonaws.com"},
		"Cilium and another host":     {spec: "{" + elevated + ", egress: [{host: example.com}]}", cluster: "cni: cilium", warning: "add each service's host"},
		"Cilium and a host of AWS":    {spec: "{" + elevated + ", egress: [{host: email.us-east-1.amazonaws.com}]}", cluster: "cni: cilium"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := tenant(t, "workloads: [{name: app, policies: [mail]}]", c.spec).editRecord("dev", c.cluster)
			expectFindings(t, w, "", c.warning)
			expectEqual(t, "reaches the endpoints", c.reachesEndpoints, w.previewed().permits("egress", end{ip: "10.10.5.5"}, 443))
		})
	}
}

func TestAProfilesAccountWithARoleReachesSTSIfTheProfileNamesTheTier(t *testing.T) {
	const account = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: pusher, annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/push"}}}`
	endpoints := map[string]end{"cilium": {ip: "203.0.113.9", host: "sts.us-east-1.amazonaws.com"}, "standard": {ip: "10.10.5.5"}}
	for cni, sts := range endpoints {
		for _, selector := range []string{"{}", namingElevated} {
			w := tenant(t, "complianceTier: elevated").editRecord("dev", "cni: "+cni).add(profile("push", "{selector: "+selector+", resources: ["+account+"]}"))
			_, warnings := w.findings()
			expectEqual(t, cni+" "+selector+": warned", selector != namingElevated, strings.Contains(warnings, "names that tier in the profile's selector"))
			expectEqual(t, cni+" "+selector+": STS", selector == namingElevated, w.previewed().permits("egress", sts, 443))
		}
	}
}

func TestARangeThatEKSsAgentKeepsPartlyClosedGetsAWarning(t *testing.T) {
	const wide = "{cidr: 10.0.0.0/8, ports: [9000]}"
	expectFindings(t, tenant(t, "egress: ["+wide+"]"), "", `spec.egress[0].cidr: "10.0.0.0/8" does not reach 10.10.0.0/16`)
	expectFindings(t, tenant(t, "egress: ["+wide+", {cidr: 10.10.0.0/16, ports: [9000]}]"), "", "")
	expectFindings(t, tenant(t, "egress: ["+wide+"]").editRecord("dev", "cni: cilium"), "", "")
	expectFindings(t, tenant(t, "{complianceTier: elevated, egress: ["+wide+"]}"), "", "")
}

func TestAWildcardHostMatchesAnyDepth(t *testing.T) {
	w := tenant(t, "{complianceTier: elevated, egress: [{host: '*.example.com'}]}").editRecord("dev", "cni: cilium").previewed()
	for host, want := range map[string]bool{"a.example.com": true, "a.b.c.example.com": true, "example.com": false, "a.badexample.com": false} {
		expectEqual(t, host, want, w.permits("egress", end{ip: "203.0.113.1", host: host}, 443))
	}
	expectFindings(t, w, "", "")
	for _, host := range []string{"*.api.aws", "*.com.cn"} {
		expectFindings(t, w.edit("egress: [{host: '"+host+"'}]"), "", "matches AWS's hosts of every account")
	}
}

// entriesFor returns the entries of egress or ingress for a range, which together hold some ports that lie a step apart.
func entriesFor(cidr string, first, count, step int) string {
	var entries, ports []string
	for i := range count {
		if ports = append(ports, fmt.Sprint(first+i*step)); len(ports) == 16 || i == count-1 {
			entries, ports = append(entries, fmt.Sprintf("{cidr: %s, ports: [%s]}", cidr, strings.Join(ports, ", "))), nil
		}
	}
	return strings.Join(entries, ", ")
}

func TestConsecutivePortsBecomeARangeForEKSsAgent(t *testing.T) {
	for cni, entries := range map[string]int{"standard": 3, "cilium": 31} {
		w := tenant(t, "{datastores: [{name: main, kind: relational}], egress: ["+entriesFor("10.10.0.0/16", 7001, 30, 1)+"]}").editRecord("dev", "cni: "+cni)
		expectFindings(t, w, "", "")
		count := 0
		for _, rule := range w.previewed().resource("network/allow").objects("spec.egress") {
			if rule.text("to[0].ipBlock.cidr") == "10.10.0.0/16" {
				count += len(rule.objects("ports"))
			}
		}
		expectEqual(t, cni+": entries for the VPC", entries, count)
		for port := 7000; port <= 7031; port++ {
			expectEqual(t, fmt.Sprint(cni, ": port ", port), port > 7000 && port < 7031, w.permits("egress", end{ip: "10.10.9.9"}, port))
		}
	}
}

func TestMorePortsThanEKSsAgentKeepsGetAWarning(t *testing.T) {
	egress := func(entries ...string) string { return "egress: [" + strings.Join(entries, ", ") + "]" }
	const vpc, public = "10.10.0.0/16", "203.0.113.0/24"
	cases := map[string]struct{ spec, cluster, warning string }{
		"as many as fit beside DNS":   {spec: egress(entriesFor(vpc, 7000, 22, 2))},
		"one more":                    {spec: egress(entriesFor(vpc, 7000, 23, 2)), warning: "spec.egress: addresses in 10.10.0.0/16 need 25 ports"},
		"one more, with Cilium":       {spec: egress(entriesFor(vpc, 7000, 23, 2)), cluster: "cni: cilium"},
		"a store's port counts":       {spec: "{datastores: [{name: s, kind: relational}], " + egress(entriesFor(vpc, 7000, 22, 2)) + "}", warning: "need 25 ports"},
		"a subnet inherits":           {spec: egress(entriesFor(vpc, 7000, 16, 2), entriesFor("10.10.9.0/24", 8000, 16, 2)), warning: "10.10.9.0/24 need 34 ports"},
		"its neighbour does not":      {spec: egress(entriesFor("10.10.8.0/24", 7000, 16, 2), entriesFor("10.10.9.0/24", 8000, 16, 2))},
		"the internet takes an entry": {spec: egress(entriesFor(public, 7000, 24, 2)), warning: "need 25 ports"},
		"unless it is closed":         {spec: "{complianceTier: elevated, " + egress(entriesFor(public, 7000, 24, 2)) + "}"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { expectFindings(t, tenant(t, c.spec).editRecord("dev", c.cluster), "", c.warning) })
	}
	w := edge(t, "ingress: ["+entriesFor(public, 7000, 25, 2)+"]").editRecord("dev", loadBalancerSubnets)
	expectFindings(t, w, "", "spec.ingress: addresses in")
}
