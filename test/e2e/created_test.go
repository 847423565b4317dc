//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/testenv"
)

// A createdCluster is the record in examples/created-cluster, with its tenant.
type createdCluster struct {
	t      *testing.T
	team   *team
	record *object
	tenant *tenant
}

// applyCreatedExample applies the example's record, Team and claim in one change.
func applyCreatedExample(t *testing.T) *createdCluster {
	t.Helper()
	var objects []*object
	for _, file := range []string{"platform/health.yaml", "platform/teams.yaml", "tenants/records.yaml"} {
		read, err := manifests.Read(testenv.Root(t) + "/examples/created-cluster/" + file)
		must(t, err)
		objects = append(objects, read...)
	}
	// The hub of these tests is in the lower zone.
	must(t, unstructured.SetNestedField(objects[0].Object, "lower", "spec", "zone"))
	tm := &team{t: t, name: "care"}
	c := &createdCluster{t: t, team: tm, record: objects[0], tenant: &tenant{t: t, team: tm, claim: objects[2], namespace: "team-care-records"}}
	must(t, hub.Apply(t.Context(), append([]*object{namespace("care")}, objects...)...))
	t.Cleanup(func() {
		c.tenant.retire()
		pause(t, tm.record())
		pause(t, c.record)
	})
	return c
}

func (c *createdCluster) ledger() ledger {
	return ledger(cloud.Ledger()).where(func(e standin.Entry) bool { return e.Labels[v1alpha1.LabelCluster] == c.record.GetName() })
}

// waitForStatus waits until a field of the record's status mentions a text.
func (c *createdCluster) waitForStatus(field, want string) {
	c.t.Helper()
	eventually(c.t, fmt.Sprintf("status.%s has %q", field, want), func() error {
		live := get(c.t, hub.Cluster, c.record)
		if err := mentions(text(live, "status."+field), want); err != nil {
			return fmt.Errorf("%w\n%s\n%s", err, text(live, "status.message"), describe(c.t.Context(), c.record))
		}
		return nil
	})
}

// refuseForCluster makes AWS refuse to create one kind of resource for the record, until the returned function is called.
func refuseForCluster(t *testing.T, kind standin.Kind) (mend func()) {
	t.Helper()
	mend = cloud.Intercept(func(call standin.Call) error {
		return expect(call.Verb != standin.Create || call.Kind != kind || call.Labels[v1alpha1.LabelCluster] != "health", "LimitExceeded: too many of %s", kind)
	})
	t.Cleanup(mend)
	return mend
}

func TestOneChangeCreatesAClusterAndAHIPAATenantOnIt(t *testing.T) {
	t.Parallel()
	needPlatform(t)
	server, err := hub.StartSpoke(t.Context(), "created")
	must(t, err)
	for _, role := range []string{"leasehold-hub-provider-kubernetes", "leasehold-hub-provider-helm"} {
		cloud.Seed(standin.Entry{Kind: standin.Role, Account: hubAccount, Name: role})
	}
	failures := []struct {
		step string
		kind standin.Kind
	}{
		{"checks", standin.LogGroup}, {"network", standin.Subnet}, {"gateways", standin.NATGateway}, {"roles", standin.Role},
		{"cluster", standin.EKSCluster}, {"access", standin.AccessPolicy}, {"nodes", standin.NodeGroup},
	}
	var mends []func()
	for _, failure := range failures {
		mends = append(mends, refuseForCluster(t, failure.kind))
	}
	c := applyCreatedExample(t)
	var built ledger
	expectStop := func(step, cause string) {
		t.Helper()
		c.waitForStatus("creation.step", step)
		c.waitForStatus("message", cause)
		must(t, errors.Join(built.intact(), c.tenant.notReady(), expect(len(c.tenant.ledger()) == 0, "the tenant has begun")))
		built = c.ledger()
	}

	t.Log("A failure at each step shows in status, and deletes nothing.")
	for i, failure := range failures {
		expectStop(failure.step, "too many of "+string(failure.kind))
		mends[i]()
	}
	expectStop("policies", "no such host")
	mendAddons := refuseForCluster(t, standin.Addon)
	mendReleases := providers.FailReleases("health-engine-", "the chart cannot be pulled")
	must(t, providers.ServeEKS(text(get(t, hub.Cluster, c.record), "status.creation.endpoint"), server.Config))
	expectStop("addons", "too many of "+string(standin.Addon))
	mendAddons()
	expectStop("gitops", "the chart cannot be pulled")
	c.tenant.waitFor(v1alpha1.ConditionIsolated, "False", "waiting for TenantCluster health", "step gitops")
	mendReleases()

	t.Log("Both become Ready, and the tenant has the IDs that AWS assigned.")
	waitForCondition(t, c.record, "Ready", "True")
	c.tenant.waitReady()
	status := get(t, hub.Cluster, c.record)
	must(t, errors.Join(built.intact(),
		expect(c.tenant.ledger().of(standin.SecurityGroup).mentions(c.ledger().of(standin.VPC)[0].Name), "the database is in another VPC"),
		expect(c.tenant.ledger().of(standin.IngressRule).mentions(text(status, "status.clusterSecurityGroupID")), "the database does not admit the nodes")))
	get(t, server, controlplane.Ref(networkingV1, "NetworkPolicy", "kube-system", "leasehold-coredns"))
	get(t, server, controlplane.Ref(networkingV1, "NetworkPolicy", "flux-system", "leasehold-flux"))
	must(t, mentions(text(status, "status.oidcIssuer"), text(get(t, server, controlplane.Ref("v1", "ConfigMap", "flux-system", "cluster-info")), "data.OIDC_PROVIDER")))
	must(t, mentions(fmt.Sprint(list(t, server, networkingV1, "NetworkPolicy", c.tenant.namespace)), "10.20.216.0/21"))

	t.Log("The API server refuses what would replace the cluster.")
	for edit, want := range map[string]string{
		"create: null": "cannot be added to a record or removed", "create: {vpc: {cidr: 10.30.0.0/16}}": "cidr cannot change", "aws: {clusterName: other}": "clusterName cannot change",
	} {
		must(t, refused(hub.Client.Patch(t.Context(), c.record.DeepCopy(), mergePatch(t, "spec: {"+edit+"}")), want))
	}

	t.Run("MadeAgainAndTornDown", func(t *testing.T) {
		onlyIfFull(t)
		c.t, c.team.t, c.tenant.t = t, t, t
		c.makeAgain()
		c.tearDown()
	})
	c.t, c.team.t, c.tenant.t = t, t, t
}

