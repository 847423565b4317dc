package bootstrap

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

const clusterTag = "aws:ResourceTag/" + v1alpha1.LabelCluster

var (
	// readClusters lists what the provider reads to observe a cluster and its network. None of it shows a log event or a Kubernetes object.
	readClusters = []string{"ec2:Describe*", "eks:Describe*", "eks:List*", "logs:DescribeLogGroups", "logs:ListTagsForResource"}
	// createInVPC lists the actions that AWS checks against both the new resource and the VPC or subnet that it is put in.
	createInVPC = []string{"ec2:CreateNatGateway", "ec2:CreateRouteTable", "ec2:CreateSecurityGroup", "ec2:CreateSubnet", "ec2:CreateVpcEndpoint"}
)

// ofACluster returns the condition that a resource has a created cluster's tag.
func ofACluster() iam.Condition { return iam.When("Null", clusterTag, "false") }

// taggedAsACluster returns the condition that a request sets that tag.
func taggedAsACluster() iam.Condition {
	return iam.When("Null", "aws:RequestTag/"+v1alpha1.LabelCluster, "false")
}

// created holds the ARNs of the clusters that records create. They go by name as well as by tag, because outside EC2 the right
// to tag what one creates is also the right to tag what exists.
type created struct{ clusters, parts, logGroups []string }

func (s Scope) created(c model.Cluster) created {
	// Another account cannot grant these actions on its resources, so leaving the account out only saves room.
	arn := func(service, resource string) string {
		return "arn:" + c.Partition() + ":" + service + ":" + c.AWS.Region + ":*:" + resource
	}
	var arns created
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append([]string{c.AWS.ClusterName}, s.Created...)))) {
		arns.clusters = append(arns.clusters, arn("eks", "cluster/"+name))
		for _, part := range []string{"access-entry", "addon", "nodegroup", "podidentityassociation"} {
			arns.parts = append(arns.parts, arn("eks", part+"/"+name+"/*"))
		}
		// Some actions are checked against this ARN with :* at its end, and some without.
		arns.logGroups = append(arns.logGroups, arn("logs", "log-group:/aws/eks/"+name+"/cluster*"))
	}
	return arns
}

// provision returns the policy that creates and updates clusters. It deletes only node groups and access, which an update replaces.
func provision(c model.Cluster, scope Scope) iam.Policy {
	return iam.NewPolicy(slices.Concat(
		[]iam.Statement{allow("Read", readClusters, "*")},
		provisionNetwork(c), provisionRoles(c), provisionEKS(scope.created(c)),
		[]iam.Statement{
			denyWhen(iam.When("Null", tenantTag, "false"), "NothingOfATenants", "eks:Delete*", "eks:Tag*", "eks:U*"),
			// A role's trust policy alone admits a caller of the same account, and this credential writes trust policies.
			deny("NoOtherRole", []string{"sts:AssumeRole"}),
			noDataServices(),
		})...)
}

func provisionNetwork(c model.Cluster) []iam.Statement {
	every := func(resourceType string) string { return "arn:" + c.Partition() + ":ec2:*:*:" + resourceType + "/*" }
	return []iam.Statement{
		// These are apart so that a request's tag never answers for the existing VPC or subnet that something is put in.
		allowWhen(taggedAsACluster(), "NewVPC", []string{"ec2:AllocateAddress", "ec2:CreateInternetGateway", "ec2:CreateVpc"}, "*"),
		allowWhen(taggedAsACluster(), "NewSubnets", []string{"ec2:CreateSubnet"}, every("subnet")),
		allowWhen(taggedAsACluster(), "NewInVPC", createInVPC, every("natgateway"), every("route-table"), every("security-group"), every("vpc-endpoint")),
		allowWhen(iam.When("Null", "ec2:CreateAction", "false"), "TagWhatIsNew", []string{"ec2:CreateTags"}, "*"),
		allowWhen(ofACluster(), "OwnNetwork", append([]string{
			"ec2:AssociateRouteTable", "ec2:AttachInternetGateway", "ec2:AuthorizeSecurityGroupIngress", "ec2:CreateRoute", "ec2:CreateTags", "ec2:DeleteTags",
			"ec2:ModifySecurityGroupRules", "ec2:ModifySubnetAttribute", "ec2:ModifyVpcAttribute", "ec2:ModifyVpcEndpoint", "ec2:ReplaceRoute*", "ec2:RevokeSecurityGroupEgress",
		}, createInVPC...), "*"),
		// A rule is tagged after it is created. Adding or changing one is checked against its security group as well.
		allow("NewRules", []string{"ec2:AuthorizeSecurityGroupIngress", "ec2:CreateTags"}, every("security-group-rule")),
		defaultGroupOfEndpoints(c, "ec2:CreateVpcEndpoint", "ec2:ModifyVpcEndpoint"),
		allowWhen(iam.When("Bool", "aws:ViaAWSService", "true"), "PrivateDNS", []string{"route53:AssociateVPCWithHostedZone"}, "*"),
	}
}

// defaultGroupOfEndpoints returns the statement that lets an endpoint have its VPC's default security group, which has no tags.
// The actions are checked against the endpoint as well, and do not change the group.
func defaultGroupOfEndpoints(c model.Cluster, actions ...string) iam.Statement {
	return allow("DefaultGroup", actions, c.ARN("ec2", "security-group/*"))
}

