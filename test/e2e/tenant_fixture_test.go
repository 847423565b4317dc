//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
	"leasehold.dev/leasehold/test/standin/managed"
)

// Crossplane puts these labels and this annotation on composed resources.
const (
	claimNameLabel      = "crossplane.io/claim-name"
	claimNamespaceLabel = "crossplane.io/claim-namespace"
	keyAnnotation       = "crossplane.io/composition-resource-name"
)

// A tenant is a claim that a test has created.
type tenant struct {
	t     *testing.T
	team  *team
	claim *object
	// namespace is the one that the tenant gets.
	namespace string
}

// draft returns a claim, without creating it.
func (tm *team) draft(name, spec string) *object {
	tm.t.Helper()
	claim := tm.declare("Tenant", name, "team: $TEAM, "+spec)
	claim.SetNamespace(tm.name)
	return claim
}

// claim creates a Tenant, and does not wait for it.
func (tm *team) claim(name, spec string) *tenant {
	tm.t.Helper()
	tn := &tenant{t: tm.t, team: tm, claim: tm.draft(name, spec), namespace: "team-" + tm.name + "-" + name}
	must(tm.t, hub.Client.Create(tm.t.Context(), tn.claim.DeepCopy(), client.FieldValidation("Strict")))
	tm.t.Cleanup(tn.retire)
	return tn
}

// retire logs the tenant's conditions if its test failed, and pauses it.
func (tn *tenant) retire() {
	ctx := context.WithoutCancel(tn.t.Context())
	claim, err := hub.Get(ctx, tn.claim)
	if err != nil || text(claim, "spec.resourceRef.name") == "" {
		return
	}
	xr := record("XTenant", text(claim, "spec.resourceRef.name"))
	if tn.t.Failed() {
		tn.t.Logf("tenant %s/%s:\n%s", tn.team.name, tn.claim.GetName(), describe(ctx, xr))
	}
	pause(tn.t, xr)
}

