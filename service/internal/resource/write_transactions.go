package resource

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// TransactionWriter ends transactions.
type TransactionWriter interface {
	// FenceProducer raises the producer's epoch at its coordinator, which aborts what it has running.
	// nil says only that the coordinator has taken the request.
	FenceProducer(ctx context.Context, producer cluster.Producer) error
	// WriteAbortMarker aborts what the producer has open in one partition, and tells no coordinator.
	WriteAbortMarker(ctx context.Context, partition cluster.TopicPartition, leader int32, producer cluster.Producer) error
}
