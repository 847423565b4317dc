package provider

import (
	"context"
	"encoding/base64"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	configResource = schema.GroupVersionResource{Group: objectResource.Group, Version: objectResource.Version, Resource: "clusterproviderconfigs"}
	secretResource = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
)

// Connect sets the cluster that a provider-kubernetes ProviderConfig connects to.
func (p *Providers) Connect(providerConfig string, cluster *rest.Config) error {
	c, err := client.New(cluster, client.Options{})
	if err != nil {
		return fmt.Errorf("cannot make a client for %s: %w", providerConfig, err)
	}
	p.objects.clusters.Store(providerConfig, c)
	return nil
}

// ServeEKS makes a cluster answer for an EKS endpoint. A ClusterProviderConfig on the hub whose kubeconfig has that address then leads to it.
func (p *Providers) ServeEKS(endpoint string, cluster *rest.Config) error {
	return p.Connect(endpoint, cluster)
}

// connect returns the client that a ClusterProviderConfig leads to. It never dials the address in a kubeconfig.
func (o *objects) connect(ctx context.Context, name string) (client.Client, error) {
	if cluster, ok := o.clusters.Load(name); ok {
		return cluster.(client.Client), nil
	}
	config, err := o.hub.Resource(configResource).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot get ClusterProviderConfig %q: not found", name)
	}
	ref, _, _ := unstructured.NestedStringMap(config.Object, "spec", "credentials", "secretRef")
	secret, err := o.hub.Resource(secretResource).Namespace(ref["namespace"]).Get(ctx, ref["name"], metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot get credentials: %w", err)
	}
	encoded, _, _ := unstructured.NestedString(secret.Object, "data", ref["key"])
	kubeconfig, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, fmt.Errorf("cannot decode the kubeconfig: %w", err)
	}
	target, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	if cluster, ok := o.clusters.Load(target.Host); ok {
		return cluster.(client.Client), nil
	}
	return nil, fmt.Errorf("cannot reach %s: no such host", target.Host)
}
