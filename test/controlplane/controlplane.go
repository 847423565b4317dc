// Package controlplane runs real Kubernetes API servers, Crossplane and an OCI
// registry as local processes, with no Docker. Package test/conformance/node can add a node.
package controlplane

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-containerregistry/pkg/registry"
)

// Options say where a control plane finds its inputs.
type Options struct {
	// Root is the top of the checkout, where `make tools` has run.
	Root string
	// Schemas is the folder of upstream schemas.
	Schemas string
	// CrossplaneFlags are added to `crossplane core start`.
	CrossplaneFlags []string
	// DefaultGC leaves Crossplane's garbage collector as it is in its pod, for a test that measures its memory.
	DefaultGC bool
	// OnFunctionRequest, if set, is called with each request that Crossplane sends to the function.
	// Calls may be concurrent, and must not change the request.
	OnFunctionRequest func(*fnv1.RunFunctionRequest)
	// RunsPods prepares the hub for a node, which the caller must add before it calls Install. The controllers of
	// Deployments and Jobs run, and Crossplane's own package runtime runs the function as pods.
	// OnFunctionRequest, KillFunction and RestartFunction are then of no use.
	RunsPods bool
	// Controllers names more of kube-controller-manager's controllers, which run on the hub and on each spoke.
	Controllers []string
}

// A ControlPlane is a hub cluster that runs Crossplane.
type ControlPlane struct {
	*Cluster

	options    Options
	host       *host
	registry   *httptest.Server
	metricsURL string
	crossplane *process
	function   *function
	proxies    []*proxy
	// spokes holds the names of the other clusters, and hubs counts the hubs that have been started.
	spokes []string
	hubs   int
}

// Start brings up the hub with the upstream CRDs, Crossplane and an empty
// registry. If it fails, its error names the folder that holds the logs.
func Start(ctx context.Context, options Options) (*ControlPlane, error) {
	h, err := newHost()
	if err != nil {
		return nil, err
	}
	cp := &ControlPlane{
		options:  options,
		host:     h,
		registry: httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0)))),
	}
	if err := cp.start(ctx); err != nil {
		cp.Stop(true)
		return nil, fmt.Errorf("cannot start the control plane (logs are in %s): %w", cp.LogDir(), err)
	}
	return cp, nil
}

func (cp *ControlPlane) start(ctx context.Context) error {
	name := "hub"
	cp.hubs++
	if cp.hubs > 1 {
		name += strconv.Itoa(cp.hubs)
	}
	controllers := cp.options.Controllers
	if cp.options.RunsPods {
		controllers = slices.Concat(controllers, podControllers)
	}
	var err error
	cp.Cluster, err = startCluster(ctx, cp.host, name, controllers...)
	if err != nil {
		return err
	}
	providers, err := providerCRDs(cp.options.Schemas)
	if err != nil {
		return err
	}
	addOns, err := addOnCRDs(cp.options.Schemas)
	if err != nil {
		return err
	}
	if err := cp.installCRDs(ctx, append(addOns, providers...)); err != nil {
		return err
	}
	return cp.startCrossplane(ctx, providers)
}

// ReplaceHub stops the hub for good, with its Crossplane and its function, and starts an empty one
// that has nothing of Leasehold's. The spokes and the registry stay as they are.
func (cp *ControlPlane) ReplaceHub(ctx context.Context) error {
	cp.host.stopAllBut(cp.spokes)
	cp.function = nil
	return cp.start(ctx)
}

// StartSpoke brings up another cluster, which has the add-ons' CRDs and nothing
// of Crossplane's or Leasehold's. It stops with the hub.
func (cp *ControlPlane) StartSpoke(ctx context.Context, name string) (*Cluster, error) {
	cp.spokes = append(cp.spokes, name)
	spoke, err := startCluster(ctx, cp.host, name, cp.options.Controllers...)
	if err != nil {
		return nil, err
	}
	addOns, err := addOnCRDs(cp.options.Schemas)
	if err != nil {
		return nil, err
	}
	return spoke, spoke.installCRDs(ctx, addOns)
}

// ProcessIDs returns the IDs of Crossplane's process and the function's.
func (cp *ControlPlane) ProcessIDs() (crossplane, function int) {
	return cp.crossplane.cmd.Process.Pid, cp.function.process.cmd.Process.Pid
}

// LogDir returns the folder with one log for each process.
func (cp *ControlPlane) LogDir() string {
	return cp.host.logDir()
}

// Stop ends every process and removes what they wrote. It keeps the logs if keepLogs is true.
func (cp *ControlPlane) Stop(keepLogs bool) {
	cp.host.stopAllBut(nil)
	for _, p := range cp.proxies {
		p.stop()
	}
	cp.registry.Close()
	remove := cp.host.dir
	if keepLogs {
		remove = cp.host.path()
	}
	if err := os.RemoveAll(remove); err != nil {
		log.Printf("cannot remove %s: %v", remove, err)
	}
}

func (cp *ControlPlane) inCheckout(elements ...string) string {
	return filepath.Join(append([]string{cp.options.Root}, elements...)...)
}
