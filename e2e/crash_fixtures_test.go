package e2e

import (
	"context"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// crashScene is a service, a topic with ten records, and an idle group that has read five of them.
type crashScene struct {
	*apitest.Service
	t            *testing.T
	kafka        *apitest.Kafka
	proxy        *apitest.Proxy
	topic, group string

	cluster      string // what each replica's config says of the cluster
	writesBefore int    // those that prepared the action
}

func newCrashScene(t *testing.T, o apitest.Options) *crashScene {
	t.Parallel()
	kafka := apitest.Real(t)
	c := &crashScene{t: t, kafka: kafka, topic: filledTopic(kafka, "orders", 10), group: kafka.Prefix + "billing"}
	commitAs(t, kafka, c.group, c.topic, byPartition{0: 5})
	c.Service, _, c.proxy = behindProxy(t, kafka, o)
	return c
}

// successor starts another replica, with the usual lease and a proxy of its own.
func (c *crashScene) successor() (*apitest.Service, *apitest.Proxy) {
	s, _, proxy := behindProxy(c.t, c.kafka, apitest.Options{Database: c.Options.Database, Cluster: c.cluster})
	return s, proxy
}

// crashAction is one kind of action, with the request that carries it and how the witness tells that it is done.
type crashAction struct {
	name  string
	key   kmsg.Key // unused where local
	event string
	local bool // it writes to Postgres alone
	once  bool // it is never sent again without an answer
	admin bool // only an admin may ask for it
	op    func(*crashScene) object
	done  func(*crashScene) bool

	prepare func(*crashScene) // optional: makes what the action works on, before any hold is set
	written func(*crashScene) // optional: happens while the write shows and its reply is held
	after   func(*crashScene) // optional: checks more, once the change has ended

	newScene func(*testing.T, apitest.Options) *crashScene // optional: in place of newCrashScene
}

func (a crashAction) scene(t *testing.T, o apitest.Options) *crashScene {
	if a.newScene != nil {
		return a.newScene(t, o)
	}
	return newCrashScene(t, o)
}

var crashActions = []crashAction{
	{
		name: "create", key: kmsg.CreateTopics, event: "topic.created",
		op:   func(c *crashScene) object { return create(c.topic + "-new") },
		done: func(c *crashScene) bool { return c.kafka.Exists(c.topic + "-new") },
	}, {
		name: "set_configs", key: kmsg.IncrementalAlterConfigs, event: "topic.updated",
		op:   func(c *crashScene) object { return set(c.topic, "retention.ms", "30d") },
		done: func(c *crashScene) bool { return c.kafka.Topic(c.topic).Overrides["retention.ms"] == "2592000000" },
	}, {
		name: "add_partitions", key: kmsg.CreatePartitions, event: "topic.updated",
		op:   func(c *crashScene) object { return grow(c.topic, 2) },
		done: func(c *crashScene) bool { return c.kafka.Topic(c.topic).Partitions == 2 },
	}, {
		name: "set_metadata", local: true, event: "topic.updated",
		op:   func(c *crashScene) object { return object{"op": "update", "topic": c.topic, "owner": "shop"} },
		done: func(c *crashScene) bool { return orNull(c.Viewer.Topic(c.topic).Owner) == "shop" },
	}, {
		name: "reassign", key: kmsg.AlterPartitionAssignments, event: "topic.updated",
		op:   func(c *crashScene) object { return object{"op": "update", "topic": c.topic, "replication_factor": 2} },
		done: func(c *crashScene) bool { return c.kafka.Topic(c.topic).Replicas == 2 },
	}, {
		name: "delete", key: kmsg.DeleteTopics, event: "topic.deleted",
		op:   func(c *crashScene) object { return remove(c.topic) },
		done: func(c *crashScene) bool { return !c.kafka.Exists(c.topic) },
	}, {
		name: "delete_records", key: kmsg.DeleteRecords, event: "topic.purged",
		op:   func(c *crashScene) object { return object{"op": "purge", "topic": c.topic} },
		done: func(c *crashScene) bool { return logStarts(c.t, c.kafka, c.topic)[0] == 10 },
	}, {
		name: "commit_offsets", key: kmsg.OffsetCommit, event: "offsets.reset", once: true,
		op: func(c *crashScene) object {
			return object{"op": "reset_offsets", "group": c.group, "topic": c.topic, "to": "latest"}
		},
		done: func(c *crashScene) bool { return commitsOf(c.t, c.kafka, c.group, c.topic)[0] == 10 },
	}, {
		name: "delete_offsets", key: kmsg.OffsetDelete, event: "offsets.deleted", once: true,
		op:   func(c *crashScene) object { return deleteOffsets(c.group, c.topic) },
		done: func(c *crashScene) bool { return len(commitsOf(c.t, c.kafka, c.group, c.topic)) == 0 },
	}, {
		name: "delete_group", key: kmsg.DeleteGroups, event: "group.deleted", once: true,
		op:   func(c *crashScene) object { return object{"op": "delete_group", "group": c.group} },
		done: func(c *crashScene) bool { return !groupIsListed(c.t, c.kafka, c.group) },
	},
	importCrash, removalCrash, moveCrash, electionCrash, abortCrash,
	grantCrash, revokeCrash, createACLCrash, deleteACLCrash,
}

func logStarts(t *testing.T, kafka *apitest.Kafka, topic string) byPartition {
	t.Helper()
	listed, err := kafka.Admin.ListStartOffsets(t.Context(), topic)
	if err != nil {
		t.Fatal(err)
	}
	starts := byPartition{}
	for partition, start := range listed[topic] {
		starts[partition] = start.Offset
	}
	return starts
}

func stepOutcomes(c wire.Change) []string {
	return wire.Each(c.Steps, func(step wire.Step) string { return step.Action + " " + step.State })
}

func allEventTypes(c apitest.Client, change wire.Change) []string {
	return wire.Each(c.History("after=0&change_id="+*change.ID), func(e wire.Event) string { return e.Type })
}

// sqlSession is the test's own connection to a service's database.
type sqlSession struct {
	*pgx.Conn
	t *testing.T
}

func openSQLSession(t *testing.T, url string) sqlSession {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return sqlSession{conn, t}
}

func (s sqlSession) run(sql string) {
	s.t.Helper()
	if _, err := s.Exec(s.t.Context(), sql); err != nil {
		s.t.Fatal(err)
	}
}

func (s sqlSession) holds(condition string) (holds bool) {
	s.t.Helper()
	if err := s.QueryRow(s.t.Context(), "SELECT "+condition).Scan(&holds); err != nil {
		s.t.Fatal(err)
	}
	return holds
}

func (s sqlSession) await(what, condition string) {
	s.t.Helper()
	testenv.Eventually(s.t, what, func() bool { return s.holds(condition) })
}

// awaitFirstSight returns once outside edits are recorded.
func (s sqlSession) awaitFirstSight() {
	s.t.Helper()
	s.await("the first sight of the cluster", "EXISTS (SELECT FROM clusters WHERE baseline_of <> '')")
}

// stepGate holds the transaction that puts a step in a state. It has the methods of a trap.
type stepGate struct{ sqlSession }

// holdStep sets a gate. With atCommit it holds the COMMIT itself, which succeeds even if its sender dies meanwhile.
func holdStep(t *testing.T, database, state string, atCommit bool) stepGate {
	t.Helper()
	g := stepGate{openSQLSession(t, database)}
	g.run(fmt.Sprintf(`
		SELECT pg_advisory_lock(1);
		CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER gate AFTER INSERT OR UPDATE ON change_steps DEFERRABLE INITIALLY %s
			FOR EACH ROW WHEN (NEW.state = '%s') EXECUTE FUNCTION gate()`, map[bool]string{true: "DEFERRED", false: "IMMEDIATE"}[atCommit], state))
	return g
}

func (g stepGate) Wait() {
	g.await("the executor to reach the gate", `EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`)
}

func (g stepGate) Release() { g.run("SELECT pg_advisory_unlock(1)") }

func (g stepGate) Drop() { g.Release() }
