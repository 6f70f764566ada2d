// Package kafka reads and changes a Kafka cluster.
//
// Requests are kmsg messages carried by kafka-go's Transport, and all of them leave through
// endpoint.send. A read is repeated freely; a write only when it was provably not sent or not accepted.
package kafka

import (
	"context"
	"crypto/tls"
	"slices"
	"sync"
	"time"
)

// AnyBroker asks whichever broker answers.
const AnyBroker int32 = -1

// Options says which cluster to talk to.
type Options struct {
	Brokers   []string // host:port of one or more brokers
	ClusterID string   // if set, any other cluster gives cluster.ErrWrongCluster
	ReadOnly  bool     // the Writer refuses everything

	// TLS, if set, is called for each new connection, so that renewed certificates need no restart.
	TLS   func() *tls.Config
	Login *Login // nil for none

	// Observe, if set, is called once for each request, pings apart, with Kafka's name for it. Its error
	// says that no reply came; an error code inside a reply is none. It must not block.
	Observe func(api string, took time.Duration, err error)
}

// timing holds the client's time limits.
type timing struct {
	suspicion time.Duration // silence after which a broker is pinged
	ping      time.Duration // to connect and answer a ping
	request   time.Duration // for one request to a broker that answers pings
	quorum    time.Duration // for a read from the controller, which live brokers can be without
	shun      time.Duration // for which others are preferred to a broker that failed
	settle    time.Duration // for errors that pass by themselves, such as those of a new topic
}

var defaultTiming = timing{
	suspicion: 500 * time.Millisecond,
	ping:      4 * time.Second,
	request:   30 * time.Second,
	quorum:    10 * time.Second,
	shun:      30 * time.Second,
	settle:    3 * time.Second,
}

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	options Options
	timing  timing
	life    context.Context // ends with Close
	end     context.CancelFunc
	probed  probeMemory
	queues  queues

	inherited inheritedMaps

	mu        sync.Mutex
	endpoints map[string]*endpoint // by address
	addresses map[int32]string     // by broker id, from the latest Metadata
	preferred *endpoint            // the last to answer a request that any broker could
}

// New returns a client. It connects when it is first used.
func New(options Options) *Client {
	options.Brokers = slices.Clone(options.Brokers)
	life, end := context.WithCancel(context.Background())
	return &Client{options: options, timing: defaultTiming, life: life, end: end, endpoints: map[string]*endpoint{}}
}

// Close ends the calls in progress and closes every connection.
func (c *Client) Close() {
	c.end()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.endpoints {
		e.disconnect()
	}
}
