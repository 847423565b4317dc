package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
)

// propose commits a base to main, and leaves the head in the work tree.
func propose(t *testing.T, base, head []edit) {
	t.Helper()
	files := enter(t, base...)
	clitest.Commit(t, ".")
	clitest.Write(t, ".", apply(t, files, head))
}

type planCase struct {
	reason     string
	base, head []edit
	// want is an outline of the whole plan, and says is text that the output must contain.
	want, says []string
}

func outline(p plan.Plan) (lines []string) {
	for _, problem := range p.Problems {
		lines = append(lines, "refused "+problem.Object+" "+problem.Field)
	}
	for _, t := range p.Tenants {
		for _, c := range t.Changes {
			lines = append(lines, fmt.Sprint(t.Name, " ", c.Type, " ", c.Subject))
		}
	}
	for _, r := range p.Records {
		lines = append(lines, fmt.Sprint(r, " ", r.Action, " ", r.Reaches))
	}
	return lines
}

func testPlans(t *testing.T, code exitCode, cases map[string]planCase) {
	t.Helper()
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			propose(t, tc.base, tc.head)
			text := run(t, "plan", "--base", "main", ".")
			text.expect(t, tc.reason, code, tc.says...)
			got := decode[plan.Plan](t, run(t, "plan", "--base", "main", "--output", "json", "."))
			if diff := cmp.Diff(tc.want, outline(got)); diff != "" {
				t.Errorf("%s\n(-want +got):\n%s\n%s", tc.reason, diff, text.stdout)
			}
			acknowledged := code
			if code == exitDataAtRisk {
				acknowledged = exitOK
			}
			run(t, "plan", "--base", "main", "--allow-data-loss", ".").expect(t, "The flag acknowledges data at risk, and nothing else.", acknowledged)
		})
	}
}

var (
	removeJobs      = shop("    - {name: jobs, kind: queue}\n", "")
	armJobs         = shop("kind: queue", "kind: queue, deletionPolicy: Delete")
	noQueues        = alpha("spec:", "spec:\n  datastoreKinds: [relational, keyValue, objectStore]")
	inFlight        = demo("team: bravo", "team: bravo\n  environment: {tier: flight}")
	badHostname     = shop("shop.alpha.example.org", "shop.example.com")
	mendHostname    = shop("shop.example.com", "shop.alpha.example.org")
	adoptFiles      = bravo("adoptions: []", "adoptions: [{tenant: demo, resource: datastore/files, externalName: old-files}]")
	expiringImport  = demo("objectStore", "objectStore, adopt: true, objectStore: {lifecycleExpireDays: 7}")
	importIsMended  = []string{"bravo/demo warning declaration", "bravo/demo adopted store files", "bravo/demo expiry store files"}
	webApp          = demo("team: bravo", "team: bravo\n  apps: [{name: web, repoURL: 'https://example.org/web'}]")
	externalSecrets = cluster("engine: flux", "engine: flux, extraKinds: [{group: external-secrets.io, kind: ExternalSecret}]")
	pauseShop       = shop("name: shop", "name: shop, annotations: {crossplane.io/paused: 'true'}")
	demoIsDeleted   = []string{"bravo/demo deleted namespace team-bravo-demo", "bravo/demo orphaned store files"}
	claimIsMoved    = []string{demoIsDeleted[0], "bravo/demo created namespace team-bravo-demo", "bravo/demo moved store files", "bravo/demo gained workload app"}
	shopIsMended    = "alpha/shop warning declaration"
	cartsWith       = func(options string) edit { return shop("kind: keyValue", "kind: keyValue, keyValue: {"+options+"}") }
	demoIsReplaced  = func(name string) []string {
		return []string{name + " created namespace team-" + strings.ReplaceAll(name, "/", "-"), name + " created store files", name + " gained workload app"}
	}
)

