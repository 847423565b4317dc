package engines

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/controlplane"
)

const (
	loopback = "127.0.0.1"
	// tokenSeconds outlasts any run. A kubelet would renew the token.
	tokenSeconds = int64(24 * 60 * 60)
)

// An installation holds the processes and files of one engine on one cluster.
type installation struct {
	Options

	dir       string
	processes []*exec.Cmd
}

func newInstallation(ctx context.Context, options Options) (*installation, error) {
	if err := options.Cluster.Apply(ctx, controlplane.Ref("v1", "Namespace", "", options.Namespace)); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "leasehold-engine-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a working folder: %w", err)
	}
	return &installation{Options: options, dir: dir}, nil
}

// Stop ends the processes and removes their files. It keeps their logs.
func (i *installation) Stop() {
	for _, cmd := range slices.Backward(i.processes) {
		_ = cmd.Process.Kill() // It fails only if the process has already exited.
		_ = cmd.Wait()         // It reports the kill.
	}
	_ = os.RemoveAll(i.dir) // What stays behind is in the system's temporary folder.
}

// serve runs a program, and waits until it listens on an address. The program gets only PATH
// and the environment given, so that it finds none of the developer's clusters or credentials.
func (i *installation) serve(ctx context.Context, name, address string, env []string, command ...string) error {
	logFile := i.LogPrefix + name + ".log"
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return fmt.Errorf("cannot open the log of %s: %w", name, err)
	}
	home, err := os.MkdirTemp(i.dir, "home-")
	if err != nil {
		return errors.Join(fmt.Errorf("cannot make a folder for %s: %w", name, err), log.Close())
	}
	cmd := exec.Command(command[0], command[1:]...) //nolint:noctx // It outlives the context that started it.
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "GOGC=300"}, env...)
	if i.Services != nil {
		cmd.Env = append(cmd.Env, "HTTPS_PROXY="+i.Services.proxy.URL, "NO_PROXY="+loopback)
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = home, log, log, controlplane.DiesWithParent()
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return fmt.Errorf("cannot start %s: %w", name, err)
	}
	i.processes = append(i.processes, cmd)
	return controlplane.Poll(ctx, func() error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return fmt.Errorf("%s does not listen (its log is %s): %w", name, logFile, err)
		}
		return connection.Close()
	})
}

// serviceAccount makes a ServiceAccount that is bound to a ClusterRole, and returns the path of a kubeconfig that signs in as it.
func (i *installation) serviceAccount(ctx context.Context, name, clusterRole string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: i.Namespace, Name: name}}
	err := i.create(ctx, account, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: i.Namespace + ":" + name},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: clusterRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: i.Namespace, Name: name}},
	})
	if err != nil {
		return "", err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(tokenSeconds)}}
	if err := i.Cluster.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return "", fmt.Errorf("cannot get a token for %s: %w", name, err)
	}
	path := filepath.Join(i.dir, name+".kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: i.Cluster.Config.Host, CertificateAuthorityData: i.Cluster.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: request.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: i.Namespace}},
		CurrentContext: name,
	}, path)
}

// create makes the objects that an earlier installation has not left on the cluster.
func (i *installation) create(ctx context.Context, objects ...client.Object) error {
	for _, o := range objects {
		if err := client.IgnoreAlreadyExists(i.Cluster.Client.Create(ctx, o)); err != nil {
			return fmt.Errorf("cannot create %T %s: %w", o, o.GetName(), err)
		}
	}
	return nil
}

// installCRDs applies the CRDs in a file or folder, and waits until they are served.
func (i *installation) installCRDs(ctx context.Context, path string) error {
	crds, err := manifests.Read(path)
	if err != nil {
		return err
	}
	if err := i.Cluster.Apply(ctx, crds...); err != nil {
		return err
	}
	for _, crd := range crds {
		if err := i.Cluster.WaitFor(ctx, crd, "Established"); err != nil {
			return err
		}
	}
	return nil
}

func (i *installation) annotate(ctx context.Context, objects []object, annotation, value string) error {
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, annotation, value))
	for _, o := range objects {
		if err := client.IgnoreNotFound(i.Cluster.Client.Patch(ctx, o.DeepCopy(), patch)); err != nil {
			return fmt.Errorf("cannot annotate %s %s: %w", o.GetKind(), o.GetName(), err)
		}
	}
	return nil
}

// request annotates each object, and waits until the engine shows that it has handled the annotation.
func (i *installation) request(ctx context.Context, objects []object, annotation, value string, handled func(*object) bool) error {
	if err := i.annotate(ctx, objects, annotation, value); err != nil {
		return err
	}
	return controlplane.Poll(ctx, func() error {
		for _, o := range objects {
			live, err := i.Cluster.Get(ctx, &o)
			if client.IgnoreNotFound(err) != nil {
				return err
			}
			if err == nil && !handled(live) {
				return fmt.Errorf("the engine has not handled %s on %s %s", annotation, o.GetKind(), o.GetName())
			}
		}
		return nil
	})
}

// freeAddresses returns different addresses on loopback, on which nothing listens now.
func freeAddresses(n int) ([]string, error) {
	var addresses []string
	for range n {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return nil, fmt.Errorf("cannot find a free port: %w", err)
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
