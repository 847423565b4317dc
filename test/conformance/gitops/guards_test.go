//go:build conformance

package gitops

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/controlplane"
)

const openPolicy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: open}\nspec: {podSelector: {}, ingress: [{}]}\n"

var policyRefused = words{
	flux:   `cannot patch resource "networkpolicies"`,
	argoCD: "resource networking.k8s.io:NetworkPolicy is not permitted in project",
}

// refusals holds, by its folder, each manifest that an app must not be able to apply.
var refusals = map[string]struct {
	manifest string
	reason   words
}{
	"network-policy": {manifest: openPolicy, reason: policyRefused},
	"cluster-scoped": {
		manifest: "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: from-git}\nvalue: 1000\n",
		reason:   words{flux: `priorityclasses.scheduling.k8s.io "from-git" is forbidden`, argoCD: "resource scheduling.k8s.io:PriorityClass is not permitted in project"},
	},
	"role-binding": {
		manifest: "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: from-git}\n" +
			"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}\nsubjects: [{kind: ServiceAccount, name: default}]\n",
		reason: words{flux: `rolebindings.rbac.authorization.k8s.io "from-git" is forbidden`, argoCD: "resource rbac.authorization.k8s.io:RoleBinding is not permitted in project"},
	},
	"node-port": {
		manifest: "apiVersion: v1\nkind: Service\nmetadata: {name: open}\nspec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}\n",
		reason:   words{flux: "A NodePort opens a port on shared nodes", argoCD: "A NodePort opens a port on shared nodes"},
	},
	"helm-state": {
		manifest: "apiVersion: v1\nkind: Secret\nmetadata: {name: sh.helm.release.v1.vcluster.v9}\n",
		// Flux leaves out the API server's message for a Secret, in case it holds the data.
		reason: words{flux: "sh.helm.release.v1.vcluster.v9 dry-run failed", argoCD: "The Helm release vcluster is kept"},
	},
}

func testGuards(t *testing.T, s *site) {
	tn := s.newTenant(t)
	files := engines.Files{"elsewhere/app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: stray, namespace: neighbour}\ndata: {value: one}\n"}
	for folder, refusal := range refusals {
		files[folder+"/app.yaml"] = refusal.manifest
	}
	tn.commit(files)
	tn.create(tn.apps(append(slices.Sorted(maps.Keys(refusals)), "elsewhere")...))

	for folder, refusal := range refusals {
		tn.waitRefused(folder, refusal.reason)
		refused := parse(t, "%s", refusal.manifest)
		refused.SetNamespace(tn.namespace)
		must(t, absent(t.Context(), s.cluster, refused))
	}

	if s.isFlux {
		t.Log("Flux moves an object that names another namespace into the tenant's.")
		tn.waitApplied("elsewhere")
		must(t, tn.has("stray", "one"))
	} else {
		tn.waitRefused("elsewhere", words{argoCD: "namespace neighbour is not permitted in project"})
	}
	neighbour := get(t, s.cluster, controlplane.Ref("v1", "Namespace", "", "neighbour"))
	must(t, absent(t.Context(), s.cluster, controlplane.Ref("v1", "ConfigMap", neighbour.GetName(), "stray")))
}

// deleteHook is an object that Argo CD would create with its own rights, in any namespace, when its app is removed.
const deleteHook = `
apiVersion: v1
kind: ConfigMap
metadata: {name: %s, namespace: neighbour, annotations: {argocd.argoproj.io/hook: %s}}
`

func testDeleteHooks(t *testing.T, s *site) {
	tn := s.newTenant(t)
	tn.commit(engines.Files{
		"web/settings.yaml":    configMap("settings", "one"),
		"hooked/settings.yaml": configMap("hooked", "one"),
		"hooked/before.yaml":   fmt.Sprintf(deleteHook, "before", "PreDelete"),
		"hooked/after.yaml":    fmt.Sprintf(deleteHook, "after", "PostDelete"),
	})
	tn.create(tn.apps("web", "hooked"))
	tn.waitApplied("hooked")
	// Argo CD adds its finalizers at the end of a comparison, so this one shows that it has tried.
	tn.refresh()
	tn.edit(tn.apps("web"))
	tn.waitRemoved("hooked")
	for _, name := range []string{"before", "after"} {
		must(t, absent(t.Context(), s.cluster, controlplane.Ref("v1", "ConfigMap", "neighbour", name)))
	}
}
