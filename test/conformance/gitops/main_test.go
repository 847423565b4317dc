//go:build conformance

package gitops

import (
	"context"
	"flag"
	"log"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/standin/provider"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

const (
	// startTimeout allows for compiling the function with a cold cache.
	startTimeout = 10 * time.Minute
	// parallelTests lets all of an engine's scenarios run at once. They mostly wait.
	parallelTests = "20"
)

// Every test shares this platform, which the first to call needPlatform starts.
var (
	hub       *controlplane.ControlPlane
	spoke     *controlplane.Cluster
	providers *provider.Providers
	gitServer *engines.GitServer
	services  *engines.Services

	starting             sync.Once
	errIsolate, errStart error
)

func TestMain(m *testing.M) {
	errIsolate = controlplane.Isolate(context.Background())
	if err := flag.Set("test.parallel", parallelTests); err != nil {
		log.Fatal(err)
	}
	ctrllog.SetLogger(logr.Discard())
	code := m.Run()
	stopPlatform(code != 0)
	os.Exit(code)
}

func needPlatform(t *testing.T) {
	t.Helper()
	if errIsolate != nil {
		testenv.Missing(t, "a network namespace to run in ("+errIsolate.Error()+")", "use Linux, with user namespaces allowed")
	}
	testenv.RequireTools(t)
	options := controlplane.Options{
		Root:    testenv.Root(t),
		Schemas: upstream.Dir(t),
		// The pods that these make stay Pending, since there is no node.
		Controllers: []string{"deployment", "replicaset"},
		// A test edits a tenant far faster than a team does, and would trip the default of 100.
		CrossplaneFlags: []string{"--circuit-breaker-burst=10000", "--max-concurrent-reconciles=5"},
	}
	starting.Do(func() { errStart = startPlatform(t.Context(), options) })
	must(t, errStart)
}

func startPlatform(ctx context.Context, options controlplane.Options) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if gitServer, err = engines.ServeGit(); err != nil {
		return err
	}
	services = engines.ServeServices()
	if hub, err = controlplane.Start(ctx, options); err != nil {
		return err
	}
	if spoke, err = hub.StartSpoke(ctx, "spoke"); err != nil {
		return err
	}
	// No tenant here has anything in AWS.
	if providers, err = provider.Start(ctx, hub.Config, standin.NewCloud(nil)); err != nil {
		return err
	}
	if err := providers.Connect(remoteCluster, spoke.Config); err != nil {
		return err
	}
	release, err := hub.Publish(ctx, "v0.1.0")
	if err != nil {
		return err
	}
	if err := hub.Install(ctx, release); err != nil {
		return err
	}
	for _, c := range []*controlplane.Cluster{hub.Cluster, spoke} {
		if err := applyFile(ctx, c, "testdata/clusters.yaml"); err != nil {
			return err
		}
	}
	return applyFile(ctx, hub.Cluster, "testdata/platform.yaml")
}

func applyFile(ctx context.Context, c *controlplane.Cluster, file string) error {
	objects, err := manifests.Read(file)
	if err != nil {
		return err
	}
	return controlplane.Poll(ctx, func() error { return c.Apply(ctx, objects...) })
}

func stopPlatform(keepLogs bool) {
	if gitServer != nil {
		gitServer.Stop()
		services.Stop()
	}
	if providers != nil {
		providers.Stop()
	}
	if hub == nil {
		return
	}
	hub.Stop(keepLogs)
	if keepLogs {
		log.Printf("The logs of the control plane and the engines are in %s.", hub.LogDir())
	}
}

// onlyIfFull skips a slow test, unless it runs under `make conformance FULL=1`.
func onlyIfFull(t *testing.T) {
	t.Helper()
	if os.Getenv("LEASEHOLD_FULL") == "" {
		t.Skip("This test is slow, so only FULL=1 runs it.")
	}
}
