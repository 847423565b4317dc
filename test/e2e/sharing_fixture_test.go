//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
)

// Every grant in these tests has the three things that an owner composes for: a port, a store for a role, and a topic for a queue.
const (
	ownersStores = "{name: jobs, kind: queue}, {name: orders, kind: topic}"
	usersStores  = "{name: inbox, kind: queue, queue: {sources: [{datastore: their-orders}]}}"
	ownersSpec   = "workloads: [], datastores: [" + ownersStores + "], "
	usersSpec    = "datastores: [" + usersStores + "], "
)

// A peer names another tenant, which need not exist.
type peer struct{ team, tenant string }

func (tm *team) peer(tenant string) peer { return peer{team: tm.name, tenant: tenant} }

func (tn *tenant) peer() peer { return tn.team.peer(tn.claim.GetName()) }

func (p peer) String() string { return "team: " + p.team + ", tenant: " + p.tenant }

// granting returns the part of an owner's spec that gives some tenants everything.
func granting(users ...peer) string {
	var grants []string
	for _, user := range users {
		grants = append(grants, fmt.Sprintf("{%s, ports: [8080]}, {%[1]s, datastore: jobs, level: send}, {%[1]s, datastore: orders}", user))
	}
	return "grants: [" + strings.Join(grants, ", ") + "]"
}

// using returns the part of a user's spec that asks an owner for everything.
func using(owner peer) string {
	return fmt.Sprintf(`workloads: [{name: app, access: [{datastore: their-jobs, level: send}]}],
		uses: [{name: dispatch, %s, ports: [8080]}, {name: their-jobs, %[1]s, datastore: jobs}, {name: their-orders, %[1]s, datastore: orders}]`, owner)
}

// sharingTeams returns two Teams that list each other in sharesWith.
func sharingTeams(t *testing.T) (owners, users *team) {
	t.Helper()
	first, second := fmt.Sprintf("t%02d", teams.Add(1)), fmt.Sprintf("t%02d", teams.Add(1))
	return newTeamNamed(t, first, "sharesWith: ["+second+"]"), newTeamNamed(t, second, "sharesWith: ["+first+"]")
}

// A share is an owner and a user, as a cluster and AWS know them. It reads no status, so it serves tenants that are paused or gone.
type share struct {
	t           *testing.T
	cluster     *controlplane.Cluster
	owner, user *tenant
}

func shareOn(c *controlplane.Cluster, owner, user *tenant) share {
	return share{t: owner.t, cluster: c, owner: owner, user: user}
}

// given lists what the owner gives the user now.
func (s share) given() []string {
	var given []string
	policies := fmt.Sprint(list(s.t, s.cluster, networkingV1, "NetworkPolicy", s.owner.namespace))
	if strings.Contains(policies, "kubernetes.io/metadata.name:"+s.user.namespace+" ") {
		given = append(given, "port")
	}
	inAWS, users := s.owner.ledger(), s.user.ledger()
	if slices.ContainsFunc(users.of(standin.Role), func(role standin.Entry) bool { return inAWS.of(standin.RolePolicy).mentions(role.Name) }) {
		given = append(given, "store")
	}
	if slices.ContainsFunc(users.of(standin.Queue), func(queue standin.Entry) bool { return inAWS.of(standin.Subscription).mentions(queue.ARN()) }) {
		given = append(given, "topic")
	}
	return given
}

func (s share) open() error {
	given := s.given()
	return expect(slices.Equal(given, []string{"port", "store", "topic"}), "%s has only %v", s.user.namespace, given)
}

func (s share) closed() error {
	given := s.given()
	return expect(len(given) == 0, "%s has %v", s.user.namespace, given)
}

// waitOpen waits until the user has everything, and both tenants are Ready.
func (s share) waitOpen() share {
	s.t.Helper()
	eventually(s.t, "the share is open", s.open)
	s.user.waitForUses(v1alpha1.Ready)
	s.owner.waitReady()
	s.user.waitReady()
	return s
}

func (s share) waitClosed() {
	s.t.Helper()
	eventually(s.t, "the share is closed", s.closed)
}

func inPhase(entries []v1alpha1.ShareStatus, phase v1alpha1.Phase) error {
	return expect(len(entries) > 0 && !slices.ContainsFunc(entries, func(e v1alpha1.ShareStatus) bool { return e.Phase != phase }), "they are %+v", entries)
}

func (tn *tenant) waitForUses(phase v1alpha1.Phase) {
	tn.t.Helper()
	eventually(tn.t, "each of the uses is "+string(phase), func() error { return inPhase(tn.status().Uses, phase) })
}

func (tn *tenant) waitForGrants(phase v1alpha1.Phase) {
	tn.t.Helper()
	eventually(tn.t, "each of the grants is "+string(phase), func() error { return inPhase(tn.status().Grants, phase) })
}

// halves returns the ConfigMaps that a tenant publishes on the hub.
func (tn *tenant) halves() []object {
	tn.t.Helper()
	return slices.DeleteFunc(list(tn.t, hub.Cluster, "v1", "ConfigMap", infrastructureNamespace), func(o object) bool { return !tn.owns(o.GetLabels()) })
}

// half returns the one ConfigMap that a tenant publishes.
func (tn *tenant) half() *object {
	tn.t.Helper()
	halves := tn.halves()
	must(tn.t, expect(len(halves) == 1, "%s publishes %d halves", tn.namespace, len(halves)))
	return &halves[0]
}

// freeze pauses a tenant's XR, and waits until Crossplane has noticed.
func (tn *tenant) freeze() {
	tn.t.Helper()
	pause(tn.t, tn.xr())
	waitForCondition(tn.t, tn.xr(), "Synced", "False", "paused")
}

// stall makes every pass of Crossplane over a tenant fail, in the way that docs/security.md says its team can.
func (tn *tenant) stall() {
	t := tn.t
	t.Helper()
	const clashing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: %s}, immutable: %t, data: {from: %s}}"
	must(t, tn.team.developer(hub.Cluster).Create(t.Context(), parse(t, clashing, tn.namespace, true, "team")))
	must(t, hub.Apply(t.Context(), tn.team.declare("TenantProfile", tn.namespace, fmt.Sprintf(
		"selector: {matchLabels: {leasehold.dev/team: $TEAM, leasehold.dev/tenant: %s}}, resources: ["+clashing+"]", tn.claim.GetName(), tn.namespace, false, "profile"))))
	waitForCondition(t, tn.xr(), "Synced", "False", "cannot get existing composed resources")
}

// plant makes a user write copies of some halves in a namespace of its own, and fails the test if it could write them where they count.
func plant(t *testing.T, writer client.Client, namespace string, halves ...*object) {
	t.Helper()
	mayNot(t, writer, infrastructureNamespace, everyVerb, []string{"configmaps"})
	for _, half := range halves {
		copied := controlplane.Ref("v1", "ConfigMap", infrastructureNamespace, half.GetName())
		copied.SetLabels(half.GetLabels())
		copied.Object["data"] = half.Object["data"]
		must(t, refused(tryCreate(t, writer, copied), "cannot create"))
		copied.SetNamespace(namespace)
		eventually(t, "a copy is written", func() error { return writer.Create(t.Context(), copied.DeepCopy()) })
	}
}
