package load

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
)

const header = "apiVersion: leasehold.dev/v1alpha1\nkind: Team\n"

func team(name string) string { return header + "metadata: {name: " + name + "}\n" }

func jsonTeam(name string) string {
	return `{"apiVersion": "leasehold.dev\/v1alpha1", "kind": "Team", "metadata": {"name": "` + name + `"}}`
}

func readText(text string) Tree { return Paths([]string{Stdin}, strings.NewReader(text)) }

func names(tree Tree) (names []string) {
	for _, o := range tree.Objects {
		names = append(names, o.Name)
	}
	return names
}

func wantObjects(t *testing.T, reason string, tree Tree, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, names(tree)); diff != "" || len(tree.Problems) > 0 {
		t.Errorf("%s\nobjects (-want +got):\n%s\nproblems: %v", reason, diff, tree.Problems)
	}
}

func TestReadsFilesAsPeopleKeepThem(t *testing.T) {
	two := team("a") + "---\n" + team("b")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(two)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	cases := map[string]struct{ reason, text string }{
		"Documents":  {"A separator may carry a comment.", team("a") + "--- # next\n" + team("b")},
		"Empty":      {"Empty documents are skipped.", "---\n# nothing\n---\n---\nnull\n---\n" + two + "...\n---"},
		"CRLF":       {"Windows line endings are fine.", strings.ReplaceAll(two, "\n", "\r\n")},
		"BOM":        {"A byte order mark is not content.", "\uFEFF" + two},
		"JoinedBOMs": {"Files that Windows saved are joined with their marks.", "\uFEFF" + team("a") + "---\n\uFEFF# next\n" + team("b")},
		"JoinedBOM":  {"The mark may come just before a key.", team("a") + "---\n\uFEFF" + team("b")},
		"UTF16LE":    {"PowerShell redirects to UTF-16.", utf16(unicode.LittleEndian)},
		"UTF16BE":    {"Either byte order is fine.", utf16(unicode.BigEndian)},
		"JSONStream": {"jq prints one value after another.", jsonTeam("a") + "\n" + jsonTeam("b")},
		"JSONInYAML": {"A document may be written as JSON.", strings.ReplaceAll(jsonTeam("a"), `\/`, "/") + "\n---\n" + team("b")},
		"List":       {"Lists are opened, nested ones too.", `{"kind": "List", "items": [` + jsonTeam("a") + `, 3, {"kind": "TeamList", "items": [` + jsonTeam("b") + `]}]}`},
		"Anchors":    {"An item may take its kind from a merge.", "kind: List\nitems:\n- &a {apiVersion: leasehold.dev/v1alpha1, kind: Team, metadata: {name: a}}\n- {<<: *a, metadata: {name: b}}\n"},
		"OtherKinds": {"Another project's Tenant is neither read nor linted.", "apiVersion: capsule.clastix.io/v1beta2\nkind: Tenant\nx: 1\nx: 010\n---\n" + two},
		"OtherYAML":  {"A document need not be a Kubernetes object.", "on: push\nrole: !Ref x\n---\n- a\n---\nwords\n---\n" + two},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) { wantObjects(t, tc.reason, readText(tc.text), "a", "b") })
	}
}

