package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// explain rewrites a validator's error as a problem that gives the value, the reason and the remedy.
func (d *definition) explain(fault *field.Error, object map[string]any) problem.Problem {
	node := d.lookup(fault.Field)
	if node == nil {
		return problem.Problem{Field: fault.Field, Message: fault.ErrorBody()}
	}
	value, _ := fieldpath.Pave(object).GetValue(fault.Field) // A missing field has no value.
	limits := constraintsOf(node)
	var message string
	switch {
	case fault.Type == field.ErrorTypeRequired:
		message = "is missing; add it" + hint(node, limits)
	case fault.Type == field.ErrorTypeDuplicate && node.Type != "object":
		message = show(fault.BadValue) + " is listed twice; remove one"
	case fault.Type == field.ErrorTypeDuplicate:
		message = show(fault.BadValue) + " is listed twice; rename or remove one"
	case !hasType(node, value):
		message = wrongType(node, limits, value)
	default:
		message = outOfBounds(node, limits, value)
	}
	if message == "" {
		message = fault.ErrorBody()
	}
	return problem.Problem{Field: fault.Field, Message: message}
}

// hint returns words that say what a field accepts, to follow a remedy. It returns "" if the schema does not say.
func hint(node *structural.Structural, limits *structural.ValueValidation) string {
	if len(enumValues(limits)) > 0 {
		return " as " + choices(limits)
	}
	if node.Title != "" {
		return " (" + node.Title + ")"
	}
	return ""
}

// enumValues returns an enum's values, without the "" that an optional field
// also accepts. A nullable field has its enum under allOf.
func enumValues(limits *structural.ValueValidation) []string {
	var values []string
	for _, nested := range limits.AllOf {
		values = append(values, enumValues(&nested.ValueValidation)...)
	}
	for _, value := range limits.Enum {
		if value.Object != "" {
			values = append(values, fmt.Sprint(value.Object))
		}
	}
	return values
}

func choices(limits *structural.ValueValidation) string { return problem.Or(enumValues(limits)) }

func hasType(node *structural.Structural, value any) bool {
	switch value.(type) {
	case string:
		return takesText(node)
	case int64:
		return node.Type == "integer" || node.Type == "number" || node.XIntOrString
	case float64:
		return node.Type == "number"
	case bool:
		return node.Type == "boolean"
	case []any:
		return node.Type == "array"
	case map[string]any:
		return node.Type == "object"
	}
	return false
}

var typeNames = map[string]string{
	"string": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false",
	"array": "a list", "object": "a mapping", "": "a whole number or text",
}

func wrongType(node *structural.Structural, limits *structural.ValueValidation, value any) string {
	// If the field has a format, quoting the number would not make it valid.
	if node.XIntOrString && node.Title != "" {
		return fmt.Sprintf("%s is not valid; use %s", show(value), node.Title)
	}
	wantsText := takesText(node)
	switch value.(type) {
	case bool:
		if wantsText {
			return fmt.Sprintf("was read as the boolean %v, as YAML reads N, no, y, on and the like; quote it", value)
		}
	case int64, float64:
		if wantsText {
			return fmt.Sprintf("was read as the number %s, but must be text; quote it", show(value))
		}
	}
	return fmt.Sprintf("%s is the wrong type; write %s%s", show(value), typeNames[node.Type], hint(node, limits))
}

func outOfBounds(node *structural.Structural, limits *structural.ValueValidation, value any) string {
	switch value := value.(type) {
	case string:
		return badText(node, limits, value)
	case []any:
		if limits.MinItems != nil && int64(len(value)) < *limits.MinItems {
			return fmt.Sprintf("is too short; list at least %d, not %d", *limits.MinItems, len(value))
		}
	default:
		if limits.Minimum != nil && limits.Maximum != nil {
			return fmt.Sprintf("%s is not allowed; use %s to %s", show(value), show(*limits.Minimum), show(*limits.Maximum))
		}
	}
	return ""
}

