package cluster

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Topic is a topic as Kafka reports it, with what Topicgate keeps about it.
type Topic struct {
	Name       string
	ID         string      // 22 characters of URL-safe base64; a recreated topic has a new one
	Partitions []Partition // sorted by id
	Configs    Configs
	Metadata   Metadata
	Class      Class
	Team       string // from the config's patterns; empty if none matches
	File       *File  // nil if no manifest with a source has applied it
}

// Owner is the owner that was set, or else the topic's team.
func (t Topic) Owner() string { return cmp.Or(t.Metadata.Owner, t.Team) }

// Metadata is what Topicgate stores about a topic. It belongs to the topic's id, not its name.
type Metadata struct {
	Owner       string            `json:"owner,omitempty"`
	Description string            `json:"description,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	// Kind and ConnectGroup are recorded for a Connect cluster's storage topics, which guards them while they are empty.
	Kind         Kind   `json:"kind,omitempty"`
	ConnectGroup string `json:"connect_group,omitempty"`
	// Replaces names the config topic of which this one is a finished copy.
	Replaces string `json:"replaces,omitempty"`
	// Trimmed is how far rebuilds have moved the starts of its partitions, in sum. Only what goes beyond that has expired.
	Trimmed int64 `json:"trimmed,omitempty"`
}

// TidyOwner makes equal what looks equal: accents are composed, and any run of space is one space.
func TidyOwner(owner string) string { return strings.Join(strings.Fields(norm.NFC.String(owner)), " ") }

// NoLeader is the leader of an offline partition.
const NoLeader int32 = -1

// Partition is a partition's placement and health.
type Partition struct {
	ID       int32
	Leader   int32
	Replicas []int32
	ISR      []int32
}

// UnderReplicated reports whether a replica is out of sync.
func (p Partition) UnderReplicated() bool { return len(p.ISR) < len(p.Replicas) }

// Offline reports whether the partition has no leader.
func (p Partition) Offline() bool { return p.Leader == NoLeader }

// CompareName orders a topic against a name, for binary searches.
func CompareName(t Topic, name string) int { return strings.Compare(t.Name, name) }

// Names lists the topics' names, in their order.
func Names(topics []Topic) []string {
	names := make([]string, len(topics))
	for i, topic := range topics {
		names[i] = topic.Name
	}
	return names
}

// ReplicationFactor is the fewest replicas of any partition: that is the protection the topic
// really has, and it is not inflated by partitions that are being moved.
func (t Topic) ReplicationFactor() int32 {
	fewest := 0
	for i, p := range t.Partitions {
		if i == 0 || len(p.Replicas) < fewest {
			fewest = len(p.Replicas)
		}
	}
	return int32(fewest)
}

// Health counts the partitions that are under-replicated and those that are offline.
func (t Topic) Health() (underReplicated, offline int) {
	for _, p := range t.Partitions {
		if p.UnderReplicated() {
			underReplicated++
		}
		if p.Offline() {
			offline++
		}
	}
	return underReplicated, offline
}

// On reports whether the broker holds a replica of the topic.
func (t Topic) On(broker int32) bool {
	return slices.ContainsFunc(t.Partitions, func(p Partition) bool { return slices.Contains(p.Replicas, broker) })
}

// Size sums the sizes of the topic's partitions.
func (t Topic) Size(sizes Sizes) Size {
	sum := Size{Leader: Known(0), Total: Known(0)}
	for _, p := range t.Partitions {
		sum = sum.Plus(sizes.Partitions[TopicPartition{t.Name, p.ID}])
	}
	return sum
}
