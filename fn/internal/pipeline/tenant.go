package pipeline

import (
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/core/tags"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/cluster"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/gitops"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/identity"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/isolation"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/logins"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/profile"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/sharing"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/vcluster"
	"leasehold.dev/leasehold/fn/internal/pipeline/report"
)

// A TenantOutcome is a tenant's Outcome, with what it was made from.
type TenantOutcome struct {
	Outcome
	// Tenant is what is in force: the last accepted declaration if there are Problems.
	// It is nil, as Status is, if the outcome is Fatal or waits for its cluster.
	Tenant *model.Tenant
	Status *v1alpha1.TenantStatus
	// Warnings lists the likely mistakes that admit found.
	Warnings problem.List
}

// requireForTenant looks up the tenant's Team, every cluster and profile, the namespace that they lead to,
// the stores that are being destroyed, the other tenants' halves of its grants and uses, and those ahead of a new tenant.
func requireForTenant(r *Request, d *admit.Declaration, from Source) {
	var team []admit.Record
	if canLookUp(d.Spec.Team) {
		team = records(from, v1alpha1.KindTeam, d.Spec.Team)
	}
	r.Platform = admit.NewPlatform(slices.Concat(team, records(from, v1alpha1.KindTenantCluster, ""), records(from, v1alpha1.KindTenantProfile, ""))...)

	r.queue = lookUpQueue(r, d, from)

	// Of the last status, only these parts matter here.
	last := observed.As[struct {
		Namespace  string                         `json:"namespace"`
		Destroying []v1alpha1.DestroyingDatastore `json:"destroying"`
	}](r.Composite, "status")
	naming := r.forAdmission(d)
	naming.Status.Namespace = last.Namespace
	r.namespace = localNamespace(from, admit.NamespaceOf(naming))
	r.destroying = lookUpDestroying(from, r.Input.InfrastructureNamespace, last.Destroying)
	r.halves = lookUpHalves(from, r.Input.InfrastructureNamespace, d)
}

func runTenant(r *Request, d *admit.Declaration) Outcome {
	request := r.forAdmission(d)
	request.Status = observed.As[v1alpha1.TenantStatus](r.Composite, "status")
	tenant := Tenant(request)
	if tenant.Status != nil {
		tenant.Status.Destroying = destroying(r, request.Status.Destroying, tenant.keys)
	}
	out := tenant.Outcome
	if out.Fatal && r.Composite.FromFile() && len(r.Platform.Clusters) == 0 {
		out.Problems.Add("", "no TenantCluster was given; pass the platform's records to `crossplane render` with --required-resources=FILE, "+
			"and add --context-values=%s=true to see every resource at once", v1alpha1.ContextPreview)
	}
	return r.takeTurn(d, out)
}

// forAdmission returns the request as admit takes it, without the last status.
func (r *Request) forAdmission(d *admit.Declaration) *admit.Request {
	return &admit.Request{Input: r.Input, Platform: r.Platform, Declaration: d, Observed: r.Observed, Existing: r.namespace, Halves: r.halves, Preview: r.Preview}
}

// Tenant works out every resource that a tenant should have, and its status.
func Tenant(r *admit.Request) TenantOutcome {
	last, r := &r.Status, admit.Recall(r)
	out := composeVerdict(r, admit.Tenant(r))
	if out.Fatal && len(r.Observed) > 0 {
		// Without this, the claim would go on showing the conditions of the last pass that changed something.
		out.Conditions = append(out.Conditions, notReady(report.ReasonRefused, "nothing is changed or repaired until the declaration is accepted")...)
		stores := admit.WithdrawnStores(r)
		if resources := withdrawOnly(r.Observed, stores, admit.WithdrawnShares(r, stores), admit.AllowedNow(r)); resources != nil {
			out.Fatal, out.Resources, out.CompositeStatus = false, resources, last
		}
	}
	return out
}

// Presumed works out what a tenant would have if its records did not refuse it. The result is for comparing, and must never be applied.
func Presumed(r *admit.Request) TenantOutcome { return composeVerdict(r, admit.Presume(r)) }

