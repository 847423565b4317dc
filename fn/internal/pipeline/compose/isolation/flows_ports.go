package isolation

import corev1 "k8s.io/api/core/v1"

// A PortRange is a run of ports of one protocol, with both ends included.
type PortRange struct {
	Protocol corev1.Protocol `json:"protocol"`
	From     int32           `json:"from"`
	To       int32           `json:"to"`
}

// PortRanges returns the flow's ports with their protocols. An empty list means every port and protocol.
func (f Flow) PortRanges() []PortRange {
	ranges := []PortRange{}
	for _, port := range f.Ports {
		ranges = append(ranges, PortRange{Protocol: corev1.ProtocolTCP, From: port, To: port})
		if f.Peer.DNS {
			ranges = append(ranges, PortRange{Protocol: corev1.ProtocolUDP, From: port, To: port})
		}
	}
	return ranges
}

// PodLabels returns the labels of the tenant's pods that the flow is limited to, or nil if it is for all of them.
func (f Flow) PodLabels() map[string]string {
	if f.ControlPlaneOnly {
		return controlPlanePods
	}
	return nil
}

// PodLabels returns the labels of the pods in the peer's namespace that it is limited to, or nil for all of them.
func (p Peer) PodLabels() map[string]string {
	if p.DNS {
		return dnsPods
	}
	return nil
}
