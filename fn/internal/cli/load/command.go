package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"leasehold.dev/leasehold/fn/internal/cli/git"
)

// runBuild runs the --build command in a folder on disk, and returns what it prints. The place names that folder.
func (o Options) runBuild(ctx context.Context, r reader, folder string, at place) *unit {
	cmd := exec.CommandContext(ctx, "sh", "-c", o.Build) //nolint:gosec // The user gives the command.
	cmd.Dir = folder
	resume := r.progress.Pause()
	out, err := cmd.Output()
	resume()
	if err != nil {
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
			err = fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(string(exit.Stderr)), " "))
		}
		return failedBuild(r, at, fmt.Sprintf("the --build command failed in this folder: %v; it must print the objects and exit with 0", err))
	}
	output := file{
		name: r.prefix + "<build>",
		open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(out)), nil },
		template: func(text []byte) string {
			if path := helmTemplate(folder, text); path != "" {
				return r.prefix + at.join(path).name
			}
			return ""
		},
	}
	return &unit{Tree: output.read(ourKinds)}
}

func failedBuild(r reader, at place, message string) *unit {
	return &unit{Tree: Tree{Problems: []Problem{{File: r.prefix + at.name, Message: message}}}}
}

// runBuildAt runs the --build command in a temporary copy of a commit.
func (o Options) runBuildAt(ctx context.Context, r reader, commit *git.Snapshot, location git.Location, at place) *unit {
	top, err := os.MkdirTemp("", "leasehold-build-")
	if err == nil {
		defer os.RemoveAll(top)
		err = commit.Export(ctx, location.Top, top)
	}
	if err != nil {
		return failedBuild(r, at, fmt.Sprintf("cannot copy the commit for the --build command: %v", err))
	}
	return o.runBuild(ctx, r, filepath.Join(top, location.Within), at)
}

var helmSource = regexp.MustCompile(`(?m)^# Source: (\S.*?)\s*$`)

// helmTemplate returns the file below a folder that Helm says a document came from, or nothing if it cannot be found.
// Helm starts the path with the chart's name, which need not be its folder's.
func helmTemplate(folder string, text []byte) string {
	comment := helmSource.FindSubmatch(text)
	if comment == nil {
		return ""
	}
	path := string(comment[1])
	_, inChart, _ := strings.Cut(path, "/")
	for _, pattern := range []string{path, inChart, "*/" + path, "*/" + inChart} {
		if found, _ := fs.Glob(os.DirFS(folder), pattern); len(found) == 1 { // A bad pattern finds nothing.
			return found[0]
		}
	}
	return ""
}
