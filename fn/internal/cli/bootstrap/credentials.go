package bootstrap

import (
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/datastore"
)

var (
	// besideStores lists the other actions that managing a store takes. Caches and streams create and delete their
	// VPC endpoints with the caller's rights.
	besideStores = []string{"ec2:CreateTags", "ec2:CreateVpcEndpoint", deleteEndpoints, "ec2:Describe*", "kms:DescribeKey", "kms:ListAliases"}
	// manageShared lists the actions that manage keys, security groups and backups. Only the data credential serves those.
	manageShared = []string{
		"backup-storage:MountCapsule", "backup:CreateBackup*", "backup:DeleteBackupPlan", "backup:DeleteBackupSelection", "backup:DescribeBackupVault",
		"backup:GetBackup*", "backup:ListTags", "backup:PutBackupVaultLockConfiguration", "backup:TagResource", "backup:UntagResource", "backup:UpdateBackupPlan",
		"ec2:AuthorizeSecurityGroupIngress", "ec2:CreateSecurityGroup", "ec2:DeleteTags", "ec2:ModifySecurityGroupRules", "ec2:RevokeSecurityGroup*",
		"kms:CreateAlias", "kms:CreateKey", "kms:EnableKeyRotation", "kms:GetKey*",
		"kms:ListResourceTags", "kms:PutKeyPolicy", "kms:TagResource", "kms:UntagResource", "kms:UpdateKeyDescription",
	}
	// neverDestroy lists the actions that every credential is denied, because after them retained data could not be read or restored.
	neverDestroy = []string{
		"backup:DeleteBackupVault*", "backup:DeleteRecoveryPoint", "backup:DisassociateRecoveryPoint", "backup:UpdateRecoveryPointLifecycle",
		"kms:DeleteAlias", "kms:DeleteImportedKeyMaterial", "kms:DisableKey", "kms:RevokeGrant", "kms:ScheduleKeyDeletion", "kms:UpdateAlias",
	}

	readRoles   = []string{"iam:GetRole", "iam:GetRolePolicy", "iam:ListAttachedRolePolicies", "iam:ListInstanceProfilesForRole", "iam:ListRolePolicies", "iam:ListRoleTags"}
	empowerRole = []string{"iam:AttachRolePolicy", "iam:CreateRole", "iam:PutRolePolicy", "iam:UpdateAssumeRolePolicy"}
	tendRole    = []string{"iam:DeleteRole", "iam:DeleteRolePolicy", "iam:DetachRolePolicy", "iam:TagRole", "iam:UntagRole", "iam:UpdateRole"}
	tagEKS      = []string{"eks:ListTagsForResource", "eks:TagResource", "eks:UntagResource"}
)

const deleteEndpoints = "ec2:DeleteVpcEndpoints"

// manageStores returns the statements that allow creating and updating stores, and some further actions.
func manageStores(c model.Cluster, further []string) []iam.Statement {
	return []iam.Statement{
		allow("Manage", abbreviated(slices.Concat(ofKinds(manageActions), besideStores, further)), "*"),
		giveServicesTheKey(),
		allow("ServiceLinkedRoles", []string{"iam:CreateServiceLinkedRole"}, c.IAMARN("role/aws-service-role/*")),
	}
}

// giveServicesTheKey returns the statement for the check that a service makes, that the caller who gives it a KMS key may use that key.
func giveServicesTheKey() iam.Statement {
	return allowWhen(iam.When("StringLike", "kms:ViaService", "*.amazonaws.com"), "GiveServicesTheKey",
		[]string{"kms:CreateGrant", "kms:Decrypt", "kms:Encrypt", "kms:GenerateDataKey*", "kms:RetireGrant"}, "*")
}

func data(c model.Cluster, scope Scope) iam.Policy {
	shared := append(ofKinds(wireActions), manageShared...)
	if c.AWS.BackupVaultPolicy {
		// A vault's policy could admit another account, so this is allowed only where it is used.
		shared = append(shared, "backup:PutBackupVaultAccessPolicy")
	}
	statements := manageStores(c, shared)
	if role := c.AWS.BackupRoleARN; role != "" {
		statements = append(statements, passRole("PassBackupRole", "backup.amazonaws.com", role))
	}
	return iam.NewPolicy(append(statements,
		scope.dataLimit(c), scope.onlyOwnVaults(c), onlyStoresEndpoints(), onlyTenantsKeys(), neverLockAKey(), onlyToQueues(c),
		deny("NeverDeleteOrTouchData", everyDeletion(slices.Concat(ofKinds(destroyActions), neverDestroy, ofKinds(dataActions)), statements[0].Action)))...)
}

// everyDeletion returns denied actions with one pattern for the deletions of each service in which none is allowed.
// That denies more, and takes less of IAM's limit.
func everyDeletion(denied, allowed []string) []string {
	short := slices.Clone(denied)
	for i, action := range short {
		service, name, _ := strings.Cut(action, ":")
		isDeletion := func(other string) bool { return strings.HasPrefix(other, service+":Delete") }
		if strings.HasPrefix(name, "Delete") && !slices.ContainsFunc(allowed, isDeletion) {
			short[i] = service + ":Delete*"
		}
	}
	slices.Sort(short)
	return slices.Compact(short)
}

func teardown(c model.Cluster, scope Scope) iam.Policy {
	return iam.NewPolicy(append(manageStores(c, nil),
		allow("DeleteStores", ofKinds(destroyActions), "*"),
		scope.teardownLimit(c), onlyStoresAndClustersEndpoints(),
		deny("NeverDeleteKeysOrBackups", neverDestroy),
		deny("NeverTouchData", ofKinds(dataActions)))...)
}

