package cli

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
)

// These are the lines of a plan, on both tenants, when the port, the bucket or the topic stops being shared.
var (
	portCloses = []string{
		"alpha/shop changed workload api: is no longer given DEMO_NAMESPACE",
		"alpha/shop closed egress: granted by bravo/demo: namespace team-bravo-demo on 8080",
		"bravo/demo closed ingress: granted to alpha/shop: namespace team-alpha-shop on 8080",
	}
	bucketIsLost = []string{
		"alpha/shop lost workload api: read on labels under public/, granted by bravo/demo",
		"bravo/demo lost workload api of alpha/shop: read on files under public/",
	}
	topicIsLost = []string{
		"alpha/shop lost store inbox: receives from news (state is sent), granted by bravo/demo",
		"bravo/demo lost store inbox of alpha/shop: receives from events (state is sent)",
	}
	allIsLost   = slices.Concat(portCloses[1:], bucketIsLost, topicIsLost)
	allIsGained = []string{
		"alpha/shop changed workload api: is given DEMO_NAMESPACE, LABELS_BUCKET",
		"alpha/shop gained store inbox: receives from news (state is sent), granted by bravo/demo",
		"alpha/shop gained workload api: read on labels under public/, granted by bravo/demo",
		"alpha/shop opened egress: granted by bravo/demo: namespace team-bravo-demo on 8080",
		"bravo/demo gained store inbox of alpha/shop: receives from events (state is sent)",
		"bravo/demo gained workload api of alpha/shop: read on files under public/",
		"bravo/demo opened ingress: granted to alpha/shop: namespace team-alpha-shop on 8080",
	}
)

const portGrantGoes = "bravo/demo changed grants: removes port 8080 for alpha/shop"

var (
	pauseOwner   = demo("namespace: bravo}", "namespace: bravo, annotations: {crossplane.io/paused: 'true'}}")
	refuseOwner  = demo("spec:\n", "spec:\n  hostnames: [not.ours.example.org]\n")
	malformOwner = demo("spec:\n", "spec:\n  quota: {pods: many}\n")
	refuseUser   = shop("spec:\n", "spec:\n  hostnames: [not.ours.example.org]\n")
)

func linesOf(p plan.Plan) (lines []string) {
	for _, t := range p.Tenants {
		for _, c := range t.Changes {
			line := fmt.Sprintf("%s %s %s: %s", t.Name, c.Type, c.Subject, c.Detail)
			if c.Waits {
				line += " (on resuming)"
			}
			lines = append(lines, line)
		}
	}
	return slices.Sorted(slices.Values(lines))
}

// sharingPlan is what a plan must be. It has the wanted lines, and no others unless it may have more.
type sharingPlan struct {
	code       exitCode
	want, says []string
	more       bool
}

func (s sharingPlan) check(t *testing.T, args ...string) {
	t.Helper()
	if len(s.says) > 0 {
		planMain(t, args...).expect(t, fmt.Sprint(args), s.code, s.says...)
	}
	printed := planMain(t, append(args, "-o", "json")...)
	printed.expect(t, fmt.Sprint(args), s.code)
	got := linesOf(decode[plan.Plan](t, printed))
	if s.more {
		got = slices.DeleteFunc(got, func(line string) bool { return !slices.Contains(s.want, line) })
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(s.want)), got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%v (-want +got):\n%s\n%s", args, diff, planMain(t, args...).stdout)
	}
}

