package scenarios

import (
	"strings"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/bootstrap"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/test/iamsim"
)

const (
	hasClusterTag  = "aws:ResourceTag/" + v1alpha1.LabelCluster
	setsClusterTag = "aws:RequestTag/" + v1alpha1.LabelCluster
	inIAM          = "arn:aws:iam::" + account + ":"
	createdRole    = inIAM + "role" + model.ClusterRolePath + "dev-nodes"
	createdIssuer  = inIAM + "oidc-provider/oidc.eks.us-east-1.amazonaws.com/id/1"
)

// policiesToCreate returns the policies for a record that creates the EKS cluster of a name, beside other records that create others.
func policiesToCreate(t *testing.T, region, name string, others ...string) bootstrap.Policies {
	t.Helper()
	c := admit.ReadCluster(cluster("dev", "aws: {region: "+region+", clusterName: "+name+"}")).Model()
	c.Create = &v1alpha1.ClusterCreation{}
	policies, problems := bootstrap.For(c, bootstrap.Scope{NamePrefix: "lh", Created: others})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return policies
}

func roleWith(policies ...iam.Policy) iamsim.Request {
	r := iamsim.Request{Principal: inIAM + "role/credential"}
	for _, policy := range policies {
		r.Identity = append(r.Identity, iam.Document(policy.Statement...))
	}
	return r
}

// networkRights gives the actions that provision and teardown each take on a type of EC2 resource.
var networkRights = []struct{ resource, change, destroy string }{
	{"vpc", "ModifyVpcAttribute AttachInternetGateway CreateSubnet CreateRouteTable CreateSecurityGroup", "DeleteVpc DetachInternetGateway"},
	{"subnet", "ModifySubnetAttribute CreateNatGateway AssociateRouteTable ModifyVpcEndpoint", "DeleteSubnet"},
	{"internet-gateway", "AttachInternetGateway", "DeleteInternetGateway DetachInternetGateway"},
	{"route-table", "CreateRoute ReplaceRoute AssociateRouteTable ModifyVpcEndpoint", "DeleteRoute DeleteRouteTable DisassociateRouteTable"},
	{"elastic-ip", "CreateNatGateway", "ReleaseAddress"},
	{"natgateway", "", "DeleteNatGateway"},
	{"security-group", "AuthorizeSecurityGroupIngress RevokeSecurityGroupEgress", "DeleteSecurityGroup RevokeSecurityGroupIngress"},
	{"vpc-endpoint", "ModifyVpcEndpoint", "DeleteVpcEndpoints"},
}

func inEC2(names string) string {
	return strings.ReplaceAll(" "+strings.TrimSpace(names), " ", " ec2:")
}

func TestOnlyACreatedNetworkIsChangedAndOnlyTeardownDeletesIt(t *testing.T) {
	p := policiesToCreate(t, "us-east-1", "dev")
	provision, teardown, s := roleWith(*p.Provision), roleWith(p.Teardown, *p.TeardownClusters), &simulation{}
	for _, c := range networkRights {
		arn, change, destroy := arnOf("ec2", c.resource+"/1"), inEC2(c.change+" CreateTags DeleteTags"), inEC2(c.destroy)
		s.expect(iamsim.Allowed, with(provision, hasClusterTag, "dev"), arn, change)
		s.expect(iamsim.Denied, with(provision, setsClusterTag, "dev"), arn, change)
		s.expect(iamsim.Denied, with(provision, hasClusterTag, "dev"), arn, destroy)
		s.expect(iamsim.Allowed, with(teardown, hasClusterTag, "dev"), arn, destroy)
		s.expect(iamsim.Denied, with(teardown, setsClusterTag, "dev"), arn, destroy+" ec2:CreateTags")
	}
	for resource, action := range map[string]string{
		"vpc": "CreateVpc", "subnet": "CreateSubnet", "internet-gateway": "CreateInternetGateway", "route-table": "CreateRouteTable",
		"elastic-ip": "AllocateAddress", "natgateway": "CreateNatGateway", "security-group": "CreateSecurityGroup", "vpc-endpoint": "CreateVpcEndpoint",
	} {
		arn := arnOf("ec2", resource+"/new")
		s.expect(iamsim.Allowed, with(provision, setsClusterTag, "dev", "ec2:CreateAction", action), arn, inEC2(action+" CreateTags"))
		s.expect(iamsim.Denied, provision, arn, inEC2(action))
	}
	s.expect(iamsim.Denied, with(provision, setsClusterTag, "dev"), arnOf("ec2", "vpc/1"), "ec2:CreateVpcEndpoint")
	s.run(t)
}

