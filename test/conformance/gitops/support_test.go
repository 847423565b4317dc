//go:build conformance

package gitops

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin/managed"
)

// patience is the longest that any wait lasts. It covers the back-offs of Crossplane and Argo CD on a busy machine.
const patience = 4 * time.Minute

type object = unstructured.Unstructured

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for check to pass, and otherwise fails with its last error.
func eventually(t *testing.T, what string, check func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	start := time.Now()
	if err := controlplane.Poll(ctx, func() error { return check(ctx) }); err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
	t.Logf("After %s, %s.", time.Since(start).Round(time.Second), what)
}

// expect returns an error with a message, unless ok is true.
func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// mentions returns an error unless a text contains another.
func mentions(whole, part string) error {
	return expect(strings.Contains(whole, part), "%q is not in: %s", part, whole)
}

func parse(t *testing.T, format string, args ...any) *object {
	t.Helper()
	objects, err := manifests.Parse(fmt.Appendf([]byte("---\n"), format, args...))
	if err != nil || len(objects) != 1 {
		t.Fatalf("cannot parse one object from %s: %v", format, err)
	}
	return objects[0]
}

func record(kind, name string) *object {
	return controlplane.Ref(v1alpha1.APIVersion, kind, "", name)
}

// patch merges YAML into an object. It also works in a test's cleanup.
func patch(t *testing.T, c *controlplane.Cluster, o *object, format string, args ...any) {
	t.Helper()
	changes, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	must(t, err)
	must(t, c.Client.Patch(context.WithoutCancel(t.Context()), o.DeepCopy(), client.RawPatch(types.MergePatchType, changes), client.FieldValidation("Strict")))
}

func get(t *testing.T, c *controlplane.Cluster, o *object) *object {
	t.Helper()
	live, err := c.Get(t.Context(), o)
	must(t, err)
	return live
}

// absent returns an error if the cluster has an object.
func absent(ctx context.Context, c *controlplane.Cluster, o *object) error {
	_, err := c.Get(ctx, o)
	return expect(apierrors.IsNotFound(err), "%s %s is there (error: %v)", o.GetKind(), o.GetName(), err)
}

// text returns the value at a dotted path as text, or "" if there is none.
func text(o *object, path string) string {
	value, found, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split(path, ".")...)
	if !found {
		return ""
	}
	return fmt.Sprint(value)
}

// items returns the objects in the list at a dotted path.
func items(o *object, path string) []*object {
	list, _, _ := unstructured.NestedSlice(o.Object, strings.Split(path, ".")...)
	var found []*object
	for _, item := range list {
		found = append(found, &object{Object: item.(map[string]any)})
	}
	return found
}

// settled returns an error until Crossplane has reconciled an object's newest spec, and it is Ready.
func settled(ctx context.Context, o *object) error {
	live, err := hub.Get(ctx, o)
	if err != nil {
		return err
	}
	for _, c := range items(live, "status.conditions") {
		if text(c, "type") == "Ready" && text(c, "status") == "True" && text(c, "observedGeneration") == text(live, "metadata.generation") {
			return nil
		}
	}
	return fmt.Errorf("generation %d of %s %s is not Ready: %+v", live.GetGeneration(), o.GetKind(), o.GetName(), managed.Conditions(live))
}

// configMap returns the manifest of a ConfigMap with one key. The value is YAML.
func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  value: %s\n", name, value)
}

// holds returns an error unless a cluster has that ConfigMap with a value.
func holds(ctx context.Context, c *controlplane.Cluster, namespace, name, value string) error {
	live, err := c.Get(ctx, controlplane.Ref("v1", "ConfigMap", namespace, name))
	if err != nil {
		return err
	}
	return expect(text(live, "data.value") == value, "ConfigMap %s holds %q, want %q", name, text(live, "data.value"), value)
}
