// Package check finds every problem and warning in a tree: what the function
// would report, what the API server would refuse, and what shows only when
// objects are compared with each other.
package check

import (
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// Findings are the problems and warnings of a tree, each with its file and line.
type Findings struct {
	// Problems are what a cluster would refuse, or what would do harm there.
	Problems []load.Problem `json:"problems"`
	// Warnings are likely mistakes that a cluster accepts.
	Warnings []load.Problem `json:"warnings"`
}

func (f *Findings) addProblems(problems ...load.Problem) {
	f.Problems = append(f.Problems, problems...)
}

func (f *Findings) addWarnings(warnings ...load.Problem) {
	f.Warnings = append(f.Warnings, warnings...)
}

// Tree returns every problem and warning of a set, in reading order. Neither list is nil.
func Tree(s *declared.Set) Findings {
	found := Findings{Problems: []load.Problem{}, Warnings: []load.Problem{}}
	found.addProblems(s.FileProblems...)
	found.addWarnings(s.FileWarnings...)
	if len(s.Records)+len(s.FileProblems) == 0 {
		found.addProblems(noRecords(s))
	}
	for _, r := range s.Records {
		problems, warnings := Record(s, r)
		found.addProblems(r.Object.Problems(problems)...)
		found.addWarnings(r.Object.Problems(warnings)...)
	}
	tenants := progress.Map(s.Progress, "checking tenants", s.Tenants, func(t *declared.Tenant) checkedTenant { return checkTenant(s, t) })
	for _, t := range tenants {
		found.addProblems(t.problems...)
		found.addWarnings(t.warnings...)
	}
	for first := range s.Repeats {
		found.addProblems(Repeated(s, first)...)
	}
	found.addProblems(clashes(s.Records, tenants)...)
	found.addProblems(claimsAmongInfrastructure(s)...)
	found.addProblems(oversized(s.Records)...)
	found.addProblems(overfullTeams(s)...)
	found.addWarnings(unusedAdoptions(s)...)
	found.checkSharing(s, tenants)
	return Findings{Problems: load.Sorted(found.Problems), Warnings: load.Sorted(found.Warnings)}
}

// Problems returns every problem of a set, in reading order.
func Problems(s *declared.Set) []load.Problem { return Tree(s).Problems }

// noRecords returns the problem of a set that has none of the platform's records.
func noRecords(s *declared.Set) load.Problem {
	if len(s.Tenants) == 0 {
		return load.Problem{Message: "there is no Leasehold object in these paths; give the .yaml, .yml or .json files of your tenants and records"}
	}
	return load.Problem{Message: "there is no Team or TenantCluster in these paths; add the path of the platform's records"}
}

// Record returns the problems that keep a record from being accepted, and its warnings.
func Record(s *declared.Set, r *declared.Record) (problems, warnings problem.List) {
	problems, warnings = r.Check(s.Platform)
	return problems.Then(metadataProblems(r.Object)), append(ignoredCrossplaneFields(r.Object), warnings...)
}

// A checkedTenant is a tenant with its findings, and the parts of its verdict that are needed to find clashes.
type checkedTenant struct {
	*declared.Tenant
	problems, warnings []load.Problem
	namespace          string
	// The remaining fields are empty if the tenant is refused.
	cluster, accountAndRegion string
	local                     bool
	stores                    []store
	grants, uses              []model.Share
}

type store struct {
	name, id, kind, field string
	// awsNames holds the store's name in AWS, and that of a companion such as a dead-letter queue.
	awsNames []string
}

func checkTenant(s *declared.Set, t *declared.Tenant) checkedTenant {
	request := s.Request(t)
	verdict := admit.Tenant(request)
	checked := checkedTenant{
		Tenant:    t,
		problems:  t.Object.Problems(verdict.Problems.Then(append(metadataProblems(t.Object), claimProblems(t.Object)...))),
		warnings:  t.Object.Problems(append(ignoredCrossplaneFields(t.Object), verdict.Warnings...)),
		namespace: admit.NamespaceOf(request),
	}
	resolved := verdict.Tenant
	if resolved == nil {
		return checked
	}
	checked.cluster, checked.local = resolved.Cluster.Name, resolved.Cluster.Local
	checked.grants, checked.uses = resolved.Sharing.Grants, resolved.Sharing.Uses
	checked.accountAndRegion = resolved.Cluster.AWS.AccountID + "/" + resolved.Cluster.AWS.Region
	for _, s := range resolved.Stores {
		awsNames := datastore.KindOf(s.Kind).AWSNames(s)
		checked.stores = append(checked.stores, store{name: s.Name, id: s.ID(), kind: string(s.Kind), field: s.Field, awsNames: awsNames})
	}
	return checked
}

// Repeated returns a problem for each declaration of an object that is declared more than once.
func Repeated(s *declared.Set, first *load.Object) []load.Problem {
	const field = "metadata.name"
	twice := func(o, other *load.Object) load.Problem {
		return o.Problem(field, "is declared at "+other.Place(field)+" too, and one would overwrite the other; remove or rename one")
	}
	var problems []load.Problem
	for i, later := range s.Repeats[first] {
		if i == 0 {
			problems = append(problems, twice(first, later))
		}
		problems = append(problems, twice(later, first))
	}
	return problems
}
