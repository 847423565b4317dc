package plan

import (
	"cmp"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/parallel"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// What a tenant shares depends on what its peers run, which is not what Git has for one that is refused or
// paused. So the plan exchanges halves twice: among what the cluster holds, and among what it will hold.

// markPeers marks the tenants whose sharing can change with that of a concerned one. Those are its peers, and the other owners
// that its users have, since all of a role's policies share one limit. An entry on either side counts, as the other may be paused.
func markPeers(pairs []*pair) {
	owners, users := map[string][]string{}, map[string][]string{}
	for _, p := range pairs {
		for _, t := range []*declared.Tenant{p.before, p.after} {
			if t == nil {
				continue
			}
			for _, link := range slices.Concat(t.Pairs()) {
				owner, user := link.Owner.String(), link.User.String()
				owners[user], users[owner] = append(owners[user], owner), append(users[owner], user)
			}
		}
	}
	if len(owners) == 0 {
		return
	}
	asking, marked := map[string]bool{}, map[string]bool{}
	for _, p := range pairs {
		if p.concerned {
			for _, user := range append([]string{p.id()}, users[p.id()]...) {
				asking[user] = true
			}
		}
	}
	for user := range asking {
		for _, id := range append([]string{user}, owners[user]...) {
			marked[id] = true
		}
	}
	for _, p := range pairs {
		p.peer = marked[p.id()]
	}
}

// exchange works out the halves that are published before the change, and after it.
func (c *comparison) exchange(pairs []*pair) {
	c.head.Progress.Begin("matching grants and uses")
	var before, after []declared.Party
	for i, h := range parallel.Map(pairs, c.heldIfSharing) {
		if h != nil {
			before, after = append(before, h.tenantAmong), append(after, c.afterChange(pairs[i], h))
		}
	}
	c.before, c.after = declared.Exchange(before), declared.Exchange(after)
	c.markReached(pairs)
}

// heldIfSharing returns what the cluster holds for a tenant, or nil if the tenant names no other one before or after the change.
func (c *comparison) heldIfSharing(p *pair) *held {
	replayed := c.past.tenants[p.object()]
	shares := (replayed != nil && replayed.source != nil) || (p.after != nil && declared.Shares(p.after.Declaration))
	if e := p.exported; e != nil {
		shares = shares || declared.Shares(e.Declaration) || (e.Status.Accepted != nil && declared.Shares(&admit.Declaration{Spec: &e.Status.Accepted.Spec}))
	}
	if !shares {
		return nil
	}
	return c.heldFor(p).withoutResources()
}

// heldFor returns what the cluster holds for a tenant. A tenant of which that is unknown counts as having nothing.
func (c *comparison) heldFor(p *pair) *held {
	if p.exported != nil {
		if h := fromExport(p.exported, c.head); h.inForce.Tenant != nil || p.exported.NeverRan() {
			return h
		}
	} else if c.known.State != nil {
		return &held{}
	}
	if p.before != nil && len(c.base.Repeats[p.before.Object]) > 0 {
		return &held{}
	}
	return c.presumed(p)
}

// afterChange returns the party that a tenant is once the change is made.
func (c *comparison) afterChange(p *pair, h *held) declared.Party {
	request, stays := c.nextRequest(p, h)
	return func(known model.Halves) *model.Tenant {
		if request != nil {
			if t := admit.Tenant(among(request, known)).Tenant; t != nil {
				return t
			}
		}
		if stays {
			return h.tenantAmong(known)
		}
		return nil
	}
}

// nextRequest returns what the function is given for a tenant once the change is made, or nil if nothing new
// reaches the tenant. It also reports whether the tenant stays as it is if the function composes nothing from that.
func (c *comparison) nextRequest(p *pair, h *held) (request *admit.Request, stays bool) {
	pause := pauseOf(p, h)
	switch {
	case h.inForce.Tenant == nil && p.after != nil && !isPaused(p.after):
		return c.head.RequestAmong(p.after, model.Halves{}), false
	case h.inForce.Tenant == nil:
		return nil, false
	case c.isBystander(p) || pause.whole:
		return nil, true
	case p.after == nil:
		return nil, pause.was || guardedSpec(p, h) != nil
	case pause.is || h.turnsAway(p.after):
		return h.request(c.head, h.declaration), true
	}
	return h.request(c.head, p.after.Declaration), true
}

// isBystander reports whether only another tenant can bring the change to this one.
func (c *comparison) isBystander(p *pair) bool {
	if c.known.State == nil {
		return !p.concerned && !p.refusedAsNew
	}
	return p.before == nil && p.after == nil && c.past.tenants[p.object()] == nil
}

// followPeers adds what its peers' halves change for a tenant that otherwise stays as it is. It returns what the cluster then
// holds. If the XTenant is paused, only the changes that its owners compose do not wait.
func (c *comparison) followPeers(t *Tenant, p *pair, h *held) *held {
	if h.source == nil || len(p.reachedBy) == 0 {
		return h
	}
	next := h.among(c.after)
	was, is := h.inForce, next.inForce
	var byOwners, own changes
	byOwners.usedAccess(was.Tenant, is.Tenant)
	own.grantedAccess(was.Tenant, is.Tenant)
	own.usedBindings(was.Tenant, is.Tenant)
	own.network(was.Tenant, is.Tenant)
	if keys := differingKeys(was.Resources, is.Resources); len(byOwners)+len(own) == 0 && len(keys) > 0 {
		own.add(Changed, "resources", "%s", firstFew(keys))
	}
	if pauseOf(p, h).whole {
		own.wait()
	}
	t.Changes = slices.Concat(t.Changes, byOwners, own)
	return next
}

// keepSource remembers the request that gave what is in force, if that names another tenant.
func (h *held) keepSource(request *admit.Request) {
	h.source = nil
	if sharing := h.inForce.Tenant.Sharing; len(sharing.Grants)+len(sharing.Uses) > 0 {
		h.source = request
	}
}

// tenantAmong resolves what is in force again, with its peers' halves. It returns nil for a tenant that shares nothing.
func (h *held) tenantAmong(halves model.Halves) *model.Tenant {
	switch {
	case h.source == nil:
		return nil
	case h.exported != nil:
		return admit.AsAccepted(among(h.source, halves), h.exported.Status.Accepted).Tenant
	}
	return admit.Tenant(among(h.source, halves)).Tenant
}

// among returns what is held, with the access and the resources that its peers' halves give it.
func (h *held) among(halves model.Halves) *held {
	if h.source == nil {
		return h
	}
	var out pipeline.TenantOutcome
	if h.exported != nil {
		out = pipeline.AsAccepted(among(h.source, halves), h.exported.Status.Accepted)
	} else {
		out = pipeline.Tenant(among(h.source, halves))
	}
	// The status is kept, since it has what only a replay or an export knows of the stores.
	joined := *h
	joined.inForce.Tenant, joined.inForce.Resources = cmp.Or(out.Tenant, h.inForce.Tenant), out.Resources
	return &joined
}

func among(request *admit.Request, halves model.Halves) *admit.Request {
	given := *request
	given.Halves = halves
	return &given
}
