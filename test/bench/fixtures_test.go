//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/testenv"
)

type object = *unstructured.Unstructured

const (
	apiVersion = "leasehold.dev/v1alpha1"
	account    = "111122223333"
	// fleetSize is the number of clusters in the fleet, and also the number of profiles.
	fleetSize = 50
)

// storeKinds are the kinds of store that the example tenant has.
var storeKinds = []v1alpha1.DatastoreKind{"relational", "keyValue", "objectStore", "queue", "cache", "stream"}

func read(t *testing.T, path string) []object {
	t.Helper()
	return must(manifests.Read(filepath.Join(testenv.Root(t), path)))(t)
}

func examplePlatform(t *testing.T) []object {
	t.Helper()
	return read(t, "examples/single-cluster/platform")
}

// shop returns the example claim that has six kinds of store, with the given name.
func shop(t *testing.T, name string) object {
	t.Helper()
	claim := read(t, "examples/single-cluster/tenants/shop.yaml")[0]
	claim.SetName(name)
	return claim
}

// A size is how much a tenant declares.
type size struct {
	stores, workloads, apps int
}

var largest = size{stores: 24, workloads: 10, apps: 20}

func (s size) String() string {
	return fmt.Sprintf("%d, %d, %d", s.stores, s.workloads, s.apps)
}

// claim returns the most expensive tenant of this size. It is remote, its tier adds keys, backups and logs,
// and every workload is granted every store. Its stores cycle through the given kinds.
func (s size) claim(t *testing.T, kinds ...v1alpha1.DatastoreKind) object {
	t.Helper()
	spec := v1alpha1.TenantSpec{Team: "payments", ComplianceTier: "hipaa", Cluster: "cluster-1", Labels: map[string]string{"profile": "p0"}}
	for i := range s.stores {
		spec.Datastores = append(spec.Datastores, v1alpha1.Datastore{Name: fmt.Sprint("store-", i), Kind: kinds[i%len(kinds)]})
	}
	for i := range s.workloads {
		spec.Workloads = append(spec.Workloads, v1alpha1.Workload{Name: fmt.Sprint("workload-", i), Access: []v1alpha1.Access{{Datastore: "*", Level: "readwrite"}}})
	}
	for i := range s.apps {
		spec.Apps = append(spec.Apps, v1alpha1.App{Name: fmt.Sprint("app-", i), RepoURL: fmt.Sprint("https://git.example.org/payments/app-", i), Path: "deploy"})
	}
	claim := newObject(t, "Tenant", "settlements", spec)
	claim.SetNamespace("payments")
	return claim
}

// fleet returns the records of a large platform: one team, and fleetSize clusters and profiles.
func fleet(t *testing.T) []object {
	t.Helper()
	records := []object{newObject(t, "Team", "payments", v1alpha1.TeamSpec{
		ComplianceTiers: []v1alpha1.ComplianceTier{"standard", "hipaa"},
		Labels:          map[string][]string{"profile": {"p0"}},
	})}
	for i := range fleetSize {
		records = append(records, newObject(t, "TenantCluster", fmt.Sprint("cluster-", i), cluster(i)), profile(t, i))
	}
	return records
}

func cluster(i int) v1alpha1.TenantClusterSpec {
	iam := "arn:aws:iam::" + account + ":"
	spec := v1alpha1.TenantClusterSpec{
		Local:           i == 0,
		CNI:             "cilium",
		Gateway:         &v1alpha1.Gateway{Namespace: "gateway", Name: "shared"},
		GitOps:          &v1alpha1.GitOps{Engine: "flux", Namespace: "flux-system"},
		ProviderConfigs: v1alpha1.ProviderConfigs{Data: "data", Identity: "identity", Cluster: "cluster", Teardown: "teardown"},
		AWS: v1alpha1.AWS{
			AccountID: account, Region: "us-east-1", ClusterName: fmt.Sprint("cluster-", i), AccessLogBucket: "example-access-logs",
			PermissionsBoundaryARN: iam + "policy/leasehold-boundary", NodeRoleARN: iam + "role/node", BackupRoleARN: iam + "role/backup",
			VPC: &v1alpha1.VPC{
				ID: fmt.Sprintf("vpc-%017x", i), CIDR: fmt.Sprintf("10.%d.0.0/16", i), NodeSecurityGroupID: fmt.Sprintf("sg-%017x", i),
				SubnetIDs: []string{fmt.Sprintf("subnet-%017x", 2*i), fmt.Sprintf("subnet-%017x", 2*i+1)},
			},
		},
	}
	if !spec.Local {
		spec.ProviderConfigs.Kubernetes = spec.AWS.ClusterName
		spec.DedicatedTo = &v1alpha1.Dedication{ComplianceTier: "hipaa"}
	}
	return spec
}

func profile(t *testing.T, i int) object {
	t.Helper()
	return must(manifests.Parse(fmt.Appendf(nil, `
apiVersion: leasehold.dev/v1alpha1
kind: TenantProfile
metadata: {name: profile-%d}
spec:
  selector: {matchLabels: {profile: p%[1]d, leasehold.dev/compliance-tier: hipaa}}
  quota: {cpu: "8", memory: 16Gi}
  resources:
    - apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: {name: allow-metrics-%[1]d}
      spec:
        podSelector: {}
        policyTypes: [Ingress]
        ingress:
          - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
            ports: [{port: 9090, protocol: TCP}]
`, i)))(t)[0]
}

func newObject(t *testing.T, kind, name string, spec any) object {
	t.Helper()
	data := must(json.Marshal(struct {
		metav1.TypeMeta

		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     any               `json:"spec"`
	}{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}, Metadata: metav1.ObjectMeta{Name: name}, Spec: spec}))(t)
	o := &unstructured.Unstructured{}
	check(t, o.UnmarshalJSON(data))
	return o
}
