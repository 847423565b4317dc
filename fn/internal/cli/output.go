package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
)

func terminal(w io.Writer) *page.Terminal {
	wanted := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &page.Terminal{Colour: wanted && progress.IsTerminal(w)}
}

func write(w io.Writer, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

func yamlStream(objects []map[string]any) (string, error) {
	var b strings.Builder
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err != nil {
			return "", fmt.Errorf("cannot make YAML: %w", err)
		}
		b.WriteString("---\n")
		b.Write(text)
	}
	return b.String(), nil
}

// reportFlags are the flags of a command that prints a report.
type reportFlags struct {
	Output string `default:"text" enum:"text,markdown,json" help:"Output format: text, markdown or json." short:"o"`
}

func (f reportFlags) print(w io.Writer, report interface{ Write(page.Page) }) error {
	var p page.Page = terminal(w)
	switch f.Output {
	case "json":
		return writeJSON(w, report)
	case "markdown":
		p = &page.Markdown{}
	}
	report.Write(p)
	return write(w, p.String())
}
