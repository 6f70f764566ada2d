package resource

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// TransactionFacts is the oldest open transaction of a partition. The zero value says that it has none.
type TransactionFacts struct {
	cluster.Producer
	// TopicsHidden says that Kafka may have left topics out of the producer's running transaction.
	TopicsHidden bool
	// Records is the most that it has in the partition. It is read for planning only.
	Records cluster.Figure
}

// NarrowToPartitions returns the view with these partitions only.
func NarrowToPartitions(view cluster.View, partitions []cluster.TopicPartition) cluster.View {
	var names []string
	wanted := map[cluster.TopicPartition]bool{}
	for _, partition := range partitions {
		names = append(names, partition.Topic)
		wanted[partition] = true
	}
	view = Narrow(view, names)
	for i, topic := range view.Topics {
		view.Topics[i].Partitions = slices.DeleteFunc(slices.Clone(topic.Partitions), func(p cluster.Partition) bool {
			return !wanted[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]
		})
	}
	return view
}
