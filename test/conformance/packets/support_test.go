//go:build conformance

package packets

import (
	"context"
	"fmt"
	"net/netip"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/conformance/node"
	"leasehold.dev/leasehold/test/controlplane"
)

const (
	// patience is the longest that any wait lasts. It covers a whole fleet being composed on a busy machine.
	patience = 5 * time.Minute

	crossplaneNamespace = "crossplane-system"
	tcp, udp            = corev1.ProtocolTCP, corev1.ProtocolUDP
)

type object = unstructured.Unstructured

var programStart = time.Now()

// step logs how far a test has come, and when.
func step(t *testing.T, what string) {
	t.Helper()
	t.Logf("%s (at %.0f s).", what, time.Since(programStart).Seconds())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patient returns a context for one wait. It serves in a test's clean-up too.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	t.Cleanup(cancel)
	return ctx
}

// eventually waits for check to pass, and otherwise fails with its last error.
func eventually(t *testing.T, what string, check func() error) {
	t.Helper()
	if err := controlplane.Poll(patient(t), check); err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

// expect returns an error with a message, unless ok is true.
func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func read(t *testing.T, file string) []*object {
	t.Helper()
	objects, err := manifests.Read(file)
	must(t, err)
	return objects
}

func namespace(name string) *object {
	return controlplane.Ref("v1", "Namespace", "", name)
}

// createPod creates a pod as a user, and removes it when the test ends. It tries again while the pod is refused,
// because a new namespace's ServiceAccount, quota and rights take effect a moment after they are stored.
func createPod(t *testing.T, user client.Client, pod *corev1.Pod) {
	t.Helper()
	eventually(t, "pod "+pod.Name+" is admitted", func() error { return user.Create(t.Context(), pod) })
	t.Cleanup(func() { must(t, hub.Client.Delete(patient(t), pod)) })
}

// createPlatformPod creates a pod as the administrator, and its namespace too if need be.
func createPlatformPod(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	must(t, client.IgnoreAlreadyExists(hub.Client.Create(t.Context(), namespace(pod.Namespace))))
	createPod(t, hub.Client, pod)
}

func waitForPod(t *testing.T, pod *corev1.Pod) *node.Endpoint {
	t.Helper()
	endpoint, err := worker.WaitForPod(patient(t), pod)
	must(t, err)
	return endpoint
}

func runPod(t *testing.T, user client.Client, pod *corev1.Pod) *node.Endpoint {
	t.Helper()
	createPod(t, user, pod)
	return waitForPod(t, pod)
}

// addHost adds a host outside the cluster until the test ends.
func addHost(t *testing.T, address string, ports ...int) *node.Endpoint {
	t.Helper()
	host, err := worker.AddHost(t.Context(), netip.MustParseAddr(address), ports...)
	must(t, err)
	t.Cleanup(func() { must(t, worker.RemoveHost(patient(t), host)) })
	return host
}

// enforce returns once the kernel has the policies and pods that the cluster has now.
func enforce(t *testing.T) {
	t.Helper()
	must(t, worker.Enforce(patient(t)))
}

func reaches(t *testing.T, from, to *node.Endpoint, protocol corev1.Protocol, port int) bool {
	t.Helper()
	connects, err := from.Reaches(t.Context(), to, protocol, port)
	must(t, err)
	return connects
}
