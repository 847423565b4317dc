package authorize

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"leasehold.dev/leasehold/test/conformance/emulator"
)

// A rule gives permissions that some operations need, as AWS's Service Authorization Reference lists them.
// Every rule that applies to a call counts. Lists are separated by spaces.
type rule struct {
	// operations may have wildcards.
	operations string
	// when limits the rule to calls that have this parameter, with any value but false.
	when string
	// actions defaults to the operation's name. An action with no service is in the call's.
	actions string
	// on lists resources, as ledger.locate reads them.
	on string
	// withKey lists the KMS actions that the service takes as the caller, if the store has a KMS key.
	withKey string
	// passedTo is the service that receives a role.
	passedTo string
}

func (r rule) appliesTo(call emulator.Call) bool {
	if value := call.Parameters[r.when]; r.when != "" && (value == "" || value == "false") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(r.operations), func(pattern string) bool {
		matches, _ := path.Match(pattern, call.Operation)
		return matches
	})
}

func (r rule) actionsFor(call emulator.Call) []string {
	actions := strings.Fields(cmp.Or(r.actions, call.Operation))
	for i, action := range actions {
		if !strings.Contains(action, ":") {
			actions[i] = strings.TrimSuffix(call.Service, "control") + ":" + action
		}
	}
	return actions
}

// tagOnCreate gives the action that AWS also checks when a resource is created with tags, by operation or else by service.
var tagOnCreate = map[string]string{
	"backup": "backup:TagResource", "dynamodb": "dynamodb:TagResource", "ec2": "ec2:CreateTags", "eks": "eks:TagResource",
	"elasticache": "elasticache:AddTagsToResource", "kafka": "kafka:TagResource", "kms": "kms:TagResource", "logs": "logs:TagResource",
	"rds": "rds:AddTagsToResource", "s3": "s3:TagResource", "sns": "sns:TagResource", "sqs": "sqs:TagQueue",
	"CreateRole": "iam:TagRole", "CreateOpenIDConnectProvider": "iam:TagOpenIDConnectProvider",
}

const (
	bucket  = "s3:{Bucket}"
	object  = "s3:{Bucket}/{Key}"
	table   = "dynamodb:table/{TableName}"
	queue   = "sqs:{QueueName,QueueUrl,SourceArn}"
	topic   = "sns:{TopicArn,SubscriptionArn,ResourceArn,Name}"
	key     = "kms:key/{KeyId,TargetKeyId}"
	role    = "iam:role/{RoleName}"
	vault   = "backup:backup-vault:{BackupVaultName}"
	plan    = "backup:backup-plan:{BackupPlanId,=new}"
	group   = "ec2:security-group/{GroupId,=new}"
	vpc     = "ec2:{VpcId,Vpc.VpcId,=vpc-new}"
	routes  = "ec2:{RouteTableId,RouteTable.RouteTableId,=rtb-new}"
	cluster = "eks:cluster/{clusterName,name}"

	restoredTable    = "dynamodb:table/{TargetTableName}"
	addonRole        = "podIdentityAssociations.1.roleArn"
	restoreCluster   = "RestoreDBClusterToPointInTime"
	replicationGroup = "elasticache:replicationgroup:{ReplicationGroupId}"

	// These are what a service needs of a key that it is given, and of the VPC endpoint that it makes as the caller.
	takeKey      = "kms:CreateGrant kms:DescribeKey"
	makeEndpoint = "ec2:CreateVpcEndpoint"
)