func TestRefusesWhatTheClusterWouldMisread(t *testing.T) {
	cases := map[string]struct {
		reason, text string
		line         int
		want         string
	}{
		"DuplicateKey":   {"kubectl would keep the last in silence.", header + "spec:\n  a: 1\n  a: 2\n", 5, `spec.a: the key "a" is given twice`},
		"DuplicateJSON":  {"JSON can repeat a key too.", "{\"apiVersion\": \"leasehold.dev/v1alpha1\",\n\"kind\": \"Team\",\n\"kind\": \"Team\"}", 3, "given twice"},
		"NoSeparator":    {"The next object's keys would hide ours.", header + "apiVersion: v1\nkind: ConfigMap\n", 3, `put "---" between`},
		"Octal":          {"010 is 8.", header + "pods: 010\n", 3, "reads the unquoted 010 as the number 8; quote it"},
		"AccountID":      {"The zero would be lost.", header + "id: 012345678901\n", 3, `("012345678901")`},
		"BooleanKey":     {"The key would become false.", header + "labels: {no: x}\n", 3, `unquoted key no as false; quote it: "no"`},
		"Infinity":       {"JSON has no such number.", header + "max: .inf\n", 3, "quote it"},
		"Tag":            {"A tag means something only to another tool.", header + "id: !Ref x\n", 3, "the tag !Ref"},
		"LateMerge":      {"YAML and kubectl disagree on who wins.", header + "a: &a {x: 1}\nb:\n  x: 2\n  <<: *a\n", 6, `move "<<" to the top`},
		"MergeOfText":    {"Only mappings merge.", header + "b: {<<: x}\n", 3, "takes a mapping"},
		"Template":       {"A placeholder parses as a mapping.", header + "name: {{ .name }}\n", 3, "render a template"},
		"FarAnchor":      {"kubectl parses each document alone.", "a: &a 1\n---\n" + header + "b: *a\n", 3, "unknown anchor 'a'"},
		"Wildcard":       {"A bare wildcard is an alias.", header + "domain: *.example.org\n", 3, `quote a value that starts with "*"`},
		"AfterSeparator": {"kubectl refuses it.", team("a") + "--- {a: b}\n", 4, "nothing but a comment"},
		"AfterEnd":       {"kubectl would drop the second object.", team("a") + "...\n" + team("b"), 4, `start each document with "---"`},
		"BareCR":         {"kubectl would drop the second object.", strings.ReplaceAll(team("a")+"---\n"+team("b"), "\n", "\r"), 1, "line endings"},
		"Directive":      {"kubectl refuses it.", "%YAML 1.1\n---\n" + team("a"), 1, "directive"},
		"BareList":       {"kubectl refuses it.", "- {apiVersion: leasehold.dev/v1alpha1, kind: Team}\n", 1, "kind: List"},
		"UntypedItem":    {"kubectl would apply it unchecked.", "apiVersion: leasehold.dev/v1alpha1\nkind: TeamList\nitems:\n- metadata: {name: a}\n", 4, "give it an apiVersion and a kind"},
		"Tab":            {"Lines count from the top of the file.", team("a") + "---\n" + header + "spec:\n\ta: 1\n", 8, "not tabs"},
		"NoBreakSpace":   {"A no-break space looks like a space.", header + "a:\u00A0b\nc: d\n", 3, "no-break spaces"},
		"Fence":          {"A fence comes with a sample copied from Markdown.", "```yaml\n" + team("a") + "```\n", 1, "Markdown"},
		"JSONComment":    {"JSON has no comments.", "{\n// a\n\"a\": 1,\n\"b\": 2\n}", 2, "no comments"},
		"EscapeInYAML":   {"After a separator, kubectl knows only YAML's escapes.", team("a") + "---\n" + jsonTeam("b"), 5, "keep JSON in a file of its own"},
		"Latin1":         {"The encoding cannot be guessed.", team("a") + "# caf\xe9\n", 4, "save the file as UTF-8"},
		"Kind":           {"An object with a misspelt kind would be skipped.", "apiVersion: leasehold.dev/v1alpha1\nkind: Tennant\n", 2, `kind: "Tennant" is not a kind`},
		"NoKind":         {"An object with no kind would be skipped.", "apiVersion: leasehold.dev/v1alpha1\nKind: Team\n", 1, "has no kind"},
		"Version":        {"An object of another version would be skipped.", "kind: Team\napiVersion: leasehold.dev/v1\n", 2, "use leasehold.dev/v1alpha1"},
		"Group":          {"An object with a misspelt group would be skipped.", "apiVersion: leashold.dev/v1alpha1\nkind: Team\n", 1, "use leasehold.dev/v1alpha1"},
		"Domain":         {"An object in another domain would be skipped.", "apiVersion: leasehold.io/v1alpha1\nkind: Team\n", 1, "use leasehold.dev/v1alpha1"},
		"NoGroup":        {"An object with no group would be skipped.", "apiVersion: v1alpha1\nkind: Tenant\n", 1, "use leasehold.dev/v1alpha1"},
		"VersionKey":     {"An object with a misspelt apiVersion key would be skipped.", "apiversion: leasehold.dev/v1alpha1\nkind: Team\n", 1, `no key spelt "apiVersion"`},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got := readText(tc.text).Problems
			if len(got) != 1 || got[0].Line != tc.line || !strings.Contains(got[0].Text(), tc.want) {
				t.Errorf("%s\nwant one problem at line %d with %q, got %q", tc.reason, tc.line, tc.want, got)
			}
		})
	}
}

func TestRefusesOversizedInputAtOnce(t *testing.T) {
	bomb := []string{"a: &a [x, x, x, x, x, x, x, x, x]"}
	for c := 'b'; c <= 'z'; c++ {
		bomb = append(bomb, string(c)+": &"+string(c)+" ["+strings.Repeat("*"+string(c-1)+", ", 9)+"]")
	}
	cases := map[string]struct{ text, want string }{
		"Large":      {strings.Repeat("#", maxFileSize+1), "larger than 16 MiB"},
		"Deep":       {"a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), "nested more than"},
		"VeryDeep":   {"a: " + strings.Repeat("[", 1<<20), "max depth"},
		"DeepJSON":   {strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 200), "nested more than"},
		"Cycle":      {header + "a: &a [*a]\n", "contains itself"},
		"MergeCycle": {header + "a: &a {<<: *a}\n", "contains itself"},
		"AliasBomb":  {strings.Join(bomb, "\n"), "aliases make this document"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := readText(tc.text).Problems
			if len(got) != 1 || !strings.Contains(got[0].Message, tc.want) {
				t.Errorf("want one problem with %q, got %q", tc.want, got)
			}
			// Allocation bounds the work done, and unlike time it does not depend on how busy the machine is.
			runtime.ReadMemStats(&after)
			if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 256 {
				t.Errorf("allocated %d MiB", allocated)
			}
		})
	}
}

