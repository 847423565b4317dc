package v1alpha1

// VCluster says where a cluster gets what its virtual clusters are made from.
type VCluster struct {
	// ChartRepository is the Helm repository or OCI path that holds the chart named vcluster. Defaults to
	// https://charts.loft.sh.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^(https|oci)://[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/?$`
	// +kubebuilder:title="https://host/path or oci://host/path, with no password or tag"
	ChartRepository string `json:"chartRepository,omitempty"`

	// ChartSecretName names the Secret, in Leasehold's infrastructure namespace, whose keys username and password open
	// chartRepository.
	ChartSecretName ObjectName `json:"chartSecretName,omitempty"`

	// ImageRegistry replaces the registry of each of vCluster's own images. Changing it restarts the control planes.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:Pattern=`^[a-z0-9]+(-+[a-z0-9]+)*((\.[a-z0-9]+(-+[a-z0-9]+)*)+(:[0-9]{1,5})?|:[0-9]{1,5})(/[a-z0-9]+([._-][a-z0-9]+)*)*/?$`
	// +kubebuilder:title="a registry's host and an optional path, such as registry.example.org/mirror, with no https://"
	ImageRegistry string `json:"imageRegistry,omitempty"`
}
