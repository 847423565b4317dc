package plan

import (
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// cannotSee records something that the plan may be missing about a tenant, which makes the plan incomplete.
func (t *Tenant) cannotSee(format string, args ...any) {
	t.unseen = append(t.unseen, "Tenant "+t.Name+" "+fmt.Sprintf(format, args...))
}

// A remark is a note that many tenants may share. The plan prints it once, with their names at the end.
type remark string

const (
	notInGit       remark = "The cluster has tenants that no known commit declares; the plan leaves them as they are, but if GitOps prunes one, its namespace and armed stores go"
	notOnCluster   remark = "The base declares tenants that the export lacks, so they count as new"
	notSynced      remark = "The cluster does not have the base's declaration of some tenants, so the plan also shows what earlier changes do to them"
	mayTakeBack    remark = "A new store may be one that was retained earlier, which the plan cannot know"
	mayBeArmed     remark = "A removed store is destroyed, not orphaned, if the cluster has not yet seen an earlier change disarm it, which the plan cannot know"
	mayRefuseAsNew remark = "A refusal for differing from the base is wrong if the cluster itself refuses the base, which the plan cannot know"
)

// blind reports whether older commits are unknown.
func (p *past) blind() bool { return p.noHistory || p.cut != "" }

// remedy says why older commits are unknown, and what to do about it.
func (p *past) remedy() string {
	if p.noHistory {
		return "a base that is not a Git ref has no history; give a Git ref, or --state"
	}
	return p.cut
}

// doubtInvalidBase marks the plan as incomplete if the change releases a tenant whose last accepted declaration is older than the known history.
func (c *comparison) doubtInvalidBase(t *Tenant, p *pair) {
	if c.past.blind() && p.concerned && t.Action != Refuse && len(t.Changes) > 0 {
		t.cannotSee("is refused in the base, and what it last ran is unknown, so this change may also carry out earlier ones, such as removing an armed store: %s.", c.past.remedy())
	}
}

// doubtTakeOver marks the plan as incomplete if the replay has refused commits of a tenant that the first release would have accepted.
func (c *comparison) doubtTakeOver(t *Tenant, p *pair) {
	if p.before != nil && p.concerned && admit.MayHaveTakenOver(p.before.Declaration, c.base.Platform) && len(admit.Tenant(c.base.Request(p.before)).Problems) > 0 {
		t.cannotSee("has an adoption that this release refuses and the first one carried out, so Git does not show what it runs; give --state.")
	}
}

// doubtSources marks the plan as incomplete for each new store whose source it cannot find. The cluster refuses one that it has not retained.
func (t *Tenant) doubtSources(is *model.Tenant) {
	for _, s := range is.Stores {
		if s.Restore.Presumed {
			t.cannotSee("restores store %s from %s, which no known commit declares, so whether the cluster has it is unknown; correct the name, or give --state.", s.Name, s.RestoreFrom.Datastore)
		}
	}
}

// doubtShortHistory says what the missing part of the history could change about a tenant's plan.
func (c *comparison) doubtShortHistory(t *Tenant, p *pair, h *held) {
	if !c.past.blind() {
		return
	}
	if h.pausedThroughout && !isPaused(p.after) {
		t.cannotSee("was paused before the known history starts, so the edits that now take effect are unknown: %s.", c.past.remedy())
	}
	if t.Action == Refuse && p.before != nil && p.after != nil && len(h.run(c.head, p.after.Declaration).Problems) > len((&held{}).run(c.head, p.after.Declaration).Problems) {
		t.notes = append(t.notes, mayRefuseAsNew)
	}
	if slices.ContainsFunc(t.Changes, func(change Change) bool { return change.Type == Orphaned }) {
		t.notes = append(t.notes, mayBeArmed)
	}
}

// doubtNewStore says that a store which looks new may be one that was retained before the known history. That makes the plan
// incomplete only if its entry would lose data, and if either the entry names an older store or more history could be had.
func (c *comparison) doubtNewStore(t *Tenant, s store) {
	switch namesOlder := s.ID() != s.Name; {
	case !c.past.blind() || c.known.State != nil:
	case (namesOlder && len(s.kind().Losses(nil, s.Datastore)) > 0) || (!c.past.noHistory && s.kind().Expiry(s.Datastore) != ""):
		t.cannotSee("declares store %s, which would lose data if it takes back a retained store, and whether there is one is unknown: %s.", s.Name, c.past.remedy())
	default:
		t.notes = append(t.notes, mayTakeBack)
	}
}

// fromState compares the head with what the export says that the cluster holds.
func (c *comparison) fromState(p *pair) *Tenant {
	t := &Tenant{Name: p.id(), Action: Update}
	switch {
	case p.exported == nil:
		return c.absentFromState(t, p)
	case c.isBystander(p):
		// No commit is known to have declared it, so no sync prunes it.
		h := fromExport(p.exported, c.head)
		t.notes, t.holds = []remark{notInGit}, h.stores()
		c.followPeers(t, p, h.among(c.before))
		return t
	}
	h, doubt := fromExport(p.exported, c.head), p.exported.Doubt()
	if h.inForce.Tenant == nil && !p.exported.NeverRan() {
		t = c.fromGit(p)
		if doubt == "" {
			doubt = "has a status that this release cannot read"
		}
	} else {
		c.compare(t, p, h)
	}
	if refusal := h.unexplainedRefusal(c.base); doubt == "" && refusal != "" && p.after != nil {
		doubt = "is refused on the cluster for a reason that the base does not show (" + page.Value(refusal) + ")"
	}
	if !isPaused(p.before) && (p.before == nil || !sameDeclaration(p.before.Declaration, h.declaration)) && len(t.Changes) > 0 {
		t.notes = append(t.notes, notSynced)
	}
	switch {
	case doubt != "":
		t.doubt(p, doubt)
	case slices.ContainsFunc(t.Changes, func(change Change) bool { return change.Possible }):
		t.cannotSee("may lose an armed store, depending on the order in which the edits reach the cluster.")
	case t.Action == Update && p.after != nil && !isPaused(p.after) && p.refusedAsNew:
		t.excused = p.after.Object.Problems(admit.Tenant(c.head.Request(p.after)).Problems)
	}
	if doubt == "" && slices.ContainsFunc(p.exported.Status.Datastores, isUnderWay) {
		t.unsure = true
		if len(t.Changes) > 0 {
			t.asides = append(t.asides, "Tenant "+t.Name+" has a store that is not Ready yet, and is refused if AWS shows that store at a higher tier.")
		}
	}
	return t
}

// isUnderWay reports whether the cluster may not have seen a store's tags in AWS yet. One that awaits its adoption has no name, and is not under way.
func isUnderWay(s v1alpha1.DatastoreStatus) bool {
	return s.ExternalName != "" && (s.Phase == v1alpha1.Pending || s.Phase == v1alpha1.Provisioning)
}

// doubt records that the export does not show what a tenant has. That makes the plan incomplete if anything is about to happen to the tenant.
func (t *Tenant) doubt(p *pair, why string) {
	t.unsure = true
	pending := p.after == nil || (!isPaused(p.after) && !sameDeclaration(p.after.Declaration, p.exported.Declaration))
	if p.concerned || pending || len(t.Changes)+len(p.reachedBy) > 0 {
		t.cannotSee("%s, so the plan cannot tell what is armed, retained or refused; export again once `leasehold status` no longer says so.", why)
		return
	}
	t.asides = append(t.asides, "Tenant "+t.Name+" "+why+". This change does not reach it.")
}

// absentFromState describes a tenant that Git has and the export lacks.
func (c *comparison) absentFromState(t *Tenant, p *pair) *Tenant {
	c.compare(t, p, &held{})
	if p.before == nil {
		return t
	}
	t.notes = append(t.notes, notOnCluster)
	if p.concerned && c.fromGit(p).Changes.atRisk() {
		t.cannotSee("is in the base and not in the export, and this change would put its data at risk if it does run; check that the export is whole, and is of this hub.")
	}
	return t
}

// addRemarks adds each remark once, with the tenants that it applies to.
func (p *Plan) addRemarks(tenants []*Tenant, history *past) {
	for _, r := range []remark{notInGit, notOnCluster, notSynced, mayTakeBack, mayBeArmed, mayRefuseAsNew} {
		var names []string
		for _, t := range tenants {
			if slices.Contains(t.notes, r) {
				names = append(names, t.Name)
			}
		}
		switch {
		case len(names) == 0:
		case r == notInGit || r == notOnCluster || r == notSynced:
			p.note("%s: %s.", r, firstFew(names))
		default:
			p.note("%s (%s): %s.", r, firstFew(names), history.remedy())
		}
	}
}
