package plan

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/tags"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// tenant says what the change does to one tenant.
func (c *comparison) tenant(p *pair) *Tenant {
	t := &Tenant{Name: p.id(), Action: Update}
	switch {
	case c.known.State != nil:
		t = c.fromState(p)
	case c.isBystander(p):
		c.followPeers(t, p, c.heldFor(p).among(c.before))
	default:
		t = c.fromGit(p)
	}
	c.traceSharing(t, p)
	return t
}

// fromGit compares the head with what the history says that the cluster holds.
func (c *comparison) fromGit(p *pair) *Tenant {
	t, h := &Tenant{Name: p.id(), Action: Update}, c.presumed(p)
	c.doubtTakeOver(t, p)
	switch {
	case p.before != nil && (h.inForce.Tenant == nil || len(c.base.Repeats[p.before.Object]) > 0):
		c.compareWithInvalidBase(t, p, admit.Tenant(c.base.Request(p.before)).Problems)
		c.doubtInvalidBase(t, p)
	default:
		c.compare(t, p, h)
		if h.acceptedIn != nil && len(t.problems) == 0 && p.after != nil {
			t.Changes = append(changes{{Type: Warning, Subject: "declaration",
				Detail: "is refused in the base, so this compares with the one that was last accepted" + h.acceptedIn.in()}}, t.Changes...)
		}
		c.doubtShortHistory(t, p, h)
	}
	return t
}

// compare compares the head with what the cluster holds.
func (c *comparison) compare(t *Tenant, p *pair, h *held) {
	switch {
	case h.inForce.Tenant != nil && p.after != nil:
		c.update(t, p, h.among(c.before))
	case h.inForce.Tenant != nil:
		c.remove(t, p, h.among(c.before))
	case p.after != nil:
		c.create(t, p)
	}
}

func (t *Tenant) refuse(problems ...load.Problem) {
	if len(problems) > 0 {
		t.Action, t.problems = Refuse, problems
	}
}

func (c *comparison) create(t *Tenant, p *pair) {
	is := pipeline.Tenant(c.head.RequestAmong(p.after, c.after))
	if is.Tenant == nil {
		t.refuse(p.after.Object.Problems(is.Problems)...)
		return
	}
	var found changes
	if adopts(is, v1alpha1.AdoptNamespace) {
		found.add(Adopted, "namespace "+is.Tenant.Namespace, "with all that it holds, which then goes with the tenant; its running pods come under default-deny at once, "+
			"and lose any traffic that no policy allows; new pods must meet the %s Pod Security level and fit the quota (%s); %s",
			is.Tenant.Controls.PodSecurity, quotaOf(is.Tenant), overview(is.Tenant))
	} else {
		found.add(Created, "namespace "+is.Tenant.Namespace, "%s", overview(is.Tenant))
	}
	t.doubtSources(is.Tenant)
	t.holds = c.withPast(t, nil, storesOf(is))
	t.billing = c.bill(nil, nil, is.Tenant, t.holds)
	found.stores(nil, t.holds)
	found.access(&model.Tenant{}, is.Tenant)
	found.sharing(pipeline.TenantOutcome{}, is)
	found.newEgress(is.Tenant)
	found.extraKinds(&model.Tenant{}, is.Tenant)
	found.profileRules(nil, is.Tenant)
	found.newProfileObjects(is.Tenant)
	found.newAdmission(is.Tenant)
	if isPaused(p.after) {
		found.wait()
		found.pausing(isClaim(p.after), false, true)
	}
	t.Action, t.Changes, t.stores = Create, found, storeList(is.Tenant)
}

func overview(t *model.Tenant) string {
	parts := []string{fmt.Sprintf("on %s, %s, %s, %s mode, %s compute", t.Cluster.Name, t.ComplianceTier, t.Environment.Tier, t.Isolation.Mode, t.Isolation.Compute)}
	if t.OwnsNodes() && t.Cluster.AWS.NodeInstanceType != "" {
		parts[0] += " of " + t.Cluster.AWS.NodeInstanceType
	}
	if len(t.Tags) > 0 {
		parts = append(parts, "tagged "+tags.Text(t.Tags))
	}
	if t.Environment.Production {
		parts = append(parts, "production")
	}
	for _, hostname := range t.Hostnames {
		parts = append(parts, "serves "+hostname)
	}
	for _, p := range t.Profiles {
		parts = append(parts, "profile "+p.Name)
	}
	for _, app := range t.Apps {
		if previews := t.PreviewsOf(app); previews != nil {
			parts = append(parts, "deploys "+previews.String())
		} else if !model.HasPreviews(app) {
			parts = append(parts, "deploys "+app.RepoURL)
		}
	}
	return strings.Join(parts, "; ")
}

// guardedSpec returns the spec for which the cluster refuses to delete a tenant, or nil if it allows that.
func guardedSpec(p *pair, h *held) *v1alpha1.TenantSpec {
	// The admission policy leasehold-flight-deletion reads the claim, which is ahead of its XTenant while it is paused.
	spec := h.declaration.Spec
	if p.before != nil && isPaused(p.before) {
		spec = p.before.Spec
	}
	if (h.inForce.Tenant.InFlight() || spec.Environment.Tier == v1alpha1.Flight) && spec.Lifecycle != v1alpha1.Decommissioning {
		return spec
	}
	return nil
}

