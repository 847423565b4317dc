package engines

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
)

const (
	argoAPI           = "argoproj.io/v1alpha1"
	refreshAnnotation = "argocd.argoproj.io/refresh"
	// Argo CD watches every kind that it is not told to leave out, and Crossplane's are many and busy.
	argoExclusions = `[{apiGroups: ["*.crossplane.io", "*.upbound.io"], kinds: ["*"]}]`
)

type argoCD struct{ *installation }

// ArgoCD runs Argo CD's application and ApplicationSet controllers, its repository server and their cache, on a cluster that has the
// CRDs of its apps. As in a real installation, the controller is a cluster administrator, and only an app's project limits it.
var ArgoCD = Installer{
	Name: v1alpha1.ArgoCD, programs: []string{"argocd", "helm", "kustomize", "valkey-server"},
	engine: func(i *installation) startable { return argoCD{installation: i} },
}

func (a argoCD) start(ctx context.Context) error {
	if err := a.configure(ctx); err != nil {
		return err
	}
	kubeconfig, err := a.serviceAccount(ctx, "argocd-application-controller", "cluster-admin")
	if err != nil {
		return err
	}
	addresses, err := freeAddresses(4)
	if err != nil {
		return err
	}
	cache, repoServer, repoMetrics, controllerMetrics := addresses[0], addresses[1], addresses[2], addresses[3]
	if err := a.serve(ctx, "argocd-cache", cache, nil, "valkey-server", "--bind", loopback, "--port", portOf(cache), "--save", ""); err != nil {
		return err
	}
	err = a.runServer(ctx, "argocd-repo-server", repoServer, nil, "--redis="+cache, "--disable-tls",
		"--address="+loopback, "--port="+portOf(repoServer), "--metrics-address="+loopback, "--metrics-port="+portOf(repoMetrics))
	if err != nil {
		return err
	}
	if err := a.runSetController(ctx, repoServer); err != nil {
		return err
	}
	// ARGOCD_FAKE_IN_CLUSTER makes the destination kubernetes.default.svc mean the kubeconfig's cluster.
	return a.runServer(ctx, "argocd-application-controller", controllerMetrics, []string{"KUBECONFIG=" + kubeconfig, "ARGOCD_FAKE_IN_CLUSTER=true"},
		"--redis="+cache, "--repo-server="+repoServer, "--repo-server-plaintext", "--metrics-port="+portOf(controllerMetrics),
		// An Application then shows each object's health, which is otherwise only in the cache.
		"--persist-resource-health")
}

func (a argoCD) runSetController(ctx context.Context, repoServer string) error {
	const name = "argocd-applicationset-controller"
	if err := a.installCRDs(ctx, filepath.Join(a.Schemas, "argo-cd", "applicationset-crd.yaml")); err != nil {
		return err
	}
	kubeconfig, err := a.serviceAccount(ctx, name, "cluster-admin")
	if err != nil {
		return err
	}
	addresses, err := freeAddresses(2)
	if err != nil {
		return err
	}
	probe, webhook := addresses[0], addresses[1]
	return a.runServer(ctx, name, probe, []string{"KUBECONFIG=" + kubeconfig, "ARGOCD_FAKE_IN_CLUSTER=true", "SSL_CERT_FILE=" + a.Git.certificateFile()},
		"--argocd-repo-server="+repoServer, "--repo-server-plaintext", "--metrics-addr=0", "--probe-addr="+probe, "--webhook-addr="+webhook,
		"--token-ref-strict-mode", "--allowed-scm-providers=https://"+a.Git.Host()+"/api/v3/")
}

// runServer runs one of the servers that the argocd program holds, with every path that it uses moved into the installation's folder.
func (a argoCD) runServer(ctx context.Context, name, address string, env []string, flags ...string) error {
	env = append(env, "ARGOCD_BINARY_NAME="+name, "ARGOCD_GPG_ENABLED=false", "ARGOCD_TLS_DATA_PATH="+filepath.Dir(a.Git.certificateFile()),
		"ARGOCD_SSH_DATA_PATH="+a.dir, "ARGOCD_PLUGINSOCKFILEPATH="+a.dir, "ARGOCD_ASK_PASS_SOCK="+filepath.Join(a.dir, "askpass.sock"))
	return a.serve(ctx, name, address, env, append([]string{"argocd"}, flags...)...)
}

