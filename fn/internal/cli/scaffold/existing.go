package scaffold

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api/v1"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/setup"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// oldestVersion is the first Kubernetes that serves ValidatingAdmissionPolicy, which the guards are.
const oldestVersion = "1.30"

// An ExistingCluster is what the AWS CLI printed about a cluster.
type ExistingCluster struct {
	EKS *EKSCluster
	// VPCs and Subnets are nil if they were not given.
	VPCs    []VPC
	Subnets []Subnet
	// Name is the record's name. It defaults to the EKS cluster's.
	Name string
	// Spoke means that Crossplane runs on another cluster, whose record is there already.
	Spoke bool
}

// AddExisting drafts the record of an EKS cluster that exists, and returns the record's name.
func (r *Repository) AddExisting(e ExistingCluster, o ClusterOptions) (string, error) {
	arn := clusterARN.FindStringSubmatch(e.EKS.ARN)
	c := newRecord(cmp.Or(e.Name, RecordName(arn[3])), v1alpha1.AWS{Region: arn[1], AccountID: arn[2], ClusterName: arn[3]}, o)
	c.AWS.NodeRoleARN = c.IAMARN("role/" + setup.RoleName(c.Name, "node"))
	r.warnOfUnfit(e)
	r.setServiceAddresses(c, e.EKS)
	notes := comments{}
	if err := r.setVPC(c, e, notes); err != nil {
		return "", err
	}
	if !e.Spoke {
		c.Local = true
		r.Drafts = append(r.Drafts, File{Path: r.HubFile(), Text: recordText(c, notes)})
		return c.Name, nil
	}
	hub, err := r.hub()
	if err != nil {
		return "", err
	}
	secret, err := kubeconfigSecret(c, e.EKS)
	if err := cmp.Or(samePartition(hub, c), err); err != nil {
		return "", err
	}
	c.Zone, c.ProviderConfigs.Kubernetes = cmp.Or(o.Zone, hub.Zone), c.Name
	r.Drafts = append(r.Drafts, File{Path: r.spokeFile(c.Name), Text: stream(secret, recordText(c, notes))})
	return c.Name, nil
}

func (r *Repository) warnOfUnfit(e ExistingCluster) {
	eks := e.EKS
	if v, err := version.ParseGeneric(eks.Version); err == nil && v.LessThan(version.MustParseGeneric(oldestVersion)) {
		r.warn("the cluster runs Kubernetes %s, and Leasehold's admission policies need %s; upgrade it first", eks.Version, oldestVersion)
	}
	if eks.Status != "" && eks.Status != "ACTIVE" && eks.Status != "UPDATING" {
		r.warn("the cluster is %s, so AWS may not have reported all of it; run this again once it is ACTIVE", eks.Status)
	}
	if eks.KubernetesNetworkConfig.IPFamily == "ipv6" {
		r.warn("%s", model.IPv6Advice)
	}
	if eks.AccessConfig.AuthenticationMode == "CONFIG_MAP" {
		lost := "a Team's principalARNs cannot sign in"
		if e.Spoke {
			lost = "the hub cannot sign in"
		}
		r.warn("the cluster's authentication mode is CONFIG_MAP, which has no access entries, so %s; change it to API_AND_CONFIG_MAP", lost)
	}
	if public := eks.ResourcesVPCConfig.EndpointPublicAccess; e.Spoke && public != nil && !*public {
		r.warn("the cluster's API is private; give the hub a route to its VPC")
	}
}

// setServiceAddresses records the addresses that tenants' network policies would otherwise miss. EKS gives the API server
// the first address of the Service range, and DNS the tenth.
func (r *Repository) setServiceAddresses(c model.Cluster, eks *EKSCluster) {
	services, err := netip.ParsePrefix(eks.KubernetesNetworkConfig.ServiceIPv4CIDR)
	nth := func(n int) []string {
		address := services.Addr()
		for range n {
			address = address.Next()
		}
		return []string{address.String() + "/32"}
	}
	if first := services.Addr().String(); err == nil && first != "10.100.0.0" && first != "172.20.0.0" {
		c.Network = &v1alpha1.Network{APIServerCIDRs: nth(1)}
	}
	if !eks.ComputeConfig.Enabled {
		return
	}
	r.warn("the cluster uses EKS Auto Mode, which enforces no network policy until that is turned on in the ConfigMap kube-system/amazon-vpc-cni; do that before the first tenant")
	if err != nil {
		r.warn("Auto Mode answers DNS on each node, and tenants cannot reach that yet; set spec.dns.cidrs to the nameserver in a pod's /etc/resolv.conf")
		return
	}
	c.DNS = &v1alpha1.DNS{CIDRs: nth(10)}
	r.warn("Auto Mode answers DNS on each node, so spec.dns.cidrs is set to %s; check that this is the nameserver in a pod's /etc/resolv.conf", c.DNS.CIDRs[0])
}

// kubeconfigSecret returns the Secret that tells the hub's providers where a spoke is. It holds no credential: they sign
// each request with their own roles, for the cluster that the kubeconfig names.
func kubeconfigSecret(c model.Cluster, eks *EKSCluster) (string, error) {
	authority, err := base64.StdEncoding.DecodeString(eks.CertificateAuthority.Data)
	if err != nil {
		return "", fmt.Errorf("the cluster's certificateAuthority.data is not base64 (%w); give the output of `aws eks describe-cluster` unchanged", err)
	}
	if eks.Endpoint == "" || len(authority) == 0 {
		return "", errors.New("the cluster has no endpoint or certificate yet, and the hub needs both; run this again once it is ACTIVE")
	}
	name := c.AWS.ClusterName
	config := document(kubeconfig.Config{
		APIVersion: "v1", Kind: "Config", CurrentContext: name,
		Clusters:  []kubeconfig.NamedCluster{{Name: name, Cluster: kubeconfig.Cluster{Server: eks.Endpoint, CertificateAuthorityData: authority}}},
		Contexts:  []kubeconfig.NamedContext{{Name: name, Context: kubeconfig.Context{Cluster: name, AuthInfo: name}}},
		AuthInfos: []kubeconfig.NamedAuthInfo{{Name: name}},
	}, nil)
	return document(corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: setup.KubeconfigSecret(c.Name), Namespace: setup.Namespace},
		StringData: map[string]string{"kubeconfig": config},
	}, comments{"stringData": "This holds no credential, so it is safe in Git."}), nil
}
