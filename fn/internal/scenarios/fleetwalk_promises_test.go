package scenarios

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/plan"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/test/standin"
)

// planned returns what the last plan says of a tenant. It is empty if the plan leaves the tenant out.
func (f *fleetWalk) planned(t *walkedTenant) *plan.Tenant {
	if i := slices.IndexFunc(f.plan.Tenants, func(p *plan.Tenant) bool { return p.Name == t.id() }); i >= 0 {
		return f.plan.Tenants[i]
	}
	return &plan.Tenant{}
}

// expectOnlyPlannedLosses runs an action, and checks that each store which it destroys was announced by the plan under which its
// deletion began. An incomplete plan, which fails its pull request, need only name the tenant as one that it cannot see.
func (f *fleetWalk) expectOnlyPlannedLosses(t *walkedTenant, action func()) {
	announced := func(store string) bool {
		return t.dying[store] || (f.plan.Incomplete && slices.Contains(f.plan.Unsure, t.id())) ||
			slices.ContainsFunc(f.planned(t).Changes, func(c plan.Change) bool { return c.Type == plan.Destroyed && c.Subject == "store "+store })
	}
	earlier := len(f.cloud.Destroyed())
	action()
	for _, e := range f.cloud.Destroyed()[earlier:] {
		if e.Kind == standin.Key || (e.Kind.IsStore() && !announced(object(e.Parameters).text("tags[leasehold.dev/datastore]"))) {
			f.t.Fatalf("%s destroyed %s, and the plan did not say so", t.id(), e)
		}
		if e.Kind.IsStore() {
			f.seen["destroyed store"]++
		}
	}
	dying := map[string]bool{}
	for _, o := range t.world.deleting {
		store := o.text("spec.forProvider.tags[leasehold.dev/datastore]")
		dying[store] = announced(store)
	}
	t.dying = dying
}

// expectThePlanCameTrue compares a complete plan with the cluster at rest.
func (f *fleetWalk) expectThePlanCameTrue() {
	f.seen["exact plan"]++
	for _, t := range f.tenants {
		if slices.Contains(f.plan.Unsure, t.id()) {
			continue
		}
		planned := f.planned(t)
		refused := t.world != nil && (t.inGit == nil || t.world.refusal() != "")
		// A plan cannot read the tags of a store that no tenant holds, and then says that they may get the tenant refused.
		byTags := refused && strings.Contains(t.world.refusal(), sharedBucket+" was kept at") && strings.Contains(fmt.Sprint(planned.Changes), "AWS tags show a higher tier")
		if refused != (planned.Action == plan.Refuse) && !byTags {
			f.t.Fatalf("the plan has %s as %q, and on the cluster it is refused: %t", t.id(), planned.Action, refused)
		}
		for _, c := range planned.Changes {
			name := strings.TrimPrefix(c.Subject, "store ")
			if !c.Possible && (c.Type == plan.Destroyed || c.Type == plan.Orphaned) && f.hasInAWS(t, name) != (c.Type == plan.Orphaned) {
				f.t.Fatalf("the plan has %s of %s as %s, and AWS disagrees", c.Subject, t.id(), c.Type)
			}
		}
	}
}

func (f *fleetWalk) hasInAWS(t *walkedTenant, store string) bool {
	return slices.ContainsFunc(f.cloud.Ledger(), func(e standin.Entry) bool {
		tags := object(e.Parameters).object("tags")
		return e.Kind.IsStore() && tags["leasehold.dev/datastore"] == store && (store == sharedStore || tags[v1alpha1.LabelTenant] == t.name)
	})
}

func (f *fleetWalk) securityGroupOf(t *walkedTenant) string {
	for _, e := range f.cloud.Ledger() {
		if e.Kind == standin.SecurityGroup && e.Labels[v1alpha1.LabelTenant] == t.name {
			return e.Name
		}
	}
	return ""
}

// expectOnlyTheHolderHolds checks that a tenant at rest has no hold on the shared bucket unless its Team lists the adoption.
func (f *fleetWalk) expectOnlyTheHolderHolds(t *walkedTenant) {
	if t == f.syncedHolder {
		return
	}
	if t.world.store("datastores", sharedStore).text("adoption") == string(v1alpha1.AdoptionWithdrawn) {
		f.seen["withdrawn adoption"]++
	}
	for key, o := range t.world.stored {
		mayChange := strings.HasPrefix(key, "datastore/"+sharedStore+"/") && (o.may("Create") || o.may("Update") || o.may("Delete"))
		if mayChange || (key == "workload/app/grants" && strings.Contains(o.text("spec.forProvider.policy"), sharedBucket)) {
			f.t.Fatalf("%s holds the shared bucket through %s, and its Team does not list it", t.id(), key)
		}
	}
}

