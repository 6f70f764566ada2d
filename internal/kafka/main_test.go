package kafka

import (
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func connect(t *testing.T, options Options) *Client {
	t.Helper()
	c := New(options)
	t.Cleanup(c.Close)
	return c
}

// must fails the test on an error: must(f())(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func succeeded(t *testing.T, failed map[string]error) {
	t.Helper()
	for topic, err := range failed {
		t.Fatalf("%d topics failed, such as %s: %v", len(failed), topic, err)
	}
}

func refused(t *testing.T, err error, code string) {
	t.Helper()
	if refusal := cluster.AsRefusal(err); refusal == nil || refusal.Code != code {
		t.Errorf("got %v, want a refusal with %s", err, code)
	}
}

func ambiguous(t *testing.T, err error) {
	t.Helper()
	if err == nil || cluster.AsRefusal(err) != nil || errors.Is(err, cluster.ErrNotSent) {
		t.Errorf("got %v, want an error that leaves the outcome open", err)
	}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error that mentions %q", err, word)
		}
	}
}

func newTopics(names ...string) []cluster.NewTopic {
	topics := make([]cluster.NewTopic, len(names))
	for i, name := range names {
		topics[i] = cluster.NewTopic{Name: name, Partitions: 1, ReplicationFactor: 1}
	}
	return topics
}

// fake is a kfake cluster of brokers 0, 1 and 2, each behind a gate. Broker 2 is the controller.
type fake struct {
	*kfake.Cluster
	gates []*gate
}

func startFake(t *testing.T, options ...kfake.Opt) *fake {
	t.Helper()
	f := &fake{}
	listen := kfake.ListenFn(func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		if err != nil {
			return nil, err
		}
		g := &gate{Listener: listener}
		f.gates = append(f.gates, g)
		return g, nil
	})
	f.Cluster = must(kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(3), listen}, options...)...))(t)
	t.Cleanup(f.Close)
	return f
}

func (f *fake) connect(t *testing.T) *Client { return connect(t, Options{Brokers: f.ListenAddrs()}) }

// impatient returns a client that notices a stall sooner.
func (f *fake) impatient(t *testing.T) *Client {
	c := f.connect(t)
	c.timing.suspicion, c.timing.ping = 50*time.Millisecond, 1500*time.Millisecond
	return c
}

// count counts the requests of one kind from now on.
func (f *fake) count(key kmsg.Key) *atomic.Int64 {
	var n atomic.Int64
	f.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		n.Add(1)
		return nil, nil, false
	})
	return &n
}

func (f *fake) setAll(state gateState) {
	for _, g := range f.gates {
		g.set(state)
	}
}

type gateState int

const (
	gateOpen    gateState = iota
	gateCut               // connections are closed
	gateStalled           // requests are swallowed
)

// gate stands between a fake broker and its clients.
type gate struct {
	net.Listener
	mu    sync.Mutex
	state gateState
	conns []net.Conn
}

func (g *gate) set(state gateState) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.state = state
	if state == gateCut {
		for _, conn := range g.conns {
			conn.Close()
		}
		g.conns = nil
	}
}

func (g *gate) is(state gateState) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.state == state
}

func (g *gate) Accept() (net.Conn, error) {
	for {
		conn, err := g.Listener.Accept()
		if err != nil {
			return nil, err
		}
		g.mu.Lock()
		cut := g.state == gateCut
		g.conns = append(g.conns, conn)
		g.mu.Unlock()
		if !cut {
			return gatedConn{conn, g}, nil
		}
		conn.Close()
	}
}

type gatedConn struct {
	net.Conn
	gate *gate
}

func (c gatedConn) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || !c.gate.is(gateStalled) {
			return n, err
		}
	}
}
