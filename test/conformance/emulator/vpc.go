package emulator

import (
	"cmp"
	"slices"

	"leasehold.dev/leasehold/test/conformance/emulator/wire"
)

// networkInput names what a call on a VPC's parts is about.
type networkInput struct {
	VPCID        string `json:"VpcId"`
	SubnetID     string `json:"SubnetId"`
	RouteTableID string `json:"RouteTableId"`
	GatewayID    string `json:"GatewayId"`
	NATGatewayID string `json:"NatGatewayId"`
	AllocationID string `json:"AllocationId"`
}

type subnet struct {
	VPCID            string `json:"VpcId"`
	AvailabilityZone string
}

type natGateway struct {
	networkInput
	State     string
	Addresses []struct {
		AllocationID  string `json:"AllocationId"`
		AssociationID string `json:"AssociationId"`
		InterfaceID   string `json:"NetworkInterfaceId"`
	} `json:"NatGatewayAddresses"`
}

const inUse = "DependencyViolation"

func vpcHandlers() handlers {
	return handlers{
		"DeleteVpc":             correct(deleteVPC),
		"DeleteSubnet":          correct(deleteSubnet),
		"DetachInternetGateway": correct(detachInternetGateway),
		"CreateRoute":           correct(createRoute),
		"CreateNatGateway":      correct(createNATGateway),
		"DescribeNatGateways":   mend(describeNATGateway, "NatGateways"),
		"DeleteNatGateway":      correct(deleteNATGateway),
		"ReleaseAddress":        correct(releaseAddress),
	}
}

// filtered returns the input of a call that describes what matches one filter.
func filtered(name, value string) arguments {
	return arguments{"Filters": []arguments{{"Name": name, "Values": []string{value}}}}
}

func (s session) subnet(id string) (subnet, error) {
	var found struct{ Subnets []subnet }
	if err := s.ask("ec2", "DescribeSubnets", arguments{"SubnetIds": []string{id}}, &found); err != nil || len(found.Subnets) == 0 {
		return subnet{}, refusal("InvalidSubnetID.NotFound", "The subnet ID '%s' does not exist", id)
	}
	return found.Subnets[0], nil
}

// natGateways returns those that are not deleted and for which keep is true.
func (s session) natGateways(keep func(natGateway) bool) ([]natGateway, error) {
	var found struct{ NatGateways []natGateway }
	err := s.ask("ec2", "DescribeNatGateways", nil, &found)
	return slices.DeleteFunc(found.NatGateways, func(g natGateway) bool { return g.State == "deleted" || !keep(g) }), err
}

// internetGatewayOf returns the ID of the gateway that is attached to a VPC, if any.
func (s session) internetGatewayOf(vpcID string) (string, error) {
	var found wire.Document
	err := s.ask("ec2", "DescribeInternetGateways", filtered("attachment.vpc-id", vpcID), &found)
	return found.Flat()["InternetGateways.1.InternetGatewayId"], err
}

// deleteVPC refuses a VPC that has a gateway, an endpoint or a security group besides its default one, as EC2 does. moto checks subnets and route tables.
func deleteVPC(x *exchange, in networkInput) (any, error) {
	var groups struct{ SecurityGroups []groupInput }
	gateway, errGateway := x.internetGatewayOf(in.VPCID)
	endpoints, errEndpoints := x.endpoints(func(e endpoint) bool { return e.VPCID == in.VPCID })
	if err := cmp.Or(errGateway, errEndpoints, x.ask("ec2", "DescribeSecurityGroups", filtered("vpc-id", in.VPCID), &groups)); err != nil {
		return nil, err
	}
	if gateway != "" || len(endpoints) > 0 || len(groups.SecurityGroups) > 1 {
		return nil, refusal(inUse, "The vpc '%s' has dependencies and cannot be deleted.", in.VPCID)
	}
	return x.send()
}

// deleteSubnet refuses a subnet in which anything has a network interface, as EC2 does.
func deleteSubnet(x *exchange, in networkInput) (any, error) {
	gateways, errGateways := x.natGateways(func(g natGateway) bool { return g.SubnetID == in.SubnetID })
	endpoints, errEndpoints := x.endpoints(func(e endpoint) bool { return slices.Contains(e.SubnetIDs, in.SubnetID) })
	ofStores, errStores := x.subnetsOfStores()
	ofClusters, errClusters := x.subnetsOfClusters()
	if err := cmp.Or(errGateways, errEndpoints, errStores, errClusters); err != nil {
		return nil, err
	}
	if len(gateways)+len(endpoints) > 0 || slices.Contains(append(ofStores, ofClusters...), in.SubnetID) {
		return nil, refusal(inUse, "The subnet '%s' has dependencies and cannot be deleted.", in.SubnetID)
	}
	return x.send()
}

