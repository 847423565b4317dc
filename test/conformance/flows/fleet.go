package flows

import (
	"bytes"
	"embed"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"text/template"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
)

// Team is the name of the fleet's Team, and the namespace of its claims.
const Team = "flows"

// RemoteProviderConfigs names the provider-kubernetes ClusterProviderConfigs of the fleet's remote clusters. They may
// all connect to the local cluster.
var RemoteProviderConfigs = []string{"clinical", "cards"}

//go:embed *.yaml.tmpl
var templates embed.FS

type cluster struct {
	Name        string
	Account     string
	DedicatedTo v1alpha1.ComplianceTier
}

var clusters = []cluster{
	{Name: "shared", Account: "111122223333"},
	{Name: "clinical", Account: "111122223333", DedicatedTo: v1alpha1.TierHIPAA},
	{Name: "cards", Account: "777788889999", DedicatedTo: v1alpha1.TierPCI},
}

// A Tenant is one of the fleet's tenants.
type Tenant struct {
	Name      string
	Namespace string
	Cluster   string
	Tier      v1alpha1.ComplianceTier
	Lifecycle v1alpha1.Lifecycle

	flows []flow
}

// virtual is the name of the tenant in vcluster mode.
const virtual = "virtual"

// fewTenants have each tier and each lifecycle between them.
var fewTenants = []string{"standard-active", "elevated-active", "hipaa-suspended", "pci-decommissioning"}

// tenantsOf returns a tenant for each tier in each lifecycle, or only the few, and one in vcluster mode.
func tenantsOf(full bool) []Tenant {
	var tenants []Tenant
	for _, tier := range []v1alpha1.ComplianceTier{v1alpha1.TierStandard, v1alpha1.TierElevated, v1alpha1.TierHIPAA, v1alpha1.TierPCI} {
		host := clusters[0]
		for _, c := range clusters {
			if c.DedicatedTo == tier {
				host = c
			}
		}
		for _, lifecycle := range []v1alpha1.Lifecycle{v1alpha1.Active, v1alpha1.Suspended, v1alpha1.Decommissioning} {
			name := string(tier) + "-" + string(lifecycle)
			if full || slices.Contains(fewTenants, name) {
				tenants = append(tenants, Tenant{Name: name, Cluster: host.Name, Tier: tier, Lifecycle: lifecycle})
			}
		}
	}
	return append(tenants, Tenant{Name: virtual, Cluster: clusters[0].Name, Tier: v1alpha1.TierStandard, Lifecycle: v1alpha1.Active})
}

// write saves one of the fleet's files in the matrix's folder, and returns its objects.
func (m *Matrix) write(tb testing.TB, file string) []*unstructured.Unstructured {
	tb.Helper()
	values := struct {
		CNI      v1alpha1.CNI
		Identity v1alpha1.Identity
		Clusters []cluster
		Tenants  []Tenant
	}{CNI: m.options.CNI, Identity: v1alpha1.IRSA, Clusters: clusters, Tenants: m.Tenants}
	if m.options.NoPackets {
		values.Identity = v1alpha1.PodIdentity
	}
	var text bytes.Buffer
	if err := template.Must(template.ParseFS(templates, file+".tmpl")).Execute(&text, values); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(m.Folder, file), text.Bytes(), 0o644); err != nil {
		tb.Fatal(err)
	}
	objects, err := manifests.Parse(text.Bytes())
	if err != nil {
		tb.Fatal(err)
	}
	return objects
}

// ActiveClaims returns the claims with every tenant active. A stopped tenant admits no new pod, so start the pods
// under these, and then apply Claims.
func (m *Matrix) ActiveClaims() []*unstructured.Unstructured {
	claims := make([]*unstructured.Unstructured, len(m.Claims))
	for i, claim := range m.Claims {
		claims[i] = claim.DeepCopy()
		claims[i].Object["spec"].(map[string]any)["lifecycle"] = string(v1alpha1.Active)
	}
	return claims
}
