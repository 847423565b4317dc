//go:build conformance

package packets

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/conformance/node"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/standin/provider"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

// startTimeout allows for compiling the function with a cold cache.
const startTimeout = 10 * time.Minute

var full = os.Getenv("LEASEHOLD_FULL") != ""

// The tests share one platform, which the first of them starts. They run one at a time, because they share its node.
var (
	hub          *controlplane.ControlPlane
	worker       *node.Node
	providers    *provider.Providers
	matrix       *flows.Matrix
	functionPods []corev1.Pod

	starting sync.Once
	started  bool
)

// Nothing is stopped or removed here, because all of it ends with the namespaces.
func TestMain(m *testing.M) {
	node.Isolate()
	ctrllog.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

func needPlatform(t *testing.T) {
	t.Helper()
	programs := node.Need(t)
	options := controlplane.Options{
		Root:    testenv.Root(t),
		Schemas: upstream.Dir(t),
		// These are the flags that docs/install.md sets.
		CrossplaneFlags: []string{"--circuit-breaker-burst=1000", "--max-concurrent-reconciles=5"},
		RunsPods:        true,
	}
	if matrix == nil {
		matrix = flows.New(t, flows.Options{Full: full})
	}
	starting.Do(func() {
		startPlatform(t, options, programs)
		declareFleet(t)
		started = true
	})
	if !started {
		t.Fatal("The platform did not start; see the first test that failed.")
	}
}

func startPlatform(t *testing.T, options controlplane.Options, programs node.Programs) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), startTimeout)
	defer cancel()
	var err error
	hub, err = controlplane.Start(ctx, options)
	must(t, err)
	step(t, "Crossplane has started")
	worker, err = node.Start(ctx, hub.Cluster, programs)
	must(t, err)
	step(t, "The node is ready")

	// The function's pods must meet the strictest standard that an administrator could set.
	system := namespace(crossplaneNamespace)
	system.SetLabels(map[string]string{"pod-security.kubernetes.io/enforce": "restricted"})
	must(t, hub.Apply(ctx, system))
	release, err := hub.Publish(ctx, "v0.1.0")
	must(t, err)
	step(t, "The packages are published")
	must(t, hub.Install(ctx, release))
	functionPods, err = worker.Publish(ctx, client.ObjectKey{Namespace: crossplaneNamespace, Name: release.Function.GetName()})
	must(t, err)
	step(t, "The function's pods are running")

	providers, err = provider.Start(ctx, hub.Config, standin.NewCloud(accounts()))
	must(t, err)
	for _, name := range flows.RemoteProviderConfigs {
		must(t, providers.Connect(name, hub.Config))
	}
}

// accounts returns the AWS account that each ProviderConfig in the matrix's records acts in.
func accounts() map[string]standin.Account {
	byConfig := map[string]standin.Account{}
	for _, record := range matrix.Records {
		id, _, _ := unstructured.NestedString(record.Object, "spec", "aws", "accountID")
		configs, _, _ := unstructured.NestedStringMap(record.Object, "spec", "providerConfigs")
		for _, name := range configs {
			byConfig[name] = standin.Account{ID: id}
		}
	}
	return byConfig
}

// declareFleet applies the matrix's records, and the Team that the other tests' tenants belong to.
func declareFleet(t *testing.T) {
	t.Helper()
	objects := read(t, optional(t, "profile-rbac.yaml"))
	objects = append(objects, read(t, "testdata/platform.yaml")...)
	objects = append(objects, namespace(flows.Team))
	objects = append(objects, matrix.Records...)
	eventually(t, "the records are applied", func() error { return hub.Apply(t.Context(), objects...) })
	for _, o := range objects {
		if o.GetAPIVersion() == v1alpha1.APIVersion && o.GetKind() != "TenantProfile" {
			must(t, hub.WaitFor(patient(t), o, "Ready"))
		}
	}
	step(t, "The records are Ready")
}

// optional returns the path of a file that an administrator may apply.
func optional(t *testing.T, file string) string {
	t.Helper()
	return filepath.Join(testenv.Root(t), "package", "install", "optional", file)
}
