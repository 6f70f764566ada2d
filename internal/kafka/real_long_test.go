//go:build long

package kafka

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

func TestMirrorMakersGroupAndTopics(t *testing.T) {
	private := testenv.StartKafka(t, testenv.KafkaOptions{})
	k := live{Client: connect(t, Options{Brokers: private.Brokers}), seeds: private.Brokers, name: "orders"}
	k.topics(t, 1, "")
	produce(t, newProducer(t, k.seeds), k.name, 0, 3, []byte("value"))
	mirror := testenv.StartMirrorMaker(t, private, private, testenv.MirrorOptions{Topics: k.name})
	workers := k.awaitGroup(t, "east-mm2", func(g cluster.Group) bool { return g.State == "Stable" })
	equal(t, "protocol type", workers.ProtocolType, "connect")
	equal(t, "members and topics", []int{len(workers.Members), len(workers.Topics)}, []int{1, 0})
	for _, name := range []string{mirror.Configs, mirror.Offsets, mirror.Status, mirror.Heartbeats, mirror.OffsetSyncs, "east." + k.name} {
		testenv.Eventually(t, "a sample of "+name, func() bool {
			view := must(k.Metadata(t.Context(), AnyBroker, []string{name}))(t)
			return len(k.Sample(t.Context(), view.Topics, 1<<20)[name].Records) > 0
		})
	}
	mirror.Kill()
}

func TestOldKafkaOutage(t *testing.T) {
	testOutage(t, testenv.StartKafka(t, testenv.KafkaOptions{Version: testenv.OldVersion, Nodes: 2}))
}

func TestARateInTheBrokersFileIsNeitherItsOwnNorTheClusters(t *testing.T) {
	for _, version := range []string{"", testenv.OldVersion} {
		t.Run(version, func(t *testing.T) {
			servers := testenv.StartKafka(t, testenv.KafkaOptions{Version: version, Properties: map[string]string{leaderRate: "1000"}})
			rates := must(connect(t, Options{Brokers: servers.Brokers}).ThrottleRates(t.Context(), []int32{1}))(t)
			equal(t, "rates", rates, map[int32]cluster.Rates{1: {}})
		})
	}
}
