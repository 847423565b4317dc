package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/network"
)

const (
	fewestSubnets, mostSubnets = 2, 6
	// usualZones is how many zones a cluster usually spans. More subnets than that suggest public ones beside the private.
	usualZones = 3

	withoutVPC = "so spec.aws.vpc is left out, and relational stores, caches, streams and dedicated nodes are refused"
)

// setVPC fills in the record's network, or warns that it cannot.
func (r *Repository) setVPC(c model.Cluster, e ExistingCluster, notes comments) error {
	config := e.EKS.ResourcesVPCConfig
	if e.VPCs == nil {
		r.warn("describe-cluster does not show the VPC's range, %s; to add it, run this again with --force and --vpcs FILE, the output of `aws ec2 describe-vpcs`", withoutVPC)
		return nil
	}
	i := slices.IndexFunc(e.VPCs, func(v VPC) bool { return v.VPCID == config.VPCID })
	if i < 0 {
		return fmt.Errorf("--vpcs lacks the cluster's VPC %q; run `aws ec2 describe-vpcs` in the account %s and the region %s", config.VPCID, c.AWS.AccountID, c.AWS.Region)
	}
	vpc := e.VPCs[i]
	subnets, err := r.chooseSubnets(e, vpc, notes)
	if err != nil {
		return err
	}
	if len(subnets) < fewestSubnets {
		r.warn("the cluster lacks subnets in two availability zones, %s; add it by hand", withoutVPC)
		return nil
	}
	c.AWS.VPC = &v1alpha1.VPC{ID: vpc.VPCID, CIDR: vpc.CIDRBlock, SubnetIDs: subnets[:min(len(subnets), mostSubnets)], NodeSecurityGroupID: config.ClusterSecurityGroupID}
	notes["nodeSecurityGroupID"] = "This is the cluster security group. If your nodes have another, list it in nodeSecurityGroupIDs, or they cannot reach stores."
	if config.ClusterSecurityGroupID == "" {
		r.warn("the cluster has no cluster security group, so stores in the VPC are refused; set spec.aws.vpc.nodeSecurityGroupID to the nodes' group")
	}
	setPodRanges(c, vpc, notes)
	return nil
}

// setPodRanges lists the VPC's ranges if pods may have addresses in one that the record would not assume.
func setPodRanges(c model.Cluster, vpc VPC, notes comments) {
	ranges := []string{vpc.CIDRBlock, network.SharedRange}
	assumed := len(ranges)
	for _, further := range vpc.CIDRBlockAssociationSet {
		if further.CIDRBlockState.State == "associated" && !network.Within(ranges, further.CIDRBlock) {
			ranges = append(ranges, further.CIDRBlock)
		}
	}
	if len(ranges) > assumed {
		settings := c.NetworkSettings()
		settings.PodCIDRs = ranges
		c.Network = &settings
		notes["podCIDRs"] = "The VPC has several ranges, and pods may have addresses in any of them."
	}
}

// chooseSubnets returns those of the cluster's subnets that suit stores: one in each zone, and private if there are enough.
func (r *Repository) chooseSubnets(e ExistingCluster, vpc VPC, notes comments) ([]string, error) {
	ids := e.EKS.ResourcesVPCConfig.SubnetIDs
	if e.Subnets == nil {
		notes["subnetIDs"] = "These are the cluster's own. Before the first apply, keep only private ones, each in another availability zone."
		if len(ids) > usualZones {
			r.warn("the cluster has %d subnets, so some are probably public or share a zone, and stores stay in the subnets that they start in; "+
				"edit spec.aws.vpc.subnetIDs, or run this again with --force and --subnets FILE, the output of `aws ec2 describe-subnets`", len(ids))
		}
		return ids, nil
	}
	var all []Subnet
	for _, id := range ids {
		i := slices.IndexFunc(e.Subnets, func(s Subnet) bool { return s.SubnetID == id })
		if i < 0 {
			return nil, fmt.Errorf("--subnets lacks the cluster's subnet %q; run `aws ec2 describe-subnets` in the cluster's account and region, with no filter", id)
		}
		all = append(all, e.Subnets[i])
	}
	// Tenants' network policies let them reach stores only in the VPC's first range.
	isOutside := func(s Subnet) bool { return !network.Contains(vpc.CIDRBlock, s.CIDRBlock) }
	suitable := slices.DeleteFunc(slices.Clone(all), func(s Subnet) bool { return s.isPublic() || isOutside(s) })
	if chosen := onePerZone(suitable); len(chosen) >= fewestSubnets {
		return chosen, nil
	}
	chosen := onePerZone(slices.Concat(suitable, all))
	for _, s := range all {
		var faults []string
		if s.isPublic() {
			faults = append(faults, "is public")
		}
		if isOutside(s) {
			faults = append(faults, "is outside the VPC's first range, where tenants reach their stores")
		}
		if len(faults) > 0 && slices.Contains(chosen, s.SubnetID) {
			r.warn("%s %s, and the cluster has no better subnet in %s; replace it in spec.aws.vpc.subnetIDs before the first apply", s.SubnetID, strings.Join(faults, " and "), s.AvailabilityZone)
		}
	}
	return chosen, nil
}

// isPublic reports whether a subnet hands out public addresses, or is marked for public load balancers. Its routes are not known here.
func (s Subnet) isPublic() bool {
	return s.MapPublicIPOnLaunch || slices.Contains(s.Tags, struct{ Key string }{Key: "kubernetes.io/role/elb"})
}

// onePerZone returns the ID of the first subnet in each zone.
func onePerZone(subnets []Subnet) []string {
	var ids, zones []string
	for _, s := range subnets {
		if !slices.Contains(zones, s.AvailabilityZone) {
			ids, zones = append(ids, s.SubnetID), append(zones, s.AvailabilityZone)
		}
	}
	return ids
}