func TestPlanExitsWith3WhenDataIsAtRisk(t *testing.T) {
	testPlans(t, exitDataAtRisk, map[string]planCase{
		"RemovedStore": {
			reason: "A retained store stays, and its grant goes.", head: []edit{removeJobs},
			want: []string{"alpha/shop orphaned store jobs", "alpha/shop lost workload api"},
			says: []string{"Data at risk: 1 store orphaned.", "lh-alpha-shop-jobs-", "readwrite on jobs"},
		},
		"DestroyedStore": {
			reason: "A store that the base armed goes with its entry.",
			base:   []edit{armJobs}, head: []edit{shop("    - {name: jobs, kind: queue, deletionPolicy: Delete}\n", "")},
			want: []string{"alpha/shop destroyed store jobs", "alpha/shop lost workload api"}, says: []string{"1 store destroyed"},
		},
		"RenamedStore": {
			reason: "A rename needs createdAs.", head: []edit{demo("name: files", "name: blobs")},
			want: []string{"bravo/demo orphaned store files", "bravo/demo created store blobs", "bravo/demo gained workload app", "bravo/demo lost workload app"},
			says: []string{"if blobs is the same store, give it createdAs: files"},
		},
		"DroppedCreatedAs": {
			reason: "The name stays, but the store behind it is another.",
			base:   []edit{demo("name: files", "name: files, createdAs: first, deletionPolicy: Delete")}, head: []edit{demo("", demoTenant)},
			want: []string{"bravo/demo destroyed store files", "bravo/demo created store files", "bravo/demo gained workload app", "bravo/demo lost workload app"},
			says: []string{"createdAs: first"},
		},
		"DeletedTenant": {reason: "Its namespace goes and its stores stay.", head: []edit{demo("", "")}, want: demoIsDeleted, says: []string{"1 namespace deleted"}},
		"Decommissioned": {
			reason: "A flight tenant can go once it is decommissioning.",
			base:   []edit{inFlight, demo("team: bravo", "team: bravo\n  lifecycle: decommissioning")}, head: []edit{demo("", "")}, want: demoIsDeleted,
		},
		"RenamedTenant": {
			reason: "A tenant's name is its identity.", head: []edit{demo("name: demo", "name: trial")},
			want: append(demoIsDeleted[:2:2], demoIsReplaced("bravo/trial")...), says: []string{"cannot be renamed"},
		},
		"MovedClaim": {
			reason: "A claim in another namespace is another object.",
			head:   []edit{bravo("spec:", "spec:\n  claimNamespace: claims"), demo("namespace: bravo", "namespace: claims")},
			want:   append(slices.Clone(claimIsMoved), "Team bravo changed []"),
		},
		"ExpiryShortened": {
			reason: "Objects go sooner.", head: []edit{shop("365", "30")},
			want: []string{"alpha/shop expiry store images"}, says: []string{"after 30 days, down from 365"},
		},
		"ExpiryAdded": {reason: "Objects were kept for ever.", head: []edit{demo("objectStore", "objectStore, objectStore: {lifecycleExpireDays: 9000}")}, want: []string{"bravo/demo expiry store files"}},
		"ExpiryWithRename": {
			reason: "A rename does not hide it.", head: []edit{demo("files, kind: objectStore", "blobs, createdAs: files, kind: objectStore, objectStore: {lifecycleExpireDays: 1}")},
			want: []string{"bravo/demo changed store blobs", "bravo/demo expiry store blobs"},
		},
		"VersioningOff":   {reason: "Overwrites become final.", head: []edit{shop("365", "365, versioning: false")}, want: []string{"alpha/shop expiry store images"}},
		"TTLAdded":        {reason: "Items may already have the attribute.", head: []edit{cartsWith("ttlAttribute: at")}, want: []string{"alpha/shop expiry store carts"}},
		"TTLChanged":      {reason: "The other attribute may be in the past.", base: []edit{cartsWith("ttlAttribute: until")}, head: []edit{shop("until", "since")}, want: []string{"alpha/shop expiry store carts"}},
		"RecoveryOff":     {reason: "Restore points go.", head: []edit{cartsWith("pointInTimeRecovery: false")}, want: []string{"alpha/shop expiry store carts"}},
		"MessagesShorter": {reason: "The base's default counts.", head: []edit{shop("kind: queue", "kind: queue, queue: {messageRetentionSeconds: 60}")}, want: []string{"alpha/shop expiry store jobs"}},
		"BackupsShorter": {
			reason: "Removing the option falls back to the tier's days.",
			base:   []edit{shop("relational", "relational, relational: {backupRetentionDays: 30}")}, head: []edit{shop("", shopTenant)},
			want: []string{"alpha/shop expiry store orders"}, says: []string{"7 days, down from 30"},
		},
		"AdoptedWithExpiry": {
			reason: "An adopted bucket has objects already.",
			base:   []edit{expiringImport}, head: []edit{adoptFiles},
			want: []string{"bravo/demo adopted store files", "bravo/demo expiry store files", "Team bravo changed [bravo/demo]"}, says: []string{"old-files"},
		},
		"AdoptedQueue": {
			reason: "Its messages may be older than the default allows.",
			base:   []edit{demo("objectStore", "queue, adopt: true")}, head: []edit{adoptFiles},
			want: []string{"bravo/demo adopted store files", "bravo/demo expiry store files", "Team bravo changed [bravo/demo]"}, says: []string{"now last 345600 seconds"},
		},
		"AdoptedUnversioned": {
			reason: "The bucket may have versioning now.",
			base:   []edit{demo("objectStore", "objectStore, adopt: true, objectStore: {versioning: false}")}, head: []edit{adoptFiles},
			want: []string{"bravo/demo adopted store files", "bravo/demo expiry store files", "Team bravo changed [bravo/demo]"},
		},
		"AdoptionCorrected": {
			reason: "A wrong entry adopted nothing.", base: []edit{expiringImport, adoptFiles, bravo("externalName", "kind: queue, externalName")}, head: []edit{bravo("kind: queue, ", "")},
			want: append(slices.Clone(importIsMended), "Team bravo changed []"),
		},
		"AdoptedKindAllowed": {
			reason: "The Team may never have allowed the store.",
			base:   []edit{expiringImport, adoptFiles, bravo("spec:", "spec:\n  datastoreKinds: [queue]")}, head: []edit{bravo("[queue]", "[objectStore]")},
			want: append(slices.Clone(importIsMended), "Team bravo changed []"),
		},
		"AdoptedBesideAMend": {
			reason: "The base's Team had no entry.", base: []edit{expiringImport, demo("team: bravo", "team: bravo\n  bogus: 1")}, head: []edit{demo("\n  bogus: 1", ""), adoptFiles},
			want: append(slices.Clone(importIsMended), "Team bravo changed []"),
		},
		"BehindAMend": {
			reason: "A tenant that the base has wrong may still be running.", base: []edit{badHostname}, head: []edit{mendHostname, removeJobs},
			want: []string{shopIsMended, "alpha/shop orphaned store jobs", "alpha/shop changed hostnames", "alpha/shop lost workload api"},
		},
		"KindWithdrawnByTheTeam": {
			reason: "The store was made before the Team was narrowed, and removing it is the obvious fix.",
			base:   []edit{armJobs, noQueues}, head: []edit{shop("    - {name: jobs, kind: queue, deletionPolicy: Delete}\n", "")},
			want: []string{shopIsMended, "alpha/shop destroyed store jobs", "alpha/shop lost workload api"},
		},
		"FieldWithdrawnFromTheCluster": {
			reason: "The store may also be running when the record can no longer serve it.",
			base:   []edit{cluster("      nodeSecurityGroupID: sg-01\n", "")}, head: []edit{shop("    - {name: orders, kind: relational}\n", "")},
			want: []string{shopIsMended, "alpha/shop orphaned store orders"},
		},
		"ExpiryWhileTheTeamRelents": {
			reason: "The store is not new.", base: []edit{noQueues}, head: []edit{alpha("", alphaTeam), shop("kind: queue", "kind: queue, queue: {messageRetentionSeconds: 60}")},
			want: []string{shopIsMended, "alpha/shop expiry store jobs", "Team alpha changed []"},
		},
		"FlightTenantDeletedWhileRefused": {
			reason: "The deletion guard also applies to a tenant that the base has wrong.", base: []edit{inFlight, bravo("spec:", "spec:\n  datastoreKinds: [queue]")}, head: []edit{demo("", "")},
			want: []string{demoIsDeleted[0], "bravo/demo warning spec.lifecycle", demoIsDeleted[1]},
		},
		"RemovedWhileAwaitingAdoption": {
			reason: "The Team's entry may have gone since the store was adopted.", base: []edit{shop("kind: queue", "kind: queue, adopt: true")},
			head: []edit{shop("    - {name: jobs, kind: queue, adopt: true}\n", "")},
			want: []string{"alpha/shop orphaned store jobs", "alpha/shop lost workload api"}, says: []string{"if it was ever adopted"},
		},
		"ClaimFollowsItsTeam": {
			reason: "The claim ran where it was, until its Team's claimNamespace changed.",
			base:   []edit{bravo("spec:", "spec:\n  claimNamespace: claims")}, head: []edit{demo("namespace: bravo", "namespace: claims")},
			want: claimIsMoved,
		},
		"DeletedWhileRefused": {reason: "The claim may still be running, so deleting it is a risk too.", base: []edit{demo("team: bravo", "team: bravo\n  cluster: nowhere")}, head: []edit{demo("", "")}, want: demoIsDeleted},
	})
}

