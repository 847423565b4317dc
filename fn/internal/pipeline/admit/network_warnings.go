package admit

import (
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/network"
)

// awsDomains are the domains under which AWS's APIs answer, for every account.
var awsDomains = []string{"amazonaws.com", "amazonaws.com.cn", "api.aws", "on.aws"}

// networkWarnings returns a warning for each right that no flow serves, and for each flow that the cluster would not enforce as declared.
func networkWarnings(t *model.Tenant, spec *v1alpha1.TenantSpec) problem.List {
	var warnings problem.List
	warnOfLoadBalancers(t, &warnings)
	warnOfPrivateClients(t, spec, &warnings)
	warnOfAPIRights(t, &warnings)
	warnOfAWSRights(t, spec, &warnings)
	warnOfEgress(t, spec, &warnings)
	warnOfManyPorts(t, spec, &warnings)
	return warnings
}

func warnOfLoadBalancers(t *model.Tenant, warnings *problem.List) {
	if loadBalancers(t) == 0 || !t.Active() || slices.ContainsFunc(t.Profiles, (*model.Profile).AdmitsAddresses) {
		return
	}
	if len(t.Ingress) == 0 {
		warnings.Add("spec.quota.loadBalancers", "%d admits Services of type LoadBalancer, and no rule lets their clients in; add spec.ingress with the clients' range and the pods' ports", loadBalancers(t))
		return
	}
	vpc := t.Cluster.AWS.VPC
	if vpc == nil || len(t.Cluster.NetworkSettings().LoadBalancerCIDRs) > 0 {
		return
	}
	fromVPC := func(f network.Flow) bool {
		return f.Direction == network.Ingress && f.Transport == network.TCP && (f.Peer.Matches(vpc.CIDR) || network.Contains(vpc.CIDR, f.Peer.CIDR))
	}
	if !slices.ContainsFunc(network.Flows(t), fromVPC) {
		warnings.Add("spec.ingress", "admits nothing from the VPC, where a load balancer's health checks come from, and by default its TCP traffic too; "+
			"ask the platform team to set spec.network.loadBalancerCIDRs on TenantCluster %s", t.Cluster.Name)
	}
}

// warnOfPrivateClients warns of a private range that may hold pods, since a VPC can have more ranges than its record gives.
func warnOfPrivateClients(t *model.Tenant, spec *v1alpha1.TenantSpec, warnings *problem.List) {
	if t.Cluster.OnCilium() || len(t.Cluster.NetworkSettings().PodCIDRs) > 0 {
		return
	}
	for i, entry := range spec.Ingress {
		if network.IsPrivate(entry.CIDR) && !network.IsLoadBalancers(t.Cluster, entry.CIDR) {
			warnings.Add(fmt.Sprintf("spec.ingress[%d].cidr", i), "%q admits other tenants if their pods have addresses in it, from a second range of the VPC; "+
				"ask the platform team to set spec.network.podCIDRs on TenantCluster %s", entry.CIDR, t.Cluster.Name)
		}
	}
}

func warnOfAPIRights(t *model.Tenant, warnings *problem.List) {
	const field, gives = "spec.labels", "%s %s of TenantProfile %s gives pods rights in the Kubernetes API, "
	rights := network.APIRights(t)
	open := slices.IndexFunc(rights, func(right network.APIRight) bool { return right.Open })
	switch {
	case len(rights) == 0:
	case open < 0:
		warnings.Add(field, gives+"which the %s tier's allow-list keeps them from reaching; ask the platform team to name that tier in the profile's selector",
			rights[0].Kind, rights[0].Name, rights[0].Profile, t.ComplianceTier)
	case !t.Cluster.OnCilium() && len(t.Cluster.NetworkSettings().APIServerCIDRs) == 0:
		warnings.Add(field, gives+"which they reach only with EKS's own CNI and default Service range; ask the platform team to set spec.network.apiServerCIDRs on TenantCluster %s",
			rights[open].Kind, rights[open].Name, rights[open].Profile, t.Cluster.Name)
	}
}