func TestPlanShowsAGrantsEffectOnBothTenants(t *testing.T) {
	cases := map[string]struct {
		// The base is two commits: first is applied to two tenants that share, and then second.
		first, second, head []edit
		sharingPlan
	}{
		"NoChange":      {},
		"UnrelatedEdit": {head: []edit{demo("spec:\n", "spec:\n  quota: {pods: 7}\n")}, sharingPlan: sharingPlan{want: []string{"bravo/demo changed quota.pods: 20 -> 7"}}},
		"Reordered":     {head: []edit{demo(portGrant, ""), demo(topicGrant, topicGrant+portGrant), demo("level: read, ", "")}},
		"OwnerRevokes": {head: []edit{demo(portGrant, "")}, sharingPlan: sharingPlan{
			want: append([]string{portGrantGoes}, portCloses...), says: []string{"Tenant alpha/shop (changed, through Tenant bravo/demo)", "Tenant bravo/demo (changed)"},
		}},
		"UserLeaves": {head: []edit{shop(portUse, "")}, sharingPlan: sharingPlan{
			want: append([]string{"alpha/shop changed uses: removes port 8080 of bravo/demo as demo"}, portCloses...),
		}},
		"OwnerGrants": {first: []edit{demo("  grants:\n"+portGrant+bucketGrant+topicGrant, "")}, head: []edit{demo("", ownerTenant)}, sharingPlan: sharingPlan{want: allIsGained, more: true}},
		"HalfWithNoPartner": {head: []edit{demo("[8080]", "[8080]}\n    - {team: alpha, tenant: shop, ports: [9090]")}, sharingPlan: sharingPlan{want: []string{
			"bravo/demo changed grants: adds port 9090 for alpha/shop (waiting for alpha/shop to be active and to list this in its spec.uses)",
		}}},
		"WiderLevel": {first: []edit{shop("level: read}", "level: readwrite}")}, head: []edit{demo("level: read,", "level: readwrite,")}, sharingPlan: sharingPlan{want: []string{
			"alpha/shop gained workload api: write on labels under public/, granted by bravo/demo", "bravo/demo gained workload api of alpha/shop: write on files under public/",
			"bravo/demo changed grants: adds readwrite on files under public/ for alpha/shop", "bravo/demo changed grants: removes read on files under public/ for alpha/shop",
		}}},
		"NewWorkload": {head: []edit{shop("  workloads:\n", "  workloads:\n    - {name: job, access: [{datastore: labels, level: read}]}\n")}, sharingPlan: sharingPlan{want: []string{
			"alpha/shop changed workload job: is given DEMO_NAMESPACE, LABELS_BUCKET",
			"alpha/shop gained workload job: read on labels under public/, granted by bravo/demo", "bravo/demo gained workload job of alpha/shop: read on files under public/",
		}}},
		"NewFilter": {head: []edit{shop("[sent]", "[lost]")}, sharingPlan: sharingPlan{more: true, want: append([]string{
			"bravo/demo gained store inbox of alpha/shop: receives from events (state is lost)",
		}, topicIsLost...)}},
		"TeamWithdraws": {head: []edit{bravo("  sharesWith: [alpha]\n", "")}, sharingPlan: sharingPlan{
			code: exitInvalid, want: allIsLost, more: true, says: []string{"alpha/shop (changed, through Team bravo, Tenant bravo/demo)", "reaches  alpha/shop, bravo/demo"},
		}},
		"TeamAllowsAgain": {second: []edit{bravo("[alpha]", "[]")}, head: []edit{bravo("sharesWith: []", "sharesWith: [alpha]")}, sharingPlan: sharingPlan{want: allIsGained, more: true}},
		"OwnerSuspended":  {head: []edit{suspendOwner}, sharingPlan: sharingPlan{want: allIsLost, more: true}},
		"UserSuspended":   {head: []edit{suspendUser}, sharingPlan: sharingPlan{want: allIsLost, more: true}},
		"UserResumes":     {second: []edit{suspendUser}, head: []edit{shop("", userTenant)}, sharingPlan: sharingPlan{want: allIsGained, more: true}},
		"UserCreated":     {first: []edit{shop("", "")}, head: []edit{shop("", userTenant)}, sharingPlan: sharingPlan{want: allIsGained, more: true}},
		"OwnerCreated":    {first: []edit{demo("", "")}, head: []edit{demo("", ownerTenant)}, sharingPlan: sharingPlan{want: allIsGained, more: true}},
		"UserDeleted":     {head: []edit{shop("", "")}, sharingPlan: sharingPlan{code: exitDataAtRisk, want: allIsLost, more: true}},
		"OwnerDeleted": {head: []edit{demo("", "")}, sharingPlan: sharingPlan{
			code: exitDataAtRisk, want: allIsLost, more: true, says: []string{"out of every workload's reach; it is also used by alpha/shop"},
		}},
		"GuardedDeletion": {first: []edit{demo("spec:\n", "spec:\n  environment: {tier: flight}\n")}, head: []edit{demo("", "")}, sharingPlan: sharingPlan{code: exitInvalid}},
		"TierRaised":      {head: []edit{raiseOwner}, sharingPlan: sharingPlan{code: exitInvalid, want: allIsLost, more: true}},
		"RefusedEditRevokes": {head: []edit{refuseOwner, demo(portGrant, "")}, sharingPlan: sharingPlan{
			code: exitInvalid, want: append([]string{portGrantGoes}, portCloses...),
		}},
		"MalformedEditRevokesNothing": {head: []edit{malformOwner, demo(portGrant, "")}, sharingPlan: sharingPlan{
			code: exitInvalid, says: []string{"The API server refuses the whole edit of Tenant bravo/demo, so it revokes nothing"},
		}},
		"NarrowerPrefix": {head: []edit{demo("public/", "public/eu/")}, sharingPlan: sharingPlan{more: true, want: []string{
			"alpha/shop lost workload api: read on labels under public/ (it keeps read on labels under public/eu/), granted by bravo/demo",
			"bravo/demo lost workload api of alpha/shop: read on files under public/ (it keeps read on files under public/eu/)",
		}}},
		"SendRemains": {
			first: []edit{demo(topicGrant, "    - {team: alpha, tenant: shop, datastore: events, level: readwrite}\n"), shop("access: [", "access: [{datastore: news, level: readwrite}, ")},
			head:  []edit{shop("level: readwrite", "level: send")},
			sharingPlan: sharingPlan{want: []string{
				"alpha/shop lost workload api: readwrite on news (it keeps send on news), granted by bravo/demo",
				"bravo/demo lost workload api of alpha/shop: readwrite on events (it keeps send on events)",
			}},
		},
		"SuspendedUserAsksForMore": {second: []edit{suspendUser}, head: []edit{shop("level: read}", "level: readwrite, prefix: a/}"), shop("[sent]", "[sent, lost]")}, sharingPlan: sharingPlan{want: []string{
			"alpha/shop changed uses: adds readwrite on store files of bravo/demo under a/ for workload api (this tenant is suspended)",
			"alpha/shop changed uses: removes read on store files of bravo/demo for workload api",
			"alpha/shop changed uses: adds store events of bravo/demo (state is lost or sent) as a source of queue inbox (this tenant is suspended)",
			"alpha/shop changed uses: removes store events of bravo/demo (state is sent) as a source of queue inbox",
		}}},
		"NewWorkloadOfAnUnknownOwner": {
			first: []edit{demo("", "")}, head: []edit{shop("  workloads:\n", "  workloads:\n    - {name: job, access: [{datastore: labels, level: readwrite}]}\n")},
			sharingPlan: sharingPlan{want: []string{
				"alpha/shop changed uses: adds readwrite on store files of bravo/demo for workload job (waiting for bravo/demo to be active and to list this in its spec.grants)",
			}},
		},
		"RenamedStoreExpires": {
			head: []edit{demo("name: files,", "name: docs, createdAs: files, objectStore: {lifecycleExpireDays: 3},"), demo("datastore: files", "datastore: docs")},
			sharingPlan: sharingPlan{code: exitDataAtRisk, more: true, want: []string{
				"bravo/demo expiry store docs: objects now expire after 3 days, and old versions after 7 days; it is also used by alpha/shop",
			}},
		},
		"StoreMoves": {
			head:        []edit{bravo("spec:\n", "spec:\n  claimNamespace: claims\n"), demo("namespace: bravo", "namespace: claims")},
			sharingPlan: sharingPlan{code: exitDataAtRisk, more: true, says: []string{"to the new one; it is also used by alpha/shop"}},
		},
		"RefusedEditKeeps":      {head: []edit{refuseOwner}, sharingPlan: sharingPlan{code: exitInvalid}},
		"RefusedEditGrantsNone": {first: []edit{demo(portGrant, "")}, head: []edit{demo("", ownerTenant), refuseOwner}, sharingPlan: sharingPlan{code: exitInvalid}},
		"UserWasRefused": {second: []edit{refuseUser}, head: []edit{demo(portGrant, "")}, sharingPlan: sharingPlan{
			code: exitInvalid, want: append([]string{portGrantGoes}, portCloses...),
		}},
		"OwnerAloneRenames": {head: []edit{demo("name: files,", "name: docs, createdAs: files,"), demo("datastore: files", "datastore: docs")}, sharingPlan: sharingPlan{want: bucketIsLost, more: true}},
		"BothRename": {
			head: []edit{demo("name: files,", "name: docs, createdAs: files,"), demo("datastore: files", "datastore: docs"), shop("datastore: files", "datastore: docs")},
			sharingPlan: sharingPlan{want: []string{
				"alpha/shop changed uses: adds store docs of bravo/demo as labels", "alpha/shop changed uses: removes store files of bravo/demo as labels",
				"bravo/demo changed grants: adds read on docs under public/ for alpha/shop", "bravo/demo changed grants: removes read on files under public/ for alpha/shop",
				"bravo/demo changed store docs: is renamed from files, with its bindings, and keeps its data",
			}},
		},
		"StoreReplaced": {head: []edit{demo("name: files,", "name: files, createdAs: fresh,")}, sharingPlan: sharingPlan{
			code: exitDataAtRisk, more: true, want: append([]string{"alpha/shop changed workload api: gets another value for LABELS_BUCKET"}, bucketIsLost...),
		}},
		"StoreDestroyed": {
			first: []edit{demo("kind: objectStore", "kind: objectStore, deletionPolicy: Delete")},
			head:  []edit{demo(bucketGrant, ""), demo("    - {name: files, kind: objectStore, deletionPolicy: Delete}\n", "")},
			sharingPlan: sharingPlan{code: exitDataAtRisk, more: true, want: append([]string{
				"bravo/demo destroyed store files: this objectStore store is deleted from AWS, with its data; it is also used by alpha/shop",
			}, bucketIsLost...)},
		},
		"PausedOwnerWaits": {second: []edit{pauseOwner}, head: []edit{demo(portGrant, "")}, sharingPlan: sharingPlan{want: []string{
			portGrantGoes + " (on resuming)", portCloses[2] + " (on resuming)",
			"bravo/demo changed reconciliation: is paused by crossplane.io/paused, so the claim's own edits wait until that annotation goes; edits of its records do not",
		}}},
		"PausedOwnerResumes": {second: []edit{pauseOwner, demo(portGrant, "")}, head: []edit{{file: pauseOwner.file, from: pauseOwner.to, to: pauseOwner.from}},
			sharingPlan: sharingPlan{want: portCloses, more: true}},
		"RoomForAThirdTenant": {first: crowded(), head: []edit{claimFile("bravo", "archive", "", keptBucket)}, sharingPlan: sharingPlan{
			more: true, says: []string{"Tenant bravo/demo (changed, through Tenant alpha/shop)\n  gained  workload api of alpha/shop: read on files under long"},
		}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, sharing(tc.first...)...)
			h := newHub(t)
			if tc.second != nil {
				r.merge(tc.second...)
				// A paused claim's edits do not reach its XTenant.
				if tc.second[0] != pauseOwner {
					h.sync()
				}
			}
			r.open(tc.head...)
			tc.check(t, ".")
			tc.check(t, ".", h.flag())
		})
	}
}

