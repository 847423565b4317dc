package plan

import (
	"cmp"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/cost"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// Price works out the change in the monthly cost.
func (p *Plan) Price(prices *cost.Table) { p.Cost = prices.Price(p.costs) }

// A billing is what AWS bills for a tenant before and after the change.
type billing struct {
	before, after []billed
	// unsure means that what the tenant runs before the change is not known.
	unsure bool
}

// A billed is a resource on one side of the change.
type billed struct {
	cost.Resource
	id billedID
	// stays means that it is left in AWS if the other side lacks it.
	stays bool
	// already is how AWS bills for it before it is declared, if it exists by then.
	already *cost.Resource
}

// A billedID identifies a store, whichever tenant has it, or else one of a payer's other resources.
type billedID struct {
	store       storeKey
	payer, name string
}

func (s store) resource() cost.Resource { return cost.Store(s.Datastore, *s.controls, s.region) }

// isBilled reports whether a store counts towards its tenant's cost. One that is about to be created does, so that it shows in no later plan.
func (s store) isBilled() bool { return !s.awaits && !s.withdrawn() && !s.offLimits && !s.observeOnly }

// bill returns what is billed for a tenant and its stores on each side, or nil if that is the same. Either tenant may be nil.
func (c *comparison) bill(was *model.Tenant, former []store, is *model.Tenant, holds []store) *billing {
	b := &billing{before: c.billedFor(was, former, holds), after: c.billedFor(is, holds, former)}
	if slices.EqualFunc(b.before, b.after, func(x, y billed) bool { return x.id == y.id && x.Same(y.Resource) }) {
		return nil
	}
	return b
}

// billInDoubt is bill for a tenant that the base refuses. If the base cannot even be resolved, the change is unknown.
func (c *comparison) billInDoubt(was *model.Tenant, former []store, is *model.Tenant, holds []store) *billing {
	if was == nil {
		return &billing{unsure: true}
	}
	return c.bill(was, former, is, holds)
}

// billedFor returns the resources of one side. The other stores are those of the other side.
func (c *comparison) billedFor(t *model.Tenant, stores, others []store) []billed {
	if t == nil {
		return nil
	}
	var all []billed
	for _, s := range stores {
		if !s.isBilled() {
			continue
		}
		// A store that is only possibly destroyed counts as no saving.
		_, keepsEntry := find(others, s)
		b := billed{Resource: s.resource(), id: billedID{store: s.key}, stays: !s.unborn && (keepsEntry || !s.armed || s.losesRight)}
		if s.earlier != nil {
			b.already = new(s.earlier.resource())
		} else if s.remembered || s.adopted() {
			b.already = new(b.Resource)
		}
		all = append(all, b)
	}
	if t.Controls.TenantKey {
		key := cost.Key(t.Cluster.AWS.Region)
		b := billed{Resource: key, id: billedID{payer: t.ID(), name: key.Name}, stays: true}
		if c.past.keys[t.ID()] == key.Region {
			b.already = &key
		}
		all = append(all, b)
	}
	return append(all, ownedBy(t.ID(), cost.Compute(t), false)...)
}

func ownedBy(payer string, resources []cost.Resource, stay bool) []billed {
	all := make([]billed, len(resources))
	for i, r := range resources {
		all[i] = billed{Resource: r, id: billedID{payer: payer, name: r.Name}, stays: stay}
	}
	return all
}

// then joins a billing with that of the edits which wait for a paused tenant. Either may be nil.
func (b *billing) then(later *billing) *billing {
	if b == nil || later == nil {
		return cmp.Or(b, later)
	}
	return &billing{before: b.before, after: later.after}
}

// tenantCosts compares the tenants together, so that a store which moves between two is neither a saving nor new.
func tenantCosts(tenants []*Tenant) []cost.Line {
	var l ledger
	for _, t := range tenants {
		if t.billing != nil {
			l.add(cost.Payer{Name: t.Name}, *t.billing)
		}
	}
	return l.lines()
}

// clusterCosts compares the clusters that edited records create. A cluster stays in AWS when its record is deleted.
func clusterCosts(records []*Record, known Known) []cost.Line {
	var l ledger
	for _, r := range records {
		was, is := createdBy(r.was), createdBy(r.is)
		b := billing{before: ownedBy(r.Name, cost.Cluster(was), is == nil), after: ownedBy(r.Name, cost.Cluster(is), false)}
		if r.was == nil && is != nil && known.Earlier != nil {
			for _, orphan := range cost.Cluster(lastCreated(known.Earlier(isCluster).Commits)[is.EKSARN()]) {
				if i := slices.IndexFunc(b.after, func(now billed) bool { return now.Name == orphan.Name }); i >= 0 {
					b.after[i].already = &orphan
				}
			}
		}
		l.add(cost.Payer{Name: r.Name, IsCluster: true}, b)
	}
	return l.lines()
}

// A ledger holds the billings of several payers.
type ledger struct {
	payers   []cost.Payer
	billings []billing
}

func (l *ledger) add(payer cost.Payer, b billing) {
	l.payers, l.billings = append(l.payers, payer), append(l.billings, b)
}

// lines returns a line for each resource that the change adds, resizes, deletes or leaves behind.
func (l *ledger) lines() []cost.Line {
	before, kept := map[billedID]*cost.Resource{}, map[billedID]bool{}
	for _, b := range l.billings {
		for i, was := range b.before {
			before[was.id] = &b.before[i].Resource
		}
		for _, is := range b.after {
			kept[is.id] = true
		}
	}
	var lines []cost.Line
	for i, b := range l.billings {
		add := func(status cost.Status, was, is *cost.Resource) {
			lines = append(lines, cost.Line{Payer: l.payers[i], Status: status, Before: was, After: is})
		}
		if b.unsure {
			add(cost.Unsure, nil, &cost.Resource{Name: "all", Bill: charge.Bill{Size: "the base is invalid, so what ran is not known", Charges: []charge.Charge{charge.Unsized("")}}})
		}
		for _, is := range b.after {
			switch was := before[is.id]; {
			case was == nil && is.already != nil:
				add(cost.Existing, is.already, &is.Resource)
			case was == nil:
				add(cost.Added, nil, &is.Resource)
			case !was.Same(is.Resource):
				add(cost.Changed, was, &is.Resource)
			}
		}
		for _, was := range b.before {
			switch {
			case kept[was.id]:
			case was.stays:
				add(cost.Retained, &was.Resource, &was.Resource)
			default:
				add(cost.Removed, &was.Resource, nil)
			}
		}
	}
	return lines
}
