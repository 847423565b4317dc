package standin

import (
	"errors"
	"fmt"
	"strings"
)

// supportKinds returns the rules for what stores depend on: security groups, keys and backups.
func supportKinds() map[Kind]rules {
	return map[Kind]rules{
		SecurityGroup: {
			access:       access{write: append([]string{"provision"}, dataCredentials...), destroy: provisioned.destroy},
			beforeDelete: onlyAClustersGroup,
			assign:       numbered("sg-"),
			duplicate:    "InvalidGroup.Duplicate",
			clashes:      sameParameters("name", "vpcId"),
			immutable:    []string{"name", "description", "vpcId"},
			arn:          arnOf("ec2", "security-group/"),
			outputs:      func(e *Entry) map[string]any { return map[string]any{"ownerId": e.Account.ID} },
		},
		IngressRule: {
			access:     access{write: append([]string{"provision"}, dataCredentials...), destroy: dataCredentials},
			assign:     numbered("sgr-"),
			duplicate:  "InvalidPermission.Duplicate",
			clashes:    sameParameters("securityGroupId", "ipProtocol", "fromPort", "toPort", "cidrIpv4", "referencedSecurityGroupId"),
			immutable:  []string{"securityGroupId"},
			references: []reference{{path: "securityGroupId", to: SecurityGroup, onDelete: vanishesWithIt}},
			arn:        arnOf("ec2", "security-group-rule/"),
			outputs:    func(e *Entry) map[string]any { return map[string]any{"securityGroupRuleId": e.Name} },
		},
		Key: {
			access:    neverDeleted,
			assign:    (*Entry).uuid,
			immutable: []string{"customerMasterKeySpec", "keyUsage", "multiRegion"},
			defaults:  map[string]any{"customerMasterKeySpec": "SYMMETRIC_DEFAULT", "keyUsage": "ENCRYPT_DECRYPT", "isEnabled": true, "rotationPeriodInDays": int64(365)},
			arn:       arnOf("kms", "key/"),
			outputs:   func(e *Entry) map[string]any { return map[string]any{"keyId": e.Name} },
		},
		Alias: {
			access:     neverDeleted,
			references: []reference{{path: "targetKeyId", to: Key, onDelete: leftDangling}},
			arn:        arnOf("kms", "alias/"),
			outputs:    aliasOutputs,
		},
		BackupVault: {
			access:     neverDeleted,
			immutable:  []string{"kmsKeyArn"},
			references: []reference{{path: "kmsKeyArn", to: Key, onDelete: leftDangling}},
			arn:        arnOf("backup", "backup-vault:"),
		},
		BackupVaultLock: {
			access:     neverDeleted,
			assign:     func(e *Entry) string { return e.text("backupVaultName") },
			immutable:  []string{"backupVaultName", "changeableForDays", "minRetentionDays", "maxRetentionDays"},
			arn:        arnOf("backup", "backup-vault:"),
			arnField:   "backupVaultArn",
			references: []reference{{path: "backupVaultName", to: BackupVault, onDelete: vanishesWithIt}},
		},
		BackupVaultPolicy: {
			access:     neverDeleted,
			assign:     func(e *Entry) string { return e.text("backupVaultName") },
			immutable:  []string{"backupVaultName"},
			references: []reference{{path: "backupVaultName", to: BackupVault, onDelete: vanishesWithIt}},
		},
		BackupPlan: {
			access:     deletedByData,
			assign:     (*Entry).uuid,
			immutable:  []string{"name"},
			references: []reference{{path: "rule.targetVaultName", to: BackupVault, onDelete: leftDangling}},
			arn:        arnOf("backup", "backup-plan:"),
			outputs:    func(e *Entry) map[string]any { return map[string]any{"version": e.uuid()} },
		},
		BackupSelection: {
			access:     deletedByData,
			assign:     (*Entry).uuid,
			immutable:  []string{"condition", "iamRoleArn", "name", "notResources", "planId", "resources", "selectionTag"},
			references: []reference{{path: "planId", to: BackupPlan, onDelete: blocksDeletion}},
		},
	}
}

func aliasOutputs(e *Entry) map[string]any {
	id := e.text("targetKeyId")
	if _, after, isARN := strings.Cut(id, ":key/"); isARN {
		id = after
	}
	return map[string]any{"targetKeyId": id, "targetKeyArn": e.arnIn("kms", "key/"+id)}
}

func numbered(prefix string) func(*Entry) string {
	return func(e *Entry) string { return fmt.Sprintf("%s%017x", prefix, e.Serial) }
}

func onlyAClustersGroup(_ *Cloud, e *Entry) error {
	if e.Labels["leasehold.dev/cluster"] == "" {
		return errors.New("AccessDenied: no credential may delete a store's security group")
	}
	return nil
}