func TestACommitThatTheAPIServerRefusedHidesNoRevocation(t *testing.T) {
	r := newRepo(t, sharing()...)
	r.merge(malformOwner, demo(portGrant, ""))
	r.open(edit{file: malformOwner.file, from: malformOwner.to, to: malformOwner.from})
	sharingPlan{want: portCloses, more: true, says: []string{"is refused in the base"}}.check(t, ".")

	r = newRepo(t, sharing()...)
	r.merge(shop("workloads:", "worklaods:"))
	r.open(demo(bucketGrant, ""))
	sharingPlan{code: exitInvalid, want: bucketIsLost, more: true}.check(t, ".")
}

func TestPlanShowsAPeerInEveryFormat(t *testing.T) {
	newRepo(t, sharing()...).open(demo(bucketGrant, ""))
	planMain(t, "-o", "markdown", ".").expect(t, "Markdown has the peer.", exitOK, "through Tenant bravo/demo", "read on labels under public/, granted by bravo/demo")
	got := decode[plan.Plan](t, planMain(t, "-o", "json", ".")).Tenants
	if len(got) != 2 || !slices.Equal(got[0].ReachedByTenants, []string{"bravo/demo"}) || len(got[0].ReachedBy)+len(got[1].ReachedByTenants) > 0 {
		t.Errorf("want the user reached by the owner alone, got %+v", got)
	}
}

