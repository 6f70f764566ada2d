package inventory

import (
	"context"
	"errors"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

// Moves lists the partitions whose replicas are being moved, by anyone.
func (inv *Inventory) Moves(ctx context.Context) (map[cluster.TopicPartition]cluster.Move, error) {
	moves, err := inv.kafka.Moves(ctx, nil)
	if err != nil {
		return nil, inv.unavailable(err)
	}
	return moves, nil
}

// Moving names the topics whose replicas are being moved. It is nil where Kafka will not say.
func (inv *Inventory) Moving(ctx context.Context) (map[string]bool, error) {
	var facts plan.Facts
	err := inv.listMoves(ctx, &facts)
	return facts.Reassigning, err
}

func (inv *Inventory) listMoves(ctx context.Context, into *plan.Facts) error {
	moves, err := inv.kafka.Moves(ctx, nil)
	if err != nil && (cluster.IsDenied(err) || errors.Is(err, cluster.ErrUnsupported)) {
		into.MovesUnknown = err.Error()
		return nil
	} else if err != nil {
		return inv.unavailable(err)
	}
	into.Moves, into.Reassigning = moves, map[string]bool{}
	for partition := range moves {
		into.Reassigning[partition.Topic] = true
	}
	return nil
}

// ThrottleRates returns the rates of the brokers that answer, and why the others do not.
func (inv *Inventory) ThrottleRates(ctx context.Context, brokers []int32) (map[int32]cluster.Rates, error) {
	return inv.kafka.ThrottleRates(ctx, brokers)
}

// load counts the replicas on each broker.
func (s *Snapshot) load() map[int32]int {
	load := map[int32]int{}
	for _, entry := range s.Topics {
		for _, p := range entry.Partitions {
			for _, id := range p.Replicas {
				load[id]++
			}
		}
	}
	return load
}
