package gitops

import (
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// A request holds an engine's template expressions for the only two things that are taken from a pull request.
// Its title, branch, author and labels are a stranger's text.
type request struct{ number, commit string }

// An overlay is what an engine adds to the kustomization of a preview. Both engines name these fields alike.
type overlay struct {
	NameSuffix string  `json:"nameSuffix"`
	Patches    []patch `json:"patches"`
}

type patch struct {
	Target target `json:"target"`
	Patch  string `json:"patch"`
}

// A target selects objects by regular expressions.
type target struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
}

// A mergePatch is a strategic merge patch. Kustomize ignores its type and name, but needs them.
type mergePatch struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            *patchedSpec      `json:"spec,omitempty"`
}

// A patchedSpec holds each place where a kind selects pods or describes them.
type patchedSpec struct {
	Selector    any              `json:"selector,omitempty"`
	Template    *patchedTemplate `json:"template,omitempty"`
	JobTemplate *patchedTemplate `json:"jobTemplate,omitempty"`
}

type patchedTemplate struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     *patchedSpec      `json:"spec,omitempty"`
}

type jsonOperation struct {
	Op    string   `json:"op"`
	Path  string   `json:"path"`
	Value []string `json:"value"`
}

// overlayFor gives a request's objects names of their own, makes their selectors match only its pods, and gives its routes
// its hostname. Patches do this because Flux cannot add a label to selectors. The policies in tenant-previews.yaml check the rest.
func overlayFor(p *model.Previews, r request) overlay {
	labels := map[string]string{v1alpha1.LabelPreview: p.NameFor(r.number)}
	marks := metav1.ObjectMeta{Labels: labels, Annotations: map[string]string{
		v1alpha1.AnnotationPreviewCommit: r.commit, v1alpha1.AnnotationPreviewHost: p.HostnameFor(r.number),
	}}
	merge := func(to target, metadata metav1.ObjectMeta, spec *patchedSpec) patch {
		metadata.Name = "any"
		return patchOf(to, mergePatch{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Any"}, Metadata: metadata, Spec: spec})
	}
	inSpec := func(to target, spec patchedSpec) patch { return merge(to, metav1.ObjectMeta{}, &spec) }
	selector, pods := metav1.LabelSelector{MatchLabels: labels}, &patchedTemplate{Metadata: marks}
	// A Job's pod template cannot change, so it has no commit.
	jobPods := &patchedTemplate{Metadata: metav1.ObjectMeta{Labels: labels}}
	return overlay{NameSuffix: model.PreviewSuffix(r.number), Patches: []patch{
		merge(target{Kind: ".*"}, marks, nil),
		inSpec(target{Group: "apps", Kind: "Deployment|ReplicaSet|StatefulSet"}, patchedSpec{Selector: selector, Template: pods}),
		inSpec(target{Group: "batch", Kind: "Job"}, patchedSpec{Template: jobPods}),
		inSpec(target{Group: "batch", Kind: "CronJob"}, patchedSpec{JobTemplate: &patchedTemplate{Metadata: marks, Spec: &patchedSpec{Template: pods}}}),
		inSpec(target{Group: "policy", Kind: "PodDisruptionBudget"}, patchedSpec{Selector: selector}),
		inSpec(target{Kind: "Service"}, patchedSpec{Selector: labels}),
		patchOf(target{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute|GRPCRoute|TLSRoute"},
			[]jsonOperation{{Op: "add", Path: "/spec/hostnames", Value: []string{p.HostnameFor(r.number)}}}),
	}}
}

// patchOf writes a patch as JSON, in which a commit of only digits stays text. It keeps the angle brackets of Flux Operator's expressions.
func patchOf(to target, content any) patch {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(content) // These types always encode.
	return patch{Target: to, Patch: strings.TrimSpace(text.String())}
}
