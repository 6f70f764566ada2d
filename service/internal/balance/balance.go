// Package balance plans where replicas go when brokers are drained or evened out. It is pure,
// and the same cluster always gives the same plan.
package balance

import "github.com/topicgate/topicgate/internal/core/cluster"

// Broker is a broker that holds replicas, or could.
type Broker struct {
	ID   int32
	Rack string // empty if it has none
	// RackUnknown says that the broker is down, and Kafka no longer tells its rack.
	RackUnknown bool
	// A broker that is down or cordoned gets no replica.
	Down, Cordoned bool
	// Room is the most bytes that may be copied to it. What leaves it frees none, since old copies stay until a move ends.
	Room int64
}

// Partition is a partition that may be moved.
type Partition struct {
	cluster.TopicPartition
	Replicas []int32 // the preferred leader first
	Bytes    int64   // of one copy
}

// Cluster is what a plan is made for. Brokers is sorted by id, and has every broker that a partition names.
type Cluster struct {
	Brokers    []Broker
	Partitions []Partition
}

// Move gives a partition new replicas, or the same in another order.
type Move struct {
	Partition int // its index in the Cluster
	To        []int32
}

// Reason is why a replica has nowhere to go.
type Reason int

// The reasons.
const (
	TooFewBrokers Reason = iota + 1 // every broker that could take it holds the partition already
	FewerRacks                      // the partition would lie less evenly across racks
	NoRoom                          // the disks that could take it are too full
)

// Obstacle is a replica that cannot leave its broker.
type Obstacle struct {
	Partition int // its index in the Cluster
	Broker    int32
	Reason    Reason
}

// Plan is the moves, in the order of their partitions. It must not be carried out if it has obstacles.
type Plan struct {
	Moves []Move
	// LeastBytes is a lower bound on what any plan with the same aim copies.
	LeastBytes int64
	Obstacles  []Obstacle
	// Uneven lists the brokers whose bytes a rebalance could not bring within Tolerance of the mean.
	Uneven []int32
}

// Tolerance is how far from the mean a rebalance leaves a broker's bytes.
const Tolerance = 0.10
