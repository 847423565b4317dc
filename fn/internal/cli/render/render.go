// Package render gives the function's outcome in the form that `crossplane render` prints.
package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/declared"
	"leasehold.dev/leasehold/fn/internal/cli/load"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/function/wire"
	"leasehold.dev/leasehold/fn/internal/pipeline"
	"leasehold.dev/leasehold/fn/internal/pipeline/report"
)

// Crossplane adds this annotation and these labels to every composed resource.
const (
	annotationKey       = "crossplane.io/composition-resource-name"
	labelComposite      = "crossplane.io/composite"
	labelClaimName      = "crossplane.io/claim-name"
	labelClaimNamespace = "crossplane.io/claim-namespace"
)

// conditionTime is the fixed time that `crossplane render` gives every condition.
const conditionTime = "2024-01-01T00:00:00Z"

type condition struct {
	Type               string                 `json:"type"`
	Status             metav1.ConditionStatus `json:"status"`
	Reason             string                 `json:"reason"`
	Message            string                 `json:"message,omitempty"`
	LastTransitionTime string                 `json:"lastTransitionTime"`
}

// Tenant gives a tenant's XR, and then its resources in the order of their keys.
func Tenant(s *declared.Set, t *declared.Tenant) ([]map[string]any, error) {
	return compositeOf(t.Object).with(pipeline.Tenant(s.Request(t)).Outcome)
}

// Record returns a Team's, TenantCluster's or TenantProfile's XR, and then its resources in the order of their keys.
func Record(s *declared.Set, r *declared.Record) ([]map[string]any, error) {
	request := &pipeline.Request{Input: s.Input, Subject: r.Record, Composite: &observed.Resource{}, Platform: s.Platform, Preview: true}
	return compositeOf(r.Object).with(r.Kind.Run(request))
}

// A composite holds the parts of an XR that Crossplane copies into its composed resources.
type composite struct {
	kind, name string
	labels     labels.Set
}

// compositeOf names a claim's XR as `make render` does. In a cluster, Crossplane picks the name.
func compositeOf(o *load.Object) composite {
	if o.Kind == v1alpha1.KindTenant {
		name := o.Namespace + "-" + o.Name
		return composite{kind: v1alpha1.KindXTenant, name: name, labels: labels.Set{labelComposite: name, labelClaimName: o.Name, labelClaimNamespace: o.Namespace}}
	}
	own := (&unstructured.Unstructured{Object: o.Value()}).GetLabels()
	c := composite{kind: o.Kind, name: o.Name, labels: labels.Set{labelComposite: cmp.Or(own[labelComposite], o.Name)}}
	if own[labelClaimName] != "" && own[labelClaimNamespace] != "" {
		c.labels[labelClaimName], c.labels[labelClaimNamespace] = own[labelClaimName], own[labelClaimNamespace]
	}
	return c
}

func (c composite) with(out pipeline.Outcome) ([]map[string]any, error) {
	if out.Fatal {
		return nil, fmt.Errorf("cannot render %s %s: %s", c.kind, c.name, out.Problems)
	}
	xr, err := c.object(out)
	if err != nil {
		return nil, err
	}
	objects := []map[string]any{xr}
	slices.SortFunc(out.Resources, func(a, b pipeline.Output) int { return cmp.Compare(a.Key, b.Key) })
	for _, r := range out.Resources {
		object, err := Plain(r.Object)
		if err != nil {
			return nil, err
		}
		c.adopt(&unstructured.Unstructured{Object: object}, r.Key)
		objects = append(objects, object)
	}
	return objects, nil
}

func (c composite) object(out pipeline.Outcome) (map[string]any, error) {
	fields, err := Plain(cmp.Or[any](out.CompositeStatus, struct{}{}))
	if err != nil {
		return nil, err
	}
	// Crossplane adds the Synced and Ready conditions. Nothing is observed in a preview, so an XR that composes anything is not ready.
	ready := report.Condition{Type: "Ready", Reason: "Creating"}
	if out.Ready {
		ready.True, ready.Reason = true, "Available"
	}
	var conditions []condition
	for _, c := range append(out.Conditions, report.Condition{Type: "Synced", True: true, Reason: "ReconcileSuccess"}, ready) {
		shown := condition{Type: c.Type, Status: metav1.ConditionFalse, Reason: c.Reason, Message: c.Message, LastTransitionTime: conditionTime}
		if c.True {
			shown.Status = metav1.ConditionTrue
		}
		conditions = append(conditions, shown)
	}
	fields["conditions"] = conditions
	return map[string]any{"apiVersion": v1alpha1.APIVersion, "kind": c.kind, "metadata": map[string]any{"name": c.name}, "status": fields}, nil
}

func (c composite) adopt(resource *unstructured.Unstructured, key string) {
	// This is the UID that `crossplane render` derives for an XR.
	uid := uuid.NewSHA1(uuid.Nil, []byte(v1alpha1.APIVersion+", Kind="+c.kind+"\x00\x00"+c.name))
	resource.SetAnnotations(labels.Merge(resource.GetAnnotations(), labels.Set{annotationKey: key}))
	resource.SetLabels(labels.Merge(resource.GetLabels(), c.labels))
	resource.SetOwnerReferences([]metav1.OwnerReference{{
		APIVersion: v1alpha1.APIVersion, Kind: c.kind, Name: c.name, UID: types.UID(uid.String()), Controller: new(true), BlockOwnerDeletion: new(true),
	}})
}

// Plain converts an object to maps and lists, exactly as the function would send it.
func Plain(object any) (map[string]any, error) {
	encoded, err := wire.Encode(object)
	return encoded.AsMap(), err
}
