//go:build conformance

package aws

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/emulator/wire"
	"leasehold.dev/leasehold/test/standin"
)

const hubRole = "arn:aws:iam::999988887777:role/provider-kubernetes"

func TestTheLifeOfACreatedCluster(t *testing.T) {
	scenario(t)
	c := newCreated(t, "made", "eu-west-1", `version: "1.34", vpc: {cidr: 10.20.0.0/16, zones: [eu-west-1a, eu-west-1b]}, adminARNs: [`+hubRole+`]`)
	c.checkControlPlane()
	c.checkAddonsAndAccess()
	c.checkRoutes(1)
	c.checkEndpoints()
	c.inOrder(standin.Create, "cloudwatchlogs/Group", "ec2/VPC", "ec2/NATGateway", "iam/RolePolicyAttachment", "eks/Cluster", "addon/vpc-cni", "eks/NodeGroup", "addon/coredns")
	c.staysAtRest()

	c.edit(`version: "1.35", addons: {kube-proxy: v1.35.0-eksbuild.2}`).reach(v1alpha1.ClusterReady)
	c.has("the cluster", c.cluster(), `version: "1.35", deletionProtection: true`)
	c.has("the nodes", c.onlyNodeGroup(), `version: "1.35"`)
	c.has("kube-proxy", c.addon("kube-proxy"), "addonVersion: v1.35.0-eksbuild.2")
	c.inOrder(standin.Update, "eks/Cluster", "eks/NodeGroup")

	c.tearDown()
	c.checkOnlyTheLogsAreLeft()
	c.inOrder(standin.Delete, "addon/coredns", "eks/NodeGroup", "addon/vpc-cni", "eks/Cluster", "iam/Role", "ec2/NATGateway", "ec2/Subnet", "ec2/VPC")
	for _, o := range c.operations() {
		want := map[bool]string{true: "made-teardown", false: "made-provision"}[o.Verb == standin.Delete]
		must(t, expect(text(o.Resource, "spec.providerConfigRef.name") == want, "%s should have signed %s", want, o))
	}
	c.noneRefused()
}

func (c *created) cluster() wire.Document {
	return c.ask("eks:DescribeCluster", "name: "+c.name).Objects("cluster")[0]
}

func (c *created) addon(name string) wire.Document {
	return c.ask("eks:DescribeAddon", "clusterName: "+c.name+", addonName: "+name).Objects("addon")[0]
}

func (c *created) nodeGroups() (groups []wire.Document) {
	for _, name := range c.ask("eks:ListNodegroups", "clusterName: "+c.name).Flat() {
		groups = append(groups, c.ask("eks:DescribeNodegroup", "clusterName: "+c.name+", nodegroupName: "+name).Objects("nodegroup")...)
	}
	return groups
}

func (c *created) onlyNodeGroup() wire.Document {
	c.t.Helper()
	groups := c.nodeGroups()
	must(c.t, expect(len(groups) == 1, "want one node group in EKS, got %v", groups))
	return groups[0]
}

