//go:build conformance

package aws

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/errors"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/standin"
)

const (
	govHubRole = "arn:aws-us-gov:iam::999988887777:role/provider-kubernetes"
	govLeaver  = "arn:aws-us-gov:iam::999988887777:role/leaver"
)

func TestACreatedClusterIsChangedTakenBackAndOutlivedByAStore(t *testing.T) {
	onlyIfFull(t)
	scenario(t)
	c := newCreated(t, "kept", "us-gov-west-1", `version: "1.34", vpc: {cidr: 10.20.0.0/16, zones: [us-gov-west-1a, us-gov-west-1b, us-gov-west-1c]},
		adminARNs: [`+govHubRole+", "+govLeaver+"]")
	c.isTakenBackByANewRecord()
	c.changesInPlace()
	tn := newTenantOn(t, c.Cluster, v1alpha1.TierStandard, "", "isolation: {compute: nodes}, datastores: [{name: db, kind: relational}]").settle()
	c.takesItsTenantsNodesAlong(tn)
	c.leavesItsNetworkForTheStoreOf(tn)
	c.noneRefused()
}

func (c *created) networkIDs() (ids []string) {
	for listing := range networkListings {
		ids = slices.AppendSeq(ids, maps.Keys(c.inEC2(listing)))
	}
	slices.Sort(ids)
	return ids
}

// awaitGone waits until an object is no longer on the hub, and neither is any provider-aws resource that owns selects.
func awaitGone(t *testing.T, o *object, owns func(*object) bool) {
	t.Helper()
	eventually(t, o.GetName()+" is gone", func() error {
		_, err := lab.Hub.Get(t.Context(), o)
		left := lab.Controllers.Find(owns)
		return expect(errors.IsNotFound(err) && len(left) == 0, "getting it gives the error %v, and it has %d resources", err, len(left))
	})
}

func (c *created) isTakenBackByANewRecord() {
	t, network, before, done := c.t, c.networkIDs(), c.status().Creation, len(c.operations())
	patch(t, c.Record, "metadata: {annotations: {"+v1alpha1.AnnotationAllowDeletion+`: "true"}}`)
	must(t, lab.Hub.Client.Delete(t.Context(), c.Record.DeepCopy()))
	awaitGone(t, c.Record, c.owns)
	must(t, lab.Hub.Apply(t.Context(), c.Record))
	c.reach(v1alpha1.ClusterReady).staysAtRest()

	now := c.networkIDs()
	must(t, expect(slices.Equal(network, now), "the network was %v, and is %v", network, now))
	must(t, expect(asJSON(before.VPC) == asJSON(c.status().Creation.VPC), "the record published %s, and now %s", asJSON(before.VPC), asJSON(c.status().Creation.VPC)))
	for _, o := range c.operations()[done:] {
		// The provider cannot find an attachment without the ID that it made up, and attaching a policy again changes nothing.
		again := o.Verb == standin.Create && standin.KindOf(o.Resource.GroupVersionKind()) == standin.RolePolicyAttachment
		must(t, expect(o.Verb == standin.Update || again, "taking the cluster back did this: %s", o))
	}
}

func (c *created) changesInPlace() {
	old := c.onlyNodeGroup()
	c.edit("nodes: {instanceType: m7g.2xlarge, max: 8}, adminARNs: [" + govHubRole + "], publicAccessCIDRs: [203.0.113.7/32], vpc: {nat: perZone}")
	c.reach(v1alpha1.ClusterReady).staysAtRest()
	group := c.onlyNodeGroup()
	must(c.t, expect(group.Text("nodegroupName") != old.Text("nodegroupName"), "the node group is still %s", asJSON(group)))
	c.has("the new nodes", group, "instanceTypes: [m7g.2xlarge], amiType: AL2023_ARM_64_STANDARD, scalingConfig: {maxSize: 8}")
	c.has("the administrators", c.ask("eks:ListAccessEntries", "clusterName: "+c.name), "accessEntries: ["+govHubRole+"]")
	c.has("the cluster", c.cluster(), "resourcesVpcConfig: {endpointPrivateAccess: true, endpointPublicAccess: true, publicAccessCidrs: [203.0.113.7/32]}")
	c.checkRoutes(3)
	c.checkEndpoints()

	c.edit("publicAccessCIDRs: null, nodes: {min: 3}").reach(v1alpha1.ClusterReady).staysAtRest()
	c.has("the cluster", c.cluster(), "resourcesVpcConfig: {endpointPrivateAccess: true, endpointPublicAccess: false}")
	c.has("the nodes", c.onlyNodeGroup(), "scalingConfig: {minSize: 3, desiredSize: 3}")
}

