// Package gitops tests a tenant's apps on real Flux and real Argo CD, with claims that real Crossplane composes.
package gitops
