//go:build conformance

package gitops

import (
	"context"
	"errors"
	"testing"

	"leasehold.dev/leasehold/test/conformance/engines"
)

var (
	noSuchPath       = words{flux: "kustomization path not found", argoCD: "app path does not exist"}
	noSuchRepository = words{flux: "repository not found", argoCD: "repository not found"}
	widgetRefused    = words{flux: `widgets.example.org "blue" is forbidden`, argoCD: "resource example.org:Widget is not permitted in project"}
)

const widget = "apiVersion: example.org/v1\nkind: Widget\nmetadata: {name: blue}\n"

// testFaults starts each fault from a Ready tenant, so that one failure cannot be taken for another.
func testFaults(t *testing.T, s *site) {
	tn := s.newTenant(t)
	tn.commit(engines.Files{"web/settings.yaml": configMap("settings", "one")})
	tn.create(tn.apps("web"))
	recovered := func() {
		t.Helper()
		tn.waitApplied("web")
		tn.waitReady()
	}
	recovered()

	for _, fault := range []struct {
		app    string
		reason words
	}{
		{app: app("web", tn.repo.URL, "typo"), reason: noSuchPath},
		{app: app("web", tn.missing.URL, "web"), reason: noSuchRepository},
	} {
		tn.edit("apps: [" + fault.app + "]")
		tn.waitFailed(fault.reason)
		must(t, tn.has("settings", "one"))
		tn.edit(tn.apps("web"))
		recovered()
	}

	t.Log("A refused kind is mended by a commit.")
	tn.push(engines.Files{"web/policy.yaml": openPolicy})
	tn.waitFailed(policyRefused)
	tn.push(engines.Files{"web/settings.yaml": configMap("settings", "two")}, "web/policy.yaml")
	recovered()
	must(t, tn.has("settings", "two"))

	t.Log("An add-on's kind is mended by gitops.extraKinds, with no new commit.")
	tn.push(engines.Files{"web/widget.yaml": widget})
	tn.waitFailed(widgetRefused)
	tn.staysFailed("web", widgetRefused)
	patch(t, hub.Cluster, s.record(), "spec: {gitops: {extraKinds: [{group: example.org, kind: Widget}]}}")
	recovered()
	get(t, s.cluster, tn.ref("example.org/v1", "Widget", "blue"))
}

// staysFailed checks the claim while the engine tries a folder again, since both engines clear their error during an attempt.
// It returns when Argo CD has used all of its retries, or when Flux has made two more passes.
func (tn *tenant) staysFailed(folder string, reason words) {
	tn.t.Helper()
	passes := 0
	tn.eventually("the engine has tried again", func(ctx context.Context) error {
		must(tn.t, tn.failed(tn.t.Context(), reason))
		if tn.isFlux {
			tn.refresh()
			passes++
			return expect(passes >= 2, "Flux has made %d passes", passes)
		}
		report, err := tn.engine.Report(ctx, tn.repo.URL, folder)
		return errors.Join(err, expect(report.GaveUp, "Argo CD reports %+v", report))
	})
	must(tn.t, tn.failed(tn.t.Context(), reason))
}
