// Package answer is the server at the far end of a test's flows, in pods and in hosts outside the cluster alike.
package answer

import (
	"context"
	"net"
)

// On listens at an IPv4 address until the program ends. It accepts each TCP connection, and replies to each UDP datagram.
func On(ctx context.Context, address string) error {
	var config net.ListenConfig
	datagrams, err := config.ListenPacket(ctx, "udp4", address)
	if err != nil {
		return err
	}
	connections, err := config.Listen(ctx, "tcp4", address)
	if err != nil {
		return err
	}
	go answerDatagrams(datagrams)
	go answerConnections(connections)
	return nil
}

func answerDatagrams(socket net.PacketConn) {
	for {
		_, sender, err := socket.ReadFrom(make([]byte, 1))
		if err != nil {
			return
		}
		_, _ = socket.WriteTo([]byte("!"), sender) // The sender reports an answer that does not arrive.
	}
}

func answerConnections(listener net.Listener) {
	for {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		_ = connection.Close()
	}
}
