package isolation

import (
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/core/resource"
	"leasehold.dev/leasehold/fn/internal/network"
)

type ciliumSpec struct {
	EndpointSelector metav1.LabelSelector `json:"endpointSelector"`
	Ingress          []ciliumRule         `json:"ingress,omitempty"`
	Egress           []ciliumRule         `json:"egress,omitempty"`
	EgressDeny       []ciliumRule         `json:"egressDeny,omitempty"`
}

type ciliumRule struct {
	FromEntities []string               `json:"fromEntities,omitempty"`
	ToEntities   []string               `json:"toEntities,omitempty"`
	ToEndpoints  []metav1.LabelSelector `json:"toEndpoints,omitempty"`
	ToCIDR       []string               `json:"toCIDR,omitempty"`
	ToFQDNs      []ciliumName           `json:"toFQDNs,omitempty"`
	ToPorts      []ciliumPorts          `json:"toPorts,omitempty"`
}

type ciliumName struct {
	MatchName    string `json:"matchName,omitempty"`
	MatchPattern string `json:"matchPattern,omitempty"`
}

type ciliumPorts struct {
	Ports []ciliumPort `json:"ports"`
	Rules *ciliumRules `json:"rules,omitempty"`
}

type ciliumPort struct {
	Port     string `json:"port"`
	Protocol string `json:"protocol"`
}

type ciliumRules struct {
	DNS []ciliumName `json:"dns"`
}

// denyMetadata blocks instance metadata. It is an explicit denial because a rule that allows the host entity can expose it.
var denyMetadata = []ciliumRule{{ToCIDR: model.MetadataAddresses}}

// watchDNS returns a rule that sends the lookups to a name server through Cilium's proxy. Without it, no rule for a host name matches.
func watchDNS(server network.Peer, port string) ciliumRule {
	rule := ciliumRule{
		ToEntities: server.Entities,
		ToPorts:    []ciliumPorts{{Ports: []ciliumPort{{Port: port, Protocol: "ANY"}}, Rules: &ciliumRules{DNS: []ciliumName{{MatchPattern: "*"}}}}},
	}
	if server.CIDR != "" {
		rule.ToCIDR = []string{server.CIDR}
	}
	if server.Namespace != "" {
		rule.ToEndpoints = []metav1.LabelSelector{{MatchLabels: map[string]string{"k8s:io.kubernetes.pod.namespace": server.Namespace, "k8s:k8s-app": server.App}}}
	}
	return rule
}

// ciliumPolicy composes a CiliumNetworkPolicy with the flows that a plain NetworkPolicy cannot express.
func ciliumPolicy(t *model.Tenant, key, name string, pods map[string]string, flows []network.Flow) resource.Resource {
	spec := ciliumSpec{EndpointSelector: metav1.LabelSelector{MatchLabels: pods}, EgressDeny: denyMetadata}
	watching := slices.ContainsFunc(flows, func(f network.Flow) bool { return f.Peer.Host != "" })
	var lookups []ciliumRule
	for _, flow := range flows {
		switch peer := flow.Peer; {
		case watching && flow.Transport == network.DNS:
			lookups = append(lookups, watchDNS(peer, "53"))
		case peer.Host != "":
			spec.Egress = append(spec.Egress, ciliumRule{ToFQDNs: []ciliumName{ciliumHost(peer.Host)}, ToPorts: portsOf(flow)})
		case len(peer.Entities) == 0:
		case flow.Direction == network.Ingress:
			spec.Ingress = append(spec.Ingress, ciliumRule{FromEntities: peer.Entities, ToPorts: portsOf(flow)})
		default:
			spec.Egress = append(spec.Egress, ciliumRule{ToEntities: peer.Entities, ToPorts: portsOf(flow)})
		}
	}
	if watching && t.InVCluster() {
		lookups = append(lookups, watchDNS(network.Peer{Namespace: t.Namespace, App: "vcluster-kube-dns"}, "1053"))
	}
	spec.Egress = append(lookups, spec.Egress...)
	return resource.Resource{Key: key, Object: &resource.Custom[ciliumSpec]{
		TypeMeta: resource.Type("cilium.io/v2", "CiliumNetworkPolicy"), Metadata: t.Meta(name), Spec: spec,
	}}
}

// ciliumHost returns the selector for a host name. A wildcard starts with "**.", which matches any depth from
// Cilium 1.19. Earlier versions accept it and treat it as "*.", so no version drops the policy.
func ciliumHost(host string) ciliumName {
	if strings.HasPrefix(host, "*") {
		return ciliumName{MatchPattern: "*" + host}
	}
	return ciliumName{MatchName: host}
}

func portsOf(flow network.Flow) []ciliumPorts {
	var ports []ciliumPort
	for _, port := range flow.SinglePorts() {
		ports = append(ports, ciliumPort{Port: strconv.Itoa(int(port.From)), Protocol: string(port.Protocol)})
	}
	if len(ports) == 0 {
		return nil
	}
	return []ciliumPorts{{Ports: ports}}
}
