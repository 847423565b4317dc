package cli

import (
	"encoding/json"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/fn/internal/cli/clitest"
	"leasehold.dev/leasehold/test/upstream"
)

// spoke returns an edit that adds a second cluster in the fixture's account, which shares its credentials. The pairs are replaced in it.
func spoke(pairs ...string) edit {
	record := strings.NewReplacer("name: dev}", "name: edge}", "clusterName: dev", "clusterName: edge", "  local: true\n", "", "  aliases: [sandbox]\n", "",
		"teardown: teardown}", "teardown: teardown, kubernetes: edge, helm: edge}").Replace(clusterRecord)
	return edit{file: "platform/edge.yaml", to: strings.NewReplacer(pairs...).Replace(record)}
}

var (
	elsewhere = []string{"111122223333", "444455556666", ": data", ": edge-data", ": identity", ": edge-identity", ": cluster", ": edge-cluster", ": teardown", ": edge-teardown"}
	forHIPAA  = []string{"    vpc:", "    backupRoleARN: arn:aws:iam::111122223333:role/service/1.backup\n    accessLogBucket: example.logs\n    vpc:"}

	resourceBlock = regexp.MustCompile(`(?ms)^resource "(\w+)" "([\w-]+)" \{\n(.*?)^\}`)
)

// moduleOf returns the body of each resource in a module, by its address.
func moduleOf(t *testing.T, flags string) map[string]string {
	t.Helper()
	got := runLine(t, "", "bootstrap -o terraform "+flags+" platform")
	got.expect(t, "The module is printed.", exitOK)
	resources := map[string]string{}
	for _, match := range resourceBlock.FindAllStringSubmatch(got.stdout, -1) {
		address := match[1] + "." + match[2]
		if resources[address] != "" {
			t.Errorf("%s is declared twice", address)
		}
		resources[address] = match[3]
	}
	return resources
}

// expectResources fails unless each resource has some text. One whose text is empty must be absent.
func expectResources(t *testing.T, module, want map[string]string) {
	t.Helper()
	for address, text := range want {
		if body := module[address]; !strings.Contains(body, text) || (text == "") != (body == "") {
			t.Errorf("want %s to have %q, got:\n%s", address, text, body)
		}
	}
}

// policyIn returns the document in a resource's body, as HCL would read it.
func policyIn(t *testing.T, body string) (policy any) {
	t.Helper()
	document := strings.NewReplacer("$${", "${", "%%{", "%{").Replace(strings.Split(body, "JSON\n")[1])
	if err := json.Unmarshal([]byte(document), &policy); err != nil {
		t.Fatal(err)
	}
	return policy
}

func TestBootstrapNeedsAClusterOnlyWhereThereIsAChoice(t *testing.T) {
	enter(t)
	expectSame(t, "the only cluster's policies", run(t, "bootstrap", "--cluster=dev", ".").stdout, run(t, "bootstrap", ".").stdout)
	expectRefused(t, "", "bootstrap tenants", exitInvalid, "cannot find a TenantCluster")
	enter(t, spoke())
	expectRefused(t, "", "bootstrap .", exitUsage, "--cluster with dev or edge")
	expectSame(t, "one account's module", moduleOf(t, "--cluster edge"), moduleOf(t, ""))
	enter(t, spoke(elsewhere...))
	expectRefused(t, "", "bootstrap -o terraform .", exitUsage, "several accounts", "--cluster with dev or edge")
	runLine(t, "", "bootstrap -o kubernetes .").expect(t, "There is one hub.", exitOK)
	expectRefused(t, "", "bootstrap --existing node-role --provider-registry mirror.example.org .", exitUsage, "add -o terraform", "add -o kubernetes")
	expectRefused(t, "", "bootstrap -o kubernetes --provider-registry https://mirror.example.org .", exitUsage, "is not a registry's host and path")
}

func TestAFailedBootstrapLeavesNoEmptyModule(t *testing.T) {
	enter(t, spoke(elsewhere...))
	redirected := func(line string) string {
		file, err := os.Create("main.tf")
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		Run(t.Context(), strings.Fields(line), Streams{Out: file, Err: io.Discard})
		return onDisk(t)["main.tf"]
	}
	for line, want := range map[string]string{
		"bootstrap -o terraform platform":                      notAModule,
		"bootstrap absent --output=terraform":                  notAModule,
		"bootstrap -oterraform --existing nothing platform":    notAModule,
		"bootstrap --output terraform --cluster lost platform": notAModule,
		"bootstrap -o json terraform":                          "",
	} {
		expectSame(t, line, want, redirected(line))
	}
	const sound = "bootstrap -o terraform --cluster edge platform"
	expectSame(t, sound, runLine(t, "", sound).stdout, redirected(sound))
}

