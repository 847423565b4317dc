package admit

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// A Cluster is a TenantCluster record, with the problems that it has by itself.
type Cluster struct {
	Name     string
	Spec     *v1alpha1.TenantClusterSpec
	Problems problem.List
	// Warnings are likely mistakes that are accepted all the same.
	Warnings problem.List
	State    ClusterState
}

// ClusterState is what a record's status says. A record from a file has the zero value, which counts as Ready.
type ClusterState struct {
	// Unready says why the record is not Ready.
	Unready     string
	OIDCIssuer  string
	MissingCRDs []string
	EKS         model.EKSFacts
	// Creation is nil unless the record has reported on a cluster that it creates.
	Creation *v1alpha1.CreationStatus
}

// WithStatus returns a copy of the record with the state that its stored object shows.
func (c *Cluster) WithStatus(stored *observed.Resource) *Cluster {
	status := observed.As[v1alpha1.TenantClusterStatus](stored, "status")
	state := ClusterState{OIDCIssuer: status.OIDCIssuer, MissingCRDs: status.MissingCRDs, Creation: status.Creation}
	state.EKS = model.EKSFacts{Version: status.Version, SecurityGroupID: status.ClusterSecurityGroupID}
	accepted, ready := stored.Condition(v1alpha1.ConditionAccepted), stored.Condition("Ready")
	switch {
	case accepted.Status == "False":
		state.Unready = cmp.Or(accepted.Message, "it is refused")
	case status.ObservedGeneration != 0 && status.ObservedGeneration < stored.Metadata.Generation:
		state.Unready = "its latest edit has not been checked yet"
	case ready.Status != "True" && (ready.Status != "" || !stored.FromFile()):
		state.Unready = cmp.Or(status.Message, ready.Message, "it has not been composed yet")
	}
	withStatus := *c
	withStatus.State = state
	return &withStatus
}

// eksFacts returns what a cluster's record has read from EKS. It returns none if they may describe another EKS cluster than the tenant's.
// A created cluster's count while it is not Ready too, because its upgrade may be waiting for a tenant's nodes.
func eksFacts(p *Platform, c model.Cluster) model.EKSFacts {
	if record := p.named(c.Name); record != nil && (record.State.Unready == "" || record.Spec.Create != nil) && record.Spec.AWS.ClusterName == c.AWS.ClusterName {
		return record.State.EKS
	}
	return model.EKSFacts{}
}

