// Package load finds Leasehold objects in files, folders and Git refs, for the
// CLI and for `make render`. docs/files.md and docs/repositories.md have the rules.
//
// Each document is read by two libraries. Values come from kubectl's decoder,
// so they are what a cluster would get. That decoder gives no positions, so
// line numbers, the limits and the lint use the nodes of a YAML parser.
package load

import (
	"io"

	"leasehold.dev/leasehold/fn/internal/cli/parallel"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/cli/source"
)

// A Tree is what a set of files declares.
type Tree struct {
	// Hub names the hub that it is for, if the files have overlays for several.
	Hub string
	// Objects are in the order of their files. An object with a problem, such
	// as a duplicate key, is here too, so that what refers to it still finds it.
	Objects []*Object
	// A problem that names no object means that Objects may be incomplete.
	Problems []Problem
	// Warnings are likely mistakes in how the files are kept.
	Warnings []Problem
	// Unseen has a sentence for each change that a plan with this side cannot see.
	Unseen []string
	// Notes say what else a reviewer of such a plan should know.
	Notes []string

	// Progress shows how far the work on the tree has come. It may be nil.
	Progress *progress.Line

	syncers []syncer
}

// A selection says which mappings of a file become objects.
type selection int

const (
	ourKinds selection = iota
	allKinds
	allMappings
)

// Paths reads the Leasehold objects in files and folders as they are written, and builds nothing. The path "-" is stdin.
func Paths(paths []string, stdin io.Reader) Tree {
	return read(findOnDisk(paths, stdin), ourKinds)
}

// AllKinds is like Paths, but also returns other projects' objects. They are not linted.
func AllKinds(paths []string, stdin io.Reader) Tree {
	return read(findOnDisk(paths, stdin), allKinds)
}

// Mappings reads a file that is not made of Kubernetes objects. Every document
// that is a mapping becomes an Object.
func Mappings(path string, stdin io.Reader) Tree {
	if path == Stdin {
		return read([]file{stdinFile(stdin)}, allMappings)
	}
	return read([]file{diskFile(path)}, allMappings)
}

func findOnDisk(paths []string, stdin io.Reader) []file {
	return newReader(source.Disk{}, nil).find(givenPlaces(paths), stdin).files
}

func read(files []file, wanted selection) Tree {
	var tree Tree
	for _, part := range parallel.Map(files, func(f file) Tree { return f.read(wanted) }) {
		tree.join(part)
	}
	tree.Problems = Sorted(tree.Problems)
	return tree
}

func (t *Tree) join(part Tree) {
	t.Objects = append(t.Objects, part.Objects...)
	t.Problems = append(t.Problems, part.Problems...)
	t.Warnings = append(t.Warnings, part.Warnings...)
	t.Unseen = append(t.Unseen, part.Unseen...)
	t.Notes = append(t.Notes, part.Notes...)
	t.syncers = append(t.syncers, part.syncers...)
}

// isEmpty reports whether nothing in the tree is, or may be, a Leasehold object.
func (t Tree) isEmpty() bool { return len(t.Objects)+len(t.Problems) == 0 }
