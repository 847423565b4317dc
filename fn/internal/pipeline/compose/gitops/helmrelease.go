package gitops

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// These end the keys of an app's HelmRelease, on the host and for a virtual cluster.
const (
	releasePart        = "release"
	virtualReleasePart = "virtual-release"
)

type helmReleaseSpec struct {
	Chart              chartTemplate         `json:"chart"`
	Values             *runtime.RawExtension `json:"values,omitempty"`
	ReleaseName        string                `json:"releaseName"`
	Interval           string                `json:"interval"`
	ServiceAccountName string                `json:"serviceAccountName"`
	KubeConfig         kubeConfig            `json:"kubeConfig,omitzero"`
	TargetNamespace    string                `json:"targetNamespace,omitempty"`
	StorageNamespace   string                `json:"storageNamespace,omitempty"`
	Install            helmAction            `json:"install"`
	Upgrade            helmAction            `json:"upgrade"`
	Uninstall          helmUninstall         `json:"uninstall"`
	DriftDetection     driftDetection        `json:"driftDetection"`
	Suspend            bool                  `json:"suspend"`
}

// A chartTemplate has Flux make the HelmChart. If that were composed apart, an edit of both the
// files and the values would be installed by halves, and the first half could prune something.
type chartTemplate struct {
	Spec chartSpec `json:"spec"`
}

type chartSpec struct {
	SourceRef         reference `json:"sourceRef"`
	Chart             string    `json:"chart"`
	ValuesFiles       []string  `json:"valuesFiles"`
	ReconcileStrategy string    `json:"reconcileStrategy"`
}

type helmAction struct {
	Strategy                retryStrategy `json:"strategy"`
	CRDs                    string        `json:"crds"`
	DisableWait             bool          `json:"disableWait"`
	ChartNameChangeStrategy string        `json:"chartNameChangeStrategy,omitempty"`
}

type retryStrategy struct {
	Name          string `json:"name"`
	RetryInterval string `json:"retryInterval"`
}

type helmUninstall struct {
	DisableHooks bool `json:"disableHooks"`
	DisableWait  bool `json:"disableWait"`
}

type driftDetection struct {
	Mode string `json:"mode"`
}

// helmRelease composes the HelmRelease of an app that is a chart. It is set to behave as a Kustomization does: it deploys
// every commit, undoes drift, does not wait for pods, tries again for ever, and never uninstalls to recover.
func helmRelease(t *model.Tenant, app v1alpha1.App) resource.Resource {
	// The deployer may not write a CRD, or even read one that the platform team has installed.
	install := helmAction{Strategy: retryStrategy{Name: "RetryOnFailure", RetryInterval: "1m"}, CRDs: "Skip", DisableWait: true}
	upgrade := install
	// By default, Flux uninstalls a release when a commit renames its chart.
	upgrade.ChartNameChangeStrategy = "InPlaceUpdate"
	spec := helmReleaseSpec{
		Chart: chartTemplate{Spec: chartSpec{
			SourceRef:         reference{Kind: "GitRepository", Name: app.Name},
			Chart:             app.Path,
			ValuesFiles:       fluxValuesFiles(app),
			ReconcileStrategy: "Revision",
		}},
		ReleaseName: app.Name,
		// Only a pass shows that a commit has broken the chart, so passes come sooner than a Kustomization's.
		Interval:           "3m",
		ServiceAccountName: deployer,
		Install:            install,
		Upgrade:            upgrade,
		// A release is uninstalled only when its namespace is deleted, which nothing in a chart may hold up.
		Uninstall:      helmUninstall{DisableHooks: true, DisableWait: true},
		DriftDetection: driftDetection{Mode: "enabled"},
		Suspend:        !t.Active(),
	}
	if model.HelmValues(app) != "" {
		spec.Values = app.Helm.Values
	}
	return resource.Resource{
		Key: appKey(app, releasePart), Object: helmReleaseObject(t, app.Name, spec), Readiness: whileActive(t, resource.WhenReconciled),
	}.After(model.Guards...)
}

func helmReleaseObject(t *model.Tenant, name string, spec helmReleaseSpec) *resource.Custom[helmReleaseSpec] {
	metadata := t.Meta(name)
	metadata.Labels = labelsOf(t)
	return &resource.Custom[helmReleaseSpec]{TypeMeta: resource.Type("helm.toolkit.fluxcd.io/v2", "HelmRelease"), Metadata: metadata, Spec: spec}
}

// fluxValuesFiles returns an app's value files as Flux takes them: from the top of the repository, and after the chart's own
// values.yaml, which Flux would otherwise replace. That file is listed even alone, since only then does a fault in it reach the HelmRelease's status.
func fluxValuesFiles(app v1alpha1.App) []string {
	files := []string{path.Join(app.Path, "values.yaml")}
	for _, file := range app.Helm.ValueFiles {
		files = append(files, path.Join(app.Path, file))
	}
	return files
}

// retiringReleases composes, as suspended, each observed HelmRelease that is no longer wanted, until it is seen to be suspended.
// A HelmRelease has no deletionPolicy: Flux uninstalls a deleted one, volume claims included, unless it is suspended.
func retiringReleases(t *model.Tenant, state observed.State, wanted []resource.Resource) []resource.Resource {
	var retiring []resource.Resource
	for key, seen := range state {
		asked := asAsked(seen)
		if asked.Kind != "HelmRelease" || !strings.HasPrefix(key, model.AppKeyPrefix) || !state.Live(key) ||
			slices.ContainsFunc(wanted, func(r resource.Resource) bool { return r.Key == key }) || isSafeToDelete(seen) {
			continue
		}
		spec := observed.As[helmReleaseSpec](asked, "spec")
		spec.Suspend = true
		retiring = append(retiring, resource.Resource{Key: key, Object: helmReleaseObject(t, asked.Metadata.Name, spec)})
	}
	slices.SortFunc(retiring, func(a, b resource.Resource) int { return strings.Compare(a.Key, b.Key) })
	return retiring
}

// isSafeToDelete reports whether a HelmRelease is suspended where it runs, or never got there.
func isSafeToDelete(seen *observed.Resource) bool {
	switch {
	case seen.Remote == nil:
		return isSuspended(seen)
	case !isSuspended(seen.Remote.Asked) || seen.Behind():
		return false
	case seen.Remote.Actual.Kind == "":
		// The provider cannot create it, as on a cluster without helm-controller.
		return seen.Failure() != ""
	}
	return isSuspended(seen.Remote.Actual)
}

func isSuspended(release *observed.Resource) bool {
	return observed.As[struct {
		Suspend bool `json:"suspend"`
	}](release, "spec").Suspend
}
