package executor

import (
	"context"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

// conclude commits the outcome of steps.
func (r *run) conclude(ctx context.Context, steps []change.Step, after plan.Facts) error {
	return r.save(ctx, steps, func(tx *store.Tx) error { return r.record(ctx, tx, steps, after) })
}

// record writes what follows from the applied steps: their events, and the topics' metadata.
func (r *run) record(ctx context.Context, tx *store.Tx, steps []change.Step, after plan.Facts) error {
	metadata := map[string]cluster.Metadata{}
	for i, action := range r.actions(steps) {
		if steps[i].State != change.StepApplied {
			continue
		}
		switch topic, _ := after.View.Topic(action.Topic); action.Kind {
		case change.Create, change.SetMetadata:
			metadata[topic.ID] = action.Target.Patch(topic.Metadata)
		case change.Delete:
			metadata[action.Removal().ID] = cluster.Metadata{}
		}
		event := r.change.Event(handlerOf(action.Kind).event, r.change.RequestedBy, "")
		// The event names its own subject only, for it is shown to those who may see no other.
		event.Topics, event.Diff, event.Summary = action.Rights(), action.Diff, plan.Summary([]change.Action{action})
		if action.Group != "" {
			event.Topic, event.Group = action.Topic, action.Group
		}
		if action.Connector != nil {
			event.Connector, event.Diff = &action.Connector.ConnectorRef, plan.ConnectorDiff(*action.Connector, steps[i].Saved.Offsets)
		}
		tx.Record(event)
	}
	return tx.SaveTopicMetadata(ctx, r.change.Cluster, metadata)
}
