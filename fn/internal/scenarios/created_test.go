package scenarios

import (
	"encoding/base64"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/upstream"
)

func TestACreatedClusterIsBuiltStepByStep(t *testing.T) {
	t.Parallel()
	w := created(t, "create: {publicAccessCIDRs: null}")
	var steps []string
	w.settleBy(func() {
		w.pass().runProviders()
		steps = append(steps, w.step())
		if w.step() == "cluster" {
			expectText(t, w.message(), "the hub needs a route")
		}
	}).mustBeReady()
	expectEqual(t, "steps", []string{"checks", "network", "gateways", "roles", "cluster", "access", "nodes", "policies", "addons", "gitops", ""}, slices.Compact(steps))

	expectAt(t, w.eks(), "spec.forProvider", `
version: "1.35"
deletionProtection: true
bootstrapSelfManagedAddons: false
accessConfig: {authenticationMode: API, bootstrapClusterCreatorAdminPermissions: false}
vpcConfig.endpointPrivateAccess: true
vpcConfig.endpointPublicAccess: false
enabledClusterLogTypes: [api, audit, authenticator, controllerManager, scheduler]`)
	expectText(t, w.resource("addon/vpc-cni").text("spec.forProvider.configurationValues"), `"enableNetworkPolicy":"true"`, `"strict"`)
	expectAt(t, w.xr, "status.creation", "{phase: Ready, vpc.id: "+w.only(standin.VPC).Name+", vpc.endpointCIDRs: [10.20.216.0/21, 10.20.224.0/21, 192.0.2.0/24, 198.51.100.0/24]}")
	expect(t, w.resource("storage-class"), `spec.forProvider.manifest.parameters.encrypted: "true"`)
	issuer := w.only(standin.EKSCluster).Issuer()
	expectEqual(t, "the OIDC provider", issuer, w.only(standin.OIDCProvider).Parameters["url"])
	expectEqual(t, "cluster-info", strings.TrimPrefix(issuer, "https://"), w.resource("cluster-info/flux-system").text("spec.forProvider.manifest.data.OIDC_PROVIDER"))
	for _, key := range []string{"network/kube-system/leasehold-coredns", "network/kube-system/leasehold-add-ons", "network/flux-system/leasehold-flux"} {
		expect(t, w.resource(key), "spec.forProvider.manifest.kind: NetworkPolicy")
	}
	for key, o := range w.desired {
		if o.get("spec.managementPolicies") != nil && o.may("Delete") {
			t.Errorf("deleting the record would delete %s", key)
		}
	}

	text, err := base64.StdEncoding.DecodeString(w.resource("connection/kubeconfig").text("data.kubeconfig"))
	if err != nil {
		t.Fatal(err)
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(text)
	if err != nil || config.Host != w.xr.text("status.creation.endpoint") || string(config.CAData) != "stand-in" || config.BearerToken != "" || config.ExecProvider != nil {
		t.Errorf("want a kubeconfig with the cluster's address and certificate and no credential, got %v from %s", err, text)
	}
}

func TestEveryVariantOfACreatedClusterFitsTheProvidersSchemas(t *testing.T) {
	t.Parallel()
	schemas := upstream.Load(t)
	const govCloud = `{aws: {region: us-gov-west-1, permissionsBoundaryARN: null, backupRoleARN: null}, identity: irsa, gitops: {engine: argocd, namespace: argo},
  create: {vpc: {zones: [us-gov-west-1a, us-gov-west-1b, us-gov-west-1c], nat: perZone}, adminARNs: ["arn:aws-us-gov:iam::111122223333:role/hub"]}}`
	for name, w := range map[string]*world{
		"the example": created(t), "GovCloud": created(t, govCloud),
		"an existing VPC": created(t, "{create: {vpc: null}, aws: {vpc: {id: vpc-01, cidr: 10.1.0.0/16, subnetIDs: [subnet-01, subnet-02]}}}"),
	} {
		previewed := newWorld(t, w.xr.clone(), w.records...).previewed()
		for _, o := range slices.Concat(inKeyOrder(w.mustBeReady().desired), inKeyOrder(previewed.desired)) {
			if err := schemas.Validate(o); err != nil {
				t.Errorf("%s: %s: %v", name, o.text("metadata.name"), err)
			}
		}
		expectEqual(t, name+": the keys of a preview", len(w.keys()), len(previewed.keys()))
	}
}

func TestTheEnginesAreInstalledLockedDownAndPinned(t *testing.T) {
	t.Parallel()
	flux := created(t).previewed()
	expectAt(t, flux.resource("engine/flux-system/flux-operator"), "spec.forProvider", "{chart.version: 0.53.0, values.multitenancy: {enabled: true, defaultServiceAccount: default}}")
	expectAt(t, flux.resource("engine/flux-system/flux"), "spec.forProvider.values.instance", "{cluster.multitenant: true, distribution.version: 2.9.0}")
	argo := created(t, "{gitops: {engine: argocd, namespace: argo}, gateway: {namespace: edge, name: shared}}").previewed()
	expectAt(t, argo.resource("engine/argo/argocd"), "spec.forProvider", "{chart.name: argo-cd, chart.version: 9.5.21, namespace: argo}")
	expectAt(t, argo.resource("network/argo/leasehold-argocd"), "spec.forProvider.manifest",
		`{metadata.namespace: argo, "spec.ingress[1].from[0].namespaceSelector.matchLabels": {kubernetes.io/metadata.name: edge}}`)
	expectKeyOnlyIn(t, "engine/", flux.desired, created(t, "gitops: {install: false}").previewed().desired)
}

func TestSubnetsFitTheirVPCAndDoNotOverlap(t *testing.T) {
	for _, cidr := range []string{"10.20.0.0/16", "172.16.64.0/18", "192.168.240.0/20"} {
		subnets := model.SubnetsIn(&v1alpha1.NewVPC{CIDR: cidr, Zones: []string{"a", "b", "c"}})
		expectEqual(t, "subnets", 9, len(subnets))
		for i, subnet := range subnets {
			prefix := netip.MustParsePrefix(subnet.CIDR)
			if !netip.MustParsePrefix(cidr).Contains(prefix.Addr()) || prefix != prefix.Masked() ||
				slices.ContainsFunc(subnets[:i], func(other model.Subnet) bool { return netip.MustParsePrefix(other.CIDR).Overlaps(prefix) }) {
				t.Errorf("%s does not fit in %s beside %v", subnet.CIDR, cidr, subnets[:i])
			}
		}
	}
}

func TestATenantWaitsForItsCreatedClusterAndThenUsesItsIDs(t *testing.T) {
	t.Parallel()
	w := created(t).pass()
	placed := w.place().settle()
	expectText(t, placed.condition(v1alpha1.ConditionIsolated).GetMessage(), "waiting for TenantCluster health", "step checks")
	expectEqual(t, "resources of a tenant that waits", 0, len(placed.desired))

	placed.follow(w.mustBeReady()).mustBeReady()
	group := w.xr.text("status.clusterSecurityGroupID")
	expect(t, placed.resource("namespace"), "spec.providerConfigRef.name: "+w.resource("connection/kubernetes").text("metadata.name"))
	expectEqual(t, "subnets", w.xr.get("status.creation.vpc.subnetIDs"), w.only(standin.DBSubnetGroup).Parameters["subnetIds"])
	if !slices.ContainsFunc(inKeyOrder(placed.desired), func(o object) bool { return o.text("spec.forProvider.referencedSecurityGroupId") == group }) {
		t.Errorf("no store admits the nodes' group %q", group)
	}

	// A record that has lost its status, and everything else, changes nothing for the tenant.
	before := placed.desired
	expectEqual(t, "resources", before, placed.follow(w.madeAgain().pass()).mustBeReady().desired)
}

func TestAFailureAtAnyStepShowsAndDeletesNothing(t *testing.T) {
	t.Parallel()
	w := created(t)
	failures := []struct {
		step string
		kind standin.Kind
	}{
		{"checks", standin.LogGroup}, {"network", standin.Subnet}, {"gateways", standin.NATGateway}, {"roles", standin.Role},
		{"cluster", standin.EKSCluster}, {"access", standin.AccessPolicy}, {"nodes", standin.NodeGroup},
	}
	var mends []func()
	for _, failure := range failures {
		mends = append(mends, w.refuse(standin.Create, failure.kind))
	}
	for i, failure := range failures {
		expectEqual(t, "step", failure.step, w.settle().step())
		expectText(t, w.message(), "step "+failure.step, "LimitExceeded")
		mends[i]()
	}
	keys := w.mustBeReady().keys()

	w.refuse(standin.Observe, standin.VPC)
	w.runProviders()
	expectEqual(t, "keys once the first steps fail", keys, w.settle().keys())
	expectEqual(t, "step", "network", w.step())
	w.expectNothingDestroyed(t)
}

func TestACreatedClusterUpgradesOneMinorAtATimeAndNodesFollow(t *testing.T) {
	t.Parallel()
	w := created(t, "dedicatedTo: null").mustBeReady()
	placed := w.place("{complianceTier: standard, isolation: {compute: nodes}, datastores: null}").editRecord("care", "complianceTiers: [standard]").mustBeReady()
	expect(t, placed.under("nodes/"), "spec.forProvider.nodeRoleArn: "+w.xr.text("status.creation.nodeRoleARN"))

	for version, refusal := range map[string]string{"1.37": `set it to "1.36"`, "1.34": "only a new cluster could run it"} {
		expectText(t, w.edit(`create: {version: "`+version+`"}`).settle().refusal(), refusal)
		expect(t, w.eks(), `spec.forProvider.version: "1.35"`)
	}

	mend := w.refuse(standin.Update, standin.NodeGroup)
	w.edit(`create: {version: "1.36", addons: {kube-proxy: v1.36.0-eksbuild.1}}`).pass()
	expect(t, w.xr, "{status.creation.phase: Upgrading, status.creation.step: cluster}")
	expect(t, w.resource("addon/kube-proxy"), "spec.forProvider.addonVersion: v1.35.0-eksbuild.1")
	expect(t, w.settle().xr, `{status.creation.phase: Upgrading, status.creation.step: nodes, status.version: "1.36"}`)
	expect(t, w.resource("addon/kube-proxy"), "spec.forProvider.addonVersion: v1.36.0-eksbuild.1")
	// The record is not Ready, and the tenant's nodes follow all the same.
	expect(t, placed.follow(w).settle().under("nodes/"), `spec.forProvider.version: "1.36"`)
	expect(t, w.edit(`create: {version: "1.37"}`).settle().eks(), `spec.forProvider.version: "1.36"`)

	mend()
	w.runProviders()
	expect(t, w.mustBeReady().under("nodes/"), `spec.forProvider.version: "1.37"`)
	expectText(t, w.message(), "kube-proxy v1.36.0-eksbuild.1 is older than the cluster")
	w.expectNothingDestroyed(t)
}

func TestEditsToACreatedClusterDeleteOnlyWhatTheyReplace(t *testing.T) {
	t.Parallel()
	w := created(t).mustBeReady()
	old := w.only(standin.NodeGroup)
	mend := w.refuse(standin.Create, standin.NodeGroup)
	w.edit("create: {nodes: {instanceType: m7g.2xlarge}}").settle().expectNothingDestroyed(t)
	mend()
	w.edit(`create: {vpc: {nat: perZone}, adminARNs: ["arn:aws:iam::111122223333:role/leasehold-hub-provider-helm"]}`).mustBeReady()
	w.edit("create: {nodes: {min: 3, max: 9}}").mustBeReady()

	var gone []standin.Kind
	for _, e := range w.cloud.Destroyed() {
		gone = append(gone, e.Kind)
	}
	expectEqual(t, "deleted kinds", []standin.Kind{standin.AccessEntry, standin.NodeGroup}, slices.Sorted(slices.Values(gone)))
	group := w.only(standin.NodeGroup)
	if group.Serial == old.Serial {
		t.Error("the old group is the one that stayed")
	}
	expect(t, group.Parameters, "{amiType: AL2023_ARM_64_STANDARD, scalingConfig: {minSize: 3, maxSize: 9, desiredSize: 3}}")
	expectEqual(t, "NAT gateways", 2, len(w.inAWS(standin.NATGateway)))
	expect(t, w.resource("route/eu-west-1b"), "spec.forProvider.natGatewayId: "+w.resource("nat/eu-west-1b").externalName())
}

func TestARecordThatCannotBeCreatedIsRefused(t *testing.T) {
	t.Parallel()
	const vpc = "{id: vpc-01, cidr: 10.1.0.0/16, subnetIDs: [subnet-01, subnet-02]"
	for change, want := range map[string]string{
		"providerConfigs: {provision: null}":               "spec.providerConfigs.provision: is missing",
		"providerConfigs: {teardown: health-provision}":    "is the provision credential too",
		"{create: null, providerConfigs: {kubernetes: k}}": "spec.gitops.install: true is only for a record with spec.create",
		"cni: cilium":                              "is not what a created cluster runs",
		"local: true":                              "is not for a created cluster",
		"gitops: {namespace: kube-system}":         "holds other pods",
		"aws: {oidcIssuer: 'https://example.org'}": "spec.aws.oidcIssuer",
		"aws: {region: cn-north-1}":                "cannot be created in cn-north-1",
		"create: {vpc: null}":                      "spec.create.vpc: is missing",
		"aws: {vpc: " + vpc + "}}":                 "keep one of the two",
		"{create: {vpc: null}, aws: {vpc: " + vpc + ", nodeSecurityGroupID: sg-01}}}": "move it to nodeSecurityGroupIDs",
		"create: {vpc: {cidr: 10.20.0.0/24}}":                                         "from a /16 to a /20",
		"create: {vpc: {cidr: 8.8.0.0/16}}":                                           "is not a private IPv4 range",
		"create: {vpc: {zones: [eu-west-1a, us-east-1b]}}":                            "write one such as eu-west-1a",
		"create: {vpc: {zones: [eu-west-1a, eu-west-1a]}}":                            "is listed twice",
		"create: {publicAccessCIDRs: [10.0.0.0/8]}":                                   "is not a public IPv4 range",
		"create: {adminARNs: ['arn:aws-cn:iam::111122223333:role/a']}":                "is in another partition",
		"create: {version: 1.35}":                                                     "spec.create.version",
		"create: {nodes: {min: 7}}":                                                   "7 is more than max",
		"create: {addons: {cordns: v1.2.3-eksbuild.1}}":                               "is not an add-on that Leasehold installs",
		"create: {addons: {coredns: latest}}":                                         "is not an add-on's version",
		"create: {addons: {kube-proxy: v1.36.0-eksbuild.1}}":                          "is newer than the cluster's version",
		"create: {lifecycle: decommissioning}":                                        "tears down only an armed cluster",
		"{create: {deletionPolicy: Delete}, providerConfigs: {teardown: null}}":       "needs spec.providerConfigs.teardown",
	} {
		w := created(t, change).pass()
		expectText(t, w.refusal(), want)
		expectEqual(t, change+": resources", 0, len(w.desired))
	}
	expectText(t, created(t).editRecord("hub", "zone: lower").pass().refusal(), "out of reach of this Crossplane")
}
