//go:build conformance

package aws

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/conformance/authorize"
	"leasehold.dev/leasehold/test/conformance/emulator"
	"leasehold.dev/leasehold/test/conformance/platform"
	"leasehold.dev/leasehold/test/testenv"
)

func TestTheCredentialsAllowEveryCallThatTheProviderMade(t *testing.T) {
	afterScenarios(t)
	checks, err := authorize.Replay(lab.AWS.Calls(), func(call emulator.Call) bool { return slices.Contains(platform.Credentials, call.Name) })
	if err != nil {
		t.Error(err)
	}
	expectCallsFromEachCredential(t, checks)

	now, released := map[string]policies{}, map[string]policies{}
	createsItsCluster := map[string]bool{}
	for _, c := range lab.Clusters() {
		createsItsCluster[c.Seeded.Account] = field(c.Record.Object, "spec.create") != nil
		now[c.Seeded.Account], released[c.Seeded.Account] = bootstrap(t, c, importedBuckets(checks, c)...), firstReleasesPolicies(t, c)
	}
	t.Run("under the printed policies", func(t *testing.T) {
		t.Parallel()
		expectAllowed(t, authorize.Judge(t, asCredentials(checks, now)))
	})
	t.Run("under the first release's policies", func(t *testing.T) {
		t.Parallel()
		old := slices.DeleteFunc(slices.Clone(checks), func(c authorize.Check) bool { return servesANewField(c) || createsItsCluster[c.Call.Account] })
		expectAllowed(t, authorize.Judge(t, asCredentials(old, released)))
	})
	t.Run("but not once an action is taken out", func(t *testing.T) {
		t.Parallel()
		expectEachActionIsMissed(t, asCredentials(checks, now))
	})
}

// servesANewField reports whether a call is made only for a field that the first release lacks. Whoever sets such a field
// also applies the new policies, so the call is no part of keeping a running tenant Ready.
func servesANewField(check authorize.Check) bool {
	call := check.Call
	return call.Name == "restore" || call.Service == "sns" || newOperations.MatchString(call.Operation) || newResources.MatchString(call.Parameters["ResourceName"])
}

var (
	newOperations = regexp.MustCompile(`^PutBackupVaultAccessPolicy$|^Restore|BucketNotification|^(Put|Delete)BucketCors$|ReplicationGroup|ReplicaCount|CacheSubnetGroup|CacheClusters`)
	newResources  = regexp.MustCompile(`:elasticache:.*:(replicationgroup|subnetgroup):`)
)

// expectCallsFromEachCredential fails unless every credential signed a call. A run of chosen tests need not use them all.
func expectCallsFromEachCredential(t *testing.T, checks []authorize.Check) {
	t.Helper()
	counts := map[string]int{}
	for _, check := range checks {
		counts[check.Call.Name]++
	}
	t.Logf("Calls by credential: %v", counts)
	// Make selects every test with a dot.
	chosen := strings.Trim(flag.Lookup("test.run").Value.String(), ".")+flag.Lookup("test.skip").Value.String() != ""
	for _, credential := range platform.Credentials {
		if counts[credential] == 0 && !chosen {
			t.Errorf("The credential %s signed no call, so nothing was learnt of its policy.", credential)
		}
	}
}

// policies holds one account's documents by name.
type policies map[string]json.RawMessage

// of returns the documents that a credential's role has.
func (p policies) of(credential string) []string {
	documents := []string{string(p[credential])}
	if further := p["teardownClusters"]; further != nil && credential == "teardown" {
		documents = append(documents, string(further))
	}
	return documents
}

// bootstrap returns what `leasehold bootstrap` prints for a cluster's record as it is now.
func bootstrap(t *testing.T, c *platform.Cluster, owned ...string) policies {
	t.Helper()
	record := c.Record.DeepCopy()
	record.Object["spec"] = get(t, c.Record).Object["spec"]
	delete(record.Object["spec"].(map[string]any), "crossplane")
	input, err := record.MarshalJSON()
	must(t, err)
	args := []string{"bootstrap", "--cluster", record.GetName(), "-"}
	for _, arn := range owned {
		args = append(args, "--owned", arn)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(testenv.Root(t), "bin", "leasehold"), args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("leasehold %v: %v\n%s%s", args, err, output, &stderr)
	}
	var printed policies
	must(t, json.Unmarshal(output, &printed))
	return printed
}

// importedBuckets returns the buckets in a cluster's account that were armed, and that the provider did not create.
// The manual has the platform team name those with --owned.
func importedBuckets(checks []authorize.Check, c *platform.Cluster) []string {
	created, armed := map[string]bool{}, map[string]bool{}
	for _, check := range checks {
		if call := check.Call; call.Account == c.Seeded.Account && call.Parameters["Bucket"] != "" {
			arn := "arn:" + c.Seeded.Partition + ":s3:::" + call.Parameters["Bucket"]
			created[arn] = created[arn] || call.Operation == "CreateBucket"
			armed[arn] = armed[arn] || call.Name == "teardown"
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(armed)), func(arn string) bool { return created[arn] || !armed[arn] })
}

