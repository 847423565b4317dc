package aws

// VPC is a private network.
type VPC struct {
	Region             string `json:"region"`
	CIDRBlock          string `json:"cidrBlock"`
	EnableDNSSupport   bool   `json:"enableDnsSupport"`
	EnableDNSHostnames bool   `json:"enableDnsHostnames"`
	Tags               Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (VPC) Kind() Kind { return Kind{Service: "ec2", Name: "VPC"} }

// Subnet is a part of a VPC's range, in one availability zone.
type Subnet struct {
	Region           string `json:"region"`
	VPCID            string `json:"vpcId"`
	CIDRBlock        string `json:"cidrBlock"`
	AvailabilityZone string `json:"availabilityZone"`
	Tags             Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (Subnet) Kind() Kind { return Kind{Service: "ec2", Name: "Subnet"} }

// InternetGateway connects a VPC to the internet.
type InternetGateway struct {
	Region string `json:"region"`
	VPCID  string `json:"vpcId"`
	Tags   Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (InternetGateway) Kind() Kind { return Kind{Service: "ec2", Name: "InternetGateway"} }

// RouteTable holds the routes of some subnets.
type RouteTable struct {
	Region string `json:"region"`
	VPCID  string `json:"vpcId"`
	Tags   Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (RouteTable) Kind() Kind { return Kind{Service: "ec2", Name: "RouteTable"} }

// Route sends a range of addresses to a gateway.
type Route struct {
	Region               string `json:"region"`
	RouteTableID         string `json:"routeTableId"`
	DestinationCIDRBlock string `json:"destinationCidrBlock"`
	GatewayID            string `json:"gatewayId,omitempty"`
	NATGatewayID         string `json:"natGatewayId,omitempty"`
}

// Kind implements Parameters.
func (Route) Kind() Kind { return Kind{Service: "ec2", Name: "Route"} }

// RouteTableAssociation gives a subnet its route table.
type RouteTableAssociation struct {
	Region       string `json:"region"`
	RouteTableID string `json:"routeTableId"`
	SubnetID     string `json:"subnetId"`
}

// Kind implements Parameters.
func (RouteTableAssociation) Kind() Kind { return Kind{Service: "ec2", Name: "RouteTableAssociation"} }

// EIP is a public address.
type EIP struct {
	Region string `json:"region"`
	Domain string `json:"domain"`
	Tags   Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (EIP) Kind() Kind { return Kind{Service: "ec2", Name: "EIP"} }

// NATGateway lets private subnets call the internet.
type NATGateway struct {
	Region       string `json:"region"`
	SubnetID     string `json:"subnetId"`
	AllocationID string `json:"allocationId"`
	Tags         Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (NATGateway) Kind() Kind { return Kind{Service: "ec2", Name: "NATGateway"} }

// VPCEndpoint reaches an AWS service from inside a VPC.
type VPCEndpoint struct {
	Region            string `json:"region"`
	VPCID             string `json:"vpcId"`
	ServiceName       string `json:"serviceName"`
	VPCEndpointType   string `json:"vpcEndpointType"`
	PrivateDNSEnabled bool   `json:"privateDnsEnabled"`
	Tags              Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (VPCEndpoint) Kind() Kind { return Kind{Service: "ec2", Name: "VPCEndpoint"} }

// VPCEndpointRouteTableAssociation adds a gateway endpoint's route to a table.
type VPCEndpointRouteTableAssociation struct {
	Region        string `json:"region"`
	VPCEndpointID string `json:"vpcEndpointId"`
	RouteTableID  string `json:"routeTableId"`
}

// Kind implements Parameters.
func (VPCEndpointRouteTableAssociation) Kind() Kind {
	return Kind{Service: "ec2", Name: "VPCEndpointRouteTableAssociation"}
}

// VPCEndpointSubnetAssociation gives an interface endpoint an address in a subnet.
type VPCEndpointSubnetAssociation struct {
	Region        string `json:"region"`
	VPCEndpointID string `json:"vpcEndpointId"`
	SubnetID      string `json:"subnetId"`
}

// Kind implements Parameters.
func (VPCEndpointSubnetAssociation) Kind() Kind {
	return Kind{Service: "ec2", Name: "VPCEndpointSubnetAssociation"}
}

// VPCEndpointSecurityGroupAssociation gives an interface endpoint a security group.
type VPCEndpointSecurityGroupAssociation struct {
	Region          string `json:"region"`
	VPCEndpointID   string `json:"vpcEndpointId"`
	SecurityGroupID string `json:"securityGroupId"`
}

// Kind implements Parameters.
func (VPCEndpointSecurityGroupAssociation) Kind() Kind {
	return Kind{Service: "ec2", Name: "VPCEndpointSecurityGroupAssociation"}
}

// VPCEndpointObservation holds the fields that Leasehold reads from the status of a VPCEndpoint.
type VPCEndpointObservation struct {
	// CIDRBlocks holds the ranges of a gateway endpoint's service.
	CIDRBlocks []string `json:"cidrBlocks,omitempty"`
}
