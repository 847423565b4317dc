package load

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"leasehold.dev/leasehold/fn/internal/cli/git"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/cli/source"
)

// A past reads the given paths at any commit of a Git base.
type past struct {
	options Options
	ref     *git.Ref
	given   []place
	// reached lists the paths that the base was read from.
	reached []string
	// memo holds the files, builds and layouts that commits and hubs share.
	memo sync.Map
}

func newPast(o Options, ref *git.Ref, paths []string) *past {
	p := &past{options: o, ref: ref, given: givenPlaces(paths)}
	for i, location := range ref.Locations {
		p.given[i].path, p.given[i].name = location.Path(), location.Within
	}
	return p
}

// read reads the given paths that a commit has.
func (p *past) read(ctx context.Context, commit *git.Snapshot, name string, line *progress.Line) *layout {
	r := reader{files: commit, prefix: name + ":", exclude: p.options.Exclude, memo: &p.memo, progress: line}
	isMissing := func(at place) bool {
		_, err := commit.Stat(at.path)
		return errors.Is(err, fs.ErrNotExist)
	}
	given := slices.DeleteFunc(slices.Clone(p.given), isMissing)
	if p.options.Build == "" || isMissing(p.given[0]) {
		return r.layout(given, nil)
	}
	l := r.layout(given[1:], nil)
	l.addBuild(r, given[0], p.options.runBuildAt(ctx, r, commit, p.ref.Locations[0], given[0]))
	return l
}

// A History holds what one hub was given at the commits that lead to a Git base.
type History struct {
	past *past
	hubs hubs
	hub  string
}

// Log lists at most limit first-parent commits of the base that touch what the paths are read from, newest first.
// The first of them has the same tree as the base.
func (h *History) Log(ctx context.Context, limit int) (git.Log, error) {
	var paths []string
	for _, at := range h.past.given {
		paths = append(paths, at.path)
	}
	if h.past.options.Build != "" {
		// The command may read any file.
		paths = append(paths, h.past.ref.Locations[0].Top)
	}
	for _, path := range slices.Sorted(slices.Values(h.past.reached)) {
		if !slices.ContainsFunc(paths, func(folder string) bool { return source.Holds(folder, path) }) {
			paths = append(paths, path)
		}
	}
	return h.past.ref.Log(ctx, paths, limit)
}

// At reads the tree at a commit exactly as the base was read. What cannot be read or built there is in the
// tree's Problems, with no object. Objects may be shared between trees, so they must not be changed.
func (h *History) At(ctx context.Context, commit git.Commit) (Tree, error) {
	l := remember(&h.past.memo, commit, func() *layout {
		l := h.past.read(ctx, h.past.ref.At(commit), commit.Short(), nil)
		l.ours, l.foreign, l.reached = nil, nil, nil // Only the base needs these, and a long history would keep many.
		l.refuseSubmodules(commit.Short()+":", nil)
		// An overlay that had rivals then, and is gone now, was for another hub.
		rivals := slices.Concat(rivalGroups(l)...)
		l.units = slices.DeleteFunc(l.units, func(u *unit) bool { return slices.Contains(rivals, u.at.key) && !h.hubs.roots[u.at.key] })
		h.past.shareUnits(l)
		return l
	})
	return h.hubs.tree(h.hub, l), ctx.Err()
}

// shareUnits replaces each unit of a file that another commit has too, so that a commit takes memory for little but what it changes.
func (p *past) shareUnits(l *layout) {
	// A file that is the same in many commits is read once, so its first object stands for its content.
	type key struct {
		at    place
		first *Object
	}
	for i, u := range l.units {
		if !u.isRoot && len(u.Objects) > 0 {
			l.units[i] = remember(&p.memo, key{at: u.at, first: u.Objects[0]}, func() *unit { return u })
		}
	}
}
