package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	"leasehold.dev/leasehold/test/conformance/node/answer"
)

const (
	networksFolder = "/run/netns"
	// answerTimeout is long because it decides nothing: kube-router refuses a packet aloud, so silence is an error.
	answerTimeout = 30 * time.Second
	// resendAfter is how long a datagram waits for its answer. A busy kernel may drop one, and UDP does not send it again.
	resendAfter = time.Second
	// Source ports are taken from a range that the kernel does not hand out, above those that tests listen on.
	firstSourcePort, sourcePorts = 12000, 20000
)

// An Endpoint is a pod, or a host outside the cluster. Packets can be sent only from one endpoint to another.
type Endpoint struct {
	address netip.Addr
	// network is the path of its network namespace.
	network string
	dials   *atomic.Int32
}

// dialCounts counts the dials from each address, so that no source port is used again when an endpoint is replaced or looked up twice.
var dialCounts sync.Map

func newEndpoint(address netip.Addr, network string) *Endpoint {
	dials, _ := dialCounts.LoadOrStore(address, &atomic.Int32{})
	return &Endpoint{address: address, network: network, dials: dials.(*atomic.Int32)}
}

// setUpNetwork gives the node its address and makes it a router. It has no default route, so it reaches only its endpoints.
func setUpNetwork(ctx context.Context) error {
	return errors.Join(
		ip(ctx, "link add node type bridge\naddress add %s/32 dev node\nlink set node up", Address),
		os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0),
		// kube-router refuses by ICMP, and a limit on its rate would turn refusals into silence.
		os.WriteFile("/proc/sys/net/ipv4/icmp_ratemask", []byte("0"), 0),
	)
}

// ip runs lines of the ip command.
func ip(ctx context.Context, format string, args ...any) error {
	return command(ctx, fmt.Appendf(nil, format+"\n", args...), "ip", "-batch", "-")
}

// AddHost adds a host outside the cluster, such as a database or a load balancer, that answers on some ports over TCP and UDP.
// Whatever its address, it is only another network namespace behind the node. Link-local addresses are refused all the same,
// so that no test can send to a cloud's metadata service.
func (n *Node) AddHost(ctx context.Context, address netip.Addr, ports ...int) (*Endpoint, error) {
	if !address.Is4() || !address.IsGlobalUnicast() || netip.MustParsePrefix(PodRange).Contains(address) {
		return nil, fmt.Errorf("a host cannot have the address %s; use IPv4, outside %s and the link-local range", address, PodRange)
	}
	name := hostName(address)
	err := ip(ctx, `netns add %[1]s
		link add %[1]s type veth peer name eth0 netns %[1]s
		address add %[2]s/32 dev %[1]s
		link set %[1]s up
		route add %[3]s dev %[1]s`, name, Address, address)
	if err != nil {
		return nil, err
	}
	inside := fmt.Appendf(nil, "address add %s/32 dev eth0\nlink set eth0 up\nroute add default via %s dev eth0 onlink\n", address, Address)
	if err := command(ctx, inside, "ip", "-netns", name, "-batch", "-"); err != nil {
		return nil, err
	}
	host := newEndpoint(address, networksFolder+"/"+name)
	for _, port := range ports {
		if err := inNetwork(host.network, func() error { return answer.On(ctx, host.at(port)) }); err != nil {
			return nil, err
		}
	}
	return host, nil
}

func hostName(address netip.Addr) string {
	return fmt.Sprintf("host%x", address.AsSlice())
}

// RemoveHost disconnects a host, which frees its address.
func (n *Node) RemoveHost(ctx context.Context, host *Endpoint) error {
	return ip(ctx, "link delete %[1]s\nnetns delete %[1]s", hostName(host.address))
}

func (e *Endpoint) at(port int) string {
	return netip.AddrPortFrom(e.address, uint16(port)).String()
}

// Listen accepts TCP connections at one of the endpoint's ports, so that a test can put a server of its own there.
func (e *Endpoint) Listen(ctx context.Context, port int) (listener net.Listener, err error) {
	err = inNetwork(e.network, func() (err error) {
		listener, err = new(net.ListenConfig).Listen(ctx, "tcp4", e.at(port))
		return err
	})
	return listener, err
}

// Dial connects from this endpoint to a port of another. Each call takes a new source port, because
// the kernel would let a packet through as part of an earlier flow, whatever the policies have since become.
func (e *Endpoint) Dial(ctx context.Context, to *Endpoint, protocol corev1.Protocol, port int) (connection net.Conn, err error) {
	source := firstSourcePort + int(e.dials.Add(1))%sourcePorts
	network, dialer := "tcp4", net.Dialer{LocalAddr: &net.TCPAddr{Port: source}}
	if protocol == corev1.ProtocolUDP {
		network, dialer.LocalAddr = "udp4", &net.UDPAddr{Port: source}
	}
	err = inNetwork(e.network, func() (err error) {
		connection, err = dialer.DialContext(ctx, network, to.at(port))
		return err
	})
	return connection, err
}

// Reaches reports whether another endpoint answers this one on a port. It returns false if the packet
// is refused, by a policy or because nothing listens there, and an error for any other outcome.
func (e *Endpoint) Reaches(ctx context.Context, to *Endpoint, protocol corev1.Protocol, port int) (bool, error) {
	err := e.ask(ctx, to, protocol, port)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return false, nil
	}
	return err == nil, err
}

func (e *Endpoint) ask(ctx context.Context, to *Endpoint, protocol corev1.Protocol, port int) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	connection, err := e.Dial(ctx, to, protocol, port)
	if err != nil {
		return err
	}
	defer connection.Close()
	if protocol == corev1.ProtocolTCP {
		// The handshake has already gone both ways.
		return nil
	}
	for {
		err := exchange(connection)
		if !errors.Is(err, os.ErrDeadlineExceeded) || ctx.Err() != nil {
			return err
		}
	}
}

// exchange sends one datagram and waits for its answer.
func exchange(connection net.Conn) error {
	if err := connection.SetDeadline(time.Now().Add(resendAfter)); err != nil {
		return err
	}
	if _, err := connection.Write([]byte("?")); err != nil {
		return err
	}
	_, err := connection.Read(make([]byte, 1))
	return err
}
