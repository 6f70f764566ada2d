package kafka

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

// The tests here change settings of the brokers, so they need a private cluster of brokers 1 and 2.

func (k live) reassign(t *testing.T, topic string, replicas map[int32][]int32) error {
	return k.Writer().Reassign(t.Context(), []cluster.Reassignment{{Topic: topic, Replicas: replicas}})[topic]
}

// move gives a topic's first partition these replicas, and waits until they are all in sync.
func (k live) move(t *testing.T, topic string, replicas ...int32) cluster.Topic {
	t.Helper()
	must(0, k.reassign(t, topic, map[int32][]int32{0: replicas}))(t)
	return k.await(t, topic, func(topic cluster.Topic) bool {
		p := topic.Partitions[0]
		return slices.Equal(p.Replicas, replicas) && !p.UnderReplicated() && !p.Offline()
	})
}

func (k live) awaitRates(t *testing.T, want map[int32]cluster.Rates) {
	t.Helper()
	testenv.Eventually(t, "the expected rates", func() bool { return cmp.Equal(must(k.ThrottleRates(t.Context(), []int32{1, 2}))(t), want) })
}

func (k live) setRates(t *testing.T, rates map[int32]cluster.Rates) {
	t.Helper()
	equal(t, "failures", k.Writer().SetThrottleRates(t.Context(), rates), map[int32]error{})
	k.awaitRates(t, rates)
}

var noRates = map[int32]cluster.Rates{1: {}, 2: {}}

func testRates(t *testing.T, k live) {
	equal(t, "rates at first", must(k.ThrottleRates(t.Context(), []int32{1, 2}))(t), noRates)
	k.setRates(t, map[int32]cluster.Rates{1: {Leader: new("1000"), Follower: new("2000")}, 2: {Follower: new("3000")}})
	k.setRates(t, map[int32]cluster.Rates{1: {Leader: new("1000")}, 2: {}})
	err := k.Writer().SetThrottleRates(t.Context(), map[int32]cluster.Rates{2: {Leader: new("fast")}})[2]
	if cluster.AsRefusal(err) == nil {
		t.Errorf("a rate that is no number gave %v, want a refusal", err)
	}

	setForAll := func(rates cluster.Rates) {
		response := must(as[*kmsg.IncrementalAlterConfigsResponse](k.writeTo(t.Context(), 1, ratesRequest("", rates))))(t)
		equal(t, "error of the cluster-wide rate", response.Resources[0].ErrorCode, 0)
	}
	setForAll(cluster.Rates{Leader: new("5000")})
	k.awaitRates(t, map[int32]cluster.Rates{1: {Leader: new("1000")}, 2: {InheritedLeader: new("5000")}})
	setForAll(cluster.Rates{})
	k.setRates(t, noRates)
	k.setRates(t, noRates)
}

