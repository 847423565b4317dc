package engines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/standin/managed"
)

const (
	fluxSourceAPI    = "source.toolkit.fluxcd.io/v1"
	fluxKustomizeAPI = "kustomize.toolkit.fluxcd.io/v1"
	fluxHelmAPI      = "helm.toolkit.fluxcd.io/v2"
	fluxOperatorAPI  = "fluxcd.controlplane.io/v1"
	fluxOperator     = "flux-operator"
	requestedAt      = "reconcile.fluxcd.io/requestedAt"
)

type flux struct{ *installation }

var fluxPrograms = []string{"source-controller", "kustomize-controller", "helm-controller", fluxOperator}

// Flux runs Flux's source, kustomize and helm controllers and Flux Operator, locked down for several tenants. As in a real
// installation, the last three are cluster administrators, and only impersonation limits an app.
var Flux = Installer{
	Name: v1alpha1.Flux, programs: fluxPrograms,
	engine: func(i *installation) startable { return flux{installation: i} },
}

func (f flux) start(ctx context.Context) error {
	configs := map[string]string{}
	for _, program := range fluxPrograms {
		config, err := f.configOf(ctx, program)
		if err != nil {
			return err
		}
		// Each program needs more kinds than Leasehold composes.
		if err := f.installCRDs(ctx, filepath.Join(config, "crd", "bases")); err != nil {
			return err
		}
		configs[program] = config
	}
	role, err := manifests.Read(filepath.Join(configs["source-controller"], "rbac", "role.yaml"))
	if err != nil {
		return err
	}
	role[0].SetName("flux-source-controller")
	if err := f.Cluster.Apply(ctx, role[0]); err != nil {
		return err
	}
	addresses, err := freeAddresses(1)
	if err != nil {
		return err
	}
	err = f.runController(ctx, "source-controller", role[0].GetName(),
		"--storage-path="+f.dir, "--storage-addr="+addresses[0], "--storage-adv-addr="+addresses[0])
	if err != nil {
		return err
	}
	err = f.runController(ctx, fluxOperator, "cluster-admin", "--default-service-account=default", "--web-server-port=0", "--enable-leader-election=false")
	if err != nil {
		return err
	}
	lockedDown := []string{"--no-cross-namespace-refs", "--default-service-account=default"}
	if err := f.runController(ctx, "helm-controller", "cluster-admin", lockedDown...); err != nil {
		return err
	}
	return f.runController(ctx, "kustomize-controller", "cluster-admin", append(lockedDown, "--no-remote-bases")...)
}

func (f flux) runController(ctx context.Context, name, clusterRole string, flags ...string) error {
	kubeconfig, err := f.serviceAccount(ctx, name, clusterRole)
	if err != nil {
		return err
	}
	health, err := freeAddresses(1)
	if err != nil {
		return err
	}
	env := []string{"KUBECONFIG=" + kubeconfig, "RUNTIME_NAMESPACE=" + f.Namespace, "SSL_CERT_FILE=" + f.Git.certificateFile()}
	if name == fluxOperator {
		// It refuses to start without this.
		env = append(env, "GODEBUG=fips140=on")
	}
	return f.serve(ctx, name, health[0], env, append([]string{name, "--metrics-addr=0", "--health-addr=" + health[0]}, flags...)...)
}

// configOf returns the folder of manifests in the Go module that a program was built from.
func (f flux) configOf(ctx context.Context, program string) (string, error) {
	module := "github.com/fluxcd/" + program
	if program == fluxOperator {
		module = "github.com/controlplaneio-fluxcd/" + program
	}
	cmd := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module)
	cmd.Dir = filepath.Join(f.Root, "test", "tools", "flux")
	dir, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("cannot find the source of %s; run `make engine-programs`: %w", program, err)
	}
	return filepath.Join(strings.TrimSpace(string(dir)), "config"), nil
}

