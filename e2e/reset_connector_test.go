package e2e

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func resetConnectorTo(name, to string) object {
	return object{"op": "reset_connector_offsets", "connect_cluster": "workers", "connector": name, "to": to}
}

func (r *resetRig) toPosition(position int64) object {
	offset := object{"partition": object{"filename": r.file}, "offset": object{"position": position}}
	return withField(resetConnectorTo(r.name, "source_offsets"), "source_offsets", []object{offset})
}

// connectorCrashes is the crash test's row for a connector's reset, which has several writes and none of them to Kafka.
var connectorCrashes = []resetCrash{
	{state: "RUNNING", write: "PUT stop", arrives: true, applied: true},
	{state: "RUNNING", write: "PATCH offsets"},
	{state: "PAUSED", write: "PATCH offsets", arrives: true, applied: true},
	{state: "RUNNING", write: "PUT resume", applied: true},
}

func TestConnectorResets(t *testing.T) {
	t.Parallel()
	own := apitest.Real(t).Prefix
	worker := testenv.StartConnect(t, testenv.Kafka(t), configs{
		"config.storage.topic": own + "configs", "offset.storage.topic": own + "offsets", "status.storage.topic": own + "status",
		"offset.storage.partitions": "1", "status.storage.partitions": "1",
	})
	worker.WaitReady(t)
	run := func(name string, binary bool, test func(*testing.T, *resetRig)) {
		t.Run(name, func(t *testing.T) {
			test(t, newResetRig(t, worker, apitest.Options{Binary: binary, Config: "executor: {lease: 9s}"}))
		})
	}
	run("sink", false, testSinkReset)
	run("source", false, testSourceReset)
	run("refused", false, testRefusedConnectorReset)
	run("outdated", false, testOutdatedConnectorReset)
	run("trimmed", false, testTrimmedSinkReset)
	run("abandoned", false, testAbandonedConnectorReset)
	run("slow", false, testSlowConnectorReset)
	for _, c := range connectorCrashes {
		run("killed at "+c.write+" while "+c.state, true, c.test)
	}
}

func testSinkReset(t *testing.T, r *resetRig) {
	r.startSink()
	r.Requester.Request(r.toPosition(0)).Problem(422, "invalid-request", "is a sink")
	r.Requester.Request(resetConnectorTo("typo", "earliest")).Problem(404, "connector-not-found", "typo")
	r.Requester.Request(withField(resetConnectorTo(r.name, "earliest"), "connect_cluster", "typo")).Problem(404, "connect-cluster-not-found")
	toOffset := func(offset int) object {
		return withField(resetConnectorTo(r.name, "offsets"), "offsets", []object{{"partition": 0, "offset": offset}})
	}
	r.Requester.Request(toOffset(4)).Problem(422, "invalid-request", "lies outside")
	usage := usageOf(r.Viewer, r.topic)
	apitest.Equal(t, "connectors", usage.Connectors, []wire.ConnectorUse{{ConnectCluster: new("workers"), Name: r.name, Type: new("sink"), State: "RUNNING"}})
	apitest.Equal(t, "groups", usage.ConsumerGroups, []wire.GroupUse{{Name: "connect-" + r.name, State: "Stable", Live: true, Lag: new(int64(0))}})

	done := r.Apply(resetConnectorTo(r.name, "earliest"))
	apitest.Equal(t, "the plan", []string{resetPlan(done), done.Risk}, []string{"3 to 0; replayed 3, skipped 0", "high"})
	r.requireState("RUNNING")
	r.awaitDelivered(6)
	r.awaitOffsets(`"kafka_offset":3}`)
	event := r.Viewer.History("type=offsets.reset")[0]
	apitest.Equal(t, "the event", []string{event.Connector, offsetMoves(event.Diff)}, []string{r.name, "3 to 0"})

	// The undo holds the offsets at which it stopped, not those of the plan.
	pending := r.Requester.Request(toOffset(1)).Change(202)
	r.kafka.Produce(r.topic, 0, 2)
	r.awaitOffsets(`"kafka_offset":5}`)
	r.putIn("PAUSED")
	done = r.Approver.Approve(pending).Change(200)
	r.requireState("PAUSED")
	apitest.Contains(t, r.offsets(), `"kafka_offset":1}`)
	r.putIn("STOPPED")
	applyUndo(r.Service, done)
	r.requireState("STOPPED")
	apitest.Contains(t, r.offsets(), `"kafka_offset":5}`)
	r.awaitDelivered(8)
}

