package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
)

// A repo is a repository to which a test merges one change after another. It starts as the fixture without alpha/shop.
type repo struct {
	t     *testing.T
	files clitest.Files
}

func newRepo(t *testing.T, first ...edit) *repo {
	t.Helper()
	r := &repo{t: t, files: enter(t, append([]edit{shop("", "")}, first...)...)}
	clitest.Commit(t, ".")
	return r
}

// open puts a change in the work tree.
func (r *repo) open(edits ...edit) *repo {
	r.files = apply(r.t, r.files, edits)
	clitest.Write(r.t, ".", r.files)
	return r
}

func (r *repo) merge(edits ...edit) *repo {
	r.open(edits...)
	clitest.Commit(r.t, ".")
	return r
}

// A verdict is what a plan must be: its exit code, its whole outline, and text that it must contain.
type verdict struct {
	code       exitCode
	want, says []string
}

// expect checks the plan of the open change. The flags come after --base main, and so may replace it.
func (r *repo) expect(reason string, v verdict, flags ...string) *repo {
	r.t.Helper()
	args := append([]string{"plan", "--base", "main", "."}, flags...)
	text := run(r.t, args...)
	text.expect(r.t, reason, v.code, v.says...)
	if diff := cmp.Diff(v.want, outline(decode[plan.Plan](r.t, run(r.t, append(args, "-o", "json")...)))); diff != "" {
		r.t.Errorf("%s\n(-want +got):\n%s\n%s", reason, diff, text.stdout)
	}
	return r
}

func claimFile(team, name, metadata, spec string) edit {
	return edit{file: "tenants/" + name + ".yaml", to: fmt.Sprintf("%skind: Tenant\nmetadata: {name: %s, namespace: %s, %s}\nspec: {team: %[3]s, %[5]s}\n", api, name, team, metadata, spec)}
}

func demoWith(spec string) edit { return claimFile("bravo", "demo", "", spec) }
func shopWith(spec string) edit { return claimFile("alpha", "shop", "", spec) }
func pausedDemo(spec string) edit {
	return claimFile("bravo", "demo", "annotations: {crossplane.io/paused: 'true'}", spec)
}

const (
	keptBucket    = "datastores: [{name: files, kind: objectStore}]"
	armedBucket   = "datastores: [{name: files, kind: objectStore, deletionPolicy: Delete}]"
	adoptedBucket = "datastores: [{name: files, kind: objectStore, adopt: true}]"
	foreignName   = "hostnames: [demo.example.com]"
)

var (
	bucketDestroyed = []string{"bravo/demo destroyed store files", "bravo/demo lost workload app"}
	bucketOrphaned  = []string{"bravo/demo orphaned store files", "bravo/demo lost workload app"}
	dropAdoption    = bravo("", bravoTeam)
	allowName       = bravo("bravo.example.org", "demo.example.com")
)

func TestRemovingAStoreJustAfterDisarmingItMayDestroyIt(t *testing.T) {
	r := newRepo(t, demoWith(armedBucket)).merge(demoWith(keptBucket)).merge(demoWith(keptBucket + ", quota: {pods: 5}"))
	r.open(demoWith("quota: {pods: 5}")).expect("One sync may carry both changes.",
		verdict{code: exitDataAtRisk, want: bucketDestroyed, says: []string{"1 store possibly destroyed", "disarmed it in commit"}})
	r.merge(demoWith("datastores: [{name: files, kind: objectStore, objectStore: {lifecycleExpireDays: 9}}]"))
	r.open(demoWith("")).expect("The entry has changed since.", verdict{code: exitDataAtRisk, want: bucketOrphaned})
}

