package explain

import (
	"cmp"
	"fmt"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/page"
)

// Write lays the explanation out.
func (e *Explanation) Write(p page.Page) {
	p.Title("Tenant " + e.Tenant)
	p.List(e.overview())

	if len(e.Datastores) > 0 {
		p.Heading("Access")
		p.Table(e.accessTable())
	}
	e.writeSharing(p)
	p.Heading("Identities")
	p.List(e.identities())

	p.Heading("Network (all else is denied)")
	flows := [][]string{{"Direction", "For", "Ports", "Peer"}}
	for _, f := range e.Flows {
		flows = append(flows, []string{string(f.Direction), f.Purpose, f.Ports, f.Peer})
	}
	for _, profile := range e.Profiles {
		if profile.AllowsTraffic {
			flows = append(flows, []string{"-", "profile " + profile.Name, "-", "what its network policies allow"})
		}
	}
	p.Table(flows)

	if len(e.Warnings) > 0 {
		p.Heading("Warnings")
		p.List(e.warningItems())
	}

	p.Heading("Controls (they support an audit, and make nobody compliant)")
	p.Table(e.controlTable())

	p.Heading("Picture (Mermaid)")
	p.Code("mermaid", e.Mermaid)
}

func (e *Explanation) overview() []page.Item {
	environment := string(e.Environment.Tier)
	if e.Environment.Production {
		environment += ", production"
	}
	items := []page.Item{
		{Label: "Namespace", Text: e.Namespace + " on cluster " + e.Cluster},
		{Label: "Compliance", Text: string(e.ComplianceTier)},
		{Label: "Environment", Text: environment},
		{Label: "Isolation", Text: fmt.Sprintf("%s mode, %s compute", e.Isolation.Mode, e.Isolation.Compute)},
	}
	if e.Lifecycle != v1alpha1.Active {
		items = append(items, page.Item{Tone: page.Warning, Label: "Lifecycle", Text: string(e.Lifecycle) + ": grants are withdrawn and ingress is closed"})
	}
	if len(e.Hostnames) > 0 {
		items = append(items, page.Item{Label: "Hostnames", Text: strings.Join(e.Hostnames, ", ")})
	}
	items = append(items, e.awsItems()...)
	items = append(items, e.Admission.items()...)
	for _, s := range e.Datastores {
		if s.AwaitsAdoption {
			items = append(items, page.Item{Tone: page.Warning, Label: "Waiting", Text: "store " + s.Name + " needs its entry in the Team's adoptions"})
		}
		items = append(items, s.items()...)
	}
	for _, app := range e.Apps {
		items = append(items, app.item())
	}
	for _, p := range e.Profiles {
		items = append(items, page.Item{Label: "Profile", Text: strings.TrimSuffix(p.Name+": "+strings.Join(p.Objects, ", "), ": ")})
	}
	return items
}

func (e *Explanation) warningItems() []page.Item {
	items := make([]page.Item, len(e.Warnings))
	for i, warning := range e.Warnings {
		items[i] = page.Item{Tone: page.Warning, Label: "warning", Text: warning}
	}
	return items
}

func (e *Explanation) identities() []page.Item {
	items := []page.Item{{Label: "Developers", Text: "group " + e.Developers.Group + " has the role " + e.Developers.Role}}
	for _, w := range e.Workloads {
		text := w.Name + " runs as " + w.RoleARN
		if len(w.Policies) > 0 {
			text += ", with " + strings.Join(w.Policies, ", ")
		}
		items = append(items, page.Item{Label: "Workload", Text: text + w.loginText()})
	}
	if e.LoginJob != nil {
		items = append(items, e.LoginJob.item())
	}
	for _, right := range e.APIRights {
		items = append(items, apiRightItem(right))
	}
	return items
}

// accessTable returns a row for each store and a column for each workload, since a tenant can have more stores than workloads.
func (e *Explanation) accessTable() [][]string {
	rows := [][]string{{"Store", "Kind", "Deletion"}}
	for _, w := range e.Workloads {
		rows[0] = append(rows[0], w.Name)
	}
	for _, s := range e.Datastores {
		row := []string{s.Name, strings.TrimSuffix(string(s.Kind)+", "+s.Variant, ", "), string(s.DeletionPolicy)}
		for _, w := range e.Workloads {
			var levels []string
			for _, a := range w.Access {
				if a.Datastore == s.Name {
					levels = append(levels, describe(a))
				}
			}
			row = append(row, cmp.Or(strings.Join(levels, ", "), "none"))
		}
		rows = append(rows, row)
	}
	return rows
}

func describe(a v1alpha1.Access) string {
	if a.Prefix == "" {
		return string(a.Level)
	}
	return string(a.Level) + " under " + a.Prefix
}

func (e *Explanation) controlTable() [][]string {
	rows := [][]string{{"Control", "Detail"}}
	for _, c := range e.Controls {
		rows = append(rows, []string{string(c.ID), c.Text})
		for _, evidence := range c.Evidence {
			rows = append(rows, []string{"  " + evidence.verdict(), evidence.String()})
		}
		if len(c.Evidence) == 0 {
			rows = append(rows, []string{"  unused", "this tenant has nothing that it applies to"})
		}
	}
	return rows
}

func (e Evidence) verdict() string {
	switch {
	case e.Unmet:
		return "not met"
	case e.Resource == "":
		return "note"
	}
	return "evidence"
}

func (e Evidence) String() string {
	switch {
	case e.Resource == "" && e.Datastore != "":
		return "store " + e.Datastore + ": " + e.Note
	case e.Resource == "":
		return e.Note
	}
	text := e.Resource + " (" + e.Kind + "): " + e.Field + " = " + page.Value(e.Value)
	if e.Unmet {
		text += ", and must be " + e.Expected
	}
	if e.Note != "" {
		text += " (" + e.Note + ")"
	}
	return text
}
