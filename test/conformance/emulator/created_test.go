package emulator_test

import (
	"testing"
)

// newNetwork makes a VPC with the subnets $a and $b in two zones, and $a2 in the first one's.
func newNetwork(t *testing.T) script {
	s := newScript(t)
	s.ok("ec2:CreateVpc", `{"CidrBlock":"10.20.0.0/16"}`, "Vpc.VpcId>vpc")
	s.ok("ec2:CreateSubnet", `{"VpcId":"$vpc","CidrBlock":"10.20.0.0/24","AvailabilityZone":"`+region+`a"}`, "Subnet.SubnetId>a")
	s.ok("ec2:CreateSubnet", `{"VpcId":"$vpc","CidrBlock":"10.20.1.0/24","AvailabilityZone":"`+region+`b"}`, "Subnet.SubnetId>b")
	s.ok("ec2:CreateSubnet", `{"VpcId":"$vpc","CidrBlock":"10.20.2.0/24","AvailabilityZone":"`+region+`a"}`, "Subnet.SubnetId>a2")
	return s
}

func (s script) deleteSubnets() {
	s.Helper()
	for _, name := range []string{"$a", "$b", "$a2"} {
		s.ok("ec2:DeleteSubnet", `{"SubnetId":"`+name+`"}`)
	}
}

func TestGatewaysGoInOrder(t *testing.T) {
	s := newNetwork(t)
	const nat, attachment = `{"SubnetId":"$a","AllocationId":"$address"}`, `{"InternetGatewayId":"$igw","VpcId":"$vpc"}`
	s.ok("ec2:AllocateAddress", `{"Domain":"vpc"}`, "AllocationId>address")
	s.refused("Gateway.NotAttached", "ec2:CreateNatGateway", nat)
	s.ok("ec2:CreateInternetGateway", `{}`, "InternetGateway.InternetGatewayId>igw")
	s.ok("ec2:AttachInternetGateway", attachment)
	s.ok("ec2:CreateNatGateway", nat, "NatGateway.NatGatewayId>nat", "NatGateway.NatGatewayAddresses.1.IsPrimary=true")

	s.refused("DependencyViolation", "ec2:DeleteSubnet", `{"SubnetId":"$a"}`)
	s.refused("DependencyViolation", "ec2:DetachInternetGateway", attachment)
	s.refused("InvalidIPAddress.InUse", "ec2:ReleaseAddress", `{"AllocationId":"$address"}`)
	s.ok("ec2:DeleteNatGateway", `{"NatGatewayId":"$nat"}`)
	s.ok("ec2:DescribeAddresses", `{"AllocationIds":["$address"]}`, "Addresses.1.AssociationId=")
	s.ok("ec2:ReleaseAddress", `{"AllocationId":"$address"}`)
	s.ok("ec2:CreateRouteTable", `{"VpcId":"$vpc"}`, "RouteTable.RouteTableId>table")
	s.refused("InvalidNatGatewayID.NotFound", "ec2:CreateRoute", `{"RouteTableId":"$table","DestinationCidrBlock":"0.0.0.0/0","NatGatewayId":"$nat"}`)
	s.ok("ec2:DeleteRouteTable", `{"RouteTableId":"$table"}`)
	s.deleteSubnets()
	s.refused("DependencyViolation", "ec2:DeleteVpc", `{"VpcId":"$vpc"}`)
	s.ok("ec2:DetachInternetGateway", attachment)
	s.ok("ec2:DeleteVpc", `{"VpcId":"$vpc"}`)
}

