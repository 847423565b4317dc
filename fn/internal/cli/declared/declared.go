// Package declared reads a tree's objects with the pipeline's own readers, and keeps each result with the file that it came from.
package declared

import (
	"cmp"
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/input"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// A Set is what a cluster would hold if a tree were applied to it.
type Set struct {
	Input    *input.Input
	Platform *admit.Platform
	// Tenants are sorted by ID.
	Tenants []*Tenant
	// Records are the Teams, TenantClusters and TenantProfiles.
	Records []*Record
	// Repeats maps an object to the later ones that have the same kind and name. Those are not in Tenants or Records.
	Repeats map[*load.Object][]*load.Object
	// FileProblems are those found while reading the files.
	FileProblems []load.Problem
	// Hub, FileWarnings, Unseen, Notes and Progress are copied from the load.Tree.
	Hub           string
	FileWarnings  []load.Problem
	Unseen, Notes []string
	Progress      *progress.Line

	// halves returns what the tenants would publish to each other.
	halves func() model.Halves
}

// A Tenant is a claim or an XTenant.
type Tenant struct {
	Object *load.Object
	*admit.Declaration
}

// ID returns the tenant's name as TEAM/NAME.
func (t *Tenant) ID() string { return t.Spec.Team + "/" + t.Name }

// A Record is one of the platform team's objects.
type Record struct {
	Object *load.Object
	Kind   *pipeline.Kind
	admit.Record
	// Team is the same Record if it is a Team, and Cluster if it is a TenantCluster.
	Team    *admit.Team
	Cluster *admit.Cluster
}

// Read reads every object of a tree.
func Read(tree load.Tree, in *input.Input) *Set { return readWith(tree, in, read) }

func readWith(tree load.Tree, in *input.Input, read func(*load.Object) reading) *Set {
	s := &Set{
		Input: in, Hub: tree.Hub, FileProblems: tree.Problems, FileWarnings: tree.Warnings, Unseen: tree.Unseen, Notes: tree.Notes,
		Progress: tree.Progress, Repeats: map[*load.Object][]*load.Object{},
	}
	var objects []*load.Object
	named := map[string]*load.Object{}
	for _, o := range tree.Objects {
		if first := named[o.String()]; first != nil && o.Name != "" {
			s.Repeats[first] = append(s.Repeats[first], o)
			continue
		}
		named[o.String()] = o
		objects = append(objects, o)
	}
	for i, r := range progress.Map(s.Progress, "validating objects", objects, read) {
		s.add(objects[i], r)
	}
	s = s.WithRecords(s.Records)
	slices.SortFunc(s.Tenants, func(a, b *Tenant) int {
		return cmp.Or(cmp.Compare(a.Spec.Team, b.Spec.Team), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ClaimNamespace, b.ClaimNamespace))
	})
	slices.SortFunc(s.Records, func(a, b *Record) int { return cmp.Compare(a.Object.String(), b.Object.String()) })
	return s
}

// A reading is what an object's kind made of it, or the error if it has an unknown kind.
type reading struct {
	kind  *pipeline.Kind
	value any
	err   error
}

func read(o *load.Object) reading {
	kind, err := pipeline.KindOf(o.Kind)
	if err != nil {
		return reading{err: err}
	}
	return reading{kind: kind, value: kind.Read(o.Value())}
}

func (s *Set) add(o *load.Object, r reading) {
	switch value := r.value.(type) {
	case *admit.Declaration:
		s.Tenants = append(s.Tenants, &Tenant{Object: o, Declaration: value})
	case admit.Record:
		record := &Record{Object: o, Kind: r.kind, Record: value}
		record.Team, _ = value.(*admit.Team)
		record.Cluster, _ = value.(*admit.Cluster)
		s.Records = append(s.Records, record)
	default:
		s.FileProblems = append(s.FileProblems, o.Problem("", r.err.Error()))
	}
}

// NewPlatform indexes records as a tenant sees them.
func NewPlatform(records []*Record) *admit.Platform {
	read := make([]admit.Record, len(records))
	for i, r := range records {
		read[i] = r.Record
	}
	return admit.NewPlatform(read...)
}

// Tenant finds a tenant by its ID.
func (s *Set) Tenant(id string) (*Tenant, error) {
	ids := make([]string, len(s.Tenants))
	for i, t := range s.Tenants {
		if ids[i] = t.ID(); ids[i] == id {
			return t, nil
		}
	}
	return nil, notFound("tenant", id, ids)
}

// Cluster finds a TenantCluster by its name or an alias.
func (s *Set) Cluster(name string) (*Record, error) {
	called := s.Platform.Called(name)
	if len(called) > 1 {
		return nil, fmt.Errorf("%q names both TenantCluster %s and %s; remove it from their aliases", name, called[0].Name, called[1].Name)
	}
	var names []string
	for _, r := range s.Records {
		if slices.Contains(called, r.Cluster) {
			return r, nil
		}
		if r.Cluster != nil {
			names = append(names, r.Cluster.Name)
		}
	}
	return nil, notFound(v1alpha1.KindTenantCluster, name, names)
}

func notFound(what, name string, known []string) error {
	const mostShown = 10
	if len(known) == 0 {
		return fmt.Errorf("cannot find %s %q, or any other; add the path that declares it", what, name)
	}
	if more := len(known) - mostShown; more > 1 {
		known = append(known[:mostShown], fmt.Sprintf("one of %d more", more))
	}
	return fmt.Errorf("cannot find %s %q; use %s", what, name, problem.Or(known))
}
