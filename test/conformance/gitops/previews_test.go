//go:build conformance

package gitops

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/controlplane"
)

// hostile would break any of the engines' templates that it reached, or change the YAML around it.
const hostile = "stranger\"}'\n---\n{{ fail \"x\" }} << fail \"x\" >> ${MISSING} $(false)"

func testPreviewLife(t *testing.T, s *site) {
	tn, ctx := s.newPreviewTenant(t), t.Context()
	tn.commit(exampleRepository(t))
	plain := tn.propose(labelled(1), change("one"))
	tn.propose(engines.Request{Number: 2, Title: "preview", Branch: "preview", Author: "preview", Labels: []string{"previews"}}, change("two"))
	strange := tn.propose(engines.Request{Number: 12, Title: hostile, Branch: hostile, Author: hostile, Labels: []string{hostile, "preview"}}, change("twelve"))
	tn.create(tn.stableAndPreviews())

	tn.waitPreview(1, plain)
	tn.waitPreview(12, strange)
	tn.eventually("the stable hostname reaches only the stable pod", func(ctx context.Context) error { return tn.serves(ctx, stableHost, stableImage) })
	tn.waitReady()
	must(t, tn.hasNoPreview(ctx, 2))

	t.Log("A stranger's text is in none of a preview's objects, and the token is not in the namespace.")
	objects, err := tn.previewObjects(ctx, 12)
	must(t, err)
	secrets, err := tn.list(ctx, "v1", "Secret")
	must(t, err)
	for _, unwanted := range []string{"stranger", engines.Token, base64.StdEncoding.EncodeToString([]byte(engines.Token))} {
		must(t, expect(!strings.Contains(fmt.Sprint(objects, secrets), unwanted), "%q is in %v %v", unwanted, objects, secrets))
	}

	t.Log("A push rolls out. The earlier pod stays, since no node makes the new one ready.")
	tn.waitPreview(1, plain, tn.propose(labelled(1), change("again")))

	tn.repo.Close(1)
	tn.waitNoPreview(1)
	tn.waitPreview(12, strange)

	t.Log("Taking the label off, as the step for forks does, removes a preview too.")
	tn.propose(engines.Request{Number: 12}, change("unreviewed"))
	tn.waitNoPreview(12)
	must(t, tn.serves(ctx, stableHost, stableImage))
}

func testPreviewsGo(t *testing.T, s *site) {
	tn := s.newPreviewTenant(t)
	tn.commit(exampleRepository(t))
	commit := tn.propose(labelled(2), change("two"))
	tn.create(fmt.Sprintf("%s, apps: [%s]", bothHostnames, previewApp(tn.missing, "")))
	tn.waitFailed(words{flux: "404 Not Found", argoCD: "404 Not Found"})

	if s.isFlux {
		t.Log("The limit leaves out the older request.")
		tn.propose(labelled(1), change("one"))
	}
	tn.edit(fmt.Sprintf("apps: [%s]", previewApp(tn.repo, "limit: 1")))
	tn.waitPreview(2, commit)
	tn.waitReady()
	must(t, tn.hasNoPreview(t.Context(), 1))

	tn.edit("lifecycle: suspended")
	tn.waitNoPreview(2)
	tn.edit("lifecycle: active")
	tn.waitPreview(2, commit)

	t.Log("The last app takes with it the project and the rights that the engine needs to delete its previews.")
	preview, err := tn.previewObjects(t.Context(), 2)
	must(t, err)
	tn.edit("apps: []")
	tn.waitNoPreview(2)
	if !s.isFlux {
		tn.evictFromCache(&preview[0])
	}
	kinds := [][2]string{{"argoproj.io/v1alpha1", "ApplicationSet"}, {"argoproj.io/v1alpha1", "AppProject"}}
	if s.isFlux {
		kinds = [][2]string{{"fluxcd.controlplane.io/v1", "ResourceSet"}, {"fluxcd.controlplane.io/v1", "ResourceSetInputProvider"}, {"v1", "ServiceAccount"}}
	}
	tn.eventually("the engine's namespace has nothing of the tenant's", func(ctx context.Context) (err error) {
		for _, kind := range kinds {
			all, errList := s.cluster.List(ctx, kind[0], kind[1])
			err = errors.Join(err, errList)
			for _, o := range all {
				err = errors.Join(err, expect(!strings.HasPrefix(o.GetName(), tn.namespace+"-"), "%s %s is there", o.GetKind(), o.GetName()))
			}
		}
		return err
	})
}

// evictFromCache makes Argo CD forget a deleted Application, by creating and deleting one of that name in another project.
// Argo CD 3.4 sometimes keeps one, and then never lets its project go: https://github.com/argoproj/argo-cd/pull/29737.
func (tn *tenant) evictFromCache(application *object) {
	t := tn.t
	t.Helper()
	namesake := parse(t, "{apiVersion: %s, kind: Application, metadata: {name: %s, namespace: %s}, spec: {project: none, destination: {}}}",
		application.GetAPIVersion(), application.GetName(), application.GetNamespace())
	must(t, tn.cluster.Client.Create(t.Context(), namesake))
	must(t, tn.cluster.Client.Delete(t.Context(), namesake))
}

