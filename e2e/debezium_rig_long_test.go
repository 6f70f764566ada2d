//go:build long

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const debeziumPassword = "hunter2-of-a-database"

// debeziumRig is Debezium on PostgreSQL. It has a Kafka cluster of its own,
// since Debezium's default names for topics and groups cannot take a test's prefix.
type debeziumRig struct {
	*apitest.Service // it knows the Connect cluster
	kafka            *apitest.Kafka
	worker           *testenv.Worker
	database         *testenv.PostgresNode
}

const ownerPolicy = `policies: [{code: owner-required, when: "topic.kind == 'application'", require: "topic.owner != ''"}]`

func newDebeziumRig(t *testing.T) *debeziumRig {
	brokers := testenv.StartKafka(t, testenv.KafkaOptions{})
	r := &debeziumRig{
		kafka:    apitest.Witness(t, brokers.Brokers),
		database: testenv.LogicalPostgres(t),
	}
	r.worker = testenv.StartDebezium(t, brokers, configs{"offset.storage.partitions": "1", "status.storage.partitions": "1"})
	r.worker.WaitReady(t)
	p := r.worker.Properties
	connect := fmt.Sprintf("connect: [{name: workers, url: %q, config_topic: %s, offset_topic: %s, status_topic: %s}]",
		r.worker.URL, p["config.storage.topic"], p["offset.storage.topic"], p["status.storage.topic"])
	r.Service = apitest.Start(t, apitest.Options{Brokers: brokers.Brokers, Cluster: "refresh: 1s\n" + ownerPolicy + "\n" + connect})
	return r
}

// capture is a connector that captures the table orders. Its name is also its topic prefix, its slot and the table's schema.
type capture struct {
	*debeziumRig
	t    *testing.T
	name string
}

// startCapture returns once the connector has sent a snapshot of the rows 1 and 2, and streamed the row 3.
func (r *debeziumRig) startCapture(t *testing.T, name string, more configs) capture {
	c := capture{debeziumRig: r, t: t, name: name}
	r.database.Exec(fmt.Sprintf(`CREATE SCHEMA %[1]s;
		CREATE TABLE %[1]s.orders (id int PRIMARY KEY);
		CREATE TABLE %[1]s.signals (id text PRIMARY KEY, type text, data text);
		INSERT INTO %[1]s.orders VALUES (1), (2)`, name))
	host, port, err := net.SplitHostPort(r.database.Addr)
	mustInMove(t, err)
	settings := configs{
		"connector.class":                "io.debezium.connector.postgresql.PostgresConnector",
		"database.hostname":              host,
		"database.port":                  port,
		"database.user":                  "topicgate",
		"database.password":              debeziumPassword,
		"database.dbname":                "postgres",
		"plugin.name":                    "pgoutput",
		"slot.name":                      name,
		"topic.prefix":                   name,
		"schema.include.list":            name,
		"heartbeat.interval.ms":          "200",
		"signal.enabled.channels":        "source,kafka",
		"signal.data.collection":         name + ".signals",
		"signal.kafka.bootstrap.servers": r.kafka.Brokers[0],
		"signal.poll.interval.ms":        "200",
	}
	maps.Copy(settings, more)
	askWorker(t, r.worker, http.MethodPut, "/connectors/"+name+"/config", settings)
	c.awaitEvents("r1", "r2")
	c.insert(3)
	c.awaitEvents("r1", "r2", "c3")
	return c
}

func (c capture) topic() string { return c.name + "." + c.name + ".orders" }

// insert returns the end of the database's log from before the new row.
func (c capture) insert(id int) (before int64) {
	before = c.database.LSN()
	c.database.Exec(fmt.Sprintf("INSERT INTO %s.orders VALUES (%d)", c.name, id))
	return before
}

// awaitEvents waits for as many events as are given, and requires them to be all. Each is
// its operation and the row's id: r1 for a row that a snapshot has read, c3 for an insert.
func (c capture) awaitEvents(want ...string) {
	c.t.Helper()
	var end int64
	testenv.Eventually(c.t, fmt.Sprint("the events ", want), func() bool {
		ends, _ := c.kafka.Admin.ListEndOffsets(c.t.Context(), c.topic())
		end = ends[c.topic()][0].Offset
		return end >= int64(len(want))
	})
	client, err := kgo.NewClient(kgo.SeedBrokers(c.kafka.Brokers...), kgo.ConsumeTopics(c.topic()))
	mustInMove(c.t, err)
	defer client.Close()
	var got []string
	for int64(len(got)) < end {
		fetches := client.PollFetches(c.t.Context())
		mustInMove(c.t, fetches.Err())
		for _, record := range fetches.Records() {
			var event struct {
				Payload struct {
					Op    string
					After struct{ ID int }
				}
			}
			mustInMove(c.t, json.Unmarshal(record.Value, &event))
			got = append(got, fmt.Sprint(event.Payload.Op, event.Payload.After.ID))
		}
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("events: got %v, want %v", got, want)
	}
}

// awaitConfirmed waits until the connector has stored an offset beyond the lsn, and has confirmed that to its slot.
func (c capture) awaitConfirmed(lsn int64) {
	c.t.Helper()
	c.database.Await(fmt.Sprintf("(SELECT confirmed_flush_lsn - '0/0' > %d FROM pg_replication_slots WHERE slot_name = '%s')", lsn, c.name))
}

func (c capture) awaitTask(state string) {
	c.t.Helper()
	testenv.Eventually(c.t, "the task to be "+state, func() bool {
		list := apitest.Decode[wire.ConnectorList](c.Viewer.In(c.t).Get(connectClusters+"/workers/connectors"), 200)
		return slices.ContainsFunc(list.Items, func(found wire.Connector) bool {
			return found.Name == c.name && len(found.Tasks) == 1 && found.Tasks[0].State == state
		})
	})
}

// signal asks for a snapshot of the table, of the type "incremental" or "blocking".
func (c capture) signal(topic string, partition int32, snapshotType string) {
	value := fmt.Sprintf(`{"type":"execute-snapshot","data":{"data-collections":["%s.orders"],"type":%q}}`, c.name, snapshotType)
	c.kafka.Write(&kgo.Record{Topic: topic, Partition: partition, Key: []byte(c.name), Value: []byte(value)})
}

func (c capture) toLSN(server string, lsn int64) object {
	offset := object{
		"partition": object{"server": server},
		"offset":    object{"lsn": lsn, "lsn_proc": lsn, "lsn_commit": lsn},
	}
	return withField(resetConnectorTo(c.name, "source_offsets"), "source_offsets", []object{offset})
}
