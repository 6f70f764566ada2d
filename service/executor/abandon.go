package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/plan"
)

const triesToWindUp = 4

func (r *run) abandoned() bool { return r.change.Cancellation != nil && r.change.Cancellation.Abandon }

// windUp ends an abandoned change whose attempt has stopped for this cause. Leaving a step as it stands is the
// last resort, so several tries in a row must fail. The database's absence never counts: it says
// nothing about whether the step can be settled, and the change is handed back as any other would be.
func (r *run) windUp(ctx context.Context, cause error) error {
	for tries := 1; r.begun() && isHindrance(cause) && !problem.DatabaseUnavailable.Is(cause); tries++ {
		if tries == triesToWindUp {
			return r.leaveOpenSteps(ctx, cause)
		}
		if err := r.pause(ctx, max(min(retryPause, r.lease/10), time.Until(r.inFlightUntil))); err != nil {
			return err
		}
		cause = r.recovering(ctx)
	}
	return cause
}

// leaveOpenSteps closes the steps that the cause keeps open, and ends the change.
func (r *run) leaveOpenSteps(ctx context.Context, cause error) error {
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
