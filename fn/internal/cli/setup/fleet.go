// Package setup writes what a fleet needs before its first tenant: a Terraform module for each AWS account, and the
// Kubernetes objects that connect the hub's providers to the roles in those modules.
package setup

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// Namespace is where Crossplane runs its providers.
const Namespace = "crossplane-system"

// A Provider is the name of a provider's ServiceAccount and DeploymentRuntimeConfig. Every family of provider-aws shares one.
type Provider string

// The providers that Leasehold uses.
const (
	ProviderAWS        Provider = "provider-aws"
	ProviderKubernetes Provider = "provider-kubernetes"
	ProviderHelm       Provider = "provider-helm"
)

// RoleARN names the role that a provider's pods have on a hub.
func (p Provider) RoleARN(hub model.Cluster) string { return hub.IAMARN("role/" + p.roleName(hub)) }

// roleName includes the hub's name, so that two hubs can share an account.
func (p Provider) roleName(hub model.Cluster) string { return RoleName(hub.Name, string(p)) }

// RoleName joins words into the name of a role or policy. A name that IAM would refuse as too long ends in a hash.
func RoleName(words ...string) string {
	const limit = 64
	words = append([]string{"leasehold"}, words...)
	if name := strings.Join(words, "-"); len(name) <= limit {
		return name
	}
	return naming.Unique(limit, words...)
}

// KubeconfigSecret names the Secret, in Namespace, that says where a spoke's API server is.
func KubeconfigSecret(cluster string) string { return cluster + "-kubeconfig" }

// Findings holds problems or warnings by the name of their TenantCluster.
type Findings map[string]problem.List

func (f Findings) add(c model.Cluster, field, format string, args ...any) {
	list := f[c.Name]
	list.Add(field, format, args...)
	f[c.Name] = list
}

// A Fleet is the TenantClusters of one hub. Print nothing that its methods return while it has Problems.
type Fleet struct {
	Problems, Warnings Findings

	hub         model.Cluster
	clusters    []model.Cluster
	credentials []*credential
}

// A credential is a provider-aws ClusterProviderConfig, and the role that it assumes.
type credential struct {
	config string
	// purpose is the field of providerConfigs that names it.
	purpose string
	// clusters are those that name it. They are all in one account.
	clusters []model.Cluster
}

func (c *credential) roleARN() string { return c.clusters[0].IAMARN("role/" + RoleName(c.config)) }

func (c *credential) field() string { return "spec.providerConfigs." + c.purpose }

// NewFleet finds the credentials of valid records, exactly one of which is local.
func NewFleet(clusters []model.Cluster) *Fleet {
	f := &Fleet{Problems: Findings{}, Warnings: Findings{}, clusters: clusters}
	f.hub = clusters[slices.IndexFunc(clusters, func(c model.Cluster) bool { return c.Local })]
	f.require(f.hub, "the providers' roles", "accountID", "region")
	if f.hub.Identity == v1alpha1.PodIdentity || f.hub.AWS.OIDCIssuer == "" {
		f.require(f.hub, "the providers' roles", "clusterName")
	}
	for _, c := range clusters {
		named := c.ProviderConfigs
		for _, use := range []credential{
			{purpose: "data", config: named.Data}, {purpose: "identity", config: named.Identity}, {purpose: "cluster", config: named.Cluster},
			{purpose: "teardown", config: named.Teardown}, {purpose: "restore", config: named.Restore}, {purpose: "provision", config: named.Provision},
		} {
			if use.config != "" {
				f.addCredential(c, &use)
			}
		}
		f.warnOfAccess(c)
	}
	return f
}

// require reports each of some fields under spec.aws that a record lacks.
func (f *Fleet) require(c model.Cluster, user string, fields ...string) {
	values := map[string]string{"accountID": c.AWS.AccountID, "region": c.AWS.Region, "clusterName": c.AWS.ClusterName}
	for _, name := range fields {
		field := "spec.aws." + name
		if values[name] == "" && !slices.ContainsFunc(f.Problems[c.Name], func(p problem.Problem) bool { return p.Field == field }) {
			f.Problems.add(c, field, "is missing, and %s need it; add it", user)
		}
	}
}

func (f *Fleet) addCredential(c model.Cluster, use *credential) {
	f.require(c, "the credentials' roles", "accountID", "region")
	i := slices.IndexFunc(f.credentials, func(other *credential) bool { return other.config == use.config })
	if i < 0 {
		use.clusters = []model.Cluster{c}
		f.credentials = append(f.credentials, use)
		return
	}
	switch first := f.credentials[i]; {
	case first.purpose != use.purpose:
		f.Problems.add(c, use.field(), "%q is also the %s credential of TenantCluster %s, and one role cannot hold both policies; give this one another name, such as %s-%s",
			use.config, first.purpose, first.clusters[0].Name, c.Name, use.purpose)
	case !sameAccount(first.clusters[0], c):
		f.Problems.add(c, use.field(), "%q also serves TenantCluster %s, which is in another account; give this one another name, such as %s-%s",
			use.config, first.clusters[0].Name, c.Name, use.purpose)
	default:
		first.clusters = append(first.clusters, c)
	}
}

func sameAccount(a, b model.Cluster) bool { return a.IAMARN("") == b.IAMARN("") }

// reaches reports whether the roles of the hub's pods are known in a cluster's account. IAM trusts nothing across partitions.
func (f *Fleet) reaches(c model.Cluster) bool { return c.Partition() == f.hub.Partition() }

func (f *Fleet) warnOfAccess(c model.Cluster) {
	if !f.reaches(c) {
		f.Warnings.add(c, "spec.aws.region", "%q is not in the partition of the hub, %s, and no role can be assumed across partitions, so this cluster gets policies "+
			"and no credentials' roles or ClusterProviderConfigs; write those yourself, or serve it from a hub in its partition", c.AWS.Region, f.hub.Name)
		return
	}
	if c.Create == nil {
		return
	}
	for _, provider := range clients(c) {
		if arn := provider.RoleARN(f.hub); !slices.Contains(c.Create.AdminARNs, arn) {
			f.Warnings.add(c, "spec.create.adminARNs", "lacks %s, which is the role that this output gives %s, so the hub could not sign in; add it", arn, provider)
		}
	}
}

// clients returns the providers that call a cluster's API server.
func clients(c model.Cluster) []Provider {
	var providers []Provider
	if !c.Local {
		providers = append(providers, ProviderKubernetes)
	}
	if c.ProviderConfigs.Helm != "" || c.Create != nil {
		providers = append(providers, ProviderHelm)
	}
	return providers
}

// providers returns those that the hub runs.
func (f *Fleet) providers() []Provider {
	providers := []Provider{ProviderAWS}
	for _, c := range f.clusters {
		providers = append(providers, clients(c)...)
	}
	slices.Sort(providers)
	return slices.Compact(providers)
}

// isRegisteredSpoke reports whether the hub's way into a cluster is made here. The record of a created cluster composes its own.
func (f *Fleet) isRegisteredSpoke(c model.Cluster) bool {
	return !c.Local && c.Create == nil && f.reaches(c)
}
