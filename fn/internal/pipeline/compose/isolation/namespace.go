// Package isolation composes what isolates a tenant: its namespace, quota, network policies, RoleBinding and nodes.
package isolation

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// Compose returns the resources that isolate a tenant.
func Compose(t *model.Tenant, f *resource.Factory) []resource.Resource {
	resources := []resource.Resource{namespace(t), quota(t), limits(t), access(t)}
	resources = append(resources, networkPolicies(t)...)
	if t.OwnsNodes() {
		resources = append(resources, nodeGroups(t, f)...)
	}
	return resources
}

func namespace(t *model.Tenant) resource.Resource {
	annotations := t.Allowed.NamespaceAnnotations()
	if len(t.Hostnames) > 0 {
		annotations[v1alpha1.AnnotationHostnames] = strings.Join(t.Hostnames, ",")
	}
	if t.InVCluster() {
		// It is set even if any image may run, because a Team's first list also reaches a tenant that cannot be composed.
		annotations[v1alpha1.AnnotationPlatformImages] = strings.Join(t.PlatformImages(), ",")
	}
	if t.OwnsNodes() {
		annotations[v1alpha1.DedicatedNodes] = t.Namespace
	}
	return resource.Resource{
		Key: model.KeyNamespace,
		Object: &corev1.Namespace{
			TypeMeta:   resource.Type("v1", "Namespace"),
			ObjectMeta: metav1.ObjectMeta{Name: t.Namespace, Labels: t.NamespaceLabels, Annotations: annotations},
		},
		Readiness: resource.WhenActive,
		Unclaimed: !t.NamespaceClaimed,
	}
}

// vclusterOverhead is what the chart's control plane and its CoreDNS request.
var vclusterOverhead = corev1.ResourceList{
	corev1.ResourceRequestsCPU:            quantity.MustParse("220m"),
	corev1.ResourceRequestsMemory:         quantity.MustParse("320Mi"),
	corev1.ResourceRequestsStorage:        quantity.MustParse("5Gi"),
	corev1.ResourcePods:                   quantity.MustParse("2"),
	corev1.ResourcePersistentVolumeClaims: quantity.MustParse("1"),
}

func quota(t *model.Tenant) resource.Resource {
	hard := corev1.ResourceList{}
	for _, key := range model.QuotaKeys {
		if limit, ok := key.Quantity(&t.Quota); ok {
			if t.InVCluster() {
				limit.Add(vclusterOverhead[key.Resource])
			}
			hard[key.Resource] = limit
		}
	}
	if !t.Active() {
		// This stops new pods and leaves the running ones.
		hard[corev1.ResourcePods] = quantity.Quantity{}
	}
	return resource.Resource{Key: model.KeyQuota, Object: &corev1.ResourceQuota{
		TypeMeta:   resource.Type("v1", "ResourceQuota"),
		ObjectMeta: t.Meta(model.ReservedPrefix),
		Spec:       corev1.ResourceQuotaSpec{Hard: hard},
	}}
}

func limits(t *model.Tenant) resource.Resource {
	return resource.Resource{Key: model.KeyLimits, Object: &corev1.LimitRange{
		TypeMeta:   resource.Type("v1", "LimitRange"),
		ObjectMeta: t.Meta(model.ReservedPrefix),
		Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{
			Type: corev1.LimitTypeContainer, DefaultRequest: t.ContainerDefaults.Requests, Default: t.ContainerDefaults.Limits,
		}}},
	}}
}

// access composes the developers' RoleBinding. Its key and name include the role, because a binding's role cannot change.
func access(t *model.Tenant) resource.Resource {
	role := t.Cluster.TeamRole()
	return resource.RoleBinding("access/"+role, t.Meta(model.ReservedPrefix+"-"+role), "ClusterRole", role,
		rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: t.DeveloperGroup},
	).After(model.Guards...)
}
