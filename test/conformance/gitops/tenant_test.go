//go:build conformance

package gitops

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin/managed"
)

// A tenant is one scenario's claim, and the repository that its apps follow.
type tenant struct {
	*site

	t         *testing.T
	claim     *object
	namespace string
	repo      *engines.Repository
	// missing is a repository that never gets a commit, so the server does not have it.
	missing *engines.Repository
	// head is the repository's newest commit.
	head string
	// hurry brings forward the engine's timers for a repository.
	hurry func(ctx context.Context, repoURL string) error
}

// hurryInterval leaves an engine time to finish one pass before it is asked for the next.
const hurryInterval = 3 * time.Second

var tenants atomic.Int32

// newTenant names a tenant and its repository, and creates neither.
func (s *site) newTenant(t *testing.T) *tenant {
	name := fmt.Sprintf("t%02d", tenants.Add(1))
	return &tenant{
		site: s, t: t, hurry: s.engine.Hurry, claim: controlplane.Ref(v1alpha1.APIVersion, "Tenant", team, name),
		namespace: "team-" + team + "-" + name, repo: gitServer.Repository(team + "/" + name), missing: gitServer.Repository(team + "/" + name + "-typo"),
	}
}

// apps returns a spec's list of apps, with one app named after each folder of the repository.
func (tn *tenant) apps(folders ...string) string {
	var apps []string
	for _, folder := range folders {
		apps = append(apps, app(folder, tn.repo.URL, folder))
	}
	return "apps: [" + strings.Join(apps, ", ") + "]"
}

func app(name, repoURL, path string) string {
	return fmt.Sprintf("{name: %s, repoURL: %q, path: %q}", name, repoURL, path)
}

// manifest returns the claim. A spec is YAML without its outer braces.
func (tn *tenant) manifest(spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: Tenant\nmetadata: {name: %s, namespace: %s}\nspec: {team: %[3]s, cluster: %s, workloads: [], %s}\n",
		v1alpha1.APIVersion, tn.claim.GetName(), team, tn.name, spec)
}

// create creates the claim, and does not wait for it.
func (tn *tenant) create(spec string) {
	tn.t.Helper()
	must(tn.t, hub.Client.Create(tn.t.Context(), parse(tn.t, "%s", tn.manifest(spec)), client.FieldValidation("Strict")))
	tn.t.Cleanup(tn.retire)
}

// retire logs the tenant's conditions if its test failed. It pauses the tenant, so that later changes to a record cost no CPU for it.
func (tn *tenant) retire() {
	claim, err := hub.Get(context.WithoutCancel(tn.t.Context()), tn.claim)
	if err != nil || text(claim, "spec.resourceRef.name") == "" {
		return
	}
	if tn.t.Failed() {
		tn.t.Logf("Tenant %s has %+v", claim.GetName(), managed.Conditions(claim))
	}
	patch(tn.t, hub.Cluster, record("XTenant", text(claim, "spec.resourceRef.name")), `metadata: {annotations: {crossplane.io/paused: "true"}}`)
}

func (tn *tenant) edit(spec string) {
	tn.t.Helper()
	patch(tn.t, hub.Cluster, tn.claim, "spec: {%s}", spec)
}

// commit changes the repository, and tells nobody.
func (tn *tenant) commit(write engines.Files, remove ...string) {
	tn.t.Helper()
	var err error
	tn.head, err = tn.repo.Commit(tn.t.Context(), write, remove...)
	must(tn.t, err)
}

// push changes the repository, and tells the engine as a webhook would.
func (tn *tenant) push(write engines.Files, remove ...string) {
	tn.t.Helper()
	tn.commit(write, remove...)
	tn.refresh()
}

func (tn *tenant) refresh() {
	tn.t.Helper()
	eventually(tn.t, "the engine has looked at the repository", func(ctx context.Context) error { return tn.engine.Refresh(ctx, tn.repo.URL) })
}

