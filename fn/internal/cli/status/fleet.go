// Package status reports on the export of a hub: what is not Ready, what is retained, which adoptions would take it all back, and what blocks a rollback.
package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/cli/state"
	"leasehold.dev/leasehold/fn/internal/pipeline/report"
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

// A Finding is one thing that an operator should know about an object.
type Finding struct {
	Type   Type   `json:"type"`
	Detail string `json:"detail"`
}

// A Type is a sort of finding.
type Type string

// The sorts of finding. The last six are about a store or about another tenant, and leave a tenant Ready.
const (
	Ready      Type = "ready"
	Deleting   Type = "deleting"
	Duplicate  Type = "duplicate"
	Paused     Type = "paused"
	Refused    Type = "refused"
	Stalled    Type = "stalled"
	NoStatus   Type = "no-status"
	Behind     Type = "behind"
	Failed     Type = "failed"
	Waiting    Type = "waiting"
	Withdrawn  Type = "withdrawn"
	Unlisted   Type = "unlisted"
	Armed      Type = "armed"
	Destroying Type = "destroying"
	Grant      Type = "grant"
	Use        Type = "use"
)

type findings []Finding

func (f *findings) add(t Type, format string, args ...any) {
	*f = append(*f, Finding{Type: t, Detail: fmt.Sprintf(format, args...)})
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

// ofObject adds what Crossplane and the function say about any object as a whole.
func (f *findings) ofObject(o *state.Object) {
	if since := o.Metadata.DeletionTimestamp; since != "" {
		f.add(Deleting, "since %s", since)
	}
	if o.Paused() {
		f.add(Paused, "the %s has the annotation crossplane.io/paused, so nothing is repaired and no edit arrives; run `leasehold plan --state` before you remove it", o.Kind)
	}
	accepted, failure := o.Condition(v1alpha1.ConditionAccepted), o.SyncError()
	if accepted.False() {
		for line := range strings.Lines(accepted.Why()) {
			f.add(Refused, "%s", strings.TrimSpace(line))
		}
	}
	switch {
	case failure == "" || (accepted.False() && strings.Contains(failure, accepted.Why())):
	case o.Condition(state.ConditionReady).Status == "True":
		f.add(Stalled, "Ready is True, but that is from before Crossplane's last pass, which failed: %s", failure)
	default:
		f.add(Stalled, "Crossplane's last pass failed: %s", failure)
	}
}

// unready adds the Ready condition, if it is not True and nothing else has explained that.
func (f *findings) unready(o *state.Object) {
	if ready := o.Condition(state.ConditionReady); len(*f) == 0 && ready.Status != "True" {
		f.add(Waiting, "Ready is %s: %s", cmp.Or(ready.Status, "not set"), ready.Why())
	}
}

// ofCreation adds the step that a created cluster is on, unless it is at rest.
func (f *findings) ofCreation(o *state.Object) {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(o.Value, append([]string{"status"}, path...)...)
		return value
	}
	if phase := text("creation", "phase"); phase != "" && phase != string(v1alpha1.ClusterReady) {
		f.add(Waiting, "%s: %s", phase, cmp.Or(text("message"), "step "+text("creation", "step")))
	}
}

func (f *findings) ofTenant(t *state.Tenant) {
	if t.Twin != "" {
		f.add(Duplicate, "XTenants %s and %s have the same claim; delete neither, since that can delete the namespace and armed stores, and follow the manual's page on recovery", t.Metadata.Name, t.Twin)
	}
	f.ofObject(t.Object)
	if t.Claim.Paused() {
		f.add(Paused, "the claim has the annotation crossplane.io/paused, so its edits do not arrive; run `leasehold plan --state` before you remove it")
	} else if t.Claim != nil && t.Claim.SyncError() != "" && t.SyncError() == "" {
		f.add(Stalled, "the claim's edits do not arrive: %s", t.Claim.SyncError())
	}
	switch behind := t.Behind(); {
	case t.Status.Accepted == nil && !t.NeverRan():
		f.add(NoStatus, "it is new, or was restored without its status; do not delete it, and check that Crossplane and the function run")
	case behind != "" && t.SyncError() == "":
		f.add(Behind, "%s", behind)
	}
	for _, conditionType := range []string{v1alpha1.ConditionIsolated, v1alpha1.ConditionDatastoresReady, v1alpha1.ConditionWorkloadsReady} {
		switch c := t.Condition(conditionType); {
		case !c.False():
		case c.Reason == report.ReasonWaiting:
			f.add(Waiting, "%s: %s", conditionType, c.Why())
		default:
			f.add(Failed, "%s: %s", conditionType, c.Why())
		}
	}
	f.unready(t.Object)
}

func (f *findings) ofStores(t *state.Tenant) {
	for _, s := range t.Status.Datastores {
		switch {
		case s.Armed:
			f.add(Armed, "store %s: removing its entry or the tenant destroys %s", s.Name, cmp.Or(s.ExternalName, "it"))
		case s.Adoption == v1alpha1.AdoptionWithdrawn:
			f.add(Withdrawn, "store %s: Team %s no longer lists its adoption, so the tenant cannot reach %s", s.Name, t.Team(), s.ExternalName)
		case s.Adoption == v1alpha1.AdoptionUnlisted:
			f.add(Unlisted, "store %s: Team %s does not list the adoption of %s, so another hub would not find it; --adoptions prints the entry, or names the other tenant that holds the store", s.Name, t.Team(), s.ExternalName)
		}
	}
	for _, s := range t.Status.Destroying {
		f.add(Destroying, "store %s: %s is still in AWS: %s", s.Name, s.ExternalName, cmp.Or(s.Error, "its deletion is under way"))
	}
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
