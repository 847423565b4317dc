package upstream

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/test/upstream/ciliumcrd"
)

// A crd has a check for each version that is served.
type crd map[string]check

// These patterns find a CRD's group and kind. The index reads nothing else, because parsing every CRD takes seconds.
var (
	groupLine = regexp.MustCompile(`\n  group: (\S+)`)
	kindLine  = regexp.MustCompile(`\n    kind: (\S+)`)
)

func indexCRDs(dir string) (map[schema.GroupKind]func() (crd, error), error) {
	files, err := filepath.Glob(filepath.Join(dir, "*", "*.yaml"))
	if err != nil {
		return nil, fmt.Errorf("cannot list CRDs in %s: %w", dir, err)
	}
	cilium, err := ciliumcrd.File()
	if err != nil {
		return nil, err
	}
	index := map[schema.GroupKind]func() (crd, error){}
	for _, file := range append(files, cilium) {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read CRD: %w", err)
		}
		group, kind := groupLine.FindSubmatch(data), kindLine.FindSubmatch(data)
		if group == nil || kind == nil {
			return nil, fmt.Errorf("cannot find a CRD's group and kind in %s", file)
		}
		index[schema.GroupKind{Group: string(group[1]), Kind: string(kind[1])}] = sync.OnceValues(func() (crd, error) {
			return compileCRD(data)
		})
	}
	return index, nil
}

func compileCRD(data []byte) (crd, error) {
	var definition extv1.CustomResourceDefinition
	if err := yaml.Unmarshal(data, &definition); err != nil {
		return nil, fmt.Errorf("cannot parse CRD: %w", err)
	}
	versions := crd{}
	for _, version := range definition.Spec.Versions {
		if !version.Served {
			continue
		}
		validate, err := compileVersion(version.Schema.OpenAPIV3Schema)
		if err != nil {
			return nil, fmt.Errorf("cannot compile version %s of CRD %s: %w", version.Name, definition.Name, err)
		}
		versions[version.Name] = validate
	}
	return versions, nil
}

// compileVersion returns a check that prunes, defaults and validates an object, as an API server does on create.
func compileVersion(openAPI *extv1.JSONSchemaProps) (check, error) {
	props := &apiextensions.JSONSchemaProps{}
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(openAPI, props, nil); err != nil {
		return nil, err
	}
	shape, err := structural.NewStructural(props)
	if err != nil {
		return nil, err
	}
	validator, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return nil, err
	}
	rules := cel.NewValidator(shape, true, celconfig.PerCallLimit)

	return func(object map[string]any) error {
		var problems []error
		for _, path := range pruning.PruneWithOptions(object, shape, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
			problems = append(problems, unknownField(path))
		}
		defaulting.Default(object, shape)
		invalid := validation.ValidateCustomResource(nil, object, validator)
		invalid = append(invalid, listtype.ValidateListSetsAndMaps(nil, shape, object)...)
		if len(invalid) == 0 { // Rules assume that the types are right.
			invalid, _ = rules.Validate(context.Background(), nil, shape, object, nil, celconfig.RuntimeCELCostBudget)
		}
		return errors.Join(append(problems, invalid.ToAggregate())...)
	}, nil
}

func (c crd) validate(u *unstructured.Unstructured) error {
	version := u.GroupVersionKind().Version
	validate, ok := c[version]
	if !ok {
		return fmt.Errorf("version %q is not served", version)
	}
	return validate(u.DeepCopy().Object)
}