func (c *comparison) remove(t *Tenant, p *pair, h *held) {
	was, pause := h.inForce.Tenant, pauseOf(p, h)
	if spec := guardedSpec(p, h); spec != nil {
		refusal := load.Problem{Object: p.object(), Field: "spec.lifecycle", Message: fmt.Sprintf(
			"%q keeps this flight tenant from being deleted, with its namespace and volumes; put it back with lifecycle: decommissioning, and delete it in a later change", spec.Lifecycle)}
		if p.before != nil {
			refusal = p.before.Object.Problem(refusal.Field, refusal.Message)
		}
		t.refuse(refusal)
		t.holds = h.stores()
		c.followPeers(t, p, h)
		return
	}
	var found changes
	found.add(Deleted, "namespace "+was.Namespace, "goes, with its pods and volumes")
	t.billing = c.bill(was, h.stores(), nil, nil)
	found.stores(h.stores(), nil)
	found.sharingEnds(was)
	if pause.was {
		found.wait()
		found.add(Changed, "reconciliation", "is paused, so the deletion waits until someone removes the annotation %s on the cluster", pauseAnnotation)
	}
	t.Action, t.Changes, t.stores = Delete, found, storeList(was)
}

func (c *comparison) update(t *Tenant, p *pair, h *held) {
	pause := pauseOf(p, h)
	switch {
	case !pause.is:
		c.arrive(t, p, h, theEdit)
	case !pause.whole:
		// Pausing a claim only stops its spec from being copied. Its XTenant still runs, and follows the records.
		h = c.arrive(t, p, h, whatIsHeld)
	default:
		h = c.followPeers(t, p, h)
	}
	if pause.is && (p.edited() || (pause.whole && p.concerned)) {
		later := &Tenant{Name: t.Name}
		c.arrive(later, p, h, theEdit)
		later.Changes.wait()
		t.absorb(later)
	}
	if pause.is && t.holds == nil {
		t.holds = h.stores()
	}
	t.Changes.pausing(!pause.whole, pause.was, pause.is)
}

// An arrival says which declaration the function is given.
type arrival int

const (
	theEdit arrival = iota
	whatIsHeld
)

// arrive adds what happens when the function gets a declaration and the head's records. It returns what the cluster then holds.
func (c *comparison) arrive(t *Tenant, p *pair, h *held, given arrival) *held {
	d := h.declaration
	if given == theEdit {
		d = p.after.Declaration
	}
	request := among(h.request(c.head, d), c.after)
	is := pipeline.Tenant(request)
	t.refuse(p.after.Object.Problems(is.Problems)...)
	t.warnings = p.after.Object.Problems(is.Warnings)
	if given == theEdit && h.turnsAway(p.after) {
		request = among(h.request(c.head, h.declaration), c.after)
		is = pipeline.Tenant(request)
		if h.source != nil {
			t.asides = append(t.asides, "The API server refuses the whole edit of Tenant "+t.Name+", so it revokes nothing until that is mended.")
		}
	}

	// A refused tenant keeps its last declaration, but a few edits reach it all the same.
	next := *h
	t.holds = h.stores()
	if is.Tenant != nil {
		t.doubtSources(is.Tenant)
		next.inForce, next.status = is, *is.Status
		t.holds = c.withPast(t, t.holds, storesOf(is))
		former := markLostRights(h.stores(), is)
		t.billing = c.bill(h.inForce.Tenant, former, is.Tenant, t.holds)
		t.Changes.stores(former, t.holds)
		t.Changes = c.between(t.Changes, request, h.inForce, is)
	}
	if len(t.Changes)+len(is.Problems) > 0 {
		t.ReachedBy = c.reachedBy(*request, h.inForce, is)
	}
	return &next
}

// absorb adds the findings on the edits that wait for a paused tenant to resume.
func (t *Tenant) absorb(later *Tenant) {
	t.Changes, t.warnings = append(t.Changes, later.Changes...), append(t.warnings, later.warnings...)
	t.refuse(append(t.problems, later.problems...)...)
	t.billing = t.billing.then(later.billing)
	t.unseen, t.notes = append(t.unseen, later.unseen...), append(t.notes, later.notes...)
	if len(t.ReachedBy) == 0 {
		t.ReachedBy = later.ReachedBy
	}
}

// between adds every other difference between two outcomes to the changes of their stores. The request is the one that gave the second.
func (c *comparison) between(found changes, request *admit.Request, was, is pipeline.TenantOutcome) changes {
	found.settings(was.Tenant, is.Tenant)
	found.admission(was.Tenant, is.Tenant)
	found.nodes(was.Tenant, is.Tenant)
	found.subnets(was.Tenant, is.Tenant)
	found.storeIngress(was.Tenant, is.Tenant)
	found.access(was.Tenant, is.Tenant)
	found.sharing(was, is)
	found.network(was.Tenant, is.Tenant)
	found.profileRules(was.Tenant, is.Tenant)
	found.virtualCluster(was, is)
	found.resources(request, was, is)
	// A refused Team keeps the principals that it had.
	if team := c.head.Platform.Team(is.Tenant.Team); team == nil || len(team.Problems) == 0 {
		found.developers(principalsOf(c.base.Platform, was.Tenant), principalsOf(c.head.Platform, is.Tenant))
	}
	return found
}

func storeList(t *model.Tenant) string {
	var list []string
	for _, s := range t.Stores {
		list = append(list, s.Name+" "+string(s.Kind))
	}
	return strings.Join(list, ",")
}

// pointOutRenames explains a deletion whose author probably meant a rename.
func pointOutRenames(tenants []*Tenant) {
	likeness := func(t *Tenant) string { return path.Dir(t.Name) + " " + t.stores }
	created := map[string]string{}
	for _, t := range tenants {
		if t.Action == Create {
			created[likeness(t)] = t.Name
		}
	}
	for _, t := range tenants {
		if name := cmp.Or(created[likeness(t)], t.Name); t.Action == Delete && t.stores != "" && name != t.Name {
			t.Changes[0].Detail += "; a tenant cannot be renamed, and " + name + " gets these stores only through its Team's adoptions"
		}
	}
}
