package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const connectorPassword = "hunter2-of-a-connector"

func onConnector(verb, name string) object {
	return object{"op": verb + "_connector", "connect_cluster": "workers", "connector": name}
}

func (r *resetRig) op(verb string) object { return onConnector(verb, r.name) }

// configure makes the connector, with a password among its settings.
func (r *resetRig) configure(settings configs) {
	settings["database.password"] = connectorPassword
	body, _ := json.Marshal(settings)
	r.ask(http.MethodPut, "/config", body)
}

// startFailedSink returns once its task has failed for want of a folder, whose name is in the trace. mend makes the folder.
func (r *resetRig) startFailedSink() (mend func()) {
	r.topic = filledTopic(r.kafka, "lines", 3)
	r.file = filepath.Join(r.t.TempDir(), connectorPassword, "lines.txt")
	r.configure(configs{"connector.class": "FileStreamSink", "topics": r.topic, "file": r.file})
	awaitTask(r.t, r.worker, r.name, "FAILED")
	return func() { mustInMove(r.t, os.Mkdir(filepath.Dir(r.file), 0o700)) }
}

// failure returns the connector's finding, if it has one now. The worker has those of other tests too.
func (r *resetRig) failure() []wire.Finding {
	return slices.DeleteFunc(r.Viewer.Findings(failedConnectors), func(f wire.Finding) bool { return f.Resource.Name != r.name })
}

// states returns what the worker says now of the connector and its tasks.
func (r *resetRig) states() string {
	var status struct {
		Connector struct{ State string }
		Tasks     []struct{ State string }
	}
	mustInMove(r.t, json.Unmarshal([]byte(r.ask(http.MethodGet, "/status", nil)), &status))
	return fmt.Sprint(status.Connector, status.Tasks)
}

func (r *resetRig) requireNoPassword() {
	replies := r.Viewer.Get(connectClusters+"/workers/connectors").Body + r.Viewer.Get("/history?after=0").Body
	apitest.Lacks(r.t, replies+r.Log()+r.Tables(), connectorPassword)
}

// useOnly replaces the service with one that knows the Connect cluster by these keys alone.
func (r *resetRig) useOnly(keys string) {
	r.Stop()
	r.Options.Cluster = "connect: [{name: workers, " + keys + "}]"
	r.Service = r.Replica()
}

// lifecycleCase is a test with a connector and a service of its own.
type lifecycleCase struct {
	name   string
	binary bool
	test   func(*testing.T, *resetRig)
}

func runOnOneWorker(t *testing.T, cases []lifecycleCase) {
	t.Parallel()
	own := apitest.Real(t).Prefix
	worker := testenv.StartConnect(t, testenv.Kafka(t), configs{
		"config.storage.topic":      own + "configs",
		"offset.storage.topic":      own + "offsets",
		"status.storage.topic":      own + "status",
		"offset.storage.partitions": "1",
		"status.storage.partitions": "2",
	})
	worker.WaitReady(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			c.test(t, newResetRig(t, worker, apitest.Options{Binary: c.binary, Config: "executor: {lease: 9s}"}))
		})
	}
}

func TestConnectorLifecycle(t *testing.T) {
	runOnOneWorker(t, append(crashCases(lifecycleCrashes),
		lifecycleCase{name: "failed task", test: testFailedTask},
		lifecycleCase{name: "poison record", test: testTaskThatFailsAgain},
		lifecycleCase{name: "failed connector", test: testFailedConnector},
		lifecycleCase{name: "of a team", test: testTeamsConnector},
		lifecycleCase{name: "deleted while a change is pending", test: testDeletedConnector},
		lifecycleCase{name: "states", test: testConnectorStates},
		lifecycleCase{name: "behind a reset", test: testResumeWaitsForAReset},
	))
}

