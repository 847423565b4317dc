package flows

import (
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// Expected reports whether a probe should connect: each end that is a tenant's pod must have a flow that covers it.
func (m *Matrix) Expected(p Probe) bool {
	from, to := m.Endpoint(p.From), m.Endpoint(p.To)
	return m.lets(egress, from, to, p.Port) && m.lets(ingress, to, from, p.Port)
}

func (m *Matrix) lets(direction string, pod, peer Endpoint, port Port) bool {
	t := m.tenantOf(pod)
	return t == nil || slices.ContainsFunc(t.flows, func(f flow) bool {
		return f.Direction == direction && f.covers(pod, peer, port, m.options.CNI)
	})
}

// BetweenTenants reports whether a probe goes from one tenant to another.
func (m *Matrix) BetweenTenants(p Probe) bool {
	from, to := m.tenantOf(m.Endpoint(p.From)), m.tenantOf(m.Endpoint(p.To))
	return from != nil && to != nil && from != to
}

// ToStoppedTenant reports whether a probe goes to a tenant that is suspended or decommissioning.
func (m *Matrix) ToStoppedTenant(p Probe) bool {
	to := m.tenantOf(m.Endpoint(p.To))
	return to != nil && to.Lifecycle != v1alpha1.Active
}

// A Quirk is a known way in which a network plugin lets through more than the policies allow. No quirk excuses a flow
// between two tenants.
type Quirk struct {
	Name   string
	Covers func(Probe) bool
}

// Judge returns what is wrong with the results of the probes. A quirk that excuses nothing is wrong too, so that a
// test names only the quirks that exist.
func (m *Matrix) Judge(connected map[Probe]bool, quirks ...Quirk) []string {
	var faults []string
	used := make([]bool, len(quirks))
	for _, p := range m.Probes {
		connects, tried := connected[p]
		expected, fault := m.Expected(p), ""
		quirk := slices.IndexFunc(quirks, func(q Quirk) bool { return q.Covers(p) })
		switch {
		case !tried:
			fault = "was not tried"
		case !connects && expected:
			fault = "does not connect, though explain lists it"
		case !connects:
		case m.BetweenTenants(p):
			fault = "connects two tenants"
		case !expected && quirk >= 0:
			used[quirk] = true
		case m.ToStoppedTenant(p):
			fault = "reaches a stopped tenant"
		case !expected:
			fault = "connects, though explain does not list it"
		}
		if fault != "" {
			faults = append(faults, p.String()+" "+fault)
		}
	}
	for i, q := range quirks {
		if !used[i] {
			faults = append(faults, fmt.Sprintf("the quirk %q explains no result", q.Name))
		}
	}
	return faults
}

// unexercised returns a fault for each listed flow, and each of its port ranges, for which no probe should connect.
func (m *Matrix) unexercised() []string {
	connecting := slices.DeleteFunc(slices.Clone(m.Probes), func(p Probe) bool { return !m.Expected(p) })
	var faults []string
	for _, t := range m.Tenants {
		for _, listed := range t.flows {
			for _, f := range listed.parts() {
				if !slices.ContainsFunc(connecting, func(p Probe) bool { return m.exercises(p, t, f) }) {
					faults = append(faults, fmt.Sprintf("no probe can show the %s of %s for %s (%s, ports %v); add an endpoint, or stop listing the flow",
						f.Direction, t.Name, f.Purpose, f.Peer, f.PortRanges))
				}
			}
		}
	}
	return faults
}

// parts splits a flow into one for each of its port ranges.
func (f flow) parts() []flow {
	if len(f.PortRanges) == 0 {
		return []flow{f}
	}
	parts := make([]flow, len(f.PortRanges))
	for i, r := range f.PortRanges {
		parts[i] = f
		parts[i].PortRanges = []portRange{r}
	}
	return parts
}

func (m *Matrix) exercises(p Probe, t Tenant, f flow) bool {
	pod, peer := p.From, p.To
	if f.Direction == ingress {
		pod, peer = peer, pod
	}
	own := m.Endpoint(pod)
	return own.Namespace == t.Namespace && f.covers(own, m.Endpoint(peer), p.Port, m.options.CNI)
}
