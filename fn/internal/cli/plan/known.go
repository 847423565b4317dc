package plan

import (
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/state"
)

// Known is what a plan knows besides the two sides of the change. Either field may be nil.
type Known struct {
	// State is what the cluster holds. It replaces what would be presumed from the base and from Earlier.
	State *state.Export
	// Earlier is called only if the change concerns a tenant or record whose past matters.
	Earlier History
}

// A History returns the commits that lead to the base. Their sets must hold at least the objects that wanted selects.
type History func(wanted func(*load.Object) bool) Log

// A Log is a run of commits that leads to the base.
type Log struct {
	// Commits are oldest first. The last may have the base's own tree.
	Commits []Commit
	// Cut says why older commits are missing, and how to get them. It is empty if none is missing.
	Cut string
}

// A Commit is an earlier tree.
type Commit struct {
	// Name is how a message refers to it. It may be empty.
	Name string
	Set  *declared.Set
}

// Trees returns the whole history of a repository whose trees are in memory, oldest first.
func Trees(sets ...*declared.Set) History {
	return func(func(*load.Object) bool) Log {
		commits := make([]Commit, len(sets))
		for i, set := range sets {
			commits[i].Set = set
		}
		return Log{Commits: commits}
	}
}

// in returns words such as " in commit 1a2b3c4", or nothing for a commit that has no name.
func (c Commit) in() string {
	if c.Name == "" {
		return ""
	}
	return " in commit " + c.Name
}

// stored returns a record of the base as the API server has it. That is an older version if the server refused
// an edit that was merged all the same. Only a TenantCluster has fields that cannot change.
func (k Known) stored(r *declared.Record) map[string]any {
	name := r.Object.String()
	if k.State != nil {
		if i := slices.IndexFunc(k.State.Records, func(o *state.Object) bool { return o.String() == name }); i >= 0 {
			return k.State.Records[i].Value
		}
	}
	if r.Cluster == nil || k.Earlier == nil {
		return r.Object.Value()
	}
	var stored map[string]any
	apply := func(version *declared.Record) {
		if stored == nil || len(editProblems(stored, version)) == 0 {
			stored = version.Object.Value()
		}
	}
	var last *declared.Record
	for _, commit := range k.Earlier(isCluster).Commits {
		switch version := byName(commit.Set.Records)[name]; {
		case version == nil && last != nil && mayBeDeleted(last):
			stored, last = nil, nil
		case version != nil && len(version.Cluster.Problems) == 0 && (last == nil || !last.Object.Equal(version.Object)):
			apply(version)
			last = version
		}
	}
	apply(r)
	return stored
}
