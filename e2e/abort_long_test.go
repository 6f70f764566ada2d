//go:build long

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// Under version 1 a producer keeps its epoch from one transaction to the next.
func TestAbortsUnderTransactionVersion1(t *testing.T) {
	runAbortTests(t, startHangable(t, testenv.KafkaOptions{FormatArgs: []string{"--feature", "transaction.version=1"}}).Brokers)
}

func TestAbortsOnKafka3(t *testing.T) {
	runAbortTests(t, startHangable(t, testenv.KafkaOptions{Version: "3.9.1"}).Brokers)
}

func TestATransactionWhoseCoordinatorIsDownIsNotHanging(t *testing.T) {
	brokers := startHangable(t, testenv.KafkaOptions{Nodes: 2, Properties: configs{"transaction.state.log.replication.factor": "1"}})
	c := newAbortScene(t, brokers.Brokers)
	// The topic stays on broker 1, and the coordinator goes with broker 2.
	c.topic = c.kafka.Prefix + "on-one"
	create := kmsg.NewPtrCreateTopicsRequest()
	create.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic:             c.topic,
		NumPartitions:     -1,
		ReplicationFactor: -1,
		ReplicaAssignment: []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Replicas: []int32{1}}},
	}}
	_, err := create.RequestWith(t.Context(), c.kafka.Client)
	mustInMove(t, err)
	c.kafka.Await(c.topic, func(topic apitest.Topic) bool { return topic.Partitions == 1 })
	tries := 0
	testenv.Eventually(t, "an id of broker 2", func() bool {
		tries++
		c.id = fmt.Sprint("writer-", tries)
		return c.kafka.Admin.FindTxnCoordinators(t.Context(), c.id)[c.id].NodeID == 2
	})
	c.begin(c.topic)
	apitest.Contains(t, c.finding().Message, "It is live")

	awaitFinding := func(phrase string) {
		testenv.Eventually(t, phrase, func() bool {
			message := c.finding().Message
			apitest.Lacks(t, message, "It is hanging")
			return strings.Contains(message, phrase)
		})
	}
	brokers.StopBroker(2)
	awaitFinding("have no coordinator at work")
	c.Requester.Request(abortOf(c.topic, 0, 0)).Problem(503, "kafka-unavailable", "live or hanging is unknown")
	brokers.StartBroker(2)
	awaitFinding("It is live")
}
