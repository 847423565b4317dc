package main

import (
	"fmt"
	"maps"
	"net/netip"

	"github.com/cilium/cilium/pkg/fqdn/dns"
	"github.com/cilium/cilium/pkg/identity"
	ciliumio "github.com/cilium/cilium/pkg/k8s/apis/cilium.io"
	"github.com/cilium/cilium/pkg/labels"
	"github.com/cilium/cilium/pkg/policy/api"
)

// An endpoint is a pod if it has a namespace. Otherwise it is an address, an entity, or an address that is also an
// entity, as the API server of EKS is.
type endpoint struct {
	Namespace string            `json:"namespace"`
	Labels    map[string]string `json:"labels"`
	// NamespaceLabels are the labels of a pod's namespace, apart from the one that holds its name.
	NamespaceLabels map[string]string `json:"namespaceLabels"`

	Address netip.Addr `json:"address"`
	// Host is a name that a pod has looked up, and that resolved to the address.
	Host string `json:"host"`
	// Entity is the name of a reserved identity, such as host or remote-node.
	Entity string `json:"entity"`
}

// identity returns the identity that Cilium's agent would allocate. A pod's address is no part of its identity.
func (e endpoint) identity(number identity.NumericIdentity, hosts []api.FQDNSelector) (*identity.Identity, error) {
	if e.Namespace != "" {
		return identity.NewIdentity(number, e.podLabels()), nil
	}
	set := labels.Labels{}
	if e.Entity != "" {
		reserved := identity.LookupReservedIdentity(identity.GetReservedID(e.Entity))
		if reserved == nil {
			return nil, fmt.Errorf("%q is not a reserved identity", e.Entity)
		}
		if !e.Address.IsValid() {
			return reserved, nil
		}
		set[e.Entity] = labels.NewLabel(e.Entity, "", labels.LabelSourceReserved)
	}
	if !e.Address.IsValid() {
		return nil, fmt.Errorf("%+v has no namespace, address or entity", e)
	}
	set.MergeLabels(labels.GetCIDRLabels(netip.PrefixFrom(e.Address, e.Address.BitLen())))
	for _, selector := range hosts {
		pattern, err := selector.ToRegex()
		if err != nil {
			return nil, err
		}
		if e.Host != "" && pattern.MatchString(dns.FQDN(e.Host)) {
			set[selector.IdentityLabel().Key] = selector.IdentityLabel()
		}
	}
	return identity.NewIdentity(number|identity.IdentityScopeLocal, set), nil
}

func (e endpoint) podLabels() labels.Labels {
	set := map[string]string{}
	maps.Copy(set, e.Labels)
	for key, value := range e.NamespaceLabels {
		set[ciliumio.PodNamespaceMetaLabelsPrefix+key] = value
	}
	set[ciliumio.PodNamespaceLabel] = e.Namespace
	set[ciliumio.PodNamespaceMetaNameLabel] = e.Namespace
	set[ciliumio.PolicyLabelCluster] = clusterName
	return labels.Map2Labels(set, labels.LabelSourceK8s)
}
