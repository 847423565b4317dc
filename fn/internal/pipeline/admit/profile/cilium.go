package profile

import (
	netv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A ciliumPolicy lists the fields that a profile's CiliumNetworkPolicy may have. It is used only to check the policy,
// which tenants get as it was written. A field is a pointer where Cilium tells an empty value from a missing one.
type ciliumPolicy struct {
	metav1.TypeMeta `json:",inline"`

	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     *ciliumSpec       `json:"spec"`
	Specs    []ciliumSpec      `json:"specs"`
}

type ciliumSpec struct {
	Description       string                `json:"description"`
	EndpointSelector  *metav1.LabelSelector `json:"endpointSelector"`
	EnableDefaultDeny struct {
		Ingress bool `json:"ingress"`
		Egress  bool `json:"egress"`
	} `json:"enableDefaultDeny"`
	Ingress []struct {
		ciliumSources

		ToPorts []ciliumAllowedPorts `json:"toPorts"`
	} `json:"ingress"`
	IngressDeny []struct {
		ciliumSources

		ToPorts []ciliumPorts `json:"toPorts"`
	} `json:"ingressDeny"`
	Egress []struct {
		ciliumTargets

		ToFQDNs []ciliumName         `json:"toFQDNs"`
		ToPorts []ciliumAllowedPorts `json:"toPorts"`
	} `json:"egress"`
	EgressDeny []struct {
		ciliumTargets

		ToPorts []ciliumPorts `json:"toPorts"`
	} `json:"egressDeny"`
}

type ciliumSources struct {
	FromEndpoints []metav1.LabelSelector `json:"fromEndpoints"`
	FromNodes     []metav1.LabelSelector `json:"fromNodes"`
	FromEntities  []string               `json:"fromEntities"`
	FromCIDR      []string               `json:"fromCIDR"`
	FromCIDRSet   []netv1.IPBlock        `json:"fromCIDRSet"`
	ICMPs         []ciliumICMP           `json:"icmps"`
}

type ciliumTargets struct {
	ToEndpoints []metav1.LabelSelector `json:"toEndpoints"`
	ToNodes     []metav1.LabelSelector `json:"toNodes"`
	ToEntities  []string               `json:"toEntities"`
	ToCIDR      []string               `json:"toCIDR"`
	ToCIDRSet   []netv1.IPBlock        `json:"toCIDRSet"`
	ToServices  []struct {
		K8sService struct {
			Namespace   string `json:"namespace"`
			ServiceName string `json:"serviceName"`
		} `json:"k8sService"`
	} `json:"toServices"`
	ICMPs []ciliumICMP `json:"icmps"`
}

type ciliumICMP struct {
	Fields []struct {
		Family *string             `json:"family"`
		Type   *intstr.IntOrString `json:"type"`
	} `json:"fields"`
}

type ciliumName struct {
	MatchName    *string `json:"matchName"`
	MatchPattern *string `json:"matchPattern"`
}

type ciliumPorts struct {
	Ports []ciliumPort `json:"ports"`
}

type ciliumPort struct {
	Port     *string `json:"port"`
	EndPort  int32   `json:"endPort"`
	Protocol *string `json:"protocol"`
}

type ciliumAllowedPorts struct {
	ciliumPorts

	ServerNames []string       `json:"serverNames"`
	Rules       *ciliumL7Rules `json:"rules"`
}

type ciliumL7Rules struct {
	DNS  []ciliumName `json:"dns"`
	HTTP []struct {
		Method  string   `json:"method"`
		Host    string   `json:"host"`
		Path    string   `json:"path"`
		Headers []string `json:"headers"`
	} `json:"http"`
}

// A ciliumRule is an entry of any of a policy's four lists of rules.
type ciliumRule struct {
	// side is how the names of its peers' fields start: from for ingress, and to for egress.
	side string

	endpoints []metav1.LabelSelector
	nodes     []metav1.LabelSelector
	entities  []string
	ranges    []string
	blocks    []netv1.IPBlock
	services  int
	hosts     []ciliumName
	icmps     []ciliumICMP
	ports     []ciliumAllowedPorts
}

const (
	ingressSide = "from"
	egressSide  = "to"
)

func (s ciliumSources) rule(ports []ciliumAllowedPorts) ciliumRule {
	return ciliumRule{
		side: ingressSide, endpoints: s.FromEndpoints, nodes: s.FromNodes, entities: s.FromEntities,
		ranges: s.FromCIDR, blocks: s.FromCIDRSet, icmps: s.ICMPs, ports: ports,
	}
}

func (t ciliumTargets) rule(ports []ciliumAllowedPorts, hosts []ciliumName) ciliumRule {
	return ciliumRule{
		side: egressSide, endpoints: t.ToEndpoints, nodes: t.ToNodes, entities: t.ToEntities,
		ranges: t.ToCIDR, blocks: t.ToCIDRSet, services: len(t.ToServices), hosts: hosts, icmps: t.ICMPs, ports: ports,
	}
}

// barePorts returns a denial's ports in the form of an allowance's, so that one check serves both.
func barePorts(denied []ciliumPorts) []ciliumAllowedPorts {
	ports := make([]ciliumAllowedPorts, len(denied))
	for i := range denied {
		ports[i].ciliumPorts = denied[i]
	}
	return ports
}
