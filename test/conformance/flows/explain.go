package flows

import (
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/testenv"
)

// A flow is one entry of the flows that `leasehold explain` lists.
type flow struct {
	Direction string `json:"direction"`
	Purpose   string `json:"purpose"`
	// Peer is Remote in words.
	Peer   string `json:"peer"`
	Remote remote `json:"remote"`
	// PortRanges is empty for every port and protocol.
	PortRanges []portRange `json:"portRanges"`
	// PodLabels limits the flow to some of the tenant's pods.
	PodLabels map[string]string `json:"podLabels"`
}

const (
	ingress = "ingress"
	egress  = "egress"
)

type remote struct {
	Namespace string            `json:"namespace"`
	PodLabels map[string]string `json:"podLabels"`
	CIDR      netip.Prefix      `json:"cidr"`
	Except    []netip.Prefix    `json:"except"`
	Host      string            `json:"host"`
	Entities  []string          `json:"entities"`
}

type portRange struct {
	Protocol string `json:"protocol"`
	From     int    `json:"from"`
	To       int    `json:"to"`
}

// scraping is what the fleet's profile "metrics" allows. An explanation names a profile, and does not list its flows.
var scraping = flow{
	Direction: ingress, Purpose: "the profile metrics", Peer: "namespace monitoring",
	Remote: remote{Namespace: "monitoring"}, PortRanges: []portRange{{Protocol: tcp, From: 9090, To: 9090}},
}

// explain fills in a tenant's namespace and flows.
func (m *Matrix) explain(tb testing.TB, t *Tenant) {
	tb.Helper()
	var explanation struct {
		Namespace string `json:"namespace"`
		Flows     []flow `json:"flows"`
		Profiles  []struct {
			Name string `json:"name"`
		} `json:"profiles"`
	}
	output := testenv.Output(tb, Leasehold(tb, "explain", "--tenant", Team+"/"+t.Name, "--output", "json", m.Folder))
	if err := json.Unmarshal(output, &explanation); err != nil {
		tb.Fatalf("cannot read the explanation of %s: %v", t.Name, err)
	}
	t.Namespace, t.flows = explanation.Namespace, explanation.Flows
	for _, profile := range explanation.Profiles {
		if profile.Name == "metrics" && t.Lifecycle == v1alpha1.Active {
			t.flows = append(t.flows, scraping)
		}
	}
}

// covers reports whether the flow is for one of the tenant's pods, with a peer, on a port.
func (f flow) covers(pod, peer Endpoint, port Port, cni v1alpha1.CNI) bool {
	onPort := len(f.PortRanges) == 0 || slices.ContainsFunc(f.PortRanges, func(r portRange) bool { return r.has(port) })
	return onPort && hasLabels(pod, f.PodLabels) && f.Remote.includes(peer, cni)
}

func (r portRange) has(port Port) bool {
	return r.Protocol == port.Protocol && r.From <= port.Number && port.Number <= r.To
}

func (r remote) includes(e Endpoint, cni v1alpha1.CNI) bool {
	switch {
	case r.Namespace != "":
		return r.Namespace == e.Namespace && hasLabels(e, r.PodLabels)
	case strings.HasPrefix(r.Host, "*."):
		return strings.HasSuffix(e.Host, r.Host[1:])
	case r.Host != "":
		return r.Host == e.Host
	case len(r.Entities) > 0:
		return slices.Contains(r.Entities, e.Entity)
	case e.IsPod():
		// Cilium knows a pod by its labels alone, so there a range never includes one.
		return cni != v1alpha1.CNICilium && r.hasAddress(PodRange.Addr())
	}
	return r.hasAddress(e.Address)
}

func (r remote) hasAddress(address netip.Addr) bool {
	return r.CIDR.Contains(address) && !slices.ContainsFunc(r.Except, func(p netip.Prefix) bool { return p.Contains(address) })
}

func hasLabels(e Endpoint, wanted map[string]string) bool {
	return labels.SelectorFromSet(wanted).Matches(labels.Set(e.Labels))
}
