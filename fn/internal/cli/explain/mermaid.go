package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/core/model"
)

// picture draws the tenant as a Mermaid flowchart. Nodes have numbers for IDs,
// because a name such as "end" is a keyword.
func picture(e *Explanation, t *model.Tenant) string {
	lines := []string{"flowchart LR"}
	add := func(format string, args ...any) { lines = append(lines, "  "+fmt.Sprintf(format, args...)) }

	add("subgraph tenant[%s]", label(e.Namespace+" on "+e.Cluster))
	for i, w := range e.Workloads {
		add("  w%d[%s]", i, label(w.Name))
	}
	add("end")
	add("people([%s]) -->|%s| tenant", label(e.Developers.Group), label(e.Developers.Role))
	if len(e.Hostnames) > 0 && t.Active() {
		add("gateway([%s]) --> tenant", label(strings.Join(e.Hostnames, ", ")))
	}
	for i, ingress := range t.Ingress {
		if t.Active() {
			add("i%d([%s]) --> tenant", i, label(ingress.CIDR))
		}
	}
	for i, s := range e.Datastores {
		add("s%d[(%s)]", i, label(s.Name+": "+s.Service))
	}
	for i, w := range e.Workloads {
		for _, a := range w.Access {
			add("w%d -->|%s| s%d", i, label(describe(a)), slices.IndexFunc(e.Datastores, func(s Store) bool { return s.Name == a.Datastore }))
		}
	}
	for _, source := range t.Sources() {
		add("s%d --> s%d", slices.Index(t.Stores, source.From), slices.Index(t.Stores, source.Queue))
	}
	e.drawSharing(add)
	for i, egress := range t.Egress {
		add("tenant -.-> e%d([%s])", i, label(egress.Host+egress.CIDR))
	}
	if !t.Controls.EgressAllowList {
		add("tenant -.-> internet([%s])", label("internet"))
	}
	return strings.Join(lines, "\n") + "\n"
}

var unsafeInLabel = regexp.MustCompile(`[^A-Za-z0-9 .,:/-]`)

// label quotes text, with a character code for anything that Mermaid, or the Markdown within it, might act on.
func label(text string) string {
	return `"` + unsafeInLabel.ReplaceAllStringFunc(text, func(c string) string { return fmt.Sprintf("#%d;", []rune(c)[0]) }) + `"`
}
