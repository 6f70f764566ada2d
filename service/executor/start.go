package executor

import (
	"context"
	"reflect"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/plan"
)

// followStarts notes in the steps of resets where retention has moved their targets. The note is committed with
// the intent, so whoever settles a step looks for the offsets that were sent, and records those.
func (r *run) followStarts(steps []change.Step, facts plan.Facts) {
	actions := r.actions(steps)
	for i, now := range plan.FollowStarts(r.change.Plan, actions, facts) {
		if reflect.DeepEqual(now.Target, actions[i].Target) {
			continue
		}
		if steps[i].Saved == nil {
			steps[i].Saved = &change.Saved{}
		}
		steps[i].Saved.Target = now.Target
	}
}

// recheckSink checks a sink's reset once more, since retention has gone on while the sink was stopping.
// It returns why the reset may no longer be sent, or "".
func (r *run) recheckSink(ctx context.Context, step change.Step) (string, error) {
	steps := []change.Step{step}
	reason, facts, err := r.Inventory.Recheck(ctx, r.change, r.actions(steps))
	if reason == "" && err == nil {
		r.followStarts(steps, facts)
	}
	return reason, err
}

// action returns a step's action, with the offsets that it sends if those are not the plan's.
func (r *run) action(step change.Step) change.Action {
	action := r.change.Plan.Actions[step.Index]
	if step.Saved == nil {
		return action
	}
	return plan.WithOffsets(action, step.Saved.Target)
}