func (a argoCD) configure(ctx context.Context) error {
	meta := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: a.Namespace, Name: name, Labels: map[string]string{"app.kubernetes.io/part-of": "argocd"}}
	}
	settings := map[string]string{"resource.exclusions": argoExclusions}
	maps.Copy(settings, a.ArgoCDSettings)
	return a.create(ctx,
		&corev1.ConfigMap{ObjectMeta: meta("argocd-cm"), Data: settings},
		&corev1.Secret{ObjectMeta: meta("argocd-secret"), StringData: map[string]string{"server.secretkey": rand.Text()}})
}

// Refresh compares each of the repository's Applications with its newest commit.
func (a argoCD) Refresh(ctx context.Context, repoURL string) error {
	applications, err := find(ctx, a.Cluster, argoAPI, "Application", "spec.source.repoURL", repoURL)
	if err != nil {
		return err
	}
	return a.request(ctx, applications, refreshAnnotation, "normal", func(o *object) bool { return o.GetAnnotations()[refreshAnnotation] == "" })
}

// Hurry asks for a comparison of each of the repository's Applications. Argo CD has no setting for its pauses
// between retries, which last five minutes in all, so the time of a failed attempt is moved into the past.
func (a argoCD) Hurry(ctx context.Context, repoURL string) error {
	applications, err := find(ctx, a.Cluster, argoAPI, "Application", "spec.source.repoURL", repoURL)
	if err != nil {
		return ignoreNoApp(err)
	}
	for _, app := range applications {
		if text(&app, "status.operationState.phase") != "Running" || text(&app, "status.operationState.finishedAt") == "" {
			continue
		}
		earlier := fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q}, "status": {"operationState": {"finishedAt": %q}}}`,
			app.GetResourceVersion(), time.Now().Add(-time.Hour).UTC().Format(time.RFC3339))
		// After a conflict, the attempt may already have begun.
		err := a.Cluster.Client.Patch(ctx, app.DeepCopy(), client.RawPatch(types.MergePatchType, earlier))
		if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return fmt.Errorf("cannot bring forward the retry of %s: %w", app.GetName(), err)
		}
	}
	return a.annotate(ctx, applications, refreshAnnotation, "normal")
}

// HurryRequests refreshes the repository's ApplicationSets, as a webhook does. It also touches the repository's project
// if that is being deleted, since Argo CD can take minutes to see that the last preview has gone. And it refreshes each
// Application that was compared and has never begun a sync, since Argo CD takes as long to see that its project now allows one.
func (a argoCD) HurryRequests(ctx context.Context, repoURL string) error {
	sets, errSets := find(ctx, a.Cluster, argoAPI, "ApplicationSet", "spec.template.spec.source.repoURL", repoURL)
	projects, errProjects := find(ctx, a.Cluster, argoAPI, "AppProject", "spec.sourceRepos", fmt.Sprint([]string{repoURL}))
	projects = slices.DeleteFunc(projects, func(o object) bool { return o.GetDeletionTimestamp() == nil })
	heldBack, errApplications := find(ctx, a.Cluster, argoAPI, "Application", "spec.source.repoURL", repoURL)
	heldBack = slices.DeleteFunc(heldBack, func(o object) bool {
		return text(&o, "status.sync.status") == "" || text(&o, "operation") != "" || text(&o, "status.operationState") != ""
	})
	return errors.Join(ignoreNoApp(errSets), ignoreNoApp(errProjects), ignoreNoApp(errApplications),
		a.annotate(ctx, heldBack, refreshAnnotation, "normal"),
		a.annotate(ctx, sets, "argocd.argoproj.io/application-set-refresh", "true"),
		a.annotate(ctx, projects, "example.org/hurried", time.Now().Format(time.RFC3339Nano)))
}

// Report reads the app's Application.
func (a argoCD) Report(ctx context.Context, repoURL, path string) (Report, error) {
	applications, err := find(ctx, a.Cluster, argoAPI, "Application", "spec.source.repoURL", repoURL)
	if err != nil {
		return Report{}, err
	}
	at := slices.IndexFunc(applications, func(o object) bool { return text(&o, "spec.source.path") == path })
	if at < 0 {
		return Report{}, fmt.Errorf("%w: no Application follows %s in %s", ErrNoApp, path, repoURL)
	}
	app := &applications[at]
	busy := text(app, "operation") != ""
	report := Report{
		Paused: !busy && text(app, "spec.syncPolicy.automated") == "",
		GaveUp: !busy && text(app, "status.operationState.phase") == "Failed",
		Messages: strings.Join(slices.Concat(messages(app, "status.conditions"),
			[]string{text(app, "status.operationState.message")}, messages(app, "status.operationState.syncResult.resources")), "\n"),
	}
	if !busy && text(app, "status.sync.status") == "Synced" {
		report.Applied = text(app, "status.sync.revision")
	}
	return report, nil
}
