package identity

import (
	"maps"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// wallTags returns the tags by which the boundary confines a workload's Team policies, or nil if it has never had one.
// A role keeps them after its last policy is removed, because nothing shows when AWS has detached that policy.
func wallTags(t *model.Tenant, f *resource.Factory, w model.Workload) aws.Tags {
	asked := observed.ForProvider[aws.Role](f.Observed.Get(model.WorkloadKey(w.Name, "role")))
	if len(w.PolicyARNs) == 0 && asked.Tags[datastore.NamePrefixTag] == "" {
		return nil
	}
	return datastore.WallTags(t)
}

// roleTags returns the role's tags: its owner's, and the identity's own.
func (i *Identity) roleTags(f *resource.Factory) aws.Tags {
	tags := maps.Clone(f.Tags)
	maps.Copy(tags, i.WallTags)
	maps.Copy(tags, i.Tags)
	return tags
}

// afterWallTags holds a new attachment back until AWS shows the tags that confine it, and not the one that lifts them.
func (i *Identity) afterWallTags(f *resource.Factory, attachment resource.Resource) resource.Resource {
	if i.WallTags == nil {
		return attachment
	}
	actual := observed.AtProvider[aws.Role](f.Observed.Get(i.RoleKey()))
	if actual.Tags[datastore.GranteeTag] != "" {
		attachment.HeldFor = "AWS to take the tag " + datastore.GranteeTag + " off the role"
	}
	return attachment.Await(actual.Tags[datastore.NamePrefixTag], "AWS to tag the role")
}

// offLimitsDenial returns the statements that keep a workload's Team policies from the stores that its tenant may not use.
// It also returns the policies that may stay attached, which is none if the denial does not fit beside the grants.
func offLimitsDenial(t *model.Tenant, access model.Workload) (denial []iam.Statement, policyARNs []string) {
	if len(access.PolicyARNs) == 0 {
		return nil, nil
	}
	denial = datastore.DenyOffLimits(t)
	if len(denial) > 0 && datastore.PolicySize(t.Cluster, usableGrants(access), denial...) > iam.InlineLimit {
		return nil, nil
	}
	return denial, access.PolicyARNs
}
