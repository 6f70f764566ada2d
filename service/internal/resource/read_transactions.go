package resource

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// TransactionReader asks the leaders and the coordinators about transactions.
type TransactionReader interface {
	Metadata(ctx context.Context, broker int32, names []string) (cluster.View, error)
	// OpenProducers describes the oldest open transaction in each partition of the view. It leaves out one that has none.
	OpenProducers(ctx context.Context, view cluster.View) map[cluster.TopicPartition]cluster.Producer
	// SeesEveryTopic reports whether the service is known to have Describe on all topics.
	SeesEveryTopic(ctx context.Context) (bool, error)
	// CountRecords returns the most records that the producer's open transaction has in the partition. It fetches up to maxBytes.
	CountRecords(ctx context.Context, topic cluster.Topic, partition int32, producer cluster.Producer, maxBytes int64) cluster.Figure
	// EndOf says how a transaction has ended. It is unknown, with no error, if the log no longer tells.
	EndOf(ctx context.Context, topic cluster.Topic, partition int32, producerID, startOffset int64) (cluster.TransactionEnd, error)
	// ValidateMarker returns a refusal if the service is known to lack the ACL for a marker.
	ValidateMarker(ctx context.Context) error
}
