//go:build long

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestDebeziumOnPostgres(t *testing.T) {
	t.Parallel()
	r := newDebeziumRig(t)
	// In this order: the first audits the whole cluster, and the later ones do it harm.
	t.Run("default topics", r.testDefaultTopics)
	t.Run("renamed topics", r.testRenamedTopics)
	t.Run("earlier lsn", r.testEarlierLSN)
	t.Run("later lsn", r.testLaterLSN)
	apitest.Lacks(t, r.Log()+r.Tables(), debeziumPassword)
}

// withoutConnect starts a service that is told of no Connect cluster.
func (r *debeziumRig) withoutConnect(t *testing.T) *apitest.Service {
	return apitest.Start(t, apitest.Options{Brokers: r.kafka.Brokers, Cluster: ownerPolicy})
}

func (r *debeziumRig) testDefaultTopics(t *testing.T) {
	const heartbeats, signals, transactions, notes = "__debezium-heartbeat.shop", "shop-signal", "shop.transaction", "shop-notes"
	c := r.startCapture(t, "shop", configs{
		"provide.transaction.metadata":  "true",
		"notification.enabled.channels": "sink",
		"notification.sink.topic.name":  notes,
	})
	unaware := r.withoutConnect(t)
	r.Viewer.In(t).AwaitKinds(map[string]string{
		heartbeats:   "debezium-heartbeat by configured",
		signals:      "debezium-signal by configured",
		transactions: "application by none",
		notes:        "application by none",
	})
	unaware.Viewer.AwaitKinds(map[string]string{
		heartbeats: "debezium-heartbeat by content",
		signals:    "debezium-signal by name", // it is empty, so its reader's group tells
	})
	for _, topic := range []string{heartbeats, signals, transactions, notes} {
		apitest.Equal(t, "the users of "+topic, wire.Each(usageOf(r.Viewer.In(t), topic).Connectors, func(u wire.ConnectorUse) string { return u.Name }), []string{"shop"})
	}

	for _, s := range []*apitest.Service{r.Service, unaware} {
		viewer, requester := s.Viewer.In(t), s.Requester.In(t)
		// What is left is true: the topics that applications read have no owner.
		var alarms []string
		for _, f := range viewer.Findings("fresh") {
			if topic := orNull(f.Topic); f.Severity != "info" || topic == heartbeats || topic == signals {
				alarms = append(alarms, f.Code+":"+topic)
			}
		}
		apitest.Equal(t, "alarms", alarms, []string{"owner-required:" + notes, "owner-required:" + c.topic(), "owner-required:" + transactions})
		export := viewer.Get(apitest.Main + "/manifest").Want(200).Body
		apitest.Contains(t, export, c.topic(), transactions)
		apitest.Lacks(t, export, heartbeats, signals)

		requester.Request(remove(signals)).Blocked("special-topic-deleted")
		requester.Request(grow(signals, 2)).Blocked("special-topic-grown", "only partition 0")
		requester.Request(remove(heartbeats)).Blocked("special-topic-deleted")
	}
	r.Requester.In(t).Request(remove(signals)).Blocked("topic-in-use")
	r.Requester.In(t).Request(remove(transactions)).Blocked("topic-in-use")

	c.apply(set(heartbeats, "retention.ms", "1m"))
	c.apply(set(signals, "retention.ms", "1d"))
	c.insert(4)
	c.awaitEvents("r1", "r2", "c3", "c4")
}

func (r *debeziumRig) testRenamedTopics(t *testing.T) {
	const heartbeats, signals = "pulse.depot", "depot.commands"
	r.kafka.Create(signals, 2, 1, nil)
	c := r.startCapture(t, "depot", configs{
		"topic.heartbeat.prefix":  "pulse",
		"heartbeat.topics.prefix": "ignored-since-2.0",
		"signal.kafka.topic":      signals,
		"signal.kafka.groupId":    "depot-signals",
	})
	viewer := r.Viewer.In(t)
	viewer.AwaitKinds(map[string]string{heartbeats: "debezium-heartbeat by configured", signals: "debezium-signal by configured"})
	apitest.Equal(t, "severity", viewer.AwaitFinding("signal-partitions-unread", signals).Severity, "warning")

	// Of two signals, only that in partition 0 gives a snapshot.
	c.signal(signals, 1, "incremental")
	c.signal(signals, 0, "incremental")
	c.awaitEvents("r1", "r2", "c3", "r1", "r2", "r3")
	testenv.Eventually(t, "the signal to be committed", func() bool { return commitsOf(t, r.kafka, "depot-signals", signals)[0] == 1 })
	apitest.Equal(t, "commits", commitsOf(t, r.kafka, "depot-signals", signals), byPartition{0: 1})
	c.insert(4)
	c.awaitEvents("r1", "r2", "c3", "r1", "r2", "r3", "c4")

	r.withoutConnect(t).Viewer.AwaitKinds(map[string]string{heartbeats: "debezium-heartbeat by content", signals: "debezium-signal by content"})
}

