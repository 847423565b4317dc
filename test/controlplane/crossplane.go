package controlplane

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
)

const (
	crossplaneNamespace = "crossplane-system"
	clientSecret        = "crossplane-tls-client"
)

func (cp *ControlPlane) startCrossplane(ctx context.Context, providerCRDs []*unstructured.Unstructured) error {
	source, err := cp.CrossplaneSource(ctx)
	if err != nil {
		return err
	}
	if err := cp.grantCrossplane(ctx, source, providerCRDs); err != nil {
		return err
	}
	kubeconfig, err := cp.writeKubeconfig(crossplaneIdentity)
	if err != nil {
		return err
	}
	env := []string{"KUBECONFIG=" + kubeconfig, "ENABLE_WEBHOOKS=false", "TLS_CLIENT_SECRET_NAME=" + clientSecret}
	if !cp.options.DefaultGC {
		env = append(env, relaxedGC)
	}
	if err := cp.initCrossplane(ctx, source, env); err != nil {
		return err
	}
	ports, err := cp.host.freePorts(2)
	if err != nil {
		return err
	}
	cache := cp.host.path(cp.name + "-xpkg-cache")
	if err := os.Mkdir(cache, 0o700); err != nil {
		return fmt.Errorf("cannot make Crossplane's package cache: %w", err)
	}
	packageRuntime, certificates := "External", cp.host.path(crossplaneIdentity)
	if cp.options.RunsPods {
		packageRuntime = "Deployment"
		certificates, err = cp.writeClientSecret(ctx)
		if err != nil {
			return err
		}
	}
	args := append([]string{
		"core", "start", "--package-runtime=" + packageRuntime, "--xpkg-cache-dir=" + cache,
		"--tls-client-certs-dir=" + certificates, "--metrics-port=" + ports[0], "--health-probe-port=" + ports[1],
	}, cp.options.CrossplaneFlags...)
	cp.crossplane, err = cp.host.start("crossplane", cp.inCheckout("bin", "crossplane-core"), env, args...)
	if err != nil {
		return err
	}
	cp.metricsURL = "http://" + net.JoinHostPort(loopback, ports[0]) + "/metrics"
	return cp.crossplane.waitUntil(ctx, func() error { _, err := cp.crossplaneMetrics(ctx); return err })
}

// initCrossplane runs the command of the chart's init container. That command fails if its CRDs or
// its RBAC rules are not in effect yet, so it is run until it succeeds, as a kubelet would run it.
func (cp *ControlPlane) initCrossplane(ctx context.Context, source string, env []string) error {
	env = append(env, "CRDS_PATH="+filepath.Join(source, "cluster", "crds"), "TLS_CA_SECRET_NAME=crossplane-root-ca")
	return Poll(ctx, func() error {
		p, err := cp.host.start("crossplane-init", cp.inCheckout("bin", "crossplane-core"), env, "core", "init")
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.exited:
		}
		if !p.cmd.ProcessState.Success() {
			return fmt.Errorf("%s ended with %s", p.name, p.cmd.ProcessState)
		}
		return nil
	})
}

// CrossplaneSource returns the folder in the module cache that the core was built from.
func (cp *ControlPlane) CrossplaneSource(ctx context.Context) (string, error) {
	if _, err := os.Stat(cp.inCheckout("bin", "crossplane-core")); err != nil {
		return "", fmt.Errorf("cannot find Crossplane; run `make tools`: %w", err)
	}
	cmd := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/crossplane/crossplane/v2")
	cmd.Dir, cmd.Env, cmd.Stderr = cp.inCheckout("test", "tools"), append(os.Environ(), "GOTOOLCHAIN=auto"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("cannot find Crossplane's source in the module cache: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// grantCrossplane gives Crossplane its chart's role, and what its RBAC manager
// would add. The manager itself is not run, because its metrics port is fixed.
func (cp *ControlPlane) grantCrossplane(ctx context.Context, source string, providerCRDs []*unstructured.Unstructured) error {
	roles, err := chartRoles(source)
	if err != nil {
		return err
	}
	if err := cp.Apply(ctx, roles...); err != nil {
		return err
	}
	name := metav1.ObjectMeta{Name: "crossplane"}
	for _, o := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: crossplaneNamespace}},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: crossplaneNamespace, Name: name.Name}},
		managerRole(providerCRDs),
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: name,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name.Name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: crossplaneNamespace, Name: name.Name}},
		},
	} {
		if err := cp.Client.Create(ctx, o); err != nil {
			return fmt.Errorf("cannot create %T %s: %w", o, o.GetName(), err)
		}
	}
	return nil
}

var (
	chartName      = regexp.MustCompile(`\{\{ template "crossplane.name" \. \}\}`)
	chartDirective = regexp.MustCompile(`(?m)^\s*\{\{-.*\}\}$`)
)

// chartRoles renders the chart's ClusterRoles. It treats every condition in the template as true, which matches the default values.
func chartRoles(source string) ([]*unstructured.Unstructured, error) {
	template, err := os.ReadFile(filepath.Join(source, "cluster", "charts", "crossplane", "templates", "clusterrole.yaml"))
	if err != nil {
		return nil, fmt.Errorf("cannot read Crossplane's chart: %w", err)
	}
	return manifests.Parse(chartDirective.ReplaceAll(chartName.ReplaceAll(template, []byte("crossplane")), nil))
}

// managerRole returns the rights that Crossplane's RBAC manager would grant for our XRDs and the providers' kinds.
func managerRole(providerCRDs []*unstructured.Unstructured) *rbacv1.ClusterRole {
	everything := []string{"*"}
	role := &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{
			Name:   "crossplane:rbac-manager-grants",
			Labels: map[string]string{"rbac.crossplane.io/aggregate-to-crossplane": "true"},
		},
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{v1alpha1.Group}, Resources: everything, Verbs: everything}},
	}
	for _, crd := range providerCRDs {
		plural, group, _ := strings.Cut(crd.GetName(), ".")
		role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{plural, plural + "/status"}, Verbs: everything})
	}
	return role
}
