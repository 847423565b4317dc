package emulator

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator/wire"
)

// clusterSettings is what moto drops from a cluster, or cannot update. A call's input has the same members.
type clusterSettings struct {
	Network struct {
		VPCID             string   `json:"vpcId"`
		SubnetIDs         []string `json:"subnetIds"`
		SecurityGroupIDs  []string `json:"securityGroupIds"`
		ClusterGroupID    string   `json:"clusterSecurityGroupId"`
		PrivateAccess     bool     `json:"endpointPrivateAccess"`
		PublicAccess      bool     `json:"endpointPublicAccess"`
		PublicAccessCIDRs []string `json:"publicAccessCidrs"`
	} `json:"resourcesVpcConfig"`
	Access struct {
		AuthenticationMode string `json:"authenticationMode"`
	} `json:"accessConfig"`
	UpgradePolicy struct {
		SupportType string `json:"supportType"`
	} `json:"upgradePolicy"`
	DeletionProtection bool `json:"deletionProtection"`
}

func (x *exchange) clusterARN(name string) string { return x.arn("eks", "cluster/"+name) }

// createCluster checks the role and subnets, applies EKS's defaults, and makes the cluster's security group.
// Where the call names groups, the first stands for that one.
func createCluster(x *exchange, in struct{ Name, RoleArn string }) (any, error) {
	settings := &clusterSettings{}
	network := &settings.Network
	network.PublicAccess, network.PublicAccessCIDRs = true, []string{"0.0.0.0/0"}
	settings.Access.AuthenticationMode, settings.UpgradePolicy.SupportType = "CONFIG_MAP", "EXTENDED"
	if err := x.input.Into(settings); err != nil {
		return nil, err
	}
	if x.lacksRole(in.RoleArn) {
		return nil, refusal(eksInvalid, "The cluster's role %s is missing.", in.RoleArn)
	}
	if err := x.placeCluster(settings); err != nil {
		return nil, err
	}
	output, err := x.forward()
	if err != nil {
		return nil, err
	}
	if len(network.SecurityGroupIDs) > 0 {
		network.ClusterGroupID = network.SecurityGroupIDs[0]
	} else {
		var made groupInput
		group := arguments{"VpcId": network.VPCID, "GroupName": "eks-cluster-sg-" + in.Name + "-" + newID(8), "Description": "EKS created security group"}
		if err := x.ask("ec2", "CreateSecurityGroup", group, &made); err != nil {
			return nil, err
		}
		network.ClusterGroupID = made.GroupID
	}
	x.state.clusters[x.clusterARN(in.Name)] = settings
	x.keepTags(x.clusterARN(in.Name))
	return output, mendEach(x, output.Objects("cluster"), describeEKSCluster)
}

// placeCluster finds a cluster's VPC. It requires subnets in two zones and some way to reach the API, as EKS does.
func (s session) placeCluster(settings *clusterSettings) error {
	network := &settings.Network
	zones, err := s.zonesOf(network.SubnetIDs)
	switch {
	case err != nil:
		return refusal(eksInvalid, "A subnet among %v is missing.", network.SubnetIDs)
	case len(zones) < 2:
		return refusal(eksInvalid, "Subnets specified must be in at least two different AZs")
	case !network.PrivateAccess && !network.PublicAccess:
		return refusal(eksInvalid, "Private and public endpoint access cannot both be false")
	}
	first, err := s.subnet(network.SubnetIDs[0])
	network.VPCID = first.VPCID
	return err
}

// describeEKSCluster shows the settings, tags and version that the front keeps, and gives each cluster an address
// and an OIDC issuer of its own. moto's clusters share them.
func describeEKSCluster(x *exchange, seen eksCluster, object wire.Document) error {
	id := sha256.Sum256([]byte(seen.Arn))
	object.Set(x.state.clusters[seen.Arn])
	object.Set(arguments{
		"version": cmp.Or(x.state.versions[seen.Arn], seen.Version), "tags": x.state.tags[seen.Arn],
		"endpoint": fmt.Sprintf("https://%X.gr7.%s.eks.amazonaws.com", id[:16], x.region),
	})
	for _, identity := range object.Objects("identity") {
		for _, oidc := range identity.Objects("oidc") {
			oidc["issuer"] = fmt.Sprintf("https://oidc.eks.%s.amazonaws.com/id/%X", x.region, id[:16])
		}
	}
	return nil
}

// updateClusterConfig changes what the call names and keeps the rest. It takes one type of change in a call, as EKS does.
func updateClusterConfig(x *exchange, in eksName) (any, error) {
	if _, err := x.eksCluster(in.Name); err != nil {
		return nil, err
	}
	changes := maps.Clone(x.input)
	delete(changes, "name")
	delete(changes, "clientRequestToken")
	if len(changes) != 1 {
		return nil, refusal(eksInvalid, "Only one type of update can be allowed.")
	}
	settings := &clusterSettings{}
	if err := cmp.Or(wire.From(x.state.clusters[x.clusterARN(in.Name)]).Into(settings), changes.Into(settings), x.placeCluster(settings)); err != nil {
		return nil, err
	}
	if _, err := x.forward(); err != nil {
		return nil, err
	}
	x.state.clusters[x.clusterARN(in.Name)] = settings
	return x.newUpdate("ConfigUpdate"), nil
}

// deleteCluster refuses a protected cluster, and moto refuses one with node groups. As in EKS, the cluster's add-ons, access entries and
// associations go with it, and so does the security group that was made for it, unless another group's rule refers to that.
func deleteCluster(x *exchange, in eksName) (any, error) {
	arn := x.clusterARN(in.Name)
	settings := x.state.clusters[arn]
	if settings != nil && settings.DeletionProtection {
		return nil, refusal("InvalidRequestException", "The cluster %s has deletion protection, which must first be turned off.", in.Name)
	}
	output, err := mend(describeEKSCluster, "cluster")(x)
	if err != nil {
		return nil, err
	}
	forget := func(other string) bool {
		_, rest, _ := strings.Cut(strings.TrimPrefix(other, x.arn("eks", "")), "/")
		return strings.HasPrefix(other, x.arn("eks", "")) && strings.HasPrefix(rest+"/", in.Name+"/")
	}
	deleteKeys(x.state.clusters, forget)
	deleteKeys(x.state.versions, forget)
	deleteKeys(x.state.tags, forget)
	deleteKeys(x.state.addons, forget)
	deleteKeys(x.state.entries, forget)
	deleteKeys(x.state.associations, forget)
	if len(settings.Network.SecurityGroupIDs) == 0 {
		if err := x.do("ec2", "DeleteSecurityGroup", groupInput{settings.Network.ClusterGroupID}, nil); err != nil && !hasCode(err, inUse) {
			return nil, err
		}
	}
	return output, nil
}

func deleteKeys[T any](m map[string]T, unwanted func(string) bool) {
	maps.DeleteFunc(m, func(key string, _ T) bool { return unwanted(key) })
}

// subnetsOfClusters returns the subnets of every control plane and node group.
func (x *exchange) subnetsOfClusters() (ids []string, err error) {
	for _, settings := range x.state.clusters {
		ids = append(ids, settings.Network.SubnetIDs...)
	}
	for arn := range x.state.versions {
		if rest, isGroup := strings.CutPrefix(arn, x.arn("eks", "nodegroup/")); isGroup {
			names := strings.Split(rest, "/")
			group, err := x.nodeGroup(names[0], names[1])
			if err != nil {
				return nil, err
			}
			ids = append(ids, group.Subnets...)
		}
	}
	return ids, nil
}