// rules holds each service's rules, under botocore's name for it.
var rules = map[string][]rule{
	"s3": {
		{operations: "CreateBucket DeleteBucket *BucketPolicy GetBucketAcl GetBucketLocation *BucketLogging GetBucketRequestPayment", on: bucket},
		{operations: "GetBucketTagging PutBucketTagging *BucketVersioning GetBucketWebsite *BucketOwnershipControls", on: bucket},
		{operations: "DeleteBucketTagging", actions: "PutBucketTagging", on: bucket},
		{operations: "GetBucketAccelerateConfiguration", actions: "GetAccelerateConfiguration", on: bucket},
		{operations: "GetBucketCors", actions: "GetBucketCORS", on: bucket},
		{operations: "PutBucketCors DeleteBucketCors", actions: "PutBucketCORS", on: bucket},
		{operations: "GetBucketNotificationConfiguration", actions: "GetBucketNotification", on: bucket},
		{operations: "PutBucketNotificationConfiguration", actions: "PutBucketNotification", on: bucket},
		{operations: "GetBucketEncryption", actions: "GetEncryptionConfiguration", on: bucket},
		{operations: "PutBucketEncryption DeleteBucketEncryption", actions: "PutEncryptionConfiguration", on: bucket},
		{operations: "GetBucketLifecycleConfiguration", actions: "GetLifecycleConfiguration", on: bucket},
		{operations: "PutBucketLifecycleConfiguration DeleteBucketLifecycle", actions: "PutLifecycleConfiguration", on: bucket},
		{operations: "GetBucketReplication", actions: "GetReplicationConfiguration", on: bucket},
		{operations: "GetObjectLockConfiguration", actions: "GetBucketObjectLockConfiguration", on: bucket},
		{operations: "GetPublicAccessBlock", actions: "GetBucketPublicAccessBlock", on: bucket},
		{operations: "PutPublicAccessBlock DeletePublicAccessBlock", actions: "PutBucketPublicAccessBlock", on: bucket},
		{operations: "HeadBucket ListObjects ListObjectsV2", actions: "ListBucket", on: bucket},
		{operations: "ListObjectVersions", actions: "ListBucketVersions", on: bucket},
		{operations: "ListMultipartUploads", actions: "ListBucketMultipartUploads", on: bucket},
		{operations: "ListParts", actions: "ListMultipartUploadParts", on: object},
		{operations: "AbortMultipartUpload DeleteObject DeleteObjectVersion *ObjectTagging", on: object},
		{operations: "GetObject GetObjectVersion", on: object, withKey: "Decrypt"},
		{operations: "HeadObject", actions: "GetObject", on: object},
		{operations: "GetObjectAttributes", actions: "GetObject GetObjectAttributes", on: object, withKey: "Decrypt"},
		{operations: "PutObject CopyObject", actions: "PutObject", on: object, withKey: "GenerateDataKey"},
		{operations: "CreateMultipartUpload UploadPart CompleteMultipartUpload", actions: "PutObject", on: object, withKey: "Decrypt GenerateDataKey"},
		{operations: "CopyObject", actions: "GetObject GetObjectTagging", on: "s3:{CopySource}", withKey: "Decrypt"},
		{operations: "PutObject CopyObject CreateMultipartUpload", when: "Tagging", actions: "PutObjectTagging", on: object},
		{operations: "PutObject CopyObject CreateMultipartUpload", when: "ACL", actions: "PutObjectAcl", on: object},
		{operations: "DeleteObject*", when: "BypassGovernanceRetention", actions: "BypassGovernanceRetention", on: object},
	},
	"s3control": {{operations: "ListTagsForResource TagResource UntagResource", on: "{ResourceArn}"}},
	"dynamodb": {
		{operations: "CreateTable DeleteTable UpdateTable DescribeTable *ContinuousBackups *TimeToLive", on: table},
		{operations: "ListTagsOfResource TagResource UntagResource", on: "{ResourceArn}"},
		{operations: "*Item PartiQL* Query Scan", on: table + "/index/{IndexName}|" + table, withKey: "Decrypt"},
		{operations: "CreateTable UpdateTable", when: "SSESpecification.KMSMasterKeyId", actions: takeKey, on: "kms:key/{SSESpecification.KMSMasterKeyId}"},
		{operations: "RestoreTableToPointInTime", actions: "BatchWriteItem DeleteItem GetItem PutItem Query Scan UpdateItem", on: restoredTable},
		{operations: "RestoreTableToPointInTime", on: "dynamodb:table/{SourceTableName}", withKey: "Decrypt"},
		{
			operations: "RestoreTableToPointInTime", when: "SSESpecificationOverride.KMSMasterKeyId",
			actions: takeKey + " kms:Decrypt", on: "kms:key/{SSESpecificationOverride.KMSMasterKeyId}",
		},
	},
	"sns": {
		{operations: "CreateTopic DeleteTopic *TopicAttributes Subscribe Unsubscribe *SubscriptionAttributes ListSubscriptionsByTopic *Resource", on: topic},
		{operations: "Publish PublishBatch", actions: "Publish", on: topic, withKey: "Decrypt GenerateDataKey"},
	},
	"sqs": {
		{operations: "CreateQueue DeleteQueue PurgeQueue *QueueAttributes GetQueueUrl ListQueueTags TagQueue UntagQueue", on: queue},
		{operations: "ChangeMessageVisibility DeleteMessage ListDeadLetterSourceQueues", on: queue},
		{operations: "ChangeMessageVisibilityBatch", actions: "ChangeMessageVisibility", on: queue},
		{operations: "DeleteMessageBatch", actions: "DeleteMessage", on: queue},
		{operations: "ReceiveMessage", on: queue, withKey: "Decrypt"},
		{operations: "SendMessage SendMessageBatch", actions: "SendMessage", on: queue, withKey: "Decrypt GenerateDataKey"},
		{operations: "ListMessageMoveTasks", actions: "ListMessageMoveTasks GetQueueAttributes", on: queue},
		{operations: "StartMessageMoveTask", actions: "StartMessageMoveTask DeleteMessage GetQueueAttributes ReceiveMessage", on: queue, withKey: "Decrypt"},
		{operations: "CancelMessageMoveTask", actions: "CancelMessageMoveTask DeleteMessage GetQueueAttributes ReceiveMessage", on: "sqs:{TaskHandle}"},
		{operations: "StartMessageMoveTask", actions: "SendMessage", on: "sqs:{DestinationArn}", withKey: "Decrypt GenerateDataKey"},
	},
	"secretsmanager": {
		{operations: "DescribeSecret", on: "{SecretId}"},
		{operations: "GetSecretValue", on: "{SecretId}", withKey: "Decrypt"},
	},
	"rds": {
		{operations: "Describe*", on: "*"},
		{operations: "*Resource", on: "{ResourceName}"},
		{operations: "CreateDBCluster ModifyDBCluster DeleteDBCluster " + restoreCluster, on: "rds:cluster:{DBClusterIdentifier}"},
		{operations: restoreCluster, on: "rds:cluster:{SourceDBClusterIdentifier}"},
		{operations: "CreateDBCluster ModifyDBCluster " + restoreCluster, on: "rds:cluster-pg:{DBClusterParameterGroupName,=default} rds:og:default"},
		{operations: "CreateDBInstance ModifyDBInstance DeleteDBInstance", on: "rds:db:{DBInstanceIdentifier}"},
		{operations: "CreateDBInstance", on: "rds:cluster:{DBClusterIdentifier}"},
		{operations: "CreateDBSubnetGroup ModifyDBSubnetGroup DeleteDBSubnetGroup CreateDBCluster " + restoreCluster, on: "rds:subgrp:{DBSubnetGroupName}"},
		{
			operations: "DeleteDBCluster", when: "FinalDBSnapshotIdentifier",
			actions: "DeleteDBCluster CreateDBClusterSnapshot AddTagsToResource", on: "rds:cluster-snapshot:{FinalDBSnapshotIdentifier}",
		},
		{operations: "CreateDBCluster " + restoreCluster, when: "KmsKeyId", actions: takeKey, on: "kms:key/{KmsKeyId}"},
		{
			operations: "CreateDBCluster ModifyDBCluster", when: "ManageMasterUserPassword",
			actions: "secretsmanager:CreateSecret secretsmanager:TagResource", on: "secretsmanager:secret:rds!cluster-new",
		},
		{operations: "*DBInstance *DBCluster", when: "MonitoringRoleArn", actions: "iam:PassRole", on: "{MonitoringRoleArn}", passedTo: "rds.amazonaws.com"},
	},
	"elasticache": {
		{operations: "Describe*", on: "*"},
		{operations: "*Resource", on: "{ResourceName}"},
		{operations: "*ServerlessCache", on: "elasticache:serverlesscache:{ServerlessCacheName}"},
		{operations: "*User", on: "elasticache:user:{UserId}"},
		{operations: "*UserGroup", on: "elasticache:usergroup:{UserGroupId}"},
		{operations: "*ServerlessCache", when: "UserGroupId", on: "elasticache:usergroup:{UserGroupId}"},
		{operations: "CreateUserGroup", when: "UserIds.1", on: "elasticache:user:{UserIds.1}"},
		{operations: "*ReplicationGroup *ReplicaCount", on: replicationGroup},
		{operations: "CreateReplicationGroup", on: "elasticache:parametergroup:{CacheParameterGroupName,=default}"},
		{operations: "ModifyReplicationGroup", when: "CacheParameterGroupName", on: "elasticache:parametergroup:{CacheParameterGroupName}"},
		{operations: "DeleteReplicationGroup", when: "FinalSnapshotIdentifier", actions: "DeleteReplicationGroup CreateSnapshot", on: "elasticache:snapshot:{FinalSnapshotIdentifier}"},
		{operations: "*CacheSubnetGroup CreateReplicationGroup", on: "elasticache:subnetgroup:{CacheSubnetGroupName}"},
		{operations: "CreateServerlessCache CreateReplicationGroup", when: "KmsKeyId", actions: takeKey, on: "kms:key/{KmsKeyId}"},
		{operations: "CreateServerlessCache", actions: makeEndpoint, on: "ec2:vpc-endpoint/new"},
	},
	"kafka": {
		{operations: "CreateClusterV2", on: "{ClusterArn}|kafka:cluster/{ClusterName}/new"},
		{operations: "CreateClusterV2", actions: makeEndpoint, on: "ec2:vpc-endpoint/new"},
		{operations: "DeleteCluster DescribeCluster*", on: "{ClusterArn}"},
		{operations: "GetBootstrapBrokers", on: "*"},
		{operations: "*Resource", on: "{ResourceArn}"},
	},
	"kms": {
		{operations: "CreateKey ListAliases", on: "*"},
		{operations: "CreateKey", when: "Policy", actions: "PutKeyPolicy", on: "kms:key/{KeyMetadata.KeyId,=new}"},
		{operations: "*Key[PR]* DescribeKey DisableKey EnableKey ListResourceTags *agResource UpdateKeyDescription ScheduleKeyDeletion CreateAlias UpdateAlias", on: key},
		{operations: "CreateAlias UpdateAlias DeleteAlias", on: "kms:{AliasName}"},
	},
	"ec2": {
		{operations: "Describe*", on: "*"},
		{operations: "*SecurityGroup *SecurityGroup*gress ModifySecurityGroupRules", on: group},
		{operations: "CreateSecurityGroup", on: "ec2:vpc/{VpcId}"},
		{operations: "AuthorizeSecurityGroupIngress ModifySecurityGroupRules", on: "ec2:security-group-rule/{SecurityGroupRules.1.SecurityGroupRuleId,=new}"},
		{operations: "CreateTags DeleteTags", on: "ec2:{Resources.1}"},
		{operations: "*Subnet ModifySubnetAttribute", on: "ec2:{SubnetId,Subnet.SubnetId,=subnet-new}"},
		{operations: "*InternetGateway", on: "ec2:{InternetGatewayId,InternetGateway.InternetGatewayId,=igw-new}"},
		{operations: "CreateRouteTable DeleteRouteTable AssociateRouteTable *Route", on: routes},
		{operations: "DisassociateRouteTable", on: "ec2:{AssociationId}"},
		{operations: "*NatGateway", on: "ec2:{NatGatewayId,NatGateway.NatGatewayId,=nat-new}"},
		{operations: "AllocateAddress ReleaseAddress CreateNatGateway", on: "ec2:{AllocationId,=eipalloc-new}"},
		{operations: "CreateNatGateway AssociateRouteTable", on: "ec2:{SubnetId}"},
		{operations: "*VpcEndpoint DeleteVpcEndpoints", on: "ec2:{VpcEndpointId,VpcEndpointIds.1,VpcEndpoint.VpcEndpointId,=vpce-new}"},
		{operations: "*Vpc ModifyVpcAttribute CreateSubnet CreateRouteTable CreateVpcEndpoint *tachInternetGateway", on: vpc},
		{operations: "ModifyVpcEndpoint", when: "AddRouteTableIds.1", on: "ec2:{AddRouteTableIds.1}"},
		{operations: "ModifyVpcEndpoint", when: "RemoveRouteTableIds.1", on: "ec2:{RemoveRouteTableIds.1}"},
		{operations: "ModifyVpcEndpoint", when: "AddSubnetIds.1", on: "ec2:{AddSubnetIds.1}"},
		{operations: "ModifyVpcEndpoint", when: "RemoveSubnetIds.1", on: "ec2:{RemoveSubnetIds.1}"},
		{operations: "ModifyVpcEndpoint", when: "AddSecurityGroupIds.1", on: "ec2:{AddSecurityGroupIds.1}"},
		{operations: "ModifyVpcEndpoint", when: "RemoveSecurityGroupIds.1", on: "ec2:{RemoveSecurityGroupIds.1}"},
	},
	"logs": {
		{operations: "DescribeLogGroups", on: "*"},
		{operations: "*LogGroup *RetentionPolicy", on: "logs:log-group:{logGroupName}"},
		{operations: "*Resource", on: "{resourceArn}"},
	},
	"backup": {
		{operations: "*BackupVault *BackupVaultAccessPolicy *BackupVaultLockConfiguration", on: vault},
		{operations: "CreateBackupVault", actions: "backup-storage:MountCapsule", on: "*"},
		{operations: "CreateBackupVault", when: "EncryptionKeyArn", actions: takeKey + " kms:Decrypt kms:GenerateDataKey kms:RetireGrant", on: "kms:key/{EncryptionKeyArn}"},
		{operations: "*BackupPlan *BackupSelection", on: plan},
		{operations: "CreateBackupSelection", actions: "iam:PassRole", on: "{BackupSelection.IamRoleArn}", passedTo: "backup.amazonaws.com"},
		{operations: "ListTags *agResource", on: "{ResourceArn}"},
	},
	"iam": {
		{operations: "CreateRole", on: "iam:role{Path,=/}{RoleName}"},
		{operations: "GetRole DeleteRole UpdateRole *agRole *Role[A-Z]* ListInstanceProfilesForRole", on: role},
		{operations: "*OpenIDConnectProvider*", on: "{OpenIDConnectProviderArn}|iam:oidc-provider/{Url}"},
	},
	"eks": {
		{operations: "CreateCluster", on: "*"},
		{operations: "CreateCluster", actions: "iam:PassRole", on: "{roleArn}", passedTo: "eks.amazonaws.com"},
		{operations: "[DU]*Cluster* Create[ANP]* ListA[cd]* List[INP]*", on: cluster},
		{operations: "DescribeUpdate", on: "eks:nodegroup/{name}/{nodegroupName}|eks:addon/{name}/{addonName}/any|" + cluster},
		{operations: "[DU]*Addon", on: "eks:addon/{clusterName}/{addonName}/any"},
		{operations: "CreateAddon", when: addonRole, actions: "CreatePodIdentityAssociation", on: cluster},
		{operations: "*Addon", when: addonRole, actions: "iam:PassRole", on: "{" + addonRole + "}", passedTo: "pods.eks.amazonaws.com"},
		{operations: "[DU]*Nodegroup*", on: "eks:nodegroup/{clusterName}/{nodegroupName}"},
		{operations: "[DU]*AccessEntry *AccessPolicy ListAssociatedAccessPolicies", on: "eks:access-entry/{clusterName}/role/any/any/any"},
		{operations: "[DU]*PodIdentityAssociation", on: "eks:podidentityassociation/{clusterName}/{associationId}"},
		{operations: "*Resource", on: "{resourceArn}"},
		{operations: "*PodIdentityAssociation", when: "roleArn", actions: "iam:PassRole", on: "{roleArn}", passedTo: "pods.eks.amazonaws.com"},
		{operations: "CreateNodegroup", actions: "iam:PassRole", on: "{nodeRole}", passedTo: "eks.amazonaws.com"},
		{operations: "CreateNodegroup", actions: "iam:GetRole iam:ListAttachedRolePolicies", on: "{nodeRole}"},
		{operations: "CreateNodegroup", actions: "ec2:DescribeSubnets", on: "*"},
	},
}
