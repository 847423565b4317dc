package admit

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// limitWarnings finds where a tenant's quota, its container defaults and its profiles' own ResourceQuotas and LimitRanges work against each other.
func limitWarnings(t *model.Tenant, accepted *v1alpha1.Accepted) problem.List {
	var warnings problem.List
	if requests, limits := defaultsInForce(accepted); requests.source != builtIn || limits.source != builtIn {
		warnOfDefaultRequests(t, &warnings)
	}
	for _, p := range t.Profiles {
		for _, o := range p.Objects {
			name := o.Kind + " " + o.Name + " of TenantProfile " + p.Name
			switch object := o.Object.(type) {
			case *corev1.ResourceQuota:
				warnOfHigherQuota(t, &accepted.Spec.Quota, name, object.Spec.Hard, &warnings)
				warnOfQuotaOnLimits(t, name, object.Spec.Hard, &warnings)
			case *corev1.LimitRange:
				for _, item := range object.Spec.Limits {
					warnOfOtherDefaults(t.ContainerDefaults, name, item, &warnings)
					warnOfBounds(t.ContainerDefaults, name, item, &warnings)
				}
			}
		}
	}
	return warnings
}

// warnOfDefaultRequests finds the defaults with which the tenant's own quota refuses a container that declares nothing.
func warnOfDefaultRequests(t *model.Tenant, warnings *problem.List) {
	for _, key := range []model.QuotaKey{model.QuotaCPU, model.QuotaMemory} {
		quota, _ := key.Quantity(&t.Quota)
		switch request, set := t.ContainerDefaults.Requests[corev1.ResourceName(key.Name)]; {
		case !set:
			warnings.Add(defaultsField, "there is no default request or limit for %s, so the quota refuses every container that declares none; add %[1]s to requests", key.Name)
		case request.Cmp(quota) > 0:
			warnings.Add(defaultsField, "the default request for %s is %s, above the quota of %s, so every container that takes it is refused; lower it in requests, or raise quota.%[1]s",
				key.Name, &request, &quota)
		}
	}
}

// warnOfHigherQuota finds a profile's ResourceQuota that is meant to raise the tenant's quota. Kubernetes enforces every
// ResourceQuota, so the lowest wins. If the tenant chose the lower amount itself, the object is only a ceiling.
func warnOfHigherQuota(t *model.Tenant, own *v1alpha1.Quota, object string, hard corev1.ResourceList, warnings *problem.List) {
	for _, key := range model.QuotaKeys {
		ours, set := key.Quantity(&t.Quota)
		if !set || key.Get(own) != "" {
			continue
		}
		// Kubernetes also counts requests.cpu as cpu, and pods as count/pods.
		for _, name := range []corev1.ResourceName{key.Resource, corev1.ResourceName(key.Name), "count/" + key.Resource} {
			if theirs, set := hard[name]; set && theirs.Cmp(ours) > 0 {
				warnings.Add("spec.quota."+key.Name, "%s allows %s of %s, which never takes effect, because this tenant's quota is %s and the lowest quota wins; "+
					"set spec.quota.%s in the profile instead, within the Team's maxQuota", object, &theirs, name, &ours, key.Name)
			}
		}
	}
}

// warnOfQuotaOnLimits finds a profile's quota on limits that the tenant has no default for.
func warnOfQuotaOnLimits(t *model.Tenant, object string, hard corev1.ResourceList, warnings *problem.List) {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		_, counted := hard["limits."+name]
		if _, set := t.ContainerDefaults.Limits[name]; counted && !set {
			warnings.Add(defaultsField, "there is no default limit for %s, so %s refuses every container that declares none; add %[1]s to limits", name, object)
		}
	}
}

// warnOfOtherDefaults finds a profile's LimitRange that gives a container other defaults than the tenant's own LimitRange does.
func warnOfOtherDefaults(ours model.ContainerDefaults, object string, item corev1.LimitRangeItem, warnings *problem.List) {
	if item.Type != corev1.LimitTypeContainer {
		return
	}
	compare := func(what string, ours, theirs corev1.ResourceList) {
		for name, their := range theirs {
			if our, set := ours[name]; set && our.Cmp(their) != 0 {
				warnings.Add(defaultsField, "the default %s for %s is %s, but %s makes it %s, and Kubernetes may apply either; "+
					"set containerDefaults in the profile instead, and keep the LimitRange's default and defaultRequest equal to it", what, name, &our, object, &their)
			}
		}
	}
	// The API server fills in a missing default from max, and a missing defaultRequest from default or else from min.
	limits := overlaid(item.Max, item.Default)
	compare("limit", ours.Limits, limits)
	compare("request", ours.Requests, overlaid(item.Min, item.Max, item.Default, item.DefaultRequest))
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		_, limited := ours.Limits[name]
		if theirs, set := limits[name]; set && !limited {
			warnings.Add(defaultsField, "there is no default limit for %s, but %s gives every container that declares none a limit of %s; "+
				"add %[1]s to limits, or remove it from the LimitRange's default and max", name, object, &theirs)
		}
	}
}

// overlaid merges lists, of which the last wins.
func overlaid(lists ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, list := range lists {
		maps.Copy(merged, list)
	}
	return merged
}

// warnOfBounds finds a profile's LimitRange that refuses a pod whose one container takes the tenant's defaults.
func warnOfBounds(ours model.ContainerDefaults, object string, item corev1.LimitRangeItem, warnings *problem.List) {
	if item.Type != corev1.LimitTypeContainer && item.Type != corev1.LimitTypePod {
		return
	}
	for name, request := range ours.Requests {
		warn := func(bound string, amount quantity.Quantity) {
			warnings.Add(defaultsField, "the defaults for %s break the %s of %s in %s, so a pod that takes them is refused; set containerDefaults within that bound",
				name, bound, &amount, object)
		}
		limit, limited := ours.Limits[name]
		if least, set := item.Min[name]; set && request.Cmp(least) < 0 {
			warn("min", least)
		}
		if most, set := item.Max[name]; set && (request.Cmp(most) > 0 || limit.Cmp(most) > 0 || (!limited && item.Type == corev1.LimitTypePod)) {
			warn("max", most)
		}
		if ratio, set := item.MaxLimitRequestRatio[name]; set && (!limited || limit.AsApproximateFloat64() > ratio.AsApproximateFloat64()*request.AsApproximateFloat64()) {
			warn("maxLimitRequestRatio", ratio)
		}
	}
}
