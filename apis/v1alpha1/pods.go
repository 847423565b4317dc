package v1alpha1

// Annotations on a tenant's namespace, from which the admission policies learn what its Team allows.
const (
	// AnnotationImages lists the Team's image prefixes in full, separated by commas. It is absent if any image may run.
	AnnotationImages = Group + "/images"
	// AnnotationPlatformImages lists the images that the tenant's virtual cluster runs, separated by commas.
	AnnotationPlatformImages = Group + "/platform-images"
	// AnnotationPriorityClasses lists the priority classes that pods may use, separated by commas.
	AnnotationPriorityClasses = Group + "/priority-classes"
	// AnnotationCSIDrivers lists the drivers that inline volumes may use, separated by commas.
	AnnotationCSIDrivers = Group + "/csi-drivers"
	// AnnotationAllowedAnnotations lists the guarded annotations that may be set, with one KEY=VALUE on each line.
	AnnotationAllowedAnnotations = Group + "/allowed-annotations"
)

// AnnotationNewRules is set by the platform team on a remote TenantCluster. With the value NewRulesWarn, the admission
// rules that this release added only warn on that cluster. It is not a field, so that it can be set before an upgrade.
const (
	AnnotationNewRules = Group + "/new-rules"
	NewRulesWarn       = "warn"
)

// The maps below are atomic, because server-side apply turns a granular map that loses its last key into null.

// ContainerDefaults are the requests and limits of a container that declares none.
// +structType=atomic
type ContainerDefaults struct {
	// Requests replaces the default requests whole. A resource that has only a default limit requests that limit.
	// Defaults to 100m of cpu and 128Mi of memory.
	// +kubebuilder:validation:MaxProperties=16
	// +mapType=atomic
	// +optional
	Requests map[string]NumberOrString `json:"requests,omitzero"`

	// Limits replaces the default limits whole, so a map with only memory sets no CPU limit, and an empty map sets no
	// limit at all. Defaults to 500m of cpu and 512Mi of memory.
	// +kubebuilder:validation:MaxProperties=16
	// +mapType=atomic
	// +optional
	Limits map[string]NumberOrString `json:"limits,omitzero"`
}

// ImagePrefix is a registry, a path in one, a repository or one image. It matches only whole parts of a path.
// +kubebuilder:validation:MaxLength=255
type ImagePrefix string

// AnyValue stands for every value of an annotation in Admission.Annotations.
const AnyValue = "*"

// Admission lists what a team may use although admission refuses it by default.
type Admission struct {
	// PriorityClasses lists the priority classes that pods may use, beside the cluster's default class and those whose
	// value is 0 or less. Such pods can preempt other tenants' pods. Defaults to none.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	PriorityClasses []ObjectName `json:"priorityClasses,omitempty"`

	// CSIDrivers lists the drivers that a pod's inline volumes may use, beside those of the Secrets Store, cert-manager
	// and SPIFFE. Defaults to none.
	// +kubebuilder:validation:MaxItems=16
	// +listType=set
	CSIDrivers []ObjectName `json:"csiDrivers,omitempty"`

	// Annotations maps each guarded annotation that pods, Services and routes may have to its allowed values, such as
	// a load balancer's certificate. The value "*" allows any. Defaults to none.
	// +kubebuilder:validation:MaxProperties=32
	Annotations map[string][]string `json:"annotations,omitempty"`
}