// eventually waits for check to pass. Meanwhile it brings forward the timers that would make that take minutes: the
// engine's, and provider-kubernetes' poll, without which the hub would not learn what an engine on another cluster reports.
func (tn *tenant) eventually(what string, check func(context.Context) error) {
	tn.t.Helper()
	hurried := time.Now()
	eventually(tn.t, what, func(ctx context.Context) error {
		providers.Poll(func(mr *object) bool {
			return tn.owns(mr) && strings.HasPrefix(mr.GetAnnotations()["crossplane.io/composition-resource-name"], "app/")
		})
		err := check(ctx)
		if err != nil && time.Since(hurried) > hurryInterval {
			hurried = time.Now()
			return errors.Join(err, tn.hurry(ctx, tn.repo.URL), tn.hurry(ctx, tn.missing.URL))
		}
		return err
	})
}

// waitForReport waits until the engine's report on one folder passes a check.
func (tn *tenant) waitForReport(folder, what string, check func(engines.Report) error) {
	tn.t.Helper()
	tn.eventually(folder+" "+what, func(ctx context.Context) error {
		report, err := tn.engine.Report(ctx, tn.repo.URL, folder)
		if err != nil {
			return err
		}
		return check(report)
	})
}

// waitApplied waits until the engine has applied the newest commit of each folder.
func (tn *tenant) waitApplied(folders ...string) {
	tn.t.Helper()
	for _, folder := range folders {
		tn.waitForReport(folder, "is applied", func(r engines.Report) error {
			return expect(r.Applied == tn.head, "the engine reports %+v, want commit %s", r, tn.head)
		})
	}
}

func (tn *tenant) waitPaused(folder string) {
	tn.t.Helper()
	tn.waitForReport(folder, "is paused", func(r engines.Report) error { return expect(r.Paused, "the engine reports %+v", r) })
}

// waitRefused waits until the engine gives a reason for not applying a folder.
func (tn *tenant) waitRefused(folder string, reason words) {
	tn.t.Helper()
	tn.waitForReport(folder, "is refused", func(r engines.Report) error { return mentions(r.Messages, tn.says(reason)) })
}

// waitRemoved waits until the engine no longer has an app for a folder.
func (tn *tenant) waitRemoved(folder string) {
	tn.t.Helper()
	tn.eventually("the engine has let go of "+folder, func(ctx context.Context) error {
		_, err := tn.engine.Report(ctx, tn.repo.URL, folder)
		return expect(errors.Is(err, engines.ErrNoApp), "it has not (error: %v)", err)
	})
}

// waitReady waits until the claim says that its workloads, and the tenant as a whole, are Ready.
func (tn *tenant) waitReady() {
	tn.t.Helper()
	tn.eventually("the tenant is Ready", func(ctx context.Context) error {
		workloads, ready, err := tn.conditions(ctx)
		return errors.Join(err, expect(workloads.Status == "True" && ready.Status == "True", "it has %+v and %+v", workloads, ready))
	})
}

func (tn *tenant) waitFailed(reason words) {
	tn.t.Helper()
	tn.eventually("WorkloadsReady is Failed with "+tn.says(reason), func(ctx context.Context) error { return tn.failed(ctx, reason) })
}

// failed returns an error unless the claim says that its workloads have failed, in the engine's words.
func (tn *tenant) failed(ctx context.Context, reason words) error {
	workloads, ready, err := tn.conditions(ctx)
	return errors.Join(err, mentions(workloads.Message, tn.says(reason)),
		expect(workloads.Status == "False" && workloads.Reason == "Failed" && ready.Status == "False", "it has %+v and %+v", workloads, ready))
}

func (tn *tenant) conditions(ctx context.Context) (workloads, ready managed.Condition, err error) {
	claim, err := hub.Get(ctx, tn.claim)
	return managed.ConditionOf(claim, v1alpha1.ConditionWorkloadsReady), managed.ConditionOf(claim, "Ready"), err
}

func (tn *tenant) owns(composed *object) bool {
	return composed.GetLabels()["crossplane.io/claim-name"] == tn.claim.GetName()
}

// ref returns the identity of an object in the tenant's namespace.
func (tn *tenant) ref(apiVersion, kind, name string) *object {
	return controlplane.Ref(apiVersion, kind, tn.namespace, name)
}

// has returns an error unless the tenant's namespace has a ConfigMap with a value.
func (tn *tenant) has(name, value string) error {
	return holds(tn.t.Context(), tn.cluster, tn.namespace, name, value)
}

// lacks returns an error if the tenant's namespace has a ConfigMap.
func (tn *tenant) lacks(name string) error {
	return absent(tn.t.Context(), tn.cluster, tn.ref("v1", "ConfigMap", name))
}
