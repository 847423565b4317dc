package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/check"
	"leasehold.dev/leasehold/fn/internal/cli/clitest"
	"leasehold.dev/leasehold/fn/internal/cli/explain"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/cli/status"
)

const (
	portGrant   = "    - {team: alpha, tenant: shop, ports: [8080]}\n"
	bucketGrant = "    - {team: alpha, tenant: shop, datastore: files, level: read, prefix: public/}\n"
	topicGrant  = "    - {team: alpha, tenant: shop, datastore: events}\n"
	portUse     = "    - {name: demo, team: bravo, tenant: demo, ports: [8080]}\n"
	ownedBucket = "    - {name: files, kind: objectStore}\n"
)

const ownerTenant = api + `kind: Tenant
metadata: {name: demo, namespace: bravo}
spec:
  team: bravo
  grants:
` + portGrant + bucketGrant + topicGrant + `  datastores:
    - {name: events, kind: topic}
` + ownedBucket

const userTenant = api + `kind: Tenant
metadata: {name: shop, namespace: alpha}
spec:
  team: alpha
  uses:
` + portUse + `    - {name: labels, team: bravo, tenant: demo, datastore: files}
    - {name: news, team: bravo, tenant: demo, datastore: events}
  datastores:
    - {name: inbox, kind: queue, queue: {sources: [{datastore: news, filter: {state: [sent]}}]}}
  workloads:
    - {name: api, access: [{datastore: labels, level: read}]}
`

// sharing returns the edits that let alpha/shop use a port, a bucket and a topic of bravo/demo, followed by some others.
func sharing(more ...edit) []edit {
	return append([]edit{
		alpha("spec:\n", "spec:\n  sharesWith: [bravo]\n"), bravo("spec:\n", "spec:\n  sharesWith: [alpha]\n  complianceTiers: [standard, elevated]\n"),
		demo("", ownerTenant), shop("", userTenant),
	}, more...)
}

var (
	suspendOwner = demo("spec:\n", "spec:\n  lifecycle: suspended\n")
	suspendUser  = shop("spec:\n", "spec:\n  lifecycle: suspended\n")
	raiseOwner   = demo("spec:\n", "spec:\n  complianceTier: elevated\n")
)

func placesOf(found []load.Problem) (places []string) {
	for _, p := range found {
		places = append(places, p.Place()+" "+p.Field)
	}
	return places
}

