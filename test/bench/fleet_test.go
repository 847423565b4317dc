//go:build bench

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
)

// TestLargeFleet fills one hub with small tenants, leaves it alone, and then edits the profile that they all have.
func TestLargeFleet(t *testing.T) {
	// The rest is as long as a response's time to live, so Crossplane looks at every tenant during it.
	const tenants, restPeriod, newQuota = 1000, 5 * time.Minute, "3Gi"
	h := startHub(t, checkout, controlplane.Options{CrossplaneFlags: installedFlags, DefaultGC: true})
	crossplane, function := h.ProcessIDs()
	r := newReport(t, "1,000 tenants", "Time", "Function calls each", "Write requests each", "Stored writes each", "Crossplane's peak", "The function's peak")
	row := func(phase string, took time.Duration, cost controlplane.Counters) {
		each := func(total int) string { return fmt.Sprintf("%.1f", ratio(total, tenants)) }
		r.row(phase, took.Round(time.Second), each(cost.FunctionCalls), each(cost.WriteRequests), each(cost.StoredWrites),
			mebibytes(peakMemory(crossplane)), mebibytes(peakMemory(function)))
	}

	before, start := h.counters(), time.Now()
	for i := range tenants {
		check(t, h.Apply(t.Context(), smallTenant(t, i)))
	}
	h.awaitReady()
	row("Become Ready", time.Since(start), h.awaitQuiet().Sub(before))
	composed := h.composedUIDs()

	atRest := h.during(restPeriod)
	row("Rest", restPeriod, atRest)

	before, start = h.counters(), time.Now()
	check(t, h.Apply(t.Context(), smallProfile(t, newQuota)))
	h.await(func() error { return h.checkQuotas(tenants, newQuota) })
	row("Follow a profile edit", time.Since(start), h.awaitQuiet().Sub(before))
	h.awaitReady()

	after := h.composedUIDs()
	slices.Sort(composed)
	slices.Sort(after)
	r.target(atRest.StoredWrites == 0, "nothing is stored at rest")
	r.target(slices.Equal(composed, after), "the edit reaches every tenant's quota and leaves each Ready, and none of the hub's %d composed objects is replaced", len(composed))
}

// smallTenant returns a claim with one table, the default workload, and the example's profile "small".
func smallTenant(t *testing.T, i int) object {
	t.Helper()
	claim := newObject(t, v1alpha1.KindTenant, fmt.Sprint("small-", i), v1alpha1.TenantSpec{
		Team: "alpha", Labels: map[string]string{"size": "small"}, Datastores: []v1alpha1.Datastore{{Name: "sessions", Kind: v1alpha1.KeyValue}},
	})
	claim.SetNamespace("alpha")
	return claim
}

// smallProfile returns the example's profile "small" with another memory quota.
func smallProfile(t *testing.T, memory string) object {
	t.Helper()
	records := examplePlatform(t)
	profile := records[slices.IndexFunc(records, func(record object) bool { return record.GetName() == "small" })]
	set(profile, memory, "spec", "quota", "memory")
	return profile
}

// checkQuotas returns an error unless so many namespaces have a memory quota.
func (h hub) checkQuotas(want int, memory string) error {
	var quotas corev1.ResourceQuotaList
	if err := h.Client.List(h.t.Context(), &quotas); err != nil {
		return err
	}
	have := slices.DeleteFunc(quotas.Items, func(q corev1.ResourceQuota) bool {
		return q.Spec.Hard.Name(corev1.ResourceRequestsMemory, "").String() != memory
	})
	if len(have) != want {
		return fmt.Errorf("%d of %d quotas are %s", len(have), want, memory)
	}
	return nil
}
