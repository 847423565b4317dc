//go:build conformance

package node_test

import (
	"context"
	"net/netip"
	"os"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/test/conformance/node"
	"leasehold.dev/leasehold/test/controlplane"
)

func TestMain(m *testing.M) {
	node.Isolate()
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// This test has nothing of Leasehold's in it. Run it first when the packet tests fail on a new system.
func TestANodeRunsAPodAndEnforcesAPolicy(t *testing.T) {
	if os.Getenv("LEASEHOLD_FULL") == "" {
		t.Skip("The packet tests show the same, so only FULL=1 runs this test.")
	}
	programs := node.Need(t)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cluster, err := controlplane.StartForNode(ctx)
	must(t, err)
	n, err := node.Start(ctx, cluster, programs)
	must(t, err)

	const port = 53
	host, err := n.AddHost(ctx, netip.MustParseAddr("203.0.113.1"), port)
	must(t, err)
	workload := node.Workload("default", "server", port)
	// The namespace takes no pod until it has its ServiceAccount.
	must(t, controlplane.Poll(ctx, func() error { return cluster.Client.Create(ctx, workload) }))
	pod, err := n.WaitForPod(ctx, workload)
	must(t, err)

	expect := func(what string, from, to *node.Endpoint, want bool) {
		t.Helper()
		for _, protocol := range []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP} {
			got, err := from.Reaches(ctx, to, protocol, port)
			if err != nil || got != want {
				t.Errorf("%s over %s: connects is %t (error: %v), want %t", what, protocol, got, err, want)
			}
		}
	}
	must(t, n.Enforce(ctx))
	expect("into a pod with no policy", host, pod, true)

	must(t, cluster.Client.Create(ctx, &networkingv1.NetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "no-ingress"}}))
	must(t, n.Enforce(ctx))
	expect("into a pod that admits nothing", host, pod, false)
	expect("out of that pod", pod, host, true)
}
