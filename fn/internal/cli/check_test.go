package cli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func claim(team, name, more string) string {
	return api + "kind: Tenant\nmetadata: {name: " + name + ", namespace: " + team + "}\nspec:\n  team: " + team + "\n" + more
}

func adopts(tenant, resource, name string) string {
	return "adoptions: [{tenant: " + tenant + ", resource: " + resource + ", externalName: '" + name + "'}]"
}

func TestCheckFindsEveryProblemWithItsLine(t *testing.T) {
	second := func(from, to string) edit {
		remote := strings.NewReplacer("{name: dev}", "{name: far}", "local: true", "local: false", "sandbox", "away", "clusterName: dev", "clusterName: far", "data: data", "data: data, kubernetes: far").Replace(clusterRecord)
		return edit{file: "far.yaml", to: strings.Replace(remote, from, to, 1)}
	}
	const none = "adoptions: []"
	cases := map[string]struct {
		reason string
		edits  []edit
		want   []string
		says   string
	}{
		"Valid": {reason: "The fixture is valid, beside a remote cluster too.", edits: []edit{second("far", "far")}, says: "No problems in 2 tenants and 5 platform records."},
		"Several": {
			reason: "All files are checked at once.", edits: []edit{shop("kind: queue", "kind: graph"), shop("size: large", "size: huge"), demo("datastores", "dataStores")},
			want: []string{"tenants/demo.yaml:6 spec.dataStores", "tenants/shop.yaml:6 spec.labels[size]", "tenants/shop.yaml:13 spec.datastores[3].kind"}, says: "3 problems",
		},
		"UnquotedN": {
			reason: "The cluster would read false.", edits: []edit{shop("kind: keyValue", "kind: keyValue, keyValue: {sortKey: {name: at, type: N}}")},
			want: []string{"tenants/shop.yaml:11 spec.datastores[1].keyValue.sortKey.type"}, says: "quote it",
		},
		"UnquotedAccount": {
			reason: "The cluster would read a number.", edits: []edit{cluster(`"111122223333"`, "111122223333"), shop("", ""), demo("", "")},
			want: []string{"platform/cluster.yaml:13 spec.aws.accountID"}, says: "quote it",
		},
		"Metadata": {
			reason: "The API server reads metadata too.", edits: []edit{demo("name: demo", "name: demo, lables: {}, labels: {a: 1, b: 'x y'}")},
			want: []string{"tenants/demo.yaml:3 metadata.labels[a]", "tenants/demo.yaml:3 metadata.labels[b]", "tenants/demo.yaml:3 metadata.lables"},
		},
		"UppercaseDomain": {
			reason: "Kubernetes refuses it in a label's key, and accepts it in an annotation's.",
			edits:  []edit{demo("name: demo", "name: demo, labels: {Example.com/x: a}, annotations: {Example.com/x: a}")},
			want:   []string{"tenants/demo.yaml:3 metadata.labels[Example.com/x]"}, says: "lowercase domain",
		},
		"OtherMetadata": {
			reason: "The API server checks finalizers and the size of annotations.",
			edits:  []edit{demo("name: demo", "name: demo, finalizers: [a b], annotations: {a: "+strings.Repeat("x", 256<<10)+"}")},
			want:   []string{"tenants/demo.yaml:3 metadata.annotations", "tenants/demo.yaml:3 metadata.finalizers"},
		},
		"NamespaceOnARecord": {reason: "Kustomize adds one, and the API server ignores it.", edits: []edit{bravo("name: bravo", "name: bravo, namespace: platform")}},
		"NoMetadata": {
			reason: "An object needs a name.", edits: []edit{{file: "z.yaml", to: api + "kind: TenantProfile\nspec: {selector: {}}\n"}},
			want: []string{"z.yaml:1 metadata.name"},
		},
		"ResourceRef": {reason: "Admission refuses it.", edits: []edit{demo("spec:", "spec:\n  resourceRef: {name: x}")}, want: []string{"tenants/demo.yaml:5 spec.resourceRef"}},
		"Twice":       {reason: "One would overwrite the other.", edits: []edit{{file: "z.yaml", to: demoTenant}}, want: []string{"tenants/demo.yaml:3 metadata.name", "z.yaml:3 metadata.name"}, says: "declared at z.yaml:3 too"},
		"ClaimAndXR": {
			reason: "They would be one tenant.", edits: []edit{{file: "z.yaml", to: api + "kind: XTenant\nmetadata: {name: demo}\nspec: {team: bravo}\n"}},
			want: []string{"tenants/demo.yaml:3 metadata.name", "z.yaml:3 metadata.name"}, says: "declared by XTenant demo too",
		},
		"Namespace": {
			reason: "Team alpha-b's tenant c and team alpha's tenant b-c get the same namespace.",
			edits:  []edit{{file: "x.yaml", to: claim("alpha", "b-c", "")}, {file: "y.yaml", to: claim("alpha-b", "c", "")}, {file: "z.yaml", to: api + "kind: Team\nmetadata: {name: alpha-b}\nspec: {}\n"}},
			want:   []string{"x.yaml:3 metadata.name", "y.yaml:3 metadata.name"}, says: `namespace "team-alpha-b-c"`,
		},
		"NamespaceElsewhere": {
			reason: "Two clusters may each have it.",
			edits:  []edit{second("far", "far"), {file: "x.yaml", to: claim("alpha", "b-c", "  cluster: far\n")}, {file: "y.yaml", to: claim("alpha-b", "c", "")}, {file: "z.yaml", to: api + "kind: Team\nmetadata: {name: alpha-b}\nspec: {}\n"}},
		},
		"Hostname": {
			reason: "Either could take the traffic.", edits: []edit{{file: "z.yaml", to: claim("alpha", "web", "  hostnames: [cart.alpha.example.org]\n")}},
			want: []string{"tenants/shop.yaml:7 spec.hostnames[1]", "z.yaml:6 spec.hostnames[0]"},
		},
		"Wildcard": {
			reason: "A wildcard includes another tenant's names.", edits: []edit{{file: "z.yaml", to: claim("alpha", "web", "  hostnames: ['*.alpha.example.org']\n")}},
			want: []string{"tenants/shop.yaml:7 spec.hostnames[0]", "tenants/shop.yaml:7 spec.hostnames[1]", "z.yaml:6 spec.hostnames[0]"},
		},
		"OwnWildcard": {reason: "A tenant does not clash with itself.", edits: []edit{shop("cart.alpha.example.org", "'*.alpha.example.org'")}},
		"Domains": {
			reason: "A wildcard reaches any depth.", edits: []edit{bravo("bravo.example.org", "a.b.alpha.example.org")},
			want: []string{"platform/alpha.yaml:6 spec.domains[0]", "platform/bravo.yaml:5 spec.domains[0]"},
		},
		"AdoptedTwice": {
			reason: "Both would reach the data.", edits: []edit{alpha(none, adopts("shop", "datastore/images", "old")), bravo(none, adopts("demo", "datastore/files", "old"))},
			want: []string{"platform/alpha.yaml:9 spec.adoptions[0].externalName", "platform/bravo.yaml:6 spec.adoptions[0].externalName"},
		},
		"AdoptedByURL": {
			reason: "A queue has two spellings, and a tenant may come later.",
			edits:  []edit{alpha(none, adopts("shop", "datastore/jobs", "https://sqs.us-east-1.amazonaws.com/111122223333/old")), bravo(none, adopts("later", "datastore/q", "old"))},
			want:   []string{"platform/alpha.yaml:9 spec.adoptions[0].externalName", "platform/bravo.yaml:6 spec.adoptions[0].externalName"},
		},
		"AdoptedInTwoServices": {reason: "A table and a bucket may share a name.", edits: []edit{alpha(none, adopts("shop", "datastore/carts", "old")), bravo(none, adopts("demo", "datastore/files", "old"))}},
		"Alias":                {reason: "A name must mean one cluster.", edits: []edit{second("away", "dev")}, want: []string{"far.yaml:7 spec.aliases[0]"}},
		"OneClusterTwice": {
			reason: "A second record would share a cluster that is meant to be dedicated.", edits: []edit{second("clusterName: far", "clusterName: dev")},
			want: []string{"far.yaml:15 spec.aws.clusterName", "platform/cluster.yaml:15 spec.aws.clusterName"},
		},
		"ClaimNamespaceAdopted": {
			reason: "The claims would go with the tenant.", edits: []edit{bravo(none, adopts("demo", "namespace", "alpha"))},
			want: []string{"tenants/demo.yaml:3 metadata.name"}, says: "holds the claims of Team alpha",
		},
		"ClaimsAmongInfrastructure": {
			reason: "No team may write where the managed resources are. The cluster still accepts the tenant.",
			edits:  []edit{bravo(none, "claimNamespace: leasehold-system"), demo("namespace: bravo", "namespace: leasehold-system")},
			want:   []string{"platform/bravo.yaml:6 spec.claimNamespace"}, says: `"leasehold-system" is the infrastructure namespace`,
		},
		"DeadLettersAdopted": {
			reason: "They are another tenant's messages.",
			edits:  []edit{shop("kind: queue", "kind: queue, queue: {maxReceiveCount: 3}"), alpha(none, adopts("shop", "datastore/jobs", "old")), bravo(none, adopts("later", "datastore/q", "old-dlq"))},
			want:   []string{"platform/bravo.yaml:6 spec.adoptions[0].externalName", "tenants/shop.yaml:13 spec.datastores[3]"},
		},
		"TwoLocal": {
			reason: "Crossplane runs in one place.", edits: []edit{second("local: false", "local: true"), shop("", ""), demo("", "")},
			want: []string{"far.yaml:5 spec.local", "platform/cluster.yaml:5 spec.local"},
		},
		"NoLocal": {reason: "Crossplane runs on some cluster, so one must be local.", edits: []edit{second("far", "far"), cluster("", ""), shop("", ""), demo("", "")}, want: []string{"far.yaml:5 spec.local"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			enter(t, tc.edits...)
			text := run(t, "check", ".")
			text.expect(t, tc.reason, exitCode(min(len(tc.want), 1)), tc.says)
			var got []string
			for _, p := range decode[checkResult](t, run(t, "check", "--output=json", ".")).Problems {
				got = append(got, p.Place()+" "+p.Field)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n(-want +got):\n%s\n%s", tc.reason, diff, text.stdout)
			}
		})
	}
}

