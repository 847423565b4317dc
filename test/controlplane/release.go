package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"leasehold.dev/leasehold/fn/hack/manifests"
)

// A Release is one version of Leasehold in the control plane's registry.
type Release struct {
	Version string
	// Function and Configuration are the package objects that an administrator applies.
	Function, Configuration *unstructured.Unstructured
	// InstallFile is the path of its install.yaml.
	InstallFile string

	install []*unstructured.Unstructured
}

// Publish runs `make publish` against the control plane's registry. It leaves
// out the dependencies on provider-aws, so that Crossplane never tries to pull them.
func (cp *ControlPlane) Publish(ctx context.Context, version string) (*Release, error) {
	return cp.publish(ctx, cp.options.Root, version)
}

// PublishFrom does what Publish does for another copy of the sources, such as an earlier release's.
// That copy borrows the checkout's Crossplane CLI, which would take minutes to build.
func (cp *ControlPlane) PublishFrom(ctx context.Context, sources, version string) (*Release, error) {
	if err := os.MkdirAll(filepath.Join(sources, "bin"), 0o700); err != nil {
		return nil, fmt.Errorf("cannot prepare %s: %w", sources, err)
	}
	err := os.Symlink(cp.inCheckout("bin", "crossplane"), filepath.Join(sources, "bin", "crossplane"))
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot prepare %s: %w", sources, err)
	}
	return cp.publish(ctx, sources, version)
}

func (cp *ControlPlane) publish(ctx context.Context, sources, version string) (*Release, error) {
	dist := cp.host.path("dist", version)
	cmd := exec.CommandContext(ctx, "make", "--old-file=bin/crossplane", "publish",
		"REGISTRY="+cp.registry.Listener.Addr().String()+"/platform", "VERSION="+version, "DIST="+dist,
		"FUNCTION_PLATFORMS=linux/"+runtime.GOARCH, "CLI_PLATFORMS=", "PROVIDER_REGISTRY=")
	cmd.Dir = sources
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cannot publish %s: %w\n%s", version, err, out)
	}
	installFile := filepath.Join(dist, "install.yaml")
	install, err := manifests.Read(installFile)
	if err != nil {
		return nil, err
	}
	packages, err := manifests.Read(filepath.Join(dist, "packages.yaml"))
	if err != nil {
		return nil, err
	}
	if len(packages) != 2 || packages[0].GetKind() != "Function" {
		return nil, fmt.Errorf("cannot read packages.yaml of %s: want a Function and then a Configuration", version)
	}
	return &Release{Version: version, Function: packages[0], Configuration: packages[1], InstallFile: installFile, install: install}, nil
}

// Install installs a release, upgrades to it or rolls back to it, through
// Crossplane's package manager. It returns when the API is served.
func (cp *ControlPlane) Install(ctx context.Context, r *Release) error {
	if err := cp.Apply(ctx, append(r.install, r.Function, r.Configuration)...); err != nil {
		return err
	}
	if !cp.options.RunsPods {
		if err := cp.runFunction(ctx, r); err != nil {
			return err
		}
	}
	revision, err := cp.activeRevision(ctx, r.Configuration)
	if err != nil {
		return err
	}
	if err := cp.WaitFor(ctx, revision, "RevisionHealthy"); err != nil {
		return err
	}
	for _, pkg := range []*unstructured.Unstructured{r.Function, r.Configuration} {
		if err := cp.WaitFor(ctx, pkg, "Installed", "Healthy"); err != nil {
			return err
		}
	}
	return cp.waitForXRDs(ctx)
}

// activeRevision waits for Crossplane to activate the revision that a package names.
func (cp *ControlPlane) activeRevision(ctx context.Context, pkg *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var active *unstructured.Unstructured
	err := Poll(ctx, func() error {
		revisions, err := cp.List(ctx, pkg.GetAPIVersion(), pkg.GetKind()+"Revision")
		if err != nil {
			return err
		}
		for _, revision := range revisions {
			if specField(&revision, "image") == specField(pkg, "package") && specField(&revision, "desiredState") == "Active" {
				active = &revision
				return nil
			}
		}
		live, err := cp.Get(ctx, pkg)
		return errors.Join(err, fmt.Errorf("%s has no active revision: %v", specField(pkg, "package"), live.Object["status"]))
	})
	return active, err
}

// waitForXRDs waits until every XRD is served. A Configuration is Healthy even if one of its XRDs is broken.
func (cp *ControlPlane) waitForXRDs(ctx context.Context) error {
	xrds, err := cp.List(ctx, "apiextensions.crossplane.io/v2", "CompositeResourceDefinition")
	if err != nil {
		return fmt.Errorf("cannot list XRDs: %w", err)
	}
	for _, xrd := range xrds {
		conditions := []string{"Established"}
		if specField(&xrd, "scope") == "LegacyCluster" {
			conditions = append(conditions, "Offered")
		}
		if err := cp.WaitFor(ctx, &xrd, conditions...); err != nil {
			return err
		}
	}
	return nil
}

func specField(o *unstructured.Unstructured, name string) string {
	value, _, _ := unstructured.NestedString(o.Object, "spec", name)
	return value
}
