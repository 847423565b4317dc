package controlplane

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/standin/managed"
)

// Apply applies objects in order, server-side, as the administrator. Admission policies among them are in force when it returns.
func (c *Cluster) Apply(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, o := range objects {
		err := c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(o.DeepCopy()), client.FieldOwner("test"), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("cannot apply %s %s: %w", o.GetKind(), o.GetName(), err)
		}
	}
	if slices.ContainsFunc(objects, isAdmissionPolicy) {
		return c.AwaitPolicies(ctx)
	}
	return nil
}

// Get returns an object as the API server has it now.
func (c *Cluster) Get(ctx context.Context, o *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live := Ref(o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName())
	return live, c.Client.Get(ctx, client.ObjectKeyFromObject(o), live)
}

// List returns the objects of one kind.
func (c *Cluster) List(ctx context.Context, apiVersion, kind string, options ...client.ListOption) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(apiVersion)
	list.SetKind(kind + "List")
	err := c.Client.List(ctx, list, options...)
	return list.Items, err
}

// WaitFor waits until each of an object's named conditions is True.
func (c *Cluster) WaitFor(ctx context.Context, o *unstructured.Unstructured, conditions ...string) error {
	return Poll(ctx, func() error {
		live, err := c.Get(ctx, o)
		if err != nil {
			return err
		}
		for _, name := range conditions {
			if got := managed.ConditionOf(live, name); got.Status != "True" {
				return fmt.Errorf("%s %s is not %s: %s %s", o.GetKind(), o.GetName(), name, got.Reason, got.Message)
			}
		}
		return nil
	})
}

// Ref returns an object that has only its identity.
func Ref(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetAPIVersion(apiVersion)
	o.SetKind(kind)
	o.SetNamespace(namespace)
	o.SetName(name)
	return o
}
