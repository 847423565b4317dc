package plan

import (
	"slices"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/datastore"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit"
)

// A store is a datastore on one side of the change.
type store struct {
	*v1alpha1.Datastore
	key          storeKey
	externalName string
	// tenant is the ID of the tenant that declares it, and the tiers are that tenant's.
	tenant          string
	complianceTier  v1alpha1.ComplianceTier
	environmentTier v1alpha1.EnvironmentTier
	// region and controls are that tenant's too. The store's cost follows from them.
	region   string
	controls *compliance.Requirements
	// fixed holds the settings that AWS cannot change. A renamed store has the same ones as before.
	fixed map[string]string
	// adoption is the Team's entry for it, and right is what the tenant may do with a store that it did not create.
	adoption v1alpha1.Adoption
	right    v1alpha1.AdoptionState

	armed, awaits, observeOnly bool
	// source is the name in AWS of the store that it is restored from.
	source string
	// instances is how many a relational store has.
	instances int32
	// unborn means that it has not been asked of AWS yet.
	unborn bool
	// remembered means that the tenant's last status has it, as declared or as retained.
	remembered bool

	// disarmedIn is the commit that disarmed it, if that is the last change to its entry.
	disarmedIn *Commit
	// losesRight means that the change withdraws its adoption as well as removing its entry.
	losesRight bool
	// exported means that an export shows it, so its right is not a guess.
	exported bool
	// offLimits means that it was left in AWS at a higher tier, so the tenant declares it and does not use it.
	offLimits bool
	// keptAt holds the tiers that the cluster found in its tags, if they were above the tenant's.
	keptAt v1alpha1.Tiers
	// earlier is what is known of a store that a new entry finds in AWS.
	earlier *leftStore
}

// A storeKey identifies a store in AWS, whichever tenant declares it.
type storeKey struct {
	kind            v1alpha1.DatastoreKind
	account, region string
	name            string
}

func keyOf(t *model.Tenant, kind v1alpha1.DatastoreKind, awsName string) storeKey {
	// Bucket names are global.
	if kind == v1alpha1.ObjectStore {
		return storeKey{kind: kind, name: awsName}
	}
	return storeKey{kind: kind, name: awsName, account: t.Cluster.AWS.AccountID, region: t.Cluster.AWS.Region}
}

func (s store) kind() *datastore.Kind { return datastore.KindOf(s.Kind) }

func (s store) subject() string { return "store " + s.Name }

func (s store) adopted() bool { return s.adoption.Resource != "" && !s.withdrawn() }

func (s store) withdrawn() bool { return s.right == v1alpha1.AdoptionWithdrawn }

// isHeld reports whether the store is in AWS and is the tenant's to use.
func (s store) isHeld() bool {
	return !s.awaits && !s.unborn && !s.withdrawn() && !s.offLimits && !s.observeOnly
}

// above reports whether the store's tenant has a higher tier, of either sort, than another store's.
func (s store) above(other store) bool {
	return compliance.Higher(s.tiers(), other.tiers()) != v1alpha1.Tiers{}
}

func (s store) tiers() v1alpha1.Tiers {
	return v1alpha1.Tiers{Compliance: s.complianceTier, Environment: s.environmentTier}
}

// storesOf returns the stores of an outcome. There are none if nothing is in force.
func storesOf(out pipeline.TenantOutcome) []store {
	t := out.Tenant
	if t == nil {
		return nil
	}
	stores, controls := make([]store, len(t.Stores)), new(t.Controls)
	for i, s := range t.Stores {
		status, key := out.Status.Datastores[i], keyOf(t, s.Kind, s.AWSName)
		stores[i] = store{
			Datastore: s.Datastore, key: key, externalName: s.ExternalName, tenant: t.ID(), complianceTier: t.ComplianceTier, environmentTier: t.Environment.Tier,
			fixed: status.Fixed, adoption: admit.AdoptionOf(out.Status.Accepted, s.Datastore), right: s.Adoption,
			armed: status.Armed && !s.AwaitsAdoption, awaits: s.AwaitsAdoption, unborn: !status.Composed && !s.AwaitsAdoption, remembered: s.Before != nil,
			offLimits: s.KeptAtHigherTier != "", observeOnly: s.ObserveOnly, source: s.Restore.Source, instances: datastore.Instances(s.Datastore, t.Controls),
			region: t.Cluster.AWS.Region, controls: controls,
		}
		if s.Before != nil {
			stores[i].keptAt = s.Before.KeptAt
		}
	}
	return stores
}

func adopts(out pipeline.TenantOutcome, resource string) bool {
	return slices.ContainsFunc(out.Status.Accepted.Team.Adoptions, func(a v1alpha1.Adoption) bool { return a.Resource == resource })
}

func find(stores []store, like store) (store, bool) {
	if i := slices.IndexFunc(stores, func(s store) bool { return s.ID() == like.ID() && s.Kind == like.Kind }); i >= 0 {
		return stores[i], true
	}
	return store{}, false
}

// options returns the block of options for a store's own kind.
func options(s store) any {
	fields, _ := plain(s.Datastore).(map[string]any)
	return fields[string(s.Kind)]
}
