package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/input"
	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// pathFlags are the arguments and flags that say which objects a command reads.
type pathFlags struct {
	Paths []string `arg:"" help:"Files and folders, or - for standard input." name:"path"`

	Build   string   `help:"Run this shell command in the first path, and read what it prints in place of that folder." placeholder:"COMMAND"`
	Exclude []string `help:"Skip the files and folders that match. Repeat it for more patterns."                        placeholder:"GLOB"    sep:"none"`
	Hub     string   `help:"Read only this hub's part of a tree that has overlays for several."                         placeholder:"NAME"`
}

// AfterApply checks the flags against the paths.
func (f *pathFlags) AfterApply() error { return f.options(Streams{}).Check(f.Paths) }

// treeFlags are the arguments and flags of a command that reads tenants and records.
type treeFlags struct {
	pathFlags

	NamePrefix              string `help:"The Composition input's namePrefix, if you changed it."              placeholder:"PREFIX"`
	InfrastructureNamespace string `help:"The Composition input's infrastructureNamespace, if you changed it." placeholder:"NAME"`

	input *input.Input
}

// AfterApply validates the flags against the Composition input's schema, and applies its defaults.
func (f *treeFlags) AfterApply() error {
	in, problems := schema.Input(map[string]any{"namePrefix": f.NamePrefix, "infrastructureNamespace": f.InfrastructureNamespace})
	f.input = in
	if len(problems) > 0 {
		return fmt.Errorf("%s", problems[0])
	}
	return f.pathFlags.AfterApply()
}

func (f *pathFlags) options(s Streams) load.Options {
	return load.Options{Build: f.Build, Exclude: f.Exclude, Hub: f.Hub, Progress: s.progress}
}

// read returns a set for each hub.
func (f *pathFlags) read(ctx context.Context, s Streams, in *input.Input) ([]*declared.Set, error) {
	trees, err := f.options(s).Read(ctx, f.Paths, s.In)
	sets := make([]*declared.Set, len(trees))
	for i, tree := range trees {
		sets[i] = declared.Read(tree, in)
	}
	return sets, err
}

// hubWith returns the only hub's set in which a search succeeds. If there is none it returns the first, where the
// caller's own search will fail with the reason.
func hubWith[T any](sets []*declared.Set, search func(*declared.Set, string) (T, error), name string) (*declared.Set, error) {
	found := sets[0]
	var hubs []string
	for _, set := range sets {
		if _, err := search(set, name); err == nil {
			found, hubs = set, append(hubs, set.Hub)
		}
	}
	if len(hubs) > 1 {
		return nil, fmt.Errorf("%q is on %d hubs; add --hub with %s", name, len(hubs), problem.Or(hubs))
	}
	return found, nil
}

// A tenantID is TEAM/NAME.
type tenantID string

func (id tenantID) Validate() error {
	team, name, _ := strings.Cut(string(id), "/")
	if id != "" && (team == "" || name == "") {
		return fmt.Errorf("%q does not name a team and a tenant; write TEAM/NAME, such as alpha/shop", id)
	}
	return nil
}

// pick returns the tenant with this ID, and its hub's set. It fails on any problem in that set, except those that
// belong to other tenants, or to the limits of other Teams.
func (id tenantID) pick(s Streams, sets []*declared.Set) (*declared.Set, *declared.Tenant, error) {
	set, err := hubWith(sets, (*declared.Set).Tenant, string(id))
	if err != nil {
		return nil, nil, err
	}
	others := map[string]bool{}
	for _, t := range set.Tenants {
		others[t.Object.String()] = t.ID() != string(id) && t.Spec.Team != ""
	}
	otherTeams := map[string]bool{}
	for _, r := range set.Records {
		otherTeams[r.Object.String()] = r.Team != nil && !strings.HasPrefix(string(id), r.Team.Name+"/")
	}
	problems := slices.DeleteFunc(check.Problems(set), func(p load.Problem) bool {
		return others[p.Object] || (otherTeams[p.Object] && strings.HasPrefix(p.Field, "spec.limits"))
	})
	if len(problems) > 0 {
		return nil, nil, s.refuse(problems)
	}
	t, err := set.Tenant(string(id))
	if err != nil {
		return nil, nil, errors.Join(s.warn(set.FileWarnings), err)
	}
	warnings := slices.Clone(set.FileWarnings)
	for _, peer := range set.RefusedPeers(t) {
		warnings = append(warnings, peer.Object.Problem("spec", "has problems, so what it shares with "+t.ID()+" is left out, although a cluster may keep it in force; run `leasehold check`"))
	}
	return set, t, s.warn(warnings)
}

// warn prints warnings on standard error. A command whose output has no place for them still says what it did not read.
func (s Streams) warn(warnings []load.Problem) error {
	return write(s.Err, warningLines(terminal(s.Err), warnings))
}

// findings returns the problems and warnings of every hub.
func findings(sets []*declared.Set) check.Findings {
	all := check.Findings{Problems: []load.Problem{}, Warnings: []load.Problem{}}
	for _, set := range sets {
		found := check.Tree(set)
		all.Problems = load.Sorted(append(all.Problems, load.OnHub(set.Hub, found.Problems)...))
		all.Warnings = load.Sorted(append(all.Warnings, load.OnHub(set.Hub, found.Warnings)...))
	}
	return all
}
