//go:build conformance

package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/conformance/engines"
	"leasehold.dev/leasehold/test/testenv"
)

const (
	routeAPI      = "gateway.networking.k8s.io/v1"
	stableHost    = "dev.shop.example.org"
	stableImage   = "registry.example.org/shop/web:main"
	previewFile   = "preview/kustomization.yaml"
	bothHostnames = `hostnames: [` + stableHost + `, "*.preview.shop.example.org"]`
)

// newPreviewTenant names a tenant whose waits hurry only the list of requests. A pass over each preview would cost much, and find nothing.
func (s *site) newPreviewTenant(t *testing.T) *tenant {
	tn := s.newTenant(t)
	tn.hurry = s.engine.HurryRequests
	return tn
}

// exampleRepository returns the files of the example's repository.
func exampleRepository(t *testing.T) engines.Files {
	t.Helper()
	files, root := engines.Files{}, os.DirFS(filepath.Join(testenv.Root(t), "examples", "previews-app"))
	paths, err := fs.Glob(root, "*/*.yaml")
	must(t, err)
	for _, path := range paths {
		content, err := fs.ReadFile(root, path)
		must(t, err)
		files[path] = string(content)
	}
	return files
}

// previewApp returns the example's app with previews. The settings are YAML without their outer braces.
func previewApp(repo *engines.Repository, settings string) string {
	return fmt.Sprintf("{name: web, repoURL: %q, path: preview, previews: {%s}}", repo.URL, settings)
}

// stableAndPreviews returns the spec of the example's tenant.
func (tn *tenant) stableAndPreviews() string {
	return fmt.Sprintf("%s, apps: [%s, %s]", bothHostnames, app("stable", tn.repo.URL, "base"), previewApp(tn.repo, ""))
}

func labelled(number int) engines.Request {
	return engines.Request{Number: number, Title: "A change", Branch: "change", Author: "someone", Labels: []string{"preview"}}
}

// propose opens a pull request, or pushes to it, and returns its commit.
func (tn *tenant) propose(request engines.Request, write engines.Files) string {
	tn.t.Helper()
	commit, err := tn.repo.Propose(tn.t.Context(), request, write)
	must(tn.t, err)
	return commit
}

func change(content string) engines.Files { return engines.Files{"main.go": content} }

// list returns the objects of a kind in the tenant's namespace.
func (tn *tenant) list(ctx context.Context, apiVersion, kind string) ([]object, error) {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(apiVersion)
	list.SetKind(kind + "List")
	err := tn.cluster.Client.List(ctx, list, client.InNamespace(tn.namespace))
	return list.Items, err
}

// imagesAt follows a hostname as a gateway would, through the routes and their Services, and returns the images of the pods that it reaches.
func (tn *tenant) imagesAt(ctx context.Context, hostname string) ([]string, error) {
	routes, errRoutes := tn.list(ctx, routeAPI, "HTTPRoute")
	pods, errPods := tn.list(ctx, "v1", "Pod")
	var images []string
	for _, route := range routes {
		if hostnames, _, _ := unstructured.NestedStringSlice(route.Object, "spec", "hostnames"); !slices.Contains(hostnames, hostname) {
			continue
		}
		service, err := tn.cluster.Get(ctx, tn.ref("v1", "Service", text(items(items(&route, "spec.rules")[0], "backendRefs")[0], "name")))
		if err != nil {
			return nil, err
		}
		selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
		for _, pod := range pods {
			if labels.SelectorFromSet(selector).Matches(labels.Set(pod.GetLabels())) {
				images = append(images, text(items(&pod, "spec.containers")[0], "image"))
			}
		}
	}
	return slices.Sorted(slices.Values(images)), errors.Join(errRoutes, errPods)
}

// serves returns an error unless a hostname reaches one pod for each of some images, and no other pod.
func (tn *tenant) serves(ctx context.Context, hostname string, images ...string) error {
	got, err := tn.imagesAt(ctx, hostname)
	return errors.Join(err, expect(slices.Equal(got, slices.Sorted(slices.Values(images))), "%s reaches pods with %q, want %q", hostname, got, images))
}

// waitPreview waits until a request's hostname reaches a pod for each of some commits, and no other pod.
func (tn *tenant) waitPreview(number int, commits ...string) {
	tn.t.Helper()
	var images []string
	for _, commit := range commits {
		images = append(images, strings.TrimSuffix(stableImage, "main")+commit)
	}
	hostname := fmt.Sprintf("web-pr-%d.preview.shop.example.org", number)
	tn.eventually(hostname+" reaches its own pods", func(ctx context.Context) error { return tn.serves(ctx, hostname, images...) })
}

// previewObjects returns what a request has on the cluster, with the engine's own objects first.
func (tn *tenant) previewObjects(ctx context.Context, number int) ([]object, error) {
	kinds := [][2]string{{"argoproj.io/v1alpha1", "Application"}}
	if tn.isFlux {
		kinds = [][2]string{{"kustomize.toolkit.fluxcd.io/v1", "Kustomization"}, {"source.toolkit.fluxcd.io/v1", "GitRepository"}}
	}
	kinds = append(kinds, [][2]string{{"apps/v1", "Deployment"}, {"apps/v1", "ReplicaSet"}, {"v1", "Pod"}, {"v1", "Service"}, {routeAPI, "HTTPRoute"}}...)
	var found []object
	for _, kind := range kinds {
		all, err := tn.cluster.List(ctx, kind[0], kind[1])
		if err != nil {
			return nil, err
		}
		for _, o := range all {
			isOurs := o.GetNamespace() == tn.namespace || text(&o, "spec.destination.namespace") == tn.namespace
			if isOurs && strings.Contains(o.GetName()+"-", fmt.Sprintf("-pr-%d-", number)) {
				found = append(found, o)
			}
		}
	}
	return found, nil
}

// hasNoPreview returns an error if anything of a request's is on the cluster.
func (tn *tenant) hasNoPreview(ctx context.Context, number int) error {
	left, err := tn.previewObjects(ctx, number)
	if len(left) > 0 {
		return fmt.Errorf("%s %s is there, with %d more", left[0].GetKind(), left[0].GetName(), len(left)-1)
	}
	return err
}

func (tn *tenant) waitNoPreview(number int) {
	tn.t.Helper()
	tn.eventually(fmt.Sprintf("all of request %d has gone", number), func(ctx context.Context) error { return tn.hasNoPreview(ctx, number) })
}

// waitPreviewRefused waits until the engine gives a reason for not applying a request.
func (tn *tenant) waitPreviewRefused(number int, reason words) {
	tn.t.Helper()
	tn.eventually(fmt.Sprintf("request %d is refused", number), func(ctx context.Context) error {
		objects, err := tn.previewObjects(ctx, number)
		var statuses []string
		for _, o := range objects {
			statuses = append(statuses, text(&o, "status"))
		}
		return errors.Join(err, mentions(strings.Join(statuses, "\n"), tn.says(reason)))
	})
}
