// Package fleetfile makes TenantClusters from a list of clusters that other
// tools read too.
package fleetfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// section is the key under which a record holds what only Leasehold reads.
const section = "leasehold"

// sharedFields are the fields that other tools read too. They are at the top of a record, beside its name.
var sharedFields = []string{"zone", "roles", "aliases"}

// Clusters returns a TenantCluster for each record that has a leasehold section.
// A cluster's problems are placed at the lines of its record.
func Clusters(file load.Tree) load.Tree {
	var clusters load.Tree
	var used []string
	for _, document := range file.Objects {
		items, _ := document.Value()["clusters"].([]any)
		for i, item := range items {
			fields, _ := item.(map[string]any)
			r := record{path: fmt.Sprintf("clusters[%d]", i), fields: fields}
			if _, ours := fields[section]; !ours {
				clusters.Problems = append(clusters.Problems, document.Problems(r.misspeltSection())...)
				continue
			}
			cluster, problems := r.cluster()
			clusters.Objects = append(clusters.Objects, document.Derive(cluster, r.source))
			clusters.Problems = append(clusters.Problems, document.Problems(problems)...)
			used = append(used, r.usedPaths()...)
		}
	}
	for _, p := range file.Problems {
		if p.Field == "" || p.Field == "clusters" || slices.ContainsFunc(used, func(path string) bool { return strings.HasPrefix(p.Field+".", path) }) {
			clusters.Problems = append(clusters.Problems, p)
		}
	}
	return clusters
}

// A record is one item of the file's clusters.
type record struct {
	path   string
	fields map[string]any
}

func (r record) cluster() (map[string]any, problem.List) {
	var problems problem.List
	ours, isMapping := r.fields[section].(map[string]any)
	if !isMapping && r.fields[section] != nil {
		problems.Add(r.path+"."+section, "must be a mapping of a TenantCluster's fields; write one, or remove the key if the cluster takes no tenants")
	}
	spec := map[string]any{}
	maps.Copy(spec, ours)
	for _, field := range sharedFields {
		if _, misplaced := ours[field]; misplaced {
			problems.Add(r.path+"."+section+"."+field, "is shared with other tools; move it to the top of the record")
		}
		if value := r.fields[field]; value != nil {
			spec[field] = value
		}
	}
	return map[string]any{
		"apiVersion": v1alpha1.APIVersion,
		"kind":       v1alpha1.KindTenantCluster,
		"metadata":   map[string]any{"name": r.fields["name"]},
		"spec":       spec,
	}, problems
}

// misspeltSection refuses a key that is nearly "leasehold", which would drop the cluster in silence.
func (r record) misspeltSection() problem.List {
	var problems problem.List
	for key := range r.fields {
		if load.Near(key, section) {
			problems.Add(r.path+"."+key, "would be skipped as another tool's; write %q", section)
		}
	}
	return problems.Sorted()
}

// source returns the path in the file that a TenantCluster's field came from.
func (r record) source(field string) string {
	rest, inSpec := strings.CutPrefix(field, "spec")
	switch {
	case !inSpec:
		return r.path + ".name"
	case slices.ContainsFunc(sharedFields, func(shared string) bool { return rest == "."+shared || strings.HasPrefix(rest, "."+shared+"[") }):
		return r.path + rest
	default:
		return r.path + "." + section + rest
	}
}

// usedPaths returns the prefixes of the fields that we read. A problem in any other field is another tool's.
func (r record) usedPaths() []string {
	var paths []string
	for _, field := range append([]string{"name", section}, sharedFields...) {
		paths = append(paths, r.path+"."+field+".", r.path+"."+field+"[")
	}
	return paths
}
