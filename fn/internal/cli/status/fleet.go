// Package status reports on the export of a hub: what is not Ready, what is retained, which adoptions would take it all back, and what blocks a rollback.
package status

import (
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/cli/state"
)

// A Fleet is every tenant of a hub.
type Fleet struct {
	// Ready counts the tenants whose state is Ready.
	Ready   int       `json:"ready"`
	Tenants []*Tenant `json:"tenants"`
	// Records are those in the export that are not Ready.
	Records []*Record `json:"records"`
}

// A Tenant is the state of one XTenant.
type Tenant struct {
	Name            string                   `json:"name"`
	XTenant         string                   `json:"xtenant"`
	Cluster         string                   `json:"cluster,omitempty"`
	ComplianceTier  v1alpha1.ComplianceTier  `json:"complianceTier,omitempty"`
	EnvironmentTier v1alpha1.EnvironmentTier `json:"environmentTier,omitempty"`
	Lifecycle       v1alpha1.Lifecycle       `json:"lifecycle,omitempty"`
	// State is the type of its first finding that is not about a store or another tenant, or Ready if it has none.
	State    Type      `json:"state"`
	Findings []Finding `json:"findings,omitempty"`
}

// A Record is a Team, TenantCluster or TenantProfile.
type Record struct {
	Kind     string    `json:"kind"`
	Name     string    `json:"name"`
	Findings []Finding `json:"findings"`
}

// FleetOf returns the state of each tenant in an export.
func FleetOf(export *state.Export) *Fleet {
	fleet := &Fleet{Tenants: []*Tenant{}, Records: []*Record{}}
	for _, exported := range export.Tenants {
		t := describe(exported)
		fleet.Tenants = append(fleet.Tenants, t)
		if t.State == Ready {
			fleet.Ready++
		}
	}
	for _, o := range export.Records {
		var found findings
		found.ofObject(o)
		found.ofCreation(o)
		found.unready(o)
		if len(found) > 0 {
			fleet.Records = append(fleet.Records, &Record{Kind: o.Kind, Name: o.Metadata.Name, Findings: found})
		}
	}
	return fleet
}

func describe(exported *state.Tenant) *Tenant {
	spec := exported.Declaration.Spec
	if exported.Status.Accepted != nil {
		spec = &exported.Status.Accepted.Spec
	}
	var found findings
	found.ofTenant(exported)
	t := &Tenant{
		Name: exported.ID(), XTenant: exported.Metadata.Name, State: Ready,
		Cluster: spec.Cluster, ComplianceTier: spec.ComplianceTier, EnvironmentTier: spec.Environment.Tier, Lifecycle: spec.Lifecycle,
	}
	if len(found) > 0 {
		t.State = found[0].Type
	}
	found.ofStores(exported)
	found.ofShares(exported)
	t.Findings = found
	return t
}

// Write lays the fleet out: a table of every tenant, and then the findings of each object that has any.
func (f *Fleet) Write(out page.Page) {
	out.Title(fmt.Sprintf("Status: %d of %s ready", f.Ready, page.Count(len(f.Tenants), "tenant")))
	if len(f.Tenants) == 0 {
		return
	}
	rows := [][]string{{"Tenant", "State", "Cluster", "Compliance", "Environment", "Lifecycle"}}
	for _, t := range f.Tenants {
		rows = append(rows, []string{t.Name, string(t.State), t.Cluster, string(t.ComplianceTier), string(t.EnvironmentTier), string(t.Lifecycle)})
	}
	out.Table(rows)
	for _, r := range f.Records {
		writeFindings(out, r.Kind+" "+r.Name, r.Findings)
	}
	for _, ready := range []bool{false, true} {
		for _, t := range f.Tenants {
			if (t.State == Ready) == ready {
				writeFindings(out, "Tenant "+t.Name+" ("+string(t.State)+")", t.Findings)
			}
		}
	}
}

func writeFindings(out page.Page, heading string, found []Finding) {
	if len(found) == 0 {
		return
	}
	items := make([]page.Item, len(found))
	for i, finding := range found {
		items[i] = page.Item{Tone: page.Warning, Label: string(finding.Type), Text: finding.Detail}
		if slices.Contains([]Type{Duplicate, Refused, Stalled, Failed}, finding.Type) {
			items[i].Tone = page.Danger
		}
	}
	out.Heading(heading)
	out.List(items)
}

// notesOnDoubts returns a note for each tenant whose status is missing or may be out of date.
func notesOnDoubts(export *state.Export) []string {
	notes := []string{}
	for _, t := range export.Tenants {
		if doubt := t.Doubt(); doubt != "" {
			notes = append(notes, "Tenant "+t.ID()+" "+doubt+", so this may not be all that it has.")
		}
	}
	return notes
}

func writeNotes(out page.Page, notes []string) {
	for _, note := range notes {
		out.Paragraph(page.Warning, note)
	}
}
