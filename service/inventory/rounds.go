package inventory

import (
	"context"
	"sync"
	"time"
)

// round is one read, shared by all who asked before it began.
type round struct {
	done chan struct{}
	err  error
}

func newRound() *round { return &round{done: make(chan struct{})} }

func (r *round) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// rounds repeats a read, one at a time, at intervals and on request.
type rounds struct {
	first   *round
	wanted  chan struct{}
	stagger stagger

	mu   sync.Mutex
	next *round
}

func newRounds() *rounds {
	first := newRound()
	return &rounds{first: first, next: first, wanted: make(chan struct{}, 1)}
}

// request returns a read that has yet to begin.
func (r *rounds) request() *round {
	r.mu.Lock()
	defer r.mu.Unlock()
	signal(r.wanted)
	return r.next
}

func (r *rounds) begin() *round {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.wanted:
	default:
	}
	current := r.next
	r.next = newRound()
	return current
}

// run reads until the context ends. Each read says how long to pause after it.
func (r *rounds) run(ctx context.Context, read func(context.Context) (time.Duration, error)) {
	r.rest(ctx, r.stagger.start)
	for {
		current := r.begin()
		pause, err := read(ctx)
		current.err = err
		close(current.done)
		r.rest(ctx, r.stagger.shorten(pause, err))
		if ctx.Err() != nil {
			return
		}
	}
}

// rest waits out the pause, unless a read is requested or the context ends.
func (r *rounds) rest(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-r.wanted:
	case <-time.After(pause):
	}
}

func signal(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
