package controlplane

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/standin"
	"leasehold.dev/leasehold/test/upstream/ciliumcrd"
)

// providerCRDs returns the CRDs of the managed resources that Leasehold composes.
func providerCRDs(schemas string) ([]*unstructured.Unstructured, error) {
	files := []string{
		"provider-kubernetes/kubernetes.m.crossplane.io_objects.yaml",
		"provider-helm/helm.m.crossplane.io_releases.yaml",
		"provider-kubernetes/kubernetes.m.crossplane.io_clusterproviderconfigs.yaml",
		"provider-helm/helm.m.crossplane.io_clusterproviderconfigs.yaml",
	}
	for _, kind := range standin.Kinds() {
		resource := kind.Resource()
		files = append(files, fmt.Sprintf("provider-aws/%s_%s.yaml", resource.Group, resource.Resource))
	}
	return readCRDs(schemas, files)
}

// addOnCRDs returns the CRDs that a cluster's add-ons install.
func addOnCRDs(schemas string) ([]*unstructured.Unstructured, error) {
	crds, err := readCRDs(schemas, []string{
		"gateway-api/gateway.networking.k8s.io_httproutes.yaml",
		"gateway-api/gateway.networking.k8s.io_grpcroutes.yaml",
		"gateway-api/gateway.networking.k8s.io_tlsroutes.yaml",
		"flux/source.toolkit.fluxcd.io_gitrepositories.yaml",
		"flux/kustomize.toolkit.fluxcd.io_kustomizations.yaml",
		"flux/helm.toolkit.fluxcd.io_helmreleases.yaml",
		"argo-cd/application-crd.yaml",
		"argo-cd/appproject-crd.yaml",
		"sealed-secrets/bitnami.com_sealedsecrets.yaml",
	})
	if err != nil {
		return nil, err
	}
	file, err := ciliumcrd.File()
	if err != nil {
		return nil, err
	}
	cilium, err := manifests.Read(file)
	return append(crds, cilium...), err
}

func readCRDs(schemas string, files []string) ([]*unstructured.Unstructured, error) {
	var crds []*unstructured.Unstructured
	for _, file := range files {
		objects, err := manifests.Read(filepath.Join(schemas, file))
		if err != nil {
			return nil, fmt.Errorf("cannot read an upstream CRD: %w", err)
		}
		crds = append(crds, objects...)
	}
	return crds, nil
}

func (c *Cluster) installCRDs(ctx context.Context, crds []*unstructured.Unstructured) error {
	for _, crd := range crds {
		// Descriptions are most of a CRD's size, and do not affect what it accepts.
		prune(crd.Object, func(key string, value any) bool {
			_, isText := value.(string)
			return key == "description" && isText
		})
		if err := c.Client.Create(ctx, crd.DeepCopy()); err != nil {
			return fmt.Errorf("cannot create CRD %s: %w", crd.GetName(), err)
		}
	}
	for _, crd := range crds {
		if err := c.WaitFor(ctx, crd, "Established"); err != nil {
			return err
		}
	}
	return nil
}

// prune deletes the unwanted members of every object inside a value.
func prune(value any, unwanted func(key string, value any) bool) {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, unwanted)
		for _, child := range v {
			prune(child, unwanted)
		}
	case []any:
		for _, child := range v {
			prune(child, unwanted)
		}
	}
}