// subnetsOfStores returns every subnet that a database, cache or stream could have an interface in.
func (x *exchange) subnetsOfStores() (ids []string, err error) {
	databases, err := x.dbClusters("")
	for _, database := range databases {
		group, _ := x.subnetGroup(database.DBSubnetGroup) // A database in the default group has none.
		for _, member := range group.Objects("Subnets") {
			ids = append(ids, member.Text("SubnetIdentifier"))
		}
	}
	for _, cache := range under(x.state.replicationGroups, x.arn("elasticache", "")) {
		if group, missing := x.cacheSubnetGroup(cache.CacheSubnetGroupName); missing == nil {
			for _, member := range group.Subnets {
				ids = append(ids, member.SubnetIdentifier)
			}
		}
	}
	for _, cache := range x.state.caches {
		ids = append(ids, cache.SubnetIDs...)
	}
	for _, stream := range x.state.streams {
		for _, network := range stream.Serverless.VpcConfigs {
			ids = append(ids, network.SubnetIDs...)
		}
	}
	return ids, err
}

// detachInternetGateway refuses while a NAT gateway has a public address in the VPC, as EC2 does.
func detachInternetGateway(x *exchange, in networkInput) (any, error) {
	gateways, err := x.natGateways(func(g natGateway) bool { return g.VPCID == in.VPCID })
	if err != nil {
		return nil, err
	}
	if len(gateways) > 0 {
		return nil, refusal(inUse, "Network %s has some mapped public address(es). Please unmap those public address(es) before detaching the gateway.", in.VPCID)
	}
	return x.send()
}

// createRoute refuses a NAT gateway that does not exist, which moto would drop from the route.
func createRoute(x *exchange, in networkInput) (any, error) {
	gateways, err := x.natGateways(func(g natGateway) bool { return g.NATGatewayID == in.NATGatewayID })
	if err != nil {
		return nil, err
	}
	if in.NATGatewayID != "" && len(gateways) == 0 {
		return nil, refusal("InvalidNatGatewayID.NotFound", "The nat gateway ID '%s' does not exist", in.NATGatewayID)
	}
	return x.send()
}

// createNATGateway refuses a public gateway in a VPC with no internet gateway. EC2 accepts it, and then fails it with this code.
func createNATGateway(x *exchange, in networkInput) (any, error) {
	place, err := x.subnet(in.SubnetID)
	if err != nil {
		return nil, err
	}
	gateway, err := x.internetGatewayOf(place.VPCID)
	if err != nil {
		return nil, err
	}
	if gateway == "" && in.AllocationID != "" {
		return nil, refusal("Gateway.NotAttached", "Network %s has no Internet gateway attached", place.VPCID)
	}
	return mend(describeNATGateway, "NatGateway")(x)
}

// describeNATGateway says that the gateway is in one zone and that its address is the primary one. The provider reads neither otherwise.
func describeNATGateway(_ *exchange, _ natGateway, object wire.Document) error {
	object["AvailabilityMode"] = "zonal"
	for _, address := range object.Objects("NatGatewayAddresses") {
		address["IsPrimary"], address["Status"] = true, "succeeded"
	}
	return nil
}

// deleteNATGateway also frees the gateway's address and deletes its interface, as EC2 does.
func deleteNATGateway(x *exchange, in networkInput) (any, error) {
	gateways, err := x.natGateways(func(g natGateway) bool { return g.NATGatewayID == in.NATGatewayID })
	if err != nil || len(gateways) == 0 {
		return nil, cmp.Or[error](err, refusal("NatGatewayNotFound", "The Nat Gateway %s was not found", in.NATGatewayID))
	}
	for _, address := range gateways[0].Addresses {
		if address.AssociationID != "" {
			err = x.ask("ec2", "DisassociateAddress", arguments{"AssociationId": address.AssociationID}, nil)
		}
		if err := cmp.Or(err, x.ask("ec2", "DeleteNetworkInterface", arguments{"NetworkInterfaceId": address.InterfaceID}, nil)); err != nil {
			return nil, err
		}
	}
	x.fidelity = Corrected
	return x.send()
}

// releaseAddress refuses an address that a NAT gateway has, as EC2 does.
func releaseAddress(x *exchange, in networkInput) (any, error) {
	gateways, err := x.natGateways(func(g natGateway) bool { return len(g.Addresses) > 0 && g.Addresses[0].AllocationID == in.AllocationID })
	if err != nil {
		return nil, err
	}
	if len(gateways) > 0 {
		return nil, refusal("InvalidIPAddress.InUse", "The address %s is in use by %s.", in.AllocationID, gateways[0].NATGatewayID)
	}
	return x.send()
}