func testFailedTask(t *testing.T, r *resetRig) {
	mend := r.startFailedSink()
	found := r.failure()
	apitest.Contains(t, found[0].Message, "task 0 (org.apache.kafka.connect.errors.ConnectException) has failed")
	testenv.Eventually(t, "its event", func() bool {
		return strings.Contains(r.Viewer.Get("/history?type=finding.opened").Body, "connector "+r.name+": connector-failed")
	})
	usage := apitest.Decode[wire.Usage](r.Viewer.Get(topics+"/"+r.topic+"/usage"), 200)
	apitest.Equal(t, "its state in the usage", usage.Connectors[0].State, "FAILED")
	r.Requester.Request(remove(r.topic)).Blocked("topic-in-use")
	r.Scoped.Request(r.op("restart")).Problem(403, "forbidden")

	r.Approver.Approve(r.Requester.Request(r.op("restart")).Change(202)).
		Problem(409, "change-failed", "task 0 (org.apache.kafka.connect.errors.ConnectException) is FAILED")

	mend()
	overtaken := r.Admin.Request(withField(r.op("restart"), "only_failed", true)).Change(202)
	done := r.Fix(found[0])
	apitest.Equal(t, "the change", []any{done.Risk, len(done.Undo), allEventTypes(r.Viewer, done)}, []any{"low", 0, applied("connector.restarted")})
	apitest.Equal(t, "states", r.states(), "{RUNNING} [{RUNNING}]")
	r.awaitDelivered(3)
	apitest.Equal(t, "findings", len(r.failure()), 0)
	testenv.Eventually(t, "its resolution", func() bool {
		return strings.Contains(r.Viewer.Get("/history?type=finding.resolved").Body, "connector "+r.name+": connector-failed")
	})
	r.Approver.Approve(overtaken).Problem(409, "change-stale", "no longer has a failure")
	apitest.Equal(t, "a repeat", r.Requester.Request(r.op("restart")).Change(200).State, "unchanged")
	r.requireNoPassword()
}

// The task is RUNNING until it has joined its group and meets a record that is not JSON.
func testTaskThatFailsAgain(t *testing.T, r *resetRig) {
	r.topic = filledTopic(r.kafka, "lines", 3)
	r.configure(configs{
		"connector.class": "FileStreamSink",
		"topics":          r.topic,
		"file":            r.file,
		"value.converter": "org.apache.kafka.connect.json.JsonConverter",
	})
	awaitTask(t, r.worker, r.name, "FAILED")
	r.Approver.Approve(r.Requester.Request(r.op("restart")).Change(202)).Problem(409, "change-failed", "task 0 (", "is FAILED")
	apitest.Equal(t, "events", len(r.Viewer.History("type=connector.restarted")), 0)

	apitest.Equal(t, "the undo of a stop", r.Apply(r.op("stop")).Undo[0].Op, "resume_connector")
	apitest.Equal(t, "states and findings", []any{r.states(), len(r.failure())}, []any{"{STOPPED} []", 0})
}

// A source does not start on an offsets topic of its own that is not compacted.
func testFailedConnector(t *testing.T, r *resetRig) {
	r.topic = filledTopic(r.kafka, "lines", 0)
	own := filledTopic(r.kafka, "own-offsets", 0)
	mustInMove(t, os.WriteFile(r.file, []byte("one\ntwo\n"), 0o600))
	r.configure(configs{"connector.class": "FileStreamSource", "topic": r.topic, "file": r.file, "offsets.storage.topic": own})
	r.awaitState("FAILED")
	for _, keys := range []string{"status_topic: " + r.worker.Properties["status.storage.topic"], "url: " + r.worker.URL} {
		r.useOnly(keys)
		testenv.Eventually(t, "the finding", func() bool { return len(r.failure()) == 1 })
		listed := apitest.All[wire.Connector](r.Viewer, connectClusters+"/workers/connectors?state=FAILED")
		i := slices.IndexFunc(listed, func(c wire.Connector) bool { return c.Name == r.name })
		apitest.Equal(t, "error_class with "+keys, orNull(listed[i].ErrorClass), "org.apache.kafka.common.config.ConfigException")
	}
	apitest.Equal(t, "the undo of a stop, where the earlier state is hidden", len(dryRunOf(r.Service, r.op("stop")).Undo), 0)
	r.Requester.Request(withField(r.op("restart"), "only_failed", false)).Problem(422, "invalid-request", "status_topic")

	altered, err := r.kafka.Admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "cleanup.policy", Value: new("compact")}}, own)
	mustInMove(t, err)
	mustInMove(t, altered[0].Err)
	testenv.Eventually(t, "compaction", func() bool { return r.kafka.Topic(own).Overrides["cleanup.policy"] == "compact" })
	r.Fix(r.failure()[0])
	apitest.Equal(t, "states", r.states(), "{RUNNING} [{RUNNING}]")
	r.awaitProduced(2)
	r.requireNoPassword()
}