func TestPlanExitsWith1WhenTheClusterWouldRefuse(t *testing.T) {
	testPlans(t, exitInvalid, map[string]planCase{
		"StoreKind": {
			reason: "AWS would replace the store.", head: []edit{demo("objectStore", "queue")},
			want: []string{"refused Tenant bravo/demo spec.datastores[0].kind"}, says: []string{"tenants/demo.yaml:7"},
		},
		"KeySchema": {reason: "AWS would replace the store for this edit too.", head: []edit{cartsWith("sortKey: {name: at}")}, want: []string{"refused Tenant alpha/shop spec.datastores[1].keyValue.sortKey"}},
		"LowerTier": {
			reason: "A refused edit removes no store.",
			base:   []edit{shop("team: alpha", "team: alpha\n  complianceTier: elevated")}, head: []edit{shop("elevated", "standard"), removeJobs},
			want: []string{"refused Tenant alpha/shop spec.complianceTier", "refused Tenant alpha/shop spec.complianceTier"},
		},
		"FlightTenant": {
			reason: "It was not decommissioning in the base.", base: []edit{inFlight}, head: []edit{demo("", "")},
			want: []string{"refused Tenant bravo/demo spec.lifecycle"}, says: []string{"main:tenants/demo.yaml", "lifecycle: decommissioning"},
		},
		"ImmutableRecord": {
			reason: "The API server holds the record's subnets, so no tenant sees the edit.", head: []edit{cluster("subnet-02", "subnet-03")},
			want: []string{"refused TenantCluster dev spec.aws", "TenantCluster dev refused []"},
		},
		"DeletedTeam": {
			reason: "A Team is guarded.", base: []edit{demo("", "")}, head: []edit{bravo("", "")},
			want: []string{"refused Team bravo metadata.annotations", "Team bravo refused []"},
		},
		"NarrowedTeam": {
			reason: "What the Team withdraws is dropped all the same.", head: []edit{alpha("*.alpha", "shop.alpha")},
			want: []string{"refused Tenant alpha/shop spec.hostnames[1]", "alpha/shop changed hostnames", "Team alpha changed [alpha/shop]"},
			says: []string{"removes cart.alpha.example.org"},
		},
		"RefusalAndRisk": {
			reason: "A refusal outranks data at risk, and both are shown.", head: []edit{demo("", ""), badHostname},
			want: append([]string{"refused Tenant alpha/shop spec.hostnames[0]"}, demoIsDeleted...), says: []string{"Data at risk"},
		},
		"UnreadableFile": {reason: "Its tenant is not taken as deleted.", head: []edit{demo("spec:", "spec: [")}, want: []string{"refused  "}, says: []string{"Nothing is compared"}},
	})
}

