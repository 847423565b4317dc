package plan

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/git"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/page"
)

const (
	// listedPerRead is how many commits are listed for each one that may be read. Most edit only other tenants, and cost little.
	listedPerRead = 10
	// objectsPerRead is how many objects a commit may build anew and still count as one. Building is most of the cost of reading.
	objectsPerRead = 25
)

// A gitHistory reads the commits that lead to a Git base.
type gitHistory struct {
	*load.History
	baseTree load.Tree
	base     *declared.Set
	limit    int

	// commits are newest first, and changed holds the files that each changes.
	commits []git.Commit
	changed map[string][]string
	cut     string
}

// FromGit returns the history of a Git base, which was read into a set. It reads at most limit commits, and none until they are asked for.
func FromGit(ctx context.Context, sides load.Sides, base *declared.Set, limit int) History {
	h := &gitHistory{History: sides.History, baseTree: sides.Base, base: base, limit: limit}
	list := sync.OnceFunc(func() { h.list(ctx) })
	return func(wanted func(*load.Object) bool) Log {
		list()
		log := h.read(ctx, wanted)
		slices.Reverse(log.Commits)
		return log
	}
}

func (h *gitHistory) list(ctx context.Context) {
	const mostListed = 1 << 20
	log, err := h.Log(ctx, min(h.limit, mostListed)*listedPerRead)
	if err == nil {
		h.changed, err = h.Changed(ctx, log.Commits)
	}
	switch {
	case err != nil:
		h.cut = fmt.Sprintf("the base's history cannot be read (%v); repair the clone, or give --state", err)
		return
	case log.Limited && len(log.Commits) == 0:
		h.cut = "the paths are in several repositories, whose commits have no common order; give --state"
	case log.Limited:
		h.cut = tooLong(len(log.Commits))
	case log.Shallow:
		h.cut = "the clone is shallow; fetch its whole history (fetch-depth: 0, or git fetch --unshallow), or give --state"
	}
	h.commits = log.Commits
}

func tooLong(replayed int) string {
	return fmt.Sprintf("the replay stopped after %s; raise --history, or give --state", page.Count(replayed, "commit"))
}

// read returns the commits that may have changed a wanted object, newest first.
func (h *gitHistory) read(ctx context.Context, wanted func(*load.Object) bool) Log {
	if len(h.commits) == 0 {
		return Log{Cut: h.cut}
	}
	log := Log{Commits: []Commit{{Name: h.commits[0].Short(), Set: h.base}}, Cut: h.cut}
	tree, spent := h.baseTree, 1
	bystanders := h.Bystanders(tree, mattersIn(h.base, wanted))
	step := h.base.Progress.Count("reading commits", len(h.commits)-1)
	for i, older := range h.commits[1:] {
		step()
		newer, last := h.commits[i], &log.Commits[len(log.Commits)-1]
		files := h.changed[newer.ID]
		if len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return !bystanders[file] || !h.KeepsObjects(file, older, newer) }) {
			last.Name = older.Short()
			continue
		}
		if spent >= h.limit {
			log.Cut = tooLong(i + 1)
			break
		}
		earlier, err := h.At(ctx, older)
		if err != nil {
			log.Cut = fmt.Sprintf("commit %s cannot be read (%v); give --state", older.Short(), err)
			break
		}
		tree, spent = earlier, spent+max(1, builtAnew(earlier, tree)/objectsPerRead)
		earlier.Objects = slices.DeleteFunc(slices.Clone(tree.Objects), func(o *load.Object) bool { return !wanted(o) })
		set := last.Set.ReadSimilar(earlier)
		log.Commits, bystanders = append(log.Commits, Commit{Name: older.Short(), Set: set}), h.Bystanders(tree, mattersIn(set, wanted))
	}
	return log
}

// mattersIn narrows the wanted objects of a set: a Team matters only while a wanted tenant names it.
func mattersIn(set *declared.Set, wanted func(*load.Object) bool) func(*load.Object) bool {
	teams := map[string]bool{}
	for _, t := range set.Tenants {
		teams[t.Spec.Team] = teams[t.Spec.Team] || wanted(t.Object)
	}
	return func(o *load.Object) bool { return wanted(o) && (o.Kind != v1alpha1.KindTeam || teams[o.Name]) }
}

// builtAnew counts the objects of a tree that it does not share with another.
func builtAnew(tree, other load.Tree) int {
	shared := make(map[*load.Object]bool, len(other.Objects))
	for _, o := range other.Objects {
		shared[o] = true
	}
	return count(tree.Objects, func(o *load.Object) bool { return !shared[o] })
}
