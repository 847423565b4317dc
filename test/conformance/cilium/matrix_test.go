//go:build conformance

package cilium

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

func onCilium(t *testing.T) *flows.Matrix {
	t.Helper()
	return flows.New(t, flows.Options{CNI: v1alpha1.CNICilium, Full: full(), NoPackets: true})
}

// ownNode is the one way in which Cilium lets through more than `leasehold explain` lists.
var ownNode = flows.Quirk{
	Name:   "a pod's own node always reaches it, for the kubelet's probes",
	Covers: func(p flows.Probe) bool { return p.From == "own-node" },
}

func report(t *testing.T, faults []string) {
	t.Helper()
	if len(faults) > 0 {
		t.Errorf("%d faults, which start with:\n%s", len(faults), strings.Join(faults[:min(len(faults), 40)], "\n"))
	}
}

func TestCiliumAllowsExactlyWhatExplainLists(t *testing.T) {
	t.Parallel()
	m := onCilium(t)
	policies := policiesOf(t, m.Folder)
	upstream.Check(t, policies...)
	report(t, m.Judge(connecting(t, m, policies, m.Probes), ownNode))
	t.Logf("Cilium judged %d probes under %d policies.", len(m.Probes), len(policies))

	t.Run("AndFailsWithoutThePolicies", func(t *testing.T) {
		unguarded := connecting(t, m, nil, m.Probes)
		for _, p := range m.Probes {
			if !unguarded[p] {
				t.Fatalf("%s is denied with no policy, so its denial shows nothing", p)
			}
		}
		if !slices.ContainsFunc(m.Judge(unguarded, ownNode), func(fault string) bool { return strings.Contains(fault, "two tenants") }) {
			t.Error("the matrix finds no flow between tenants that have no policy")
		}
	})
}

// A difference is a documented way in which a Cilium cluster's verdicts are not those of a cluster without Cilium.
type difference struct {
	name string
	// onCilium is the verdict there.
	onCilium bool
	covers   func(from, to flows.Endpoint, port int) bool
}

var differences = []difference{
	{
		name: "an egress rule for the VPC's range reaches none of the platform's pods",
		covers: func(_, to flows.Endpoint, port int) bool {
			return to.IsPod() && !strings.HasPrefix(to.Namespace, "team-") && port != 53
		},
	},
	{
		name: "the API server is an entity, and not the ranges that may hold it",
		covers: func(from, to flows.Endpoint, port int) bool {
			mayHoldIt := strings.HasPrefix(to.Name, "api-service") || (to.InVPC() && from.Name == "virtual-control-plane")
			return mayHoldIt && to.Name != "api-server" && (port == 443 || port == 6443)
		},
	},
	{
		name: "an egress allow-list has AWS's host names, and not the VPC's endpoints",
		covers: func(from, to flows.Endpoint, port int) bool {
			return from.Name == "elevated-active" && to.Name == "vpc-endpoint" && port == 443
		},
	},
	{
		name: "ingress from 0.0.0.0/0 includes private addresses that are not pods", onCilium: true,
		covers: func(from, to flows.Endpoint, port int) bool {
			return from.Address.IsPrivate() && to.Name == "standard-active" && port == 443
		},
	},
}

// Real packets are judged on the matrix of a cluster without Cilium. This holds Cilium to that matrix's verdicts.
func TestCiliumGivesTheVerdictsOfRealPackets(t *testing.T) {
	t.Parallel()
	packets := flows.New(t, flows.Options{CNI: v1alpha1.CNIStandard, Full: full()})
	cilium := flows.New(t, flows.Options{CNI: v1alpha1.CNICilium, Full: full()})
	allowed := connecting(t, cilium, policiesOf(t, cilium.Folder), packets.Probes)

	var faults []string
	seen := make([]int, len(differences))
	for _, p := range packets.Probes {
		named := slices.IndexFunc(differences, func(d difference) bool {
			return d.onCilium == allowed[p] && d.covers(packets.Endpoint(p.From), packets.Endpoint(p.To), p.Port.Number)
		})
		switch {
		case allowed[p] == packets.Expected(p):
		case named < 0:
			faults = append(faults, fmt.Sprintf("%s: allowed is %t only on Cilium", p, allowed[p]))
		default:
			seen[named]++
		}
	}
	for i, d := range differences {
		t.Logf("%d of %d probes differ because on Cilium %s.", seen[i], len(packets.Probes), d.name)
		if seen[i] == 0 {
			faults = append(faults, "no probe shows that "+d.name)
		}
	}
	report(t, faults)
}

func TestCiliumParsesEveryPolicyOfTheExamples(t *testing.T) {
	t.Parallel()
	examples := filepath.Join(testenv.Root(t), "examples")
	platforms, _ := filepath.Glob(filepath.Join(examples, "*", "platform"))
	trees, _ := filepath.Glob(filepath.Join(examples, "kustomize", "overlays", "*"))
	if len(platforms) == 0 || len(trees) == 0 {
		t.Fatalf("cannot find the examples in %s", examples)
	}
	for _, platform := range platforms {
		trees = append(trees, filepath.Dir(platform))
	}
	policies := policiesOf(t, filepath.Join(examples, "sandbox"), filepath.Join(examples, "single-cluster", "platform"))
	for _, tree := range trees {
		policies = append(policies, policiesOf(t, tree)...)
	}
	upstream.Check(t, policies...)
	mustParse(t, request{Policies: policies})
}