// Refresh fetches the repository, and then applies each of its folders again.
func (f flux) Refresh(ctx context.Context, repoURL string) error {
	sources, syncs, err := f.following(ctx, repoURL)
	if err != nil {
		return err
	}
	now := time.Now().Format(time.RFC3339Nano)
	handled := func(o *object) bool { return text(o, "status.lastHandledReconcileAt") == now }
	for _, objects := range [][]object{sources, syncs} {
		if err := f.request(ctx, objects, requestedAt, now, handled); err != nil {
			return err
		}
	}
	return nil
}

// Hurry asks for a pass over the repository's objects, which is all that their intervals do.
func (f flux) Hurry(ctx context.Context, repoURL string) error {
	sources, syncs, err := f.following(ctx, repoURL)
	if err != nil {
		return ignoreNoApp(err)
	}
	return f.annotate(ctx, append(sources, syncs...), requestedAt, time.Now().Format(time.RFC3339Nano))
}

// HurryRequests asks for a pass over the repository's ResourceSetInputProviders.
func (f flux) HurryRequests(ctx context.Context, repoURL string) error {
	providers, err := find(ctx, f.Cluster, fluxOperatorAPI, "ResourceSetInputProvider", "spec.url", strings.TrimSuffix(repoURL, ".git"))
	if err != nil {
		return ignoreNoApp(err)
	}
	return f.annotate(ctx, providers, requestedAt, time.Now().Format(time.RFC3339Nano))
}

// Report reads the app's Kustomization or HelmRelease, and its GitRepository.
func (f flux) Report(ctx context.Context, repoURL, path string) (Report, error) {
	sources, syncs, err := f.following(ctx, repoURL)
	if err != nil {
		return Report{}, err
	}
	at := slices.IndexFunc(syncs, func(o object) bool { return cmp.Or(text(&o, "spec.path"), text(&o, "spec.chart.spec.chart")) == path })
	if at < 0 {
		return Report{}, fmt.Errorf("%w: no Kustomization or HelmRelease follows %s in %s", ErrNoApp, path, repoURL)
	}
	sync := &syncs[at]
	source := &sources[indexOfSource(sources, sync)]
	report := Report{
		Paused:   text(sync, "spec.suspend") == "true" && text(source, "spec.suspend") == "true",
		Messages: strings.Join(append(messages(source, "status.conditions"), messages(sync, "status.conditions")...), "\n"),
	}
	if managed.ConditionOf(sync, "Ready").Status == "True" {
		report.Applied = appliedCommit(sync, source)
	}
	return report, nil
}

// appliedCommit returns the commit that a Ready Kustomization or HelmRelease has applied.
// A HelmRelease has only the start of the hash, in its chart's version, so only its source's newest commit can be told.
func appliedCommit(sync, source *object) string {
	if sync.GetKind() == "Kustomization" {
		_, commit, _ := strings.Cut(text(sync, "status.lastAppliedRevision"), "@sha1:")
		return commit
	}
	_, commit, fetched := strings.Cut(text(source, "status.artifact.revision"), "@sha1:")
	if !fetched || !strings.Contains(text(sync, "status.lastAttemptedRevision"), "+"+commit[:12]) {
		return ""
	}
	return commit
}

// following returns a repository's GitRepositories, and the Kustomizations and HelmReleases that read them.
func (f flux) following(ctx context.Context, repoURL string) (sources, syncs []object, err error) {
	sources, err = find(ctx, f.Cluster, fluxSourceAPI, "GitRepository", "spec.url", repoURL)
	if err != nil {
		return nil, nil, err
	}
	kustomizations, errKustomizations := f.Cluster.List(ctx, fluxKustomizeAPI, "Kustomization")
	releases, errReleases := f.Cluster.List(ctx, fluxHelmAPI, "HelmRelease")
	syncs = slices.DeleteFunc(slices.Concat(kustomizations, releases), func(o object) bool { return indexOfSource(sources, &o) < 0 })
	return sources, syncs, errors.Join(errKustomizations, errReleases)
}

func indexOfSource(sources []object, sync *object) int {
	name := cmp.Or(text(sync, "spec.sourceRef.name"), text(sync, "spec.chart.spec.sourceRef.name"))
	return slices.IndexFunc(sources, func(o object) bool {
		return o.GetNamespace() == sync.GetNamespace() && o.GetName() == name
	})
}