// restore returns the policy that restores a table. AWS checks the caller's rights on the new table's items until the restore ends,
// and a new table has only its name, so they cover every table that Leasehold names. The source may also be one that a tenant adopted.
func restore(c model.Cluster, scope Scope) iam.Policy {
	table := datastore.KindOf(v1alpha1.KeyValue)
	own, every := table.Named(c, scope.NamePrefix+"-*"), table.Named(c, "*")
	items := []string{"dynamodb:BatchWriteItem", "dynamodb:DeleteItem", "dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:Query", "dynamodb:Scan", "dynamodb:UpdateItem"}
	const restoreTable = "dynamodb:RestoreTableToPointInTime"
	return iam.NewPolicy(
		allow("FillTables", slices.Concat(table.Manage, items, []string{restoreTable}), own...),
		allowWhen(iam.When("Null", tenantTag, "false"), "ReadAdoptedSources", []string{restoreTable}, every...),
		allow("DescribeSources", []string{"dynamodb:Describe*"}, every...),
		allow("FindKeys", []string{"kms:DescribeKey", "kms:ListAliases"}, "*"),
		giveServicesTheKey(),
		deny("NeverDelete", append(slices.Clone(table.Destroy), neverDestroy...)),
	)
}

func identityCredential(c model.Cluster) iam.Policy {
	roles := c.IAMARN("role" + model.WorkloadPath + "*")
	return iam.NewPolicy(
		// IAM checks a role that does not exist yet against an ARN with no path.
		allow("ReadRoles", readRoles, c.IAMARN("role/*")),
		allowWhen(iam.When("StringEquals", "iam:PermissionsBoundary", c.AWS.PermissionsBoundaryARN), "OnlyWithTheBoundary",
			append(slices.Clone(empowerRole), "iam:PutRolePermissionsBoundary"), roles),
		allow("TendRoles", tendRole, roles),
		passRole("PassToPods", "pods.eks.amazonaws.com", roles),
		allow("PodIdentity", append([]string{"eks:*PodIdentityAssociation*"}, tagEKS...), eksResources(c, "cluster", "podidentityassociation")...),
		denyWhen(untagged(), "OnlyTenantsAssociations", "eks:DeletePodIdentityAssociation", "eks:UpdatePodIdentityAssociation"),
		deny("KeepTheBoundary", []string{"iam:CreatePolicyVersion", "iam:DeletePolicy*", "iam:DeleteRolePermissionsBoundary", "iam:SetDefaultPolicyVersion"}),
		noDataServices(),
	)
}

func clusterCredential(c model.Cluster) iam.Policy {
	tools := c.IAMARN("role" + model.ToolPath + "*")
	statements := []iam.Statement{
		allow("ReadRoles", readRoles, c.IAMARN("role/*")),
		allow("DeveloperAndToolRoles", slices.Concat(empowerRole, tendRole), c.IAMARN("role/"+model.DeveloperRolePrefix+"*"), tools),
		allow("OIDCProviders", []string{
			"iam:AddClientIDToOpenIDConnectProvider", "iam:CreateOpenIDConnectProvider", "iam:GetOpenIDConnectProvider",
			"iam:TagOpenIDConnectProvider", "iam:UntagOpenIDConnectProvider", "iam:UpdateOpenIDConnectProviderThumbprint",
		}, c.IAMARN("oidc-provider/*")),
		allow("EKS", append([]string{"eks:*AccessEntry", "eks:*Nodegroup*", "eks:*PodIdentityAssociation*", "eks:DescribeCluster", "eks:DescribeUpdate"}, tagEKS...),
			eksResources(c, "access-entry", "cluster", "nodegroup", "podidentityassociation")...),
		// AWS's reference does not say that listing an access entry's tags can be granted by its ARN.
		allow("ReadTags", []string{"eks:ListTagsForResource"}, "*"),
		allow("PlaceNodes", []string{"ec2:DescribeSubnets"}, "*"),
		allow("ServiceLinkedRoles", []string{"iam:CreateServiceLinkedRole"}, c.IAMARN("role/aws-service-role/eks-nodegroup.amazonaws.com/*")),
		passRole("PassToPods", "pods.eks.amazonaws.com", tools),
		// This is there for every record, because records that create a cluster and records that do not can share the role.
		passRole("PassCreatedNodeRoles", "eks.amazonaws.com", clusterRoles(c)),
	}
	if role := c.AWS.NodeRoleARN; role != "" {
		statements = append(statements, passRole("PassNodeRole", "eks.amazonaws.com", role))
	}
	return iam.NewPolicy(append(statements, noDataServices())...)
}

func passRole(sid, service, role string) iam.Statement {
	return allowWhen(iam.When("StringEquals", "iam:PassedToService", service), sid, []string{"iam:PassRole"}, role)
}

// eksResources returns ARN patterns for EKS resources of some types. They name no cluster,
// so that the cluster behind a record can be replaced.
func eksResources(c model.Cluster, types ...string) []string {
	arns := make([]string, len(types))
	for i, resourceType := range types {
		arns[i] = c.ARN("eks", resourceType+"/*")
	}
	return arns
}

func noDataServices() iam.Statement {
	services := []string{"backup:*", "kms:*"}
	for _, action := range append(ofKinds(manageActions), ofKinds(dataActions)...) {
		service, _, _ := strings.Cut(action, ":")
		services = append(services, service+":*")
	}
	slices.Sort(services)
	return deny("NoDataServices", slices.Compact(services))
}
