package load

import (
	"io"
	"path/filepath"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/kustomize"
	"leasehold.dev/leasehold/fn/internal/cli/parallel"
	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/cli/source"
)

// A layout is one side of a tree, before it is divided among hubs.
type layout struct {
	units []*unit
	// Tree holds what concerns every hub.
	Tree
	// kustomizations has the key of each folder with a kustomization.
	kustomizations map[string]bool
	// includedBy maps the key of each folder or file that a root takes objects from to the keys of those roots.
	includedBy map[string][]string
	// blindSpots has, by a stable name, what can change a cluster in ways that a plan cannot follow.
	blindSpots map[string]blindSpot
	// submodules lists those whose files are not at hand.
	submodules []place
	// reached lists the real paths of everything that the objects were read from.
	reached []string
	// ours lists the keys of the files that may hold Leasehold objects, and foreign has the other files by key.
	ours    []string
	foreign map[string]file
	// builtNothing is true if the --build command printed no Leasehold object.
	builtNothing bool
}

// A unit is the smallest thing that is applied by itself: a root kustomization, a file, or a stream.
type unit struct {
	Tree
	// at is the folder of a root, or a file. A stream has none.
	at     place
	isRoot bool
}

// folder returns the folder that a GitOps engine must sync to apply the unit.
func (u *unit) folder() place {
	if u.isRoot {
		return u.at
	}
	return u.at.join("..")
}

// A scanned kustomization is one that lies in the given paths.
type scanned struct {
	*kustomize.Graph
	at place
	// isRoot is true if no other includes it.
	isRoot bool
	// sources has the objects and problems of each of its resource files.
	sources map[string]Tree
}

// layout reads the given paths. It builds each root kustomization, and reads the files that none covers.
func (r reader) layout(given []place, stdin io.Reader) *layout {
	r.progress.Begin("finding files")
	found := r.find(given, stdin)
	l := &layout{kustomizations: map[string]bool{}, includedBy: map[string][]string{}, blindSpots: map[string]blindSpot{}, foreign: map[string]file{}, submodules: found.submodules}
	trees := progress.Map(r.progress, "reading files", found.files, r.read)
	all := r.scan(found.kustomizations)
	covered := map[string]bool{}
	for _, k := range all {
		l.kustomizations[k.at.key] = true
		for _, path := range k.Inputs {
			covered[path] = true
		}
	}
	var syncers []syncer
	for i, f := range found.files {
		syncers = append(syncers, trees[i].syncers...)
		if trees[i].isEmpty() {
			l.foreign[f.at.key] = f
			continue
		}
		l.ours = append(l.ours, f.at.key)
		if !covered[f.at.path] {
			l.addFile(f, trees[i], all)
		}
	}
	for _, k := range all {
		if k.isRoot && !k.Component {
			l.addRoot(r, k, found.files, trees)
		}
	}
	for path := range found.seen {
		l.reached = append(l.reached, path)
	}
	l.watchSyncers(syncers)
	l.watchIgnoreFiles(r, found.ignoreFiles)
	l.watchFoldersAbove(r, given, found.seen)
	return l
}

// scan follows each kustomization's references, and marks the roots.
func (r reader) scan(folders []place) []*scanned {
	all := parallel.Map(folders, func(at place) *scanned {
		k := &scanned{Graph: kustomize.Scan(r.files, at.path), at: at, sources: map[string]Tree{}}
		for _, path := range k.Resources {
			if info, err := r.files.Stat(path); err == nil {
				f := r.fileInFolder(at.to(path), info)
				f.listed = true
				k.sources[path] = r.read(f)
			}
		}
		return k
	})
	for _, k := range all {
		// Kustomizations that include each other are roots, so that their build reports the cycle.
		k.isRoot = !slices.ContainsFunc(all, func(other *scanned) bool {
			return slices.Contains(other.Included, k.Folder) && !slices.Contains(k.Included, other.Folder)
		})
	}
	return all
}

// addFile adds a file that no kustomization refers to. If its folder's kustomization omits it, it counts as absent.
func (l *layout) addFile(f file, tree Tree, all []*scanned) {
	if f.stream {
		l.units = append(l.units, &unit{Tree: tree})
		return
	}
	k := nearestAbove(f.at.path, all)
	if k == nil || !k.omits(f, tree) {
		l.units = append(l.units, &unit{Tree: tree, at: f.at})
		return
	}
	l.Warnings = append(l.Warnings, absent(tree, f.name, k.at.to(k.File).name+" does not list this file, so it is not applied and counts as absent; "+
		"list it there, give its folder a kustomization of its own, or leave it out with --exclude")...)
}

// absent returns a warning for each object of a tree that does not count, or for its file if it has none.
func absent(tree Tree, file, message string) []Problem {
	if len(tree.Objects) == 0 {
		return []Problem{{File: file, Message: message}}
	}
	warnings := make([]Problem, len(tree.Objects))
	for i, o := range tree.Objects {
		warnings[i] = o.Problem("", message)
	}
	return warnings
}

func nearestAbove(path string, all []*scanned) (nearest *scanned) {
	for _, k := range all {
		if source.Holds(k.Folder, path) && (nearest == nil || len(k.Folder) > len(nearest.Folder)) {
			nearest = k
		}
	}
	return nearest
}

// omits reports whether a file that the kustomization does not list is its business. One in a deeper folder
// may be synced apart, so it only is if the kustomization has other claims, or other records.
func (k *scanned) omits(f file, tree Tree) bool {
	if filepath.Dir(f.at.path) == k.Folder {
		return true
	}
	has := map[bool]bool{}
	for _, listed := range k.sources {
		for _, o := range listed.Objects {
			has[o.isTenant()] = true
		}
	}
	return len(tree.Objects) > 0 && !slices.ContainsFunc(tree.Objects, func(o *Object) bool { return !has[o.isTenant()] })
}

func (o *Object) isTenant() bool {
	return o.Kind == v1alpha1.KindTenant || o.Kind == v1alpha1.KindXTenant
}

// addRoot adds what a root kustomization yields.
func (l *layout) addRoot(r reader, k *scanned, files []file, trees []Tree) {
	for _, path := range k.Submodules {
		if at := k.at.to(path); !r.excludes(at) {
			l.submodules = append(l.submodules, at)
		}
	}
	for _, path := range slices.Concat(k.Included, k.Resources) {
		key := k.at.to(path).key
		l.includedBy[key] = append(l.includedBy[key], k.at.key)
	}
	ours := k.reachesOurs(r)
	covers := slices.Clone(k.Inputs)
	for i, f := range files {
		if source.Holds(k.Folder, f.at.path) {
			// A mistyped reference may be all that keeps it from the files beside it.
			ours = ours || k.Broken && filepath.Dir(f.at.path) == k.Folder && !trees[i].isEmpty()
			covers = append(covers, f.at.path)
		}
	}
	if len(k.Needs) > 0 {
		l.watchUnbuilt(r, k, covers, ours)
	}
	if ours {
		l.units = append(l.units, &unit{Tree: r.build(k), at: k.at, isRoot: true})
		l.reached = append(l.reached, k.Inputs...)
	}
}

// reachesOurs reports whether a resource or a patch of the kustomization is, or may be, a Leasehold object.
func (k *scanned) reachesOurs(r reader) bool {
	for _, tree := range k.sources {
		if !tree.isEmpty() {
			return true
		}
	}
	return len(k.Needs) > 0 && slices.ContainsFunc(k.Inputs, func(path string) bool {
		info, err := r.files.Stat(path)
		return err == nil && info.Mode.IsRegular() && r.fileInFolder(place{}, info).mayHold(group+"/v")
	})
}
