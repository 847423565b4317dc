package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/standin"
)

// asRecord returns a world whose composite is one of this world's records. Every CRD that the record asks for is installed.
func (w *world) asRecord(name string) *world {
	record := newWorld(w.t, w.record(name), slices.Clone(w.records)...)
	record.cloud = w.cloud
	for _, selector := range record.call(record.request()).GetRequirements().GetResources() {
		if selector.GetKind() == "CustomResourceDefinition" {
			record.add(object{"kind": selector.GetKind(), "metadata": map[string]any{"name": selector.GetMatchName()}})
		}
	}
	return record
}

// publish writes the composite's conditions to its status, as Crossplane does after a pass, so that other worlds see them.
func (w *world) publish() *world {
	status := map[bool]string{true: "True", false: "False"}
	w.xr.set("metadata.creationTimestamp", "2026-01-01T00:00:00Z")
	w.xr.set("status.conditions", []any{
		map[string]any{"type": "Ready", "status": status[w.ready()]},
		map[string]any{"type": "Accepted", "status": status[w.refusal() == ""], "message": w.refusal()},
	})
	return w
}

func TestATeamReadsItsClaimsAndGetsAccessToItsClusters(t *testing.T) {
	gov := cluster("gov", `{local: false, aws: {accountID: "777788889999", region: us-gov-west-1, permissionsBoundaryARN: null, nodeRoleARN: null, backupRoleARN: null}}`)
	w := remote(t).add(gov, cluster("up", "{local: false, zone: upper}"), cluster("other", "{local: false, dedicatedTo: {team: bravo, tenant: x}}")).
		editRecord("alpha", `{claimNamespace: claims, developers: {group: devs, principalARNs: ["arn:aws:iam::444455556666:role/sso"]}}`).asRecord("alpha").previewed()

	expect(t, w.desired["claims/claims/role"], "{metadata.namespace: claims, rules: [{apiGroups: [leasehold.dev], resources: [tenants], verbs: [get, list, watch]}]}")
	expect(t, w.desired["claims/claims/binding"], `"subjects[0].name": devs`)
	role := w.desired["developers/aws/"+account]
	expectEqual(t, "role", "DeveloperAccess-alpha", role.externalName())
	expectText(t, role.text("spec.forProvider.assumeRolePolicy"), `"AWS":"arn:aws:iam::444455556666:role/sso"`)
	for _, name := range []string{"dev", "far"} {
		expectAt(t, w.under("access-entry/"+name+"/"), "spec.forProvider",
			fmt.Sprintf(`{clusterName: %s, kubernetesGroups: [devs], principalArn: "arn:aws:iam::%s:role/DeveloperAccess-alpha"}`, name, account))
	}
	expectEqual(t, "resources", 6, len(w.desired))
	expect(t, w.xr, `{status.group: devs, status.roleARNs: ["arn:aws:iam::111122223333:role/DeveloperAccess-alpha"]}`)
}

func TestDevelopersCanReadTheirClaimsOnAHubThatHostsNoTenant(t *testing.T) {
	const developers = `developers: {principalARNs: ["arn:aws:iam::111122223333:role/sso"]}`
	for name, tc := range map[string]struct {
		hub, team string
		entries   int
	}{
		"ManagementOnly":  {hub: "roles: [platform-services]", team: developers, entries: 1},
		"NotTheTeams":     {hub: "roles: [workloads]", team: "{clusters: [far], " + developers + "}", entries: 1},
		"NotAnEKSCluster": {hub: "{roles: [platform-services], aws: {clusterName: null}}", team: developers, entries: 0},
	} {
		w := remote(t).editRecord("dev", tc.hub).editRecord("alpha", tc.team).asRecord("alpha").mustBeReady()
		onHub := slices.DeleteFunc(w.keys(), func(key string) bool { return !strings.HasPrefix(key, "access-entry/dev/") })
		expectEqual(t, name+": access entries on the hub", tc.entries, len(onHub))
		expect(t, w.under("access-entry/far/"), "spec.forProvider.clusterName: far")
	}
}

