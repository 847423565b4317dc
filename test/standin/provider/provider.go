// Package provider runs stand-ins for provider-aws, provider-kubernetes and
// provider-helm against a real API server that serves their CRDs.
//
// A new resource costs three writes (finalizer, late initialisation, status),
// and one that has not changed costs none.
package provider

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/standin/managed"
)

const (
	// workers equals the number that Crossplane runs for one kind. Fewer would get too small a share of a busy API server.
	workers      = 100
	fieldManager = "provider"
)

// An external does one provider's work outside the hub. It changes the
// managed resource in place, and puts failures in its conditions.
type external interface {
	reconcile(ctx context.Context, mr *unstructured.Unstructured)
	finalize(ctx context.Context, mr *unstructured.Unstructured)
}

type item struct {
	resource schema.GroupVersionResource
	name     cache.ObjectName
}

// Providers reconciles every managed resource on a hub. It looks at one when it
// changes, and again every second until it is Ready and Synced.
type Providers struct {
	hub       dynamic.Interface
	informers dynamicinformer.DynamicSharedInformerFactory
	queue     workqueue.TypedRateLimitingInterface[item]
	externals map[schema.GroupVersionResource]external
	objects   *objects
	releases  *releases
	cancel    context.CancelFunc
	working   sync.WaitGroup
}

// AWS does provider-aws's work on a managed resource, in place. A *standin.Cloud is one.
type AWS interface {
	Reconcile(mr *unstructured.Unstructured)
	Finalize(mr *unstructured.Unstructured) (gone bool)
}

// Start runs the providers until Stop. ctx bounds only the start.
func Start(ctx context.Context, hub *rest.Config, cloud AWS) (*Providers, error) {
	client, err := dynamic.NewForConfig(hub)
	if err != nil {
		return nil, fmt.Errorf("cannot make a client for the hub: %w", err)
	}
	p := &Providers{
		hub:       client,
		informers: dynamicinformer.NewDynamicSharedInformerFactory(client, 0),
		queue:     workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[item](100*time.Millisecond, time.Second)),
		objects:   &objects{hub: client},
		releases:  &releases{},
	}
	p.externals = map[schema.GroupVersionResource]external{objectResource: p.objects, releaseResource: p.releases}
	for _, kind := range standin.Kinds() {
		p.externals[kind.Resource()] = aws{cloud: cloud}
	}
	for resource := range p.externals {
		if err := p.watch(resource); err != nil {
			return nil, err
		}
	}
	return p, p.run(ctx)
}

func (p *Providers) watch(resource schema.GroupVersionResource) error {
	enqueue := func(o any) { p.queue.Add(item{resource: resource, name: cache.MetaObjectToName(o.(metav1.Object))}) }
	_, err := p.informers.ForResource(resource).Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: enqueue,
		UpdateFunc: func(before, after any) {
			was, is := before.(metav1.Object), after.(metav1.Object)
			if was.GetGeneration() != is.GetGeneration() || !equality.Semantic.DeepEqual(was.GetAnnotations(), is.GetAnnotations()) {
				enqueue(after)
			}
		},
	})
	if err != nil {
		return fmt.Errorf("cannot watch %s: %w", resource, err)
	}
	return nil
}

func (p *Providers) run(start context.Context) error {
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(context.WithoutCancel(start))
	p.informers.Start(ctx.Done())
	for resource, synced := range p.informers.WaitForCacheSync(start.Done()) {
		if !synced {
			p.Stop()
			return fmt.Errorf("cannot list %s: %w", resource, start.Err())
		}
	}
	for range workers {
		p.working.Go(func() {
			for p.next(ctx) {
				continue
			}
		})
	}
	return nil
}

// Stop ends the providers.
func (p *Providers) Stop() {
	p.cancel()
	p.queue.ShutDown()
	p.working.Wait()
	p.informers.Shutdown()
}

// Find returns the managed resources for which selects is true, from the providers' cache. Do not change them.
func (p *Providers) Find(selects func(*unstructured.Unstructured) bool) []*unstructured.Unstructured {
	var found []*unstructured.Unstructured
	p.each(func(_ item, mr *unstructured.Unstructured) {
		if selects(mr) {
			found = append(found, mr)
		}
	})
	return found
}

