package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline"
)

// An entry is one port or one store in a tenant's grants or uses, or what one workload or queue asks of a used store.
type entry struct {
	list, text string
	isAsk      bool
}

// entriesOf returns the entries that are in force, each with its state. Ports count one by one, so that regrouping them changes nothing.
func entriesOf(out pipeline.TenantOutcome) map[entry]model.Share {
	if out.Tenant == nil {
		return nil
	}
	entries, spec := map[entry]model.Share{}, &out.Status.Accepted.Spec
	add := func(list, store string, ports []int32, suffix string, share model.Share) {
		if share.Datastore != "" {
			entries[entry{list: list, text: store + suffix}] = share
		}
		for _, port := range ports {
			entries[entry{list: list, text: fmt.Sprint("port ", port, suffix)}] = share
		}
	}
	for i, share := range out.Tenant.Sharing.Grants {
		g := spec.Grants[i]
		store := levelOn(cmp.Or(g.Level, v1alpha1.Read), g.Datastore, g.Prefix)
		add("grants", store, g.Ports, " for "+share.Peer.String(), share)
	}
	for i, share := range out.Tenant.Sharing.Uses {
		add("uses", "store "+share.Datastore, spec.Uses[i].Ports, " of "+share.Peer.String()+" as "+share.Name, share)
		for _, ask := range asksOf(spec, share) {
			entries[entry{list: "uses", text: ask, isAsk: true}] = share
		}
	}
	return entries
}

// entries lists the entries that are added and removed. One that has no effect today still lets the other tenant take it up at any time.
// What is asked of an agreed store is left out, since it shows as access that is gained or lost.
func (c *changes) entries(before, after map[entry]model.Share) {
	beyond := func(entries, others map[entry]model.Share) []entry {
		extra := slices.DeleteFunc(slices.Collect(maps.Keys(entries)), func(e entry) bool {
			_, known := others[e]
			return known || (e.isAsk && entries[e].State == model.Agreed)
		})
		return slices.SortedFunc(slices.Values(extra), func(a, b entry) int { return cmp.Or(cmp.Compare(a.list, b.list), cmp.Compare(a.text, b.text)) })
	}
	for _, e := range beyond(after, before) {
		if share := after[e]; share.State == model.Unmatched || share.State == model.Dormant {
			c.add(Changed, e.list, "adds %s (%s)", e.text, share.Reason)
		} else {
			c.add(Changed, e.list, "adds %s", e.text)
		}
	}
	for _, e := range beyond(before, after) {
		c.add(Changed, e.list, "removes %s", e.text)
	}
}

// asksOf describes what a tenant's workloads and queues ask of a store that it uses.
func asksOf(spec *v1alpha1.TenantSpec, use model.Share) []string {
	var asks []string
	store := "store " + use.Datastore + " of " + use.Peer.String()
	for _, w := range spec.Workloads {
		for _, access := range w.Access {
			if access.Datastore == use.Name {
				asks = append(asks, levelOn(access.Level, store, access.Prefix)+" for workload "+w.Name)
			}
		}
	}
	for _, d := range spec.Datastores {
		if d.Queue == nil {
			continue
		}
		for _, source := range d.Queue.Sources {
			if source.Datastore == use.Name {
				topic := model.AgreedSource{Topic: model.StoreRef{Name: store}, Queue: model.RequestedQueue{Filter: source.Filter}}
				asks = append(asks, topic.Description()+" as a source of queue "+d.Name)
			}
		}
	}
	return asks
}

// levelOn describes access to a store, as in "read on files under in/". The prefix may be empty.
func levelOn(level v1alpha1.Level, store, prefix string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s on %s under %s", level, store, prefix), " under ")
}
