package resource

// HelmAttempts is a release's rollback limit. Without one, the provider never tries a failed install again.
const HelmAttempts = 5

// ReleaseType is the kind by which provider-helm installs a chart.
var ReleaseType = Type("helm.m.crossplane.io/v1beta1", "Release")

// A Release holds the parameters of provider-helm's Release.
type Release struct {
	Chart               Chart  `json:"chart"`
	Namespace           string `json:"namespace"`
	SkipCreateNamespace bool   `json:"skipCreateNamespace"`
	Wait                bool   `json:"wait"`
	WaitTimeout         string `json:"waitTimeout,omitempty"`
	Values              any    `json:"values"`
}

// A Chart says where a Release finds its chart.
type Chart struct {
	Name          string `json:"name"`
	Repository    string `json:"repository"`
	Version       string `json:"version"`
	PullSecretRef struct {
		Name string `json:"name"`
	} `json:"pullSecretRef,omitzero"`
}

// Release makes a Helm release that goes into an existing namespace, and is ready only once its pods are.
func (f *Factory) Release(key string, how Management, name string, release Release) Resource {
	release.SkipCreateNamespace, release.Wait = true, true
	return f.Managed(key, ReleaseType, how, name, ManagedSpec{RollbackLimit: HelmAttempts, ForProvider: &release})
}
