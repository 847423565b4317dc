package cli

import (
	"fmt"
	"io"
	"os"

	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/state"
)

// open opens a file or standard input, and returns the name that messages give it.
func (s Streams) open(path string) (name string, from io.ReadCloser, err error) {
	if path == load.Stdin {
		return "standard input", io.NopCloser(s.In), nil
	}
	from, err = os.Open(path)
	return path, from, err
}

// readExport reads the export of a hub from a file, or from standard input.
func readExport(path string, s Streams) (*state.Export, error) {
	name, from, err := s.open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the export: %w; write it with `kubectl get xtenants -o yaml`", err)
	}
	defer from.Close()
	export, err := state.Read(from)
	if err != nil {
		return nil, fmt.Errorf("%s is not an export of a hub: %w", name, err)
	}
	return export, nil
}

// exportFor reads the export that --state names, for paths that hold some hubs. It returns nil if there is none.
func exportFor(path string, hubs int, s Streams) (*state.Export, error) {
	if path == "" {
		return nil, nil
	}
	if hubs > 1 {
		return nil, fmt.Errorf("--state describes one hub, and these paths hold %d; add --hub with the one that it was exported from", hubs)
	}
	return readExport(path, s)
}
