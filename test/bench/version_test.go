//go:build bench

package bench

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"

	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/testenv"
)

// A version is the checkout or the first release, which the benchmarks compare.
type version struct {
	name string
	// commit is empty for the checkout.
	commit string
}

var (
	checkout     = version{name: "Leasehold"}
	firstRelease = version{name: "Release 449f3bc", commit: "449f3bc"}
)

func (v version) sources(t *testing.T) string {
	t.Helper()
	if v == checkout {
		return testenv.Root(t)
	}
	return filepath.Join(testenv.Root(t), ".cache", "releases", v.commit)
}

func (v version) publish(ctx context.Context, t *testing.T, cp *controlplane.ControlPlane) *controlplane.Release {
	t.Helper()
	if v == checkout {
		return must(cp.Publish(ctx, "v0.1.0"))(t)
	}
	return must(cp.PublishFrom(ctx, v.sources(t), "v0.1.0"))(t)
}

// cli builds the version's CLI with its own Makefile, and returns its path.
func (v version) cli(t *testing.T) string {
	t.Helper()
	testenv.Output(t, exec.CommandContext(t.Context(), "make", "-C", v.sources(t), "bin/leasehold"))
	return filepath.Join(v.sources(t), "bin", "leasehold")
}
