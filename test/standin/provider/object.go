package provider

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/standin/managed"
)

var objectResource = schema.GroupVersionResource{Group: "kubernetes.m.crossplane.io", Version: "v1alpha1", Resource: "objects"}

// objects stands in for provider-kubernetes.
type objects struct {
	hub dynamic.Interface
	// clusters holds a client.Client for each ProviderConfig name, and for each EKS endpoint.
	clusters sync.Map
}

// A delivery is an Object's manifest, together with the object of that name on its cluster.
type delivery struct {
	cluster  client.Client
	manifest *unstructured.Unstructured
	// live is nil if the cluster has nothing.
	live *unstructured.Unstructured
}

func (o *objects) reconcile(ctx context.Context, mr *unstructured.Unstructured) {
	if err := o.deliver(ctx, mr); err != nil {
		managed.SetConditions(mr, managed.Failed(err))
	}
}

func (o *objects) deliver(ctx context.Context, mr *unstructured.Unstructured) error {
	policies, err := managed.PoliciesOf(mr)
	if err != nil {
		return err
	}
	if policies.Paused() {
		managed.SetConditions(mr, managed.Paused)
		return nil
	}
	d, err := o.observe(ctx, mr)
	if err != nil {
		return err
	}
	switch {
	case d.live == nil && !policies.Allow("Create"):
		return fmt.Errorf("observe failed: %w", managed.ErrNotFound)
	case d.live == nil:
		if err := d.apply(ctx, mr); err != nil {
			managed.SetConditions(mr, managed.Creating)
			return fmt.Errorf("create failed: %w", err)
		}
	case policies.Allow("Update"):
		if err := d.apply(ctx, mr); err != nil {
			return fmt.Errorf("update failed: %w", err)
		}
	}
	managed.Status(mr)["atProvider"] = map[string]any{"manifest": d.live.Object}
	upToDate := !policies.Allow("Create") || policies.Allow("Update") || contains(d.live.Object, d.manifest.Object)
	managed.SetConditions(mr, managed.Synced, readiness(mr, d.live, upToDate))
	return nil
}

func (o *objects) finalize(ctx context.Context, mr *unstructured.Unstructured) {
	gone, err := o.withdraw(ctx, mr)
	switch {
	case err != nil:
		managed.SetConditions(mr, managed.Deleting, managed.Failed(err))
	case gone:
		managed.RemoveFinalizer(mr)
	default:
		managed.SetConditions(mr, managed.Deleting, managed.Synced)
	}
}

func (o *objects) withdraw(ctx context.Context, mr *unstructured.Unstructured) (gone bool, err error) {
	policies, err := managed.PoliciesOf(mr)
	if err != nil || !policies.Allow("Delete") {
		return err == nil && !policies.Paused(), err
	}
	d, err := o.observe(ctx, mr)
	if err != nil || d.live == nil {
		return err == nil, err
	}
	if err := client.IgnoreNotFound(d.cluster.Delete(ctx, d.live)); err != nil {
		return false, fmt.Errorf("delete failed: %w", err)
	}
	return false, nil
}

func (o *objects) observe(ctx context.Context, mr *unstructured.Unstructured) (*delivery, error) {
	name, _, _ := unstructured.NestedString(mr.Object, "spec", "providerConfigRef", "name")
	cluster, err := o.connect(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("connect failed: %w", err)
	}
	manifest, found, err := unstructured.NestedMap(mr.Object, "spec", "forProvider", "manifest")
	if !found {
		return nil, errors.Join(errors.New("cannot read spec.forProvider.manifest"), err)
	}
	d := &delivery{cluster: cluster, manifest: &unstructured.Unstructured{Object: manifest}, live: &unstructured.Unstructured{}}
	d.live.SetGroupVersionKind(d.manifest.GroupVersionKind())
	switch err := d.cluster.Get(ctx, client.ObjectKeyFromObject(d.manifest), d.live); {
	case apierrors.IsNotFound(err):
		d.live = nil
	case err != nil:
		return nil, fmt.Errorf("observe failed: cannot get object: %w", err)
	}
	return d, nil
}

func (d *delivery) apply(ctx context.Context, mr *unstructured.Unstructured) error {
	d.live = d.manifest.DeepCopy()
	return d.cluster.Apply(ctx, client.ApplyConfigurationFromUnstructured(d.live),
		client.FieldOwner("provider-kubernetes/"+mr.GetName()), client.ForceOwnership)
}
