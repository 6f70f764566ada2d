package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/service/plan"
)

func (r *run) abandoned() bool { return r.change.Cancellation != nil && r.change.Cancellation.Abandon }

// abandonIfAsked closes the steps that the cause keeps open and ends the change, if an admin had asked for that before
// this attempt began. One that was asked for since gets a try at a clean end first. Otherwise it returns the cause.
func (r *run) abandonIfAsked(ctx context.Context, cause error) error {
	if !r.lastTry {
		return cause
	}
	// The cause may be a lost answer to a commit that took effect.
	stored, _, err := r.store.Change(ctx, r.change.ID)
	if err != nil {
		return err
	}
	r.change = stored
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
	left := "its write may or may not have taken effect; check " + action.Subject()
	switch step.State = change.StepFailed; {
	case step.Saved == nil:
	case action.Kind == change.Reassign:
		left = leftOfMove(*step.Saved)
	case action.Kind == change.ResetConnector:
		outcome := "its offsets were not reset"
		if saved := step.Saved; saved.Outcome == change.StepApplied {
			step.State, outcome = change.StepApplied, "its offsets were reset"
		} else if saved.Unconfirmed || saved.Sent && saved.Outcome == "" {
			saved.Unconfirmed, outcome = true, "its offsets may have been reset"
		}
		left = outcome + ", and " + action.Subject() + " may be left stopped; it was " + step.Saved.ConnectorState
	}
	step.Error = strings.TrimPrefix(step.Error+"; "+left, "; ")
}

func leftOfMove(saved change.Saved) string {
	left := "its move may be going on; check with kafka-reassign-partitions.sh --list"
	if saved.Outcome == change.StepApplied {
		left = "its replicas had arrived"
	}
	if len(saved.Throttled) > 0 {
		left += "; afterwards take its throttles off the topic"
	}
	for _, rates := range saved.Rates {
		unset := new("unset")
		left += fmt.Sprintf("; put the throttled rates of broker %d back to leader %s, follower %s", rates.Broker, *cmp.Or(rates.Before.Leader, unset), *cmp.Or(rates.Before.Follower, unset))
	}
	return left
}
