package cli

import (
	"fmt"
	"os"

	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/state"
)

// readExport reads the export of a hub from a file, or from standard input.
func readExport(path string, s Streams) (*state.Export, error) {
	name, from := "standard input", s.In
	if path != load.Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the export: %w; write it with `kubectl get xtenants -o yaml`", err)
		}
		defer file.Close()
		name, from = path, file
	}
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
