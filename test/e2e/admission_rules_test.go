//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/controlplane"
)

// TestAdmissionRules tries each rule by itself, on an API server with no Crossplane. No pod runs there, so nothing calls the addresses in these cases.
func TestAdmissionRules(t *testing.T) {
	t.Parallel()
	c := guardedCluster(t)
	for name, test := range map[string]func(*testing.T, *controlplane.Cluster){
		"image prefixes":   testImagePrefixes,
		"image fields":     testImageFields,
		"pod fields":       testPodFields,
		"priority classes": testPriorityClasses,
		"DNS annotations":  testDNSAnnotations,
		"network plugins":  testNetworkPlugins,
		"load balancers":   testLoadBalancers,
		"route targets":    testRouteTargets,
		"volume claims":    testVolumeClaims,
		"Argo CD's Secret": testArgoCDIsNoAdministrator,
		"Argo CD's hooks":  testDeleteHooks,
		"kubectl get all":  testKubectlGetAll,
	} {
		t.Run(name, func(t *testing.T) { test(t, c) })
	}
}

const (
	foreignImage = "is not among the images of this Team"
	// restart is the patch of `kubectl rollout restart`.
	restart = "spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}"
)

func testImagePrefixes(t *testing.T, c *controlplane.Cluster) {
	digest, otherDigest := "@sha256:"+strings.Repeat("a", 64), "@sha256:"+strings.Repeat("b", 64)
	g := newGuarded(t, c, "prefixes", "leasehold.dev/platform-images: 'ghcr.io/loft-sh/vcluster-oss:1', leasehold.dev/images: '"+strings.Join([]string{
		"registry.example.org/shop/", "registry.example.org/tools", "registry.example.org/fixed:1.2", "registry.example.org/pinned" + digest,
		"mirror.example.org/", "localhost:5000/", "docker.io/shop/", "docker.io/library/nginx", "docker.io/library/busybox:latest",
	}, ",")+"'")
	var cases []admission
	for _, image := range []string{
		"registry.example.org/shop/web", "registry.example.org/shop/a/b:1.0-rc_1", "registry.example.org/shop/web" + digest, "registry.example.org/shop/web:1" + digest,
		"registry.example.org/tools", "registry.example.org/tools:1", "registry.example.org/tools" + digest, "registry.example.org/tools/lint:1",
		"registry.example.org/fixed:1.2", "registry.example.org/pinned" + digest, "registry.example.org/pinned:any" + digest,
		"mirror.example.org/any/thing", "localhost:5000/web", "shop/web:1", "docker.io/shop/web", "index.docker.io/shop/web",
		"nginx", "nginx:1.27", "nginx" + digest, "library/nginx", "docker.io/nginx", "docker.io/library/nginx:1", "busybox", "ghcr.io/loft-sh/vcluster-oss:1",
	} {
		cases = append(cases, admission{reason: image, object: g.running(image, "")})
	}
	for _, image := range []string{
		"registry.example.org/shop-admin/web", "registry.example.org/shop:1", "registry.example.org/tools-admin:1", "shop-admin/web", "shop",
		"registry.example.org/shop/../admin/web", "registry.example.org/shop/./web", "registry.example.org/shop//web", "registry.example.org/shop/%2e%2e/admin",
		"registry.example.org/tools:1/../../admin", "registry.example.org/tools:1/../../admin" + digest,
		"registry.example.org/fixed:1.23", "registry.example.org/fixed", "registry.example.org/fixed:1.2" + digest, "registry.example.org/pinned" + otherDigest,
		"mirror.example.org.example.net/web", "mirror.example.org:5000/web", "mirror.example.org", "other.example.org/registry.example.org/shop/web",
		"other.example.org/shop/web", "localhost/web", "Shop/web", "nginx-admin", "nginx/web", "busybox:1",
		"ghcr.io/loft-sh/vcluster-oss:2", "ghcr.io/loft-sh/vcluster-oss:1" + digest, "ghcr.io/loft-sh/other:1",
	} {
		cases = append(cases, admission{reason: image, object: g.running(image, ""), refusal: foreignImage})
	}
	g.check(cases...)

	none, open := newGuarded(t, c, "no-image", "leasehold.dev/images: ''"), newGuarded(t, c, "any-image", "")
	none.check(admission{reason: "an image where the list is empty", object: none.running("nginx", ""), refusal: "docker.io/library/nginx:latest " + foreignImage})
	open.check(admission{reason: "an image where there is no list", object: open.running("nginx", "")})
}

