//go:build long

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	loadTeams       = 3
	changesPerTopic = 10
)

// steadyLoad is teams that each ask for a change, approve it and wait for it, over and over, and a reader.
// They behave as a portal would: after a 503 or a lost connection they ask the next replica again.
type steadyLoad struct {
	t        *testing.T
	replicas []*apitest.Service
	client   *http.Client
	turn     atomic.Int64
	running  sync.WaitGroup
	stopping atomic.Bool

	mu       sync.Mutex
	doomed   []*apitest.Service
	refusals map[string]int
	applied  [loadTeams][]wire.Change
}

func newSteadyLoad(t *testing.T, replicas ...*apitest.Service) *steadyLoad {
	l := &steadyLoad{t: t, replicas: replicas, refusals: map[string]int{}, client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	t.Cleanup(l.stop)
	return l
}

func (l *steadyLoad) locked(work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	work()
}

func (l *steadyLoad) start() {
	l.stopping.Store(false)
	repeat := func(round func() bool) {
		l.running.Go(func() {
			for !l.stopping.Load() && round() {
				time.Sleep(50 * time.Millisecond) // the pace of the load
			}
		})
	}
	for team := range loadTeams {
		repeat(func() bool { return l.change(team) })
	}
	repeat(func() bool { return l.call(apitest.Viewer, http.MethodGet, topics+"?fresh=true", "", nil, new(object)) })
}

// stop lets each team finish its change.
func (l *steadyLoad) stop() {
	l.stopping.Store(true)
	l.running.Wait()
}

func loadTarget(team, n int) (topic, retention string) {
	return fmt.Sprintf("team%d.topic%d", team, n/changesPerTopic), strconv.Itoa(1_000_000_000 + n)
}

func (l *steadyLoad) change(team int) (ok bool) {
	var n int
	l.locked(func() { n = len(l.applied[team]) })
	topic, retention := loadTarget(team, n)
	op := set(topic, "retention.ms", retention)
	if n%changesPerTopic == 0 {
		op["op"], op["partitions"], op["replication_factor"] = "create", 1, 1
	}
	var change wire.Change
	ok = l.call(apitest.Requester, http.MethodPost, apitest.Main+"/changes", topic+retention, object{"operations": []object{op}}, &change) &&
		l.call(apitest.Approver, http.MethodPost, apitest.Path(change)+"/approve", "", object{"digest": change.Digest}, new(object)) &&
		l.call(apitest.Viewer, http.MethodGet, apitest.Path(change)+"/wait", "", nil, &change)
	if ok {
		l.locked(func() { l.applied[team] = append(l.applied[team], change) })
	}
	return ok
}

// call asks until it has an answer. Anything but a 503 that names its cause, or the loss of a replica that was ended, fails the test.
func (l *steadyLoad) call(subject, method, path, key string, body, into any) bool {
	for repeated := false; l.t.Context().Err() == nil; repeated = true {
		replica := l.replicas[int(l.turn.Add(1))%len(l.replicas)]
		status, data, err := l.send(replica, subject, method, path, key, body)
		var refusal wire.Problem
		var doomed bool
		l.locked(func() { doomed = slices.Contains(l.doomed, replica) })
		switch _ = json.Unmarshal(data, &refusal); {
		case err == nil && status < 300 && json.Unmarshal(data, into) == nil:
			return true
		case repeated && refusal.Code == "change-not-pending": // the approval whose answer was lost has counted
			return true
		case err != nil && (doomed || l.t.Context().Err() != nil), refusal.Code == "wait-expired":
		case status == 503 && (refusal.Code == "database-unavailable" || refusal.Code == "kafka-unavailable"):
			l.locked(func() { l.refusals[refusal.Code]++ })
			time.Sleep(100 * time.Millisecond)
		default:
			l.t.Errorf("%s %s: %d %s %v", method, path, status, data, err)
			return false
		}
	}
	return false
}

func (l *steadyLoad) send(to *apitest.Service, subject, method, path, key string, body any) (status int, data []byte, err error) {
	if body != nil {
		data, err = json.Marshal(body)
	}
	request, requestErr := http.NewRequestWithContext(l.t.Context(), method, to.URL+apitest.Prefix+path, bytes.NewReader(data))
	if err = errors.Join(err, requestErr); err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+apitest.Token(subject))
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := l.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	return response.StatusCode, data, err
}

func (l *steadyLoad) expectToLose(s *apitest.Service) {
	l.locked(func() { l.doomed = append(l.doomed, s) })
}

// awaitMore waits until a count has risen by so much.
func (l *steadyLoad) awaitMore(what string, rise int, count func() int) {
	l.t.Helper()
	var from, now int
	l.locked(func() { from = count() })
	testenv.Eventually(l.t, what, func() bool {
		l.locked(func() { now = count() })
		return now >= from+rise || l.t.Failed()
	})
	if l.t.Failed() {
		l.t.FailNow()
	}
}

func (l *steadyLoad) awaitRefusals(code string) {
	l.t.Helper()
	l.awaitMore("503 "+code, 2*loadTeams, func() int { return l.refusals[code] })
}

func (l *steadyLoad) awaitProgress() {
	l.t.Helper()
	for team := range loadTeams {
		l.awaitMore("more changes of every team", 2, func() int { return len(l.applied[team]) })
	}
}

// requireEachDoneOnce is for a load that has stopped.
func (l *steadyLoad) requireEachDoneOnce(s *apitest.Service, kafka *apitest.Kafka) {
	want, got, last := map[string][]string{}, map[string][]string{}, map[string]string{}
	for team, changes := range l.applied {
		for n, change := range changes {
			if want[*change.ID] = applied("topic.updated"); n%changesPerTopic == 0 {
				want[*change.ID] = applied("topic.created")
			}
			topic, retention := loadTarget(team, n)
			last[topic] = retention
		}
	}
	for _, e := range s.Viewer.History("after=0&limit=1000&type=change.*,topic.*") {
		id := *cmp.Or(e.ChangeID, new("outside"))
		got[id] = append(got[id], e.Type)
	}
	apitest.Equal(l.t, "events by change", got, want)
	for topic, retention := range last {
		kafka.Await(topic, func(now apitest.Topic) bool { return now.Overrides["retention.ms"] == retention })
	}
	l.t.Logf("%d changes; refusals: %v", len(want), l.refusals)
}
