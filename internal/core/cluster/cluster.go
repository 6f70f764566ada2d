// Package cluster holds what is observed of a Kafka cluster, free of any driver.
// Values are shared between goroutines and never modified once built.
package cluster

import "slices"

// Broker is a broker as it has registered. Those of a View are alive.
type Broker struct {
	ID   int32
	Host string
	Port int32
	Rack string
}

// View is one broker's answer about the cluster and some or all of its topics.
type View struct {
	ClusterID string
	Brokers   []Broker // sorted by id
	Topics    []Topic  // sorted by name; a topic that does not exist is left out
	// Unreadable holds the topics of which Kafka would not say whether they exist, with the reason.
	Unreadable map[string]error
}

// Topic finds a topic of the view by name.
func (v View) Topic(name string) (Topic, bool) {
	i, ok := slices.BinarySearchFunc(v.Topics, name, CompareName)
	if !ok {
		return Topic{}, false
	}
	return v.Topics[i], true
}

// IsUp reports whether the broker is alive.
func (v View) IsUp(broker int32) bool {
	return slices.ContainsFunc(v.Brokers, func(b Broker) bool { return b.ID == broker })
}

// Figure is a number that may not have been readable. The zero value is unknown.
type Figure struct {
	Value int64
	Known bool
}

// Known returns a figure that was read.
func Known(value int64) Figure { return Figure{Value: value, Known: true} }

// Plus adds two figures; the sum is unknown if either is.
func (f Figure) Plus(other Figure) Figure {
	if !f.Known || !other.Known {
		return Figure{}
	}
	return Known(f.Value + other.Value)
}

// Ptr returns nil for an unknown figure.
func (f Figure) Ptr() *int64 {
	if !f.Known {
		return nil
	}
	return &f.Value
}

// Unknown names a fact that could not be read.
type Unknown struct {
	Field  string `json:"field"`
	Reason string `json:"reason"`
}

// Disk is the capacity of a broker's log directories.
type Disk struct {
	Total  Figure
	Usable Figure
	// Cordoned says that every working directory is cordoned, so the broker is to get no new replica.
	Cordoned bool
}

// Holdings is all that a broker's log directories hold, the topics that the service may not describe included.
type Holdings struct {
	Disk Disk
	// Open lists the volumes that take new replicas. It is empty if Kafka does not tell their sizes.
	Open     []Disk
	Replicas map[TopicPartition]int64 // with their sizes
	// Partial says that a directory has failed, so the broker cannot list the replicas in it.
	Partial bool
}

// TopicPartition names a partition.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// Size is what a partition takes on disk.
type Size struct {
	Leader Figure // one copy
	Total  Figure // every replica
	// Behind is what the replicas that are out of sync have yet to copy. It is known if Leader is.
	Behind int64
}

// Plus adds two sizes.
func (s Size) Plus(other Size) Size {
	return Size{Leader: s.Leader.Plus(other.Leader), Total: s.Total.Plus(other.Total), Behind: s.Behind + other.Behind}
}

// Sizes is what the brokers' log directories hold. Whatever is missing from the maps is unknown.
type Sizes struct {
	Partitions map[TopicPartition]Size
	Disks      map[int32]Disk
	// Directories holds each broker's, by path.
	Directories map[int32][]Directory
}

// Range is the readable part of a partition's log.
type Range struct {
	Start Figure
	End   Figure
	// Stable is where readers with isolation.level=read_committed stop: the start of the oldest open transaction, or else End.
	Stable Figure
}

// Length is the span of the log's offsets: it holds at most this many records.
func (r Range) Length() Figure {
	return r.End.Plus(Figure{Value: -r.Start.Value, Known: r.Start.Known})
}

// InTransaction reports whether an open transaction keeps readers from the end of the log.
func (r Range) InTransaction() bool {
	return r.Stable.Known && r.End.Known && r.Stable.Value < r.End.Value
}

// Defaults is what a topic gets where it sets nothing itself.
type Defaults struct {
	Partitions        int32 // 0 when unknown
	ReplicationFactor int32 // 0 when unknown
	Configs           map[string]Setting
	// OfController says that no broker showed its own configs. Logs follow those, and the controller's may differ.
	OfController bool
}

// Fallbacks returns the values that take over when a topic's overrides are removed, as far as they are certain.
func (d Defaults) Fallbacks() map[string]Setting {
	if d.OfController {
		return nil
	}
	return d.Configs
}
