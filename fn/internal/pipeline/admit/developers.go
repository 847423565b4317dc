package admit

import (
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// TeamClusters returns the clusters that a Team's principals are let into: those that could host its tenants, and
// the hub, which holds its claims. A hub that hosts none of them is left out if its record names no EKS cluster.
func TeamClusters(t *Team, p *Platform) ([]model.Cluster, problem.List) {
	var hosts, hubs []model.Cluster
	var found problem.List
	for _, c := range p.Clusters {
		m := c.Model()
		hosting := couldHost(t, c) && !p.hubIsLowerThan(c.Spec) && !c.isTornDown()
		manageable := m.ProviderConfigs.Cluster != "" && m.AWS.AccountID != "" && m.AWS.Region != "" && m.AWS.ClusterName != ""
		wanted := hosting || (c.Spec.Local && manageable)
		if !wanted || len(m.Principals(t.Spec.Developers.PrincipalARNs)) == 0 {
			continue
		}
		switch {
		case len(c.Problems) > 0:
			found.Add("spec.developers.principalARNs", "cannot be let into TenantCluster %s, which is invalid; fix that record", c.Name)
		case !manageable:
			found.Add("spec.developers.principalARNs", "need spec.providerConfigs.cluster and spec.aws's accountID, region and clusterName on TenantCluster %s; "+
				"set them there, or leave it out of spec.clusters", c.Name)
		case hosting:
			hosts = append(hosts, m)
		default:
			hubs = append(hubs, m)
		}
	}
	// The hub comes last, so that a role in an account that also has a host keeps that host's credential and tags.
	return append(hosts, hubs...), found.Sorted()
}

// ClaimReaders returns the principals of a Team that are let into a hub which hosts none of its tenants.
func ClaimReaders(t *Team, p *Platform) []string {
	if t == nil {
		return nil
	}
	clusters, _ := TeamClusters(t, p)
	for _, c := range p.Clusters {
		if c.Spec.Local && !couldHost(t, c) && slices.ContainsFunc(clusters, func(m model.Cluster) bool { return m.Name == c.Name }) {
			return c.Model().Principals(t.Spec.Developers.PrincipalARNs)
		}
	}
	return nil
}

// couldHost reports whether any tenant of a Team could be placed on a cluster.
func couldHost(t *Team, c *Cluster) bool {
	to := c.Spec.DedicatedTo
	return t.MayUse(c) && slices.Contains(c.Spec.Roles, v1alpha1.RoleWorkloads) &&
		(to == nil || to.Team == t.Name || slices.Contains(t.Spec.ComplianceTiers, to.ComplianceTier))
}