func provisionRoles(c model.Cluster) []iam.Statement {
	var policies []string
	for _, path := range slices.Concat(model.ControlPlanePolicies, model.NodePolicies, model.VolumePolicies) {
		policies = append(policies, c.AWSPolicyARN(path))
	}
	return []iam.Statement{
		allow("ReadRoles", []string{"iam:GetRole*", "iam:List*Role*"}, c.IAMARN("role/*")),
		allow("OwnRoles", []string{"iam:CreateRole", "iam:TagRole", "iam:UntagRole", "iam:UpdateAssumeRolePolicy", "iam:UpdateRole"}, clusterRoles(c)),
		allowWhen(iam.When("ArnEquals", "iam:PolicyARN", policies...), "OnlyThesePolicies", []string{"iam:AttachRolePolicy"}, clusterRoles(c)),
		allowWhen(iam.When("StringEquals", "iam:PassedToService", "eks.amazonaws.com", "pods.eks.amazonaws.com"), "PassToEKS", []string{"iam:PassRole"}, clusterRoles(c)),
		allow("ServiceLinkedRoles", []string{"iam:CreateServiceLinkedRole"}, c.IAMARN("role/aws-service-role/eks*.amazonaws.com/*")),
		// IAM has checked the creation of a provider, and its first tags, against an ARN that ends at the issuer's host.
		allow("Issuers", []string{"iam:Add*OpenID*", "iam:CreateOpenID*", "iam:GetOpenID*", "iam:TagOpenID*", "iam:U*OpenID*"},
			eksIssuers(c), strings.TrimSuffix(eksIssuers(c), "/*")),
	}
}

func provisionEKS(own created) []iam.Statement {
	// Creating a cluster takes no resource. It must be tagged, though, and only those that are named may be.
	newCluster := taggedAsACluster()
	newCluster["Bool"] = iam.Keys{"eks:bootstrapClusterCreatorAdminPermissions": {"false"}}
	return []iam.Statement{
		allowWhen(newCluster, "NewClusters", []string{"eks:CreateCluster"}, "*"),
		allowWhen(ofACluster(), "OwnClusters",
			[]string{"eks:CreateAccessEntry", "eks:CreateNodegroup", "eks:CreatePod*", "eks:UpdateCluster*"}, own.clusters...),
		allow("ByName", []string{
			// An add-on that has a role is checked against its new association too, which has no tags.
			"eks:CreateAddon",
			"eks:AssociateAccessPolicy", "eks:DeleteAccessEntry", "eks:DeleteNodegroup", "eks:DisassociateAccessPolicy", "eks:TagResource", "eks:UntagResource",
			"eks:UpdateA*", "eks:UpdateNodegroup*", "eks:UpdatePod*",
			"logs:CreateLogGroup", "logs:PutRetentionPolicy", "logs:TagResource", "logs:UntagResource",
		}, slices.Concat(own.clusters, own.parts, own.logGroups)...),
	}
}

// teardownClusters returns the policy that the teardown role has beside its own, where a record creates a cluster.
// It cannot turn deletion protection off, so it deletes only a cluster that provision has armed.
func teardownClusters(c model.Cluster, scope Scope) iam.Policy {
	own := scope.created(c)
	return iam.NewPolicy(
		allow("Read", readClusters, "*"),
		allow("ReadIAM", append([]string{"iam:GetOpenIDConnectProvider"}, readRoles...), c.IAMARN("role/*"), eksIssuers(c)),
		allowWhen(ofACluster(), "DeleteNetworks", []string{
			"ec2:DeleteInternetGateway", "ec2:DeleteNatGateway", "ec2:DeleteRoute", "ec2:DeleteRouteTable", "ec2:DeleteSecurityGroup", "ec2:DeleteSubnet", "ec2:DeleteVpc",
			deleteEndpoints, "ec2:DetachInternetGateway", "ec2:DisassociateAddress", "ec2:DisassociateRouteTable", "ec2:ModifyVpcEndpoint", "ec2:ReleaseAddress",
			"ec2:RevokeSecurityGroupIngress",
		}, "*"),
		defaultGroupOfEndpoints(c, "ec2:ModifyVpcEndpoint"),
		allowWhen(ofACluster(), "DeleteClusters", []string{"eks:DeleteCluster"}, own.clusters...),
		allow("DeleteParts",
			[]string{"eks:DeleteAccessEntry", "eks:DeleteAddon", "eks:DeleteNodegroup", "eks:DeletePodIdentityAssociation", "eks:DisassociateAccessPolicy"}, own.parts...),
		allowWhen(ofACluster(), "DeleteRolesAndIssuers", []string{"iam:DeleteOpenIDConnectProvider", "iam:DeleteRole", "iam:DetachRolePolicy"}, clusterRoles(c), eksIssuers(c)),
	)
}

func clusterRoles(c model.Cluster) string { return c.IAMARN("role" + model.ClusterRolePath + "*") }

// eksIssuers returns the pattern for the OIDC providers of the region's EKS clusters.
func eksIssuers(c model.Cluster) string {
	return c.IAMARN("oidc-provider/" + c.Host("oidc.eks") + "/*")
}
