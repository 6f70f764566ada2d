package executor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

const (
	batchSize     = 500
	createsAtOnce = 1000
)

// run is one attempt at one change.
type run struct {
	Cluster  // found by locate, as the attempt begins
	locate   func(ctx context.Context, name, id string) (Cluster, error)
	store    *store.Store
	claim    store.Claim
	lease    time.Duration
	stopping <-chan struct{}
	log      *slog.Logger

	change        change.Change
	checked       []baseline.Seen // the next batch's topics, as its recheck saw them
	checkedAt     int64           // the history's position before that recheck
	inFlightUntil time.Time       // until then a write that got no answer may still reach Kafka
	quotaWait     time.Duration   // the pause that Kafka has asked for
}

// apply takes the change to its end. An error means that it should be tried again later.
func (r *run) apply(ctx context.Context) (err error) {
	if r.change, _, err = r.store.Change(ctx, r.claim.ChangeID); err != nil {
		return err
	}
	if r.Cluster, err = r.locate(ctx, r.claim.Cluster, r.claim.ClusterID); err != nil {
		return err
	}
	if r.Inventory == nil {
		return r.endWithoutCluster(ctx)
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
		if len(r.steps(change.StepApplied)) == len(r.change.Steps) {
			return r.end(ctx, change.Applied, "")
		}
		if r.change.Cancellation, err = r.store.Cancellation(ctx, r.change.ID); err != nil {
			return err
		}
		var ended bool
		switch request := r.change.Cancellation; {
		case r.abandoned():
			ended, err = r.giveUp(ctx, change.Failed, change.ByWhom("abandoned", request.By, request.Comment))
		case request != nil && len(r.steps(change.StepFailed)) == 0:
			ended, err = r.giveUp(ctx, change.Cancelled, change.ByWhom("cancelled", request.By, request.Comment))
		default:
			ended, err = r.advance(ctx, checkedAll)
		}
		if ended || err != nil {
			return err
		}
	}
}

// advance writes the next batch, or ends the change if something stands in its way.
func (r *run) advance(ctx context.Context, checkedAll bool) (ended bool, err error) {
	batch := r.nextBatch()
	switch obstacle, err := r.obstacle(ctx, batch, checkedAll); {
	case err != nil:
		return false, err
	case obstacle == "":
		return false, r.write(ctx, batch)
	case r.begun():
		return r.giveUp(ctx, change.Failed, obstacle)
	default:
		return true, r.end(ctx, change.Stale, change.StaleDetail(obstacle))
	}
}

// obstacle says why the change cannot go on with the batch, or "" if it can.
func (r *run) obstacle(ctx context.Context, batch []change.Step, checkedAll bool) (string, error) {
	if failed := r.steps(change.StepFailed); len(failed) > 0 {
		return failed[0].Error, nil
	}
	if len(batch) == 0 {
		return "a move was stopped", nil
	}
	if reason := r.renamed(); reason != "" {
		return reason, nil
	}
	if i := slices.IndexFunc(batch, func(s change.Step) bool { return s.Tries >= maxTries }); i >= 0 {
		return fmt.Sprintf("a write did not succeed in %d tries: %s", maxTries, batch[i].Error), nil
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
	position, err := r.store.Position(ctx)
	if err != nil {
		return "", err
	}
	reason, facts, err := r.Inventory.Recheck(ctx, r.change, toCheck)
	r.checked, r.checkedAt = nil, position
	for i, action := range r.actions(batch) {
		// Moves are listed only where the action depends on them.
		moving := facts.Reassigning == nil || facts.Reassigning[action.Topic]
		if seen, ok := baseline.In(facts.View, action.Topic, moving); ok && action.OnTopic() && !facts.Disputed[action.Topic] && batch[i].Tries == 0 {
			r.checked = append(r.checked, seen)
		}
	}
	if reason == "" && err == nil && r.action(batch[0]).Kind == change.CommitOffsets {
		r.followStarts(batch, facts)
	}
	return reason, err
}

// withSequels returns the first n actions and the later ones on their topics. The guards judge
// a topic as the change leaves it, not halfway.
func withSequels(pending []change.Action, n int) []change.Action {
	topics := plan.TopicsWritten(pending[:n])
	return append(pending[:n:n], slices.DeleteFunc(slices.Clone(pending[n:]), func(a change.Action) bool {
		_, shared := slices.BinarySearch(topics, a.Topic)
		return !shared || !a.OnTopic()
	})...)
}

// begun reports whether any write may have been sent.
func (r *run) begun() bool { return r.change.State == change.Applying }

func (r *run) steps(state change.StepState) []change.Step {
	return slices.DeleteFunc(slices.Clone(r.change.Steps), func(s change.Step) bool { return s.State != state })
}

func (r *run) actions(steps []change.Step) []change.Action {
	actions := make([]change.Action, len(steps))
	for i, step := range steps {
		actions[i] = r.action(step)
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
	for i := range steps {
		steps[i].Error = storable(steps[i].Error)
	}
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
