//go:build conformance

package aws

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/conformance/authorize"
	"leasehold.dev/leasehold/test/conformance/emulator"
	"leasehold.dev/leasehold/test/conformance/platform"
	"leasehold.dev/leasehold/test/conformance/upjet"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

// An installer is an administrator's shell in an empty folder. Its kubectl reaches the hub, and its aws and tofu one account of the emulator.
type installer struct {
	t   *testing.T
	dir string
	env []string
	// account has only what callAWS reads.
	account *platform.Cluster
}

func newInstaller(t *testing.T, seeded emulator.Cluster) *installer {
	t.Helper()
	for _, program := range []string{"aws", "helm", "tofu", upjet.Program} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, program, "run `make conformance`, which installs it")
		}
	}
	provider, err := exec.LookPath(upjet.Program)
	must(t, err)
	kubectl, err := controlplane.Asset("kubectl")
	must(t, err)

	// `tofu init` finds the installed provider in a mirror, and needs no registry.
	home := t.TempDir()
	_, version, _ := strings.Cut(upjet.Program, "_v")
	mirror := filepath.Join(home, "mirror")
	unpacked := filepath.Join(mirror, "registry.opentofu.org", "hashicorp", "aws", version, runtime.GOOS+"_"+runtime.GOARCH)
	must(t, os.MkdirAll(unpacked, 0o700))
	must(t, os.Symlink(provider, filepath.Join(unpacked, upjet.Program)))
	settings := filepath.Join(home, "tofurc")
	must(t, os.WriteFile(settings, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror), 0o600))

	programs := []string{filepath.Join(testenv.Root(t), "bin"), os.Getenv("PATH"), filepath.Dir(kubectl)}
	in := &installer{t: t, dir: t.TempDir(), env: []string{
		"HOME=" + home, "PATH=" + strings.Join(programs, string(os.PathListSeparator)), "KUBECONFIG=" + lab.Hub.Kubeconfig,
		"TF_CLI_CONFIG_FILE=" + settings, "TF_CLI_ARGS=-no-color", "GOGC=400",
		// These turn off the provider's pauses between polls and its logs, as package upjet does.
		"VCR_MODE=REPLAY_ONLY", "VCR_PATH=unused", "TF_LOG_SDK=off", "TF_LOG_PROVIDER_AWS=off", "TF_LOG_AWS_BASE=off",
	}}
	return in.signedIn(seeded)
}

// signedIn returns the same shell with an administrator's credentials for a cluster's account.
func (in *installer) signedIn(seeded emulator.Cluster) *installer {
	env := slices.Concat(in.env, lab.AWS.Env(emulator.Identity{Name: "installer", Account: seeded.Account}, seeded.Region))
	return &installer{t: in.t, dir: in.dir, env: env, account: &platform.Cluster{Seeded: seeded}}
}

// try runs a command line, answers yes if it asks, and returns all that it prints.
func (in *installer) try(command string) (string, error) {
	ctx, cancel := context.WithTimeout(in.t.Context(), patience())
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.SysProcAttr = in.dir, in.env, strings.NewReader("yes\n"), controlplane.DiesWithParent()
	began := time.Now()
	output, err := cmd.CombinedOutput()
	in.t.Logf("%.1f s: %s", time.Since(began).Seconds(), command)
	return string(output), err
}

// run is try for a command that must succeed.
func (in *installer) run(command string) string {
	in.t.Helper()
	output, err := in.try(command)
	if err != nil {
		in.t.Fatalf("%s: %v\n%s", command, err, output[max(0, len(output)-6000):])
	}
	return output
}

// A madeRole is a role in the emulator, with its attached and inline policies.
type madeRole struct {
	authorize.Role
	trust string
}

func (in *installer) role(arn string) madeRole {
	in.t.Helper()
	name := path.Base(arn)
	var got struct {
		Role             struct{ Arn, AssumeRolePolicyDocument string }
		AttachedPolicies []struct{ PolicyArn string }
		PolicyNames      []string
	}
	for _, operation := range []string{"GetRole", "ListAttachedRolePolicies", "ListRolePolicies"} {
		callAWS(in.t, in.account, "iam", operation, map[string]string{"RoleName": name}, &got)
	}
	must(in.t, expect(got.Role.Arn == arn, "the role %s is %s", arn, got.Role.Arn))
	role := madeRole{Role: authorize.Role{ARN: arn}, trust: in.unescape(got.Role.AssumeRolePolicyDocument)}
	for _, attached := range got.AttachedPolicies {
		role.Policies = append(role.Policies, in.policy(attached.PolicyArn))
	}
	for _, policy := range got.PolicyNames {
		var inline struct{ PolicyDocument string }
		callAWS(in.t, in.account, "iam", "GetRolePolicy", map[string]string{"RoleName": name, "PolicyName": policy}, &inline)
		role.Policies = append(role.Policies, in.unescape(inline.PolicyDocument))
	}
	return role
}

func (in *installer) policy(arn string) string {
	in.t.Helper()
	var got struct {
		Policy        struct{ DefaultVersionID string }
		PolicyVersion struct{ Document string }
	}
	callAWS(in.t, in.account, "iam", "GetPolicy", map[string]string{"PolicyArn": arn}, &got)
	callAWS(in.t, in.account, "iam", "GetPolicyVersion", map[string]string{"PolicyArn": arn, "VersionId": got.Policy.DefaultVersionID}, &got)
	return in.unescape(got.PolicyVersion.Document)
}

// unescape decodes a policy, which IAM may return in the encoding of URLs.
func (in *installer) unescape(document string) string {
	in.t.Helper()
	if strings.HasPrefix(strings.TrimSpace(document), "{") {
		return document
	}
	decoded, err := url.PathUnescape(document)
	must(in.t, err)
	return decoded
}

// installConfigCRDs gives the hub those CRDs of ClusterProviderConfigs that it lacks. On a real hub they come with the providers.
func installConfigCRDs(t *testing.T) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(upstream.Dir(t), "provider-*", "*_clusterproviderconfigs.yaml"))
	must(t, err)
	for _, file := range files {
		crds, err := manifests.Read(file)
		must(t, err)
		if _, err := lab.Hub.Get(t.Context(), crds[0]); err != nil {
			must(t, lab.Hub.Apply(t.Context(), crds...))
			must(t, lab.Hub.WaitFor(t.Context(), crds[0], "Established"))
		}
	}
}
