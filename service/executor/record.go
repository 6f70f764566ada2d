package executor

import (
	"context"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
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
		if steps[i].State != change.StepApplied {
			if action = partDone(action, steps[i].State, after); len(action.Diff) == 0 {
				continue
			}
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
	if err := baseline.Advance(ctx, tx, r.clusterName(), written, after.View); err != nil {
		return err
	}
	return tx.SaveMetadata(ctx, store.Cluster{Name: r.clusterName(), ID: r.change.Plan.ClusterID}, metadata)
}

// partDone returns an action that did not finish, with only what it has changed all the same in its diff.
func partDone(action change.Action, state change.StepState, after plan.Facts) change.Action {
	switch {
	case state == change.StepPending:
		action.Diff = nil // it may yet finish
	case action.Kind == change.Reassign:
		topic, _ := after.View.Topic(action.Topic)
		action.Diff = partialMove(action, topic)
	case action.Kind == change.DeleteRecords || action.Kind == change.CommitOffsets:
		return partitionsDone(action, after)
	default:
		action.Diff = nil
	}
	return action
}

// partitionsDone narrows a purge or a reset, which Kafka does partition by partition, to those that show it.
func partitionsDone(action change.Action, after plan.Facts) change.Action {
	var done []change.Diff
	var records int64
	for _, diff := range action.Diff {
		one := action
		one.Target = change.Fields{diff.Field: diff.After}
		distance := offsetIn(diff.After) - offsetIn(diff.Before)
		if seen, err := plan.Observe([]change.Action{one}, after); err == nil && seen[0].Done && distance != 0 {
			done, records = append(done, diff), records+distance
		}
	}
	if action.Diff, action.Stake = done, nil; action.Kind == change.DeleteRecords {
		action.Stake = &change.Stake{Records: &records}
	}
	return action
}

// offsetIn reads an offset of a diff. None is -1, as in Kafka.
func offsetIn(value *string) int64 {
	if value == nil {
		return -1
	}
	offset, _ := strconv.ParseInt(*value, 10, 64)
	return offset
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
