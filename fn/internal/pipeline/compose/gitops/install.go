package gitops

import (
	"fmt"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const fluxCharts = "oci://ghcr.io/controlplaneio-fluxcd/charts"

type toggle struct {
	Enabled bool `json:"enabled"`
}

type fluxOperatorValues struct {
	Multitenancy struct {
		Enabled               bool   `json:"enabled"`
		DefaultServiceAccount string `json:"defaultServiceAccount"`
	} `json:"multitenancy"`
	Web toggle `json:"web"`
}

type fluxInstanceValues struct {
	Instance struct {
		Distribution struct {
			Version  string `json:"version"`
			Registry string `json:"registry"`
			Artifact string `json:"artifact"`
		} `json:"distribution"`
		Cluster struct {
			Type          string `json:"type"`
			Multitenant   bool   `json:"multitenant"`
			NetworkPolicy bool   `json:"networkPolicy"`
		} `json:"cluster"`
	} `json:"instance"`
	Healthcheck toggle `json:"healthcheck"`
}

type argoCDValues struct {
	Dex toggle `json:"dex"`
}

// Install composes the Helm releases of a cluster's engine, if its record asks for that. None is ever uninstalled, because that would delete the tenants' apps.
func Install(f *resource.Factory, c model.Cluster) []resource.Resource {
	if c.GitOps == nil || !c.GitOps.Install {
		return nil
	}
	release := func(name string, chart resource.Chart, values any) resource.Resource {
		how := resource.Management{Credential: c.ProviderConfigs.Helm, Policies: resource.Retain}
		r := f.Release("engine/"+c.GitOps.Namespace+"/"+name, how, name, resource.Release{Chart: chart, Namespace: c.GitOps.Namespace, WaitTimeout: "10m", Values: values})
		r.Remedy = fmt.Sprintf("provider-helm gives up after %d attempts; once the cause is gone, `kubectl -n %s delete releases.helm.m.crossplane.io %s` makes it try again, and uninstalls nothing",
			resource.HelmAttempts, f.Namespace, f.Owner.ObjectName(r.Key))
		return r
	}
	if c.GitOps.Engine == v1alpha1.ArgoCD {
		// With this name, the controller's ServiceAccount is argocd-application-controller, which admission knows.
		return []resource.Resource{release("argocd", resource.Chart{Repository: "https://argoproj.github.io/argo-helm", Name: "argo-cd", Version: model.ArgoCDChart}, &argoCDValues{})}
	}
	// A ResourceSet or Kustomization that names no ServiceAccount gets the rights of "default", which has none.
	var operatorValues fluxOperatorValues
	operatorValues.Multitenancy.Enabled, operatorValues.Multitenancy.DefaultServiceAccount = true, "default"
	operator := release("flux-operator", resource.Chart{Repository: fluxCharts, Name: "flux-operator", Version: model.FluxOperatorVersion}, &operatorValues)

	// The health check keeps the release from being ready before the controllers are. Flux's own network policies stay off, since they let out everything.
	values := fluxInstanceValues{Healthcheck: toggle{Enabled: true}}
	source, cluster := &values.Instance.Distribution, &values.Instance.Cluster
	source.Version, source.Registry = model.FluxVersion, "ghcr.io/fluxcd"
	source.Artifact = "oci://ghcr.io/controlplaneio-fluxcd/flux-operator-manifests:v" + model.FluxOperatorVersion
	cluster.Type, cluster.Multitenant = "aws", true
	return []resource.Resource{operator, release("flux", resource.Chart{Repository: fluxCharts, Name: "flux-instance", Version: model.FluxOperatorVersion}, &values).After(operator.Key)}
}
