package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/load"
)

// joinMoves finds each store that one entry lets go of and another takes, and replaces the two changes with one, under the tenant that takes it.
func joinMoves(tenants []*Tenant) {
	type release struct {
		tenant *Tenant
		store  *store
		users  string
	}
	released := map[storeKey]release{}
	for _, t := range tenants {
		for _, c := range t.Changes {
			if c.Type == Orphaned && c.store != nil && c.store.key.name != "" && !c.Waits {
				released[c.store.key] = release{tenant: t, store: c.store, users: c.users}
			}
		}
	}
	for _, t := range tenants {
		for _, c := range slices.Clone(t.Changes) {
			if (c.Type != Adopted && c.Type != Created) || c.store == nil {
				continue
			}
			if from, ok := released[c.store.key]; ok {
				from.tenant.Changes = slices.DeleteFunc(from.tenant.Changes, func(other Change) bool { return other.store == from.store })
				t.move(*from.store, from.users, c)
			}
		}
	}
}

// move replaces the change that gives a tenant a store. It also replaces the changes to the store's options, since the earlier ones are now known.
func (t *Tenant) move(from store, users string, taken Change) {
	to := *taken.store
	var found changes
	switch {
	case from.tenant != to.tenant:
		found.add(Moved, to.subject(), "the %s store %s moves, with its data, from %s (store %s) to %s; %[3]s loses its access and its power to delete it",
			to.Kind, to.key.name, from.tenant, from.Name, to.tenant)
	case from.Name != to.Name:
		found.add(Moved, to.subject(), "the %s store %s moves, with its data, from store %s of this tenant", to.Kind, to.key.name, from.Name)
	default:
		found.add(Moved, to.subject(), "the %s store %s moves, with its data, from the deleted declaration of %s to the new one", to.Kind, to.key.name, to.tenant)
	}
	found.about(to)
	found.options(from, to)
	for i := range found {
		if found[i].DataAtRisk {
			found[i].Detail += users
		}
	}
	if taken.Waits {
		found.wait()
	}
	t.checkFit(from, to)
	at := slices.Index(t.Changes, taken)
	rest := slices.DeleteFunc(slices.Clone(t.Changes[at+1:]), func(c Change) bool { return c.Subject == taken.Subject && c.Type != Armed })
	t.Changes = slices.Concat(t.Changes[:at], found, rest)
}

// refuseSharedStores refuses the adoption of a store that another tenant keeps. Check finds this in a tree, but not
// when the other tenant holds the store by its status alone, or by a declaration that the tree no longer has.
func refuseSharedStores(tenants []*Tenant, found []load.Problem) {
	holders := map[storeKey][]string{}
	for _, t := range tenants {
		for _, s := range t.holds {
			if s.isHeld() {
				holders[s.key] = append(holders[s.key], t.Name)
			}
		}
	}
	for _, t := range tenants {
		for _, c := range t.Changes {
			if c.Type != Adopted || c.store == nil {
				continue
			}
			others := slices.DeleteFunc(slices.Clone(holders[c.store.key]), func(name string) bool { return name == t.Name })
			if len(others) > 0 && !namesStore(found, c.store.key.name) {
				t.problems = append(t.problems, load.Problem{Object: "Tenant " + t.Name, Field: "spec.datastores", Message: fmt.Sprintf(
					"store %q would adopt %q, which tenant %s still holds, so both would reach it; remove that tenant's entry for it first, or correct the adoption",
					c.store.Name, c.store.key.name, others[0])})
			}
		}
	}
}

// namesStore reports whether a problem is already about the store with a name in AWS.
func namesStore(problems []load.Problem, name string) bool {
	return slices.ContainsFunc(problems, func(p load.Problem) bool { return strings.HasPrefix(p.Message, strconv.Quote(name)) })
}