func badText(node *structural.Structural, limits *structural.ValueValidation, value string) string {
	switch {
	case len(enumValues(limits)) > 0 && node.Title != "":
		return fmt.Sprintf("%s is not %s; use %s", show(value), node.Title, choices(limits)) + suggestValue(value, enumValues(limits))
	case len(enumValues(limits)) > 0:
		return fmt.Sprintf("%s is not allowed; use %s", show(value), choices(limits)) + suggestValue(value, enumValues(limits))
	// Text of the wrong form needs another remedy than to be shortened.
	case limits.MaxLength != nil && int64(len(value)) > *limits.MaxLength && (node.Title == "" || regexp.MustCompile(limits.Pattern).MatchString(value)):
		return fmt.Sprintf("%s has %d characters; use at most %d", show(value), len(value), *limits.MaxLength)
	case node.Title != "":
		return fmt.Sprintf("%s is not valid; use %s", show(value), node.Title)
	case value == "":
		return "is empty; give it a value"
	}
	return ""
}

// explainRules returns a problem for each CEL rule that failed. If hasShapeProblems is true, it leaves out the
// rules that could not be evaluated, since the value that stopped them has been reported already.
func explainRules(broken field.ErrorList, hasShapeProblems bool) problem.List {
	var problems problem.List
	for _, fault := range broken {
		if !hasShapeProblems || !strings.Contains(fault.Detail, "evaluating rule") {
			problems.Add(fault.Field, "%s", fault.Detail)
		}
	}
	return problems
}

// onePerField keeps only the first problem of each field. It also drops problems with no field, which the
// validator adds to some real errors, unless there is no other problem.
func onePerField(problems problem.List) problem.List {
	problems = slices.CompactFunc(problems.Sorted(), func(a, b problem.Problem) bool { return a.Field == b.Field })
	placed := slices.DeleteFunc(slices.Clone(problems), func(p problem.Problem) bool { return p.Field == "" || p.Field == "<nil>" })
	if len(placed) > 0 {
		return placed
	}
	return problems
}

// unknownField returns the problem for a field that the schema lacks, with the nearest known field or a list of
// them.
func (d *definition) unknownField(path string) problem.Problem {
	parent, name := "", path
	if dot := strings.LastIndex(path, "."); dot >= 0 {
		parent, name = path[:dot], path[dot+1:]
	}
	remedy := "remove it"
	if node := d.lookup(parent); node != nil && len(node.Properties) > 0 {
		known := slices.Sorted(maps.Keys(node.Properties))
		remedy = "remove it, or use " + problem.Or(known)
		if i := slices.IndexFunc(known, func(k string) bool { return resembles(k, name) }); i >= 0 {
			remedy = fmt.Sprintf("did you mean %q?", known[i])
		}
	}
	return problem.Problem{Field: path, Message: "is not a field; " + remedy}
}

// lookup returns the schema at a path, or nil if there is none.
func (d *definition) lookup(path string) *structural.Structural {
	segments, err := fieldpath.Parse(path)
	if err != nil {
		return nil
	}
	node := d.root
	for _, segment := range segments {
		if segment.Type == fieldpath.SegmentIndex {
			node = node.Items
		} else {
			node = childOf(node, segment.Field)
		}
		if node == nil {
			return nil
		}
	}
	return node
}

// show returns a value as JSON. A long value is cut short, so that it cannot flood the message.
func show(value any) string {
	const longest = 80
	text := &strings.Builder{}
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return "this value"
	}
	shown := []rune(credentials.ReplaceAllString(strings.TrimSpace(text.String()), "$1***@"))
	if len(shown) > longest {
		return string(shown[:longest]) + "..."
	}
	return string(shown)
}

// credentials matches what may be a password or token in a URL. Messages leave it out, because they end up in logs and pull requests.
var credentials = regexp.MustCompile(`(https?://|ssh://[^/@:"]*:)[^/"]*@`)
