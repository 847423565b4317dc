//go:build conformance

package cilium

import (
	"bytes"
	"encoding/json"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/testenv"
)

type object = map[string]any

func full() bool { return os.Getenv("LEASEHOLD_FULL") != "" }

// A request is the input of the program in test/tools/cilium, and a response is its output.
type request struct {
	Policies  []object            `json:"policies"`
	Endpoints map[string]endpoint `json:"endpoints"`
	Flows     []flow              `json:"flows"`
}

type endpoint struct {
	Namespace       string            `json:"namespace"`
	Labels          map[string]string `json:"labels"`
	NamespaceLabels map[string]string `json:"namespaceLabels"`
	Address         netip.Addr        `json:"address"`
	Host            string            `json:"host"`
	Entity          string            `json:"entity"`
}

type flow struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Protocol string `json:"protocol"`
	Port     int    `json:"port"`
}

type response struct {
	Refusals []string  `json:"refusals"`
	Verdicts []verdict `json:"verdicts"`
}

type verdict struct {
	Allowed bool `json:"allowed"`
	Proxied bool `json:"proxied"`
}

func ask(t *testing.T, req request) response {
	t.Helper()
	program := filepath.Join(testenv.Root(t), ".cache", "bin", "cilium-policy")
	if _, err := os.Stat(program); err != nil {
		testenv.Missing(t, "Cilium's policy engine", "run `make cilium-programs`")
	}
	input, err := json.Marshal(req)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Stdin = bytes.NewReader(input)
	var resp response
	if err := json.Unmarshal(testenv.Output(t, cmd), &resp); err != nil {
		t.Fatal(err)
	}
	return resp
}

// mustParse asks the engine, and fails the test if Cilium refuses one of the policies.
func mustParse(t *testing.T, req request) response {
	t.Helper()
	resp := ask(t, req)
	for i, refusal := range resp.Refusals {
		if refusal != "" {
			t.Errorf("Cilium drops %v: %s", req.Policies[i]["metadata"], refusal)
		}
	}
	return resp
}

// verdicts returns Cilium's verdict on each of some probes between a matrix's endpoints.
func verdicts(t *testing.T, m *flows.Matrix, policies []object, probes ...flows.Probe) []verdict {
	t.Helper()
	return mustParse(t, requestFor(m.Endpoints, policies, probes)).Verdicts
}

func requestFor(endpoints []flows.Endpoint, policies []object, probes []flows.Probe) request {
	req := request{Policies: policies, Endpoints: map[string]endpoint{}}
	for _, e := range endpoints {
		req.Endpoints[e.Name] = endpoint{Namespace: e.Namespace, Labels: e.Labels, Address: e.Address, Host: e.Host, Entity: e.Entity}
	}
	for _, p := range probes {
		req.Flows = append(req.Flows, flow{From: p.From, To: p.To, Protocol: p.Port.Protocol, Port: p.Port.Number})
	}
	return req
}

// connecting returns whether Cilium allows each of some probes.
func connecting(t *testing.T, m *flows.Matrix, policies []object, probes []flows.Probe) map[flows.Probe]bool {
	t.Helper()
	allowed := map[flows.Probe]bool{}
	for i, v := range verdicts(t, m, policies, probes...) {
		allowed[probes[i]] = v.Allowed
	}
	return allowed
}

// policiesOf returns the network policies that some files compose, on every cluster.
func policiesOf(t *testing.T, paths ...string) []object {
	t.Helper()
	return policiesIn(t, rendered(t, paths...))
}

// rendered returns the objects that some files compose, on every cluster.
func rendered(t *testing.T, paths ...string) []object {
	t.Helper()
	composed, err := manifests.Parse(testenv.Output(t, flows.Leasehold(t, append([]string{"render"}, paths...)...)))
	if err != nil {
		t.Fatal(err)
	}
	var objects []object
	for _, u := range composed {
		o := u.Object
		if u.GetKind() == "Object" {
			o, _, _ = unstructured.NestedMap(o, "spec", "forProvider", "manifest")
		}
		objects = append(objects, o)
	}
	return objects
}

func policiesIn(t *testing.T, objects []object) []object {
	t.Helper()
	var policies []object
	for _, o := range objects {
		if o["kind"] == "NetworkPolicy" || o["kind"] == "CiliumNetworkPolicy" {
			policies = append(policies, o)
		}
	}
	if len(policies) == 0 {
		t.Fatalf("none of %d objects is a network policy", len(objects))
	}
	return policies
}
