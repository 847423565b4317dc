package vcluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"

	"leasehold.dev/leasehold/fn/internal/core/model"
)

// builtInCPULimit is what a control plane with no limit of its own gets from the namespace's built-in defaults.
var builtInCPULimit = quantity.MustParse("500m")

// cpuLimit returns the control plane's CPU limit, which is the one amount that the chart leaves to the namespace's LimitRange.
// It stays low under a profile that bounds CPU limits, because a higher one could get the control plane's pod refused.
func cpuLimit(t *model.Tenant) string {
	for _, p := range t.Profiles {
		for _, o := range p.Objects {
			if boundsCPULimits(o.Object) {
				return new(builtInCPULimit).String()
			}
		}
	}
	return "2"
}

func boundsCPULimits(object any) bool {
	switch object := object.(type) {
	case *corev1.ResourceQuota:
		_, counted := object.Spec.Hard[corev1.ResourceLimitsCPU]
		return counted
	case *corev1.LimitRange:
		return slices.ContainsFunc(object.Spec.Limits, func(item corev1.LimitRangeItem) bool {
			return !item.Max.Cpu().IsZero() || !item.MaxLimitRequestRatio.Cpu().IsZero()
		})
	}
	return false
}

// starvesControlPlane reports whether the tenant's defaults give less CPU than the built-in ones to a control plane with
// no limit of its own. If they gave less than it requests, its next pod would even be refused.
func starvesControlPlane(t *model.Tenant) bool {
	limit, limited := t.ContainerDefaults.Limits[corev1.ResourceCPU]
	return limited && limit.Cmp(builtInCPULimit) < 0
}
