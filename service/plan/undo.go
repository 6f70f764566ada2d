package plan

import (
	"github.com/topicgate/topicgate/internal/change"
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
	for _, action := range c.ActionsIn(change.StepPending, change.StepApplying, change.StepApplied) {
		before := change.Fields{}
		for name := range action.Target {
			before[name] = action.Expect[name]
		}
		switch action.Kind {
		case change.SetConfigs:
			op := update(action.Topic)
			op.Configs, op.RemoveConfigs = before.Under(change.ConfigPrefix)
		case change.SetMetadata:
			op := update(action.Topic)
			op.Labels, op.RemoveLabels = before.Under(change.LabelPrefix)
			if _, changed := before[change.FieldOwner]; changed {
				op.Owner = new(before.Text(change.FieldOwner))
			}
			if _, changed := before[change.FieldDescription]; changed {
				op.Description = new(before.Text(change.FieldDescription))
			}
		}
	}
	return undo
}