func TestCheckComparesTheTwoHalves(t *testing.T) {
	const ownerPorts, userPorts = "tenants/demo.yaml:7 spec.grants[0].ports", "tenants/shop.yaml:7 spec.uses[0].ports"
	everyEntry := []string{
		"tenants/demo.yaml:8 spec.grants[0]", "tenants/demo.yaml:9 spec.grants[1]", "tenants/demo.yaml:10 spec.grants[2]",
		"tenants/shop.yaml:7 spec.uses[0]", "tenants/shop.yaml:8 spec.uses[1]", "tenants/shop.yaml:9 spec.uses[2]",
	}
	cases := map[string]struct {
		edits                    []edit
		problems, warnings, says []string
	}{
		"BothHalves":     {},
		"OwnerSuspended": {edits: []edit{suspendOwner}},
		"UserSuspended":  {edits: []edit{suspendUser}},
		"OwnerRefused": {
			edits: []edit{demo("kind: topic", "kind: topic, colour: red")}, problems: []string{"tenants/demo.yaml:11 spec.datastores[0].colour"},
		},
		"NoGrant": {
			edits: []edit{demo(portGrant, "")}, warnings: []string{userPorts},
			says: []string{"port 8080 is not in the spec.grants of bravo/demo for this tenant", "ask that tenant to add it"},
		},
		"NoUse":                 {edits: []edit{shop(portUse, "")}, warnings: []string{ownerPorts}, says: []string{"not in the spec.uses of alpha/shop"}},
		"NoGrantWhileSuspended": {edits: []edit{demo(portGrant, ""), suspendOwner}, warnings: []string{userPorts}},
		"WrongPort": {
			edits: []edit{demo("[8080]", "[8070, 8443]"), shop("[8080]", "[443]")}, warnings: []string{ownerPorts, userPorts},
			says: []string{"(did you mean 8443?)", "(did you mean 443?)"},
		},
		"WrongStore": {
			edits:    []edit{shop("datastore: files", "datastore: file")},
			warnings: []string{"tenants/demo.yaml:8 spec.grants[1].datastore", "tenants/shop.yaml:8 spec.uses[1].datastore"},
			says:     []string{`"file" is not a store of bravo/demo, so this entry gives nothing; correct the name (did you mean "files"?)`},
		},
		"WrongTenant": {
			edits:    []edit{shop("tenant: demo, ports", "tenant: dema, ports")},
			warnings: []string{ownerPorts, "tenants/shop.yaml:7 spec.uses[0].tenant"}, says: []string{`(did you mean "demo"?)`},
		},
		"RenamedTenant": {
			edits:    []edit{shop("tenant: demo, ports", "tenant: former, ports")},
			warnings: []string{ownerPorts, "tenants/shop.yaml:7 spec.uses[0].tenant"}, says: []string{`(did you mean "demo"?)`},
		},
		"MalformedPartner": {edits: []edit{demo("[8080]", `["8080"]`)}, problems: []string{"tenants/demo.yaml:7 spec.grants[0].ports[0]"}},
		"WrongTeam": {
			edits:    []edit{shop("team: bravo, tenant: demo, ports", "team: alpha, tenant: demo, ports")},
			warnings: []string{ownerPorts, "tenants/shop.yaml:7 spec.uses[0].team"}, says: []string{`(did you mean "bravo"?)`},
		},
		"AnotherRepository": {
			edits:    []edit{demo("", "")},
			warnings: []string{"tenants/shop.yaml:7 spec.uses[0].tenant", "tenants/shop.yaml:8 spec.uses[1].tenant", "tenants/shop.yaml:9 spec.uses[2].tenant"},
			says:     []string{"bravo/demo is not a tenant in these files", "keep the entry if that tenant is declared in another repository"},
		},
		"NoSuchTeam": {
			edits: []edit{alpha("[bravo]", "[bravo, brave]")}, warnings: []string{"platform/alpha.yaml:5 spec.sharesWith[1]"},
			says: []string{`"brave" is not a Team in these files`, `(did you mean "bravo"?)`},
		},
		"FewerPorts": {edits: []edit{shop("[8080]", "[8080, 9090, 9091]")}, warnings: []string{userPorts}, says: []string{"does not list port 9090 or 9091"}},
		"LowerLevel": {
			edits: []edit{shop("level: read}", "level: readwrite}")}, warnings: []string{"tenants/shop.yaml:8 spec.uses[1]"},
			says: []string{"which is all that it gets; ask for less, or ask bravo/demo to grant more"},
		},
		"LowerTier": {edits: []edit{raiseOwner}, problems: everyEntry, says: []string{"below the elevated tier of bravo/demo"}},
		"WrongKind": {
			edits:    []edit{shop("sources: [{datastore: news", "sources: [{datastore: labels}, {datastore: news")},
			problems: []string{"tenants/demo.yaml:8 spec.grants[1]", "tenants/shop.yaml:8 spec.uses[1]"}, says: []string{"only a topic"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			enter(t, sharing(tc.edits...)...)
			code := exitOK
			if len(tc.problems) > 0 {
				code = exitInvalid
			}
			text := run(t, "check", ".")
			text.expect(t, name, code, tc.says...)
			got := decode[check.Findings](t, run(t, "check", "-o", "json", "."))
			if diff := cmp.Diff([][]string{tc.problems, tc.warnings}, [][]string{placesOf(got.Problems), placesOf(got.Warnings)}); diff != "" {
				t.Errorf("(-want +got):\n%s\n%s", diff, text.stdout)
			}
		})
	}
}