func TestOnlyAClusterThatARecordCreatesIsChangedOrEntered(t *testing.T) {
	p := policiesToCreate(t, "us-east-1", "dev", "stage")
	provision, teardown, s := roleWith(*p.Provision), roleWith(p.Teardown, *p.TeardownClusters), &simulation{}
	const change = "eks:UpdateClusterVersion eks:UpdateClusterConfig eks:CreateAccessEntry eks:CreateNodegroup eks:CreatePodIdentityAssociation"
	// The other credentials can tag any cluster, so the tag alone must give nothing.
	for name, want := range map[string]iamsim.Decision{"dev": iamsim.Allowed, "stage": iamsim.Allowed, "dev-2": iamsim.Denied} {
		provision, teardown := with(provision, hasClusterTag, name, setsClusterTag, name), with(teardown, hasClusterTag, name)
		entry, nodes := arnOf("eks", "access-entry/"+name+"/role/"+account+"/admin/1"), arnOf("eks", "nodegroup/"+name+"/dev/1")
		s.expect(want, provision, arnOf("eks", "cluster/"+name), change+" eks:CreateAddon eks:TagResource")
		s.expect(want, provision, arnOf("eks", "podidentityassociation/"+name+"/1"), "eks:CreateAddon eks:UpdateAddon")
		s.expect(want, provision, entry, "eks:AssociateAccessPolicy eks:DisassociateAccessPolicy eks:DeleteAccessEntry eks:TagResource")
		s.expect(want, provision, nodes, "eks:UpdateNodegroupVersion eks:DeleteNodegroup")
		s.expect(want, provision, arnOf("logs", "log-group:/aws/eks/"+name+"/cluster"), "logs:CreateLogGroup logs:PutRetentionPolicy logs:TagResource")
		s.expect(want, teardown, arnOf("eks", "cluster/"+name), "eks:DeleteCluster")
		s.expect(want, teardown, nodes, "eks:DeleteNodegroup")
		s.expect(want, teardown, arnOf("eks", "addon/"+name+"/coredns/1"), "eks:DeleteAddon")
	}
	dev := arnOf("eks", "cluster/dev")
	s.expect(iamsim.Denied, provision, dev, change)
	s.expect(iamsim.Denied, teardown, dev, "eks:DeleteCluster eks:TagResource")
	s.expect(iamsim.Denied, with(provision, hasClusterTag, "dev"), dev, "eks:DeleteCluster eks:AccessKubernetesApi")
	s.expect(iamsim.Denied, with(teardown, hasClusterTag, "dev"), dev, change+" eks:CreateAddon")
	s.expect(iamsim.Denied, with(provision, tenantTag, "shop"), arnOf("eks", "nodegroup/dev/shop/1"), "eks:DeleteNodegroup eks:UntagResource eks:UpdateNodegroupConfig")
	for _, as := range []iamsim.Request{provision, teardown} {
		s.expect(iamsim.Denied, with(as, hasClusterTag, "dev"), arnOf("logs", "log-group:/aws/eks/dev/cluster"), "logs:DeleteLogGroup logs:FilterLogEvents")
	}

	const creatorIsAdmin = "eks:bootstrapClusterCreatorAdminPermissions"
	s.expect(iamsim.Allowed, with(provision, setsClusterTag, "dev", creatorIsAdmin, "false"), "*", "eks:CreateCluster")
	s.expect(iamsim.Denied, with(provision, setsClusterTag, "dev", creatorIsAdmin, "true"), "*", "eks:CreateCluster")
	s.expect(iamsim.Denied, with(provision, creatorIsAdmin, "false"), "*", "eks:CreateCluster")
	s.run(t)
}

