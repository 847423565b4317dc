package plan

import (
	"cmp"
	"slices"
	"strings"

	"leasehold.dev/leasehold/fn/internal/core/model"
	"leasehold.dev/leasehold/fn/internal/network"
)

func (c *changes) network(before, after *model.Tenant) {
	was, is := network.Flows(before), network.Flows(after)
	c.flows(Opened, is, was)
	c.flows(Closed, was, is)
	old, now := before.Cluster.NetworkSettings().StartupTaint, after.Cluster.NetworkSettings().StartupTaint
	if before.OwnsNodes() && after.OwnsNodes() && old != now {
		c.add(Changed, "nodes", "the startup taint changes from %s to %s; no node is replaced, and no pod is evicted", cmp.Or(old, "the default"), cmp.Or(now, "the default"))
	}
}

// newEgress lists the flows that a new tenant asks for, or gets with a right, beyond those of every tenant and of its stores.
func (c *changes) newEgress(t *model.Tenant) {
	without := *t
	without.Egress, without.Ingress, without.Profiles, without.Workloads = nil, nil, nil, slices.Clone(t.Workloads)
	without.Sharing = model.Sharing{}
	for i := range without.Workloads {
		without.Workloads[i].PolicyARNs, without.Workloads[i].Used = nil, nil
	}
	c.flows(Opened, network.Flows(t), network.Flows(&without))
}

// flows adds a change for the traffic that some flows allow and the others do not, with one line for each purpose.
func (c *changes) flows(t Type, flows, others []network.Flow) {
	type line struct {
		direction network.Direction
		purpose   string
	}
	var lines []line
	peers := map[line][]string{}
	for _, f := range flows {
		extra, ok := notAmong(f, others)
		if !ok {
			continue
		}
		l := line{direction: f.Direction, purpose: f.Purpose}
		if peers[l] == nil {
			lines = append(lines, l)
		}
		peers[l] = append(peers[l], peerAndPorts(extra))
	}
	for _, l := range lines {
		c.add(t, string(l.direction), "%s: %s", l.purpose, strings.Join(peers[l], "; "))
	}
}

// notAmong narrows a flow to the ports that no other flow with the same peer has, and reports whether any port is left.
func notAmong(f network.Flow, others []network.Flow) (network.Flow, bool) {
	everyPort := len(f.Ports) == 0
	f.Ports = slices.Clone(f.Ports)
	for _, other := range others {
		if !f.SameWay(other) {
			continue
		}
		if len(other.Ports) == 0 {
			return f, false
		}
		f.Ports = slices.DeleteFunc(f.Ports, func(port int32) bool { return slices.Contains(other.Ports, port) })
	}
	return f, everyPort || len(f.Ports) > 0
}

func peerAndPorts(f network.Flow) string {
	if len(f.Ports) == 0 {
		return f.Peer.String()
	}
	return f.Peer.String() + " on " + f.PortList()
}
