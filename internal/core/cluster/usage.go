package cluster

import (
	"cmp"
	"maps"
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
}

// Positions returns every partition that the group has committed or assigned to a member, in order.
func (g Group) Positions(logs map[TopicPartition]Range) []Position {
	partitions := slices.AppendSeq(make([]TopicPartition, 0, len(g.Committed)), maps.Keys(g.Committed))
	for _, member := range g.Members {
		partitions = append(partitions, member.Assigned...)
	}
	slices.SortFunc(partitions, ComparePartitions)
	partitions = slices.Compact(partitions)
	positions := make([]Position, len(partitions))
	for i, partition := range partitions {
		p := Position{TopicPartition: partition, Log: logs[partition]}
		if committed, ok := g.Committed[partition]; ok {
			p.Committed = Known(committed)
		}
		if start, end := p.Log.Start, p.Log.End; p.Committed.Known && start.Known && end.Known {
			p.Lag = Known(max(end.Value-max(p.Committed.Value, start.Value), 0))
			p.Skipped = Known(max(start.Value-p.Committed.Value, 0))
			p.Ahead = p.Committed.Value > end.Value
		}
		positions[i] = p
	}
	return positions
}

// TotalLag sums the lag of the positions that have a commit. It is unknown if none has, or one cannot be measured.
func TotalLag(positions []Position) Figure {
	total, committed := Known(0), false
	for _, p := range positions {
		if p.Committed.Known {
			total, committed = total.Plus(p.Lag), true
		}
	}
	if !committed {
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
	AsOf         time.Time
	Size         Figure
	Records      Figure // the span of its offsets: at most this many
	Written      Figure // the sum of its end offsets, which any write raises, whatever its timestamp
	// Unknown names what could not be read: consumer_groups, connectors, last_write, size_bytes or records.
	Unknown []Unknown
}

// GroupUse is a group's use of one topic.
type GroupUse struct {
	Name   string
	Topics []string // all that the group reads
	State  string
	Live   bool // a member is reading the topic now
	Lag    Figure
}

// Commit sets a group's offsets in one topic.
type Commit struct {
	Group   string
	Topic   string
	Offsets map[int32]int64
}
