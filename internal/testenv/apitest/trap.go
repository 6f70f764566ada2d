package apitest

import (
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

type stage int

const (
	beforeBroker stage = iota
	afterBroker
)

var errDropped = errors.New("dropped by the test")

// Trap holds the next request of one type, or its reply, until the test decides. It lets validate-only requests pass.
type Trap struct {
	t       testing.TB
	key     kmsg.Key
	stage   stage
	sprung  bool // guarded by the proxy's lock
	caught  chan struct{}
	verdict chan error
}

// HoldRequest traps a request before the broker sees it.
func (p *Proxy) HoldRequest(key kmsg.Key) *Trap { return p.set(key, beforeBroker) }

// HoldReply lets a request reach the broker, and traps the reply.
func (p *Proxy) HoldReply(key kmsg.Key) *Trap { return p.set(key, afterBroker) }

func (p *Proxy) set(key kmsg.Key, at stage) *Trap {
	trap := &Trap{t: p.t, key: key, stage: at, caught: make(chan struct{}), verdict: make(chan error, 1)}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traps = append(p.traps, trap)
	return trap
}

// Wait returns once the trap holds something.
func (t *Trap) Wait() {
	t.t.Helper()
	select {
	case <-t.caught:
	case <-time.After(patience):
		t.t.Fatalf("gave up waiting for a %s request", t.key.Name())
	}
}

// Release passes on what the trap holds, or will.
func (t *Trap) Release() { t.verdict <- nil }

// Drop loses what the trap holds, or will, and closes its connection.
func (t *Trap) Drop() { t.verdict <- errDropped }

func (t *Trap) hold(at stage) error {
	if t == nil || t.stage != at {
		return nil
	}
	close(t.caught)
	select {
	case err := <-t.verdict:
		return err
	case <-t.t.Context().Done():
		return errDropped
	}
}
