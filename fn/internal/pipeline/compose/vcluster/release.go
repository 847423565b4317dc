// Package vcluster composes a virtual cluster inside a tenant's namespace. The namespace's quota and policies still apply to it.
package vcluster

import (
	"cmp"
	"reflect"
	"slices"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const chartRepository = "https://charts.loft.sh"

// paused holds the management policies under which the provider neither installs nor upgrades a release, and still uninstalls it.
var paused = []string{"Observe", "Delete"}

// Compose returns the Helm release, if the tenant has a virtual cluster.
func Compose(t *model.Tenant, f *resource.Factory) ([]resource.Resource, error) {
	if !t.InVCluster() {
		return nil, nil
	}
	v, err := valuesOf(t, f.Observed.Get(model.KeyVCluster))
	if err != nil {
		return nil, err
	}
	mirrors := t.Cluster.VClusterMirrors()
	source := resource.Chart{Name: "vcluster", Repository: cmp.Or(mirrors.ChartRepository, chartRepository), Version: model.VClusterVersion}
	source.PullSecretRef.Name = mirrors.ChartSecretName

	how, held := resource.Disposable(t.Cluster.ProviderConfigs.Helm), whyNoPodStarts(t, f.Observed)
	if held != "" {
		// An upgrade would stop the control plane, and the provider would use up its attempts on a pod that cannot start.
		// No withdrawal of access waits for this, because the host and IAM enforce them all.
		how.Policies = paused
	}
	r := f.Release(model.KeyVCluster, how, model.VClusterRelease, resource.Release{Chart: source, Namespace: t.Namespace, Values: v})
	// A release that was paused before its first install has not failed.
	r.HeldFor, r.MayBeAbsent = held, held != ""
	if t.OwnsNodes() {
		r = r.After(t.Cluster.NodeGroupKey())
	}
	return []resource.Resource{r.After(model.Guards...)}, nil
}

// whyNoPodStarts returns what a new pod of the tenant would have to wait for. It is empty if a pod can start.
func whyNoPodStarts(t *model.Tenant, state observed.State) string {
	quota := state.Get(model.KeyQuota)
	if quota.Remote != nil {
		quota = quota.Remote.Actual
	}
	hard := observed.As[struct {
		Pods string `json:"pods"`
	}](quota, "spec", "hard")
	switch {
	case !t.Active():
		return "the tenant to be active, since its quota admits no pod"
	case !t.Preview && hard.Pods == "0":
		return "its quota to admit pods again"
	}
	return ""
}

// HoldApps holds back the resources that need the virtual cluster until it has written Flux's kubeconfig. A release
// that is Ready may still be running the values from before the tenant had apps.
func HoldApps(state observed.State, apps []resource.Resource) []resource.Resource {
	seen := state.Get(model.KeyVCluster)
	if !seen.Behind() && seen.May("Update") && len(observed.As[exportKubeConfig](seen, "spec", "forProvider", "values", "exportKubeConfig").AdditionalSecrets) > 0 {
		return apps
	}
	for i := range apps {
		if slices.Contains(apps[i].Needs, model.KeyVCluster) {
			apps[i].HeldFor = "the virtual cluster to restart with a kubeconfig for Flux, which it does once the tenant is active"
		}
	}
	return apps
}

// Restarts reports whether going from one composed Release to another restarts the control plane, as any change of values does.
func Restarts(before, after any) bool {
	was, existed := before.(*resource.Managed)
	is, exists := after.(*resource.Managed)
	return existed && exists && !reflect.DeepEqual(was.Spec.ForProvider.(*resource.Release).Values, is.Spec.ForProvider.(*resource.Release).Values)
}
