package load

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"leasehold.dev/leasehold/fn/internal/cli/progress"
	"leasehold.dev/leasehold/fn/internal/cli/source"
)

// A reader reads the disk or one commit.
type reader struct {
	files source.FS
	// prefix starts the name of each file, such as "main:".
	prefix  string
	exclude []string
	// memo holds files and builds that have been read. The commits of a history share one.
	memo     *sync.Map
	progress *progress.Line
}

func newReader(files source.FS, exclude []string) reader {
	return reader{files: files, exclude: exclude, memo: &sync.Map{}}
}

// A place is a file or folder, with the names that it has for different uses.
type place struct {
	// path finds it in the reader's files.
	path string
	// name is what messages call it.
	name string
	// key is the path by which the user would give it. It is the same on both sides of a plan.
	key string
	// given is the key of the path that the user gave, and that led to it.
	given string
}

// givenPlaces returns the places of paths on disk.
func givenPlaces(paths []string) []place {
	places := make([]place, len(paths))
	for i, path := range paths {
		places[i] = place{path: path, name: path, key: filepath.Clean(path), given: filepath.Clean(path)}
	}
	return places
}

func (p place) join(step string) place {
	return place{path: filepath.Join(p.path, step), name: filepath.Join(p.name, step), key: filepath.Join(p.key, step), given: p.given}
}

// to returns the place of another path. Both paths must be absolute.
func (p place) to(path string) place {
	step, err := filepath.Rel(p.path, path)
	if err != nil {
		return place{path: path, name: path, key: path, given: p.given}
	}
	return p.join(step)
}

// below returns the folder and file names that lead to the place from the given path.
func (p place) below() []string {
	below, _ := filepath.Rel(p.given, p.key) // A place that is not below it has no steps.
	return steps(below)
}

func steps(path string) []string {
	return slices.DeleteFunc(strings.Split(filepath.ToSlash(path), "/"), func(step string) bool { return step == "" || step == "." })
}

// excludes reports whether a pattern matches a place or a folder above it. As in .gitignore, a pattern with no
// slash matches a name at any depth. Any other starts at the working folder or at the given path.
func (r reader) excludes(p place) bool {
	return slices.ContainsFunc(r.exclude, func(pattern string) bool {
		matches := func(pattern string, path []string) bool {
			return doublestar.MatchUnvalidated(pattern+"/**", strings.Join(path, "/"))
		}
		clean := strings.Join(steps(pattern), "/")
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			return matches("**/"+clean, p.below()) || matches(clean, steps(p.key)) || matches(clean, []string{filepath.Base(p.key)})
		}
		return matches(clean, steps(p.key)) || matches(clean, p.below())
	})
}

func (r reader) file(at place, info source.Info) file {
	at.path = info.Path
	return file{name: r.prefix + at.name, at: at, id: info.ID, open: func() (io.ReadCloser, error) { return r.files.Open(info) }}
}

// fileInFolder returns a file that the user did not name.
func (r reader) fileInFolder(at place, info source.Info) file {
	f := r.file(at, info)
	f.inFolder, f.size = true, info.Size
	return f
}

// read returns a file's objects and problems. A file that is the same in many commits is read once.
func (r reader) read(f file) Tree {
	if f.at.path == "" {
		return f.read(ourKinds)
	}
	type key struct {
		path, id         string
		inFolder, listed bool
	}
	return remember(r.memo, key{path: f.at.path, id: f.id, inFolder: f.inFolder, listed: f.listed && hasUpperCaseExtension(f.name)}, func() Tree { return f.read(ourKinds) })
}

func remember[T any](memo *sync.Map, key any, compute func() T) T {
	stored, _ := memo.LoadOrStore(key, sync.OnceValue(compute))
	value, _ := stored.(func() T)
	return value()
}
