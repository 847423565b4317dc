package admit

import (
	"encoding/json"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// A pass that fails halfway applies a declaration to some resources and leaves no record of it. If the next declaration is
// refused, the last accepted one is older than those resources. So each resource that gives access or expires data carries a
// fingerprint of its part of the declaration. Where that differs, nothing that the newest declaration lacks is brought back.

// narrowed is the fingerprint of a part from which something was left out. It equals that of no declaration, so the part stays narrowed.
const narrowed = "narrowed"

// fingerprint returns a digest of a part of a tenant's declaration. It is empty in preview, which applies nothing.
func fingerprint(t *model.Tenant, part any) string {
	if t.Preview {
		return ""
	}
	text, _ := json.Marshal(part) // The API's types always encode.
	return naming.Hash(string(text))
}

func storeFingerprint(t *model.Tenant, d *v1alpha1.Datastore) string {
	options := *d
	options.Name, options.CreatedAs, options.DeletionPolicy, options.Adopt = "", "", "", false
	return fingerprint(t, options)
}

// movedOn reports whether a resource under a key prefix was composed from another version of its part of the declaration.
func movedOn(state observed.State, prefix, accepted string) bool {
	return state.Any(prefix, func(seen *observed.Resource) bool {
		has := seen.Fingerprint()
		return has != "" && has != accepted
	})
}

// dropRemovedStores takes out of an accepted declaration the stores that the newest one lacks, and whose resources are gone already.
func dropRemovedStores(r *Request, past history, accepted *v1alpha1.TenantSpec) {
	accepted.Datastores = slices.DeleteFunc(accepted.Datastores, func(d v1alpha1.Datastore) bool {
		before := past[d.ID()]
		return before != nil && before.Composed && declaredAs(r.Declaration.Spec, d.ID()) == nil &&
			!r.Observed.Live(model.StoreKey(d.ID(), datastore.KindOf(d.Kind).Primary))
	})
}

// wouldLoseData reports whether going back to a store's accepted options could undo a later edit that keeps data for longer.
func wouldLoseData(r *Request, t *model.Tenant, s *model.Store) bool {
	if !s.Managed() || !movedOn(r.Observed, s.Key(""), s.Fingerprint) {
		return false
	}
	kind, newest := datastore.KindOf(s.Kind), declaredAs(r.Declaration.Spec, s.ID())
	if newest == nil || newest.Kind != s.Kind {
		return len(kind.Losses(nil, s.Datastore)) > 0
	}
	return len(kind.Losses(kind.WithTierDefaults(newest, t.Controls), s.Datastore)) > 0
}

// keepWithdrawals takes from a tenant the access, traffic and apps that the newest declaration lacks, and that its resources no longer show.
func keepWithdrawals(r *Request, t *model.Tenant, accepted *v1alpha1.Accepted) {
	newest := r.Declaration.Spec
	for i := range t.Workloads {
		narrowWorkload(r, t, &t.Workloads[i], accepted)
	}
	narrowNetwork(r, t)
	t.Apps = slices.DeleteFunc(t.Apps, func(app v1alpha1.App) bool {
		return !slices.ContainsFunc(newest.Apps, func(a v1alpha1.App) bool { return a.Name == app.Name }) &&
			!r.Observed.Any(model.AppKeyPrefix+app.Name+"/", func(seen *observed.Resource) bool { return seen.Metadata.DeletionTimestamp == "" })
	})
}

func narrowWorkload(r *Request, t *model.Tenant, w *model.Workload, accepted *v1alpha1.Accepted) {
	var newest v1alpha1.Workload
	for _, declared := range WorkloadsOf(r.Declaration.Spec) {
		if declared.Name == w.Name {
			newest = declared
		}
	}
	policies := resolvePolicies(newest, &accepted.Team, t.Cluster)
	w.PolicyARNs = slices.DeleteFunc(w.PolicyARNs, func(arn string) bool {
		return !slices.Contains(policies, arn) && !r.Observed.Live(model.WorkloadKey(w.Name, model.AttachmentPart(arn)))
	})

	key := model.WorkloadKey(w.Name, model.GrantsPart)
	if r.Observed.Live(key) && !movedOn(r.Observed, key, w.Fingerprint) {
		return
	}
	stores := t.OwnStores()
	for i := range stores {
		if renamed := declaredAs(r.Declaration.Spec, stores[i].ID); renamed != nil {
			stores[i].Name = renamed.Name
		}
	}
	wanted, all := model.Workload{Grants: resolveGrants(t, newest, stores)}, len(w.Grants)
	w.Grants = slices.DeleteFunc(w.Grants, func(g model.Grant) bool { return !wanted.Allows(g) })
	if len(w.Grants) < all {
		w.Fingerprint = narrowed
	}
}
