package inventory

import (
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// Whole is Fresh for an answer that must not be partial. It fails if Kafka has a wanted topic that it did not describe.
func (inv *Inventory) Whole(ctx context.Context, wanted func(topic string) bool) (*Snapshot, error) {
	listed, err := inv.kafka.Metadata(ctx, anyBroker, nil)
	if err != nil {
		return nil, inv.Brokers.Unavailable(err)
	}
	snapshot, err := inv.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	if snapshot.Stale() {
		return nil, snapshot.Failure
	}
	missing := slices.DeleteFunc(namesIn(listed), func(name string) bool { return snapshot.Topic(name) != nil || !wanted(name) })
	if len(missing) == 0 {
		return snapshot, nil
	}
	// They may just have been deleted.
	if listed, err = inv.kafka.Metadata(ctx, anyBroker, missing); err != nil {
		return nil, inv.Brokers.Unavailable(err)
	}
	if missing = namesIn(listed); len(missing) > 0 {
		return nil, problem.KafkaUnavailable.New("Kafka did not describe %s, so the answer would be incomplete; try again shortly", missing[0])
	}
	return snapshot, nil
}

func namesIn(view cluster.View) []string {
	names := slices.Sorted(maps.Keys(view.Unreadable))
	for _, topic := range view.Topics {
		names = append(names, topic.Name)
	}
	return names
}
