package inventory

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/problem"
)

// Snapshot is a cluster as it was last read. It is never modified.
type Snapshot struct {
	ClusterID string
	Brokers   []cluster.Broker
	Disks     map[int32]cluster.Disk
	Topics    []*Entry // sorted by name
	AsOf      time.Time
	// SizesUnknown is why some sizes are missing, or empty.
	SizesUnknown string
	// Failure is why the latest read failed; the rest is then from the one before.
	Failure error

	position int64 // the history up to here is reflected
	orders   *sync.Map
}

// Entry is a topic in a snapshot.
type Entry struct {
	cluster.Topic
	Size           cluster.Size
	PartitionSizes []cluster.Figure // in the order of Partitions; may be shorter
}

func newEntry(topic cluster.Topic, sizes cluster.Sizes) *Entry {
	entry := &Entry{Topic: topic, Size: topic.Size(sizes), PartitionSizes: make([]cluster.Figure, len(topic.Partitions))}
	for i, p := range topic.Partitions {
		entry.PartitionSizes[i] = sizes.Partitions[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}].Leader
	}
	return entry
}

// withSizesOf returns the topic with the sizes of an earlier entry, if that is the very same topic.
func withSizesOf(topic cluster.Topic, earlier *Entry) *Entry {
	entry := &Entry{Topic: topic}
	if earlier != nil && earlier.ID == topic.ID {
		entry.Size, entry.PartitionSizes = earlier.Size, earlier.PartitionSizes
	}
	return entry
}

// PartitionSize returns the size of the i-th partition.
func (e *Entry) PartitionSize(i int) cluster.Figure {
	if i < len(e.PartitionSizes) {
		return e.PartitionSizes[i]
	}
	return cluster.Figure{}
}

// Empty reports whether the cluster has never been read.
func (s *Snapshot) Empty() bool { return s.AsOf.IsZero() }

// Stale reports whether the latest read failed.
func (s *Snapshot) Stale() bool { return s.Failure != nil }

// Reachable reports whether Kafka answered the latest read.
func (s *Snapshot) Reachable() bool {
	return !s.Empty() && (!s.Stale() || problem.DatabaseUnavailable.Is(s.Failure))
}

// Topic finds a topic by name; nil if it is not there.
func (s *Snapshot) Topic(name string) *Entry {
	i, ok := slices.BinarySearchFunc(s.Topics, name, func(e *Entry, name string) int { return strings.Compare(e.Name, name) })
	if !ok {
		return nil
	}
	return s.Topics[i]
}

// withTopics returns a copy that holds these topics.
func (s *Snapshot) withTopics(topics []*Entry) *Snapshot {
	next := *s
	slices.SortFunc(topics, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	next.Topics, next.orders = topics, &sync.Map{}
	return &next
}

// Order is a way to sort topics: by name, size or partitions, and then by name.
type Order struct {
	Field   string
	Reverse bool
}

// Place is a topic's position in an order. It stays meaningful when the topic is gone, which makes it a cursor.
type Place struct {
	Value cluster.Figure
	Name  string
}

// Place returns where the entry stands in the order.
func (o Order) Place(e *Entry) Place {
	switch o.Field {
	case "size":
		return Place{e.Size.Leader, e.Name}
	case "partitions":
		return Place{cluster.Known(int64(len(e.Partitions))), e.Name}
	}
	return Place{Name: e.Name}
}

// Compare orders two places. An unknown size comes last in both directions.
func (o Order) Compare(a, b Place) int {
	if a.Value.Known != b.Value.Known {
		if a.Value.Known {
			return -1
		}
		return 1
	}
	if o.Reverse && o.Field == "name" {
		return strings.Compare(b.Name, a.Name)
	}
	if o.Reverse {
		a.Value, b.Value = b.Value, a.Value
	}
	return cmp.Or(cmp.Compare(a.Value.Value, b.Value.Value), strings.Compare(a.Name, b.Name))
}

// Sorted returns the topics in an order, which is worked out once for each snapshot.
func (s *Snapshot) Sorted(o Order) []*Entry {
	if len(s.Topics) == 0 || o == (Order{Field: "name"}) {
		return s.Topics
	}
	if sorted, ok := s.orders.Load(o); ok {
		return sorted.([]*Entry)
	}
	sorted := slices.Clone(s.Topics)
	slices.SortFunc(sorted, func(a, b *Entry) int { return o.Compare(o.Place(a), o.Place(b)) })
	s.orders.Store(o, sorted)
	return sorted
}
