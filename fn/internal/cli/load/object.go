package load

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// An Object is a mapping read from a file.
type Object struct {
	Kind      string
	Name      string
	Namespace string

	// An object has either a value, or that value packed as JSON.
	value  map[string]any
	packed []byte

	document *document
	// position holds the object's index in each List above it.
	position []int
	// source, if set, maps a field of a derived object to the field in the file that it came from.
	source func(field string) string
	// trace is set if Kustomize built the object.
	trace *trace
}

func newObject(value map[string]any, d *document, position []int) *Object {
	o := &Object{value: value, document: d, position: position}
	metadata, _ := value["metadata"].(map[string]any)
	o.Kind, _ = value["kind"].(string)
	o.Name, _ = metadata["name"].(string)
	o.Namespace, _ = metadata["namespace"].(string)
	return o
}

// add adds the mapping at a position to the document's objects. It returns nil if kubectl cannot read it.
func (d *document) add(position []int) *Object {
	d.decode()
	value, _ := d.value.(map[string]any)
	for _, i := range position {
		items, _ := value["items"].([]any)
		if i >= len(items) {
			return nil
		}
		value, _ = items[i].(map[string]any)
	}
	if value == nil {
		return nil
	}
	o := newObject(value, d, position).pack()
	d.Objects = append(d.Objects, o)
	return o
}

// addLinted lints an object and adds it, and names it in its problems.
func (d *document) addLinted(n *yaml.Node, position []int) {
	earlier := len(d.Problems)
	d.lint(n, "")
	if o := d.add(position); o != nil {
		for i := earlier; i < len(d.Problems); i++ {
			d.Problems[i].Object = o.String()
		}
	}
}

// Derive returns an object that was made from part of this one. Its problems are
// placed at the fields that source returns.
func (o *Object) Derive(value map[string]any, source func(field string) string) *Object {
	derived := newObject(value, o.document, o.position)
	derived.source = source
	return derived
}

// String names the object as kubectl would find it, such as "Tenant alpha/shop".
func (o *Object) String() string {
	if o.Kind == v1alpha1.KindTenant && o.Namespace != "" {
		return o.Kind + " " + o.Namespace + "/" + o.Name
	}
	return strings.TrimSpace(o.Kind + " " + o.Name)
}

// Problem places a message at a field, such as spec.datastores[1].kind. If the
// file lacks the field, the line is that of its nearest parent.
func (o *Object) Problem(field, message string) Problem {
	if o.source != nil {
		field = o.source(field)
	}
	if o.trace != nil {
		file, line := o.trace.place(o, field)
		return Problem{File: file, Line: line, Object: o.String(), Field: field, Message: message}
	}
	p := o.document.problem(o.line(field), field, message)
	p.Object = o.String()
	return *p
}

// Problems places each problem of a list.
func (o *Object) Problems(list problem.List) []Problem {
	placed := make([]Problem, len(list))
	for i, p := range list {
		placed[i] = o.Problem(p.Field, p.Message)
	}
	return placed
}

// Place returns "file:line" for a field.
func (o *Object) Place(field string) string {
	return o.Problem(field, "").Place()
}

func (o *Object) line(field string) int {
	n := o.node()
	return locate(entry{line: n.Line, node: n}, field).line
}

func (o *Object) node() *yaml.Node {
	n := o.document.nodes()
	for _, i := range o.position {
		n = dealias(member(n, "items").node.Content[i])
	}
	return n
}
