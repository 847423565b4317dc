package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/standin"
)

func expectAccess(t *testing.T, user, owner *world, want ...string) {
	t.Helper()
	if got := accessOf(user, owner); !slices.Equal(got, want) {
		t.Errorf("want the access %v, got %v", want, got)
	}
}

func TestAccessIsWhatBothSidesDeclare(t *testing.T) {
	for _, cluster := range []string{"dev", "far"} {
		t.Run(cluster, func(t *testing.T) {
			h, owner, user := sharing(t, "cluster: "+cluster)
			h.mustBeReady()
			expectAccess(t, user, owner, allAccess...)
			expectEqual(t, "the user's egress", []int{8080}, user.openPorts("egress", owner))
			expectEqual(t, "flows the other way", 0, len(user.openPorts("ingress", owner))+len(owner.openPorts("egress", user)))
			expect(t, owner.resource("grant/alpha/shop/ports").unwrapped(), `"spec.ingress[0].from[0].namespaceSelector.matchLabels":
  {kubernetes.io/metadata.name: team-alpha-shop, leasehold.dev/team: alpha, leasehold.dev/tenant: shop}`)
			expect(t, owner.resource("grant/alpha/shop/offer"), "{kind: ConfigMap, metadata.namespace: leasehold-system}")
			expect(t, owner.under("grant/alpha/shop/subscription/"), `{spec.forProvider.filterPolicy: '{"type":["sent"]}', spec.providerConfigRef.name: data}`)
			expectEqual(t, "the subscribers", []string{user.store("datastores", "inbox").text("arn")}, owner.subscribersOf(owner.store("datastores", "news").text("arn")))
			expectText(t, user.resource("datastore/inbox/queue").text("spec.forProvider.policy"), owner.store("datastores", "news").text("arn"))

			expectEqual(t, "the bindings", object{
				"API_NAMESPACE": "team-bravo-dispatch", "AWS_REGION": "us-east-1",
				"LABELS_BUCKET": owner.store("datastores", "files").text("externalName"), "RATES_TABLE": owner.store("datastores", "table").text("externalName"),
				"ORDERS_QUEUE_URL": owner.store("datastores", "jobs").text("externalName"), "EVENTS_TOPIC_ARN": owner.store("datastores", "news").text("arn"),
			}, user.resource("workload/web/bindings").unwrapped().object("data"))
			all := user.resource("workload/all/bindings").unwrapped().object("data")
			expectEqual(t, `the bindings of "*"`, []any{"team-bravo-dispatch", nil}, []any{all["API_NAMESPACE"], all["LABELS_BUCKET"]})
			for key, o := range user.desired {
				if o.text("kind") == "RolePolicy" && strings.Contains(o.text("spec.forProvider.policy"), "dispatch") {
					t.Errorf("the user composes its own access, in %s", key)
				}
			}

			expect(t, user.xr, `{"status.uses[0]": {name: api, team: bravo, tenant: dispatch, ports: [8080], phase: Ready,
				message: "bravo/dispatch does not list port 7070, which stays closed"},
				"status.uses[1]": {name: labels, team: bravo, tenant: dispatch, datastore: files, phase: Ready}}`)
			for _, grant := range owner.xr.objects("status.grants") {
				expectEqual(t, "a grant's phase", "Ready", grant.text("phase"))
			}
			accepted := fmt.Sprint(user.xr.get("status.accepted"))
			expectEqual(t, "the owner's names are in the accepted declaration", false, strings.Contains(accepted, owner.store("datastores", "files").text("externalName")))
		})
	}
}

func TestEitherSideEndsAccess(t *testing.T) {
	const noUses = "{uses: null, datastores: [{name: inbox, kind: queue}], workloads: [{name: web}]}"
	cases := map[string]func(owner, user *world){
		"the grants go":                func(owner, _ *world) { owner.edit("grants: null") },
		"the uses go":                  func(_, user *world) { user.edit(noUses) },
		"the owner is suspended":       func(owner, _ *world) { owner.edit("lifecycle: suspended") },
		"the user is decommissioning":  func(_, user *world) { user.edit("lifecycle: decommissioning") },
		"the owner's Team withdraws":   func(owner, _ *world) { owner.editRecord("bravo", "sharesWith: [charlie]") },
		"the user's Team withdraws":    func(owner, _ *world) { owner.editRecord("alpha", "sharesWith: null") },
		"the owner's edit is refused":  func(owner, _ *world) { owner.edit("grants: null").edit(badHostname) },
		"the user's edit is refused":   func(_, user *world) { user.edit(noUses).edit(badHostname) },
		"the owner cannot be composed": func(owner, _ *world) { forgotten(owner).edit("grants: null").edit(badHostname) },
		"the user cannot be composed":  func(_, user *world) { forgotten(user).edit(noUses).edit(badHostname) },
		"that owner is suspended":      func(owner, _ *world) { forgotten(owner).edit("lifecycle: suspended").edit(badHostname) },
		"that owner's Team withdraws":  func(owner, _ *world) { forgotten(owner).editRecord("bravo", "sharesWith: null") },
		"the user leaves that owner":   func(owner, user *world) { forgotten(owner).edit(badHostname); user.edit(noUses) },
	}
	for name, end := range cases {
		for _, cluster := range []string{"dev", "far"} {
			t.Run(name+"/"+cluster, func(t *testing.T) {
				t.Parallel()
				h, owner, user := sharing(t, "cluster: "+cluster)
				h.mustBeReady()
				stores, status := owner.inAWS(), owner.xr.clone()["status"]
				end(owner, user)
				h.settle()
				owner.xr["status"] = status
				expectAccess(t, user, owner)
				expectEqual(t, "the user's egress", 0, len(user.openPorts("egress", owner)))
				expectEqual(t, "the stores", stores, owner.inAWS())
			})
		}
	}
}