func TestCheckSuggestsOnlyWhatHasNoPartner(t *testing.T) {
	for name, tc := range map[string]struct {
		edits []edit
		want  string
	}{
		"AnotherPort": {
			edits: []edit{shop(portUse, portUse+"    - {name: admin, team: bravo, tenant: demo, ports: [5432]}\n")},
			want:  "port 5432 is not in the spec.grants of bravo/demo for this tenant, so this entry gives nothing; ask that tenant to add it, or correct the entry",
		},
		"RenamedStore": {
			edits: []edit{demo("name: files,", "name: docs, createdAs: files,"), demo("datastore: files", "datastore: docs")},
			want:  `"files" is not a store of bravo/demo, so this entry gives nothing; correct the name to docs, or keep the entry if the store is yet to come`,
		},
		"LikeAUsedStore": {
			edits: []edit{demo(bucketGrant, ""), shop("datastore: files", "datastore: event")},
			want:  `"event" is not a store of bravo/demo, so this entry gives nothing; correct the name, or keep the entry if the store is yet to come`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, sharing(tc.edits...)...)
			got := decode[check.Findings](t, run(t, "check", "-o", "json", ".")).Warnings
			if !slices.ContainsFunc(got, func(p load.Problem) bool { return p.Message == tc.want }) {
				t.Errorf("want the warning %q, got %v", tc.want, got)
			}
		})
	}
}

func TestCheckDoesNotMissATenantWhoseFileCannotBeRead(t *testing.T) {
	enter(t, sharing(shop("workloads:", "workloads: ["))...)
	got := run(t, "check", ".")
	got.expect(t, "The file is the problem.", exitInvalid, "cannot parse the file")
	got.expectNone(t, "The owner's entries are right.", "is not a tenant in these files")
}

func TestOneTenantsOutputSaysThatARefusedPeerIsLeftOut(t *testing.T) {
	enter(t, sharing(refuseUser)...)
	for _, command := range []string{"render", "explain"} {
		got := run(t, command, "--tenant", "bravo/demo", ".")
		got.expect(t, command, exitOK)
		if want := "Tenant alpha/shop: spec: has problems, so what it shares with bravo/demo is left out"; !strings.Contains(got.stderr, want) {
			t.Errorf("%s: want the warning %q, got %q", command, want, got.stderr)
		}
	}
	got := run(t, "explain", "--tenant", "bravo/demo", ".")
	got.expect(t, "An auditor may read only the report.", exitOK, "its last accepted declaration may keep this in force")
	got.expectNone(t, "The user is active and has its half.", "waiting for alpha/shop")
}

// crowded returns the edits after which alpha/shop's role has room for the policy of bravo/archive, and then none for that of bravo/demo.
func crowded() []edit {
	var grants []string
	for i := range 20 {
		grants = append(grants, fmt.Sprintf("{team: alpha, tenant: shop, datastore: files, prefix: %s%d/}", strings.Repeat("long", 25), i))
	}
	return []edit{
		claimFile("bravo", "archive", "", keptBucket+", grants: ["+strings.Join(grants, ", ")+"]"),
		demo(bucketGrant, "    - "+strings.Join(grants, "\n    - ")+"\n"),
		shop(portUse, portUse+"    - {name: old, team: bravo, tenant: archive, datastore: files}\n"),
		shop("access: [", "access: [{datastore: old, level: read}, "),
	}
}

func TestCheckRefusesAUseThatItsRoleHasNoRoomFor(t *testing.T) {
	enter(t, sharing(crowded()...)...)
	got := decode[check.Findings](t, run(t, "check", "-o", "json", "."))
	if want := []string{"tenants/shop.yaml:9 spec.uses[2]"}; !slices.Equal(placesOf(got.Problems), want) || !strings.Contains(got.Problems[0].Message, "IAM allows") {
		t.Errorf("want a problem at %v, got %v", want, got.Problems)
	}
}

func TestHalvesMeetOnlyOnOneHub(t *testing.T) {
	files := apply(t, fixture, sharing())
	tree := clitest.Files{}
	for hub, tenant := range map[string]string{"east": "tenants/demo.yaml", "west": "tenants/shop.yaml"} {
		tree[hub+"/kustomization.yaml"] = "resources: [all.yaml]\n"
		tree[hub+"/all.yaml"] = strings.Join([]string{strings.ReplaceAll(clusterRecord, "ame: dev", "ame: "+hub), files["platform/alpha.yaml"], files["platform/bravo.yaml"], files[tenant]}, "---\n")
	}
	t.Chdir(clitest.Folder(t, tree))
	run(t, "check", ".").expect(t, "Each hub has one half.", exitOK, "No problems and 6 warnings", "on 2 hubs")
}