// warnOfAWSRights warns of IAM rights that an allow-list may leave without a way to their service. Which services those are is unknown, so any way to AWS ends the warning.
func warnOfAWSRights(t *model.Tenant, spec *v1alpha1.TenantSpec, warnings *problem.List) {
	if !t.Controls.EgressAllowList || network.ReachesEndpoints(t) || slices.ContainsFunc(t.Egress, mayLeadToAWS) {
		return
	}
	remedy := "add the addresses of their VPC endpoints to spec.egress, or ask the platform team to set spec.aws.vpc.endpointCIDRs on TenantCluster " + t.Cluster.Name
	if t.Cluster.OnCilium() {
		remedy = "add each service's host to spec.egress, such as " + t.Cluster.Host("email")
	}
	const closed = "rights to AWS services that the %s tier's allow-list keeps pods from reaching; %s"
	for i, w := range spec.Workloads {
		if len(w.Policies) > 0 {
			warnings.Add(fmt.Sprintf("spec.workloads[%d].policies", i), "%q gives "+closed, w.Policies[0], t.ComplianceTier, remedy)
		}
	}
	for _, account := range network.RoleAccounts(t) {
		sts := ""
		if !account.Open {
			sts = "; include STS, unless the platform team names that tier in the profile's selector"
		}
		warnings.Add("spec.labels", "a profile gives ServiceAccount %s a role, with "+closed, account.Name, t.ComplianceTier, remedy+sts)
	}
}

func mayLeadToAWS(entry v1alpha1.Egress) bool {
	return slices.Contains(entry.Ports, 443) &&
		(entry.CIDR != "" || slices.ContainsFunc(awsDomains, func(domain string) bool { return strings.HasSuffix(entry.Host, "."+domain) }))
}

func warnOfEgress(t *model.Tenant, spec *v1alpha1.TenantSpec, warnings *problem.List) {
	for i, entry := range spec.Egress {
		field := fmt.Sprintf("spec.egress[%d]", i)
		coversAWS := func(domain string) bool { return slices.Contains(model.CoveringDomains("any."+domain), entry.Host) }
		if t.Controls.EgressAllowList && slices.ContainsFunc(awsDomains, coversAWS) {
			warnings.Add(field+".host", "%q matches AWS's hosts of every account, which defeats the allow-list (%s); name each host", entry.Host, compliance.EgressAllowList)
		}
		if entry.CIDR != "" && len(network.Servers(t.Cluster, entry.CIDR)) == 0 {
			warnings.Add(field+".cidr", "%q holds only pods and nodes of TenantCluster %s, so it stays closed; remove it", entry.CIDR, t.Cluster.Name)
		}
		if hidden := network.HiddenByInternet(t, entry.CIDR); len(hidden) > 0 {
			warnings.Add(field+".cidr", "%q does not reach %s with EKS's own CNI, where the rule for the internet closes that narrower range; give it an entry of its own", entry.CIDR, hidden[0])
		}
	}
}

func warnOfManyPorts(t *model.Tenant, spec *v1alpha1.TenantSpec, warnings *problem.List) {
	if t.Cluster.OnCilium() || len(spec.Egress)+len(spec.Ingress) == 0 {
		return
	}
	flows := network.Flows(t)
	for _, direction := range []network.Direction{network.Ingress, network.Egress} {
		worst, most := "", network.MostPorts
		for _, f := range flows {
			if f.Direction != direction || f.Peer.CIDR == "" {
				continue
			}
			if needed := network.PortsFor(t.Cluster, flows, direction, f.Peer.CIDR); needed > most {
				worst, most = f.Peer.CIDR, needed
			}
		}
		if worst != "" {
			warnings.Add("spec."+string(direction), "addresses in %s need %d ports or port ranges, counting wider ranges and the built-in rules; EKS's own CNI keeps %d of them at random, "+
				"and may drop DNS or the tenant's own traffic; give each server a narrower range, or use consecutive ports", worst, most, network.MostPorts)
		}
	}
}
