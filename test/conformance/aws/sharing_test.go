//go:build conformance

package aws

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/catalogue"
	"leasehold.dev/leasehold/test/conformance/applications"
	"leasehold.dev/leasehold/test/standin/managed"
)

var sharedKinds = []v1alpha1.DatastoreKind{v1alpha1.ObjectStore, v1alpha1.KeyValue, v1alpha1.Queue, v1alpha1.Topic}

// privateStoreOf returns the name of the owner's store of a kind that it grants to nobody.
func privateStoreOf(kind v1alpha1.DatastoreKind) string { return "own-" + storeOf(kind) }

// The steps are the life of one pair, because composing it takes most of the time. At the elevated tier each tenant has its own key.
func TestATenantUsesAnothersStoresAsGrantedAndNothingElse(t *testing.T) {
	scenario(t)
	for _, tier := range []v1alpha1.ComplianceTier{v1alpha1.TierStandard, v1alpha1.TierElevated} {
		t.Run(string(tier), func(t *testing.T) {
			if tier == v1alpha1.TierStandard {
				onlyIfFull(t)
			}
			t.Parallel()
			p := newPair(t, tier)
			p.settle()
			p.owner.staysAtRest()
			p.user.staysAtRest()
			// A running pod keeps its bindings, whatever becomes of the grant.
			bindings := deploy(p.user).bindings
			trials := p.atReadWrite()
			for _, kind := range sharedKinds {
				if keyed := slices.ContainsFunc(trials, func(tr trial) bool { return tr.kind == kind && tr.needsAKey() }); keyed != (tier == v1alpha1.TierElevated) {
					t.Errorf("A call to the shared %s needs the owner's key: %t.", kind, keyed)
				}
			}
			p.expectDelivery("placed")

			t.Log("A role is deleted although a paused owner's policy is on it.")
			p.removeSenderWhileTheOwnerIsPaused()

			t.Log("The owner lowers every grant to read.")
			p.owner.edit(p.grants(v1alpha1.Read))
			p.owner.settle()
			trials = append(trials, p.belowReadWrite(bindings, true)...)
			p.expectDelivery("placed")

			t.Log("The owner revokes them all while the user is paused.")
			resume := p.user.settle().pause()
			p.owner.edit("grants: null").settle()
			trials = append(trials, p.belowReadWrite(bindings, false)...)
			p.expectDelivery()
			resume()
			p.user.settle().staysAtRest()
			p.owner.staysAtRest()

			judgeTrials(t, trials)
			must(t, noneFailed(slices.Concat(p.owner.operations(), p.user.operations())))
		})
	}
}

// A pair is an owner with two stores of each kind that can be shared, and a user of one of each. Both know a shared store by one name.
type pair struct {
	t           *testing.T
	owner, user *tenant
	// pods counts the pods that have run, so that each has an identity of its own.
	pods int
}

func newPair(t *testing.T, tier v1alpha1.ComplianceTier) *pair {
	t.Helper()
	var stores []string
	for _, kind := range sharedKinds {
		for _, name := range []string{storeOf(kind), privateStoreOf(kind)} {
			stores = append(stores, fmt.Sprintf("{name: %s, kind: %s, %[2]s: %s}", name, kind, cmp.Or(applications.ByKind[kind].Options, "{}")))
		}
	}
	p := &pair{
		t:     t,
		owner: newTenant(t, tier, `workloads: [{name: writer, access: [{datastore: "*", level: readwrite}]}], datastores: [`+strings.Join(stores, ", ")+"]"),
		user:  newTenant(t, tier, "workloads: []"),
	}
	editSpec(t, p.owner.team, "sharesWith: ["+p.user.team.GetName()+"]")
	editSpec(t, p.user.team, "sharesWith: ["+p.owner.team.GetName()+"]")
	var uses []string
	for _, kind := range sharedKinds {
		uses = append(uses, fmt.Sprintf("{name: %s, team: %s, tenant: %s, datastore: %[1]s}", storeOf(kind), p.owner.team.GetName(), tenantName))
	}
	p.owner.edit(p.grants(v1alpha1.ReadWrite))
	p.user.edit(fmt.Sprintf("uses: [%s], datastores: [{name: inbox, kind: queue, queue: {sources: [{datastore: %s, filter: {type: [placed]}}]}}], %s",
		strings.Join(uses, ", "), storeOf(v1alpha1.Topic), usersWorkloads(true)))
	return p
}

