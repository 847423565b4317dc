package scenarios

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
	"leasehold.dev/leasehold/fn/internal/cli/state"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
	"leasehold.dev/leasehold/test/seeded"
)

// A fleetWalk commits random edits of two teams' tenants to a repository, and syncs some of those commits to a cluster on which
// passes fail halfway and statuses are lost. Before each sync it makes the plan that `plan --state` would print.
type fleetWalk struct {
	t      *testing.T
	random *rand.Rand
	cloud  *cloud
	hub    *hub

	tenants []*walkedTenant
	// holder is the tenant whose Team lists the adoption in Git, and syncedHolder on the cluster. Either may be nil.
	holder, syncedHolder *walkedTenant
	// commits are oldest first, and base counts those up to the last one that was synced.
	commits []*declared.Set
	base    int
	plan    *plan.Plan

	// tiers holds the tags that each store in AWS last had, by serial.
	tiers map[int]object
	seen  tally
	log   []string
}

// A tally counts what a walk has met, so that the test fails if the walk stops reaching a case.
type tally map[string]int

func TestARandomWalkOfAFleetKeepsEveryPromise(t *testing.T) {
	const steps = 100
	walks := 3
	if os.Getenv("LEASEHOLD_FULL") == "1" {
		walks = 200
	}
	seeded.Each(t, func(seed uint64) {
		tallies := make([]tally, walks)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			for n := range walks {
				t.Run(fmt.Sprint(n), func(t *testing.T) {
					t.Parallel()
					tallies[n] = tally{}
					f := &fleetWalk{t: t, random: rand.New(rand.NewPCG(seed, uint64(n))), tiers: map[int]object{}, seen: tallies[n]}
					f.run(steps)
				})
			}
		})
		seen := tally{}
		for _, one := range tallies {
			for event, count := range one {
				seen[event] += count
			}
		}
		t.Logf("the walks met %v", seen)
		for _, event := range []string{"skipped commit", "failed pass", "lost status", "deleted tenant", "destroyed store", "withdrawn adoption", "refusal", "exact plan", "shared store"} {
			if seen[event] == 0 {
				t.Errorf("the walks met no %s", event)
			}
		}
	})
}

func (f *fleetWalk) run(steps int) {
	defer func() {
		if f.t.Failed() {
			f.t.Log(strings.Join(f.log[max(0, len(f.log)-40):], "\n"))
		}
	}()
	f.tenants = []*walkedTenant{{team: "alpha", name: "shop", cluster: "dev"}, {team: "bravo", name: "demo", cluster: "far"}}
	f.tenants[0].other, f.tenants[1].other, f.hub = f.tenants[1], f.tenants[0], newHub(f.t)
	f.holder, f.cloud = f.tenants[0], newWorld(f.t, nil, f.records()...).cloud
	f.commit()
	f.base = 1
	for range steps {
		f.seen["step"]++
		f.note("%s", f.edit())
		f.commit()
		if f.oneIn(4) {
			f.seen["skipped commit"]++
			continue
		}
		exact := f.sync()
		if f.oneIn(3) {
			f.stumble()
			continue
		}
		f.settle()
		if exact {
			f.expectThePlanCameTrue()
		}
	}
}

func (f *fleetWalk) note(format string, args ...any) {
	f.log = append(f.log, fmt.Sprintf(format, args...))
}

func (f *fleetWalk) commit() {
	objects := f.records()
	for _, t := range f.tenants {
		if t.inGit != nil {
			objects = append(objects, t.claim())
		}
	}
	text, err := json.Marshal(object{"apiVersion": "v1", "kind": "List", "items": objects})
	if err != nil {
		f.t.Fatal(err)
	}
	input, _ := schema.Input(nil)
	f.commits = append(f.commits, declared.Read(load.Paths([]string{load.Stdin}, bytes.NewReader(text)), input))
}

// sync plans the last commit and then applies it. It reports whether the plan claims to have seen everything.
func (f *fleetWalk) sync() (exact bool) {
	var exported []map[string]any
	for _, t := range f.running() {
		exported = append(exported, t.export())
	}
	export, err := state.Of(exported...)
	if err != nil {
		f.t.Fatal(err)
	}
	f.plan = plan.Make(f.commits[f.base-1], f.commits[len(f.commits)-1], plan.Known{State: export, Earlier: plan.Trees(f.commits[:f.base]...)})
	f.base, f.syncedHolder = len(f.commits), f.holder
	text, _ := json.Marshal(f.plan)
	f.note("sync, with the plan %s", text)

	records := f.records()
	for _, t := range f.tenants {
		f.apply(t, records)
	}
	return !f.plan.Incomplete
}

