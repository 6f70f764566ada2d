package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// call is a request, which may be sent more than once.
type call struct {
	request kmsg.Request
	write   bool       // it changes the cluster
	mu      sync.Mutex // an abandoned attempt may still be encoding the request

	offered atomic.Pointer[offer] // by the broker that it was last handed to
}

func read(request kmsg.Request) *call { return &call{request: request} }

// encode appends the request's frame to a buffer. It also returns the empty response to read its reply into.
func (c *call) encode(ctx context.Context, buffer []byte, version int16, correlation int32) ([]byte, kmsg.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.request.SetVersion(version)
	if timed, ok := c.request.(kmsg.SetTimeoutRequest); ok {
		// The broker gives up first, with time left to say so.
		deadline, _ := ctx.Deadline()
		timed.SetTimeout(int32(max(1, time.Until(deadline).Milliseconds()*4/5)))
	}
	return formatter.AppendRequest(buffer, c.request, correlation), c.request.ResponseKind()
}

const clientID = "topicgate"

var formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))

// The states of an attempt. It leaves waiting once, so an abandoned attempt is never sent.
const (
	waiting int32 = iota
	sent
	abandoned
)

// attempt is one try of a call, in the shape that kafka-go's Transport accepts: as a
// protocol.RawExchanger it is handed a connection of the pool, for its use alone.
type attempt struct {
	*call
	ctx       context.Context
	clusterID string
	state     atomic.Int32
	reused    atomic.Bool // the connection had been used before
	greeted   atomic.Bool // kafka-go has had its answer to ApiVersions on the connection
	checked   bool        // the connection has passed link.greet
}

var _ protocol.RawExchanger = (*attempt)(nil)

// abandon reports whether the request is certain not to be sent.
func (a *attempt) abandon() bool {
	a.state.CompareAndSwap(waiting, abandoned)
	return a.state.Load() == abandoned
}

// ApiKey implements protocol.Message.
func (a *attempt) ApiKey() protocol.ApiKey { return protocol.ApiKey(a.request.Key()) }

// Required implements protocol.RawExchanger.
func (a *attempt) Required(map[protocol.ApiKey]int16) bool { return true }

// RawExchange implements protocol.RawExchanger. After an error the Transport drops the connection.
func (a *attempt) RawExchange(rw io.ReadWriter) (protocol.Message, error) {
	conn, ok := rw.(*protocol.Conn)
	if !ok {
		return nil, fmt.Errorf("kafka-go handed over a %T, not a connection", rw)
	}
	keep := context.AfterFunc(a.ctx, func() { _ = conn.Close() })
	response, err := a.exchange(conn)
	if !keep() {
		return nil, a.ctx.Err()
	}
	// A request that is not offered was never written, so its connection is worth keeping.
	if err != nil && (!a.checked || !errors.Is(err, cluster.ErrUnsupported)) {
		return nil, err
	}
	result := reply{key: a.ApiKey(), response: response, unsupported: err}
	if throttleOf(response) > 0 {
		return nil, lastReply{result}
	}
	return result, nil
}

func (a *attempt) exchange(conn *protocol.Conn) (kmsg.Response, error) {
	link, reused := linkOf(conn)
	a.reused.Store(reused)
	a.greeted.Store(true)
	// Greeting again before a write finds a connection that the broker closed while it lay idle,
	// while that is still harmless.
	if !reused || a.write {
		if err := link.greet(a.ctx, conn, a.clusterID); err != nil {
			return nil, err
		}
	}
	a.checked = true
	a.offered.Store(new(link.offered))
	return link.exchange(a.ctx, conn, a.call, func() bool { return a.state.CompareAndSwap(waiting, sent) })
}

// reply carries a response back through the Transport.
type reply struct {
	key         protocol.ApiKey
	response    kmsg.Response
	unsupported error // in place of a response
}

// ApiKey implements protocol.Message.
func (r reply) ApiKey() protocol.ApiKey { return r.key }
