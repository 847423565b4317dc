// Package install holds what an xpkg cannot carry. The YAML files here are
// concatenated into install.yaml.
package install

import "embed"

// EveryCluster is the part that a TenantCluster also delivers to a remote cluster.
//
//go:embed tenant-*.yaml
var EveryCluster embed.FS

// StrictMode holds the network policies that a TenantCluster also delivers to a cluster that it creates.
//
//go:embed optional/network-kube-system.yaml optional/network-flux.yaml optional/network-argocd.yaml
var StrictMode embed.FS
