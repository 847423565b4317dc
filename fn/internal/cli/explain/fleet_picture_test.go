package explain

import (
	"fmt"
	"strings"
	"testing"
)

// fleetOf returns tenants with the longest names, spread over some teams. Each of the first few reaches some of those after it.
func fleetOf(size, teams, users, linksEach int) (tenants []*Summary, links []Link) {
	for i := range size {
		team := fmt.Sprintf("t%039d", i%teams)
		tenants = append(tenants, &Summary{Tenant: fmt.Sprintf("%s/%063d", team, i), Team: team, ComplianceTier: "standard"})
	}
	for i := range users {
		for step := 1; step <= linksEach; step++ {
			links = append(links, Link{From: tenants[i].Tenant, To: tenants[(i+step)%size].Tenant, Ports: []int32{80}, Datastores: []string{strings.Repeat("s", 40)}})
		}
	}
	return tenants, links
}

func TestTheFleetsPictureStaysSmallAndSaysWhatItLeavesOut(t *testing.T) {
	for name, c := range map[string]struct {
		size, teams, users, linksEach int
		arrows                        int
		says                          string
	}{
		"FiftyThatShareNothing": {size: 50, teams: 5, says: fmt.Sprintf(", %063d\"])", 49)},
		"FiftyThatAllShare":     {size: 50, teams: 5, users: 50, linksEach: 1, arrows: 50, says: `"1 port, 1 store"`},
		"FiftyInATangle":        {size: 50, teams: 5, users: 50, linksEach: 5, arrows: 20, says: "10 tenants, 10 links within"},
		"ManyAndFewShare":       {size: 10000, teams: 1000, users: 9, linksEach: 1, arrows: 9, says: "sharing nothing: 9990 tenants"},
		"ManyThatAllShare":      {size: 10000, teams: 1000, users: 10000, linksEach: 2, arrows: 80, says: "Of 2000 arrows between teams, the picture has 80"},
	} {
		t.Run(name, func(t *testing.T) {
			tenants, links := fleetOf(c.size, c.teams, c.users, c.linksEach)
			got := drawFleet("", tenants, links)
			arrows, boxes := strings.Count(got.Mermaid, "-->"), strings.Count(got.Mermaid, `["`)-strings.Count(got.Mermaid, "subgraph")
			if arrows != c.arrows || boxes > mostBoxes+1 || len(got.Mermaid) > 50000 || !strings.Contains(got.Caption+got.Mermaid, c.says) {
				t.Errorf("want %d arrows and %q, got %d arrows and %d boxes:\n%s\n%s", c.arrows, c.says, arrows, boxes, got.Caption, got.Mermaid)
			}
		})
	}
}
