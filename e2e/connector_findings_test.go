package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	failedConnectors = "fresh&code=connector-failed"
	leakyTrace       = "java.io.IOException: password=hunter2\n\tat a.B.c(B.java:1)"
)

// statusWorker stands in for workers whose connectors have one task each. It lets a test choose states that do not last on real ones.
type statusWorker struct {
	url string

	mu     sync.Mutex
	tasks  map[string]string // the state of each connector's task
	outage http.HandlerFunc
}

func newStatusWorker(t *testing.T, tasks map[string]string) *statusWorker {
	w := &statusWorker{tasks: tasks}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.url = server.URL
	return w
}

func (w *statusWorker) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	w.mu.Lock()
	outage, body := w.outage, object{}
	for name, state := range w.tasks {
		task := object{"id": 0, "state": state, "worker_id": "w:8083"}
		if state == "FAILED" {
			task["trace"] = leakyTrace
		}
		body[name] = object{
			"info":   object{"type": "sink", "config": object{"topics": "orders"}},
			"status": object{"connector": object{"state": "RUNNING"}, "tasks": []object{task}},
		}
	}
	w.mu.Unlock()
	switch {
	case outage != nil:
		outage(reply, request)
	case request.URL.Path == "/":
		fmt.Fprint(reply, `{"version": "4.0.0"}`)
	default:
		_ = json.NewEncoder(reply).Encode(body)
	}
}

func (w *statusWorker) set(connector, state string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tasks[connector] = state
}

func (w *statusWorker) setOutage(outage http.HandlerFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outage = outage
}

func resourcesOf(findings []wire.Finding) []string {
	return wire.Each(findings, func(f wire.Finding) string { return orNull(f.Resource.Parent) + "/" + f.Resource.Name })
}

// awaitConnectorEvents waits until the history has so many events of findings on connectors, and returns them in brief.
func awaitConnectorEvents(t *testing.T, s *apitest.Service, count int) (events []string) {
	t.Helper()
	testenv.Eventually(t, fmt.Sprint(count, " events"), func() bool {
		s.Viewer.Findings(failedConnectors)
		events = nil
		for _, e := range s.Viewer.History("after=0&type=finding.*") {
			if e.Finding.Code == "connector-failed" {
				events = append(events, e.Type+" "+orNull(e.Resource.Parent)+"/"+e.Resource.Name)
			}
		}
		return len(events) >= count
	})
	return events
}

func TestFailedConnectorsAreFindings(t *testing.T) {
	etl := newStatusWorker(t, map[string]string{"a": "FAILED", "b/c": "FAILED", "fine": "RUNNING"})
	other := newStatusWorker(t, map[string]string{"a": "FAILED"})
	s, kafka, _ := onSimulated(t, apitest.Options{
		Cluster: fmt.Sprintf("connect: [{name: etl, url: %q}, {name: other, url: %q}, {name: bare, group_id: g}]", etl.url, other.url),
	})
	kafka.Create("orders", 1, 3, nil)

	found := s.Viewer.Findings(failedConnectors + "&limit=1")
	apitest.Equal(t, "one to a page", resourcesOf(found), []string{"etl/a", "etl/b/c", "other/a"})
	apitest.Equal(t, "the fix", found[0].Fix, []wire.Operation{{Op: "restart_connector", ConnectCluster: "etl", Connector: "a"}})
	apitest.Equal(t, "a fix that workers would refuse", len(found[1].Fix), 0)
	apitest.Contains(t, s.Viewer.Get(apitest.Main+"/findings?format=text").Body,
		"ERROR connector-failed connector a", "task 0 (java.io.IOException) has failed", `"op":"restart_connector"`, "Connect cluster bare")
	s.Viewer.Get(apitest.Main+"/findings?fail_on=error").Problem(409, "findings-present")
	s.Viewer.Get(apitest.Main + "/findings?fail_on=critical").Want(200)

	listed := apitest.All[wire.ConnectClusterSummary](s.Viewer, connectClusters+"?fresh")
	apitest.Equal(t, "in the list", resourcesOf(listed[2].Findings), []string{"other/a"})
	detail := apitest.Decode[wire.ConnectCluster](s.Viewer.Get(connectClusters+"/etl"), 200)
	apitest.Equal(t, "on its Connect cluster", resourcesOf(detail.Findings), []string{"etl/a", "etl/b/c"})

	for states, want := range map[string][]string{"FAILED": {"a", "b/c"}, "RUNNING,PAUSED": {"fine"}, "STOPPED": {}} {
		matching := apitest.All[wire.Connector](s.Viewer, connectClusters+"/etl/connectors?limit=1&state="+states)
		apitest.Equal(t, states, wire.Each(matching, func(c wire.Connector) string { return c.Name }), want)
	}
	s.Viewer.Get(connectClusters+"/etl/connectors?state=FAILD").Problem(400, "bad-request", "FAILED")
	s.Viewer.Get(connectClusters+"/etl/connectors?state=FAILED&orphaned").Problem(400, "bad-request", "has no state")

	apitest.Equal(t, "events", awaitConnectorEvents(t, s, 3), []string{"finding.opened etl/a", "finding.opened etl/b/c", "finding.opened other/a"})
	for _, path := range []string{apitest.Main + "/findings?fresh&fail_on=error", "/history?after=0", connectClusters + "?fresh"} {
		apitest.Lacks(t, s.Scoped.Get(path).Want(200).Body, "connector-failed", "etl")
	}
	scrape := awaitMetric(t, s, `topicgate_failed_connectors{cluster="main"} 3`)
	apitest.Contains(t, scrape, `topicgate_failed_connector_tasks{cluster="main"} 3`)
	apitest.Lacks(t, s.Log()+s.Tables()+s.Viewer.Get(connectClusters+"/etl/connectors").Body, "hunter2")
}

