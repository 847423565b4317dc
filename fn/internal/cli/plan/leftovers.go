package plan

import (
	"cmp"
	"maps"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/cost"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/state"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// Leftovers returns what stays in AWS and the head no longer declares: retained stores, the stores and keys of deleted tenants, and orphaned
// clusters. The base may be nil. The second result says why older commits are unknown, and is empty if none is.
func Leftovers(base, head *declared.Set, known Known) (lines []cost.Line, cut string) {
	var log Log
	if known.Earlier != nil {
		log = known.Earlier(func(*load.Object) bool { return true })
	}
	if base != nil && (len(log.Commits) == 0 || log.Commits[len(log.Commits)-1].Set != base) {
		log.Commits = append(slices.Clip(log.Commits), Commit{Set: base})
	}
	now := map[string]*declared.Tenant{}
	for _, t := range head.Tenants {
		now[t.ID()] = t
	}
	found := replay(log, head, shrunken(log.Commits, now))
	add := func(payer cost.Payer, resources ...cost.Resource) {
		payer.Hub = head.Hub
		lines = append(lines, payer.Lines(cost.Retained, resources...)...)
	}
	for _, s := range leftStores(found, head, now, known.State) {
		add(cost.Payer{Name: s.tenant}, s.resource())
	}
	for id, region := range found.keys {
		if now[id] == nil {
			add(cost.Payer{Name: id}, cost.Key(region))
		}
	}
	clusters := lastCreated(log.Commits)
	for _, r := range head.Records {
		if c := createdBy(r); c != nil {
			delete(clusters, c.EKSARN())
		}
	}
	for _, arn := range slices.Sorted(maps.Keys(clusters)) {
		add(cost.Payer{Name: clusters[arn].Name, IsCluster: true}, cost.Cluster(clusters[arn])...)
	}
	return lines, log.Cut
}

// shrunken returns the names of the tenants that have gone, or have lost a store's entry. No other needs a replay.
func shrunken(commits []Commit, now map[string]*declared.Tenant) map[string]bool {
	names := map[string]bool{}
	for _, commit := range commits {
		for _, t := range commit.Set.Tenants {
			is := now[t.ID()]
			if is == nil || slices.ContainsFunc(t.Spec.Datastores, func(d v1alpha1.Datastore) bool { return !declares(is, d.ID(), d.Kind) }) {
				names[t.Name] = true
			}
		}
	}
	return names
}

func declares(t *declared.Tenant, id string, kind v1alpha1.DatastoreKind) bool {
	return t != nil && slices.ContainsFunc(t.Spec.Datastores, func(d v1alpha1.Datastore) bool { return d.ID() == id && d.Kind == kind })
}

// leftStores returns the stores that stay in AWS with no entry. A tenant's status overrules the history, which still supplies the options.
func leftStores(found *past, head *declared.Set, now map[string]*declared.Tenant, export *state.Export) []store {
	left, exported := maps.Clone(found.guarded), map[string]bool{}
	if export != nil {
		for _, t := range export.Tenants {
			exported[t.ID()] = true
			for _, s := range retainedBy(t, head) {
				if earlier, ok := found.left[s.key]; ok {
					s = earlier.store
				}
				left[s.key] = s
			}
		}
	}
	for key, s := range found.left {
		if !s.armed && (s.tenantDeleted || !exported[s.tenant] || now[s.tenant] == nil) {
			left[key] = s.store
		}
	}
	adopted := adoptedNames(head)
	maps.DeleteFunc(left, func(key storeKey, s store) bool {
		return declares(now[s.tenant], s.ID(), s.Kind) || adopted[storeKey{kind: key.kind, name: key.name}]
	})
	return slices.SortedFunc(maps.Values(left), func(a, b store) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.key.name, b.key.name), cmp.Compare(a.Kind, b.Kind))
	})
}

// retainedBy returns the stores that an exported tenant retains, without their options.
func retainedBy(t *state.Tenant, records *declared.Set) []store {
	running := fromExport(t, records).inForce.Tenant
	if running == nil {
		return nil
	}
	var stores []store
	for _, r := range t.Status.Retained {
		if kind := datastore.KindOf(r.Kind); kind != nil {
			d := datastore.Recorded(r.DatastoreRecord)
			key := keyOf(running, r.Kind, cmp.Or(kind.AWSName(r.ExternalName), t.ID()+"/"+d.ID()))
			stores = append(stores, store{Datastore: d, key: key, tenant: t.ID(), region: running.Cluster.AWS.Region, controls: &compliance.Requirements{}})
		}
	}
	return stores
}

// adoptedNames returns the kind and the name in AWS of each store that a set's tenants manage by adoption.
func adoptedNames(set *declared.Set) map[storeKey]bool {
	names := map[storeKey]bool{}
	for _, t := range set.Tenants {
		team := set.Platform.Team(t.Spec.Team)
		if team == nil || !slices.ContainsFunc(team.Spec.Adoptions, func(a v1alpha1.Adoption) bool { return a.Tenant == t.Name }) {
			continue
		}
		if resolved := admit.Tenant(set.Request(t)).Tenant; resolved != nil {
			for _, s := range resolved.Stores {
				if s.Managed() {
					names[storeKey{kind: s.Kind, name: s.AWSName}] = true
				}
			}
		}
	}
	return names
}

func isCluster(o *load.Object) bool { return o.Kind == v1alpha1.KindTenantCluster }

// lastCreated returns the last valid version of each cluster that some commit creates, by its ARN.
func lastCreated(commits []Commit) map[string]*model.Cluster {
	clusters := map[string]*model.Cluster{}
	for _, commit := range commits {
		for _, r := range commit.Set.Records {
			if c := createdBy(r); c != nil {
				clusters[c.EKSARN()] = c
			}
		}
	}
	return clusters
}
