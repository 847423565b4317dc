package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/test/standin"
)

const (
	aTable      = "datastores: [{name: s, kind: keyValue}]"
	badHostname = "hostnames: [not.ours.example.org]"
)

// remoteAt returns a tenant at a compliance tier on the remote cluster far, which is dedicated to it.
func remoteAt(t failer, tier v1alpha1.ComplianceTier, specs ...string) *world {
	return remote(t, append(specs, "complianceTier: "+string(tier))...).editRecord("far", "dedicatedTo: {team: alpha, tenant: shop}")
}

func TestFloorsOutlastTheStatus(t *testing.T) {
	edits := map[string]string{
		"environment: {tier: ground}": `"ground" cannot replace "flight"`,
		"complianceTier: standard":    `"standard" cannot replace "elevated"`,
		"cluster: other":              `"other" cannot replace "far"`,
		"team: bravo":                 `"bravo" cannot replace "alpha"`,
	}
	for edit, refusal := range edits {
		for _, firstRelease := range []bool{false, true} {
			w := remote(t, aTable, inFlight, "complianceTier: elevated").
				add(cluster("other", "{local: false, aws: {clusterName: other}}"), record(v1alpha1.KindTeam, "bravo", openTeam, "claimNamespace: alpha")).mustBeReady()
			everything := w.inAWS(standin.Kinds()...)
			if firstRelease {
				w.asFirstRelease()
			}
			expectText(t, w.edit(edit).dropStatus().settle().refusal(), refusal)
			expectEqual(t, "Fatal after "+edit, firstRelease, fatalOf(w.rsp) != "")
			expect(t, w.stored["datastore/s/table"], "spec.forProvider.deletionProtectionEnabled: true")
			expectEqual(t, "resources in AWS", everything, w.inAWS(standin.Kinds()...))
		}
	}
}

func TestARefusedTenantWithNoStatusIsStillRepairedAndCanBeSuspended(t *testing.T) {
	for _, w := range []*world{tenant(t, everyKind), remote(t, everyKind)} {
		w.mustBeReady().edit(aTable).mustBeReady()
		retained := w.xr.get("status.retained")
		w.editRecord("alpha", "datastoreKinds: [queue]").dropStatus().lose("network/default-deny").edit("lifecycle: suspended").settle()
		expectText(t, w.refusal(), "datastoreKinds")
		expectEqual(t, "default-deny is back", true, w.stored["network/default-deny"] != nil)
		expectEqual(t, "grants in AWS", 0, len(w.inAWS(standin.RolePolicy)))
		expectEqual(t, "retained", retained, w.xr.get("status.retained"))
	}
}

func TestLostStatusAndAnInvalidProfileDeleteNoProfileObject(t *testing.T) {
	w := tenant(t).add(profile("extra", "{selector: {}, resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}]}")).mustBeReady()
	w.editRecord("extra", "colour: red").dropStatus().settle()
	expectText(t, fatalOf(w.rsp), "extra")
	expectEqual(t, "the profile's objects", 1, len(keysUnder("profile/", w.stored)))
}

func TestARefusalAfterAFailedPassBringsNothingBack(t *testing.T) {
	const (
		before = `{datastores: [{name: files, kind: objectStore, objectStore: {lifecycleExpireDays: 1}}, {name: jobs, kind: queue}],
			egress: [{cidr: 192.0.2.0/24, ports: [443]}], apps: [{name: web, repoURL: "https://git.example.org/web"}],
			workloads: [{name: app, policies: [mail], access: [{datastore: files, level: readwrite}, {datastore: jobs, level: read}]},
			{name: peek, access: [{datastore: files, level: read}]}]}`
		narrower = `{egress: null, apps: null, workloads: [{name: app, access: [{datastore: jobs, level: read}]}, {name: peek}]}`
		noExpiry = `datastores: [{name: files, kind: objectStore}, {name: jobs, kind: queue}]`
	)
	failures := map[string]func(key string) bool{
		"only the status is not written": func(string) bool { return false },
		"the namespace is not written":   func(key string) bool { return key == "namespace" },
	}
	for name, forbidden := range failures {
		for _, edit := range []string{"{}", noExpiry} {
			w := tenant(t, before).mustBeReady()
			bucket := w.store("datastores", "files").text("externalName")
			w.forbidden = forbidden
			w.edit(narrower).edit(edit).settle().forbidden = nil
			w.edit(badHostname).settle()

			expectEqual(t, name+": the expiry is in force", edit != noExpiry, w.stored["datastore/files/lifecycle"].get("spec.forProvider.rule[1]") != nil)
			policy := w.stored["workload/app/grants"].text("spec.forProvider.policy")
			expectText(t, policy, "sqs:ReceiveMessage")
			expectEqual(t, name+": the bucket is granted", false, strings.Contains(policy, bucket) || w.stored["workload/peek/grants"] != nil)
			expectEqual(t, name+": attachments", 0, len(w.inAWS(standin.RolePolicyAttachment)))
			expectEqual(t, name+": apps", 0, len(keysUnder("app/", w.stored)))
			expectEqual(t, name+": the egress is open", false, strings.Contains(fmt.Sprint(w.stored["network/allow"]), "192.0.2.0"))
			w.edit("hostnames: null").mustBeReady()
		}
	}
}

