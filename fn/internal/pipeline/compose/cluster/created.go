package cluster

import (
	"bytes"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/eks"
	"leasehold.dev/leasehold/fn/internal/pipeline/compose/gitops"
	"leasehold.dev/leasehold/package/install"
)

// Contents sorts what a record composes into the steps of a created cluster, and adds the GitOps engine and the network policies that strict mode needs.
// No object in the cluster is ever deleted, because that would hang once the way in is gone.
func (out *Composed) Contents(f *resource.Factory, c model.Cluster) (map[string][]resource.Resource, error) {
	policies, err := strictModePolicies(c)
	if err != nil {
		return nil, err
	}
	contents := map[string][]resource.Resource{eks.StepGitOps: gitops.Install(f, c)}
	for _, r := range append(policies, out.Resources...) {
		step := eks.StepPolicies
		switch {
		case strings.HasPrefix(r.Key, oidcKeyPrefix):
			step = eks.StepAccess
		case strings.HasPrefix(r.Key, toolKeyPrefix):
			step = eks.StepAddons
		case c.GitOps != nil && strings.HasPrefix(r.Key, infoKeyPrefix):
			r = r.After(engineNamespaceKey(c))
		}
		r.Lasting = true
		contents[step] = append(contents[step], r)
	}
	return contents, nil
}

func engineNamespaceKey(c model.Cluster) string { return "namespace/" + c.GitOps.Namespace }

// strictModePolicies composes the policies without which no pod of the platform could send a packet, and the engine's namespace.
func strictModePolicies(c model.Cluster) ([]resource.Resource, error) {
	all, err := readPolicies(c, "kube-system", "kube-system")
	if err != nil || c.GitOps == nil {
		return all, err
	}
	engine, err := readPolicies(c, string(c.GitOps.Engine), c.GitOps.Namespace)
	all = append(all, resource.Resource{Key: engineNamespaceKey(c), Readiness: resource.WhenActive, Object: &corev1.Namespace{
		TypeMeta: resource.Type("v1", "Namespace"), ObjectMeta: metav1.ObjectMeta{Name: c.GitOps.Namespace},
	}})
	for _, policy := range engine {
		all = append(all, policy.After(engineNamespaceKey(c)))
	}
	return all, err
}

// readPolicies reads one of the files that the install guide has a person apply, and puts its policies in a namespace.
func readPolicies(c model.Cluster, name, namespace string) ([]resource.Resource, error) {
	file := "optional/network-" + name + ".yaml"
	text, err := install.StrictMode.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, err)
	}
	var all []resource.Resource
	for document := range bytes.SplitSeq(text, []byte("\n---\n")) {
		policy := &networkingv1.NetworkPolicy{}
		if err := yaml.Unmarshal(document, policy); err != nil {
			return nil, fmt.Errorf("cannot parse %s: %w", file, err)
		}
		policy.Namespace = namespace
		policy.Spec.Ingress = fromOwnGateway(policy.Spec.Ingress, c.Gateway)
		all = append(all, resource.Resource{Key: "network/" + namespace + "/" + policy.Name, Object: policy})
	}
	return all, nil
}

// fromOwnGateway points the rules that admit the namespace "gateway" at the record's gateway. It drops them if the record has none.
func fromOwnGateway(rules []networkingv1.NetworkPolicyIngressRule, gateway *v1alpha1.Gateway) []networkingv1.NetworkPolicyIngressRule {
	var kept []networkingv1.NetworkPolicyIngressRule
	for _, rule := range rules {
		if len(rule.From) == 1 && rule.From[0].NamespaceSelector != nil {
			if gateway == nil {
				continue
			}
			rule.From[0].NamespaceSelector.MatchLabels[corev1.LabelMetadataName] = gateway.Namespace
		}
		kept = append(kept, rule)
	}
	return kept
}