// The sink's group is a placeholder, so its offsets cannot be reset. Its state can be changed all the same.
func testConnectorStates(t *testing.T, r *resetRig) {
	r.topic = filledTopic(r.kafka, "lines", 3)
	group := r.name + "-${hidden}"
	r.configure(configs{"connector.class": "FileStreamSink", "topics": r.topic, "file": r.file, "consumer.override.group.id": group})
	r.awaitOffsets(`"kafka_offset":3}`)
	r.Requester.Request(resetConnectorTo(r.name, "earliest")).Problem(422, "invalid-request", "placeholder")
	r.Requester.Request(onConnector("pause", "absent")).Problem(404, "connector-not-found")
	r.Requester.Request(onConnector("pause", "a/b")).Problem(422, "invalid-request", "in its name")
	r.Requester.Request(r.op("pause"), r.op("stop")).Problem(422, "invalid-request", "named twice")

	overtaken := r.Admin.Request(r.op("stop")).Change(202)
	for _, c := range []struct{ verb, event, states, undo string }{
		{"pause", "connector.paused", "{PAUSED} [{PAUSED}]", "resume_connector"},
		{"stop", "connector.stopped", "{STOPPED} []", "pause_connector"},
	} {
		done := r.Apply(r.op(c.verb))
		apitest.Equal(t, c.verb, []any{r.states(), done.Risk, done.Undo[0].Op, allEventTypes(r.Viewer, done)}, []any{c.states, "medium", c.undo, applied(c.event)})
		apitest.Equal(t, "a repeat", r.Requester.Request(r.op(c.verb)).Change(200).State, "unchanged")
	}
	r.Approver.Approve(overtaken).Problem(409, "change-stale", "state is STOPPED, not RUNNING")
	restartAll := withField(r.op("restart"), "only_failed", false)
	r.Requester.Request(restartAll).Problem(422, "invalid-request", "use resume_connector")

	r.kafka.Produce(r.topic, 0, 2)
	apitest.Equal(t, "the undo of a resume", r.Apply(r.op("resume")).Undo[0].Op, "stop_connector")
	r.awaitOffsets(`"kafka_offset":5}`)

	r.Apply(r.op("pause"))
	starts := func() int { return strings.Count(r.worker.Log(), "Creating task "+r.name+"-0") }
	before := starts()
	r.Apply(restartAll)
	apitest.Equal(t, "a restart of a paused connector", []any{r.states(), starts() > before}, []any{"{PAUSED} [{PAUSED}]", true})
	r.awaitDelivered(5)
	r.requireNoPassword()
}

