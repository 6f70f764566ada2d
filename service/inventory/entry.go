package inventory

import (
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

// Entry is a topic with its figures and findings.
type Entry struct {
	rules.Subject
	Size      cluster.Size
	Findings  []change.Finding // worst first
	Undecided []string         // rules whose facts are unknown
	Listed    Encoding
	onDisks   []brokerBytes
	// TransactionAgeUnknown says that an open transaction may be older than its finding shows, or hanging.
	TransactionAgeUnknown bool
}

// setSizes gives the entry the sizes of the i-th topic that was measured, which is its own.
func (e *Entry) setSizes(sizes cluster.ReplicaSizes, i int) {
	e.Size = sizes.Topics[i].Sum(e.Partitions)
	e.Sizes = make([]cluster.Figure, 0, len(e.Partitions))
	for p, replicas := range sizes.Topics[i].ByPartition(e.Partitions) {
		e.Sizes = append(e.Sizes, p.Size(replicas).Leader)
	}
	e.onDisks = bytesByBroker(e.Partitions, sizes.Topics[i], sizes.Measured)
}

// withFiguresOf returns the topic with the figures of an earlier entry, if that is the very same topic.
func withFiguresOf(topic cluster.Topic, earlier *Entry) *Entry {
	entry := &Entry{}
	if earlier != nil && earlier.ID == topic.ID {
		entry.Subject, entry.Size = earlier.Subject, earlier.Size
		entry.onDisks = earlier.onDisks
		entry.TransactionAgeUnknown = earlier.TransactionAgeUnknown
	}
	entry.Topic = topic
	return entry
}

func (e *Entry) setOffsets(offsets map[cluster.TopicPartition]cluster.Range) {
	e.Offsets = make([]cluster.Range, len(e.Partitions))
	for i, p := range e.Partitions {
		e.Offsets[i] = offsets[cluster.TopicPartition{Topic: e.Name, Partition: p.ID}]
	}
}

func (e *Entry) audit(env rules.Env, access acl.Reading) {
	e.Findings, e.Undecided = rules.Audit(e.Subject, env)
	e.auditAccess(access)
}

// PartitionSize returns the size of the i-th partition.
func (e *Entry) PartitionSize(i int) cluster.Figure {
	if i < len(e.Sizes) {
		return e.Sizes[i]
	}
	return cluster.Figure{}
}
