package admit

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/network"
)

// PrivateAPI says what a created cluster with no public ranges needs.
const PrivateAPI = "the cluster's API is private, so the hub needs a route to its VPC, and a rule for port 443 in its cluster security group, which Leasehold does not make"

var addonVersion = regexp.MustCompile(`^v\d+\.\d+\.\d+-eksbuild\.\d+$`)

// checkCreation checks the fields that are about creating a cluster.
func checkCreation(c model.Cluster, found, warnings *problem.List) {
	create := c.Create
	if create == nil {
		if c.ProviderConfigs.Provision != "" {
			found.Add("spec.providerConfigs.provision", "%q is only for a record with spec.create; remove it", c.ProviderConfigs.Provision)
		}
		if c.GitOps != nil && c.GitOps.Install {
			found.Add("spec.gitops.install", "true is only for a record with spec.create, because it would take over an engine that is there; install the engine yourself")
		}
		return
	}
	checkFitsCreation(c, found)
	checkCreatedVPC(c, found)
	checkAPIAccess(c, found, warnings)
	checkAddons(create, found)
	if engine := c.GitOps; engine != nil && engine.Install && engine.Engine == v1alpha1.Flux && model.MinorsBehind(create.Version, model.FluxKubernetes) > 0 {
		warnings.Add("spec.create.version", "%q is older than Flux %s supports; use %s or later, or install another Flux yourself", create.Version, model.FluxVersion, model.FluxKubernetes)
	}
	if _, err := model.ParseInstanceType(create.Nodes.InstanceType); err != nil {
		found.Add("spec.create.nodes.instanceType", "%.40q %s", create.Nodes.InstanceType, err)
	}
	if nodes := create.Nodes; nodes.Min > nodes.Max {
		found.Add("spec.create.nodes.min", "%d is more than max, which is %d; lower it, or raise max", nodes.Min, nodes.Max)
	}
	switch {
	case create.DeletionPolicy == v1alpha1.Delete && c.ProviderConfigs.Teardown == "":
		found.Add("spec.create.deletionPolicy", `"Delete" needs spec.providerConfigs.teardown; add that, or keep Retain`)
	case create.DeletionPolicy != v1alpha1.Delete && c.Decommissioning():
		found.Add("spec.create.lifecycle", `"decommissioning" tears down only an armed cluster; keep it active, and first set deletionPolicy: Delete in a change of its own`)
	}
}

// checkFitsCreation refuses the settings that describe a cluster unlike the one that Leasehold creates.
func checkFitsCreation(c model.Cluster, found *problem.List) {
	if c.Local {
		found.Add("spec.local", "true is not for a created cluster, because Crossplane must already run somewhere to create it; remove it")
	}
	if c.OnCilium() {
		found.Add("spec.cni", `"cilium" is not what a created cluster runs; remove it, or create the cluster yourself and register it`)
	}
	if c.AWS.OIDCIssuer != "" {
		found.Add("spec.aws.oidcIssuer", "%q cannot be the issuer of a cluster that is yet to be created; remove it", c.AWS.OIDCIssuer)
	}
	if engine := c.GitOps; engine != nil && (engine.Namespace == "default" || strings.HasPrefix(engine.Namespace, "kube-")) {
		found.Add("spec.gitops.namespace", "%q holds other pods, which would get the engine's network policy; use one such as flux-system or argocd", engine.Namespace)
	}
	if name := c.ProviderConfigs.Provision; name != "" && name == c.ProviderConfigs.Teardown {
		found.Add("spec.providerConfigs.teardown", "%q is the provision credential too; give deletions a credential of their own", name)
	}
}

