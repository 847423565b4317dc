// Package flows is the matrix of network flows on which both real packets and Cilium's policy engine are judged.
//
// It has a fleet, the endpoints in and around it, and a probe for each port between them. The expected verdicts come
// from `leasehold explain`, and never from the policies, so a judge that agrees shows that the policies do what users
// are told.
package flows

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/testenv"
)

// Options choose a matrix.
type Options struct {
	// CNI is the clusters' network plugin. It defaults to standard.
	CNI v1alpha1.CNI
	// Full gives a tenant for each tier in each lifecycle. Without it, each tier and each lifecycle has at least one.
	Full bool
	// NoPackets is for a judge that only computes. The clusters then use Pod Identity, and the endpoints include
	// link-local and metadata addresses, to which no packet may ever be sent.
	NoPackets bool
}

// A Matrix is a fleet, and the probes that show what its tenants can reach.
type Matrix struct {
	// Folder holds Records and Claims as YAML files.
	Folder  string
	Records []*unstructured.Unstructured
	Claims  []*unstructured.Unstructured

	Tenants   []Tenant
	Endpoints []Endpoint
	// Ports are the ports on which every endpoint listens.
	Ports  []Port
	Probes []Probe

	options Options
}

// A Port is a protocol, TCP or UDP, and a number.
type Port struct {
	Protocol string
	Number   int
}

// A Probe is an attempt to connect. From and To are the names of endpoints.
type Probe struct {
	From, To string
	Port     Port
}

func (p Probe) String() string {
	return fmt.Sprintf("%s to %s on %s %d", p.From, p.To, p.Port.Protocol, p.Port.Number)
}

const (
	tcp = "TCP"
	udp = "UDP"
)

// New returns a matrix. It fails the test if `leasehold explain` lists a flow that no probe can show to connect.
func New(tb testing.TB, options Options) *Matrix {
	tb.Helper()
	options.CNI = cmp.Or(options.CNI, v1alpha1.CNIStandard)
	m := &Matrix{Folder: tb.TempDir(), Tenants: tenantsOf(options.Full), options: options}
	m.Records, m.Claims = m.write(tb, "platform.yaml"), m.write(tb, "tenants.yaml")
	for i := range m.Tenants {
		m.explain(tb, &m.Tenants[i])
	}
	m.Endpoints, m.Ports = m.endpoints(), m.ports()
	m.Probes = m.probes()
	for _, e := range m.Endpoints {
		if !options.NoPackets && e.onTheNodesLink() {
			tb.Fatalf("endpoint %s has the address %s, to which no packet may be sent", e.Name, e.Address)
		}
	}
	for _, fault := range m.unexercised() {
		tb.Error(fault)
	}
	return m
}

// Leasehold returns a command that runs the CLI.
func Leasehold(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	program := filepath.Join(testenv.Root(tb), "bin", "leasehold")
	if _, err := os.Stat(program); err != nil {
		testenv.Missing(tb, "bin/leasehold", "run `make build`")
	}
	return exec.CommandContext(tb.Context(), program, args...)
}

// ports returns both ends of every range that a flow lists, and a port of each protocol that none lists.
func (m *Matrix) ports() []Port {
	ports := []Port{{Protocol: tcp, Number: 10250}, {Protocol: udp, Number: 443}}
	for _, t := range m.Tenants {
		for _, f := range t.flows {
			for _, r := range f.PortRanges {
				ports = append(ports, Port{Protocol: r.Protocol, Number: r.From}, Port{Protocol: r.Protocol, Number: r.To})
			}
		}
	}
	slices.SortFunc(ports, func(a, b Port) int { return cmp.Or(cmp.Compare(a.Protocol, b.Protocol), a.Number-b.Number) })
	return slices.Compact(ports)
}

// probes returns a probe for each port between each two endpoints, of which at least one is a tenant's pod.
func (m *Matrix) probes() []Probe {
	var probes []Probe
	for _, from := range m.Endpoints {
		for _, to := range m.Endpoints {
			switch {
			case from.Name == to.Name, m.tenantOf(from) == nil && m.tenantOf(to) == nil:
				continue
			case (from.sibling || to.sibling) && from.Namespace != to.Namespace, from.Host != "":
				continue
			}
			for _, port := range m.Ports {
				probes = append(probes, Probe{From: from.Name, To: to.Name, Port: port})
			}
		}
	}
	return probes
}

// Endpoint returns the endpoint with a name, which must be one of the matrix's.
func (m *Matrix) Endpoint(name string) Endpoint {
	return m.Endpoints[slices.IndexFunc(m.Endpoints, func(e Endpoint) bool { return e.Name == name })]
}

// tenantOf returns the tenant whose pod an endpoint is, or nil.
func (m *Matrix) tenantOf(e Endpoint) *Tenant {
	for i := range m.Tenants {
		if m.Tenants[i].Namespace == e.Namespace {
			return &m.Tenants[i]
		}
	}
	return nil
}
