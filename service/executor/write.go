package executor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/store"
)

var errOutdated = errors.New("the check before the write is out of date")

// write carries a batch out: the intent, the call, and what became of it.
func (r *run) write(ctx context.Context, batch []change.Step) error {
	how := r.writeOf(batch)
	if how.Carry != nil {
		return r.carry(ctx, batch)
	}
	for i := range batch {
		batch[i].Tries++
		batch[i].Error = "" // it was about an earlier try
	}
	answers := make([]error, len(batch))
	err := r.Write(ctx, batch, func(ctx context.Context, to resource.Writers) []error {
		if how.Send != nil {
			answers = how.Send(ctx, to, r.Actions(batch))
		}
		return answers
	})
	if err != nil {
		return err
	}
	return r.resolve(ctx, batch, answers)
}

// resume settles the steps that a predecessor left with an intent.
func (r *run) resume(ctx context.Context, steps []change.Step) error {
	if r.writeOf(steps).Carry != nil {
		return r.carry(ctx, slices.Concat(steps, r.rollingOn(steps[0])))
	}
	return r.resolve(ctx, steps, keptAnswers(steps))
}

// carry hands the steps to their own stages. If those leave one open, no later step may begin.
func (r *run) carry(ctx context.Context, steps []change.Step) error {
	if err := r.writeOf(steps).Carry(ctx, r, steps); err != nil {
		_ = r.freeUnusedLocks(ctx) // or the next attempt does
		return err
	}
	cancelled := r.writeOf(steps).Rolling && r.change.Cancellation != nil // its remaining steps never begin
	for _, step := range steps {
		if state := r.change.Steps[step.Index].State; state == change.StepApplying || state == change.StepPending && !cancelled {
			return fmt.Errorf("step %d has returned without an outcome", step.Index)
		}
	}
	return nil
}

// Write is a step's only way to the writers. Its deadline is set before the intent renews the lease, so it lies inside that lease.
func (r *run) Write(ctx context.Context, steps []change.Step, send func(context.Context, resource.Writers) []error) error {
	deadline := time.Now().Add(callTime(r.lease))
	if err := r.Intend(ctx, steps...); err != nil {
		return err
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if slices.ContainsFunc(send(ctx, r.writers()), resource.IsUnanswered) {
		r.inFlightUntil = deadline
	}
	return nil
}

// Intend commits that the steps are about to be written.
func (r *run) Intend(ctx context.Context, steps ...change.Step) error {
	for i := range steps {
		steps[i].State = change.StepApplying
	}
	err := r.save(ctx, steps, func(tx *store.Tx) error {
		if err := tx.MarkApplying(ctx, r.claim); err != nil || len(r.checked) == 0 {
			return err
		}
		return r.recordOutsideEdits(ctx, tx)
	})
	if err != nil {
		return err
	}
	r.change.State = change.Applying
	r.checked = nil
	return nil
}

// callTime is how much of a lease a write may take.
func callTime(lease time.Duration) time.Duration { return lease * 2 / 3 }

// recordOutsideEdits records what others did to the checked topics, which our own write would hide.
// If the observer has seen something newer than the check, the check is void.
func (r *run) recordOutsideEdits(ctx context.Context, tx *store.Tx) error {
	// This locks the baselines, so the observer can add nothing after the question below.
	if err := baseline.Reconcile(ctx, tx, r.change.Cluster, r.change.Plan.ClusterID, r.checked); err != nil {
		return err
	}
	edited, err := tx.TopicsChanged(ctx, r.change.Cluster, r.checkedAt, math.MaxInt64)
	if err == nil && slices.ContainsFunc(r.checked, func(seen baseline.Seen) bool { return slices.Contains(edited, seen.Name) }) {
		return errOutdated
	}
	return err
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
