//go:build bench

package bench

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/standin/provider"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

const rolloutTimeout = 45 * time.Minute

// installedFlags are the Crossplane flags that docs/install.md sets.
var installedFlags = []string{"--circuit-breaker-burst=1000", "--max-concurrent-reconciles=5"}

func TestMain(m *testing.M) {
	if err := controlplane.Isolate(context.Background()); err != nil {
		log.Printf("Crossplane's metrics and health ports will be open on every interface: %v", err)
	}
	m.Run()
}

// A hub is a control plane with the example platform and one Ready tenant. That tenant warms up every cache and watch.
type hub struct {
	*controlplane.ControlPlane

	t       *testing.T
	version version
	cloud   *standin.Cloud
}

// startHub starts a hub that runs a version, and waits until it is at rest. It stops when the test ends.
func startHub(t *testing.T, v version, options controlplane.Options) hub {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), rolloutTimeout)
	defer cancel()
	h := hub{t: t, version: v, cloud: standin.NewCloud(accounts())}
	options.Root, options.Schemas = testenv.Root(t), upstream.Dir(t)
	h.ControlPlane = must(controlplane.Start(ctx, options))(t)
	t.Cleanup(func() {
		h.Stop(t.Failed())
		if t.Failed() {
			t.Logf("The logs are in %s.", h.LogDir())
		}
	})
	check(t, h.Install(ctx, v.publish(ctx, t, h.ControlPlane)))
	t.Cleanup(must(provider.Start(ctx, h.Config, h.cloud))(t).Stop)

	h.cloud.Seed(standin.Entry{Kind: standin.EKSCluster, Account: standin.Account{ID: account}, Region: "us-east-1", Name: "preprod"})
	check(t, h.Apply(ctx, append(examplePlatform(t), controlplane.Ref("v1", "Namespace", "", "alpha"), shop(t, "shop"))...))
	h.awaitReady()
	h.awaitQuiet()
	return h
}

// create applies copies of the six-store example. Their names include the count, so that two rollouts can share a hub.
func (h hub) create(tenants int) {
	for i := range tenants {
		check(h.t, h.Apply(h.t.Context(), shop(h.t, fmt.Sprintf("shop-%d-%d", tenants, i))))
	}
}

func (h hub) counters() controlplane.Counters {
	return must(h.Counters(h.t.Context()))(h.t)
}

// await waits until the condition returns nil. Listing a fleet adds to what is measured,
// so the longer a check takes, the longer it pauses before the next.
func (h hub) await(condition func() error) {
	for end := time.Now().Add(rolloutTimeout); ; {
		start := time.Now()
		if err := condition(); err == nil || start.After(end) {
			check(h.t, err)
			return
		}
		time.Sleep(min(max(time.Second, 20*time.Since(start)), 15*time.Second))
	}
}

func (h hub) awaitReady() {
	h.await(func() error {
		claims, err := h.List(h.t.Context(), apiVersion, "Tenant")
		for _, claim := range claims {
			conditions, _, _ := unstructured.NestedSlice(claim.Object, "status", "conditions")
			if !slices.ContainsFunc(conditions, isReady) {
				return fmt.Errorf("tenant %s is not Ready: %v", claim.GetName(), conditions)
			}
		}
		return err
	})
}

func isReady(condition any) bool {
	fields, _ := condition.(map[string]any)
	return fields["type"] == "Ready" && fields["status"] == "True"
}

// awaitQuiet returns the counters once ten seconds pass with no write, or after a minute if they never do.
func (h hub) awaitQuiet() controlplane.Counters {
	now := h.counters()
	for range 6 {
		earlier := now
		time.Sleep(10 * time.Second)
		now = h.counters()
		if now.Sub(earlier).StoredWrites == 0 {
			break
		}
	}
	return now
}

// during returns what happens on the hub in the time that follows.
func (h hub) during(period time.Duration) controlplane.Counters {
	before := h.counters()
	time.Sleep(period)
	return h.counters().Sub(before)
}

// composedUIDs returns the UID of each object that a tenant has composed. It learns which kinds to list from the XRs.
func (h hub) composedUIDs() []types.UID {
	kinds := map[schema.GroupVersionKind]bool{}
	for _, xr := range must(h.List(h.t.Context(), apiVersion, "XTenant"))(h.t) {
		references, _, _ := unstructured.NestedSlice(xr.Object, "spec", "resourceRefs")
		for _, reference := range references {
			kinds[(&unstructured.Unstructured{Object: reference.(map[string]any)}).GroupVersionKind()] = true
		}
	}
	var uids []types.UID
	for kind := range kinds {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind)
		check(h.t, h.Client.List(h.t.Context(), list, client.HasLabels{"crossplane.io/claim-name"}))
		for _, o := range list.Items {
			if o.DeletionTimestamp == nil {
				uids = append(uids, o.UID)
			}
		}
	}
	return uids
}
