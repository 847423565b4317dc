package cli

import (
	"encoding/json"
	"fmt"
	"testing"

	"leasehold.dev/leasehold/fn/internal/cli/explain"
)

var (
	mayBalance  = bravo("spec:\n", "spec:\n  maxQuota: {loadBalancers: 1}\n")
	aBalancer   = demo("spec:\n", "spec:\n  quota: {loadBalancers: 1}\n")
	aReader     = large("  resources:\n", "  resources:\n    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: api}]}\n")
	withIngress = func(protocol string) edit {
		return demo("spec:\n", "spec:\n  ingress: [{cidr: 0.0.0.0/0, ports: [8443], protocol: "+protocol+"}]\n")
	}
)

func TestAPlanShowsTheNetworkThatAFieldOrARightOpens(t *testing.T) {
	testPlans(t, exitOK, map[string]planCase{
		"Protocol": {
			reason: "The same port of another protocol is another flow.", base: []edit{mayBalance, aBalancer, withIngress("TCP")}, head: []edit{demo("TCP", "UDP")},
			want: []string{"bravo/demo opened ingress", "bravo/demo closed ingress"}, says: []string{"0.0.0.0/0 on 8443/UDP"},
		},
		"Gateway": {
			reason: "A source reaches every tenant.", head: []edit{cluster("name: shared}", "name: shared, from: {namespaces: [proxies]}}")},
			want: []string{"alpha/shop opened ingress", "bravo/demo opened ingress", "TenantCluster dev changed [alpha/shop bravo/demo]"}, says: []string{"namespace proxies"},
		},
		"Binding": {
			reason: "A right comes with its flow.", head: []edit{aReader},
			want: []string{"alpha/shop changed profileObjects", "alpha/shop opened egress", "TenantProfile large changed [alpha/shop]"}, says: []string{"the Kubernetes API"},
		},
		"Taint": {
			reason: "The group stays.", base: []edit{withNodesAndCache}, head: []edit{cluster("  cni: cilium\n", "  cni: cilium\n  network: {startupTaint: example.org/startup}\n")},
			want: []string{"bravo/demo changed nodes", "bravo/demo changed resources", "TenantCluster dev changed [bravo/demo]"}, says: []string{"no node is replaced"},
		},
	})
}

func TestExplainShowsARightThatNoFlowServes(t *testing.T) {
	enter(t, mayBalance, aBalancer)
	run(t, "explain", "--tenant", "bravo/demo", ".").expect(t, "The warning says what to declare.", exitOK, "Warnings", "add spec.ingress")
}

func TestExplainGivesProgramsEachFlowsPeerAndPorts(t *testing.T) {
	enter(t, mayBalance, aBalancer, withIngress("UDP"))
	var e explain.Explanation
	if err := json.Unmarshal([]byte(run(t, "explain", "--tenant", "bravo/demo", "-o", "json", ".").stdout), &e); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, f := range e.Flows {
		got[f.Purpose] = fmt.Sprint(f.Remote.Namespace, f.Remote.CIDR, " ", f.Remote.PodLabels, f.PortRanges)
	}
	for purpose, want := range map[string]string{
		"spec.ingress":    "0.0.0.0/0 map[] [{UDP 8443 8443}]",
		"DNS":             "kube-system map[k8s-app:kube-dns] [{TCP 53 53} {UDP 53 53}]",
		"cluster add-ons": "kube-system map[] []",
	} {
		if got[purpose] != want {
			t.Errorf("%s: want %q, got %q", purpose, want, got[purpose])
		}
	}
}
