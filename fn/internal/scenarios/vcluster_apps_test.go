package scenarios

import (
	"maps"
	"slices"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

func TestMovingUpTakesAppsInsideAndLeavesWhatTheyApplied(t *testing.T) {
	for _, w := range []*world{tenant(t, webApp), remote(t, webApp)} {
		before := w.mustBeReady().desired
		expect(t, before["app/web/sync"].unwrapped(), "{metadata.name: web, spec.deletionPolicy: Orphan}")

		w.edit(inVCluster).pass()
		expectText(t, w.condition(v1alpha1.ConditionWorkloadsReady).GetMessage(), "waiting for ", "vcluster")
		installing := w.desired
		expectKeyOnlyIn(t, "app/web/virtual-sync", w.mustBeReady().desired, installing)

		gone := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(key string) bool { return w.desired[key] != nil })
		expectEqual(t, "what is no longer composed", []string{"app/web/sync", "gitops/deployer", "gitops/deployer-access"}, gone)
		expectEqual(t, "the source", before["app/web/source"], w.desired["app/web/source"])
		expect(t, w.desired["app/web/virtual-sync"].unwrapped(), `{metadata.name: web.vcluster, metadata.namespace: team-alpha-shop,
			spec.kubeConfig: {secretRef: {name: vc-vcluster-flux, key: config}}, spec.serviceAccountName: leasehold-deployer, spec.targetNamespace: default,
			spec.sourceRef.name: web, spec.path: k8s, spec.prune: true, spec.deletionPolicy: Orphan, spec.suspend: false}`)
		expect(t, w.chartValues(), `{controlPlane.proxy.extraSANs: [vcluster.team-alpha-shop.svc], exportKubeConfig: {server: "https://localhost:8443",
			additionalSecrets: [{name: vc-vcluster-flux, server: "https://vcluster.team-alpha-shop.svc:443"}]}}`)
		expect(t, w.chartValues(), "sync.toHost.podDisruptionBudgets.enabled: true")
		inside := w.documents("vcluster")
		expect(t, inside[len(inside)-1],
			"{kind: ClusterRoleBinding, roleRef.name: cluster-admin, subjects: [{kind: ServiceAccount, name: leasehold-deployer, namespace: team-alpha-shop}]}")
	}
}

func TestAFirstAppWaitsForTheKubeconfig(t *testing.T) {
	w := tenant(t, inVCluster).mustBeReady()
	without := w.chartValues()
	w.edit(webApp).pass()
	expectText(t, w.condition(v1alpha1.ConditionWorkloadsReady).GetMessage(), "a kubeconfig for Flux")

	release := w.stored["vcluster"]
	release.set("metadata.generation", 2.0)
	release.set("status.conditions", []any{
		map[string]any{"type": "Ready", "status": "True"}, map[string]any{"type": "Synced", "status": "True", "observedGeneration": 1.0},
	})
	behind := w.pass().desired
	expectKeyOnlyIn(t, "app/web/virtual-sync", w.mustBeReady().desired, behind)
	expectEqual(t, "values once the last app is gone", without, w.edit("apps: null").mustBeReady().chartValues())
}

func TestAnAppMayKeepItsNamespacesOnlyInAVirtualCluster(t *testing.T) {
	const apps = `apps: [{name: a, repoURL: "https://h/a"}, {name: b, repoURL: "https://h/b", keepNamespaces: true}]`
	w := tenant(t, inVCluster, apps).previewed()
	expectFieldOnlyIn(t, "spec.targetNamespace", w.desired["app/a/virtual-sync"], w.desired["app/b/virtual-sync"])
	expectText(t, tenant(t, apps).pass().refusal(), "spec.apps[1].keepNamespaces: true needs a virtual cluster")
}

func TestMovingUpIsRefusedOnArgoCDAndChangesNothing(t *testing.T) {
	w := tenant(t, webApp).editRecord("dev", "gitops: {engine: argocd, namespace: argocd}").mustBeReady()
	before := w.desired
	expectText(t, w.edit(inVCluster).settle().refusal(), "spec.apps: cannot be used in vcluster mode on TenantCluster dev", "use a cluster with Flux")
	expectEqual(t, "resources", before, w.desired)

	w = tenant(t, webApp, inVCluster).mustBeReady()
	before = w.desired
	expectText(t, w.editRecord("dev", "gitops: {engine: argocd, namespace: argocd}").settle().refusal(), "its Argo CD")
	expectEqual(t, "resources when the cluster changes its engine", before, w.desired)
}

func TestAFailingAppInAVirtualClusterIsReported(t *testing.T) {
	w := tenant(t, webApp, inVCluster).mustBeReady()
	w.stored["app/web/virtual-sync"].set("status.conditions", []any{map[string]any{"type": "Ready", "status": "False", "reason": "BuildFailed", "message": "no such path"}})
	expectText(t, w.pass().condition(v1alpha1.ConditionWorkloadsReady).GetMessage(), "app/web/virtual-sync: ", "no such path")
}

func TestRoutesFindTheGatewayWhereTheyAlwaysHave(t *testing.T) {
	const mappings = "sync.fromHost.gateways.mappings.byName: "
	in := func(namespace string, specs ...string) *world {
		return tenant(t, append(specs, inVCluster, withRoutes)...).editRecord("dev", "gateway: {namespace: "+namespace+"}").mustBeReady()
	}
	movedUp, older := in("edge", webApp), in("edge")
	expect(t, movedUp.chartValues(), mappings+"{edge/shared: edge/shared}")
	expect(t, movedUp.edit("apps: null").mustBeReady().chartValues(), mappings+"{edge/shared: edge/shared}")
	expect(t, older.edit(webApp).mustBeReady().chartValues(), mappings+"{edge/shared: gateway/shared}")
	expect(t, in("kube-system", webApp).chartValues(), mappings+"{kube-system/shared: gateway/shared}")
}

func TestFluxReachesOnlyTheControlPlaneOfAnActiveTenantWithApps(t *testing.T) {
	for _, cni := range []string{"standard", "cilium"} {
		w := tenant(t, inVCluster, webApp).editRecord("dev", "cni: "+cni).previewed()
		policy := w.desired["network/vcluster"]
		expect(t, policy, `{spec.podSelector.matchLabels: {app: vcluster, release: vcluster}, spec.ingress: [{ports: [{port: 8443, protocol: TCP}],
			from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: flux-system}}}]}]}`)
		for _, edit := range []string{"lifecycle: suspended", "{lifecycle: active, apps: null}"} {
			expectEqual(t, "ingress rules after "+edit, 0, len(w.edit(edit).previewed().desired["network/vcluster"].objects("spec.ingress")))
		}
	}
}
