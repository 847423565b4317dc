//go:build conformance

package packets

import (
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/test/conformance/node"
)

// A nodeGroup holds what EKS would put on the nodes of a NodeGroup.
type nodeGroup struct {
	Labels map[string]string `json:"labels"`
	Taints []corev1.Taint    `json:"taint"`
}

var taintEffects = map[corev1.TaintEffect]corev1.TaintEffect{
	"NO_SCHEDULE":        corev1.TaintEffectNoSchedule,
	"NO_EXECUTE":         corev1.TaintEffectNoExecute,
	"PREFER_NO_SCHEDULE": corev1.TaintEffectPreferNoSchedule,
}

// nodeGroup returns the NodeGroup that was composed for the tenant, or nil if it runs on shared nodes.
func (tn *tenant) nodeGroup(t *testing.T) *nodeGroup {
	t.Helper()
	for _, mr := range tn.managed() {
		if mr.GetKind() != "NodeGroup" {
			continue
		}
		parameters, _, err := unstructured.NestedMap(mr.Object, "spec", "forProvider")
		must(t, err)
		group := &nodeGroup{}
		must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(parameters, group))
		for i, taint := range group.Taints {
			group.Taints[i].Effect = taintEffects[taint.Effect]
		}
		return group
	}
	return nil
}

// lend makes the one node a member of the group while a function runs. Pods that it already has stay on it.
func (g *nodeGroup) lend(t *testing.T, meanwhile func()) {
	t.Helper()
	must(t, worker.Edit(t.Context(), func(n *corev1.Node) {
		maps.Copy(n.Labels, g.Labels)
		n.Spec.Taints = g.Taints
	}))
	defer func() {
		must(t, worker.Edit(t.Context(), func(n *corev1.Node) {
			maps.DeleteFunc(n.Labels, func(key, _ string) bool { return g.Labels[key] != "" })
			n.Spec.Taints = nil
		}))
	}()
	meanwhile()
}

// onNodesOf makes a pod select and tolerate a tenant's dedicated nodes, as its developers must.
func onNodesOf(tn *tenant, pod *corev1.Pod) *corev1.Pod {
	pod.Spec.NodeSelector = map[string]string{v1alpha1.DedicatedNodes: tn.namespace}
	pod.Spec.Tolerations = []corev1.Toleration{{Key: v1alpha1.DedicatedNodes, Value: tn.namespace, Effect: corev1.TaintEffectNoSchedule}}
	return pod
}

// waitUnschedulable waits until the scheduler has turned a pod down, with some text in its reason.
func waitUnschedulable(t *testing.T, pod *corev1.Pod, reason string) {
	t.Helper()
	eventually(t, "the scheduler turns down "+pod.Name, func() error {
		must(t, hub.Client.Get(t.Context(), client.ObjectKeyFromObject(pod), pod))
		if pod.Spec.NodeName == node.Name {
			t.Fatalf("Pod %s in %s was put on the node.", pod.Name, pod.Namespace)
		}
		turnedDown := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Reason == corev1.PodReasonUnschedulable && strings.Contains(c.Message, reason)
		})
		return expect(turnedDown, "its conditions are %+v, want %q", pod.Status.Conditions, reason)
	})
}
