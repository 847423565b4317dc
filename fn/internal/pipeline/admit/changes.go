package admit

import (
	"path"
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// checkChanges refuses the edits that would lose data or weaken isolation.
func checkChanges(r *Request, accepted *v1alpha1.Accepted, found *problem.List) {
	var direct problem.List
	checkFloors(r, accepted, &direct)
	if r.Status.Accepted != nil {
		checkAgainstAccepted(r, &accepted.Spec, found)
	} else {
		checkSameCluster(r, &accepted.Spec, &direct)
	}
	*found = found.Then(direct)
}

func checkAgainstAccepted(r *Request, spec *v1alpha1.TenantSpec, found *problem.List) {
	last := &r.Status.Accepted.Spec
	floorOf(last).check(spec, found)
	if r.Platform.named(spec.Cluster) != nil && spec.Cluster != last.Cluster {
		refuseChange(found, "spec.cluster", spec.Cluster, last.Cluster, cannotMove)
	}
	for i := range spec.Datastores {
		d := &spec.Datastores[i]
		before, kind := declaredAs(last, d.ID()), datastore.KindOf(d.Kind)
		if before != nil && kind != nil && kind.CheckChange != nil {
			var relative problem.List
			kind.CheckChange(before, d, r.Observed.Get(model.StoreKey(d.ID(), kind.Primary)), &relative)
			addWithin(found, i, d, relative)
		}
	}
}

// changeWarnings warns about the edits to stores that are accepted, and that the provider will not carry out.
func changeWarnings(last, accepted *v1alpha1.Accepted) problem.List {
	if last == nil {
		return nil
	}
	var found problem.List
	for i := range accepted.Spec.Datastores {
		d := &accepted.Spec.Datastores[i]
		before, kind := declaredAs(&last.Spec, d.ID()), datastore.KindOf(d.Kind)
		if before != nil && kind != nil && kind.WarnOfChange != nil {
			var relative problem.List
			kind.WarnOfChange(before, d, &relative)
			addWithin(&found, i, d, relative)
		}
	}
	warnOfFormerPolicies(&last.Spec, &accepted.Spec, &found)
	return found
}

// checkHistory checks a resolved tenant against what it already has in AWS, and checks its Team's adoptions against both.
func checkHistory(r *Request, past history, t *model.Tenant, accepted *v1alpha1.Accepted, found *problem.List) {
	for _, s := range t.Stores {
		before := past[s.ID()]
		switch {
		case s.KeptAtHigherTier != "":
			found.Add(s.Field, "%s", s.KeptAtHigherTier)
		case before != nil && (before.Composed || !s.Adopt):
			checkSameStore(t, s, &before.DatastoreStatus, found)
		}
		checkStoreAdoption(t, s, AdoptionOf(accepted, s.Datastore), found)
		checkObservedStore(t, s, found)
		checkRestore(r, past, t, s, found)
		checkTeardown(r, t, s, found)
	}
	checkDistinctStores(t, found)
	checkObservedSources(t, &accepted.Spec, found)
	checkRemovedAdoptions(r, past, t, accepted, found)
	alreadyHas := func(resource, has, adopts string) {
		if has != "" && adopts != "" && has != adopts {
			found.Add("spec.team", "Team %s has this tenant adopt %s %q, but it has %q already; the platform team must correct or remove that adoption",
				t.Team, resource, adopts, has)
		}
	}
	key := adoptedKeyID(&accepted.Team)
	if key != "" && !t.Controls.TenantKey {
		found.Add("spec.complianceTier", "%q has no key of its own, but Team %s has this tenant adopt one; use elevated or above", t.ComplianceTier, t.Team)
	}
	alreadyHas(v1alpha1.AdoptKey, t.IDs.Key, key)
	alreadyHas(v1alpha1.AdoptKey, datastore.KeyBehindAlias(r.Observed), key)
	alreadyHas(v1alpha1.AdoptSecurityGroup, t.IDs.SecurityGroup, adopted(&accepted.Team, v1alpha1.AdoptSecurityGroup).ExternalName)
	alreadyHas(v1alpha1.AdoptNamespace, t.Namespace, adopted(&accepted.Team, v1alpha1.AdoptNamespace).ExternalName)
	checkNamespaceName(r, t, found)
}

// checkTeardown refuses an option that deletes a part of a store, on a cluster that has no credential for that.
func checkTeardown(r *Request, t *model.Tenant, s *model.Store, found *problem.List) {
	if needs := datastore.KindOf(s.Kind).NeedsTeardown; needs != nil && s.Managed() && t.Cluster.ProviderConfigs.Teardown == "" {
		if option := needs(t, s, r.Observed); option != "" {
			found.Add(s.Field+"."+string(s.Kind)+"."+option, "is lower than before, and deleting the rest needs spec.providerConfigs.teardown on TenantCluster %s; "+
				"set it back, or ask the platform team to set that", t.Cluster.Name)
		}
	}
}

func checkDistinctStores(t *model.Tenant, found *problem.List) {
	type inAWS struct {
		kind v1alpha1.DatastoreKind
		name string
	}
	owners := make(map[inAWS]*model.Store, len(t.Stores))
	for _, s := range t.Stores {
		if s.OffLimits() {
			continue
		}
		for _, name := range datastore.KindOf(s.Kind).AWSNames(s) {
			if other := owners[inAWS{kind: s.Kind, name: name}]; other != nil && other.ID() != s.ID() {
				found.Add(s.Field, "%q and %q would both be %s in AWS; remove one, or ask the platform team to correct the adoption", other.Name, s.Name, name)
				break
			}
			owners[inAWS{kind: s.Kind, name: name}] = s
		}
	}
}

func checkSameStore(t *model.Tenant, s *model.Store, before *v1alpha1.DatastoreStatus, found *problem.List) {
	const remedy = "set it back, or declare a store with another name"
	if before.Kind != s.Kind {
		found.Add(s.Field+".kind", "%q cannot replace %q, which store %q was created as; %s", s.Kind, before.Kind, s.ID(), remedy)
		return
	}
	now := datastore.KindOf(s.Kind).FixedSettings(s.Datastore, t.Controls)
	for setting, was := range before.Fixed {
		switch is, ok := now[setting]; {
		case !ok || is == was:
		case s.ObserveOnly && setting != "mode":
			// An observed store's options are not applied. Only a cache's mode says where to look.
		case setting == datastore.EncryptionSetting:
			found.Add("spec.complianceTier", "%q needs %s on %s store %q, which was created with %s, and AWS cannot change a store's KMS key; %s",
				t.ComplianceTier, is, s.Kind, s.Name, was, remedy)
		default:
			found.Add(s.Field+"."+string(s.Kind)+"."+setting, "%q cannot replace %q, since AWS cannot change that in place; %s", is, was, remedy)
		}
	}
}

func adoptedKeyID(team *v1alpha1.TeamSpec) string {
	if idOrARN := adopted(team, v1alpha1.AdoptKey).ExternalName; idOrARN != "" {
		return path.Base(idOrARN)
	}
	return ""
}

// checkPolicySizes refuses a workload whose grants will not fit one IAM policy once AWS has assigned every ARN.
func checkPolicySizes(r *Request, past history, t *model.Tenant, accepted *v1alpha1.Accepted, found *problem.List) {
	// This many grants fit whatever their names and prefixes.
	const alwaysFit = 10
	if !slices.ContainsFunc(t.Workloads, func(w model.Workload) bool { return len(w.Grants) > alwaysFit }) {
		return
	}
	// A preview has placeholders as long as the ARNs that are still missing.
	preview := *r
	preview.Preview = true
	for _, w := range resolve(&preview, past, accepted).Workloads {
		if size := datastore.PolicySize(t.Cluster, w.Grants); size > iam.InlineLimit {
			found.Add("spec.workloads", "the access of %q needs a policy of %d characters, and IAM allows %d; use fewer or shorter prefixes, or split the workload",
				w.Name, size, iam.InlineLimit)
		}
	}
}
