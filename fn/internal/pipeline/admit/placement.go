package admit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// findCluster returns the cluster that the tenant asks for, and checks that the tenant may
// run there. The record is nil if there is no valid one.
func findCluster(r *Request, team *Team, found *problem.List) (model.Cluster, *Cluster) {
	record, fault := lookUpCluster(r.Platform, r.Declaration.Spec.Cluster)
	if record == nil {
		found.Add("spec.cluster", "%s; %s", fault, alternatives(r, team))
		return model.Cluster{}, nil
	}
	for _, refusal := range placementProblems(r, team, record) {
		found.Add(refusal.Field, "%s; %s", refusal.Message, alternatives(r, team))
	}
	if last := r.Status.Accepted; last != nil && last.Spec.Cluster == record.Name {
		if field := moved(&last.Cluster, record.resolved(r).TenantClusterSpec); field != "" {
			found.Add("spec.cluster", "%s of TenantCluster %s has changed, which would abandon this tenant; the platform team must set it back", field, record.Name)
		}
		if record.State.Unready != "" {
			// An edit to a record reaches running tenants once the record has checked it.
			return model.Cluster{Name: record.Name, TenantClusterSpec: &last.Cluster}, record
		}
	}
	return record.resolved(r), record
}

func lookUpCluster(p *Platform, name string) (*Cluster, string) {
	matches := p.Locals()
	if len(matches) != 1 {
		return nil, fmt.Sprintf("%d TenantClusters are local, and the platform team must mark exactly one", len(matches))
	}
	if name != "" {
		matches = p.Called(name)
	}
	switch {
	case len(matches) == 0:
		return nil, fmt.Sprintf("%q is not a registered cluster", name)
	case len(matches) > 1:
		return nil, fmt.Sprintf("%q names more than one cluster (%s)", name, strings.Join(namesOf(matches), ", "))
	case len(matches[0].Problems) > 0:
		return nil, fmt.Sprintf("TenantCluster %s is invalid, which the platform team must fix (%s)", matches[0].Name, oneLine(matches[0].Problems))
	}
	return matches[0], ""
}

// alternatives returns a remedy that lists the clusters on which the tenant could run as it is declared.
func alternatives(r *Request, team *Team) string {
	fitting := r.Platform.where(func(c *Cluster) bool { return len(c.Problems) == 0 && len(placementProblems(r, team, c)) == 0 })
	if len(fitting) == 0 {
		return "no registered cluster would do, so change the declaration or ask the platform team"
	}
	return "these clusters would do: " + strings.Join(namesOf(fitting), ", ")
}

// placementProblems returns the reasons why the tenant may not run on a cluster.
func placementProblems(r *Request, team *Team, c *Cluster) problem.List {
	var found problem.List
	spec := r.Declaration.Spec
	if !slices.Contains(c.Spec.Roles, v1alpha1.RoleWorkloads) {
		found.Add("spec.cluster", "%q does not have the workloads role", c.Name)
	}
	if team != nil && !team.MayUse(c) {
		found.Add("spec.cluster", "%q is not among the clusters of Team %s", c.Name, team.Name)
	}
	if spec.Environment.Production && c.Spec.Zone != v1alpha1.Upper {
		found.Add("spec.environment.production", "true needs an upper cluster, and %q is lower", c.Name)
	}
	if spec.Environment.Tier == v1alpha1.Ground && c.Spec.Zone != v1alpha1.Lower {
		found.Add("spec.environment.tier", `"ground" needs a lower cluster, and %q is upper`, c.Name)
	}
	if r.Platform.hubIsLowerThan(c.Spec) {
		found.Add("spec.cluster", "%q is an upper cluster and this Crossplane runs on a lower one, but credentials flow down only", c.Name)
	}
	if c.Model().Decommissioning() && (r.Status.Accepted == nil || r.Preview) {
		found.Add("spec.cluster", "%q is being decommissioned, which waits until no tenant is placed on it", c.Name)
	}
	if reason := dedicationProblem(r, c); reason != "" {
		found.Add("spec.cluster", "%q %s", c.Name, reason)
	}
	return found
}

func dedicationProblem(r *Request, c *Cluster) string {
	d, to := r.Declaration, c.Spec.DedicatedTo
	compute := computeOf(d.Spec, compliance.Require(d.Spec.ComplianceTier))
	switch {
	case to == nil && compliance.Weaker(compute, v1alpha1.ComputeCluster):
		return ""
	case to == nil:
		return fmt.Sprintf("is shared, but compute isolation %q (%s tier) needs a cluster that is dedicatedTo this tenant or its tier", compute, d.Spec.ComplianceTier)
	case to.ComplianceTier != "" && to.ComplianceTier != d.Spec.ComplianceTier:
		return "is dedicated to the " + string(to.ComplianceTier) + " tier"
	case to.ComplianceTier == "" && (to.Team != d.Spec.Team || to.Tenant != d.Name):
		return "is dedicated to tenant " + to.Team + "/" + to.Tenant
	case compute != v1alpha1.ComputeAccount:
		return ""
	}
	sharing := r.Platform.where(func(other *Cluster) bool {
		return other.Spec.AWS.AccountID == c.Spec.AWS.AccountID && (other.Spec.DedicatedTo == nil || *other.Spec.DedicatedTo != *to)
	})
	if len(sharing) > 0 {
		return fmt.Sprintf("shares its AWS account with %s, but compute isolation %q needs the account to itself", strings.Join(namesOf(sharing), ", "), compute)
	}
	return ""
}

func computeOf(spec *v1alpha1.TenantSpec, controls compliance.Requirements) v1alpha1.Compute {
	return cmp.Or(spec.Isolation.Compute, controls.ComputeFloor)
}

func environmentTier(spec *v1alpha1.TenantSpec, c model.Cluster) v1alpha1.EnvironmentTier {
	if c.Zone == v1alpha1.Lower {
		return cmp.Or(spec.Environment.Tier, v1alpha1.Ground)
	}
	return cmp.Or(spec.Environment.Tier, v1alpha1.Flight)
}