func TestGivesTheLineOfAnyField(t *testing.T) {
	const yamlText = `# first
---
kind: List
items:
- shared: &shared
    kind: queue
- apiVersion: leasehold.dev/v1alpha1
  kind: Tenant
  spec:
    labels:
      example: a
      example.org/size: b
    datastores:
    - name: a
    - <<: *shared
      name: b
`
	jsonText := jsonTeam("a") + "\n{\n\"apiVersion\": \"leasehold.dev/v1alpha1\", \"kind\": \"Team\",\n\"spec\": {\"domains\": [\n\"\\ud83d\\ude00\",\n\"b\"]}}"
	cases := map[string]struct {
		reason, text, field string
		want                int
	}{
		"Object":    {"No field means the object.", yamlText, "", 7},
		"Item":      {"An index picks an item.", yamlText, "spec.datastores[1].name", 16},
		"Merged":    {"A merged field is where it is written.", yamlText, "spec.datastores[1].kind", 6},
		"Absent":    {"An absent field is at its parent.", yamlText, "spec.datastores[0].kind", 14},
		"DottedKey": {"A key may hold dots.", yamlText, "spec.labels.example.org/size", 12},
		"Bracketed": {"A key may be in brackets.", yamlText, "spec.labels[example.org/size]", 12},
		"JSON":      {"JSON has lines too.", jsonText, "spec.domains[1]", 6},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			objects := readText(tc.text).Objects
			if got := objects[len(objects)-1].Problem(tc.field, "").Line; got != tc.want {
				t.Errorf("%s\nwant line %d, got %d", tc.reason, tc.want, got)
			}
		})
	}
}

func TestReadsEachFileOfAFolderOnce(t *testing.T) {
	dir := clitest.Folder(t, clitest.Files{
		"a.yaml":         team("a"),
		"deep/er/b.yml":  team("b"),
		"deep/c.json":    jsonTeam("c"),
		"notes.txt":      team("text"),
		".git/x.yaml":    team("git"),
		"chart/job.yaml": "{{- if .Values.job }}\nkind: Job\n{{- end }}\n",
		"tsconfig.json":  "{\n  // comment\n  \"a\": [1,,],\n}",
	})
	clitest.Link(t, "..", filepath.Join(dir, "deep/loop"))
	clitest.Link(t, "a.yaml", filepath.Join(dir, "z.yaml"))
	clitest.Link(t, "nowhere", filepath.Join(dir, ".#a.yaml"))

	tree := Paths([]string{dir, filepath.Join(dir, "deep"), filepath.Join(dir, "a.yaml"), Stdin, Stdin}, strings.NewReader(team("d")))
	wantObjects(t, "Links and repeated paths add nothing, and other tools' files are passed over.", tree, "a", "c", "b", "d")
}

func TestReportsFilesThatMightHideAnObject(t *testing.T) {
	t.Chdir(clitest.Folder(t, clitest.Files{"Upper.YAML": team("a"), "broken.yaml": header + "a: [", "deep.json": strings.Repeat("[", 1e5) + jsonTeam("a"), "template.yaml": "{{- if .x }}\n" + team("a")}))
	clitest.Link(t, "nowhere", "dangling.yaml")

	var got []string
	for _, p := range Paths([]string{".", "absent"}, os.Stdin).Problems {
		got = append(got, p.File)
	}
	if diff := cmp.Diff([]string{"Upper.YAML", "absent", "broken.yaml", "dangling.yaml", "deep.json", "template.yaml"}, got); diff != "" {
		t.Errorf("files with problems (-want +got):\n%s", diff)
	}
}

func TestAllKindsAddsOtherProjectsObjectsWithoutLintingThem(t *testing.T) {
	const volume = "apiVersion: v1\nkind: Pod\nmetadata: {name: pod}\nmode: 0644\n---\n"
	tree := AllKinds([]string{Stdin}, strings.NewReader("values: {}\n---\n"+volume+team("a")))
	wantObjects(t, "A document with no kind is no object.", tree, "pod", "a")
	if got := tree.Objects[0].Value()["mode"]; got != int64(0o644) {
		t.Errorf("want the mode as kubectl reads it, got %#v", got)
	}

	dir := clitest.Folder(t, clitest.Files{"observed.yaml": "annotations: {crossplane.io/composition-resource-name: [", "other.yaml": "a: ["})
	if got := AllKinds([]string{dir}, nil).Problems; len(got) != 1 || filepath.Base(got[0].File) != "observed.yaml" {
		t.Errorf("want a problem for the broken composed resource alone, got %q", got)
	}
}

func TestATemplateInPlaceOfTheAPIVersionIsNamed(t *testing.T) {
	got := readText("apiVersion: {{ .Values.api }}\nkind: Team\nmetadata: {name: a}\n").Problems
	if len(got) != 1 || !strings.Contains(got[0].Message, "render it first") {
		t.Errorf("got %v", got)
	}
}
