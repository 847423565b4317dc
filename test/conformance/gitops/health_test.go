//go:build conformance

package gitops

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/standin/managed"
)

// The platform team's own Application, which holds a claim.
const (
	claimsProject = `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: %s, namespace: argocd},
		spec: {sourceRepos: [%q], destinations: [{server: "https://kubernetes.default.svc", namespace: %s}]}}`
	claimsApplication = `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd},
		spec: {project: %[1]s, source: {repoURL: %q, path: claims, targetRevision: main},
		destination: {server: "https://kubernetes.default.svc", namespace: %s}, syncPolicy: {automated: {}}}}`
)

func testHealthCheck(t *testing.T, s *site) {
	tn := s.newTenant(t)
	declare := func(spec string) engines.Files { return engines.Files{"claims/tenant.yaml": tn.manifest(spec)} }
	name := "claims-" + tn.claim.GetName()
	application := parse(t, claimsApplication, name, tn.repo.URL, team)
	waitForHealth := func(status, message string) {
		t.Helper()
		tn.eventually("Argo CD calls the claim "+status+" with "+message, func(ctx context.Context) error {
			live, err := hub.Get(ctx, application)
			if err != nil {
				return err
			}
			claims := items(live, "status.resources")
			if len(claims) != 1 {
				return fmt.Errorf("the Application has the status %s", text(live, "status"))
			}
			return errors.Join(mentions(text(claims[0], "health.message"), message),
				expect(text(live, "status.health.status") == status, "the Application is %s", text(live, "status.health.status")))
		})
	}

	tn.commit(declare("lifecycle: active"))
	must(t, hub.Apply(t.Context(), parse(t, claimsProject, name, tn.repo.URL, team), application))
	t.Cleanup(tn.retire)
	waitForHealth("Healthy", "Ready")

	t.Log("A refused edit leaves the tenant running, and only Accepted shows it.")
	tn.push(declare("apps: [" + app("web", tn.repo.URL, "../web") + "]"))
	waitForHealth("Degraded", "leaves the repository")

	t.Log("A failed app shows too.")
	tn.push(declare(tn.apps("typo")))
	waitForHealth("Degraded", noSuchPath.argoCD)

	tn.push(declare("lifecycle: active"))
	waitForHealth("Healthy", "Ready")

	t.Log("An edit that Crossplane cannot pass on leaves the claim Ready, and only Synced shows it.")
	tn.freezeComposite()
	tn.push(declare("lifecycle: suspended"))
	waitForHealth("Degraded", "frozen by the test")
	claim := get(t, hub.Cluster, tn.claim)
	must(t, expect(managed.ConditionOf(claim, "Synced").Status == "False" && managed.ConditionOf(claim, "Ready").Status == "True",
		"the claim has %+v", managed.Conditions(claim)))
}

// freezeComposite makes the hub refuse to suspend the claim's XTenant, as a platform's own admission policy might.
func (tn *tenant) freezeComposite() {
	t := tn.t
	t.Helper()
	composite := record("XTenant", text(get(t, hub.Cluster, tn.claim), "spec.resourceRef.name"))
	const header = "apiVersion: admissionregistration.k8s.io/v1, metadata: {name: %s}, "
	must(t, hub.Apply(t.Context(),
		parse(t, "{"+header+`kind: ValidatingAdmissionPolicy, spec: {
			matchConstraints: {resourceRules: [{apiGroups: [leasehold.dev], apiVersions: ["*"], resources: [xtenants], resourceNames: [%[1]s], operations: [UPDATE]}]},
			validations: [{expression: "object.spec.lifecycle != 'suspended'", message: frozen by the test}]}}`, composite.GetName()),
		parse(t, "{"+header+"kind: ValidatingAdmissionPolicyBinding, spec: {policyName: %[1]s, validationActions: [Deny]}}", composite.GetName())))
	eventually(t, "the policy is in force", func(ctx context.Context) error {
		suspend := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"lifecycle": "suspended"}}`))
		return mentions(fmt.Sprint(hub.Client.Patch(ctx, composite.DeepCopy(), suspend, client.DryRunAll)), "frozen by the test")
	})
}
