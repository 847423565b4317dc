package engines

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Services stands in for a cluster's DNS and Services, so that an engine can reach a server by the name that it has in a real
// cluster. It is an HTTPS proxy on loopback, which refuses every name that it has not been given.
type Services struct {
	proxy *httptest.Server
	// addresses holds the address of a server on loopback for each host and port.
	addresses sync.Map
}

// ServeServices starts a proxy that knows no names.
func ServeServices() *Services {
	s := &Services{}
	s.proxy = httptest.NewServer(http.HandlerFunc(s.tunnel))
	return s
}

// Add sends the connections for a host and port, such as web.shop.svc:443, to a test's server.
func (s *Services) Add(hostPort string, server *httptest.Server) {
	s.addresses.Store(hostPort, server.Listener.Addr().String())
}

// Stop ends the proxy. A tunnel ends with either of its ends.
func (s *Services) Stop() {
	s.proxy.Close()
}

func (s *Services) tunnel(w http.ResponseWriter, r *http.Request) {
	address, known := s.addresses.Load(r.Host)
	if !known || r.Method != http.MethodConnect {
		http.Error(w, "there is no Service at "+r.Host, http.StatusBadGateway)
		return
	}
	server, err := new(net.Dialer).DialContext(r.Context(), "tcp", address.(string))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	engine, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer engine.Close()
	// From here on, an error only means that one end has gone.
	_, _ = io.WriteString(engine, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(engine, server)
}