func TestAFaultNeverMakesARecordDropItsResources(t *testing.T) {
	team := remote(t).editRecord("alpha", `developers: {principalARNs: ["arn:aws:iam::111122223333:role/sso"]}`).asRecord("alpha").mustBeReady()
	expectText(t, fatalOf(team.editRecord("far", "providerConfigs: {cluster: null}").pass().rsp), "providerConfigs.cluster")
	far := remote(t).asRecord("far").mustBeReady()
	expectText(t, fatalOf(far.edit("providerConfigs: {kubernetes: null}").pass().rsp), "spec.providerConfigs.kubernetes: is missing")
}

func TestARemoteRecordDeliversWhatInstallGivesTheLocalCluster(t *testing.T) {
	delivered := map[string]object{}
	// With no node role, the record does not look up its EKS cluster, so all that it composes goes to the spoke.
	for _, o := range remote(t).editRecord("far", "aws: {nodeRoleARN: null}").asRecord("far").mustBeReady().desired {
		expect(t, o, "{kind: Object, spec.providerConfigRef.name: kubernetes}")
		if o.unwrapped().text("kind") != "ConfigMap" {
			expect(t, o, "spec.managementPolicies: [Observe, Create, Update, LateInitialize]")
		}
		delivered[o.unwrapped().text("kind")+o.unwrapped().text("metadata.name")] = o.unwrapped()
	}
	for _, want := range read("package/install/tenant-*.yaml") {
		expectEqual(t, "manifest", want, delivered[want.text("kind")+want.text("metadata.name")])
	}
	expect(t, delivered["ConfigMapcluster-info"], `{metadata.namespace: flux-system,
		data: {ACCOUNT_ID: "111122223333", AWS_REGION: us-east-1, CLUSTER_NAME: far, CLUSTER_ARN: "arn:aws:eks:us-east-1:111122223333:cluster/far"}}`)
}

func TestALowerHubComposesNothingOntoAnUpperCluster(t *testing.T) {
	w := remote(t).mustBeReady().editRecord("far", "zone: upper")
	record := w.asRecord("far").pass()
	expectText(t, record.refusal(), `spec.zone: "upper" is out of reach`)
	expectEqual(t, "the record's resources", 0, len(record.desired))
	expectText(t, fatalOf(w.pass().rsp), "credentials flow down only")
}

func TestAMissingCRDKeepsAClusterEditFromTenants(t *testing.T) {
	running := tenant(t).mustBeReady()
	record := running.asRecord("dev").mustBeReady().edit("cni: cilium").pass().publish()
	expectText(t, record.refusal(), "ciliumnetworkpolicies.cilium.io")
	withoutCRD := running.settle().desired
	fresh := newWorld(t, tenant(t).xr, running.records...).pass()
	expectText(t, fresh.condition(v1alpha1.ConditionIsolated).GetMessage(), "waiting for TenantCluster dev", "ciliumnetworkpolicies.cilium.io")
	if len(fresh.desired) > 0 || fresh.ready() {
		t.Errorf("a new tenant did not wait: %v", fresh.keys())
	}

	running.asRecord("dev").mustBeReady().publish()
	expect(t, running.mustBeReady().desired["network/cilium"], "kind: CiliumNetworkPolicy")
	expectKeyOnlyIn(t, "network/cilium", running.desired, withoutCRD)
}

