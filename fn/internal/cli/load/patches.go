package load

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"leasehold.dev/leasehold/fn/internal/cli/source"
)

// A patch is one document of a Kustomize patch: part of an object, or a list of JSON operations.
type patch struct {
	*document
	// targeted is true if a selector picks its objects, in place of its own name.
	targeted bool
}

// patches returns a kustomization's patches, in the order in which they apply.
func (r reader) patches(k *scanned) []patch {
	var patches []patch
	for _, p := range k.Patches {
		// The build has succeeded, so a patch that cannot be read here only costs a line number.
		text, _ := source.ReadFile(r.files, p.File)
		name, linesBefore := r.prefix+k.at.to(p.File).name, 0
		if p.Inline != "" {
			linesBefore, text = linesAbove((&document{text: text}).nodes(), p.Inline), []byte(p.Inline)
		}
		documents, _ := split(name, text)
		for _, d := range documents {
			d.linesBefore, d.isPatch = d.linesBefore+linesBefore, true
			if d.nodes() != nil && d.nodes().Decode(&d.value) == nil {
				patches = append(patches, patch{document: d, targeted: p.Targeted})
			}
		}
	}
	return patches
}

// linesAbove returns the number of lines above the first one of a text that is a value in a document.
func linesAbove(n *yaml.Node, text string) int {
	switch {
	case n == nil:
		return 0
	case n.Value == text && n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return n.Line
	case n.Value == text:
		return n.Line - 1
	}
	for _, child := range n.Content {
		if lines := linesAbove(child, text); lines > 0 {
			return lines
		}
	}
	return 0
}

// mayMergeInto reports whether the patch is part of an object, and may be meant for this one.
func (p patch) mayMergeInto(o *Object) bool {
	value, isMapping := p.value.(map[string]any)
	named := newObject(value, nil, nil)
	return isMapping && (p.targeted || named.Kind == o.Kind && strings.Contains(o.Name, named.Name))
}

// mergesLists reports whether a kustomization names an OpenAPI file that describes our kinds.
func (r reader) mergesLists(k *scanned) bool {
	return slices.ContainsFunc(k.Schemas, func(path string) bool {
		text, err := source.ReadFile(r.files, path)
		return err == nil && bytes.Contains(text, []byte(group))
	})
}

// replacedLists returns a warning for each list of a built tenant that a patch replaced whole, and that lost
// something by it. Kustomize only merges the lists of kinds whose schema it has.
func (o *Object) replacedLists(mergesLists func() bool) []Problem {
	if o.trace.written == nil {
		return nil
	}
	var warnings []Problem
	value := o.Value()
	for _, list := range []string{"datastores", "workloads", "apps", "uses"} {
		built := itemsByName(value, list)
		for _, p := range slices.Backward(o.trace.patches) {
			patched := itemsByName(p.value, list)
			if len(patched) == 0 || !p.mayMergeInto(o) || !hasAll(built, patched) {
				continue
			}
			if lost := lostFrom(itemsByName(o.trace.written.Value(), list), built); len(lost) > 0 && !mergesLists() {
				field := "spec." + list
				warning := p.problem(locate(entry{node: p.nodes()}, field).line, field, fmt.Sprintf(
					"this patch replaces the whole list, which drops %s of %s; to merge by name, save what \"leasehold schema -o kustomize\" prints, and name that file in the kustomization's openapi.path",
					strings.Join(lost, ", "), o.trace.written.Place(field)))
				warning.Object = o.String()
				warnings = append(warnings, *warning)
			}
			break
		}
	}
	return warnings
}

type namedItems map[string]map[string]any

// itemsByName returns the items of a list in an object's spec.
func itemsByName(value any, list string) namedItems {
	object, _ := value.(map[string]any)
	spec, _ := object["spec"].(map[string]any)
	items, _ := spec[list].([]any)
	named := namedItems{}
	for _, item := range items {
		if name := nameOf(item); name != "" {
			named[name], _ = item.(map[string]any)
		}
	}
	return named
}

func nameOf(item any) string {
	mapping, _ := item.(map[string]any)
	name, _ := mapping["name"].(string)
	return name
}

func hasAll(items, wanted namedItems) bool {
	for name := range wanted {
		if items[name] == nil {
			return false
		}
	}
	return true
}

// lostFrom returns the items, and the keys of items, that a build left out.
func lostFrom(written, built namedItems) []string {
	var lost []string
	for name, item := range written {
		if built[name] == nil {
			lost = append(lost, name)
			continue
		}
		for key := range item {
			if _, kept := built[name][key]; !kept {
				lost = append(lost, name+"."+key)
			}
		}
	}
	slices.Sort(lost)
	return lost
}
