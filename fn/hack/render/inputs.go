package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline"
)

type object = *unstructured.Unstructured

// paths holds the values of the make variables TENANT, PLATFORM, PEERS and OBSERVED.
type paths struct {
	tenant, platform, peers, observed string
}

type inputs struct {
	// subjects are the objects to render.
	subjects []object
	platform []object
	// peers are the tenants that are rendered only for what they publish to the subjects.
	peers    []object
	observed []object
	preview  bool
}

func readInputs(p paths) (inputs, error) {
	given, tenantErr := read("TENANT", p.tenant)
	platform, platformErr := read("PLATFORM", p.platform)
	others, peersErr := read("PEERS", p.peers)
	observed, observedErr := read("OBSERVED", p.observed)
	if err := errors.Join(tenantErr, platformErr, peersErr, observedErr); err != nil {
		return inputs{}, err
	}
	subjects := slices.DeleteFunc(given, func(o object) bool { return !ours(o) })
	if len(subjects) == 0 {
		return inputs{}, fmt.Errorf("TENANT: %q holds nothing to render; give a file with a %s of %s/v1alpha1", p.tenant, problem.Or(pipeline.KindNames()), v1alpha1.Group)
	}
	if p.peers != "" && !slices.ContainsFunc(others, isTenant) {
		return inputs{}, fmt.Errorf("PEERS: %q holds no tenant; give a file or folder with the other side's Tenant or XTenant", p.peers)
	}
	// PEERS may bring the records that its tenants need.
	records := slices.DeleteFunc(slices.Clone(others), func(o object) bool { return !ours(o) || isTenant(o) })
	platform = append(platform, without(records, platform...)...)
	// An object in TENANT is the version being tried out, so it replaces the one with its kind and name in PLATFORM.
	platform = append(without(platform, subjects...), subjects...)
	return inputs{subjects: subjects, platform: platform, peers: otherTenants(others, subjects), observed: observed, preview: p.observed == ""}, nil
}

// read returns the objects at a path. It keeps other projects' kinds, because
// the function also asks for Namespaces and CRDs, and observes what it composed.
func read(variable, path string) ([]object, error) {
	if path == "" {
		return nil, nil
	}
	tree := load.AllKinds([]string{path}, os.Stdin)
	var problems []error
	for _, p := range load.Sorted(append(tree.Problems, nameProblems(tree.Objects)...)) {
		problems = append(problems, fmt.Errorf("cannot read %s: %s", variable, p))
	}
	objects := make([]object, len(tree.Objects))
	for i, o := range tree.Objects {
		objects[i] = &unstructured.Unstructured{Object: o.Value()}
	}
	return objects, errors.Join(problems...)
}

// nameProblems finds our objects that have no name or the name of another, which
// Crossplane would drop in silence. The function checks everything else.
func nameProblems(objects []*load.Object) []load.Problem {
	var problems []load.Problem
	seen := map[string]*load.Object{}
	for _, o := range objects {
		switch first := seen[o.String()]; {
		case !ours(&unstructured.Unstructured{Object: o.Value()}):
		case o.Name == "":
			problems = append(problems, o.Problem("metadata.name", "the object has no name; give it one, quoted if it looks like a number"))
		case first != nil:
			problems = append(problems, o.Problem("metadata.name", "it is declared at "+first.Place("metadata.name")+" too; remove one"))
		default:
			seen[o.String()] = o
		}
	}
	return problems
}

func ours(o object) bool {
	return o.GroupVersionKind().Group == v1alpha1.Group
}

func describe(o object) string {
	return o.GetKind() + " " + path.Join(o.GetNamespace(), o.GetName())
}

// without returns the objects that differ from all the others in type or name.
func without(objects []object, others ...object) []object {
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool {
		return slices.ContainsFunc(others, func(other object) bool {
			return o.GetAPIVersion() == other.GetAPIVersion() && describe(o) == describe(other)
		})
	})
}
