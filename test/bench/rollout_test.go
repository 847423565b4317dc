//go:build bench

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"leasehold.dev/leasehold/test/controlplane"
)

// A rollout is what it cost to create some tenants all at once.
type rollout struct {
	version version
	tenants int
	readyIn time.Duration
	cost    controlplane.Counters
}

func (r rollout) perTenant(total int) float64 {
	return ratio(total, r.tenants)
}

func rollOut(h hub, tenants int) rollout {
	before, start := h.counters(), time.Now()
	h.create(tenants)
	h.awaitReady()
	readyIn := time.Since(start)
	return rollout{version: h.version, tenants: tenants, readyIn: readyIn, cost: h.awaitQuiet().Sub(before)}
}

// onHubOf gives a measurement a hub of its own, which is gone before the next one starts.
func onHubOf(t *testing.T, v version, flags []string, measure func(hub)) {
	t.Helper()
	if !t.Run(v.name, func(t *testing.T) { measure(startHub(t, v, controlplane.Options{CrossplaneFlags: flags})) }) {
		t.FailNow()
	}
}

func reportRollouts(t *testing.T, rollouts ...rollout) *report {
	t.Helper()
	r := newReport(t, "Version and tenants", "All Ready in", "Function calls each", "Write requests each", "Stored writes each", "Circuit breakers opened")
	for _, got := range rollouts {
		each := func(total int) string { return fmt.Sprintf("%.1f", got.perTenant(total)) }
		r.row(fmt.Sprintf("%s, %d", got.version.name, got.tenants), got.readyIn.Round(time.Second),
			each(got.cost.FunctionCalls), each(got.cost.WriteRequests), each(got.cost.StoredWrites), got.cost.BreakerOpens)
	}
	return r
}

func TestRollout(t *testing.T) {
	const maxOfRelease, maxExtraWrites, maxGrowth, restPeriod = 0.8, 1.1, 1.2, time.Minute
	var releasedFew, released, few, many rollout
	var atRest controlplane.Counters
	onHubOf(t, firstRelease, installedFlags, func(h hub) { releasedFew, released = rollOut(h, 10), rollOut(h, 100) })
	onHubOf(t, checkout, installedFlags, func(h hub) { few, many, atRest = rollOut(h, 10), rollOut(h, 100), h.during(restPeriod) })

	r := reportRollouts(t, releasedFew, released, few, many)
	timeTaken, writes := ratio(many.readyIn, released.readyIn), ratio(many.cost.WriteRequests, released.cost.WriteRequests)
	r.goal(timeTaken <= maxOfRelease, "100 tenants take at most %v times the release's time (%s)", maxOfRelease, times(timeTaken))
	r.goal(writes <= maxOfRelease, "they take at most %v times its write requests (%s)", maxOfRelease, times(writes))
	r.target(writes <= maxExtraWrites, "they take at most %v times its write requests", maxExtraWrites)
	steady := func(atFew, atMany int) bool { return many.perTenant(atMany) <= maxGrowth*few.perTenant(atFew) }
	r.target(steady(int(few.readyIn), int(many.readyIn)), "time per tenant at 100 is at most %v times that at 10", maxGrowth)
	r.target(steady(few.cost.FunctionCalls, many.cost.FunctionCalls), "the same holds for function calls per tenant")
	r.target(steady(few.cost.StoredWrites, many.cost.StoredWrites), "the same holds for stored writes per tenant")
	r.target(few.cost.BreakerOpens+many.cost.BreakerOpens == 0, "no circuit breaker opens")
	r.target(atRest.StoredWrites == 0, "nothing is stored in %.0f seconds at rest (function calls: %d)", restPeriod.Seconds(), atRest.FunctionCalls)
}

func TestDefaultFlags(t *testing.T) {
	var released, current rollout
	var lost int
	onHubOf(t, firstRelease, nil, func(h hub) { released = rollOut(h, 100) })
	onHubOf(t, checkout, nil, func(h hub) { current, lost = rollOut(h, 100), len(h.cloud.Destroyed()) })

	reportRollouts(t, released, current).target(lost == 0, "every tenant becomes Ready with nothing in AWS deleted, in %s the release's time and with %s its write requests",
		times(ratio(current.readyIn, released.readyIn)), times(ratio(current.cost.WriteRequests, released.cost.WriteRequests)))
}

func TestKillMidRollout(t *testing.T) {
	const tenants, outage = 10, 20 * time.Second
	h := startHub(t, checkout, controlplane.Options{CrossplaneFlags: installedFlags})
	oneTenant := len(h.cloud.Ledger())
	h.create(tenants)
	h.await(func() error {
		if len(h.cloud.Ledger()) < 3*oneTenant {
			return fmt.Errorf("AWS holds only %d resources", len(h.cloud.Ledger()))
		}
		return nil
	})
	h.KillFunction()
	before := h.composedUIDs()
	time.Sleep(outage)
	check(t, h.RestartFunction(t.Context()))
	h.awaitReady()

	after := h.composedUIDs()
	lost := slices.DeleteFunc(slices.Clone(before), func(uid types.UID) bool { return slices.Contains(after, uid) })
	r := newReport(t)
	r.target(len(before) < len(after), "the function is killed with %d of %d objects made, and every tenant is Ready after its restart", len(before), len(after))
	r.target(len(lost)+len(h.cloud.Destroyed()) == 0, "no object and nothing in AWS is deleted or replaced")
}
