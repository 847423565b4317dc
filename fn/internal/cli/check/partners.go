package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// The function does not say why an entry has no partner, since that would show whether the other tenant
// exists. Whoever has the files may know, so this file looks in them for what was probably meant.

// A side is one of the two lists in which a tenant names others.
type side string

const (
	grantsSide side = "spec.grants"
	usesSide   side = "spec.uses"
)

func (s side) opposite() side {
	if s == grantsSide {
		return usesSide
	}
	return grantsSide
}

// An entry is what an item of grants and one of uses have in common.
type entry struct {
	peer      model.TenantID
	datastore string
	ports     []int32
}

// overlaps reports whether two entries name the same store, or a port in common.
func (e entry) overlaps(other entry) bool {
	if e.datastore != "" {
		return e.datastore == other.datastore
	}
	return slices.ContainsFunc(e.ports, func(port int32) bool { return slices.Contains(other.ports, port) })
}

func (s side) entries(spec *v1alpha1.TenantSpec) []entry {
	var entries []entry
	if s == grantsSide {
		for _, g := range spec.Grants {
			entries = append(entries, entry{peer: model.TenantID{Team: g.Team, Tenant: g.Tenant}, datastore: g.Datastore, ports: g.Ports})
		}
		return entries
	}
	for _, u := range spec.Uses {
		entries = append(entries, entry{peer: model.TenantID{Team: u.Team, Tenant: u.Tenant}, datastore: u.Datastore, ports: u.Ports})
	}
	return entries
}

// listed returns the stores and the ports that a tenant lists for one peer, each once.
func (s side) listed(spec *v1alpha1.TenantSpec, peer model.TenantID) (stores []string, ports []int32) {
	for _, e := range s.entries(spec) {
		if e.peer != peer {
			continue
		}
		if e.datastore == "" {
			ports = append(ports, without(e.ports, ports)...)
		} else if !slices.Contains(stores, e.datastore) {
			stores = append(stores, e.datastore)
		}
	}
	return stores, ports
}

func without[T comparable](items, others []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(others, item) })
}

// A directory indexes a tree's tenants.
type directory struct {
	set     *declared.Set
	teams   []string
	tenants map[model.TenantID]*declared.Tenant
	byTeam  map[string][]string
	// namedBy holds, for each side and tenant, the tenants that name it on that side.
	namedBy map[side]map[model.TenantID][]model.TenantID
}

func newDirectory(s *declared.Set, teams []string) *directory {
	d := &directory{
		set: s, teams: teams, tenants: map[model.TenantID]*declared.Tenant{}, byTeam: map[string][]string{},
		namedBy: map[side]map[model.TenantID][]model.TenantID{grantsSide: {}, usesSide: {}},
	}
	for _, t := range s.Tenants {
		id := t.Declaration.ID()
		d.tenants[id], d.byTeam[id.Team] = t, append(d.byTeam[id.Team], id.Tenant)
		for list, namedBy := range d.namedBy {
			for _, e := range list.entries(t.Spec) {
				namedBy[e.peer] = append(namedBy[e.peer], id)
			}
		}
	}
	return d
}

// warnIfAlone warns of an entry that gives nothing, unless the other tenant declares its partner. The
// cause is then that one of the two is not active, or has a problem that is reported where it lies.
func (d *directory) warnIfAlone(t *declared.Tenant, own side, index int, field string, found *problem.List) {
	id, e := t.Declaration.ID(), own.entries(t.Spec)[index]
	peer := d.tenants[e.peer]
	if d.mayHidePartner(peer, own.opposite()) {
		return
	}
	if peer == nil {
		part, hint := d.likelyPeer(id, e.peer, d.namedBy[own.opposite()][id])
		if hint == "" && part == ".tenant" {
			hint = problem.Suggest(d.waitingFor(t, own, e))
		}
		found.Add(field+part, "%s is not a tenant in these files, so this entry may have no partner; correct the name%s, "+
			"or keep the entry if that tenant is declared in another repository or is yet to come", e.peer, hint)
		return
	}
	stores, ports := own.opposite().listed(peer.Spec, id)
	if slices.Contains(stores, e.datastore) || e.overlaps(entry{ports: ports}) {
		return
	}
	// What another of this tenant's entries names already was not meant.
	ownStores, ownPorts := own.listed(t.Spec, e.peer)
	stores, ports = without(stores, ownStores), without(ports, ownPorts)
	const alone = "%s is not in the %s of %s for this tenant, so this entry gives nothing; ask that tenant to add it, or correct the entry%s"
	switch {
	case e.datastore == "":
		found.Add(field+".ports", alone, fmt.Sprint("port ", e.ports[0]), own.opposite(), e.peer, nearestPort(e.ports[0], ports))
	case own == usesSide && !slices.Contains(storeNames(peer), e.datastore):
		found.Add(field+".datastore", "%q is not a store of %s, so this entry gives nothing; correct the name%s, or keep the entry if the store is yet to come",
			e.datastore, e.peer, cmp.Or(nearest(e.datastore, stores), problem.DidYouMean(e.datastore, without(storeNames(peer), ownStores))))
	default:
		// The name is that of a store, so only one that the owner has too can have been meant.
		owner := map[side]*declared.Tenant{grantsSide: t, usesSide: peer}[own]
		stores = slices.DeleteFunc(stores, func(name string) bool { return !slices.Contains(storeNames(owner), name) })
		found.Add(field+".datastore", alone, strconv.Quote(e.datastore), own.opposite(), e.peer, problem.DidYouMean(e.datastore, stores))
	}
}