func checkCreatedVPC(c model.Cluster, found *problem.List) {
	vpc, given := c.Create.VPC, c.AWS.VPC
	switch {
	case vpc == nil && given == nil:
		found.Add("spec.create.vpc", "is missing; add it, or name an existing VPC in spec.aws.vpc")
	case vpc != nil && given != nil:
		found.Add("spec.aws.vpc", "%q is given beside spec.create.vpc; keep one of the two", given.ID)
	case given != nil && given.NodeSecurityGroupID != "":
		found.Add("spec.aws.vpc.nodeSecurityGroupID", "%q cannot be the group that EKS makes for a created cluster; remove it, or move it to nodeSecurityGroupIDs", given.NodeSecurityGroupID)
	}
	if vpc == nil {
		return
	}
	if c.Partition() == "aws-cn" {
		found.Add("spec.create.vpc", "cannot be created in %s, where VPC endpoints have other names; create the VPC yourself, and name it in spec.aws.vpc", c.AWS.Region)
	}
	if prefix, ok := checkCIDR("spec.create.vpc.cidr", vpc.CIDR, found); ok && (!isInternal(prefix) || prefix.Bits() < model.WidestVPC || prefix.Bits() > model.NarrowestVPC) {
		found.Add("spec.create.vpc.cidr", "%q is not a private IPv4 range from a /%d to a /%d; write one such as 10.20.0.0/16", vpc.CIDR, model.WidestVPC, model.NarrowestVPC)
	}
	for i, zone := range vpc.Zones {
		field := fmt.Sprintf("spec.create.vpc.zones[%d]", i)
		letter, inRegion := strings.CutPrefix(zone, c.AWS.Region)
		switch {
		case c.AWS.Region != "" && (!inRegion || len(letter) != 1 || letter[0] < 'a'):
			found.Add(field, "%q is not the name of a zone in %s; write one such as %[2]sa", zone, c.AWS.Region)
		case slices.Index(vpc.Zones, zone) < i:
			found.Add(field, "%q is listed twice; name another zone", zone)
		}
	}
}

func isInternal(prefix netip.Prefix) bool {
	return prefix.Addr().Is4() && (prefix.Addr().IsPrivate() || network.Contains(network.SharedRange, prefix.String()))
}

func checkAPIAccess(c model.Cluster, found, warnings *problem.List) {
	if len(c.Create.PublicAccessCIDRs) == 0 {
		warnings.Add("spec.create.publicAccessCIDRs", "is not set, so %s; make them, or list the hub's public addresses here", PrivateAPI)
	}
	for i, cidr := range c.Create.PublicAccessCIDRs {
		field := fmt.Sprintf("spec.create.publicAccessCIDRs[%d]", i)
		switch prefix, ok := checkCIDR(field, cidr, found); {
		case !ok:
		case !prefix.Addr().Is4() || isInternal(prefix):
			found.Add(field, "%q is not a public IPv4 range, so EKS refuses it; list the addresses of the hub's NAT gateways", cidr)
		case prefix.Bits() < 8:
			warnings.Add(field, "%q opens the cluster's API to much of the internet; list only the hub's addresses and your own", cidr)
		}
	}
	for i, arn := range c.Create.AdminARNs {
		if c.AWS.Region != "" && len(c.Principals([]string{arn})) == 0 {
			found.Add(fmt.Sprintf("spec.create.adminARNs[%d]", i), "%q is in another partition; use one that starts with arn:%s:", arn, c.Partition())
		}
	}
}

func checkAddons(create *v1alpha1.ClusterCreation, found *problem.List) {
	for _, name := range slices.Sorted(maps.Keys(create.Addons)) {
		switch version := create.Addons[name]; {
		case !slices.Contains(model.Addons, name):
			found.Add("spec.create.addons", "%.60q is not an add-on that Leasehold installs; use %s", name, problem.Or(model.Addons))
		case version == "":
		case !addonVersion.MatchString(version):
			found.Add("spec.create.addons."+name, "%.60q is not an add-on's version; write one such as v1.2.3-eksbuild.1, from `aws eks describe-addon-versions`", version)
		case name == model.AddonKubeProxy && model.MinorsBehind(version, create.Version) < 0:
			found.Add("spec.create.addons."+name, "%q is newer than the cluster's version %s; use one that starts with v%[2]s", version, create.Version)
		}
	}
}

// overlapsHub warns of a private cluster that no route from the hub could reach.
func overlapsHub(c *Cluster, p *Platform) problem.List {
	var warnings problem.List
	if create := c.Spec.Create; create != nil && create.VPC != nil && len(create.PublicAccessCIDRs) == 0 {
		for _, hub := range p.Locals() {
			if vpc := hub.Spec.AWS.VPC; vpc != nil && network.Overlaps(vpc.CIDR, create.VPC.CIDR) {
				warnings.Add("spec.create.vpc.cidr", "%q overlaps the hub's %s, so the two cannot be peered; choose another range before the cluster is created", create.VPC.CIDR, vpc.CIDR)
			}
		}
	}
	return warnings
}
