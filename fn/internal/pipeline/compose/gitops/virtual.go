package gitops

import (
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/identity"
)

// A virtualSyncSpec is the spec of a Kustomization that applies to another cluster than its own.
type virtualSyncSpec struct {
	kustomizationSpec `json:",inline"`
	KubeConfig        struct {
		SecretRef secretKey `json:"secretRef"`
	} `json:"kubeConfig"`
}

type secretKey struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}

// intoVirtualCluster makes Flux's resources apply the apps inside the tenant's virtual cluster, if it has one.
// The sources stay as they are, and Git loses its rights on the host.
func intoVirtualCluster(t *model.Tenant, resources []resource.Resource) []resource.Resource {
	if !t.InVCluster() {
		return resources
	}
	for _, app := range t.Apps {
		i := slices.IndexFunc(resources, func(r resource.Resource) bool { return r.Key == appKey(app, "sync") })
		resources[i] = virtualSync(t, app, resources[i])
	}
	rights := deployerOf(t)
	onHost := func(key string) bool {
		return slices.ContainsFunc(rights, func(r resource.Resource) bool { return r.Key == key })
	}
	for i := range resources {
		resources[i].Needs = slices.DeleteFunc(slices.Clone(resources[i].Needs), onHost)
	}
	return slices.DeleteFunc(resources, func(r resource.Resource) bool { return onHost(r.Key) })
}

// virtualSync returns the Kustomization that takes the place of one that applies on the host. It has another key and
// name, so that its inventory never lists what is on the host, and the labels that Flux adds tell the two copies apart.
func virtualSync(t *model.Tenant, app v1alpha1.App, r resource.Resource) resource.Resource {
	onHost := r.Object.(*resource.Custom[kustomizationSpec])
	spec := virtualSyncSpec{kustomizationSpec: onHost.Spec}
	spec.KubeConfig.SecretRef = secretKey{Name: model.VClusterFluxKubeconfig, Key: "config"}
	// Flux impersonates this inside. Without it, the controller's --default-service-account would decide what Git may do.
	spec.ServiceAccountName = model.VClusterDeployer
	spec.TargetNamespace = identity.VirtualNamespace
	if app.KeepNamespaces {
		spec.TargetNamespace = ""
	}
	r.Key = appKey(app, "virtual-sync")
	r.Object = &resource.Custom[virtualSyncSpec]{TypeMeta: onHost.TypeMeta, Metadata: t.Meta(model.VirtualSyncName(app)), Spec: spec}
	return r.After(model.KeyVCluster)
}