func testImageFields(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "images", "leasehold.dev/images: docker.io/shop/")
	const own, other = "shop/web:1", "shop-admin/web:1"
	withdrawn := g.running("withdrawn/web:1", "initContainers: [{name: init, image: withdrawn/init}], volumes: [{name: data, image: {reference: withdrawn/data}}]")
	withdrawn.SetName("withdrawn")
	deployment := g.workloads(withdrawn)[0]
	deployment.SetName("withdrawn")
	g.admittedEarlier(withdrawn, deployment)
	g.edit("scaling an earlier Deployment", deployment, "spec: {replicas: 3}", "")
	g.edit("restarting it", deployment, restart, "withdrawn/web:1")
	g.edit("changing another field of a running pod", withdrawn, "spec: {activeDeadlineSeconds: 60}", "")

	debug := func(image string) error {
		patch := client.RawPatch(types.StrategicMergePatchType, []byte(`{"spec": {"ephemeralContainers": [{"name": "debug", "image": "`+image+`"}]}}`))
		return g.developer.SubResource("ephemeralcontainers").Patch(t.Context(), withdrawn.DeepCopy(), patch, client.DryRunAll)
	}
	for image, refusal := range map[string]string{own: "", other: foreignImage, "withdrawn/init": foreignImage} {
		g.check(
			admission{reason: "an init container with " + image, object: g.running(own, "initContainers: [{name: init, image: "+image+"}]"), refusal: refusal},
			admission{reason: "an image volume with " + image, object: g.running(own, "volumes: [{name: data, image: {reference: "+image+"}}]"), refusal: refusal},
		)
		g.judge("an ephemeral container with "+image, debug(image), refusal)
		patch := client.RawPatch(types.JSONPatchType, []byte(`[{"op": "replace", "path": "/spec/containers/0/image", "value": "`+image+`"}]`))
		g.judge("changing a pod to "+image, g.developer.Patch(t.Context(), withdrawn.DeepCopy(), patch, client.DryRunAll), refusal)
		g.edit("changing a Deployment to "+image, deployment,
			"spec: {template: {spec: {containers: [{name: app, image: "+image+"}], initContainers: null, volumes: null}}}", refusal)
	}
}

