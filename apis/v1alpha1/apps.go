package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// GitOps is a cluster's GitOps engine.
type GitOps struct {
	// Engine is flux or argocd.
	Engine Engine `json:"engine"`

	// Namespace is the namespace where the engine runs. The cluster-info ConfigMap and Argo CD's objects are created
	// there.
	Namespace DNSLabel `json:"namespace"`

	// Install has Leasehold install the engine on a cluster that it creates, at the version that this release pins. Turning it
	// off leaves the engine running.
	Install bool `json:"install,omitempty"`

	// ExtraKinds lists more namespaced kinds that apps may hold, such as ExternalSecret. A kind that would undo one of a
	// tenant's guards is refused. With Flux on the local cluster, Crossplane must have the rights to these kinds itself.
	// +kubebuilder:validation:MaxItems=50
	// +listType=atomic
	ExtraKinds []ExtraKind `json:"extraKinds,omitempty"`

	// PullRequests lets apps have previews. Flux needs Flux Operator for them, and Argo CD its ApplicationSet controller.
	PullRequests *PullRequests `json:"pullRequests,omitempty"`
}

// PullRequests says where a cluster's engine asks for open pull requests, and with which token.
type PullRequests struct {
	// Provider is the kind of Git host. Only github is supported, which is the default.
	// +kubebuilder:default=github
	// +kubebuilder:validation:Enum=github
	Provider string `json:"provider,omitempty"`

	// Host is github.com, which is the default, or the host of a GitHub Enterprise Server. The token is sent to no other.
	// +kubebuilder:default=github.com
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(:[0-9]{1,5})?$`
	// +kubebuilder:title="a lowercase host such as github.com or git.example.org:8443, with no scheme or path"
	Host string `json:"host,omitempty"`

	// SecretName names the Secret, in the engine's namespace, with a token that may read pull requests. Argo CD reads its
	// key token, and Flux Operator its keys username and password.
	SecretName ObjectName `json:"secretName"`
}

// Previews deploys an app once for each open pull request that has a label.
type Previews struct {
	// Label is the label that a pull request needs. Defaults to preview.
	// +kubebuilder:default=preview
	// +kubebuilder:validation:MaxLength=50
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([A-Za-z0-9 ._:/-]*[A-Za-z0-9])?$`
	// +kubebuilder:title="a label of letters, digits, spaces and ._:/-, with a letter or digit first and last"
	Label string `json:"label,omitempty"`

	// Limit is the most previews at a time, of which the newest requests get one. Only Flux enforces it, and there it
	// defaults to 10. On Argo CD only the tenant's quota caps previews.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	Limit int32 `json:"limit,omitempty"`
}

// ExtraKind is a namespaced kind that apps may hold.
type ExtraKind struct {
	// Group is the kind's API group, without a version. Leave it out for the core group.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +kubebuilder:title="an API group such as external-secrets.io, with no version or wildcard"
	Group string `json:"group,omitempty"`

	// Kind is the kind, as manifests write it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*$`
	// +kubebuilder:title="a kind such as ExternalSecret, with no wildcard"
	Kind string `json:"kind"`

	// Plural is the kind's name in RBAC rules, as kubectl api-resources prints it. Defaults to the kind's regular English
	// plural. Only Flux supports it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:title="a plural such as externalsecrets, with no subresource or wildcard"
	Plural string `json:"plural,omitempty"`
}

// Engine is a GitOps engine.
// +kubebuilder:validation:Enum=flux;argocd
type Engine string

// The GitOps engines.
const (
	Flux   Engine = "flux"
	ArgoCD Engine = "argocd"
)

