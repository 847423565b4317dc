//go:build conformance

package packets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/hack/manifests"
	"leasehold.dev/leasehold/test/conformance/node"
)

// northTenant returns a Ready tenant of the Team north, on the local cluster. Its spec is written without its outer braces.
func northTenant(t *testing.T, name, spec string) *tenant {
	t.Helper()
	needPlatform(t)
	objects, err := manifests.Parse(fmt.Appendf(nil, "{apiVersion: %s, kind: Tenant, metadata: {name: %s, namespace: north}, spec: {team: north, cluster: shared, %s}}",
		v1alpha1.APIVersion, name, spec))
	must(t, err)
	tn := claim(t, objects[0])
	tn.waitReady(t)
	return tn
}

// editPolicy edits a claim, and waits until the change to its network policy is enforced.
func (tn *tenant) editPolicy(t *testing.T, spec string) {
	t.Helper()
	key, before, after := client.ObjectKey{Namespace: tn.namespace, Name: "leasehold-allow"}, &networkingv1.NetworkPolicy{}, &networkingv1.NetworkPolicy{}
	must(t, hub.Client.Get(t.Context(), key, before))
	tn.edit(t, spec)
	eventually(t, "the policy changes", func() error {
		must(t, hub.Client.Get(t.Context(), key, after))
		return expect(after.Generation > before.Generation, "it is still %s", &after.Spec)
	})
	tn.waitReady(t)
	enforce(t)
}

func TestAPodWithARequestAndNoLimitRuns(t *testing.T) {
	tn := northTenant(t, "requests", "workloads: []")
	pod := node.Workload(tn.namespace, "busy")
	pod.Spec.Containers[0].Resources = corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1"), corev1.ResourceMemory: resource.MustParse("1Gi")},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Gi")},
	}
	eventually(t, "the default limit is in force", func() error { return refused(t, pod, "less than or equal to cpu limit of 500m") })

	tn.edit(t, "containerDefaults: {limits: {memory: 1Gi}}")
	runPod(t, deployer(t), pod)
	if limit, limited := pod.Spec.Containers[0].Resources.Limits[corev1.ResourceCPU]; limited {
		t.Errorf("The pod was given a CPU limit of %s.", &limit)
	}
}

// A load balancer with targets of type ip sends straight to pods. It checks their health from its own address, and passes on its clients'.
func TestALoadBalancerReachesATenantThatListsItsClients(t *testing.T) {
	tn := northTenant(t, "edge", "workloads: [], quota: {loadBalancers: 1}")
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: tn.namespace, Name: "edge",
			Annotations: map[string]string{"service.beta.kubernetes.io/aws-load-balancer-nlb-target-type": "ip"},
		},
		Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, Selector: map[string]string{"app": "edge"}, Ports: []corev1.ServicePort{{Port: 443}}},
	}
	eventually(t, "the Service is admitted", func() error { return deployer(t).Create(t.Context(), service) })
	workload := node.Workload(tn.namespace, "edge", 443, 8080)
	workload.Labels = service.Spec.Selector
	pod := runPod(t, deployer(t), workload)
	customer, stranger, balancer := addHost(t, "198.51.100.10"), addHost(t, "203.0.113.10"), addHost(t, "10.10.203.5")

	enforce(t)
	if reaches(t, customer, pod, tcp, 443) {
		t.Error("A client reaches a tenant that has no ingress.")
	}
	tn.editPolicy(t, "ingress: [{cidr: 198.51.100.0/24}]")
	must(t, errors.Join(
		expect(reaches(t, customer, pod, tcp, 443), "a listed client does not reach the pod"),
		expect(reaches(t, balancer, pod, tcp, 443), "the load balancer's health check does not reach the pod"),
		expect(!reaches(t, customer, pod, tcp, 8080), "a listed client reaches a port that is not listed"),
		expect(!reaches(t, stranger, pod, tcp, 443), "a client that is not listed reaches the pod"),
	))
}

func TestAPodThatAProfileGivesARoleReachesTheAPIServer(t *testing.T) {
	const account = "reader"
	tn := northTenant(t, "reader", "workloads: [{name: "+account+"}]")
	workload := node.Workload(tn.namespace, "reader")
	workload.Spec.ServiceAccountName = account
	pod := runPod(t, deployer(t), workload)
	apiServer := addAPIServer(t)

	enforce(t)
	if reaches(t, pod, apiServer, tcp, 443) {
		t.Error("A tenant that has no role reaches the API server.")
	}
	tn.editPolicy(t, "labels: {kit: reader}")

	token := &authenticationv1.TokenRequest{}
	owner := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: tn.namespace, Name: account}}
	must(t, hub.Client.SubResource("token").Create(t.Context(), owner, token))
	config := rest.AnonymousClientConfig(hub.Config)
	config.BearerToken = token.Status.Token
	config.Dial = func(ctx context.Context, _, _ string) (net.Conn, error) { return pod.Dial(ctx, apiServer, tcp, 443) }
	fromPod, err := client.New(config, client.Options{Mapper: hub.Client.RESTMapper()})
	must(t, err)
	eventually(t, "the pod reads another namespace's pods", func() error {
		pods := &corev1.PodList{}
		err := fromPod.List(t.Context(), pods, client.InNamespace(crossplaneNamespace))
		return errors.Join(err, expect(len(pods.Items) > 0, "it sees none"))
	})
}

// addAPIServer makes the hub's API server answer at the address that its Service has on EKS.
func addAPIServer(t *testing.T) *node.Endpoint {
	t.Helper()
	host := addHost(t, "10.100.0.1")
	listener, err := host.Listen(t.Context(), 443)
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(t.Context(), connection, strings.TrimPrefix(hub.Config.Host, "https://"))
		}
	}()
	return host
}

// relay joins a connection to an address. The client reports any failure.
func relay(ctx context.Context, connection net.Conn, address string) {
	defer connection.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(connection, server) }()
	_, _ = io.Copy(server, connection)
}