func TestPlanKnowsFromTheStateWhatGitLacks(t *testing.T) {
	enter(t, sharing()...)
	h := newHub(t)
	newRepo(t, sharing(shop("", ""))...).open(demo(portGrant, ""))
	sharingPlan{want: []string{portGrantGoes}, says: []string{"Tenant alpha/shop is not in these files", "give --state"}}.check(t, ".")
	revoked := append([]string{portGrantGoes}, portCloses...)
	sharingPlan{want: revoked}.check(t, ".", h.flag())

	h.set("shop", "metadata.generation", 4)
	sharingPlan{code: exitIncomplete, want: revoked, says: []string{"cannot tell what it shares with bravo/demo"}}.check(t, ".", h.flag())
	delete(h.xtenants, "shop")
	h.set("demo", "status.grants[0].phase", "Ready")
	sharingPlan{code: exitIncomplete, want: []string{portGrantGoes}, says: []string{"shares with alpha/shop, which the export lacks"}}.check(t, ".", h.flag())
}

func TestPlanDoubtsAPeerWhoseStatusIsBehind(t *testing.T) {
	r := newRepo(t, sharing()...)
	behind := newHub(t).set("shop", "metadata.generation", 4).flag()
	r.open(demo("spec:\n", "spec:\n  quota: {pods: 7}\n"))
	planMain(t, ".", behind).expect(t, "No half changes.", exitOK, "This change does not reach it")
	r.open(demo("[8080]", "[8080, 9090]"))
	planMain(t, ".", behind).expect(t, "The user may have asked for that port.", exitIncomplete, "Tenant alpha/shop has a status that is behind")
}

