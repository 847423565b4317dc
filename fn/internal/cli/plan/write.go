package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/page"
)

// Write lays the plan out, with the summary first and then the changes that most need review.
func (p *Plan) Write(out page.Page) {
	const costRows = 50
	p.writeHeadline(out)
	for _, note := range p.Notes {
		out.Paragraph(page.Warning, note)
	}
	writeFindings(out, "Refused", page.Danger, "refused", p.Problems)
	writeFindings(out, "Warnings", page.Warning, "warning", p.Warnings)
	writeTenants(out, p.Tenants)
	for _, r := range p.Records {
		r.write(out)
	}
	p.Cost.WriteChange(out, costRows)
}

// writeHeadline adds the summary, and counts the data that is at risk.
func (p *Plan) writeHeadline(out page.Page) {
	out.Title("Plan: " + p.summary())
	if risks := p.risks(); len(risks) > 0 {
		out.Paragraph(page.Danger, "Data at risk: "+strings.Join(risks, ", ")+".")
	}
	if p.Incomplete {
		out.Paragraph(page.Danger, "This plan is incomplete: the change may do more than it shows, and may put data at risk.")
	}
}

// writeFindings adds a section that lists problems or warnings, if there are any.
func writeFindings(out page.Page, heading string, tone page.Tone, label string, findings []load.Problem) {
	if len(findings) == 0 {
		return
	}
	out.Heading(heading)
	out.List(findingItems(tone, label, findings))
}

func (p *Plan) summary() string {
	var parts []string
	for _, action := range []Action{Create, Update, Delete, Refuse} {
		if n := count(p.Tenants, func(t *Tenant) bool { return t.Action == action }); n > 0 {
			parts = append(parts, page.Count(n, "tenant")+" "+string(action))
		}
	}
	if len(p.Records) > 0 {
		parts = append(parts, page.Count(len(p.Records), "platform record")+" edited")
	}
	if len(p.Problems) > 0 {
		parts = append(parts, page.Count(len(p.Problems), "problem"))
	}
	if p.Incomplete {
		parts = slices.Insert(parts, 0, "incomplete")
	}
	summary := cmp.Or(strings.Join(parts, ", "), "no changes")
	if len(p.Warnings) > 0 {
		summary += ", " + page.Count(len(p.Warnings), "warning")
	}
	return summary
}

func (p *Plan) risks() []string {
	risks := clusterRisks(p.Records)
	for _, risk := range []struct {
		of         Type
		possible   bool
		noun, what string
	}{
		{of: Destroyed, noun: "store", what: "destroyed"},
		{of: Destroyed, possible: true, noun: "store", what: "possibly destroyed"},
		{of: Moved, noun: "store", what: "moved"},
		{of: Orphaned, noun: "store", what: "orphaned"},
		{of: Expiry, noun: "expiry setting", what: "brought forward"},
		{of: Deleted, noun: "namespace", what: "deleted"},
	} {
		n := 0
		for _, t := range p.Tenants {
			n += count(t.Changes, func(c Change) bool { return c.Type == risk.of && c.Possible == risk.possible })
		}
		if n > 0 {
			risks = append(risks, page.Count(n, risk.noun)+" "+risk.what)
		}
	}
	return risks
}

// writeTenants writes a section for each changed tenant. Tenants with the same changes share
// one section, as often happens after an edit to a record.
func writeTenants(out page.Page, tenants []*Tenant) {
	sectionKey := func(t *Tenant) string {
		return fmt.Sprint(t.Hub, t.Action, t.ReachedBy, t.ReachedByTenants, asJSON(t.Changes))
	}
	names := map[string][]string{}
	for _, t := range tenants {
		names[sectionKey(t)] = append(names[sectionKey(t)], t.Name)
	}
	for _, t := range worstFirst(tenants, (*Tenant).tone) {
		if alike := names[sectionKey(t)]; len(t.Changes) > 0 && alike[0] == t.Name {
			t.write(out, alike)
		}
	}
}

func (t *Tenant) write(out page.Page, alike []string) {
	who, how := "Tenant "+t.Name, string(t.Action)
	through := slices.Clone(t.ReachedBy)
	for _, name := range t.ReachedByTenants {
		through = append(through, "Tenant "+name)
	}
	if len(through) > 0 {
		how += ", through " + strings.Join(through, ", ")
	}
	var items []page.Item
	if len(alike) > 1 {
		who = page.Count(len(alike), "tenant")
		items = append(items, page.Item{Label: "tenants", Text: strings.Join(alike, ", ")})
	}
	for _, c := range worstFirst(t.Changes, Change.tone) {
		items = append(items, c.item())
	}
	out.Heading(who + onHub(t.Hub) + " (" + how + ")")
	out.List(items)
}

func (r *Record) write(out page.Page) {
	out.Heading(r.String() + onHub(r.Hub) + " (" + string(r.Action) + ")")
	var items []page.Item
	for _, c := range worstFirst(r.Effects, Change.tone) {
		items = append(items, c.item())
	}
	for _, change := range r.Changes {
		items = append(items, page.Item{Label: string(Changed), Text: change})
	}
	if len(r.Reaches) > 0 || r.Action != Create {
		items = append(items, page.Item{Label: "reaches", Text: cmp.Or(strings.Join(r.Reaches, ", "), "no running tenant")})
	}
	out.List(items)
}

func (c Change) item() page.Item {
	text := c.Subject + ": " + c.Detail
	if c.Waits {
		text += " (on resuming)"
	}
	return page.Item{Tone: c.tone(), Label: string(c.Type), Text: text}
}

func (c Change) tone() page.Tone {
	switch {
	case c.DataAtRisk:
		return page.Danger
	case c.Type == Armed || c.Type == Pruned || c.Type == Replaced || c.Type == Shrunk || c.Type == Warning:
		return page.Warning
	case c.Type == Created:
		return page.Good
	default:
		return page.Plain
	}
}

func (t *Tenant) tone() page.Tone {
	worst := page.Plain
	for _, c := range t.Changes {
		worst = max(worst, c.tone())
	}
	return worst
}

func worstFirst[T any](items []T, tone func(T) page.Tone) []T {
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(tone(b), tone(a)) })
}

func count[T any](items []T, matches func(T) bool) int {
	n := 0
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}
