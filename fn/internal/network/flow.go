// Package network works out the traffic that a tenant's policies let through. The policies, the warnings about them and
// the CLI all derive from the same flows, so what is shown is what is enforced.
package network

import (
	"slices"
	"strconv"
	"strings"

	"leasehold.dev/leasehold/apis/v1alpha1"
	"leasehold.dev/leasehold/fn/internal/core/model"
)

// A Flow is traffic that default-deny lets through.
type Flow struct {
	Direction Direction
	// Purpose says why it is allowed, in a few words.
	Purpose string
	Peer    Peer
	// Ports is sorted. An empty list means every port and protocol.
	Ports     []int32
	Transport Transport
	// ControlPlaneOnly limits it to the pods of a virtual cluster's control plane.
	ControlPlaneOnly bool
}

// Direction is ingress or egress.
type Direction string

// The directions.
const (
	Ingress Direction = "ingress"
	Egress  Direction = "egress"
)

// Transport says which protocols a flow's ports belong to.
type Transport int

// The transports.
const (
	TCP Transport = iota
	UDP
	// DNS is both TCP and UDP, to a name server.
	DNS
)

func (t Transport) protocols() []v1alpha1.Protocol {
	switch t {
	case UDP:
		return []v1alpha1.Protocol{v1alpha1.UDP}
	case DNS:
		return []v1alpha1.Protocol{v1alpha1.TCP, v1alpha1.UDP}
	default:
		return []v1alpha1.Protocol{v1alpha1.TCP}
	}
}

// A Peer is the other end of a flow: pods, an address range or, on Cilium, a host name or entities.
type Peer struct {
	Namespace string
	// App narrows Namespace to the pods whose label k8s-app has this value.
	App string
	// Tenant makes Namespace match only while it belongs to this tenant.
	Tenant model.TenantID
	// UnlessTenant makes Namespace match nothing if it belongs to a tenant.
	UnlessTenant bool
	CIDR         string
	Except       []string
	Host         string
	Entities     []string
}

func (p Peer) String() string {
	switch {
	case p.App != "":
		return p.App + " in " + p.Namespace
	case p.Namespace != "":
		return "namespace " + p.Namespace
	case len(p.Except) > 0:
		return p.CIDR + " except " + strings.Join(p.Except, ", ")
	case len(p.Entities) > 0:
		return "Cilium entities " + strings.Join(p.Entities, ", ")
	}
	return p.CIDR + p.Host
}

// PodLabels returns the labels of the pods in the peer's namespace that it is limited to, or nil for all of them.
func (p Peer) PodLabels() map[string]string {
	if p.App == "" {
		return nil
	}
	return map[string]string{"k8s-app": p.App}
}

// PodLabels returns the labels of the tenant's pods that the flow is limited to, or nil if it is for all of them.
func (f Flow) PodLabels() map[string]string {
	if f.ControlPlaneOnly {
		return ControlPlanePods
	}
	return nil
}

// PortList gives the ports in words.
func (f Flow) PortList() string {
	if len(f.Ports) == 0 {
		return "any"
	}
	words := PortNumbers(f.Ports)
	if f.Transport == UDP {
		for i := range words {
			words[i] += "/UDP"
		}
	}
	return strings.Join(words, ", ")
}

// PortNumbers returns each port's number as text.
func PortNumbers(ports []int32) []string {
	numbers := make([]string, len(ports))
	for i, port := range ports {
		numbers[i] = strconv.Itoa(int(port))
	}
	return numbers
}

// A PortRange is a run of ports of one protocol, with both ends included.
type PortRange struct {
	Protocol v1alpha1.Protocol `json:"protocol"`
	From     int32             `json:"from"`
	To       int32             `json:"to"`
}

// shortestRun is the fewest consecutive ports that become one range. Two are as easy to read as they are.
const shortestRun = 3

// PortRanges returns the flow's ports, with consecutive ones joined. An empty list means every port and protocol.
func (f Flow) PortRanges() []PortRange {
	ranges := []PortRange{}
	for rest := f.Ports; len(rest) > 0; {
		run := 1
		for run < len(rest) && rest[run] == rest[run-1]+1 {
			run++
		}
		if run < shortestRun {
			run = 1
		}
		for _, protocol := range f.Transport.protocols() {
			ranges = append(ranges, PortRange{Protocol: protocol, From: rest[0], To: rest[run-1]})
		}
		rest = rest[run:]
	}
	return ranges
}

// SinglePorts returns the flow's ports, each as a range of its own.
func (f Flow) SinglePorts() []PortRange {
	var ranges []PortRange
	for _, port := range f.Ports {
		for _, protocol := range f.Transport.protocols() {
			ranges = append(ranges, PortRange{Protocol: protocol, From: port, To: port})
		}
	}
	return ranges
}

// SameWay reports whether two flows differ at most in their purpose and ports.
func (f Flow) SameWay(other Flow) bool {
	return f.Direction == other.Direction && f.ControlPlaneOnly == other.ControlPlaneOnly && f.Peer.String() == other.Peer.String() &&
		(f.Transport == other.Transport || len(f.Ports) == 0 || len(other.Ports) == 0)
}

func sorted(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }
