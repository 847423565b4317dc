package admit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
	"leasehold.dev/leasehold/fn/internal/pipeline/admit/profile"
)

const defaultsField = "spec.containerDefaults"

// defaultAmounts is one of the two maps of ContainerDefaults, as it was written.
type defaultAmounts struct {
	written map[string]v1alpha1.NumberOrString
	// source says who wrote it, as a clause for a message. It is empty if the object under check did.
	source string
}

const builtIn = ", which is the built-in default"

var (
	builtInRequests = defaultAmounts{written: map[string]v1alpha1.NumberOrString{"cpu": "100m", "memory": "128Mi"}, source: builtIn}
	builtInLimits   = defaultAmounts{written: map[string]v1alpha1.NumberOrString{"cpu": "500m", "memory": "512Mi"}, source: builtIn}
)

// BuiltInContainerDefaults returns the defaults of a tenant whose claim and profiles give none.
func BuiltInContainerDefaults() model.ContainerDefaults {
	return resolveContainerDefaults(&v1alpha1.Accepted{})
}

// parsed returns the amounts. It leaves out those that are malformed.
func (a defaultAmounts) parsed() corev1.ResourceList {
	amounts := corev1.ResourceList{}
	for name, text := range a.written {
		if amount, ok := model.ParseAmount(string(text)); ok {
			amounts[corev1.ResourceName(name)] = amount
		}
	}
	return amounts
}

// checkContainerDefaults checks a tenant's or a profile's containerDefaults by itself.
func checkContainerDefaults(d *v1alpha1.ContainerDefaults, found *problem.List) {
	if d == nil {
		return
	}
	checkAmounts(defaultsField+".requests", d.Requests, found)
	checkAmounts(defaultsField+".limits", d.Limits, found)
	if d.Requests != nil && d.Limits != nil {
		checkRequestsFitLimits(defaultAmounts{written: d.Requests}, defaultAmounts{written: d.Limits}, found)
	}
}

func checkAmounts(field string, amounts map[string]v1alpha1.NumberOrString, found *problem.List) {
	for name, text := range amounts {
		at, resource := field+"["+name+"]", corev1.ResourceName(name)
		switch amount, ok := model.ParseAmount(string(text)); {
		case !profile.IsContainerResource(resource):
			found.Add(at, "is not a container's resource; use %s%s", problem.Or(profile.ContainerResources), problem.DidYouMean(resource, profile.ContainerResources))
		case !ok:
			found.Add(at, `%.40q is not an amount; write one such as 1, "250m" or 512Mi`, text)
		case resource != corev1.ResourceCPU && strings.HasSuffix(string(text), "m") && slices.Contains(profile.ContainerResources, resource):
			found.Add(at, "%s is in thousandths of a byte; write %sMi for mebibytes", text, strings.TrimSuffix(string(text), "m"))
		case resource != corev1.ResourceCPU && profile.CanOvercommit(resource) && !amount.IsZero() && amount.Value() < mebibyte:
			found.Add(at, "%s is less than a mebibyte, because a number counts bytes; write an amount such as 512Mi", text)
		case !profile.CanOvercommit(resource) && amount.MilliValue()%1000 != 0:
			found.Add(at, "%s is a fraction, and a node hands out only whole ones; write a whole number", text)
		case amount.Value()%pageSize(name) != 0:
			found.Add(at, "%s is not a whole number of those pages; write a multiple of %s", text, strings.TrimPrefix(name, corev1.ResourceHugePagesPrefix))
		}
	}
}

const mebibyte = 1 << 20

// pageSize returns the size of the huge pages that a resource counts, or 1 for any other resource.
func pageSize(resource string) int64 {
	size, _ := model.ParseAmount(strings.TrimPrefix(resource, corev1.ResourceHugePagesPrefix))
	return max(size.Value(), 1)
}

// checkRequestsFitLimits finds the defaults for which the API server would refuse the LimitRange, or every pod that takes them.
func checkRequestsFitLimits(requests, limits defaultAmounts, found *problem.List) {
	limited := limits.parsed()
	for name, request := range requests.parsed() {
		field := fmt.Sprintf("%s.requests[%s]", defaultsField, name)
		if requests.source != "" {
			field = fmt.Sprintf("%s.limits[%s]", defaultsField, name)
		}
		switch limit, set := limited[name]; {
		case set && request.Cmp(limit) > 0:
			found.Add(field, "the default request (%s%s) is above the default limit (%s%s); set both requests and limits, with no request above its limit",
				&request, requests.source, &limit, limits.source)
		case profile.IsContainerResource(name) && !profile.CanOvercommit(name) && (!set || request.Cmp(limit) != 0):
			found.Add(field, "the default request (%s%s) needs an equal limit, because this resource cannot be overcommitted; give it in limits alone",
				&request, requests.source)
		}
	}
}

// checkDefaultsTogether checks the requests and limits that a tenant ends up with, which may come from different places.
func checkDefaultsTogether(accepted *v1alpha1.Accepted, found *problem.List) {
	requests, limits := defaultsInForce(accepted)
	checkRequestsFitLimits(requests, limits, found)
}

// sharedDefaults returns the fields that both of two profiles set.
func sharedDefaults(a, b *v1alpha1.ContainerDefaults) []string {
	if a == nil || b == nil {
		return nil
	}
	var fields []string
	if a.Requests != nil && b.Requests != nil {
		fields = append(fields, "containerDefaults.requests")
	}
	if a.Limits != nil && b.Limits != nil {
		fields = append(fields, "containerDefaults.limits")
	}
	return fields
}

// defaultsInForce picks each map: the tenant's own wins over a profile's, and a profile's over the built-in one.
func defaultsInForce(accepted *v1alpha1.Accepted) (requests, limits defaultAmounts) {
	requests, limits = builtInRequests, builtInLimits
	take := func(d *v1alpha1.ContainerDefaults, source string) {
		if d != nil && d.Requests != nil {
			requests = defaultAmounts{written: d.Requests, source: source}
		}
		if d != nil && d.Limits != nil {
			limits = defaultAmounts{written: d.Limits, source: source}
		}
	}
	for _, name := range sortedKeys(accepted.Profiles) {
		take(accepted.Profiles[name].ContainerDefaults, ", which TenantProfile "+name+" sets")
	}
	take(accepted.Spec.ContainerDefaults, "")
	return requests, limits
}

// resolveContainerDefaults returns the defaults as the API server stores them: a resource with only a limit requests that limit.
// It also makes each request fit its limit. A refused tenant needs that, because it still follows its profiles' edits.
func resolveContainerDefaults(accepted *v1alpha1.Accepted) model.ContainerDefaults {
	requests, limits := defaultsInForce(accepted)
	d := model.ContainerDefaults{Requests: requests.parsed(), Limits: limits.parsed()}
	for name := range d.Requests {
		if !profile.CanOvercommit(name) {
			delete(d.Requests, name)
		}
	}
	for name, limit := range d.Limits {
		if request, set := d.Requests[name]; !set || request.Cmp(limit) > 0 {
			d.Requests[name] = limit
		}
	}
	return d
}
