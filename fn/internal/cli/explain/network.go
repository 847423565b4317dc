package explain

import (
	"fmt"
	"slices"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/cli/page"
	"leasehold.dev/leasehold/fn/internal/core/compliance"
	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/network"
)

// A Flow is traffic that is let through. Peer and Ports are text for people, and Remote and PortRanges say the same for programs.
type Flow struct {
	Direction network.Direction `json:"direction"`
	Peer      string            `json:"peer"`
	Ports     string            `json:"ports"`
	Purpose   string            `json:"purpose"`
	Remote    Remote            `json:"remote"`
	// PortRanges is empty if the flow covers every port and protocol.
	PortRanges []network.PortRange `json:"portRanges"`
	// PodLabels limits the flow to those of the tenant's pods that have these labels.
	PodLabels map[string]string `json:"podLabels,omitempty"`
}

// A Remote is the other end of a flow. It has one of Namespace, CIDR, Host and Entities.
type Remote struct {
	Namespace string `json:"namespace,omitempty"`
	// PodLabels narrows Namespace to the pods that have these labels.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	CIDR      string            `json:"cidr,omitempty"`
	// Except lists the parts of CIDR that are left out.
	Except []string `json:"except,omitempty"`
	Host   string   `json:"host,omitempty"`
	// Entities are Cilium's names for the nodes, the API server and its own gateway.
	Entities []string `json:"entities,omitempty"`
}

func flowsOf(t *model.Tenant) []Flow {
	var flows []Flow
	for _, f := range network.Flows(t) {
		p := f.Peer
		flows = append(flows, Flow{
			Direction: f.Direction, Peer: p.String(), Ports: f.PortList(), Purpose: f.Purpose,
			Remote:     Remote{Namespace: p.Namespace, PodLabels: p.PodLabels(), CIDR: p.CIDR, Except: p.Except, Host: p.Host, Entities: p.Entities},
			PortRanges: f.PortRanges(), PodLabels: f.PodLabels(),
		})
	}
	return flows
}

func apiRightItem(right network.APIRight) page.Item {
	item := page.Item{Label: "API right", Text: fmt.Sprintf("profile %s gives %s to %s, by a %s", right.Profile, right.Role, strings.Join(right.Subjects, ", "), right.Kind)}
	if !right.Open {
		item.Tone, item.Text = page.Warning, item.Text+", and opens no flow to the API server"
	}
	return item
}

// networkGaps returns the ways in which a tenant's cluster may fail a control, although the policies meet it.
func networkGaps(id compliance.ID, t *model.Tenant) []Evidence {
	if id != compliance.DefaultDeny && id != compliance.EgressAllowList {
		return nil
	}
	var gaps []Evidence
	if !t.Cluster.OnCilium() && network.ListsIPv6(t.Cluster) {
		gaps = append(gaps, Evidence{Unmet: true, Note: "the TenantCluster's addresses suggest that " + model.IPv6Advice})
	}
	if id == compliance.DefaultDeny {
		return slices.Concat(gaps, sourceGaps(t), startupGaps(t))
	}
	reachesPods := func(f network.Flow) bool {
		return f.Direction == network.Egress && f.Transport != network.DNS && f.Peer.MayBePods(t.Cluster)
	}
	if slices.ContainsFunc(network.Flows(t), reachesPods) {
		gaps = append(gaps, Evidence{Note: "without Cilium, its egress ranges also reach any of the platform's pods in them that have no ingress policy; " +
			"to leave pods out, set spec.network.podCIDRs and podCIDRsExclusive on the TenantCluster"})
	}
	return gaps
}

// sourceGaps names the ranges that a tenant admits, and in which its cluster's record does not rule out pods.
func sourceGaps(t *model.Tenant) []Evidence {
	var ranges []string
	for _, f := range network.Flows(t) {
		if f.Direction == network.Ingress && f.Peer.MayBePods(t.Cluster) && !slices.Contains(ranges, f.Peer.CIDR) {
			ranges = append(ranges, f.Peer.CIDR)
		}
	}
	if len(ranges) == 0 {
		return nil
	}
	return []Evidence{{Note: "it admits another tenant's pod if that has an address in " + strings.Join(ranges, " or ") +
		"; set spec.network.podCIDRs on the TenantCluster, so that this can be checked"}}
}

// startupGaps says whether a pod can start on one of the tenant's own nodes before Cilium does.
func startupGaps(t *model.Tenant) []Evidence {
	if !t.OwnsNodes() || !t.Cluster.OnCilium() {
		return nil
	}
	const remedy = "; set spec.network.startupTaint on the TenantCluster to the key that Cilium removes, such as " + v1alpha1.CiliumStartupTaint
	switch t.Cluster.NetworkSettings().StartupTaint {
	case v1alpha1.NoStartupTaint:
		return []Evidence{{Unmet: true, Note: "a pod can start on a new node before Cilium does, and then has no policy" + remedy}}
	case "":
		return []Evidence{{Note: "a node group that was made without Cilium's startup taint does not meet this, and its tenant's status.nodeGroups says so" + remedy}}
	default:
		return nil
	}
}
