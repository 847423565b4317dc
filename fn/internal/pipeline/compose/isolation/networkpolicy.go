package isolation

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	netv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/naming"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/network"
)

const (
	allowName        = model.ReservedPrefix + "-allow"
	controlPlaneName = model.ReservedPrefix + "-vcluster"
)

var bothDirections = []netv1.PolicyType{netv1.PolicyTypeIngress, netv1.PolicyTypeEgress}

// networkPolicies composes the tenant's network policies. A flow goes in a plain NetworkPolicy unless only Cilium can express it.
func networkPolicies(t *model.Tenant) []resource.Resource {
	var everyPod, controlPlane []network.Flow
	for _, flow := range network.Flows(t) {
		switch {
		case flow.Peer.Tenant.Team != "":
			// SharedPolicy composes these.
		case flow.ControlPlaneOnly:
			controlPlane = append(controlPlane, flow)
		default:
			everyPod = append(everyPod, flow)
		}
	}
	policies := []resource.Resource{
		plainPolicy(t, model.KeyDefaultDeny, model.DefaultDeny, nil, nil),
		plainPolicy(t, "network/allow", allowName, nil, everyPod),
	}
	if t.Cluster.OnCilium() {
		policies = append(policies, ciliumPolicy(t, "network/cilium", allowName, nil, everyPod))
		if t.InVCluster() {
			policies = append(policies, ciliumPolicy(t, "network/cilium-vcluster", controlPlaneName, network.ControlPlanePods, controlPlane))
		}
	}
	if slices.ContainsFunc(controlPlane, func(f network.Flow) bool { return len(f.Peer.Entities) == 0 }) {
		policies = append(policies, plainPolicy(t, "network/vcluster", controlPlaneName, network.ControlPlanePods, controlPlane))
	}
	for i := range policies {
		if policies[i].Key != model.KeyDefaultDeny {
			policies[i].Annotate(v1alpha1.AnnotationFingerprint, t.EgressFingerprint)
		}
	}
	return policies
}

// SharedPolicy returns the policy for the tenant's flow in one direction with another tenant, or none if there is no such flow. It is an
// object of its own because Crossplane deletes before it applies, so a pass that fails halfway still closes the flow.
func SharedPolicy(t *model.Tenant, key string, direction network.Direction, other model.TenantID) []resource.Resource {
	for _, flow := range network.Flows(t) {
		if flow.Direction == direction && flow.Peer.Tenant == other {
			name := naming.Unique(validation.DNS1123LabelMaxLength, model.ReservedPrefix, string(direction), other.Team, other.Tenant)
			return []resource.Resource{plainPolicy(t, key, name, nil, []network.Flow{flow})}
		}
	}
	return nil
}

func plainPolicy(t *model.Tenant, key, name string, pods map[string]string, flows []network.Flow) resource.Resource {
	spec := netv1.NetworkPolicySpec{PodSelector: metav1.LabelSelector{MatchLabels: pods}, PolicyTypes: bothDirections}
	for _, flow := range flows {
		peer, ok := plainPeer(t, flow.Peer)
		switch {
		case !ok:
		case flow.Direction == network.Ingress:
			spec.Ingress = append(spec.Ingress, netv1.NetworkPolicyIngressRule{From: []netv1.NetworkPolicyPeer{peer}, Ports: plainPorts(t, flow)})
		default:
			spec.Egress = append(spec.Egress, netv1.NetworkPolicyEgressRule{To: []netv1.NetworkPolicyPeer{peer}, Ports: plainPorts(t, flow)})
		}
	}
	return resource.Resource{Key: key, Object: &netv1.NetworkPolicy{
		TypeMeta: resource.Type("networking.k8s.io/v1", "NetworkPolicy"), ObjectMeta: t.Meta(name), Spec: spec,
	}}
}

func plainPeer(t *model.Tenant, p network.Peer) (netv1.NetworkPolicyPeer, bool) {
	var peer netv1.NetworkPolicyPeer
	switch {
	case p.CIDR != "":
		peer.IPBlock = &netv1.IPBlock{CIDR: p.CIDR, Except: p.Except}
	case p.Namespace == t.Namespace && p.App == "":
		peer.PodSelector = &metav1.LabelSelector{}
	case p.Namespace != "":
		// The API server sets this label, so nobody can forge it.
		peer.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: p.Namespace}}
		if p.Tenant.Team != "" {
			// Another tenant may later have a namespace of the same name.
			peer.NamespaceSelector.MatchLabels[v1alpha1.LabelTeam], peer.NamespaceSelector.MatchLabels[v1alpha1.LabelTenant] = p.Tenant.Team, p.Tenant.Tenant
		}
		if p.UnlessTenant {
			// A tenant that has this namespace is refused, but keeps running. It must not reach the others meanwhile.
			peer.NamespaceSelector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: v1alpha1.LabelTenant, Operator: metav1.LabelSelectorOpDoesNotExist}}
		}
		if labels := p.PodLabels(); labels != nil {
			peer.PodSelector = &metav1.LabelSelector{MatchLabels: labels}
		}
	default:
		return peer, false
	}
	return peer, true
}

// plainPorts joins consecutive ports, because EKS's agent keeps only a few entries for an address. Cilium has no such limit and needs no ranges.
func plainPorts(t *model.Tenant, flow network.Flow) []netv1.NetworkPolicyPort {
	ranges := flow.PortRanges()
	if t.Cluster.OnCilium() {
		ranges = flow.SinglePorts()
	}
	var ports []netv1.NetworkPolicyPort
	for _, r := range ranges {
		port := netv1.NetworkPolicyPort{Protocol: new(corev1.Protocol(r.Protocol)), Port: new(intstr.FromInt32(r.From))}
		if r.To > r.From {
			port.EndPort = new(r.To)
		}
		ports = append(ports, port)
	}
	return ports
}
