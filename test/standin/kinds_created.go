package standin

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// inVPC is a reference to the VPC that holds a resource.
var inVPC = reference{path: "vpcId", to: VPC, onDelete: blocksDeletion}

func uses(path string, to Kind) reference {
	return reference{path: path, to: to, onDelete: blocksDeletion}
}

// networkKinds returns the rules for a VPC and its parts. Whatever refers to a part keeps it from being deleted.
func networkKinds() map[Kind]rules {
	part := func(prefix string, immutable []string, references ...reference) rules {
		return rules{access: provisioned, assign: numbered(prefix), immutable: immutable, references: references}
	}
	// The provider finds a link by its two ends.
	link := func(one, other reference) rules {
		return rules{
			access: provisioned, immutable: []string{one.path, other.path}, references: []reference{one, other},
			assign: func(e *Entry) string { return e.text(one.path) + "_" + e.text(other.path) },
		}
	}
	subnet := part("subnet-", []string{"vpcId", "cidrBlock", "availabilityZone"}, inVPC)
	subnet.duplicate, subnet.clashes = "InvalidSubnet.Conflict", sameParameters("vpcId", "cidrBlock")
	route := part("", []string{"routeTableId", "destinationCidrBlock"}, uses("routeTableId", RouteTable), uses("gatewayId", InternetGateway), uses("natGatewayId", NATGateway))
	route.assign = func(e *Entry) string { return e.text("routeTableId") + "_" + e.text("destinationCidrBlock") }
	endpoint := part("vpce-", []string{"vpcId", "serviceName", "vpcEndpointType"}, inVPC)
	endpoint.outputs = func(e *Entry) map[string]any {
		switch {
		case e.text("vpcEndpointType") != "Gateway":
			return nil
		case strings.HasSuffix(e.text("serviceName"), ".s3"):
			return map[string]any{"cidrBlocks": []any{"198.51.100.0/24"}}
		}
		return map[string]any{"cidrBlocks": []any{"192.0.2.0/24"}}
	}
	vpc := part("vpc-", []string{"cidrBlock"})
	vpc.beforeDelete = func(c *Cloud, e *Entry) error { return c.inUse(e, SecurityGroup, "vpcId") }
	subnet.beforeDelete = func(c *Cloud, e *Entry) error {
		return errors.Join(c.inUse(e, EKSCluster, "vpcConfig.subnetIds"), c.inUse(e, DBSubnetGroup, "subnetIds"))
	}
	ofEndpoint := uses("vpcEndpointId", VPCEndpoint)
	return map[Kind]rules{
		VPC: vpc, Subnet: subnet, Route: route, VPCEndpoint: endpoint,
		InternetGateway:       part("igw-", nil, inVPC),
		RouteTable:            part("rtb-", []string{"vpcId"}, inVPC),
		RouteTableAssociation: part("rtbassoc-", []string{"subnetId"}, uses("routeTableId", RouteTable), uses("subnetId", Subnet)),
		EIP:                   part("eipalloc-", []string{"domain"}),
		NATGateway:            part("nat-", []string{"subnetId", "allocationId"}, uses("subnetId", Subnet), uses("allocationId", EIP)),
		EndpointRouteTable:    link(ofEndpoint, uses("routeTableId", RouteTable)),
		EndpointSubnet:        link(ofEndpoint, uses("subnetId", Subnet)),
		EndpointSecurityGroup: link(ofEndpoint, uses("securityGroupId", SecurityGroup)),
	}
}

// inUse refuses the deletion of an entry that one of a kind refers to. It serves the references whose target need not be in the ledger.
func (c *Cloud) inUse(e *Entry, by Kind, path string) error {
	for _, other := range c.entries {
		if other.Kind == by && other.Account.ID == e.Account.ID && slices.Contains(reference{path: path}.targets(other), e.Name) {
			return fmt.Errorf("DependencyViolation: %s is in use by a %s", e.Name, by)
		}
	}
	return nil
}

// createdClusterKinds returns the rules for an EKS cluster, and for what only a created one has.
func createdClusterKinds() map[Kind]rules {
	ofCluster := reference{path: "clusterName", to: EKSCluster, onDelete: vanishesWithIt}
	return map[Kind]rules{
		LogGroup: {access: access{write: provisioned.write}, arn: arnOf("logs", "log-group:")},
		EKSCluster: {
			access:       access{write: clusterOrProvision.write, destroy: provisioned.destroy},
			immutable:    []string{"roleArn", "bootstrapSelfManagedAddons"},
			references:   []reference{uses("roleArn", Role)},
			arn:          arnOf("eks", "cluster/"),
			outputs:      eksClusterOutputs,
			beforeUpdate: oneMinorUp,
			beforeDelete: func(c *Cloud, e *Entry) error {
				if e.enabled("deletionProtection") {
					return errors.New("InvalidRequestException: the cluster has deletion protection")
				}
				return c.inUse(e, NodeGroup, "clusterName")
			},
		},
		Addon: {
			access:     provisioned,
			assign:     func(e *Entry) string { return e.text("clusterName") + ":" + e.text("addonName") },
			immutable:  []string{"clusterName", "addonName"},
			defaults:   map[string]any{"addonVersion": "v1.35.0-eksbuild.1"},
			references: []reference{ofCluster},
		},
		AccessPolicy: {
			access: provisioned,
			assign: func(e *Entry) string {
				return e.text("clusterName") + "#" + e.text("principalArn") + "#" + e.text("policyArn")
			},
			immutable:  []string{"clusterName", "principalArn", "policyArn"},
			references: []reference{ofCluster},
		},
	}
}

func oneMinorUp(wanted map[string]any, e *Entry) error {
	to, _ := wanted["version"].(string)
	was, _ := strconv.Atoi(strings.TrimPrefix(e.text("version"), "1."))
	if to != e.text("version") && to != "1."+strconv.Itoa(was+1) {
		return fmt.Errorf("InvalidParameterException: Unsupported Kubernetes minor version update from %s to %s", e.text("version"), to)
	}
	return nil
}