func TestAPausedClaimGetsAllItsEditsInOneStep(t *testing.T) {
	const reconciliation = "bravo/demo changed reconciliation"
	destroyed := []string{bucketDestroyed[0], bucketDestroyed[1], reconciliation}
	r := newRepo(t, demoWith(armedBucket)).merge(pausedDemo(keptBucket))
	r.open(pausedDemo("")).expect("The disarming came with the pause, so it never arrived.",
		verdict{code: exitDataAtRisk, want: destroyed, says: []string{"with its data (on resuming)", "resume with the entry in place"}}).merge()
	r.open(bravo("spec:", "spec:\n  developers: {group: others}")).expect("A Team's edit does not wait, and the waiting edits are not this change's.",
		verdict{want: []string{"bravo/demo changed developers", "Team bravo changed [bravo/demo]"}, says: []string{"others as tenant-developer\n"}}).merge()
	r.open(demoWith("")).expect("Resuming shows everything since the pause.", verdict{code: exitDataAtRisk, want: destroyed, says: []string{"1 store destroyed"}})
	r.expect("The pause began before the history that is read.", verdict{code: exitIncomplete, want: []string{reconciliation}, says: []string{"raise --history"}}, "--history=2")
}

func TestAPausedXTenantWaitsForItsTeamsEditsToo(t *testing.T) {
	r := newRepo(t, demo("", api+"kind: XTenant\nmetadata: {name: demo, annotations: {crossplane.io/paused: 'true'}}\nspec: {team: bravo}\n"))
	r.open(bravo("spec:", "spec:\n  developers: {group: others}")).expect("Nothing runs its function.", verdict{
		want: []string{"bravo/demo changed developers", "bravo/demo changed reconciliation", "Team bravo changed [bravo/demo]"}, says: []string{"(on resuming)", "all edits wait"},
	})
}

func TestARemovalBehindARefusalShowsWhenTheRefusalEnds(t *testing.T) {
	r := newRepo(t, demoWith(armedBucket)).merge(demoWith(foreignName))
	before := clitest.Folder(t, r.files)
	r.open(allowName).expect("The Team's edit lets the removal through.", verdict{
		code: exitDataAtRisk, says: []string{"last accepted in commit"},
		want: []string{"bravo/demo warning declaration", bucketDestroyed[0], "bravo/demo changed hostnames", bucketDestroyed[1], "Team bravo changed [bravo/demo]"},
	})
	blind := verdict{code: exitIncomplete, want: []string{"bravo/demo warning declaration", "bravo/demo changed hostnames", "Team bravo changed []"}}
	blind.says = []string{"what it last ran is unknown", "give a Git ref, or --state"}
	r.expect("A folder has no history.", blind, "--base", before)

	clone := filepath.Join(t.TempDir(), "clone")
	origin, _ := filepath.Abs(".")
	clitest.Git(t, ".", "clone", "--depth=1", "file://"+origin, clone)
	t.Chdir(clone)
	blind.says = []string{"the clone is shallow"}
	r.open().expect("Nor has a shallow clone.", blind)
}

func TestDeletingARefusedTenantShowsWhatItRan(t *testing.T) {
	r := newRepo(t, bravo("[]", "[{tenant: demo, resource: namespace, externalName: edge}]"), demoWith(armedBucket))
	r.merge(cluster("namespace: gateway", "namespace: edge")).open(demo("", ""))
	r.expect("Its name is refused, but it ran before that.", verdict{code: exitDataAtRisk, want: []string{"bravo/demo deleted namespace edge", bucketDestroyed[0]}})
}

func TestARetainedStoreIsTakenBackWithItsOldOptions(t *testing.T) {
	const first = `datastores: [{name: files, kind: objectStore}, {name: db, kind: relational, relational: {backupRetentionDays: 35}},
  {name: jobs, kind: queue, queue: {messageRetentionSeconds: 60}}], workloads: []`
	r := newRepo(t, demoWith(first)).merge(demoWith("workloads: []"))
	before := clitest.Folder(t, r.files)
	r.open(demoWith(first)).expect("The same options lose nothing.", verdict{
		want: []string{"bravo/demo adopted store db", "bravo/demo adopted store files", "bravo/demo adopted store jobs", "bravo/demo opened egress"}, says: []string{"is taken back"},
	})
	r.open(demoWith("datastores: [{name: db, kind: relational}, {name: tmp, createdAs: files, kind: objectStore, objectStore: {lifecycleExpireDays: 1}}], workloads: []"))
	r.expect("Shorter ones do.", verdict{
		code: exitDataAtRisk, says: []string{"7 days, down from 35", "now expire after 1 day"},
		want: []string{"bravo/demo adopted store db", "bravo/demo expiry store db", "bravo/demo adopted store tmp", "bravo/demo expiry store tmp", "bravo/demo opened egress"},
	})
	r.expect("With no history, createdAs still shows that the store is an older one.", verdict{
		code: exitIncomplete, want: []string{"bravo/demo created store db", "bravo/demo created store tmp", "bravo/demo opened egress"},
	}, "--base", before)
	r.open(demoWith("datastores: [{name: other, kind: queue}], workloads: []")).expect("Any other new store gets only a note.", verdict{
		want: []string{"bravo/demo created store other"}, says: []string{"may be one that was retained earlier"},
	}, "--base", before)
}

