//go:build e2e

package e2e

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
)

const foreignHostname = "hostnames: [not.the.teams.example.org]"

func TestAnOwnerEndsAccessWhateverStateEitherTenantIsIn(t *testing.T) {
	t.Parallel()
	owners, users := sharingTeams(t)
	names := []string{"refused", "paused", "stalled", "healthy"}
	var peers []peer
	for _, name := range names {
		peers = append(peers, users.peer(name))
	}
	owner, shares := owners.claim("dispatch", ownersSpec+granting(peers...)), map[string]share{}
	for _, name := range names {
		shares[name] = shareOn(hub.Cluster, owner, users.claim(name, usersSpec+using(owner.peer())))
	}
	for _, s := range shares {
		s.waitOpen()
	}
	owner.waitForGrants(v1alpha1.Ready)
	healthy := shares["healthy"]
	delete(shares, "healthy")

	shares["refused"].user.edit(foreignHostname)
	shares["refused"].user.waitFor(v1alpha1.ConditionAccepted, "False", "spec.hostnames")
	shares["paused"].user.freeze()
	shares["stalled"].user.stall()
	for _, s := range shares {
		must(t, s.open())
	}

	owner.edit(granting(healthy.user.peer()))
	for _, s := range shares {
		s.waitClosed()
		// Each still asks, so it was the owner that ended it.
		s.user.half()
	}
	shares["refused"].user.waitForUses(v1alpha1.Pending)
	owner.waitReady()
	must(t, healthy.open())

	t.Log("A refused edit withdraws what it leaves out, and grants nothing that it adds.")
	owner.edit(foreignHostname + ", " + granting(users.peer("paused")))
	healthy.waitClosed()
	owner.waitFor(v1alpha1.ConditionAccepted, "False", "spec.hostnames")
	healthy.user.waitForUses(v1alpha1.Pending)
	consistently(t, "nothing is granted", func() error { return errors.Join(healthy.closed(), shares["paused"].closed()) })

	owner.edit("hostnames: null")
	eventually(t, "the accepted edit grants it", shares["paused"].open)
}

func TestNoThirdTenantCanForgeEitherHalf(t *testing.T) {
	t.Parallel()
	owners, users := sharingTeams(t)
	forgers := newTeam(t, "sharesWith: ["+owners.name+", "+users.name+"]")
	user := users.claim("shop", usersSpec+using(owners.peer("dispatch")))
	// This has the user's name and spec, in a Team of its own.
	namesake := forgers.claim("shop", usersSpec+using(owners.peer("dispatch")))
	user.waitReady().waitForUses(v1alpha1.Pending)
	unanswered := user.status().Uses
	staysUnanswered := func() error {
		diff := cmp.Diff(unanswered, user.status().Uses)
		return expect(diff == "", "status.uses, -with no such tenant +now:\n%s", diff)
	}

	t.Log("A claim that names the owner's team, before the owner exists, offers nothing.")
	forgers.impersonate(owners.peer("dispatch"), ownersSpec+granting(user.peer()))
	consistently(t, "the user is offered nothing", staysUnanswered)

	t.Log("An owner that grants only to another tenant looks like one that does not exist.")
	owner := owners.claim("dispatch", ownersSpec+granting(users.peer("future"))).waitReady()
	consistently(t, "the user learns nothing", staysUnanswered)

	t.Log("A claim that names the user's team asks for nothing.")
	forgers.impersonate(users.peer("future"), usersSpec+using(owner.peer()))
	consistently(t, "the owner is asked for nothing", func() error { return inPhase(owner.status().Grants, v1alpha1.Pending) })

	owner.edit(granting(user.peer()))
	genuine := shareOn(hub.Cluster, owner, user).waitOpen()
	namesake.waitReady().waitForUses(v1alpha1.Pending)
	must(t, shareOn(hub.Cluster, owner, namesake).closed())

	t.Log("Exact copies of both halves count for nothing in any namespace that a developer can write.")
	offer, request := owner.half(), user.half()
	for _, tn := range []*tenant{namesake, user, owner} {
		plant(t, tn.team.developer(hub.Cluster), tn.namespace, offer, request)
	}
	user.edit("lifecycle: suspended")
	genuine.waitClosed()
	owner.waitForGrants(v1alpha1.Pending)
	owner.edit("grants: null")
	eventually(t, "the offer has gone", func() error { return absent(t, hub.Cluster, offer) })
	user.edit("lifecycle: active")
	eventually(t, "the user waits as it did at first", staysUnanswered)
	must(t, genuine.closed())
}

