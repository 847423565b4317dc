package controlplane

import (
	"context"
	"fmt"
	"net"
	"strings"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Cluster is an API server with RBAC on, its etcd, and the few controllers
// that need no nodes. It stores pods, and runs them only if it is given a node.
type Cluster struct {
	// Config, Client and Kubeconfig have an administrator's rights.
	Config     *rest.Config
	Client     client.Client
	Kubeconfig string

	name      string
	host      *host
	address   string
	discovery *discovery.DiscoveryClient
}

func startCluster(ctx context.Context, h *host, name string, moreControllers ...string) (*Cluster, error) {
	ports, err := h.freePorts(3)
	if err != nil {
		return nil, err
	}
	c := &Cluster{name: name, host: h, address: net.JoinHostPort(loopback, ports[0])}
	if err := c.connect(); err != nil {
		return nil, err
	}
	etcdURL := "http://" + net.JoinHostPort(loopback, ports[1])
	if err := c.startEtcd(etcdURL, "http://"+net.JoinHostPort(loopback, ports[2])); err != nil {
		return nil, err
	}
	if err := c.startAPIServer(ctx, etcdURL, ports[0]); err != nil {
		return nil, err
	}
	controllers := append([]string{"garbagecollector", "namespace", "clusterrole-aggregation", "resourcequota", "serviceaccount"}, moreControllers...)
	_, err = h.startAsset(name, "kube-controller-manager",
		"--kubeconfig="+c.Kubeconfig, "--controllers="+strings.Join(controllers, ","), "--root-ca-file="+h.path(serverIdentity, "ca.crt"),
		"--secure-port=0", "--leader-elect=false", "--kube-api-qps=200", "--kube-api-burst=400")
	return c, err
}

func (c *Cluster) startEtcd(clientURL, peerURL string) error {
	_, err := c.host.startAsset(c.name, "etcd",
		"--data-dir="+c.host.path(c.name+"-etcd"), "--unsafe-no-fsync", "--log-level=error",
		"--listen-client-urls="+clientURL, "--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	return err
}

func (c *Cluster) startAPIServer(ctx context.Context, etcdURL, port string) error {
	certificate, key := c.host.path(serverIdentity, "tls.crt"), c.host.path(serverIdentity, "tls.key")
	server, err := c.host.startAsset(c.name, "kube-apiserver",
		"--etcd-servers="+etcdURL,
		"--bind-address="+loopback, "--advertise-address="+loopback, "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file="+certificate, "--tls-private-key-file="+key,
		"--client-ca-file="+c.host.path(serverIdentity, "ca.crt"),
		"--service-account-key-file="+certificate, "--service-account-signing-key-file="+key,
		"--service-account-issuer=https://"+c.address,
		"--authorization-mode=RBAC", "--enable-priority-and-fairness=false",
		// Privileged pods are allowed, as on EKS, so that only Pod Security admission refuses them.
		"--allow-privileged=true",
		// Without this gate, Kubernetes 1.34 drops a pod's image volumes before admission sees them.
		"--feature-gates=ImageVolume=true")
	if err != nil {
		return err
	}
	return server.waitUntil(ctx, func() error {
		return c.discovery.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

func (c *Cluster) connect() error {
	var err error
	c.Kubeconfig, err = c.writeKubeconfig(adminIdentity)
	if err != nil {
		return err
	}
	c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	if err != nil {
		return fmt.Errorf("cannot read the kubeconfig of %s: %w", c.name, err)
	}
	// A client that is given files goes on reading them, and logs an error for ever once they are removed.
	if err := rest.LoadTLSFiles(c.Config); err != nil {
		return fmt.Errorf("cannot read the certificates of %s: %w", c.name, err)
	}
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	c.discovery, err = discovery.NewDiscoveryClientForConfig(c.Config)
	if err != nil {
		return fmt.Errorf("cannot make a client for %s: %w", c.name, err)
	}
	c.Client, err = client.New(c.Config, client.Options{})
	if err != nil {
		return fmt.Errorf("cannot make a client for %s: %w", c.name, err)
	}
	return nil
}

func (c *Cluster) writeKubeconfig(identity string) (string, error) {
	path := c.host.path(identity, c.name+".kubeconfig")
	err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{c.name: {
			Server: "https://" + c.address, CertificateAuthority: c.host.path(identity, "ca.crt"),
		}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{identity: {
			ClientCertificate: c.host.path(identity, "tls.crt"), ClientKey: c.host.path(identity, "tls.key"),
		}},
		Contexts:       map[string]*clientcmdapi.Context{c.name: {Cluster: c.name, AuthInfo: identity}},
		CurrentContext: c.name,
	}, path)
	if err != nil {
		return "", fmt.Errorf("cannot write a kubeconfig for %s: %w", identity, err)
	}
	return path, nil
}

// As returns a client that impersonates a user.
func (c *Cluster) As(user string, groups ...string) (client.Client, error) {
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	return client.New(config, client.Options{Mapper: c.Client.RESTMapper()})
}
