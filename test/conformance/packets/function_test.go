//go:build conformance

package packets

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/controlplane"
)

// Crossplane's package runtime has made these pods from package/install/runtime.yaml, and the kubelet has pulled the xpkg as their image.
func TestTheFunctionServesCrossplaneFromItsPods(t *testing.T) {
	needPlatform(t)
	if len(functionPods) != 2 {
		t.Fatalf("The function has %d pods, want the runtime template's 2.", len(functionPods))
	}
	for _, pod := range functionPods {
		must(t, hub.Client.Get(t.Context(), client.ObjectKeyFromObject(&pod), &pod))
		if restarts := pod.Status.ContainerStatuses[0].RestartCount; restarts > 0 {
			t.Errorf("Pod %s has restarted %d times.", pod.Name, restarts)
		}
		if security := pod.Spec.Containers[0].SecurityContext; security.ReadOnlyRootFilesystem == nil || !*security.ReadOnlyRootFilesystem {
			t.Errorf("Pod %s does not have the runtime template's read-only root.", pod.Name)
		}
	}
	// Each new pass over a record is another call, and Crossplane gives calls to the pods in turn.
	passes := 0
	eventually(t, "both pods have answered Crossplane", func() error {
		if callsAnswered(t, functionPods[0]) > 0 && callsAnswered(t, functionPods[1]) > 0 {
			return nil
		}
		passes++
		touch := mergePatch(t, fmt.Sprintf("metadata: {annotations: {example.org/pass: '%d'}}", passes))
		must(t, hub.Client.Patch(t.Context(), controlplane.Ref(v1alpha1.APIVersion, "Team", "", "north"), touch))
		return errors.New("a pod has answered no call")
	})
}

var answeredCalls = regexp.MustCompile(`(?m)^grpc_server_handled_total\{grpc_code="OK",grpc_method="RunFunction",.*\.v1\..*\} (\d+)$`)

// callsAnswered reads a function pod's own count of the calls that it has answered.
func callsAnswered(t *testing.T, pod corev1.Pod) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+net.JoinHostPort(pod.Status.PodIP, "8080")+"/metrics", nil)
	must(t, err)
	// A new transport uses no proxy that the environment names.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	must(t, err)
	match := answeredCalls.FindSubmatch(metrics)
	if match == nil {
		return 0
	}
	calls, err := strconv.Atoi(string(match[1]))
	must(t, err)
	return calls
}
