package upstream_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/test/upstream"
)

const (
	bucket  = "apiVersion: s3.aws.m.upbound.io/v1beta1\nkind: Bucket\n"
	queue   = "apiVersion: sqs.aws.m.upbound.io/v1beta1\nkind: Queue\n"
	cilium  = "apiVersion: cilium.io/v2\nkind: CiliumNetworkPolicy\nmetadata: {name: a}\n"
	object  = "apiVersion: kubernetes.m.crossplane.io/v1alpha1\nkind: Object\n"
	release = "apiVersion: helm.m.crossplane.io/v1beta1\nkind: Release\n"
)

func TestValidateRefusesWhatAnAPIServerWouldRefuseOrDrop(t *testing.T) {
	cases := map[string]struct {
		reason string
		object string
		want   string // Part of the error; empty for none.
	}{
		"ManagedResource": {
			reason: "Defaults apply before rules, and metadata is optional.",
			object: bucket + "spec: {forProvider: {region: eu-west-1}}",
		},
		"UnknownField": {
			reason: "A pruned deletionPolicy would leave the default, which deletes.",
			object: bucket + "spec: {deletionPolicy: Orphan, forProvider: {region: eu-west-1}}",
			want:   `unknown field "spec.deletionPolicy"`,
		},
		"WrongType": {
			reason: "The OpenAPI schema applies.",
			object: queue + "spec: {forProvider: {region: eu-west-1, fifoQueue: 'true'}}",
			want:   "spec.forProvider.fifoQueue",
		},
		"BrokenRule": {
			reason: "provider-aws states its required fields as CEL rules.",
			object: "apiVersion: iam.aws.m.upbound.io/v1beta1\nkind: Role\nspec: {forProvider: {}}",
			want:   "assumeRolePolicy is a required parameter",
		},
		"DuplicateInSet": {
			reason: "List types apply.",
			object: "apiVersion: rds.aws.m.upbound.io/v1beta1\nkind: SubnetGroup\nspec: {forProvider: {region: a, subnetIds: [a, a]}}",
			want:   "Duplicate value",
		},
		"UnservedVersion": {
			reason: "Namespaced kinds have one version.",
			object: "apiVersion: s3.aws.m.upbound.io/v1beta2\nkind: Bucket",
			want:   `"v1beta2" is not served`,
		},
		"UnknownKind": {
			reason: "An object that cannot be checked does not pass.",
			object: "apiVersion: s3.aws.m.upbound.io/v1beta1\nkind: Buckett",
			want:   "no schema for this kind",
		},
		"LongLabel": {
			reason: "No CRD describes metadata, yet the API server checks it.",
			object: bucket + "metadata: {labels: {a: " + strings.Repeat("x", 64) + "}}\nspec: {forProvider: {region: a}}",
			want:   "metadata.labels",
		},
		"RoleName": {
			reason: "RBAC names may hold colons.",
			object: "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: 'a:b'}",
		},
		"NamespaceName": {
			reason: "A namespace's name is a DNS label.",
			object: "apiVersion: v1\nkind: Namespace\nmetadata: {name: a.b}",
			want:   "metadata.name",
		},
		"BuiltInFieldCase": {
			reason: "Built-in kinds are decoded strictly, case included.",
			object: "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nspec: {podselector: {}}",
			want:   `unknown field "spec.podselector"`,
		},
		"Cilium": {
			reason: "A well-formed policy passes.",
			object: cilium + "spec: {endpointSelector: {}, egress: [{toCIDR: [10.0.0.0/8], toPorts: [{ports: [{port: '443'}]}]}]}",
		},
		"CiliumNumericPort": {
			reason: "Cilium's ports are strings.",
			object: cilium + "spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{port: 443}]}]}]}",
			want:   "spec.egress[0].toPorts[0].ports[0].port",
		},
		"CiliumBadCIDR": {
			reason: "Formats apply.",
			object: cilium + "spec: {endpointSelector: {}, egress: [{toCIDR: [10.0.0.0]}]}",
			want:   "cidr",
		},
		"CiliumTopLevel": {
			reason: "The top level is as strict as the rest.",
			object: cilium + "egress: []",
			want:   `unknown field "egress"`,
		},
		"Manifest": {
			reason: "An Object with a valid manifest passes.",
			object: object + "spec: {forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, data: {a: b}}}}",
		},
		"BadManifest": {
			reason: "The Object's CRD accepts any manifest, so it is checked separately.",
			object: object + "spec: {forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, date: {a: b}}}}",
			want:   `unknown field "date"`,
		},
		"Values": {
			reason: "Values that the chart knows pass.",
			object: release + "spec: {forProvider: {chart: {name: vcluster}, values: {controlPlane: {statefulSet: {highAvailability: {replicas: 1}}}}}}",
		},
		"BadValues": {
			reason: "The Release's CRD accepts any values, so the chart's schema checks them.",
			object: release + "spec: {forProvider: {chart: {name: vcluster}, values: {telemetry: {enable: false}}}}",
			want:   "'enable' not allowed",
		},
		"UnknownChart": {
			reason: "Values that cannot be checked do not pass.",
			object: release + "spec: {forProvider: {chart: {name: other}}}",
			want:   `chart "other"`,
		},
	}
	schemas := upstream.Load(t)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var object map[string]any
			if err := yaml.Unmarshal([]byte(tc.object), &object); err != nil {
				t.Fatal(err)
			}
			err := schemas.Validate(object)
			if (err == nil) != (tc.want == "") || (err != nil && !strings.Contains(err.Error(), tc.want)) {
				t.Errorf("%s\nValidate(): want error %q, got %v", tc.reason, tc.want, err)
			}
		})
	}
}
