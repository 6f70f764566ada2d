// Package merge turns small calls that arrive together into one, since most of a request's cost does not depend on its size.
//
// A call that finds none under way runs at once, as it would without this package. Those that arrive meanwhile
// run together after it. So a call's work always begins after the call does, and nobody gets an older answer.
package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Rules says which calls may run together.
type Rules[In any] struct {
	// Most is the items of one run. A larger call runs alone, at once.
	Most int
	// Wait is the longest that a run waits for the one before it, so that one which hangs holds up no other.
	Wait time.Duration
	// Key, if set, keeps items with the same key in different runs.
	Key func(In) string
	// Writes ends a run at the first deadline of its calls, because each relies on nothing being sent after its own.
	Writes bool
}

// Queue gathers calls of one kind. Its zero value is ready.
type Queue[In, Out any] struct {
	mu     sync.Mutex
	latest map[string]*batch[In, Out] // by lane, while it is not done
}

// batch is the calls of one run.
type batch[In, Out any] struct {
	calls  []*call[In]
	size   int
	keys   map[string]bool
	closed bool // to further calls

	done chan struct{}
	out  Out
	err  error
}

type call[In any] struct {
	ctx   context.Context
	items []In
	isRun atomic.Bool
}

// Do returns the result of a run that has these items among its own. It may be shared, so it must not be modified.
// Only calls in the same lane run together, and any one's run may serve for all.
//
// If ctx ends first, Do may return its error. The items may then still be run, but not after ctx's deadline if the rules say Writes.
func (q *Queue[In, Out]) Do(ctx context.Context, rules Rules[In], lane string, items []In, run func(context.Context, []In) (Out, error)) (out Out, _ error) {
	if len(items) > rules.Most {
		return run(ctx, items)
	}
	own := &call[In]{ctx: ctx, items: items}
	b, earlier := q.join(rules, lane, own)
	if earlier == nil {
		defer q.finish(lane, b)
		return run(ctx, items)
	}
	if earlier != b {
		go q.runAfter(earlier, b, rules, lane, run)
	}
	select {
	case <-b.done:
	case <-ctx.Done():
		// A write ends at this deadline too, and its own answer may say that nothing was sent.
		if !rules.Writes || !own.isRun.Load() || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return out, ctx.Err()
		}
		<-b.done
	}
	if !own.isRun.Load() {
		return out, ctx.Err()
	}
	return b.out, b.err
}

// join adds a call to the lane's latest batch, or to a new one. It also returns the batch that was the latest before.
func (q *Queue[In, Out]) join(rules Rules[In], lane string, c *call[In]) (b, earlier *batch[In, Out]) {
	var keys []string
	for i := 0; i < len(c.items) && rules.Key != nil; i++ {
		keys = append(keys, rules.Key(c.items[i]))
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	earlier = q.latest[lane]
	b = earlier
	if b == nil || b.closed || b.size+len(c.items) > rules.Most || slices.ContainsFunc(keys, func(key string) bool { return b.keys[key] }) {
		b = &batch[In, Out]{keys: map[string]bool{}, closed: earlier == nil, done: make(chan struct{})}
		if q.latest == nil {
			q.latest = map[string]*batch[In, Out]{}
		}
		q.latest[lane] = b
	}
	b.calls = append(b.calls, c)
	b.size += len(c.items)
	for _, key := range keys {
		b.keys[key] = true
	}
	return b, earlier
}

// runAfter leaves out the calls that have been given up while they waited.
func (q *Queue[In, Out]) runAfter(earlier, b *batch[In, Out], rules Rules[In], lane string, run func(context.Context, []In) (Out, error)) {
	defer q.finish(lane, b)
	select {
	case <-earlier.done:
	case <-time.After(rules.Wait):
	}
	q.mu.Lock()
	b.closed = true
	q.mu.Unlock()
	var items []In
	var waiting []context.Context
	for _, c := range b.calls {
		if c.ctx.Err() == nil {
			c.isRun.Store(true)
			items = append(items, c.items...)
			waiting = append(waiting, c.ctx)
		}
	}
	if len(waiting) == 0 {
		return
	}
	ctx, cancel := whileAnyWaits(waiting)
	defer cancel()
	if deadline, has := firstDeadline(waiting); has && rules.Writes {
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	// No caller's own recovery reaches this goroutine, and none may take a missing answer for success.
	defer func() {
		if value := recover(); value != nil {
			b.err = fmt.Errorf("panic: %v", value)
		}
	}()
	b.out, b.err = run(ctx, items)
}

func (q *Queue[In, Out]) finish(lane string, b *batch[In, Out]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.latest[lane] == b {
		delete(q.latest, lane)
	}
	close(b.done)
}

// whileAnyWaits returns a context that ends when all of these have.
func whileAnyWaits(callers []context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		for _, caller := range callers {
			select {
			case <-caller.Done():
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

func firstDeadline(callers []context.Context) (first time.Time, has bool) {
	for _, caller := range callers {
		if deadline, ok := caller.Deadline(); ok && (!has || deadline.Before(first)) {
			first, has = deadline, true
		}
	}
	return first, has
}
