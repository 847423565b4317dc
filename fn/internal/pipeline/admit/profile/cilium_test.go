package profile_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/profile"
)

func TestCheckCiliumNamesTheFieldThatCiliumWouldRefuse(t *testing.T) {
	text, err := os.ReadFile("testdata/cilium.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Fault   string `json:"fault"`
		Warning string `json:"warning"`
		Spec    any    `json:"spec"`
		Specs   any    `json:"specs"`
	}
	if err := yaml.UnmarshalStrict(text, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("cannot read the cases: %v", err)
	}
	for _, c := range cases {
		raw, err := json.Marshal(map[string]any{
			"apiVersion": "cilium.io/v2", "kind": "CiliumNetworkPolicy", "metadata": map[string]any{"name": "p"}, "spec": c.Spec, "specs": c.Specs,
		})
		if err != nil {
			t.Fatal(err)
		}
		spec := &v1alpha1.TenantProfileSpec{Resources: []runtime.RawExtension{{Raw: raw}}}
		read, problems := profile.Read("p", spec)
		if len(problems) > 0 {
			t.Errorf("%s: a tenant without Cilium would be refused for:\n%s", raw, problems)
		}
		found := profile.CheckCilium(read)
		if !onlyAt(found.Dropped, c.Fault) {
			t.Errorf("%s: want a problem at %q, got:\n%s", raw, c.Fault, found.Dropped)
		}
		if !onlyAt(found.Warnings, c.Warning) {
			t.Errorf("%s: want a warning at %q, got:\n%s", raw, c.Warning, found.Warnings)
		}
	}
}

// onlyAt reports whether a list has one problem, at a field of the first resource, or none if the field is empty.
func onlyAt(problems problem.List, field string) bool {
	var got, want []string
	for _, p := range problems {
		got = append(got, p.Field)
	}
	if field != "" {
		want = []string{"spec.resources[0]." + field}
	}
	return slices.Equal(got, want)
}