func TestARefusalAfterAFailedPassBringsNoEgressBackOnARemoteCluster(t *testing.T) {
	w := remote(t, "egress: [{cidr: 192.0.2.0/24, ports: [443]}]").mustBeReady()
	isOpen := func() bool { return strings.Contains(fmt.Sprint(w.stored["network/allow"]), "192.0.2.0") }
	expectEqual(t, "the declared egress is open", true, isOpen())
	w.forbidden = func(key string) bool { return key == "namespace" }
	w.edit("egress: null").settle().forbidden = nil
	w.edit(badHostname).settle()
	expectEqual(t, "the withdrawn egress is open", false, isOpen())
}

func TestARefusedTypoWithdrawsNoAccess(t *testing.T) {
	w := tenant(t, aTable, "workloads: [{name: app, access: [{datastore: s, level: readwrite}]}]").mustBeReady()
	policy := w.resource("workload/app/grants")
	w.edit("workloads: [{name: app, access: [{datastore: z, level: readwrite}]}]").settle()
	expectText(t, w.refusal(), `"z"`)
	expectEqual(t, "policy", policy, w.resource("workload/app/grants"))
}

func TestATenantCreatedAgainCannotLowerTheTiersOfItsStores(t *testing.T) {
	lowerings := map[string]string{"complianceTier: standard": "spec.complianceTier to elevated", "environment: {tier: ground}": "spec.environment.tier to flight"}
	for _, kind := range datastore.Kinds {
		for lower, remedy := range lowerings {
			first := atTier(t, v1alpha1.TierElevated, inFlight, "datastores: ["+storeEntry("s", kind, samples[kind.Name].options)+"]").mustBeReady()
			adoptions := fmt.Sprintf("{tenant: shop, resource: datastore/s, externalName: %q}", first.store("datastores", "s").text("externalName"))
			if group := first.xr.text("status.assignedIDs.securityGroup"); group != "" {
				adoptions += ", {tenant: shop, resource: securityGroup, externalName: " + group + "}"
			}
			stores, w := first.inAWS(), first.recreated().editRecord("alpha", "adoptions: ["+adoptions+"]")
			stop := w.cloud.Intercept(func(c standin.Call) error {
				if c.Verb == standin.Update && c.Kind != standin.Key && c.Kind != standin.SecurityGroup {
					t.Errorf("%s, %s: %s %s is changed", kind.Name, lower, c.Kind, c.Name)
				}
				return nil
			})
			expectText(t, w.edit(lower).settle().refusal(), "cannot be lowered", remedy)
			expectEqual(t, "grants in AWS", 0, len(w.inAWS(standin.RolePolicy)))
			stop()
			expectEqual(t, "stores in AWS", stores, w.edit("complianceTier: elevated").edit(inFlight).mustBeReady().inAWS())
		}
	}
}

func TestASecondHubTakesEverythingBackFromTheSpokesNamespace(t *testing.T) {
	for _, tier := range compliance.Tiers {
		first := remoteAt(t, tier, inFlight, everyKind)
		first.editRecord("dev", `aws: {accountID: "444455556666", permissionsBoundaryARN: null, nodeRoleARN: null, backupRoleARN: null}`).mustBeReady()
		first.xr.set("spec.datastores", first.xr.get("spec.datastores").([]any)[1:])
		everything, retained := first.mustBeReady().inAWS(standin.Kinds()...), first.xr.get("status.retained")

		w := first.onNewHub().mustBeReady()
		expectEqual(t, string(tier)+": resources in AWS", everything, w.inAWS(standin.Kinds()...))
		expectEqual(t, string(tier)+": retained", retained, w.xr.get("status.retained"))
	}
}

func TestASecondHubLeavesTheNamespaceAloneWhileGitLowersOrReplacesSomething(t *testing.T) {
	for _, edit := range []string{"environment: {tier: ground}", "complianceTier: standard", "datastores: [{name: s, kind: queue}]"} {
		first := remoteAt(t, v1alpha1.TierElevated, inFlight, aTable).mustBeReady()
		everything, namespace := first.inAWS(standin.Kinds()...), first.spoke["team-alpha-shop"].clone()

		w := first.onNewHub().edit(edit).settle()
		expectText(t, w.refusal(), "cannot replace")
		expectEqual(t, "the namespace after "+edit, namespace, w.spoke["team-alpha-shop"])
		w.edit(inFlight).edit(aTable).edit("complianceTier: elevated").mustBeReady()
		expectEqual(t, "resources in AWS", everything, w.inAWS(standin.Kinds()...))
	}
}