func testSourceReset(t *testing.T, r *resetRig) {
	r.startSource()
	r.Requester.Request(resetConnectorTo(r.name, "latest")).Problem(422, "invalid-request", "is a source")
	done := r.Apply(resetConnectorTo(r.name, "earliest"))
	apitest.Equal(t, "the plan", offsetMoves(done.Steps[0].Diff), `{"position":8} to null`)
	r.requireState("RUNNING")
	r.awaitProduced(4)
	r.awaitOffsets(`"position":8}`)
	r.Apply(r.toPosition(4))
	r.awaitProduced(5)
	r.awaitOffsets(`"position":8}`)

	r.putIn("STOPPED")
	const beyondFloats = 1<<53 + 1
	done = r.Apply(r.toPosition(beyondFloats))
	apitest.Equal(t, "the plan", offsetMoves(done.Steps[0].Diff), `{"position":8} to {"position":9007199254740993}`)
	apitest.Contains(t, r.offsets(), `"position":9007199254740993}`)
	cleared := r.Apply(resetConnectorTo(r.name, "earliest"))
	apitest.Lacks(t, r.offsets(), "position")
	applyUndo(r.Service, cleared)
	apitest.Contains(t, r.offsets(), `"position":9007199254740993}`)

	// Where there was no offset, the undo clears the new one.
	r.Apply(resetConnectorTo(r.name, "earliest"))
	applyUndo(r.Service, r.Apply(r.toPosition(4)))
	apitest.Lacks(t, r.offsets(), "position")
	r.requireState("STOPPED")
}

func testRefusedConnectorReset(t *testing.T, r *resetRig) {
	r.startSource()
	fails := func(op object, phrases ...string) {
		t.Helper()
		r.Approver.Approve(r.Requester.Request(op).Change(202)).Problem(409, "change-failed", phrases...)
		apitest.Contains(t, r.offsets(), `"position":8}`)
	}

	// The connector's own check refuses this, which Connect reports as an error of its own.
	fails(r.toPosition(-1), "worker's log")
	r.requireState("RUNNING")
	apitest.Equal(t, "resets sent", r.sent("PATCH offsets"), 1)

	// A login that may only read cannot stop the connector, so there is nothing to put back.
	r.putIn("PAUSED")
	r.onWrite(func(_ string, w http.ResponseWriter, _ func(http.ResponseWriter)) {
		w.WriteHeader(http.StatusForbidden)
	})
	fails(r.toPosition(0), "denied access")
	r.awaitState("PAUSED")

	// A rebalance, in both its forms, and a leader that has yet to see the tasks go, pass by themselves.
	var tries atomic.Int32
	r.onWrite(func(write string, w http.ResponseWriter, forward func(http.ResponseWriter)) {
		if write != "PATCH offsets" {
			forward(w)
			return
		}
		switch tries.Add(1) {
		case 1:
			w.WriteHeader(http.StatusConflict)
		case 2:
			http.Error(w, `{"message": "Request cannot be completed because a rebalance is expected"}`, http.StatusInternalServerError)
		case 3:
			http.Error(w, `{"message": "Connectors must be in the STOPPED state before their offsets can be modified."}`, http.StatusBadRequest)
		default:
			forward(w)
		}
	})
	r.Apply(r.toPosition(4))
	r.requireState("PAUSED")
	apitest.Contains(t, r.offsets(), `"position":4}`)
	apitest.Equal(t, "events", len(r.Viewer.History("type=offsets.reset")), 1)

	waiting := r.Requester.Request(r.toPosition(0)).Change(202)
	r.ask(http.MethodDelete, "", nil)
	r.Approver.Approve(waiting).Problem(409, "change-stale", r.name)
}

// leaveStopped returns once the change has stopped the connector and has lost sight of the workers.
func (r *resetRig) leaveStopped(c wire.Change) {
	r.onWrite(func(_ string, w http.ResponseWriter, forward func(http.ResponseWriter)) {
		r.away.Store(true)
		r.onWrite(nil)
		forward(w)
	})
	r.Approver.ApproveOnly(c).Want(202)
	awaitDetail(r.t, r.Service, c, "waiting")
	r.awaitState("STOPPED")
}

func testOutdatedConnectorReset(t *testing.T, r *resetRig) {
	r.startSink()
	c := r.Requester.Request(withField(resetConnectorTo(r.name, "offsets"), "offsets", []object{{"partition": 0, "offset": 0}})).Change(202)
	r.leaveStopped(c)
	r.Apply(purgeAll(r.topic))
	r.away.Store(false)
	r.Viewer.Wait(c).Problem(409, "change-failed", "offset 0 lies outside")
	r.requireState("RUNNING")
	apitest.Equal(t, "resets sent", r.sent("PATCH offsets"), 0)
}

