package gitops

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	argoAPI   = "argoproj.io/v1alpha1"
	inCluster = "https://kubernetes.default.svc"
)

// A GroupKind is a kind as an AppProject lists it.
type GroupKind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
}

// DeveloperKinds are the kinds that the tenant-developer role may write, and a test keeps the two the
// same. Argo CD syncs with its own rights, so only the project's list of kinds limits an app.
var DeveloperKinds = []GroupKind{
	{Group: "", Kind: "ConfigMap"},
	{Group: "", Kind: "PersistentVolumeClaim"},
	{Group: "", Kind: "Pod"},
	{Group: "", Kind: "Secret"},
	{Group: "", Kind: "Service"},
	{Group: "", Kind: "ServiceAccount"},
	{Group: "apps", Kind: "Deployment"},
	{Group: "apps", Kind: "ReplicaSet"},
	{Group: "apps", Kind: "StatefulSet"},
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"},
	{Group: "batch", Kind: "CronJob"},
	{Group: "batch", Kind: "Job"},
	{Group: "gateway.networking.k8s.io", Kind: "GRPCRoute"},
	{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute"},
	{Group: "gateway.networking.k8s.io", Kind: "TLSRoute"},
	{Group: "policy", Kind: "PodDisruptionBudget"},
}

// A projectSpec is an AppProject's spec. It has no list of cluster-scoped kinds, which means that none is allowed.
type projectSpec struct {
	SourceRepos                []string      `json:"sourceRepos"`
	Destinations               []destination `json:"destinations"`
	NamespaceResourceWhitelist []GroupKind   `json:"namespaceResourceWhitelist"`
	SyncWindows                []syncWindow  `json:"syncWindows,omitempty"`
}

type destination struct {
	Server    string `json:"server"`
	Namespace string `json:"namespace"`
}

type syncWindow struct {
	Kind         string   `json:"kind"`
	Schedule     string   `json:"schedule"`
	Duration     string   `json:"duration"`
	Applications []string `json:"applications"`
}

type applicationSpec struct {
	Project     string      `json:"project"`
	Source      source      `json:"source"`
	Destination destination `json:"destination"`
	SyncPolicy  *syncPolicy `json:"syncPolicy,omitempty"`
}

type source struct {
	RepoURL        string      `json:"repoURL"`
	Path           string      `json:"path"`
	TargetRevision string      `json:"targetRevision"`
	Name           string      `json:"name,omitempty"`
	Helm           *helmSource `json:"helm,omitempty"`
	Kustomize      *overlay    `json:"kustomize,omitempty"`
}

type helmSource struct {
	ReleaseName string   `json:"releaseName"`
	ValueFiles  []string `json:"valueFiles,omitempty"`
	// Values is text, because Argo CD copies a source with merge patches, which would take the nulls out of valuesObject.
	Values   string `json:"values,omitempty"`
	SkipCRDs bool   `json:"skipCrds"`
}

// helmSourceOf returns the Helm settings of an app's source, or nil if the app is not a chart.
func helmSourceOf(app v1alpha1.App) *helmSource {
	if app.Helm == nil {
		return nil
	}
	// The project would refuse the chart's CRDs, even those that the platform team has installed.
	return &helmSource{ReleaseName: app.Name, ValueFiles: app.Helm.ValueFiles, Values: model.HelmValues(app), SkipCRDs: true}
}

type syncPolicy struct {
	Automated automated `json:"automated"`
}

type automated struct {
	Prune    bool `json:"prune"`
	SelfHeal bool `json:"selfHeal"`
}

// allowedKinds returns the kinds that a cluster's apps may hold, and a name for the apps' sources that changes with the extra ones.
// Argo CD does not try a failed commit again unless the source changes, so without the name an app would stay failed once its kind is allowed.
func allowedKinds(c model.Cluster) (kinds []GroupKind, sourceName string) {
	kinds = slices.Clone(DeveloperKinds)
	for _, extra := range c.ExtraKinds() {
		if kind := (GroupKind{Group: extra.Group, Kind: extra.Kind}); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if extra := kinds[len(DeveloperKinds):]; len(extra) > 0 {
		sourceName = "kinds-" + naming.Hash(fmt.Sprint(extra))
	}
	return kinds, sourceName
}

// argoCD composes an AppProject, and an Application or an ApplicationSet for each app. Their keys include Argo CD's
// namespace, because Crossplane does not move an object that keeps its key.
func argoCD(t *model.Tenant, state observed.State) []resource.Resource {
	home, here := t.Cluster.GitOps.Namespace, destination{Server: inCluster, Namespace: t.Namespace}
	projectKey, projectName := "gitops/project/"+home, naming.Unique(63, t.Namespace)
	kinds, sourceName := allowedKinds(t.Cluster)
	project := projectSpec{Destinations: []destination{here}, NamespaceResourceWhitelist: kinds}
	policy := &syncPolicy{Automated: automated{Prune: true, SelfHeal: true}}
	if !t.Active() {
		// A deny window also stops syncs that somebody starts by hand.
		policy, project.SyncWindows = nil, []syncWindow{{Kind: "deny", Schedule: "* * * * *", Duration: "24h", Applications: []string{"*"}}}
	}

	resources := make([]resource.Resource, 0, len(t.Apps)+1)
	for _, app := range t.Apps {
		project.SourceRepos = append(project.SourceRepos, app.RepoURL)
		spec := applicationSpec{
			Project:     projectName,
			Source:      source{RepoURL: app.RepoURL, Path: app.Path, TargetRevision: app.Branch, Name: sourceName, Helm: helmSourceOf(app)},
			Destination: here,
			SyncPolicy:  policy,
		}
		if previews := t.PreviewsOf(app); previews != nil {
			resources = append(resources, applicationSet(t, previews, spec).After(model.Guards...).After(projectKey))
		}
		if model.HasPreviews(app) {
			continue
		}
		resources = append(resources, resource.Resource{
			Key: appKey(app, "application/"+home),
			Object: &resource.Custom[applicationSpec]{
				TypeMeta: resource.Type(argoAPI, "Application"),
				Metadata: metav1.ObjectMeta{Name: naming.Unique(63, t.Namespace, app.Name), Namespace: home, Labels: labelsOf(t)},
				Spec:     spec,
			},
			Readiness: whileActive(t, resource.WhenDeployed),
		}.After(model.Guards...).After(projectKey))
	}
	slices.Sort(project.SourceRepos)
	project.SourceRepos = slices.Compact(project.SourceRepos)
	metadata := metav1.ObjectMeta{Name: projectName, Namespace: home, Finalizers: projectFinalizers(t, state.Get(projectKey))}
	return append(resources, resource.Resource{Key: projectKey, Object: &resource.Custom[projectSpec]{
		TypeMeta: resource.Type(argoAPI, "AppProject"), Metadata: metadata, Spec: project,
	}}.After(model.Guards...))
}
