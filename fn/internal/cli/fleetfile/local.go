package fleetfile

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// ServedFrom narrows a fleet's clusters to those that the Crossplane on one of them serves, and marks that one local.
// If it is the file's only local cluster, that is all of them. Otherwise it is that one alone, because the file does
// not say which Crossplane serves a remote cluster, and two must never serve one.
func ServedFrom(name string, clusters []*load.Object) ([]*load.Object, error) {
	var names []string
	var locals []*load.Object
	var hub *load.Object
	for _, c := range clusters {
		names = append(names, c.Name)
		if specOf(c)["local"] == true {
			locals = append(locals, c)
		}
		if c.Name == name {
			hub = c
		}
	}
	if hub == nil {
		return nil, fmt.Errorf("--local %q is not the name of a cluster with the key %q; use %s", name, section, problem.Or(names))
	}
	if slices.Equal(locals, []*load.Object{hub}) {
		return clusters, nil
	}
	if len(locals) == 1 && isRemote(hub) {
		return nil, fmt.Errorf("--local %q is a remote cluster of %s, and two Crossplanes must never serve one; use --local %[2]s, "+
			"or give it local: true in place of providerConfigs.kubernetes", name, locals[0].Name)
	}
	// A name that is there twice keeps both records, so that the repeat is reported.
	served := slices.DeleteFunc(slices.Clone(clusters), func(c *load.Object) bool { return c.Name != name })
	for _, c := range served {
		specOf(c)["local"] = true
	}
	return served, nil
}

func specOf(cluster *load.Object) map[string]any {
	spec, _ := cluster.Value()["spec"].(map[string]any)
	return spec
}

func isRemote(cluster *load.Object) bool {
	config, _, _ := unstructured.NestedString(specOf(cluster), "providerConfigs", "kubernetes")
	return config != ""
}
