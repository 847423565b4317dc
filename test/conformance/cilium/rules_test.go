//go:build conformance

package cilium

import (
	"strconv"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/testenv"
)

// expectVerdicts checks flows that are written as "from to port", on TCP. They do not depend on `leasehold explain`.
func expectVerdicts(t *testing.T, m *flows.Matrix, policies []object, want map[string]bool) {
	t.Helper()
	var probes []flows.Probe
	var texts []string
	for text := range want {
		words := strings.Fields(text)
		port, err := strconv.Atoi(words[2])
		if err != nil {
			t.Fatal(err)
		}
		probes = append(probes, flows.Probe{From: words[0], To: words[1], Port: flows.Port{Protocol: "TCP", Number: port}})
		texts = append(texts, text)
	}
	allowed := connecting(t, m, policies, probes)
	for i, text := range texts {
		if allowed[probes[i]] != want[text] {
			t.Errorf("%s: want allowed to be %t", probes[i], want[text])
		}
	}
}

// openProfile allows everything in both directions, and denies mail.
const openProfile = `
apiVersion: leasehold.dev/v1alpha1
kind: TenantProfile
metadata: {name: open}
spec:
  selector:
    matchExpressions: [{key: leasehold.dev/compliance-tier, operator: In, values: [standard, hipaa]}]
  resources:
    - apiVersion: cilium.io/v2
      kind: CiliumNetworkPolicy
      metadata: {name: open}
      spec:
        endpointSelector: {}
        ingress: [{fromEntities: [all]}]
        egress: [{toEntities: [all]}]
        egressDeny: [{toEntities: [world], toPorts: [{ports: [{port: "25", protocol: TCP}]}]}]
`

func TestCiliumHoldsTheDocumentedRules(t *testing.T) {
	t.Parallel()
	m := onCilium(t)
	policies := policiesOf(t, m.Folder)
	for name, want := range map[string]map[string]bool{
		"HostNames": {
			"elevated-active api.example.com 443":             true,
			"elevated-active api.example.com 8080":            false,
			"elevated-active sqs.us-east-1.amazonaws.com 443": true,
			"hipaa-suspended api.example.com 443":             false,
		},
		"Nodes": {
			"cilium-gateway standard-active 8080":  true,
			"other-node standard-active 8080":      true,
			"cilium-gateway hipaa-suspended 8080":  false,
			"other-node hipaa-suspended 8080":      false,
			"standard-active own-node 10250":       false,
			"standard-active other-node 10250":     false,
			"virtual-control-plane api-server 443": true,
			"virtual api-server 443":               false,
			"elevated-active api-server 443":       false,
		},
		// The agent's address is the node's own, so Cilium knows it as the entity host.
		"PodIdentityAgent": {
			"elevated-active own-node 80":     true,
			"elevated-active pod-identity 80": true,
			"elevated-active other-node 80":   false,
			"virtual own-node 80":             false,
		},
		"Metadata": {
			"standard-active metadata 80":    false,
			"standard-active metadata-v6 80": false,
		},
	} {
		t.Run(name, func(t *testing.T) { expectVerdicts(t, m, policies, want) })
	}

	// Cilium learns a host name's addresses only from the lookups that its proxy sees.
	t.Run("LookupsAreWatched", func(t *testing.T) {
		var lookups []flows.Probe
		for _, p := range m.Probes {
			if p.From == "elevated-active" && p.Port.Number == 53 && !strings.HasPrefix(p.To, p.From) && m.Expected(p) {
				lookups = append(lookups, p)
			}
		}
		if len(lookups) == 0 {
			t.Fatal("the tenant reaches no name server")
		}
		for i, v := range verdicts(t, m, policies, lookups...) {
			if !v.Proxied {
				t.Errorf("%s does not go through Cilium's proxy", lookups[i])
			}
		}
	})

	t.Run("UnderAProfileThatAllowsEverything", func(t *testing.T) {
		profile := testenv.WriteTree(t, map[string]string{"open.yaml": openProfile})
		expectVerdicts(t, m, policiesOf(t, m.Folder, profile), map[string]bool{
			"standard-active peered 80":      true,
			"standard-active internet 25":    false,
			"standard-active metadata 80":    false,
			"standard-active metadata-v6 80": false,
			"internet virtual 8080":          true,
			"internet hipaa-suspended 8080":  false,
			"hipaa-suspended internet 8080":  true,
			"hipaa-suspended internet 25":    false,
		})
	})
}
