package facts

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// supportReader is a Kafka that can tell which writes its cluster would turn down.
type supportReader interface {
	Support(ctx context.Context) (cluster.Support, error)
	DeletionOff(ctx context.Context, brokers []cluster.Broker) string
}

// readSupport adds to the facts what the cluster can do, and the moves that could hold a delete up.
func (r *Reader) readSupport(ctx context.Context, needs resource.Needs, into *resource.Facts) (err error) {
	deletes := anyExists(into.View, needs.Deleting)
	reader, tells := r.Kafka.(supportReader)
	if !tells || !needs.Planning && !deletes {
		return nil
	}
	if into.Support, err = reader.Support(ctx); err != nil {
		return r.Brokers.Unavailable(err)
	}
	if needs.Planning && deletes {
		if off := reader.DeletionOff(ctx, into.View.Brokers); off != "" {
			into.Support.Lacks[cluster.DeleteTopics] = off
		}
	}
	if deletes && !into.Support.Controller.IsKRaft() && into.Reassigning == nil {
		return r.Brokers.AddMoves(ctx, into)
	}
	return nil
}
