package cluster

import (
	"iter"
	"slices"
)

// ReplicaSizes is what the brokers' log directories hold of a view's topics. It has no map of partitions,
// so it takes a fraction of the memory and the time that Sizes does.
type ReplicaSizes struct {
	Topics []TopicSizes // in the view's order
	// Disks and Directories have the brokers that answered. A broker's directories are sorted by path.
	Disks       map[int32]Disk
	Directories map[int32][]Directory
}

// Measured reports whether a broker has told of all its logs, which it cannot while a directory has failed.
func (s ReplicaSizes) Measured(broker int32) bool {
	directories, answered := s.Directories[broker]
	return answered && !slices.ContainsFunc(directories, func(dir Directory) bool { return dir.Failed })
}

// TopicSizes holds the size of each replica of a topic: partition by partition, each in the order of its Replicas.
type TopicSizes []Figure

// ByPartition yields each of the topic's partitions with its part of the sizes.
func (s TopicSizes) ByPartition(partitions []Partition) iter.Seq2[Partition, []Figure] {
	return func(yield func(Partition, []Figure) bool) {
		rest := s
		for _, p := range partitions {
			if !yield(p, rest[:len(p.Replicas)]) {
				return
			}
			rest = rest[len(p.Replicas):]
		}
	}
}

// Sum adds up the sizes of the topic's partitions.
func (s TopicSizes) Sum(partitions []Partition) Size {
	sum := Size{Leader: Known(0), Total: Known(0)}
	for p, replicas := range s.ByPartition(partitions) {
		sum = sum.Plus(p.Size(replicas))
	}
	return sum
}

// Size adds up the sizes of the partition's replicas, which are in the order of Replicas.
func (p Partition) Size(replicas []Figure) Size {
	size := Size{Total: Figure{Known: len(replicas) > 0}}
	if i := slices.Index(p.Replicas, p.Leader); i >= 0 {
		size.Leader = replicas[i]
	}
	for i, replica := range replicas {
		size.Total = size.Total.Plus(replica)
		if !slices.Contains(p.ISR, p.Replicas[i]) { // one that could not be read has all to copy
			size.Behind += max(0, size.Leader.Value-replica.Value)
		}
	}
	return size
}
