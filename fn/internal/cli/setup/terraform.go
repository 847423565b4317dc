package setup

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
)

//go:embed module.tf.tmpl
var moduleTemplate string

// issuerMark stands for the hub's OIDC issuer in a trust policy. It has a space, which no value of a record that reaches such a policy may have.
const issuerMark = "the issuer"

// Terraform returns the module for the account of one of the fleet's clusters.
func (f *Fleet) Terraform(in model.Cluster, options ModuleOptions) (string, error) {
	functions := template.FuncMap{
		"quote": quote, "label": label, "tags": tagMap, "document": heredoc, "join": strings.Join, "base": path.Base,
		"trust": func(document any) (string, error) {
			text, err := heredoc(document)
			return strings.ReplaceAll(text, issuerMark, "${local.issuer}"), err
		},
	}
	var text strings.Builder
	if err := template.Must(template.New("module").Funcs(functions).Parse(moduleTemplate)).Execute(&text, f.newModule(in, options)); err != nil {
		return "", fmt.Errorf("cannot make the module: %w", err)
	}
	return text.String(), nil
}

// literal keeps HCL from reading text as a template. IAM's policy variables look just like its interpolations.
var literal = strings.NewReplacer("${", "$${", "%{", "%%{").Replace

// quote returns an HCL string. Go's escapes are HCL's too, except for control characters, which no valid record holds.
func quote(text string) string { return literal(strconv.Quote(text)) }

// heredoc returns a document as JSON in an HCL heredoc. No line of indented JSON is a bare word, so none can end it early.
func heredoc(document any) (string, error) {
	const indent = "    "
	text, err := json.MarshalIndent(document, indent, "  ")
	return "<<-JSON\n" + indent + literal(string(text)) + "\n  JSON", err
}

func tagMap(tags map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		pairs = append(pairs, quote(key)+" = "+quote(tags[key]))
	}
	return "{ " + strings.Join(pairs, ", ") + " }"
}

var (
	identifier    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	notIdentifier = regexp.MustCompile(`[^A-Za-z0-9_-]`)
)

// label returns a resource's name in Terraform. It depends on nothing but the given names, because a changed label would replace the resource.
func label(names ...string) string {
	name := strings.Join(names, "_")
	if identifier.MatchString(name) {
		return name
	}
	return "_" + notIdentifier.ReplaceAllString(name, "_") + "_" + naming.Hash(names...)
}
