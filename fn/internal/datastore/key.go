package datastore

import (
	"path"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/charge"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// KeyBehindAlias returns the ID of the key that the tenant's alias names, if it names one.
func KeyBehindAlias(state observed.State) string {
	if arn := observed.AtProvider[aws.AliasObservation](state.Get(model.KeyKMSAlias)).TargetKeyARN; arn != "" {
		return path.Base(arn)
	}
	return ""
}

// key composes the tenant's KMS key and its alias. The key is never deleted. AWS knows a key only by its ID, and would create a second one with
// no error. So the alias is looked up first, and a key is created only after AWS has said that the alias does not exist.
func key(t *model.Tenant, f *resource.Factory) []resource.Resource {
	if !t.Controls.TenantKey {
		return nil
	}
	credential, region := t.Cluster.ProviderConfigs.Data, t.Cluster.AWS.Region
	seenKey, seenAlias := f.Observed.Get(model.KeyKMSKey), f.Observed.Get(model.KeyKMSAlias)
	behindAlias := KeyBehindAlias(f.Observed)
	answered := behindAlias != "" || seenAlias.NotFound() || seenAlias.Is("Ready")
	// A key ID is only looked up until AWS confirms it. A wrong ID must fail: it must not cause
	// a new key to be created, or another owner's key to be changed.
	confirmed := t.Preview || (f.Observed.Has(model.KeyKMSKey) && !seenKey.OnlyLookedUp()) ||
		(seenKey.Exists() && answered && (behindAlias == "" || behindAlias == t.IDs.Key))

	how := resource.Retained(credential)
	if t.IDs.Key != "" && !confirmed {
		how = resource.LookedUp(credential)
	}
	kmsKey := f.AWS(model.KeyKMSKey, how, t.IDs.Key, &aws.Key{
		Region:               region,
		Description:          "Leasehold tenant " + t.Team + "/" + t.Name,
		EnableKeyRotation:    true,
		DeletionWindowInDays: 30,
		Policy:               keyPolicy(t),
		Tags:                 f.Tags,
	})
	if t.IDs.Key == "" && !answered {
		kmsKey.HeldFor = "AWS to say whether the tenant has a key already"
	}

	alias := f.AWS(model.KeyKMSAlias, resource.LookedUp(credential), t.KeyAlias, &aws.Alias{Region: region})
	if t.KeyID() != "" && confirmed {
		alias = f.AWS(model.KeyKMSAlias, resource.Retained(credential), t.KeyAlias, &aws.Alias{Region: region, TargetKeyID: t.KeyID()})
	}
	alias.MayBeAbsent, kmsKey.Unclaimed = true, t.IDs.Key != "" && !confirmed
	return []resource.Resource{alias, kmsKey}
}

// keyPolicy returns a key policy that lets IAM policies grant the key, and denies other tenants' roles whatever their policies say.
func keyPolicy(t *model.Tenant) string {
	account := &iam.Principal{AWS: iam.Values{t.Cluster.IAMARN("root")}}
	return iam.Document(append([]iam.Statement{
		{Sid: "DelegateToIAM", Effect: iam.Allow, Principal: account, Action: []string{"kms:*"}, Resource: []string{"*"}},
		denyOtherTenants(t, "kms", "*"),
	}, keyForSources(t)...)...)
}

// KeyCost is what AWS bills for a tenant's key.
var KeyCost = charge.Bill{Charges: []charge.Charge{charge.Monthly("kms.key", 1, 1), charge.ByUsage("kms.requests", "requests", "for 10,000")}}
