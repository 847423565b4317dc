package controlplane

import (
	"context"
	"errors"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// AwaitPolicies waits until the API server enforces every admission policy and binding that it has stored.
// The server loads them once a second, so one policy in force says nothing of those that were written after it.
// This writes a further policy, which refuses one ConfigMap, and waits for that refusal.
func (c *Cluster) AwaitPolicies(ctx context.Context) error {
	name := "loaded-" + rand.String(8)
	policy := &admissionv1.ValidatingAdmissionPolicy{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			MatchConstraints: &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{{
				ResourceNames: []string{name},
				RuleWithOperations: admissionv1.RuleWithOperations{
					Operations: []admissionv1.OperationType{admissionv1.Create},
					Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"}},
				},
			}}},
			Validations: []admissionv1.Validation{{Expression: "false"}},
		},
	}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       admissionv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}},
	}
	if err := errors.Join(c.Client.Create(ctx, policy), c.Client.Create(ctx, binding)); err != nil {
		return fmt.Errorf("cannot write the policy %s: %w", name, err)
	}
	loaded := Poll(ctx, func() error {
		probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: metav1.NamespaceDefault}}
		answer := fmt.Sprint(c.Client.Create(ctx, probe, client.DryRunAll))
		if !strings.Contains(answer, "denied request") {
			return fmt.Errorf("the API server has not loaded its admission policies; it answers %s", answer)
		}
		return nil
	})
	return errors.Join(loaded, c.Client.Delete(ctx, binding), c.Client.Delete(ctx, policy))
}

// isAdmissionPolicy reports whether an object is a validating admission policy or a binding of one.
func isAdmissionPolicy(o *unstructured.Unstructured) bool {
	return strings.HasPrefix(o.GetKind(), "ValidatingAdmissionPolicy")
}