func TestTheRevertThatStatusAsksForPasses(t *testing.T) {
	r := newRepo(t).merge(demoWith(""))
	r.open(demoWith("datastores: [{name: files, kind: queue}]")).expect("The retained store has the name.",
		verdict{code: exitInvalid, want: []string{"refused Tenant bravo/demo spec.datastores[0].kind"}}).merge()
	r.open(demoWith(keptBucket)).expect("The cluster never had the queue.",
		verdict{want: []string{"bravo/demo warning declaration", "bravo/demo adopted store files", "bravo/demo gained workload app"}})
}

func TestTheRevertOfAnEditThatTheAPIServerRefusedPasses(t *testing.T) {
	r := newRepo(t, demo("", "")).merge(cluster("subnet-02", "subnet-03"))
	r.open(cluster("[sandbox]", "[trial]")).expect("The record is still refused.",
		verdict{code: exitInvalid, want: []string{"refused TenantCluster dev spec.aws", "TenantCluster dev refused []"}})
	r.open(cluster("", clusterRecord)).expect("The server still has these subnets.", verdict{want: []string{"TenantCluster dev changed []"}})
}

func TestATenantThatIsCreatedAgainCannotLowerItsStoresTier(t *testing.T) {
	const table = "datastores: [{name: db, kind: relational, relational: {backupRetentionDays: 30}}], workloads: []"
	takenBack := []string{"alpha/shop created namespace team-alpha-shop", "alpha/shop adopted store db"}
	r := newRepo(t, shopWith("complianceTier: elevated, "+table)).merge(shop("", ""))
	r.open(shopWith("complianceTier: elevated, "+table)).expect("At its old tier it takes the store back.", verdict{want: takenBack, says: []string{"left in AWS when it was deleted"}})
	r.open(shopWith(table)).expect("At a lower one the cluster will refuse.",
		verdict{code: exitIncomplete, want: takenBack, says: []string{"the cluster will refuse to touch it; set spec.complianceTier: elevated"}}).merge()
	r.open(shopWith("complianceTier: elevated, " + table))
	run(t, "plan", "--base", "main", ".").expect(t, "The remedy passes.", exitOK, "is taken back")
}

func TestAGuardedDeletionLeavesTheTenantRunning(t *testing.T) {
	const flight = "environment: {tier: flight}, "
	r := newRepo(t, demoWith(flight+armedBucket)).merge(demo("", ""))
	r.open(demoWith(flight)).expect("The claim is not new.", verdict{code: exitDataAtRisk, want: bucketDestroyed})
}

func TestAHandoverIsOneMove(t *testing.T) {
	r := newRepo(t, adoptFiles, demoWith(adoptedBucket))
	r.open(dropAdoption, alpha("[]", "[{tenant: shop, resource: datastore/files, externalName: old-files}]"), shopWith(adoptedBucket)).expect("The store changes hands.", verdict{
		code: exitDataAtRisk, says: []string{"1 store moved.", "from bravo/demo (store files) to alpha/shop"},
		want: []string{
			"alpha/shop created namespace team-alpha-shop", "alpha/shop moved store files", "alpha/shop gained workload app",
			"bravo/demo lost workload app", "Team alpha changed []", "Team bravo changed [bravo/demo]",
		},
	}).merge()
	changed := []string{"bravo/demo changed store files"}
	r.open(demo("adopt: true", "adopt: true, deletionPolicy: Delete")).expect("The old holder cannot arm it.", verdict{want: changed, says: []string{"has no effect"}}).merge()
	r.open(demoWith("")).expect("Nor can it destroy it.", verdict{want: changed, says: []string{"old-files is not touched"}})
}