// makeAgain deletes the record and applies it again, while its tenant runs.
func (c *createdCluster) makeAgain() {
	t := c.t
	t.Helper()
	before, live := c.ledger(), get(t, hub.Cluster, c.record)
	must(t, hub.Client.Patch(t.Context(), c.record.DeepCopy(), mergePatch(t, `metadata: {annotations: {leasehold.dev/allow-deletion: "true"}}`)))
	eventually(t, "the record may be deleted", func() error { return hub.Client.Delete(t.Context(), c.record.DeepCopy()) })
	for _, o := range append(resourceRefs(live), c.record) {
		eventually(t, "the record has gone", func() error { return absent(t, hub.Cluster, o) })
	}
	must(t, before.intact())
	must(t, hub.Apply(t.Context(), c.record))
	c.waitForStatus("creation.phase", string(v1alpha1.ClusterReady))
	connection := text(get(t, hub.Cluster, c.record), "status.creation.providerConfig")
	eventually(t, "the tenant has the new way in", func() error {
		return mentions(text(c.tenant.composed()["namespace"], "spec.providerConfigRef.name"), connection)
	})
	c.tenant.waitReady()
	must(t, c.ledger().is(before))
}

// tearDown decommissions the cluster, which first waits for its tenant and then leaves the VPC to the tenant's database.
func (c *createdCluster) tearDown() {
	t := c.t
	t.Helper()
	before := c.ledger()
	c.team.patch(c.record, "create: {deletionPolicy: Delete}")
	c.waitForStatus("creation.armed", "true")
	c.team.patch(c.record, "create: {lifecycle: decommissioning}")
	waitForCondition(t, c.record, v1alpha1.ConditionAccepted, "False", "care/records")
	must(t, before.intact())

	data := c.tenant.ledger().data()
	c.tenant.edit("lifecycle: decommissioning")
	c.tenant.delete()
	eventually(t, "the cluster is gone", func() error { return c.ledger().of(standin.EKSCluster).is(nil) })
	c.waitForStatus("message", "its VPC stays")
	must(t, errors.Join(data.stores().intact(), before.of(standin.VPC, standin.Subnet).intact(), c.ledger().of(standin.EKSCluster, standin.NATGateway, standin.Role).is(nil)))

	for _, e := range data {
		cloud.Remove(e.Serial)
	}
	providers.Poll(func(mr *object) bool { return mr.GetLabels()[v1alpha1.LabelCluster] == c.record.GetName() })
	c.waitForStatus("message", "only its log group stays")
	must(t, c.ledger().is(before.of(standin.LogGroup)))
}
