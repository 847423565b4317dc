//go:build conformance

package packets

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/conformance/node"
)

// quirks names what kube-router lets through beyond what `leasehold explain` lists.
//
// It runs both ends of a connection through a policy's ingress and egress rules alike. So between two pods under one policy,
// an egress rule for a range that holds the target is enough. That shows only in a stopped tenant, whose own pods are otherwise cut off.
// Only the full fleet has one on a cluster whose pods' range is not exclusive.
func quirks() []flows.Quirk {
	covers := func(p flows.Probe) bool {
		from, to := matrix.Endpoint(p.From), matrix.Endpoint(p.To)
		return from.Namespace == to.Namespace && matrix.ToStoppedTenant(p) && p.Port == flows.Port{Protocol: "TCP", Number: 8080}
	}
	if !full {
		return nil
	}
	return []flows.Quirk{{Name: "an egress rule for the VPC lets a stopped tenant's pods reach each other", Covers: covers}}
}

// A fleet is the matrix's tenants and endpoints, running.
type fleet struct {
	// tenants and endpoints are keyed by their names in the matrix.
	tenants   map[string]*tenant
	endpoints map[string]*node.Endpoint
}

// The subtests are steps in the life of one fleet, because composing it takes most of the time.
func TestFlows(t *testing.T) {
	needPlatform(t)
	f := startFleet(t)
	t.Run("DedicatedNodesTakeOnlyTheirTenant", f.testDedicatedNodes)

	f.stopTenants(t)
	t.Run("OnlyWhatExplainListsConnects", func(t *testing.T) {
		report(t, matrix.Judge(f.probe(t), quirks()...))
	})

	f.removePolicies(t)
	t.Run("WithoutThePoliciesEverythingConnects", func(t *testing.T) {
		connected := f.probe(t)
		if len(matrix.Judge(connected, quirks()...)) == 0 {
			t.Error("The judge finds no fault in a fleet that has no policies.")
		}
		// This shows that each refusal in the step before came from a policy, and not from a closed port or a missing route.
		var faults []string
		for _, p := range matrix.Probes {
			if !connected[p] {
				faults = append(faults, p.String()+" does not connect")
			}
		}
		report(t, faults)
	})
}

func report(t *testing.T, faults []string) {
	t.Helper()
	const most = 60
	for _, fault := range faults[:min(len(faults), most)] {
		t.Error(fault)
	}
	if len(faults) > most {
		t.Errorf("There are %d more faults.", len(faults)-most)
	}
}

// startFleet starts every tenant as active, because a stopped one admits no pod.
func startFleet(t *testing.T) *fleet {
	t.Helper()
	f := &fleet{tenants: map[string]*tenant{}, endpoints: map[string]*node.Endpoint{}}
	for _, declared := range matrix.ActiveClaims() {
		f.tenants[declared.GetName()] = claim(t, declared)
	}
	var platform []*corev1.Pod
	for _, e := range matrix.Endpoints {
		switch {
		case !e.IsPod():
			f.endpoints[e.Name] = addHost(t, e.Address.String(), portNumbers()...)
		case !slices.ContainsFunc(matrix.Tenants, func(tn flows.Tenant) bool { return tn.Namespace == e.Namespace }):
			pod := podFor(e)
			createPlatformPod(t, pod)
			platform = append(platform, pod)
		}
	}
	f.waitForPods(t, platform)
	for _, tn := range f.tenants {
		tn.waitReady(t)
	}
	step(t, "The tenants are Ready")
	for _, tn := range f.tenants {
		f.startPods(t, tn)
	}
	step(t, "Their pods are running")
	return f
}