func TestCheckRefusesTheAdoptionOfAnotherTenantsStore(t *testing.T) {
	enter(t)
	explained := decode[struct{ Datastores []struct{ ARN string } }](t, run(t, "explain", "--tenant=bravo/demo", "--output=json", "."))
	bucket := strings.TrimPrefix(explained.Datastores[0].ARN, "arn:aws:s3:::")
	enter(t, alpha("adoptions: []", adopts("shop", "datastore/images", bucket)))
	run(t, "check", ".").expect(t, "The bucket is in use.", exitInvalid, "is tenant bravo/demo's too (tenants/demo.yaml:7)")
}

func TestCheckDoesNotPassATreeThatItCannotJudge(t *testing.T) {
	enter(t, edit{file: "other/map.yaml", to: "apiVersion: v1\nkind: ConfigMap\n"})
	run(t, "check", "other").expect(t, "A wrong path must not pass.", exitInvalid, "no Leasehold object")
	run(t, "check", "tenants").expect(t, "Tenants need their records.", exitInvalid, "add the path of the platform's records")
	runWith(t, demoTenant, "check", "platform", "-").expect(t, "Standard input joins the other paths.", exitOK, "1 tenant")
}

func TestUsersTextCannotInjectAWorkflowCommand(t *testing.T) {
	enter(t, edit{file: "a,b:c%.yaml", to: claim("bravo", "x", `  "100%\n::stop-commands::\e[2J": 1`)})
	for format, want := range map[string]string{
		"github": `::error file=a%2Cb%3Ac%25.yaml,line=6::Tenant bravo/x: spec.100%25\n::stop-commands::\x1b[2J: `,
		"text":   `a,b:c%.yaml:6: Tenant bravo/x: spec.100%\n::stop-commands::\x1b[2J: `,
	} {
		if got := run(t, "check", "--output", format, ".").stdout; !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 2 {
			t.Errorf("%s: want a summary after one line that starts %q, got %q", format, want, got)
		}
	}
}

func TestCheckKeepsClaimsOutOfARenamedInfrastructureNamespace(t *testing.T) {
	enter(t)
	run(t, "check", "--infrastructure-namespace", "bravo", ".").
		expect(t, "A Team's claims default to the namespace of its name.", exitInvalid, `Team bravo: spec.claimNamespace: "bravo" is the infrastructure namespace`)
}
