package executor

import (
	"context"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/service/baseline"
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
	var written []change.Action
	for i, action := range r.actions(steps) {
		topic, _ := after.View.Topic(action.Topic)
		if action.Kind == change.Reassign && steps[i].State != change.StepApplied {
			if action.Diff = partialMove(action, topic); len(action.Diff) == 0 {
				continue
			}
		} else if steps[i].State != change.StepApplied {
			continue
		}
		written = append(written, action)
		if action.Kind == change.Create || action.Kind == change.SetMetadata {
			metadata[topic.ID] = action.Target.Patch(topic.Metadata)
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
	if err := baseline.Advance(ctx, tx, r.change.Cluster, written, after.View); err != nil {
		return err
	}
	return tx.SaveTopicMetadata(ctx, r.change.Cluster, metadata)
}

// partialMove is what a move that did not finish has changed all the same.
func partialMove(action change.Action, now cluster.Topic) []change.Diff {
	if now.ID != action.Expect.Text(change.FieldID) {
		return nil
	}
	before, after := change.Fields{}, change.Fields{}
	for _, p := range now.Partitions {
		name := change.PartitionField(change.ReplicasPrefix, p.ID)
		if was, planned := action.Expect[name]; planned {
			before[name], after[name] = was, change.BrokerList(p.Replicas)
		}
	}
	before[change.FieldReplicationFactor], after[change.FieldReplicationFactor] = action.Expect[change.FieldReplicationFactor], change.Number(now.ReplicationFactor())
	return plan.Compare(before, after)
}
