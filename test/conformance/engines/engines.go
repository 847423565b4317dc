// Package engines runs real Argo CD and real Flux as local processes, and serves them Git and pull requests on loopback.
// It knows nothing of what Leasehold composes, so a test can set an engine's own report against a tenant's status.
//
// Call controlplane.Isolate first, because Argo CD's controller binds its metrics port on every interface.
package engines

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
)

// An Engine is a GitOps engine that runs against one cluster.
type Engine interface {
	// Refresh does what a Git host's webhook does for a repository, and waits until the engine has looked at it.
	// The engine may still be applying what it found. It is an error if nothing follows the repository.
	Refresh(ctx context.Context, repoURL string) error
	// Hurry brings forward what the engine would do by itself within minutes: its next look at a repository,
	// and its next attempt at a sync that failed. It does not wait, and it is no error if nothing follows the repository.
	Hurry(ctx context.Context, repoURL string) error
	// HurryRequests brings forward the engine's next look at a repository's pull requests, and not at the apps that it has synced. It does not wait either.
	HurryRequests(ctx context.Context, repoURL string) error
	// Report returns what the engine says about the app that follows one folder of a repository.
	Report(ctx context.Context, repoURL, path string) (Report, error)
	// Stop ends the engine's processes, and leaves its objects on the cluster.
	Stop()
}

// ErrNoApp means that the engine has no app for a repository or a folder.
var ErrNoApp = errors.New("the engine has no such app")

// A Report is an engine's own view of an app.
type Report struct {
	// Paused is true if the engine is set not to apply new commits.
	Paused bool
	// Applied is the commit that the cluster matches. It is empty while the engine is busy or failing.
	Applied string
	// GaveUp is true if the engine will not try a failed commit again. Flux never gives up.
	GaveUp bool
	// Messages holds every message in the app's status, one on each line.
	Messages string
}

// Options say where an engine runs.
type Options struct {
	// Root is the top of the checkout, where `make engine-programs` has run.
	Root string
	// Schemas is the folder of upstream schemas.
	Schemas string
	// Cluster is the cluster that the engine is installed on, and Namespace is made there for it.
	Cluster   *controlplane.Cluster
	Namespace string
	// Git is the only server that the engine trusts.
	Git *GitServer
	// Services, if set, is how the engine reaches every HTTPS server that is not on loopback.
	Services *Services
	// LogPrefix starts the path of each process's log.
	LogPrefix string
	// ArgoCDSettings are added to the argocd-cm ConfigMap.
	ArgoCDSettings map[string]string
}

// An Installer starts one of the engines.
type Installer struct {
	// Name is the engine's name in a TenantCluster.
	Name v1alpha1.Engine

	programs []string
	engine   func(*installation) startable
}

type startable interface {
	Engine
	start(ctx context.Context) error
}

// FindPrograms returns an error that names a program which the engine needs and PATH lacks.
func (in Installer) FindPrograms() error {
	for _, program := range append([]string{"git"}, in.programs...) {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
	return nil
}

// Start installs the engine on a cluster, and runs it until Stop. ctx bounds only the start.
func (in Installer) Start(ctx context.Context, options Options) (Engine, error) {
	i, err := newInstallation(ctx, options)
	if err != nil {
		return nil, err
	}
	engine := in.engine(i)
	if err := engine.start(ctx); err != nil {
		engine.Stop()
		return nil, fmt.Errorf("cannot start %s: %w", in.Name, err)
	}
	return engine, nil
}

type object = unstructured.Unstructured

// find returns the objects of a kind that have a value at a dotted path. It is an error if there is none.
func find(ctx context.Context, c *controlplane.Cluster, apiVersion, kind, path, value string) ([]object, error) {
	all, err := c.List(ctx, apiVersion, kind)
	if err != nil {
		return nil, fmt.Errorf("cannot list each %s: %w", kind, err)
	}
	found := slices.DeleteFunc(all, func(o object) bool { return text(&o, path) != value })
	if len(found) == 0 {
		return nil, fmt.Errorf("%w: no %s has %s: %s", ErrNoApp, kind, path, value)
	}
	return found, nil
}

func ignoreNoApp(err error) error {
	if errors.Is(err, ErrNoApp) {
		return nil
	}
	return err
}

// text returns the value at a dotted path as text, or "" if there is none.
func text(o *object, path string) string {
	value, found, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split(path, ".")...)
	if !found {
		return ""
	}
	return fmt.Sprint(value)
}

// messages returns the message of each item in the list at a dotted path.
func messages(o *object, path string) []string {
	items, _, _ := unstructured.NestedSlice(o.Object, strings.Split(path, ".")...)
	var found []string
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, text(&object{Object: fields}, "message"))
		}
	}
	return found
}
