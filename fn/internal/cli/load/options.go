package load

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"leasehold.dev/leasehold/fn/internal/cli/git"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
)

// Options say how a command reads its paths.
type Options struct {
	// Build is a shell command. It runs in the first path, and its output is read in place of that folder.
	Build string
	// Exclude has patterns of the files and folders to skip.
	Exclude []string
	// Hub picks one hub of a tree that has overlays for several.
	Hub string
	// Progress shows how far the reading has come, and is passed on in each Tree. It may be nil.
	Progress *progress.Line
}

// Check returns an error if the options make no sense for some paths.
func (o Options) Check(paths []string) error {
	for _, pattern := range o.Exclude {
		if len(steps(pattern)) == 0 || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("--exclude %q is not a pattern; write a name or a path, with *, **, ? or [a-z] for the parts that vary", pattern)
		}
	}
	if o.Build == "" || len(paths) == 0 {
		return nil
	}
	if info, err := os.Stat(paths[0]); paths[0] == Stdin || err == nil && !info.IsDir() {
		return fmt.Errorf("--build runs in the first path, and %q is not a folder; give the folder that the command needs first", paths[0])
	}
	return nil
}

// Read returns what paths would give to each hub. The path "-" is stdin.
func (o Options) Read(ctx context.Context, paths []string, stdin io.Reader) ([]Tree, error) {
	l := o.onDisk(ctx, givenPlaces(paths), true, stdin)
	l.warnOfSubmodules()
	all := findHubs(l)
	names, err := all.only(o.Hub)
	trees := make([]Tree, len(names))
	for i, hub := range names {
		trees[i] = all.tree(hub, l)
		trees[i].Progress = o.Progress
	}
	return trees, err
}

// onDisk reads places on disk. With builds, the first is the folder for the --build command, if there is one.
func (o Options) onDisk(ctx context.Context, given []place, builds bool, stdin io.Reader) *layout {
	r := newReader(git.WorkTree(ctx), o.Exclude)
	r.progress = o.Progress
	if o.Build == "" || !builds {
		return r.layout(given, stdin)
	}
	l := r.layout(given[1:], stdin)
	l.addBuild(r, given[0], o.runBuild(ctx, r, given[0].path, given[0]))
	return l
}

// addBuild adds the output of the --build command, and the submodules that were empty in its folder.
func (l *layout) addBuild(r reader, folder place, output *unit) {
	l.units = slices.Insert(l.units, 0, output)
	l.builtNothing = output.isEmpty()
	l.submodules = append(l.submodules, r.find([]place{folder}, nil).submodules...)
}

const submoduleRemedy = `run "git submodule update --init --recursive", or if it holds no Leasehold object, leave it out with --exclude`

// warnOfSubmodules adds a warning, and a note for a plan, on each submodule that the work tree lacks.
func (l *layout) warnOfSubmodules() {
	for _, at := range l.submodules {
		l.Warnings = append(l.Warnings, Problem{File: at.name, Message: "this submodule is not checked out, so nothing in it is read; " + submoduleRemedy})
		l.Unseen = append(l.Unseen, fmt.Sprintf("The submodule %s is not checked out, so no change to its tenants can be seen.", at.key))
	}
}

// refuseSubmodules adds a problem for each submodule that a base lacks, except those that the head lacks too.
func (l *layout) refuseSubmodules(prefix string, known []place) {
	for _, at := range l.submodules {
		if !slices.ContainsFunc(known, func(k place) bool { return k.key == at.key }) {
			l.Problems = append(l.Problems, Problem{File: prefix + at.name, Message: "this submodule is not checked out, or lacks the commit that is pinned here; fetch its whole history, or if it holds no Leasehold object, leave it out with --exclude"})
		}
	}
}
