// Package ciliumcrd finds the CRD of CiliumNetworkPolicy. It comes from Cilium's Go module, so that the CRD and the
// parser that tests use are of one release.
package ciliumcrd

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Module and Version name Cilium's release. test/tools/cilium/go.mod requires the same one, and holds its checksum.
const (
	Module  = "github.com/cilium/cilium"
	Version = "v1.19.11"
)

// Remedy says how to get the CRD.
const Remedy = "run `make cilium-crd`"

var moduleCache = sync.OnceValues(func() (string, error) {
	out, err := exec.CommandContext(context.Background(), "go", "env", "GOMODCACHE").Output()
	return strings.TrimSpace(string(out)), err
})

// File returns the CRD's path in Go's module cache. It downloads nothing.
func File() (string, error) {
	cache, err := moduleCache()
	if err != nil {
		return "", fmt.Errorf("cannot find Go's module cache: %w", err)
	}
	file := filepath.Join(cache, Module+"@"+Version, "pkg/k8s/apis/cilium.io/client/crds/v2/ciliumnetworkpolicies.yaml")
	if _, err := os.Stat(file); err != nil {
		return "", fmt.Errorf("cannot find Cilium's CRD; %s: %w", Remedy, err)
	}
	return file, nil
}
