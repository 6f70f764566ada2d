package executor

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

// This file holds what only Rolling steps need: each is locked and rechecked on its own, when its turn comes.

func (r *run) Lock(ctx context.Context, step change.Step) (taken bool, err error) {
	err = r.commit(ctx, func(tx *store.Tx) (err error) {
		taken, err = tx.TakeLock(ctx, r.claim, plan.OwnLock(r.change.Plan.Actions[step.Index]))
		return err
	})
	return taken, err
}

// RecheckEach asks about each step alone only if they do not all hold, which is rare.
func (r *run) RecheckEach(ctx context.Context, steps []change.Step) ([]string, error) {
	actions := r.Actions(steps)
	reasons := make([]string, len(steps))
	if reason, err := r.recheckBatch(ctx, steps, actions); reason == "" || err != nil {
		return reasons, err
	}
	for i := range actions {
		var err error
		if reasons[i], _, err = r.Inventory.Live.Recheck(ctx, r.change, actions[i:i+1]); err != nil {
			return nil, err
		}
	}
	return reasons, nil
}

// freeUnusedLocks gives back the locks that an attempt took for steps which it did not get to begin.
// The stored steps decide, since an intent whose answer was lost may have been committed.
func (r *run) freeUnusedLocks(ctx context.Context) error {
	if len(rollingLocks(r.change.ActionsIn(change.StepPending))) == 0 {
		return nil
	}
	return r.commit(ctx, func(tx *store.Tx) error {
		stored, _, err := tx.RefreshChange(ctx, r.change)
		if err != nil {
			return err
		}
		return tx.FreeLocks(ctx, r.claim, rollingLocks(stored.ActionsIn(change.StepPending)))
	})
}

// rollingOn returns the pending steps that may begin beside an open one, so that one slow topic does not hold up a resumed drain.
func (r *run) rollingOn(open change.Step) []change.Step {
	action, batch := r.change.Plan.Actions[open.Index], nextBatch(r.change)
	if !writeOf(action).Rolling || r.renamed() != "" || len(batch) == 0 || !goTogether(action, r.change.Plan.Actions[batch[0].Index]) {
		return nil
	}
	return batch
}

func rollingLocks(actions []change.Action) (locks []string) {
	for _, action := range actions {
		if writeOf(action).Rolling {
			locks = append(locks, plan.OwnLock(action))
		}
	}
	return locks
}
