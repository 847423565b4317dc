package model

import (
	"encoding/binary"
	"net/netip"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// A SubnetUse says what a created VPC's subnet is for.
type SubnetUse string

// Each zone has one subnet of each use.
const (
	// PrivateSubnet holds nodes, pods and stores.
	PrivateSubnet SubnetUse = "private"
	// PublicSubnet holds NAT gateways and public load balancers.
	PublicSubnet SubnetUse = "public"
	// EndpointSubnet holds only VPC endpoints.
	EndpointSubnet SubnetUse = "endpoints"
)

// These are the prefix lengths of the widest and the narrowest VPC that Leasehold creates.
const (
	WidestVPC    = 16
	NarrowestVPC = 20
)

// A Subnet is one subnet of a created VPC.
type Subnet struct {
	Use  SubnetUse
	Zone string
	CIDR string
}

// Key returns the subnet's composed-resource key.
func (s Subnet) Key() string { return SubnetKey(s.Use, s.Zone) }

// SubnetKey returns the composed-resource key of a zone's subnet for a use.
func SubnetKey(use SubnetUse, zone string) string { return "subnet/" + string(use) + "/" + zone }

// SubnetsIn divides a VPC. Each zone's private subnet takes a quarter of it, and its other two take an eighth of the last quarter each.
// A VPC whose range is invalid has none.
func SubnetsIn(vpc *v1alpha1.NewVPC) []Subnet {
	whole, err := netip.ParsePrefix(vpc.CIDR)
	if err != nil || !whole.Addr().Is4() || whole.Bits() < WidestVPC || whole.Bits() > NarrowestVPC {
		return nil
	}
	const quarters, thirtySeconds, lastQuarter, mostZones = 2, 5, 24, 3
	part := func(moreBits, index int) string {
		bits, address := whole.Bits()+moreBits, whole.Masked().Addr().As4()
		binary.BigEndian.PutUint32(address[:], binary.BigEndian.Uint32(address[:])+uint32(index)<<(32-bits)) //nolint:gosec // The index is below 32.
		return netip.PrefixFrom(netip.AddrFrom4(address), bits).String()
	}
	var subnets []Subnet
	for i, zone := range vpc.Zones {
		subnets = append(subnets,
			Subnet{Use: PrivateSubnet, Zone: zone, CIDR: part(quarters, i)},
			Subnet{Use: PublicSubnet, Zone: zone, CIDR: part(thirtySeconds, lastQuarter+i)},
			Subnet{Use: EndpointSubnet, Zone: zone, CIDR: part(thirtySeconds, lastQuarter+mostZones+i)})
	}
	return subnets
}

// EndpointSubnets returns the ranges in which a created VPC's interface endpoints have addresses.
func EndpointSubnets(vpc *v1alpha1.NewVPC) []string {
	var cidrs []string
	for _, subnet := range SubnetsIn(vpc) {
		if subnet.Use == EndpointSubnet {
			cidrs = append(cidrs, subnet.CIDR)
		}
	}
	return cidrs
}

// These are the services that a tenant's pods call for its stores and its identity. An egress allow-list reaches AWS only through their endpoints.
var (
	GatewayServices   = []string{"dynamodb", "s3"}
	InterfaceServices = []string{"secretsmanager", "sns", "sqs", "sts"}
)

// NATGateways returns how many of a created VPC's zones have a NAT gateway.
func NATGateways(vpc *v1alpha1.NewVPC) int {
	if vpc.NAT == v1alpha1.NATPerZone {
		return len(vpc.Zones)
	}
	return 1
}
