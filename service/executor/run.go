package executor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/store"
)

const batchSize = 500

// run is one attempt at one change.
type run struct {
	Cluster
	store    *store.Store
	claim    store.Claim
	lease    time.Duration
	stopping <-chan struct{}
	log      *slog.Logger

	change        change.Change
	checked       []baseline.Seen // the next batch's topics, as its recheck saw them
	inFlightUntil time.Time       // until then a write that got no answer may still reach Kafka
}

// apply takes the change to its end. An error means that it should be tried again later.
func (r *run) apply(ctx context.Context) (err error) {
	if r.change, _, err = r.store.Change(ctx, r.claim.ChangeID); err != nil {
		return err
	}
	if r.Inventory.Config.ReadOnly && !r.begun() {
		return r.end(ctx, change.Stale, "the cluster has been made read-only; nothing was written")
	}
	if open := r.steps(change.StepApplying); len(open) > 0 {
		r.log.Info("resuming after an unfinished write", "steps", len(open))
		if err := r.resume(ctx, open); err != nil {
			return err
		}
	}
	for checkedAll := false; ; checkedAll = true {
		batch := r.nextBatch()
		if r.change.Cancellation != nil && len(batch)+len(r.steps(change.StepCancelled)) > 0 && len(r.steps(change.StepFailed)) == 0 {
			return r.endCancelled(ctx)
		}
		obstacle, err := r.obstacle(ctx, batch, checkedAll)
		switch {
		case err != nil:
		case obstacle == "" && len(batch) == 0:
			return r.end(ctx, change.Applied, "")
		case obstacle == "":
			err = r.write(ctx, batch)
		case !r.begun():
			return r.end(ctx, change.Stale, change.StaleDetail(obstacle))
		default:
			var landed bool
			if landed, err = r.lookAgain(ctx); err == nil && !landed {
				return r.fail(ctx, obstacle)
			}
		}
		if err != nil {
			return err
		}
	}
}

// obstacle says why the change cannot go on with the batch, or "" if it can.
func (r *run) obstacle(ctx context.Context, batch []change.Step, checkedAll bool) (string, error) {
	if failed := r.steps(change.StepFailed); len(failed) > 0 {
		return failed[0].Error, nil
	}
	if len(batch) == 0 {
		return "", nil
	}
	if i := slices.IndexFunc(batch, func(s change.Step) bool { return s.Tries >= maxTries }); i >= 0 {
		return fmt.Sprintf("a write had no effect in %d tries: %s", maxTries, batch[i].Error), nil
	}
	select {
	case <-r.stopping:
		return "", errStopping
	default:
	}
	// Everything is checked before the first write, so that a change which cannot finish does not begin.
	toCheck := r.actions(batch)
	if !checkedAll {
		toCheck = r.change.ActionsIn(change.StepPending)
	}
	reason, facts, err := r.Inventory.Recheck(ctx, r.change, toCheck)
	r.checked = nil
	for i, action := range r.actions(batch) {
		// Moves are listed only where the action depends on them.
		moving := facts.Reassigning == nil || facts.Reassigning[action.Topic]
		if seen, ok := baseline.In(facts.View, action.Topic, moving); ok && action.OnTopic() && !facts.Disputed[action.Topic] && batch[i].Tries == 0 {
			r.checked = append(r.checked, seen)
		}
	}
	return reason, err
}

// lookAgain waits out the writes that got no answer, and reports whether any has landed after all.
// A change must not end, and free its topics, while one still can.
func (r *run) lookAgain(ctx context.Context) (landed bool, err error) {
	unsure := slices.DeleteFunc(r.steps(change.StepPending), func(s change.Step) bool { return s.Tries == 0 })
	if len(unsure) == 0 {
		return false, nil
	}
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case <-time.After(time.Until(r.inFlightUntil)):
	}
	err = r.resolve(ctx, unsure, nil)
	return slices.ContainsFunc(unsure, func(s change.Step) bool { return s.State == change.StepApplied }), err
}

// begun reports whether any write may have been sent.
func (r *run) begun() bool { return r.change.State == change.Applying }

func (r *run) steps(state change.StepState) []change.Step {
	return slices.DeleteFunc(slices.Clone(r.change.Steps), func(s change.Step) bool { return s.State != state })
}

func (r *run) actions(steps []change.Step) []change.Action {
	actions := make([]change.Action, len(steps))
	for i, step := range steps {
		actions[i] = r.change.Plan.Actions[step.Index]
	}
	return actions
}

// nextBatch returns the first pending steps, all of one kind.
func (r *run) nextBatch() []change.Step {
	pending := r.steps(change.StepPending)
	for i, step := range pending {
		first, action := r.change.Plan.Actions[pending[0].Index], r.change.Plan.Actions[step.Index]
		if i == cmp.Or(handlerOf(first.Kind).most, batchSize) || action.Kind != first.Kind || action.Throttle != first.Throttle || action.AfterMove != first.AfterMove {
			return pending[:i]
		}
	}
	return pending
}

// save commits steps together with other work, and only then believes them.
func (r *run) save(ctx context.Context, steps []change.Step, also func(*store.Tx) error) error {
	err := r.commit(ctx, func(tx *store.Tx) error {
		if err := tx.SaveSteps(ctx, r.change.ID, steps); err != nil {
			return err
		}
		return also(tx)
	})
	if err != nil {
		return err
	}
	for _, step := range steps {
		r.change.Steps[step.Index] = step
	}
	return nil
}

func (r *run) fail(ctx context.Context, cause string) error {
	done := len(r.steps(change.StepApplied))
	return r.end(ctx, change.Failed, fmt.Sprintf("%s. %d of %d steps were applied and stay so; once the cause is mended, the same request does the rest",
		strings.TrimSuffix(cause, "."), done, len(r.change.Steps)))
}

func (r *run) endCancelled(ctx context.Context) error {
	request := r.change.Cancellation
	return r.end(ctx, change.Cancelled, fmt.Sprintf("%s. %d of %d steps were applied and stay so, as do partitions that had already moved",
		change.ByWhom("cancelled", request.By, request.Comment), len(r.steps(change.StepApplied)), len(r.change.Steps)))
}

func (r *run) end(ctx context.Context, state change.State, detail string) error {
	actor := r.change.RequestedBy
	switch state {
	case change.Stale:
		actor = change.System
	case change.Cancelled:
		actor = r.change.Cancellation.By
	}
	if err := r.commit(ctx, func(tx *store.Tx) error { return tx.EndChange(ctx, r.change, state, actor, detail) }); err != nil {
		return err
	}
	_, _ = r.Inventory.Current(ctx) // so that the observer sees the result without waiting for a refresh
	r.log.Info("the change has ended", "state", state, "detail", detail)
	return nil
}
