package cluster

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/eks"
)

// The CRDs of provider-kubernetes and provider-helm that Leasehold uses.
const (
	ObjectCRD  = "objects.kubernetes.m.crossplane.io"
	ReleaseCRD = "releases.helm.m.crossplane.io"
)

// The provider-aws kinds that the identity and cluster credentials manage. The data credential's come from datastore.Kinds.
var (
	identityKinds = []aws.Parameters{aws.Role{}, aws.RolePolicy{}, aws.RolePolicyAttachment{}, aws.PodIdentityAssociation{}}
	clusterKinds  = []aws.Parameters{
		aws.NodeGroup{}, aws.AccessEntry{}, aws.EKSCluster{}, aws.OpenIDConnectProvider{},
		// Tools and developers have roles too.
		aws.Role{}, aws.RolePolicyAttachment{}, aws.PodIdentityAssociation{},
	}
)

// AWSKinds lists every provider-aws kind that Leasehold composes, sorted by service and then by CRD.
func AWSKinds() []aws.Kind {
	var kinds []aws.Kind
	for _, parameters := range slices.Concat(datastore.Emitted(), identityKinds, clusterKinds, eks.Kinds) {
		kinds = append(kinds, parameters.Kind())
	}
	slices.SortFunc(kinds, func(a, b aws.Kind) int {
		return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.CRD(), b.CRD()))
	})
	return slices.Compact(kinds)
}

// CRDs lists the CRDs that a record's settings may need on the cluster where Crossplane runs. Composing a
// kind that has no CRD stops the composite from reconciling, even after a revert.
func CRDs(spec *v1alpha1.TenantClusterSpec) []string {
	var crds []string
	add := func(wanted bool, names ...string) {
		if wanted {
			crds = append(crds, names...)
		}
	}
	addAWS := func(credential string, kinds ...aws.Parameters) {
		for _, kind := range kinds {
			add(credential != "", kind.Kind().CRD())
		}
	}
	// Managed resources stay on Crossplane's cluster, wherever the tenant runs.
	addAWS(spec.ProviderConfigs.Data, datastore.Emitted()...)
	addAWS(spec.ProviderConfigs.Identity, identityKinds...)
	addAWS(spec.ProviderConfigs.Cluster, clusterKinds...)
	addAWS(spec.ProviderConfigs.Provision, eks.Kinds...)
	add(spec.ProviderConfigs.Helm != "" || spec.Create != nil, ReleaseCRD)
	add(!spec.Local, ObjectCRD)
	add(spec.Local && spec.CNI == v1alpha1.CNICilium, "ciliumnetworkpolicies.cilium.io")
	if engine := spec.GitOps; engine != nil && spec.Local {
		add(engine.Engine == v1alpha1.Flux, "gitrepositories.source.toolkit.fluxcd.io", "kustomizations.kustomize.toolkit.fluxcd.io",
			model.HelmReleaseCRD, model.SealedSecretCRD)
		add(engine.Engine == v1alpha1.ArgoCD, "applications.argoproj.io", "appprojects.argoproj.io")
		add(engine.PullRequests != nil, model.PreviewCRDs[engine.Engine]...)
	}
	slices.Sort(crds)
	return slices.Compact(crds)
}

// TooOld reports whether an installed CRD lacks a field that Leasehold sets. That stops a composite as a missing CRD does, so it counts as one.
func TooOld(crd *observed.Resource) bool {
	if crd.Metadata.Name != model.HelmReleaseCRD {
		return false
	}
	versions := observed.As[struct {
		Versions []map[string]any `json:"versions"`
	}](crd, "spec").Versions
	return len(versions) > 0 && !slices.ContainsFunc(versions, func(version map[string]any) bool {
		// This is the newest of those fields. It came with helm-controller 1.6.
		_, has, _ := unstructured.NestedFieldNoCopy(version,
			"schema", "openAPIV3Schema", "properties", "spec", "properties", "upgrade", "properties", "chartNameChangeStrategy")
		return has
	})
}

// Essential returns the CRDs without which the whole record is refused. The others are needed only by some
// tenants: admit checks for Sealed Secrets, helm-controller and previews, and AwaitCRDs holds back the resources of provider-aws.
func Essential(crds []string) []string {
	optional := slices.Concat([]string{model.HelmReleaseCRD, model.SealedSecretCRD}, model.PreviewCRDs[v1alpha1.Flux], model.PreviewCRDs[v1alpha1.ArgoCD])
	for _, kind := range AWSKinds() {
		optional = append(optional, kind.CRD())
	}
	return slices.DeleteFunc(slices.Clone(crds), func(crd string) bool { return slices.Contains(optional, crd) })
}

// AwaitCRDs holds back each provider-aws resource whose CRD is missing. A store then waits
// as a whole, so that a bucket is never created without its policy.
func AwaitCRDs(missing []string, groups ...[]resource.Resource) {
	if len(missing) == 0 {
		return
	}
	for _, group := range groups {
		lacking := map[string]string{}
		for _, r := range group {
			if crd := crdOf(r); slices.Contains(missing, crd) {
				lacking[wholeOf(r.Key)] = crd
			}
		}
		for i := range group {
			if crd := lacking[wholeOf(group[i].Key)]; crd != "" {
				group[i].HeldFor = "the platform team to install the CRD " + crd + " where Crossplane runs"
			}
		}
	}
}

// crdOf returns the name of a provider-aws resource's CRD, or nothing for any other resource.
func crdOf(r resource.Resource) string {
	if managed, ok := r.Object.(*resource.Managed); ok {
		if parameters, isAWS := managed.Spec.ForProvider.(aws.Parameters); isAWS {
			return parameters.Kind().CRD()
		}
	}
	return ""
}

// wholeOf returns the part of a key that one store's resources share. Any other key is a whole by itself.
func wholeOf(key string) string {
	if rest, isStore := strings.CutPrefix(key, model.StoreKeyPrefix); isStore {
		id, _, _ := strings.Cut(rest, "/")
		return model.StoreKey(id, "")
	}
	return key
}
