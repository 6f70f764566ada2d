// Package balance plans where replicas go when brokers are drained or evened out. It is pure,
// and the same cluster always gives the same plan.
//
// A plan is made by moving one replica at a time in a layout, a copy of the cluster. A replica may go only to an
// open broker (one that is up, not cordoned and not being drained) that lacks the partition and has room, and
// never so that its racks worsen (move.go). The small partitions are the smallest ones that hold 1% of the
// cluster's bytes together, the empty ones included. Only they are moved for the sake of a number of replicas.
//
// Rebalance has three phases:
//
//  1. Bytes (bytes.go). Each broker has a band, Tolerance around the mean. First come the moves of which giver and
//     taker need every byte to get there, then those that one of them needs, then those that overshoot, then swaps.
//     Moves that turn out needless are taken back. On a tiny cluster, a search tries all layouts (search.go).
//     If racks, room or a huge partition put the band out of reach, a trial that ignores cost shows what each
//     broker would hold at best, its share. The phase then starts again with bands around those (shares.go).
//  2. Replicas (counts.go). Brokers with many hand small partitions to those with few, inside their bands.
//  3. Preferred leaders (leaders.go). They are handed over in the same way (level.go), by reordering lists.
//
// It repeats them until they change nothing, so that planning again finds nothing to do.
//
// Drain places each leaving replica, the largest first, on the emptiest broker that may take it (pack.go). If some
// broker gets more than it has room for, the first phase repacks them, with the room as its band. Drain then
// evens bytes, replicas and leaders, among the leaving replicas alone.
//
// Packing whole partitions is hard in general. Beyond a tiny cluster, the planner can miss a layout that exists.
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
	// If it is negative, the broker gets not even an empty partition.
	Room int64
	// Largest bounds a single partition that is copied to it, where its room lies on several disks. 0 is no bound.
	Largest int64
	// LastResort says that a drain gives it only the replicas that no other broker can take.
	LastResort bool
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
	// LeastBytes is a lower bound on what any plan with the same aim copies. For a drain, the aim is empty brokers.
	// For a rebalance it is bytes alone: every broker within Tolerance of the mean, or for one that is Uneven,
	// between there and where this plan leaves it, with no racks worsened and cordoned brokers left alone.
	// Evening the numbers of replicas is no part of it, so a plan may copy some bytes while it is 0.
	LeastBytes int64
	Obstacles  []Obstacle
	// Uneven lists the brokers whose bytes a rebalance could not bring within Tolerance of the mean.
	Uneven []int32
}

// Tolerance is how far from the mean a rebalance leaves a broker's bytes.
const Tolerance = 0.10
