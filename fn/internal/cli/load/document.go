package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// A document is one YAML document or JSON value of a file.
type document struct {
	// Tree holds what read has found in it.
	Tree

	file        string
	linesBefore int
	text        []byte
	// generated is true if the text was made from the file, and so does not have its lines.
	generated bool
	// afterSeparator is true if the last of the lines before is "---".
	afterSeparator bool
	// summary is nil for an empty document.
	summary *outline
	// value is what kubectl reads from the text, once an object has needed it. Only a patch keeps it.
	value any
	// unreadable says why the text does not parse. It is not reported for another tool's file.
	unreadable *Problem
	isPatch    bool

	// Nodes take many times the memory of their text, so they are dropped, and parsed again to place a problem.
	// The lock guards recent, which has them until the next garbage collection, and kept, which has them for good.
	lock   sync.Mutex
	recent weak.Pointer[yaml.Node]
	kept   *yaml.Node
}

// read collects the document's objects and problems.
func (d *document) read(wanted selection) *document {
	var root *yaml.Node
	root, d.unreadable = d.parse()
	if root != nil {
		d.collect(root, nil, wanted)
	}
	d.summary, d.value = d.outline(root), nil
	return d
}

// problem places a message at a line that is counted from the start of the document.
func (d *document) problem(line int, field, message string) *Problem {
	if d.generated {
		return &Problem{File: d.file, Field: field, Message: message}
	}
	return &Problem{File: d.file, Line: d.linesBefore + line, Field: field, Message: message}
}

func (d *document) refuse(line int, field, format string, args ...any) {
	d.Problems = append(d.Problems, *d.problem(line, field, fmt.Sprintf(format, args...)))
}

// decode reads the document's value as kubectl does, unless that has been tried.
func (d *document) decode() {
	if d.value != nil || d.unreadable != nil {
		return
	}
	text := d.text
	if d.afterSeparator && kyaml.IsJSONBuffer(text) {
		// The decoder must see the separator, after which it reads even JSON as YAML.
		text = slices.Concat([]byte("---\n"), text)
	}
	var raw json.RawMessage
	err := kyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text)).Decode(&raw)
	if err == nil {
		err = kjson.Unmarshal(raw, &d.value)
	}
	if err != nil {
		d.unreadable = d.syntaxProblem(err, "write plain keys, text and numbers, and keep JSON in a file of its own")
	}
}

// jsonEscapes hides from the YAML parser two escapes that JSON allows and it
// refuses. Values do not come from this text.
// See https://github.com/yaml/go-yaml/issues/245 and https://github.com/go-yaml/yaml/issues/279.
var jsonEscapes = strings.NewReplacer(`\\`, `\\`, `\/`, `/`, `\ud`, `\\ud`, `\uD`, `\\uD`)

// parse returns the document's nodes, or the reason why it has none. An empty document has neither.
func (d *document) parse() (*yaml.Node, *Problem) {
	if hasTooManyValues(d.text) {
		return nil, d.problem(1, "", errTooManyValues.Error())
	}
	decoder := yaml.NewDecoder(strings.NewReader(jsonEscapes.Replace(string(d.text))))
	var first yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, d.syntaxProblem(err, d.syntaxRemedy())
	}
	if err := decoder.Decode(&yaml.Node{}); !errors.Is(err, io.EOF) {
		err = cmp.Or(err, errors.New("kubectl would read only the first of these documents"))
		return nil, d.syntaxProblem(err, `start each document with "---" on a line of its own, with LF or CRLF line endings`)
	}
	root := first.Content[0]
	if line, err := checkLimits(root, len(d.text)); err != nil {
		return nil, d.problem(line, "", err.Error())
	}
	return root, nil
}

// nodes returns the document's nodes, or nil if it is empty or does not parse.
func (d *document) nodes() *yaml.Node {
	d.lock.Lock()
	defer d.lock.Unlock()
	if root := cmp.Or(d.kept, d.recent.Value()); root != nil {
		return root
	}
	root, _ := d.parse()
	d.recent = weak.Make(root)
	// A patch or a long List is searched for the problems of many objects.
	if d.isPatch || len(d.text) > maxReparsedSize {
		d.kept = root
	}
	return root
}

var (
	errorLine   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	jsonComment = regexp.MustCompile(`(?m)^\s*/[/*]`)
	tabIndent   = regexp.MustCompile(`(?m)^ *\t+[\w-]`)
)

// syntaxProblem passes on a library's error, at the line that the error names.
func (d *document) syntaxProblem(err error, remedy string) *Problem {
	parts := errorLine.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	return d.problem(max(line, 1), "", "cannot parse the file: "+parts[2]+"; "+remedy)
}

// syntaxRemedy names what copying and editors leave in a text, since the parser's errors do not.
func (d *document) syntaxRemedy() string {
	switch {
	case bytes.ContainsRune(d.text, '\u00A0'):
		return "replace its no-break spaces (U+00A0), which come with text copied from a web page"
	case bytes.Contains(d.text, []byte("```")):
		return "remove the ``` lines of the Markdown that it was copied from"
	case jsonComment.Match(d.text):
		return "JSON takes no comments, so remove them"
	case tabIndent.Match(d.text):
		return "indent with spaces, not tabs"
	default:
		return `look at the indentation, quotes and brackets on this line and the ones below, quote a value that starts with "*", and render a template first`
	}
}
