package e2e

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func abortOf(topic string, partition int32, start int64) object {
	return object{"op": "abort_transaction", "topic": topic, "partition": partition, "start_offset": start}
}

// startHangable starts brokers on which a transaction can be made to hang.
func startHangable(t *testing.T, o testenv.KafkaOptions) *testenv.Cluster {
	if o.Properties == nil {
		o.Properties = configs{"broker.session.timeout.ms": "120000"} // so that a busy machine fences no broker
	}
	o.Properties[apitest.PartitionVerification] = "false"
	return testenv.StartKafka(t, o)
}

// abortScene is a service, and a topic with three records. Its names are its own, so scenes can share brokers.
type abortScene struct {
	*apitest.Service
	t         *testing.T
	kafka     *apitest.Kafka
	proxy     *apitest.Proxy
	topic, id string
}

func newAbortScene(t *testing.T, brokers []string) *abortScene {
	kafka := apitest.Witness(t, brokers)
	kafka.Prefix = testenv.Name(t) + "."
	c := &abortScene{t: t, kafka: kafka, topic: filledTopic(kafka, "payments.orders", 3), id: kafka.Prefix + "writer"}
	c.Service, _, c.proxy = behindProxy(t, kafka, apitest.Options{})
	return c
}

// hang leaves two records at offset 3 in a transaction that the coordinator is not told of, and four plain ones after them.
func (c *abortScene) hang(producer *apitest.BareProducer) *apitest.BareProducer {
	apitest.Equal(c.t, "the transaction's start", producer.Write(c.topic, 0, "hidden", "hidden"), 3)
	c.kafka.Produce(c.topic, 0, 4)
	return producer
}

func (c *abortScene) bare() *apitest.BareProducer { return c.kafka.BareProducer(c.t, c.id) }

// begin starts a usual producer, which speaks the brokers' newest protocol, and has it write to each topic.
func (c *abortScene) begin(topics ...string) *kgo.Client {
	producer, err := kgo.NewClient(kgo.SeedBrokers(c.kafka.Brokers...), kgo.TransactionalID(c.id), kgo.TransactionTimeout(10*time.Minute),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	mustInMove(c.t, err)
	c.t.Cleanup(producer.Close)
	mustInMove(c.t, producer.BeginTransaction())
	c.write(producer, topics...)
	return producer
}

// write stamps its records with an old event time, by which a clock would take the transaction for hanging.
func (c *abortScene) write(producer *kgo.Client, topics ...string) {
	for _, topic := range topics {
		record := &kgo.Record{Topic: topic, Value: []byte("value"), Timestamp: time.Now().Add(-24 * time.Hour)}
		mustInMove(c.t, producer.ProduceSync(c.t.Context(), record).FirstErr())
	}
}

func (c *abortScene) abort() object { return abortOf(c.topic, 0, 3) }

func (c *abortScene) finding() wire.Finding {
	return findingWith(c.t, c.Viewer.Topic(c.topic).Findings, "open-transaction")
}

// writes counts the fences and the markers that the service has sent.
func (c *abortScene) writes() []int {
	return []int{c.proxy.Requests(kmsg.InitProducerID), c.proxy.Requests(kmsg.WriteTxnMarkers)}
}

// approveUpTo has the abort approved, and holds its write on the way to Kafka.
func (c *abortScene) approveUpTo(key kmsg.Key) (wire.Change, *apitest.Trap) {
	trap := c.proxy.HoldRequest(key)
	change := c.Requester.Request(c.abort()).Change(202)
	c.Approver.ApproveOnly(change).Want(202)
	trap.Wait()
	return change, trap
}

func committedReader(t *testing.T, kafka *apitest.Kafka, topic string) *kgo.Client {
	reader, err := kgo.NewClient(kgo.SeedBrokers(kafka.Brokers...), kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.FetchMaxWait(100*time.Millisecond))
	mustInMove(t, err)
	t.Cleanup(reader.Close)
	return reader
}

// nextOffsets returns those of the next records that a reader gets, until it has n.
func nextOffsets(t *testing.T, reader *kgo.Client, n int) (offsets []int64) {
	t.Helper()
	testenv.Eventually(t, "the reader's records", func() bool {
		for _, record := range reader.PollFetches(nil).Records() { //nolint:staticcheck // without a context it does not wait
			offsets = append(offsets, record.Offset)
		}
		return len(offsets) >= n
	})
	return offsets
}

// isStable reports whether no transaction is open in partition 0.
func isStable(t *testing.T, kafka *apitest.Kafka, topic string) bool {
	ends, err := kafka.Admin.ListEndOffsets(t.Context(), topic)
	mustInMove(t, err)
	stable, err := kafka.Admin.ListCommittedOffsets(t.Context(), topic)
	mustInMove(t, err)
	return stable[topic][0].Offset >= ends[topic][0].Offset
}

// abortCrash fences a live transaction, since none can hang on the shared cluster. TestAborts interrupts the marker.
var abortCrash = crashAction{
	name:  "abort_transaction",
	key:   kmsg.InitProducerID,
	event: "transaction.aborted",
	prepare: func(c *crashScene) {
		openTransaction(c.t, c.kafka, c.kafka.Prefix+"writer", c.topic, time.Now())
	},
	op:   func(c *crashScene) object { return abortOf(c.topic, 0, 10) },
	done: func(c *crashScene) bool { return isStable(c.t, c.kafka, c.topic) },
}

// abortRelease has a transaction whose id is forgotten, since nothing else about one lasts until a later release.
var abortRelease = releaseAction{
	op:   func(name string) object { return abortOf(name, 0, 3) },
	done: func(r *releaseScene, name string) bool { return isStable(r.t, r.kafka, name) },
}
