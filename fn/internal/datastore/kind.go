// Package datastore has one file for each kind of store, with its resources, grants, egress, bindings, controls, cost
// and the edits that lose its data. They are kept together so that they cannot disagree.
package datastore

import (
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// Kinds lists every kind of store.
var Kinds = []*Kind{relational, keyValue, objectStore, queue, cache, stream, topic}

// KindOf returns the kind with a name, or nil.
func KindOf(name v1alpha1.DatastoreKind) *Kind {
	if i := slices.IndexFunc(Kinds, func(k *Kind) bool { return k.Name == name }); i >= 0 {
		return Kinds[i]
	}
	return nil
}

// PrimaryOf returns a store's ID and kind if the key belongs to its primary resource, which holds the data. Otherwise the kind is nil.
func PrimaryOf(key string) (id string, kind *Kind) {
	if rest, ok := strings.CutPrefix(key, model.StoreKeyPrefix); ok {
		id, part, _ := strings.Cut(rest, "/")
		if i := slices.IndexFunc(Kinds, func(k *Kind) bool { return k.Primary == part }); i >= 0 {
			return id, Kinds[i]
		}
	}
	return "", nil
}

// A Kind is everything that differs between kinds of store. A function may be nil only where its comment says so.
type Kind struct {
	Name v1alpha1.DatastoreKind
	// Variant names one of the kind's Variants. It is empty for the kind's usual form.
	Variant string
	// Variants are the other forms that options can give a store. Each is a copy of the kind with some fields replaced.
	Variants []*Kind
	// selects reports whether a store's options ask for this variant.
	selects func(d *v1alpha1.Datastore) bool
	// OtherNames are what people may write in place of Name, in lowercase. A refusal then suggests Name.
	OtherNames []string
	// Service is the AWS service, in words.
	Service string
	// Primary is the last part of the key of the resource that holds the data.
	Primary string
	// Emits lists the managed kinds that it composes, the primary first.
	Emits []aws.Parameters

	// NameLimit is the longest name that a store is given. It leaves room for the suffixes of the store's other resources.
	NameLimit int
	// ValidName matches the names that an adoption may give.
	ValidName *regexp.Regexp
	// ToExternal gives the external name of a store with a computed or adopted
	// name, and FromExternal the reverse. Both are nil if the two are the same.
	ToExternal   func(c model.Cluster, d *v1alpha1.Datastore, name string) string
	FromExternal func(externalName string) string

	// Ports are open in the tenant's security group. A kind with none is reached through an AWS API.
	Ports *PortRange
	// FixedSubnets is the most subnets that its primary resource takes, if AWS cannot change them afterwards.
	FixedSubnets int
	// Hosts are the AWS API endpoints that its clients call; nil for none.
	Hosts func(c model.Cluster, awsName string) []string
	// KeyService is the service through which workloads use the tenant's key, if they must.
	KeyService string
	// BackedUp means that AWS Backup covers it.
	BackedUp bool
	// NoRead says why read cannot be enforced and what to use, if it cannot.
	NoRead string
	// MoreLevels lists the levels that it has besides read and readwrite.
	MoreLevels []v1alpha1.Level
	// HasLogins means that the login Job makes its users or its password.
	HasLogins bool
	// Restorable means that restoreFrom can fill it. RestoredByCredential means that this takes the restore credential.
	Restorable, RestoredByCredential bool
	// NoAdoption says why a tenant cannot take over a store that it did not create, if it cannot.
	NoAdoption string
	// SharedBinding is the suffix of the one binding that another tenant gets. It is empty if the kind cannot be shared.
	SharedBinding string
	// TakesPrefix means that access can be narrowed to a key prefix.
	TakesPrefix bool

	// Check finds what the schema cannot; nil for nothing. Fields are relative to the options.
	Check func(d *v1alpha1.Datastore, controls compliance.Requirements, problems *problem.List)
	// Warn finds likely mistakes that are accepted all the same; nil for none. Fields are relative to the options.
	Warn func(d *v1alpha1.Datastore, controls compliance.Requirements, warnings *problem.List)
	// Fixed returns the options that AWS cannot change in place; nil for none.
	Fixed func(d *v1alpha1.Datastore) map[string]string
	// FixedBefore holds the values that the fixed options had before they existed, for a status that lacks them.
	FixedBefore map[string]string
	// Actual returns the fixed options as AWS reports them. They differ from Fixed if a store was adopted with the wrong ones; nil for none.
	Actual func(primary *observed.Resource) map[string]string
	// FixedKey means that AWS cannot change its encryption key.
	FixedKey bool
	// CheckChange finds other edits that AWS would not carry out; nil for none.
	CheckChange func(before, after *v1alpha1.Datastore, primary *observed.Resource, problems *problem.List)
	// NeedsTeardown returns the option, if any, whose value takes the teardown credential to carry out; nil for none.
	NeedsTeardown func(t *model.Tenant, s *model.Store, state observed.State) string
	// WarnOfChange finds the edits that lose nothing, and that the provider cannot carry out; nil for none.
	WarnOfChange func(before, after *v1alpha1.Datastore, warnings *problem.List)
	// Unprotected reports whether AWS shows deletion protection as off; nil if the kind has no protection to turn off.
	Unprotected func(primary *observed.Resource) bool

	// tierDefaults returns a copy of a store with the options that default by compliance tier filled in; nil for none.
	tierDefaults func(d v1alpha1.Datastore, controls compliance.Requirements) *v1alpha1.Datastore
	// findLosses serves Losses; nil if no option can lose data.
	findLosses func(before, after *v1alpha1.Datastore, found *losses)
	// describeExpiry serves Expiry; nil if the kind has no expiry to ask for.
	describeExpiry func(d *v1alpha1.Datastore) string

	// Locate works out where a store is, from its names and from what AWS has reported.
	Locate func(t *model.Tenant, s *model.Store, state observed.State) model.Location
	// Grants returns the IAM statements for a grant, apart from the one for the key; nil if a password is all that a client needs.
	Grants func(c model.Cluster, g model.Grant) []iam.Statement
	// Optional lists the granted actions that are left out of a policy that would otherwise be too long for IAM.
	Optional []string
	// reportedKey returns the KMS key that AWS reports for one of a store's resources; nil if no imported store can have its own.
	reportedKey func(seen *observed.Resource) string
	compose     func(b *builder)
	// cost serves Cost. The options are nil for a retained store that only a status describes.
	cost func(d *v1alpha1.Datastore, controls compliance.Requirements) charge.Bill
	// sibling names a second store of the same kind that comes with one, such as a dead-letter queue.
	sibling func(*model.Store) string

	// Manage lists the actions that create and update it, Destroy those that
	// delete it or its backups, and Data those that reach its contents.
	Manage, Destroy, Data []string
	// Wire lists the actions that lead something to or from it. Only the data credential takes those, even for an armed store.
	Wire []string
	// Named returns the ARN patterns of all that those actions may touch for the stores whose names match a pattern.
	Named func(c model.Cluster, pattern string) []string
	// Evidence says how the kind meets each control. Its keys are relative to the store's key.
	Evidence map[compliance.ID]compliance.Evidence
}

// A PortRange is a range of TCP ports.
type PortRange struct {
	From, To int32
}

// AnyName is the AWSName that matches every store of a kind. The permissions boundary is made of grants on it.
const AnyName = "*"

// EncryptionSetting is the fixed setting that records which KMS key a store uses. The other two constants are its values.
const (
	EncryptionSetting = "encryption key"
	AWSKey            = "an AWS key"
	tenantKey         = "the tenant's key"
)

// Levels returns the levels at which a workload can be given a store of this form.
func (k *Kind) Levels() []string {
	levels := []string{string(v1alpha1.ReadWrite)}
	if k.NoRead == "" {
		levels = slices.Insert(levels, 0, string(v1alpha1.Read))
	}
	for _, level := range k.MoreLevels {
		levels = append(levels, string(level))
	}
	return levels
}

// AWSNames returns a store's name, and that of any second store of its kind that comes with it.
func (k *Kind) AWSNames(s *model.Store) []string {
	if k.sibling != nil {
		if name := k.sibling(s); name != "" {
			return []string{s.AWSName, name}
		}
	}
	return []string{s.AWSName}
}

// WithTierDefaults returns a store with the options that default by compliance tier filled in. It leaves d unchanged.
func (k *Kind) WithTierDefaults(d *v1alpha1.Datastore, controls compliance.Requirements) *v1alpha1.Datastore {
	if k.tierDefaults == nil {
		return d
	}
	return k.tierDefaults(*d, controls)
}

// FixedSettings returns the settings that AWS could change only by replacing the store.
func (k *Kind) FixedSettings(d *v1alpha1.Datastore, controls compliance.Requirements) map[string]string {
	fixed := map[string]string{}
	if k.Fixed != nil {
		fixed = k.Fixed(d)
	}
	if k.FixedKey {
		fixed[EncryptionSetting] = AWSKey
		if controls.TenantKey {
			fixed[EncryptionSetting] = tenantKey
		}
	}
	return fixed
}

// ExternalName returns the external name of a store that is called name.
func (k *Kind) ExternalName(c model.Cluster, d *v1alpha1.Datastore, name string) string {
	if k.ToExternal == nil {
		return name
	}
	return k.ToExternal(c, d, name)
}

// AWSName returns the name within an external name, or nothing if it has none.
func (k *Kind) AWSName(externalName string) string {
	if k.FromExternal == nil {
		return externalName
	}
	return k.FromExternal(externalName)
}

// Several kinds share this evidence.
var (
	alwaysEncrypted = compliance.Evidence{Note: "AWS encrypts it whatever the settings"}
	inBackupPlan    = compliance.Evidence{Key: "backup/*", Kind: "Selection", Field: "spec.forProvider.resources", Expect: compliance.ListsStore}
	notInAWSBackup  = compliance.Evidence{Unmet: true, Note: "AWS Backup does not cover it"}
	noBackups       = compliance.Evidence{Unmet: true, Note: "the service keeps no backups"}
)

func setting(part, kind, field string, expect compliance.Expectation) compliance.Evidence {
	return compliance.Evidence{Key: part, Kind: kind, Field: "spec.forProvider." + field, Expect: expect}
}

func checkRecoveryStaysOn(on *bool, field string, controls compliance.Requirements, problems *problem.List) {
	if controls.RecoveryFixed && on != nil && !*on {
		problems.Add(field, "false is not allowed, since recovery cannot be turned off at this compliance tier (%s); remove it", compliance.FixedRecovery)
	}
}
