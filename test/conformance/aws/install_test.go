//go:build conformance

package aws

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/authorize"
	"leasehold.dev/leasehold/test/conformance/emulator"
	"leasehold.dev/leasehold/test/conformance/upjet"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/testenv"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	// identifierOrList matches what AWS assigns, and the ways to put two commands on one line.
	identifierOrList = regexp.MustCompile(`arn:|\d{12}|\b(vpc|subnet|sg)-[0-9a-f]|&&|\|\||;`)
	remoteChart      = regexp.MustCompile(`crossplane --repo \S+ --version (\S+)`)
)

// commandsBetween returns the commands that docs/install.md has between two of its headings.
func commandsBetween(t *testing.T, from, to string) []string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "install.md"))
	must(t, err)
	_, rest, hasStart := strings.Cut(string(page), "\n## "+from+"\n")
	part, _, hasEnd := strings.Cut(rest, "\n## "+to+"\n")
	must(t, expect(hasStart && hasEnd, "the page lacks the heading %q or %q", from, to))
	var commands []string
	for _, block := range shellBlock.FindAllStringSubmatch(part, -1) {
		commands = append(commands, strings.Split(strings.TrimSpace(strings.ReplaceAll(block[1], "\\\n", "")), "\n")...)
	}
	return commands
}

// This test is not parallel, so it has the hub before any scenario has registered a local cluster. It leaves none behind.
func TestTheCommandsOfTheInstallPageLeadToAReadyTenant(t *testing.T) {
	const more = "More tenants and clusters"
	install, further := commandsBetween(t, "2. Crossplane", more), commandsBetween(t, more, "Network policies")
	must(t, expect(len(install) <= 8, "the page has %d commands, and promises eight", len(install)))
	for _, command := range install {
		must(t, expect(!identifierOrList.MatchString(command), "%q has an identifier of AWS, or is several commands", command))
	}

	needEmptyPlatform(t)
	installConfigCRDs(t)
	seeded, err := lab.AWS.SeedCluster(t.Context(), "000011112222", "eu-west-1", "preprod")
	must(t, err)
	in := newInstaller(t, seeded)
	must(t, os.Symlink(filepath.Dir(lab.Release.InstallFile), filepath.Join(in.dir, "dist")))
	t.Cleanup(func() { unregister(t) })

	for _, command := range install {
		if strings.HasPrefix(command, "helm ") {
			expectChartTakes(in, command)
		} else {
			in.run(command)
		}
	}
	roles := connectProvider(in)
	expectReady(t, "alpha", "shop")
	record := get(t, controlplane.Ref(v1alpha1.APIVersion, v1alpha1.KindTenantCluster, "", "preprod"))
	must(t, expect(text(record, "spec.aws.vpc.id") == seeded.VPCID && text(record, "spec.aws.vpc.cidr") == seeded.CIDR, "the record has the VPC %s", text(record, "spec.aws.vpc")))
	in.run("tofu plan -detailed-exitcode")

	for _, command := range further {
		in.run(command)
	}
	expectReady(t, "bravo", "reports")
	must(t, expect(strings.Contains(in.run("leasehold check platform tenants"), "in 3 tenants and 5 platform records"), "check has not seen every file"))

	checks, err := authorize.Replay(lab.AWS.Calls(), func(call emulator.Call) bool { return roles[call.Name].ARN != "" })
	must(t, err)
	var questions []authorize.Question
	signers := map[string]bool{}
	for _, check := range checks {
		questions, signers[check.Call.Name] = append(questions, authorize.Question{Role: roles[check.Call.Name], Check: check}), true
	}
	must(t, expect(signers["leasehold-preprod-data"] && signers["leasehold-preprod-identity"], "only %v signed calls", signers))
	expectAllowed(t, authorize.Judge(t, questions))
}

// expectChartTakes runs the page's helm command dry, on the chart in the source that the control plane's Crossplane was built from.
func expectChartTakes(in *installer, command string) {
	t := in.t
	t.Helper()
	source, err := lab.Hub.CrossplaneSource(t.Context())
	must(t, err)
	named := remoteChart.FindStringSubmatch(command)
	must(t, expect(named != nil && strings.HasSuffix(source, "@v"+named[1]), "the page does not install the version in %s", source))
	// The control plane has made the ServiceAccount and the roles that the chart would.
	output := in.run(strings.Replace(command, named[0], "'"+filepath.Join(source, "cluster", "charts", "crossplane")+"'", 1) + " --dry-run=client --take-ownership")
	must(t, expect(strings.Contains(output, "- --circuit-breaker-burst=1000") && !strings.Contains(output, "--activation"), "the chart does not take the page's values:\n%s", output))
}