func TestEndpointsHaveRoutesRangesAndGroups(t *testing.T) {
	s := newNetwork(t)
	const service, table = `"VpcId":"$vpc","ServiceName":"com.amazonaws.` + region, `{"RouteTableIds":["$table"]}`
	s.ok("ec2:CreateRouteTable", `{"VpcId":"$vpc"}`, "RouteTable.RouteTableId>table")
	s.refused("InvalidParameter", "ec2:CreateVpcEndpoint", `{`+service+`.sqs"}`)
	s.ok("ec2:CreateVpcEndpoint", `{`+service+`.s3"}`, "VpcEndpoint.VpcEndpointId>s3", "VpcEndpoint.PrivateDnsEnabled=false")
	s.ok("ec2:DescribePrefixLists", `{"Filters":[{"Name":"prefix-list-name","Values":["com.amazonaws.`+region+`.s3"]}]}`,
		"PrefixLists.1.PrefixListId>list", "PrefixLists.1.Cidrs.2>range")
	s.ok("ec2:ModifyVpcEndpoint", `{"VpcEndpointId":"$s3","AddRouteTableIds":["$table"]}`)
	s.ok("ec2:DescribeRouteTables", table, "RouteTables.1.Routes.2.GatewayId=$s3", "RouteTables.1.Routes.2.DestinationPrefixListId=$list")
	s.ok("ec2:ModifyVpcEndpoint", `{"VpcEndpointId":"$s3","RemoveRouteTableIds":["$table"]}`)
	s.ok("ec2:DescribeRouteTables", table, "RouteTables.1.Routes.2.GatewayId=")
	s.ok("ec2:DeleteRouteTable", `{"RouteTableId":"$table"}`)

	const sqs = `{` + service + `.sqs","VpcEndpointType":"Interface","PrivateDnsEnabled":true}`
	s.refused("InvalidParameter", "ec2:CreateVpcEndpoint", sqs)
	s.ok("ec2:ModifyVpcAttribute", `{"VpcId":"$vpc","EnableDnsHostnames":{"Value":true}}`)
	s.ok("ec2:CreateVpcEndpoint", sqs, "VpcEndpoint.VpcEndpointId>sqs", "VpcEndpoint.Groups.1.GroupId>default")
	s.ok("ec2:CreateSecurityGroup", `{"GroupName":"endpoints","Description":"endpoints","VpcId":"$vpc"}`, "GroupId>group")
	s.refused("InvalidParameter", "ec2:ModifyVpcEndpoint", `{"VpcEndpointId":"$sqs","RemoveSecurityGroupIds":["$default"]}`)
	s.ok("ec2:ModifyVpcEndpoint", `{"VpcEndpointId":"$sqs","AddSubnetIds":["$a"],"AddSecurityGroupIds":["$group"]}`)
	s.refused("DuplicateSubnetsInSameZone", "ec2:ModifyVpcEndpoint", `{"VpcEndpointId":"$sqs","AddSubnetIds":["$a2"]}`)
	s.refused("InvalidParameter", "ec2:ModifyVpcEndpoint", `{"VpcEndpointId":"$sqs","AddSubnetIds":["$subnet2"]}`)
	s.refused("DependencyViolation", "ec2:DeleteSubnet", `{"SubnetId":"$a"}`)
	s.refused("DependencyViolation", "ec2:DeleteSecurityGroup", `{"GroupId":"$group"}`)
	s.ok("ec2:DeleteVpcEndpoints", `{"VpcEndpointIds":["$sqs"]}`)
	s.ok("ec2:DeleteSecurityGroup", `{"GroupId":"$group"}`)
	s.deleteSubnets()
	s.refused("DependencyViolation", "ec2:DeleteVpc", `{"VpcId":"$vpc"}`)
	s.ok("ec2:DeleteVpcEndpoints", `{"VpcEndpointIds":["$s3"]}`)
	s.ok("ec2:DeleteVpc", `{"VpcId":"$vpc"}`)
}

func TestACreatedClusterKeepsItsSettingsAndIsDeletedLast(t *testing.T) {
	s := newNetwork(t)
	const name, nodes = `"name":"made"`, `"clusterName":"made","nodegroupName":"shared"`
	create := func(subnets string) string {
		return `{` + name + `,"roleArn":"$role","version":"1.34","deletionProtection":true,"accessConfig":{"authenticationMode":"API"},
			"resourcesVpcConfig":{"subnetIds":[` + subnets + `],"endpointPrivateAccess":true,"endpointPublicAccess":false}}`
	}
	s.refused("InvalidParameterException", "eks:CreateCluster", create(`"$a","$a2"`))
	s.ok("eks:CreateCluster", create(`"$a","$b"`), "cluster.resourcesVpcConfig.clusterSecurityGroupId>group", "cluster.resourcesVpcConfig.vpcId=$vpc")
	s.refused("InvalidParameterException", "eks:UpdateClusterConfig", `{`+name+`,"resourcesVpcConfig":{"endpointPrivateAccess":false}}`)
	s.refused("InvalidParameterException", "eks:UpdateClusterConfig", `{`+name+`,"deletionProtection":false,"upgradePolicy":{"supportType":"STANDARD"}}`)
	s.ok("eks:UpdateClusterConfig", `{`+name+`,"resourcesVpcConfig":{"endpointPublicAccess":true,"publicAccessCidrs":["203.0.113.7/32"]}}`)
	s.ok("eks:DescribeCluster", `{`+name+`}`, "cluster.deletionProtection=true", "cluster.accessConfig.authenticationMode=API",
		"cluster.resourcesVpcConfig.endpointPrivateAccess=true", "cluster.resourcesVpcConfig.publicAccessCidrs.1=203.0.113.7/32", "cluster.resourcesVpcConfig.subnetIds.2=$b")
	s.ok("eks:CreateNodegroup", `{`+nodes+`,"nodeRole":"$role","subnets":["$a2"]}`)
	s.ok("eks:CreateAddon", `{"clusterName":"made","addonName":"coredns"}`)

	s.refused("DependencyViolation", "ec2:DeleteSubnet", `{"SubnetId":"$a"}`)
	s.refused("DependencyViolation", "ec2:DeleteSubnet", `{"SubnetId":"$a2"}`)
	s.refused("DependencyViolation", "ec2:DeleteSecurityGroup", `{"GroupId":"$group"}`)
	s.refused("InvalidRequestException", "eks:DeleteCluster", `{`+name+`}`)
	s.ok("eks:UpdateClusterConfig", `{`+name+`,"deletionProtection":false}`)
	s.refused("ResourceInUseException", "eks:DeleteCluster", `{`+name+`}`)
	s.ok("eks:DeleteNodegroup", `{`+nodes+`}`)
	s.ok("eks:DeleteCluster", `{`+name+`}`)
	s.refused("ResourceNotFoundException", "eks:DescribeAddon", `{"clusterName":"made","addonName":"coredns"}`)
	s.deleteSubnets()
	s.ok("ec2:DeleteVpc", `{"VpcId":"$vpc"}`)
}