func TestPlanListsNothingWhenNothingChanges(t *testing.T) {
	nothing := []string{"Plan: no changes\n"}
	testPlans(t, exitOK, map[string]planCase{
		"Reordered": {reason: "No list's order matters.", says: nothing, head: []edit{
			removeJobs, shop("  datastores:\n", "  datastores:\n    - {name: jobs, kind: queue}\n"),
			shop("shop.alpha.example.org, cart.alpha.example.org", "cart.alpha.example.org, shop.alpha.example.org"), shop("443, 8443", "8443, 443"),
			alpha("small, large", "large, small"), cluster("subnet-01, subnet-02", "subnet-02, subnet-01"),
		}},
		"Moved": {reason: "No file's name matters.", says: nothing, head: []edit{shop("", ""), demo("", ""), {file: "tenants/all.yml", to: demoTenant + "---\n" + shopTenant}}},
		"SpeltOut": {reason: "A default or an alias means the same when it is written.", says: nothing, head: []edit{
			demo("team: bravo", "team: bravo # ours\n  cluster: sandbox\n  quota: {cpu: 4000m, memory: 8192Mi}"), shop("kind: queue", "kind: queue, deletionPolicy: Retain"), large("8", `"8"`),
			shop("kind: relational", "kind: relational, relational: {backupRetentionDays: 7}"),
		}},
	})
}

