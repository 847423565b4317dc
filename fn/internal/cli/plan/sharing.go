package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/network"
	"leasehold.dev/leasehold/fn/internal/pipeline"
)

// sharing describes what changes between a tenant and others, except for flows. The first outcome is empty for a new tenant.
func (c *changes) sharing(was, is pipeline.TenantOutcome) {
	before := cmp.Or(was.Tenant, &model.Tenant{})
	c.nameUsers(before, is.Tenant)
	c.entries(entriesOf(was), entriesOf(is))
	c.grantedAccess(before, is.Tenant)
	c.usedAccess(before, is.Tenant)
	c.usedBindings(before, is.Tenant)
}

// sharingStarts describes what a tenant shares, if nothing is known of what it had.
func (c *changes) sharingStarts(is *model.Tenant) {
	c.grantedAccess(&model.Tenant{}, is)
	c.usedAccess(&model.Tenant{}, is)
	c.flows(Opened, sharedFlows(is), nil)
}

// sharingEnds describes what ends between a deleted tenant and others.
func (c *changes) sharingEnds(was *model.Tenant) {
	c.nameUsers(was, &model.Tenant{})
	c.grantedAccess(was, &model.Tenant{})
	c.usedAccess(was, &model.Tenant{})
	c.flows(Closed, sharedFlows(was), nil)
}

func sharedFlows(t *model.Tenant) []network.Flow {
	return slices.DeleteFunc(network.Flows(t), func(f network.Flow) bool { return f.Peer.Tenant == model.TenantID{} })
}

// nameUsers names the other tenants that use a store, in each change that puts the store's data at risk.
func (c changes) nameUsers(was, is *model.Tenant) {
	users := map[string][]string{}
	for _, share := range was.Sharing.Grants {
		store, user := was.StoreNamed(share.Datastore), share.Peer.String()
		if store != nil && (share.State == model.Agreed || share.State == model.Refused) && !slices.Contains(users[store.ID()], user) {
			users[store.ID()] = append(users[store.ID()], user)
		}
	}
	for i := range c {
		if names := users[c[i].storeID(was, is)]; c[i].DataAtRisk && len(names) > 0 {
			c[i].users = "; it is also used by " + strings.Join(names, ", ")
			c[i].Detail += c[i].users
		}
	}
}

// storeID returns the ID of the store whose data a change puts at risk, or nothing. An expiry calls its store by the new name.
func (c Change) storeID(was, is *model.Tenant) string {
	name, isStore := strings.CutPrefix(c.Subject, "store ")
	store := was.StoreNamed(name)
	if c.Type == Expiry {
		store = is.StoreNamed(name)
	}
	switch {
	case c.store != nil:
		return c.store.ID()
	case isStore && store != nil:
		return store.ID()
	}
	return ""
}

// grantedAccess describes what other tenants' workloads and queues gain and lose of a tenant's stores.
func (c *changes) grantedAccess(before, after *model.Tenant) {
	agreements := func(t *model.Tenant) map[string]model.Agreement {
		byUser := map[string]model.Agreement{}
		for _, grantee := range t.Sharing.Grantees {
			byUser[grantee.Offer.User.String()] = grantee.Agreement
		}
		return byUser
	}
	was, is := agreements(before), agreements(after)
	for _, user := range allKeys(was, is) {
		c.agreed(Gained, is[user], was[user], " of "+user, "")
		c.agreed(Lost, was[user], is[user], " of "+user, "")
	}
}

// usedAccess describes what a tenant's workloads and queues gain and lose of other tenants' stores.
func (c *changes) usedAccess(before, after *model.Tenant) {
	agreements := func(t *model.Tenant) map[string]model.Agreement {
		byOwner := map[string]model.Agreement{}
		for _, grantor := range t.Sharing.Grantors {
			byOwner[grantor.Request.Owner.String()] = grantor.Agreement
		}
		return byOwner
	}
	was, is := agreements(before), agreements(after)
	for _, owner := range allKeys(was, is) {
		c.agreed(Gained, is[owner], was[owner], "", ", granted by "+owner)
		c.agreed(Lost, was[owner], is[owner], "", ", granted by "+owner)
	}
}

// agreed adds a change for what one agreement gives of stores and another does not. The two texts follow its subject and its detail.
func (c *changes) agreed(t Type, agreement, other model.Agreement, whose, by string) {
	for _, w := range agreement.Workloads {
		var others []model.Grant
		if i := slices.IndexFunc(other.Workloads, func(o model.AgreedWorkload) bool { return o.Name == w.Name }); i >= 0 {
			others = other.Workloads[i].Grants
		}
		if access := accessBeyond(model.Workload{Grants: w.Grants}, model.Workload{Grants: others}); access != "" {
			if kept := remainder(w.Grants, others); t == Lost && kept != "" {
				access += " (it keeps " + kept + ")"
			}
			c.add(t, "workload "+w.Name+whose, "%s%s", access, by)
		}
	}
	for _, s := range agreement.Sources {
		// ARNs are compared, so that a rename changes nothing.
		same := func(o model.AgreedSource) bool {
			return o.Topic.Location.ARN == s.Topic.Location.ARN && o.Queue.ARN == s.Queue.ARN && len(differences(o.Queue.Filter, s.Queue.Filter)) == 0
		}
		if !slices.ContainsFunc(other.Sources, same) {
			c.add(t, "store "+s.Queue.Name+whose, "receives from %s%s", s.Description(), by)
		}
	}
}

// remainder describes the grants that remain of wider ones, so that a narrowing does not read as a revocation.
// It leaves out read in place of readwrite, since that is worded as a loss of write.
func remainder(before, after []model.Grant) string {
	had := model.Workload{Grants: before}
	kept := slices.DeleteFunc(slices.Clone(after), func(g model.Grant) bool {
		return !had.Allows(g) || slices.ContainsFunc(before, func(old model.Grant) bool {
			return old.Prefix == g.Prefix && old.Includes(g) && (g.Level == old.Level || g.Level == v1alpha1.Read)
		})
	})
	return accessBeyond(model.Workload{Grants: kept}, model.Workload{})
}

// usedBindings describes the variables that a tenant's uses give its workloads.
func (c *changes) usedBindings(before, after *model.Tenant) {
	if len(before.Sharing.Uses)+len(after.Sharing.Uses) == 0 {
		return
	}
	bindingsOf := func(t *model.Tenant, name string) map[string]model.Binding {
		w, exists := workloadOf(t, name)
		if !exists {
			return nil
		}
		bindings := t.Bindings(model.Workload{Used: w.Used, Env: w.Env})
		// The workload's own stores give the region too.
		maps.DeleteFunc(bindings, func(variable string, _ model.Binding) bool {
			return cmp.Or(w.Env[variable], variable) == model.RegionBinding
		})
		return bindings
	}
	for _, w := range after.Workloads {
		was, is := bindingsOf(before, w.Name), bindingsOf(after, w.Name)
		variables := map[string][]string{}
		for _, name := range allKeys(was, is) {
			old, had := was[name]
			switch now, has := is[name]; {
			case !had:
				variables["is given"] = append(variables["is given"], name)
			case !has:
				variables["is no longer given"] = append(variables["is no longer given"], name)
			case old.Value != now.Value:
				variables["gets another value for"] = append(variables["gets another value for"], name)
			}
		}
		for _, verb := range slices.Sorted(maps.Keys(variables)) {
			c.add(Changed, "workload "+w.Name, "%s %s", verb, strings.Join(variables[verb], ", "))
		}
	}
}
