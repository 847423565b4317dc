package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

const subjectCluster = "cluster"

// creationRefusals returns what the function would refuse in an edit to a created cluster. The stored record is nil for a new one, and has a status only if it comes from an export.
func creationRefusals(stored map[string]any, is *admit.Cluster) problem.List {
	if is == nil || is.Spec.Create == nil || len(is.Problems) > 0 {
		return nil
	}
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(stored, path...)
		return value
	}
	running, armed := text("spec", "create", "version"), text("spec", "create", "deletionPolicy") == string(v1alpha1.Delete)
	if text("status", "creation", "phase") != "" {
		running = text("status", "version")
		armed, _, _ = unstructured.NestedBool(stored, "status", "creation", "armed")
	}
	if is.Model().Decommissioning() {
		return admit.TeardownProblems(armed, nil)
	}
	return admit.VersionProblems(running, is.Spec.Create.Version)
}

// clusterEffects says what an edit to a record does to the cluster that it creates. Either record may be nil.
func clusterEffects(was, is *declared.Record) changes {
	var c changes
	switch before, after := createdBy(was), createdBy(is); {
	case before == nil && after == nil:
	case before == nil:
		c.newCluster(*after)
	case after == nil && before.Decommissioning():
		c.add(Warning, subjectCluster, "whatever the teardown has not deleted yet stays in AWS; delete the record only once status.creation.phase is Decommissioned")
	case after == nil:
		c.add(Orphaned, subjectCluster, "EKS cluster %s and its network stay in AWS, and are still billed; the hub loses its way in until the same record is created again", before.AWS.ClusterName)
		if len(before.Tools) > 0 {
			c.add(Lost, "tools", "their IAM roles are deleted with the record")
		}
	case after.Decommissioning() && !before.Decommissioning():
		c.tornDown(*after)
	case before.Decommissioning() && !after.Decommissioning():
		c.add(Created, subjectCluster, "whatever the teardown has deleted is created again, empty")
	case !after.Decommissioning():
		c.clusterSettings(*before, *after)
		c.clusterAccess(before.Create, after.Create)
		c.engine(before.GitOps, after.GitOps)
	}
	return c
}

// createdBy returns the cluster that a valid record creates, or nil.
func createdBy(r *declared.Record) *model.Cluster {
	if r == nil || r.Cluster == nil || r.Cluster.Spec.Create == nil || len(r.Cluster.Problems) > 0 {
		return nil
	}
	return new(r.Cluster.Model())
}

func (c *changes) newCluster(cluster model.Cluster) {
	create := cluster.Create
	c.add(Created, subjectCluster, "EKS %s called %s in account %s, %s, with %s of %s; it is billed from now on",
		create.Version, cluster.AWS.ClusterName, cluster.AWS.AccountID, cluster.AWS.Region, page.Count(int(create.Nodes.Min), "node"), create.Nodes.InstanceType)
	if vpc := create.VPC; vpc != nil {
		c.add(Created, "network", "VPC %s in %s, with %s and endpoints for %s", vpc.CIDR, strings.Join(vpc.Zones, ", "),
			page.Count(model.NATGateways(vpc), "NAT gateway"), strings.Join(slices.Concat(model.GatewayServices, model.InterfaceServices), ", "))
	}
	c.clusterAccess(&v1alpha1.ClusterCreation{}, create)
	c.engine(nil, cluster.GitOps)
	c.clusterArming(v1alpha1.Retain, create.DeletionPolicy)
}

func (c *changes) tornDown(cluster model.Cluster) {
	c.add(Destroyed, subjectCluster, "EKS cluster %s is deleted with its nodes, its roles and all that still runs there, once no tenant is on it; "+
		"its logs stay, as do any volumes and load balancers that pods made", cluster.AWS.ClusterName)
	if vpc := cluster.Create.VPC; vpc != nil {
		c.add(Warning, "network", "its gateways and endpoints are deleted; so is VPC %s, unless the security group of a retained store is in it", vpc.CIDR)
	}
}

func (c *changes) clusterSettings(before, after model.Cluster) {
	was, is := before.Create, after.Create
	if model.MinorsBehind(was.Version, is.Version) > 0 {
		c.add(Replaced, subjectCluster, "it is upgraded from %s to %s, which cannot be undone; every node is then replaced, tenants' dedicated nodes too", was.Version, is.Version)
		if model.MinorsBehind(is.Addons[model.AddonKubeProxy], is.Version) != 0 || is.Addons[model.AddonKubeProxy] == "" {
			c.add(Warning, "add-ons", "kube-proxy keeps its version, as each add-on does unless create.addons gives another")
		}
	}
	if from, to := was.Nodes.InstanceType, is.Nodes.InstanceType; from != to {
		c.add(Replaced, "nodes", "a group of %s is created; the group of %s is deleted once that is Ready, and its pods are then evicted", to, from)
		old, _ := model.ParseInstanceType(from) // Both records are valid.
		if next, _ := model.ParseInstanceType(to); next.IsArm() != old.IsArm() {
			c.add(Warning, "nodes", "%s has another processor architecture than %s, so every image on the cluster must be built for it", to, from)
		}
	}
	if was.VPC != nil && is.VPC != nil && was.VPC.NAT != is.VPC.NAT {
		c.add(Created, "network", "each zone gets a NAT gateway with a new public address, and open connections from all zones but the first are cut")
	}
	c.clusterArming(was.DeletionPolicy, is.DeletionPolicy)
}

func (c *changes) clusterArming(was, is v1alpha1.DeletionPolicy) {
	switch {
	case was == is:
	case is == v1alpha1.Delete:
		c.add(Armed, subjectCluster, "it has no deletion protection, and a later lifecycle: decommissioning tears it down")
	default:
		c.add(Changed, subjectCluster, "it is disarmed, and has deletion protection again")
	}
}

func (c *changes) clusterAccess(was, is *v1alpha1.ClusterCreation) {
	describe := func(t Type, subject, format string, these, others []string) {
		for _, item := range these {
			if !slices.Contains(others, item) {
				c.add(t, subject, format, item)
			}
		}
	}
	describe(Gained, "administrator", "%s may do anything on the cluster, in every tenant's namespace", is.AdminARNs, was.AdminARNs)
	describe(Lost, "administrator", "%s has no access; if a provider of the hub runs as that role, no tenant there can be changed", was.AdminARNs, is.AdminARNs)
	describe(Opened, "Kubernetes API", "from %s", is.PublicAccessCIDRs, was.PublicAccessCIDRs)
	describe(Closed, "Kubernetes API", "from %s", was.PublicAccessCIDRs, is.PublicAccessCIDRs)
}

func (c *changes) engine(was, is *v1alpha1.GitOps) {
	before, after := model.InstalledEngine(was), model.InstalledEngine(is)
	if before != "" && before != after {
		c.add(Warning, "GitOps", "%s is no longer managed, and keeps running until you uninstall it", before)
	}
	if after != "" && before != after {
		c.add(Created, "GitOps", "%s is installed", after)
	}
}

// clusterRisks counts the created clusters that a plan destroys or orphans.
func clusterRisks(records []*Record) []string {
	var risks []string
	for _, t := range []Type{Destroyed, Orphaned} {
		if n := count(records, func(r *Record) bool {
			return slices.ContainsFunc(r.Effects, func(c Change) bool { return c.Type == t })
		}); n > 0 {
			risks = append(risks, page.Count(n, "cluster")+" "+string(t))
		}
	}
	return risks
}
