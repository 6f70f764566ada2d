// Package watch tells the callers who wait for a change when it has ended.
//
// One loop serves all callers of a replica, and runs only while there are any. The store tells it of the changes that
// this replica ends, which costs no query. For those that other replicas end, it asks once in each poll.
package watch

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
)

// Store is the part of the store that a watcher reads.
type Store interface {
	Changed() <-chan struct{}
	EndedHere() []string
	Ended(ctx context.Context, ids []string) ([]string, error)
}

// Watcher is safe for concurrent use.
type Watcher struct {
	store Store
	poll  time.Duration

	mu      sync.Mutex
	watches map[string]*Watch  // by the change's id
	added   chan struct{}      // wakes the loop, since a change may have ended just before its watch began
	stop    context.CancelFunc // ends the loop
}

// Watch is shared by all who wait for one change.
type Watch struct {
	id   string
	done chan struct{}
	err  error

	callers int // guarded by the watcher's mu

	mu     sync.Mutex
	shared change.Change
}

// New returns a watcher that looks for other replicas' endings once in each poll.
func New(db Store, poll time.Duration) *Watcher {
	return &Watcher{store: db, poll: poll, watches: map[string]*Watch{}}
}

// Join watches a change until Leave is called.
func (w *Watcher) Join(id string) *Watch {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.watches) == 0 {
		var ctx context.Context
		ctx, w.stop = context.WithCancel(context.Background())
		w.added = make(chan struct{}, 1)
		go w.run(ctx, w.added)
	}
	if w.watches[id] == nil {
		w.watches[id] = &Watch{id: id, done: make(chan struct{})}
		select {
		case w.added <- struct{}{}:
		default:
		}
	}
	w.watches[id].callers++
	return w.watches[id]
}

// Leave ends one caller's part in a watch.
func (w *Watcher) Leave(watch *Watch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	watch.callers--
	if watch.callers == 0 && w.watches[watch.id] == watch {
		w.end(watch, nil)
	}
}

// Callers counts those who wait.
func (w *Watcher) Callers() (count int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, watch := range w.watches {
		count += watch.callers
	}
	return count
}

// Done is closed when the change has ended, or when the database could not be asked.
func (w *Watch) Done() <-chan struct{} { return w.done }

// Err says, once Done is closed, why the database could not be asked.
func (w *Watch) Err() error { return w.err }

// Share returns a change equal to c that keeps its lists in common with the other callers' copies,
// so that waiting for a large change takes the memory of one. The lists must not be modified.
func (w *Watch) Share(c change.Change) change.Change {
	w.mu.Lock()
	defer w.mu.Unlock()
	share(&c.Plan.Actions, w.shared.Plan.Actions)
	share(&c.Plan.Operations, w.shared.Plan.Operations)
	share(&c.Steps, w.shared.Steps)
	share(&c.Findings, w.shared.Findings)
	share(&c.Topics, w.shared.Topics)
	w.shared = c
	return c
}

func share[T any](own *[]T, other []T) {
	if reflect.DeepEqual(*own, other) {
		*own = other
	}
}

// end wakes the callers of a watch, and stops the loop with the last watch. The caller holds mu.
func (w *Watcher) end(watch *Watch, err error) {
	watch.err = err
	close(watch.done)
	delete(w.watches, watch.id)
	if len(w.watches) == 0 {
		w.stop()
	}
}

func (w *Watcher) run(ctx context.Context, added <-chan struct{}) {
	tick := time.NewTicker(w.poll)
	defer tick.Stop()
	for {
		changed := w.store.Changed()
		w.wake(ctx, w.store.EndedHere(), nil)
		select {
		case <-ctx.Done():
			return
		case <-added:
		case <-changed:
		case <-tick.C:
			ended, err := w.ask(ctx)
			w.wake(ctx, ended, err)
		}
	}
}

// ask repeats a query that failed at once, so that one dropped connection does not end every wait.
// A query that is under way finishes even if the last caller leaves, since cancelling it would close its connection.
func (w *Watcher) ask(ctx context.Context) ([]string, error) {
	w.mu.Lock()
	ids := slices.Collect(maps.Keys(w.watches))
	w.mu.Unlock()
	began := time.Now()
	ended, err := w.store.Ended(context.WithoutCancel(ctx), ids)
	if err != nil && time.Since(began) < time.Second {
		return w.store.Ended(context.WithoutCancel(ctx), ids)
	}
	return ended, err
}

// wake ends the watches of the changes that have ended or, after an error, all watches.
func (w *Watcher) wake(ctx context.Context, ended []string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if ctx.Err() != nil {
		return // the watches belong to a later loop
	}
	if err != nil {
		ended = slices.Collect(maps.Keys(w.watches))
	}
	for _, id := range ended {
		if watch := w.watches[id]; watch != nil {
			w.end(watch, err)
		}
	}
}
