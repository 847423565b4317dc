package eks

import (
	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	keyVPC             = model.KeyVPC
	keyInternetGateway = "internet-gateway"
	keyPublicTable     = "route-table/public"
	anywhere           = "0.0.0.0/0"
)

func keyPrivateTable(zone string) string { return "route-table/" + zone }

// loadBalancerTags holds the tag by which a load balancer controller finds each kind of subnet.
var loadBalancerTags = map[model.SubnetUse]string{model.PublicSubnet: "kubernetes.io/role/elb", model.PrivateSubnet: "kubernetes.io/role/internal-elb"}

// network composes the parts of a VPC that cost nothing. They are the ones that stay for a retained store.
func (c *Creation) network() []resource.Resource {
	vpc := c.Cluster.Create.VPC
	if vpc == nil {
		return nil
	}
	region, id := c.Cluster.AWS.Region, c.id("vpc", keyVPC)
	table := func(key string) resource.Resource {
		return c.byID(key, &aws.RouteTable{Region: region, VPCID: id, Tags: c.tags(key)}, keyVPC)
	}
	all := []resource.Resource{
		c.byID(keyVPC, &aws.VPC{Region: region, CIDRBlock: vpc.CIDR, EnableDNSSupport: true, EnableDNSHostnames: true, Tags: c.tags(keyVPC)}),
		c.byID(keyInternetGateway, &aws.InternetGateway{Region: region, VPCID: id, Tags: c.tags(keyInternetGateway)}, keyVPC),
		table(keyPublicTable),
		c.retained("route/public", &aws.Route{
			Region: region, RouteTableID: c.id("rtb", keyPublicTable), DestinationCIDRBlock: anywhere, GatewayID: c.id("igw", keyInternetGateway),
		}, keyPublicTable, keyInternetGateway),
	}
	for _, zone := range vpc.Zones {
		all = append(all, table(keyPrivateTable(zone)))
	}
	for _, subnet := range model.SubnetsIn(vpc) {
		key, tags := subnet.Key(), c.tags(subnet.Key())
		if tag := loadBalancerTags[subnet.Use]; tag != "" {
			tags[tag] = "1"
		}
		all = append(all, c.byID(key, &aws.Subnet{Region: region, VPCID: id, CIDRBlock: subnet.CIDR, AvailabilityZone: subnet.Zone, Tags: tags}, keyVPC))

		// The endpoints' subnets keep the VPC's main table, which leads nowhere else.
		tableKey := map[model.SubnetUse]string{model.PublicSubnet: keyPublicTable, model.PrivateSubnet: keyPrivateTable(subnet.Zone)}[subnet.Use]
		if tableKey != "" {
			all = append(all, c.byID(key+"/table", &aws.RouteTableAssociation{Region: region, RouteTableID: c.id("rtb", tableKey), SubnetID: c.id("subnet", key)}, key, tableKey))
		}
	}
	c.awaitInventory(all)
	return all
}

// subnetIDs returns the private subnets, where the control plane, the nodes and the stores are.
func (c *Creation) subnetIDs() []string {
	if c.Cluster.Create.VPC == nil {
		return c.Cluster.AWS.VPC.SubnetIDs
	}
	var ids []string
	for _, zone := range c.Cluster.Create.VPC.Zones {
		ids = append(ids, c.id("subnet", model.SubnetKey(model.PrivateSubnet, zone)))
	}
	return ids
}
