package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// server takes a second for each run, and notes when it began and ended.
type server struct {
	queue   Queue[string, string]
	rules   Rules[string]
	began   time.Time
	callers sync.WaitGroup

	mu      sync.Mutex
	runs    []string
	answers map[string]string
}

func newServer(rules Rules[string]) *server {
	return &server{rules: rules, began: time.Now(), answers: map[string]string{}}
}

func (s *server) run(ctx context.Context, items []string) (string, error) {
	if slices.Contains(items, "!") {
		panic("a bug")
	}
	began := time.Since(s.began)
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, fmt.Sprint(strings.Join(items, ""), " ", began, "-", time.Since(s.began)))
	return strings.Join(items, ""), ctx.Err()
}

// call asks for each letter of the text, and returns 100 ms later.
func (s *server) call(ctx context.Context, lane, text string) {
	s.callers.Go(func() {
		answer, err := s.queue.Do(ctx, s.rules, lane, strings.Split(text, ""), s.run)
		if err != nil {
			answer = err.Error()
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.answers[text] = answer
	})
	time.Sleep(100 * time.Millisecond)
}

func (s *server) require(t *testing.T, runs, answers string) {
	t.Helper()
	s.callers.Wait()
	time.Sleep(time.Hour)
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.Join(s.runs, ", "); got != runs || fmt.Sprint(s.answers) != "map["+answers+"]" {
		t.Errorf("the runs were %q and the answers %v", got, s.answers)
	}
}

func within(t *testing.T, patience time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func TestWhichCallsShareARun(t *testing.T) {
	roomy := Rules[string]{Most: 10, Wait: time.Minute}
	for _, c := range []struct {
		name          string
		rules         Rules[string]
		calls         string
		runs, answers string
	}{
		{"those that come during a run", roomy, "a b c", "a 0s-1s, bc 1s-2s", "a:a b:bc c:bc"},
		{"none of another lane", roomy, "a B c", "a 0s-1s, B 100ms-1.1s, c 1s-2s", "B:B a:a c:c"},
		{"no more than fit", Rules[string]{Most: 2, Wait: time.Minute}, "a b cd", "a 0s-1s, b 1s-2s, cd 2s-3s", "a:a b:b cd:cd"},
		{"no large one", Rules[string]{Most: 2, Wait: time.Minute}, "a bcd", "a 0s-1s, bcd 100ms-1.1s", "a:a bcd:bcd"},
		{"none with the same key", Rules[string]{Most: 10, Wait: time.Minute, Key: strings.ToUpper}, "a b bc", "a 0s-1s, b 1s-2s, bc 2s-3s", "a:a b:b bc:bc"},
		{"a slow run holds up no other", Rules[string]{Most: 10, Wait: 150 * time.Millisecond}, "a b c", "a 0s-1s, bc 250ms-1.25s", "a:a b:bc c:bc"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newServer(c.rules)
				for text := range strings.FieldsSeq(c.calls) {
					s.call(t.Context(), fmt.Sprint(text == strings.ToUpper(text)), text)
				}
				s.require(t, c.runs, c.answers)
			})
		})
	}
}

func TestCallersWhoGiveUp(t *testing.T) {
	late := context.DeadlineExceeded.Error()
	for _, c := range []struct {
		name          string
		writes        bool
		b, c          time.Duration // their patience; they call after 100 and 200 ms
		runs, answers string
	}{
		{"are left out of a run to come", true, 500 * time.Millisecond, time.Hour, "a 0s-1s, c 1s-2s", "a:a b:" + late + " c:c"},
		{"start no run", true, 500 * time.Millisecond, 500 * time.Millisecond, "a 0s-1s", "a:a b:" + late + " c:" + late},
		{"end no read for the others", false, 1400 * time.Millisecond, time.Hour, "a 0s-1s, bc 1s-2s", "a:a b:" + late + " c:bc"},
		{"end it if none is left", false, 1400 * time.Millisecond, 1400 * time.Millisecond, "a 0s-1s, bc 1s-1.6s", "a:a b:" + late + " c:" + late},
		{"have no write sent after their deadline", true, time.Hour, 1300 * time.Millisecond, "a 0s-1s, bc 1s-1.5s", "a:a b:" + late + " c:" + late},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newServer(Rules[string]{Most: 10, Wait: time.Minute, Writes: c.writes})
				s.call(t.Context(), "", "a")
				s.call(within(t, c.b), "", "b")
				s.call(within(t, c.c), "", "c")
				s.require(t, c.runs, c.answers)
			})
		})
	}
}

func TestAPanicInASharedRunIsAnErrorForItsCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(Rules[string]{Most: 10, Wait: time.Minute})
		s.call(t.Context(), "", "a")
		s.call(t.Context(), "", "b!")
		s.call(t.Context(), "", "c")
		s.require(t, "a 0s-1s", "a:a b!:panic: a bug c:panic: a bug")
	})
}

func TestAWriteThatEndsAtItsDeadlineGivesItsOwnAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer(Rules[string]{Most: 10, Wait: time.Minute, Writes: true})
		s.call(t.Context(), "", "a")
		errNotSent := errors.New("not sent")
		_, err := s.queue.Do(within(t, time.Hour), s.rules, "", []string{"b"}, func(ctx context.Context, _ []string) (string, error) {
			<-ctx.Done()
			time.Sleep(time.Millisecond)
			return "", errNotSent
		})
		if !errors.Is(err, errNotSent) {
			t.Errorf("got %v", err)
		}
	})
}
