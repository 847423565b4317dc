//go:build conformance

package gitops

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/controlplane"
)

// chartCRD returns the manifest of a CRD in a tenant's own group, and its identity.
func (tn *tenant) chartCRD() (string, *object) {
	manifest, _, _ := strings.Cut(fmt.Sprintf(operator, tn.claim.GetName()), "---")
	return manifest, parse(tn.t, "%s", manifest)
}

func testHelmGuards(t *testing.T, s *site) {
	// Flux retries a failed install as an upgrade, so a hook that ran only on install would be refused once and then skipped.
	const hook = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: %q, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}\ndata: {value: one}\n"
	tn := s.newTenant(t)
	manifest, crd := tn.chartCRD()
	files := engines.Files{
		"allowed/crds/crd.yaml":        manifest,
		"allowed/templates/hook.yaml":  fmt.Sprintf(hook, "own-hook", "{{ .Release.Namespace }}"),
		"allowed/templates/app.yaml":   configMap("allowed", "one"),
		"crd/templates/crd.yaml":       manifest,
		"hook/templates/hook.yaml":     fmt.Sprintf(hook, "stray-hook", "neighbour"),
		"hook/templates/app.yaml":      configMap("hooked", "one"),
		"elsewhere/templates/app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: stray-chart, namespace: neighbour}\n",
		"lookup/templates/app.yaml":    configMap("found", `{{ lookup "v1" "Namespace" "" "neighbour" | toJson | quote }}`),
	}
	var apps []string
	for _, folder := range []string{"allowed", "crd", "hook", "elsewhere", "lookup"} {
		files[folder+"/Chart.yaml"], files[folder+"/values.yaml"] = chartFile(folder), ""
		apps = append(apps, tn.chart(folder, folder, ""))
	}
	tn.commit(files)
	tn.create("apps: [" + strings.Join(apps, ", ") + "]")

	t.Log("A hook runs in the tenant's namespace, and the folder crds is left out.")
	tn.waitApplied("allowed")
	must(t, errors.Join(tn.has("allowed", "one"), tn.has("own-hook", "one")))

	outside := words{flux: `in the namespace "neighbour"`, argoCD: "namespace neighbour is not permitted in project"}
	tn.waitRefused("hook", outside)
	tn.waitRefused("elsewhere", outside)
	tn.waitRefused("crd", words{flux: `leasehold-deployer" cannot get resource "customresourcedefinitions"`, argoCD: "CustomResourceDefinition is not permitted in project"})
	if s.isFlux {
		tn.waitRefused("lookup", words{flux: `leasehold-deployer" cannot get resource "namespaces"`})
	} else {
		tn.waitHas("found", "{}")
	}
	for _, o := range []*object{crd, controlplane.Ref("v1", "ConfigMap", "neighbour", "stray-hook"), controlplane.Ref("v1", "ConfigMap", "neighbour", "stray-chart")} {
		must(t, absent(t.Context(), s.cluster, o))
	}
}

// testHelmInVirtualCluster moves a local tenant with a chart up to a virtual cluster, which the spoke plays.
func testHelmInVirtualCluster(t *testing.T, s *site) {
	tn := s.newTenant(t)
	manifest, crd := tn.chartCRD()
	settings := tn.namespace + "-settings"
	tn.commit(engines.Files{
		"chart/Chart.yaml":              chartFile("web"),
		"chart/values.yaml":             "",
		"chart/crds/crd.yaml":           manifest,
		"chart/templates/settings.yaml": configMap(settings, "{{ .Release.Name }}-in-{{ .Release.Namespace }}"),
	})
	tn.create("apps: [" + tn.chart("web", "chart", "") + "]")
	tn.waitApplied("chart")

	tn.edit("isolation: {mode: vcluster}")
	tn.playChart(spoke)
	inside := func(ctx context.Context) error { return holds(ctx, spoke, "default", settings, "web-in-default") }
	tn.eventually("the chart is inside, and the host's HelmRelease is gone", func(ctx context.Context) error {
		return errors.Join(inside(ctx), absent(ctx, s.cluster, tn.ref(helmAPI, "HelmRelease", "web")))
	})
	tn.waitReady()
	must(t, errors.Join(tn.has(settings, "web-in-"+tn.namespace), absent(t.Context(), s.cluster, get(t, spoke, crd))))

	t.Log("A removed app leaves what it applied inside too.")
	tn.edit("apps: null")
	tn.eventually("no HelmRelease is left", func(ctx context.Context) error {
		return absent(ctx, s.cluster, tn.ref(helmAPI, "HelmRelease", "web.vcluster"))
	})
	must(t, inside(t.Context()))
}
