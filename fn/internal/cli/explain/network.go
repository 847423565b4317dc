package explain

import (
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
