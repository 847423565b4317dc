package load

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"leasehold.dev/leasehold/fn/internal/cli/git"
	"leasehold.dev/leasehold/fn/internal/cli/kustomize"
	"leasehold.dev/leasehold/fn/internal/cli/source"
)

// A Change is what a plan compares. Close it when its history is no longer needed.
type Change struct {
	// Hubs has one entry, unless the tree has overlays for several hubs.
	Hubs []Sides

	// past is nil unless the base is a Git ref.
	past *past
}

// Close ends the processes that read Git.
func (c *Change) Close() {
	if c.past != nil {
		c.past.ref.Close()
	}
}

// Sides are what one hub is given before and after a change.
type Sides struct {
	// Hub is empty if the tree is for one hub.
	Hub        string
	Base, Head Tree
	// History is nil unless the base is a Git ref.
	History *History
}

// Change reads paths, and the base that they are compared with: a folder or file, or the
// same paths as a Git ref has them. A path that only one side has is empty on the other.
func (o Options) Change(ctx context.Context, base string, paths []string, stdin io.Reader) (*Change, error) {
	switch onDisk := exists(base); {
	case onDisk && git.IsRef(ctx, base, paths[0]):
		return nil, fmt.Errorf("the base %q is both a path and a Git ref; write ./%[1]s for the path or %[1]s^0 for the ref", base)
	case onDisk || base == Stdin:
		return o.changeFromDisk(ctx, base, paths, stdin)
	case slices.Contains(paths, Stdin):
		return nil, fmt.Errorf("standard input has no history; give a folder or file as the base, in place of %q", base)
	}
	ref, err := git.Open(ctx, base, paths)
	if err != nil {
		return nil, fmt.Errorf("the base %q is not a folder, and cannot be read as a Git ref: %w", base, err)
	}
	c := &Change{past: newPast(o, ref, paths)}
	if err := c.readFromGit(ctx, base, paths); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c *Change) readFromGit(ctx context.Context, name string, paths []string) error {
	o, ref := c.past.options, c.past.ref
	base := c.past.read(ctx, ref.Snapshot, name, o.Progress)
	c.past.reached = base.reached
	var remaining []place
	builds := false
	for i, at := range givenPlaces(paths) {
		// Git removes a folder with its last file.
		if _, err := ref.Stat(c.past.given[i].path); err != nil || exists(at.path) {
			remaining, builds = append(remaining, at), builds || i == 0
		}
	}
	head := o.onDisk(ctx, remaining, builds, nil)
	base.refuseSubmodules(name+":", head.submodules)
	for _, path := range ref.StaleSubmodules(ctx) {
		head.Unseen = append(head.Unseen, fmt.Sprintf(
			`The change pins the submodule %s to another commit, which is not the one that is checked out. Run "git submodule update --recursive".`, c.past.given[0].to(path).key))
	}
	deleted, err := ref.Deleted(ctx, group+"/v")
	if err != nil {
		return err
	}
	base.noteDeletedElsewhere(reader{exclude: o.Exclude}, c.past.given, deleted)
	return c.compare(o, base, head, true)
}

func (o Options) changeFromDisk(ctx context.Context, name string, paths []string, stdin io.Reader) (*Change, error) {
	info, err := os.Stat(name)
	isFolder := err == nil && info.IsDir()
	given, builds, sameKeys := givenPlaces([]string{name}), false, false
	if isFolder {
		given, builds, sameKeys = o.placesInBase(name, paths)
	}
	base := o.onDisk(ctx, given, builds, stdin)
	if !isFolder && len(base.units) == 0 {
		base.Unseen = append(base.Unseen, "The base is a stream or file with no Leasehold object, as when the command that builds it fails. If nothing is running yet, give an empty folder as the base.")
	}
	head := o.onDisk(ctx, givenPlaces(paths), true, stdin)
	base.refuseSubmodules("", head.submodules)
	c := &Change{}
	return c, c.compare(o, base, head, sameKeys)
}

// placesInBase returns what to read of a base that is a folder, whether the first place is one to build in, and
// whether the places have the keys of the head's. The folder stands for the working folder if it holds one of the
// paths, and otherwise for the only path.
func (o Options) placesInBase(folder string, paths []string) (given []place, builds, sameKeys bool) {
	whole := place{path: folder, name: folder, key: ".", given: "."}
	if entries, err := os.ReadDir(folder); err == nil && len(entries) == 0 {
		return nil, false, false
	}
	for i, path := range paths {
		if at := whole.join(path); filepath.IsLocal(path) && exists(at.path) {
			at.given = at.key
			given, builds = append(given, at), builds || i == 0
		}
	}
	switch {
	case len(given) == 0:
		if len(paths) == 1 {
			whole.key, whole.given = filepath.Clean(paths[0]), filepath.Clean(paths[0])
		}
		return []place{whole}, true, len(paths) == 1
	case o.Build == "" && !slices.ContainsFunc(given, func(at place) bool { return kustomize.Find(source.Disk{}, at.path) != "" }):
		// The rest of the folder is read too, since the head may have lost a path that a shell's * would name.
		return append(given, whole), false, true
	}
	return given, builds, true
}

// compare divides both sides among the hubs, with notes on what a plan of them cannot see.
func (c *Change) compare(o Options, base, head *layout, sameKeys bool) error {
	head.warnOfSubmodules()
	if base.builtNothing {
		base.Unseen = append(base.Unseen, "The --build command printed no Leasehold object for the base, so no loss can be seen. If nothing is running yet, give an empty folder as the base.")
	}
	compareBlindSpots(base, head)
	if sameKeys {
		dropDetached(base, head)
		noteNewKustomizations(base, head)
		noteFiltered(base, head)
	}
	all := findHubs(base, head)
	names, err := all.only(o.Hub)
	for _, hub := range names {
		sides := Sides{Hub: hub, Base: all.tree(hub, base), Head: all.tree(hub, head)}
		sides.Base.Progress, sides.Head.Progress = o.Progress, o.Progress
		if hub != "" && sides.Head.isEmpty() {
			sides.Head.Problems = []Problem{{Message: "the change leaves nothing for this hub, so its tenants and records would be deleted; if it no longer syncs, leave its overlay out with --exclude"}}
		}
		if sameKeys {
			sides.Head.noteMoves(all.unitsOf(hub, base), all.unitsOf(hub, head))
		}
		if c.past != nil {
			sides.History = &History{past: c.past, hubs: all, hub: hub}
		}
		c.Hubs = append(c.Hubs, sides)
	}
	return err
}