func portNumbers() []int {
	var numbers []int
	for _, port := range matrix.Ports {
		numbers = append(numbers, port.Number)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func podFor(e flows.Endpoint) *corev1.Pod {
	pod := node.Workload(e.Namespace, e.Name, portNumbers()...)
	pod.Labels = e.Labels
	return pod
}

func (f *fleet) startPods(t *testing.T, tn *tenant) {
	t.Helper()
	group := tn.nodeGroup(t)
	start := func() {
		var pods []*corev1.Pod
		for _, e := range matrix.Endpoints {
			if e.Namespace != tn.namespace {
				continue
			}
			pod := podFor(e)
			if group != nil {
				onNodesOf(tn, pod)
			}
			createPod(t, deployer(t), pod)
			pods = append(pods, pod)
		}
		f.waitForPods(t, pods)
	}
	if group == nil {
		start()
	} else {
		group.lend(t, start)
	}
}

func (f *fleet) waitForPods(t *testing.T, pods []*corev1.Pod) {
	t.Helper()
	for _, pod := range pods {
		f.endpoints[pod.Name] = waitForPod(t, pod)
	}
}

// testDedicatedNodes runs after each tenant's own pods have been scheduled on its nodes.
func (f *fleet) testDedicatedNodes(t *testing.T) {
	owner, shared := f.tenants["elevated-active"], f.tenants["standard-active"]
	neighbour := northTenant(t, "neighbour", "workloads: [], isolation: {compute: nodes}")
	must(t, refused(t, node.Workload(owner.namespace, "astray"), "This tenant has dedicated nodes"))

	waiting := onNodesOf(neighbour, node.Workload(neighbour.namespace, "waiting"))
	createPod(t, deployer(t), waiting)
	waitUnschedulable(t, waiting, "didn't match Pod's node affinity/selector")

	owner.nodeGroup(t).lend(t, func() {
		// The owner's pod goes first, to show that the scheduler has seen the node change.
		runPod(t, deployer(t), onNodesOf(owner, node.Workload(owner.namespace, "own")))
		for _, tn := range []*tenant{shared, neighbour} {
			pod := node.Workload(tn.namespace, "kept-off")
			if tn == neighbour {
				onNodesOf(tn, pod)
			}
			createPod(t, deployer(t), pod)
			waitUnschedulable(t, pod, "untolerated taint")
			must(t, refused(t, onNodesOf(owner, node.Workload(tn.namespace, "tolerant")), "dedicated to another tenant"))
		}
	})
}

// stopTenants gives each tenant its lifecycle. The pods of a stopped tenant go on running, and it admits no more.
func (f *fleet) stopTenants(t *testing.T) {
	t.Helper()
	must(t, hub.Apply(t.Context(), matrix.Claims...))
	for _, declared := range matrix.Tenants {
		tn := f.tenants[declared.Name]
		if declared.Lifecycle != v1alpha1.Active {
			pod := node.Workload(tn.namespace, "late")
			if tn.nodeGroup(t) != nil {
				onNodesOf(tn, pod)
			}
			eventually(t, declared.Name+" admits no pod", func() error { return refused(t, pod, "exceeded quota") })
		}
		tn.waitReady(t)
	}
	step(t, "The tenants have their lifecycles")
}

// removePolicies deletes the tenants' network policies, and keeps Crossplane from putting them back.
func (f *fleet) removePolicies(t *testing.T) {
	t.Helper()
	for _, tn := range f.tenants {
		tn.pause(t)
		must(t, hub.Client.DeleteAllOf(t.Context(), &networkingv1.NetworkPolicy{}, client.InNamespace(tn.namespace)))
	}
}

// send sends some probes under the policies that the cluster has now, and returns which of them connect.
func (f *fleet) send(t *testing.T, probes []flows.Probe) map[flows.Probe]bool {
	t.Helper()
	enforce(t)
	// A refusal can arrive while the kernel is still sending, and TCP then learns of it only when it tries again a second later.
	const senders = 256
	answers, failures := make([]bool, len(probes)), make([]error, senders)
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for i := sender; i < len(probes) && failures[sender] == nil; i += senders {
				p := probes[i]
				var err error
				answers[i], err = f.endpoints[p.From].Reaches(t.Context(), f.endpoints[p.To], corev1.Protocol(p.Port.Protocol), p.Port.Number)
				if err != nil {
					failures[sender] = fmt.Errorf("%s: %w", p, err)
				}
			}
		})
	}
	sending.Wait()
	must(t, errors.Join(failures...))

	connected := map[flows.Probe]bool{}
	for i, p := range probes {
		connected[p] = answers[i]
	}
	return connected
}

// probe sends every probe of the matrix, and returns which of them connect.
func (f *fleet) probe(t *testing.T) map[flows.Probe]bool {
	t.Helper()
	connected := f.send(t, matrix.Probes)
	var count, between, breaches int
	for _, p := range matrix.Probes {
		if matrix.BetweenTenants(p) {
			between++
		}
		if connected[p] {
			count++
			if matrix.BetweenTenants(p) {
				breaches++
			}
		}
	}
	step(t, fmt.Sprintf("%d of %d probes connect, and %d of the %d between two tenants", count, len(matrix.Probes), breaches, between))
	return connected
}
