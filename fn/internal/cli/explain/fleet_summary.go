package explain

import (
	"cmp"
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline"
)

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

func (s *Summary) gapIDs() []compliance.ID {
	ids := make([]compliance.ID, len(s.NotMet))
	for i, gap := range s.NotMet {
		ids[i] = gap.ID
	}
	return ids
}
