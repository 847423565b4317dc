package cli

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/fn/internal/cli/explain"
)

func TestExitCodesTellUsageFromInput(t *testing.T) {
	enter(t)
	cases := map[string]struct {
		code exitCode
		says string
	}{
		"":                                {code: exitUsage, says: "Commands:"},
		"--help":                          {code: exitOK, says: "Exit codes"},
		"help plan":                       {code: exitOK, says: "Examples:"},
		"version":                         {code: exitOK, says: "leasehold v"},
		"--version":                       {code: exitOK, says: "leasehold v"},
		"chekc .":                         {code: exitUsage, says: `did you mean "check"`},
		"check":                           {code: exitUsage, says: "leasehold check --help"},
		"check --output yaml .":           {code: exitUsage, says: "--output"},
		"check --name-prefix Big .":       {code: exitUsage, says: "namePrefix"},
		"check absent":                    {code: exitInvalid, says: "absent: cannot read it"},
		"plan .":                          {code: exitUsage, says: "--base"},
		"plan --base - -":                 {code: exitUsage, says: "standard input"},
		"plan --base absent .":            {code: exitInvalid, says: "not a folder"},
		"explain --tenant shop .":         {code: exitUsage, says: "TEAM/NAME"},
		"explain --tenant alpha/shpo .":   {code: exitInvalid, says: "use alpha/shop or bravo/demo"},
		"render platform":                 {code: exitInvalid, says: "--records"},
		"render --name-prefix acme .":     {code: exitOK, says: "acme-alpha-shop-images-"},
		"render --records .":              {code: exitOK, says: "kind: TenantCluster"},
		"bootstrap --cluster elsewhere .": {code: exitInvalid, says: "use dev"},
		"completion tcsh":                 {code: exitUsage, says: "bash"},
	}
	for line, tc := range cases {
		run(t, strings.Fields(line)...).expect(t, "leasehold "+line, tc.code, tc.says)
	}
}

func objectsIn(t *testing.T, stream string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	for _, text := range strings.Split(stream, "---\n")[1:] {
		o := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), o); err != nil {
			t.Fatal(err)
		}
		objects = append(objects, o)
	}
	return objects
}

func TestRenderPrintsTheXRAndThenItsResourcesByKey(t *testing.T) {
	enter(t, shop("kind: queue", "kind: graph"))
	if all := run(t, "render", "."); all.code != exitInvalid || all.stdout != "" {
		t.Errorf("want no output from a tree with a problem, got %+v", all)
	}
	one := run(t, "render", "--tenant", "bravo/demo", ".")
	one.expect(t, "Another tenant's problem is not in the way.", exitOK, "kind: Bucket\n", "kind: RolePolicy\n")

	objects := objectsIn(t, one.stdout)
	if xr := objects[0]; xr.GetKind() != "XTenant" || xr.GetName() != "bravo-demo" {
		t.Errorf("want XTenant bravo-demo first, got %s %s", xr.GetKind(), xr.GetName())
	}
	var keys []string
	for _, o := range objects[1:] {
		keys = append(keys, o.GetAnnotations()["crossplane.io/composition-resource-name"])
		if o.GetLabels()["crossplane.io/claim-name"] != "demo" || o.GetOwnerReferences()[0].Name != "bravo-demo" {
			t.Errorf("%s lacks what Crossplane adds: %v", o.GetName(), o.Object["metadata"])
		}
	}
	if keys[0] == "" || !slices.IsSorted(keys) {
		t.Errorf("want sorted keys, got %q", keys)
	}
}

func TestExplainShowsAccessFlowsAndEvidence(t *testing.T) {
	enter(t, shop("team: alpha", "team: alpha\n  complianceTier: elevated"), alpha("spec:", "spec:\n  developers: {group: a_b@c}"))
	run(t, "explain", "--tenant", "alpha/shop", "--output", "markdown", ".").expect(t, "Each part is there.", exitOK,
		"| Store | Kind | Deletion | api | reports |", "| carts | keyValue | Retain | readwrite | read |", "| jobs | queue | Retain | readwrite | none |",
		"| egress | spec.egress | 443, 8443 | api.example.com |",
		"| evidence | datastore/orders/cluster (Cluster): spec.forProvider.backupRetentionPeriod = 14 |", "| not met | store jobs: ",
		"```mermaid\nflowchart LR\n", `w1 -->|"read"| s0`, `people(["a#95;b#64;c"])`,
	)

	enter(t, demo("team: bravo", "team: bravo\n  lifecycle: suspended"))
	if got := decode[explain.Explanation](t, run(t, "explain", "--tenant", "bravo/demo", "--output", "json", ".")); len(got.Workloads[0].Access) > 0 {
		t.Errorf("want no access while suspended, got %v", got.Workloads)
	}
}

