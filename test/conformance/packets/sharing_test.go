//go:build conformance

package packets

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"leasehold.dev/leasehold/test/conformance/flows"
	"leasehold.dev/leasehold/test/conformance/node"
)

func TestAPortBetweenTenantsIsOpenOnlyWhileBothDeclareIt(t *testing.T) {
	needPlatform(t)
	consents := flows.Consents()
	f := startSharingTenants(t, consents[0])
	for _, consent := range consents {
		_, claims := consent.Write(t)
		must(t, hub.Apply(t.Context(), claims...))
		judge := func() error {
			faults := consent.Judge(f.send(t, flows.SharingProbes()))
			return expect(len(faults) == 0, "when %s: %q", consent.Name, faults)
		}
		eventually(t, "the edit has taken effect", judge)
		// One tenant's policy is enough to close the port, so it is judged again once both have caught up.
		for _, tn := range f.tenants {
			tn.waitReady(t)
		}
		must(t, judge())
		step(t, consent.Name)
	}

	f.removePolicies(t)
	report(t, flows.JudgeUnguarded(f.send(t, flows.SharingProbes())))
}

func startSharingTenants(t *testing.T, first flows.Consent) *fleet {
	t.Helper()
	f := &fleet{tenants: map[string]*tenant{}, endpoints: map[string]*node.Endpoint{}}
	_, claims := first.Write(t)
	for _, declared := range claims {
		f.tenants[declared.GetName()] = claim(t, declared)
	}
	var pods []*corev1.Pod
	for _, e := range flows.SharingEndpoints() {
		f.tenants[e.Name].waitReady(t)
		pod := node.Workload(e.Namespace, e.Name, flows.SharedPorts...)
		pod.Labels = e.Labels
		createPod(t, deployer(t), pod)
		pods = append(pods, pod)
	}
	f.waitForPods(t, pods)
	return f
}
