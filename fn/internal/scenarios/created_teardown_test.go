package scenarios

import (
	"fmt"
	"slices"
	"testing"

	"leasehold.dev/leasehold/test/standin"
)

func TestTearingDownTakesTwoChangesAndGoesInReverse(t *testing.T) {
	t.Parallel()
	w := created(t, "tools: [{namespace: dns, serviceAccount: dns}]").mustBeReady()
	w.edit("create: {deletionPolicy: Delete, lifecycle: decommissioning}").settle()
	expectText(t, w.refusal(), "before the cluster was armed")
	expect(t, w.eks(), "spec.forProvider.deletionProtection: true")

	w.edit("create: {lifecycle: active}").mustBeReady()
	expect(t, w.xr, "status.creation.armed: true")
	expect(t, w.eks(), "spec.forProvider.deletionProtection: false")
	w.expectNothingDestroyed(t)

	// A deletion that fails holds back all that comes after it.
	mend := w.refuse(standin.Delete, standin.NodeGroup)
	expectText(t, w.decommission().message(), "LimitExceeded", "the teardown goes on")
	w.only(standin.OIDCProvider)
	mend()

	var steps []string
	w.settleBy(func() {
		w.runProviders()
		if len(w.deleting) > 0 {
			t.Errorf("AWS refused to delete %s: %v", w.deleting[0].text("metadata.name"), w.deleting[0].get("status.conditions"))
		}
		steps = append(steps, w.pass().step())
	})
	expectEqual(t, "steps", []string{"access", "cluster", "roles", "gateways", "network", ""}, slices.Compact(steps))
	expect(t, w.xr, "{status.creation.phase: Decommissioned, status.creation.vpc: null}")
	left := fmt.Sprint([]standin.Entry{w.only(standin.LogGroup)})
	expectEqual(t, "what is left in AWS", left, w.inAccount())

	// The same file on a new hub creates nothing, and an active one starts afresh.
	again := w.madeAgain().settle()
	expectEqual(t, "AWS", left, again.inAccount())
	again.edit("create: {lifecycle: active}").mustBeReady().only(standin.VPC)
}

func TestATenantKeepsTheClusterAndItsRetainedStoreKeepsTheVPC(t *testing.T) {
	t.Parallel()
	w := created(t).arm()
	placed := w.place().mustBeReady()
	expectText(t, w.decommission().refusal(), "waits for the tenants on the cluster (care/records)")
	w.expectNothingDestroyed(t)
	placed.follow(w).mustBeReady()
	expectText(t, w.place().pass().refusal(), "is being decommissioned")

	placed.recreated()
	placed.deleting = nil
	database := w.only(standin.DBCluster)
	group := w.settle().only(standin.SecurityGroup)
	expectText(t, w.message(), "its VPC stays", group.Name)
	expectEqual(t, "subnets", 6, len(w.inAWS(standin.Subnet)))
	expectEqual(t, "what is billed", 0, len(w.inAWS(standin.EKSCluster, standin.NATGateway, standin.EIP, standin.VPCEndpoint, standin.NodeGroup)))

	// A record that is made again builds in the VPC that stayed, and still knows of the store.
	vpc := w.only(standin.VPC)
	w = w.madeAgain().edit("create: {lifecycle: active}").mustBeReady()
	expectEqual(t, "the VPC", vpc.Serial, w.only(standin.VPC).Serial)
	expectText(t, w.decommission().message(), group.Name)

	for _, e := range []standin.Entry{database, w.only(standin.DBSubnetGroup), group} {
		w.cloud.Remove(e.Serial)
	}
	w.runProviders()
	expectText(t, w.settle().message(), "only its log group stays")
	expectEqual(t, "the network", 0, len(w.inAWS(standin.VPC, standin.Subnet)))
}

func TestAHalfBuiltClusterCanBeTornDown(t *testing.T) {
	t.Parallel()
	w := created(t)
	w.refuse(standin.Create, standin.EKSCluster)
	expect(t, w.edit("create: {deletionPolicy: Delete}").settle().xr, "{status.creation.armed: true, status.creation.step: cluster}")
	expect(t, w.decommission().xr, "status.creation.phase: Decommissioned")
	expectEqual(t, "what is left in AWS", fmt.Sprint([]standin.Entry{w.only(standin.LogGroup)}), w.inAccount())
}

func TestARecordThatIsMadeAgainTakesEverythingBack(t *testing.T) {
	t.Parallel()
	w := created(t, "create: {vpc: {zones: [eu-west-1a, eu-west-1b, eu-west-1c], nat: perZone}}").arm()
	before := w.inAccount()
	again := w.madeAgain().mustBeReady()
	again.expectNothingDestroyed(t)
	expectEqual(t, "AWS", before, again.inAccount())
	if was, is := w.xr.text("status.creation.providerConfig"), again.xr.text("status.creation.providerConfig"); was == is {
		t.Errorf("both records compose the ClusterProviderConfig %s, which tenants may keep the first from giving up", was)
	}
	for key, value := range object(again.only(standin.LogGroup).Parameters).object("tags") {
		if len(value.(string)) > 256 {
			t.Errorf("tag %s is too long for AWS", key)
		}
	}
}

