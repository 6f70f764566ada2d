package executor

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/service/plan"
)

func (r *run) abandoned() bool { return r.change.Cancellation != nil && r.change.Cancellation.Abandon }

// abandonIfAsked closes the steps that the cause keeps open and ends the change, if an admin has asked for that.
// Otherwise it returns the cause.
func (r *run) abandonIfAsked(ctx context.Context, cause error) (err error) {
	if r.change.Cancellation, err = r.store.Cancellation(ctx, r.change.ID); err != nil || !r.abandoned() {
		return cause
	}
	if err := r.pause(ctx, time.Until(r.inFlightUntil)); err != nil {
		return err
	}
	open := slices.DeleteFunc(slices.Clone(r.change.Steps), func(s change.Step) bool {
		return s.State != change.StepApplying && (s.State != change.StepPending || s.Tries == 0)
	})
	for i, action := range r.actions(open) {
		leave(&open[i], action)
	}
	if len(open) > 0 {
		if err := r.conclude(ctx, open, plan.Facts{}); err != nil {
			return err
		}
	}
	request := r.change.Cancellation
	return r.end(ctx, change.Failed, change.ByWhom("abandoned", request.By, request.Comment)+". It could not go on: "+hindrance(cause)+". Its steps say what was done, and what to check")
}

// leave ends a step without a look at the cluster. What it did to a topic is then recorded as an outside change.
func leave(step *change.Step, action change.Action) {
	step.State, step.Error = change.StepFailed, "its write may or may not have taken effect; check "+action.Subject()
	switch saved := step.Saved; {
	case saved == nil:
	case action.Kind == change.Reassign:
		if step.Error = "its move may be going on; check with kafka-reassign-partitions.sh --list"; action.Throttle > 0 {
			step.Error += ", and when it is over take the throttles off the topic and the brokers"
		}
	case action.Kind == change.ResetConnector:
		outcome := "its offsets were not reset"
		if saved.Outcome == change.StepApplied {
			step.State, outcome = change.StepApplied, "its offsets were reset"
		} else if saved.Unconfirmed || saved.Sent && saved.Outcome == "" {
			saved.Unconfirmed, outcome = true, "its offsets may have been reset"
		}
		step.Error = outcome + ", and " + action.Subject() + " may be left stopped; it was " + saved.ConnectorState
	}
}