// Poll reconciles the managed resources for which selects is true. It stands for
// the check for drift that a real provider makes every ten minutes.
func (p *Providers) Poll(selects func(*unstructured.Unstructured) bool) {
	p.each(func(it item, mr *unstructured.Unstructured) {
		if selects(mr) {
			p.queue.Add(it)
		}
	})
}

func (p *Providers) each(visit func(item, *unstructured.Unstructured)) {
	for resource := range p.externals {
		for _, o := range p.informers.ForResource(resource).Informer().GetStore().List() {
			mr := o.(*unstructured.Unstructured)
			visit(item{resource: resource, name: cache.MetaObjectToName(mr)}, mr)
		}
	}
}

func (p *Providers) next(ctx context.Context) bool {
	it, stopped := p.queue.Get()
	if stopped {
		return false
	}
	defer p.queue.Done(it)
	err := p.reconcile(ctx, it)
	if err == nil || apierrors.IsNotFound(err) {
		p.queue.Forget(it)
		return true
	}
	if !errors.Is(err, errUnsettled) && !apierrors.IsConflict(err) && ctx.Err() == nil {
		log.Printf("stand-in provider: %s %s: %v", it.resource.GroupResource(), it.name, err)
	}
	p.queue.AddRateLimited(it)
	return true
}

var errUnsettled = errors.New("the resource is not yet Ready and Synced")

func (p *Providers) reconcile(ctx context.Context, it item) error {
	cached, err := p.informers.ForResource(it.resource).Lister().ByNamespace(it.name.Namespace).Get(it.name.Name)
	if err != nil {
		return err
	}
	stored := cached.(*unstructured.Unstructured).DeepCopy()
	api := p.hub.Resource(it.resource).Namespace(it.name.Namespace)
	if stored.GetDeletionTimestamp() != nil {
		return finalize(ctx, api, p.externals[it.resource], stored.GetName())
	}
	// The finalizer is stored first, so that the resource cannot be deleted between creating something and recording it.
	if managed.AddFinalizer(stored) {
		if stored, err = api.Update(ctx, stored, metav1.UpdateOptions{FieldManager: fieldManager}); err != nil {
			return err
		}
	}
	mr := stored.DeepCopy()
	p.externals[it.resource].reconcile(ctx, mr)
	if err := save(ctx, api, stored, mr); err != nil {
		return err
	}
	if managed.ConditionOf(mr, "Ready") != managed.Available || managed.ConditionOf(mr, "Synced") != managed.Synced {
		return errUnsettled
	}
	return nil
}

// finalize handles a resource that is being deleted. It reads from the API server and not from the cache,
// so that it deletes nothing on behalf of a resource that is already gone.
func finalize(ctx context.Context, api dynamic.ResourceInterface, provider external, name string) error {
	stored, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil || stored.GetDeletionTimestamp() == nil {
		return err
	}
	mr := stored.DeepCopy()
	provider.finalize(ctx, mr)
	if err := save(ctx, api, stored, mr); err != nil {
		return err
	}
	return errUnsettled
}

// save writes what differs from the stored resource: the object, its status, both or neither.
func save(ctx context.Context, api dynamic.ResourceInterface, stored, mr *unstructured.Unstructured) error {
	options := metav1.UpdateOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict}
	differs := func(field string) bool { return !equality.Semantic.DeepEqual(stored.Object[field], mr.Object[field]) }
	if differs("metadata") || differs("spec") {
		updated, err := api.Update(ctx, mr, options)
		if err != nil {
			return err
		}
		mr.SetResourceVersion(updated.GetResourceVersion())
		mr.SetGeneration(updated.GetGeneration())
		mr.SetManagedFields(updated.GetManagedFields())
		managed.SetConditions(mr, managed.Conditions(mr)...)
	}
	if !differs("status") {
		return nil
	}
	_, err := api.UpdateStatus(ctx, mr, options)
	return err
}

type aws struct{ cloud AWS }

func (a aws) reconcile(_ context.Context, mr *unstructured.Unstructured) { a.cloud.Reconcile(mr) }
func (a aws) finalize(_ context.Context, mr *unstructured.Unstructured)  { a.cloud.Finalize(mr) }