func (c *created) checkControlPlane() {
	status, cluster := c.status(), c.cluster()
	subnets := asJSON(status.Creation.VPC.SubnetIDs)
	c.has("the cluster", cluster, fmt.Sprintf(`version: "1.34", deletionProtection: true, accessConfig: {authenticationMode: API}, endpoint: %q,
		resourcesVpcConfig: {endpointPrivateAccess: true, endpointPublicAccess: false, vpcId: %s, subnetIds: %s, clusterSecurityGroupId: %s},
		tags: {%s: %s}`,
		status.Creation.Endpoint, status.Creation.VPC.ID, subnets, status.ClusterSecurityGroupID, v1alpha1.LabelCluster, c.name))
	c.has("its logs", cluster.Objects("logging")[0].Objects("clusterLogging")[0], "enabled: true, types: [api, audit, authenticator, controllerManager, scheduler]")
	c.has("the nodes", c.onlyNodeGroup(), fmt.Sprintf(`version: "1.34", instanceTypes: [m6i.xlarge], scalingConfig: {minSize: 2, desiredSize: 2, maxSize: 6}, subnets: %s, nodeRole: %q`,
		subnets, status.Creation.NodeRoleARN))
	c.has("the nodes' role", c.ask("iam:ListAttachedRolePolicies", "RoleName: "+status.Creation.NodeRoleARN[strings.LastIndex(status.Creation.NodeRoleARN, "/")+1:]),
		"AttachedPolicies: [{PolicyName: AmazonEKSWorkerNodePolicy}, {PolicyName: AmazonEC2ContainerRegistryPullOnly}, {PolicyName: AmazonEKS_CNI_Policy}]")
	issuer := ":oidc-provider/" + strings.TrimPrefix(cluster.Flat()["identity.oidc.issuer"], "https://")
	inIAM := c.rolesAndIssuers()
	must(c.t, expect(len(inIAM) == 4 && strings.HasSuffix(inIAM[3], issuer), "want three roles and the cluster's issuer in IAM, got %v", inIAM))
}

func (c *created) checkAddonsAndAccess() {
	in := "clusterName: " + c.name
	c.has("the add-ons", c.ask("eks:ListAddons", in), "addons: [vpc-cni, kube-proxy, eks-pod-identity-agent, coredns, aws-ebs-csi-driver]")
	c.has("the CNI", c.addon("vpc-cni"), `configurationValues: {enableNetworkPolicy: "true", env: {NETWORK_POLICY_ENFORCING_MODE: strict}}`)
	c.has("the EBS driver's identity", c.ask("eks:ListPodIdentityAssociations", in), "associations: [{namespace: kube-system, serviceAccount: ebs-csi-controller-sa}]")
	c.has("the administrators", c.ask("eks:ListAccessEntries", in), "accessEntries: ["+hubRole+"]")
	c.has("the hub's access", c.ask("eks:ListAssociatedAccessPolicies", in+", principalArn: "+hubRole),
		"associatedAccessPolicies: [{policyArn: 'arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy', accessScope: {type: cluster}}]")
}

// routesFrom returns the routes of the table that a subnet has been given.
func (c *created) routesFrom(subnet string) []wire.Document {
	c.t.Helper()
	tables := c.ask("ec2:DescribeRouteTables", "Filters: [{Name: association.subnet-id, Values: ["+subnet+"]}]").Objects("RouteTables")
	must(c.t, expect(len(tables) == 1, "the subnet %s has %d route tables", subnet, len(tables)))
	return tables[0].Objects("Routes")
}

// checkRoutes follows each private subnet's way out: to S3 and DynamoDB by their endpoints, and to all else by a NAT gateway and then the internet gateway.
func (c *created) checkRoutes(wantGateways int) {
	gateways, endpoints, used := c.inEC2("NatGateways"), c.inEC2("VpcEndpoints"), map[string]bool{}
	for _, subnet := range c.status().Creation.VPC.SubnetIDs {
		var ways []string
		for _, route := range c.routesFrom(subnet) {
			if name := endpoints[route.Text("GatewayId")].Text("ServiceName"); name != "" {
				ways = append(ways, name[strings.LastIndex(name, ".")+1:])
			} else if nat := gateways[route.Text("NatGatewayId")]; nat != nil && slices.ContainsFunc(c.routesFrom(nat.Text("SubnetId")), func(onward wire.Document) bool {
				return onward.Text("DestinationCidrBlock") == "0.0.0.0/0" && strings.HasPrefix(onward.Text("GatewayId"), "igw-")
			}) {
				ways, used[nat.Text("NatGatewayId")] = append(ways, route.Text("DestinationCidrBlock")), true
			}
		}
		slices.Sort(ways)
		must(c.t, expect(slices.Equal(ways, []string{"0.0.0.0/0", "dynamodb", "s3"}), "the subnet %s reaches %v", subnet, ways))
	}
	must(c.t, expect(len(gateways) == wantGateways && len(used) == wantGateways, "want %d NAT gateways, got %d, of which %d have routes", wantGateways, len(gateways), len(used)))
}

