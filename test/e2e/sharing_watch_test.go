//go:build e2e

package e2e

import (
	"errors"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/standin"
)

// A callLog counts the function's calls, by the name of the composite.
type callLog struct {
	mu     sync.Mutex
	counts map[string]int
}

func (l *callLog) note(request *fnv1.RunFunctionRequest) {
	metadata := request.GetObserved().GetComposite().GetResource().GetFields()["metadata"].GetStructValue()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[metadata.GetFields()["name"].GetStringValue()]++
}

func (l *callLog) of(tn *tenant) int {
	name := tn.xr().GetName()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.counts[name]
}

// waitQuiet waits until the function is no longer called for two tenants.
func (l *callLog) waitQuiet(s share) {
	s.t.Helper()
	eventually(s.t, "the function is no longer called", func() error {
		before := l.of(s.owner) + l.of(s.user)
		time.Sleep(2 * quietPeriod)
		return expect(l.of(s.owner)+l.of(s.user) == before, "it is")
	})
}

// This test has a platform of its own, because another test's cluster or profile would wake every tenant.
func TestATenantWakesItsPeerWhenItsHalfChangesAndOnlyThen(t *testing.T) {
	onlyIfFull(t)
	calls, options := &callLog{counts: map[string]int{}}, platformOptions(t)
	options.OnFunctionRequest = calls.note
	ownPlatformWith(t, options, publishCheckout)
	owners, users := sharingTeams(t)
	owner := owners.claim("dispatch", ownersSpec+granting(users.peer("shop")))
	user := users.claim("shop", usersSpec+using(owner.peer()))
	s := shareOn(hub.Cluster, owner, user).waitOpen()

	t.Log("A store that fails and recovers changes its tenant's status, and causes no call for the other.")
	for _, c := range []struct{ busy, other *tenant }{{busy: owner, other: user}, {busy: user, other: owner}} {
		calls.waitQuiet(s)
		busy, other := calls.of(c.busy), calls.of(c.other)
		repair := c.busy.team.intercept(func(call standin.Call) error {
			return expect(call.Kind != standin.Queue, "ThrottlingException: slow down")
		})
		c.busy.poll()
		c.busy.waitFor(v1alpha1.ConditionDatastoresReady, "False", "slow down")
		repair()
		c.busy.poll()
		c.busy.waitReady()
		calls.waitQuiet(s)
		busy, other = calls.of(c.busy)-busy, calls.of(c.other)-other
		must(t, errors.Join(s.open(), expect(busy > 0 && other == 0, "there were %d calls for %s, and %d for the other", busy, c.busy.namespace, other)))
	}

	t.Log("Nothing is written when the providers check for drift, or when a new profile makes the function run for both.")
	versions := func() []map[string]string {
		return []map[string]string{resourceVersions(owner), resourceVersions(user)}
	}
	settled, before := versions(), map[*tenant]int{owner: calls.of(owner), user: calls.of(user)}
	owner.poll()
	user.poll()
	must(t, hub.Apply(t.Context(), owners.declare("TenantProfile", "unused", "selector: {matchLabels: {size: none}}")))
	for tn := range before {
		eventually(t, "the function runs", func() error { return expect(calls.of(tn) > before[tn], "it has not") })
	}
	calls.waitQuiet(s)
	if diff := cmp.Diff(settled, versions()); diff != "" {
		t.Errorf("written at rest:\n%s", diff)
	}

	// The shortest time after which Crossplane would poll one of these tenants is a minute.
	promptly := func(what string, edited *tenant, spec string, wait func()) {
		t.Helper()
		calls.waitQuiet(s)
		start := time.Now()
		edited.edit(spec)
		wait()
		took := time.Since(start)
		t.Logf("%s after %.1f s.", what, took.Seconds())
		must(t, expect(took < 20*time.Second, "that is too slow for a watch"))
	}
	promptly("The user sees an offer go", owner, "grants: null", func() { user.waitForUses(v1alpha1.Pending) })
	promptly("The user sees an offer appear", owner, granting(user.peer()), func() { user.waitForUses(v1alpha1.Ready) })
	promptly("The owner sees a request go", user, "lifecycle: suspended", func() { owner.waitForGrants(v1alpha1.Pending) })
	promptly("The owner sees a request appear", user, "lifecycle: active", func() { owner.waitForGrants(v1alpha1.Ready) })
}

// This test has a platform of its own, because the shared hub runs Argo CD, which deploys through no ServiceAccount of the tenant's.
func TestFluxOnTheHubCannotForgeAHalf(t *testing.T) {
	onlyIfFull(t)
	ownPlatform(t, publishCheckout)
	tm := newTeam(t, "")
	must(t, hub.Apply(t.Context(), namespace("flux-system")))
	tm.patch(record("TenantCluster", "hub"), "gitops: {engine: flux, namespace: flux-system}")
	owner := tm.claim("dispatch", ownersSpec+granting(tm.peer("shop")))
	user, third := tm.claim("shop", usersSpec+using(owner.peer())), newTeam(t, "").claim("app", webApp)
	s := shareOn(hub.Cluster, owner, user).waitOpen()

	kustomization := waitForOne(t, hub.Cluster, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", func(o *object) bool { return o.GetNamespace() == third.namespace })
	flux, err := hub.As("system:serviceaccount:" + third.namespace + ":" + text(kustomization, "spec.serviceAccountName"))
	must(t, err)
	plant(t, flux, third.namespace, owner.half(), user.half())
	user.edit("lifecycle: suspended")
	s.waitClosed()
	owner.waitForGrants(v1alpha1.Pending)
}