// grants returns the owner's grants at a level. That of the bucket has a prefix, which no workload asks for.
func (p *pair) grants(level v1alpha1.Level) string {
	var grants []string
	for _, kind := range sharedKinds {
		grant := fmt.Sprintf("team: %s, tenant: %s, datastore: %s, level: %s", p.user.team.GetName(), tenantName, storeOf(kind), level)
		if catalogue.TakesPrefix(kind) {
			grant += ", prefix: " + uploads
		}
		grants = append(grants, "{"+grant+"}")
	}
	return "grants: [" + strings.Join(grants, ", ") + "]"
}

// usersWorkloads returns a workload for each level, and one that has all of its own tenant's stores.
func usersWorkloads(withSender bool) string {
	workload := func(name string, level v1alpha1.Level) string {
		var access []string
		for _, kind := range sharedKinds {
			if catalogue.Allows(kind, level) {
				access = append(access, fmt.Sprintf("{datastore: %s, level: %s}", storeOf(kind), level))
			}
		}
		return fmt.Sprintf("{name: %s, access: [%s]}", name, strings.Join(access, ", "))
	}
	workloads := []string{workload("writer", v1alpha1.ReadWrite), workload("reader", v1alpha1.Read), `{name: bystander, access: [{datastore: "*", level: readwrite}]}`}
	if withSender {
		workloads = append(workloads, workload("sender", v1alpha1.Send))
	}
	return "workloads: [" + strings.Join(workloads, ", ") + "]"
}

// settle waits until every grant is in force, and both tenants are at rest.
func (p *pair) settle() {
	p.t.Helper()
	eventually(p.t, "every grant and use is Ready", func() error {
		entries := slices.Concat(p.owner.status().Grants, p.user.status().Uses)
		waiting := slices.ContainsFunc(entries, func(e v1alpha1.ShareStatus) bool { return e.Phase != v1alpha1.Ready })
		return expect(len(entries) == 2*len(sharedKinds) && !waiting, "they are %+v", entries)
	})
	p.user.settle()
	p.owner.settle()
}

// pause stops Crossplane from reconciling the tenant, until resume is called.
func (tn *tenant) pause() (resume func()) {
	tn.t.Helper()
	xr := tn.xr()
	patch(tn.t, xr, `metadata: {annotations: {crossplane.io/paused: "true"}}`)
	eventually(tn.t, "the tenant is paused", func() error {
		synced := managed.ConditionOf(get(tn.t, xr), "Synced")
		return expect(synced.Reason == "ReconcilePaused", "it has %+v", synced)
	})
	return func() { patch(tn.t, xr, "metadata: {annotations: {crossplane.io/paused: null}}") }
}

func (p *pair) removeSenderWhileTheOwnerIsPaused() {
	t := p.t
	t.Helper()
	resume := p.owner.pause()
	role := map[string]string{"RoleName": path.Base(deploy(p.user).roles["sender"].ARN)}
	var held struct{ PolicyNames []string }
	callAWS(t, p.user.cluster, "iam", "ListRolePolicies", role, &held)
	must(t, expect(slices.ContainsFunc(held.PolicyNames, func(name string) bool { return strings.HasPrefix(name, "granted-by") }), "the role has only %v", held.PolicyNames))

	p.user.edit(usersWorkloads(false)).settle()
	must(t, p.user.refusal("NoSuchEntity", "iam", "GetRole", role))
	resume()
	p.settle()
}

// expectDelivery publishes on the owner's topic, and fails unless the user's queue gets just these of the messages.
func (p *pair) expectDelivery(want ...string) {
	p.t.Helper()
	p.owner.publish(storeOf(v1alpha1.Topic), "placed", "shipped")
	p.user.receives("inbox", want...)
}
