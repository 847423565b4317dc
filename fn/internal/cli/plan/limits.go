package plan

import (
	"fmt"
	"path"

	"leasehold.dev/leasehold/fn/internal/cli/declared"
)

// refuseBeyondLimits refuses the new tenants of each team that would have more than its Team allows. If there is room
// for some of them, the cluster takes those that arrive first, which a plan cannot know, so it refuses them all.
func refuseBeyondLimits(head *declared.Set, tenants []*Tenant) {
	inHead := map[string]*declared.Tenant{}
	counts, created := map[string]int{}, map[string]int{}
	for _, t := range head.Tenants {
		inHead[t.ID()] = t
		counts[t.Spec.Team]++
	}
	for _, t := range tenants {
		switch team := path.Dir(t.Name); {
		case t.Action == Create:
			created[team]++
		case t.Action != Delete && inHead[t.Name] == nil:
			// Only the export has it, or its deletion is refused.
			counts[team]++
		}
	}
	for _, t := range tenants {
		team := path.Dir(t.Name)
		if most, limited := head.Platform.TenantLimit(team); limited && t.Action == Create && counts[team] > most && inHead[t.Name] != nil {
			t.Changes, t.holds, t.billing = nil, nil, nil
			t.refuse(inHead[t.Name].Object.Problem("spec.team", fmt.Sprintf(
				"%q has room for %d more under its spec.limits.tenants of %d, and this change adds %d; add fewer tenants, or ask the platform team",
				team, max(0, most-counts[team]+created[team]), most, created[team])))
		}
	}
}