func testResumeWaitsForAReset(t *testing.T, r *resetRig) {
	r.startSource()
	r.putIn("PAUSED")
	resume := r.Requester.Request(r.op("resume")).Change(202)
	held, release := make(chan struct{}), make(chan struct{})
	r.onWrite(func(_ string, w http.ResponseWriter, forward func(http.ResponseWriter)) {
		r.onWrite(nil)
		close(held)
		select {
		case <-release:
		case <-t.Context().Done():
		}
		forward(w)
	})
	r.Approver.ApproveOnly(r.Requester.Request(r.toPosition(4)).Change(202)).Want(202)
	<-held
	r.Approver.ApproveOnly(resume).Want(202)
	r.Apply(create(r.kafka.Prefix + "later")) // so the executor has passed the resume over
	close(release)
	r.Viewer.Wait(resume).Want(200)
	apitest.Equal(t, "resumes, and those after the reset", []int{r.sent("PUT resume"), r.sent("PATCH offsets,PUT pause,PUT resume")}, []int{1, 1})
}

// lifecycleCrash kills the service at its request to Connect.
type lifecycleCrash struct {
	verb    string
	arrives bool
}

// lifecycleCrashes is the crash test's rows for the steps that change a connector's state. The tag long runs the other halves.
var lifecycleCrashes = []lifecycleCrash{
	{verb: "pause", arrives: true},
	{verb: "resume"},
	{verb: "stop"},
	{verb: "restart", arrives: true},
}

func crashCases(crashes []lifecycleCrash) []lifecycleCase {
	return wire.Each(crashes, func(c lifecycleCrash) lifecycleCase {
		return lifecycleCase{name: fmt.Sprintf("killed at %s, arrives %t", c.verb, c.arrives), binary: true, test: c.test}
	})
}

// killAtWrite has the operation approved, and kills the service at its first request that is not answered with a 409.
func (r *resetRig) killAtWrite(op object, arrives bool) wire.Change {
	var killed atomic.Bool
	program := r.Program
	r.onWrite(func(_ string, w http.ResponseWriter, forward func(http.ResponseWriter)) {
		if arrives {
			reply := httptest.NewRecorder()
			forward(reply)
			if reply.Code >= 300 {
				w.WriteHeader(reply.Code)
				_, _ = w.Write(reply.Body.Bytes())
				return
			}
		}
		program.Kill()
		r.onWrite(nil)
		killed.Store(true)
	})
	change := r.Requester.Request(op).Change(202)
	r.Approver.ApproveOnly(change).Want(202)
	testenv.Eventually(r.t, "the request", killed.Load)
	openSQLSession(r.t, r.Options.Database).run("UPDATE changes SET lease_until = now()") // nothing that it sent is still on the way
	return change
}

func (c lifecycleCrash) test(t *testing.T, r *resetRig) {
	if c.verb == "restart" {
		r.startFailedSink()()
	} else {
		r.startSource()
	}
	if c.verb == "resume" {
		r.putIn("PAUSED")
	}
	change := r.killAtWrite(r.op(c.verb), c.arrives)
	before := r.sent(c.verb)

	successor := r.Replica()
	successor.Viewer.Wait(change).Want(200)
	want := map[string][]string{
		"pause":   {"{PAUSED} [{PAUSED}]", "connector.paused"},
		"resume":  {"{RUNNING} [{RUNNING}]", "connector.resumed"},
		"stop":    {"{STOPPED} []", "connector.stopped"},
		"restart": {"{RUNNING} [{RUNNING}]", "connector.restarted"},
	}[c.verb]
	apitest.Equal(t, "states", r.states(), want[0])
	apitest.Equal(t, "events", allEventTypes(successor.Viewer, change), applied(want[1]))
	apitest.Equal(t, "sent again", r.sent(c.verb) > before, !c.arrives)
}

// stateAction is a release's row for a step that leaves a connector and its tasks in these states.
func stateAction(verb, states string) releaseAction {
	return releaseAction{
		op: func(name string) object {
			if verb == "restart" {
				return withField(onConnector(verb, name), "only_failed", false)
			}
			return onConnector(verb, name)
		},
		done: func(r *releaseScene, name string) bool {
			return (&resetRig{t: r.t, worker: r.worker, name: name}).states() == states
		},
	}
}
