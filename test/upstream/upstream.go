// Package upstream checks emitted objects against the schemas of the projects that consume them.
// Unknown fields are refused, because an API server would drop them silently.
package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream/ciliumcrd"
)

// Dir returns the folder that holds the schemas: $LEASEHOLD_SCHEMAS, or .cache/schemas. A relative
// path starts at the top of the checkout. If they or Cilium's CRD are missing, it calls testenv.Missing.
func Dir(tb testing.TB) string {
	tb.Helper()
	dir := cmp.Or(os.Getenv("LEASEHOLD_SCHEMAS"), filepath.Join(".cache", "schemas"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(testenv.Root(tb), dir)
	}
	if _, err := os.Stat(filepath.Join(dir, "provider-aws")); err != nil {
		testenv.Missing(tb, "the upstream schemas in "+dir, "run `make schemas`, or set LEASEHOLD_SCHEMAS")
	}
	if _, err := ciliumcrd.File(); err != nil {
		testenv.Missing(tb, "Cilium's CRD in Go's module cache", ciliumcrd.Remedy)
	}
	return dir
}

// Schemas validates objects. It parses a schema when first needed, and is safe for concurrent use.
type Schemas struct {
	crds map[schema.GroupKind]func() (crd, error)
	// charts holds the check of each Helm chart's values, by the chart's name.
	charts map[string]check
}

// A check reports what is wrong with an object. The object must hold only JSON types.
type check func(object map[string]any) error

// loaded holds a *Schemas for each folder, so that a test binary compiles each schema once.
var loaded sync.Map

// Load returns the schemas in Dir.
func Load(tb testing.TB) *Schemas {
	tb.Helper()
	dir := Dir(tb)
	if s, ok := loaded.Load(dir); ok {
		return s.(*Schemas)
	}
	crds, err := indexCRDs(dir)
	if err != nil {
		tb.Fatal(err)
	}
	s := &Schemas{
		crds: crds,
		charts: map[string]check{
			"vcluster":      jsonSchemaCheck(filepath.Join(dir, "vcluster", "values.schema.json")),
			"flux-operator": overridesCheck(filepath.Join(dir, "flux-operator", "flux-operator-chart.values.schema.json")),
			"flux-instance": overridesCheck(filepath.Join(dir, "flux-operator", "flux-instance-chart.values.schema.json")),
			// This chart publishes no schema.
			"argo-cd": func(map[string]any) error { return nil },
		},
	}
	loaded.Store(dir, s)
	return s
}

// Check fails the test for each object that its schema refuses.
func Check(tb testing.TB, objects ...map[string]any) {
	tb.Helper()
	s := Load(tb)
	for _, object := range objects {
		if err := s.Validate(object); err != nil {
			tb.Error(err)
		}
	}
}

// Validate returns every problem with the object and with what it wraps: the manifest in a
// provider-kubernetes Object, or the values in a Release. A kind with no schema is a problem.
func (s *Schemas) Validate(object map[string]any) error {
	u, err := asJSON(object)
	if err != nil {
		return err
	}
	if err := errors.Join(validateMetadata(u), s.validateKind(u), s.validateWrapped(u)); err != nil {
		return fmt.Errorf("%s %s %q: %w", u.GetAPIVersion(), u.GetKind(), u.GetName(), err)
	}
	return nil
}

// asJSON copies the object as an API server would read it, with whole numbers as integers.
func asJSON(object map[string]any) (*unstructured.Unstructured, error) {
	data, err := json.Marshal(object)
	if err != nil {
		return nil, fmt.Errorf("cannot encode object: %w", err)
	}
	u := &unstructured.Unstructured{}
	if err := json.Unmarshal(data, &u.Object); err != nil {
		return nil, fmt.Errorf("cannot decode object: %w", err)
	}
	return u, nil
}

func (s *Schemas) validateKind(u *unstructured.Unstructured) error {
	if load, ok := s.crds[u.GroupVersionKind().GroupKind()]; ok {
		definition, err := load()
		if err != nil {
			return err
		}
		return definition.validate(u)
	}
	return validateBuiltIn(u)
}

func (s *Schemas) validateWrapped(u *unstructured.Unstructured) error {
	switch u.GroupVersionKind().GroupKind() {
	case schema.GroupKind{Group: "kubernetes.m.crossplane.io", Kind: "Object"}:
		return validateField(u, "manifest", s.Validate)
	case schema.GroupKind{Group: "helm.m.crossplane.io", Kind: "Release"}:
		chart, _, _ := unstructured.NestedString(u.Object, "spec", "forProvider", "chart", "name")
		if s.charts[chart] == nil {
			return fmt.Errorf("spec.forProvider.chart.name: there is no schema for the values of chart %q", chart)
		}
		return validateField(u, "values", s.charts[chart])
	}
	return nil
}

func validateField(u *unstructured.Unstructured, name string, validate check) error {
	value, found, err := unstructured.NestedMap(u.Object, "spec", "forProvider", name)
	if found {
		err = validate(value)
	}
	if err != nil {
		return fmt.Errorf("spec.forProvider.%s: %w", name, err)
	}
	return nil
}

func unknownField(path string) error {
	return fmt.Errorf("unknown field %q", path)
}
