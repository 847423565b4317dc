package explain

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/network"
)

// A Share is one entry of grants or uses, with what it gives.
type Share struct {
	// Name is the name of a uses entry.
	Name string `json:"name,omitempty"`
	// Tenant is the other tenant, as TEAM/NAME.
	Tenant string `json:"tenant"`
	// Ports are those that the entry declares, and OpenPorts those that both tenants do.
	Ports     []int32 `json:"ports,omitempty"`
	OpenPorts []int32 `json:"openPorts,omitempty"`
	// Datastore is the owner's name for the store.
	Datastore string `json:"datastore,omitempty"`
	// Level and Prefix are the most that a grant allows.
	Level  v1alpha1.Level `json:"level,omitempty"`
	Prefix string         `json:"prefix,omitempty"`
	// State is agreed, unmatched, dormant or refused.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Workloads and Queues are those of the using tenant that reach the store.
	Workloads []SharedAccess `json:"workloads,omitempty"`
	Queues    []Subscriber   `json:"queues,omitempty"`
}

// A SharedAccess is what one workload may do with another tenant's store.
type SharedAccess struct {
	Name   string         `json:"name"`
	Level  v1alpha1.Level `json:"level"`
	Prefix string         `json:"prefix,omitempty"`
}

// A Subscriber is a queue that receives from another tenant's topic.
type Subscriber struct {
	Name   string              `json:"name"`
	Filter map[string][]string `json:"filter,omitempty"`

	// source describes the topic and the filter in words.
	source string
}

var stateNames = map[model.ShareState]string{model.Agreed: "agreed", model.Unmatched: "unmatched", model.Dormant: "dormant", model.Refused: "refused"}

// describeSharing adds who else reaches the tenant, and what it reaches of others.
func (e *Explanation) describeSharing(t *model.Tenant, spec *v1alpha1.TenantSpec) {
	for i, entry := range t.Sharing.Grants {
		g := spec.Grants[i]
		share := shareOf(entry, g.Ports)
		if g.Datastore != "" {
			share.Level, share.Prefix = cmp.Or(g.Level, v1alpha1.Read), g.Prefix
		}
		if j := slices.IndexFunc(t.Sharing.Grantees, func(g model.Grantee) bool { return g.Offer.User == entry.Peer }); j >= 0 {
			share.addReach(t.Sharing.Grantees[j].Agreement, g.Datastore)
		}
		e.Grants = append(e.Grants, share)
	}
	for i, entry := range t.Sharing.Uses {
		share := shareOf(entry, spec.Uses[i].Ports)
		if j := slices.IndexFunc(t.Sharing.Grantors, func(g model.Grantor) bool { return g.Request.Owner == entry.Peer }); j >= 0 {
			share.addReach(t.Sharing.Grantors[j].Agreement, entry.Name)
		}
		e.Uses = append(e.Uses, share)
	}
}

// doubtSharing corrects the reason of each entry that waits for a refused tenant, which may well have the partner.
func (e *Explanation) doubtSharing(refused []*declared.Tenant) {
	for _, shares := range [][]Share{e.Grants, e.Uses} {
		for i, s := range shares {
			if s.State == stateNames[model.Unmatched] && slices.ContainsFunc(refused, func(peer *declared.Tenant) bool { return peer.ID() == s.Tenant }) {
				shares[i].Reason = s.Tenant + " has problems in these files, and on a cluster its last accepted declaration may keep this in force"
			}
		}
	}
}

func shareOf(entry model.Share, ports []int32) Share {
	return Share{
		Name: entry.Name, Tenant: entry.Peer.String(), Ports: slices.Sorted(slices.Values(ports)), OpenPorts: entry.Ports,
		Datastore: entry.Datastore, State: stateNames[entry.State], Reason: entry.Reason,
	}
}

