package admit

import (
	"cmp"
	"fmt"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// The checks in this file need nothing of the other tenant. Whatever depends on that tenant
// never refuses a declaration, or one team could keep another from changing its own tenant.

func grantField(i int) string { return fmt.Sprintf("spec.grants[%d]", i) }

func useField(i int) string { return fmt.Sprintf("spec.uses[%d]", i) }

func granteeOf(g v1alpha1.Grant) model.TenantID {
	return model.TenantID{Team: g.Team, Tenant: g.Tenant}
}

func grantorOf(u v1alpha1.Use) model.TenantID { return model.TenantID{Team: u.Team, Tenant: u.Tenant} }

func scopeOfGrant(g v1alpha1.Grant) model.Scope {
	return model.Scope{Level: cmp.Or(g.Level, v1alpha1.Read), Prefix: g.Prefix}
}

func scopeOfAccess(a v1alpha1.Access) model.Scope {
	return model.Scope{Level: a.Level, Prefix: a.Prefix}
}

// useNamed returns the uses entry with a name, or nil.
func useNamed(spec *v1alpha1.TenantSpec, name string) *v1alpha1.Use {
	if i := slices.IndexFunc(spec.Uses, func(u v1alpha1.Use) bool { return u.Name == name }); i >= 0 {
		return &spec.Uses[i]
	}
	return nil
}

// storeNamed returns the declared store with a name, or nil.
func storeNamed(spec *v1alpha1.TenantSpec, name string) *v1alpha1.Datastore {
	if i := slices.IndexFunc(spec.Datastores, func(d v1alpha1.Datastore) bool { return d.Name == name }); i >= 0 {
		return &spec.Datastores[i]
	}
	return nil
}

// checkSharing checks a declaration's grants and uses by themselves.
func checkSharing(d *Declaration, found *problem.List) {
	spec := d.Spec
	checkPeer := func(field string, peer model.TenantID) {
		switch {
		case compliance.Below(v1alpha1.TierElevated, spec.ComplianceTier):
			found.Add(field, "%s cannot share with this tenant, since the %s tier shares nothing; remove this entry", peer, spec.ComplianceTier)
		case peer == d.ID():
			found.Add(field+".tenant", "%q is this tenant itself; name another tenant, or remove this entry", peer.Tenant)
		}
	}
	for i, g := range spec.Grants {
		checkPeer(grantField(i), granteeOf(g))
		checkGrant(spec, g, grantField(i), found)
	}
	for i, u := range spec.Uses {
		checkPeer(useField(i), grantorOf(u))
		if storeNamed(spec, u.Name) != nil {
			found.Add(useField(i)+".name", "%q is also the name of one of this tenant's stores; choose another name", u.Name)
		}
		sameStore := func(e v1alpha1.Use) bool { return grantorOf(e) == grantorOf(u) && e.Datastore == u.Datastore }
		if first := slices.IndexFunc(spec.Uses, sameStore); u.Datastore != "" && first < i {
			found.Add(useField(i)+".datastore", "%q of %s is used already, as %q; remove this entry", u.Datastore, grantorOf(u), spec.Uses[first].Name)
		}
		if u.Datastore != "" && !isNamed(spec, u.Name) {
			d.Warnings.Add(useField(i)+".name", `%q is in no workload's access and no queue's sources, so it gives nothing; name it there, since "*" does not include it`, u.Name)
		}
	}
}

// isNamed reports whether a workload's access or a queue's sources have a name.
func isNamed(spec *v1alpha1.TenantSpec, name string) bool {
	return slices.ContainsFunc(spec.Workloads, func(w v1alpha1.Workload) bool { return len(scopesOn(w, name)) > 0 }) ||
		slices.ContainsFunc(sourcesOf(spec), func(s declaredSource) bool { return s.Datastore == name })
}

// scopesOn returns what a workload asks of a used store.
func scopesOn(w v1alpha1.Workload, use string) []model.Scope {
	var scopes []model.Scope
	for _, access := range w.Access {
		if access.Datastore == use {
			scopes = append(scopes, scopeOfAccess(access))
		}
	}
	return scopes
}

func checkGrant(spec *v1alpha1.TenantSpec, g v1alpha1.Grant, field string, found *problem.List) {
	var kind *datastore.Kind
	store := storeNamed(spec, g.Datastore)
	if store != nil {
		kind = datastore.KindOf(store.Kind)
	}
	switch {
	case g.Datastore == "":
		if g.Level != "" {
			found.Add(field+".level", "%.80q is for a store, and not for ports; remove it", g.Level)
		}
		if g.Prefix != "" {
			found.Add(field+".prefix", "%q is for an objectStore, and not for ports; remove it", g.Prefix)
		}
		return
	case store == nil:
		var names []string
		for _, d := range spec.Datastores {
			names = append(names, d.Name)
		}
		found.Add(field+".datastore", "%q is not in spec.datastores; declare it, or remove this grant%s", g.Datastore, problem.DidYouMean(g.Datastore, names))
	case kind == nil:
		// The schema has already reported the unknown kind.
	case kind.SharedBinding == "":
		var shareable []string
		for _, k := range datastore.Shareable() {
			shareable = append(shareable, string(k.Name))
		}
		found.Add(field+".datastore", "%q is a %s store, which cannot be shared; name a %s, or grant the ports of a service in front of it", g.Datastore, store.Kind, problem.Or(shareable))
	default:
		checkSharedLevel(string(g.Level), kind.SharedLevels(), fmt.Sprintf("%s store %q", kind.Name, g.Datastore), field, found)
		checkPrefix(g.Prefix, kind, g.Datastore, field, found)
		return
	}
	checkSharedLevel(g.Level, sharedLevels, "a grant", field, found)
}

// checkUsedAccess checks an entry of a workload's access that names a uses entry.
func checkUsedAccess(w v1alpha1.Workload, use *v1alpha1.Use, access v1alpha1.Access, field string, found *problem.List) {
	checkSharedLevel(access.Level, sharedLevels, "a used store", field, found)
	switch {
	case use.Datastore == "":
		found.Add(field+".datastore", "%q uses ports, which every pod of the tenant reaches; remove this entry", use.Name)
	case len(w.Policies) > 0:
		found.Add(field+".datastore", "%q is another tenant's, and this workload's policy %q could reach more of it than is granted; use it from a workload that has no policies",
			use.Name, w.Policies[0])
	}
}

// checkUsedSource checks a queue's source that names a uses entry. Only the owner knows whether that store is a topic.
func checkUsedSource(s declaredSource, use *v1alpha1.Use, earlier []declaredSource, found *problem.List) {
	switch {
	case use.Datastore == "":
		found.Add(s.field+".datastore", "%q uses ports, which send no messages; name a topic or an objectStore", use.Name)
	case len(s.Events) > 0 || s.Prefix != "" || s.Suffix != "":
		found.Add(s.field, "%q is another tenant's, and a bucket's events cannot be shared; remove events, prefix and suffix, and use a topic that its owner publishes to", use.Name)
	default:
		checkSubscription(s, earlier, found)
	}
}

// checkSharesWith refuses the grants and uses that a Team does not allow.
func checkSharesWith(spec *v1alpha1.TenantSpec, team *Team, found *problem.List) {
	check := func(field, other string) {
		if other != "" && !mayShareWith(team.Spec, spec, other) {
			found.Add(field+".team", "%q is not allowed by spec.sharesWith of Team %s; correct the name%s, or ask the platform team to list it",
				other, team.Name, problem.DidYouMean(other, append(slices.Clone(team.Spec.SharesWith), team.Name)))
		}
	}
	for i, g := range spec.Grants {
		check(grantField(i), g.Team)
	}
	for i, u := range spec.Uses {
		check(useField(i), u.Team)
	}
}

func mayShareWith(team *v1alpha1.TeamSpec, spec *v1alpha1.TenantSpec, other string) bool {
	return other == spec.Team || slices.Contains(team.SharesWith, other)
}

// checkGrantedAdoptions refuses a grant of a store that is only observed. Its Team gave it to this tenant alone, and its policy cannot be changed.
func checkGrantedAdoptions(t *model.Tenant, spec *v1alpha1.TenantSpec, found *problem.List) {
	for i, g := range spec.Grants {
		if s := t.StoreNamed(g.Datastore); s != nil && s.ObserveOnly && !s.OffLimits() {
			found.Add(grantField(i)+".datastore", "%q is only observed, so it is not this tenant's to grant; ask the platform team to let %s observe it too", s.Name, granteeOf(g))
		}
	}
}

// usedBindings returns every binding that a workload may get from its tenant's uses, whichever kind each store turns out to be.
func usedBindings(spec *v1alpha1.TenantSpec, w v1alpha1.Workload) map[string]model.Binding {
	bindings := map[string]model.Binding{}
	for _, u := range spec.Uses {
		if u.Datastore == "" {
			bindings[model.BindingPrefix(u.Name)+model.NamespaceBinding] = model.Binding{}
		} else if len(scopesOn(w, u.Name)) > 0 {
			bindings[model.RegionBinding] = model.Binding{}
			for _, kind := range datastore.Shareable() {
				bindings[model.BindingPrefix(u.Name)+kind.SharedBinding] = model.Binding{}
			}
		}
	}
	return bindings
}