func TestTheModuleHoldsThePrintedPoliciesAsText(t *testing.T) {
	enter(t)
	const owned = `--owned arn:aws:s3:::a${b}%{c}"`
	module, printed := moduleOf(t, owned), decode[map[string]any](t, runLine(t, "", "bootstrap "+owned+" ."))
	for _, name := range []string{"data", "identity", "cluster", "teardown"} {
		expectSame(t, name, printed[name], policyIn(t, module["aws_iam_policy.leasehold-"+name]))
	}
	whole := runLine(t, "", "bootstrap -o terraform "+owned+" .").stdout
	if template := regexp.MustCompile(`.*([^$]\$|[^%]%)\{.*`).FindString(whole); template != "" || !strings.Contains(whole, "$${aws:PrincipalTag/") {
		t.Errorf("HCL would read a template in %q, or the boundary has lost its variables", template)
	}
}

func TestOneModuleServesTheClustersOfAnAccount(t *testing.T) {
	enter(t, spoke(append(forHIPAA, "role/node", "role/edge-node")...), cluster("    vpc:", "    tags: {cost centre: \"7\"}\n    vpc:"))
	module := moduleOf(t, "")
	expectResources(t, module, map[string]string{
		"aws_iam_policy.boundary":                                `tags = { "cost centre" = "7", "leasehold.dev/hub" = "dev" }`,
		"aws_iam_role.leasehold-data":                            "depends_on = [aws_iam_role.leasehold-dev-provider-aws]",
		"aws_iam_role.leasehold-restore":                         "",
		"aws_iam_policy.leasehold-cluster":                       `role/node"`,
		"aws_iam_policy.leasehold-cluster_shared":                `role/edge-node"`,
		"aws_iam_policy.leasehold-data_shared":                   `role/service/1.backup"`,
		"aws_iam_policy.leasehold-identity_shared":               "",
		"aws_iam_role_policy_attachment.leasehold-data_shared":   "aws_iam_role.leasehold-data.name",
		"aws_iam_role.edge-node":                                 "ec2.amazonaws.com",
		"aws_iam_role_policy.leasehold-dev-provider-helm":        "NotAction",
		"aws_eks_pod_identity_association.dev_provider-helm":     `service_account = "provider-helm"`,
		"aws_eks_access_policy_association.edge_provider-helm":   "AmazonEKSClusterAdminPolicy",
		"aws_eks_access_entry.dev_provider-kubernetes":           "",
		"aws_iam_openid_connect_provider.leasehold":              "",
		"aws_iam_role_policy_attachment.leasehold-data_clusters": "",
	})
	has := func(module map[string]string, text string) (found bool) {
		for _, body := range module {
			found = found || strings.Contains(body, text)
		}
		return found
	}
	bare := moduleOf(t, "--existing node-role,backup-role --existing log-bucket")
	for _, text := range []string{`name = "1.backup"` + "\n" + `  path = "/service/"`, "AWSBackupServiceRolePolicyForS3Backup", "logging.s3.amazonaws.com", "AmazonEKSWorkerNodePolicy"} {
		expectSame(t, text+" by default and with --existing", []bool{true, false}, []bool{has(module, text), has(bare, text)})
	}
}

func TestASpokesAccountTrustsTheHubsRoles(t *testing.T) {
	enter(t, spoke(elsewhere...), cluster("  cni:", "  identity: irsa\n  cni:"))
	expectResources(t, moduleOf(t, "--cluster dev"), map[string]string{
		"aws_iam_role_policy.leasehold-dev-provider-aws":    "arn:aws:iam::444455556666:role/leasehold-edge-data",
		"aws_iam_role.leasehold-dev-provider-aws":           `"${local.issuer}:sub": "system:serviceaccount:crossplane-system:provider-aws"`,
		"aws_iam_openid_connect_provider.leasehold":         "sts.amazonaws.com",
		"aws_eks_pod_identity_association.dev_provider-aws": "",
		"aws_iam_role.leasehold-edge-data":                  "",
	})
	expectResources(t, moduleOf(t, "--cluster dev --existing oidc-provider"), map[string]string{"aws_iam_openid_connect_provider.leasehold": ""})
	expectResources(t, moduleOf(t, "--cluster edge"), map[string]string{
		"aws_iam_role.leasehold-edge-data":              "arn:aws:iam::111122223333:role/leasehold-dev-provider-aws",
		"aws_eks_access_entry.edge_provider-kubernetes": `"arn:aws:iam::111122223333:role/leasehold-dev-provider-kubernetes"`,
		"aws_iam_role.leasehold-dev-provider-aws":       "",
	})
}

