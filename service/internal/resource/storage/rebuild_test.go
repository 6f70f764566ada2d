package storage

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestARebuildHidesNothingThatHadExpired(t *testing.T) {
	topic := cluster.Topic{Name: "offsets", Partitions: []cluster.Partition{{ID: 0}, {ID: 1}}}
	topic.Metadata.Trimmed = 4
	logs := map[cluster.TopicPartition]cluster.Range{
		{Topic: "offsets", Partition: 0}: {Start: cluster.Known(7), End: cluster.Known(10)},
		{Topic: "offsets", Partition: 1}: {Start: cluster.Known(0), End: cluster.Known(5)},
	}
	// The starts will sum to 15. An earlier rebuild removed 4 of those, and retention 3.
	if got := trimmedAfter(topic, logs); got != 12 {
		t.Errorf("trimmed is %d, want 12", got)
	}
}
