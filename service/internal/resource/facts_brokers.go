package resource

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// BrokerNeeds asks for facts about the cluster as a whole.
type BrokerNeeds struct {
	Targets bool
	// Factors asks for Targets only if one of these topics has fewer replicas than that.
	Factors map[string]int32
	// AllTopics adds every topic to the view, and reads the moves in progress.
	AllTopics bool
	// Layout brings AllTopics and Targets with it.
	Layout bool
	// OpenMoves adds to the layout the changes that are to move replicas.
	OpenMoves bool
	// Throttles adds to the layout what tells how long a throttled move takes.
	Throttles bool
}

// Targets is what speaks against giving a broker new replicas.
type Targets struct {
	Cordoned []int32
	// Unread lists the live brokers that have not said whether they are cordoned, for the reason in Unknown.
	Unread  []int32
	Unknown error
	Drains  map[int32]Drain
}

// Drain is what Topicgate has done to empty a broker.
type Drain struct {
	UnderWay   bool
	EndedAt    time.Time // of the last that left it empty; zero if none has
	StillEmpty bool
}

// Retiring lists the brokers that somebody may be about to stop.
func (t Targets) Retiring() (brokers []int32) {
	for _, id := range slices.Sorted(maps.Keys(t.Drains)) {
		if t.Drains[id].UnderWay || t.Drains[id].StillEmpty {
			brokers = append(brokers, id)
		}
	}
	return brokers
}

// Check fails if it is unknown whether one of the brokers is cordoned.
func (t Targets) Check(brokers ...int32) error {
	for _, id := range brokers {
		if slices.Contains(t.Unread, id) {
			return fmt.Errorf("broker %d does not say whether it is cordoned: %w", id, t.Unknown)
		}
	}
	return nil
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
	// ControllersUnknown says that Kafka would tell, and could not be asked.
	ControllersUnknown bool

	OpenMoves []change.Change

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
