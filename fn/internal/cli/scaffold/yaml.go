package scaffold

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kyaml "sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

func ours(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: kind}
}

// comments gives the comment to put above a field, by the field's name.
type comments map[string]string

// document returns an object as YAML for people to edit: its fields are in the order of the API, and some have comments.
func document(object any, notes comments) string {
	// Our types always encode, and JSON is YAML.
	text, _ := json.Marshal(object) //nolint:errchkjson // See above.
	var root yaml.Node
	_ = yaml.Unmarshal(text, &root)
	restyle(&root, notes)
	top := root.Content[0]
	if i := slices.IndexFunc(top.Content, func(n *yaml.Node) bool { return n.Value == "apiVersion" }); i > 0 {
		top.Content = slices.Concat(top.Content[i:i+2], top.Content[:i], top.Content[i+2:])
	}
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	_ = encoder.Encode(&root)
	return b.String()
}

// restyle turns JSON's nodes into block style. A string keeps its quotes only if kubectl would read it as something else without them.
func restyle(n *yaml.Node, notes comments) {
	var read any
	switch {
	case n.Kind != yaml.ScalarNode:
		n.Style = 0
	case n.Tag != "!!str":
	case strings.Contains(n.Value, "\n"):
		n.Style = yaml.LiteralStyle
	case kyaml.Unmarshal([]byte(n.Value), &read) == nil && read == n.Value:
		n.Style = 0
	}
	for i, child := range n.Content {
		restyle(child, notes)
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			child.HeadComment = notes[child.Value]
		}
	}
}

func stream(documents ...string) string { return strings.Join(documents, "---\n") }