// forgotten takes a tenant's last accepted declaration away, so that it has none to compose if the newest is refused.
func forgotten(w *world) *world {
	delete(w.stored["namespace"].unwrapped().object("metadata.annotations"), "leasehold.dev/memory")
	return w.dropStatus()
}

func TestAnOwnerThatCannotBeComposedKeepsTheGrantsThatItStillDeclares(t *testing.T) {
	h, owner, user := sharing(t)
	h.mustBeReady()
	status := owner.xr.clone()["status"]
	forgotten(owner).edit(badHostname)
	h.settle()
	expectText(t, fatalOf(owner.rsp), "spec.hostnames[0]")
	owner.xr["status"] = status
	expectAccess(t, user, owner, allAccess...)
}

func TestTheOwnerRevokesWhateverStateTheUserIsIn(t *testing.T) {
	states := map[string]func(h *hub, user *world){
		"paused":             func(h *hub, user *world) { h.paused[user] = true },
		"refused":            func(_ *hub, user *world) { user.edit(badHostname) },
		"not to be composed": func(_ *hub, user *world) { forgotten(user).edit(badHostname) },
		"stalled":            func(_ *hub, user *world) { user.forbidden = func(string) bool { return true } },
	}
	for name, enter := range states {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, owner, user := sharing(t)
			h.mustBeReady()
			enter(h, user)
			h.settle()
			expectAccess(t, user, owner, allAccess...)
			owner.edit("grants: null")
			h.settle()
			expectAccess(t, user, owner)
		})
	}
}

func TestARefusedEditNarrowsAGrantAndNeverWidensOne(t *testing.T) {
	h, owner, user := sharing(t)
	h.mustBeReady()
	owner.edit(badHostname).edit(`grants: [
		{team: alpha, tenant: shop, ports: [7070]}, {team: alpha, tenant: shop, datastore: files, level: readwrite, prefix: public/new/},
		{team: alpha, tenant: shop, datastore: news, level: send}, {team: charlie, tenant: x, datastore: table}]`)
	h.settle()
	expectAccess(t, user, owner, "files", "news")
	policy := owner.under("grant/alpha/shop/policy/").text("spec.forProvider.policy")
	expectText(t, policy, "/public/new/*")
	expectEqual(t, "the wider prefix or level is granted", false, strings.Contains(policy, "/public/*") || strings.Contains(policy, "s3:PutObject"))

	t.Log("What was narrowed stays so until an edit is accepted.")
	owner.edit(ownersGrants)
	h.settle()
	expectAccess(t, user, owner, "files", "news")
	owner.edit("hostnames: null")
	h.mustBeReady()
	expectAccess(t, user, owner, allAccess...)
}

func TestDeletingEitherTenantNeverWaitsForTheOther(t *testing.T) {
	t.Run("the user", func(t *testing.T) {
		h, owner, user := sharing(t)
		h.mustBeReady().paused[owner] = true
		user.recreated()
		expectEqual(t, "resources that are stuck", 0, len(user.deleting))
		h.paused[owner], h.paused[user] = false, true
		h.settle()
		expectEqual(t, "the owner is Ready, with nothing stuck or left", []any{true, 0, 1}, []any{owner.ready(), len(owner.deleting), len(keysUnder("grant/", owner.desired))})
	})
	t.Run("the owner", func(t *testing.T) {
		h, owner, user := sharing(t)
		h.mustBeReady().paused[user] = true
		owner.recreated()
		expectEqual(t, "resources that are stuck", 0, len(owner.deleting))
		expectAccess(t, user, owner)
		h.paused[owner], h.paused[user] = true, false
		expect(t, user.mustBeReady().xr, `"status.uses[0].phase": Pending`)
	})
}

func TestAUseWithNoGrantLooksTheSameWhetherOrNotTheOwnerExists(t *testing.T) {
	alone := newHub(t).tenant("alpha/shop", usersUses, usersAccess).mustBeReady()
	expect(t, alone.xr, `"status.uses[1]": {name: labels, team: bravo, tenant: dispatch, datastore: files, phase: Pending,
  message: waiting for bravo/dispatch to be active and to list this in its spec.grants}`)
	for _, edit := range []string{"grants: null", "lifecycle: suspended", "grants: [{team: alpha, tenant: shop, datastore: files2}, {team: alpha, tenant: other, ports: [8080]}]"} {
		h, owner, user := sharing(t)
		owner.edit(edit)
		h.mustBeReady()
		expectEqual(t, "status.uses after "+edit, alone.xr.get("status.uses"), user.xr.get("status.uses"))
	}
}

