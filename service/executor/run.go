package executor

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

// run is one attempt at one change.
type run struct {
	Cluster  // found by locate, as the attempt begins
	locate   func(ctx context.Context, name, id string) (Cluster, error)
	store    *store.Store
	claim    store.Claim
	start    *store.Start // as the claim has read it; nil once the attempt has committed anything
	lease    time.Duration
	stopping <-chan struct{}
	log      *slog.Logger

	change        change.Change
	hasEnded      bool
	checked       []baseline.Seen // the next batch's topics, as its recheck saw them
	checkedAt     int64           // the history's position before that recheck
	inFlightUntil time.Time       // until then a write that got no answer may still reach Kafka
	quotaWait     time.Duration   // the pause that Kafka has asked for
}

// apply takes the change to its end. An error means that it should be tried again later.
func (r *run) apply(ctx context.Context) (err error) {
	if r.start != nil {
		r.change = r.start.Change
	} else if r.change, _, err = r.store.Change(ctx, r.claim.ChangeID); err != nil {
		return err
	}
	if !table.All.Understands(r.change.Plan) {
		return problem.NewerPlan.New("its plan has a step that this release of Topicgate does not know")
	}
	if r.Cluster, err = r.locate(ctx, r.claim.Cluster, r.claim.ClusterID); err != nil {
		return err
	}
	if r.Inventory == nil {
		return r.endWithoutCluster(ctx)
	}
	if r.Inventory.Config.ReadOnly && !r.Begun() {
		return r.end(ctx, change.Stale, "the cluster has been made read-only; nothing was written")
	}
	if err := r.freeUnusedLocks(ctx); err != nil {
		return err
	}
	if open := r.steps(change.StepApplying); len(open) > 0 {
		r.log.Info("resuming after an unfinished write", "steps", len(open))
		if err := r.resume(ctx, open); err != nil {
			return err
		}
	}
	for checkedAll := false; !r.hasEnded; checkedAll = true {
		if err := r.advance(ctx, checkedAll); err != nil {
			return err
		}
	}
	return nil
}

// advance ends the change if it is finished or is asked to stop, and otherwise goes on with its next batch.
func (r *run) advance(ctx context.Context, checkedAll bool) error {
	if isFinished(r.change) {
		return r.finish(ctx, nil, resource.Result{})
	}
	if r.start == nil {
		if _, err := r.Cancelled(ctx); err != nil {
			return err
		}
	}
	switch request := r.change.Cancellation; {
	case r.Abandoned():
		return r.giveUp(ctx, change.Failed, change.ByWhom("abandoned", request.By, request.Comment))
	case request != nil && len(r.steps(change.StepFailed)) == 0:
		return r.giveUp(ctx, change.Cancelled, change.ByWhom("cancelled", request.By, request.Comment))
	}
	batch := nextBatch(r.change)
	switch reason, err := r.stopReason(ctx, batch, checkedAll); {
	case err != nil:
		return err
	case reason == "":
		return r.write(ctx, batch)
	case r.Begun():
		return r.giveUp(ctx, change.Failed, reason)
	default:
		return r.end(ctx, change.Stale, change.StaleDetail(reason))
	}
}

// stopReason says why the change cannot go on with the batch, or "" if it can.
func (r *run) stopReason(ctx context.Context, batch []change.Step, checkedAll bool) (string, error) {
	if failed, stops := stoppingFailure(r.change, batch); stops {
		return failed.Error, nil
	}
	if skipped := r.steps(change.StepSkipped); len(skipped) == len(r.change.Steps) {
		return skipped[0].Error, nil
	}
	if len(batch) == 0 {
		return "a move was stopped", nil
	}
	if reason := r.renamed(); reason != "" {
		return reason, nil
	}
	if i := slices.IndexFunc(batch, func(s change.Step) bool { return s.Tries >= resource.MaxTries }); i >= 0 {
		return fmt.Sprintf("a write did not succeed in %d tries: %s", resource.MaxTries, batch[i].Error), nil
	}
	select {
	case <-r.stopping:
		return "", errStopping
	default:
	}
	// Everything is checked before the first write, so that a change which cannot finish does not begin.
	toCheck := r.change.ActionsIn(change.StepPending)
	if checkedAll {
		toCheck = withSequels(toCheck, len(batch))
	}
	// A Rolling step is rechecked when its turn comes, and can no longer stop the others once the change has begun.
	toCheck = slices.DeleteFunc(plan.Binding(toCheck), func(action change.Action) bool { return r.Begun() && writeOf(action).Rolling })
	if r.writeOf(batch).Rolling {
		reason, _, err := r.Inventory.Live.Recheck(ctx, r.change, toCheck)
		return reason, err
	}
	return r.recheckBatch(ctx, batch, toCheck)
}

// recheckBatch rechecks these actions, and keeps what the batch's intent must hold.
func (r *run) recheckBatch(ctx context.Context, batch []change.Step, toCheck []change.Action) (string, error) {
	position, err := r.position(ctx)
	if err != nil {
		return "", err
	}
	reason, facts, err := r.Inventory.Live.Recheck(ctx, r.change, toCheck)
	r.checked = nil
	r.checkedAt = position
	for i, action := range r.Actions(batch) {
		if !action.Ref().IsTopic() || facts.Disputed[action.Topic] || batch[i].Tries > 0 {
			continue
		}
		moving := facts.Reassigning == nil || facts.Reassigning[action.Topic] // moves are listed only where an action depends on them
		if seen, ok := baseline.In(facts.View, action.Topic, moving); ok {
			r.checked = append(r.checked, seen)
		}
	}
	// A staged step has no Saved until it begins, and follows its target through Recheck.
	if reason == "" && err == nil && r.writeOf(batch).Carry == nil {
		r.follow(batch, facts)
	}
	return reason, err
}

// position is one of the history that has all of this attempt's own events behind it.
func (r *run) position(ctx context.Context) (int64, error) {
	if r.start != nil {
		return r.start.Position, nil
	}
	return r.store.Position(ctx)
}

// follow notes in the steps where their targets have moved. The note is committed with the intent,
// so whoever settles a step looks for the values that were sent, and records those.
func (r *run) follow(steps []change.Step, facts resource.Facts) {
	actions := r.Actions(steps)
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

func (r *run) steps(state change.StepState) []change.Step { return stepsIn(r.change, state) }

// writeOf returns how a batch is written. Its steps are all of one kind.
func (r *run) writeOf(batch []change.Step) resource.Write {
	return writeOf(r.change.Plan.Actions[batch[0].Index])
}
