package plan

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/state"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/schema"
)

// A held is what the cluster holds for one tenant, as an export shows it or as a replay of the history finds it.
type held struct {
	// declaration is the spec that the function last saw. It is nil if the cluster has no such tenant.
	declaration *admit.Declaration
	// inForce is the tenant as it runs. Its Tenant is nil if no declaration is known to have been accepted.
	inForce pipeline.TenantOutcome
	// status is what the function's next pass starts from.
	status v1alpha1.TenantStatus
	// exported is the tenant in the export, if that is where this comes from.
	exported *state.Tenant
	// source is the request that gave inForce, with no other tenant's halves. It is nil if the tenant shares nothing.
	source *admit.Request

	// The remaining fields are set only by a replay.

	// acceptedIn is the commit whose declaration is in force, if a later one is refused.
	acceptedIn *Commit
	// disarmedIn holds, by store ID, the commit that disarmed a store, for as long as that is the last change to its entry.
	disarmedIn map[string]Commit
	// offLimits holds the IDs of the stores that were left in AWS at a higher tier than the tenant has.
	offLimits map[string]bool
	// pausedThroughout means that the tenant is paused in every commit that was read, so the spec that it runs is a guess.
	pausedThroughout bool
	// folded, if set, stands for inForce and status: it is the request that gives them.
	folded *admit.Request
}

// run returns what the function would make of a declaration and a set's records, starting from what is held.
func (h *held) run(records *declared.Set, d *admit.Declaration) pipeline.TenantOutcome {
	return pipeline.Tenant(h.request(records, d))
}

func (h *held) request(records *declared.Set, d *admit.Declaration) *admit.Request {
	return &admit.Request{Input: records.Input, Platform: records.Platform, Declaration: d, Status: h.status, Preview: true, Exported: h.exported != nil}
}

// unfolded returns what is held with inForce and status filled in.
func (h *held) unfolded() *held {
	if h.folded == nil {
		return h
	}
	whole := *h
	whole.inForce, whole.folded = pipeline.Tenant(h.folded), nil
	whole.status = *whole.inForce.Status
	return &whole
}

// withoutResources returns what is held without its composed resources, which are most of its memory.
// The method among composes them again for a tenant that shares.
func (h *held) withoutResources() *held {
	light := *h
	light.inForce.Outcome = pipeline.Outcome{}
	return &light
}

// turnsAway reports whether the API server refuses an edit, so that the function never sees it and it revokes nothing.
// A fault that the held declaration has too does not count, since the API server lets an unchanged value stay.
func (h *held) turnsAway(t *declared.Tenant) bool {
	if h.declaration == nil || len(t.Problems) == 0 {
		return false
	}
	_, faults := schema.Tenant(t.Object.Value())
	return slices.ContainsFunc(faults, func(p problem.Problem) bool { return !slices.Contains(h.declaration.Problems, p) })
}

// stores returns the stores that the tenant declares in force.
func (h *held) stores() []store {
	stores := storesOf(h.inForce)
	for i := range stores {
		// Only an export can show that a store which awaits its adoption was not adopted at some earlier time.
		stores[i].unborn = stores[i].unborn || (stores[i].awaits && h.exported != nil)
		stores[i].exported = h.exported != nil
		stores[i].offLimits = stores[i].offLimits || h.offLimits[stores[i].ID()]
		if commit, ok := h.disarmedIn[stores[i].ID()]; ok {
			stores[i].disarmedIn = &commit
		}
	}
	return stores
}

// fromExport returns what an export says that the cluster holds for a tenant.
func fromExport(t *state.Tenant, records *declared.Set) *held {
	h := &held{declaration: t.Declaration, status: t.Status, exported: t}
	if t.Status.Accepted == nil {
		return h
	}
	named := *t.Declaration
	named.Spec = &t.Status.Accepted.Spec
	request := h.request(records, &named)
	h.inForce = pipeline.AsAccepted(request, t.Status.Accepted)
	if h.inForce.Tenant == nil {
		return h
	}
	h.keepSource(request)
	// A preview takes every store as created, and every store that asks for it as armed. The export knows better.
	for i := range h.inForce.Status.Datastores {
		s := &h.inForce.Status.Datastores[i]
		s.Composed, s.Armed = false, false
		if j := slices.IndexFunc(t.Status.Datastores, func(actual v1alpha1.DatastoreStatus) bool { return actual.ID() == s.ID() }); j >= 0 {
			s.Composed, s.Armed = t.Status.Datastores[j].Composed, t.Status.Datastores[j].Armed
		}
	}
	return h
}

// unexplainedRefusal returns a reason for which the cluster refuses the tenant and which its declaration, the base's
// records and its status do not give. Such a reason lies in AWS, in a namespace or in records that differ from the base.
func (h *held) unexplainedRefusal(base *declared.Set) string {
	if h.exported == nil || h.exported.Refusal() == "" {
		return ""
	}
	explained := map[string]bool{}
	for _, p := range admit.Tenant(h.request(base, h.declaration)).Problems {
		explained[p.Field] = true
	}
	for line := range strings.Lines(h.exported.Refusal()) {
		// Only the fields are compared, because releases word their messages differently.
		field, _, found := strings.Cut(line, ": ")
		if !explained[field] && (found || len(explained) == 0) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
