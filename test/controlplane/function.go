package controlplane

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"syscall"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/standin/managed"
)

// A function is the binary from a Function package, running as its pod would.
type function struct {
	name, binary, address string
	process               *process
}

// runFunction starts a release's function and tells Crossplane its address. Crossplane's own package runtime
// cannot do that without a node.
func (cp *ControlPlane) runFunction(ctx context.Context, r *Release) error {
	revision, err := cp.activeRevision(ctx, r.Function)
	if err != nil {
		return err
	}
	ports, err := cp.host.freePorts(1)
	if err != nil {
		return err
	}
	previous := cp.function
	f := &function{name: "function-" + r.Version, binary: cp.host.path("function-" + ports[0]), address: net.JoinHostPort(loopback, ports[0])}
	if err := cp.unpack(ctx, specField(revision, "image"), f.binary); err != nil {
		return fmt.Errorf("cannot get the function's binary: %w", err)
	}
	cp.function = f
	if err := cp.RestartFunction(ctx); err != nil {
		return err
	}
	endpoint := f.address
	if cp.options.OnFunctionRequest != nil {
		p, err := startProxy(ctx, cp.host, f.address, cp.options.OnFunctionRequest)
		if err != nil {
			return err
		}
		cp.proxies = append(cp.proxies, p)
		endpoint = p.address
	}
	if err := Poll(ctx, func() error { return cp.announce(ctx, revision, endpoint) }); err != nil {
		return err
	}
	if previous == nil {
		return nil
	}
	return previous.process.cmd.Process.Signal(syscall.SIGTERM)
}

// KillFunction ends the function at once, without letting it finish the calls in flight.
func (cp *ControlPlane) KillFunction() {
	cp.function.process.kill()
}

// RestartFunction starts the function at its address, as after KillFunction, and waits until it accepts connections.
func (cp *ControlPlane) RestartFunction(ctx context.Context) error {
	f := cp.function
	var err error
	f.process, err = cp.host.start(f.name, f.binary, []string{"TLS_SERVER_CERTS_DIR=" + cp.host.path(serverIdentity)},
		"--address="+f.address, "--metrics-address=")
	if err != nil {
		return err
	}
	return f.process.waitUntil(ctx, func() error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", f.address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

// announce writes the function's address into its revision's status, and marks the revision healthy.
func (cp *ControlPlane) announce(ctx context.Context, revision *unstructured.Unstructured, address string) error {
	live, err := cp.Get(ctx, revision)
	if err != nil {
		return err
	}
	// The package manager installs nothing from a revision until its certificate is in a Secret.
	certificate, err := os.ReadFile(cp.host.path(serverIdentity, "tls.crt"))
	if err != nil {
		return err
	}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: crossplaneNamespace, Name: "function-tls-server"},
		Data:       map[string][]byte{corev1.TLSCertKey: certificate},
	}
	if err := client.IgnoreAlreadyExists(cp.Client.Create(ctx, secret)); err != nil {
		return err
	}
	managed.Status(live)["tlsServerSecretName"] = secret.Name
	managed.Status(live)["endpoint"] = address
	managed.SetConditions(live, managed.Condition{Type: "RuntimeHealthy", Status: "True", Reason: "HealthyPackageRevision"})
	return cp.Client.Status().Update(ctx, live)
}

// unpack writes an image's entrypoint to a file. That is a Linux binary, so on other systems the function is built from source instead.
func (cp *ControlPlane) unpack(ctx context.Context, reference, file string) error {
	if runtime.GOOS != "linux" {
		build := exec.CommandContext(ctx, "go", "build", "-o", file, "./fn/cmd/function-leasehold")
		build.Dir, build.Stderr = cp.options.Root, os.Stderr
		return build.Run()
	}
	ref, err := name.ParseReference(reference)
	if err != nil {
		return err
	}
	image, err := remote.Image(ref, remote.WithContext(ctx), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	if err != nil {
		return err
	}
	binary, err := entrypoint(image)
	if err != nil {
		return err
	}
	return os.WriteFile(file, binary, 0o700)
}

func entrypoint(image v1.Image) ([]byte, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	files := mutate.Extract(image)
	defer files.Close()
	for archive := tar.NewReader(files); ; {
		header, err := archive.Next()
		if err != nil {
			return nil, fmt.Errorf("cannot find the entrypoint %v: %w", config.Config.Entrypoint, err)
		}
		if slices.Contains(config.Config.Entrypoint, path.Join("/", header.Name)) {
			return io.ReadAll(archive)
		}
	}
}
