package model

import (
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/loginplan"
)

// A Store is one of a tenant's own datastores, with its kind's options filled in.
type Store struct {
	*v1alpha1.Datastore
	// Field is where it is declared, such as spec.datastores[1].
	Field string
	// AWSName is its name in its AWS service.
	AWSName string
	// ExternalName is how the provider identifies it. It is empty for an ID that AWS has not assigned yet.
	ExternalName string
	Location     Location
	// OwnKeys holds the KMS keys that an imported store has had, apart from the tenant's. Each is a key's ARN or an alias's.
	OwnKeys []string
	// Before is its last status. It is nil unless the store has been composed before.
	Before *v1alpha1.DatastoreStatus
	// AwaitsAdoption means that the store must not be created, because its Team has yet to name the existing one.
	AwaitsAdoption bool
	// Adoption is the tenant's right to the store. It is empty if the tenant created the store.
	Adoption v1alpha1.AdoptionState
	// Vetted means that the store's tags in AWS have been compared with the tenant's tiers, so its resources may change it.
	Vetted bool
	// KeptAt holds the tiers in its tags, and KeptAtHigherTier says what to do about them. Both are empty unless a tier is above the tenant's.
	KeptAt           v1alpha1.Tiers
	KeptAtHigherTier string
	// Fingerprint identifies its options. It is empty in preview.
	Fingerprint string
	// Variant names the form that its options give it, if that is not its kind's usual one.
	Variant string
	// ObserveOnly means that something else manages the store, so nothing may be written to it.
	ObserveOnly bool
	// Restore is what a store with restoreFrom is filled from.
	Restore Restore
}

// A Restore is the resolved source of a restored store.
type Restore struct {
	// Source is the source's name in AWS. It is empty if there is none, or if the source has gone since the restore.
	Source string
	// After is the key of the source's primary resource, if the tenant still declares it.
	After string
	// Presumed means that a preview has found no source, and takes it to be retained.
	Presumed bool
	// Done means that the restored store has been Ready.
	Done bool
}

// OffLimits reports whether the tenant may neither reach nor change a store that it declares.
func (s *Store) OffLimits() bool {
	return s.Adoption == v1alpha1.AdoptionWithdrawn || s.KeptAtHigherTier != ""
}

// HasHadLogins reports whether a relational store has or had a user for each workload. Its backups then hold those users.
func (s *Store) HasHadLogins() bool {
	return s.Location.HasUsers || (s.Before != nil && s.Before.HadLogins)
}

// Managed reports whether Leasehold may write to the store in AWS.
func (s *Store) Managed() bool { return !s.OffLimits() && !s.ObserveOnly }

// Key returns the composed-resource key of one of the store's resources.
func (s *Store) Key(part string) string { return StoreKey(s.ID(), part) }

// StoreKey returns the composed-resource key of one resource of the store with an ID.
func StoreKey(id, part string) string { return StoreKeyPrefix + id + "/" + part }

// A Location says how clients find a store. A value that AWS has not assigned yet is empty.
type Location struct {
	ARN       string
	Endpoint  string
	SecretARN string
	// CompanionARN is a second resource that clients use, such as a dead-letter queue.
	CompanionARN string
	// ResourceID is the ID by which IAM knows a relational store's users.
	ResourceID string
	// Port is where a store in the VPC listens, if that is not its kind's usual port.
	Port int32
	// Bindings maps a variable's suffix, such as _HOST, to its value.
	Bindings map[string]string
	// Secrets lists the bindings that the login Job delivers. The function never sees their values.
	Secrets []loginplan.Value
	// HasUsers means that each workload signs in as a user of its own.
	HasUsers bool
}

// A StoreRef is all that a client needs to know of a store. It is a value, and does not point into the tenant that owns the store.
type StoreRef struct {
	// Owner is the tenant that declares the store, as TEAM/NAME.
	Owner string
	// ID identifies the store within its owner, and survives a rename.
	ID string
	// Name is what workloads call the store. It starts the names of its bindings.
	Name string
	Kind v1alpha1.DatastoreKind
	// Variant and ObserveOnly are as in Store.
	Variant     string
	ObserveOnly bool
	AWSName     string
	Location    Location
	// KeyARN is the owner's KMS key. It is empty if the owner has none, or none yet.
	KeyARN string
	// OwnKeys holds the other keys that its data may be encrypted with, as in Store.
	OwnKeys []string
	// Unnamed means that the store awaits adoption, so its names are placeholders that nothing may be granted on.
	Unnamed bool
}

// OwnStores returns a reference to each store that the tenant declares, apart from those that are off limits.
func (t *Tenant) OwnStores() []StoreRef {
	refs := make([]StoreRef, 0, len(t.Stores))
	for _, s := range t.Stores {
		if !s.OffLimits() {
			refs = append(refs, t.Refer(s))
		}
	}
	return refs
}

// Refer returns the reference to one of the tenant's stores.
func (t *Tenant) Refer(s *Store) StoreRef {
	return StoreRef{
		Owner: t.ID(), ID: s.ID(), Name: s.Name, Kind: s.Kind, Variant: s.Variant, ObserveOnly: s.ObserveOnly, AWSName: s.AWSName,
		Location: s.Location, KeyARN: t.KeyARN(), OwnKeys: s.OwnKeys, Unnamed: s.AwaitsAdoption && !t.Preview,
	}
}

// StoreNamed returns the declared store with a name, or nil.
func (t *Tenant) StoreNamed(name string) *Store {
	for _, s := range t.Stores {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// ReachableStores returns the stores that the tenant's pods need a network path to:
// all of its own, and those of other tenants that a workload has access to.
func (t *Tenant) ReachableStores() []StoreRef {
	refs := t.OwnStores()
	for _, w := range t.Workloads {
		for _, g := range w.Used {
			refs = append(refs, g.Store)
		}
	}
	return refs
}
