//go:build conformance

package flows_test

import (
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/conformance/flows"
)

func TestJudgeNamesEachKindOfFault(t *testing.T) {
	m := flows.New(t, flows.Options{})
	t.Logf("%d endpoints, %d ports and %d probes", len(m.Endpoints), len(m.Ports), len(m.Probes))
	probe := func(from, to string) flows.Probe {
		return flows.Probe{From: from, To: to, Port: flows.Port{Protocol: "TCP", Number: 443}}
	}
	everything := []flows.Quirk{{Name: "everything", Covers: func(flows.Probe) bool { return true }}}
	for name, c := range map[string]struct {
		reversed flows.Probe
		quirks   []flows.Quirk
		want     string
	}{
		"Blocked":             {reversed: probe("gateway", "standard-active"), want: "does not connect"},
		"Unlisted":            {reversed: probe("elevated-active", "internet"), want: "explain does not list it"},
		"Stopped":             {reversed: probe("gateway", "hipaa-suspended"), want: "reaches a stopped tenant"},
		"Excused":             {reversed: probe("elevated-active", "internet"), quirks: everything},
		"NeverBetweenTenants": {reversed: probe("standard-active", "virtual"), quirks: everything, want: "connects two tenants"},
		"NeverBlocked":        {reversed: probe("gateway", "standard-active"), quirks: everything, want: "does not connect"},
		"IdleQuirk":           {quirks: everything, want: "explains no result"},
		"AsExplained":         {},
	} {
		t.Run(name, func(t *testing.T) {
			connected := map[flows.Probe]bool{}
			for _, p := range m.Probes {
				connected[p] = m.Expected(p) != (p == c.reversed)
			}
			faults := m.Judge(connected, c.quirks...)
			named := slices.ContainsFunc(faults, func(fault string) bool { return strings.Contains(fault, c.want) })
			if named != (c.want != "") {
				t.Errorf("want the fault %q, got %q", c.want, faults)
			}
		})
	}
	if faults := m.Judge(nil); len(faults) != len(m.Probes) {
		t.Errorf("with no results, want a fault for each of %d probes, got %d", len(m.Probes), len(faults))
	}
}