// impersonate creates a claim in the team's namespace that says, in its spec and its labels, that it is another team's tenant.
// It waits until the claim is refused, and fails the test if anything was composed for it.
func (tm *team) impersonate(other peer, spec string) {
	t := tm.t
	t.Helper()
	forged := &tenant{t: t, team: tm, claim: tm.declare("Tenant", other.tenant, "team: "+other.team+", "+spec)}
	forged.claim.SetNamespace(tm.name)
	forged.claim.SetLabels(map[string]string{claimNamespaceLabel: other.team, v1alpha1.LabelTeam: other.team, v1alpha1.LabelTenant: other.tenant})
	must(t, hub.Client.Create(t.Context(), forged.claim.DeepCopy()))
	t.Cleanup(forged.retire)
	forged.waitFor(v1alpha1.ConditionAccepted, "False", "keeps its claims in namespace")
	composed := resourceRefs(forged.xr())
	must(t, expect(len(composed) == 0, "the forged claim has %v", composed))
}

// The tenant in the middle is the user of one paused tenant, and the owner for another.
func TestDeletingATenantNeverWaitsForThoseItSharesWith(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "")
	owner := tm.claim("owner", ownersSpec+granting(tm.peer("middle")))
	middle := tm.claim("middle", "datastores: ["+ownersStores+", "+usersStores+"], "+using(owner.peer())+", "+granting(tm.peer("user")))
	user := tm.claim("user", usersSpec+using(middle.peer()))
	upstream, downstream := shareOn(hub.Cluster, owner, middle).waitOpen(), shareOn(hub.Cluster, middle, user).waitOpen()
	owner.freeze()
	user.freeze()

	middle.delete()
	must(t, errors.Join(downstream.closed(), middle.ledger().of(standin.Role).is(nil)))

	t.Log("Once they run again, both tidy up and are Ready.")
	resume(t, owner.xr())
	resume(t, user.xr())
	upstream.waitClosed()
	owner.waitForGrants(v1alpha1.Pending)
	user.waitForUses(v1alpha1.Pending)
	owner.waitReady()
	user.waitReady()
	must(t, owner.ledger().of(standin.RolePolicy, standin.Subscription).is(nil))
}

func TestTwoTenantsShareOnARemoteCluster(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "")
	tm.registerSpoke("")
	owner := tm.claim("dispatch", "cluster: $TEAM, "+ownersSpec+granting(tm.peer("shop")))
	user := tm.claim("shop", "cluster: $TEAM, "+usersSpec+using(owner.peer()))
	s := shareOn(spoke, owner, user).waitOpen()

	bindings := get(t, spoke, controlplane.Ref("v1", "ConfigMap", user.namespace, "app-datastores"))
	must(t, errors.Join(
		expect(text(bindings, "data.DISPATCH_NAMESPACE") == owner.namespace && text(bindings, "data.THEIR_JOBS_QUEUE_URL") == owner.store("jobs").Endpoint,
			"the bindings are %s", text(bindings, "data")),
		absent(t, spoke, owner.half()), absent(t, spoke, user.half())))

	user.freeze()
	owner.edit("grants: null")
	s.waitClosed()

	t.Log("The owner can be deleted while its user is running, too.")
	resume(t, user.xr())
	owner.edit(granting(user.peer()))
	s.waitOpen()
	owner.delete()
	must(t, s.closed())
	user.waitForUses(v1alpha1.Pending)
	user.waitReady()
}