// checkEndpoints checks that the VPC can call each service by its endpoint, and that the record publishes every range that an allow-list needs for that.
func (c *created) checkEndpoints() {
	vpc, subnets, groups := c.status().Creation.VPC, c.inEC2("Subnets"), c.inEC2("SecurityGroups")
	ranges, private := map[string]bool{}, []string{}
	for _, endpoint := range c.inEC2("VpcEndpoints") {
		name := endpoint.Text("ServiceName")
		if endpoint.Text("VpcEndpointType") == "Gateway" {
			for _, cidr := range c.ask("ec2:DescribePrefixLists", "Filters: [{Name: prefix-list-name, Values: ["+name+"]}]").Objects("PrefixLists")[0]["Cidrs"].([]any) {
				ranges[cidr.(string)] = true
			}
			continue
		}
		ids, _ := endpoint["SubnetIds"].([]any)
		for _, id := range ids {
			ranges[subnets[id.(string)].Text("CidrBlock")] = true
		}
		admitsVPC := slices.ContainsFunc(endpoint.Objects("Groups"), func(group wire.Document) bool {
			rule := groups[group.Text("GroupId")].Flat()
			return rule["IpPermissions.1.FromPort"] == "443" && rule["IpPermissions.1.IpRanges.1.CidrIp"] == "10.20.0.0/16"
		})
		must(c.t, expect(admitsVPC && len(ids) == len(vpc.SubnetIDs) && endpoint["PrivateDnsEnabled"] == true, "the VPC cannot use %s", asJSON(endpoint)))
		private = append(private, name[strings.LastIndex(name, ".")+1:])
	}
	slices.Sort(private)
	must(c.t, expect(slices.Equal(private, []string{"secretsmanager", "sns", "sqs", "sts"}), "there are interface endpoints for %v", private))
	want := slices.Sorted(maps.Keys(ranges))
	must(c.t, expect(slices.Equal(want, slices.Sorted(slices.Values(vpc.EndpointCIDRs))), "the endpoints have the ranges %v, and the record publishes %v", want, vpc.EndpointCIDRs))
}

// tearDown makes the two changes, and checks that the first deletes nothing.
func (c *created) tearDown() {
	c.t.Helper()
	done := len(c.operations())
	c.edit("deletionPolicy: Delete").reach(v1alpha1.ClusterReady)
	c.has("the armed cluster", c.cluster(), "deletionProtection: false")
	must(c.t, expect(c.status().Creation.Armed, "the record is not armed"))
	for _, o := range c.operations()[done:] {
		must(c.t, expect(o.Verb == standin.Update, "arming did this: %s", o))
	}
	c.edit("lifecycle: decommissioning").reach(v1alpha1.ClusterDecommissioned)
}

// checkLeftInEC2 fails the test unless the account has exactly so many new things of each of the networkListings.
func (c *created) checkLeftInEC2(want map[string]int) {
	c.t.Helper()
	for listing := range networkListings {
		if left := c.inEC2(listing); len(left) != want[listing] {
			c.t.Errorf("Want %d %s to be left, got %.600s", want[listing], listing, asJSON(left))
		}
	}
}

func (c *created) checkOnlyTheLogsAreLeft() {
	c.t.Helper()
	c.checkLeftInEC2(nil)
	c.has("only the other cluster", c.ask("eks:ListClusters", ""), "clusters: ["+c.Seeded.Name+"]")
	c.has("the logs", c.ask("logs:DescribeLogGroups", ""), "logGroups: [{logGroupName: /aws/eks/"+c.name+"/cluster, retentionInDays: 365}]")
	must(c.t, expect(len(c.rolesAndIssuers()) == 0, "IAM still has %v", c.rolesAndIssuers()))
}
