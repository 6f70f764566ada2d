package cluster

import (
	"cmp"
	"slices"
	"time"
)

// ComparePartitions orders partitions by topic and number.
func ComparePartitions(a, b TopicPartition) int {
	return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
}

// Position is where a group stands in one partition.
type Position struct {
	TopicPartition
	Committed Figure
	Log       Range
	Lag       Figure // what can still be read
	Skipped   Figure // what was removed before it was read
	Ahead     bool   // the commit lies past the end
	// Counted says that the group has commits in the topic. Without one in this partition, all its records are unread.
	Counted bool
	// LagSeconds is the age of the oldest unread record. It is read for single groups only.
	LagSeconds Figure
}

// Next is the offset of the first record that is unread.
func (p Position) Next() int64 { return max(p.Committed.Value, p.Log.Start.Value) }

// Positions returns, in order, every partition of the topics in which the group has commits, and those that are
// assigned to a member. partitions holds the topics' partition counts.
func (g Group) Positions(logs map[TopicPartition]Range, partitions map[string]int) []Position {
	all := make([]TopicPartition, 0, len(g.Committed))
	counted := make(map[string]bool, len(g.Topics))
	for partition := range g.Committed {
		counted[partition.Topic] = true
		if int(partition.Partition) >= partitions[partition.Topic] { // it is gone, or its topic could not be read
			all = append(all, partition)
		}
	}
	for topic := range counted {
		for id := range int32(partitions[topic]) {
			all = append(all, TopicPartition{topic, id})
		}
	}
	for _, member := range g.Members {
		all = append(all, member.Assigned...)
	}
	slices.SortFunc(all, ComparePartitions)
	all = slices.Compact(all)
	positions := make([]Position, len(all))
	for i, partition := range all {
		p := Position{TopicPartition: partition, Log: logs[partition], Counted: counted[partition.Topic]}
		p.Committed.Value, p.Committed.Known = g.Committed[partition]
		if p.Counted && p.Log.Length().Known {
			p.Lag = Known(max(p.Log.End.Value-p.Next(), 0))
		}
		if p.Committed.Known && p.Log.Length().Known {
			p.Skipped = Known(max(p.Log.Start.Value-p.Committed.Value, 0))
			p.Ahead = p.Committed.Value > p.Log.End.Value
		}
		positions[i] = p
	}
	return positions
}

// TotalLag sums the lag of the positions that count. It is unknown if none does, or one cannot be measured.
func TotalLag(positions []Position) Figure {
	total, counted := Known(0), false
	for _, p := range positions {
		if p.Counted {
			total, counted = total.Plus(p.Lag), true
		}
	}
	if !counted {
		return Figure{}
	}
	return total
}

// Usage is who uses a topic, and what it holds.
type Usage struct {
	Groups       []GroupUse
	Connectors   []Connector
	Applications []string  // Streams applications that read or own it
	LastWrite    time.Time // zero if it holds no record, or if that is unknown
	Writes       Writes
	AsOf         time.Time
	Size         Figure // of one copy on the brokers' disks, so without what is in tiered storage
	Tiered       bool
	Records      Figure         // the span of its offsets: at most this many
	Written      Figure         // the sum of its end offsets, which any write raises, whatever its timestamp
	Principals   []PrincipalUse // those that can write come first
	// Unknown names what could not be read: consumer_groups, connectors, last_write, size_bytes, records or principals.
	Unknown []Unknown
}

// WholeSize is what one copy of the topic holds. Kafka does not tell that of a tiered topic.
func (u Usage) WholeSize() Figure {
	if u.Tiered {
		return Figure{}
	}
	return u.Size
}

// PrincipalUse is a principal that can read, write or delete a topic. The JSON tags are the stored format.
type PrincipalUse struct {
	Principal  string   `json:"principal"`
	Host       string   `json:"host"`
	Operations []string `json:"operations"`
}

// GroupUse is a group's use of one topic.
type GroupUse struct {
	Name   string
	Topics []string // all that the group reads
	State  string
	Live   bool // a member is reading the topic now, or its commits there are moving
	// MovedAt is its entry in the group's Moved.
	MovedAt time.Time
	Lag     Figure
}

// Commit sets a group's offsets in one topic.
type Commit struct {
	Group   string
	Topic   string
	Offsets map[int32]int64
}

// Keys is what a topic's records show of their keys.
type Keys struct {
	Read, Keyless int64
	Whole         bool   // every record was read
	Failure       string // why some could not be
	Skipped       string // why none was tried
}