// apply has operations approved and applied, and returns the change.
func (c capture) apply(operations ...object) wire.Change {
	c.t.Helper()
	return c.Approver.In(c.t).Approve(c.Requester.In(c.t).Request(operations...).Change(202)).Change(200)
}

// reset applies a reset whose plan has exactly these findings.
func (c capture) reset(operation object, codes ...string) wire.Change {
	c.t.Helper()
	done := c.apply(operation)
	if got := wire.Each(done.Findings, func(f wire.Finding) string { return f.Code }); !slices.Equal(got, codes) {
		c.t.Errorf("findings: got %v, want %v", got, codes)
	}
	return done
}

func (c capture) undo(done wire.Change) {
	c.t.Helper()
	c.Approver.In(c.t).Approve(c.Requester.In(c.t).Post(apitest.Main+"/changes", object{"operations": done.Undo}).Change(202)).Want(200)
}

func (r *debeziumRig) testEarlierLSN(t *testing.T) {
	c := r.startCapture(t, "rewind", nil)
	// An open transaction keeps the slot from dropping its old log, so that the connector accepts the earlier lsn.
	release := r.database.HoldTransaction()
	beforeFour := c.insert(4)
	c.awaitConfirmed(c.insert(5))
	events := []string{"r1", "r2", "c3", "c4", "c5"}
	expect := func(more ...string) {
		t.Helper()
		events = append(events, more...)
		c.awaitEvents(events...)
	}

	// Events come in order, so a new row shows that nothing was replayed before it.
	done := c.reset(c.toLSN(c.name, beforeFour), "lsn-rewound")
	apitest.Contains(t, done.Findings[0].Remedy, "earliest", "execute-snapshot")
	c.awaitConfirmed(c.insert(6))
	expect("c6")
	release()

	done = c.reset(c.toLSN("rewnid", beforeFour), "source-partition-unknown")
	apitest.Contains(t, done.Findings[0].Message, `{"server":"rewnid"}`, `{"server":"rewind"}`)
	c.awaitConfirmed(c.insert(7))
	expect("c7")

	done = c.reset(c.toLSN(c.name, 1), "lsn-rewound")
	c.awaitTask("FAILED")
	c.undo(done)
	c.awaitConfirmed(c.insert(8))
	expect("c8")

	// Each way out that the warning names sends the rows again.
	rows := []string{"r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8"}
	c.reset(resetConnectorTo(c.name, "earliest"))
	expect(rows...)
	c.insert(9) // signals are for a connector that streams
	expect("c9")
	for _, snapshotType := range []string{"incremental", "blocking"} {
		c.signal(c.name+"-signal", 0, snapshotType)
		expect(append(rows, "r9")...)
	}
}

func (r *debeziumRig) testLaterLSN(t *testing.T) {
	c := r.startCapture(t, "skip", nil)
	setState := func(verb string) { askWorker(t, r.worker, http.MethodPut, "/connectors/"+c.name+"/"+verb, nil) }
	release := r.database.HoldTransaction() // so that the connector accepts the undo
	c.awaitConfirmed(c.insert(4))
	setState("stop")
	r.database.Await("NOT (SELECT active FROM pg_replication_slots WHERE slot_name = 'skip')")
	c.insert(5)
	r.database.Exec("CHECKPOINT") // the slot may drop its log up to such a point, as it may every 15 seconds
	done := c.reset(c.toLSN(c.name, r.database.LSN()), "lsn-advanced")
	setState("resume")
	c.awaitConfirmed(c.insert(6))
	c.awaitEvents("r1", "r2", "c3", "c4", "c6")

	// The undo does not bring the row 5.
	c.undo(done)
	c.awaitConfirmed(c.insert(7))
	c.awaitEvents("r1", "r2", "c3", "c4", "c6", "c7")
	release()

	// Beyond the end of the log, it also skips what is written until the log gets there.
	const ahead = 1 << 20
	c.reset(c.toLSN(c.name, r.database.LSN()+ahead), "lsn-advanced")
	c.insert(8)
	r.database.Exec(fmt.Sprintf("SELECT pg_logical_emit_message(false, 'filler', repeat('x', %d))", ahead))
	c.insert(9)
	c.awaitEvents("r1", "r2", "c3", "c4", "c6", "c7", "c9")
}
