package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	netv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"leasehold.dev/leasehold/fn/internal/cli/explain"
)

// onLab runs a command on one of the tenants in testdata/network, with its Team and a cluster that has a network plugin.
func onLab(t *testing.T, cni, input string, args ...string) result {
	t.Helper()
	const folder = "testdata/network/"
	return run(t, append(args, folder+"teams.yaml", folder+"cluster-"+cni+".yaml", folder+input+".yaml")...)
}

// allowedOnLab returns the rules of that tenant's NetworkPolicy.
func allowedOnLab(t *testing.T, cni, input string) netv1.NetworkPolicySpec {
	t.Helper()
	for _, o := range objectsIn(t, onLab(t, cni, input, "render").stdout) {
		if o.GetKind() == "NetworkPolicy" && o.GetName() == "leasehold-allow" {
			var policy netv1.NetworkPolicy
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &policy); err != nil {
				t.Fatal(err)
			}
			return policy.Spec
		}
	}
	t.Fatalf("%s has no policy", input)
	return netv1.NetworkPolicySpec{}
}

func TestAQuotaOfLoadBalancersAloneOpensNothingAndGetsAWarning(t *testing.T) {
	for _, cni := range []string{"standard", "cilium"} {
		onLab(t, cni, "load-balancer", "check").expect(t, cni+": it stays accepted.", exitOK, "load-balancer.yaml:6", "warning", "add spec.ingress")
		onLab(t, cni, "load-balancer", "check", "--strict").expect(t, cni+": a strict run fails.", exitInvalid)
		for _, rule := range allowedOnLab(t, cni, "load-balancer").Ingress {
			if len(rule.From) == 0 || rule.From[0].IPBlock != nil {
				t.Errorf("%s: want no address admitted, got %v", cni, rule)
			}
		}
	}
}

func TestAProfilesReaderReachesTheAPIServer(t *testing.T) {
	for cni, want := range map[string][]string{"standard": {"10.100.0.1/32", "172.20.0.1/32"}, "cilium": {"kube-apiserver"}} {
		var peers []string
		for _, f := range decode[explain.Explanation](t, onLab(t, cni, "api-reader", "explain", "--tenant=north/reader", "--output=json")).Flows {
			if f.Purpose == "the Kubernetes API" && f.PodLabels == nil && f.PortRanges[0].From == 443 {
				peers = append(peers, f.Remote.CIDR+strings.Join(f.Remote.Entities, " "))
			}
		}
		if diff := cmp.Diff(want, peers); diff != "" {
			t.Errorf("%s (-want +got):\n%s", cni, diff)
		}
		onLab(t, cni, "api-reader", "render").expect(t, cni+": a policy has the flow.", exitOK, want...)
		onLab(t, cni, "api-reader", "explain", "--tenant=north/reader").
			expect(t, cni+": the right shows too.", exitOK, "profile cluster-reader gives ClusterRole read-pods to ServiceAccount reader, by a ClusterRoleBinding")
		onLab(t, cni, "api-reader", "plan", "--base", t.TempDir()).expect(t, cni+": a plan has both.", exitOK, "the Kubernetes API: ", "ClusterRoleBinding cluster-reader")
	}
}

func TestThirtyConsecutivePortsFitEKSsAgent(t *testing.T) {
	onLab(t, "standard", "many-ports", "check", "--strict").expect(t, "Nothing is dropped, so there is no warning.", exitOK)
	var entries []string
	for _, rule := range allowedOnLab(t, "standard", "many-ports").Egress {
		if block := rule.To[0].IPBlock; block == nil || block.CIDR != "10.10.0.0/16" {
			continue
		}
		for _, port := range rule.Ports {
			entry := port.Port.String()
			if port.EndPort != nil {
				entry += fmt.Sprint("-", *port.EndPort)
			}
			entries = append(entries, entry)
		}
	}
	if diff := cmp.Diff([]string{"5432", "7001-7016", "7017-7030"}, entries); diff != "" {
		t.Errorf("the entries for the VPC (-want +got):\n%s", diff)
	}
}

func TestExplainSaysWhereTheClusterFallsShortOfTheNetworkControls(t *testing.T) {
	elevated := []edit{shop("team: alpha", "team: alpha\n  complianceTier: elevated"), shop("  egress: [{host: api.example.com, ports: [443, 8443]}]\n", "")}
	for record, want := range map[string][]string{
		"cni: cilium": {"NET-1 note: a node group that was made without"},
		"cni: cilium\n  network: {startupTaint: none}":                {"NET-1 not met: a pod can start on a new node"},
		"cni: cilium\n  network: {startupTaint: example.org/startup}": nil,
		"cni: standard": {"NET-2 note: without Cilium"},
		"cni: standard\n  network: {podCIDRs: [10.10.0.0/17]}":                          {"NET-2 note: without Cilium"},
		"cni: standard\n  network: {podCIDRs: [100.64.0.0/16]}":                         nil,
		"cni: standard\n  network: {podCIDRs: [10.10.0.0/17], podCIDRsExclusive: true}": nil,
		"cni: standard\n  network: {podCIDRs: ['2001:db8::/56']}":                       {"NET-1 not met: the TenantCluster's addresses", "NET-2 not met: the TenantCluster's addresses"},
	} {
		enter(t, append(elevated, cluster("cni: cilium", record))...)
		var got []string
		for _, c := range decode[explain.Explanation](t, run(t, "explain", "--tenant=alpha/shop", "--output=json", ".")).Controls {
			for _, e := range c.Evidence {
				if strings.HasPrefix(string(c.ID), "NET-") && e.Resource == "" {
					got = append(got, fmt.Sprintf("%s %s: %s", c.ID, map[bool]string{true: "not met", false: "note"}[e.Unmet], e.Note))
				}
			}
		}
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%s: want %q, got %q", record, want, got)
		}
	}
}

func TestExplainNamesASourceThatMayHoldPods(t *testing.T) {
	for settings, noted := range map[string]bool{"": true, "\n  network: {podCIDRs: [10.10.0.0/17]}": false} {
		enter(t, shop("  egress: [{host: api.example.com, ports: [443, 8443]}]\n", ""), cluster("cni: cilium", "cni: standard"+settings),
			cluster("name: shared}", "name: shared, from: {cidrs: [10.10.200.0/24]}}"))
		explained := run(t, "explain", "--tenant=alpha/shop", "--output=json", ".")
		explained.expect(t, "The source is admitted.", exitOK, "10.10.200.0/24")
		if strings.Contains(explained.stdout, "another tenant's pod if that has an address in 10.10.200.0/24") != noted {
			t.Errorf("with %q, want the note to be there: %t", settings, noted)
		}
	}
}