func TestAConnectorsFindingIsResolvedOnlyOnceItIsSeenToWork(t *testing.T) {
	long := "z"
	for len(long) < 10_000 { // too long for an index, however it is compressed
		long += rand.Text()
	}
	etl := newStatusWorker(t, map[string]string{"a": "FAILED", "b": "FAILED", long: "FAILED"})
	witness := newStatusWorker(t, map[string]string{})
	s, _, _ := onSimulated(t, apitest.Options{Cluster: fmt.Sprintf("connect: [{name: etl, url: %q}, {name: witness, url: %q}]", etl.url, witness.url)})
	awaitConnectorEvents(t, s, 3)

	etl.setOutage(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "hunter2", http.StatusBadGateway) })
	list := apitest.Decode[wire.List[wire.Finding]](s.Viewer.Get(apitest.Main+"/findings?"+failedConnectors), 200)
	apitest.Contains(t, fmt.Sprint(list.Unknown), "not checked on the Connect cluster etl", "HTTP 502")
	s.Viewer.Get(apitest.Main+"/findings?fail_on=error").Problem(503, "connect-unavailable", "etl")
	s.Viewer.Get(apitest.Main + "/findings?fail_on=error&code=replication-low").Want(200)
	s.Scoped.Get(apitest.Main + "/findings?fail_on=error").Want(200)
	awaitMetric(t, s, `topicgate_unread_connect_clusters{cluster="main"} 1`)
	witness.set("w", "FAILED") // its event shows that the observer has looked
	apitest.Equal(t, "during the outage", awaitConnectorEvents(t, s, 4)[3:], []string{"finding.opened witness/w"})

	etl.set("a", "RESTARTING")
	etl.set("b", "RUNNING")
	etl.setOutage(nil)
	apitest.Equal(t, "during a restart", awaitConnectorEvents(t, s, 5)[4:], []string{"finding.resolved etl/b"})

	// A successor knows what is open, and resolves that of a Connect cluster which has left the config.
	s.Stop()
	s.Options.Cluster = fmt.Sprintf("connect: [{name: etl, url: %q}]", etl.url)
	s = s.Replica()
	apitest.Equal(t, "afterwards", awaitConnectorEvents(t, s, 6)[5:], []string{"finding.resolved witness/w"})
	etl.set("a", "RUNNING")
	apitest.Equal(t, "after the restart", awaitConnectorEvents(t, s, 7)[6:], []string{"finding.resolved etl/a"})
}

func TestWorkersThatHangHoldUpNoSnapshot(t *testing.T) {
	hanging, answering := newStatusWorker(t, map[string]string{}), newStatusWorker(t, map[string]string{"a": "FAILED"})
	hanging.setOutage(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	s, _, _ := onSimulated(t, apitest.Options{Cluster: fmt.Sprintf("connect: [{name: etl, url: %q}, {name: slow, url: %q}]", answering.url, hanging.url)})

	s.Viewer.Topics("fresh")
	s.Scoped.Findings("fresh")
	testenv.Eventually(t, "the finding", func() bool { return len(s.Viewer.Findings("code=connector-failed")) == 1 })
	// All of that has happened during the first request to the workers that hang.
	apitest.Contains(t, s.Viewer.Get(apitest.Main+"/findings").Body, "Connect cluster slow: it has yet to be read")
}

func TestTheStatusTopicShowsFailuresWhereThereIsNoURL(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Cluster: "connect: [{name: etl, status_topic: statuses}]"})
	s.Viewer.Get(apitest.Main + "/findings?fail_on=error&" + failedConnectors).Want(200) // no worker has started yet

	kafka.Create("statuses", 1, 3, configs{"cleanup.policy": "compact"})
	failed, _ := json.Marshal(object{"state": "FAILED", "trace": leakyTrace, "worker_id": "w:8083", "generation": 1})
	keys := []string{"status-connector-out", "status-connector-stray\x00"}
	for task := range 7 {
		keys = append(keys, fmt.Sprint("status-task-out-", task))
	}
	for _, key := range keys {
		kafka.Write(&kgo.Record{Topic: "statuses", Key: []byte(key), Value: failed})
	}
	apitest.Equal(t, "events", awaitConnectorEvents(t, s, 1), []string{"finding.opened etl/out"})
	found := s.Viewer.Findings(failedConnectors)[0]
	apitest.Contains(t, found.Message+found.Remedy, "the connector itself (java.io.IOException), task 0", "and 3 more tasks have failed", "a url")
	apitest.Equal(t, "a fix that could not be sent", len(found.Fix), 0)
	text := s.Viewer.Get(connectClusters + "/etl/connectors?format=text").Body
	apitest.Contains(t, strings.Join(strings.Fields(text), " "), "out 6 w:8083 java.io.IOException")
	apitest.Lacks(t, text+s.Log()+s.Tables(), "hunter2")
}
