package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/parallel"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline"
)

// A Fleet describes every tenant as it would be if it were created now.
type Fleet struct {
	Tiers    []TierCount    `json:"tiers"`
	Controls []ControlCount `json:"controls"`
	Tenants  []*Summary     `json:"tenants"`
	Links    []Link         `json:"links"`
	// Pictures has one for each hub, since tenants share only within a hub.
	Pictures []Picture `json:"pictures"`
}

// A TierCount says how many tenants have a compliance tier, and how many of those fail a control.
type TierCount struct {
	Tier    v1alpha1.ComplianceTier `json:"tier"`
	Tenants int                     `json:"tenants"`
	NotMet  int                     `json:"notMet"`
}

// A ControlCount says how the tenants whose tier has a control stand with it.
type ControlCount struct {
	ID     compliance.ID `json:"id"`
	Text   string        `json:"text"`
	Met    int           `json:"met"`
	NotMet int           `json:"notMet"`
	Unused int           `json:"unused"`
}

// A Summary is what a Fleet keeps of one tenant.
type Summary struct {
	Tenant         string                  `json:"tenant"`
	Team           string                  `json:"team"`
	Hub            string                  `json:"hub,omitempty"`
	Cluster        string                  `json:"cluster"`
	Namespace      string                  `json:"namespace"`
	ComplianceTier v1alpha1.ComplianceTier `json:"complianceTier"`
	Environment    v1alpha1.Environment    `json:"environment"`
	Isolation      v1alpha1.Isolation      `json:"isolation"`
	Lifecycle      v1alpha1.Lifecycle      `json:"lifecycle"`
	Developers     Developers              `json:"developers"`
	// Datastores holds each store as "name (kind)".
	Datastores []string `json:"datastores"`
	// Inbound lists the hostnames and address ranges that are open to it, and Outbound the hosts and ranges that it
	// reaches. Both also name any profile that allows more traffic.
	Inbound  []string `json:"inbound"`
	Outbound []string `json:"outbound"`
	// Met, NotMet and Unused divide the controls of its tier. A control is unused if the tenant has nothing that it applies to.
	Met    []compliance.ID `json:"met"`
	NotMet []Gap           `json:"notMet"`
	Unused []compliance.ID `json:"unused"`

	// granted holds what other tenants reach of this one.
	granted []Link
}

// A Gap is a control that a tenant does not meet.
type Gap struct {
	ID      compliance.ID `json:"id"`
	Reasons []string      `json:"reasons"`
}

// A Link is all that one tenant reaches of another.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	Hub  string `json:"hub,omitempty"`
	// Ports and Datastores are those of To that From reaches. Access says in words who reaches each, and how.
	Ports      []int32  `json:"ports,omitempty"`
	Datastores []string `json:"datastores,omitempty"`
	Access     []string `json:"access"`
}

