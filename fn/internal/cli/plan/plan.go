// Package plan says what a change does to tenants. It takes each tenant's status from an export of the cluster, or works it out by running the base
// and the commits before it through the pipeline. It then runs the head with that status. So the function itself decides what is refused, kept and destroyed.
package plan

import (
	"fmt"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/cost"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
)

// A Plan is what would happen if the head were applied to a cluster that runs the base.
type Plan struct {
	DataAtRisk bool `json:"dataAtRisk"`
	// Incomplete is true if the plan may be missing a change. The notes say which.
	Incomplete bool `json:"incomplete"`
	// Problems are what the cluster would refuse.
	Problems []load.Problem `json:"problems"`
	// Warnings are likely mistakes in the head, which the cluster would accept.
	Warnings []load.Problem `json:"warnings"`
	Tenants  []*Tenant      `json:"tenants"`
	Records  []*Record      `json:"records"`
	// Notes say what the plan could not know.
	Notes []string `json:"notes"`
	// Unsure names the tenants whose resources the export does not show. It is empty without an export.
	Unsure []string `json:"unsure,omitempty"`
	// Cost is the change in the monthly cost. It is nil until Price is called.
	Cost *cost.Report `json:"cost,omitempty"`

	// costs are the changes that Price prices.
	costs []cost.Line
}

// An Action is what happens to a tenant or record as a whole.
type Action string

// The actions.
const (
	Create Action = "created"
	Update Action = "changed"
	Delete Action = "deleted"
	Refuse Action = "refused"
)

// A Tenant is one that the change reaches.
type Tenant struct {
	Name   string `json:"name"`
	Action Action `json:"action"`
	// Hub is set if the tree has overlays for several hubs.
	Hub string `json:"hub,omitempty"`
	// ReachedBy names the records whose edits reach it.
	ReachedBy []string `json:"reachedBy,omitempty"`
	// ReachedByTenants names the tenants whose grants or uses change something for it.
	ReachedByTenants []string `json:"reachedByTenants,omitempty"`
	Changes          changes  `json:"changes,omitempty"`

	problems, warnings []load.Problem
	// excused are the problems that it would have as a new tenant, and does not have with the status that the cluster holds.
	excused []load.Problem
	// stores lists the stores of a tenant that is created or deleted. Equal lists suggest that a rename was meant.
	stores string
	// holds are the stores that it declares once the change is made.
	holds []store
	// billing is nil if the change leaves what AWS bills for it as it is.
	billing *billing

	// unseen says what the plan may be missing about it, and notes and asides say what else a reviewer should know.
	unseen []string
	notes  []remark
	asides []string
	unsure bool
}

// A Change is one thing that happens to a tenant.
type Change struct {
	Type Type `json:"type"`
	// Subject is what it happens to, such as "store orders" or "workload api".
	Subject    string `json:"subject"`
	Detail     string `json:"detail"`
	DataAtRisk bool   `json:"dataAtRisk,omitempty"`
	// Possible means that it happens only if the cluster has missed an earlier change.
	Possible bool `json:"possible,omitempty"`
	// Waits means that it happens only when the tenant is no longer paused.
	Waits bool `json:"waits,omitempty"`

	// store is set if the change makes the tenant take a store, or let go of one.
	store *store
	// users is the end of the detail that names the other tenants which use the store.
	users string
}

// A Type is a sort of change.
type Type string

// The sorts of change.
const (
	Deleted   Type = "deleted"
	Destroyed Type = "destroyed"
	Orphaned  Type = "orphaned"
	Moved     Type = "moved"
	Expiry    Type = "expiry"
	Armed     Type = "armed"
	Pruned    Type = "pruned"
	Replaced  Type = "replaced"
	Shrunk    Type = "shrunk"
	Warning   Type = "warning"
	Created   Type = "created"
	Adopted   Type = "adopted"
	Changed   Type = "changed"
	Gained    Type = "gained"
	Lost      Type = "lost"
	Opened    Type = "opened"
	Closed    Type = "closed"
)

// changes collects a tenant's changes.
type changes []Change

func (c *changes) add(t Type, subject, format string, args ...any) {
	atRisk := t == Deleted || t == Destroyed || t == Orphaned || t == Moved || t == Expiry
	*c = append(*c, Change{Type: t, Subject: subject, Detail: fmt.Sprintf(format, args...), DataAtRisk: atRisk})
}

func (c changes) atRisk() bool {
	return slices.ContainsFunc(c, func(change Change) bool { return change.DataAtRisk })
}

// Make compares two sets. It changes neither them nor what is known, so a caller may use them again.
func Make(base, head *declared.Set, known Known) *Plan {
	found := check.Tree(head)
	p := &Plan{Problems: found.Problems, Warnings: found.Warnings, Tenants: []*Tenant{}, Records: []*Record{}, Notes: []string{}}
	p.noteUnseen(base, head)
	if slices.ContainsFunc(p.Problems, hidesObjects) {
		// The objects in an unreadable file would look deleted.
		p.cannotSee("Nothing is compared until the whole tree can be read.")
		return p
	}
	records, refused, applied := compareRecords(base, head, known)
	p.Records, p.Problems = append(p.Records, records...), append(p.Problems, refused...)
	p.DataAtRisk = slices.ContainsFunc(records, func(r *Record) bool { return r.Effects.atRisk() })
	c := comparison{base: base, head: applied, records: records, known: known}
	tenants := c.tenants(found.Problems)
	refuseBeyondLimits(applied, tenants)
	joinMoves(tenants)
	refuseSharedStores(tenants, found.Problems)
	for _, t := range tenants {
		p.add(t)
	}
	p.addRemarks(tenants, c.past)
	p.Problems, p.Warnings = load.Sorted(p.Problems), load.Sorted(p.Warnings)
	pointOutRenames(p.Tenants)
	p.costs = append(tenantCosts(p.Tenants), clusterCosts(records, known)...)
	return p
}

func hidesObjects(p load.Problem) bool { return p.Object == "" }

func (p *Plan) add(t *Tenant) {
	p.Warnings = append(p.Warnings, t.warnings...)
	if len(t.excused) > 0 {
		p.Problems = slices.DeleteFunc(p.Problems, func(found load.Problem) bool { return slices.Contains(t.excused, found) })
	}
	p.Warnings = append(p.Warnings, t.excused...)
	for _, text := range t.unseen {
		p.cannotSee("%s", text)
	}
	for _, text := range t.asides {
		p.note("%s", text)
	}
	if t.unsure {
		p.Unsure = append(p.Unsure, t.Name)
	}
	if len(t.Changes)+len(t.problems) == 0 && t.Action == Update {
		return
	}
	p.Tenants = append(p.Tenants, t)
	p.Problems = append(p.Problems, t.problems...)
	p.DataAtRisk = p.DataAtRisk || t.Changes.atRisk()
	for _, r := range p.Records {
		if slices.Contains(t.ReachedBy, r.String()) {
			r.Reaches = append(r.Reaches, t.Name)
		}
	}
}
