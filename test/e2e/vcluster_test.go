//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// exportedKubeconfig returns a kubeconfig of the shape that vCluster writes for Flux, after an edit. It is over twice as long,
// which shows that the policy has room within the API server's limit on its cost.
func exportedKubeconfig(t *testing.T, namespace string, edit func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo)) []byte {
	t.Helper()
	const user = "kubernetes-super-admin"
	pem := bytes.Repeat([]byte("\xfb\xff not a key\n"), 280)
	cluster := &clientcmdapi.Cluster{Server: "https://vcluster." + namespace + ".svc:443", CertificateAuthorityData: pem}
	auth := &clientcmdapi.AuthInfo{ClientCertificateData: pem, ClientKeyData: pem}
	edit(cluster, auth)
	written, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"kubernetes": cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: auth},
		Contexts:       map[string]*clientcmdapi.Context{user + "@kubernetes": {Cluster: "kubernetes", AuthInfo: user}},
		CurrentContext: user + "@kubernetes",
	})
	must(t, err)
	return written
}

func TestFluxsKubeconfigCanNameOnlyTheTenantsVirtualCluster(t *testing.T) {
	t.Parallel()
	const tenant = "team-alpha-shop"
	developer := newGuarded(t, guardedCluster(t), tenant, "").developer
	secret := func(name string, config []byte) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: tenant}, Data: map[string][]byte{"config": config}}
	}
	type (
		cluster = clientcmdapi.Cluster
		user    = clientcmdapi.AuthInfo
	)
	good := exportedKubeconfig(t, tenant, func(*cluster, *user) {})
	bad := map[string][]byte{
		"JSON":                       []byte(`{"users": [{"user": {"tokenFile": "/token"}}]}`),
		"a key after another ending": fmt.Appendf(nil, "%s    token: a\r    tokenFile: /token\n", good),
		"a key after a Unicode one":  fmt.Appendf(nil, "%s    token: a\u2028    tokenFile: /token\n", good),
	}
	for reason, edit := range map[string]func(*cluster, *user){
		"another tenant's server": func(c *cluster, _ *user) { c.Server = "https://vcluster.team-other-shop.svc:443" },
		"a longer address":        func(c *cluster, _ *user) { c.Server += "@other.example.org" },
		"a proxy":                 func(c *cluster, _ *user) { c.ProxyURL = "http://proxy.example.org" },
		"a token file":            func(_ *cluster, u *user) { u.TokenFile = "/token" },
		"a key file":              func(_ *cluster, u *user) { u.ClientKey = "/key" },
		"a command":               func(_ *cluster, u *user) { u.Exec = &clientcmdapi.ExecConfig{Command: "true"} },
	} {
		bad[reason] = exportedKubeconfig(t, tenant, edit)
	}

	const name = "vc-vcluster-flux"
	eventually(t, "the policy is in force", func() error {
		return refused(developer.Create(t.Context(), secret(name, bad["a proxy"]), client.DryRunAll), "kept for the kubeconfig")
	})
	must(t, developer.Create(t.Context(), secret("own", bad["a proxy"])))
	must(t, developer.Create(t.Context(), secret(name, good)))
	// Base64 ends in three ways, by the length of its input.
	for _, end := range []string{"\n", "\n\n"} {
		must(t, developer.Update(t.Context(), secret(name, fmt.Appendf(nil, "%s%s", good, end)), client.DryRunAll))
	}
	for reason, config := range bad {
		if err := refused(developer.Update(t.Context(), secret(name, config)), "kept for the kubeconfig"); err != nil {
			t.Errorf("%s: %v", reason, err)
		}
	}
}
