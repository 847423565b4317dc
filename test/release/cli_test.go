//go:build e2e

package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/testenv"
)

// userFiles is all that a user starts with: what the AWS CLI and Terraform print, and a fleet file.
var userFiles = map[string]string{
	"cluster.json": `{"cluster": {"name": "prod", "arn": "arn:aws:eks:us-east-1:111122223333:cluster/prod", "version": "1.34", "status": "ACTIVE",
		"resourcesVpcConfig": {"vpcId": "vpc-0a1", "subnetIds": ["subnet-0a1", "subnet-0b1"], "clusterSecurityGroupId": "sg-0a1"}}}`,
	"vpcs.json": `{"Vpcs": [{"VpcId": "vpc-0a1", "CidrBlock": "10.10.0.0/16"}]}`,
	"state.json": `{"format_version": "1.0", "values": {"root_module": {"resources": [{"address": "aws_sqs_queue.jobs", "mode": "managed", "type": "aws_sqs_queue",
		"name": "jobs", "values": {"name": "old-jobs", "arn": "arn:aws:sqs:us-east-1:111122223333:old-jobs"}}]}}}`,
	"fleet.yaml": "clusters: [{name: dev, zone: lower, leasehold: {local: true}}]\n",
}

// A job is a shell command, and a text that it must print.
type job struct{ command, prints string }

// jobs run in order, in one folder.
var jobs = []job{
	{"leasehold init --zone lower --vpcs vpcs.json < cluster.json", "Wrote platform/cluster.yaml"},
	{"leasehold new alpha/shop --datastore orders=relational", "Wrote tenants/alpha/shop.yaml"},
	{"leasehold check platform tenants", "No problems in 1 tenant and 2 platform records"},
	{"leasehold render platform tenants", "engine: aurora-postgresql"},
	{"leasehold explain --tenant alpha/shop platform tenants", "team-alpha-shop on cluster prod"},
	{"leasehold explain --all -o csv platform tenants", "alpha/shop,alpha,"},
	{"leasehold cost platform tenants", "Aurora PostgreSQL, 1 x 0.5 to 8 ACUs"},
	{"leasehold cost --print-prices", "aurora.acu:"},

	// The first object that render prints is the XTenant with its status. With the claim's spec, it can stand for a hub's export.
	{"leasehold render platform tenants | awk '/^---$/ { n++ } n == 1' > hub.yaml; sed -n '/^spec:/,$p' tenants/alpha/shop.yaml >> hub.yaml; " +
		"echo '  claimRef: {namespace: alpha, name: shop}' >> hub.yaml; leasehold status hub.yaml", "alpha/shop"},
	{"leasehold status --rollback -o json hub.yaml", `"blocked": false`},

	{"git init; git add .; git -c user.name=Test -c user.email=test@example.org -c maintenance.auto=false commit -m First", "tenants/alpha/shop.yaml"},
	{"leasehold new alpha/feed --datastore clicks=stream; leasehold plan --base HEAD platform tenants", "+$547.50 when idle"},
	{"leasehold plan --base HEAD --state hub.yaml --comment plan.md platform tenants > /dev/null; cat plan.md", "alpha/feed"},

	{"leasehold init --create clinical --dedicated-to hipaa --tenant care/records", "Wrote platform/cluster-clinical.yaml"},
	{"leasehold explain --cluster clinical platform tenants", "created by Leasehold"},
	{"leasehold bootstrap --cluster prod platform", `"boundary"`},
	{"leasehold bootstrap -o terraform platform", `resource "aws_iam_role"`},
	{"leasehold bootstrap -o kubernetes platform", "kind: ClusterProviderConfig"},
	{"leasehold import --tenant alpha/old state.json", "externalName: old-jobs"},
	{"leasehold clusters fleet.yaml | leasehold check -", "1 platform record"},
	{"leasehold schema", `"$schema"`},
	{"leasehold schema -o kustomize", "x-kubernetes-patch-merge-key"},
	{"echo 'resources: [alpha/shop.yaml]' > tenants/kustomization.yaml; leasehold check platform tenants", "in 1 tenant and"},
	{`source <(leasehold completion bash); COMP_WORDS=(leasehold boot) COMP_CWORD=1; _leasehold; echo "${COMPREPLY[@]}"`, "bootstrap"},
	{"leasehold help cost", "--prices"},
	{"leasehold version", "leasehold v"},
}

func (p published) hasACLIThatWorksAnywhere(t *testing.T) {
	bin := t.TempDir()
	archive := filepath.Join(p.dist, "leasehold-"+runtime.GOOS+"-"+runtime.GOARCH+".tar.gz")
	testenv.Output(t, exec.CommandContext(t.Context(), "tar", "-xzf", archive, "-C", bin, "leasehold"))
	doEveryJob(t, bin)
}

// This installs from the checkout itself, and not from a copy, so that Go's cache leaves only the linking to do.
func TestGoInstallGivesACLIThatWorksAnywhere(t *testing.T) {
	bin := t.TempDir()
	install := exec.CommandContext(t.Context(), "go", "install", "./fn/cmd/leasehold")
	install.Dir, install.Env = testenv.Root(t), append(os.Environ(), "GOBIN="+bin)
	testenv.Output(t, install)
	doEveryJob(t, bin)
}

// doEveryJob runs the CLI in bin outside the checkout, with an empty home and no other settings. Each command in its help must have a job.
func doEveryJob(t *testing.T, bin string) {
	t.Helper()
	dir, home := testenv.WriteTree(t, userFiles), t.TempDir()
	shell := func(command string) string {
		cmd := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", command)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
		return string(testenv.Output(t, cmd))
	}
	for _, j := range jobs {
		if got := shell(j.command); !strings.Contains(got, j.prints) {
			t.Errorf("%s: want %q, got:\n%s", j.command, j.prints, got)
		}
	}

	_, listing, _ := strings.Cut(shell("leasehold --help"), "\nCommands:\n")
	commands := regexp.MustCompile(`(?m)^  (\S+)`).FindAllStringSubmatch(listing, -1)
	if len(commands) == 0 {
		t.Error("leasehold --help lists no command")
	}
	for _, command := range commands {
		if !slices.ContainsFunc(jobs, func(j job) bool { return strings.Contains(j.command+" ", "leasehold "+command[1]+" ") }) {
			t.Errorf("no job runs leasehold %s; add one to jobs", command[1])
		}
	}
}
