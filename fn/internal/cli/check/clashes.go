package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
)

// clashes returns the problems between different tenants or Teams. The function cannot find these, since it sees
// one tenant or Team at a time.
func clashes(records []*declared.Record, tenants []checkedTenant) []load.Problem {
	var ids, namespaces, hostnames, domains nameIndex
	for _, t := range tenants {
		if t.Name != "" && t.Spec.Team != "" {
			ids.add(nameUse{name: t.ID(), owner: t.Object.String(), object: t.Object, field: "metadata.name"})
			namespaces.add(nameUse{name: t.namespace, owner: t.ID(), object: t.Object, field: "metadata.name", scope: t.cluster})
		}
		for i, hostname := range t.Spec.Hostnames {
			hostnames.add(nameUse{name: hostname, owner: t.ID(), object: t.Object, field: fmt.Sprintf("spec.hostnames[%d]", i)})
		}
	}
	teams := slices.DeleteFunc(slices.Clone(records), func(r *declared.Record) bool { return r.Team == nil })
	for _, r := range teams {
		for i, domain := range r.Team.Spec.Domains {
			domains.add(nameUse{name: domain, owner: r.Team.Name, object: r.Object, field: fmt.Sprintf("spec.domains[%d]", i)})
		}
	}
	return slices.Concat(
		ids.problems("tenant %[1]s is declared by %[3]s too (%[4]s); remove or rename one"),
		namespaces.problems("namespace %[1]q is tenant %[3]s's too (%[4]s), and only one can have it; rename one tenant"),
		hostnames.problems("%q overlaps %q of tenant %s (%s), so either could take the other's traffic; give each its own hostnames"),
		domains.problems("%q overlaps %q of Team %s (%s), so either could take the other's traffic; give each its own domains"),
		adoptions(teams, tenants).problems("%[1]q is tenant %[3]s's too (%[4]s), so both would reach it and either could delete it; give it to one tenant"),
		claimNamespaces(teams, tenants),
	)
}

// claimNamespaces returns a problem for each tenant whose namespace holds a team's claims, since deleting the
// tenant would delete them.
func claimNamespaces(teams []*declared.Record, tenants []checkedTenant) []load.Problem {
	holders := make(map[string]*declared.Record, len(teams))
	for _, r := range teams {
		holders[r.Team.Spec.ClaimNamespace] = r
	}
	var problems []load.Problem
	for _, t := range tenants {
		r := holders[t.namespace]
		if r != nil && t.local {
			problems = append(problems, t.Object.Problem("metadata.name", fmt.Sprintf(
				"namespace %q holds the claims of Team %s (%s), which would be deleted with this tenant; before the tenant first runs, remove the adoption or rename the tenant",
				t.namespace, r.Team.Name, r.Object.Place("spec.claimNamespace"))))
		}
	}
	return problems
}

// claimsAmongInfrastructure returns a problem for each Team whose claims are in the infrastructure namespace. The
// function accepts such a Team, because refusing it would stop its tenants' edits and would not take anybody's rights away.
func claimsAmongInfrastructure(s *declared.Set) []load.Problem {
	var problems []load.Problem
	for _, r := range s.Records {
		if r.Team != nil && r.Team.Spec.ClaimNamespace == s.Input.InfrastructureNamespace {
			problems = append(problems, r.Object.Problem("spec.claimNamespace", fmt.Sprintf(
				"%q is the infrastructure namespace, so whatever applies this team's folder could change every tenant's managed resources; "+
					"name a namespace of the team's own, and run `leasehold plan` before you move a claim that runs",
				r.Team.Spec.ClaimNamespace)))
		}
	}
	return problems
}

// adoptions indexes the names that the Teams adopt, and those of the stores that already have one of these names.
func adoptions(teams []*declared.Record, tenants []checkedTenant) *nameIndex {
	byID := make(map[string]checkedTenant, len(tenants))
	for _, t := range tenants {
		byID[t.ID()] = t
	}
	var l nameIndex
	for _, r := range teams {
		for i, a := range r.Team.Spec.Adoptions {
			// The last part of a queue's URL or a key's ARN is its name or ID.
			s := nameUse{name: path.Base(a.ExternalName), owner: r.Team.Name + "/" + a.Tenant, object: r.Object, field: fmt.Sprintf("spec.adoptions[%d].externalName", i)}
			s.scope, s.kind = byID[s.owner].scopeAndKind(a)
			l.add(s)
		}
	}
	for _, t := range tenants {
		for _, s := range t.stores {
			for _, name := range s.awsNames {
				adopters := l.byName[name]
				if len(adopters) > 0 && !slices.ContainsFunc(adopters, func(a *nameUse) bool { return a.owner == t.ID() }) {
					l.add(nameUse{name: name, owner: t.ID(), object: t.Object, field: s.field, scope: t.accountAndRegion, kind: s.kind})
				}
			}
		}
	}
	return &l
}

// scopeAndKind returns the scope and kind of an adopted resource. Either is empty if the adopting tenant does not
// determine it.
func (t checkedTenant) scopeAndKind(a v1alpha1.Adoption) (scope, kind string) {
	name, isStore := strings.CutPrefix(a.Resource, v1alpha1.AdoptDatastorePrefix)
	switch {
	case a.Resource == v1alpha1.AdoptNamespace:
		return t.cluster, a.Resource
	case strings.HasPrefix(a.Resource, v1alpha1.AdoptComposedPrefix):
		// AWS gives each ID once, so two tenants clash whatever keys they adopt it under.
		return "", v1alpha1.AdoptComposedPrefix
	case !isStore:
		return "", a.Resource
	}
	kind = string(a.Kind)
	i := slices.IndexFunc(t.stores, func(s store) bool { return s.name == name || s.id == name })
	if i >= 0 {
		kind = t.stores[i].kind
	}
	if kind == string(v1alpha1.ObjectStore) {
		// Bucket names are global, so the account and region do not matter.
		return "", kind
	}
	return t.accountAndRegion, kind
}
