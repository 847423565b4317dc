package admit

import (
	"cmp"
	"strconv"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// createdFacts returns what a tenant can know of a created cluster: what its record publishes, or else what the tenant was last accepted
// against. If it has neither, the facts are placeholders, which only a preview may compose with.
func (c *Cluster) createdFacts(r *Request) (facts model.CreatedFacts, known bool) {
	status, ownVPC := c.State.Creation, c.Spec.Create.VPC != nil
	if status != nil && c.State.EKS.SecurityGroupID != "" && (status.VPC != nil || !ownVPC) {
		return model.CreatedFacts{VPC: status.VPC, SecurityGroupID: c.State.EKS.SecurityGroupID, NodeRoleARN: status.NodeRoleARN, Connection: status.ProviderConfig}, true
	}
	last := r.Status.Accepted
	if last == nil || last.Spec.Cluster != c.Name || last.Cluster.AWS.VPC == nil || (ownVPC && last.Cluster.AWS.VPC.CIDR != c.Spec.Create.VPC.CIDR) {
		return c.Model().PlaceholderFacts(r.Input.NamePrefix), false
	}
	place := last.Cluster.AWS
	return model.CreatedFacts{
		VPC:             &v1alpha1.CreatedVPC{ID: place.VPC.ID, SubnetIDs: place.VPC.SubnetIDs, EndpointCIDRs: place.VPC.EndpointCIDRs},
		SecurityGroupID: place.VPC.NodeSecurityGroupID, NodeRoleARN: place.NodeRoleARN, Connection: last.Cluster.ProviderConfigs.Kubernetes,
	}, true
}

// awaitsCreation reports whether the tenant cannot be composed until the record has published what AWS assigned to its cluster.
func (c *Cluster) awaitsCreation(r *Request) bool {
	if c.Spec.Create == nil || r.Preview {
		return false
	}
	_, known := c.createdFacts(r)
	return !known
}

// VersionToAsk returns the Kubernetes version to ask of a created cluster, and the problem with the record's if EKS could never reach that from here.
// An upgrade waits for the cluster's own nodes to finish the one before it.
func VersionToAsk(c model.Cluster, state observed.State) (string, problem.List) {
	eks := state.Get(c.EKSKey())
	running, asked := observed.AtProvider[aws.EKSClusterObservation](eks).Version, observed.ForProvider[aws.CreatedEKSCluster](eks).Version
	problems := VersionProblems(running, c.Create.Version)
	nodesLag := state.Any(model.NodeKeyPrefix, func(group *observed.Resource) bool {
		return model.MinorsBehind(observed.AtProvider[aws.NodeGroupObservation](group).Version, running) > 0
	})
	switch {
	case len(problems) > 0 && model.MinorsBehind(running, asked) == 1:
		return asked, problems
	case len(problems) > 0, nodesLag:
		return cmp.Or(running, asked), problems
	}
	return c.Create.Version, nil
}

// VersionProblems returns the problem with going from one version of a created cluster to another, if there is one.
func VersionProblems(from, to string) problem.List {
	var found problem.List
	switch steps := model.MinorsBehind(from, to); {
	case steps < 0:
		found.Add("spec.create.version", "%q is older than the cluster's %s, and only a new cluster could run it; set it to %[2]q", to, from)
	case steps > 1:
		minor, _ := strconv.Atoi(strings.TrimPrefix(from, "1.")) // MinorsBehind has read it.
		found.Add("spec.create.version", `%q skips a version, and EKS upgrades from %s one at a time; set it to "1.%d", and wait until the cluster and its nodes have that`, to, from, minor+1)
	}
	return found
}

// isTornDown reports whether a created cluster's teardown has begun.
func (c *Cluster) isTornDown() bool {
	status := c.State.Creation
	return status != nil && (status.Phase == v1alpha1.ClusterTearingDown || status.Phase == v1alpha1.ClusterDecommissioned)
}

// TeardownProblems returns the reasons why a record that is decommissioning may not delete anything yet.
func TeardownProblems(armed bool, tenants []string) problem.List {
	var found problem.List
	if !armed {
		found.Add("spec.create.lifecycle", `"decommissioning" came before the cluster was armed, so nothing is created or deleted; set it to active, and wait for status.creation.armed`)
	}
	if len(tenants) > 0 {
		found.Add("spec.create.lifecycle", `"decommissioning" waits for the tenants on the cluster (%s); off-board them, or set it to active`, problem.FirstFew(tenants, ", "))
	}
	return found
}
