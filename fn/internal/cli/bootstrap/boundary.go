package bootstrap

import (
	"path"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

// shorthands are patterns that stand for several actions, so that the policies fit IAM's limit with room to extend them.
// A test checks that each matches no further action of its service.
var shorthands = []string{
	"dynamodb:*Item", "dynamodb:PartiQL*", "kafka-cluster:Describe*", "kafka-cluster:*Data*", "s3:*ObjectTagging", "s3:List*Multipart*", "sqs:*MessageMoveTask*", "sqs:GetQueue*",
	"elasticache:CreateUser*", "elasticache:DeleteUser*", "elasticache:ModifyUser*", "elasticache:*ReplicaCount",
	"backup:*Tag*", "dynamodb:*Tag*", "elasticache:*Tags*", "kafka:*Tag*", "kms:*Tag*", "rds:*Tags*", "s3:*Tag*Resource", "sns:*SubscriptionAttributes", "sns:*Tag*", "sns:*subscribe", "sqs:*agQueue",
}

// boundary returns the permissions boundary, which allows what a workload would get with readwrite on every store in the account
// that is not another tenant's.
func boundary(c model.Cluster) iam.Policy {
	var statements []iam.Statement
	var granted []string
	// An action applies only to its own service's resources, so one statement serves all that have no condition, and takes less room.
	var plain iam.Statement
	for _, s := range datastore.EveryStore(c) {
		granted = append(granted, s.Action...)
		s.Action = abbreviated(s.Action)
		switch {
		case strings.HasSuffix(s.Resource[0], "/index/*"):
			// The pattern for every table matches their indexes too.
		case s.Condition != nil, strings.HasPrefix(s.Action[0], "s3:"):
			statements = append(statements, s)
		case strings.HasPrefix(s.Action[0], "kafka-cluster:"):
			// These actions have no other resources in MSK than the four that a grant lists.
			plain = iam.Grant(append(plain.Action, s.Action...), append(plain.Resource, c.ARN("kafka", "*"))...)
		default:
			plain = iam.Grant(append(plain.Action, s.Action...), append(plain.Resource, s.Resource...)...)
		}
	}
	statements = append([]iam.Statement{plain, datastore.AnyLoginJob()}, statements...)

	// A bucket's ARN names no account, and anybody can create a bucket under a free name, so buckets in other accounts are denied.
	foreign := denyWhen(iam.Condition{"Null": {"aws:ResourceAccount": {"false"}}, "StringNotEquals": {"aws:ResourceAccount": {c.AWS.AccountID}}},
		"OwnBucketsOnly", "s3:*")
	// Deleting a store is denied explicitly, so that it stays denied however the boundary is extended.
	destroy := without(slices.Concat(ofKinds(destroyActions), []string{deleteEndpoints}, neverDestroy), granted)
	// No workload deletes anything in these two services, so one pattern for each will do.
	destroy = slices.DeleteFunc(destroy, func(action string) bool {
		return strings.HasPrefix(action, "elasticache:Delete") || strings.HasPrefix(action, "rds:Delete")
	})
	destroy = append(destroy, "elasticache:Delete*", "rds:Delete*")
	return iam.NewPolicy(append(datastore.Walled(c, statements), foreign, deny("NeverDeleteAStore", destroy))...)
}

// abbreviated returns actions in sorted order, with shorthands in place of those that they match.
func abbreviated(actions []string) []string {
	short := slices.Clone(actions)
	for i, action := range short {
		for _, pattern := range shorthands {
			if matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(action)); matches {
				short[i] = pattern
			}
		}
	}
	slices.Sort(short)
	return slices.Compact(short)
}