func TestASpokesNamespaceCannotGiveATenantAnotherStore(t *testing.T) {
	first := remote(t, "datastores: [{name: s, kind: objectStore}]").mustBeReady()
	annotations := first.spoke["team-alpha-shop"].object("metadata.annotations")
	annotations[v1alpha1.AnnotationMemory] = `{"datastores": [{"name": "s", "kind": "objectStore", "externalName": "theirs", "adoption": "Unlisted"}]}`
	w := first.onNewHub().settle()
	expect(t, w.store("datastores", "s"), "adoption: Withdrawn")
	expectEqual(t, "the store's resources", 0, len(keysUnder("datastore/", w.desired)))
}

func TestWithNoMemoryEachDuplicateNamesTheAdoptionThatMendsIt(t *testing.T) {
	first := remoteAt(t, v1alpha1.TierHIPAA, "datastores: [{name: db, kind: relational}]").mustBeReady()
	everything := first.inAWS(standin.Kinds()...)
	ids := first.xr.object("status.resourceIDs")
	expectEqual(t, "a rule, an association, a plan and a selection", 4, len(ids))
	adoptions := []string{"{tenant: shop, resource: securityGroup, externalName: " + first.xr.text("status.assignedIDs.securityGroup") + "}"}
	var later []string
	for key, id := range ids {
		entry := fmt.Sprintf("{tenant: shop, resource: composed/%s, externalName: %q}", key, id)
		if strings.Contains(key, "backup/") {
			// The stand-in would make a second plan with no error, so these must be adopted first.
			adoptions = append(adoptions, entry)
		} else {
			later = append(later, entry)
		}
	}
	adopt := func(entries []string) string { return "adoptions: [" + strings.Join(entries, ", ") + "]" }

	w := first.asFirstRelease().onNewHub().editRecord("alpha", adopt(adoptions)).settle()
	expectText(t, w.condition(v1alpha1.ConditionDatastoresReady).GetMessage(), "resource: composed/security-group/ingress/5432")
	expectText(t, w.condition(v1alpha1.ConditionWorkloadsReady).GetMessage(), "resource: composed/workload/app/association/")

	wrong := strings.NewReplacer("sgr-0", "sgr-1", `"a-0`, `"a-1`).Replace(adopt(append(adoptions, later...)))
	expectEqual(t, "Ready with wrong IDs", false, w.editRecord("alpha", wrong).settle().ready())
	w.editRecord("alpha", adopt(append(adoptions, later...))).mustBeReady().editRecord("alpha", "adoptions: null").mustBeReady()
	expectEqual(t, "resources in AWS", everything, w.inAWS(standin.Kinds()...))
}

func TestARestoredDatabaseKeepsItsMinorVersionAndLogin(t *testing.T) {
	w := tenant(t, version("16")).mustBeReady()
	policy := w.resource("workload/app/grants")
	delete(w.stored["datastore/s/cluster"], "status")
	expect(t, w.dropStatus().pass().resource("datastore/s/cluster"), `spec.forProvider.engineVersion: "16.4"`)
	expectEqual(t, "policy", policy, w.resource("workload/app/grants"))
}

func TestATenantIsNotIsolatedWhileItsSpokesRecordIsMissing(t *testing.T) {
	w := remote(t).mustBeReady()
	far := w.record("far")
	expectText(t, w.remove("far").settle().condition(v1alpha1.ConditionIsolated).GetMessage(), "TenantCluster far is missing")
	w.add(far).mustBeReady()
}

func TestAStatusThatIsNewerThanTheMemoryWins(t *testing.T) {
	w := tenant(t).mustBeReady()
	// Crossplane goes on, and writes the status, when an admission policy denies one update.
	denied := w.stored["namespace"].clone()
	settle := func(edit string) {
		w.edit(edit).settleBy(func() {
			w.pass().runProviders()
			w.stored["namespace"] = denied.clone()
		})
	}
	settle(aTable)
	settle("datastores: null")
	settle(badHostname)
	expect(t, w.store("retained", "s"), "kind: keyValue")
}

func TestARefusalDoesNotLowerATierThatAFailedPassGaveOnlyToAStore(t *testing.T) {
	w := tenant(t, "datastores: [{name: db, kind: relational}]").mustBeReady()
	w.forbidden = func(key string) bool { return key == "namespace" }
	w.edit("environment: {tier: flight}").pass().runProviders()
	w.forbidden = nil
	expectText(t, w.edit("hostnames: [not.ours.example.org]").settle().refusal(), "spec.hostnames[0]")
	expect(t, w.settingsOf(standin.DBCluster), "deletionProtection: true")
}