func (f *fleetWalk) running() []*walkedTenant {
	return slices.DeleteFunc(slices.Clone(f.tenants), func(t *walkedTenant) bool { return t.world == nil })
}

func (f *fleetWalk) apply(t *walkedTenant, records []object) {
	switch {
	case t.inGit != nil && t.world == nil:
		t.world = newWorld(f.t, asComposite(t.claim()), records...)
		t.world.cloud, t.failed, t.fresh = f.cloud, false, true
		t.world.hub, f.hub.worlds = f.hub, append(f.hub.worlds, t.world)
	case t.inGit != nil:
		t.world.xr["spec"] = asComposite(t.claim())["spec"]
	case t.world == nil:
		return
	case t.synced.lifecycle == "decommissioning" || (t.synced.environment != "flight" && t.world.xr.text("status.environmentTier") != "flight"):
		// The guard on flight tenants lets this deletion through.
		f.expectOnlyPlannedLosses(t, func() { t.world.recreated() })
		t.world = nil
		f.seen["deleted tenant"]++
		t.securityGroup = f.securityGroupOf(t)
		return
	}
	t.world.records = records
	if t.inGit != nil {
		t.synced = t.inGit.clone()
	}
}

// export returns the tenant's XTenant as kubectl would print it, with the conditions that Crossplane would have set.
func (t *walkedTenant) export() object {
	xr := t.world.xr.clone()
	var refs []any
	for _, o := range inKeyOrder(t.world.stored) {
		refs = append(refs, map[string]any{"kind": o["kind"], "name": o.text("metadata.name")})
	}
	if refs != nil {
		xr.set("spec.resourceRefs", refs)
	}
	if t.fresh {
		return xr
	}
	accepted, synced := t.world.condition(v1alpha1.ConditionAccepted), "True"
	if t.failed {
		synced = "False"
	}
	isAccepted := "False"
	if accepted.GetStatus() == fnv1.Status_STATUS_CONDITION_TRUE {
		isAccepted = "True"
	}
	xr.set("status.conditions", []any{
		map[string]any{"type": "Synced", "status": synced, "reason": "Reconcile"},
		map[string]any{"type": v1alpha1.ConditionAccepted, "status": isAccepted, "message": accepted.GetMessage()},
	})
	return xr
}

// stumble gives each tenant a few passes that may fail halfway, and may then lose its status.
func (f *fleetWalk) stumble() {
	for _, t := range f.running() {
		for range 1 + f.random.IntN(3) {
			if !f.oneIn(3) {
				t.world.forbidden = func(string) bool { return f.oneIn(2) }
				f.seen["failed pass"]++
			}
			f.pass(t)
			f.note("a pass of %s; failed: %t", t.id(), t.failed)
			t.world.forbidden = nil
		}
		if f.oneIn(4) {
			f.note("%s loses its status", t.id())
			t.world.dropStatus()
			t.fresh = true
			f.seen["lost status"]++
		}
	}
}

// settle gives each tenant whole passes until it comes to rest, and checks what must then hold.
func (f *fleetWalk) settle() {
	// An offer leads to a request, and that to the owner's policy, so each tenant takes two turns.
	for _, t := range slices.Repeat(f.running(), 2) {
		t.world.settleBy(func() { f.pass(t) })
		f.note("%s settles; refusal: %q", t.id(), t.world.refusal())
		f.expectOnlyTheHolderHolds(t)
	}
	for _, t := range f.running() {
		f.expectOnlyAgreedShares(t)
	}
}

// pass reconciles a tenant once, and checks what must hold after every pass.
func (f *fleetWalk) pass(t *walkedTenant) {
	w := t.world
	rights := t.rights()
	f.expectOnlyPlannedLosses(t, func() { w.pass().runProviders() })
	t.failed, t.fresh = w.forbidden != nil || fatalOf(w.rsp) != "", false
	if w.refusal() == "" {
		t.accepted = t.synced.clone()
	} else {
		f.seen["refusal"]++
	}
	f.expectNothingCameBack(t, rights)
	f.expectNoTierFell(t)
}