func TestADatabaseKeepsItsSubnets(t *testing.T) {
	s := newNetwork(t)
	s.ok("rds:CreateDBSubnetGroup", `{"DBSubnetGroupName":"kept","DBSubnetGroupDescription":"kept","SubnetIds":["$a","$b"]}`)
	s.ok("rds:CreateDBCluster", `{"DBClusterIdentifier":"kept","Engine":"aurora-postgresql","MasterUsername":"app","ManageMasterUserPassword":true,"DBSubnetGroupName":"kept"}`)
	s.refused("DependencyViolation", "ec2:DeleteSubnet", `{"SubnetId":"$b"}`)
	s.ok("rds:DeleteDBCluster", `{"DBClusterIdentifier":"kept","SkipFinalSnapshot":true}`)
	s.deleteSubnets()
}

func TestAddonsAndAccessPoliciesBelongToTheirCluster(t *testing.T) {
	s := newScript(t)
	if _, err := shared.SeedCluster(t.Context(), account, region, "extended"); err != nil {
		t.Fatal(err)
	}
	const in = `"clusterName":"extended"`
	const ebs = in + `,"addonName":"aws-ebs-csi-driver"`
	s.refused("InvalidParameterException", "eks:CreateAddon", `{`+ebs+`,"podIdentityAssociations":[{"serviceAccount":"ebs","roleArn":"${role}x"}]}`)
	s.refused("InvalidParameterException", "eks:CreateAddon", `{`+ebs+`,"configurationValues":"{"}`)
	s.ok("eks:CreateAddon", `{`+ebs+`,"configurationValues":"{}","podIdentityAssociations":[{"serviceAccount":"ebs","roleArn":"$role"}]}`, "addon.podIdentityAssociations.1>association")
	s.refused("ResourceInUseException", "eks:CreateAddon", `{`+ebs+`}`)
	s.ok("eks:UpdateAddon", `{`+ebs+`,"addonVersion":"v2.0.0-eksbuild.1"}`)
	s.ok("eks:DescribeAddon", `{`+ebs+`}`, "addon.addonVersion=v2.0.0-eksbuild.1", "addon.configurationValues={}")
	s.ok("eks:ListPodIdentityAssociations", `{`+in+`}`, "associations.1.associationArn=$association")
	s.ok("eks:DeleteAddon", `{`+ebs+`}`)
	s.ok("eks:ListPodIdentityAssociations", `{`+in+`}`, "associations.1.associationArn=")

	const entry = in + `,"principalArn":"$role"`
	const policy = entry + `,"policyArn":"arn:aws-us-gov:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"`
	s.refused("ResourceNotFoundException", "eks:AssociateAccessPolicy", `{`+policy+`,"accessScope":{"type":"cluster"}}`)
	s.ok("eks:CreateAccessEntry", `{`+entry+`}`)
	s.refused("InvalidParameterException", "eks:AssociateAccessPolicy", `{`+entry+`,"policyArn":"arn:aws:iam::aws:policy/ReadOnlyAccess","accessScope":{"type":"cluster"}}`)
	s.ok("eks:AssociateAccessPolicy", `{`+policy+`,"accessScope":{"type":"cluster"}}`)
	s.ok("eks:ListAssociatedAccessPolicies", `{`+entry+`}`, "associatedAccessPolicies.1.accessScope.type=cluster")
	s.ok("eks:DisassociateAccessPolicy", `{`+policy+`}`)
	s.ok("eks:ListAssociatedAccessPolicies", `{`+entry+`}`, "associatedAccessPolicies.1.policyArn=")
}