func TestCreatedClustersThatShareACredentialAreAllInItsPolicy(t *testing.T) {
	created := func(name string) edit {
		return edit{file: "platform/" + name + ".yaml", to: api + `kind: TenantCluster
metadata: {name: ` + name + `}
spec:
  zone: lower
  providerConfigs: {provision: provision, teardown: teardown}
  aws: {accountID: "111122223333", region: us-east-1, clusterName: ` + name + `}
  create: {version: "1.35", vpc: {cidr: 10.20.0.0/16, zones: [us-east-1a, us-east-1b]}, adminARNs: ["arn:aws:iam::111122223333:role/other"]}
`}
	}
	enter(t, created("one"), created("two"), edit{file: "platform/one.yaml", from: "clusterName: one", to: "clusterName: one, permissionsBoundaryARN: 'arn:aws:iam::111122223333:policy/boundary'"})
	expectResources(t, moduleOf(t, ""), map[string]string{
		"aws_iam_policy.leasehold-provision":                         `cluster/two"`,
		"aws_iam_policy.leasehold-provision_shared":                  "",
		"aws_iam_policy.leasehold-teardown_clusters":                 `cluster/two"`,
		"aws_iam_role_policy_attachment.leasehold-teardown_clusters": "aws_iam_role.leasehold-teardown.name",
		"aws_eks_access_entry.one_provider-kubernetes":               "",
	})
	printed := decode[map[string]any](t, runLine(t, "", "bootstrap --cluster one ."))
	expectSame(t, "teardownClusters", printed["teardownClusters"], policyIn(t, moduleOf(t, "")["aws_iam_policy.leasehold-teardown_clusters"]))
	clitest.Write(t, ".", clitest.Files{"platform/three.yaml": strings.NewReplacer(": provision", ": own", ": teardown", ": own-teardown").Replace(created("three").to)})
	expectSame(t, "a cluster with credentials of its own is named", false, strings.Contains(runLine(t, "", "bootstrap --cluster one .").stdout, "cluster/three"))
	runLine(t, "", "bootstrap -o kubernetes .").expect(t, "The hub's roles are not administrators.", exitOK, "spec.create.adminARNs: lacks arn:aws:iam::111122223333:role/leasehold-dev-provider-helm")
}

func TestBootstrapRefusesRecordsThatNoRoleCouldServe(t *testing.T) {
	otherRegion := []string{"us-east-1", "eu-west-1"}
	for name, tc := range map[string]struct {
		edits  []edit
		output string
		says   []string
	}{
		"two purposes": {edits: []edit{cluster("teardown: teardown", "teardown: data")}, says: []string{"providerConfigs.teardown", "also the data credential"}},
		"two accounts": {edits: []edit{spoke("111122223333", "444455556666")}, output: "kubernetes", says: []string{"providerConfigs.data", "another account"}},
		"two regions": {edits: []edit{cluster(forHIPAA[0], forHIPAA[1]), spoke(append(otherRegion, forHIPAA...)...)},
			says: []string{"providerConfigs.data", "a boundary fits one region", "only within a region"}},
		"one name":       {edits: []edit{cluster("role/node", "role/nodes/Leasehold-Data")}, says: []string{"a second role called leasehold-data"}},
		"one connection": {edits: []edit{spoke(), cluster("teardown: teardown", "helm: edge")}, output: "kubernetes", says: []string{"providerConfigs.helm", "leads to another cluster"}},
		"no hub":         {edits: []edit{spoke(), cluster("", "")}, says: []string{"no TenantCluster is local"}},
		"no place":       {edits: []edit{cluster("    region: us-east-1\n    clusterName: dev\n", "")}, says: []string{"spec.aws.region: is missing", "spec.aws.clusterName: is missing"}},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, tc.edits...)
			output := "terraform"
			if tc.output != "" {
				output = tc.output
			}
			expectRefused(t, "", "bootstrap -o "+output+" platform", exitInvalid, tc.says...)
		})
	}
}

