// Package observed reads what Crossplane saw of a composite and of the resources that it composed.
package observed

import (
	"cmp"
	"slices"
	"strings"
)

// State holds the observed resources by key.
type State map[string]*Resource

var absent = &Resource{}

// Get returns the resource under a key. It returns an empty resource, never nil, if none was observed.
func (s State) Get(key string) *Resource {
	if r, ok := s[key]; ok {
		return r
	}
	return absent
}

// Has reports whether a key was observed.
func (s State) Has(key string) bool {
	_, ok := s[key]
	return ok
}

// Live reports whether a key was observed, and its resource is not being deleted.
func (s State) Live(key string) bool { return s.Has(key) && s[key].Metadata.DeletionTimestamp == "" }

// Any reports whether a resource whose key starts with a prefix meets a test.
func (s State) Any(prefix string, test func(*Resource) bool) bool {
	for key, seen := range s {
		if strings.HasPrefix(key, prefix) && test(seen) {
			return true
		}
	}
	return false
}

// ExternalName returns the external name observed under a key, or the computed one if there is none.
// The observed name wins because a new one would create a second resource and abandon the first.
func (s State) ExternalName(key, computed string) string {
	return cmp.Or(s.Get(key).ExternalName(), computed)
}

// A Resource is one observed object.
type Resource struct {
	Common

	// Remote is set if the resource only carries an object to a remote cluster.
	Remote *Remote
	// LastFailure is the failure that the composite last reported for the resource, if there was one.
	LastFailure string

	decode Decoder
	// namespace is what AsNamespace returned.
	namespace *Namespace
}

// Common holds the fields that are read for every kind of object. As reads any others.
type Common struct {
	Kind     string   `json:"kind"`
	Metadata Metadata `json:"metadata"`
	Spec     struct {
		ManagementPolicies []string `json:"managementPolicies"`
	} `json:"spec"`
	Status struct {
		Conditions []Condition `json:"conditions"`
		AtProvider struct {
			ID  string `json:"id"`
			ARN string `json:"arn"`
			// Status is AWS's own word for the state of a cache, node group or EKS cluster.
			Status string `json:"status"`
			// State and ReleaseDescription are the only places where a Helm release reports that it has failed.
			State              string `json:"state"`
			ReleaseDescription string `json:"releaseDescription"`
		} `json:"atProvider"`
	} `json:"status"`
}

// A Decoder fills a struct from the part of an object at a path. An empty path means the whole object.
type Decoder func(target any, path ...string)

// Read returns the resource that a Decoder reads.
func Read(decode Decoder) *Resource {
	r := &Resource{decode: decode}
	decode(&r.Common)
	return r
}

// Within returns the object that the resource holds at a path. It is empty if there is none.
func (r *Resource) Within(outer ...string) *Resource {
	if r.decode == nil {
		return absent
	}
	return Read(func(target any, path ...string) { r.decode(target, slices.Concat(outer, path)...) })
}

// OnCluster returns the object as its cluster has it: the resource itself, or the one that it carries to a remote cluster.
func (r *Resource) OnCluster() *Resource {
	if r.Remote != nil {
		return r.Remote.Actual
	}
	return r
}

// A Remote is an object on a remote cluster, as the resource that carries it shows it.
type Remote struct {
	// Asked is the object as the hub asked for it.
	Asked *Resource
	// Actual is the object as the remote cluster has it. It is empty until the provider has read it.
	Actual *Resource
}

// Metadata holds the fields that are read from any object's metadata.
type Metadata struct {
	Name              string `json:"name"`
	Generation        int64  `json:"generation"`
	CreationTimestamp string `json:"creationTimestamp"`
	DeletionTimestamp string `json:"deletionTimestamp"`
	Annotations       struct {
		ExternalName        string `json:"crossplane.io/external-name"`
		Fingerprint         string `json:"leasehold.dev/fingerprint"`
		Adoption            string `json:"leasehold.dev/adoption"`
		ObserveOnly         string `json:"leasehold.dev/observe-only"`
		LoginsReport        string `json:"leasehold.dev/logins-report"`
		OwnKeys             string `json:"leasehold.dev/own-keys"`
		FirstClusterVersion string `json:"leasehold.dev/first-cluster-version"`
		NewRules            string `json:"leasehold.dev/new-rules"`
		Armed               string `json:"leasehold.dev/armed"`
	} `json:"annotations"`
}

