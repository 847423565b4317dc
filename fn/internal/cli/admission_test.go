package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/testenv"
)

func teamAllows(fields string) edit { return bravo("spec:\n", "spec:\n  "+fields+"\n") }

func demoDefaults(fields string) edit {
	return demo("spec:\n", "spec:\n  containerDefaults: {"+fields+"}\n")
}

func TestAPlanShowsContainerDefaultsAndWhatATeamAllows(t *testing.T) {
	const reaches = "Team bravo changed [bravo/demo]"
	shopImages := teamAllows("images: [registry.example.org/shop/]")
	far := func(annotations string) []edit {
		record := strings.NewReplacer("{name: dev}", "{name: far, annotations: {"+annotations+"}}", "local: true", "local: false", "  aliases: [sandbox]\n", "",
			"clusterName: dev", "clusterName: far", "teardown: teardown", "kubernetes: far").Replace(clusterRecord)
		return []edit{{file: "platform/far.yaml", to: record}}
	}
	testPlans(t, exitOK, map[string]planCase{
		"Defaults": {
			reason: "A map replaces the default one whole.", head: []edit{demoDefaults("limits: {memory: 1Gi}")},
			want: []string{"bravo/demo changed containerDefaults.limits.cpu", "bravo/demo changed containerDefaults.limits.memory"},
			says: []string{"512Mi -> 1Gi, for new pods"},
		},
		"DefaultsAsTheyWere": {reason: "The amounts are equal.", head: []edit{demoDefaults(`limits: {cpu: "0.5", memory: 512Mi}`)}},
		"AProfilesDefaults": {
			reason: "They reach the tenants that it selects.", head: []edit{large("spec:\n", "spec:\n  containerDefaults: {requests: {cpu: 200m, memory: 128Mi}}\n")},
			want: []string{"alpha/shop changed containerDefaults.requests.cpu", "TenantProfile large changed [alpha/shop]"},
		},
		"AFirstList": {
			reason: "Any image could run before.", head: []edit{shopImages},
			want: []string{"bravo/demo lost images", reaches}, says: []string{"every image but registry.example.org/shop/;", "cannot be replaced"},
		},
		"AnEmptyList": {
			reason: "It allows none.", head: []edit{teamAllows("images: []")}, want: []string{"bravo/demo lost images", reaches}, says: []string{"every image;"},
		},
		"NoList": {reason: "It allows any.", base: []edit{shopImages}, head: []edit{bravo("  images: [registry.example.org/shop/]\n", "")},
			want: []string{"bravo/demo gained images", reaches}, says: []string{"any image"},
		},
		"AWiderPrefix": {
			reason: "Nothing is lost.", base: []edit{shopImages}, head: []edit{bravo("org/shop/", "org")}, want: []string{"bravo/demo gained images", reaches},
		},
		"AnotherPrefix": {
			reason: "Neither covers the other.", base: []edit{shopImages}, head: []edit{bravo("shop/", "shop-admin/")},
			want: []string{"bravo/demo gained images", "bravo/demo lost images", reaches},
		},
		"Exceptions": {
			reason: "Each has a line.", base: []edit{teamAllows("admission: {csiDrivers: [efs.csi.aws.com]}")},
			head: []edit{bravo("csiDrivers: [efs.csi.aws.com]", "priorityClasses: [high], annotations: {ipam.cilium.io/ip-pool: [shop]}")},
			want: []string{"bravo/demo gained admission", "bravo/demo gained admission", "bravo/demo lost admission", reaches},
			says: []string{"priority class high", "annotation ipam.cilium.io/ip-pool=shop", "CSI driver efs.csi.aws.com;"},
		},
		"WarningsFirst": {
			reason: "The annotation turns guards off.", base: far(""), head: far("leasehold.dev/new-rules: warn"),
			want: []string{"TenantCluster far changed []"}, says: []string{"rules only warn"},
		},
		"AMistypedWarn": {
			reason: "Only one value turns them off.", base: far("leasehold.dev/new-rules: warn"), head: far("leasehold.dev/new-rules: Warn"),
			want: []string{"TenantCluster far changed []"}, says: []string{"rules are enforced, because"},
		},
	})
}

func TestPlanAndExplainShowANewTenantsAdmission(t *testing.T) {
	allows := teamAllows("images: [nginx, shop/]\n  admission: {priorityClasses: [high]}")
	propose(t, []edit{allows, demo("", "")}, []edit{demo("", demoTenant), demoDefaults("limits: {memory: 1Gi}")})
	texts := []string{"a container requests cpu 100m, memory 128Mi and is limited to memory 1Gi", "docker.io/library/nginx, docker.io/shop/", "priority class high"}
	run(t, "plan", "--base", "main", ".").expect(t, "The plan shows each.", exitOK, texts...)
	run(t, "explain", "--tenant", "bravo/demo", ".").expect(t, "So does explain.", exitOK, texts...)
	run(t, "explain", "--tenant", "bravo/demo", "--output", "json", ".").expect(t, "So does its JSON.", exitOK, `"containerDefaults"`, `"images"`, `"priorityClasses"`)
}

func TestCheckWarnsOfAQuotaObjectThatNeverTakesEffect(t *testing.T) {
	input := filepath.Join(testenv.Root(t), "test", "e2e", "testdata", "admission", "quota-object", "input.yaml")
	enter(t, edit{file: "platform/north.yaml", to: api + "kind: Team\nmetadata: {name: north}\nspec: {labels: {kit: [a]}}\n"})
	says := []string{"1 warning", "ResourceQuota big of TenantProfile big allows 8 of requests.cpu, which never takes effect", "set spec.quota.cpu in the profile"}
	run(t, "check", ".", input).expect(t, "The last release accepted it.", exitOK, says...)
	run(t, "check", "--strict", ".", input).expect(t, "A warning fails a strict run.", exitInvalid, says...)
}

func TestContainerDefaultsAndWhatATeamAllowsBlockARollback(t *testing.T) {
	enter(t, teamAllows("images: []\n  admission: {priorityClasses: [high]}"), demoDefaults("limits: {}"), large("spec:\n", "spec:\n  containerDefaults: {limits: {}}\n"))
	run(t, "status", "--rollback", newHub(t).export()).expect(t, "The last release would drop them.", exitInvalid,
		"Team bravo: spec.images", "Team bravo: spec.admission", "Tenant bravo/demo: spec.containerDefaults", "TenantProfile large: spec.containerDefaults")
}