// hubObjects returns what -o kubernetes prints, by API group, kind and name.
func hubObjects(t *testing.T, flags string) map[string]*unstructured.Unstructured {
	t.Helper()
	objects := map[string]*unstructured.Unstructured{}
	for _, o := range objectsIn(t, runLine(t, "", "bootstrap -o kubernetes "+flags+" platform").stdout) {
		group, _, _ := strings.Cut(o.GroupVersionKind().Group, ".")
		objects[group+"/"+o.GetKind()+"/"+o.GetName()] = o
	}
	return objects
}

func expectFields(t *testing.T, objects map[string]*unstructured.Unstructured, want map[string]string) {
	t.Helper()
	for name, text := range want {
		got, _ := json.Marshal(objects[name]) //nolint:errchkjson // It was decoded from YAML.
		if !strings.Contains(string(got), text) {
			t.Errorf("want %s to have %s, got %s", name, text, got)
		}
	}
}

func TestTheHubGetsOnlyTheProvidersThatItsRecordsNeed(t *testing.T) {
	enter(t)
	expectFields(t, hubObjects(t, ""), map[string]string{
		"aws/ClusterProviderConfig/data":         `"spec":{"assumeRoleChain":[{"roleARN":"arn:aws:iam::111122223333:role/leasehold-data"}],"credentials":{"source":"PodIdentity"}}`,
		"pkg/ImageConfig/leasehold-provider-aws": `"matchImages":[{"prefix":"xpkg.crossplane.io/crossplane-contrib/provider-aws-"}]`,
		"pkg/Provider/provider-kubernetes":       "null", "pkg/Provider/provider-helm": "null", "rbac/ClusterRoleBinding/leasehold:provider-helm": "null",
	})
	enter(t, spoke(append(elsewhere, "arn:aws:", "arn:aws-cn:", "us-east-1", "cn-north-1")...))
	expectFields(t, hubObjects(t, ""), map[string]string{"aws/ClusterProviderConfig/edge-data": "null", "kubernetes/ClusterProviderConfig/edge": "null"})
	expectResources(t, moduleOf(t, "--cluster edge"), map[string]string{"aws_iam_policy.leasehold-edge-data": "arn:aws-cn:", "aws_iam_role.leasehold-edge-data": ""})
	runLine(t, "", "bootstrap -o kubernetes .").expect(t, "What is left out is said.", exitOK, "warning: TenantCluster edge", "across partitions")
}

func TestTheHubsObjectsFitTheProvidersSchemas(t *testing.T) {
	schemas := upstream.Load(t)
	pins, err := os.ReadFile("../../../test/upstream/cmd/download/pins.txt")
	if err != nil {
		t.Fatal(err)
	}
	china := []string{"arn:aws:", "arn:aws-cn:", "us-east-1", "cn-north-1"}
	hub := strings.NewReplacer(append(china, "  cni:", "  identity: irsa\n  cni:", "teardown: teardown", `helm: "true"`)...).Replace(clusterRecord)
	enter(t, spoke(china...), cluster("", hub))
	objects := hubObjects(t, "--provider-registry mirror.example.org:5000/xp")
	expectFields(t, objects, map[string]string{
		"aws/ClusterProviderConfig/identity":              `"credentials":{"source":"IRSA"},"endpoint":{"partitionId":"aws-cn"`,
		"/ServiceAccount/provider-kubernetes":             `"eks.amazonaws.com/role-arn":"arn:aws-cn:iam::111122223333:role/leasehold-dev-provider-kubernetes"`,
		"helm/ClusterProviderConfig/true":                 `"spec":{"credentials":{"source":"InjectedIdentity"}}`,
		"helm/ClusterProviderConfig/edge":                 `"name":"edge-kubeconfig"`,
		"rbac/ClusterRoleBinding/leasehold:provider-helm": `"cluster-admin"`,
	})
	for name, o := range objects {
		if image, _, _ := unstructured.NestedString(o.Object, "spec", "package"); image != "" {
			release := strings.Replace(strings.TrimPrefix(image, "mirror.example.org:5000/xp"), ":", "/", 1) + "/"
			expectSame(t, release+" is the release whose schemas are tested", true, strings.Contains(string(pins), release))
		}
		// A real Crossplane judges its own kinds, in the conformance tests.
		if !strings.HasPrefix(name, "pkg/") {
			expectSame(t, name, nil, schemas.Validate(o.Object))
		}
	}
}