func TestPlanDescribesEachChangeToATenant(t *testing.T) {
	// Traffic between the tenant's own pods closes in both directions.
	closedBySuspension := append(slices.Repeat([]string{"bravo/demo closed ingress"}, 4), "bravo/demo closed egress")
	testPlans(t, exitOK, map[string]planCase{
		"Armed":    {reason: "Arming loses nothing yet, but must be seen.", head: []edit{armJobs}, want: []string{"alpha/shop armed store jobs"}},
		"Disarmed": {reason: "Disarming must be seen too.", base: []edit{armJobs}, head: []edit{shop("Delete", "Retain")}, want: []string{"alpha/shop changed store jobs"}, says: []string{"no longer armed"}},
		"Renamed":  {reason: "createdAs keeps the store and the access.", head: []edit{demo("name: files", "name: blobs, createdAs: files")}, want: []string{"bravo/demo changed store blobs"}},
		"Longer":   {reason: "Later expiry is no risk.", head: []edit{shop("365", "400")}, want: []string{"alpha/shop changed store images"}, says: []string{"lifecycleExpireDays: 365 -> 400"}},
		"Access": {
			reason: "Only the difference is listed.",
			head:   []edit{shop("carts, level: read}]", "carts, level: readwrite}, {datastore: images, prefix: public/}], policies: [mail]")},
			want:   []string{"alpha/shop gained workload reports"}, says: []string{"write on carts; read on images under public/; policy arn:aws:iam::111122223333:policy/mail"},
		},
		"Egress": {
			reason: "Ports are compared one by one.", head: []edit{shop("8443", "9443")},
			want: []string{"alpha/shop opened egress", "alpha/shop closed egress"}, says: []string{"api.example.com on 9443\n", "api.example.com on 8443\n"},
		},
		"Suspended": {
			reason: "Grants and ingress follow the lifecycle.", head: []edit{demo("team: bravo", "team: bravo\n  lifecycle: suspended")},
			want: append([]string{"bravo/demo changed lifecycle", "bravo/demo lost workload app"}, closedBySuspension...),
		},
		"AccessWhileSuspended": {
			reason: "The edit is reviewed now.", base: []edit{shop("team: alpha", "team: alpha\n  lifecycle: suspended")}, head: []edit{shop("level: read}", "level: readwrite}")},
			want: []string{"alpha/shop gained workload reports"}, says: []string{"write on carts, once the tenant is active"},
		},
		"AccessAsItIsSuspended": {
			reason: "No later change shows it by itself.",
			base:   []edit{demo("team: bravo", "team: bravo\n  workloads: [{name: b}]")}, head: []edit{demo("[{name: b}]", "[{name: b, access: [{datastore: files, level: read}]}]\n  lifecycle: suspended")},
			want: append([]string{"bravo/demo changed lifecycle", "bravo/demo gained workload b"}, closedBySuspension...),
			says: []string{"read on files, once the tenant is active"},
		},
		"NewDeveloper": {
			reason: "A principal reaches every tenant of its Team.", head: []edit{bravo("spec:", "spec:\n  developers: {principalARNs: ['arn:aws:iam::111122223333:role/guest']}")},
			want: []string{"bravo/demo gained developers", "Team bravo changed [bravo/demo]"}, says: []string{"for arn:aws:iam::111122223333:role/guest"},
		},
		"NewStoreWithExpiry": {
			reason: "It may be a retained one that comes back.", head: []edit{demo("objectStore}", "objectStore}\n    - {name: logs, kind: objectStore, objectStore: {lifecycleExpireDays: 3}}")},
			want: []string{"bravo/demo created store logs", "bravo/demo gained workload app"}, says: []string{"whose objects expire after 3 days"},
		},
		"Isolation": {reason: "Compute is part of isolation.", head: []edit{demo("team: bravo", "team: bravo\n  isolation: {compute: nodes}")}, want: []string{"bravo/demo changed isolation.compute"}},
		"AdoptedNamespace": {
			reason: "It is there already, with somebody's pods and Secrets.",
			base:   []edit{demo("", ""), bravo("[]", "[{tenant: demo, resource: namespace, externalName: legacy}]")}, head: []edit{demo("", demoTenant)},
			want: []string{"bravo/demo adopted namespace legacy", "bravo/demo created store files", "bravo/demo gained workload app"},
			says: []string{"under default-deny at once", "fit the quota (cpu 4, memory 8Gi"},
		},
		"Paused": {reason: "Later edits will not arrive.", head: []edit{pauseShop}, want: []string{"alpha/shop changed reconciliation"}},
		"EditedWhilePaused": {
			reason: "The access is not withdrawn yet.", base: []edit{pauseShop}, head: []edit{shop("{datastore: carts, level: read}", "")},
			want: []string{"alpha/shop lost workload reports", "alpha/shop changed reconciliation"}, says: []string{"edits wait"},
		},
		"Resumed": {reason: "Earlier edits arrive.", base: []edit{pauseShop}, head: []edit{shop("", shopTenant)}, want: []string{"alpha/shop changed reconciliation"}, says: []string{"resumes"}},
		"RemovedApp": {
			reason: "Nothing that it deployed is deleted.", base: []edit{webApp}, head: []edit{demo("", demoTenant)},
			want: []string{"bravo/demo changed apps", "bravo/demo changed app web"}, says: []string{"what it deployed stays"},
		},
		"ExtraKind": {
			reason: "Only a tenant with apps gains the kind.", base: []edit{webApp}, head: []edit{externalSecrets},
			want: []string{"bravo/demo gained apps", "bravo/demo changed resources", "TenantCluster dev changed [bravo/demo]"}, says: []string{"may hold ExternalSecret.external-secrets.io"},
		},
		"WithdrawnKind": {
			reason: "Its objects are not pruned.", base: []edit{webApp, externalSecrets}, head: []edit{cluster(externalSecrets.to, externalSecrets.from)},
			want: []string{"bravo/demo lost apps", "bravo/demo changed resources", "TenantCluster dev changed [bravo/demo]"}, says: []string{"may no longer hold ExternalSecret.external-secrets.io"},
		},
		"RepointedApp": {
			reason: "GitOps prunes what the new folder lacks.", base: []edit{webApp}, head: []edit{demo("name: web", "name: web, path: other")},
			want: []string{"bravo/demo changed apps[web].path", "bravo/demo pruned app web"},
		},
		"Profile": {
			reason: "A profile reaches the tenants that it selects.", head: []edit{large("2g", "4g")},
			want: []string{"alpha/shop changed profileObjects[ConfigMap sizing].data.heap", "TenantProfile large changed [alpha/shop]"}, says: []string{"through TenantProfile large"},
		},
		"Team": {
			reason: "Of two edits, only one reaches a tenant.", head: []edit{bravo("spec:", "spec:\n  developers: {group: others}"), alpha("small, large", "large")},
			want: []string{"bravo/demo changed developers", "Team alpha changed []", "Team bravo changed [bravo/demo]"},
		},
		"Cluster": {
			reason: "An edit that shows only in the resources is found too.", head: []edit{cluster("policy/boundary", "policy/wider")},
			want: []string{"alpha/shop changed resources", "bravo/demo changed resources", "TenantCluster dev changed [alpha/shop bravo/demo]"},
		},
		"AlikeTenants": {
			reason: "Tenants with the same changes share a section.", head: []edit{cluster("namespace: gateway", "namespace: edge")},
			want: []string{"alpha/shop opened ingress", "alpha/shop closed ingress", "bravo/demo opened ingress", "bravo/demo closed ingress", "TenantCluster dev changed [alpha/shop bravo/demo]"},
			says: []string{"2 tenants (changed, through TenantCluster dev)\n  tenants  alpha/shop, bravo/demo\n"},
		},
		"AllowedDeletion": {
			reason: "The base's annotation lets a Team go.",
			base:   []edit{demo("", ""), bravo("name: bravo", "name: bravo, annotations: {leasehold.dev/allow-deletion: 'true'}")}, head: []edit{bravo("", "")},
			want: []string{"Team bravo deleted []"},
		},
	})
}

