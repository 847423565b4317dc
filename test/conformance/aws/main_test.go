//go:build conformance

package aws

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

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/emulator"
	"leasehold.dev/leasehold/test/conformance/platform"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

const (
	// startTimeout allows for compiling the function with a cold cache.
	startTimeout = 10 * time.Minute
	// parallelTests lets every scenario run at once. Much of a scenario's time is spent waiting for its turn in Crossplane.
	parallelTests = "500"
)

var (
	// lab is the one platform that every scenario shares.
	lab *platform.Platform
	// hubCluster is the local cluster, which takes standard and elevated tenants.
	hubCluster *platform.Cluster

	starting, registering sync.Once
	errLab, errHub        error
	// scenarios counts the scenarios that have not ended.
	scenarios sync.WaitGroup
)

func TestMain(m *testing.M) {
	errIsolate = controlplane.Isolate(context.Background())
	if err := flag.Set("test.parallel", parallelTests); err != nil {
		log.Fatal(err)
	}
	ctrllog.SetLogger(logr.Discard())
	code := m.Run()
	if lab != nil {
		lab.Stop(code != 0)
		if code != 0 {
			log.Printf("The logs, with every operation and every call to AWS, are in %s.", lab.Hub.LogDir())
		}
	}
	os.Exit(code)
}

// errIsolate says why the tests are still on the machine's network. They then do not run, so that no mistake can reach AWS.
var errIsolate error

// scenario begins a top-level test: it runs beside the others, on the shared platform.
func scenario(t *testing.T) {
	t.Helper()
	scenarios.Add(1)
	t.Cleanup(scenarios.Done)
	t.Parallel()
	needPlatform(t)
}

// afterScenarios begins a top-level test that judges the whole run. It returns once every scenario has ended.
func afterScenarios(t *testing.T) {
	t.Helper()
	t.Parallel()
	scenarios.Wait()
	needPlatform(t)
}

func needPlatform(t *testing.T) {
	t.Helper()
	needEmptyPlatform(t)
	registering.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), startTimeout)
		defer cancel()
		hubCluster, errHub = lab.AddCluster(ctx, platform.ClusterOptions{Name: "hub", Region: "us-east-1", Local: true})
	})
	must(t, errHub)
}

// needEmptyPlatform starts the platform. It has no TenantCluster until the first scenario begins, which is after every test that is not parallel.
func needEmptyPlatform(t *testing.T) {
	t.Helper()
	if errIsolate != nil {
		testenv.Missing(t, "a network namespace to run in ("+errIsolate.Error()+")", "use Linux, with user namespaces allowed")
	}
	options := platform.Options{ControlPlane: controlplane.Options{
		Root:    testenv.Root(t),
		Schemas: upstream.Dir(t),
		// A test edits a tenant far faster than a team does, and would trip the default of 100.
		CrossplaneFlags:   []string{"--circuit-breaker-burst=10000", "--max-concurrent-reconciles=5"},
		OnFunctionRequest: noteRequest,
	}}
	starting.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), startTimeout)
		defer cancel()
		lab, errLab = platform.Start(ctx, options)
	})
	must(t, errLab)
}

// newCluster adds a remote cluster in an account of its own, for a scenario that changes its record. Each costs up to five more provider processes.
func newCluster(t *testing.T, options platform.ClusterOptions) *platform.Cluster {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience())
	defer cancel()
	c, err := lab.AddCluster(ctx, options)
	must(t, err)
	return c
}

// dedicatedClusters are shared by the tenants of their tiers. Between them they also bring in GovCloud and IRSA.
var dedicatedClusters = map[v1alpha1.ComplianceTier]func() (*platform.Cluster, error){
	v1alpha1.TierHIPAA: dedicatedCluster(v1alpha1.TierHIPAA, "us-gov-west-1", v1alpha1.PodIdentity),
	v1alpha1.TierPCI:   dedicatedCluster(v1alpha1.TierPCI, "eu-west-1", v1alpha1.IRSA),
}

func dedicatedCluster(tier v1alpha1.ComplianceTier, region string, identity v1alpha1.Identity) func() (*platform.Cluster, error) {
	return sync.OnceValues(func() (*platform.Cluster, error) {
		ctx, cancel := context.WithTimeout(context.Background(), patience())
		defer cancel()
		return lab.AddCluster(ctx, platform.ClusterOptions{Name: string(tier), Region: region, Edit: func(spec *v1alpha1.TenantClusterSpec, _ emulator.Cluster) {
			spec.DedicatedTo, spec.Identity = &v1alpha1.Dedication{ComplianceTier: tier}, identity
		}})
	})
}

// clusterFor returns the shared cluster that takes tenants of a tier.
func clusterFor(t *testing.T, tier v1alpha1.ComplianceTier) *platform.Cluster {
	t.Helper()
	dedicated, ok := dedicatedClusters[tier]
	if !ok {
		return hubCluster
	}
	c, err := dedicated()
	must(t, err)
	return c
}

func full() bool { return os.Getenv("LEASEHOLD_FULL") != "" }

// onlyIfFull skips a slow test, unless it runs under `make conformance FULL=1`.
func onlyIfFull(t *testing.T) {
	t.Helper()
	if !full() {
		t.Skip("This test is slow, so only FULL=1 runs it.")
	}
}