func TestAnIRSATenantWaitsForTheIssuerAndFollowsAReplacedCluster(t *testing.T) {
	w := tenant(t, everyKind).editRecord("dev", `{identity: irsa, tools: [{namespace: crossplane-system, serviceAccount: provider-aws}]}`)
	record := w.asRecord("dev").settle().publish()
	expectText(t, w.pass().condition(v1alpha1.ConditionWorkloadsReady).GetMessage(), "waiting for TenantCluster dev", "does not exist")

	var stores []int
	for _, name := range []string{"dev", "dev-2"} {
		eks := w.cloud.Seed(standin.Entry{Kind: standin.EKSCluster, Account: standin.Account{ID: account}, Region: "us-east-1", Name: name})
		record.edit("aws: {clusterName: " + name + "}").mustBeReady().publish()
		provider := strings.TrimPrefix(eks.Issuer(), "https://")
		expect(t, record.under("oidc-provider/"), fmt.Sprintf("spec.forProvider.url: %q", eks.Issuer()))
		expectText(t, record.under("tool/").text("spec.forProvider.assumeRolePolicy"), provider+`:sub":"system:serviceaccount:crossplane-system:provider-aws"`)
		expectText(t, w.mustBeReady().desired["workload/app/role"].text("spec.forProvider.assumeRolePolicy"), provider+":sub")
		if stores == nil {
			stores = w.inAWS()
		}
	}
	expectEqual(t, "stores in AWS", stores, w.inAWS())
}

func TestReplacingTheEKSClusterMovesIdentitiesAndKeepsEveryStore(t *testing.T) {
	w := atTier(t, v1alpha1.TierElevated, everyKind).mustBeReady()
	stores := w.inAWS()
	w.editRecord("dev", "aws: {clusterName: dev-2, vpc: {nodeSecurityGroupID: sg-02}}").mustBeReady().runProviders()
	expectEqual(t, "stores in AWS", stores, w.inAWS())
	expect(t, w.under("workload/app/association/"), "spec.forProvider.clusterName: dev-2")
	expect(t, w.under("nodes/"), "spec.forProvider.clusterName: dev-2")
	expect(t, w.stored["security-group/ingress/5432"], "status.atProvider.referencedSecurityGroupId: sg-02")
	expectEqual(t, "associations and node groups in AWS", 2, len(w.inAWS(standin.PodIdentityAssociation, standin.NodeGroup)))
}

func TestARemoteTenantGetsTheSameObjectsAndIsReadyOnlyWithThem(t *testing.T) {
	local, far := tenant(t).mustBeReady(), remote(t).mustBeReady()
	// The namespace's memory names the cluster.
	for _, namespace := range []object{local.desired["namespace"], far.desired["namespace"].unwrapped()} {
		delete(namespace.object("metadata.annotations"), v1alpha1.AnnotationMemory)
	}
	for key, o := range local.desired {
		if o.get("spec.forProvider") == nil {
			expect(t, far.desired[key], "{kind: Object, metadata.namespace: leasehold-system}")
			expectEqual(t, key, o, far.desired[key].unwrapped())
		}
	}
	far.stored["network/default-deny"].set("status.conditions", []any{readyAndSynced[0], map[string]any{"type": "Synced", "status": "False", "message": "connection refused"}})
	isolated := far.pass().condition(v1alpha1.ConditionIsolated)
	expectText(t, isolated.GetMessage(), "network/default-deny: connection refused")
	if far.ready() || isolated.GetStatus() != fnv1.Status_STATUS_CONDITION_FALSE || len(far.deleting) > 0 {
		t.Errorf("Ready %t, %v, deleting %v", far.ready(), isolated, far.deleting)
	}
}

func TestAClusterWithoutSealedSecretsIsReadyAndRefusesASealedKey(t *testing.T) {
	w := tenant(t, `apps: [{name: web, repoURL: "https://git.example.org/web", sealedKey: QUJD}]`)
	record := w.asRecord("dev").remove("sealedsecrets.bitnami.com").mustBeReady().publish()
	expect(t, record.xr, "status.missingCRDs: [sealedsecrets.bitnami.com]")
	expectText(t, w.pass().refusal(), "spec.apps[0].sealedKey: needs Sealed Secrets")
}