// describe lists an XR's conditions, and those of its composed resources that are not True.
func describe(ctx context.Context, ref *object) string {
	xr, err := hub.Get(ctx, ref)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, c := range managed.Conditions(xr) {
		lines = append(lines, fmt.Sprintf("%+v", c))
	}
	for _, ref := range resourceRefs(xr) {
		o, err := hub.Get(ctx, ref)
		if err != nil {
			lines = append(lines, err.Error())
		}
		for _, c := range managed.Conditions(o) {
			if c.Status != "True" {
				lines = append(lines, fmt.Sprintf("%s: %+v", o.GetAnnotations()[keyAnnotation], c))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func resourceRefs(xr *object) []*object {
	legacy, _, _ := unstructured.NestedSlice(xr.Object, "spec", "resourceRefs")
	modern, _, _ := unstructured.NestedSlice(xr.Object, "spec", "crossplane", "resourceRefs")
	var refs []*object
	for _, item := range append(legacy, modern...) {
		ref := &object{Object: item.(map[string]any)}
		refs = append(refs, controlplane.Ref(ref.GetAPIVersion(), ref.GetKind(), text(ref, "namespace"), text(ref, "name")))
	}
	return refs
}

func (tn *tenant) edit(spec string) {
	tn.t.Helper()
	tn.team.patch(tn.claim, spec)
}

func (tn *tenant) live() *object {
	tn.t.Helper()
	return get(tn.t, hub.Cluster, tn.claim)
}

func (tn *tenant) xr() *object {
	tn.t.Helper()
	return get(tn.t, hub.Cluster, record("XTenant", text(tn.live(), "spec.resourceRef.name")))
}

// status returns the claim's status, which is what a team sees.
func (tn *tenant) status() v1alpha1.TenantStatus {
	tn.t.Helper()
	var status v1alpha1.TenantStatus
	must(tn.t, runtime.DefaultUnstructuredConverter.FromUnstructured(managed.Status(tn.live()), &status))
	return status
}

// store returns a store's status. It fails the test if the claim does not list the store.
func (tn *tenant) store(name string) v1alpha1.DatastoreStatus {
	tn.t.Helper()
	store, err := tn.findStore(name)
	must(tn.t, err)
	return store
}

func (tn *tenant) findStore(name string) (v1alpha1.DatastoreStatus, error) {
	tn.t.Helper()
	stores := tn.status().Datastores
	i := slices.IndexFunc(stores, func(s v1alpha1.DatastoreStatus) bool { return s.Name == name })
	if i < 0 {
		return v1alpha1.DatastoreStatus{}, fmt.Errorf("the claim lists no store %s among %+v", name, stores)
	}
	return stores[i], nil
}

// waitFor waits until the claim and its XR agree, and both have a condition. A reconcile that
// began before an edit can still report the new generation, so after an edit, wait for its effect first.
func (tn *tenant) waitFor(conditionType, status string, mentions ...string) {
	tn.t.Helper()
	eventually(tn.t, tn.claim.GetName()+" has "+conditionType+"="+status, func() error {
		claim := tn.live()
		if err := hasCondition(claim, conditionType, status, mentions...); err != nil {
			return err
		}
		xr := tn.xr()
		return errors.Join(caughtUp(claim, xr), hasCondition(xr, conditionType, status, mentions...))
	})
}

// caughtUp returns an error until the XR has the claim's spec, has been reconciled, and has passed its status back.
func caughtUp(claim, xr *object) error {
	var declared, composed v1alpha1.XTenant
	if err := errors.Join(
		runtime.DefaultUnstructuredConverter.FromUnstructured(claim.Object, &declared),
		runtime.DefaultUnstructuredConverter.FromUnstructured(xr.Object, &composed),
	); err != nil {
		return err
	}
	return errors.Join(
		expect(reflect.DeepEqual(declared.Spec, composed.Spec), "the XR does not have the claim's spec"),
		reconciled(xr),
		expect(reflect.DeepEqual(declared.Status, composed.Status), "the claim does not have the XR's status"),
	)
}

// reconciled returns an error until an object's controller has seen its newest spec.
func reconciled(o *object) error {
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	return expect(o.GetDeletionTimestamp() == nil && slices.ContainsFunc(conditions, func(item any) bool {
		c := item.(map[string]any)
		return c["type"] == "Synced" && c["observedGeneration"] == o.GetGeneration()
	}), "%s %s is being deleted, or its generation %d is not in %v", o.GetKind(), o.GetName(), o.GetGeneration(), conditions)
}

// waitReady waits until the tenant is Ready, and the providers have finished the updates and deletions that Crossplane began.
func (tn *tenant) waitReady() *tenant {
	tn.t.Helper()
	tn.waitFor(v1alpha1.ConditionAccepted, "True")
	tn.waitFor("Ready", "True")
	eventually(tn.t, "the providers have caught up", func() error {
		var behind []error
		for _, mr := range providers.Find(func(mr *object) bool { return tn.owns(mr.GetLabels()) }) {
			behind = append(behind, reconciled(mr))
		}
		return errors.Join(behind...)
	})
	return tn
}

func (tn *tenant) waitForStore(name string, phase v1alpha1.Phase) v1alpha1.DatastoreStatus {
	tn.t.Helper()
	var store v1alpha1.DatastoreStatus
	eventually(tn.t, name+" is "+string(phase), func() (err error) {
		store, err = tn.findStore(name)
		return errors.Join(err, expect(store.Phase == phase, "it is %+v", store))
	})
	return store
}

func (tn *tenant) notReady() error {
	tn.t.Helper()
	return expect(managed.ConditionOf(tn.live(), managed.Available.Type).Status != "True", "%s is Ready", tn.claim.GetName())
}

// composed returns the composed resources by key. Crossplane lists a resource in the XR before it creates it,
// so this waits until all that are listed exist.
func (tn *tenant) composed() map[string]*object {
	tn.t.Helper()
	all := map[string]*object{}
	eventually(tn.t, "every resource that the XR lists exists", func() error {
		clear(all)
		for _, ref := range resourceRefs(tn.xr()) {
			o, err := hub.Get(tn.t.Context(), ref)
			if err != nil {
				return err
			}
			all[o.GetAnnotations()[keyAnnotation]] = o
		}
		return nil
	})
	return all
}

// claimOf returns the team and the tenant whose claim composed a managed resource. Crossplane removes its labels
// before it deletes a resource that is no longer composed, so then Leasehold's labels are read.
func claimOf(labels map[string]string) (team, name string) {
	if labels[claimNameLabel] == "" && labels[v1alpha1.LabelTenant] != "" {
		return labels[v1alpha1.LabelTeam], labels[v1alpha1.LabelTenant]
	}
	return labels[claimNamespaceLabel], labels[claimNameLabel]
}

func (tn *tenant) owns(labels map[string]string) bool {
	team, name := claimOf(labels)
	return team == tn.team.name && name == tn.claim.GetName()
}

// poll makes the providers check the tenant's resources for drift.
func (tn *tenant) poll() {
	providers.Poll(func(mr *object) bool { return tn.owns(mr.GetLabels()) })
}

// delete deletes the claim, and waits until its namespace and managed resources have gone too.
func (tn *tenant) delete() {
	t := tn.t
	t.Helper()
	xr := tn.xr()
	eventually(t, "the tenant may be deleted", func() error { return hub.Client.Delete(t.Context(), tn.claim.DeepCopy()) })
	for _, o := range append(resourceRefs(xr), xr, tn.claim) {
		eventually(t, "the tenant has gone", func() error { return absent(t, hub.Cluster, o) })
	}
}

// A snapshot records which objects a tenant has on the hub, and which resources in AWS.
type snapshot struct {
	composed map[string]*object
	ledger   ledger
}

func (tn *tenant) snapshot() snapshot {
	tn.t.Helper()
	return snapshot{composed: tn.composed(), ledger: tn.ledger()}
}

// kept returns an error if anything in the snapshot was deleted or replaced. More may have been added.
func (tn *tenant) kept(before snapshot) error {
	tn.t.Helper()
	want, got := map[string]types.UID{}, map[string]types.UID{}
	for key, o := range before.composed {
		want[key] = o.GetUID()
		if live, err := hub.Get(tn.t.Context(), o); err == nil && live.GetDeletionTimestamp() == nil {
			got[key] = live.GetUID()
		}
	}
	diff := cmp.Diff(want, got)
	return errors.Join(expect(diff == "", "UIDs -before +after:\n%s", diff), before.ledger.intact())
}
