package eks

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/apis/aws"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/observed"
	"leasehold.dev/leasehold/fn/internal/core/resource"
)

const (
	adminKeyPrefix      = "admin/"
	keyKubeconfig       = "connection/kubeconfig"
	keyKubernetesConfig = "connection/kubernetes"
	keyHelmConfig       = "connection/helm"
	kubeconfigEntry     = "kubeconfig"
)

func adminKey(arn string) string { return adminKeyPrefix + naming.Hash(arn) }

// admins composes an access entry for each administrator, and revokes the entries of those that the record no longer lists.
func (c *Creation) admins() []resource.Resource {
	var all []resource.Resource
	place := c.Cluster.AWS
	for _, arn := range slices.Sorted(slices.Values(c.Cluster.Create.AdminARNs)) {
		key := adminKey(arn)
		all = append(all,
			c.retained(key, &aws.AccessEntry{Region: place.Region, ClusterName: place.ClusterName, PrincipalARN: arn, KubernetesGroups: []string{}, Tags: c.f.Tags}),
			c.retained(key+"/policy", &aws.AccessPolicyAssociation{
				Region: place.Region, ClusterName: place.ClusterName, PrincipalARN: arn, AccessScope: aws.AccessScope{Type: "cluster"},
				PolicyARN: "arn:" + c.Cluster.Partition() + ":eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy",
			}, key))
	}
	for _, key := range c.unwanted(adminKeyPrefix, all) {
		// Deleting an entry removes its policy too, so an association is only dropped.
		if seen := c.f.Observed.Get(key); seen.Kind == (aws.AccessEntry{}).Kind().Name && !seen.May("Delete") {
			entry := observed.ForProvider[aws.AccessEntry](seen)
			entry.KubernetesGroups = append([]string{}, entry.KubernetesGroups...)
			all = append(all, lastPass(c.retained(key, &entry), c.Cluster.ProviderConfigs.Provision))
		}
	}
	return all
}

// unwanted returns, in order, the observed keys with a prefix that none of some resources has.
func (c *Creation) unwanted(prefix string, wanted []resource.Resource) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.f.Observed)), func(key string) bool {
		return !strings.HasPrefix(key, prefix) || slices.ContainsFunc(wanted, func(r resource.Resource) bool { return r.Key == key })
	})
}

// ConnectionName returns the name of the ClusterProviderConfigs that a record composes for its cluster. It differs for each record of one name,
// because tenants keep a deleted record's in use, and no other record can own them until the tenants have let go.
func ConnectionName(c model.Cluster, state observed.State, recordUID string) string {
	name := c.PlaceholderConnection()
	if recordUID != "" {
		name = naming.Unique(63, name, recordUID[:min(len(recordUID), 8)])
	}
	return cmp.Or(state.Get(keyKubernetesConfig).Metadata.Name, state.Get(keyHelmConfig).Metadata.Name, name)
}

type providerConfigSpec struct {
	Credentials struct {
		Source    string `json:"source"`
		SecretRef struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
			Key       string `json:"key"`
		} `json:"secretRef"`
	} `json:"credentials"`
	Identity struct {
		Type   string `json:"type"`
		Source string `json:"source"`
	} `json:"identity"`
}

// connection composes the hub's way in, unless the record names its own. No token is stored: the providers sign each request as their pods' roles.
func (c *Creation) connection() []resource.Resource {
	secret := &corev1.Secret{
		TypeMeta:   resource.Type("v1", "Secret"),
		ObjectMeta: metav1.ObjectMeta{Name: c.f.Owner.ObjectName(keyKubeconfig), Namespace: c.f.Namespace, Labels: c.f.Labels},
		Data:       map[string][]byte{kubeconfigEntry: c.kubeconfig()},
	}
	var spec providerConfigSpec
	spec.Credentials.Source, spec.Identity.Type, spec.Identity.Source = "Secret", "AWSWebIdentityCredentials", "InjectedIdentity"
	ref := &spec.Credentials.SecretRef
	ref.Namespace, ref.Name, ref.Key = secret.Namespace, secret.Name, kubeconfigEntry

	var all []resource.Resource
	add := func(key, apiVersion, inUse string) {
		if inUse == c.Connection {
			all = append(all, resource.Resource{Key: key, OnHub: true, Needs: []string{keyKubeconfig}, Object: &resource.Custom[providerConfigSpec]{
				TypeMeta: resource.Type(apiVersion, "ClusterProviderConfig"), Metadata: metav1.ObjectMeta{Name: c.Connection, Labels: c.f.Labels}, Spec: spec,
			}})
		}
	}
	add(keyKubernetesConfig, resource.ObjectType.APIVersion, c.Cluster.ProviderConfigs.Kubernetes)
	add(keyHelmConfig, resource.ReleaseType.APIVersion, c.Cluster.ProviderConfigs.Helm)
	if len(all) == 0 {
		return nil
	}
	return append(all, resource.Resource{Key: keyKubeconfig, OnHub: true, Object: secret})
}

// kubeconfig returns the cluster's address and certificate. The providers read the EKS cluster's name from the name of its one cluster.
func (c *Creation) kubeconfig() []byte {
	eks := observed.AtProvider[aws.CreatedEKSClusterObservation](c.seen())
	last := observed.As[corev1.Secret](c.f.Observed.Get(keyKubeconfig)).Data[kubeconfigEntry]
	if eks.Endpoint == "" && len(last) > 0 {
		return last
	}
	type cluster struct {
		Server      string `json:"server"`
		Certificate string `json:"certificate-authority-data,omitempty"`
	}
	type context struct {
		Cluster string `json:"cluster"`
		User    string `json:"user"`
	}
	type entry struct {
		Name    string    `json:"name"`
		Cluster *cluster  `json:"cluster,omitempty"`
		Context *context  `json:"context,omitempty"`
		User    *struct{} `json:"user,omitempty"`
	}
	name, server := c.Cluster.EKSARN(), &cluster{Server: eks.Endpoint}
	for _, authority := range eks.CertificateAuthority {
		server.Certificate = authority.Data
	}
	text, _ := json.Marshal(struct { //nolint:errchkjson // It holds only strings.
		metav1.TypeMeta `json:",inline"`

		Current  string  `json:"current-context"`
		Clusters []entry `json:"clusters"`
		Contexts []entry `json:"contexts"`
		Users    []entry `json:"users"`
	}{
		TypeMeta: resource.Type("v1", "Config"), Current: name, Clusters: []entry{{Name: name, Cluster: server}},
		Contexts: []entry{{Name: name, Context: &context{Cluster: name, User: name}}}, Users: []entry{{Name: name, User: &struct{}{}}},
	})
	return text
}
