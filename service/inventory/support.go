package inventory

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

// supportReader is a Kafka that can tell which writes its cluster would turn down.
type supportReader interface {
	Support(ctx context.Context) (cluster.Support, error)
	DeletionOff(ctx context.Context, brokers []cluster.Broker) string
}

// readSupport adds to the facts what the cluster can do, and the moves that could hold a delete up.
func (inv *Inventory) readSupport(ctx context.Context, needs plan.Needs, into *plan.Facts) (err error) {
	deletes := len(pick(into.View, needs.Deleting)) > 0
	reader, tells := inv.kafka.(supportReader)
	if !tells || !needs.Planning && !deletes {
		return nil
	}
	if into.Support, err = reader.Support(ctx); err != nil {
		return inv.unavailable(err)
	}
	if needs.Planning && deletes {
		if off := reader.DeletionOff(ctx, into.View.Brokers); off != "" {
			into.Support.Lacks[cluster.DeleteTopics] = off
		}
	}
	if deletes && !into.Support.Controller.IsKRaft() && into.Reassigning == nil {
		return inv.listMoves(ctx, into)
	}
	return nil
}
