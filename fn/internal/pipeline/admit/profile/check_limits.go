package profile

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/fn/internal/core/problem"
)

// ContainerResources are the resources that every node offers to containers.
var ContainerResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}

var (
	quotaResources = append([]corev1.ResourceName{
		corev1.ResourceRequestsCPU, corev1.ResourceRequestsMemory, corev1.ResourceRequestsEphemeralStorage, corev1.ResourceRequestsStorage,
		corev1.ResourceLimitsCPU, corev1.ResourceLimitsMemory, corev1.ResourceLimitsEphemeralStorage,
		corev1.ResourcePods, corev1.ResourceServices, corev1.ResourceServicesNodePorts, corev1.ResourceServicesLoadBalancers,
		corev1.ResourceSecrets, corev1.ResourceConfigMaps, corev1.ResourcePersistentVolumeClaims,
		corev1.ResourceReplicationControllers, corev1.ResourceQuotas,
	}, ContainerResources...)
	quotaScopes = []corev1.ResourceQuotaScope{
		corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating,
		corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort, corev1.ResourceQuotaScopePriorityClass,
		corev1.ResourceQuotaScopeCrossNamespacePodAffinity, corev1.ResourceQuotaScopeVolumeAttributesClass,
	}
	limitTypes = []corev1.LimitType{corev1.LimitTypeContainer, corev1.LimitTypePod, corev1.LimitTypePersistentVolumeClaim}
)

// isExtension reports whether a name has a domain prefix. Kubernetes accepts any such name, since others define
// them.
func isExtension(name string) bool {
	return strings.Contains(name, "/") && len(validation.IsQualifiedName(name)) == 0
}

// isResource reports whether a name is one of the listed resources, a size of huge page or an extension.
func isResource(name corev1.ResourceName, listed []corev1.ResourceName) bool {
	hugePages := strings.HasPrefix(strings.TrimPrefix(string(name), "requests."), corev1.ResourceHugePagesPrefix)
	return slices.Contains(listed, name) || (hugePages && len(validation.IsQualifiedName(string(name))) == 0) || isExtension(string(name))
}

// IsContainerResource reports whether a container can ask for a resource. Names that start with requests. are only for quotas.
func IsContainerResource(name corev1.ResourceName) bool {
	return isResource(name, ContainerResources) && !strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix)
}

// CanOvercommit reports whether a container may request less of a resource than its limit. It may not for huge pages and devices.
func CanOvercommit(name corev1.ResourceName) bool {
	return slices.Contains(ContainerResources, name) || strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func checkQuota(spec *corev1.ResourceQuotaSpec, field string, problems *problem.List) {
	for name, amount := range spec.Hard {
		if !isResource(name, quotaResources) {
			problems.Add(field+".hard", "%.80q is not something that a quota counts; use a name such as requests.cpu, pods or count/deployments.apps", name)
		} else if amount.Sign() < 0 {
			problems.Add(field+".hard", "%s is %s; use 0 or more", name, &amount)
		}
	}
	for i, scope := range spec.Scopes {
		checkChoice(scope, quotaScopes, "a quota scope", fmt.Sprintf("%s.scopes[%d]", field, i), problems)
	}
	if spec.ScopeSelector != nil {
		for i, e := range spec.ScopeSelector.MatchExpressions {
			checkChoice(e.ScopeName, quotaScopes, "a quota scope", fmt.Sprintf("%s.scopeSelector.matchExpressions[%d].scopeName", field, i), problems)
		}
	}
}

func checkLimits(limits []corev1.LimitRangeItem, field string, problems *problem.List) {
	for i, limit := range limits {
		at := fmt.Sprintf("%s[%d]", field, i)
		if !isExtension(string(limit.Type)) {
			checkChoice(limit.Type, limitTypes, "a type of limit", at+".type", problems)
		}
		if slices.ContainsFunc(limits[:i], func(earlier corev1.LimitRangeItem) bool { return earlier.Type == limit.Type }) {
			problems.Add(at+".type", "%.80q has an entry already; merge the two", limit.Type)
		}
		if limit.Type == corev1.LimitTypePod && len(limit.Default)+len(limit.DefaultRequest) > 0 {
			problems.Add(at, "gives a Pod defaults, which only a Container has; change the type, or remove them")
		}
		_, hasMin := limit.Min[corev1.ResourceStorage]
		_, hasMax := limit.Max[corev1.ResourceStorage]
		if limit.Type == corev1.LimitTypePersistentVolumeClaim && !hasMin && !hasMax {
			problems.Add(at, "does not limit storage; give min.storage or max.storage")
		}
		checkBounds(limit, at, problems)
	}
}

func checkBounds(limit corev1.LimitRangeItem, field string, problems *problem.List) {
	ascending := []struct {
		name    string
		amounts corev1.ResourceList
	}{
		{name: "min", amounts: limit.Min},
		{name: "defaultRequest", amounts: limit.DefaultRequest},
		{name: "default", amounts: limit.Default},
		{name: "max", amounts: limit.Max},
	}
	for i, lower := range ascending {
		for name, amount := range lower.amounts {
			if (limit.Type == corev1.LimitTypeContainer || limit.Type == corev1.LimitTypePod) && !isResource(name, ContainerResources) {
				problems.Add(field+"."+lower.name, "%.80q is not a container's resource; use %s", name, problem.Or(ContainerResources))
			}
			for _, upper := range ascending[i+1:] {
				if bound, set := upper.amounts[name]; set && amount.Cmp(bound) > 0 {
					problems.Add(field+"."+lower.name, "%s is %s, above %s's %s; lower the one or raise the other", name, &amount, upper.name, &bound)
				}
			}
		}
	}
}
