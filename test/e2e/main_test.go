//go:build e2e

package e2e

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
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/standin/provider"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

const (
	firstVersion = "v0.1.0"
	// startTimeout allows for compiling the function with a cold cache.
	startTimeout = 10 * time.Minute
	// Tests mostly wait, so more can run at once than there are cores.
	parallelTests = "6"
)

var (
	hubAccount    = standin.Account{ID: "111122223333"}
	remoteAccount = standin.Account{ID: "444455556666"}
	hipaaAccount  = standin.Account{ID: "555566667777"}
	pciAccount    = standin.Account{ID: "777788889999"}
)

// The fixtures act on this platform. Most tests share one, which the first to call needPlatform
// starts. A test that calls ownPlatform has another in its place while it runs.
var (
	hub       *controlplane.ControlPlane
	spoke     *controlplane.Cluster
	installed *controlplane.Release
	providers *provider.Providers
	cloud     *standin.Cloud

	starting sync.Once
	errStart error
	private  bool
)

func TestMain(m *testing.M) {
	if err := controlplane.Isolate(context.Background()); err != nil {
		log.Printf("Crossplane's metrics and health ports will be open on every interface: %v", err)
	}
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
	if private {
		return
	}
	options := platformOptions(t)
	starting.Do(func() { errStart = startPlatform(t.Context(), options, publishCheckout) })
	must(t, errStart)
}

// ownPlatform starts a platform for one test alone, with the release that publish gives. The test
// must not be parallel: Go runs no other test at the same time as one that is not.
func ownPlatform(t *testing.T, publish publisher) {
	t.Helper()
	ownPlatformWith(t, platformOptions(t), publish)
}

func ownPlatformWith(t *testing.T, options controlplane.Options, publish publisher) {
	t.Helper()
	sharedHub, sharedSpoke, sharedRelease, sharedProviders, sharedCloud := hub, spoke, installed, providers, cloud
	hub, providers, private = nil, nil, true
	t.Cleanup(func() {
		stopPlatform(t.Failed())
		hub, spoke, installed, providers, cloud = sharedHub, sharedSpoke, sharedRelease, sharedProviders, sharedCloud
		private = false
	})
	must(t, startPlatform(t.Context(), options, publish))
}

func platformOptions(t *testing.T) controlplane.Options {
	t.Helper()
	return controlplane.Options{
		Root:    testenv.Root(t),
		Schemas: upstream.Dir(t),
		// A test edits a tenant far faster than a team does, and would trip the default of 100.
		CrossplaneFlags: []string{"--circuit-breaker-burst=1000"},
	}
}

// A publisher puts a release in the hub's registry.
type publisher func(context.Context) (*controlplane.Release, error)

func publishCheckout(ctx context.Context) (*controlplane.Release, error) {
	return hub.Publish(ctx, firstVersion)
}

func startPlatform(ctx context.Context, options controlplane.Options, publish publisher) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	cloud = standin.NewCloud(map[string]standin.Account{
		"data": hubAccount, "identity": hubAccount, "cluster": hubAccount, "teardown": hubAccount,
		"remote-data": remoteAccount, "remote-identity": remoteAccount, "remote-cluster": remoteAccount, "remote-teardown": remoteAccount,
		"hipaa-data": hipaaAccount, "hipaa-identity": hipaaAccount, "hipaa-cluster": hipaaAccount,
		"health-provision": remoteAccount, "health-data": remoteAccount, "health-identity": remoteAccount, "health-teardown": remoteAccount,
		"pci-data": pciAccount, "pci-identity": pciAccount, "pci-cluster": pciAccount,
	})
	if hub, err = controlplane.Start(ctx, options); err != nil {
		return err
	}
	if spoke, err = hub.StartSpoke(ctx, "spoke"); err != nil {
		return err
	}
	if providers, err = provider.Start(ctx, hub.Config, cloud); err != nil {
		return err
	}
	if installed, err = publish(ctx); err != nil {
		return err
	}
	if err := hub.Install(ctx, installed); err != nil {
		return err
	}
	records, err := manifests.Read("testdata/hub.yaml")
	if err != nil {
		return err
	}
	if err := controlplane.Poll(ctx, func() error { return hub.Apply(ctx, records...) }); err != nil {
		return err
	}
	return hub.WaitFor(ctx, record("TenantCluster", "hub"), "Ready")
}

func stopPlatform(keepLogs bool) {
	if providers != nil {
		providers.Stop()
	}
	if hub == nil {
		return
	}
	hub.Stop(keepLogs)
	if keepLogs {
		log.Printf("The control plane's logs are in %s.", hub.LogDir())
	}
}

// onlyIfFull skips a slow test, unless it runs under `make e2e FULL=1`.
func onlyIfFull(t *testing.T) {
	t.Helper()
	if os.Getenv("LEASEHOLD_FULL") == "" {
		t.Skip("This test is slow, so only FULL=1 runs it.")
	}
}
