package kafka

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

func TestRealBrokerDiesAndReturns(t *testing.T) {
	servers := testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 2, Properties: oddDefaults})
	k := live{Client: connect(t, Options{Brokers: servers.Brokers[1:]}), seeds: servers.Brokers, name: "plain"}
	t.Run("defaults from the broker's file", func(t *testing.T) { testDefaults(t, k) })
	spread := k.create(t, cluster.NewTopic{Name: "spread", Partitions: 2, ReplicationFactor: 1})
	survivor := spread.Partitions[slices.IndexFunc(spread.Partitions, func(p cluster.Partition) bool { return p.Leader == 1 })]

	servers.StopBroker(2) // the only seed
	succeeded(t, k.Writer().Create(t.Context(), newTopics("meanwhile")))
	var view cluster.View
	testenv.Eventually(t, "an offline partition", func() bool {
		view = must(k.Describe(t.Context(), AnyBroker, []string{"spread"}))(t)
		_, offline := view.Topics[0].Health()
		return offline == 1
	})
	offsets, err := k.Offsets(t.Context(), view.Topics)
	mentions(t, err, "no leader")
	equal(t, "offsets", offsets, map[cluster.TopicPartition]cluster.Range{
		{Topic: "spread", Partition: survivor.ID}: {Start: cluster.Known(0), End: cluster.Known(0)},
	})
	sizes, err := k.Sizes(t.Context(), view)
	mentions(t, err, "broker 2")
	equal(t, "sized partitions", len(sizes.Partitions), 1)

	// A move to a dead broker stays in progress.
	admin := must(kgo.NewClient(kgo.SeedBrokers(servers.Brokers[0])))(t)
	defer admin.Close()
	move := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	move.Topics = []kmsg.AlterPartitionAssignmentsRequestTopic{{
		Topic:      "spread",
		Partitions: []kmsg.AlterPartitionAssignmentsRequestTopicPartition{{Partition: survivor.ID, Replicas: []int32{1, 2}}},
	}}
	must(move.RequestWith(t.Context(), admin))(t)
	equal(t, "all moves", must(k.Reassigning(t.Context(), nil))(t), map[string]bool{"spread": true})
	equal(t, "moves of another topic", must(k.Reassigning(t.Context(), []cluster.Topic{{Name: "meanwhile"}}))(t), map[string]bool{})

	servers.StartBroker(2)
	equal(t, "topics on the returned broker", len(must(k.Describe(t.Context(), 2, []string{"spread"}))(t).Topics), 1)
}