func TestAThirdTenantCannotForgeEitherHalf(t *testing.T) {
	h := newHub(t)
	owner, user := h.tenant("bravo/dispatch", ownersStores), h.tenant("alpha/shop", usersUses, usersAccess)
	// One is another team's tenant of the same name, and the other claims to be the owner from its own claim namespace.
	namesake := h.tenant("charlie/dispatch", ownersStores, ownersGrants)
	impostor := h.tenant("bravo/dispatch", ownersStores, ownersGrants, "claimRef: {namespace: charlie}")
	h.settle()
	expectText(t, fatalOf(impostor.rsp), "keeps its claims in namespace")
	expectAccess(t, user, owner)
	expectAccess(t, user, namesake)

	t.Log("A half counts only for the pair that it names, whatever its ConfigMap is called.")
	thief := h.tenant("charlie/shop", usersUses, usersAccess)
	owner.edit(ownersGrants)
	h.settle()
	expectAccess(t, user, owner, allAccess...)
	h.paused[user], h.paused[thief] = true, true
	user.stored["use/bravo/dispatch/request"]["data"] = thief.stored["use/bravo/dispatch/request"]["data"]
	h.settle()
	expectAccess(t, thief, owner)
	expectAccess(t, user, owner)
}

func TestAHalfDoesNotChangeWithItsTenantsStatus(t *testing.T) {
	h, owner, user := sharing(t)
	h.mustBeReady()
	offer, request := owner.resource("grant/alpha/shop/offer"), user.resource("use/bravo/dispatch/request")
	owner.edit("quota: {pods: 7}").edit(ownersStores[:len(ownersStores)-1] + ", {name: more, kind: cache}]")
	user.edit(badHostname)
	for range 6 {
		for _, w := range h.worlds {
			w.pass().runProviders()
		}
		expectEqual(t, "the offer", offer, owner.resource("grant/alpha/shop/offer"))
		expectEqual(t, "the request", request, user.resource("use/bravo/dispatch/request"))
	}
	for _, w := range h.worlds {
		for key, selector := range w.rsp.GetRequirements().GetResources() {
			if strings.Contains(selector.GetKind(), "Tenant") && selector.GetKind() != "TenantCluster" && selector.GetKind() != "TenantProfile" {
				t.Errorf("%s requires %s", w.id(), key)
			}
		}
	}
}

func TestANarrowerGrantThatIAMHasNoRoomForEndsTheWiderOne(t *testing.T) {
	h, owner, user := sharing(t)
	h.mustBeReady().paused[user] = true
	stop := owner.cloud.Intercept(func(c standin.Call) error {
		if c.Kind == standin.RolePolicy && (c.Verb == standin.Create || c.Verb == standin.Update) {
			return errors.New("LimitExceeded: Maximum policy size of 10240 bytes exceeded for role")
		}
		return nil
	})
	owner.edit("grants: [{team: alpha, tenant: shop, datastore: files, prefix: public/new/}]")
	h.settle()
	expectAccess(t, user, owner)
	expectText(t, fmt.Sprint(owner.xr.get("status.grants")), "Failed", "Maximum policy size")
	stop()
	h.settle()
	expectAccess(t, user, owner, "files")
}

func TestAccessOutlastsARestoreThatDropsEveryStatus(t *testing.T) {
	h, owner, user := sharing(t, "complianceTier: elevated")
	h.mustBeReady()
	granted := keysUnder("grant/", owner.desired)
	for _, w := range h.worlds {
		for _, o := range w.dropStatus().stored {
			delete(o, "status")
		}
	}
	for range 2 {
		user.pass()
		expectEqual(t, "what the owner composes", granted, keysUnder("grant/", owner.pass().desired))
	}
}

func TestAQueueThatIsNoLongerTheUsersIsUnsubscribed(t *testing.T) {
	for _, composed := range []bool{true, false} {
		h, owner, user := sharing(t)
		user.editRecord("alpha", "adoptions: [{tenant: shop, resource: datastore/inbox, externalName: company-inbox}]")
		h.mustBeReady()
		expectAccess(t, user, owner, allAccess...)
		if !composed {
			forgotten(user).edit(badHostname)
		}
		user.editRecord("alpha", "adoptions: []")
		h.settle()
		expectEqual(t, "the queue is subscribed", false, slices.Contains(accessOf(user, owner), "subscription"))
	}
}

func TestAnOwnerThatCannotBeComposedWithdrawsItsOfferWithTheAccess(t *testing.T) {
	h, owner, user := sharing(t)
	h.mustBeReady()
	forgotten(owner).edit(badHostname)
	user.edit("workloads: [{name: other, access: [{datastore: rates}]}]")
	h.settle()
	expect(t, user.xr, `{"status.uses[0].phase": Pending, "status.uses[2].phase": Pending}`)
}
