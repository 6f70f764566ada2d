package executor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const triesToWindUp = 4

// windUp ends an abandoned change whose attempt has stopped for this cause. Leaving a step as it stands is the
// last resort, so several tries in a row must fail. The database's absence never counts: it says
// nothing about whether the step can be settled, and the change is handed back as any other would be.
func (r *run) windUp(ctx context.Context, cause error) error {
	for tries := 1; r.Begun() && mustWait(cause) && !problem.DatabaseUnavailable.Is(cause); tries++ {
		if tries == triesToWindUp {
			return r.leaveOpenSteps(ctx, cause)
		}
		if err := r.Pause(ctx, max(min(retryPause, r.lease/10), time.Until(r.inFlightUntil))); err != nil {
			return err
		}
		r.start = nil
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
	if err := r.Pause(ctx, time.Until(r.inFlightUntil)); err != nil {
		return err
	}
	open := slices.DeleteFunc(slices.Clone(r.change.Steps), func(s change.Step) bool { return !mayStillLand(s) })
	for i, action := range r.Actions(open) {
		leave(&open[i], action)
	}
	if len(open) > 0 {
		if err := r.Conclude(ctx, open, resource.Result{}); err != nil {
			return err
		}
	}
	request := r.change.Cancellation
	detail := fmt.Sprintf("%s. It could not go on: %s. Its steps say what was done, and what to check",
		change.ByWhom("abandoned", request.By, request.Comment), waitReason(cause))
	if left := afterwards(r.change); left != "" {
		detail += ". " + left
	}
	return r.end(ctx, change.Failed, detail)
}