func TestProvisionMakesOnlyAClustersRolesAndTouchesNoData(t *testing.T) {
	p := policiesToCreate(t, "us-east-1", "dev")
	provision, teardown, s := roleWith(*p.Provision), roleWith(p.Teardown, *p.TeardownClusters), &simulation{}
	attaching := func(name string) iamsim.Request {
		return with(provision, "iam:PolicyARN", "arn:aws:iam::aws:policy/"+name)
	}
	toEKS := with(attaching("AmazonEKS_CNI_Policy"), "iam:PassedToService", "eks.amazonaws.com")
	for role, want := range map[string]iamsim.Decision{createdRole: iamsim.Allowed, inIAM + "role/admin": iamsim.Denied, inIAM + "role/leasehold/app": iamsim.Denied} {
		s.expect(want, toEKS, role, "iam:CreateRole iam:TagRole iam:UpdateAssumeRolePolicy iam:AttachRolePolicy iam:PassRole")
		s.expect(want, with(teardown, hasClusterTag, "dev"), role, "iam:DetachRolePolicy iam:DeleteRole")
		s.expect(want, with(roleWith(p.Cluster), "iam:PassedToService", "eks.amazonaws.com"), role, "iam:PassRole")
	}
	s.expect(iamsim.Denied, attaching("AdministratorAccess"), createdRole, "iam:AttachRolePolicy iam:PutRolePolicy iam:DeleteRole iam:DetachRolePolicy")
	s.expect(iamsim.Denied, with(provision, "iam:PassedToService", "ec2.amazonaws.com"), createdRole, "iam:PassRole")
	trusting := provision
	trusting.ResourcePolicy = iam.Document(iam.Statement{Effect: iam.Allow, Principal: &iam.Principal{AWS: iam.Values{provision.Principal}}, Action: []string{"sts:AssumeRole"}})
	s.expect(iamsim.Denied, trusting, createdRole, "sts:AssumeRole")

	s.expect(iamsim.Allowed, provision, createdIssuer, "iam:CreateOpenIDConnectProvider iam:TagOpenIDConnectProvider")
	for service, want := range map[string]iamsim.Decision{"eks": iamsim.Allowed, "eks-nodegroup": iamsim.Allowed, "rds": iamsim.Denied} {
		s.expect(want, provision, inIAM+"role/aws-service-role/"+service+".amazonaws.com/AWSServiceRole", "iam:CreateServiceLinkedRole")
	}
	host := strings.TrimSuffix(createdIssuer, "/id/1")
	s.expect(iamsim.Allowed, provision, host, "iam:CreateOpenIDConnectProvider iam:TagOpenIDConnectProvider")
	s.expect(iamsim.Denied, provision, host+".example.org", "iam:CreateOpenIDConnectProvider")
	s.expect(iamsim.Denied, provision, inIAM+"oidc-provider/token.example.org", "iam:CreateOpenIDConnectProvider iam:TagOpenIDConnectProvider")
	s.expect(iamsim.Allowed, with(teardown, hasClusterTag, "dev"), createdIssuer, "iam:DeleteOpenIDConnectProvider")
	s.expect(iamsim.Denied, teardown, createdIssuer, "iam:DeleteOpenIDConnectProvider")

	provision.Identity = append(provision.Identity, iam.Document(iam.Grant([]string{"*"}, "*")))
	s.expect(iamsim.Denied, provision, "arn:aws:s3:::lh-files/a", "s3:GetObject")
	s.expect(iamsim.Denied, provision, arnOf("rds", "cluster:lh-db"), "rds:ModifyDBCluster")
	s.run(t)
}

func TestRecordsOfOneAccountShareTheirPoliciesWhetherOrNotTheyCreate(t *testing.T) {
	creating, registered := policiesToCreate(t, "us-east-1", "dev"), bootstrapped(t)
	expectEqual(t, "teardown", registered["teardown"], iam.Document(creating.Teardown.Statement...))
	expectEqual(t, "cluster", registered["cluster"], iam.Document(creating.Cluster.Statement...))
	expectEqual(t, "the further policies of a record that creates nothing", "", registered["provision"]+registered["teardownClusters"])

	s := &simulation{}
	s.expect(iamsim.Denied, with(roleWith(creating.Data), hasClusterTag, "dev"), arnOf("ec2", "vpc-endpoint/1"), "ec2:DeleteVpcEndpoints")
	s.run(t)
}

func TestThePoliciesToCreateAClusterFitOrAreRefused(t *testing.T) {
	policiesToCreate(t, "us-gov-west-1", strings.Repeat("n", 100))
	policiesToCreate(t, "us-gov-west-1", "production", "staging")
	policiesToCreate(t, "us-east-1", "dev", "test", "stage")

	c := admit.ReadCluster(cluster("dev")).Model()
	c.Create = &v1alpha1.ClusterCreation{}
	_, problems := bootstrap.For(c, bootstrap.Scope{NamePrefix: "lh", Created: strings.Fields("a b c d e f g h")})
	expectEqual(t, "too many clusters are refused", true, strings.Contains(problems.String(), "the policy provision would have"))
}
