package model

import (
	"leasehold.dev/leasehold/apis/v1alpha1"
)

// ClusterRolePath is the IAM path of the roles of a created cluster, its nodes and its add-ons.
const ClusterRolePath = "/leasehold-clusters/"

// These are the policies of AWS's own that a created cluster's roles have, as paths under policy/.
var (
	ControlPlanePolicies = []string{"AmazonEKSClusterPolicy"}
	NodePolicies         = []string{"AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy"}
	VolumePolicies       = []string{"service-role/AmazonEBSCSIDriverPolicy"}
)

// AWSPolicyARN names a policy that AWS manages in the cluster's partition.
func (c Cluster) AWSPolicyARN(path string) string {
	return "arn:" + c.Partition() + ":iam::aws:policy/" + path
}

// Decommissioning reports whether the record asks for its created cluster to be torn down.
func (c Cluster) Decommissioning() bool {
	return c.Create != nil && c.Create.Lifecycle == v1alpha1.ClusterDecommissioning
}
