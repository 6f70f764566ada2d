package executor

import (
	"cmp"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

const batchSize = 500

func writeOf(action change.Action) resource.Write { return table.All.Step(action.Kind).Write }

func stepsIn(c change.Change, state change.StepState) []change.Step {
	return slices.DeleteFunc(slices.Clone(c.Steps), func(s change.Step) bool { return s.State != state })
}

// nextBatch returns the first pending steps that can be written together.
func nextBatch(c change.Change) []change.Step {
	pending := stepsIn(c, change.StepPending)
	if len(pending) == 0 {
		return nil
	}
	first := c.Plan.Actions[pending[0].Index]
	most := cmp.Or(writeOf(first).Batch, batchSize)
	if writeOf(first).Rolling {
		most = len(pending)
	}
	for i, step := range pending {
		if i == most || !goTogether(first, c.Plan.Actions[step.Index]) {
			return pending[:i]
		}
	}
	return pending
}

func goTogether(a, b change.Action) bool {
	return a.Kind == b.Kind && a.Phase == b.Phase && a.Throttle == b.Throttle && a.AfterMove == b.AfterMove
}

// withSequels returns the first n actions and the later ones that write the same topics. The guards judge
// a topic as the change leaves it, not halfway.
func withSequels(pending []change.Action, n int) []change.Action {
	topics := resource.TopicsWritten(pending[:n])
	chosen := slices.Clone(pending[:n])
	for _, action := range pending[n:] {
		if _, shared := slices.BinarySearch(topics, action.Topic); shared && action.Ref().IsTopic() {
			chosen = append(chosen, action)
		}
	}
	return chosen
}

// withSteps returns the change as it will be once these steps are saved.
func withSteps(c change.Change, steps []change.Step) change.Change {
	c.Steps = slices.Clone(c.Steps)
	for _, step := range steps {
		c.Steps[step.Index] = step
	}
	return c
}

// isFinished reports whether the change has done something, and has skipped whatever it has not done.
func isFinished(c change.Change) bool {
	applied := len(stepsIn(c, change.StepApplied))
	return applied > 0 && applied+len(stepsIn(c, change.StepSkipped)) == len(c.Steps)
}

// stoppingFailure returns the failed step that keeps the batch from running, if there is one. After a Rolling step
// has failed, only more of its like and checks may follow. A check that fails then speaks for them all.
func stoppingFailure(c change.Change, batch []change.Step) (change.Step, bool) {
	failed := stepsIn(c, change.StepFailed)
	kindOf := func(step change.Step) *resource.Step { return table.All.Step(c.Plan.Actions[step.Index].Kind) }
	if i := slices.IndexFunc(failed, func(step change.Step) bool { return !kindOf(step).Write.Rolling }); i >= 0 {
		return failed[i], true
	}
	mayFollow := len(batch) > 0 && c.Cancellation == nil && (kindOf(batch[0]).Write.Rolling || kindOf(batch[0]).OnlyReads)
	if len(failed) == 0 || mayFollow {
		return change.Step{}, false
	}
	return failed[0], true
}
