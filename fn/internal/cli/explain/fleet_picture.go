package explain

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/page"
)

// These limits keep a picture readable. They also keep it well within Mermaid's defaults of 500 arrows and 50,000 characters.
const (
	mostBoxes         = 60
	mostArrows        = 80
	longestArrowLabel = 40
)

// A Picture shows who reaches whom on one hub.
type Picture struct {
	Hub string `json:"hub,omitempty"`
	// Caption says what the boxes and arrows are, and what is left out.
	Caption string `json:"caption"`
	Mermaid string `json:"mermaid"`
}

// A flowchart collects Mermaid's source. Boxes have numbers for IDs, because a name such as "end" is a keyword.
type flowchart struct {
	lines []string
	ids   map[string]int
}

func (c *flowchart) add(format string, args ...any) {
	c.lines = append(c.lines, "  "+fmt.Sprintf(format, args...))
}

func (c *flowchart) box(name, text string) {
	c.ids[name] = len(c.ids)
	c.add("n%d[%s]", c.ids[name], label(text))
}

func (c *flowchart) arrow(from, to, text string) {
	c.add("n%d -->|%s| n%d", c.ids[from], label(text), c.ids[to])
}

// drawFleet draws tenants if those that share are few enough, and otherwise teams.
func drawFleet(hub string, tenants []*Summary, links []Link) Picture {
	linked := map[string]bool{}
	for _, l := range links {
		linked[l.From], linked[l.To] = true, true
	}
	c := &flowchart{lines: []string{"flowchart LR"}, ids: map[string]int{}}
	picture := Picture{Hub: hub}
	if len(linked) <= mostBoxes && len(links) <= mostArrows {
		picture.Caption = c.drawTenants(tenants, linked, links)
	} else {
		picture.Caption = c.drawTeams(tenants, links)
	}
	picture.Mermaid = strings.Join(c.lines, "\n") + "\n"
	return picture
}

// drawTenants draws a box for each tenant that shares, within its team. The others have one box for
// each team, or in a large fleet one in all.
func (c *flowchart) drawTenants(tenants []*Summary, linked map[string]bool, links []Link) (caption string) {
	byTeam, undrawn := map[string][]*Summary{}, 0
	for _, t := range tenants {
		if linked[t.Tenant] || len(tenants) <= mostBoxes {
			byTeam[t.Team] = append(byTeam[t.Team], t)
		} else {
			undrawn++
		}
	}
	for i, team := range slices.Sorted(maps.Keys(byTeam)) {
		c.add("subgraph team%d[%s]", i, label("team "+team))
		var alone []string
		for _, t := range byTeam[team] {
			if name := path.Base(t.Tenant); linked[t.Tenant] {
				c.box(t.Tenant, name+": "+string(t.ComplianceTier))
			} else {
				alone = append(alone, name)
			}
		}
		if len(alone) > 0 {
			c.add("alone%d([%s])", i, label("sharing nothing: "+commaList(alone)))
		}
		c.add("end")
	}
	if undrawn > 0 {
		c.add("rest([%s])", label("sharing nothing: "+page.Count(undrawn, "tenant")))
	}
	for _, l := range links {
		c.arrow(l.From, l.To, l.brief())
	}
	return "An arrow runs from a tenant to one whose ports or stores it reaches."
}

// brief names what a link reaches, or counts it if the names are too long for an arrow.
func (l Link) brief() string {
	var names, counts []string
	if len(l.Ports) > 0 {
		names, counts = append(names, portList(l.Ports)), append(counts, page.Count(len(l.Ports), "port"))
	}
	if len(l.Datastores) > 0 {
		names, counts = append(names, l.Datastores...), append(counts, page.Count(len(l.Datastores), "store"))
	}
	if text := commaList(names); len(text) <= longestArrowLabel {
		return text
	}
	return commaList(counts)
}

// drawTeams draws a box for each team, and an arrow for all the links from one team to another. If
// those do not fit, it draws the arrows that stand for the most links.
func (c *flowchart) drawTeams(tenants []*Summary, links []Link) (caption string) {
	type route struct{ from, to string }
	sizes, within, between := map[string]int{}, map[string]int{}, map[route]int{}
	for _, t := range tenants {
		sizes[t.Team]++
	}
	for _, l := range links {
		if r := (route{from: path.Dir(l.From), to: path.Dir(l.To)}); r.from == r.to {
			within[r.from]++
		} else {
			between[r]++
		}
	}
	// draw gives each of some teams a box, unless there is no room for them all.
	draw := func(teams ...string) bool {
		teams = slices.DeleteFunc(teams, func(team string) bool { _, drawn := c.ids[team]; return drawn })
		if len(c.ids)+len(teams) > mostBoxes {
			return false
		}
		for _, team := range teams {
			c.box(team, fmt.Sprintf("team %s: %s, %s within", team, page.Count(sizes[team], "tenant"), page.Count(within[team], "link")))
		}
		return true
	}
	arrows := 0
	for _, r := range slices.SortedFunc(maps.Keys(between), func(a, b route) int {
		return cmp.Or(cmp.Compare(between[b], between[a]), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	}) {
		if arrows < mostArrows && draw(r.from, r.to) {
			c.arrow(r.from, r.to, page.Count(between[r], "link"))
			arrows++
		}
	}
	caption = "Too many tenants share to draw each, so a box is a team. A link is one tenant that reaches another."
	if arrows < len(between) {
		caption += fmt.Sprintf(" Of %d arrows between teams, the picture has %d, chosen by their number of links.", len(between), arrows)
	} else {
		// With arrows left out, a box that has none would look like a team that shares with no other.
		for _, team := range slices.Sorted(maps.Keys(sizes)) {
			draw(team)
		}
	}
	if undrawn := len(sizes) - len(c.ids); undrawn > 0 {
		c.add("rest([%s])", label("not drawn: "+page.Count(undrawn, "team")))
	}
	return caption + " The list of who reaches whom has every link."
}
