package model

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// ContainerDefaults are the requests and limits of a container that declares none. Each resource in Limits is in Requests too.
type ContainerDefaults struct {
	Requests corev1.ResourceList `json:"requests,omitempty"`
	Limits   corev1.ResourceList `json:"limits,omitempty"`
}

// String returns the defaults in words, as a clause whose subject is a container.
func (d ContainerDefaults) String() string {
	requests, limits := "requests nothing", "has no limit"
	if len(d.Requests) > 0 {
		requests = "requests " + amountsText(d.Requests)
	}
	if len(d.Limits) > 0 {
		limits = "is limited to " + amountsText(d.Limits)
	}
	return requests + " and " + limits
}

func amountsText(amounts corev1.ResourceList) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		parts = append(parts, string(name)+" "+new(amounts[name]).String())
	}
	return strings.Join(parts, ", ")
}

// Allowed is what a Team allows its tenants at admission. Its lists are sorted.
type Allowed struct {
	// Images holds the image prefixes, each with its registry. It is nil if any image may run, and empty if none may.
	Images          []string `json:"images,omitzero"`
	PriorityClasses []string `json:"priorityClasses,omitempty"`
	CSIDrivers      []string `json:"csiDrivers,omitempty"`
	// Annotations holds KEY=VALUE for each allowed value.
	Annotations []string `json:"annotations,omitempty"`
}

// Exceptions returns in words each thing that admission would refuse without the Team's leave.
func (a *Allowed) Exceptions() []string {
	var exceptions []string
	add := func(what string, names []string) {
		for _, name := range names {
			exceptions = append(exceptions, what+" "+name)
		}
	}
	add("priority class", a.PriorityClasses)
	add("CSI driver", a.CSIDrivers)
	add("annotation", a.Annotations)
	return exceptions
}

// AllowedAnnotations lists every key that NamespaceAnnotations may return.
var AllowedAnnotations = []string{
	v1alpha1.AnnotationImages, v1alpha1.AnnotationPriorityClasses, v1alpha1.AnnotationCSIDrivers, v1alpha1.AnnotationAllowedAnnotations,
}

// NamespaceAnnotations returns the annotations from which the admission policies read what is allowed.
func (a *Allowed) NamespaceAnnotations() map[string]string {
	annotations := map[string]string{
		v1alpha1.AnnotationPriorityClasses:    strings.Join(a.PriorityClasses, ","),
		v1alpha1.AnnotationCSIDrivers:         strings.Join(a.CSIDrivers, ","),
		v1alpha1.AnnotationAllowedAnnotations: strings.Join(a.Annotations, "\n"),
	}
	maps.DeleteFunc(annotations, func(_, value string) bool { return value == "" })
	if a.Images != nil {
		annotations[v1alpha1.AnnotationImages] = strings.Join(a.Images, ",")
	}
	return annotations
}