func TestAnAdoptedStoreThatComesBackMayHaveRisenInTier(t *testing.T) {
	r := newRepo(t, adoptFiles, demoWith(adoptedBucket))
	r.merge(demoWith("datastores: []"))
	r.open(demoWith(adoptedBucket))
	run(t, "plan", "--base", "main", ".").expect(t, "Another tenant may have held it meanwhile.", exitOK, "refused if the store's AWS tags show a higher tier")
}

func TestTidyingAnAdoptionAwayPutsDataAtRisk(t *testing.T) {
	r := newRepo(t, adoptFiles, demoWith(adoptedBucket))
	r.open(dropAdoption, demoWith(keptBucket)).expect("The tenant loses the store, and gets no other.",
		verdict{code: exitDataAtRisk, want: append(bucketOrphaned[:2:2], "Team bravo changed [bravo/demo]"), says: []string{"its adoption is withdrawn, so old-files stays in AWS"}}).merge()
	r.open(adoptFiles).expect("Listing it again gives it back.",
		verdict{want: []string{"bravo/demo adopted store files", "bravo/demo gained workload app", "Team bravo changed [bravo/demo]"}})
}

func TestRemovingAnArmedStoreWithItsAdoptionIsARace(t *testing.T) {
	newRepo(t, adoptFiles, demoWith(armedBucket)).open(dropAdoption, demoWith("")).expect("The claim's edit may arrive first.",
		verdict{code: exitDataAtRisk, want: append(bucketDestroyed[:2:2], "Team bravo changed []"), says: []string{"possibly destroyed", "withdraw the adoption first"}})
}

func TestACommitThatCannotBeReadDeletesNoTenant(t *testing.T) {
	r := newRepo(t, shopWith("complianceTier: elevated")).merge(shop("spec:", "spec: [")).merge(shopWith(""))
	r.open(shopWith("quota: {pods: 5}")).expect("It still runs at its first tier.", verdict{code: exitInvalid, want: []string{"refused Tenant alpha/shop spec.complianceTier"}})
}

