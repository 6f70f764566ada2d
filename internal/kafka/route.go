package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// brokerTries bounds the brokers that one request is offered to.
const brokerTries = 3

// ask sends a read to one broker, or to any.
func (c *Client) ask(ctx context.Context, broker int32, request kmsg.Request) (kmsg.Response, error) {
	if broker == AnyBroker {
		return c.askAny(ctx, read(request))
	}
	return c.askBroker(ctx, broker, read(request))
}

// askAny sends a read to the broker that answered last, and failing that to the first that answers a ping.
func (c *Client) askAny(ctx context.Context, request *call) (kmsg.Response, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var failures causes
	var tried []*endpoint
	e := c.favourite()
	if e == nil {
		e = firstAlive(ctx, c.standbys(nil), &failures)
	}
	for e != nil && len(tried) < brokerTries {
		tried = append(tried, e)
		except := slices.Clone(tried)
		standby := sync.OnceValue(func() *endpoint { return firstAlive(ctx, c.standbys(except), &failures) })
		// The search starts while a silent broker is waited for, so that a stalled cluster costs one timeout.
		early := time.AfterFunc(c.timing.suspicion, func() { standby() })
		response, err := e.send(ctx, request)
		early.Stop()
		if err == nil {
			c.prefer(e)
			return response, nil
		}
		if ctx.Err() != nil {
			return nil, err
		}
		failures.add(err)
		e = standby()
	}
	if err := failures.err(); err != nil {
		return nil, err
	}
	return nil, errors.New("no broker address is configured; give at least one as host:port")
}

// firstAlive pings the candidates side by side. It returns nil if none answers.
func firstAlive(ctx context.Context, candidates []*endpoint, failures *causes) *endpoint {
	answers := make(chan *endpoint, len(candidates))
	for _, e := range candidates {
		go func() {
			if err := e.ping(ctx); err != nil {
				failures.add(err)
				e = nil
			}
			answers <- e
		}()
	}
	for range candidates {
		if e := <-answers; e != nil {
			return e
		}
	}
	return nil
}

// askBroker sends a request to one broker, and follows the broker if its address has changed.
func (c *Client) askBroker(ctx context.Context, broker int32, request *call) (kmsg.Response, error) {
	e := c.endpointOf(broker)
	if e == nil {
		if _, err := c.brokers(ctx); err != nil {
			return nil, err
		}
		if e = c.endpointOf(broker); e == nil {
			return nil, fmt.Errorf("broker %d is not among the cluster's live brokers", broker)
		}
	}
	response, err := e.send(ctx, request)
	if err == nil || wasSent(err) || errors.Is(err, errStalled) || ctx.Err() != nil {
		return response, err
	}
	lookup, cancel := context.WithTimeout(ctx, c.timing.suspicion)
	defer cancel()
	if _, lookupErr := c.brokers(lookup); lookupErr == nil {
		if moved := c.endpointOf(broker); moved != nil && moved.address != e.address {
			return moved.send(ctx, request)
		}
	}
	return nil, err
}

// writeTo sends a write to one broker. If it is certain not to have left, the error says so.
func (c *Client) writeTo(ctx context.Context, broker int32, request kmsg.Request) (kmsg.Response, error) {
	if c.endpointOf(broker) == nil {
		if _, err := c.brokers(ctx); err != nil {
			return nil, unsent{err}
		}
	}
	response, err := c.askBroker(ctx, broker, &call{request: request, write: true})
	if err != nil && !wasSent(err) {
		return nil, unsent{err}
	}
	return response, err
}

// askController sends a request to the broker that Metadata names as controller. Under KRaft that is
// any broker, each of which forwards, so one that is down is passed over.
func (c *Client) askController(ctx context.Context, request *call) (kmsg.Response, error) {
	if !request.write {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.timing.quorum, fmt.Errorf("no answer from the controller within %s", c.timing.quorum))
		defer cancel()
	}
	var failure error
	for range brokerTries {
		metadata, err := c.brokers(ctx)
		if err != nil {
			// The lookup's own request says nothing about whether this one was sent.
			return nil, unsent{err}
		}
		e := c.endpointOf(metadata.ControllerID)
		if other := c.favourite(); other != nil && (e == nil || e.shunned() && !c.recovered(ctx, e)) {
			e = other
		}
		if e == nil {
			failure = errors.New("the cluster has no controller")
			continue
		}
		response, err := e.send(ctx, request)
		if err == nil || request.write && wasSent(err) {
			return response, err
		}
		if failure = err; ctx.Err() != nil {
			break
		}
	}
	return nil, unsent{failure}
}

// recovered gives a broker that failed a moment to show that it is back.
func (c *Client) recovered(ctx context.Context, e *endpoint) bool {
	ctx, cancel := context.WithTimeout(ctx, c.timing.suspicion)
	defer cancel()
	return e.ping(ctx) == nil
}

// unsent marks a failure after which the cluster is certain to be unchanged.
type unsent struct{ cause error }

func (e unsent) Error() string   { return e.cause.Error() }
func (e unsent) Unwrap() []error { return []error{cluster.ErrNotSent, e.cause} }