func testThrottledMove(t *testing.T, k live) {
	const records = 60
	topics := k.topics(t, 1, "", ".free")
	producer := newProducer(t, k.seeds, kgo.ProducerBatchMaxBytes(128<<10))
	for i, topic := range topics {
		topics[i] = k.move(t, topic.Name, 1)
		produce(t, producer, topic.Name, 0, records, noise(100<<10))
	}
	slow := cluster.Rates{Leader: new("1024"), Follower: new("1024")}
	throttled := map[string]string{"leader.replication.throttled.replicas": "0:1", "follower.replication.throttled.replicas": "0:2"}
	succeeded(t, k.Writer().EditConfigs(t.Context(), []cluster.ConfigEdit{{Topic: k.name, Set: throttled}}))
	k.setRates(t, map[int32]cluster.Rates{1: slow, 2: slow})

	must(0, k.reassign(t, k.name, map[int32][]int32{0: {1, 2}}))(t)
	k.move(t, topics[1].Name, 1, 2) // as large and begun later, but not throttled
	want := map[cluster.TopicPartition]cluster.Move{{Topic: k.name}: {Replicas: []int32{1, 2}, Adding: []int32{2}}}
	equal(t, "moves", cmp.Diff(want, must(k.Moves(t.Context(), nil))(t), cmpopts.EquateEmpty()), "")
	equal(t, "moving topics", must(k.Reassigning(t.Context(), topics))(t), map[string]bool{k.name: true})
	equal(t, "moves of the other topic", len(must(k.Moves(t.Context(), topics[1:]))(t)), 0)

	for range 2 {
		must(0, k.reassign(t, k.name, map[int32][]int32{0: nil}))(t)
		equal(t, "moves after a cancel", len(must(k.Moves(t.Context(), nil))(t)), 0)
	}
	k.await(t, k.name, func(topic cluster.Topic) bool { return slices.Equal(topic.Partitions[0].Replicas, []int32{1}) })

	k.setRates(t, noRates)
	k.move(t, k.name, 1, 2)
	moved, read := k.move(t, k.name, 2), 0
	_, _, err := k.Read(t.Context(), moved, nil, 64<<20, func(cluster.Record) { read++ })
	equal(t, "records on the other broker", must(read, err)(t), records)
}

func testRefusedMoves(t *testing.T, k live) {
	topic := k.topics(t, 2, "")[0]
	for _, replicas := range [][]int32{{9}, {1, 1}, {}} {
		refused(t, k.reassign(t, k.name, map[int32][]int32{0: replicas}), "INVALID_REPLICA_ASSIGNMENT")
	}
	for name, partition := range map[string]int32{k.name: 9, k.name + ".missing": 0} {
		err := k.reassign(t, name, map[int32][]int32{partition: {1}})
		refused(t, err, "UNKNOWN_TOPIC_OR_PARTITION")
		equal(t, "the error names the topic", strings.Contains(err.Error(), k.name), false)
	}
	partly := k.reassign(t, k.name, map[int32][]int32{0: topic.Partitions[0].Replicas, 1: {9}})
	ambiguous(t, partly)
	mentions(t, partly, "1 of 2", "broker 9")
}

// testWritesToADeadBroker runs while broker 2 is down. The topic has one partition on each broker.
func testWritesToADeadBroker(t *testing.T, k live, topic string, survivor int32) {
	failed := k.Writer().SetThrottleRates(t.Context(), noRates)
	equal(t, "only the dead broker failed, with nothing sent", len(failed) == 1 && errors.Is(failed[2], cluster.ErrNotSent), true)
	rates, err := k.ThrottleRates(t.Context(), []int32{1, 2})
	mentions(t, err, "broker 2")
	equal(t, "brokers with rates", len(rates), 1)
	// No other broker takes its settings for it.
	relayed := must(as[*kmsg.IncrementalAlterConfigsResponse](k.writeTo(t.Context(), 1, ratesRequest("2", cluster.Rates{}))))(t).Resources[0]
	refused(t, asVerdict(errorFor(relayed.ErrorCode, relayed.ErrorMessage)), "INVALID_REQUEST")

	hasty := live{Client: connect(t, Options{Brokers: k.seeds})}
	hasty.timing.settle = 0
	equal(t, "nothing is sent for an offline partition", errors.Is(hasty.truncate(t, topic, map[int32]int64{1 - survivor: 0}), cluster.ErrNotSent), true)
	ambiguous(t, hasty.truncate(t, topic, map[int32]int64{0: 0, 1: 0}))

	must(0, k.reassign(t, topic, map[int32][]int32{survivor: {1, 2}}))(t)
	equal(t, "a move to it stays in progress", must(k.Reassigning(t.Context(), nil))(t), map[string]bool{topic: true})
	must(0, k.reassign(t, topic, map[int32][]int32{survivor: nil}))(t)
	equal(t, "moves after a cancel", must(k.Reassigning(t.Context(), nil))(t), map[string]bool{})
}
