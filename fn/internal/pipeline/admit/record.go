package admit

import (
	"slices"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// A Record is one of the platform team's objects: a Team, a TenantCluster or a TenantProfile.
type Record interface {
	// DeclaredSpec returns its spec, with defaults filled in.
	DeclaredSpec() any
	// Check returns the problems that keep it from being accepted among the platform's other records, and its warnings.
	Check(p *Platform) (problems, warnings problem.List)
	// Serves reports whether a tenant was resolved from it.
	Serves(t *model.Tenant) bool

	addTo(p *Platform)
}

// DeclaredSpec implements Record.
func (t *Team) DeclaredSpec() any { return t.Spec }

// Check implements Record.
func (t *Team) Check(p *Platform) (problems, warnings problem.List) {
	if len(t.Problems) > 0 {
		return t.Problems, t.Warnings
	}
	_, problems = TeamClusters(t, p)
	return problems, t.Warnings
}

// Serves implements Record.
func (t *Team) Serves(tenant *model.Tenant) bool { return tenant.Team == t.Name }

func (t *Team) addTo(p *Platform) { p.teams[t.Name] = t }

// DeclaredSpec implements Record.
func (c *Cluster) DeclaredSpec() any { return c.Spec }

// Check implements Record.
func (c *Cluster) Check(p *Platform) (problems, warnings problem.List) {
	return ClusterProblems(c, p), slices.Concat(c.Warnings, overlapsHub(c, p))
}

// Serves implements Record.
func (c *Cluster) Serves(t *model.Tenant) bool { return t.Cluster.Name == c.Name }

func (c *Cluster) addTo(p *Platform) { p.Clusters = append(p.Clusters, c) }

// DeclaredSpec implements Record.
func (p *Profile) DeclaredSpec() any { return p.Spec }

// Check implements Record.
func (p *Profile) Check(*Platform) (problems, warnings problem.List) { return p.Problems, p.Warnings }

// Serves implements Record.
func (p *Profile) Serves(t *model.Tenant) bool {
	return slices.ContainsFunc(t.Profiles, func(has *model.Profile) bool { return has.Name == p.Name })
}

func (p *Profile) addTo(platform *Platform) { platform.Profiles = append(platform.Profiles, p) }
