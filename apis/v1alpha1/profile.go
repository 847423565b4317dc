package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// TenantProfile adds quota and Kubernetes objects to every tenant that it selects. Any number of profiles may
// select one tenant. The profile itself composes nothing, and only reports whether it is valid.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=leasehold
// +kubebuilder:printcolumn:name="ACCEPTED",type=string,JSONPath=`.status.conditions[?(@.type=='Accepted')].status`
type TenantProfile struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TenantProfileSpec `json:"spec"`
}

// TenantProfileList is a list of TenantProfiles.
// +kubebuilder:object:root=true
type TenantProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []TenantProfile `json:"items"`
}

// TenantProfileSpec says which tenants a profile selects, and what it adds to them.
type TenantProfileSpec struct {
	// Selector matches the labels of a tenant's namespace. An empty selector matches every tenant.
	Selector *metav1.LabelSelector `json:"selector"`

	// Quota overrides the default quota. A tenant's own quota overrides it in turn.
	// +optional
	Quota Quota `json:"quota,omitzero"`

	// ContainerDefaults replaces the built-in requests and limits of a container that declares none. A tenant's own
	// replace these in turn.
	ContainerDefaults *ContainerDefaults `json:"containerDefaults,omitempty"`

	// Resources lists the objects to create in each tenant's namespace, up to 32 KiB in all. Valid kinds are
	// NetworkPolicy, CiliumNetworkPolicy, ResourceQuota, LimitRange, ServiceAccount, Role, RoleBinding,
	// ClusterRoleBinding and ConfigMap. Templates in them are not expanded.
	// +kubebuilder:validation:MaxItems=20
	Resources []runtime.RawExtension `json:"resources,omitempty"`
}
