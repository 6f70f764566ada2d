package inventory

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const producersTime = 2 * time.Second

var errJustEnded = errors.New("it has ended while it was read")

// nameProducers adds to the transactions who writes them, and whether they are live, as far as Kafka says.
func (inv *Inventory) nameProducers(ctx context.Context, view cluster.View, open []cluster.Transaction) []cluster.Transaction {
	if len(open) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, producersTime)
	defer cancel()
	partitions := make([]cluster.TopicPartition, len(open))
	for i, transaction := range open {
		partitions[i] = transaction.TopicPartition
	}
	producers := inv.kafka.OpenProducers(ctx, resource.NarrowToPartitions(view, partitions))
	named := slices.Clone(open)
	for i, transaction := range open {
		producer, stillOpen := producers[transaction.TopicPartition]
		if !stillOpen || producer.StartOffset > transaction.Stable {
			producer = cluster.Producer{Unknown: errJustEnded}
		}
		named[i].Producer = producer
	}
	return named
}

// CountRecords fetches records, so it is off where sampling is.
func (r planReader) CountRecords(ctx context.Context, topic cluster.Topic, partition int32, producer cluster.Producer, maxBytes int64) cluster.Figure {
	if !r.inv.Config.Sampling {
		maxBytes = 0
	}
	ctx, cancel := context.WithTimeout(ctx, scanTime)
	defer cancel()
	return r.Kafka.CountRecords(ctx, topic, partition, producer, maxBytes)
}
