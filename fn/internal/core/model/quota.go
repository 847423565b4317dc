package model

import (
	"regexp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

// A QuotaKey is one field of a Quota, so that rules can treat them all alike.
type QuotaKey struct {
	Name     string
	Resource corev1.ResourceName
	// Get returns the value as written, or nothing if it is unset.
	Get func(q *v1alpha1.Quota) string
	// Copy sets the field from another Quota.
	Copy func(to, from *v1alpha1.Quota)
}

// These are the keys that a node group's size follows from.
var (
	QuotaCPU    = amount("cpu", corev1.ResourceRequestsCPU, func(q *v1alpha1.Quota) *v1alpha1.NumberOrString { return &q.CPU })
	QuotaMemory = amount("memory", corev1.ResourceRequestsMemory, func(q *v1alpha1.Quota) *v1alpha1.NumberOrString { return &q.Memory })
	QuotaPods   = count("pods", corev1.ResourcePods, func(q *v1alpha1.Quota) **int64 { return &q.Pods })
)

// QuotaKeys lists every field of a Quota.
var QuotaKeys = []QuotaKey{
	QuotaCPU,
	QuotaMemory,
	amount("storage", corev1.ResourceRequestsStorage, func(q *v1alpha1.Quota) *v1alpha1.NumberOrString { return &q.Storage }),
	QuotaPods,
	count("persistentVolumeClaims", corev1.ResourcePersistentVolumeClaims, func(q *v1alpha1.Quota) **int64 { return &q.PersistentVolumeClaims }),
	count("loadBalancers", corev1.ResourceServicesLoadBalancers, func(q *v1alpha1.Quota) **int64 { return &q.LoadBalancers }),
}

func amount(name string, resource corev1.ResourceName, field func(*v1alpha1.Quota) *v1alpha1.NumberOrString) QuotaKey {
	return QuotaKey{
		Name: name, Resource: resource,
		Get:  func(q *v1alpha1.Quota) string { return string(*field(q)) },
		Copy: func(to, from *v1alpha1.Quota) { *field(to) = *field(from) },
	}
}

func count(name string, resource corev1.ResourceName, field func(*v1alpha1.Quota) **int64) QuotaKey {
	return QuotaKey{
		Name: name, Resource: resource,
		Get: func(q *v1alpha1.Quota) string {
			if n := *field(q); n != nil {
				return strconv.FormatInt(*n, 10)
			}
			return ""
		},
		Copy: func(to, from *v1alpha1.Quota) { *field(to) = *field(from) },
	}
}

// plainQuantity matches a quantity with no sign and no exponent. Comparing a quantity with a large exponent takes minutes.
var plainQuantity = regexp.MustCompile(`^[0-9]{1,15}(\.[0-9]{1,3})?(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)?$`)

// Quantity returns the field's value, unless it is unset or malformed.
func (k QuotaKey) Quantity(q *v1alpha1.Quota) (quantity.Quantity, bool) { return ParseAmount(k.Get(q)) }

// ParseAmount reads an amount of a resource, such as 500m or 8Gi. It returns false if the text is empty or malformed.
func ParseAmount(text string) (quantity.Quantity, bool) {
	if text == "" || !plainQuantity.MatchString(text) {
		return quantity.Quantity{}, false
	}
	parsed, err := quantity.ParseQuantity(text)
	return parsed, err == nil
}