func TestRenderJoinsTheHalvesInItsPaths(t *testing.T) {
	ofOwner := []string{"grant/alpha/shop/ports", "grant/alpha/shop/policy/api/", "grant/alpha/shop/subscription/"}
	ofUser := []string{"use/bravo/demo/ports", "DEMO_NAMESPACE: team-bravo-demo", "LABELS_BUCKET: lh-bravo-demo-files-"}
	enter(t, sharing()...)
	run(t, "render", ".").expect(t, "Both tenants are printed.", exitOK, slices.Concat(ofOwner, ofUser)...)
	run(t, "render", "--tenant", "bravo/demo", ".").expect(t, "The user is read, though it is not printed.", exitOK, ofOwner...)
	run(t, "render", "--tenant", "alpha/shop", ".").expect(t, "So is the owner.", exitOK, ofUser...)
	alone := run(t, "render", "platform", "tenants/demo.yaml")
	alone.expect(t, "The offer needs no partner.", exitOK, "grant/alpha/shop/offer")
	for _, key := range ofOwner {
		alone.expectNone(t, "One half gives nothing.", key)
	}
}

func TestExplainShowsWhoElseReachesATenant(t *testing.T) {
	enter(t, sharing(demo(topicGrant, topicGrant+"    - {team: alpha, tenant: till, ports: [9000]}\n"))...)
	reader := []explain.SharedAccess{{Name: "api", Level: v1alpha1.Read, Prefix: "public/"}}
	inbox := []explain.Subscriber{{Name: "inbox", Filter: map[string][]string{"state": {"sent"}}}}
	port := []int32{8080}
	want := []explain.Share{
		{Tenant: "alpha/shop", Ports: port, OpenPorts: port, State: "agreed"},
		{Tenant: "alpha/shop", Datastore: "files", Level: v1alpha1.Read, Prefix: "public/", State: "agreed", Workloads: reader},
		{Tenant: "alpha/shop", Datastore: "events", Level: v1alpha1.Read, State: "agreed", Queues: inbox},
		{Tenant: "alpha/till", Ports: []int32{9000}, State: "unmatched", Reason: "waiting for alpha/till to be active and to list this in its spec.uses"},
		{Name: "demo", Tenant: "bravo/demo", Ports: port, OpenPorts: port, State: "agreed"},
		{Name: "labels", Tenant: "bravo/demo", Datastore: "files", State: "agreed", Workloads: reader},
		{Name: "news", Tenant: "bravo/demo", Datastore: "events", State: "agreed", Queues: inbox},
	}
	owner := decode[explain.Explanation](t, run(t, "explain", "--tenant", "bravo/demo", "-o", "json", "."))
	user := decode[explain.Explanation](t, run(t, "explain", "--tenant", "alpha/shop", "-o", "json", "."))
	if diff := cmp.Diff(want, slices.Concat(owner.Grants, user.Uses), cmp.AllowUnexported(explain.Subscriber{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if w := user.Workloads[0]; len(w.Access) > 0 || len(user.Datastores) != 1 || !slices.Contains(w.Variables, "LABELS_BUCKET") {
		t.Errorf("want a used store among the variables, and not among the tenant's own stores or access, got %v and %v", w, user.Datastores)
	}
	if strings.Contains(owner.Mermaid, "alpha/till") {
		t.Errorf("want no arrow for a half with no partner, got:\n%s", owner.Mermaid)
	}
	for _, format := range []string{"text", "markdown"} {
		run(t, "explain", "--tenant", "bravo/demo", "-o", format, ".").expect(t, format, exitOK,
			"Other tenants that reach this one", "pods: TCP 8080", "workload api: read under public/", "queue inbox: receives from events", "granted to alpha/shop",
			`p0[["tenant alpha/shop"]]`, `p0 -->|"TCP 8080"| tenant`, `p0 -->|"api: read under public/"| s1`, `s0 -->|"queue inbox"| p0`)
		run(t, "explain", "--tenant", "alpha/shop", "-o", format, ".").expect(t, format, exitOK,
			"What it reaches of other tenants", "store files as labels", "granted by bravo/demo",
			`tenant -->|"TCP 8080"| p0`, `u1[("labels: files of bravo/demo")]`, `w0 -->|"read under public/"| u1`, "u2 --> s0")
	}
}

func TestExplainShowsNoAccessWhileAPeerIsSuspended(t *testing.T) {
	enter(t, sharing(suspendUser)...)
	got := decode[explain.Explanation](t, run(t, "explain", "--tenant", "bravo/demo", "-o", "json", "."))
	gives := func(s explain.Share) bool {
		return s.State != "unmatched" || len(s.OpenPorts)+len(s.Workloads)+len(s.Queues) > 0
	}
	if len(got.Grants) != 3 || slices.ContainsFunc(got.Grants, gives) {
		t.Errorf("want three grants that give nothing, got %+v", got.Grants)
	}
}

func TestStatusListsTheEntriesThatAreNotReady(t *testing.T) {
	enter(t, sharing()...)
	entry := func(name, store string, phase v1alpha1.Phase, message string) v1alpha1.ShareStatus {
		return v1alpha1.ShareStatus{Name: name, Team: "other", Tenant: "side", Datastore: store, Phase: phase, Message: message}
	}
	export := newHub(t).
		set("demo", "status.grants", []any{entry("", "", v1alpha1.Ready, ""), entry("", "files", v1alpha1.Failed, "no room")}).
		set("shop", "status.uses", []any{entry("demo", "", v1alpha1.Pending, "waiting"), entry("labels", "files", v1alpha1.Ready, "")}).export()
	fleet := decode[status.Fleet](t, run(t, "status", "-o", "json", export))
	want := []status.Finding{
		{Type: status.Use, Detail: "demo, for ports of other/side, is Pending: waiting"},
		{Type: status.Grant, Detail: "the entry that gives store files to other/side is Failed: no room"},
	}
	if diff := cmp.Diff(want, slices.Concat(fleet.Tenants[0].Findings, fleet.Tenants[1].Findings)); diff != "" || fleet.Ready != 2 {
		t.Errorf("want both tenants ready, got %d (-want +got):\n%s", fleet.Ready, diff)
	}
	run(t, "status", export).expect(t, "The text has them too.", exitOK, want[0].Detail, want[1].Detail)
}

func TestSharingBlocksARollback(t *testing.T) {
	enter(t, sharing()...)
	run(t, "status", "--rollback", newHub(t).export()).expect(t, "The last release has none of these fields.", exitInvalid,
		"Tenant bravo/demo: spec.grants:", "Tenant alpha/shop: spec.uses:", "Team alpha: spec.sharesWith:", "Team bravo: spec.sharesWith:")
}

func TestAnOverlayMergesUsesByName(t *testing.T) {
	const patch = api + "kind: Tenant\nmetadata: {name: shop, namespace: alpha}\nspec:\n  uses: [{name: demo, team: bravo, tenant: demo, ports: [9090]}]\n"
	const overlay = "resources: [shop.yaml]\npatches: [{path: patch.yaml}]\n"
	enter(t, sharing(shop("", ""), demo("[8080]", "[9090]"))...)
	clitest.Write(t, "user", clitest.Files{"kustomization.yaml": overlay, "shop.yaml": userTenant, "patch.yaml": patch})
	run(t, "check", ".").expect(t, "The patch replaces the list.", exitInvalid, "warning: Tenant alpha/shop: spec.uses:", "leasehold schema -o kustomize")
	clitest.Write(t, "user", clitest.Files{"kustomization.yaml": overlay + "openapi: {path: api.json}\n", "api.json": run(t, "schema", "-o", "kustomize").stdout})
	run(t, "check", "--strict", ".").expect(t, "The other entries stay, and the port is the patch's.", exitOK)
}
