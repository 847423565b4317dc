//go:build conformance

package cilium

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

// tenantCalling returns a folder with a tenant whose allow-list has some hosts.
func tenantCalling(t *testing.T, hosts ...string) string {
	t.Helper()
	return testenv.WriteTree(t, map[string]string{"tenant.yaml": fmt.Sprintf(`
apiVersion: leasehold.dev/v1alpha1
kind: Tenant
metadata: {name: caller, namespace: flows}
spec: {team: flows, complianceTier: elevated, egress: [{host: "%s"}]}
`, strings.Join(hosts, `"}, {host: "`))})
}

func TestAHostMatchesWhatTheAPISays(t *testing.T) {
	t.Parallel()
	platform := filepath.Join(flows.New(t, flows.Options{CNI: v1alpha1.CNICilium}).Folder, "platform.yaml")
	// With "*." before it, this has the 253 characters that the API allows.
	longest := strings.Repeat("a.", 120) + "example.org"
	policies := policiesOf(t, platform, tenantCalling(t, "api.example.com", "*.vendor.example.com", "*."+longest))
	upstream.Check(t, policies...)

	want := map[string]bool{
		"api.example.com":                  true,
		"API.Example.com":                  true,
		"a.api.example.com":                false,
		"api-example.com":                  false,
		"a.vendor.example.com":             true,
		"a.b.vendor.example.com":           true,
		"_a.b-c.d.vendor.example.com":      true,
		"vendor.example.com":               false,
		"notvendor.example.com":            false,
		"a.vendor.example.com.example.net": false,
		"b." + longest:                     true,
		longest:                            false,
	}
	namespace := policies[0]["metadata"].(object)["namespace"].(string)
	req := request{Policies: policies, Endpoints: map[string]endpoint{"pod": {Namespace: namespace}}}
	address := netip.MustParseAddr("192.0.2.0")
	for host := range want {
		address = address.Next()
		req.Endpoints[host] = endpoint{Host: host, Address: address}
		req.Flows = append(req.Flows, flow{From: "pod", To: host, Protocol: "TCP", Port: 443})
	}
	for i, v := range mustParse(t, req).Verdicts {
		if host := req.Flows[i].To; v.Allowed != want[host] {
			t.Errorf("%s: want allowed to be %t", host, want[host])
		}
	}

	t.Run("CiliumsOwnPatternsAreRefused", func(t *testing.T) {
		for _, host := range []string{"**.example.com", "a*.example.com", "*"} {
			output, err := flows.Leasehold(t, "check", platform, tenantCalling(t, host)).CombinedOutput()
			if err == nil || !strings.Contains(string(output), "spec.egress[0].host") {
				t.Errorf("want the host %q to be refused, got:\n%s", host, output)
			}
		}
	})
}
