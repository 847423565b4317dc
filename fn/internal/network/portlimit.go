package network

import (
	"slices"

	"leasehold.dev/leasehold/fn/internal/core/model"
)

// MostPorts is how many ports or port ranges EKS's network policy agent keeps for one address. It drops the others at random.
// See MAX_PORT_PROTOCOL in https://github.com/aws/aws-network-policy-agent/blob/main/pkg/ebpf/c/tc.v4egress.bpf.c.
const MostPorts = 24

// PortsFor returns how many of the agent's entries the addresses of a range need in one direction. A range
// inherits the ports of each range that contains it, and so does a pod or a Service that another flow selects.
func PortsFor(c model.Cluster, flows []Flow, direction Direction, cidr string) int {
	entries, selected := map[PortRange]bool{}, 0
	for _, f := range flows {
		ranges := f.PortRanges()
		if len(ranges) == 0 {
			// Every port takes one entry.
			ranges = []PortRange{{}}
		}
		switch {
		case f.Direction != direction:
		case f.Peer.Namespace != "":
			selected = max(selected, len(ranges))
		case f.Peer.Matches(cidr):
			for _, r := range ranges {
				entries[r] = true
			}
		}
	}
	// Services have private addresses, whichever ones pods have.
	if slices.ContainsFunc(slices.Concat(PodRanges(c), notInternet), func(inCluster string) bool { return Overlaps(inCluster, cidr) }) {
		return len(entries) + selected
	}
	return len(entries)
}