func composeVerdict(r *admit.Request, verdict admit.Verdict) TenantOutcome {
	t := verdict.Tenant
	switch {
	case verdict.Wait != "":
		return TenantOutcome{Outcome: waitForCluster(verdict.Wait)}
	case t == nil:
		return TenantOutcome{Outcome: fatal(verdict.Problems)}
	}
	f := &resource.Factory{
		Namespace: r.Input.InfrastructureNamespace, Owner: t.Owner, Observed: r.Observed, IDs: t.ResourceIDs,
		Labels: map[string]string{v1alpha1.LabelTeam: t.Team, v1alpha1.LabelTenant: t.Name},
	}
	f.Tags = tags.Merge(t.Tags, f.Labels)
	parts, err := compose(t, f)
	if err != nil {
		return TenantOutcome{Outcome: InternalError(err)}
	}

	cluster.AwaitCRDs(r.Platform.MissingCRDs(), parts.isolation, parts.data, parts.workloads)
	out := TenantOutcome{Outcome: Outcome{Problems: verdict.Problems}, Tenant: t, Warnings: verdict.Warnings}
	view, err := out.emit(t.Cluster, f, t.Preview, parts.isolation, parts.data, parts.workloads, parts.shared)
	if err != nil {
		return TenantOutcome{Outcome: InternalError(err)}
	}
	labelForLookups(t, out.Resources)
	if problems := out.wrongKinds(r.Observed); len(problems) > 0 {
		return TenantOutcome{Outcome: fatal(problems)}
	}
	out.Status = report.TenantStatus(t, parts.stores, &r.Status, view)
	out.Status.Accepted = verdict.Accepted
	out.Status.NodeGroups, out.Status.KeptSubnetIDs = isolation.NodeGroupStatus(t, r.Observed, parts.isolation), t.KeptSubnets
	out.Status.ResourceIDs = view.ResourceIDs(r.Status.ResourceIDs, parts.data, parts.workloads, parts.shared)
	out.Status.Grants, out.Status.Uses = view.Shares(t, parts.shared)
	if err := remember(t, r.Observed, parts.isolation, out.Status); err != nil {
		return TenantOutcome{Outcome: InternalError(err)}
	}
	out.CompositeStatus = out.Status
	out.Conditions = []report.Condition{
		report.Accepted(verdict.Problems),
		isolated(r.Platform, t, view.Progress(parts.isolation)),
		view.Progress(parts.data).Condition(v1alpha1.ConditionDatastoresReady),
		view.Progress(slices.Concat(parts.workloads, parts.shared)).Condition(v1alpha1.ConditionWorkloadsReady),
	}
	out.Ready = len(verdict.Problems) == 0 && !out.Settling
	return out
}

// remember puts the lasting part of the status on the namespace. A preview applies nothing, so it has nothing to remember.
func remember(t *model.Tenant, state observed.State, isolating []resource.Resource, status *v1alpha1.TenantStatus) error {
	if t.Preview {
		return nil
	}
	memory, err := admit.Memory(status)
	namespace := slices.IndexFunc(isolating, func(r resource.Resource) bool { return r.Key == model.KeyNamespace })
	isolating[namespace].Annotate(v1alpha1.AnnotationMemory, memory)
	status.Supersedes = admit.Supersedes(state, memory)
	return err
}

// isolated returns the Isolated condition. On a remote cluster it also depends on the record, which delivers the admission policies.
func isolated(p *admit.Platform, t *model.Tenant, progress report.Progress) report.Condition {
	if !t.Cluster.Local && len(p.Called(t.Cluster.Name)) == 0 {
		progress.Failures = append(progress.Failures,
			"TenantCluster "+t.Cluster.Name+" is missing, so nothing keeps its admission policies in place; ask the platform team to restore it")
	}
	return progress.Condition(v1alpha1.ConditionIsolated)
}

// composed groups a tenant's resources by the condition that reports them.
type composed struct {
	isolation, data, workloads []resource.Resource
	// shared holds what it composes for other tenants, which is reported with its workloads.
	shared []resource.Resource
	stores []datastore.Composed
}

func compose(t *model.Tenant, f *resource.Factory) (composed, error) {
	c := composed{isolation: append(isolation.Compose(t, f), profile.Compose(t)...)}
	c.stores, c.data = datastore.Compose(t, f)
	loginJob, loginErr := logins.Compose(t, f)
	if loginErr != nil {
		return c, loginErr
	}
	c.data = append(c.data, loginJob...)
	release, err := vcluster.Compose(t, f)
	c.workloads = slices.Concat(identity.Compose(t, f), vcluster.HoldApps(f.Observed, gitops.Compose(t, f.Observed)), release)
	c.shared = sharing.Compose(t, f)

	afterNamespace(c.isolation, c.data, c.workloads, c.shared)
	for i := range c.stores {
		store := &c.stores[i]
		afterNamespace(store.Resources)
		c.data, store.Awaits = append(c.data, store.Resources...), logins.ForStore(t, loginJob, store.Store.ID())
	}
	offerAdoption(t, c.data, c.workloads, c.shared)
	return c, err
}

// offerAdoption gives a remedy to each resource that AWS knows only by ID, for when AWS says that it exists already.
func offerAdoption(t *model.Tenant, groups ...[]resource.Resource) {
	for _, group := range groups {
		for i := range group {
			if r := &group[i]; r.KnownByID {
				r.OnDuplicate = datastore.AdoptionRemedy(t, v1alpha1.AdoptComposedPrefix+r.Key, "ID")
			}
		}
	}
}

// afterNamespace makes every resource wait until the namespace is the tenant's. If two
// tenants race for one name, the loser then creates nothing.
func afterNamespace(groups ...[]resource.Resource) {
	for _, group := range groups {
		for i := range group {
			if r := &group[i]; r.Key != model.KeyNamespace {
				r.Needs = append([]string{model.KeyNamespace}, r.Needs...)
			}
		}
	}
}

func waitForCluster(message string) Outcome {
	return Outcome{Conditions: append([]report.Condition{report.Accepted(nil)}, notReady(report.ReasonWaiting, message)...), Settling: true}
}

// notReady returns each of a tenant's conditions but Accepted, as False.
func notReady(reason, message string) []report.Condition {
	var conditions []report.Condition
	for _, conditionType := range []string{v1alpha1.ConditionIsolated, v1alpha1.ConditionDatastoresReady, v1alpha1.ConditionWorkloadsReady} {
		conditions = append(conditions, report.Condition{Type: conditionType, Reason: reason, Message: message})
	}
	return conditions
}
