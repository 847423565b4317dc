package load

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/git"
	"leasehold.dev/leasehold/fn/internal/cli/kustomize"
)

// build returns what a root kustomization yields. A root that is the same in many commits is built once.
func (r reader) build(k *scanned) Tree {
	var inputs strings.Builder
	for _, path := range slices.Concat([]string{k.File}, k.Inputs) {
		info, _ := r.files.Stat(path) // The build reports a file that cannot be read.
		fmt.Fprintf(&inputs, "%q %s\n", path, info.ID)
	}
	return remember(r.memo, inputs.String(), func() Tree { return r.buildAnew(k) })
}

func (r reader) buildAnew(k *scanned) Tree {
	var written Tree
	for _, path := range k.Resources {
		written.join(k.sources[path])
	}
	kustomization := r.prefix + k.at.to(k.File).name
	if len(k.Needs) > 0 {
		written.Warnings = append(written.Warnings, Problem{File: kustomization, Message: "this kustomization needs " + k.needs() +
			", so it is not built, and its files are read with no patch applied; give its output with --build"})
		return written
	}
	if slices.ContainsFunc(written.Problems, func(p Problem) bool { return p.Object == "" }) {
		// These have a line and a remedy, which the library's error would lack.
		return written
	}
	top := git.Top(k.Folder)
	r.progress.Begin("building a kustomization")
	objects, err := k.Build(top, apiVersion)
	if err != nil {
		written.Problems = append(written.Problems, Problem{File: kustomization, Message: "cannot build this kustomization: " + shorten(err, top) +
			"; correct it, or if no cluster is given it, leave its folder out with --exclude"})
		return written
	}
	tree := Tree{Problems: written.Problems}
	patches := r.patches(k)
	for _, built := range objects {
		o := newObject(built.Value, &document{file: kustomization, generated: true}, nil)
		if !slices.Contains(kinds, o.Kind) {
			continue
		}
		o.trace = &trace{kustomization: kustomization, patches: patches, written: sourceOf(o, built, k, written)}
		if o.trace.written != nil {
			o.document = o.trace.written.document
		}
		tree.Warnings = append(tree.Warnings, o.replacedLists(func() bool { return r.mergesLists(k) })...)
		tree.Objects = append(tree.Objects, o.pack())
	}
	return tree
}

func (k *scanned) needs() string {
	if len(k.Needs) > 1 {
		return fmt.Sprintf("%s and %d more", k.Needs[0], len(k.Needs)-1)
	}
	return k.Needs[0]
}

// shorten puts the library's error on one line, with paths that start at the top of the repository.
func shorten(err error, top string) string {
	text := strings.Join(strings.Fields(err.Error()), " ")
	if top == "" {
		return text
	}
	return strings.ReplaceAll(text, top+string(filepath.Separator), "")
}

// sourceOf returns the object in a file that a built one started as, or nil if that cannot be known.
// A build can add to a name and replace a namespace, so the closest match is taken.
func sourceOf(o *Object, built kustomize.Object, k *scanned, written Tree) *Object {
	candidates := k.sources[built.Origin].Objects
	if len(candidates) == 0 {
		candidates = written.Objects
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c *Object) bool { return c.Kind != o.Kind })
	if len(candidates) == 1 {
		return candidates[0]
	}
	var best *Object
	for _, c := range candidates {
		if strings.Contains(o.Name, c.Name) && (best == nil || len(c.Name) > len(best.Name) || c.Name == best.Name && c.Namespace == o.Namespace) {
			best = c
		}
	}
	return best
}
