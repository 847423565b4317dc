package v1alpha1

// ContainerDefaults are the requests and limits of a container that declares none.
type ContainerDefaults struct {
	// Requests replaces the default requests.
	Requests map[string]NumberOrString `json:"requests,omitzero"`

	// Limits replaces the default limits.
	Limits map[string]NumberOrString `json:"limits,omitzero"`
}

// ImagePrefix is the start of the image references that pods may run.
// +kubebuilder:validation:MaxLength=255
type ImagePrefix string