func TestPlanLetsABrokenBaseBeFixed(t *testing.T) {
	restore := []edit{demo("", demoTenant)}
	demoIsMended := "bravo/demo warning declaration"
	testPlans(t, exitOK, map[string]planCase{
		"Declaration": {reason: "The edit is accepted.", base: []edit{badHostname}, head: []edit{mendHostname}, want: []string{shopIsMended, "alpha/shop changed hostnames"}},
		"WhilePaused": {
			reason: "The fix waits too.", base: []edit{badHostname, pauseShop}, head: []edit{mendHostname},
			want: []string{shopIsMended, "alpha/shop changed hostnames", "alpha/shop changed reconciliation"},
		},
		"OldAdoption": {
			reason: "The fault had nothing to do with the store.",
			base:   []edit{expiringImport, adoptFiles, demo("team: bravo", "team: bravo\n  bogus: 1")}, head: []edit{demo("\n  bogus: 1", "")}, want: []string{demoIsMended},
		},
		"AccessBehindATeamsRefusal": {
			reason: "Access and traffic are compared in full.", base: []edit{badHostname}, head: []edit{shop("shop.example.com, ", ""), shop("level: read}", "level: readwrite}"), shop("8443", "8443, 22")},
			want: []string{shopIsMended, "alpha/shop gained workload reports", "alpha/shop opened egress"},
		},
		"DefaultWorkload": {
			reason: "Dropping the list brings the default, which reaches every store.", base: []edit{demo("team: bravo", "team: bravo\n  cluster: nowhere\n  workloads: []")}, head: restore,
			want: []string{demoIsMended, "bravo/demo changed cluster", "bravo/demo changed workloads"}, says: []string{`"level":"readwrite"`},
		},
		"TierThatTheTeamWithdrew": {
			reason: "It may be running at that tier, or may never have had it.",
			base:   []edit{demo("team: bravo", "team: bravo\n  complianceTier: elevated"), demo("  datastores:\n    - {name: files, kind: objectStore}\n", "")}, head: []edit{demo("elevated", "standard")},
			want: []string{
				demoIsMended, "bravo/demo warning spec.complianceTier", "bravo/demo changed complianceTier", "bravo/demo changed isolation.compute",
				"bravo/demo changed podSecurity", "bravo/demo changed tenantKey", "bravo/demo opened egress", "bravo/demo changed resources",
			},
			says: []string{`spec.complianceTier: is refused if the cluster ever accepted the base: "standard" cannot replace "elevated"`},
		},
		"WithWiderAccess": {
			reason: "A fix hides no other edit.", base: []edit{shop("team: alpha", "team: alpha\n  cluster: nowhere")}, head: []edit{shop("\n  cluster: nowhere", ""), shop("level: read}", "level: readwrite}")},
			want: []string{shopIsMended, "alpha/shop changed cluster", "alpha/shop changed workloads[reports].access", "alpha/shop changed workloads[reports].access"},
			says: []string{`adds {"datastore":"carts","level":"readwrite"}`},
		},
		"StoreKind": {reason: "No such store was made.", base: []edit{demo("objectStore", "bucket")}, head: restore, want: []string{demoIsMended, "bravo/demo created store files"}},
		"Name":      {reason: "It never ran.", base: []edit{demo("name: demo", "name: Demo")}, head: restore, want: demoIsReplaced("bravo/demo")},
		"Namespace": {reason: "This one never ran either.", base: []edit{demo(", namespace: bravo", "")}, head: restore, want: demoIsReplaced("bravo/demo")},
		"Twice":     {reason: "Either copy may be the one in force.", base: []edit{{file: "a.yaml", to: strings.Replace(demoTenant, "team: bravo", "team: bravo\n  environment: {tier: flight}", 1)}}, head: []edit{{file: "a.yaml", to: ""}}, want: []string{demoIsMended, "bravo/demo warning spec.environment.tier", "bravo/demo changed environment.tier", "bravo/demo changed resources"}},
		"Record": {
			reason: "A value that was never accepted is not immutable.", base: []edit{cluster("us-east-1", "us-east")}, head: []edit{cluster("", clusterRecord)},
			want: []string{shopIsMended, demoIsMended, "TenantCluster dev changed []"},
		},
	})
}

