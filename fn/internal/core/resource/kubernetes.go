package resource

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ObjectType is the kind by which provider-kubernetes carries one object to a remote cluster.
var ObjectType = Type("kubernetes.m.crossplane.io/v1alpha1", "Object")

// RoleBinding returns a RoleBinding of one subject to a Role or ClusterRole.
func RoleBinding(key string, meta metav1.ObjectMeta, roleKind, role string, subject rbacv1.Subject) Resource {
	return Resource{Key: key, Object: &rbacv1.RoleBinding{
		TypeMeta:   Type(rbacv1.SchemeGroupVersion.String(), "RoleBinding"),
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: roleKind, Name: role},
		Subjects:   []rbacv1.Subject{subject},
	}}
}

// ServiceAccount returns a ServiceAccount that has only metadata.
func ServiceAccount(key string, meta metav1.ObjectMeta) Resource {
	return Resource{Key: key, Object: &corev1.ServiceAccount{TypeMeta: Type("v1", "ServiceAccount"), ObjectMeta: meta}}
}

// ConfigMap returns a ConfigMap that holds text.
func ConfigMap(key string, meta metav1.ObjectMeta, data map[string]string) Resource {
	return Resource{Key: key, Object: &corev1.ConfigMap{TypeMeta: Type("v1", "ConfigMap"), ObjectMeta: meta, Data: data}}
}