func TestPlanDoubtsARefusedPeerWithNoHistory(t *testing.T) {
	base := clitest.Folder(t, apply(t, fixture, sharing(refuseUser)))
	enter(t, sharing(refuseUser, demo(portGrant, ""))...)
	run(t, "plan", "--base", base, ".").expect(t, "The user may run an older declaration.", exitInvalid, "This plan is incomplete", "cannot tell what it shares with bravo/demo")
}

func TestOnlyTheOwnersPauseDelaysARevocation(t *testing.T) {
	const paused = "metadata.annotations[crossplane.io/paused]"
	r := newRepo(t, sharing()...)
	pausedUser, pausedOwner := newHub(t).set("shop", paused, "true").flag(), newHub(t).set("demo", paused, "true").flag()
	r.open(demo(bucketGrant, ""))
	sharingPlan{more: true, want: append([]string{"alpha/shop changed workload api: is no longer given LABELS_BUCKET (on resuming)"}, bucketIsLost...)}.check(t, ".", pausedUser)
	r.open(demo("", ownerTenant), shop("[{datastore: labels, level: read}]", "[]"))
	sharingPlan{more: true, want: []string{bucketIsLost[1] + " (on resuming)"}, says: []string{"access to its ports and stores stays as it is until it resumes"}}.check(t, ".", pausedOwner)
}
