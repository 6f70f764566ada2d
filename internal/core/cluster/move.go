package cluster

import "slices"

// Truncation deletes a topic's records that lie before an offset, in each partition that it names.
type Truncation struct {
	Topic  string
	Before map[int32]int64
}

// Move is a partition whose replicas are being moved. Replicas includes those being added and removed.
type Move struct{ Replicas, Adding, Removing []int32 }

// Target returns the replicas that the partition will have once the move is over.
func (m Move) Target() []int32 { return Without(m.Replicas, m.Removing) }

// Reassignment gives partitions of a topic new replicas, the preferred leader first.
// A nil list cancels that partition's move.
type Reassignment struct {
	Topic    string
	Replicas map[int32][]int32
	// KeepFactor has Kafka refuse, from 4.1, a list that is not as long as the partition's.
	KeepFactor bool
}

// Election hands partitions of a topic to their preferred leaders.
type Election struct {
	Topic      string
	Partitions []int32
}

// Without returns the brokers that are not among the others, in their order.
func Without(brokers, others []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(brokers), func(id int32) bool { return slices.Contains(others, id) })
}

// Rates is a broker's limits on throttled replication, in bytes a second.
type Rates struct {
	// Leader and Follower are the broker's own dynamic values, or nil where it has none.
	Leader, Follower *string
	// InheritedLeader and InheritedFollower are the cluster-wide values, where they apply for want of its own.
	InheritedLeader, InheritedFollower *string
}
