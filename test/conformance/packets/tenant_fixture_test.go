//go:build conformance

package packets

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin/managed"
)

// A tenant is a claim that a test has applied.
type tenant struct {
	claim     *object
	namespace string
}

// claim applies a claim, and does not wait for it. The tenant is paused when the test ends, so that it costs no more CPU.
func claim(t *testing.T, declared *object) *tenant {
	t.Helper()
	must(t, hub.Apply(t.Context(), declared))
	tn := &tenant{claim: declared, namespace: "team-" + declared.GetNamespace() + "-" + declared.GetName()}
	t.Cleanup(func() { tn.pause(t) })
	return tn
}

// deployer returns a client with the role that tenants' apps are applied with. The clusters are in the upper zone, where developers only read.
func deployer(t *testing.T) client.Client {
	t.Helper()
	user, err := hub.As("deployer")
	must(t, err)
	return user
}

func mergePatch(t *testing.T, text string) client.Patch {
	t.Helper()
	patch, err := yaml.YAMLToJSON([]byte(text))
	must(t, err)
	return client.RawPatch(types.MergePatchType, patch)
}

// edit merges fields into the claim's spec, which is written without its outer braces.
func (tn *tenant) edit(t *testing.T, spec string) {
	t.Helper()
	must(t, hub.Client.Patch(t.Context(), tn.claim.DeepCopy(), mergePatch(t, "spec: {"+spec+"}"), client.FieldValidation("Strict")))
}

// live returns the claim and its XR, as the cluster has them.
func (tn *tenant) live(ctx context.Context) (claim, xr *object, err error) {
	claim, err = hub.Get(ctx, tn.claim)
	if err != nil {
		return nil, nil, err
	}
	name, _, _ := unstructured.NestedString(claim.Object, "spec", "resourceRef", "name")
	xr, err = hub.Get(ctx, controlplane.Ref(v1alpha1.APIVersion, "XTenant", "", name))
	return claim, xr, err
}

// waitReady waits until the XR is Ready with the claim's spec, and the providers have caught up with it.
// A reconcile that began before an edit can still report the new generation, so after an edit, wait for its effect first.
func (tn *tenant) waitReady(t *testing.T) {
	t.Helper()
	eventually(t, tn.claim.GetName()+" is Ready", func() error {
		claim, xr, err := tn.live(t.Context())
		if err != nil {
			return err
		}
		var declared, composed v1alpha1.XTenant
		problems := []error{
			runtime.DefaultUnstructuredConverter.FromUnstructured(claim.Object, &declared),
			runtime.DefaultUnstructuredConverter.FromUnstructured(xr.Object, &composed),
			reconciled(xr),
		}
		ready := managed.ConditionOf(xr, "Ready").Status == "True" && managed.ConditionOf(xr, v1alpha1.ConditionAccepted).Status == "True"
		problems = append(problems,
			expect(reflect.DeepEqual(declared.Spec, composed.Spec), "the XR does not have the claim's spec"),
			expect(ready, "its conditions are %+v", managed.Conditions(xr)))
		for _, mr := range tn.managed() {
			problems = append(problems, reconciled(mr))
		}
		return errors.Join(problems...)
	})
}

// reconciled returns an error until an object's controller has seen its newest spec.
func reconciled(o *object) error {
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	seen := slices.ContainsFunc(conditions, func(item any) bool {
		c := item.(map[string]any)
		return c["type"] == "Synced" && c["observedGeneration"] == o.GetGeneration()
	})
	return expect(seen && o.GetDeletionTimestamp() == nil, "%s %s is being deleted, or has not been reconciled", o.GetKind(), o.GetName())
}

// managed returns the tenant's managed resources.
func (tn *tenant) managed() []*object {
	return providers.Find(func(mr *object) bool {
		labels := mr.GetLabels()
		return labels[v1alpha1.LabelTenant] == tn.claim.GetName() && labels[v1alpha1.LabelTeam] == tn.claim.GetNamespace()
	})
}

// pause stops Crossplane from reconciling the tenant, and waits until it has.
func (tn *tenant) pause(t *testing.T) {
	t.Helper()
	ctx := patient(t)
	_, xr, err := tn.live(ctx)
	must(t, err)
	must(t, hub.Client.Patch(ctx, xr, mergePatch(t, `metadata: {annotations: {crossplane.io/paused: "true"}}`)))
	eventually(t, tn.claim.GetName()+" is paused", func() error {
		live, err := hub.Get(ctx, xr)
		synced := managed.ConditionOf(live, "Synced")
		return errors.Join(err, expect(synced.Reason == "ReconcilePaused", "it has %+v", synced))
	})
}

// refused returns an error unless the API server would refuse the deployer this pod, with some text in its reason.
func refused(t *testing.T, pod *corev1.Pod, text string) error {
	t.Helper()
	err := deployer(t).Create(t.Context(), pod.DeepCopy(), client.DryRunAll)
	return expect(err != nil && strings.Contains(err.Error(), text), "pod %s got %v, want a refusal with %q", pod.Name, err, text)
}
