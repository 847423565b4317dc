package status

import (
	"os"
	"slices"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/fn/internal/pipeline"
)

func specIn(t *testing.T, file string) extv1.JSONSchemaProps {
	t.Helper()
	var xrd struct {
		Spec struct {
			Versions []struct {
				Schema extv1.CustomResourceValidation `json:"schema"`
			} `json:"versions"`
		} `json:"spec"`
	}
	text, err := os.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(text, &xrd)
	}
	if err != nil {
		t.Fatal(err)
	}
	return xrd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
}

// addedFields returns the path of each field that a schema has and an older one lacks, with a value that sets only that field.
func addedFields(t *testing.T, path string, now, older extv1.JSONSchemaProps) map[string]any {
	added := map[string]any{}
	if now.Items != nil && older.Items != nil {
		for field, value := range addedFields(t, path+"[0]", *now.Items.Schema, *older.Items.Schema) {
			added[field] = []any{value}
		}
	}
	for name, property := range now.Properties {
		known, ok := older.Properties[name]
		if !ok {
			added[path+"."+name] = map[string]any{name: "set"}
			if property.Default != nil {
				t.Errorf("%s.%s has a default, so the API server would set it and block every rollback", path, name)
			}
			continue
		}
		for field, value := range addedFields(t, path+"."+name, property, known) {
			added[field] = map[string]any{name: value}
		}
	}
	return added
}

func TestEveryFieldThatTheLastReleaseLacksBlocksARollback(t *testing.T) {
	checked := 0
	for _, kind := range pipeline.Kinds {
		if _, known := lastSchemas()[kind.Name]; !known {
			continue
		}
		for field, spec := range addedFields(t, "spec", specIn(t, "../../../../apis/xrds/"+kind.XRD.File), specIn(t, "lastrelease/"+kind.XRD.File)) {
			checked++
			var r Rollback
			r.checkSpec(kind.Name, kind.Name, map[string]any{"spec": spec})
			if !slices.ContainsFunc(r.Blockers, func(b Blocker) bool { return b.Field == field && strings.Contains(b.Message, "lacks this field") }) {
				t.Errorf("%s %s does not block a rollback: %v", kind.Name, field, r.Blockers)
			}
		}
	}
	if checked == 0 {
		t.Skip("the API has gained no field since the last release")
	}
	t.Logf("checked %d fields", checked)
}
