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
	"github.com/topicgate/topicgate/store"
)

var errAway = errors.New("the database is away")

// history is a store whose every event is the end of a change. It counts what it is asked.
type history struct {
	mu                     sync.Mutex
	ended                  []string
	changed                chan struct{}
	failures, queries, ids int
}

func (h *history) Changed() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.changed
}

func (h *history) Endings(_ context.Context, after int64, ids []string) (store.Endings, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queries++
	h.ids += len(ids)
	if h.failures > 0 {
		h.failures--
		return store.Endings{}, errAway
	}
	endings := store.Endings{Position: int64(len(h.ended))}
	for i, id := range h.ended {
		if int64(i) >= after || slices.Contains(ids, id) {
			endings.ChangeIDs = append(endings.ChangeIDs, id)
		}
	}
	return endings, nil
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
		h.ended = append(h.ended, id)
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

func TestAnEventCostsOneQueryHoweverManyWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &history{changed: make(chan struct{})}
		w := New(h, time.Second)
		var watches []*Watch
		for i := range 2000 {
			watches = append(watches, w.Join(fmt.Sprint(i)))
			defer w.Leave(watches[i])
		}
		h.edit(func() { h.queries, h.ids = 0, 0 })
		for i := range 10 {
			h.endHere(fmt.Sprint(i))
			if !isDone(watches[i]) || isDone(watches[i+1]) {
				t.Fatalf("the end of change %d must wake its callers and no others", i)
			}
		}
		if h.queries != 10 || h.ids != 0 {
			t.Errorf("10 events cost %d queries that named %d changes", h.queries, h.ids)
		}
	})
}

func TestEndingsThatThisReplicaDidNotWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &history{changed: make(chan struct{}), ended: []string{"a", "b", "before"}}
		w := New(h, time.Second)
		elsewhere, restored := w.Join("elsewhere"), w.Join("restored")
		if !isDone(w.Join("before")) {
			t.Error("an ending from before the join was missed")
		}
		h.edit(func() { h.ended = append(h.ended, "elsewhere") })
		time.Sleep(time.Second)
		if !isDone(elsewhere) || isDone(restored) {
			t.Error("a poll must find another replica's ending, and only that")
		}
		h.edit(func() { h.ended = []string{"restored"} })
		time.Sleep(time.Second)
		if !isDone(restored) {
			t.Error("an ending was missed after the history was set back")
		}
	})
}

func TestAnOutageEndsEveryWatchButADroppedConnectionNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &history{changed: make(chan struct{}), failures: 1}
		w := New(h, time.Second)
		first, second := w.Join("a"), w.Join("b")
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
