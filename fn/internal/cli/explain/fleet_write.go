package explain

import (
	"cmp"
	"strconv"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/page"
)

// Write lays the fleet out. The totals and the pictures come first, because the tables after them grow with the fleet.
func (f *Fleet) Write(p page.Page) {
	p.Title("Fleet of " + page.Count(len(f.Tenants), "tenant"))
	tiers := [][]string{{"Tier", "Tenants", "With a control not met"}}
	for _, t := range f.Tiers {
		tiers = append(tiers, []string{string(t.Tier), strconv.Itoa(t.Tenants), strconv.Itoa(t.NotMet)})
	}
	p.Table(tiers)

	p.Heading("Controls, in tenants (they support an audit, and make nobody compliant)")
	controls := [][]string{{"Control", "Met", "Not met", "Unused", "Detail"}}
	for _, c := range f.Controls {
		controls = append(controls, []string{string(c.ID), strconv.Itoa(c.Met), strconv.Itoa(c.NotMet), strconv.Itoa(c.Unused), c.Text})
	}
	p.Table(controls)

	for _, picture := range f.Pictures {
		p.Heading(onHub("Picture (Mermaid)", picture.Hub))
		p.Paragraph(page.Plain, picture.Caption)
		p.Code("mermaid", picture.Mermaid)
	}
	section := func(heading string, rows [][]string) {
		if len(rows) > 1 {
			p.Heading(heading)
			p.Table(rows)
		}
	}
	section("Tenants", f.tenantTable())
	section("Controls that are not met", f.gapTable())
	section("Who reaches whom", f.linkTable())
	section("Traffic from and to the outside", f.trafficTable())
}

func onHub(text, hub string) string {
	if hub == "" {
		return text
	}
	return text + " on hub " + hub
}

func (f *Fleet) tenantTable() [][]string {
	rows := [][]string{{"Tenant", "Cluster", "Tier", "Environment", "Isolation", "Lifecycle", "Stores", "Controls met", "Not met"}}
	for _, t := range f.Tenants {
		environment := string(t.Environment.Tier)
		if t.Environment.Production {
			environment += ", production"
		}
		rows = append(rows, []string{
			onHub(t.Tenant, t.Hub), t.Cluster, string(t.ComplianceTier), environment, string(t.Isolation.Mode) + ", " + string(t.Isolation.Compute),
			string(t.Lifecycle), strconv.Itoa(len(t.Datastores)), strconv.Itoa(len(t.Met)), cmp.Or(commaList(t.gapIDs()), "none"),
		})
	}
	return rows
}

func (f *Fleet) gapTable() [][]string {
	rows := [][]string{{"Tenant", "Control", "Because"}}
	for _, t := range f.Tenants {
		for _, gap := range t.NotMet {
			for _, reason := range gap.Reasons {
				rows = append(rows, []string{onHub(t.Tenant, t.Hub), string(gap.ID), reason})
			}
		}
	}
	return rows
}

func (f *Fleet) linkTable() [][]string {
	rows := [][]string{{"Tenant", "Reaches", "With its"}}
	for _, l := range f.Links {
		rows = append(rows, []string{onHub(l.From, l.Hub), l.To, strings.Join(l.Access, "; ")})
	}
	return rows
}

func (f *Fleet) trafficTable() [][]string {
	rows := [][]string{{"Tenant", "Inbound", "Outbound"}}
	for _, t := range f.Tenants {
		if len(t.Inbound)+len(t.Outbound) > 0 {
			rows = append(rows, []string{onHub(t.Tenant, t.Hub), cmp.Or(commaList(t.Inbound), "none"), cmp.Or(commaList(t.Outbound), "none")})
		}
	}
	return rows
}

// Sheet returns a header and a row for each tenant, for a spreadsheet.
func (f *Fleet) Sheet() [][]string {
	reaches, reachedBy := map[string][]string{}, map[string][]string{}
	for _, l := range f.Links {
		from, to, access := onHub(l.From, l.Hub), onHub(l.To, l.Hub), " ("+strings.Join(l.Access, "; ")+")"
		reaches[from], reachedBy[to] = append(reaches[from], l.To+access), append(reachedBy[to], l.From+access)
	}
	rows := [][]string{{
		"tenant", "team", "hub", "cluster", "namespace", "complianceTier", "environmentTier", "production", "mode", "compute", "lifecycle",
		"developers", "datastores", "met", "notMet", "unused", "reasons", "reaches", "reachedBy", "inbound", "outbound",
	}}
	for _, t := range f.Tenants {
		var reasons []string
		for _, gap := range t.NotMet {
			reasons = append(reasons, string(gap.ID)+" ("+strings.Join(gap.Reasons, "; ")+")")
		}
		name := onHub(t.Tenant, t.Hub)
		rows = append(rows, []string{
			t.Tenant, t.Team, t.Hub, t.Cluster, t.Namespace, string(t.ComplianceTier), string(t.Environment.Tier), strconv.FormatBool(t.Environment.Production),
			string(t.Isolation.Mode), string(t.Isolation.Compute), string(t.Lifecycle), t.Developers.Group, commaList(t.Datastores),
			commaList(t.Met), commaList(t.gapIDs()), commaList(t.Unused), commaList(reasons),
			commaList(reaches[name]), commaList(reachedBy[name]), commaList(t.Inbound), commaList(t.Outbound),
		})
	}
	return rows
}
