package plan

import (
	"maps"
	"reflect"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// A notice is a half that differs, by the tenant that publishes it and the one that reads it.
type notice struct {
	from, to model.TenantID
}

// notices returns a notice for each two tenants between which a half appears, goes or changes.
func notices(before, after model.Halves) []notice {
	found := map[notice]bool{}
	for _, side := range []model.Halves{before, after} {
		for link := range side.Offers {
			if !reflect.DeepEqual(before.Offers[link], after.Offers[link]) {
				found[notice{from: link.Owner, to: link.User}] = true
			}
		}
		for link := range side.Requests {
			if !reflect.DeepEqual(before.Requests[link], after.Requests[link]) {
				found[notice{from: link.User, to: link.Owner}] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b notice) int {
		if a.from != b.from {
			return a.from.Compare(b.from)
		}
		return a.to.Compare(b.to)
	})
}

// markReached tells each tenant whose halves for it change, and to whom its own do.
func (c *comparison) markReached(pairs []*pair) {
	changed := notices(c.before, c.after)
	if len(changed) == 0 {
		return
	}
	byID := map[string][]*pair{}
	for _, p := range pairs {
		byID[p.id()] = append(byID[p.id()], p)
	}
	inTree := map[string]bool{}
	for _, t := range c.head.Tenants {
		inTree[t.ID()] = true
	}
	for _, n := range changed {
		senders, readers := byID[n.from.String()], byID[n.to.String()]
		for _, from := range senders {
			if len(readers) == 0 && !inTree[n.to.String()] {
				from.strangers = append(from.strangers, n.to)
			}
			for _, to := range readers {
				to.reachedBy = append(to.reachedBy, from)
			}
		}
	}
}

// traceSharing says through which tenants and records the change reaches a tenant, and what the plan cannot tell about its peers.
func (c *comparison) traceSharing(t *Tenant, p *pair) {
	c.doubtStrangers(t, p)
	if len(p.reachedBy) == 0 {
		return
	}
	var names []string
	for _, from := range p.reachedBy {
		names = append(names, from.id())
		// A request changes with the offer that it answers, so the cause may be this tenant itself.
		if len(t.Changes) > 0 && (from.concerned || !p.concerned) {
			t.ReachedByTenants, t.ReachedBy = append(t.ReachedByTenants, from.id()), append(t.ReachedBy, c.recordsBehind(from, p)...)
		}
	}
	t.ReachedByTenants, t.ReachedBy = slices.Compact(t.ReachedByTenants), slices.Compact(slices.Sorted(slices.Values(t.ReachedBy)))
	h, peers := c.heldFor(p), firstFew(slices.Compact(names))
	switch {
	case p.exported != nil && c.isBystander(p) && p.exported.Doubt() != "":
		t.unsure = true
		t.cannotSee("%s, so the plan cannot tell what it shares with %s; export again once `leasehold status` no longer says so.", p.exported.Doubt(), peers)
	case c.known.State == nil && c.past.blind() && p.before != nil && (h.inForce.Tenant == nil || h.pausedThroughout):
		t.cannotSee("is refused or paused in the base, and what it runs is unknown, so the plan cannot tell what it shares with %s: %s.", peers, c.past.remedy())
	case h.source != nil && len(h.tenantAmong(c.before).Sharing.Grantees) > 0 && pauseOf(p, h).whole && len(t.Changes) > 0:
		t.asides = append(t.asides, "Tenant "+t.Name+" is paused on its XTenant, so access to its ports and stores stays as it is until it resumes, whatever the plan shows for "+peers+".")
	}
}

// recordsBehind returns the records whose edits change what one tenant publishes for another.
func (c *comparison) recordsBehind(from, to *pair) []string {
	if len(c.records) == 0 || !from.concerned {
		return nil
	}
	request, _ := c.nextRequest(from, c.heldFor(from))
	if request == nil {
		return nil
	}
	request.Halves = c.after
	is := admit.Tenant(request).Tenant
	var names []string
	for _, r := range c.records {
		if !r.serves(is) {
			continue
		}
		request.Platform = r.undone()
		otherwise := model.Halves{}
		if t := admit.Tenant(request).Tenant; t != nil {
			otherwise = t.Halves()
		}
		if slices.ContainsFunc(notices(otherwise, is.Halves()), func(n notice) bool { return n.to.String() == to.id() }) {
			names = append(names, r.String())
		}
	}
	return names
}

// doubtStrangers speaks of the tenants that the plan does not know, and for which a tenant's half changes. An
// export should have every tenant, so one that it lacks has nothing, unless the status shows otherwise.
func (c *comparison) doubtStrangers(t *Tenant, p *pair) {
	for _, id := range p.strangers {
		works := func(s v1alpha1.ShareStatus) bool {
			return s.Team == id.Team && s.Tenant == id.Tenant && s.Phase == v1alpha1.Ready
		}
		switch {
		case c.known.State == nil:
			t.asides = append(t.asides, "Tenant "+id.String()+" is not in these files. If it runs and declares the other half, "+
				"this change also alters what it shares with "+t.Name+"; give --state to see that.")
		case p.exported != nil && slices.ContainsFunc(slices.Concat(p.exported.Status.Grants, p.exported.Status.Uses), works):
			t.cannotSee("shares with %s, which the export lacks, so the plan cannot tell what either gains or loses; export every XTenant of the hub.", id)
		}
	}
}
