package cli

import (
	"strings"
	"testing"

	"leasehold.dev/leasehold/fn/internal/cli/explain"
)

const createdRecord = api + `kind: TenantCluster
metadata: {name: far}
spec:
  zone: lower
  gitops: {engine: flux, namespace: flux-system, install: true}
  providerConfigs: {provision: provision, data: data, identity: identity, teardown: teardown}
  aws: {accountID: "111122223333", region: us-east-1, clusterName: far, permissionsBoundaryARN: "arn:aws:iam::111122223333:policy/boundary"}
  create:
    version: "1.35"
    vpc: {cidr: 10.20.0.0/16, zones: [us-east-1a, us-east-1b]}
    publicAccessCIDRs: [203.0.113.7/32]
    adminARNs: ["arn:aws:iam::111122223333:role/hub"]
`

func far(from, to string) edit { return edit{file: "platform/far.yaml", from: from, to: to} }

var (
	addFar    = far("", createdRecord)
	armFar    = far("  create:\n", "  create:\n    deletionPolicy: Delete\n")
	tearFar   = far("  create:\n", "  create:\n    lifecycle: decommissioning\n")
	demoOnFar = demo("  datastores:\n", "  cluster: far\n  datastores:\n    - {name: db, kind: relational}\n")
)

func TestAPlanShowsWhatHappensToACreatedCluster(t *testing.T) {
	changed, refused := []string{"TenantCluster far changed []"}, "TenantCluster far refused []"
	testPlans(t, exitOK, map[string]planCase{
		"Created": {
			reason: "A new cluster is billed.", head: []edit{addFar}, want: []string{"TenantCluster far created []"},
			says: []string{"EKS 1.35 called far", "1 NAT gateway", "role/hub may do anything", "from 203.0.113.7/32", "Flux 2.9.0 in flux-system is installed"},
		},
		"Edited": {
			reason: "No edit to create changes a tenant's resources.", base: []edit{addFar, demoOnFar}, want: changed,
			head: []edit{armFar, far("1.35", "1.36"), far("role/hub", "role/ops"), far("1b]}", "1b], nat: perZone}\n    nodes: {instanceType: m7g.xlarge}"), far("install: true", "install: false")},
			says: []string{"from 1.35 to 1.36, which cannot be undone", "role/hub has no access", "each zone gets a NAT gateway", "another processor architecture", "no deletion protection", "keeps running"},
		},
	})
	annotated := far("{name: far}", "{name: far, annotations: {leasehold.dev/allow-deletion: 'true'}}")
	testPlans(t, exitDataAtRisk, map[string]planCase{
		"TornDown": {reason: "It was armed before.", base: []edit{addFar, armFar}, head: []edit{tearFar}, want: changed, says: []string{"1 cluster destroyed", "retained store"}},
		"Deleted": {
			reason: "Deleting a record deletes nothing, armed or not.", base: []edit{addFar, armFar, annotated}, head: []edit{far("", "")},
			want: []string{"TenantCluster far deleted []"}, says: []string{"1 cluster orphaned", "still billed"},
		},
	})
	base := []edit{addFar}
	testPlans(t, exitInvalid, map[string]planCase{
		"InOneChange": {reason: "It takes two.", base: base, head: []edit{armFar, tearFar}, want: []string{"refused TenantCluster far spec.create.lifecycle", refused}},
		"Skipped":     {reason: "EKS goes one minor at a time.", base: base, head: []edit{far("1.35", "1.37")}, want: []string{"refused TenantCluster far spec.create.version", refused}},
		"Replaced": {
			reason: "AWS could do these only by replacing the cluster.", base: base,
			head: []edit{far("1.35", "1.34"), far("10.20.", "10.30."), far("us-east-1b", "us-east-1c"), far("clusterName: far", "clusterName: other")},
			want: []string{
				"refused TenantCluster far spec", "refused TenantCluster far spec.create.version", "refused TenantCluster far spec.create.vpc.cidr",
				"refused TenantCluster far spec.create.vpc.zones", refused,
			},
		},
	})
}

func TestCheckKnowsWhatACreatedClusterNeeds(t *testing.T) {
	enter(t, addFar, demoOnFar)
	run(t, "check", "--strict", ".").expect(t, "A tenant needs no ID of its cluster's.", exitOK)
	run(t, "render", "--records", ".").expect(t, "The record's resources are shown at once.", exitOK, "kind: NATGateway", "vpcId: vpc-00000000000", "name: flux-instance")

	enter(t, addFar, far("    publicAccessCIDRs: [203.0.113.7/32]\n", ""), far("10.20.", "10.10."), far("1.35", "1.33"))
	run(t, "check", ".").expect(t, "A private API needs a route.", exitOK, "the hub needs a route", "cannot be peered", "older than Flux")

	enter(t, addFar, armFar, tearFar, demoOnFar)
	run(t, "check", ".").expect(t, "A tenant holds up a teardown.", exitInvalid, `"far" is being decommissioned`)
}

func TestExplainDescribesACluster(t *testing.T) {
	enter(t, addFar, demoOnFar)
	run(t, "explain", "--cluster", "far", ".").expect(t, "It says what is built, and who gets in.", exitOK, "bravo/demo", "10.20.64.0/18", "role/hub", "strict mode", "has deletion protection")
	run(t, "explain", "--tenant", "bravo/demo", ".").expect(t, "A tenant's page says which IDs are not real.", exitOK, "placeholders", "--cluster far")
	registered := decode[explain.ClusterExplanation](t, run(t, "explain", "--cluster", "sandbox", "-o", "json", "."))
	if registered.Created != nil || strings.Join(registered.Tenants, " ") != "alpha/shop" {
		t.Errorf("want a registered cluster with alpha/shop, got %+v", registered)
	}
	run(t, "explain", ".").expect(t, "It needs a subject.", exitUsage, "--tenant", "--cluster")
}
