package apitest

import (
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Proxy stands before every broker of a cluster, real or simulated, and names itself in their place
// in replies. So a test can take away, trap or count one service's requests while others use the cluster.
// It carries plaintext requests that each get a reply.
type Proxy struct {
	// Brokers are the addresses to give to the service.
	Brokers []string

	t      testing.TB
	fronts map[string]*net.TCPAddr // by the broker's own address
	relays sync.WaitGroup

	mu       sync.Mutex
	cut      bool
	stall    chan struct{} // closed when a stall ends
	onWrite  Interceptor
	conns    map[net.Conn]bool
	traps    []*Trap
	rewrites map[kmsg.Key]func(kmsg.Response)
	requests map[kmsg.Key]int
	writes   int
}

// NewProxy runs a proxy until the test ends. brokers must be all of the cluster's.
func NewProxy(t testing.TB, brokers []string) *Proxy {
	t.Helper()
	p := &Proxy{
		t: t, fronts: map[string]*net.TCPAddr{}, conns: map[net.Conn]bool{},
		rewrites: map[kmsg.Key]func(kmsg.Response){}, requests: map[kmsg.Key]int{},
	}
	t.Cleanup(func() {
		p.Cut()
		p.relays.Wait()
	})
	for _, broker := range brokers {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		p.Brokers, p.fronts[broker] = append(p.Brokers, listener.Addr().String()), listener.Addr().(*net.TCPAddr)
		p.relays.Go(func() {
			for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
				p.relays.Go(func() { p.serve(client, broker) })
			}
		})
	}
	return p
}

// Cut closes every connection, and each new one at once.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = true
	p.endStall()
	for conn := range p.conns {
		_ = conn.Close()
	}
	clear(p.conns)
}

// Restore ends a Cut or a Stall.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = false
	p.endStall()
}

// Rewrite edits every later reply to a type of request; nil ends that.
func (p *Proxy) Rewrite(key kmsg.Key, edit func(kmsg.Response)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rewrites[key] = edit
}

// Requests counts the requests of these types so far, or with none given, all but ApiVersions.
func (p *Proxy) Requests(keys ...kmsg.Key) (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range keys {
		n += p.requests[key]
	}
	for key, count := range p.requests {
		if len(keys) == 0 && key != kmsg.ApiVersions {
			n += count
		}
	}
	return n
}

// Writes counts the requests that were passed on to change something. Those that only validate are left out.
func (p *Proxy) Writes() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.writes
}

func (p *Proxy) serve(client net.Conn, broker string) {
	defer client.Close()
	server, err := net.Dial("tcp", broker)
	if err != nil {
		return
	}
	defer server.Close()
	p.mu.Lock()
	open := !p.cut
	p.conns[client], p.conns[server] = true, true
	p.mu.Unlock()
	for open {
		open = p.relay(client, server) == nil
	}
}

// relay carries one request and its reply.
func (p *Proxy) relay(client, server net.Conn) error {
	frame, err := readFrame(client)
	if err != nil {
		return err
	}
	request, err := parseRequest(frame)
	if err != nil {
		return err
	}
	trap, edit := p.note(request)
	if err := trap.hold(beforeBroker); err != nil {
		return err
	}
	if frame, err = p.pass(server, request, frame); err != nil {
		return err
	}
	if err := trap.hold(afterBroker); err != nil {
		return err
	}
	if key := kmsg.Key(request.Key()); edit != nil || key == kmsg.Metadata || key == kmsg.FindCoordinator || key == kmsg.DescribeCluster {
		if frame, err = editReply(frame, request, p.readdress, edit); err != nil {
			return err
		}
	}
	return writeFrame(client, frame)
}

// note counts a request, and returns the trap and the edit that apply to it, if any.
func (p *Proxy) note(request kmsg.Request) (*Trap, func(kmsg.Response)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := kmsg.Key(request.Key())
	p.requests[key]++
	for _, trap := range p.traps {
		if trap.key == key && !trap.sprung && !onlyValidates(request) {
			trap.sprung = true
			return trap, p.rewrites[key]
		}
	}
	return nil, p.rewrites[key]
}

func (p *Proxy) readdress(response kmsg.Response) {
	swap := func(host *string, port *int32) {
		if front, ok := p.fronts[net.JoinHostPort(*host, strconv.Itoa(int(*port)))]; ok {
			*host, *port = front.IP.String(), int32(front.Port)
		}
	}
	switch r := response.(type) {
	case *kmsg.MetadataResponse:
		for i := range r.Brokers {
			swap(&r.Brokers[i].Host, &r.Brokers[i].Port)
		}
	case *kmsg.DescribeClusterResponse:
		for i := range r.Brokers {
			swap(&r.Brokers[i].Host, &r.Brokers[i].Port)
		}
	case *kmsg.FindCoordinatorResponse:
		swap(&r.Host, &r.Port)
		for i := range r.Coordinators {
			swap(&r.Coordinators[i].Host, &r.Coordinators[i].Port)
		}
	}
}
