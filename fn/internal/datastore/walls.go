package datastore

import (
	"slices"
	"strconv"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// This file keeps a workload from other tenants' stores, whatever policies its Team attaches. The boundary denies
// what is tagged as another tenant's. S3 ignores a bucket's tags by default, so each bucket's own policy denies other
// tenants, and the boundary goes by name for the buckets that an earlier release left without that denial.

const (
	// NamePrefixTag is on the role of a workload that attaches a Team's policy. It holds the start of every store's name.
	NamePrefixTag = v1alpha1.Group + "/name-prefix"
	// DatabaseUserTag is on the role of a workload that signs in to a database with IAM. It holds the only user that the boundary lets it be.
	DatabaseUserTag = v1alpha1.Group + "/db-user"
	// LoginsTag marks the role of a login Job, which alone may replace a store's password.
	LoginsTag = v1alpha1.Group + "/logins"
	// GranteeTag is on the role of a workload that has access to another tenant's store, and holds its own tenant as TEAM/NAME. The
	// boundary does not deny such a role what is another tenant's, so it never has a Team's policy, and only exact ARNs are granted to it.
	GranteeTag = v1alpha1.Group + "/grantee"
	// MostBuckets is the most buckets that a tenant can declare.
	MostBuckets = 24
)

const callersGranteeTag = "aws:PrincipalTag/" + GranteeTag

// bucketTag returns the key of the role tag that names a tenant's bucket, counting from 0. It is short
// because the boundary lists every key, and IAM limits a policy's length.
func bucketTag(i int) string { return "b" + strconv.Itoa(i+1) }

// IsBucketTag reports whether IAM would read a key as one of the role tags that name buckets.
func IsBucketTag(key string) bool {
	for i := range MostBuckets {
		if strings.EqualFold(key, bucketTag(i)) {
			return true
		}
	}
	return false
}

// WallTags returns the role tags that hold a workload to its own tenant's buckets, among those that have the name prefix.
func WallTags(t *model.Tenant) map[string]string {
	tags, buckets := map[string]string{NamePrefixTag: t.Owner.Prefix}, 0
	for _, s := range t.Stores {
		if s.Kind == v1alpha1.ObjectStore && !s.OffLimits() && strings.HasPrefix(s.AWSName, t.Owner.Prefix+"-") {
			tags[bucketTag(buckets)] = s.AWSName
			buckets++
		}
	}
	return tags
}

// roleTag returns the policy variable for a tag of the caller's role. It has a default that is in no store's
// name, because IAM may ignore a whole statement that has a variable with no value.
func roleTag(key string) string { return "${aws:PrincipalTag/" + key + ", '+'}" }

// Walled returns the boundary's statements, given those that grant every store in the account.
func Walled(c model.Cluster, everyStore []iam.Statement) []iam.Statement {
	var statements []iam.Statement
	var onBuckets []string
	for _, s := range everyStore {
		if strings.HasPrefix(s.Action[0], "s3:") {
			onBuckets = append(onBuckets, s.Action...)
		} else {
			statements = append(statements, s)
		}
	}
	slices.Sort(onBuckets)
	ours := roleTag(NamePrefixTag) + "-*"
	own := iam.Statement{Sid: "TenantsOwnBuckets", Effect: iam.Allow, Action: onBuckets}
	for i := range MostBuckets {
		// One pattern serves a bucket and its objects, since two would not fit. A computed name ends in a hash, so it starts no other.
		own.Resource = append(own.Resource, bucketARN(c, roleTag(bucketTag(i))+"*"))
	}
	return append(statements,
		own,
		iam.Statement{Sid: "OtherBuckets", Effect: iam.Allow, Action: onBuckets, NotResource: []string{bucketARN(c, ours)}},
		denyTaggedAsOthers("NoOtherTeam", v1alpha1.LabelTeam),
		denyTaggedAsOthers("NoOtherTenant", v1alpha1.LabelTenant),
		// DynamoDB hides tags from IAM in a few older accounts. There a Team's policy must reach no tenant's table, rather than all of them.
		iam.Statement{
			Sid: "NoTableWithHiddenTags", Effect: iam.Deny, Action: []string{"dynamodb:*"}, Resource: []string{c.ARN("dynamodb", "table/"+ours)},
			Condition: iam.When("Null", "aws:ResourceTag/"+v1alpha1.LabelTenant, "true"),
		},
		// A workload that could tag or change a role could pass for another tenant.
		iam.Statement{Sid: "KeepWorkloadRoles", Effect: iam.Deny, Action: []string{"iam:*"}, Resource: []string{c.IAMARN("role" + model.WorkloadPath + "*")}},
	)
}

// denyTaggedAsOthers returns a statement that denies whatever has a tag with another value than the caller's role has, unless the role is a grantee's.
func denyTaggedAsOthers(sid, tag string) iam.Statement {
	onResource := "aws:ResourceTag/" + tag
	return iam.Statement{
		Sid: sid, Effect: iam.Deny, Action: []string{"*"}, Resource: []string{"*"},
		Condition: iam.Condition{"Null": {onResource: {"false"}, callersGranteeTag: {"true"}}, "StringNotEquals": {onResource: {roleTag(tag)}}},
	}
}

// denyOtherTenants returns the statement of a resource policy that denies every workload's role but the tenant's own and its grantees'.
// It names the roles in a condition, because AWS refuses a principal that does not exist yet.
func denyOtherTenants(t *model.Tenant, service string, resources ...string) iam.Statement {
	others := iam.When("ArnLike", "aws:PrincipalArn", t.Cluster.IAMARN("role"+model.WorkloadPath+"*"))
	var own iam.Values
	for _, w := range t.Workloads {
		own = append(own, w.RoleARN)
	}
	if service == "kms" && len(t.Logins.Stores) > 0 {
		// The key encrypts the master's secret, which the login Job reads.
		own = append(own, t.Logins.RoleARN)
	}
	if len(own) > 0 {
		others["ArnNotEquals"] = iam.Keys{"aws:PrincipalArn": own}
	}
	// A grantee is known by its tag, so a role that has since been given a Team's policy is denied even if this policy is out of date.
	grantees := t.GranteesOf(func(s model.StoreRef) bool { return service == "kms" || s.Location.ARN == resources[0] })
	if len(grantees) > 0 {
		others["StringNotEquals"] = iam.Keys{callersGranteeTag: grantees}
	}
	return iam.Statement{Sid: "NoOtherTenant", Effect: iam.Deny, Principal: iam.Anyone, Action: []string{service + ":*"}, Resource: resources, Condition: others}
}

// DenyOffLimits returns the statement that denies the stores that a tenant declares and may not use, or none if it has no such
// store. Leasehold does not write to these stores, so their tags and policies may still admit the tenant. It also denies the master's
// secret of each database whose workloads have users of their own.
func DenyOffLimits(t *model.Tenant) []iam.Statement {
	var denials []iam.Statement
	for _, s := range t.Stores {
		if !s.OffLimits() && (!s.Location.HasUsers || s.Location.SecretARN == "") {
			continue
		}
		whole := model.Grant{Store: model.StoreRef{Kind: s.Kind, AWSName: s.AWSName, Location: s.Location}, Level: v1alpha1.ReadWrite}
		for _, grant := range KindOf(s.Kind).Grants(t.Cluster, whole) {
			// A cache whose user is unknown is granted with any user, and the tenant's other caches must keep theirs.
			own := slices.DeleteFunc(grant.Resource, func(arn string) bool { return strings.HasSuffix(arn, ":user:*") })
			denials = append(denials, iam.Statement{Sid: "OffLimits", Effect: iam.Deny, Action: []string{"*"}, Resource: own})
		}
	}
	return iam.Merge(denials)
}

// anywhere returns an ARN pattern with no region or account, which is shorter than the whole ARN.
func anywhere(c model.Cluster, service, resource string) string {
	return "arn:" + c.Partition() + ":" + service + ":*:*:" + resource
}
