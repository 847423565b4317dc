package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
	"leasehold.dev/leasehold/test/testenv"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
)

// An exampleEdit replaces the first occurrence of a text in a file below examples/.
type exampleEdit struct{ file, from, to string }

const exampleShop, exampleDemo = "single-cluster/tenants/shop.yaml", "single-cluster/tenants/demo.yaml"

// describedEdits has the changes that a page describes in words before it shows a command's output.
var describedEdits = map[string][]exampleEdit{
	"README.md: plan --base HEAD examples/single-cluster": {
		{exampleDemo, "name: artifacts", "name: builds"},
		{exampleDemo, "kind: keyValue", "kind: keyValue\n      keyValue: {ttlAttribute: expiresAt}\n    - {name: clicks, kind: stream}"},
	},
	"plan.md: plan --base HEAD examples/single-cluster": {
		{exampleShop, "name: images", "name: photos"},
		{exampleShop, "datastore: images", "datastore: photos"},
		{exampleShop, "maxACU: 4", "maxACU: 4, backupRetentionDays: 3"},
		{"single-cluster/platform/profiles.yaml", "memory: 4Gi", "memory: 6Gi"},
	},
	"plan.md: plan --base HEAD examples/sharing": {
		{"sharing/tenants/dispatch.yaml", "    - {team: alpha, tenant: shop, datastore: labels, level: read, prefix: public/}\n", ""},
	},
	"cost.md: plan --base HEAD examples/single-cluster": {
		{exampleShop, "name: hot-items\n      kind: cache", "name: views\n      kind: stream"},
		{exampleShop, "maxACU: 4", "maxACU: 16"},
	},
	"cli.md: check examples/single-cluster":          {{exampleShop, "kind: stream", "kind: graph"}},
	"cli.md: check --strict examples/single-cluster": {{exampleShop, "spec:\n", "spec:\n  compositionRef: {name: mine}\n"}},
}

// Each console block starts in a new repository with the examples, and with what the AWS CLI says of a cluster.
func TestTheDocsShowWhatTheCLIPrints(t *testing.T) {
	root := testenv.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	shown := map[string]bool{}
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		for _, block := range consoleBlock.FindAllStringSubmatch(textOf(t, page), -1) {
			if !strings.Contains(block[1], "$ leasehold ") {
				continue
			}
			t.Run(filepath.Base(page), func(t *testing.T) {
				cluster := enterDescribed(t)
				if err := os.CopyFS("examples", os.DirFS(filepath.Join(root, "examples"))); err != nil {
					t.Fatal(err)
				}
				clitest.Commit(t, ".")
				for _, step := range prompt.Split(block[1], -1)[1:] {
					command, output, _ := strings.Cut(step, "\n")
					_, args, _ := strings.Cut(command, "leasehold ")
					key := filepath.Base(page) + ": " + args
					shown[key] = true
					editExamples(t, describedEdits[key])
					got := runLine(t, cluster, args)
					if printed := got.stdout + got.stderr; !excerpt(output).MatchString(printed) {
						t.Errorf("for %q, the page shows:\n%s\nand the CLI prints:\n%s", command, output, printed)
					}
				}
			})
		}
	}
	for key := range describedEdits {
		expectSame(t, "a console block shows "+key, true, shown[key])
	}
}

// excerpt matches a whole output, in which a line of three dots stands for any lines.
func excerpt(output string) *regexp.Regexp {
	lines := strings.ReplaceAll(regexp.QuoteMeta("\n"+output), "\n\\.\\.\\.\n", "\n(?:.*\n)+")
	return regexp.MustCompile(`\A` + lines[1:] + `\z`)
}

func editExamples(t *testing.T, edits []exampleEdit) {
	t.Helper()
	for _, e := range edits {
		text := textOf(t, filepath.Join("examples", e.file))
		if !strings.Contains(text, e.from) {
			t.Fatalf("examples/%s has no %q", e.file, e.from)
		}
		clitest.Write(t, "examples", clitest.Files{e.file: strings.Replace(text, e.from, e.to, 1)})
	}
}

func textOf(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