// mayHidePartner reports whether a problem that is reported elsewhere may be all that keeps a partner from being found. The peer may be nil.
func (d *directory) mayHidePartner(peer *declared.Tenant, list side) bool {
	if peer == nil {
		return slices.ContainsFunc(d.set.FileProblems, func(p load.Problem) bool { return p.Object == "" })
	}
	return slices.ContainsFunc(peer.Problems, func(p problem.Problem) bool { return strings.HasPrefix(p.Field, string(list)) })
}

// waitingFor returns the name of a tenant, in the team that an entry names, whose own entry for the same
// port or store has no partner. It finds a tenant that was renamed, whose name is not near the old one.
func (d *directory) waitingFor(t *declared.Tenant, own side, e entry) string {
	id := t.Declaration.ID()
	lists := func(entries []entry, peer model.TenantID) bool {
		return slices.ContainsFunc(entries, func(other entry) bool { return other.peer == peer && other.overlaps(e) })
	}
	for _, suitor := range d.namedBy[own.opposite()][id] {
		if suitor.Team == e.peer.Team && lists(own.opposite().entries(d.tenants[suitor].Spec), id) && !lists(own.entries(t.Spec), suitor) {
			return suitor.Tenant
		}
	}
	return ""
}

// likelyPeer returns the part of a missing tenant's name that is probably wrong, and a hint. The
// tenants that name this one come first, and this one itself is never suggested.
func (d *directory) likelyPeer(own, written model.TenantID, suitors []model.TenantID) (part, hint string) {
	var ofTeam []string
	for _, suitor := range suitors {
		if suitor.Team == written.Team {
			ofTeam = append(ofTeam, suitor.Tenant)
		}
	}
	if hint := problem.DidYouMean(written.Tenant, ofTeam); hint != "" {
		return ".tenant", hint
	}
	if i := slices.IndexFunc(suitors, func(suitor model.TenantID) bool { return suitor.Tenant == written.Tenant }); i >= 0 {
		return ".team", problem.Suggest(suitors[i].Team)
	}
	if d.set.Platform.Team(written.Team) == nil {
		return ".team", didYouMean(written.Team, d.teams)
	}
	if hint := didYouMean(written.Tenant, d.byTeam[written.Team]); written.Team != own.Team || hint != problem.Suggest(own.Tenant) {
		return ".tenant", hint
	}
	return ".tenant", ""
}

func storeNames(t *declared.Tenant) []string {
	names := make([]string, len(t.Spec.Datastores))
	for i, d := range t.Spec.Datastores {
		names[i] = d.Name
	}
	return names
}

// nearestPort returns a hint that names the port that looks most like what was written, or else the nearest in number.
func nearestPort(written int32, ports []int32) string {
	if len(ports) == 0 {
		return ""
	}
	const unlike = 1 << 16
	distance := func(port int32) int32 {
		gap := max(port-written, written-port)
		if problem.DidYouMean(fmt.Sprint(written), []string{fmt.Sprint(port)}) == "" {
			return unlike + gap
		}
		return gap
	}
	return fmt.Sprintf(" (did you mean %d?)", slices.MinFunc(ports, func(a, b int32) int { return cmp.Compare(distance(a), distance(b)) }))
}
