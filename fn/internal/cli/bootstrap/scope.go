package bootstrap

import (
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// A Scope says what counts as a tenant's besides what has a tenant's tag. Names are needed because IAM sees no tags
// on a bucket, on a table in some accounts, or on a resource that is being created.
type Scope struct {
	// NamePrefix starts the name of all that Leasehold creates.
	NamePrefix string
	// Owned holds further ARNs or patterns.
	Owned []string
	// Created holds the EKS names of the clusters that other records create with the same credentials.
	Created []string
}

const tenantTag = "aws:ResourceTag/" + v1alpha1.LabelTenant

// untagged returns the condition that a resource has no tenant's tag.
func untagged() iam.Condition { return iam.When("Null", tenantTag, "true") }

// dataLimit returns the statement that keeps the data credential to tenants' resources. It leaves out the kinds
// that can be imported, because importing a store is changing one that has neither the name nor the tag.
func (s Scope) dataLimit(c model.Cluster) iam.Statement {
	closed := slices.DeleteFunc(slices.Clone(datastore.Kinds), func(k *datastore.Kind) bool { return k.NoAdoption == "" })
	limit := s.limit(c, closed, manageActions)
	limit.Action = append(limit.Action,
		"backup:CreateBackupSelection", "backup:Delete*", "backup:U*", "ec2:Auth*", "ec2:DeleteTags", "ec2:Modify*", "ec2:Revoke*")
	// A rule is tagged after it is created. Adding one is checked against its security group as well.
	limit.NotResource = append(limit.NotResource, "arn:"+c.Partition()+":ec2:*:*:security-group-rule/*")
	return limit
}

// onlyOwnVaults returns the statement that denies locking a vault that Leasehold did not name. A lock can be permanent, and
// a tag is no guard here, because creating a backup plan takes the right to tag anything in AWS Backup.
func (s Scope) onlyOwnVaults(c model.Cluster) iam.Statement {
	vaults := slices.DeleteFunc(slices.Clone(s.Owned), func(arn string) bool { return !strings.Contains(arn, ":backup-vault:") })
	vaults = append(vaults, "arn:"+c.Partition()+":backup:*:*:backup-vault:"+s.NamePrefix+"-*")
	return iam.Statement{Sid: "OwnVaults", Effect: iam.Deny, Action: []string{"backup:Put*"}, NotResource: vaults}
}

// teardownLimit returns the statement that keeps the teardown credential to tenants' stores.
func (s Scope) teardownLimit(c model.Cluster) iam.Statement {
	return s.limit(c, datastore.Kinds, func(k *datastore.Kind) []string { return slices.Concat(k.Manage, k.Destroy) })
}

// limit returns a statement that denies changes to what is no tenant's, for some kinds of store. Tagging is such a change,
// so a credential cannot make such a store its own. Only EC2's tagging of what it is creating is exempt.
func (s Scope) limit(c model.Cluster, kinds []*datastore.Kind, actions func(*datastore.Kind) []string) iam.Statement {
	limit := iam.Statement{Sid: "OnlyWhatTenantsOwn", Effect: iam.Deny, Action: []string{"ec2:CreateTags"}, Condition: untagged()}
	limit.Condition["Null"]["ec2:CreateAction"] = iam.Values{"true"}
	for _, kind := range kinds {
		limit.Action = append(limit.Action, changing(actions(kind))...)
		limit.NotResource = append(limit.NotResource, kind.Named(c, s.NamePrefix+"-*")...)
	}
	slices.Sort(limit.Action)
	limit.Action = slices.Compact(limit.Action)
	for _, arn := range s.Owned {
		service := strings.Split(arn, ":")[2]
		if !slices.ContainsFunc(limit.Action, func(action string) bool { return strings.HasPrefix(action, service+":") }) {
			continue
		}
		limit.NotResource = append(limit.NotResource, arn)
		if service == "s3" && !strings.HasSuffix(arn, "*") {
			// Deleting a bucket includes deleting its objects.
			limit.NotResource = append(limit.NotResource, arn+"/*")
		}
	}
	return limit
}

var verb = regexp.MustCompile(`^[a-z0-9-]+:([A-Z][a-z]+)`)

// changing returns a pattern, such as rds:Modify*, for each of the actions that changes something that exists.
func changing(actions []string) []string {
	var patterns []string
	for _, action := range actions {
		if match := verb.FindStringSubmatch(action); !slices.Contains([]string{"Create", "Describe", "Get", "List"}, match[1]) {
			patterns = append(patterns, match[0]+"*")
		}
	}
	return patterns
}

// onlyStoresEndpoints returns the statement that denies deleting a VPC endpoint unless a cache or a stream made it.
func onlyStoresEndpoints() iam.Statement {
	neither := iam.Condition{"Null": {"aws:ResourceTag/AmazonElastiCacheManaged": {"true"}, "aws:ResourceTag/AWSMSKManaged": {"true"}}}
	return denyWhen(neither, "OnlyStoresEndpoints", deleteEndpoints)
}

// onlyStoresAndClustersEndpoints returns that statement for teardown, which also deletes the endpoints of a created cluster.
// It is the same for every record, because records that create a cluster and records that do not can share the role.
func onlyStoresAndClustersEndpoints() iam.Statement {
	limit := onlyStoresEndpoints()
	limit.Condition["Null"][clusterTag] = iam.Values{"true"}
	return limit
}

// onlyTenantsKeys returns the statement that denies changes to a key that has an alias and no tenant's tag. It goes by the
// alias because KMS, as it creates a key, checks that the caller could change the key's policy, and may not see the tags yet.
func onlyTenantsKeys() iam.Statement {
	foreign := untagged()
	foreign["Null"]["kms:ResourceAliases"] = iam.Values{"false"}
	return denyWhen(foreign, "OnlyTenantsKeys", "kms:Enable*", "kms:Put*", "kms:Tag*", "kms:U*")
}

// neverLockAKey returns the statement that denies turning off KMS's check that a key's policy can be changed again.
// Without that check, one call could make a key useless for good, and with it the locked vault that it encrypts.
func neverLockAKey() iam.Statement {
	return denyWhen(iam.When("Bool", "kms:BypassPolicyLockoutSafetyCheck", "true"), "NeverLockAKey", "kms:*")
}

// onlyToQueues returns the statement that denies subscribing anything but a queue of the account to a topic.
// The credential could otherwise read messages, by having them sent to an address of its choice.
func onlyToQueues(c model.Cluster) iam.Statement {
	return denyWhen(iam.When("StringNotLike", "sns:Endpoint", c.ARN("sqs", "*")), "OnlyToQueues", "sns:Subscribe")
}
