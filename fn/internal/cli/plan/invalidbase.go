package plan

import (
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// compareWithInvalidBase compares a tenant that has problems in the base and in every known commit before it. What it runs is unknown, so no edit is
// refused for differing from the base. The tenant may still be running, so changes to its data and access are still shown.
func (c *comparison) compareWithInvalidBase(t *Tenant, p *pair, faults problem.List) {
	// It is not known to publish anything, so all that it comes to share is shown as new, as it is for its peers.
	was := pipeline.Presumed(c.base.RequestAmong(p.before, model.Halves{}))
	former := formerStores(p.before, was)
	if p.after == nil {
		if !c.neverRan(p.before, faults) {
			t.Action, t.Changes = Delete, c.removeRefused(p.before, was, former)
			t.billing = c.billInDoubt(was.Tenant, former, nil, nil)
		}
		return
	}
	request := c.head.RequestAmong(p.after, c.after)
	is := pipeline.Tenant(request)
	if is.Tenant == nil {
		t.refuse(p.after.Object.Problems(is.Problems)...)
		return
	}
	var found changes
	found.add(Warning, "declaration", "has problems in the base, so the cluster may be running an older one; this compares with the base all the same")
	t.holds = c.withPast(t, former, storesOf(is))
	t.billing = c.billInDoubt(was.Tenant, former, is.Tenant, t.holds)
	if was.Tenant == nil {
		found.stores(former, t.holds)
		for _, d := range differences(besideStores(*p.before.Spec), besideStores(*p.after.Spec)) {
			found.add(Changed, d.path, "%s", d.text)
		}
		found.sharingStarts(is.Tenant)
	} else {
		request.Status = *was.Status
		for _, refusal := range admit.Tenant(request).Problems {
			found.add(Warning, refusal.Field, "is refused if the cluster ever accepted the base: %s", refusal.Message)
		}
		found.stores(former, t.holds)
		found = c.between(found, c.head.RequestAmong(p.after, c.after), was, is)
	}
	for _, s := range c.adoptionsInDoubt(p.before, faults, former, storesOf(is)) {
		found.storeTaken(s)
	}
	if isPaused(p.after) {
		found.wait()
	}
	found.pausing(isClaim(p.after), isPaused(p.before), isPaused(p.after))
	t.Changes = found
}

// adoptionsInDoubt returns the adopted stores that are on both sides of the change, but that
// the base may not have adopted because of its problems.
func (c *comparison) adoptionsInDoubt(before *declared.Tenant, faults problem.List, former, now []store) []store {
	var earlier []v1alpha1.Adoption
	if team := c.base.Platform.Team(before.Spec.Team); team != nil {
		earlier = team.Spec.Adoptions
	}
	return slices.DeleteFunc(now, func(s store) bool {
		was, existed := find(former, s)
		if !s.adopted() || !existed || was.awaits {
			return true
		}
		field := fmt.Sprintf("spec.datastores[%d]", slices.IndexFunc(before.Spec.Datastores, func(d v1alpha1.Datastore) bool { return d.ID() == s.ID() }))
		return slices.Contains(earlier, s.adoption) && !slices.ContainsFunc(faults, func(p problem.Problem) bool { return strings.HasPrefix(p.Field, field) })
	})
}

// removeRefused describes the deletion of a tenant that the base refuses. The guard on flight tenants is
// only a warning here, because a failing plan would leave no way to remove the claim.
func (c *comparison) removeRefused(t *declared.Tenant, was pipeline.TenantOutcome, stores []store) changes {
	inFlight := t.Spec.Environment.Tier == v1alpha1.Flight
	if was.Tenant != nil {
		inFlight = was.Tenant.InFlight()
	}
	var found changes
	found.add(Deleted, "namespace "+admit.NamespaceOf(c.base.Request(t)), "goes, with its pods and volumes, if the tenant ran before it was refused")
	if inFlight && t.Spec.Lifecycle != v1alpha1.Decommissioning {
		found.add(Warning, "spec.lifecycle", "the cluster refuses to delete a flight tenant until it has lifecycle: decommissioning")
	}
	found.stores(stores, nil)
	return found
}

func besideStores(spec v1alpha1.TenantSpec) v1alpha1.TenantSpec {
	spec.Datastores, spec.Workloads = nil, admit.WorkloadsOf(&spec)
	return spec
}

// neverRan reports whether a removed tenant can never have run, because it had an invalid name or no namespace. A claim
// in the wrong namespace does not count: it may have run before its Team's claimNamespace changed.
func (c *comparison) neverRan(t *declared.Tenant, faults problem.List) bool {
	_, err := c.head.Tenant(t.ID())
	return hasFault(faults, "metadata.name", "metadata.namespace") || (t.Claimed && t.ClaimNamespace == "" && err == nil)
}

// formerStores returns the stores that a refused tenant may have. If the tenant cannot be resolved,
// they are its entries as written, without those that are too malformed to have been created. An
// entry that only a record refuses may have been created, so it stays.
func formerStores(t *declared.Tenant, presumed pipeline.TenantOutcome) []store {
	if presumed.Tenant != nil {
		return storesOf(presumed)
	}
	var stores []store
	for i := range t.Spec.Datastores {
		d, field := &t.Spec.Datastores[i], fmt.Sprintf("spec.datastores[%d]", i)
		kind := datastore.KindOf(d.Kind)
		if kind != nil && !hasFault(t.Problems, field, field+".name", field+".kind", field+".createdAs") {
			stores = append(stores, store{Datastore: kind.WithTierDefaults(d, compliance.Require(t.Spec.ComplianceTier)), armed: d.DeletionPolicy == v1alpha1.Delete})
		}
	}
	return stores
}

func hasFault(faults problem.List, fields ...string) bool {
	return slices.ContainsFunc(faults, func(p problem.Problem) bool { return slices.Contains(fields, p.Field) })
}