// MissingCRDs returns the CRDs that any record found missing. They all look on the cluster where Crossplane runs.
func (p *Platform) MissingCRDs() []string {
	var missing []string
	for _, c := range p.Clusters {
		missing = append(missing, c.State.MissingCRDs...)
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

// ReadCluster reads a TenantCluster.
func ReadCluster(object map[string]any) *Cluster {
	c := &Cluster{Name: text(object, "metadata", "name")}
	c.Spec, c.Problems = schema.Cluster(object)
	spec := c.Spec

	var found problem.List
	if len(validation.IsDNS1123Label(c.Name)) > 0 {
		found.Add("metadata.name", "%.80q is not a cluster's name; use up to 63 lowercase letters, digits and hyphens", c.Name)
	}
	if slices.Contains(spec.Roles, v1alpha1.RoleControlPlane) && spec.Zone != v1alpha1.Lower {
		found.Add("spec.zone", "%q is not for a cluster that runs pipelines; set zone: lower, or remove the control-plane role", spec.Zone)
	}
	need := func(field, value, user string) {
		if value == "" {
			found.Add("spec."+field, "is missing, and %s needs it; add it", user)
		}
	}
	needEKS := func(credential, name, user string) {
		need("providerConfigs."+credential, name, user)
		need("aws.accountID", spec.AWS.AccountID, user)
		need("aws.region", spec.AWS.Region, user)
		need("aws.clusterName", spec.AWS.ClusterName, user)
	}
	if !spec.Local && spec.Create == nil {
		need("providerConfigs.kubernetes", spec.ProviderConfigs.Kubernetes, "a cluster that is not local")
	}
	switch {
	case spec.Create != nil:
		needEKS("provision", spec.ProviderConfigs.Provision, "spec.create")
		if len(spec.Tools) > 0 {
			need("providerConfigs.cluster", spec.ProviderConfigs.Cluster, "spec.tools")
		}
	case spec.Identity == v1alpha1.IRSA && spec.AWS.OIDCIssuer == "":
		needEKS("cluster", spec.ProviderConfigs.Cluster, "finding the issuer for irsa")
	case len(spec.Tools) > 0:
		needEKS("cluster", spec.ProviderConfigs.Cluster, "spec.tools")
	}
	if spec.AWS.OIDCIssuer != "" {
		need("aws.accountID", spec.AWS.AccountID, "spec.aws.oidcIssuer")
	}
	checkARNs(c.Model(), &found)
	checkVPC(spec.AWS.VPC, &found)
	checkExtraKinds(spec.GitOps, &found)
	checkCreation(c.Model(), &found, &c.Warnings)
	checkClusterNetwork(c.Previewed(""), &found, &c.Warnings)
	if _, err := model.ParseInstanceType(cmp.Or(spec.AWS.NodeInstanceType, model.DefaultInstanceType)); err != nil {
		found.Add("spec.aws.nodeInstanceType", "%.40q %s", spec.AWS.NodeInstanceType, err)
	}
	checkTags("spec.aws.tags", spec.AWS.Tags, &found, &c.Warnings)
	c.Warnings = append(c.Warnings, valueless(object, "spec.aws.tags", "nothing gets that tag from this cluster")...)
	c.Problems = c.Problems.Then(found)
	return c
}

// checkARNs refuses an ARN in another account or partition, as happens when it is copied from another record.
func checkARNs(c model.Cluster, found *problem.List) {
	if c.AWS.AccountID == "" || c.AWS.Region == "" {
		return
	}
	check := func(field, arn string) {
		if arn != "" && !c.CanUse(arn) {
			found.Add(field, "%q is in another account or partition; use one that starts with %s", arn, c.IAMARN(""))
		}
	}
	check("spec.aws.permissionsBoundaryARN", c.AWS.PermissionsBoundaryARN)
	check("spec.aws.nodeRoleARN", c.AWS.NodeRoleARN)
	check("spec.aws.backupRoleARN", c.AWS.BackupRoleARN)
	for i, tool := range c.Tools {
		for j, arn := range tool.PolicyARNs {
			check(fmt.Sprintf("spec.tools[%d].policyARNs[%d]", i, j), arn)
		}
	}
}

func checkVPC(vpc *v1alpha1.VPC, found *problem.List) {
	if vpc == nil {
		return
	}
	if prefix, ok := checkCIDR("spec.aws.vpc.cidr", vpc.CIDR, found); ok && (!prefix.Addr().Is4() || prefix.Bits() < 8) {
		found.Add("spec.aws.vpc.cidr", "%q is not a VPC's IPv4 range; write one such as 10.0.0.0/16", vpc.CIDR)
	}
	for i, id := range vpc.RemovedSubnetIDs {
		if slices.Contains(vpc.SubnetIDs, id) {
			found.Add(fmt.Sprintf("spec.aws.vpc.removedSubnetIDs[%d]", i), "%q is still in subnetIDs; remove it from one of the two lists", id)
		}
	}
	for i, cidr := range vpc.EndpointCIDRs {
		checkCIDR(fmt.Sprintf("spec.aws.vpc.endpointCIDRs[%d]", i), cidr, found)
	}
}

// Model returns the cluster as its record declares it.
func (c *Cluster) Model() model.Cluster {
	return model.Cluster{Name: c.Name, TenantClusterSpec: c.Spec}
}

// Previewed returns the cluster as a preview of a new tenant sees it: a created one has placeholders for what AWS assigns.
func (c *Cluster) Previewed(namePrefix string) model.Cluster {
	m := c.Model()
	if m.Create == nil {
		return m
	}
	return m.WithFacts(m.PlaceholderFacts(namePrefix))
}

func (c *Cluster) answersTo(name string) bool {
	return c.Name == name || slices.Contains(c.Spec.Aliases, name)
}

// resolved returns the cluster with what AWS assigned filled in: a created cluster's network, and the OIDC issuer if it uses IRSA.
func (c *Cluster) resolved(r *Request) model.Cluster {
	m := c.Model()
	if m.Create != nil {
		facts, _ := c.createdFacts(r)
		m = m.WithFacts(facts)
	}
	switch last := r.Status.Accepted; {
	case m.Identity != v1alpha1.IRSA || m.AWS.OIDCIssuer != "":
		return m
	case c.State.OIDCIssuer != "":
		return m.WithIssuer(c.State.OIDCIssuer)
	case r.Preview:
		return m.WithIssuer(m.PlaceholderIssuer())
	case last != nil:
		return m.WithIssuer(last.Cluster.AWS.OIDCIssuer)
	}
	return m
}

// moved returns the name of a changed field that would abandon a tenant's namespace or stores. It is empty if no such field changed.
func moved(was, is *v1alpha1.TenantClusterSpec) string {
	switch {
	case was.Local != is.Local:
		return "spec.local"
	case was.AWS.AccountID != "" && was.AWS.AccountID != is.AWS.AccountID:
		return "spec.aws.accountID"
	case was.AWS.Region != "" && was.AWS.Region != is.AWS.Region:
		return "spec.aws.region"
	case was.AWS.VPC != nil && (is.AWS.VPC == nil || was.AWS.VPC.ID != is.AWS.VPC.ID):
		return "spec.aws.vpc"
	}
	return ""
}

// ClusterProblems returns a record's own problems, and its conflicts with the other TenantClusters.
func ClusterProblems(c *Cluster, p *Platform) problem.List {
	var found problem.List
	others := p.where(func(other *Cluster) bool { return other.Name != c.Name })
	hasLocal := c.Spec.Local
	for _, other := range others {
		hasLocal = hasLocal || other.Spec.Local
		if c.Spec.Local && other.Spec.Local {
			found.Add("spec.local", "true is set on TenantCluster %s too; mark only the one where Crossplane runs, as `leasehold clusters --local` does", other.Name)
		}
		if c.Spec.AWS.ClusterName != "" && c.Spec.AWS.AccountID != "" && c.Model().EKSARN() == other.Model().EKSARN() {
			found.Add("spec.aws.clusterName", "%q is the EKS cluster of TenantCluster %s too; remove the newer record, and give its name to the older as an alias", c.Spec.AWS.ClusterName, other.Name)
		}
		for i, alias := range c.Spec.Aliases {
			if other.answersTo(alias) {
				found.Add(fmt.Sprintf("spec.aliases[%d]", i), "%q also names TenantCluster %s; choose another alias", alias, other.Name)
			}
		}
	}
	if !hasLocal {
		found.Add("spec.local", "no TenantCluster is local; register the one where Crossplane runs, with local: true")
	}
	if p.hubIsLowerThan(c.Spec) {
		found.Add("spec.zone", `"upper" is out of reach of this Crossplane, which runs on a lower cluster; register it with a Crossplane on an upper one`)
	}
	return c.Problems.Then(found)
}