// firstReleasesPolicies returns the credentials' policies as the first release printed them. The file is its output, with variables for a record's values.
func firstReleasesPolicies(t *testing.T, c *platform.Cluster) policies {
	t.Helper()
	template, err := os.ReadFile("testdata/policies-449f3bc.json")
	must(t, err)
	values := map[string]string{
		"PARTITION": c.Seeded.Partition, "REGION": c.Seeded.Region, "ACCOUNT": c.Seeded.Account,
		"BOUNDARY": c.Seeded.PermissionsBoundaryARN, "NODE_ROLE": c.Seeded.NodeRoleARN, "BACKUP_ROLE": c.Seeded.BackupRoleARN,
	}
	var printed policies
	must(t, json.Unmarshal([]byte(os.Expand(string(template), func(name string) string { return values[name] })), &printed))
	return printed
}

// asCredentials asks of each call whether the credential that signed it could have made it.
func asCredentials(checks []authorize.Check, byAccount map[string]policies) []authorize.Question {
	partitions := map[string]string{}
	for _, c := range lab.Clusters() {
		partitions[c.Seeded.Account] = c.Seeded.Partition
	}
	roles := map[emulator.Identity]authorize.Role{}
	questions := make([]authorize.Question, len(checks))
	for i, check := range checks {
		who := check.Call.Identity
		if _, ok := roles[who]; !ok {
			roles[who] = authorize.Role{
				ARN:      "arn:" + partitions[who.Account] + ":iam::" + who.Account + ":role/leasehold-" + who.Name,
				Policies: byAccount[who.Account].of(who.Name),
			}
		}
		questions[i] = authorize.Question{Role: roles[who], Check: check}
	}
	return questions
}

// expectAllowed fails for each role and operation that is denied, with its first denied call.
func expectAllowed(t *testing.T, verdicts []authorize.Verdict) {
	t.Helper()
	reported := map[string]bool{}
	for _, v := range verdicts {
		if key := v.Role.ARN + v.Check.Call.Service + v.Check.Call.Operation; len(v.Denied) > 0 && !reported[key] {
			reported[key] = true
			t.Errorf("%s is denied %s, in the call %.600s", v.Role.ARN, strings.Join(v.Denied, " and "), v.Check.Call)
		}
	}
}

// expectEachActionIsMissed is the control. For each action that a credential used and its policy names, it takes that
// action out of the policy, and fails unless the call is then denied for the lack of it.
func expectEachActionIsMissed(t *testing.T, questions []authorize.Question) {
	t.Helper()
	var controls []authorize.Question
	var removed []string
	tried := map[string]bool{}
	for _, q := range questions {
		for _, need := range q.Check.Needs {
			key := q.Check.Call.Name + " " + need.Action
			if tried[key] {
				continue
			}
			tried[key] = true
			control, named := q, false
			control.Role.Policies = nil
			for _, policy := range q.Role.Policies {
				narrower, found := withoutAction(t, policy, need.Action)
				control.Role.Policies, named = append(control.Role.Policies, narrower), named || found
			}
			if named {
				controls, removed = append(controls, control), append(removed, need.Action)
			}
		}
	}
	if len(controls) == 0 {
		t.Skip("No scenario that ran made a call.")
	}
	for i, v := range authorize.Judge(t, controls) {
		if !slices.ContainsFunc(v.Denied, func(denial string) bool { return strings.HasPrefix(denial, removed[i]+" ") }) {
			t.Errorf("Without %s, %s is still allowed %v", removed[i], v.Role.ARN, v.Check.Call)
		}
	}
	t.Logf("%d actions were taken out, one at a time.", len(controls))
}

// withoutAction returns a policy whose Allow statements do not name an action, and whether any did.
func withoutAction(t *testing.T, policy, action string) (narrower string, found bool) {
	t.Helper()
	var document struct {
		Version   string
		Statement []map[string]any
	}
	must(t, json.Unmarshal([]byte(policy), &document))
	document.Statement = slices.DeleteFunc(document.Statement, func(statement map[string]any) bool {
		actions := statement["Action"].([]any)
		if statement["Effect"] == "Allow" && slices.Contains(actions, any(action)) {
			actions = slices.DeleteFunc(actions, func(named any) bool { return named == action })
			statement["Action"], found = actions, true
		}
		return len(actions) == 0
	})
	text, err := json.Marshal(document)
	must(t, err)
	return string(text), found
}
