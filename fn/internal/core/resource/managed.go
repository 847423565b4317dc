package resource

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
)

// These are the sets of management policies that Leasehold uses. The providers accept only some combinations.
var (
	// Retain allows everything but Delete. It needs LateInitialize, without which the provider never saves an ID that AWS assigns.
	Retain     = []string{"Observe", "Create", "Update", "LateInitialize"}
	Everything = []string{"*"}
	LookUp     = []string{"Observe"}
	CreateOnly = []string{"Observe", "Create"}
	// FirstLook creates what is absent, and leaves what exists as it is.
	FirstLook = []string{"Observe", "Create", "LateInitialize"}
)

// ExternalNameAnnotation holds the name by which a provider identifies a managed resource.
const ExternalNameAnnotation = "crossplane.io/external-name"

// WithoutLateInitialize returns management policies under which the provider copies nothing from AWS into the spec.
// They suit only a resource whose external name is known before it is created.
func WithoutLateInitialize(policies []string) []string {
	if slices.Equal(policies, Everything) {
		return []string{"Observe", "Create", "Update", "Delete"}
	}
	return slices.DeleteFunc(slices.Clone(policies), func(policy string) bool { return policy == "LateInitialize" })
}

// Managed is a namespaced managed resource of any provider.
type Managed = Custom[ManagedSpec]

// ManagedSpec is a managed resource's spec.
type ManagedSpec struct {
	ManagementPolicies []string       `json:"managementPolicies"`
	ProviderConfigRef  ProviderConfig `json:"providerConfigRef"`
	ForProvider        any            `json:"forProvider"`
	InitProvider       any            `json:"initProvider,omitempty"`
	// Readiness is set only on provider-kubernetes' Object.
	Readiness any `json:"readiness,omitempty"`
	// Watch is set only on provider-kubernetes' Object. It has an effect if the provider runs with --enable-watches.
	Watch bool `json:"watch,omitempty"`
	// RollbackLimit is set only on provider-helm's Release.
	RollbackLimit int32 `json:"rollbackLimit,omitempty"`
}

// Spec returns the spec of a resource that a Factory made.
func (r *Resource) Spec() *ManagedSpec { return &r.Object.(*Managed).Spec }

// ProviderConfig refers to a credential.
type ProviderConfig struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Management is which credential manages a resource, and what it may do.
type Management struct {
	Credential string
	Policies   []string
}

// Retained returns the management of an external resource that stays when its managed resource is deleted.
func Retained(credential string) Management {
	return Management{Credential: credential, Policies: Retain}
}

// Disposable returns the management of an external resource that is deleted with its managed resource.
func Disposable(credential string) Management {
	return Management{Credential: credential, Policies: Everything}
}

// LookedUp returns the management of an external resource that is only read.
func LookedUp(credential string) Management {
	return Management{Credential: credential, Policies: LookUp}
}

// A Factory makes one owner's managed resources.
type Factory struct {
	// Namespace is where the managed resources go. It is never a tenant's own, because deleting a namespace that holds managed resources hangs.
	Namespace string
	Owner     naming.Owner
	// Labels are the managed resources' Kubernetes labels.
	Labels map[string]string
	// Tags are the AWS tags of everything that takes them: the labels, and the tags that the records declare.
	Tags     aws.Tags
	Observed observed.State
	// IDs holds the remembered or adopted IDs of the resources that AWS knows only by ID, by key.
	IDs map[string]string
}

// AWS makes a provider-aws resource. With an empty externalName, the provider chooses the name.
func (f *Factory) AWS(key string, how Management, externalName string, parameters aws.Parameters) Resource {
	return f.Managed(key, TypeOf(parameters), how, externalName, ManagedSpec{ForProvider: parameters})
}

// KnownByID makes a disposable provider-aws resource that AWS knows only by an ID of its own choosing. Without that
// ID, a second hub would try to create the resource again.
func (f *Factory) KnownByID(key, credential string, parameters aws.Parameters) Resource {
	id, seen := f.IDs[key], f.Observed.Get(key)
	// An observed ID gives way only if it has led nowhere, so that a wrong adoption can be corrected.
	if seen.ExternalName() != "" && (seen.Exists() || seen.Failure() == "") {
		id = seen.ExternalName()
	}
	r := f.AWS(key, Disposable(credential), id, parameters)
	r.KnownByID = true
	r.OnDuplicate = "if a hub that is gone for good left it, delete it in AWS; it holds no data, and is made again"
	return r
}

// TypeOf returns the API version and kind of a provider-aws resource.
func TypeOf(parameters aws.Parameters) metav1.TypeMeta {
	kind := parameters.Kind()
	return Type(kind.APIVersion(), kind.Name)
}

// Managed makes a managed resource of any provider.
func (f *Factory) Managed(key string, kind metav1.TypeMeta, how Management, externalName string, spec ManagedSpec) Resource {
	spec.ManagementPolicies = how.Policies
	spec.ProviderConfigRef = ProviderConfig{Kind: "ClusterProviderConfig", Name: how.Credential}
	object := &Managed{
		TypeMeta: kind,
		Metadata: metav1.ObjectMeta{Name: f.Owner.ObjectName(key), Namespace: f.Namespace, Labels: f.Labels},
		Spec:     spec,
	}
	if externalName != "" {
		object.Metadata.Annotations = map[string]string{ExternalNameAnnotation: externalName}
	}
	return Resource{Key: key, Object: object, Readiness: WhenSynced}
}