// All explains the tenants of sets that have no problems. It drops each tenant's resources as soon as it has read them.
func All(sets []*declared.Set) (*Fleet, error) {
	type result struct {
		summary *Summary
		err     error
	}
	f := &Fleet{Tenants: []*Summary{}, Links: []Link{}, Pictures: []Picture{}}
	for _, s := range sets {
		var tenants []*Summary
		var links []Link
		for _, r := range parallel.Map(s.Tenants, func(t *declared.Tenant) (r result) {
			r.summary, r.err = summarise(s, t)
			return r
		}) {
			if r.err != nil {
				return nil, r.err
			}
			tenants, links = append(tenants, r.summary), append(links, r.summary.granted...)
		}
		slices.SortFunc(links, func(a, b Link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
		f.Tenants, f.Links = append(f.Tenants, tenants...), append(f.Links, links...)
		if len(tenants) > 0 {
			f.Pictures = append(f.Pictures, drawFleet(s.Hub, tenants, links))
		}
	}
	f.count()
	return f, nil
}

func summarise(s *declared.Set, declaration *declared.Tenant) (*Summary, error) {
	out := pipeline.Tenant(s.Request(declaration))
	t := out.Tenant
	if t == nil {
		return nil, fmt.Errorf("cannot explain tenant %s: %s", declaration.ID(), out.Problems)
	}
	controls, err := controlsOf(t, out.Resources)
	if err != nil {
		return nil, fmt.Errorf("cannot explain tenant %s: %w", declaration.ID(), err)
	}
	summary := &Summary{
		Tenant: declaration.ID(), Team: t.Team, Hub: s.Hub, Cluster: t.Cluster.Name, Namespace: t.Namespace,
		ComplianceTier: t.ComplianceTier, Environment: t.Environment, Isolation: t.Isolation, Lifecycle: t.Lifecycle,
		Developers: Developers{Group: t.DeveloperGroup, Role: t.Cluster.TeamRole()},
		Datastores: []string{}, Inbound: []string{}, Outbound: []string{}, Met: []compliance.ID{}, NotMet: []Gap{}, Unused: []compliance.ID{},
	}
	for _, store := range t.Stores {
		summary.Datastores = append(summary.Datastores, fmt.Sprintf("%s (%s)", store.Name, store.Kind))
	}
	for _, c := range controls {
		summary.addControl(c)
	}
	summary.addTraffic(t)
	var e Explanation
	e.describeSharing(t, declaration.Spec)
	for _, grant := range e.Grants {
		summary.addGrant(grant)
	}
	return summary, nil
}

func (s *Summary) addControl(c Control) {
	var reasons []string
	for _, e := range c.Evidence {
		if e.Unmet {
			reasons = append(reasons, e.String())
		}
	}
	switch {
	case len(reasons) > 0:
		s.NotMet = append(s.NotMet, Gap{ID: c.ID, Reasons: reasons})
	case len(c.Evidence) == 0:
		s.Unused = append(s.Unused, c.ID)
	default:
		s.Met = append(s.Met, c.ID)
	}
}

func (s *Summary) addTraffic(t *model.Tenant) {
	if t.Active() {
		s.Inbound = append(s.Inbound, t.Hostnames...)
		for _, ingress := range t.Ingress {
			s.Inbound = append(s.Inbound, ingress.CIDR)
		}
	}
	if !t.Controls.EgressAllowList {
		s.Outbound = append(s.Outbound, "internet")
	}
	for _, egress := range t.Egress {
		s.Outbound = append(s.Outbound, egress.Host+egress.CIDR)
	}
	for _, p := range t.Profiles {
		if p.AllowsTraffic() {
			more := "what profile " + p.Name + " allows"
			s.Inbound, s.Outbound = append(s.Inbound, more), append(s.Outbound, more)
		}
	}
}

// addGrant adds what a grant gives to the link from its grantee. A grant that gives nothing makes no link.
func (s *Summary) addGrant(g Share) {
	var access []string
	if len(g.OpenPorts) > 0 {
		access = append(access, "pods: "+portList(g.OpenPorts))
	}
	for _, w := range g.Workloads {
		access = append(access, "workload "+w.Name+": store "+g.Datastore+", "+w.scope())
	}
	for _, q := range g.Queues {
		access = append(access, "queue "+q.Name+": receives from store "+g.Datastore)
	}
	if len(access) == 0 {
		return
	}
	i := slices.IndexFunc(s.granted, func(l Link) bool { return l.From == g.Tenant })
	if i < 0 {
		i, s.granted = len(s.granted), append(s.granted, Link{From: g.Tenant, To: s.Tenant, Hub: s.Hub})
	}
	link := &s.granted[i]
	link.Access, link.Ports = distinct(link.Access, access...), distinct(link.Ports, g.OpenPorts...)
	if g.Datastore != "" {
		link.Datastores = distinct(link.Datastores, g.Datastore)
	}
}

// distinct returns a list with more values, sorted and with each value once.
func distinct[T cmp.Ordered](list []T, more ...T) []T {
	return slices.Compact(slices.Sorted(slices.Values(append(list, more...))))
}

// count adds up the tenants by tier and by control, in the order of the controls' table. It leaves out those that no tenant has.
func (f *Fleet) count() {
	f.Tiers, f.Controls = []TierCount{}, []ControlCount{}
	for _, c := range compliance.Controls {
		count := ControlCount{ID: c.ID, Text: c.Text}
		for _, t := range f.Tenants {
			switch {
			case slices.Contains(t.Met, c.ID):
				count.Met++
			case slices.Contains(t.Unused, c.ID):
				count.Unused++
			case slices.ContainsFunc(t.NotMet, func(g Gap) bool { return g.ID == c.ID }):
				count.NotMet++
			}
		}
		if count.Met+count.NotMet+count.Unused > 0 {
			f.Controls = append(f.Controls, count)
		}
	}
	for _, tier := range compliance.Tiers {
		count := TierCount{Tier: tier}
		for _, t := range f.Tenants {
			if t.ComplianceTier == tier {
				count.Tenants++
				count.NotMet += min(1, len(t.NotMet))
			}
		}
		if count.Tenants > 0 {
			f.Tiers = append(f.Tiers, count)
		}
	}
}

func (s *Summary) gapIDs() []compliance.ID {
	ids := make([]compliance.ID, len(s.NotMet))
	for i, gap := range s.NotMet {
		ids[i] = gap.ID
	}
	return ids
}

func commaList[S ~string](values []S) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return strings.Join(texts, ", ")
}
