package eks

import (
	"slices"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	keyEndpointGroup = "endpoint-group"
	https            = 443
)

// gateways composes the ways out of a VPC, and publishes the VPC once all that tenants need of it is known.
func (c *Creation) gateways() []resource.Resource {
	vpc := c.Cluster.Create.VPC
	if vpc == nil {
		return nil
	}
	all := slices.Concat(c.nat(vpc), c.interfaceEndpoints(vpc))
	facts := &v1alpha1.CreatedVPC{ID: c.id("vpc", keyVPC), SubnetIDs: c.subnetIDs(), EndpointCIDRs: model.EndpointSubnets(vpc)}
	known := facts.ID != "" && !slices.Contains(facts.SubnetIDs, "")
	for _, service := range model.GatewayServices {
		endpoint := c.endpoint(service, "Gateway")
		ranges := observed.AtProvider[aws.VPCEndpointObservation](c.f.Observed.Get(endpoint.Key)).CIDRBlocks
		if len(ranges) == 0 {
			endpoint.Lacks, known = "the ranges of "+service, false
		}
		facts.EndpointCIDRs = append(facts.EndpointCIDRs, slices.Sorted(slices.Values(ranges))...)
		all = append(all, endpoint)
		for _, zone := range vpc.Zones {
			all = append(all, c.retained(endpoint.Key+"/"+zone, &aws.VPCEndpointRouteTableAssociation{
				Region: c.Cluster.AWS.Region, VPCEndpointID: c.id("vpce", endpoint.Key), RouteTableID: c.id("rtb", keyPrivateTable(zone)),
			}, endpoint.Key))
		}
	}
	if known {
		c.VPC = facts
	}
	return all
}

// nat composes the NAT gateways, and each private subnet's route to one.
func (c *Creation) nat(vpc *v1alpha1.NewVPC) []resource.Resource {
	var all []resource.Resource
	region, gateway := c.Cluster.AWS.Region, ""
	for i, zone := range vpc.Zones {
		// When the VPC gains gateways, a route keeps to the first zone's until its own works.
		if own := "nat/" + zone; i < model.NATGateways(vpc) {
			address := own + "/address"
			nat := c.byID(own, &aws.NATGateway{
				Region: region, SubnetID: c.id("subnet", model.SubnetKey(model.PublicSubnet, zone)), AllocationID: c.id("eipalloc", address), Tags: c.tags(own),
			}, address)
			all = append(all, c.byID(address, &aws.EIP{Region: region, Domain: "vpc", Tags: c.tags(address)}), nat)
			gateway = own
			if i > 0 && c.f.Observed.Has("route/"+zone) && !c.f.Observed.Get(own).Exists() && c.inventory.ids[own] == "" {
				gateway = "nat/" + vpc.Zones[0]
			}
		}
		all = append(all, c.retained("route/"+zone, &aws.Route{
			Region: region, RouteTableID: c.id("rtb", keyPrivateTable(zone)), DestinationCIDRBlock: anywhere, NATGatewayID: c.id("nat", gateway),
		}, gateway))
	}
	return all
}

// interfaceEndpoints composes the endpoints that have addresses in the VPC. They have subnets of their own, so that a rule for those addresses matches no pod.
func (c *Creation) interfaceEndpoints(vpc *v1alpha1.NewVPC) []resource.Resource {
	region, group := c.Cluster.AWS.Region, c.id("sg", keyEndpointGroup)
	all := []resource.Resource{
		c.byID(keyEndpointGroup, &aws.SecurityGroup{Region: region, Name: "vpc-endpoints", Description: "VPC endpoints", VPCID: c.id("vpc", keyVPC), Tags: c.tags(keyEndpointGroup)}),
		c.byID(keyEndpointGroup+"/https", &aws.SecurityGroupIngressRule{
			Region: region, SecurityGroupID: group, CIDRIPv4: vpc.CIDR, IPProtocol: "tcp", FromPort: https, ToPort: https, Tags: c.f.Tags,
		}, keyEndpointGroup),
	}
	for _, service := range model.InterfaceServices {
		endpoint := c.endpoint(service, "Interface")
		id := c.id("vpce", endpoint.Key)
		all = append(all, endpoint, c.byID(endpoint.Key+"/group",
			&aws.VPCEndpointSecurityGroupAssociation{Region: region, VPCEndpointID: id, SecurityGroupID: group}, endpoint.Key, keyEndpointGroup))
		for _, zone := range vpc.Zones {
			all = append(all, c.retained(endpoint.Key+"/"+zone, &aws.VPCEndpointSubnetAssociation{
				Region: region, VPCEndpointID: id, SubnetID: c.id("subnet", model.SubnetKey(model.EndpointSubnet, zone)),
			}, endpoint.Key))
		}
	}
	return all
}

func (c *Creation) endpoint(service, endpointType string) resource.Resource {
	key, name := "endpoint/"+service, "com.amazonaws."+c.Cluster.AWS.Region+"."+service
	return c.byID(key, &aws.VPCEndpoint{
		Region: c.Cluster.AWS.Region, VPCID: c.id("vpc", keyVPC), ServiceName: name, VPCEndpointType: endpointType,
		PrivateDNSEnabled: endpointType == "Interface", Tags: c.tags(key),
	})
}
