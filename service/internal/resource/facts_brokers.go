package resource

import (
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// BrokerNeeds asks for facts about the cluster as a whole.
type BrokerNeeds struct {
	Cordons bool
	// AllTopics adds every topic to the view, and reads the moves in progress.
	AllTopics bool
	// Layout brings AllTopics and Cordons with it.
	Layout bool
	// Throttles adds to the layout what tells how long a throttled move takes.
	Throttles bool
}

// Layout is what the brokers hold. The topics in it that the service may not describe are in the view's Unreadable.
type Layout struct {
	// Known lists the brokers whose racks are known. Those that the view lacks are down.
	Known []cluster.Broker
	// Holdings has the live brokers that answered, and Unknown says why the others did not.
	Holdings map[int32]cluster.Holdings
	Unknown  error
	// SeesAnyTopic says that the service may describe a topic whatever its name, unless that one is denied.
	SeesAnyTopic bool
	// Controllers lists the voters of KRaft's quorum, where Kafka tells.
	Controllers []int32

	// The rest is read for Throttles.

	// Earlier is Holdings as they were Interval before.
	Earlier  map[int32]cluster.Holdings
	Interval time.Duration
	Rates    map[int32]cluster.Rates
}

// Size returns the size of the leader's copy. A partition that is newer than the leader's answer is empty.
func (l *Layout) Size(topic string, p cluster.Partition) cluster.Figure {
	held, answered := l.Holdings[p.Leader]
	size, listed := held.Replicas[cluster.TopicPartition{Topic: topic, Partition: p.ID}]
	return cluster.Figure{Value: size, Known: listed || answered && !held.Partial}
}

// WriteRate returns by how many bytes a second the leader's copy has grown.
func (l *Layout) WriteRate(topic string, p cluster.Partition) int64 {
	earlier, known := l.Earlier[p.Leader].Replicas[cluster.TopicPartition{Topic: topic, Partition: p.ID}]
	if !known {
		return 0
	}
	return int64(float64(max(l.Size(topic, p).Value-earlier, 0)) / l.Interval.Seconds())
}
