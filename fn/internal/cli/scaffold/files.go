// Package scaffold writes the first files of a platform and of a tenant. It checks them among the files that are
// there already, and writes either all of them or none.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/input"
	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/kustomize"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/source"
)

// A File is one that is to be written.
type File struct{ Path, Text string }

// A Repository is the files that exist, and the drafts that are to join them.
type Repository struct {
	// Platform and Tenants are the folders of the records and of the claims. They need not exist.
	Platform, Tenants string
	// Tree is what those folders hold.
	Tree  load.Tree
	Input *input.Input

	Drafts []File
	// Warnings are about what the drafts were made from.
	Warnings []string
}

func (r *Repository) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *Repository) isDraft(path string) bool {
	return path != "" && slices.ContainsFunc(r.Drafts, func(f File) bool { return source.RealPath(f.Path) == source.RealPath(path) })
}

// set returns what the folders would declare if the drafts were written.
func (r *Repository) set() *declared.Set {
	tree := load.Tree{
		Objects:  slices.DeleteFunc(slices.Clone(r.Tree.Objects), func(o *load.Object) bool { return r.isDraft(o.Problem("", "").File) }),
		Problems: slices.DeleteFunc(slices.Clone(r.Tree.Problems), func(p load.Problem) bool { return r.isDraft(p.File) }),
	}
	for _, f := range r.Drafts {
		draft := load.Draft(f.Path, f.Text)
		tree.Objects, tree.Problems = append(tree.Objects, draft.Objects...), append(tree.Problems, draft.Problems...)
	}
	return declared.Read(tree, r.Input)
}

// Check returns the findings that the drafts would add or have. A file that cannot be read is a problem too, because it may declare what they do.
func (r *Repository) Check() check.Findings {
	with := r.set()
	before, after := check.Tree(declared.Read(r.Tree, r.Input)), check.Tree(with)
	added := func(now, earlier []load.Problem) []load.Problem {
		return slices.DeleteFunc(now, func(p load.Problem) bool { return slices.Contains(earlier, p) && !r.isDraft(p.File) })
	}
	found := check.Findings{Problems: load.Sorted(slices.Concat(with.FileProblems, added(after.Problems, before.Problems))), Warnings: added(after.Warnings, before.Warnings)}
	for i, p := range found.Problems {
		if r.isDraft(p.File) {
			// The draft will not be written, so its lines mean nothing.
			found.Problems[i].File, found.Problems[i].Line = "", 0
		}
	}
	for _, warning := range r.Warnings {
		found.Warnings = append(found.Warnings, load.Problem{Message: warning})
	}
	for _, f := range r.Drafts {
		if name := r.kustomizationOver(f.Path); name != "" {
			found.Warnings = append(found.Warnings, load.Problem{File: name, Message: "a file that a kustomization omits is not applied; make sure that it reaches " + f.Path})
		}
	}
	return found
}

// kustomizationOver returns the kustomization in a draft's folder or, for a claim, in the folder of all claims.
func (r *Repository) kustomizationOver(path string) string {
	folders := []string{filepath.Dir(path)}
	if source.Holds(r.Tenants, path) {
		folders = append(folders, r.Tenants)
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // A folder that is not there has none.
		if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return kustomize.IsFileName(e.Name()) }); i >= 0 {
			return filepath.Join(folder, entries[i].Name())
		}
	}
	return ""
}

// Existing returns the paths of the drafts that would replace something.
func (r *Repository) Existing() []string {
	var paths []string
	for _, f := range r.Drafts {
		if _, err := os.Lstat(f.Path); err == nil {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Write writes the drafts. If one fails, it removes the files that it has made. It makes the new files first, so that such a failure has replaced none.
func (r *Repository) Write() error {
	replaced := r.Existing()
	var made []string
	for _, replacing := range []bool{false, true} {
		for _, f := range r.Drafts {
			if slices.Contains(replaced, f.Path) != replacing {
				continue
			}
			if err := f.write(replacing); err != nil {
				for _, path := range made {
					err = errors.Join(err, os.Remove(path))
				}
				return fmt.Errorf("cannot write %s: %s", f.Path, strings.ReplaceAll(err.Error(), "\n", "; "))
			}
			if !replacing {
				made = append(made, f.Path)
			}
		}
	}
	return nil
}

//nolint:gosec // These files hold no secret, and get the modes that an editor would give them.
func (f File) write(replacing bool) error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	mode := os.O_EXCL
	if replacing {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(f.Text)
	return errors.Join(err, file.Close())
}
