package authorize

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator"
)

// A ledger holds what IAM would know of each resource, by ARN, at one point in the log. What a test made
// without logging it counts as having no tags and no policy.
type ledger struct {
	tags       map[string]map[string]string
	policies   map[string]string
	boundaries map[string]string
	storeKeys  map[string]string
	// aliases gives the key that each alias names.
	aliases map[string]string
	// wholeARNs gives the ARN of a role or node group, for the part of it that a caller knows, and that of a route table for its association.
	wholeARNs map[string]string
	// redrives gives the queue whose redrive each caller started last. The log does not say which queue a task's handle belongs to.
	redrives map[emulator.Identity]string
}

func newLedger() *ledger {
	return &ledger{
		tags: map[string]map[string]string{}, policies: map[string]string{}, boundaries: map[string]string{},
		storeKeys: map[string]string{}, aliases: map[string]string{}, wholeARNs: map[string]string{}, redrives: map[emulator.Identity]string{},
	}
}

// createdARNs gives the result that names a new resource, for the operations that are authorised against something else.
var createdARNs = map[string]string{
	"CreateKey":                     "kms:key/{KeyMetadata.KeyId,=new}",
	"AuthorizeSecurityGroupIngress": "ec2:security-group-rule/{SecurityGroupRules.1.SecurityGroupRuleId,=new}",
	"CreateNodegroup":               "{nodegroup.nodegroupArn}",
	"CreatePodIdentityAssociation":  "{association.associationArn}",
	"CreateCluster":                 "eks:cluster/{name}",
	"CreateAddon":                   "{addon.addonArn}",
	"CreateAccessEntry":             "{accessEntry.accessEntryArn}",
}

// created returns the ARN of what a call creates, given the resource that the call is authorised against.
func (l *ledger) created(call emulator.Call, resource string) string {
	if name := fill(call, createdARNs[call.Operation]); name != "" {
		return l.resolve(call, name)
	}
	return resource
}

// storeKey names the parameters by which a bucket, a table, a queue or a topic is given a KMS key.
const storeKey = "{ServerSideEncryptionConfiguration.Rules.1.ApplyServerSideEncryptionByDefault.KMSMasterKeyID," +
	"SSESpecification.KMSMasterKeyId,SSESpecificationOverride.KMSMasterKeyId,Attributes.KmsMasterKeyId}"

var removedTag = regexp.MustCompile(`^(?i:TagKeys|TagKeyList)\.\d+$`)

// record applies a successful write.
func (l *ledger) record(call emulator.Call, resource string) {
	if call.Operation == "SetTopicAttributes" {
		call.Parameters = map[string]string{"Attributes." + call.Parameters["AttributeName"]: call.Parameters["AttributeValue"]}
	}
	given, arn := call.Parameters, l.created(call, resource)
	if storeOf(arn) != arn {
		// An object's tags are not its bucket's.
		return
	}
	l.recordTags(call, arn)
	if policy := cmp.Or(given["Policy"], given["Attributes.Policy"]); policy != "" && call.Service != "backup" {
		l.policies[arn] = policy
	}
	if key := fill(call, storeKey); strings.HasPrefix(key, "alias/aws/") {
		// The policy of a key that AWS manages lets anyone in the account use it through its service.
		delete(l.storeKeys, arn)
	} else if key != "" {
		l.storeKeys[arn] = l.keyARN(call, key)
	}
	switch call.Operation {
	case "CreateRole":
		l.wholeARNs[arnOf(call, "iam:role/"+given["RoleName"])], l.boundaries[arn] = arn, given["PermissionsBoundary"]
	case "PutRolePermissionsBoundary", "DeleteRolePermissionsBoundary":
		l.boundaries[arn] = given["PermissionsBoundary"]
	case "DeleteRole":
		delete(l.wholeARNs, arnOf(call, "iam:role/"+given["RoleName"]))
		delete(l.boundaries, arn)
	case "StartMessageMoveTask":
		l.redrives[call.Identity] = arn
	case "CreateNodegroup":
		l.wholeARNs[path.Dir(arn)] = arn
	case "AssociateRouteTable":
		l.wholeARNs[arnOf(call, "ec2:"+call.Results["AssociationId"])] = arn
	case "CreateAlias", "UpdateAlias":
		l.aliases[arnOf(call, "kms:"+given["AliasName"])] = arn
	case "CreateDBCluster", "ModifyDBCluster":
		// RDS gives the secret the cluster's tags.
		secret := call.Results["DBCluster.MasterUserSecret.SecretArn"]
		l.tags[secret] = maps.Clone(l.tags[arn])
		if key := given["MasterUserSecretKmsKeyId"]; key != "" {
			l.storeKeys[secret] = l.keyARN(call, key)
		}
	case "DeleteBucket", "DeleteTable", "DeleteQueue", "DeleteTopic":
		delete(l.tags, arn)
		delete(l.policies, arn)
		delete(l.storeKeys, arn)
	}
}

func (l *ledger) recordTags(call emulator.Call, arn string) {
	if l.tags[arn] == nil {
		l.tags[arn] = map[string]string{}
	}
	removed := removedTag
	if call.Operation == "DeleteTags" {
		removed = regexp.MustCompile(`^Tags\.\d+\.Key$`)
	} else {
		maps.Copy(l.tags[arn], call.RequestTags)
	}
	for _, m := range matching(call.Parameters, removed) {
		delete(l.tags[arn], call.Parameters[m[0]])
	}
}

// aliasesOf returns the names of a key's aliases, in order.
func (l *ledger) aliasesOf(key string) []string {
	var names []string
	for alias, target := range l.aliases {
		if target == key {
			names = append(names, alias[strings.LastIndex(alias, ":")+1:])
		}
	}
	slices.Sort(names)
	return names
}
