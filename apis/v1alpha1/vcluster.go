package v1alpha1

// VCluster says where a cluster gets what its virtual clusters are made from.
type VCluster struct {
	// ChartRepository is a mirror of vCluster's Helm repository.
	ChartRepository string `json:"chartRepository,omitempty"`
}
