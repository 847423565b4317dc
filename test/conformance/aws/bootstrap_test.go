//go:build conformance

package aws

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/test/conformance/emulator"
)

// The hub here is only a folder of records. It is in GovCloud and uses IRSA. Its account also has a spoke and a cluster to create, and another account has a second spoke.
func TestTheBootstrapOfAFleetIsAppliedAndComesToRest(t *testing.T) {
	scenario(t)
	const (
		region = "us-gov-west-1"
		iam    = "arn:aws-us-gov:iam::000033334444:"
		// HCL would take each of these for a template.
		owned = `--owned 'arn:aws-us-gov:s3:::a${b}%{c}$${d}\"e'`
	)
	seed := func(account, name string) emulator.Cluster {
		seeded, err := lab.AWS.SeedCluster(t.Context(), account, region, name)
		must(t, err)
		return seeded
	}
	hub, far := seed("000033334444", "centre"), seed("000055556666", "far")
	seed(hub.Account, "near")
	in := newInstaller(t, hub)
	in.run("aws eks describe-cluster --name centre | leasehold init --identity irsa")
	in.run("aws eks describe-cluster --name near | leasehold init --spoke")
	in.signedIn(far).run("aws eks describe-cluster --name far | leasehold init --spoke")
	in.run("leasehold init --create clinical --dedicated-to hipaa")

	installConfigCRDs(t)
	// A dry run keeps Crossplane from fetching the providers.
	accepted := in.run("leasehold bootstrap -o kubernetes platform | kubectl apply --dry-run=server --validate=strict -o name -f -")
	for _, name := range []string{
		"provider.pkg.crossplane.io/provider-helm", "clusterproviderconfig.aws.m.upbound.io/clinical-provision", "clusterproviderconfig.kubernetes.m.crossplane.io/far",
	} {
		must(t, expect(strings.Contains(accepted, name+"\n"), "the API server has not seen %s:\n%s", name, accepted))
	}

	in.run("leasehold bootstrap -o terraform --cluster centre " + owned + " platform > main.tf")
	in.run(`echo 'boundary_statements = [{ Effect = "Allow", Action = "ses:SendEmail", Resource = "*" }]' > terraform.tfvars`)
	in.run("tofu fmt -check -diff main.tf")
	in.run("tofu init")
	in.run("tofu apply")
	in.run("tofu plan -detailed-exitcode")

	var printed map[string]any
	must(t, json.Unmarshal([]byte(in.run("leasehold bootstrap --cluster clinical "+owned+" platform")), &printed))
	boundary := printed["boundary"].(map[string]any)
	boundary["Statement"] = append(boundary["Statement"].([]any), map[string]any{"Effect": "Allow", "Action": "ses:SendEmail", "Resource": "*"})
	teardown := in.role(iam + "role/leasehold-clinical-teardown").Policies
	must(t, expect(len(teardown) == 2, "the teardown role has %d policies", len(teardown)))
	for name, document := range map[string]string{
		"boundary":         in.policy(iam + "policy/leasehold-clinical-boundary"),
		"teardown":         in.policy(iam + "policy/leasehold-clinical-teardown"),
		"teardownClusters": in.policy(iam + "policy/leasehold-clinical-teardown_clusters"),
		"provision":        in.role(iam + "role/leasehold-clinical-provision").Policies[0],
	} {
		var inAWS any
		must(t, json.Unmarshal([]byte(document), &inAWS))
		if diff := cmp.Diff(printed[name], inAWS); diff != "" {
			t.Errorf("The policy %s (-printed +in AWS):\n%s", name, diff)
		}
	}
	trust := in.role(iam + "role/leasehold-centre-provider-helm").trust
	subject := `"` + strings.TrimPrefix(hub.OIDCIssuer, "https://") + `:sub":"system:serviceaccount:crossplane-system:provider-helm"`
	must(t, expect(strings.Contains(strings.Join(strings.Fields(trust), ""), subject), "provider-helm's role trusts %s", trust))
	must(t, expect(len(in.role(iam+"role/leasehold-clinical-backup").Policies) == 5, "the backup role lacks a policy"))
	expectAdministrator(in, iam+"role/leasehold-centre-provider-kubernetes", "near")

	t.Run("and so is that of another account, with its own credentials only", func(t *testing.T) {
		onlyIfFull(t)
		there := newInstaller(t, far)
		there.run("leasehold bootstrap -o terraform --cluster far '" + in.dir + "/platform' > main.tf")
		there.run("tofu init")
		output, err := there.signedIn(hub).try("tofu apply")
		must(t, expect(err != nil && strings.Contains(output, "another account"), "the hub's credentials applied it:\n%s", output))
		there.run("tofu apply")
		there.run("tofu plan -detailed-exitcode")
		expectAdministrator(there, iam+"role/leasehold-centre-provider-kubernetes", "far")
	})
}

func expectAdministrator(in *installer, role, cluster string) {
	in.t.Helper()
	var got struct{ AssociatedAccessPolicies []struct{ PolicyArn string } }
	callAWS(in.t, in.account, "eks", "ListAssociatedAccessPolicies", map[string]string{"clusterName": cluster, "principalArn": role}, &got)
	must(in.t, expect(strings.Contains(asJSON(got), "AmazonEKSClusterAdminPolicy"), "%s has %v on %s", role, got, cluster))
}