func TestPlanDescribesWhatRecordsDoToTenants(t *testing.T) {
	define := func(object string) edit { return large("  resources:\n", "  resources:\n    - "+object+"\n") }
	const scrape = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: scrape}, spec: {podSelector: {matchLabels: {app: web}},
        ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}], ports: [{port: 9090}, {port: 9091}]}]}}`
	const deny = `{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: mail}, spec: {endpointSelector: {},
        egressDeny: [{toCIDR: [203.0.113.0/24], toPorts: [{ports: [{port: "25", protocol: TCP}]}]}]}}`
	const throughLarge = "TenantProfile large changed [alpha/shop]"
	withCache := func(options string) edit {
		return demoWith("datastores: [{name: hot, kind: cache, cache: {" + options + "}}]")
	}
	var entries []string
	for i := range 40 {
		entries = append(entries, fmt.Sprintf("{tenant: t%d, resource: namespace, externalName: old-%[1]d}", i))
	}
	testPlans(t, exitOK, map[string]planCase{
		"ProfilePort": {
			reason: "Only the port that differs is listed.", base: []edit{define(scrape)}, head: []edit{large("9090", "5432")},
			want: []string{"alpha/shop opened ingress", "alpha/shop closed ingress", throughLarge},
			says: []string{"NetworkPolicy scrape, for pods with app=web: pods in namespaces with kubernetes.io/metadata.name=monitoring on 5432"},
		},
		"ProfileDenial": {
			reason: "Narrowing a denial opens traffic.", base: []edit{define(deny)}, head: []edit{large(`"25"`, `"587"`)},
			want: []string{"alpha/shop closed egress", "alpha/shop opened egress", throughLarge}, says: []string{"no longer denies: 203.0.113.0/24 on 25/TCP"},
		},
		"NodeRole": {
			reason: "A node group cannot change its role.", base: []edit{demoWith("isolation: {compute: nodes}")}, head: []edit{cluster("role/node", "role/other")},
			want: []string{"bravo/demo replaced nodes", "TenantCluster dev changed [bravo/demo]"},
		},
		"CacheCapped": {reason: "It had no limit.", base: []edit{withCache("")}, head: []edit{withCache("maxStorageGB: 2")}, want: []string{"bravo/demo shrunk store hot"}},
		"CacheGrown":  {reason: "More room evicts nothing.", base: []edit{withCache("maxStorageGB: 2")}, head: []edit{withCache("maxStorageGB: 3")}, want: []string{"bravo/demo changed store hot"}},
		"BoundaryBesideAnEdit": {
			reason: "The quota does not hide the role, and is not listed twice.", base: []edit{shop("", "")}, head: []edit{cluster("policy/boundary", "policy/wider"), demoWith(keptBucket + ", quota: {pods: 5}")},
			want: []string{"bravo/demo changed quota.pods", "bravo/demo changed resources", "TenantCluster dev changed [bravo/demo]"}, says: []string{"resources: workload/app/role\n"},
		},
		"ManyAdoptions": {
			reason: "Each has its own line.", head: []edit{bravo("[]", "["+strings.Join(entries, ", ")+"]")},
			want: []string{"Team bravo changed []"}, says: []string{`  changed  adoptions: adds namespace of t39 {"externalName":"old-39"}` + "\n"},
		},
	})
}

func TestCommitsThatEditOnlyOtherTenantsAreNotRead(t *testing.T) {
	const kustomization = "resources: [platform/cluster.yaml, platform/alpha.yaml, platform/bravo.yaml, tenants/shop.yaml, tenants/demo.yaml]\n"
	for name, layout := range map[string][]edit{"Files": nil, "Kustomize": {{file: "kustomization.yaml", to: kustomization}, large("", "")}} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, append(layout, shopWith(""), demoWith(armedBucket))...).merge(demoWith(keptBucket))
			disarming := clitest.Git(t, ".", "rev-parse", "HEAD")[:10]
			r.merge(shopWith("quota: {pods: 1}")).merge(alpha("small, large", "small")).merge(shopWith("quota: {pods: 2}")).open(demoWith(""))
			r.expect("Two readings reach past three other commits.", verdict{code: exitDataAtRisk, want: bucketDestroyed, says: []string{disarming}}, "--history=2")
		})
	}
}

func TestATenantIsFoundInAFileThatNowHoldsOnlyOthers(t *testing.T) {
	r := newRepo(t, demo("", demoTenant+"---\n"+shopWith("complianceTier: elevated, "+keptBucket).to)).merge(demo("", demoTenant)).open(shopWith(keptBucket))
	run(r.t, "plan", "--base", "main", ".").expect(t, "The commit that removed it edited only the other tenant's file.", exitIncomplete, "left that at the compliance tier elevated")
}

func TestAReplayDoubtsWhatTheFirstReleaseWouldHaveCarriedOut(t *testing.T) {
	r := newRepo(t, adoptFiles, demoWith(adoptedBucket)).merge(dropAdoption, demoWith(keptBucket))
	r.open(demoWith("datastores: [{name: files, kind: objectStore, objectStore: {lifecycleExpireDays: 1}}]"))
	run(t, "plan", "--base", "main", ".").expect(t, "The tenant may still hold the bucket.", exitDataAtRisk, "if its adoption went while the first release ran")

	r.merge(adoptFiles, demoWith("datastores: [{name: db, kind: queue}]")).merge(demoWith("datastores: [{name: files, kind: relational, createdAs: old}]"))
	r.open(dropAdoption, demoWith(""))
	run(t, "plan", "--base", "main", "--allow-data-loss", ".").expect(t, "The tenant may run on the adopted database.", exitIncomplete, "Git does not show what it runs")
}
