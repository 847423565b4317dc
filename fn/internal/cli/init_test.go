package cli

import (
	_ "embed"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/clitest"
)

var (
	//go:embed testdata/describe/cluster.json
	describedCluster string
	//go:embed testdata/describe/vpcs.json
	describedVPCs string
	//go:embed testdata/describe/subnets.json
	describedSubnets string
)

const withNetwork = "--vpcs vpcs.json --subnets subnets.json"

// enterDescribed makes the working folder one that has only what the AWS CLI printed, with some edits. It returns the cluster's description.
func enterDescribed(t *testing.T, edits ...edit) string {
	t.Helper()
	files := apply(t, clitest.Files{"cluster.json": describedCluster, "vpcs.json": describedVPCs, "subnets.json": describedSubnets}, edits)
	t.Chdir(clitest.Folder(t, files))
	return files["cluster.json"]
}

func runLine(t *testing.T, stdin, line string) result {
	t.Helper()
	return runWith(t, stdin, strings.Fields(line)...)
}

// onDisk returns every file in the working folder.
func onDisk(t *testing.T) clitest.Files {
	t.Helper()
	files := clitest.Files{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			files[name] = "not a file"
			return err
		}
		text, err := os.ReadFile(name)
		files[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// written decodes the last document of a file.
func written[T any](t *testing.T, name string) (object T) {
	t.Helper()
	documents := strings.Split(onDisk(t)[name], "---\n")
	if err := yaml.UnmarshalStrict([]byte(documents[len(documents)-1]), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// expectRefused fails unless a command line is refused with some words, and leaves the folder as it was.
func expectRefused(t *testing.T, stdin, line string, code exitCode, texts ...string) {
	t.Helper()
	before := onDisk(t)
	got := runLine(t, stdin, line)
	got.expect(t, "leasehold "+line, code, texts...)
	if diff := cmp.Diff(before, onDisk(t)); diff != "" || got.stdout != "" {
		t.Errorf("leasehold %s printed %q or wrote (-before +after):\n%s", line, got.stdout, diff)
	}
}

func expectSame(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestInitWritesARecordFromWhatAWSDescribes(t *testing.T) {
	got := runLine(t, enterDescribed(t), "init --zone lower --gitops flux --tenant alpha/shop "+withNetwork)
	expectSame(t, "the output", "Wrote platform/cluster.yaml\nWrote platform/team-alpha.yaml\nWrote tenants/alpha/shop.yaml\n", got.stdout+got.stderr)
	record := written[v1alpha1.TenantCluster](t, "platform/cluster.yaml")
	expectSame(t, "the name", "pre-prod", record.Name)
	expectSame(t, "the spec", v1alpha1.TenantClusterSpec{
		Zone: v1alpha1.Lower, Local: true, GitOps: &v1alpha1.GitOps{Engine: v1alpha1.Flux, Namespace: "flux-system"},
		ProviderConfigs: v1alpha1.ProviderConfigs{Data: "pre-prod-data", Identity: "pre-prod-identity", Cluster: "pre-prod-cluster", Teardown: "pre-prod-teardown"},
		AWS: v1alpha1.AWS{
			AccountID: "012345678901", Region: "eu-west-1", ClusterName: "Pre_Prod",
			PermissionsBoundaryARN: "arn:aws:iam::012345678901:policy/leasehold-pre-prod-boundary", NodeRoleARN: "arn:aws:iam::012345678901:role/leasehold-pre-prod-node",
			VPC: &v1alpha1.VPC{ID: "vpc-0d2", CIDR: "10.20.0.0/16", SubnetIDs: []string{"subnet-0a2", "subnet-0b2"}, NodeSecurityGroupID: "sg-0c2"},
		},
	}, record.Spec)
	runLine(t, "", "new bravo/vault --tier elevated --datastore db=relational").expect(t, "The record has what dedicated nodes and a database need.", exitOK)
	runLine(t, "", "check --strict platform tenants").expect(t, "It passes check.", exitOK, "2 tenants and 3 platform records")
}

func TestInitReadsEveryFormThatTheAWSCLIAndAShellGiveIt(t *testing.T) {
	asYAML, err := yaml.JSONToYAML([]byte(describedCluster))
	if err != nil {
		t.Fatal(err)
	}
	asUTF16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(describedCluster, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	_, inner, _ := strings.Cut(strings.TrimSuffix(describedCluster, "}\n"), `"cluster": `)
	enterDescribed(t)
	runLine(t, describedCluster, "init").expect(t, "It needs no argument.", exitOK, "warning: ", "spec.aws.vpc is left out", "--vpcs")
	want := onDisk(t)
	for name, text := range map[string]string{"YAML": string(asYAML), "PowerShell's UTF-16": asUTF16, "a byte order mark": "\ufeff" + describedCluster, "--query cluster": inner} {
		runLine(t, text, "init --force").expect(t, name, exitOK, "Replaced platform/cluster.yaml")
		expectSame(t, name, want, onDisk(t))
	}
}

func TestInitWarnsOfAClusterThatIsUnfit(t *testing.T) {
	described := func(from, to string) edit { return edit{file: "cluster.json", from: from, to: to} }
	for name, tc := range map[string]struct {
		edit          edit
		flags         string
		says, records string
	}{
		"IPv6":            {edit: described(`"ipv4"`, `"ipv6"`), says: "uses IPv6"},
		"aws-auth":        {edit: described(`"API"`, `"CONFIG_MAP"`), says: "API_AND_CONFIG_MAP"},
		"old":             {edit: described(`"1.34"`, `"1.29"`), says: "runs Kubernetes 1.29"},
		"unfinished":      {edit: described(`"ACTIVE"`, `"CREATING"`), says: "is CREATING"},
		"Auto Mode":       {edit: described(`"enabled": false`, `"enabled": true`), says: "Auto Mode", records: "cidrs:\n      - 172.20.0.10/32"},
		"no group":        {edit: described(`"sg-0c2"`, `""`), says: "nodeSecurityGroupID"},
		"one zone":        {edit: described(`, "subnet-0b1", "subnet-0b2"`, ""), says: "two availability zones"},
		"public":          {edit: described(`, "subnet-0b2"`, ""), says: "subnet-0b1 is public", records: "- subnet-0a2\n        - subnet-0b1"},
		"second range":    {edit: edit{file: "subnets.json", from: "10.20.1.0/24", to: "100.64.1.0/24"}, says: "subnet-0a1 is public"},
		"unknown subnets": {edit: described("Pre", "Pre"), flags: "--vpcs vpcs.json", says: "has 4 subnets"},
		"Service range":   {edit: described("172.20.0.0/16", "192.168.8.0/22"), records: "apiServerCIDRs:\n      - 192.168.8.1/32"},
		"pod ranges":      {edit: edit{file: "vpcs.json", from: "disassociated", to: "associated"}, records: "- 100.64.0.0/10\n      - 10.21.0.0/16"},
	} {
		t.Run(name, func(t *testing.T) {
			flags := withNetwork
			if tc.flags != "" {
				flags = tc.flags
			}
			got := runLine(t, enterDescribed(t, tc.edit), "init "+flags)
			got.expect(t, "It is written all the same.", exitOK, tc.says)
			if record := onDisk(t)["platform/cluster.yaml"]; !strings.Contains(record, tc.records) || (tc.says == "") != (got.stderr == "") {
				t.Errorf("want %q in the record and a warning of %q, got:\n%s%s", tc.records, tc.says, record, got.stderr)
			}
			runLine(t, "", "check --strict platform").expect(t, "It passes check.", exitOK)
		})
	}
}

func TestInitWritesNothingFromBadInput(t *testing.T) {
	enterDescribed(t)
	expectRefused(t, "", "init", exitInvalid, "it is empty", "aws eks describe-cluster")
	expectRefused(t, "CLUSTER\tarn:aws:eks:eu-west-1:012345678901:cluster/a\n", "init", exitInvalid, "--output json")
	expectRefused(t, describedCluster[:200], "init", exitInvalid, "not the JSON or YAML")
	expectRefused(t, describedCluster+describedCluster, "init", exitInvalid, "goes on after its first document")
	expectRefused(t, describedVPCs, "init --vpcs cluster.json --subnets absent", exitInvalid, "no EKS cluster's ARN", "no list of VPCs", "cannot read --subnets")
	expectRefused(t, strings.Replace(describedCluster, "vpc-0d2", "vpc-0d3", 1), "init "+withNetwork, exitInvalid, `lacks the cluster's VPC "vpc-0d3"`, "eu-west-1")
	expectRefused(t, strings.Replace(describedCluster, "subnet-0b2", "subnet-0b3", 1), "init "+withNetwork, exitInvalid, `lacks the cluster's subnet "subnet-0b3"`)
	expectRefused(t, describedCluster, "init --name ../x --dedicated-to gold", exitInvalid, `"../x" is not a cluster's name`, `"gold"`, "nothing was written")
	expectRefused(t, describedCluster, "init --tenant Alpha/shop", exitInvalid, `"Alpha" is not a team's name`)
	expectRefused(t, describedCluster, "init --platform vpcs.json", exitInvalid, "vpcs.json is not a folder")
	expectRefused(t, describedCluster, "init --spoke", exitInvalid, "cannot find the hub's record")
	expectRefused(t, "", "init --create dev", exitInvalid, "cannot find the hub's record")
	expectRefused(t, describedCluster, "init --zone middle", exitUsage, "--zone")
	expectRefused(t, describedCluster, "init --cidr 10.0.0.0/16 --subnets subnets.json", exitUsage, "add --create", "add --vpcs")
	expectRefused(t, "", "init --create dev --spoke", exitUsage, "--spoke is for a cluster that exists")
}

func TestInitReplacesAFileOnlyIfAsked(t *testing.T) {
	enterDescribed(t, edit{file: "platform/cluster.yaml", to: api + "kind: [unfinished"})
	expectRefused(t, describedCluster, "init --tenant alpha/shop", exitInvalid, "platform/cluster.yaml exists", "--force", "--spoke")
	runLine(t, describedCluster, "init --force").expect(t, "What it replaces need not be valid.", exitOK, "Replaced")

	if err := os.Rename("platform/cluster.yaml", "platform/hub.yaml"); err != nil {
		t.Fatal(err)
	}
	expectRefused(t, describedCluster, "init --force", exitInvalid, "is declared at platform/hub.yaml")
	clitest.Link(t, "../elsewhere.yaml", "platform/cluster-dev.yaml")
	expectRefused(t, "", "init --create dev", exitInvalid, "platform/cluster-dev.yaml exists")
}

func TestInitAddsASpokeWithAKubeconfigThatHoldsNoCredential(t *testing.T) {
	runLine(t, enterDescribed(t), "init --zone lower").expect(t, "The hub comes first.", exitOK)
	// YAML would read this name as a boolean.
	spoke := strings.NewReplacer("Pre_Prod", "on", `"endpointPublicAccess": true`, `"endpointPublicAccess": false`).Replace(describedCluster)
	runLine(t, spoke, "init --spoke").expect(t, "The hub needs a route.", exitOK, "Wrote platform/cluster-on.yaml", "API is private")
	runLine(t, "", "check --strict platform").expect(t, "It passes check.", exitOK, "2 platform records")

	secret := objectsIn(t, "---\n"+onDisk(t)["platform/cluster-on.yaml"])[0]
	config, err := clientcmd.Load([]byte(secret.Object["stringData"].(map[string]any)["kubeconfig"].(string)))
	if err != nil || clientcmd.Validate(*config) != nil {
		t.Fatal(err, clientcmd.Validate(*config))
	}
	expectSame(t, "the cluster that the providers sign for", "on", config.Contexts[config.CurrentContext].Cluster)
	expectSame(t, "its authority", "a certificate", string(config.Clusters["on"].CertificateAuthorityData))
	runLine(t, "", "bootstrap -o kubernetes platform").expect(t, "The ClusterProviderConfig reads that Secret.", exitOK, `name: "`+secret.GetName()+`"`)

	abroad := strings.NewReplacer("Pre_Prod", "gov", "arn:aws:eks:eu-west-1", "arn:aws-us-gov:eks:us-gov-west-1").Replace(describedCluster)
	expectRefused(t, abroad, "init --spoke", exitInvalid, "across partitions")
}

func TestInitWritesAClusterToCreateWithWhatHIPAANeeds(t *testing.T) {
	runLine(t, enterDescribed(t), "init "+withNetwork).expect(t, "The hub comes first.", exitOK)
	runLine(t, "", "init --create clinical --dedicated-to hipaa --gitops argocd").expect(t, "Its API is private.", exitOK, "warning: ", "publicAccessCIDRs")
	spec := written[v1alpha1.TenantCluster](t, "platform/cluster-clinical.yaml").Spec
	expectSame(t, "what is created", &v1alpha1.ClusterCreation{
		Version: "1.35", DeletionPolicy: v1alpha1.Retain,
		VPC:       &v1alpha1.NewVPC{CIDR: "10.21.0.0/16", Zones: []string{"eu-west-1a", "eu-west-1b"}, NAT: v1alpha1.NATSingle},
		AdminARNs: []string{"arn:aws:iam::012345678901:role/leasehold-pre-prod-provider-helm", "arn:aws:iam::012345678901:role/leasehold-pre-prod-provider-kubernetes"},
	}, spec.Create)
	expectSame(t, "the engine", &v1alpha1.GitOps{Engine: v1alpha1.ArgoCD, Namespace: "argocd", Install: true}, spec.GitOps)
	runLine(t, "", "new care/records --cluster clinical --datastore scans=objectStore --datastore db=relational").expect(t, "The record has what its stores need.", exitOK)
	expectSame(t, "the tier", v1alpha1.TierHIPAA, written[v1alpha1.Tenant](t, "tenants/care/records.yaml").Spec.ComplianceTier)

	const admin = "arn:aws:iam::444455556666:role/admin"
	runLine(t, "", "init --create cards --dedicated-to pay/vault --account 444455556666 --region ap-northeast-1 --kubernetes-version 1.34 --public-access 203.0.113.7/32 --admin "+admin).
		expect(t, "It may be elsewhere.", exitOK)
	create := written[v1alpha1.TenantCluster](t, "platform/cluster-cards.yaml").Spec.Create
	expectSame(t, "the network", &v1alpha1.NewVPC{CIDR: "10.22.0.0/16", Zones: []string{"ap-northeast-1a", "ap-northeast-1c"}, NAT: v1alpha1.NATSingle}, create.VPC)
	expectSame(t, "the flags", []any{"1.34", []string{"203.0.113.7/32"}, true}, []any{create.Version, create.PublicAccessCIDRs, slices.Contains(create.AdminARNs, admin)})
	runLine(t, "", "new pay/vault --tier pci --datastore keys=keyValue").expect(t, "A tenant finds the cluster that is its own.", exitOK)
	runLine(t, "", "check platform tenants").expect(t, "It passes check.", exitOK, "2 tenants and 5 platform records")
	expectSame(t, "bootstrap's warnings", "", runLine(t, "", "bootstrap -o terraform --cluster cards platform").stderr)

	expectRefused(t, "", "init --create dev --cidr 8.8.0.0/16 --availability-zones us-east-1a,us-east-1b", exitInvalid, "spec.create.vpc.cidr", "spec.create.vpc.zones")
}

func TestThePageOnCreatedClustersLeadsToAModuleForEachAccount(t *testing.T) {
	page, err := os.ReadFile("../../../docs/clusters.md")
	if err != nil {
		t.Fatal(err)
	}
	runLine(t, enterDescribed(t), "init --name preprod --zone lower "+withNetwork).expect(t, "The hub comes first.", exitOK)
	printed := map[string]string{}
	for _, command := range regexp.MustCompile(`(?m)^leasehold ([^>|\n]+)(.*)`).FindAllStringSubmatch(strings.ReplaceAll(string(page), "\\\n", ""), -1) {
		got := runLine(t, "", command[1])
		got.expect(t, command[0], exitOK)
		expectSame(t, "the warnings of "+command[0], "", got.stderr)
		printed[command[2]] = got.stdout
	}
	for file, text := range map[string]string{"main.tf": "444455556666:role/leasehold-clinical-provision", "clinical/main.tf": "012345678901:role/leasehold-preprod-provider-aws"} {
		expectSame(t, file+" names the other account's role", true, strings.Contains(printed["> "+file], text))
	}
	runLine(t, "", "check --strict platform tenants").expect(t, "It passes check.", exitOK, "1 tenant and 3 platform records")
}

func TestNewWritesAClaimAndOnlyWhatItLacks(t *testing.T) {
	before := enter(t, bravo("spec:", "spec:\n  claimNamespace: claims"), demo("namespace: bravo", "namespace: claims"), shop("kind: queue", "kind: graph"))
	got := runLine(t, "", "new bravo/blog --repo https://example.org/blog.git --path deploy --branch 1.10 --datastore files=objectStore")
	expectSame(t, "the output, whatever is wrong with another tenant", "Wrote tenants/bravo/blog.yaml\n", got.stdout+got.stderr)
	claim := written[v1alpha1.Tenant](t, "tenants/bravo/blog.yaml")
	expectSame(t, "the namespace", "claims", claim.Namespace)
	expectSame(t, "the spec", v1alpha1.TenantSpec{
		Team: "bravo", Datastores: []v1alpha1.Datastore{{Name: "files", Kind: v1alpha1.ObjectStore}},
		Apps: []v1alpha1.App{{Name: "app", RepoURL: "https://example.org/blog.git", Path: "deploy", Branch: "1.10"}},
	}, claim.Spec)
	expectSame(t, "the Team", before["platform/bravo.yaml"], onDisk(t)["platform/bravo.yaml"])

	runLine(t, "", "new no/1").expect(t, "YAML would read these names as a boolean and a number.", exitOK, "Wrote platform/team-no.yaml")
	namespace := objectsIn(t, "---\n"+onDisk(t)["platform/team-no.yaml"])[0]
	expectSame(t, "what comes before the Team", "Namespace no", namespace.GetKind()+" "+namespace.GetName())

	// The sample in the comment is valid once it is a comment no more.
	uncommented := strings.NewReplacer("# datastores", "datastores", "#   -", "  -").Replace(onDisk(t)["tenants/no/1.yaml"])
	clitest.Write(t, ".", clitest.Files{"tenants/no/1.yaml": uncommented, "tenants/shop.yaml": ""})
	runLine(t, "", "explain --tenant no/1 .").expect(t, "It has the store.", exitOK, "objectStore")
	runLine(t, "", "check --strict .").expect(t, "It passes check.", exitOK, "3 tenants")
}

func TestNewWritesNothingThatWouldNotPassCheck(t *testing.T) {
	enter(t, edit{file: "tenants/alpha/mine.yaml", to: "# My notes.\n"})
	expectRefused(t, "", "new alpha/mine", exitInvalid, "tenants/alpha/mine.yaml exists")
	expectRefused(t, "", "new alpha/shop --force", exitInvalid, "is declared at tenants/shop.yaml")
	expectRefused(t, "", "new bravo/blog --tier elevated", exitInvalid, "spec.complianceTier")
	expectRefused(t, "", "new delta/blog --cluster prod --datastore a=graph --repo git@example.org:blog", exitInvalid, `"prod"`, `"graph"`, "repoURL")
	expectRefused(t, "", "new ../../blog", exitInvalid, "nothing was written")
	expectRefused(t, "", "new delta/blog --platform absent", exitInvalid, "leasehold init")
	expectRefused(t, "", "new blog", exitUsage, "TEAM/NAME")
	expectRefused(t, "", "new delta/blog --path deploy --datastore db", exitUsage, "add --repo", "NAME=KIND")
	runLine(t, "", "new alpha/mine --force").expect(t, "It was asked to.", exitOK, "Replaced tenants/alpha/mine.yaml")

	clitest.Write(t, ".", clitest.Files{"tenants/delta": "A file is where the folder should be."})
	expectRefused(t, "", "new delta/blog", exitInvalid, "cannot write tenants/delta/blog.yaml")
	clitest.Write(t, ".", clitest.Files{"platform/echo.yaml": api + "kind: Team\nmetadata: {name: echo"})
	expectRefused(t, "", "new echo/blog", exitInvalid, "platform/echo.yaml")
}

func TestANewTeamNeverTakesANamespaceOfThePlatform(t *testing.T) {
	runLine(t, enterDescribed(t), "init --gitops flux").expect(t, "The hub comes first.", exitOK)
	clitest.Write(t, ".", clitest.Files{"platform/cluster.yaml": strings.Replace(onDisk(t)["platform/cluster.yaml"], "flux-system", "delivery", 1)})
	for _, team := range []string{"leasehold-system", "crossplane-system", "kube-system", "argocd", "delivery"} {
		expectRefused(t, "", "new "+team+"/blog", exitInvalid, `"`+team+`"`, "is the platform's")
	}
	clitest.Write(t, ".", clitest.Files{"platform/delivery.yaml": api + "kind: Team\nmetadata: {name: delivery}\nspec: {claimNamespace: claims}\n"})
	runLine(t, "", "new delivery/blog").expect(t, "Its claims are elsewhere.", exitOK)
}

func TestNewWarnsThatAKustomizationMustListTheClaim(t *testing.T) {
	enter(t, edit{file: "tenants/kustomization.yaml", to: "resources: [shop.yaml, demo.yaml]\n"})
	runLine(t, "", "new alpha/blog").expect(t, "The claim would not be applied.", exitOK, "tenants/kustomization.yaml: warning: ", "tenants/alpha/blog.yaml")
}
