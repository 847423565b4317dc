//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin/managed"
)

// blockOnSpoke makes the spoke refuse network policies in one namespace, until unblock is called.
func blockOnSpoke(t *testing.T, name string) (unblock func()) {
	t.Helper()
	const header = "apiVersion: admissionregistration.k8s.io/v1, metadata: {name: %s}, "
	policy := parse(t, "{"+header+`kind: ValidatingAdmissionPolicy, spec: {
		matchConstraints: {resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [networkpolicies], operations: [CREATE]}]},
		validations: [{expression: "request.namespace != '%[1]s'", message: blocked by the test}]}}`, name)
	binding := parse(t, "{"+header+"kind: ValidatingAdmissionPolicyBinding, spec: {policyName: %[1]s, validationActions: [Deny]}}", name)
	must(t, spoke.Apply(t.Context(), policy, binding))
	return func() { must(t, spoke.Client.Delete(t.Context(), binding)) }
}

func TestARemoteTenantIsReadyOnlyWhenItsGuardsAreOnTheSpoke(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "domains: ['*.$TEAM.example.org']")
	tm.registerSpoke("")
	unblock := blockOnSpoke(t, "team-"+tm.name+"-shop")
	tn := tm.claim("shop", "cluster: $TEAM, hostnames: [shop.$TEAM.example.org], datastores: [{name: jobs, kind: queue}]")

	tn.waitFor(v1alpha1.ConditionIsolated, "False", "blocked by the test")
	tn.waitForStore("jobs", v1alpha1.Ready)
	consistently(t, "nobody gets in before default-deny", func() error {
		return errors.Join(tn.notReady(), expect(len(list(t, spoke, rbacV1, "RoleBinding", tn.namespace)) == 0, "there is a RoleBinding"))
	})

	unblock()
	tn.waitReady()
	for kind, apiVersion := range map[string]string{"ResourceQuota": "v1", "LimitRange": "v1", "NetworkPolicy": networkingV1, "RoleBinding": rbacV1} {
		must(t, expect(len(list(t, spoke, apiVersion, kind, tn.namespace)) > 0, "the spoke has no %s", kind))
	}
	bindings := get(t, spoke, controlplane.Ref("v1", "ConfigMap", tn.namespace, "app-datastores"))
	must(t, expect(text(bindings, "data.JOBS_QUEUE_URL") == tn.store("jobs").Endpoint, "the bindings are %s", text(bindings, "data")))

	t.Log("The hub holds only managed resources.")
	must(t, absent(t, hub.Cluster, namespace(tn.namespace)))
	for key, o := range tn.composed() {
		if o.GetNamespace() != infrastructureNamespace || !strings.Contains(o.GetAPIVersion(), ".m.") {
			t.Errorf("%s is a %s in %q on the hub", key, o.GetKind(), o.GetNamespace())
		}
	}

	t.Log("The record has delivered the roles and the admission policies.")
	checkAdmissions(t, tm.developer(spoke), standardAdmissions(t, tn))

	data := tn.ledger().data()
	tn.delete()
	must(t, errors.Join(absent(t, spoke, namespace(tn.namespace)), tn.ledger().is(data)))
}

func TestAnUnreachableSpokeShowsInStatusAndDeletesNothing(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "")
	link := tm.registerSpoke("")
	tn := tm.claim("app", "cluster: $TEAM, datastores: [{name: jobs, kind: queue}]").waitReady()
	before, there := tn.snapshot(), get(t, spoke, namespace(tn.namespace))
	unharmed := func() error {
		live := get(t, spoke, there)
		return errors.Join(tn.kept(before), expect(live.GetUID() == there.GetUID() && live.GetDeletionTimestamp() == nil, "its namespace was deleted"))
	}

	link.Cut()
	providers.Poll(func(mr *object) bool { return text(mr, "spec.providerConfigRef.name") == tm.name })
	tn.waitFor(v1alpha1.ConditionIsolated, "False", "no route to host")
	tn.waitFor("Ready", "False")
	waitForCondition(t, tm.cluster(), "Ready", "False")
	consistently(t, "nothing is deleted", unharmed)

	link.Restore()
	tn.waitReady()
	must(t, unharmed())
}

func TestAnExistingNamespaceOnTheSpokeIsLeftAloneUntilTheTeamAdoptsIt(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "")
	tm.registerSpoke("")
	testExistingNamespace(t, tm, spoke, "cluster: $TEAM")
}

func TestALowerHubComposesNothingForAnUpperCluster(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, "")
	tm.registerSpoke("zone: upper")
	tn := tm.claim("app", "cluster: $TEAM, datastores: [{name: jobs, kind: queue}]")

	tn.waitFor(v1alpha1.ConditionAccepted, "False", "lower", "upper")
	waitForCondition(t, tm.cluster(), v1alpha1.ConditionAccepted, "False", "lower", "upper")
	consistently(t, "nothing is composed", func() error {
		cluster := get(t, hub.Cluster, tm.cluster())
		composed := append(resourceRefs(cluster), resourceRefs(tn.xr())...)
		return errors.Join(expect(len(composed) == 0, "there are %v", composed), tn.notReady(),
			expect(hasCondition(cluster, managed.Available.Type, managed.Available.Status) != nil, "the record is Ready"))
	})
}
