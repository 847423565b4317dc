package plan

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// subjectDevelopers is the subject of a change to who works in a tenant's namespace, whether by principal, group or role.
const subjectDevelopers = "developers"

// principalsOf lists the IAM principals that a tenant's Team lets into its cluster as its developers.
func principalsOf(p *admit.Platform, t *model.Tenant) []string {
	if t == nil {
		return nil
	}
	team := p.Team(t.Team)
	if team == nil || len(team.Spec.Developers.PrincipalARNs) == 0 {
		return nil
	}
	clusters, _ := admit.TeamClusters(team, p)
	if !slices.ContainsFunc(clusters, func(c model.Cluster) bool { return c.Name == t.Cluster.Name }) {
		return nil
	}
	return t.Cluster.Principals(team.Spec.Developers.PrincipalARNs)
}

func (c *changes) developers(before, after []string) {
	list := func(t Type, principals, others []string) {
		if extra := onlyIn(principals, others); extra != "" {
			c.add(t, subjectDevelopers, "access to the namespace for %s", extra)
		}
	}
	list(Gained, after, before)
	list(Lost, before, after)
}

func onlyIn(principals, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(principals), func(arn string) bool { return slices.Contains(others, arn) }), ", ")
}

// hubAccess describes whom a record's edit lets into a hub, or shuts out. It shows in no tenant's changes if the hub hosts none of the Team's.
func (r *Record) hubAccess(head *declared.Set) []string {
	var lines []string
	for _, team := range head.Records {
		name := team.Object.Name
		if team.Kind.Name != v1alpha1.KindTeam || (r.Kind != v1alpha1.KindTenantCluster && r.String() != team.Object.String()) {
			continue
		}
		before, after := admit.ClaimReaders(r.undone().Team(name), r.undone()), admit.ClaimReaders(head.Platform.Team(name), head.Platform)
		if gained := onlyIn(after, before); gained != "" {
			lines = append(lines, "lets "+gained+" into the hub, to read the claims of Team "+name)
		}
		if lost := onlyIn(before, after); lost != "" {
			lines = append(lines, "no longer lets "+lost+" into the hub only to read the claims of Team "+name)
		}
	}
	return lines
}
