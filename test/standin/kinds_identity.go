package standin

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

func iamKinds() map[Kind]rules {
	return map[Kind]rules{
		Role: {
			access:    anyRole,
			immutable: []string{"path"},
			defaults:  map[string]any{"path": "/", "maxSessionDuration": int64(3600)},
			arn:       func(e *Entry) string { return e.arnIn("iam", "role"+e.text("path")+e.Name) },
			outputs: func(e *Entry) map[string]any {
				return map[string]any{"createDate": creationTime, "uniqueId": fmt.Sprintf("AROA%017X", e.Serial)}
			},
		},
		RolePolicy: {
			access:     identityOrCluster,
			parent:     "role",
			immutable:  []string{"role"},
			references: []reference{{path: "role", to: Role, onDelete: blocksDeletion}},
		},
		RolePolicyAttachment: {
			access:     anyRole,
			assign:     func(e *Entry) string { return e.text("role") + "/" + e.text("policyArn") },
			immutable:  []string{"role", "policyArn"},
			references: []reference{{path: "role", to: Role, onDelete: blocksDeletion}},
		},
		OIDCProvider: {
			access: clusterOrProvision,
			assign: func(e *Entry) string {
				return e.arnIn("iam", "oidc-provider/"+strings.TrimPrefix(e.text("url"), "https://"))
			},
			duplicate: "EntityAlreadyExists",
			clashes:   sameParameters("url"),
			immutable: []string{"url"},
			arn:       func(e *Entry) string { return e.Name },
		},
	}
}

// eksKinds returns the rules for EKS. A resource may name an EKS cluster that is not in the ledger.
func eksKinds() map[Kind]rules {
	return map[Kind]rules{
		PodIdentityAssociation: {
			access:     identityOrCluster,
			assign:     numbered("a-"),
			duplicate:  "ResourceInUseException",
			clashes:    sameParameters("clusterName", "namespace", "serviceAccount"),
			immutable:  []string{"clusterName", "namespace", "serviceAccount"},
			references: []reference{{path: "roleArn", to: Role, onDelete: leftDangling}},
			arn: func(e *Entry) string {
				return e.arnIn("eks", "podidentityassociation/"+e.text("clusterName")+"/"+e.Name)
			},
			arnField: "associationArn",
			outputs: func(e *Entry) map[string]any {
				return map[string]any{"associationId": e.Name, "externalId": e.uuid()}
			},
		},
		AccessEntry: {
			access:     clusterOrProvision,
			assign:     func(e *Entry) string { return e.text("clusterName") + ":" + e.text("principalArn") },
			immutable:  []string{"clusterName", "principalArn", "type"},
			defaults:   map[string]any{"type": "STANDARD"},
			references: []reference{{path: "principalArn", to: Role, onDelete: leftDangling}},
			arn:        func(e *Entry) string { return e.arnIn("eks", "access-entry/"+e.text("clusterName")+"/role/"+e.uuid()) },
			arnField:   "accessEntryArn",
		},
		NodeGroup: {
			access:      clusterOrProvision,
			parent:      "clusterName",
			immutable:   []string{"clusterName", "nodeRoleArn", "subnetIds", "instanceTypes", "amiType", "capacityType"},
			defaults:    map[string]any{"capacityType": "ON_DEMAND", "diskSize": int64(20), "updateConfig": map[string]any{"maxUnavailable": int64(1)}},
			neverCopied: []string{"scalingConfig", "version"},
			arn: func(e *Entry) string {
				return e.arnIn("eks", "nodegroup/"+strings.Replace(e.Name, ":", "/", 1)+"/"+e.uuid())
			},
			outputs: func(e *Entry) map[string]any {
				return map[string]any{
					"status":         "ACTIVE",
					"releaseVersion": e.text("version") + ".0-20260101",
					"resources":      []any{map[string]any{"autoscalingGroups": []any{map[string]any{"name": "eks-" + e.uuid()}}}},
				}
			},
		},
	}
}

// Issuer returns an EKS cluster's OIDC issuer, which cannot be known before the cluster exists.
func (e Entry) Issuer() string {
	return fmt.Sprintf("https://oidc.eks.%s.%s/id/%032X", e.Region, e.dnsSuffix(), e.Serial)
}

func eksClusterOutputs(e *Entry) map[string]any {
	network, _ := runtime.DeepCopyJSONValue(e.Parameters["vpcConfig"]).(map[string]any)
	return map[string]any{
		"vpcConfig":            overlaid(map[string]any{"clusterSecurityGroupId": numbered("sg-")(e)}, network),
		"status":               "ACTIVE",
		"endpoint":             fmt.Sprintf("https://%032X.gr7.%s.eks.%s", e.Serial, e.Region, e.dnsSuffix()),
		"certificateAuthority": []any{map[string]any{"data": "c3RhbmQtaW4="}},
		"identity":             []any{map[string]any{"oidc": []any{map[string]any{"issuer": e.Issuer()}}}},
	}
}