func testPodFields(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "pods", "leasehold.dev/csi-drivers: offered.csi.example.org")
	var cases []admission
	for _, field := range []string{"livenessProbe: {$}", "readinessProbe: {$}", "startupProbe: {$}", "lifecycle: {postStart: {$}}", "lifecycle: {preStop: {$}}"} {
		for handler, refusal := range map[string]string{
			"httpGet: {port: 80}": "", "httpGet: {port: 80, host: 192.0.2.1}": "would call 192.0.2.1", "tcpSocket: {port: 80, host: 192.0.2.1}": "would call 192.0.2.1",
		} {
			probe := strings.Replace(field, "$", handler, 1)
			cases = append(cases,
				admission{reason: probe, object: g.pod(probe, ""), refusal: refusal},
				admission{reason: "a sidecar's " + probe, object: g.pod("", "initContainers: [{name: side, image: app, restartPolicy: Always, "+probe+"}]"), refusal: refusal})
		}
	}
	const repel = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, "
	for spec, refusal := range map[string]string{
		`volumes: [{name: a, configMap: {name: a}}, {name: b, secret: {secretName: b}}, {name: c, emptyDir: {}}, {name: d, downwardAPI: {}}, {name: e},
			{name: f, projected: {sources: [{serviceAccountToken: {path: token}}]}}, {name: g, persistentVolumeClaim: {claimName: g}},
			{name: h, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]`: "",
		"volumes: [{name: a, csi: {driver: secrets-store.csi.k8s.io}}, {name: b, csi: {driver: offered.csi.example.org}}]": "",
		"volumes: [{name: a, csi: {driver: smb.csi.k8s.io}}]":                                                              "CSI driver smb.csi.k8s.io",
		"volumes: [{name: a, nfs: {server: 192.0.2.1, path: /}}]":                                                          "volume a (nfs)",
		"volumes: [{name: a, iscsi: {targetPortal: 192.0.2.1, iqn: 'iqn.2001-04.org.example:a', lun: 0}}]":                 "volume a (iscsi)",
		"volumes: [{name: a, awsElasticBlockStore: {volumeID: vol-01}}]":                                                   "volume a (awsElasticBlockStore)",
		"volumes: [{name: a, gitRepo: {repository: 'https://git.example.org/a'}}]":                                         "volume a (gitRepo)",
		"volumes: [{name: a, flexVolume: {driver: example/any}}]":                                                          "volume a (flexVolume)",

		"tolerations: [{key: nvidia.com/gpu, operator: Exists}, {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute}]": "",
		"tolerations: [{key: node.cilium.io/agent-not-ready, operator: Exists}]":                                                           "Remove its toleration",
		"tolerations: [{key: startup-taint.cluster-autoscaler.kubernetes.io/cilium, operator: Exists}]":                                    "Remove its toleration",
		"tolerations: [{key: CriticalAddonsOnly, operator: Exists}]":                                                                       "Remove its toleration",
		"tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]":                                                    "Remove its toleration",

		repel + "}]}}":                          "",
		repel + "namespaces: [pods]}]}}":        "",
		repel + "namespaces: [pods, other]}]}}": "podAntiAffinity",
		repel + "namespaceSelector: {}}]}}":     "podAntiAffinity",
	} {
		cases = append(cases, admission{reason: spec, object: g.pod("", spec), refusal: refusal})
	}
	g.check(cases...)

	earlier := g.pod("livenessProbe: {httpGet: {port: 80, host: 192.0.2.1}}", repel+`namespaceSelector: {}}]}},
		volumes: [{name: a, nfs: {server: 192.0.2.1, path: /}}], tolerations: [{key: CriticalAddonsOnly, operator: Exists}]`)
	deployment := g.workloads(earlier)[0]
	g.admittedEarlier(earlier, deployment)
	g.edit("changing another field of an earlier pod", earlier, "spec: {activeDeadlineSeconds: 60}", "")
	g.edit("scaling an earlier Deployment", deployment, "spec: {replicas: 3}", "")
	g.edit("restarting it", deployment, restart, "would call 192.0.2.1")
}

func testPriorityClasses(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "priority", "leasehold.dev/priority-classes: 'offered,platform-critical-not'")
	for name, fields := range map[string]string{
		"platform-critical": "value: 1000000000", "offered": "value: 500", "batch": "value: -10", "usual": "value: 100, globalDefault: true",
	} {
		must(t, c.Apply(t.Context(), parse(t, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: %s}, %s}", name, fields)))
		eventually(t, "the API server knows the class", func() error { return tryCreate(t, c.Client, pod(t, "default", "app", "", "priorityClassName: "+name)) })
	}
	critical := g.pod("", "priorityClassName: platform-critical")
	g.check(
		admission{reason: "an add-on's class", object: critical, refusal: "Priority class platform-critical could preempt"},
		admission{reason: "a system class", object: g.pod("", "priorityClassName: system-node-critical"), refusal: "system"},
		admission{reason: "a class that the Team lists", object: g.pod("", "priorityClassName: offered")},
		admission{reason: "a class below every other pod", object: g.pod("", "priorityClassName: batch")},
		admission{reason: "the default class, by name", object: g.pod("", "priorityClassName: usual")},
	)
	plain := g.pod("", "")
	must(t, g.developer.Create(t.Context(), plain, client.DryRunAll))
	must(t, expect(text(plain, "spec.priorityClassName") == "usual", "a pod that names no class got %q", text(plain, "spec.priorityClassName")))

	deployment := g.workloads(critical)[0]
	g.admittedEarlier(critical, deployment)
	g.edit("scaling an earlier Deployment", deployment, "spec: {replicas: 3}", "")
	g.edit("restarting it", deployment, restart, "could preempt")

	t.Log("The command in docs/releasing.md names that Deployment.")
	found := g.runDocumented("releasing.md", "--dry-run=server")
	must(t, expect(regexp.MustCompile(`(?m)^priority deployment.apps/web: .*leasehold-tenant-priority`).MatchString(found), "it prints:\n%s", found))
}

