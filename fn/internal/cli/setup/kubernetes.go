package setup

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

//go:embed hub.yaml.tmpl
var hubTemplate string

// providerVersions gives the versions of the providers that the Configuration does not depend on. Tests use their schemas.
var providerVersions = map[Provider]string{ProviderKubernetes: "v1.2.1", ProviderHelm: "v1.4.0"}

// hubObjects is what the template of the hub's objects reads.
type hubObjects struct {
	Hub, Namespace string
	// AWSImages starts the name of the package of each AWS service's provider.
	AWSImages string
	// Source is how provider-aws gets its pod's credentials.
	Source      string
	Runtimes    []runtime
	Credentials []awsConfig
	Connections []connection
	// HelmOnHub means that provider-helm installs virtual clusters on the hub itself.
	HelmOnHub bool
}

type runtime struct {
	Name Provider
	// RoleARN is set with IRSA, and Package for a provider that is installed here.
	RoleARN, Package string
}

type awsConfig struct {
	Name, RoleARN string
	// Partition is set unless it is the commercial one.
	Partition string
}

// A connection is a ClusterProviderConfig of provider-kubernetes or provider-helm.
type connection struct {
	Group, Name string
	// Secret holds the kubeconfig. It is empty for the hub.
	Secret string
}

// Kubernetes returns the objects that the hub needs besides a release's, as YAML. registry is where the providers are pulled from.
func (f *Fleet) Kubernetes(registry string) (string, error) {
	objects := hubObjects{
		Hub: f.hub.Name, Namespace: Namespace, AWSImages: registry + "/" + string(ProviderAWS) + "-", Source: "PodIdentity",
		HelmOnHub: f.hub.ProviderConfigs.Helm != "",
	}
	for _, provider := range f.providers() {
		r := runtime{Name: provider}
		if f.hub.Identity == v1alpha1.IRSA {
			objects.Source, r.RoleARN = "IRSA", provider.RoleARN(f.hub)
		}
		if version := providerVersions[provider]; version != "" {
			r.Package = registry + "/" + string(provider) + ":" + version
		}
		objects.Runtimes = append(objects.Runtimes, r)
	}
	for _, use := range f.credentials {
		config := awsConfig{Name: use.config, RoleARN: use.roleARN()}
		if partition := f.hub.Partition(); partition != "aws" {
			config.Partition = partition
		}
		if f.reaches(use.clusters[0]) {
			objects.Credentials = append(objects.Credentials, config)
		}
	}
	for _, c := range f.clusters {
		objects.Connections = f.withConnections(objects.Connections, c)
	}
	// A string in JSON is one in YAML too, even if it looks like a number or a boolean.
	functions := template.FuncMap{"quote": func(text string) (string, error) {
		quoted, err := json.Marshal(text)
		return string(quoted), err
	}}
	var text strings.Builder
	if err := template.Must(template.New("hub").Funcs(functions).Parse(hubTemplate)).Execute(&text, objects); err != nil {
		return "", fmt.Errorf("cannot make the hub's objects: %w", err)
	}
	return text.String(), nil
}

// withConnections appends the ClusterProviderConfigs by which the hub reaches a cluster that it did not create.
func (f *Fleet) withConnections(connections []connection, c model.Cluster) []connection {
	if !c.Local && !f.isRegisteredSpoke(c) {
		return connections
	}
	for _, provider := range clients(c) {
		added := connection{Group: "kubernetes", Name: c.ProviderConfigs.Kubernetes}
		if provider == ProviderHelm {
			added = connection{Group: "helm", Name: c.ProviderConfigs.Helm}
		}
		if !c.Local {
			added.Secret = KubeconfigSecret(c.Name)
		}
		if slices.ContainsFunc(connections, func(other connection) bool { return other.Group == added.Group && other.Name == added.Name }) {
			f.Problems.add(c, "spec.providerConfigs."+added.Group, "%q also leads to another cluster; give this one another name", added.Name)
		}
		connections = append(connections, added)
	}
	return connections
}
