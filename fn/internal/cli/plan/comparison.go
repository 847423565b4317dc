package plan

import (
	"cmp"
	"reflect"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/cli/state"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// A pair is one Kubernetes object in the base, in the head and in the export. Any two of them may be nil.
type pair struct {
	before, after *declared.Tenant
	exported      *state.Tenant
	// concerned means that the change edits the tenant, or a record in a way that may reach it.
	concerned bool
	// refusedAsNew means that check finds a problem in the head's object.
	refusedAsNew bool
	// peer means that it shares with a concerned tenant, or with one of that tenant's users.
	peer bool
	// reachedBy are the tenants whose halves for it change, and strangers those for which its own change and that the plan does not know.
	reachedBy []*pair
	strangers []model.TenantID
}

func (p *pair) id() string {
	if p.exported != nil {
		return p.exported.ID()
	}
	return cmp.Or(p.before, p.after).ID()
}

func (p *pair) name() string {
	if p.exported != nil {
		return p.exported.Declaration.Name
	}
	return cmp.Or(p.before, p.after).Name
}

func (p *pair) object() string {
	if t := cmp.Or(p.before, p.after); t != nil {
		return t.Object.String()
	}
	return p.exported.Key()
}

// edited reports whether the change adds, removes, edits, pauses or resumes the tenant itself.
func (p *pair) edited() bool {
	if p.before == nil || p.after == nil {
		return p.before != p.after
	}
	return isPaused(p.before) != isPaused(p.after) || !sameDeclaration(p.before.Declaration, p.after.Declaration)
}

func sameDeclaration(a, b *admit.Declaration) bool {
	return reflect.DeepEqual(a.Spec, b.Spec) && slices.Equal(a.Problems, b.Problems)
}

// pairUp matches the tenants of the base, the head and the export. It matches by Kubernetes object and not by
// ID, because a claim that moves to another namespace is deleted and created again.
func pairUp(base, head *declared.Set, export *state.Export) []*pair {
	var pairs []*pair
	byObject := map[string]*pair{}
	pairOf := func(object string) *pair {
		if byObject[object] == nil {
			byObject[object] = &pair{}
			pairs = append(pairs, byObject[object])
		}
		return byObject[object]
	}
	for _, t := range base.Tenants {
		pairOf(t.Object.String()).before = t
	}
	for _, t := range head.Tenants {
		pairOf(t.Object.String()).after = t
	}
	if export != nil {
		for _, t := range export.Tenants {
			// Git may hold an XTenant that has a claimRef, and not its claim.
			p := byObject[t.String()]
			if p == nil {
				p = pairOf(t.Key())
			}
			p.exported = cmp.Or(p.exported, t)
		}
	}
	slices.SortStableFunc(pairs, func(a, b *pair) int { return cmp.Compare(a.id(), b.id()) })
	return pairs
}

// A comparison holds what every tenant's part of a plan needs.
type comparison struct {
	// head lacks the edits of records that the API server would refuse.
	base, head *declared.Set
	records    []*Record
	known      Known
	past       *past
	// before and after hold what the compared tenants publish to each other, without the change and with it.
	before, after model.Halves
}

// tenants compares every tenant that may come out differently. The problems are those that check finds in the head.
func (c *comparison) tenants(problems []load.Problem) []*Tenant {
	refused := map[string]bool{}
	for _, p := range problems {
		refused[p.Object] = true
	}
	pairs := pairUp(c.base, c.head, c.known.State)
	for i, concerned := range progress.Map(c.head.Progress, "finding what the change reaches", pairs, c.concerns) {
		pairs[i].concerned, pairs[i].refusedAsNew = concerned, refused[pairs[i].object()]
	}
	if c.known.State == nil {
		markPeers(pairs)
		pairs = slices.DeleteFunc(pairs, func(p *pair) bool { return !p.concerned && !p.refusedAsNew && !p.peer })
	}
	c.past = c.recall(pairs)
	c.exchange(pairs)
	return progress.Map(c.head.Progress, "comparing tenants", pairs, c.tenant)
}

// concerns reports whether the change edits a tenant, or anything that the tenant is resolved from.
func (c *comparison) concerns(p *pair) bool {
	switch {
	case p.edited():
		return true
	case p.before == nil:
		return false
	case len(c.base.Repeats[p.before.Object]) != len(c.head.Repeats[p.after.Object]):
		return true
	case len(c.records) == 0:
		return false
	}
	was, is := admit.Tenant(c.base.RequestAmong(p.before, model.Halves{})), admit.Tenant(c.head.RequestAmong(p.after, model.Halves{}))
	if was.Tenant == nil || isPaused(p.after) {
		// It may run an older declaration, which uses other parts of the records.
		return slices.ContainsFunc(c.records, func(r *Record) bool { return r.Kind != v1alpha1.KindTeam || r.Name == p.before.Spec.Team })
	}
	return !reflect.DeepEqual(was.Accepted, is.Accepted) || !slices.Equal(principalsOf(c.base.Platform, was.Tenant), principalsOf(c.head.Platform, is.Tenant))
}

// recall replays the history of the tenants that need it. It reads no commit if none does.
func (c *comparison) recall(pairs []*pair) *past {
	names := map[string]bool{}
	for _, p := range pairs {
		if c.known.State == nil || needsHistory(p) {
			names[p.name()] = true
		}
	}
	var log Log
	if c.known.Earlier != nil && len(names) > 0 {
		log = c.known.Earlier(func(o *load.Object) bool { return o.Kind != v1alpha1.KindTenant || names[o.Name] })
	}
	found := replay(log, c.base, names)
	found.noHistory = c.known.Earlier == nil
	return found
}

// needsHistory reports whether an export leaves something open about a tenant. An export has nothing
// on a tenant that was deleted, and does not have the options of a retained store.
func needsHistory(p *pair) bool {
	if p.exported == nil || p.exported.Status.Accepted == nil || p.exported.Doubt() != "" {
		return true
	}
	if p.after == nil {
		return p.before == nil
	}
	return slices.ContainsFunc(p.after.Spec.Datastores, func(d v1alpha1.Datastore) bool {
		return !slices.ContainsFunc(p.exported.Status.Datastores, func(s v1alpha1.DatastoreStatus) bool { return s.ID() == d.ID() && s.Composed })
	})
}

// presumed returns what the history says that the cluster holds for a tenant.
func (c *comparison) presumed(p *pair) *held {
	return cmp.Or(c.past.tenants[p.object()], &held{}).unfolded()
}
