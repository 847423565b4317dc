package scenarios

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// limitedTenants returns new tenants of the team alpha that can find each other's resources. They have the same record objects.
func limitedTenants(t *testing.T, limits string, specs ...string) []*world {
	h := newHub(t)
	for i, spec := range specs {
		h.tenant(fmt.Sprint("alpha/t", i), spec).xr.set("metadata.creationTimestamp", "2026-01-01T00:00:00Z")
	}
	for _, w := range h.worlds {
		w.hub, w.neighbours = nil, h.worlds
	}
	h.worlds[0].editRecord("alpha", "limits: "+limits)
	return h.worlds
}

func expectNoRoom(t *testing.T, w *world) {
	t.Helper()
	expectText(t, w.settle().refusal(), "spec.team", "spec.limits.tenants")
	expectEqual(t, "resources", []string{"ticket"}, w.keys())
	expectEqual(t, "ready", false, w.ready())
}

func TestOfTwoTenantsThatArriveTogetherTheEarlierTicketWins(t *testing.T) {
	tenants := limitedTenants(t, "{tenants: 1}", "{}", "{}")
	late, early := tenants[0], tenants[1]
	// The numbers 9 and 10 would be in the wrong order as text.
	early.cloud.uids = 8
	expectEqual(t, "the first pass", []string{"ticket"}, early.pass().keys())
	expectNoRoom(t, late)
	expectEqual(t, "has a ticket once it is Ready", false, slices.Contains(early.mustBeReady().keys(), "ticket"))
	expectNoRoom(t, late)

	clear(early.stored)
	late.mustBeReady()
}

func TestATenantThatRunsCountsAtOnceAndIsNeverDisplaced(t *testing.T) {
	tenants := limitedTenants(t, "null", "{}", "cluster: far", "{}")
	local, far, newcomer := tenants[0].mustBeReady(), tenants[1].mustBeReady(), tenants[2]
	// Neither is reconciled after the limit is set, as if both were paused.
	expectNoRoom(t, newcomer.editRecord("alpha", "limits: {tenants: 2}"))

	local.editRecord("alpha", "limits: {tenants: 0}")
	for _, w := range []*world{local, far} {
		keys := w.keys()
		expectEqual(t, "resources", keys, w.dropStatus().mustBeReady().keys())
	}
	newcomer.editRecord("alpha", "limits: null").mustBeReady()
}

func TestOnlyANewTenantOfALimitedTeamLooksUpOthers(t *testing.T) {
	lookups := func(w *world) []string { return slices.Sorted(maps.Keys(w.rsp.GetRequirements().GetResources())) }
	usual := []string{"Namespace/team-alpha-t0", "Team/alpha", v1alpha1.KindTenantCluster, v1alpha1.KindTenantProfile}
	w := limitedTenants(t, "{maxACU: 4}", "{}")[0].pass()
	expectEqual(t, "the first pass has the namespace", true, slices.Contains(w.keys(), "namespace"))
	expectEqual(t, "lookups with no limit", usual, lookups(w))
	expectEqual(t, "lookups once it runs", usual, lookups(limitedTenants(t, "{tenants: 1}", "{}")[0].mustBeReady()))
}

func TestATenantThatIsRefusedForAnotherReasonGivesUpItsTurn(t *testing.T) {
	tenants := limitedTenants(t, "{tenants: 1}", "{}", "{}")
	first, second := tenants[0].pass(), tenants[1]
	expectNoRoom(t, second)
	expectText(t, first.edit("hostnames: [shop.example.com]").settle().refusal(), "spec.hostnames[0]")
	expectEqual(t, "resources left", 0, len(first.stored))
	second.mustBeReady()
}

func TestATenantWhoseNamespaceWasRestoredIsNotNew(t *testing.T) {
	w := limitedTenants(t, "null", "{}")[0].mustBeReady()
	restored := limitedTenants(t, "{tenants: 0}", "{}")[0]
	restored.neighbours = []*world{w}
	restored.mustBeReady()
}

func TestLoweringALimitOnStoresTakesNothingAway(t *testing.T) {
	w := tenant(t, "datastores: [{name: db, kind: relational}, {name: jobs, kind: queue}, {name: mail, kind: queue}]").
		editRecord("alpha", "limits: {maxACU: 8, datastoreKinds: {queue: 2, stream: 0}}").mustBeReady()
	before := maps.Clone(w.desired)
	w.editRecord("alpha", "limits: {maxACU: 4, datastoreKinds: {queue: 1}}").settle()
	expectText(t, w.refusal(), "spec.datastores[0].relational.maxACU: 8 is above the 4", `spec.datastores[2].kind: "queue" is the kind of 2`)
	// The namespace remembers the Team's new limits.
	before["namespace"] = w.resource("namespace")
	expectEqual(t, "resources", before, w.desired)

	w.edit("datastores: [{name: db, kind: relational, relational: {maxACU: 4}}, {name: jobs, kind: queue}]").mustBeReady()
}

func TestOnANewHubARemoteTenantWithNoRoomLosesNothing(t *testing.T) {
	old := limitedTenants(t, "{tenants: 1}", "{cluster: far, datastores: [{name: jobs, kind: queue}]}")[0].mustBeReady()
	stores, namespaces := old.inAWS(), maps.Clone(old.spoke)
	w := old.editRecord("alpha", "limits: {tenants: 0}").onNewHub()
	expectNoRoom(t, w)
	expectEqual(t, "namespaces", namespaces, w.spoke)
	expectEqual(t, "stores while it waits", stores, w.inAWS())
	expectEqual(t, "stores once it has room", stores, w.editRecord("alpha", "limits: {tenants: 1}").mustBeReady().inAWS())
}
