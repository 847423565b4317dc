package emulator

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator/wire"
)

// endpoint is a VPC endpoint, as it is described or as it is asked for.
type endpoint struct {
	ID                 string `json:"VpcEndpointId"`
	VPCID              string `json:"VpcId"`
	Type               string `json:"VpcEndpointType"`
	ServiceName, State string
	PrivateDNS         bool     `json:"PrivateDnsEnabled"`
	SubnetIDs          []string `json:"SubnetIds"`
	RouteTableIDs      []string `json:"RouteTableIds"`
	Groups             []groupInput
	SecurityGroupIDs   []string `json:"SecurityGroupIds"`
}

type endpointChange struct {
	ID                string   `json:"VpcEndpointId"`
	AddSubnets        []string `json:"AddSubnetIds"`
	RemoveSubnets     []string `json:"RemoveSubnetIds"`
	AddRouteTables    []string `json:"AddRouteTableIds"`
	RemoveRouteTables []string `json:"RemoveRouteTableIds"`
	AddGroups         []string `json:"AddSecurityGroupIds"`
	RemoveGroups      []string `json:"RemoveSecurityGroupIds"`
}

const ec2Invalid = "InvalidParameter"

func endpointHandlers() handlers {
	return handlers{
		"CreateVpcEndpoint":   correct(createEndpoint),
		"ModifyVpcEndpoint":   correct(modifyEndpoint),
		"DescribePrefixLists": mend(describePrefixList, "PrefixLists"),
	}
}

// endpoints returns those that are not deleted and for which keep is true.
func (s session) endpoints(keep func(endpoint) bool) ([]endpoint, error) {
	var found struct{ VpcEndpoints []endpoint }
	err := s.ask("ec2", "DescribeVpcEndpoints", nil, &found)
	return slices.DeleteFunc(found.VpcEndpoints, func(e endpoint) bool { return e.State == "deleted" || !keep(e) }), err
}

// createEndpoint checks that the service has such an endpoint and that private DNS can work. An interface
// endpoint that names no security group gets the VPC's default one, as in EC2.
func createEndpoint(x *exchange, in endpoint) (any, error) {
	if in.Type != "Interface" {
		if in.PrivateDNS || (!strings.HasSuffix(in.ServiceName, ".s3") && !strings.HasSuffix(in.ServiceName, ".dynamodb")) {
			return nil, refusal(ec2Invalid, "Only S3 and DynamoDB have gateway endpoints, and those have no private DNS.")
		}
		x.rewrite(arguments{"VpcEndpointType": "Gateway", "PrivateDnsEnabled": false})
		return x.send()
	}
	var hostnames, groups wire.Document
	if err := cmp.Or(
		x.ask("ec2", "DescribeVpcAttribute", arguments{"VpcId": in.VPCID, "Attribute": "enableDnsHostnames"}, &hostnames),
		x.ask("ec2", "DescribeSecurityGroups", filtered("vpc-id", in.VPCID), &groups), x.checkEndpointSubnets(in.VPCID, in.SubnetIDs),
	); err != nil {
		return nil, err
	}
	if in.PrivateDNS && hostnames.Flat()["EnableDnsHostnames.Value"] != "true" {
		return nil, refusal(ec2Invalid, "Enabling private DNS requires both enableDnsSupport and enableDnsHostnames VPC attributes set to true for %s", in.VPCID)
	}
	for _, group := range groups.Objects("SecurityGroups") {
		if group.Text("GroupName") == "default" && len(in.SecurityGroupIDs) == 0 {
			x.rewrite(arguments{"SecurityGroupIds": []string{group.Text("GroupId")}})
		}
	}
	return x.send()
}

// checkEndpointSubnets requires subnets of the endpoint's VPC, each in a zone of its own.
func (s session) checkEndpointSubnets(vpcID string, ids []string) error {
	taken := map[string]string{}
	for _, id := range ids {
		place, err := s.subnet(id)
		switch {
		case err != nil:
			return err
		case place.VPCID != vpcID:
			return refusal(ec2Invalid, "The subnet %s is not in %s.", id, vpcID)
		case cmp.Or(taken[place.AvailabilityZone], id) != id:
			return refusal("DuplicateSubnetsInSameZone", "Found another VPC endpoint subnet in the availability zone of %s.", id)
		}
		taken[place.AvailabilityZone] = id
	}
	return nil
}

// modifyEndpoint checks what is added, keeps an interface endpoint's last security group, and adds and removes a gateway endpoint's routes, as EC2 does.
func modifyEndpoint(x *exchange, in endpointChange) (any, error) {
	found, err := x.endpoints(func(e endpoint) bool { return e.ID == in.ID })
	if err != nil || len(found) == 0 {
		return nil, cmp.Or[error](err, refusal("InvalidVpcEndpointId.NotFound", "The Vpc Endpoint Id '%s' does not exist", in.ID))
	}
	e := found[0]
	if e.Type == "Gateway" {
		if len(in.AddSubnets)+len(in.AddGroups) > 0 {
			return nil, refusal(ec2Invalid, "A gateway endpoint has no subnets or security groups.")
		}
		if err := x.changeEndpointRoutes(e, in); err != nil {
			return nil, err
		}
		x.fidelity = Corrected
		return x.send()
	}
	keptGroups := slices.DeleteFunc(e.Groups, func(g groupInput) bool { return slices.Contains(in.RemoveGroups, g.GroupID) })
	if len(in.AddRouteTables) > 0 || len(keptGroups)+len(in.AddGroups) == 0 {
		return nil, refusal(ec2Invalid, "An interface endpoint has at least one security group, and no route table.")
	}
	keptSubnets := slices.DeleteFunc(e.SubnetIDs, func(id string) bool { return slices.Contains(in.RemoveSubnets, id) })
	if err := cmp.Or(x.checkEndpointSubnets(e.VPCID, append(keptSubnets, in.AddSubnets...)), x.checkNetwork("InvalidGroup.NotFound", nil, in.AddGroups)); err != nil {
		return nil, err
	}
	return x.send()
}

func (s session) changeEndpointRoutes(e endpoint, in endpointChange) error {
	var lists wire.Document
	err := s.ask("ec2", "DescribePrefixLists", filtered("prefix-list-name", e.ServiceName), &lists)
	list := lists.Flat()["PrefixLists.1.PrefixListId"]
	for _, table := range in.AddRouteTables {
		if err == nil && !slices.Contains(e.RouteTableIDs, table) {
			err = s.ask("ec2", "CreateRoute", arguments{"RouteTableId": table, "DestinationPrefixListId": list, "GatewayId": e.ID}, nil)
		}
	}
	for _, table := range in.RemoveRouteTables {
		if err == nil && slices.Contains(e.RouteTableIDs, table) {
			err = s.ask("ec2", "DeleteRoute", arguments{"RouteTableId": table, "DestinationPrefixListId": list}, nil)
		}
	}
	return err
}

// describePrefixList adds the ranges, which moto gives only as the list's entries.
func describePrefixList(x *exchange, _ struct{}, object wire.Document) error {
	var found struct{ Entries []struct{ Cidr string } }
	err := x.ask("ec2", "GetManagedPrefixListEntries", arguments{"PrefixListId": object.Text("PrefixListId")}, &found)
	var ranges []string
	for _, entry := range found.Entries {
		ranges = append(ranges, entry.Cidr)
	}
	object.Set(arguments{"Cidrs": ranges})
	return err
}
