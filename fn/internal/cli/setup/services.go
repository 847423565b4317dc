package setup

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// backupPolicies are AWS Backup's own policies for backing up and restoring, as paths under policy/.
var backupPolicies = []string{
	"service-role/AWSBackupServiceRolePolicyForBackup", "service-role/AWSBackupServiceRolePolicyForRestores",
	"AWSBackupServiceRolePolicyForS3Backup", "AWSBackupServiceRolePolicyForS3Restore",
}

// A serviceRole is a role that a record names, and that one of AWS's services assumes.
type serviceRole struct {
	field, arn, service string
	policies            []string
	inline              any
}

func (m *module) addNodeRole(c model.Cluster) {
	// A role on this path belongs to a created cluster, whose record composes it.
	if !slices.Contains(m.options.Existing, existingNodeRole) && !strings.Contains(c.AWS.NodeRoleARN, ":role"+model.ClusterRolePath) {
		m.addServiceRole(c, serviceRole{field: "spec.aws.nodeRoleARN", arn: c.AWS.NodeRoleARN, service: "ec2." + c.Domain(), policies: model.NodePolicies})
	}
}

func (m *module) addBackupRole(c model.Cluster) {
	if slices.Contains(m.options.Existing, existingBackupRole) {
		return
	}
	// The region is left open, because clusters in several may share the role.
	keys := iam.Grant([]string{"kms:CreateGrant", "kms:Decrypt", "kms:DescribeKey", "kms:GenerateDataKey"}, "arn:"+c.Partition()+":kms:*:"+c.AWS.AccountID+":key/*")
	keys.Condition = iam.When("Null", "aws:ResourceTag/"+v1alpha1.LabelTenant, "false")
	m.addServiceRole(c, serviceRole{
		field: "spec.aws.backupRoleARN", arn: c.AWS.BackupRoleARN, service: "backup.amazonaws.com", policies: backupPolicies, inline: iam.NewPolicy(keys),
	})
}

// addServiceRole adds a role, unless the record names none or another record has added it.
func (m *module) addServiceRole(c model.Cluster, wanted serviceRole) {
	path, name, isOwn := splitARN(c, "role", wanted.arn)
	isSame := func(r role) bool {
		return r.Name == name && r.Path == path && r.Trust.Statement[0].Principal.Service == wanted.service
	}
	if !isOwn || slices.ContainsFunc(m.Roles, isSame) {
		return
	}
	trust := iam.Statement{Effect: iam.Allow, Principal: &iam.Principal{Service: wanted.service}, Action: []string{"sts:AssumeRole"}}
	r := role{Name: name, Path: path, Trust: iam.NewPolicy(trust), Inline: wanted.inline}
	for _, policy := range wanted.policies {
		r.AWSPolicies = append(r.AWSPolicies, c.AWSPolicyARN(policy))
	}
	m.addRole(c, wanted.field, r)
}

func (m *module) addLogBucket(c model.Cluster) {
	name := c.AWS.AccessLogBucket
	if name == "" || slices.Contains(m.options.Existing, existingLogBucket) {
		return
	}
	m.fleet.require(c, "the access logs", "region")
	i := slices.IndexFunc(m.Buckets, func(b bucket) bool { return b.Name == name })
	switch {
	case i < 0:
		m.Buckets = append(m.Buckets, bucket{Name: name, Region: c.AWS.Region, Policy: m.logBucketPolicy(c), Tags: m.tags(c)})
	case m.Buckets[i].Region != c.AWS.Region:
		m.fleet.Problems.add(c, "spec.aws.accessLogBucket", "%q also takes the logs of a cluster in %s, and S3 delivers logs only within a region; name another bucket", name, m.Buckets[i].Region)
	}
}

// logBucketPolicy lets S3 deliver the account's access logs. It shuts out workloads and the credentials, because the boundary
// and the data policy both reach a bucket that is no tenant's.
func (m *module) logBucketPolicy(c model.Cluster) iam.Policy {
	arn := "arn:" + c.Partition() + ":s3:::" + c.AWS.AccessLogBucket
	roles := []string{c.IAMARN("role" + model.WorkloadPath + "*")}
	for _, use := range m.fleet.credentials {
		if sameAccount(use.clusters[0], c) && (use.purpose == "data" || use.purpose == "teardown") {
			roles = append(roles, use.roleARN())
		}
	}
	return iam.NewPolicy(
		iam.Statement{
			Sid: "DeliverLogs", Effect: iam.Allow, Principal: &iam.Principal{Service: "logging.s3.amazonaws.com"},
			Action: []string{"s3:PutObject"}, Resource: []string{arn + "/*"}, Condition: iam.When("StringEquals", "aws:SourceAccount", c.AWS.AccountID),
		},
		iam.Statement{
			Sid: "NotForLeasehold", Effect: iam.Deny, Principal: iam.Anyone,
			Action: []string{"s3:*"}, Resource: []string{arn, arn + "/*"}, Condition: iam.When("ArnLike", "aws:PrincipalArn", roles...),
		},
		iam.RequireTLS("s3", arn, arn+"/*"),
	)
}
