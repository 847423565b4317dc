package cluster

import (
	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// lookUpEKS composes the resource that reads the EKS cluster, if the record needs its OIDC issuer or may have dedicated nodes.
// Nodes work without it, so for them alone it does not keep the record from being Ready, which would hold up every tenant.
func lookUpEKS(f *resource.Factory, c model.Cluster) []resource.Resource {
	credential, place := c.ProviderConfigs.Cluster, c.AWS
	forIssuer := c.Identity == v1alpha1.IRSA && place.OIDCIssuer == ""
	forNodes := place.NodeRoleARN != "" && place.ClusterName != "" && place.Region != ""
	if credential == "" || c.IsCreated() || (!forIssuer && !forNodes) {
		return nil
	}
	eks := f.AWS(c.EKSKey(), resource.LookedUp(credential), place.ClusterName, &aws.EKSCluster{Region: place.Region})
	eks.Optional = !forIssuer
	eks.OnNotFound = "the OIDC issuer is read from EKS cluster " + place.ClusterName + ", so create it, correct spec.aws.clusterName or set spec.aws.oidcIssuer"
	return []resource.Resource{eks}
}

// factsOf returns what dedicated nodes need to know of an EKS cluster. It has no version while the cluster is being upgraded.
func factsOf(eks *observed.Resource) model.EKSFacts {
	seen := observed.AtProvider[aws.EKSClusterObservation](eks)
	facts := model.EKSFacts{SecurityGroupID: seen.VPCConfig.ClusterSecurityGroupID}
	if seen.Status != aws.EKSUpdating {
		facts.Version = seen.Version
	}
	return facts
}

// usesIPv6 reports whether an EKS cluster is known to give its pods IPv6 addresses.
func usesIPv6(eks *observed.Resource) bool {
	return observed.AtProvider[aws.EKSClusterObservation](eks).KubernetesNetworkConfig.IPFamily == "ipv6"
}

func issuerOf(eks *observed.Resource) string {
	for _, id := range observed.AtProvider[aws.EKSClusterObservation](eks).Identity {
		for _, oidc := range id.OIDC {
			return oidc.Issuer
		}
	}
	return ""
}
