package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
)

var errAway = errors.New("the database is away")

// history is a store whose every event is the end of a change. It counts its queries.
type history struct {
	mu                sync.Mutex
	here, elsewhere   []string
	changed           chan struct{}
	failures, queries int
}

func (h *history) Changed() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.changed
}

func (h *history) EndedHere() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.here
}

func (h *history) Ended(_ context.Context, ids []string) ([]string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queries++
	if h.failures > 0 {
		h.failures--
		return nil, errAway
	}
	return slices.DeleteFunc(slices.Concat(h.here, h.elsewhere), func(id string) bool { return !slices.Contains(ids, id) }), nil
}

// edit changes the store once the watcher is at rest.
func (h *history) edit(work func()) {
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	work()
}

func (h *history) endHere(id string) {
	h.edit(func() {
		h.here = append(h.here, id)
		close(h.changed)
		h.changed = make(chan struct{})
	})
}

func isDone(w *Watch) bool {
	synctest.Wait()
	select {
	case <-w.Done():
		return true
	default:
		return false
	}
}

func TestAnEndingOnThisReplicaCostsNoQuery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &history{changed: make(chan struct{})}
		w := New(h, time.Second)
		var watches []*Watch
		for i := range 2000 {
			watches = append(watches, w.Join(fmt.Sprint(i)))
			defer w.Leave(watches[i])
		}
		for i := range 10 {
			h.endHere(fmt.Sprint(i))
			if !isDone(watches[i]) || isDone(watches[i+1]) {
				t.Fatalf("the end of change %d must wake its callers and no others", i)
			}
		}
		h.endHere("before")
		if !isDone(w.Join("before")) {
			t.Error("an ending from before the join was missed")
		}
		if h.queries != 0 {
			t.Errorf("they cost %d queries", h.queries)
		}
	})
}

func TestAPollFindsTheEndingsOfOtherReplicas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &history{changed: make(chan struct{}), elsewhere: []string{"before"}}
		w := New(h, time.Second)
		before, after, open := w.Join("before"), w.Join("after"), w.Join("open")
		defer w.Leave(open)
		h.edit(func() { h.elsewhere = append(h.elsewhere, "after") })
		time.Sleep(time.Second)
		if !isDone(before) || !isDone(after) || isDone(open) || h.queries != 1 {
			t.Errorf("one query must find those two endings, and no other; there were %d", h.queries)
		}
	})
}

func TestAnOutageEndsEveryWatchButADroppedConnectionNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &history{changed: make(chan struct{}), failures: 1}
		w := New(h, time.Second)
		first, second := w.Join("a"), w.Join("b")
		time.Sleep(time.Second)
		if isDone(first) {
			t.Fatalf("one failed query ended a watch: %v", first.Err())
		}
		h.edit(func() { h.failures = 2 })
		time.Sleep(time.Second)
		if !isDone(first) || !isDone(second) || !errors.Is(first.Err(), errAway) || !errors.Is(second.Err(), errAway) {
			t.Fatal("the outage did not reach every caller")
		}
		again := w.Join("a")
		w.Leave(first)
		if isDone(again) {
			t.Fatal("leaving an earlier watch ended a later one")
		}
		h.endHere("a")
		if !isDone(again) || again.Err() != nil {
			t.Error("the watcher did not go on after the outage")
		}
	})
}

func TestOnlyEqualListsAreShared(t *testing.T) {
	var w Watch
	first := w.Share(change.Change{Topics: []string{"a"}, Steps: []change.Step{{State: change.StepPending}}})
	second := w.Share(change.Change{Topics: []string{"a"}, Steps: []change.Step{{State: change.StepApplied}}})
	if &first.Topics[0] != &second.Topics[0] || second.Steps[0].State != change.StepApplied {
		t.Errorf("got %+v after %+v", second, first)
	}
}
