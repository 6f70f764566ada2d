package plan

import (
	"maps"

	"github.com/topicgate/topicgate/internal/core/change"
)

// Undo returns the operations that reverse what the change did or, while it is open, would do.
// Partitions cannot be taken away, data cannot be brought back, and an undo never deletes.
func Undo(c change.Change) []change.Operation {
	var undo []change.Operation
	position := map[string]int{}
	update := func(topic string) *change.Operation {
		if _, ok := position[topic]; !ok {
			position[topic] = len(undo)
			undo = append(undo, change.Operation{Op: change.OpUpdate, Topic: topic})
		}
		return &undo[position[topic]]
	}
	for _, step := range c.Steps {
		if !tookEffect(step) {
			continue
		}
		action := c.Plan.Actions[step.Index]
		before := only(action.Expect, action.Target)
		switch action.Kind {
		case change.SetConfigs:
			op := update(action.Topic)
			set, remove := before.Under(change.ConfigPrefix)
			maps.Copy(set, op.Configs)
			op.Configs, op.RemoveConfigs = set, append(op.RemoveConfigs, remove...)
		case change.Reassign:
			if !wasEven(action) {
				continue
			}
			op := update(action.Topic)
			if op.ReplicationFactor = new(action.Expect.Int32(change.FieldReplicationFactor)); action.Throttle > 0 {
				op.Throttle = &action.Throttle
			}
		case change.SetMetadata:
			op := update(action.Topic)
			op.Labels, op.RemoveLabels = before.Under(change.LabelPrefix)
			for _, field := range change.TextFields {
				if _, changed := before[field]; changed {
					*op.TextOf(field) = new(before.Text(field))
				}
			}
		case change.CommitOffsets:
			offsets := before.Offsets()
			for i := range offsets {
				offsets[i].Topic = ""
			}
			if len(offsets) > 0 {
				undo = append(undo, change.Operation{Op: change.OpResetOffsets, Group: action.Group, Topic: action.Topic, To: change.ToOffsets, Offsets: offsets})
			}
		case change.ResetConnector:
			if step.Saved == nil || !step.Saved.Sent {
				continue
			}
			if op, possible := undoConnector(*action.Connector, step.Saved.Offsets); possible {
				undo = append(undo, op)
			}
		}
	}
	return undo
}

// wasEven reports whether all partitions had as many replicas before a move. If not, no replication factor restores them.
func wasEven(move change.Action) bool {
	lists := move.Expect.Replicas()
	for _, replicas := range lists {
		if len(replicas) != int(move.Expect.Int32(change.FieldReplicationFactor)) {
			return false
		}
	}
	return len(lists) == int(move.Expect.Int32(change.FieldPartitions))
}

// tookEffect reports whether the step has changed something, or still may. A move or a reset that failed can have done part of its work.
func tookEffect(step change.Step) bool {
	if step.State == change.StepFailed || step.State == change.StepCancelled {
		return step.Saved != nil && (step.Saved.Moved > 0 || step.Saved.Unconfirmed)
	}
	return step.State != change.StepSkipped
}
