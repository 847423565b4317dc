package model

import (
	"cmp"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

const (
	// VClusterVersion is the version of the chart, and of its control plane's image.
	VClusterVersion = "0.36.1"
	// VClusterRepository is the control plane's image without its registry. The chart's default is the commercial one.
	VClusterRepository = "loft-sh/vcluster-oss"
	// VClusterFluxKubeconfig is the Secret through which Flux reaches a virtual cluster.
	// The admission policy leasehold-tenant-kubeconfig limits what it may hold.
	VClusterFluxKubeconfig = VClusterKubeconfig + "-flux"
	// VClusterDeployer is the ServiceAccount that Flux impersonates inside a virtual cluster.
	VClusterDeployer = ReservedPrefix + "-deployer"
)

// VClusterMirrors returns the cluster's mirrors for vCluster, without any trailing slash. A field is empty if it has no such mirror.
func (c Cluster) VClusterMirrors() v1alpha1.VCluster {
	if c.VCluster == nil {
		return v1alpha1.VCluster{}
	}
	mirrors := *c.VCluster
	mirrors.ChartRepository, mirrors.ImageRegistry = strings.TrimSuffix(mirrors.ChartRepository, "/"), strings.TrimSuffix(mirrors.ImageRegistry, "/")
	return mirrors
}

// VClusterImages returns the exact references of the images that the tenant's virtual cluster runs for itself, if it has
// one. They are its control plane, its Kubernetes, its CoreDNS, and the init container that rewrites a pod's /etc/hosts.
// VClusterVersion decides their tags, so they must change with it.
func (t *Tenant) VClusterImages() []string {
	if !t.InVCluster() {
		return nil
	}
	mirror := t.Cluster.VClusterMirrors().ImageRegistry
	return []string{
		cmp.Or(mirror, "ghcr.io") + "/" + VClusterRepository + ":" + VClusterVersion,
		cmp.Or(mirror, "ghcr.io") + "/loft-sh/kubernetes:v1.36.0",
		cmp.Or(mirror, "docker.io") + "/coredns/coredns:1.14.2",
		cmp.Or(mirror, "mirror.gcr.io") + "/library/alpine:3.20",
	}
}

// HasVirtualApps reports whether Flux applies apps inside the tenant's virtual cluster.
func (t *Tenant) HasVirtualApps() bool { return t.InVCluster() && len(t.Apps) > 0 }

// VirtualSyncName returns the name of the Kustomization that applies an app inside a virtual cluster. No app can have
// that name, because of its dot.
func VirtualSyncName(app v1alpha1.App) string { return app.Name + "." + VClusterRelease }