// A Condition is a status condition.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// ObservedGeneration is the generation of the spec that the condition describes.
	ObservedGeneration int64 `json:"observedGeneration"`
}

// As reads the part of an object at a path into T. An empty path means the whole object.
func As[T any](r *Resource, path ...string) T {
	var part T
	if r.decode != nil {
		r.decode(&part, path...)
	}
	return part
}

// AtProvider reads what a provider reports of the thing behind a managed resource.
func AtProvider[T any](r *Resource) T { return As[T](r, "status", "atProvider") }

// ForProvider reads what a managed resource asks for, late-initialised fields included.
func ForProvider[T any](r *Resource) T { return As[T](r, "spec", "forProvider") }

// InitProvider reads the settings that a managed resource asks for only at creation.
func InitProvider[T any](r *Resource) T { return As[T](r, "spec", "initProvider") }

// FromFile reports whether no API server has stored the object, as is so for the inputs of `crossplane render`.
func (r *Resource) FromFile() bool { return r.Metadata.CreationTimestamp == "" }

// ExternalName returns the name by which the provider identifies the resource. It is empty if there is none yet.
func (r *Resource) ExternalName() string { return r.Metadata.Annotations.ExternalName }

// Fingerprint returns the digest of the part of a declaration that the object was composed from. It is empty if the object has none.
func (r *Resource) Fingerprint() string {
	if r.Remote != nil {
		return r.Remote.Asked.Fingerprint()
	}
	return r.Metadata.Annotations.Fingerprint
}

// AssignedID returns the ID that AWS gave the resource. It is empty if there is none yet.
func (r *Resource) AssignedID() string {
	if name := r.ExternalName(); name != "" {
		return name
	}
	return r.Status.AtProvider.ID
}

// Exists reports whether the provider has found the external resource.
func (r *Resource) Exists() bool {
	return r.Is("Ready") || r.Status.AtProvider.ID != "" || r.Status.AtProvider.ARN != ""
}

// May reports whether the management policies include an action, such as Delete.
func (r *Resource) May(action string) bool {
	return slices.Contains(r.Spec.ManagementPolicies, action) || slices.Contains(r.Spec.ManagementPolicies, "*")
}

// OnlyLookedUp reports whether the management policies forbid the provider to create the resource.
func (r *Resource) OnlyLookedUp() bool { return len(r.Spec.ManagementPolicies) > 0 && !r.May("Create") }

// Condition returns the condition of a type, or an empty one.
func (r *Resource) Condition(conditionType string) Condition {
	return Find(r.Status.Conditions, conditionType)
}

// Find returns the condition of a type, or an empty one.
func Find(conditions []Condition, conditionType string) Condition {
	for _, c := range conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return Condition{}
}

// Is reports whether a condition is True.
func (r *Resource) Is(conditionType string) bool { return r.Condition(conditionType).Status == "True" }

// Failure returns the error that the provider reports, if there is one. It ignores the Ready
// condition, which can stay True while an update is refused.
func (r *Resource) Failure() string {
	// A provider that cannot look at a resource never clears the error of its last operation, which is then the older one.
	if c := r.Condition("Synced"); c.Status == "False" && (strings.HasPrefix(c.Message, "observe failed") || strings.HasPrefix(c.Message, "connect failed")) {
		return c.Message
	}
	for _, conditionType := range []string{"LastAsyncOperation", "Synced"} {
		if c := r.Condition(conditionType); c.Status == "False" {
			if c.Message == "" {
				return conditionType + " is False: " + c.Reason
			}
			return c.Message
		}
	}
	if release := r.Status.AtProvider; r.Kind == "Release" && release.State == "failed" {
		return "Helm failed: " + release.ReleaseDescription
	}
	return ""
}

// Behind reports whether the provider has yet to report on the resource's newest spec.
func (r *Resource) Behind() bool {
	generation := r.Condition("Synced").ObservedGeneration
	return generation != 0 && generation < r.Metadata.Generation
}

// NotFound reports whether the provider looked for an Observe-only resource and found none. It matches
// crossplane-runtime's own words, because other errors also say that something, such as a role, does not exist.
func (r *Resource) NotFound() bool {
	return strings.HasSuffix(r.Failure(), "external resource does not exist")
}
