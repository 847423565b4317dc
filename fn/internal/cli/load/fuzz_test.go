package load

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// FuzzLoad checks that the loader never panics, that every problem has a line,
// and that an object with no problem is the object that kubectl reads.
func FuzzLoad(f *testing.F) {
	for scalar := range strings.FieldsSeq(`N y no on Off ~ null 1e3 1E+3 1_000 0x1F 0o17 0b11 -0b1 +1 -0 0.5 .5 4.0 1. 1e30 1:30
		111122223333 012345678901 18446744073709551615 2001-01-01 2001-01-01T00:00:00Z 100m "N" 'no' << = 1.10`) {
		f.Add(header + "value: " + scalar + "\n")
	}
	f.Add(header + "a: &a {x: 1, z: 2}\nb: &b {x: 3}\nc: {<<: [*b, *a], z: !!str 4}\nd: |\n  text\n")
	f.Add(header + "a: |\n  no newline at the end")
	f.Add(team("a") + "---\r\n" + team("b") + "...\n")
	f.Add(`{"kind": "List", "items": [` + jsonTeam(`\ud83d\ude00`) + `]}` + "\n" + jsonTeam("b"))
	f.Add(team("a") + "---\n---\n" + `{"apiVersion": "leasehold.dev/v1alpha1", "kind": "Team", "text": "a` + "\u0085" + `b"}`)

	f.Fuzz(func(t *testing.T, text string) {
		tree := readText(text)
		for _, p := range tree.Problems {
			if p.Line < 1 || p.Message == "" {
				t.Fatalf("problem without a line or message: %#v", p)
			}
		}
		var got []any
		for _, o := range tree.Objects {
			if o.Problem("spec.datastores[0].kind", "").Line < 1 {
				t.Fatalf("%s has no line", o)
			}
			got = append(got, throughJSON(t, o.Value()))
		}
		if want, ok := asKubectl(text); ok && len(tree.Problems) == 0 {
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("objects (-kubectl +ours):\n%s", diff)
			}
		}
	})
}

func throughJSON(t *testing.T, value any) (out any) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// asKubectl reads our objects with kubectl's decoder. It reports false if that
// refuses the text, which it may do over another tool's document.
func asKubectl(text string) ([]any, bool) {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), []byte(text))
	decoder := kyaml.NewYAMLOrJSONDecoder(strings.NewReader(string(decoded)), 4096)
	var objects []any
	for {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return objects, err.Error() == "EOF"
		}
		objects = append(objects, oursIn(value)...)
	}
}

func oursIn(value any) (objects []any) {
	object, _ := value.(map[string]any)
	kind, _ := object["kind"].(string)
	if items, ok := object["items"].([]any); ok && strings.HasSuffix(kind, "List") {
		for _, item := range items {
			objects = append(objects, oursIn(item)...)
		}
	} else if object["apiVersion"] == apiVersion {
		objects = append(objects, object)
	}
	return objects
}
