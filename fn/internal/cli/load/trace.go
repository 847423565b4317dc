package load

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A trace holds the files that a built object came from. Kustomize does not say which of them set a field, so
// the field is looked for in each.
type trace struct {
	kustomization string
	// written is the object before any patch, or nil if it cannot be found.
	written *Object
	patches []patch
}

// A step leads from a built value to one of its members.
type step struct {
	// name is a key, or an index in a list.
	name  string
	value any
}

// A match says how much of a field one file has.
type match struct {
	document *document
	line     int
	// depth is the number of steps that the file has, and same is true if it has the built value after the last.
	depth int
	same  bool
}

// place returns the file and line that gave a built object's field its value, or that come closest to it.
func (t *trace) place(o *Object, field string) (file string, line int) {
	path := stepsTo(o.Value(), field)
	var best match
	if t.written != nil {
		best = follow(t.written.document, t.written.node(), path, 0)
	}
	// A name or namespace is best shown where the object is declared.
	if best.document == nil || len(path) > 0 && field != "metadata.name" {
		for _, p := range slices.Backward(t.patches) {
			for _, m := range p.matches(o, path) {
				if !best.same && (m.same || m.depth > best.depth) {
					best = m
				}
			}
		}
	}
	if best.document == nil {
		return t.kustomization, 0
	}
	return best.document.file, best.document.linesBefore + best.line
}

// stepsTo follows a field path as far as a value has it.
func stepsTo(value any, field string) []step {
	var path []step
	for field != "" {
		members, _ := value.(map[string]any)
		if items, isList := value.([]any); isList {
			members = map[string]any{}
			for i, item := range items {
				members[strconv.Itoa(i)] = item
			}
		}
		next, rest := step{}, field
		for name, member := range members {
			if after, ok := cutStep(field, name); ok && len(after) < len(rest) {
				next, rest = step{name: name, value: member}, after
			}
		}
		if rest == field {
			break
		}
		path, value, field = append(path, next), next.value, rest
	}
	return path
}

// follow walks a document along a path, from a node that stands for the first steps of it.
func follow(d *document, n *yaml.Node, path []step, depth int) match {
	m := match{document: d, line: n.Line, depth: depth}
	for _, s := range path[depth:] {
		members := entries(n)
		i := slices.IndexFunc(members, func(e entry) bool { return s.leadsTo(n, e) })
		if i < 0 {
			return m
		}
		n, m.line = members[i].node, members[i].line
		m.depth++
	}
	m.same = len(path) > 0 && holds(n, path[len(path)-1].value)
	return m
}

// leadsTo reports whether a member is the one that the step means. Patches reorder lists, so items go by name or value.
func (s step) leadsTo(parent *yaml.Node, e entry) bool {
	switch _, isMapping := s.value.(map[string]any); {
	case parent.Kind != yaml.SequenceNode:
		return e.name == s.name
	case nameOf(s.value) != "":
		return member(e.node, "name").node.Value == nameOf(s.value)
	case isMapping && !slices.ContainsFunc(parent.Content, func(item *yaml.Node) bool { return holds(item, s.value) }):
		return e.name == s.name
	default:
		return holds(e.node, s.value)
	}
}

func holds(n *yaml.Node, value any) bool {
	var written any
	if n.Decode(&written) != nil {
		return false
	}
	a, errA := json.Marshal(written)
	b, errB := json.Marshal(value)
	return errA == nil && errB == nil && string(a) == string(b)
}

// matches returns how much of a path the patch has: once for part of an object, and once for each JSON
// operation on that path, latest first.
func (p patch) matches(o *Object, path []step) []match {
	if p.mayMergeInto(o) {
		return []match{follow(p.document, p.nodes(), path, 0)}
	}
	if p.nodes().Kind != yaml.SequenceNode {
		return nil
	}
	var found []match
	for _, operation := range slices.Backward(entries(p.nodes())) {
		pointer, value := strings.Split(member(operation.node, "path").node.Value, "/")[1:], member(operation.node, "value").node
		if value.Kind != 0 && pointsInto(pointer, value, path) {
			found = append(found, follow(p.document, value, path, len(pointer)))
		}
	}
	return found
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~").Replace

// pointsInto reports whether a JSON operation writes at the start of a path. Any index may have moved since.
func pointsInto(pointer []string, value *yaml.Node, path []step) bool {
	if len(pointer) > len(path) {
		return false
	}
	for i, name := range pointer {
		_, notIndex := strconv.Atoi(path[i].name)
		switch {
		case notIndex != nil && unescapePointer(name) != path[i].name:
			return false
		case notIndex == nil && i == len(pointer)-1 && member(value, "name").node.Value != nameOf(path[i].value):
			return false
		}
	}
	return true
}