// takesItsTenantsNodesAlong upgrades twice, because EKS refuses the second upgrade while any node group has missed the first.
func (c *created) takesItsTenantsNodesAlong(tn *tenant) {
	for _, version := range []string{"1.35", "1.36"} {
		c.edit(fmt.Sprintf("version: %q", version)).reach(v1alpha1.ClusterReady)
		eventually(c.t, "the tenant's nodes have the cluster's version", func() error {
			groups := decode(c.t, tn.pass()).Status.NodeGroups
			return expect(len(groups) == 1 && groups[0].Version == version, "they are %+v", groups)
		})
		groups := c.nodeGroups()
		must(c.t, expect(len(groups) == 2, "want the shared nodes and the tenant's, got %s", asJSON(groups)))
		for _, group := range groups {
			c.has("a node group", group, fmt.Sprintf("version: %q, nodeRole: %q", version, c.status().Creation.NodeRoleARN))
		}
	}
	must(c.t, noneFailed(tn.settle().operations()))
}

func (c *created) leavesItsNetworkForTheStoreOf(tn *tenant) {
	t, vpc, xr := c.t, c.status().Creation.VPC, tn.xr()
	must(t, lab.Hub.Client.Delete(t.Context(), tn.claim.DeepCopy()))
	awaitGone(t, xr, tn.owns)
	c.tearDown()

	c.has("only the other cluster", c.ask("eks:ListClusters", ""), "clusters: ["+c.Seeded.Name+"]")
	databases, subnets := c.ask("rds:DescribeDBClusters", "").Objects("DBClusters"), c.inEC2("Subnets")
	must(t, expect(len(databases) == 1 && c.inEC2("Vpcs")[vpc.ID] != nil, "want the database and its VPC, got %s and %s", asJSON(databases), asJSON(c.inEC2("Vpcs"))))
	for _, id := range vpc.SubnetIDs {
		must(t, expect(subnets[id] != nil, "the subnet %s is gone", id))
	}
	for _, billed := range []string{"NatGateways", "Addresses", "VpcEndpoints"} {
		must(t, expect(len(c.inEC2(billed)) == 0, "AWS still has %s", asJSON(c.inEC2(billed))))
	}

	// An administrator now deletes the store and its groups, as the status says to.
	for _, member := range databases[0].Objects("DBClusterMembers") {
		c.ask("rds:DeleteDBInstance", "DBInstanceIdentifier: "+member.Text("DBInstanceIdentifier"))
	}
	database := "DBClusterIdentifier: " + databases[0].Text("DBClusterIdentifier")
	c.ask("rds:ModifyDBCluster", database+", DeletionProtection: false")
	c.ask("rds:DeleteDBCluster", database+", SkipFinalSnapshot: true")
	for _, id := range c.status().Creation.StoreSecurityGroupIDs {
		c.ask("ec2:DeleteSecurityGroup", "GroupId: "+id)
	}
	lab.Controllers.Poll(c.owns)
	eventually(t, "the network is gone too", func() error { return expect(c.status().Creation.VPC == nil, "the status is %s", asJSON(c.status())) })
	c.reach(v1alpha1.ClusterDecommissioned).checkOnlyTheLogsAreLeft()
}