func testTrimmedSinkReset(t *testing.T, r *resetRig) {
	r.startSink()
	r.putIn("PAUSED") // so that it commits nothing after the reset
	c := r.Requester.Request(resetConnectorTo(r.name, "earliest")).Change(202)
	moveLogStart(t, r.kafka, r.topic, byPartition{0: 1})

	stopping, trimmed := make(chan struct{}), make(chan struct{})
	r.onWrite(func(_ string, w http.ResponseWriter, forward func(http.ResponseWriter)) {
		r.onWrite(nil)
		close(stopping)
		select {
		case <-trimmed:
		case <-t.Context().Done():
		}
		forward(w)
	})
	r.Approver.ApproveOnly(c).Want(202)
	<-stopping
	moveLogStart(t, r.kafka, r.topic, byPartition{0: 2})
	close(trimmed)

	r.Viewer.Wait(c).Want(200)
	apitest.Contains(t, r.offsets(), `"kafka_offset":2}`)
	apitest.Equal(t, "the history", offsetMoves(r.Viewer.History("type=offsets.reset")[0].Diff), "3 to 2")
}

func testSlowConnectorReset(t *testing.T, r *resetRig) {
	r.startSource()
	// While the workers restart, an ingress may know no route to them.
	pending := r.Requester.Request(r.toPosition(4)).Change(202)
	r.unrouted.Store(true)
	r.Approver.Approve(pending).Want(503)
	r.unrouted.Store(false)

	// The first try meets a rebalance that outlasts it. The second is given up on, and lands afterwards.
	r.onWrite(func(write string, w http.ResponseWriter, forward func(http.ResponseWriter)) {
		switch {
		case write != "PATCH offsets":
			forward(w)
		case r.sent("PUT stop") < 2:
			w.WriteHeader(http.StatusConflict)
		default:
			w.WriteHeader(http.StatusGatewayTimeout)
		}
	})
	r.Approver.ApproveOnly(pending).Want(202)
	testenv.Eventually(t, "the second try", func() bool { return r.sent("PUT stop,PATCH offsets") == 2 })
	looks := r.reads.Load()
	testenv.Eventually(t, "the service to have looked for several seconds", func() bool { return r.reads.Load() > looks+80 })
	apitest.Equal(t, "resumed", r.sent("PUT resume"), 0)
	r.ask(http.MethodPatch, "/offsets", []byte(`{"offsets": [{"partition": {"filename": "`+r.file+`"}, "offset": {"position": 4}}]}`))
	r.Viewer.Wait(pending).Want(200)
	r.requireState("RUNNING")
}

// resetCrash kills the service at one of its writes to Connect.
type resetCrash struct {
	state, write     string
	arrives, applied bool
}

func (c resetCrash) test(t *testing.T, r *resetRig) {
	r.startSink()
	r.putIn(c.state)
	var killed atomic.Bool
	program := r.Program
	r.onWrite(func(write string, w http.ResponseWriter, forward func(http.ResponseWriter)) {
		if write != c.write || killed.Load() {
			forward(w)
			return
		}
		if c.arrives {
			reply := httptest.NewRecorder()
			if forward(reply); reply.Code >= 300 {
				w.WriteHeader(reply.Code)
				_, _ = w.Write(reply.Body.Bytes())
				return
			}
		}
		program.Kill()
		killed.Store(true)
	})
	change := r.Requester.Request(resetConnectorTo(r.name, "earliest")).Change(202)
	r.Approver.ApproveOnly(change).Want(202)
	testenv.Eventually(t, "the write "+c.write, killed.Load)
	before := r.sent("PATCH offsets")

	successor := r.Replica()
	reply := successor.Viewer.Wait(change)
	r.requireState(c.state)
	if before > 0 {
		apitest.Equal(t, "resets sent", r.sent("PATCH offsets"), before)
	}
	if !c.applied {
		failed := reply.Problem(409, "change-failed", "not sent twice").Change
		apitest.Equal(t, "the undo's offset, should it land after all", *failed.Undo[0].Offsets[0].Offset, 3)
		apitest.Contains(t, r.offsets(), `"kafka_offset":3}`)
		return
	}
	apitest.Equal(t, "the undo's offset", *reply.Change(200).Undo[0].Offsets[0].Offset, 3)
	apitest.Equal(t, "events", len(successor.Viewer.History("type=offsets.reset")), 1)
	r.putIn("RUNNING")
	r.awaitDelivered(6)
}