// expectOnlyAgreedShares checks that AWS lets a tenant at rest into another's store only if both declare that, and both are active.
func (f *fleetWalk) expectOnlyAgreedShares(user *walkedTenant) {
	owner := user.other
	for _, e := range f.cloud.Ledger() {
		if e.Kind != standin.RolePolicy || e.Labels[v1alpha1.LabelTenant] != owner.name || !strings.Contains(e.Name, "granted-by-") {
			continue
		}
		f.seen["shared store"]++
		if owner.world == nil || !user.synced.borrows || owner.synced.lifecycle != "active" || user.synced.lifecycle != "active" {
			f.t.Fatalf("%s has a policy from %s, and they do not both declare one", user.id(), owner.id())
		}
		for _, name := range lendable() {
			inAWS, holds := "-"+owner.name+"-"+name+"-", true
			if name == sharedStore {
				inAWS, holds = sharedBucket, owner == f.syncedHolder
			}
			if strings.Contains(object(e.Parameters).text("policy"), inAWS) && (!owner.synced.stores[name].lent || !holds) {
				f.t.Fatalf("%s reaches %s of %s, which is not granted", user.id(), name, owner.id())
			}
		}
	}
}

// A right is a grant on a store, or an expiry of its data.
type right struct {
	store  string
	expiry bool
}

// rights returns the grants and expiries that a tenant's resources have.
func (t *walkedTenant) rights() []right {
	var rights []right
	policy := t.world.stored["workload/app/grants"].text("spec.forProvider.policy")
	for _, key := range slices.Sorted(maps.Keys(t.world.stored)) {
		id, kind := datastore.PrimaryOf(key)
		if kind == nil {
			continue
		}
		name := kind.AWSName(t.world.stored[key].externalName())
		if kind.Name == v1alpha1.Relational {
			// A database's grant names only its secret, and the walk gives a tenant one database.
			name = "secretsmanager:GetSecretValue"
		}
		if strings.Contains(policy, name) {
			rights = append(rights, right{store: id})
		}
		if lifecycle := t.world.stored[fmt.Sprintf("datastore/%s/lifecycle", id)]; lifecycle.get("spec.forProvider.rule[1]") != nil {
			rights = append(rights, right{store: id, expiry: true})
		}
	}
	return rights
}

// expectNothingCameBack checks that each right which a pass has added is in the newest declaration or in the last one that was accepted.
func (f *fleetWalk) expectNothingCameBack(t *walkedTenant, before []right) {
	for _, r := range t.rights() {
		declares := func(c walkedClaim) bool {
			return (r.expiry && c.stores[r.store].expiring) || (!r.expiry && c.stores[r.store].granted)
		}
		if !slices.Contains(before, r) && !declares(t.synced) && !declares(t.accepted) {
			f.t.Fatalf("%+v of %s came back", r, t.id())
		}
	}
}

// expectNoTierFell checks that no store's tags in AWS show a lower tier than they did, after a pass of one tenant.
func (f *fleetWalk) expectNoTierFell(t *walkedTenant) {
	// The security model excepts a former holder whose resources Crossplane could not write, since those still manage the store.
	stillHolds := t != f.syncedHolder && t.world.forbidden != nil && t.world.stored["datastore/"+sharedStore+"/bucket"].may("Update")
	for _, e := range f.cloud.Ledger() {
		if !e.Kind.IsStore() {
			continue
		}
		was, is := f.tiers[e.Serial], object(e.Parameters).object("tags")
		tier := func(tags object) v1alpha1.ComplianceTier {
			return v1alpha1.ComplianceTier(tags.text("[" + v1alpha1.LabelComplianceTier + "]"))
		}
		fell := tier(is) == "" || compliance.Below(tier(is), tier(was)) || (was[v1alpha1.LabelEnvironmentTier] == "flight" && is[v1alpha1.LabelEnvironmentTier] != "flight")
		if fell && (!stillHolds || e.Name != sharedBucket) {
			f.t.Fatalf("the tiers of %s fell from %v to %v", e, was, is)
		}
		f.tiers[e.Serial] = is
	}
}
