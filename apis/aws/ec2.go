package aws

// SecurityGroup is a VPC security group.
type SecurityGroup struct {
	Region      string `json:"region"`
	Name        string `json:"name"`
	Description string `json:"description"`
	VPCID       string `json:"vpcId"`
	Tags        Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (SecurityGroup) Kind() Kind { return Kind{Service: "ec2", Name: "SecurityGroup"} }

// SecurityGroupIngressRule opens ports to another group, or to a range of addresses.
type SecurityGroupIngressRule struct {
	Region                    string `json:"region"`
	SecurityGroupID           string `json:"securityGroupId,omitempty"`
	ReferencedSecurityGroupID string `json:"referencedSecurityGroupId,omitempty"`
	Description               string `json:"description,omitempty"`
	IPProtocol                string `json:"ipProtocol"`
	FromPort                  int32  `json:"fromPort"`
	ToPort                    int32  `json:"toPort"`
	Tags                      Tags   `json:"tags,omitempty"`
	CIDRIPv4                  string `json:"cidrIpv4,omitempty"`
}

// Kind implements Parameters.
func (SecurityGroupIngressRule) Kind() Kind {
	return Kind{Service: "ec2", Name: "SecurityGroupIngressRule"}
}
