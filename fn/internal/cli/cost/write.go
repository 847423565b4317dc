package cost

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// Write lays out an estimate: the total, then each team, tenant and created cluster.
func (r *Report) Write(out page.Page) {
	out.Title("Monthly cost: " + r.summary(false))
	out.Paragraph(page.Plain, r.basis())
	r.writeUnknown(out)
	for _, note := range r.Notes {
		out.Paragraph(page.Warning, note)
	}
	if len(r.Teams) > 0 {
		rows := [][]string{{"Team", "Idle", "Ceiling"}}
		for _, t := range r.Teams {
			rows = append(rows, []string{t.Name, t.idle.text(false), t.ceiling.text(false)})
		}
		out.Heading("Teams")
		out.Table(rows)
	}
	for _, a := range r.accounts() {
		if len(a.Items) == 0 {
			out.Heading(a.title() + ": nothing of its own in AWS is billed")
			continue
		}
		rows := [][]string{{"Resource", "Idle", "Ceiling", "What"}}
		for _, item := range a.Items {
			rows = append(rows, item.cells(false))
		}
		out.Heading(a.title() + ": " + a.summary(false))
		out.Table(rows)
	}
	r.writeUsage(out)
}

// WriteChange adds the change in cost to a plan, with its largest items. It adds nothing if the change concerns nothing that is billed.
func (r *Report) WriteChange(out page.Page, mostRows int) {
	if r == nil || len(r.Tenants)+len(r.Clusters) == 0 {
		return
	}
	type row struct {
		*Account
		item *Item
	}
	var all []row
	for _, a := range r.accounts() {
		for i := range a.Items {
			all = append(all, row{Account: a, item: &a.Items[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b row) int { return slices.Compare(b.item.weight(), a.item.weight()) })
	rows := [][]string{{"For", "Resource", "Idle", "Ceiling", "What"}}
	for _, row := range all[:min(len(all), mostRows)] {
		rows = append(rows, append([]string{row.label()}, row.item.cells(true)...))
	}
	out.Heading("Change in monthly cost: " + r.summary(true))
	out.Table(rows)
	if more := len(all) - mostRows; more > 0 {
		out.Paragraph(page.Plain, "The sums include "+page.Count(more, "more resource")+", which --output json lists.")
	}
	r.writeUnknown(out)
	out.Paragraph(page.Plain, r.basis())
}

// weight orders the items of a change: those with something unknown, and then the largest.
func (i *Item) weight() []int64 {
	return []int64{int64(min(len(i.Unknown), 1)), max(i.idle.cents, -i.idle.cents), max(i.ceiling.cents, -i.ceiling.cents)}
}

func (r *Report) accounts() []*Account { return slices.Concat(r.Tenants, r.Clusters) }

func (a *Amount) summary(signed bool) string {
	text := a.idle.text(signed) + " when idle, " + a.ceiling.text(signed) + " at the ceiling"
	if a.metered {
		text += ", plus usage"
	}
	return text
}

func (r *Report) basis() string {
	regions := problem.FirstFew(slices.Sorted(maps.Keys(r.Prices.Regions)), ", ")
	return fmt.Sprintf("In US dollars, at the %s of %s for %s.", r.Prices.Name, r.Prices.Date, regions)
}

func (r *Report) writeUnknown(out page.Page) {
	prices := slices.DeleteFunc(slices.Clone(r.Unknown), func(what string) bool { return what == unknownSize })
	if len(prices) > 0 {
		out.Paragraph(page.Warning, "The sums leave out what has no price: "+problem.FirstFew(prices, ", ")+". Give a table that has them with --prices.")
	}
}

// writeUsage lists the unit prices of what goes by usage, once for each service and region.
func (r *Report) writeUsage(out page.Page) {
	prices := map[string][]string{}
	for _, a := range r.accounts() {
		for _, item := range a.Items {
			for _, u := range item.Usage {
				where, text := item.Service+" in "+item.Region, u.For+" unknown"
				if u.Price != nil {
					text = u.For + " " + unitPrice(*u.Price) + " " + u.Unit
				}
				if !slices.Contains(prices[where], text) {
					prices[where] = append(prices[where], text)
				}
			}
		}
	}
	var items []page.Item
	for _, where := range slices.Sorted(maps.Keys(prices)) {
		items = append(items, page.Item{Label: where, Text: strings.Join(prices[where], "; ")})
	}
	if len(items) > 0 {
		out.Heading("Priced by usage")
		out.List(items)
	}
}

func (p Payer) title() string {
	if p.IsCluster {
		return p.label()
	}
	return "Tenant " + p.label()
}

func (p Payer) label() string {
	label := p.Name
	if p.IsCluster {
		label = "TenantCluster " + label
	}
	if p.Hub != "" {
		label += " in " + p.Hub
	}
	return label
}

var statusWords = map[Status]string{Added: "new", Removed: "deleted", Retained: "retained, and still billed", Existing: "billed already"}

// cells returns an item's name, its two figures and its description.
func (i *Item) cells(signed bool) []string {
	idle, ceiling := i.idle.text(signed), i.ceiling.text(signed)
	size := i.Size
	if i.SizeBefore != "" {
		size = i.SizeBefore + " -> " + size
	}
	words := []string{statusWords[i.Status], strings.Trim(i.Service+", "+size, ", ")}
	switch {
	case i.onlyUsage:
		idle, ceiling = "by usage", "by usage"
	case len(i.Usage) > 0:
		words[1] += ", plus usage"
	}
	return []string{i.Name, idle, ceiling, strings.TrimPrefix(strings.Join(words, ": "), ": ")}
}
