package plan

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/core/model"
)

// extraKindsOf lists the kinds beyond a developer's that a tenant's apps may hold. A virtual cluster has its own kinds.
func extraKindsOf(t *model.Tenant) []string {
	if len(t.Apps) == 0 || t.InVCluster() {
		return nil
	}
	var names []string
	for _, kind := range t.Cluster.ExtraKinds() {
		names = append(names, strings.TrimSuffix(kind.Kind+"."+kind.Group, "."))
	}
	return slices.Compact(names)
}

// extraKinds lists the kinds that a tenant's apps gain or lose.
func (c *changes) extraKinds(before, after *model.Tenant) {
	was, is := extraKindsOf(before), extraKindsOf(after)
	for _, kind := range is {
		if !slices.Contains(was, kind) {
			c.add(Gained, "apps", "may hold %s", kind)
		}
	}
	for _, kind := range was {
		if !slices.Contains(is, kind) && len(after.Apps) > 0 {
			c.add(Lost, "apps", "may no longer hold %s; such objects stay, and an app that still has one fails to sync", kind)
		}
	}
}
