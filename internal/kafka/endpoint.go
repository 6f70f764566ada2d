package kafka

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/singleflight"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// requestsPerBroker bounds the requests in flight to one address, pings apart.
const requestsPerBroker = 8

// endpoint is one broker address. Each has a Transport of its own that knows no other address,
// so that routing never depends on the Transport's cached metadata.
type endpoint struct {
	client    *Client
	address   string
	transport *kafkago.Transport
	slots     chan struct{}
	pings     singleflight.Group
	failedAt  atomic.Pointer[time.Time] // nil once it has answered again
	reached   atomic.Bool               // a TCP connection has been made
	answered  atomic.Bool               // a request has had its reply
}

func newEndpoint(c *Client, address string) *endpoint {
	e := &endpoint{client: c, address: address, slots: make(chan struct{}, requestsPerBroker)}
	e.transport = &kafkago.Transport{
		Context:        c.life,
		ClientID:       clientID,
		Dial:           e.dial,
		DialTimeout:    c.timing.ping,
		IdleTimeout:    time.Minute,
		MetadataTTL:    time.Minute,
		MetadataTopics: []string{}, // its own refresh cannot be turned off; keep that to brokers
	}
	return e
}

// send is the one way in which a request leaves. Its errors are of type *brokerError.
func (e *endpoint) send(ctx context.Context, c *call) (_ kmsg.Response, err error) {
	if observe := e.client.options.Observe; observe != nil {
		defer func(start time.Time) { observe(kmsg.NameForKey(c.request.Key()), time.Since(start), err) }(time.Now())
	}
	limit := e.client.timing.request
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w within %s", errStalled, limit))
	defer cancel()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	defer context.AfterFunc(e.client.life, func() { abort(errClosed) })()

	var current atomic.Pointer[attempt]
	go e.watch(ctx, func(cause error) {
		// A write that is on its way gets all its time: giving up would only leave its outcome open.
		if a := current.Load(); !c.write || a == nil || a.abandon() {
			abort(cause)
		}
	})
	select {
	case e.slots <- struct{}{}:
		defer func() { <-e.slots }()
	case <-ctx.Done():
		return nil, &brokerError{address: e.address, cause: context.Cause(ctx)}
	}
	return e.deliver(ctx, c, &current)
}

// watch tells a slow request from a stalled broker, by pinging until ctx ends.
func (e *endpoint) watch(ctx context.Context, stalled func(error)) {
	for pause(ctx, e.client.timing.suspicion) {
		if err := e.ping(ctx); errors.Is(err, errStalled) {
			stalled(errors.Unwrap(err))
			return
		}
	}
}

// ping checks that the broker answers. Callers share a ping, and it runs to its end without them,
// so that a broker is known to be down even if nobody waited to hear it.
func (e *endpoint) ping(ctx context.Context) error {
	done := e.pings.DoChan("", func() (any, error) {
		limit := e.client.timing.ping
		own, cancel := context.WithTimeoutCause(e.client.life, limit, fmt.Errorf("%w within %s", errStalled, limit))
		defer cancel()
		return e.deliver(own, read(metadataRequest([]string{})), new(atomic.Pointer[attempt]))
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return &brokerError{address: e.address, cause: context.Cause(ctx)}
	}
}

// deliver makes an attempt, and a second one if its connection turned out to be dead. Any connection can be: one that
// is new to us may have lain in the pool since the Transport opened it. A write that may have left is never repeated.
func (e *endpoint) deliver(ctx context.Context, c *call, current *atomic.Pointer[attempt]) (kmsg.Response, error) {
	for first := true; ; first = false {
		if e.client.life.Err() != nil {
			return nil, &brokerError{address: e.address, cause: errClosed}
		}
		a := &attempt{call: c, ctx: ctx, clusterID: e.client.options.ClusterID}
		current.Store(a)
		message, err := e.transport.RoundTrip(ctx, kafkago.TCP(e.address), a)
		if last, ok := errors.AsType[lastReply](err); ok {
			message, err = last.reply, nil
		}
		if r, ok := message.(reply); ok && err == nil {
			if r.unsupported != nil {
				return nil, &brokerError{address: e.address, cause: r.unsupported}
			}
			e.failedAt.Store(nil)
			e.answered.Store(true)
			return r.response, nil
		}
		access, _ := errors.AsType[*accessError](err)
		renewal := access != nil && access.renewal
		failed := &brokerError{address: e.address, sent: !a.abandon() && !renewal, cause: err}
		if ended(ctx) {
			failed.cause = context.Cause(ctx)
			if errors.Is(failed, errStalled) {
				failed.untried = e.untried()
				e.fail()
			}
			return nil, failed
		}
		if errors.Is(err, cluster.ErrUnsupported) {
			return nil, failed
		}
		if isAny(err, os.ErrDeadlineExceeded, context.DeadlineExceeded) {
			failed.cause = fmt.Errorf("%w within %s", errStalled, e.client.timing.ping) // the Transport's limit on connecting
		}
		// A SASL listener answers ApiVersions, and hangs up on anything else.
		if a.greeted.Load() && hungUp(err) && !e.answered.Load() && e.client.options.Login == nil && c.request.Key() == kmsg.Metadata.Int16() {
			failed.cause = errNeedsLogin
		}
		failed.untried = e.untried()
		e.fail()
		// A broker that will not renew a session may well begin a new one, as when the principal has changed.
		if !first || !a.greeted.Load() && !renewal || c.write && failed.sent {
			return nil, failed
		}
	}
}

func (e *endpoint) untried() bool {
	return !e.reached.Load() && !slices.Contains(e.client.options.Brokers, e.address)
}

// ended reports whether ctx is over. A socket with the same deadline can notice first.
func ended(ctx context.Context) bool {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		<-ctx.Done()
	}
	return ctx.Err() != nil
}

// fail drops the pool: its other connections are likely to be dead too.
func (e *endpoint) fail() {
	e.failedAt.Store(new(time.Now()))
	e.disconnect()
}

func (e *endpoint) disconnect() { e.transport.CloseIdleConnections() }

// shunned reports whether it failed lately. That only matters where there is a choice of brokers.
func (e *endpoint) shunned() bool {
	at := e.failedAt.Load()
	return at != nil && time.Since(*at) < e.client.timing.shun
}
