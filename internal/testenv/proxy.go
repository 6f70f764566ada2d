package testenv

import (
	"io"
	"net"
	"sync"
	"testing"
)

type proxyState int

const (
	flowing proxyState = iota
	stalled
	cut
)

// Proxy is a loopback TCP proxy with which a test takes a server away and brings it back.
type Proxy struct {
	// Addr is the host:port that clients connect to. It never changes.
	Addr string

	network, target string
	copiers         sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	state   proxyState
	conns   map[net.Conn]bool
	hear    func(io.Reader)
}

// NewProxy forwards connections to address, on network "tcp" or "unix", until the test ends.
func NewProxy(t testing.TB, network, address string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &Proxy{Addr: listener.Addr().String(), network: network, target: address, conns: map[net.Conn]bool{}}
	p.changed = sync.NewCond(&p.mu)
	p.copiers.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.copiers.Go(func() { p.serve(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.Cut()
		p.copiers.Wait()
	})
	return p
}

// Cut closes every connection, and each new one at once, as when the server has crashed.
func (p *Proxy) Cut() { p.enter(cut) }

// Stall keeps connections open and accepts new ones, but holds back all bytes, as when the network drops packets.
func (p *Proxy) Stall() { p.enter(stalled) }

// Restore ends a Cut or a Stall. Bytes that were held back are delivered.
func (p *Proxy) Restore() { p.enter(flowing) }

// Overhear has hear read what the server sends on each later connection, before the client gets it.
func (p *Proxy) Overhear(hear func(io.Reader)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hear = hear
}

// listener returns where the server's bytes go for Overhear.
func (p *Proxy) listener() io.WriteCloser {
	p.mu.Lock()
	hear := p.hear
	p.mu.Unlock()
	heard, said := io.Pipe()
	p.copiers.Go(func() {
		if hear != nil {
			hear(heard)
		}
		_, _ = io.Copy(io.Discard, heard)
	})
	return said
}

func (p *Proxy) enter(state proxyState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = state
	if state == cut {
		for conn := range p.conns {
			_ = conn.Close()
		}
		clear(p.conns)
	}
	p.changed.Broadcast()
}

func (p *Proxy) serve(client net.Conn) {
	defer p.release(client)
	if !p.track(client) {
		return
	}
	server, err := net.Dial(p.network, p.target)
	if err != nil {
		return
	}
	defer p.release(server)
	if !p.track(server) {
		return
	}
	p.copiers.Go(func() {
		p.copy(server, client)
		p.release(server)
	})
	listener := p.listener()
	defer listener.Close()
	p.copy(io.MultiWriter(listener, client), server)
}

func (p *Proxy) copy(to io.Writer, from net.Conn) {
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buffer)
		p.waitOutStall(from)
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
	}
}

func (p *Proxy) waitOutStall(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.state == stalled && p.conns[conn] {
		p.changed.Wait()
	}
}

// track makes conn one that Cut closes. It reports false while the proxy is cut.
func (p *Proxy) track(conn net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state == cut {
		return false
	}
	p.conns[conn] = true
	return true
}

func (p *Proxy) release(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, conn)
	_ = conn.Close()
}