func TestPlanTakesAFolderOrAnEmptyBase(t *testing.T) {
	base := clitest.Folder(t, fixture)
	enter(t, removeJobs)
	run(t, "plan", "--base", base, ".").expect(t, "A folder needs no Git.", exitDataAtRisk, "store jobs")
	run(t, "plan", "--base", t.TempDir(), ".").expect(t, "The first pull request has nothing before it.", exitOK, "2 tenants created", "everything counts as new")
}

func TestPlanSeesAFolderGoWithItsLastTenant(t *testing.T) {
	propose(t, nil, nil)
	clitest.Write(t, ".", clitest.Files{"tenants": ""})
	run(t, "plan", "--base", "main", "platform", "tenants/").expect(t, "The base has the folder.", exitDataAtRisk, "2 tenants deleted")
	run(t, "plan", "--base", "main", "platform", "tennants").expect(t, "Neither side has this one.", exitInvalid, "tennants: cannot read it")
}

func TestPlanNotesADeletedFileThatAGlobMisses(t *testing.T) {
	propose(t, []edit{{file: "tenants/other.yaml", to: "apiVersion: v1\nkind: ConfigMap\n"}}, []edit{demo("", ""), {file: "tenants/other.yaml", to: ""}})
	const note = "give their folder: tenants/demo.yaml\n"
	run(t, "plan", "--base", "main", "platform", "tenants/shop.yaml").expect(t, "The shell could not name it.", exitIncomplete, note)
	run(t, "plan", "--base", "main", "platform").expect(t, "It may be another hub's.", exitOK, note)
	for _, paths := range [][]string{{"."}, {"platform", "tenants"}} {
		if got := run(t, append([]string{"plan", "--base", "main"}, paths...)...).stdout; strings.Contains(got, "leaves out") {
			t.Errorf("%s: want no note, got:\n%s", paths, got)
		}
	}
}