// connectProvider does what provider-aws's pods would: it follows their ServiceAccount to its role, and each ClusterProviderConfig
// to a role that trusts that one. It then has the provider sign as those roles, and returns them by name.
func connectProvider(in *installer) map[string]authorize.Role {
	t, seeded := in.t, in.account.Seeded
	t.Helper()
	images := get(t, controlplane.Ref("pkg.crossplane.io/v1beta1", "ImageConfig", "", "leasehold-provider-aws"))
	runtime := get(t, controlplane.Ref("pkg.crossplane.io/v1beta1", "DeploymentRuntimeConfig", "", text(images, "spec.runtime.configRef.name")))
	account := get(t, controlplane.Ref("v1", "ServiceAccount", "crossplane-system", text(runtime, "spec.deploymentTemplate.spec.template.spec.serviceAccountName")))
	var found struct {
		Associations []struct{ AssociationID string }
		Association  struct{ RoleArn string }
	}
	callAWS(t, in.account, "eks", "ListPodIdentityAssociations",
		map[string]string{"clusterName": seeded.Name, "namespace": account.GetNamespace(), "serviceAccount": account.GetName()}, &found)
	must(t, expect(len(found.Associations) == 1, "the ServiceAccount %s has the associations %v", account.GetName(), found))
	callAWS(t, in.account, "eks", "DescribePodIdentityAssociation", map[string]string{"clusterName": seeded.Name, "associationId": found.Associations[0].AssociationID}, &found)
	pods := in.role(found.Association.RoleArn)
	must(t, expect(strings.Contains(pods.trust, seeded.ARN) && strings.Contains(pods.trust, `"`+account.GetName()+`"`), "the pods' role trusts %s", pods.trust))

	configs, err := lab.Hub.List(t.Context(), "aws.m.upbound.io/v1beta1", "ClusterProviderConfig")
	must(t, err)
	roles := map[string]authorize.Role{}
	for _, config := range configs {
		role := in.role(field(config.Object, "spec.assumeRoleChain").([]any)[0].(map[string]any)["roleARN"].(string))
		must(t, expect(strings.Contains(role.trust, `"`+pods.ARN+`"`) && strings.Contains(pods.Policies[0], `"`+role.ARN+`"`), "%s cannot assume %s", pods.ARN, role.ARN))
		name := path.Base(role.ARN)
		roles[name] = role.Role
		lab.Provider.AddConfig(config.GetName(), upjet.Account{Partition: seeded.Partition, ID: seeded.Account}, lab.AWS.Env(emulator.Identity{Name: name, Account: seeded.Account}, seeded.Region))
	}
	lab.Controllers.Poll(func(*object) bool { return true })
	return roles
}

func expectReady(t *testing.T, team, name string) {
	t.Helper()
	eventually(t, team+"/"+name+" is Ready", func() error {
		return holds(get(t, controlplane.Ref(v1alpha1.APIVersion, v1alpha1.KindTenant, team, name)), "Ready")
	})
}

// unregister deletes every tenant and then every record, so that the scenarios can register a local cluster of their own.
func unregister(t *testing.T) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), patience())
	defer cancel()
	for _, kind := range []string{v1alpha1.KindTenant, v1alpha1.KindXTenant, v1alpha1.KindTeam, v1alpha1.KindTenantCluster} {
		must(t, controlplane.Poll(ctx, func() error {
			objects, err := lab.Hub.List(ctx, v1alpha1.APIVersion, kind)
			if err != nil {
				return err
			}
			for _, o := range slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return o.GetDeletionTimestamp() != nil }) {
				o.SetAnnotations(map[string]string{"leasehold.dev/allow-deletion": "true"})
				if err := lab.Hub.Client.Update(ctx, &o); err != nil {
					return err
				}
				if err := lab.Hub.Client.Delete(ctx, &o); err != nil && !apierrors.IsNotFound(err) {
					return err
				}
			}
			return expect(len(objects) == 0, "%d objects of the kind %s are left", len(objects), kind)
		}))
	}
}