func TestARecordThatIsDeletedAtAnyMomentLeadsToOneVPCOrSaysSo(t *testing.T) {
	t.Parallel()
	stopped := 0
	for passes := range 9 {
		w := created(t)
		for range passes {
			w.pass().runProviders()
		}
		again := w.madeAgain()
		again.refuse(standin.Create, standin.EIP)
		if again.settle().step() == "checks" {
			stopped++
			expectText(t, again.message(), "may have left an empty one", "aws logs untag-resource")
			expectEqual(t, "subnets", 0, len(again.inAWS(standin.Subnet)))
		}
		if vpcs := again.inAWS(standin.VPC); len(vpcs) > 1 {
			t.Errorf("after %d passes: got the VPCs %v", passes, vpcs)
		}
	}
	if stopped == 0 || stopped == 9 {
		t.Errorf("want some records stopped and some not, got %d of 9 stopped", stopped)
	}
}

func TestARecordTakesOverNothingThatItDidNotCreate(t *testing.T) {
	t.Parallel()
	ours := map[string]any{"leasehold.dev/cluster": "health"}
	for want, seed := range map[string]standin.Entry{
		"no record called health created it": {Kind: standin.EKSCluster, Name: "health", Parameters: map[string]any{}},
		"a second VPC would be made":         {Kind: standin.EKSCluster, Name: "health", Parameters: map[string]any{"tags": ours}},
		"aws logs tag-resource":              {Kind: standin.LogGroup, Name: "/aws/eks/health/cluster", Parameters: map[string]any{"retentionInDays": int64(7)}},
	} {
		w := created(t)
		seed.Account, seed.Region = standin.Account{ID: "444455556666"}, "eu-west-1"
		seed = w.cloud.Seed(seed)
		expectText(t, w.settle().message(), "step checks", want)
		expectEqual(t, "parameters", seed.Parameters, w.only(seed.Kind).Parameters)
		expectEqual(t, "VPCs", 0, len(w.inAWS(standin.VPC)))
	}
}

func TestARecordThatListsLessThanTheLastOneStopsAndSaysWhat(t *testing.T) {
	t.Parallel()
	w := created(t, "create: {vpc: {nat: perZone}}").mustBeReady()
	before, spec := w.inAccount(), w.xr.clone()["spec"]
	again := w.madeAgain().edit(`create: {vpc: {nat: single}, nodes: {instanceType: m7g.large}, adminARNs: ["arn:aws:iam::111122223333:role/leasehold-hub-provider-helm"]}`)
	expectText(t, again.settle().message(), "step checks", "create.adminARNs; create.nodes.instanceType, which was m6i.xlarge; create.vpc")
	again.xr["spec"] = spec
	expectEqual(t, "AWS", before, again.mustBeReady().inAccount())
}

func TestACredentialForAnotherAccountMakesNoNetworkAndTearsNothingDown(t *testing.T) {
	t.Parallel()
	w := created(t).mustBeReady()
	vpc := w.only(standin.VPC)
	// The provider reads with the credential that a resource names now.
	switchTo := func(credentials string) *world {
		w.edit("providerConfigs: " + credentials).pass().cloud.RestartProvider()
		w.runProviders()
		return w.settle()
	}
	w.cloud.AddAccount("other-provision", standin.Account{ID: "999988887777"})
	w.cloud.AddAccount("other-teardown", standin.Account{ID: "999988887777"})
	expectText(t, switchTo("{provision: other-provision}").message(), "is not for account 444455556666")
	expectEqual(t, "the VPC", vpc.Serial, switchTo("{provision: health-provision}").mustBeReady().only(standin.VPC).Serial)

	switchTo("{teardown: other-teardown}").arm()
	expect(t, w.xr, "status.creation.armed: null")
	expectText(t, w.decommission().message(), "check that other-teardown is for account 444455556666")
	w.expectNothingDestroyed(t)
	expect(t, switchTo("{teardown: health-teardown}").xr, "status.creation.phase: Decommissioned")
}

func TestATeardownWaitsForAClusterThatIsBeingCreated(t *testing.T) {
	t.Parallel()
	w := created(t)
	finish := w.cloud.Intercept(func(call standin.Call) error {
		if call.Verb == standin.Create && call.Kind == standin.EKSCluster {
			return standin.ErrInProgress
		}
		return nil
	})
	w.settle().edit("create: {deletionPolicy: Delete}").settle()
	expect(t, w.decommission().xr, "{status.creation.armed: null, status.creation.phase: Provisioning}")
	w.expectNothingDestroyed(t)
	finish()
	w.runProviders()
	expect(t, w.settle().xr, "status.creation.phase: Decommissioned")
}
