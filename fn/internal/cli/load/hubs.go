package load

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// hubs divides a tree among the hubs that its overlays are for. Two roots are rivals if one hub cannot take both.
// Each rival is named by the part of its path that sets it apart, such as "prod", and rivals of one name share a hub.
type hubs struct {
	// names is sorted. A tree without rivals has one hub, whose name is empty.
	names []string
	// ofRival maps the key of each rival to its hub.
	ofRival map[string]string
	// roots has the key of every root.
	roots map[string]bool
}

// findHubs returns the hubs of all sides together, so that a change which adds or removes an overlay is compared hub by hub.
func findHubs(sides ...*layout) hubs {
	h := hubs{ofRival: map[string]string{}, roots: map[string]bool{}}
	for _, l := range sides {
		for _, u := range l.units {
			h.roots[u.at.key] = u.isRoot
		}
	}
	for _, group := range rivalGroups(sides...) {
		for i, name := range distinguish(group) {
			h.ofRival[group[i]] = name
		}
	}
	h.names = slices.Compact(slices.Sorted(maps.Values(h.ofRival)))
	if len(h.names) == 0 {
		h.names = []string{""}
	}
	return h
}

// only narrows the hubs to the one with a name. An empty name keeps all.
func (h hubs) only(name string) ([]string, error) {
	switch {
	case name == "":
		return h.names, nil
	case slices.Contains(h.names, name):
		return []string{name}, nil
	case h.names[0] == "":
		return nil, fmt.Errorf("cannot find the hub %q, because these paths are all for one hub; leave out --hub", name)
	}
	return nil, fmt.Errorf("cannot find the hub %q; use %s", name, problem.Or(h.names))
}

// rivalGroups returns the keys of the roots that are rivals, directly or through another.
func rivalGroups(sides ...*layout) [][]string {
	var groups [][]string
	for _, l := range sides {
		for _, pair := range l.rivals() {
			joined := pair[:]
			groups = slices.DeleteFunc(groups, func(group []string) bool {
				overlaps := slices.Contains(group, pair[0]) || slices.Contains(group, pair[1])
				if overlaps {
					joined = slices.Concat(joined, group)
				}
				return overlaps
			})
			groups = append(groups, slices.Compact(slices.Sorted(slices.Values(joined))))
		}
	}
	return groups
}

// rivals returns the pairs of roots that make the same tenant from one file, make one record in different ways, or
// have different local clusters. The same name in two files is more likely a mistake, and is left to be reported.
func (l *layout) rivals() (pairs [][2]string) {
	type yield struct {
		root   string
		object *Object
	}
	first := map[string]yield{}
	for _, u := range l.units {
		for _, o := range u.Objects {
			id := o.document.file + " " + o.String()
			if o.isLocalCluster() {
				id = "the local cluster"
			}
			earlier, seen := first[id]
			switch {
			case !u.isRoot:
			case !seen:
				first[id] = yield{root: u.at.key, object: o}
			case earlier.root != u.at.key && !o.repeatsRecord(earlier.object):
				pairs = append(pairs, [2]string{earlier.root, u.at.key})
			}
		}
	}
	return pairs
}

func (o *Object) isLocalCluster() bool {
	if o.Kind != v1alpha1.KindTenantCluster {
		return false
	}
	spec, _ := o.Value()["spec"].(map[string]any)
	return spec["local"] == true
}

// repeatsRecord reports whether two objects are one record that two overlays include. An overlay's namespace and
// labels mean nothing to a record.
func (o *Object) repeatsRecord(other *Object) bool {
	annotations := func(o *Object) any {
		metadata, _ := o.Value()["metadata"].(map[string]any)
		return metadata["annotations"]
	}
	return !o.isTenant() && o.document == other.document && o.String() == other.String() &&
		reflect.DeepEqual(o.Value()["spec"], other.Value()["spec"]) && reflect.DeepEqual(annotations(o), annotations(other))
}

// distinguish returns each path without the folders that all of them start or end with.
func distinguish(paths []string) []string {
	parts := make([][]string, len(paths))
	for i, path := range paths {
		parts[i] = steps(path)
	}
	for range 2 {
		for !slices.ContainsFunc(parts, func(p []string) bool { return len(p) < 2 || p[0] != parts[0][0] }) {
			for i := range parts {
				parts[i] = parts[i][1:]
			}
		}
		for _, p := range parts {
			slices.Reverse(p)
		}
	}
	names := make([]string, len(paths))
	for i, p := range parts {
		names[i] = cmp.Or(strings.Join(p, "/"), ".")
	}
	return names
}

// takes reports whether a hub is given a unit. One that is no rival goes to the hubs that its folders are named
// after, or to all if there is none.
func (h hubs) takes(hub string, u *unit) bool {
	if own, isRival := h.ofRival[u.at.key]; isRival {
		return own == hub
	}
	path := u.folder().key
	if !u.isRoot && slices.ContainsFunc(u.Objects, (*Object).isLocalCluster) {
		path = strings.TrimSuffix(u.at.key, filepath.Ext(u.at.key))
	}
	isNamedAfter := func(hub string) bool {
		return strings.Contains("/"+filepath.ToSlash(h.withoutSharedStart(path))+"/", "/"+hub+"/")
	}
	return isNamedAfter(hub) || !slices.ContainsFunc(h.names, isNamedAfter)
}

// withoutSharedStart removes the folders that hold every rival too, whose names say nothing about a hub.
func (h hubs) withoutSharedStart(path string) string {
	parts := steps(path)
	shared := len(parts)
	for key := range h.ofRival {
		rival := steps(key)
		n := 0
		for n < shared && n < len(rival) && rival[n] == parts[n] {
			n++
		}
		shared = n
	}
	return strings.Join(parts[shared:], "/")
}

// unitsOf returns the units of one side that a hub is given.
func (h hubs) unitsOf(hub string, l *layout) []*unit {
	return slices.DeleteFunc(slices.Clone(l.units), func(u *unit) bool { return !h.takes(hub, u) })
}

// tree returns what one side gives to a hub.
func (h hubs) tree(hub string, l *layout) Tree {
	tree := Tree{Hub: hub}
	tree.join(l.Tree)
	records := map[string]*Object{}
	for _, u := range h.unitsOf(hub, l) {
		part := u.Tree
		part.Objects = slices.DeleteFunc(slices.Clone(u.Objects), func(o *Object) bool {
			earlier := records[o.String()]
			return earlier != nil && o.repeatsRecord(earlier)
		})
		for _, o := range part.Objects {
			records[o.String()] = o
		}
		tree.join(part)
	}
	tree.Problems, tree.Warnings = Sorted(tree.Problems), Sorted(tree.Warnings)
	return tree
}
