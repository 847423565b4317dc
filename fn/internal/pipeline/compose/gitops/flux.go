// Package gitops composes a tenant's apps for Flux or Argo CD. Either way, Git
// can write only what the tenant-developer role can and the cluster's extra kinds,
// and removing an app leaves what it applied. Only the previews of pull requests are deleted.
package gitops

import (
	"cmp"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// Compose returns the objects for a tenant's apps.
func Compose(t *model.Tenant, state observed.State) []resource.Resource {
	var resources []resource.Resource
	switch {
	case len(t.Apps) == 0:
	case t.Cluster.GitOps.Engine == v1alpha1.ArgoCD:
		resources = argoCD(t, state)
	default:
		resources = intoVirtualCluster(t, flux(t))
		stageEmptiedValues(resources, state)
	}
	resources = append(resources, retiringPreviews(t, state, resources)...)
	return append(resources, retiringReleases(t, state, resources)...)
}

// labelsOf returns the labels by which the admission policies in tenant-apps.yaml find a tenant's Applications and HelmReleases.
func labelsOf(t *model.Tenant) map[string]string {
	return map[string]string{v1alpha1.LabelTeam: t.Team, v1alpha1.LabelTenant: t.Name}
}

func appKey(app v1alpha1.App, part string) string { return model.AppKeyPrefix + app.Name + "/" + part }

// whileActive returns a way of being ready that applies only while the tenant is active. A paused engine
// leaves its last error in place, and Argo CD calls an app with no pods Degraded.
func whileActive(t *model.Tenant, how resource.Readiness) resource.Readiness {
	if !t.Active() {
		return resource.WhenPresent
	}
	return how
}

const (
	// deployer is the ServiceAccount that Flux impersonates. Without one, Flux would apply as cluster-admin.
	deployer          = model.ReservedPrefix + "-deployer"
	keyDeployer       = "gitops/deployer"
	keyDeployerAccess = "gitops/deployer-access"
	keyExtraKinds     = "gitops/extra-kinds"
)

type gitRepositorySpec struct {
	URL       string     `json:"url"`
	Ref       gitRef     `json:"ref"`
	Interval  string     `json:"interval"`
	SecretRef *reference `json:"secretRef,omitempty"`
	Suspend   bool       `json:"suspend"`
}

type gitRef struct {
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

type reference struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name"`
}

type kustomizationSpec struct {
	SourceRef          reference `json:"sourceRef"`
	Path               string    `json:"path"`
	Interval           string    `json:"interval"`
	RetryInterval      string    `json:"retryInterval"`
	Prune              bool      `json:"prune"`
	DeletionPolicy     string    `json:"deletionPolicy"`
	ServiceAccountName string    `json:"serviceAccountName"`
	TargetNamespace    string    `json:"targetNamespace,omitempty"`
	PostBuild          postBuild `json:"postBuild,omitzero"`
	Suspend            bool      `json:"suspend"`
}

type postBuild struct {
	Substitute map[string]string `json:"substitute"`
}

var (
	gitRepositoryType = resource.Type("source.toolkit.fluxcd.io/v1", "GitRepository")
	kustomizationType = resource.Type("kustomize.toolkit.fluxcd.io/v1", "Kustomization")
)

func flux(t *model.Tenant) []resource.Resource {
	resources := append(deployerOf(t), fluxPreviews(t)...)
	for _, app := range t.Apps {
		source := fluxObject(t, app, "source", gitRepositoryType, sourceOf(t, app))
		switch {
		case model.HasPreviews(app):
		case app.Helm != nil:
			resources = append(resources, source, helmRelease(t, app))
		default:
			resources = append(resources, source, fluxObject(t, app, "sync", kustomizationType, syncOf(t, app)))
		}
		if app.SealedKey != "" {
			resources = append(resources, sealedSecret(t, app))
		}
	}
	return resources
}

func sourceOf(t *model.Tenant, app v1alpha1.App) gitRepositorySpec {
	source := gitRepositorySpec{URL: app.RepoURL, Ref: gitRef{Branch: app.Branch}, Interval: "1m", Suspend: !t.Active()}
	if name := model.GitSecretName(app); name != "" {
		source.SecretRef = &reference{Name: name}
	}
	return source
}

func syncOf(t *model.Tenant, app v1alpha1.App) kustomizationSpec {
	var variables postBuild
	if info := t.Cluster.Info(); len(info) > 0 {
		// The values are inline, because a Kustomization cannot read a ConfigMap in another namespace.
		variables.Substitute = info
		// Flux drops a manifest's own quotes before it substitutes, so only a variable can keep an account ID from becoming a number.
		variables.Substitute["quote"] = `"`
	}
	return kustomizationSpec{
		SourceRef:          reference{Kind: "GitRepository", Name: app.Name},
		Path:               app.Path,
		Interval:           "10m",
		RetryInterval:      "1m",
		Prune:              true,
		DeletionPolicy:     "Orphan",
		ServiceAccountName: deployer,
		TargetNamespace:    t.Namespace,
		PostBuild:          variables,
		Suspend:            !t.Active(),
	}
}

// deployerOf composes the ServiceAccount that Flux impersonates, and its rights.
func deployerOf(t *model.Tenant) []resource.Resource {
	subject := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: deployer, Namespace: t.Namespace}
	resources := []resource.Resource{
		resource.ServiceAccount(keyDeployer, t.Meta(deployer)),
		resource.RoleBinding(keyDeployerAccess, t.Meta(deployer), "ClusterRole", model.DeveloperRole, subject).After(model.Guards...),
	}
	if len(t.Cluster.ExtraKinds()) > 0 {
		resources = append(resources,
			resource.RoleBinding(keyExtraKinds, t.Meta(deployer+"-extra-kinds"), "ClusterRole", model.ExtraKindsRole, subject).After(model.Guards...))
	}
	return resources
}

func fluxObject[Spec any](t *model.Tenant, app v1alpha1.App, part string, kind metav1.TypeMeta, spec Spec) resource.Resource {
	return resource.Resource{
		Key:       appKey(app, part),
		Object:    &resource.Custom[Spec]{TypeMeta: kind, Metadata: t.Meta(app.Name), Spec: spec},
		Readiness: whileActive(t, resource.WhenReconciled),
	}.After(model.Guards...)
}

type sealedSecretSpec struct {
	EncryptedData map[string]string `json:"encryptedData"`
	Template      secretTemplate    `json:"template,omitzero"`
}

type secretTemplate struct {
	Data map[string]string `json:"data"`
}

// sealedSecret composes the SealedSecret with an app's Git credentials. Its key includes its
// name, because Crossplane does not rename an object that keeps its key.
func sealedSecret(t *model.Tenant, app v1alpha1.App) resource.Resource {
	spec := sealedSecretSpec{EncryptedData: map[string]string{"identity": app.SealedKey}}
	switch {
	case strings.HasPrefix(app.RepoURL, "https://"):
		spec.EncryptedData, spec.Template.Data = map[string]string{"password": app.SealedKey}, map[string]string{"username": cmp.Or(model.HTTPSUser(app.RepoURL), "git")}
	case app.KnownHosts != "":
		spec.Template.Data = map[string]string{"known_hosts": app.KnownHosts}
	}
	return resource.Resource{Key: "gitops/sealed/" + model.GitSecretName(app), Object: &resource.Custom[sealedSecretSpec]{
		TypeMeta: resource.Type("bitnami.com/v1alpha1", "SealedSecret"), Metadata: t.Meta(model.GitSecretName(app)), Spec: spec,
	}, Readiness: whileActive(t, resource.UnlessSealed)}
}
