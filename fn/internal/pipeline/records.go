package pipeline

import (
	"cmp"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/core/tags"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/cluster"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/eks"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/team"
	"leasehold.dev/leasehold/fn/internal/pipeline/report"
)

// hub is the cluster where Crossplane runs, and where a Team's objects go.
var hub = model.Cluster{TenantClusterSpec: &v1alpha1.TenantClusterSpec{Local: true}}

func requireForTeam(r *Request, t *admit.Team, from Source) {
	r.Platform = admit.NewPlatform(records(from, v1alpha1.KindTenantCluster, "")...)
	r.namespace = localNamespace(from, t.Spec.ClaimNamespace)
}

// runTeam works out the access that a Team's developers have. It does not compose
// the namespace of the team's claims, because deleting the Team would then delete them.
func runTeam(r *Request, t *admit.Team) Outcome {
	if len(t.Problems) > 0 {
		return refuse(t.Problems, r.Observed)
	}
	clusters, problems := admit.TeamClusters(t, r.Platform)
	f := r.factory(naming.Owner{Team: t.Name}, v1alpha1.LabelTeam, t.Name, t.Spec.Tags)
	resources := team.ClaimAccess(t.Name, t.Spec)
	// A Team that comes from a file has no cluster in which to find its namespace.
	if r.namespace == nil && !r.Composite.FromFile() {
		resources[0].HeldFor = "namespace " + t.Spec.ClaimNamespace + " to be created"
	}
	access, roleARNs := team.DeveloperAccess(f, t.Spec.Developers, clusters)
	cluster.AwaitCRDs(r.Platform.MissingCRDs(), access)
	awaitCreatedClusters(r.Platform, access)
	resources = append(resources, access...)

	out := Outcome{Problems: problems, Conditions: []report.Condition{report.Accepted(problems)}}
	view, err := out.emit(hub, f, r.Preview, resources)
	if err != nil {
		return InternalError(err)
	}
	progress := view.Progress(resources)
	if len(problems) > 0 && out.drops(r.Observed) {
		return fatal(problems)
	}
	out.Ready = len(problems) == 0 && progress.Ready()
	out.CompositeStatus = &v1alpha1.TeamStatus{Group: t.Spec.Developers.Group, RoleARNs: roleARNs, Message: progress.Message()}
	return out
}

// awaitCreatedClusters holds back a Team's access entry on each cluster that has yet to be created.
func awaitCreatedClusters(p *admit.Platform, access []resource.Resource) {
	for _, c := range p.Clusters {
		if c.Spec.Create == nil || (c.State.Creation != nil && c.State.Creation.Endpoint != "") {
			continue
		}
		for i := range access {
			if access[i].Key == team.AccessEntryKey(c.Model()) {
				access[i].HeldFor = "TenantCluster " + c.Name + " to create its cluster"
			}
		}
	}
}

func requireForCluster(r *Request, c *admit.Cluster, from Source) {
	r.Platform = admit.NewPlatform(records(from, v1alpha1.KindTenantCluster, "")...)
	if r.Preview || len(c.Problems) > 0 {
		return
	}
	for _, crd := range cluster.CRDs(c.Spec) {
		if installed := from.Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", crd); installed == nil || cluster.TooOld(installed) {
			r.missingCRDs = append(r.missingCRDs, crd)
		}
	}
	if c.Spec.Create != nil && len(cluster.Essential(r.missingCRDs)) == 0 {
		r.occupancy = lookUpOccupancy(r, c.Model(), from)
	}
}

// runCluster works out the resources that a cluster needs once, whatever its tenants.
func runCluster(r *Request, c *admit.Cluster) Outcome {
	problems := admit.ClusterProblems(c, r.Platform)
	if missing := cluster.Essential(r.missingCRDs); len(missing) > 0 && len(problems) == 0 {
		problems.Add("spec", "its settings need CRDs that are not installed (%s); install them, or change the settings", strings.Join(missing, ", "))
	}
	status := &v1alpha1.TenantClusterStatus{MissingCRDs: r.missingCRDs, ObservedGeneration: r.Composite.Metadata.Generation}
	if len(problems) > 0 {
		out := refuse(problems, r.Observed)
		out.Settling, out.CompositeStatus = len(r.missingCRDs) > 0, status
		return out
	}

	m := c.Model()
	var connection string
	if m.Create != nil {
		connection = eks.ConnectionName(m, r.Observed, r.recordUID())
		m = m.WithConnection(connection)
	}
	f := r.factory(m.Owner(r.Input.NamePrefix), v1alpha1.LabelCluster, m.Name, m.AWS.Tags)
	last := observed.As[v1alpha1.TenantClusterStatus](r.Composite, "status")
	composed := cluster.Compose(f, m, last.OIDCIssuer, r.Preview)
	if err := composed.AddInstalled(m, r.Composite.Metadata.Annotations.NewRules); err != nil {
		return InternalError(err)
	}
	status.OIDCIssuer, status.Tools = composed.Issuer, composed.Tools
	status.Version, status.ClusterSecurityGroupID = composed.EKS.Version, composed.EKS.SecurityGroupID
	if m.Create != nil {
		return runCreated(r, m, connection, f, &composed, status)
	}
	cluster.AwaitCRDs(r.missingCRDs, composed.Resources)
	out := Outcome{Conditions: []report.Condition{report.Accepted(nil)}, CompositeStatus: status}
	view, err := out.emit(m, f, r.Preview, composed.Resources)
	if err != nil {
		return InternalError(err)
	}
	progress := view.Progress(composed.Resources)
	out.Ready = progress.Ready()
	status.Message = cmp.Or(progress.Message(), composed.Notice)
	return out
}

// runProfile composes nothing, and reports whether the profile is valid.
func runProfile(_ *Request, p *admit.Profile) Outcome {
	return Outcome{Problems: p.Problems, Conditions: []report.Condition{report.Accepted(p.Problems)}, Ready: len(p.Problems) == 0}
}

// refuse returns the outcome for a refused record, which composes nothing. It is Fatal only if composing nothing
// would delete something, because a Fatal result leaves a Ready composite showing Ready.
func refuse(problems problem.List, state observed.State) Outcome {
	out := fatal(problems)
	out.Fatal = len(state) > 0
	return out
}

func (r *Request) factory(owner naming.Owner, label, name string, declaredTags map[string]string) *resource.Factory {
	owner.Prefix = r.Input.NamePrefix
	labels := map[string]string{label: name}
	return &resource.Factory{Namespace: r.Input.InfrastructureNamespace, Owner: owner, Labels: labels, Tags: tags.Merge(declaredTags, labels), Observed: r.Observed}
}