func TestPlanShowsNoDeveloperOfARefusedTeam(t *testing.T) {
	propose(t, nil, []edit{bravo("spec:", "spec:\n  maxQuota: {cpu: banana}\n  developers: {principalARNs: ['arn:aws:iam::111122223333:role/guest']}")})
	got := run(t, "plan", "--base", "main", ".")
	got.expect(t, "The Team is refused.", exitInvalid, "banana")
	if strings.Contains(got.stdout, "gained") {
		t.Errorf("want no access gained, got:\n%s", got.stdout)
	}
}

func TestPlanInMarkdown(t *testing.T) {
	propose(t, nil, []edit{shop("365", "30"), alpha("spec:", "spec:\n  developers: {group: 'a_b @all'}")})
	want := `## Plan: 1 tenant changed, 1 platform record edited

> [!CAUTION]
> Data at risk: 1 expiry setting brought forward.

### Tenant alpha/shop (changed, through Team alpha)

- **expiry:** store images: objects expire after 30 days, down from 365
- changed: developers: team-alpha:developers as tenant-developer -\> a\_b @&#8203;all as tenant-developer

### Team alpha (changed)

- changed: developers.group: team-alpha:developers -\> a\_b @&#8203;all
- reaches: alpha/shop
`
	if diff := cmp.Diff(want, run(t, "plan", "--base", "main", "--output", "markdown", ".").stdout); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPlanShowsWhatIsGranted(t *testing.T) {
	const binding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: logs}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: api}]}`
	const policy = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: scrape}, spec: {podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}], ports: [{port: 9090}]}]}}`
	define := func(object string) edit { return large("  resources:\n", "  resources:\n    - "+object+"\n") }
	long := strings.Repeat("x", 200)
	cases := map[string]struct {
		reason     string
		base, head []edit
		says       string
	}{
		"NewBinding": {reason: "Its name does not tell its role.", base: []edit{define(binding), shop("size: large", "size: small")}, head: []edit{shop("size: small", "size: large")}, says: "cluster-admin"},
		"NewTenant":  {reason: "A profile's name does not tell its role either.", base: []edit{define(binding), shop("", "")}, head: []edit{shop("", shopTenant)}, says: "cluster-admin"},
		"LongRule":   {reason: "The port comes last.", base: []edit{define(policy)}, head: []edit{large("9090", "5432")}, says: "5432"},
		"LongText":   {reason: "The two texts start alike.", base: []edit{large("2g", long+"old")}, head: []edit{large("xold", "xnew")}, says: "xnew"},
		"NewApp":     {reason: "A repository gains the developer's role.", head: []edit{webApp}, says: "https://example.org/web"},
		"NewRecord": {
			reason: "A Team lets people in before it has a tenant.",
			head:   []edit{{file: "platform/new.yaml", to: api + "kind: Team\nmetadata: {name: new}\nspec: {developers: {group: everyone}}\n"}}, says: "everyone",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			propose(t, tc.base, tc.head)
			run(t, "plan", "--base", "main", ".").expect(t, tc.reason, exitOK, tc.says)
		})
	}
}
