package gitops

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const operatorAPI = "fluxcd.controlplane.io/v1"

var (
	fluxRequest     = request{number: "<<inputs.id>>", commit: "<<inputs.sha>>"}
	resourceSetType = resource.Type(operatorAPI, "ResourceSet")
)

type inputProviderSpec struct {
	Type      string        `json:"type"`
	URL       string        `json:"url"`
	SecretRef reference     `json:"secretRef"`
	Filter    requestFilter `json:"filter"`
}

type requestFilter struct {
	Labels []string `json:"labels"`
	Limit  int32    `json:"limit"`
}

type resourceSetSpec struct {
	ServiceAccountName string      `json:"serviceAccountName"`
	InputsFrom         []reference `json:"inputsFrom,omitempty"`
	Resources          []any       `json:"resources,omitempty"`
	ResourcesTemplate  string      `json:"resourcesTemplate,omitempty"`
}

type previewSyncSpec struct {
	kustomizationSpec `json:",inline"`
	overlay           `json:",inline"`
}

// fluxPreviews composes Flux Operator's objects for the apps that have previews. They are in Flux's namespace, with the token.
func fluxPreviews(t *model.Tenant) []resource.Resource {
	home := t.Cluster.GitOps.Namespace
	rights := previewerOf(t, home)
	var resources []resource.Resource
	for _, app := range t.Apps {
		if p := t.PreviewsOf(app); p != nil {
			requests := inputProvider(t, p, home)
			set := resourceSet(t, p, home).After(model.Guards...).After(requests.Key, keyDeployer, keyDeployerAccess)
			for _, right := range rights {
				set = set.After(right.Key)
			}
			resources = append(resources, requests, set)
		}
	}
	if len(resources) == 0 {
		return nil
	}
	return append(resources, rights...)
}

func operatorMeta(t *model.Tenant, p *model.Previews, home string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: naming.Unique(63, t.Namespace, p.App.Name), Namespace: home, Labels: labelsOf(t)}
}

func inputProvider(t *model.Tenant, p *model.Previews, home string) resource.Resource {
	metadata := operatorMeta(t, p, home)
	metadata.Annotations = map[string]string{"fluxcd.controlplane.io/reconcileEvery": "1m"}
	return resource.Resource{
		Key: appKey(p.App, "pull-requests/"+home),
		Object: &resource.Custom[inputProviderSpec]{TypeMeta: resource.Type(operatorAPI, "ResourceSetInputProvider"), Metadata: metadata, Spec: inputProviderSpec{
			Type:      "GitHubPullRequest",
			URL:       "https://" + p.Host + "/" + p.Owner + "/" + p.Repo,
			SecretRef: reference{Name: p.SecretName},
			Filter:    requestFilter{Labels: []string{p.App.Previews.Label}, Limit: p.Limit},
		}},
		Readiness: resource.WhenOperated,
	}.After(model.Guards...)
}

// resourceSet composes the ResourceSet that gives each labelled request a GitRepository and a Kustomization like any other app's.
func resourceSet(t *model.Tenant, p *model.Previews, home string) resource.Resource {
	metadata, each := operatorMeta(t, p, home), t.Meta(p.NameFor(fluxRequest.number))
	source, sync := sourceOf(t, p.App), syncOf(t, p.App)
	// The operator fills in YAML, where a hash of only digits would be a number.
	source.Ref = gitRef{Commit: "<<inputs.sha|quote>>"}
	// Flux clones the whole repository each time that it looks at a commit, with workers that all tenants share. A push edits the object, so it need not wait.
	source.Interval = "24h"
	sync.SourceRef.Name, sync.DeletionPolicy = each.Name, "Delete"
	return resource.Resource{
		Key: appKey(p.App, "resource-set/"+home),
		Object: &resource.Custom[resourceSetSpec]{TypeMeta: resourceSetType, Metadata: metadata, Spec: resourceSetSpec{
			ServiceAccountName: previewerName(t),
			InputsFrom:         []reference{{Kind: "ResourceSetInputProvider", Name: metadata.Name}},
			Resources: []any{
				resource.Custom[gitRepositorySpec]{TypeMeta: gitRepositoryType, Metadata: each, Spec: source},
				resource.Custom[previewSyncSpec]{
					TypeMeta: kustomizationType, Metadata: each, Spec: previewSyncSpec{kustomizationSpec: sync, overlay: overlayFor(p, fluxRequest)},
				},
			},
		}},
		Readiness: resource.WhenOperated,
	}
}

