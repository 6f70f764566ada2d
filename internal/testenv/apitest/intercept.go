package apitest

import (
	"net"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Interceptor decides the fate of a write. forward passes it to the broker and waits for the reply.
// Unless it has called forward and returns true, the connection is closed without a reply.
type Interceptor func(request kmsg.Request, forward func()) (answer bool)

// OnWrite hands every later write to intercept, which may be called from several goroutines; nil ends that.
func (p *Proxy) OnWrite(intercept Interceptor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.onWrite = intercept
}

// Stall keeps connections open but holds requests back until Restore, as when the network drops packets.
func (p *Proxy) Stall() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stall == nil {
		p.stall = make(chan struct{})
	}
}

// endStall needs the proxy's lock.
func (p *Proxy) endStall() {
	if p.stall != nil {
		close(p.stall)
		p.stall = nil
	}
}

// pass sends a request to the broker and returns the reply, unless the test stands in the way.
func (p *Proxy) pass(server net.Conn, request kmsg.Request, frame []byte) (reply []byte, err error) {
	p.mu.Lock()
	stall, intercept := p.stall, p.onWrite
	p.mu.Unlock()
	if stall != nil {
		<-stall
	}
	err = errDropped
	forward := func() {
		if isWrite(request) {
			p.mu.Lock()
			p.writes++
			p.mu.Unlock()
		}
		if err = writeFrame(server, frame); err == nil {
			reply, err = readFrame(server)
		}
	}
	if intercept == nil || !isWrite(request) {
		forward()
	} else if !intercept(request, forward) {
		return nil, errDropped
	}
	return reply, err
}
