package table_test

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

var (
	drainSample = sample{
		op:    change.Operation{Op: change.OpDrainBrokers, Brokers: []int32{9}, Throttle: new(int64(1000))},
		saved: &change.Saved{State: []byte(`{"verdict":"Broker 9 holds no replica, and is safe to stop"}`)},
	}
	rebalanceSample = sample{op: change.Operation{Op: change.OpRebalance, Topic: "zoo.sk*"}}
	moveSample      = sample{
		op: change.Operation{Op: change.OpMoveReplicas, Topic: "zoo.skewed", Replicas: []change.Placement{{Partition: 1, Brokers: []int32{3, 1}}}},
		saved: &change.Saved{
			Moved:   1,
			Outcome: change.StepApplied,
			Window:  &change.MoveWindow{Started: []int32{1}, Arrived: []int32{1}, Bytes: 9000, Copied: 9000},
		},
	}
	electionSample = sample{op: change.Operation{Op: change.OpElectLeaders, Topic: "zoo.skewed"}}
)

// addLayout adds a topic that broker 3 has nothing of, and one with a replica on broker 9, which is down.
func addLayout(facts *resource.Facts) {
	skewed := cluster.Topic{Name: "zoo.skewed", ID: "id-skewed", Partitions: []cluster.Partition{
		{ID: 0, Leader: 2, Replicas: []int32{1, 2}, ISR: []int32{1, 2}},
		{ID: 1, Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1, 2}},
		{ID: 2, Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1, 2}},
	}}
	stranded := cluster.Topic{Name: "zoo.stranded", ID: "id-stranded", Partitions: []cluster.Partition{
		{ID: 0, Leader: 1, Replicas: []int32{9, 1}, ISR: []int32{1}},
	}}
	facts.View.Topics = append(facts.View.Topics, skewed, stranded)
	facts.Layout = &resource.Layout{Known: []cluster.Broker{{ID: 9}}, Holdings: map[int32]cluster.Holdings{}, SeesAnyTopic: true}
	for _, broker := range facts.View.Brokers {
		held := cluster.Holdings{Open: []cluster.Disk{{Total: cluster.Known(1 << 30), Usable: cluster.Known(1 << 29)}}, Replicas: map[cluster.TopicPartition]int64{}}
		for _, topic := range []cluster.Topic{skewed, stranded} {
			for _, p := range topic.Partitions {
				if slices.Contains(p.Replicas, broker.ID) {
					held.Replicas[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}] = 9000
				}
			}
		}
		facts.Layout.Holdings[broker.ID] = held
	}
}

// readLayout gives only those two for "all topics", so that a topic for another sample changes no golden plan.
func readLayout(facts *resource.Facts, needs resource.Needs) resource.Needs {
	if needs.Brokers.Layout || needs.Brokers.AllTopics {
		needs.Topics = append(needs.Topics, "zoo.skewed", "zoo.stranded")
	}
	if !needs.Brokers.Layout {
		facts.Layout = nil
	}
	return needs
}