// otherKinds holds the other kinds whose pods or selectors Leasehold patches, and a hook that Argo CD would create with its own rights.
var otherKinds = fmt.Sprintf(deleteHook, "from-preview", "PreDelete") + `---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: registry.example.org/shop/job}]}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: registry.example.org/shop/job}]}}}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
`

func testPreviewGuards(t *testing.T, s *site) {
	tn, ctx, files := s.newPreviewTenant(t), t.Context(), exampleRepository(t)
	edited := func(old, replacement string) string {
		must(t, mentions(files[previewFile], old))
		return strings.Replace(files[previewFile], old, replacement, 1)
	}
	with := func(manifest string) engines.Files {
		return engines.Files{previewFile: edited("[../base]", "[../base, more.yaml]"), "preview/more.yaml": manifest}
	}
	tn.commit(files)
	tn.propose(labelled(1), with(openPolicy))
	tn.propose(labelled(2), engines.Files{previewFile: edited("configurations: [routes.yaml]", "")})
	working := tn.propose(labelled(3), with(otherKinds))
	fork := labelled(4)
	fork.FromFork = true
	forked := tn.propose(fork, change("fork"))
	tn.create(tn.stableAndPreviews())
	tn.eventually("the stable app is served", func(ctx context.Context) error { return tn.serves(ctx, stableHost, stableImage) })
	tn.propose(labelled(5), engines.Files{previewFile: edited("{app: web-preview}", "{app: web}")})

	tn.waitPreviewRefused(1, policyRefused)
	must(t, absent(ctx, s.cluster, tn.ref("networking.k8s.io/v1", "NetworkPolicy", "open-pr-1")))
	const wrongBackend, stableSelects = "to a Service that is not the preview's", "Service web is not part of this preview"
	tn.waitPreviewRefused(2, words{flux: wrongBackend, argoCD: wrongBackend})
	must(t, absent(ctx, s.cluster, tn.ref(routeAPI, "HTTPRoute", "web-pr-2")))
	tn.waitPreviewRefused(5, words{flux: stableSelects, argoCD: stableSelects})
	must(t, tn.serves(ctx, stableHost, stableImage))

	if s.isFlux {
		t.Log("Flux fetches only the repository's own branches.")
		tn.waitPreviewRefused(4, words{flux: "unable to resolve commit object for '" + forked})
	} else {
		tn.waitPreview(4, forked)
	}

	tn.waitPreview(3, working)
	for o, path := range map[*object]string{
		tn.ref("batch/v1", "Job", "migrate-pr-3"):              "spec.template.metadata.labels",
		tn.ref("batch/v1", "CronJob", "nightly-pr-3"):          "spec.jobTemplate.spec.template.metadata.labels",
		tn.ref("policy/v1", "PodDisruptionBudget", "web-pr-3"): "spec.selector.matchLabels",
	} {
		tn.eventually(o.GetKind()+" is the preview's own", func(ctx context.Context) error {
			live, err := s.cluster.Get(ctx, o)
			if err != nil {
				return err
			}
			return mentions(text(live, path), "leasehold.dev/preview:web-pr-3")
		})
	}

	t.Log("A Service that comes later cannot select a preview's pods either, and no broken preview fails the tenant.")
	late := "{apiVersion: v1, kind: Service, metadata: {name: late, namespace: %s}, spec: {selector: {app: %s}, ports: [{port: 80}]}}"
	// The policy reads pods from a cache, which may not have the preview's pod yet.
	eventually(t, "such a Service is refused", func(ctx context.Context) error {
		answer := s.cluster.Client.Create(ctx, parse(t, late, tn.namespace, "web-preview"), client.DryRunAll)
		return mentions(fmt.Sprint(answer), "would send its traffic to preview web-pr-")
	})
	must(t, s.cluster.Client.Create(ctx, parse(t, late, tn.namespace, "web")))
	tn.waitReady()

	t.Log("A preview's route can neither take the stable Service's traffic in a mesh, nor mirror its own to that Service.")
	const route = `{apiVersion: %s, kind: HTTPRoute, metadata: {name: mesh, namespace: %s, labels: {leasehold.dev/preview: web-pr-3}},
		spec: {hostnames: [web-pr-3.preview.shop.example.org], parentRefs: [{group: "", kind: Service, name: %s}],
		rules: [{backendRefs: [{name: web-pr-3, port: 80}], filters: [{type: RequestMirror, requestMirror: {backendRef: {name: %s, port: 80}}}]}]}}`
	tryRoute := func(parent, mirror string) error {
		return s.cluster.Client.Create(ctx, parse(t, route, routeAPI, tn.namespace, parent, mirror), client.DryRunAll)
	}
	must(t, mentions(fmt.Sprint(tryRoute("web", "web-pr-3")), "would take the traffic of a Service"))
	must(t, mentions(fmt.Sprint(tryRoute("web-pr-3", "web")), wrongBackend))
	must(t, tryRoute("web-pr-3", "web-pr-3"))

	tn.repo.Close(3)
	tn.waitNoPreview(3)
	must(t, absent(ctx, s.cluster, controlplane.Ref("v1", "ConfigMap", "neighbour", "from-preview-pr-3")))
}