func previewerName(t *model.Tenant) string { return naming.Unique(63, t.Namespace, "previews") }

// previewerOf composes the ServiceAccount that Flux Operator impersonates, and its rights. It is in Flux's namespace,
// because any of the tenant's pods could run as one in the tenant's, and then write Flux's objects.
func previewerOf(t *model.Tenant, home string) []resource.Resource {
	key, metadata := "gitops/previewer/"+home, t.Meta(model.ReservedPrefix+"-previews-"+home)
	verbs := []string{"get", "list", "watch", "create", "update", "patch", "delete"}
	role := &rbacv1.Role{TypeMeta: resource.Type(rbacv1.SchemeGroupVersion.String(), "Role"), ObjectMeta: metadata, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{gitRepositoryType.GroupVersionKind().Group}, Resources: []string{"gitrepositories"}, Verbs: verbs},
		{APIGroups: []string{kustomizationType.GroupVersionKind().Group}, Resources: []string{"kustomizations"}, Verbs: verbs},
	}}
	account := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: previewerName(t), Namespace: home}
	return []resource.Resource{
		resource.ServiceAccount(key+"/account", metav1.ObjectMeta{Name: account.Name, Namespace: home}).After(model.Guards...),
		resource.Resource{Key: key + "/role", Object: role}.After(model.Guards...),
		resource.RoleBinding(key+"/access", metadata, "Role", metadata.Name, account).After(key + "/role"),
	}
}

// retiringPreviews composes, as empty, each observed ResourceSet that is no longer wanted, until the operator has removed its previews.
// It keeps the two ServiceAccounts and their rights for as long, because the operator and Flux leave behind what they may not delete.
func retiringPreviews(t *model.Tenant, state observed.State, wanted []resource.Resource) []resource.Resource {
	var retiring []resource.Resource
	lacks := func(key string) bool {
		hasKey := func(r resource.Resource) bool { return r.Key == key }
		return !slices.ContainsFunc(wanted, hasKey) && !slices.ContainsFunc(retiring, hasKey)
	}
	var setKeys []string
	for key, seen := range state {
		if asAsked(seen).Kind == resourceSetType.Kind && strings.HasPrefix(key, model.AppKeyPrefix) && state.Live(key) {
			setKeys = append(setKeys, key)
		}
	}
	slices.Sort(setKeys)
	for _, key := range setKeys {
		if !lacks(key) || hasNoPreviews(state[key]) {
			continue
		}
		home := key[strings.LastIndex(key, "/")+1:]
		retiring = append(retiring, resource.Resource{Key: key, Object: &resource.Custom[resourceSetSpec]{
			TypeMeta: resourceSetType,
			Metadata: metav1.ObjectMeta{Name: asAsked(state[key]).Metadata.Name, Namespace: home, Labels: labelsOf(t)},
			Spec:     resourceSetSpec{ServiceAccountName: previewerName(t), ResourcesTemplate: noPreviews},
		}, Readiness: resource.WhenOperated})
		for _, right := range append(previewerOf(t, home), deployerOf(t)...) {
			if state.Has(right.Key) && lacks(right.Key) {
				right.Needs = nil
				retiring = append(retiring, right)
			}
		}
	}
	return retiring
}

// noPreviews is a template that gives no object. A ResourceSet must have one.
const noPreviews = "# The previews are being removed.\n"

// hasNoPreviews reports whether the operator has finished with an emptied ResourceSet, or has never seen the ResourceSet.
func hasNoPreviews(seen *observed.Resource) bool {
	if seen.Remote != nil && (!isEmptied(seen.Remote.Asked) || seen.Behind()) {
		// What the hub last read of a remote cluster can be minutes old.
		return false
	}
	set := seen.OnCluster()
	ready := set.Condition("Ready")
	return ready.Status == "" || (isEmptied(set) && ready.Status == "True" && ready.ObservedGeneration == set.Metadata.Generation)
}

func isEmptied(set *observed.Resource) bool {
	return observed.As[struct {
		ResourcesTemplate string `json:"resourcesTemplate"`
	}](set, "spec").ResourcesTemplate == noPreviews
}

// asAsked returns an observed object as Leasehold composed it: itself, or what its wrapper carries to a remote cluster.
func asAsked(seen *observed.Resource) *observed.Resource {
	if seen.Remote != nil {
		return seen.Remote.Asked
	}
	return seen
}