func testVolumeClaims(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "claims", "")
	claim := func(name, spec string) *object {
		return parse(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, namespace: %s},
			spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, %s}}`, name, g.name, spec)
	}
	const refusal, bind = "data of others", "spec: {volumeName: other}"
	named := claim("named", "volumeName: other")
	g.check(
		admission{reason: "a volume by name", object: named, refusal: refusal},
		admission{reason: "a volume by label", object: claim("data", "selector: {matchLabels: {team: other}}"), refusal: refusal},
		admission{reason: "a new volume", object: claim("data", "storageClassName: gp3")},
		admission{reason: "a volume that is reserved for it", object: claim("data", "storageClassName: ''")},
		admission{reason: "a copy of its own claim", object: claim("data", "dataSource: {kind: PersistentVolumeClaim, name: own}")},
	)
	g.judge("a restore by an administrator", tryCreate(t, c.Client, named), "")
	argo, err := c.As("system:serviceaccount:argocd:argocd-application-controller", "system:masters")
	must(t, err)
	g.judge("a claim that Argo CD applies", tryCreate(t, argo, named), refusal)

	pending := claim("pending", "selector: {matchLabels: {team: shop}}")
	g.admittedEarlier(named, pending)
	g.edit("naming a volume later", pending, bind, refusal)
	binder, err := c.As("system:serviceaccount:kube-system:persistent-volume-binder")
	must(t, err)
	bound := get(t, c, pending)
	bound.Object["spec"].(map[string]any)["volumeName"] = "new"
	g.judge("the volume controller's binding", binder.Update(t.Context(), bound), "")
}

func testArgoCDIsNoAdministrator(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "helm", "")
	release := helmState(t, g.name, "state", "vcluster")
	eventually(t, "a release that Argo CD applies is refused", func() error {
		return refused(tryCreate(t, c.Client, g.annotated(release, "argocd.argoproj.io/tracking-id: 'web:/Secret:helm/state'")), "Helm release")
	})
	must(t, tryCreate(t, c.Client, release))
}

func testDeleteHooks(t *testing.T, c *controlplane.Cluster) {
	g := newGuarded(t, c, "argocd", "")
	const hooked = "metadata: {finalizers: [post-delete-finalizer.argocd.argoproj.io]}"
	app := parse(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, namespace: argocd}, spec: {project: shop, destination: {}}}")
	must(t, c.Apply(t.Context(), app))
	must(t, c.Client.Patch(t.Context(), app, mergePatch(t, hooked)))
	g.judge("labelling an Application that has a hook", c.Client.Patch(t.Context(), app, mergePatch(t, "metadata: {labels: {leasehold.dev/tenant: shop}}")), "")

	g.runDocumented("releasing.md", "finalizers")
	must(t, expect(len(get(t, c, app).GetFinalizers()) == 0, "the command in docs/releasing.md leaves the finalizer"))
	eventually(t, "it cannot come back", func() error {
		return refused(c.Client.Patch(t.Context(), app, mergePatch(t, hooked), client.DryRunAll), "PostDelete")
	})
}