// App is a Git source that is applied in the tenant's namespace.
type App struct {
	// Name is used in the names of the app's Flux or Argo CD objects.
	Name Name `json:"name"`

	// RepoURL is the URL of the Git repository. It may name a user, as Azure DevOps' URLs do, but no password or token.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^(https|ssh)://([A-Za-z0-9._-]+@)?[A-Za-z0-9.-]+(:[0-9]+)?/[A-Za-z0-9._~%/+-]+$`
	// +kubebuilder:title="https://host/path or ssh://git@host/path, with no password or wildcard"
	RepoURL string `json:"repoURL"`

	// Path is the folder of the repository to apply. Defaults to its root.
	// +kubebuilder:default="."
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9._][A-Za-z0-9._/-]*$`
	// +kubebuilder:title="a relative path of letters, digits and ._/-"
	Path string `json:"path,omitempty"`

	// Branch is the branch to follow. Defaults to main.
	// +kubebuilder:default=main
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][A-Za-z0-9._/+-]*$`
	// +kubebuilder:title="a branch name of letters, digits and ._/+-"
	Branch string `json:"branch,omitempty"`

	// Helm makes path a Helm chart, whose release has the app's name. Write helm: {} for a chart that needs no values.
	Helm *Helm `json:"helm,omitempty"`

	// Previews makes the app follow labelled pull requests in place of a branch. Path must then hold a kustomization, and
	// each request is served at <name>-pr-<number> under the tenant's wildcard hostname. Write previews: {} for the defaults.
	Previews *Previews `json:"previews,omitempty"`

	// KeepNamespaces applies each object in the namespace that its manifest names. It needs vcluster mode, where by default
	// every object goes to the virtual cluster's default namespace.
	KeepNamespaces bool `json:"keepNamespaces,omitempty"`

	// SecretName names the Secret, in the tenant's namespace, that holds the repository's credentials. Only Flux
	// supports it. Defaults to <name>-git if sealedKey is set.
	SecretName ObjectName `json:"secretName,omitempty"`

	// SealedKey is an SSH private key or an https token, encrypted by kubeseal --raw for that Secret and namespace. It
	// becomes a SealedSecret. Only Flux supports it.
	// +kubebuilder:validation:MaxLength=8192
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9+/]+={0,2}$`
	// +kubebuilder:title="the base64 text that kubeseal --raw prints, on one line"
	SealedKey string `json:"sealedKey,omitempty"`

	// KnownHosts is the SSH server's public key, as ssh-keyscan prints it. Flux needs it when sealedKey is an SSH key.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^[^{}$]+$`
	// +kubebuilder:title="lines as ssh-keyscan prints them"
	KnownHosts string `json:"knownHosts,omitempty"`
}

// Helm holds the values of an app that is a Helm chart.
type Helm struct {
	// ValueFiles lists files of values in the app's repository, relative to the chart. Each overrides the chart's own
	// values.yaml and the files before it.
	// +kubebuilder:validation:MaxItems=10
	// +listType=atomic
	ValueFiles []ValueFile `json:"valueFiles,omitempty"`

	// Values overrides the files, and reaches Helm as it is written: a null removes a default, and no variable is
	// replaced. Put no secret here. All of a tenant's apps together may have 16 KiB of values, measured as JSON.
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +mapType=atomic
	Values *runtime.RawExtension `json:"values,omitempty"`
}

// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9._][A-Za-z0-9._/-]*$`
// +kubebuilder:title="a path relative to the chart, of letters, digits and ._/-, and not a URL"

// ValueFile is the path of a file of Helm values, relative to the chart.
type ValueFile = string

// These mark the objects and pods of a pull request's preview.
const (
	// LabelPreview holds the preview's name, <app>-pr-<number>.
	LabelPreview = Group + "/preview"
	// AnnotationPreviewCommit holds the hash of the request's newest commit.
	AnnotationPreviewCommit = Group + "/preview-commit"
	// AnnotationPreviewHost holds the preview's hostname.
	AnnotationPreviewHost = Group + "/preview-host"
)

// LabelHasPreviews marks the namespace of a tenant that has an app with previews.
const LabelHasPreviews = Group + "/has-previews"
