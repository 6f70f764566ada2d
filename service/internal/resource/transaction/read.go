package transaction

import (
	"context"
	"sync"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const (
	anyBroker int32 = -1
	// countBytes is what one plan may fetch in order to count the records that it would hide.
	countBytes = 32 << 20
)

func read(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) error {
	if len(needs.Transactions) == 0 {
		return nil
	}
	var names []string
	for _, partition := range needs.Transactions {
		names = append(names, partition.Topic)
	}
	view, err := from.Transactions.Metadata(ctx, anyBroker, resource.Distinct(names))
	if err != nil {
		return err
	}
	producers := from.Transactions.OpenProducers(ctx, resource.NarrowToPartitions(view, needs.Transactions))
	seesEveryTopic := sync.OnceValues(func() (bool, error) { return from.Transactions.SeesEveryTopic(ctx) })
	into.Transactions = map[cluster.TopicPartition]resource.TransactionFacts{}
	for _, partition := range needs.Transactions {
		open := resource.TransactionFacts{Producer: producers[partition]}
		if err := view.Unreadable[partition.Topic]; err != nil {
			open.Unknown = err
		}
		if open.MustBeFenced() && open.Coordinator.Running() {
			sees, err := seesEveryTopic()
			if err != nil {
				return err
			}
			open.TopicsHidden = !sees
		}
		if topic, _ := view.Topic(partition.Topic); needs.Planning && open.Status != "" {
			open.Records = from.Transactions.CountRecords(ctx, topic, partition.Partition, open.Producer, countBytes/int64(len(producers)))
		}
		into.Transactions[partition] = open
	}
	return nil
}

// validate asks about the marker's ACL, so that no producer is fenced for a marker that Kafka then refuses.
// Kafka has no way to ask about a fence's.
func validate(ctx context.Context, from resource.Readers, batch []change.Action) []error {
	marker := sync.OnceValue(func() error { return from.Transactions.ValidateMarker(ctx) })
	return change.Requests(batch, func(action change.Action) error {
		if isLive(action) {
			return nil
		}
		return marker()
	})
}
