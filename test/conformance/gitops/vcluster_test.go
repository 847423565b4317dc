//go:build conformance

package gitops

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin/managed"
)

// operator is what a team moves to a virtual cluster for: a CRD and a namespace of its own.
const operator = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.%s.example.org}
spec:
  group: %[1]s.example.org
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: v1
kind: Namespace
metadata: {name: %[1]s}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: operator, namespace: %[1]s}
data: {value: one}
`

// testVirtualCluster moves a tenant up to a virtual cluster, which the other API server plays.
func testVirtualCluster(t *testing.T, s *site) {
	virtual := spoke
	if s.cluster == spoke {
		virtual = hub.Cluster
	}
	tn := s.newTenant(t)
	// The names are the tenant's own, because other scenarios share that API server.
	settings, old, added := tn.namespace+"-settings", tn.namespace+"-old", tn.namespace+"-added"
	inside := func(name, value string) error { return holds(t.Context(), virtual, "default", name, value) }
	tn.commit(engines.Files{"web/settings.yaml": configMap(settings, "one"), "web/old.yaml": configMap(old, "one")})
	tn.create(tn.apps("web"))
	tn.waitApplied("web")

	t.Log("Moving up is one line. It copies the app inside, and deletes nothing on the host.")
	tn.edit("isolation: {mode: vcluster}")
	tn.playChart(virtual)
	tn.eventually("the app is inside", func(context.Context) error { return errors.Join(inside(settings, "one"), inside(old, "one")) })
	eventually(t, "the host's Kustomization is gone", func(ctx context.Context) error {
		return absent(ctx, s.cluster, tn.ref("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "web"))
	})
	tn.waitReady()

	t.Log("A commit adds, changes and prunes only inside.")
	own := tn.claim.GetName()
	tn.push(engines.Files{
		"web/settings.yaml": configMap(settings, "two"), "web/added.yaml": configMap(added, "one"), "operator/app.yaml": fmt.Sprintf(operator, own),
	}, "web/old.yaml")
	tn.edit(fmt.Sprintf("apps: [%s, {name: operator, repoURL: %q, path: operator, keepNamespaces: true}]", app("web", tn.repo.URL, "web"), tn.repo.URL))
	tn.waitApplied("web", "operator")
	must(t, errors.Join(
		inside(settings, "two"), inside(added, "one"), absent(t.Context(), virtual, controlplane.Ref("v1", "ConfigMap", "default", old)),
		holds(t.Context(), virtual, own, "operator", "one"),
		tn.has(settings, "one"), tn.has(old, "one"), tn.lacks(added), tn.lacks("operator"),
		absent(t.Context(), s.cluster, controlplane.Ref("v1", "ConfigMap", "default", added)),
	))
	for _, o := range []*object{
		controlplane.Ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "gadgets."+own+".example.org"),
		controlplane.Ref("v1", "Namespace", "", own),
	} {
		must(t, absent(t.Context(), s.cluster, get(t, virtual, o)))
	}

	t.Log("The lifecycle pauses it, and a fault shows in status.")
	tn.edit("lifecycle: suspended")
	tn.waitPaused("web")
	tn.push(engines.Files{"web/settings.yaml": configMap(settings, "three")}, "operator")
	must(t, inside(settings, "two"))
	tn.edit("lifecycle: active")
	tn.waitApplied("web")
	must(t, inside(settings, "three"))
	tn.waitFailed(noSuchPath)
}

// testVirtualClusterIsRefused shows that Argo CD's refusal leaves the tenant's apps as they were.
func testVirtualClusterIsRefused(t *testing.T, s *site) {
	tn := s.newTenant(t)
	tn.commit(engines.Files{"web/settings.yaml": configMap("settings", "one")})
	tn.create(tn.apps("web"))
	tn.waitApplied("web")

	tn.edit("isolation: {mode: vcluster}")
	eventually(t, "the edit is refused", func(ctx context.Context) error {
		claim, err := hub.Get(ctx, tn.claim)
		accepted := managed.ConditionOf(claim, v1alpha1.ConditionAccepted)
		return errors.Join(err, expect(accepted.Status == "False", "it has %+v", accepted), mentions(accepted.Message, "Argo CD"))
	})
	tn.push(engines.Files{"web/settings.yaml": configMap("settings", "two")})
	tn.waitApplied("web")
	must(t, tn.has("settings", "two"))
}
