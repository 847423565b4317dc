package upjet

import (
	"cmp"
	"strings"

	"leasehold.dev/leasehold/test/conformance/tfplugin"
	"leasehold.dev/leasehold/test/standin"
)

// A mapping says how provider-aws v2.6.0 presents one Terraform resource type as a managed kind.
type mapping struct {
	resourceType string
	// nameArgument is the argument that the external name fills. Without one, the external name is the ID that the provider reports.
	nameArgument string
	// namePrefix goes before the external name, both in that argument and in the ID.
	namePrefix string
	// arnService means that the ID is the ARN, in this service, of the resource with the external name.
	arnService string
	// idArguments go before the external name in the ID, each followed by idSeparator, which defaults to a colon.
	idArguments []string
	idSeparator string
	// idArgument is a second attribute that holds the ID, and from which the provider reads it.
	idArgument string
	// standInID is read while there is no external name, because the type cannot be read without an ID.
	standInID string
	// neverLateInitialized lists the fields that are not copied from AWS into the spec.
	neverLateInitialized []string
	password             password
}

var mappings = map[standin.Kind]mapping{
	"rds/Cluster": {resourceType: "aws_rds_cluster", nameArgument: "cluster_identifier", neverLateInitialized: []string{"enabledCloudwatchLogsExports"}},
	"rds/ClusterInstance": {
		resourceType: "aws_rds_cluster_instance", nameArgument: "identifier",
		neverLateInitialized: []string{"engineVersion", "dbParameterGroupName", "preferredBackupWindow"},
	},
	"rds/SubnetGroup": {resourceType: "aws_db_subnet_group", nameArgument: "name"},
	"dynamodb/Table":  {resourceType: "aws_dynamodb_table", nameArgument: "name"},
	"sqs/Queue":       {resourceType: "aws_sqs_queue", neverLateInitialized: []string{"namePrefix", "policy"}},

	"sns/Topic":             {resourceType: "aws_sns_topic", nameArgument: "name", arnService: "sns", neverLateInitialized: []string{"policy"}},
	"sns/TopicSubscription": {resourceType: "aws_sns_topic_subscription"},

	"s3/Bucket":                                  {resourceType: "aws_s3_bucket", nameArgument: "bucket"},
	"s3/BucketCorsConfiguration":                 {resourceType: "aws_s3_bucket_cors_configuration"},
	"s3/BucketLifecycleConfiguration":            {resourceType: "aws_s3_bucket_lifecycle_configuration"},
	"s3/BucketLogging":                           {resourceType: "aws_s3_bucket_logging"},
	"s3/BucketNotification":                      {resourceType: "aws_s3_bucket_notification"},
	"s3/BucketPolicy":                            {resourceType: "aws_s3_bucket_policy"},
	"s3/BucketPublicAccessBlock":                 {resourceType: "aws_s3_bucket_public_access_block"},
	"s3/BucketServerSideEncryptionConfiguration": {resourceType: "aws_s3_bucket_server_side_encryption_configuration"},
	"s3/BucketVersioning":                        {resourceType: "aws_s3_bucket_versioning"},

	"elasticache/ReplicationGroup": {
		resourceType: "aws_elasticache_replication_group", nameArgument: "replication_group_id",
		neverLateInitialized: []string{"clusterMode", "description", "numCacheClusters", "numNodeGroups"},
		password:             password{argument: "auth_token", secretField: "authTokenSecretRef", generateField: "autoGenerateAuthToken"},
	},
	"elasticache/SubnetGroup":     {resourceType: "aws_elasticache_subnet_group", nameArgument: "name"},
	"elasticache/ServerlessCache": {resourceType: "aws_elasticache_serverless_cache", nameArgument: "name"},
	"elasticache/User":            {resourceType: "aws_elasticache_user", nameArgument: "user_id"},
	"elasticache/UserGroup":       {resourceType: "aws_elasticache_user_group", nameArgument: "user_group_id"},
	"kafka/ServerlessCluster":     {resourceType: "aws_msk_serverless_cluster"},

	"ec2/SecurityGroup":            {resourceType: "aws_security_group", neverLateInitialized: []string{"name", "namePrefix"}},
	"ec2/SecurityGroupIngressRule": {resourceType: "aws_vpc_security_group_ingress_rule", standInID: "sgr-stub"},
	"kms/Alias":                    {resourceType: "aws_kms_alias", nameArgument: "name", namePrefix: "alias/"},
	"kms/Key":                      {resourceType: "aws_kms_key"},

	"ec2/VPC":                   {resourceType: "aws_vpc", neverLateInitialized: []string{"cidrBlock", "ipv6CidrBlock"}},
	"ec2/Subnet":                {resourceType: "aws_subnet", neverLateInitialized: []string{"availabilityZoneId"}},
	"ec2/InternetGateway":       {resourceType: "aws_internet_gateway"},
	"ec2/RouteTable":            {resourceType: "aws_route_table"},
	"ec2/Route":                 {resourceType: "aws_route", idArguments: []string{"route_table_id", "destination_cidr_block"}, idSeparator: "_"},
	"ec2/RouteTableAssociation": {resourceType: "aws_route_table_association"},
	"ec2/EIP":                   {resourceType: "aws_eip"},
	"ec2/NATGateway":            {resourceType: "aws_nat_gateway"},
	"ec2/VPCEndpoint":           {resourceType: "aws_vpc_endpoint", neverLateInitialized: []string{"subnetConfiguration"}},

	"ec2/VPCEndpointRouteTableAssociation": {
		resourceType: "aws_vpc_endpoint_route_table_association", idArguments: []string{"vpc_endpoint_id", "route_table_id"}, idSeparator: "/",
	},
	"ec2/VPCEndpointSubnetAssociation":        {resourceType: "aws_vpc_endpoint_subnet_association", idArguments: []string{"vpc_endpoint_id", "subnet_id"}, idSeparator: "/"},
	"ec2/VPCEndpointSecurityGroupAssociation": {resourceType: "aws_vpc_endpoint_security_group_association"},

	"cloudwatchlogs/Group": {resourceType: "aws_cloudwatch_log_group", nameArgument: "name", neverLateInitialized: []string{"namePrefix"}},

	"iam/OpenIDConnectProvider": {resourceType: "aws_iam_openid_connect_provider"},
	"iam/Role":                  {resourceType: "aws_iam_role", nameArgument: "name", neverLateInitialized: []string{"managedPolicyArns", "inlinePolicy"}},
	"iam/RolePolicy":            {resourceType: "aws_iam_role_policy", nameArgument: "name", idArguments: []string{"role"}},
	"iam/RolePolicyAttachment":  {resourceType: "aws_iam_role_policy_attachment"},

	"eks/AccessEntry": {resourceType: "aws_eks_access_entry", idArguments: []string{"cluster_name", "principal_arn"}},
	"eks/AccessPolicyAssociation": {
		resourceType: "aws_eks_access_policy_association", idArguments: []string{"cluster_name", "principal_arn", "policy_arn"}, idSeparator: "#",
	},
	"eks/Addon":   {resourceType: "aws_eks_addon", idArguments: []string{"cluster_name", "addon_name"}},
	"eks/Cluster": {resourceType: "aws_eks_cluster", nameArgument: "name"},
	"eks/NodeGroup": {
		resourceType: "aws_eks_node_group", nameArgument: "node_group_name", idArguments: []string{"cluster_name"},
		neverLateInitialized: []string{"releaseVersion", "version", "scalingConfig"},
	},
	"eks/PodIdentityAssociation": {resourceType: "aws_eks_pod_identity_association", idArgument: "association_id", standInID: "a-stubassocid123456"},

	"backup/Plan":                   {resourceType: "aws_backup_plan"},
	"backup/Selection":              {resourceType: "aws_backup_selection"},
	"backup/Vault":                  {resourceType: "aws_backup_vault", nameArgument: "name"},
	"backup/VaultLockConfiguration": {resourceType: "aws_backup_vault_lock_configuration"},
	"backup/VaultPolicy":            {resourceType: "aws_backup_vault_policy"},
}

// id returns the ID by which the provider reads a resource, or nothing if AWS has not assigned one yet.
func (m mapping) id(account Account, externalName string, arguments tfplugin.Arguments) string {
	if m.arnService != "" && externalName != "" {
		region, _ := arguments["region"].(string)
		return strings.Join([]string{"arn", account.Partition, m.arnService, region, account.ID, externalName}, ":")
	}
	var parts []string
	for _, name := range m.idArguments {
		part, _ := arguments[name].(string)
		parts = append(parts, part)
	}
	if m.nameArgument != "" || parts == nil {
		parts = append(parts, m.namePrefix+cmp.Or(externalName, m.standInID))
	}
	return strings.Join(parts, cmp.Or(m.idSeparator, ":"))
}
