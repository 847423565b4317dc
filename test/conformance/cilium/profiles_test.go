//go:build conformance

package cilium

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/seeded"
	"leasehold.dev/leasehold/test/testenv"
	"leasehold.dev/leasehold/test/upstream"
)

func policyWith(content object) object {
	policy := object{"apiVersion": "cilium.io/v2", "kind": "CiliumNetworkPolicy", "metadata": object{"name": "p", "namespace": "n"}}
	maps.Copy(policy, content)
	return policy
}

func TestCheckRefusesWhatCiliumDoes(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "fn/internal/pipeline/admit/profile/testdata/cilium.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []object
	if err := yaml.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	var policies []object
	for _, c := range cases {
		policies = append(policies, policyWith(object{"spec": c["spec"], "specs": c["specs"]}))
	}
	compare(t, policies)
}

func TestCheckAgreesWithCiliumOnGeneratedPolicies(t *testing.T) {
	t.Parallel()
	count := 1500
	if full() {
		count = 10000
	}
	seeded.Each(t, func(seed uint64) { compare(t, generate(seed, count)) })
}

// A stopped tenant gets a profile's policies without their ingress rules. Cilium must take those too, or their denials would end.
func TestCiliumTakesAcceptedPoliciesInEveryLifecycle(t *testing.T) {
	t.Parallel()
	const mostResources = 20
	m := flows.New(t, flows.Options{CNI: v1alpha1.CNICilium})
	seeded.Each(t, func(seed uint64) {
		generated := generate(seed, 200)
		var accepted []object
		for i, found := range findingsOfCheck(t, generated) {
			if len(found.problems)+len(found.warnings) == 0 && len(accepted) < mostResources {
				generated[i]["metadata"] = object{"name": fmt.Sprint("generated-", i)}
				accepted = append(accepted, generated[i])
			}
		}
		profile := profileWith("generated", accepted...)
		tiers := object{"key": v1alpha1.LabelComplianceTier, "operator": "In", "values": words("standard elevated hipaa pci")}
		profile["spec"].(object)["selector"] = object{"matchExpressions": []any{tiers}}

		before, policies := policiesOf(t, m.Folder), policiesOf(t, m.Folder, writeProfiles(t, profile))
		if got, want := len(policies)-len(before), len(accepted)*len(m.Tenants); got != want || got == 0 {
			t.Fatalf("want the tenants to gain %d policies, got %d", want, got)
		}
		for i, refusal := range refusalsOfCilium(t, policies) {
			if refusal != "" {
				t.Errorf("Cilium refuses %v: %s", policies[i], refusal)
			}
		}
	})
}

// compare fails the test for each policy on which `leasehold check` and Cilium disagree. It also fails unless some are
// accepted, some are refused by the CRD, and some only by the agent.
func compare(t *testing.T, policies []object) {
	t.Helper()
	ours, theirs := findingsOfCheck(t, policies), refusalsOfCilium(t, policies)
	var faults []string
	counts := map[string]int{}
	for i, policy := range policies {
		who, _, _ := strings.Cut(theirs[i], ":")
		counts[who]++
		if !ours[i].agreesWith(theirs[i]) {
			text, _ := json.Marshal(policy)
			faults = append(faults, fmt.Sprintf("%s\n  check: %+v\n  Cilium: %s", text, ours[i], theirs[i]))
		}
	}
	slices.SortFunc(faults, func(a, b string) int { return len(a) - len(b) })
	report(t, faults)
	summary := fmt.Sprintf("Cilium accepts %d policies, its CRD refuses %d, and its agent %d", counts[""], counts["CRD"], counts["agent"])
	t.Log(summary)
	if min(counts[""], counts["CRD"], counts["agent"]) < len(policies)/10 {
		t.Errorf("%s; want a tenth or more of each", summary)
	}
}

// findings are what `leasehold check` says about one policy.
type findings struct{ problems, warnings []string }

// agreesWith reports whether the findings are right, given Cilium's refusal or "". A warning may take the place of a problem only
// where the verdict rests on a setting of Cilium's, which is off here, or on whether two selectors match the same peer.
func (f findings) agreesWith(refusal string) bool {
	warnsOf := func(text string) bool {
		return slices.ContainsFunc(f.warnings, func(warning string) bool { return strings.Contains(warning, text) })
	}
	if len(f.problems) > 0 || warnsOf("unless its setting") {
		return refusal != ""
	}
	return refusal == "" || (warnsOf("a peer in common") && strings.Contains(refusal, "cannot merge"))
}

func profileWith(name string, policies ...object) object {
	return object{
		"apiVersion": "leasehold.dev/v1alpha1", "kind": "TenantProfile", "metadata": object{"name": name},
		"spec": object{"selector": object{}, "resources": policies},
	}
}

func writeProfiles(t *testing.T, profiles ...object) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "profiles.yaml")
	if err := manifests.Write(file, profiles...); err != nil {
		t.Fatal(err)
	}
	return file
}

func findingsOfCheck(t *testing.T, policies []object) []findings {
	t.Helper()
	profiles := make([]object, len(policies))
	for i, policy := range policies {
		profiles[i] = profileWith(fmt.Sprint("p", i), policy)
	}
	all := make([]findings, len(policies))
	// Every tenant's request carries all profiles, so a tree may not have thousands.
	for batch := range slices.Chunk(profiles, 500) {
		type finding struct{ Object, Field, Message string }
		var result struct{ Problems, Warnings []finding }
		output, exit := flows.Leasehold(t, "check", "--output", "json", writeProfiles(t, batch...)).Output()
		if err := json.Unmarshal(output, &result); err != nil {
			t.Fatalf("cannot read the output of leasehold check (%v): %v", exit, err)
		}
		about := func(f finding) *findings {
			var i int
			if _, err := fmt.Sscanf(f.Object, "TenantProfile p%d", &i); err != nil || !strings.HasPrefix(f.Field, "spec.resources[0]") {
				t.Fatalf("leasehold check has a finding that is not about a policy: %+v", f)
			}
			return &all[i]
		}
		for _, f := range result.Problems {
			about(f).problems = append(about(f).problems, f.Field+": "+f.Message)
		}
		for _, f := range result.Warnings {
			about(f).warnings = append(about(f).warnings, f.Field+": "+f.Message)
		}
	}
	return all
}

// refusalsOfCilium returns why each policy would not be enforced, or "" if it would. The agent sees only what the CRD accepts.
func refusalsOfCilium(t *testing.T, policies []object) []string {
	t.Helper()
	schemas := upstream.Load(t)
	refusals := make([]string, len(policies))
	var stored []object
	var positions []int
	for i, written := range policies {
		policy := withoutNullFields(written).(object)
		if err := schemas.Validate(policy); err != nil {
			refusals[i] = "CRD: " + err.Error()
			continue
		}
		stored, positions = append(stored, policy), append(positions, i)
	}
	for i, refusal := range ask(t, request{Policies: stored}).Refusals {
		if refusal != "" {
			refusals[positions[i]] = "agent: " + refusal
		}
	}
	return refusals
}

// withoutNullFields copies a value as the API server stores it.
func withoutNullFields(value any) any {
	switch value := value.(type) {
	case object:
		kept := object{}
		for key, member := range value {
			if member != nil {
				kept[key] = withoutNullFields(member)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, entry := range value {
			kept[i] = withoutNullFields(entry)
		}
		return kept
	}
	return value
}
