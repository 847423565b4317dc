package gitops

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

// ExtraKindsRole composes the ClusterRole that lets Flux write a cluster's extra kinds, if it has any. Each tenant binds it in its own namespace.
//
// Crossplane may not grant a right that it lacks. The role belongs to the TenantCluster so that such a refusal stops only
// the record's edit: tenants follow a record once it is Ready, so none binds the role before it exists.
func ExtraKindsRole(c model.Cluster) []resource.Resource {
	kinds := c.ExtraKinds()
	if len(kinds) == 0 || c.GitOps.Engine != v1alpha1.Flux {
		return nil
	}
	role := &rbacv1.ClusterRole{
		TypeMeta:   resource.Type(rbacv1.SchemeGroupVersion.String(), "ClusterRole"),
		ObjectMeta: metav1.ObjectMeta{Name: model.ExtraKindsRole},
	}
	for _, kind := range kinds {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			APIGroups: []string{kind.Group},
			Resources: []string{kind.Plural},
			Verbs:     []string{"get", "list", "watch", "create", "update", "patch", "delete"},
		})
	}
	return []resource.Resource{{Key: keyExtraKinds, Object: role}}
}