// addReach adds the workloads and queues to which an agreement gives the store with a name.
func (s *Share) addReach(agreement model.Agreement, store string) {
	for _, w := range agreement.Workloads {
		for _, g := range w.Grants {
			if g.Store.Name == store && s.covers(model.Scope{Level: g.Level, Prefix: g.Prefix}) {
				s.Workloads = append(s.Workloads, SharedAccess{Name: w.Name, Level: g.Level, Prefix: g.Prefix})
			}
		}
	}
	for _, source := range agreement.Sources {
		if source.Topic.Name == store && s.covers(model.Scope{Level: v1alpha1.Read}) {
			s.Queues = append(s.Queues, Subscriber{Name: source.Queue.Name, Filter: source.Queue.Filter, source: source.Description()})
		}
	}
}

// covers reports whether some access comes from this entry, since a store may be granted in several.
func (s *Share) covers(scope model.Scope) bool {
	common, ok := scope.Within(model.Scope{Level: s.Level, Prefix: s.Prefix})
	return s.Level == "" || (ok && common == scope)
}

func (a SharedAccess) scope() string { return model.Scope{Level: a.Level, Prefix: a.Prefix}.String() }

func portList(ports []int32) string {
	return "TCP " + strings.Join(network.PortNumbers(ports), ", ")
}

func (e *Explanation) writeSharing(p page.Page) {
	if len(e.Grants) > 0 {
		p.Heading("Other tenants that reach this one")
		p.Table(shareTable([]string{"Tenant", "Is granted", "Reached by its", "State"}, e.Grants))
	}
	if len(e.Uses) > 0 {
		p.Heading("What it reaches of other tenants")
		p.Table(shareTable([]string{"Tenant", "Is asked for", "Reached by this tenant's", "State"}, e.Uses))
	}
}

func shareTable(header []string, shares []Share) [][]string {
	rows := [][]string{header}
	for _, s := range shares {
		what := "store " + s.Datastore
		switch {
		case s.Datastore == "":
			what = portList(s.Ports)
		case s.Level != "":
			what += ": " + model.Scope{Level: s.Level, Prefix: s.Prefix}.String()
		}
		if s.Name != "" {
			what += " as " + s.Name
		}
		var who []string
		if len(s.OpenPorts) > 0 {
			who = append(who, "pods: "+portList(s.OpenPorts))
		}
		for _, w := range s.Workloads {
			who = append(who, "workload "+w.Name+": "+w.scope())
		}
		for _, q := range s.Queues {
			who = append(who, "queue "+q.Name+": receives from "+q.source)
		}
		rows = append(rows, []string{s.Tenant, what, cmp.Or(strings.Join(who, "; "), "none"), strings.TrimSuffix(s.State+": "+s.Reason, ": ")})
	}
	return rows
}

// drawSharing adds the other tenants to the picture, with an arrow for each access that is in force.
func (e *Explanation) drawSharing(add func(format string, args ...any)) {
	var peers []string
	peer := func(name string) int {
		if !slices.Contains(peers, name) {
			add("p%d[[%s]]", len(peers), label("tenant "+name))
			peers = append(peers, name)
		}
		return slices.Index(peers, name)
	}
	store := func(name string) int {
		return slices.IndexFunc(e.Datastores, func(s Store) bool { return s.Name == name })
	}
	for _, g := range e.Grants {
		if len(g.OpenPorts) > 0 {
			add("p%d -->|%s| tenant", peer(g.Tenant), label(portList(g.OpenPorts)))
		}
		for _, w := range g.Workloads {
			add("p%d -->|%s| s%d", peer(g.Tenant), label(w.Name+": "+w.scope()), store(g.Datastore))
		}
		for _, q := range g.Queues {
			add("s%d -->|%s| p%d", store(g.Datastore), label("queue "+q.Name), peer(g.Tenant))
		}
	}
	for i, u := range e.Uses {
		if len(u.OpenPorts) > 0 {
			add("tenant -->|%s| p%d", label(portList(u.OpenPorts)), peer(u.Tenant))
		}
		if len(u.Workloads)+len(u.Queues) > 0 {
			add("u%d[(%s)]", i, label(u.Name+": "+u.Datastore+" of "+u.Tenant))
		}
		for _, access := range u.Workloads {
			add("w%d -->|%s| u%d", slices.IndexFunc(e.Workloads, func(w Workload) bool { return w.Name == access.Name }), label(access.scope()), i)
		}
		for _, q := range u.Queues {
			add("u%d --> s%d", i, store(q.Name))
		}
	}
}
