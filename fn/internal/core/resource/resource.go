// Package resource holds the result of the compose stage: an object with its stable key, what it waits for, and how it shows that it is ready.
package resource

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/fn/internal/core/observed"
)

// A Resource is one composed resource.
type Resource struct {
	// Key identifies the resource within its composite. It must never change, because Crossplane deletes a resource whose key changes.
	Key    string
	Object any
	// Readiness is how the object shows that it is ready. WhenSynced also marks a managed resource, which stays
	// on Crossplane's cluster. Every other object is delivered to the tenant's cluster.
	Readiness Readiness
	// ReadReport works out the state of an object that is WhenReported. It also says whether the object has reported at all.
	ReadReport func(object *observed.Resource) (health Health, reported bool)
	// Needs are the keys that must be ready before it is created.
	Needs []string
	// HeldFor describes anything else that it must wait for before it is created.
	HeldFor string
	// Unclaimed means that the object may belong to someone else, so it must not be changed or deleted yet.
	Unclaimed bool
	// OnHub means that the object stays on Crossplane's cluster, wherever the tenant is.
	OnHub bool
	// Lasting means that the object stays on a remote cluster when it is no longer composed.
	Lasting bool
	// MayBeAbsent means that the resource is only looked up, and that "not found" is a normal result and not a failure.
	MayBeAbsent bool
	// Optional means that its owner can be Ready without it, so it always counts as ready.
	Optional bool
	// OnDuplicate is the remedy when AWS says that it already exists.
	OnDuplicate string
	// OnNotFound is the remedy when it is looked up and AWS has none.
	OnNotFound string
	// KnownByID means that AWS knows the resource only by an ID of its own choosing, which the owner should remember.
	KnownByID bool
	// Blocked says why Leasehold will not manage the resource until a person acts. It is reported as the resource's failure.
	Blocked string
	// Lacks names a value that AWS has yet to report, and without which the resource is of no use.
	Lacks string
	// Mending means that the object already corrects the failure that is observed, which is therefore only a wait.
	Mending bool
	// Remedy says what a person can do about the failure that is observed.
	Remedy string
}

// After returns a copy of the resource that also waits for the resources with these keys.
func (r Resource) After(keys ...string) Resource {
	r.Needs = append(r.Needs[:len(r.Needs):len(r.Needs)], keys...)
	return r
}

// Await returns a copy of the resource that is held back while a value is empty. The description says what the value is.
func (r Resource) Await(value, description string) Resource {
	if value == "" && r.HeldFor == "" {
		r.HeldFor = description
	}
	return r
}

// Annotate sets an annotation on the resource's object, unless the value is empty.
func (r *Resource) Annotate(key, value string) {
	if value != "" {
		metav1.SetMetaDataAnnotation(r.Object.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta), key, value)
	}
}

// Readiness is how a resource shows that it is ready.
type Readiness int

// The ways to be ready.
const (
	// WhenPresent is ready as soon as it exists. It suits an object that has no useful status.
	WhenPresent Readiness = iota
	// WhenActive is for a namespace, which is ready when its phase is Active.
	WhenActive
	// WhenSynced is for a managed resource, which is ready when it is both Ready and Synced.
	WhenSynced
	// WhenReconciled is for a Flux object, which is ready once Flux has reconciled its spec without an error.
	WhenReconciled
	// WhenDeployed is for an Argo CD Application, which is ready once it has synced, unless it has an error or is Degraded.
	WhenDeployed
	// UnlessSealed is for a SealedSecret, which is ready unless its controller says that it cannot unseal it.
	UnlessSealed
	// WhenReported is for the login Job, which is ready when the resource's ReadReport says so.
	WhenReported
	// WhenGenerated is for an Argo CD ApplicationSet, which is ready once it has made its Applications, however those fare.
	WhenGenerated
	// WhenOperated is for an object of Flux Operator, which is ready once the operator has reconciled its spec without an error.
	WhenOperated
)

// Custom is an object of a kind whose Go types we do not import.
type Custom[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            Spec              `json:"spec"`
}

// GetObjectMeta implements metav1.ObjectMetaAccessor, as Kubernetes' own types do.
func (c *Custom[Spec]) GetObjectMeta() metav1.Object { return &c.Metadata }

// Type returns the TypeMeta of a kind.
func Type(apiVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}
