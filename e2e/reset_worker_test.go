package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// resetRig is one connector on a shared worker, with a service of its own that reaches the worker through a proxy.
type resetRig struct {
	*apitest.Service
	t                 *testing.T
	kafka             *apitest.Kafka
	worker            *testenv.Worker
	name, topic, file string

	unrouted, away, unreadable atomic.Bool
	reads                      atomic.Int32

	mu        sync.Mutex
	writes    []string // each as its method and the last part of its path
	intercept func(write string, w http.ResponseWriter, forward func(http.ResponseWriter))
}

func newResetRig(t *testing.T, worker *testenv.Worker, o apitest.Options) *resetRig {
	t.Parallel()
	kafka := apitest.Real(t)
	r := &resetRig{t: t, kafka: kafka, worker: worker, name: kafka.Prefix + "files", file: filepath.Join(t.TempDir(), "lines.txt")}
	front := httptest.NewServer(r)
	t.Cleanup(front.Close)
	p := worker.Properties
	o.Brokers, o.Cluster = kafka.Brokers, fmt.Sprintf("connect: [{name: workers, url: %q, config_topic: %s, offset_topic: %s, status_topic: %s}]",
		front.URL, p["config.storage.topic"], p["offset.storage.topic"], p["status.storage.topic"])
	r.Service = apitest.Start(t, o)
	t.Cleanup(func() {
		r.ask(http.MethodDelete, "", nil)
		testenv.Eventually(t, "the sink's group to go", func() bool {
			_, _ = kafka.Admin.DeleteGroups(context.Background(), "connect-"+r.name)
			listed, _ := kafka.Admin.ListGroups(context.Background())
			return listed["connect-"+r.name].Group == ""
		})
	})
	return r
}

func (r *resetRig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.reads.Add(1); r.unrouted.Load() {
		http.NotFound(w, request)
		return
	} else if r.away.Load() || r.unreadable.Load() && request.Method == http.MethodGet && request.URL.Path != "/" {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	target, _ := url.Parse(r.worker.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(reply *http.Response) error {
		if reply.StatusCode < http.StatusInternalServerError {
			return nil
		}
		text, err := httputil.DumpResponse(reply, true)
		r.t.Logf("the worker's answer to %s %s:\n%s", request.Method, request.URL, text)
		return err
	}
	forward := func(w http.ResponseWriter) { proxy.ServeHTTP(w, request) }
	write := request.Method + " " + filepath.Base(request.URL.Path)
	r.mu.Lock()
	intercept := r.intercept
	if request.Method != http.MethodGet {
		r.writes = append(r.writes, write)
	}
	r.mu.Unlock()
	if intercept == nil || request.Method == http.MethodGet {
		forward(w)
	} else {
		intercept(write, w, forward)
	}
}

// onWrite puts a handler in the way of the service's later writes; nil takes it away.
func (r *resetRig) onWrite(intercept func(write string, w http.ResponseWriter, forward func(http.ResponseWriter))) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intercept = intercept
}

func (r *resetRig) sent(write string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(strings.Join(r.writes, ","), write)
}

// ask calls a route of the connector on the worker itself, until it succeeds.
func (r *resetRig) ask(method, route string, body []byte) string {
	r.t.Helper()
	return callUntilTaken(r.t, method, r.worker.URL+"/connectors/"+r.name+route, body, method == http.MethodDelete)
}

// callUntilTaken outlasts a worker's start and its rebalances. It also works while a test cleans up.
func callUntilTaken(t testing.TB, method, url string, body []byte, mayBeAbsent bool) (answer string) {
	t.Helper()
	testenv.Eventually(t, "Connect to take "+method+" "+url, func() bool {
		request, _ := http.NewRequestWithContext(context.Background(), method, url, bytes.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		text, err := io.ReadAll(reply.Body)
		answer = string(text)
		return err == nil && (reply.StatusCode < 300 || mayBeAbsent && reply.StatusCode == http.StatusNotFound)
	})
	return answer
}

// startSink returns once it has delivered and committed three records.
func (r *resetRig) startSink() {
	r.topic = filledTopic(r.kafka, "lines", 3)
	settings, _ := json.Marshal(configs{"connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector", "topics": r.topic, "file": r.file})
	r.ask(http.MethodPut, "/config", settings)
	r.awaitOffsets(`"kafka_offset":3}`)
}

// startSource returns once it has read and committed two lines of four bytes.
func (r *resetRig) startSource() {
	r.topic = filledTopic(r.kafka, "lines", 0)
	if err := os.WriteFile(r.file, []byte("one\ntwo\n"), 0o600); err != nil {
		r.t.Fatal(err)
	}
	startFileSource(r.t, r.worker, r.name, configs{"file": r.file, "topic": r.topic})
	r.awaitOffsets(`"position":8}`)
}

func (r *resetRig) offsets() string { return r.ask(http.MethodGet, "/offsets", nil) }

func (r *resetRig) awaitOffsets(part string) {
	r.t.Helper()
	testenv.Eventually(r.t, "offsets with "+part, func() bool { return strings.Contains(r.offsets(), part) })
}

func (r *resetRig) awaitState(state string) {
	r.t.Helper()
	testenv.Eventually(r.t, "the connector to be "+state, func() bool {
		return strings.Contains(r.ask(http.MethodGet, "/status", nil), `"connector":{"state":"`+state+`"`)
	})
}

var stateWrites = map[string]string{"RUNNING": "resume", "PAUSED": "pause", "STOPPED": "stop"}

func (r *resetRig) putIn(state string) {
	r.ask(http.MethodPut, "/"+stateWrites[state], nil)
	r.awaitState(state)
}

// requireState checks the state that the service last asked for, and that the worker follows.
func (r *resetRig) requireState(state string) {
	r.t.Helper()
	r.mu.Lock()
	last := r.writes[len(r.writes)-1]
	r.mu.Unlock()
	if last != "PUT "+stateWrites[state] {
		r.t.Fatalf("the last write was %s, which does not leave the connector %s", last, state)
	}
	r.awaitState(state)
}

func (r *resetRig) awaitDelivered(lines int) {
	r.t.Helper()
	testenv.Eventually(r.t, fmt.Sprint("the sink to have written ", lines, " lines"), func() bool {
		text, _ := os.ReadFile(r.file)
		return bytes.Count(text, []byte("\n")) == lines
	})
}

func (r *resetRig) awaitProduced(records int64) {
	r.t.Helper()
	testenv.Eventually(r.t, fmt.Sprint("the source to have written ", records, " records"), func() bool {
		ends, _ := r.kafka.Admin.ListEndOffsets(r.t.Context(), r.topic)
		return ends[r.topic][0].Offset == records
	})
}
