//go:build conformance

package packets

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/test/conformance/node"
)

// A platformPod stands in for one of the platform's programs. It has the labels that the program's own manifests give it.
type platformPod struct {
	name, namespace string
	labels          map[string]string
}

var platformPods = []platformPod{
	{name: "dns", namespace: "kube-system", labels: map[string]string{"k8s-app": "kube-dns"}},
	{name: "controller", namespace: "kube-system"},
	{name: "core", namespace: crossplaneNamespace, labels: map[string]string{"app": "crossplane"}},
	{name: "rbac-manager", namespace: crossplaneNamespace, labels: map[string]string{"app": "crossplane-rbac-manager"}},
	{name: "provider", namespace: crossplaneNamespace, labels: map[string]string{"pkg.crossplane.io/provider": "provider-aws-s3"}},
	{name: "argocd-server", namespace: "argocd"},
	{name: "argocd-repo-server", namespace: "argocd"},
	{name: "kustomize-controller", namespace: "flux-system"},
	{name: "source-controller", namespace: "flux-system"},
	{name: "envoy", namespace: "gateway"},
}

var platformHosts = map[string]string{"api-server": "10.10.200.10", "vpc-resolver": "10.10.200.2", "internet": "203.0.113.10"}

var platformPorts = []int{22, 53, 80, 443, 8080, 8081, 8443, 9090, 9443}

// A platformFlow is between platformPods, platformHosts, the function's real pod and two pods of a tenant.
type platformFlow struct {
	from, to string
	protocol corev1.Protocol
	port     int
}

func (f platformFlow) String() string {
	return fmt.Sprintf("%s to %s on %s %d", f.from, f.to, f.protocol, f.port)
}

func overTCP(from, to string, port int) platformFlow {
	return platformFlow{from: from, to: to, protocol: tcp, port: port}
}

// neededFlows returns what the platform cannot work without. The Pod Identity agent is left out, because no packet is sent to a link-local address.
func neededFlows() []platformFlow {
	needed := []platformFlow{
		{from: "dns", to: "vpc-resolver", protocol: udp, port: 53},
		overTCP("core", "function", 9443),
		overTCP("argocd-server", "argocd-repo-server", 8081),
		overTCP("argocd-repo-server", "internet", 22),
		overTCP("kustomize-controller", "source-controller", 9090),
		overTCP("kustomize-controller", "virtual-control-plane", 8443),
		overTCP("source-controller", "internet", 22),
		overTCP("internet", "envoy", 443),
		overTCP("envoy", "tenant", 8080),
		overTCP("envoy", "argocd-server", 8080),
		overTCP("controller", "tenant", 8080),
	}
	for _, name := range []string{"tenant", "controller", "core", "provider", "argocd-repo-server", "source-controller", "envoy"} {
		needed = append(needed, overTCP(name, "dns", 53), platformFlow{from: name, to: "dns", protocol: udp, port: 53})
	}
	for _, name := range []string{"dns", "controller", "core", "rbac-manager", "provider", "argocd-server", "kustomize-controller", "envoy"} {
		needed = append(needed, overTCP(name, "api-server", 443))
	}
	for _, name := range []string{"controller", "core", "provider"} {
		needed = append(needed, overTCP("api-server", name, 9443))
	}
	for _, name := range []string{"controller", "core", "provider", "argocd-repo-server", "source-controller"} {
		needed = append(needed, overTCP(name, "internet", 443))
	}
	return needed
}

// closedFlows must stay closed under the install's policies. The tenant has egress to the whole VPC on their ports.
var closedFlows = []platformFlow{
	overTCP("tenant", "function", 9443),
	overTCP("tenant", "core", 8080),
	overTCP("tenant", "provider", 8080),
	overTCP("tenant", "argocd-repo-server", 8081),
	overTCP("tenant", "source-controller", 9090),
	overTCP("controller", "function", 9443),
	overTCP("function", "internet", 443),
	overTCP("function", "api-server", 443),
	overTCP("provider", "internet", 80),
	overTCP("core", "internet", 80),
	overTCP("kustomize-controller", "tenant", 8443),
	overTCP("envoy", "source-controller", 9090),
	overTCP("internet", "envoy", 9090),
}

func TestTheInstallsPoliciesAreEnoughForStrictMode(t *testing.T) {
	tn := northTenant(t, "strict", "workloads: [], egress: [{cidr: 10.10.0.0/16, ports: [8080, 8081, 9090, 9443]}]")
	endpoints := startPlatformPods(t, tn)
	admitFlux(t, tn)
	check := func(when string, flows []platformFlow, want bool) {
		t.Helper()
		for _, f := range flows {
			if reaches(t, endpoints[f.from], endpoints[f.to], f.protocol, f.port) != want {
				t.Errorf("%s, connecting from %s gives %t, want %t.", when, f, !want, want)
			}
		}
	}
	enforce(t)
	check("With no policies", slices.Concat(neededFlows(), closedFlows), true)

	imitateStrictMode(t)
	enforce(t)
	check("In strict mode without the files", neededFlows(), false)

	files, err := filepath.Glob(optional(t, "network-*.yaml"))
	must(t, err)
	for _, file := range files {
		for _, policy := range read(t, file) {
			createPolicy(t, policy)
		}
	}
	enforce(t)
	check("In strict mode with the files", neededFlows(), true)
	check("In strict mode with the files", closedFlows, false)
}

func startPlatformPods(t *testing.T, tn *tenant) map[string]*node.Endpoint {
	t.Helper()
	pods := []*corev1.Pod{node.Workload(tn.namespace, "tenant", platformPorts...), node.Workload(tn.namespace, "virtual-control-plane", platformPorts...)}
	pods[1].Labels = matrix.Endpoint("virtual-control-plane").Labels
	for _, pod := range pods {
		createPod(t, deployer(t), pod)
	}
	for _, p := range platformPods {
		pod := node.Workload(p.namespace, p.name, platformPorts...)
		pod.Labels = p.labels
		createPlatformPod(t, pod)
		pods = append(pods, pod)
	}
	endpoints := map[string]*node.Endpoint{"function": waitForPod(t, &functionPods[0])}
	for _, pod := range pods {
		endpoints[pod.Name] = waitForPod(t, pod)
	}
	for name, address := range platformHosts {
		endpoints[name] = addHost(t, address, platformPorts...)
	}
	return endpoints
}

// admitFlux opens all of a tenant's pods to Flux, so that only Flux's own policy decides which of them it reaches.
func admitFlux(t *testing.T, tn *tenant) {
	t.Helper()
	flux := networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: "flux-system"}}}
	createPolicy(t, &networkingv1.NetworkPolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: tn.namespace, Name: "admit-flux"},
		Spec:       networkingv1.NetworkPolicySpec{Ingress: []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{flux}}}},
	})
}

// imitateStrictMode denies everything in the platform's namespaces, as EKS's strict mode does for a pod that no policy selects.
func imitateStrictMode(t *testing.T) {
	t.Helper()
	denied := map[string]bool{}
	for _, p := range platformPods {
		if !denied[p.namespace] {
			denied[p.namespace] = true
			createPolicy(t, &networkingv1.NetworkPolicy{
				ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: "strict-mode"},
				Spec:       networkingv1.NetworkPolicySpec{PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress}},
			})
		}
	}
}

// createPolicy creates a policy that lasts until the test ends.
func createPolicy(t *testing.T, policy client.Object) {
	t.Helper()
	must(t, hub.Client.Create(t.Context(), policy, client.FieldValidation("Strict")))
	t.Cleanup(func() { must(t, hub.Client.Delete(patient(t), policy)) })
}