func TestEveryExamplesEvidenceHasAValue(t *testing.T) {
	for example, tenants := range map[string][]string{"single-cluster": {"alpha/shop", "alpha/ledger"}, "fleet": {"payments/claims", "payments/vault"}} {
		for _, tenant := range tenants {
			got := decode[explain.Explanation](t, run(t, "explain", "--tenant", tenant, "--output", "json", "../../../examples/"+example))
			for _, c := range got.Controls {
				if i := slices.IndexFunc(c.Evidence, func(e explain.Evidence) bool { return e.Resource != "" && e.Value == nil && !e.Unmet }); i >= 0 {
					t.Errorf("%s, %s: %s", tenant, c.ID, c.Evidence[i])
				}
			}
		}
	}
}

func TestBootstrapPrintsSixPoliciesFromTheRecordAlone(t *testing.T) {
	type policy struct{ Statement []any }
	got := decode[map[string]policy](t, runWith(t, clusterRecord, "bootstrap", "--cluster", "sandbox", "-"))
	maps.DeleteFunc(got, func(_ string, p policy) bool { return len(p.Statement) == 0 })
	if diff := cmp.Diff([]string{"boundary", "cluster", "data", "identity", "restore", "teardown"}, slices.Sorted(maps.Keys(got))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	runWith(t, strings.Replace(clusterRecord, "    region: us-east-1\n", "", 1), "bootstrap", "--cluster", "dev", "-").
		expect(t, "A field that the policies need is named.", exitInvalid, "<stdin>:12: TenantCluster dev: spec.aws.region")
}

func TestBootstrapScopesTheCredentialsByItsFlags(t *testing.T) {
	bootstrap := func(flags ...string) []string {
		return append([]string{"bootstrap", "--cluster", "dev", "-"}, flags...)
	}
	runWith(t, clusterRecord, bootstrap("--name-prefix", "acme", "--owned", "arn:aws:s3:::uploads")...).
		expect(t, "Both flags reach the policies.", exitOK, `"arn:aws:s3:::acme-*"`, `"arn:aws:s3:::uploads/*"`)
	runWith(t, clusterRecord, bootstrap("--name-prefix", "A*", "--owned", "uploads")...).
		expect(t, "Both mistakes are named.", exitUsage, "namePrefix", `--owned: "uploads" is not an ARN`)
	runWith(t, clusterRecord, bootstrap(slices.Repeat([]string{"--owned=arn:aws:s3:::" + strings.Repeat("x", 60)}, 20)...)...).
		expect(t, "A policy that IAM would refuse is not printed.", exitInvalid, "the policy teardown would have", "IAM allows 6144")
}

func TestExplainSaysThatAStoreAwaitsAdoption(t *testing.T) {
	enter(t, demo("objectStore", "objectStore, adopt: true"))
	run(t, "explain", "--tenant=bravo/demo", ".").expect(t, "It is not there yet.", exitOK, "store files needs its entry in the Team's adoptions")
	run(t, "explain", "--tenant=bravo/demo", "--output=json", ".").expect(t, "A program can tell too.", exitOK, `"awaitsAdoption": true`)
}

func TestClustersAdaptsAFleetFile(t *testing.T) {
	const fleet = `clusters:
  - name: edge
    other: {on: 010}
  - name: dev
    zone: lower
    other: {on: 010}
    leasehold:
      local: true
      aws: {accountID: "012345678901"}
`
	want := "---\n" + api + "kind: TenantCluster\nmetadata:\n  name: dev\nspec:\n  aws:\n    accountID: \"012345678901\"\n  local: true\n  zone: lower\n"
	if diff := cmp.Diff(result{stdout: want}, runWith(t, fleet, "clusters", "-"), cmp.AllowUnexported(result{})); diff != "" {
		t.Errorf("Other tools' records and fields are ignored (-want +got):\n%s", diff)
	}
	for name, tc := range map[string]struct{ from, to, says string }{
		"SharedField": {"lower", "middle", "<stdin>:5: TenantCluster dev: clusters[1].zone"},
		"OurField":    {"local", "locale", "<stdin>:8: TenantCluster dev: clusters[1].leasehold.locale"},
		"Misplaced":   {"local: true", "roles: [workloads]", "move it to the top"},
		"Unquoted":    {`"012345678901"`, "012345678901", "quote it"},
		"NoName":      {"name: dev", "nme: dev", "clusters[1].name"},
		"Twice":       {"edge\n", "dev\n    leasehold: {local: true}\n", "is declared at"},
		"NoneOfOurs":  {"leasehold:", "theirs:", "cannot find a cluster of ours"},
		"Misspelt":    {"edge\n", "edge\n    Leashold: {}\n", `clusters[0].Leashold: would be skipped as another tool's; write "leasehold"`},
	} {
		runWith(t, strings.Replace(fleet, tc.from, tc.to, 1), "clusters", "-").expect(t, name, exitInvalid, tc.says)
	}
}

func TestTheEditorsSchemaAgreesWithCheck(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("leasehold.json", decode[any](t, run(t, "schema"))); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("leasehold.json")
	valid := map[string]bool{
		"apiVersion: v1\nkind: ConfigMap\ndata: {}":                               true,
		claim("a", "b", "  compositeDeletePolicy: Foreground\n  quota: {cpu: 4}"): true,
		claim("a", "b", "  dataStores: []"):                                       false,
		claim("a", "b", "  datastores: [{name: a, kind: graph}]"):                 false,
		claim("a", "b", "  quota: {cpu: 0.5}"):                                    false,
		claim("a", "b", "  lifecycle: ''\n  cluster: ''\n  quota: {cpu: ''}"):     true,
		claim("a", "b", "  lifecycle:\n  workloads:\n  labels: {a: null}"):        true,
		claim("a", "b", "  cluster: Dev"):                                         false,
		claim("a", "b", "  workloads: none"):                                      false,
		claim("", "b", ""):                                                        false,
		claim("a", "b", "  environment: {tier: null}"):                            true,
		claim("a", "b", "  environment: {tier: orbit}"):                           false,
		api + "kind: Tennant":                                                     false,
	}
	for _, text := range fixture {
		valid[text] = true
	}
	for text, want := range valid {
		var object any
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(object); (err == nil) != want {
			t.Errorf("want valid to be %v, got %v, for:\n%s", want, err, text)
		}
	}
}

func TestCompletesCommandsFlagsAndValues(t *testing.T) {
	for line, want := range map[string]string{
		"c":                 "check\ncost\nclusters\ncompletion\n",
		"plan --ba":         "--base\n",
		"check --output ":   "text\njson\ngithub\n",
		"plan --output = m": "markdown\n",
		"completion z":      "zsh\n",
		"check ten":         "",
	} {
		if got := run(t, append([]string{"complete-words", "--"}, strings.Split(line, " ")...)...); got.stdout != want || got.code != exitOK {
			t.Errorf("%q: want %q, got %+v", line, want, got)
		}
	}
}

func TestWorksOutsideTheCheckoutOnceInstalled(t *testing.T) {
	bin := t.TempDir()
	install := exec.CommandContext(t.Context(), "go", "install", "../../cmd/leasehold")
	install.Env = append(os.Environ(), "GOBIN="+bin)
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	enter(t)
	for _, args := range [][]string{{"check", "."}, {"render", "."}, {"schema"}, {"completion", "bash"}} {
		got, err := exec.CommandContext(t.Context(), filepath.Join(bin, "leasehold"), args...).Output()
		if want := run(t, args...).stdout; err != nil || string(got) != want || strings.Contains(want, "\x1b") {
			t.Errorf("%s: want the same output, with no colour in a pipe, got %v:\n%s", args, err, got)
		}
	}
}
