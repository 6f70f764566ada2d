package plan

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// Undo returns the operations that reverse what the change did or, while it is open, would do.
// Partitions cannot be taken away, data cannot be brought back, and an undo never deletes.
// A plan from a newer release gets none, since this one could reverse only a part of it.
func Undo(c change.Change) []change.Operation {
	if !table.All.Understands(c.Plan) {
		return nil
	}
	var undo resource.Undo
	for _, step := range c.Steps {
		action := c.Plan.Actions[step.Index]
		if reverse := table.All.Step(action.Kind).Undo; reverse != nil && tookEffect(step) {
			reverse(&undo, action, step)
		}
	}
	return undo.Operations
}

// LacksUndo reports whether steps of this kind write something that Undo never reverses.
// An empty undo does not tell, since some steps learn theirs only when they run.
func LacksUndo(action change.Action) bool {
	step := table.All.Step(action.Kind)
	return step.Undo == nil && !step.OnlyReads
}

// tookEffect reports whether the step has changed something, or still may. A move or a reset that did not finish can have done part of its work.
func tookEffect(step change.Step) bool {
	if step.State == change.StepFailed || step.State == change.StepCancelled || step.State == change.StepSkipped {
		return step.Saved != nil && (step.Saved.Moved > 0 || step.Saved.Unconfirmed)
	}
	return true
}
