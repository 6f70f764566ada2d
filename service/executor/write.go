package executor

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/baseline"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

const (
	maxTries          = 5
	settleTime        = 3 * time.Second  // for a write that got no answer to show, if it landed
	visibilityTimeout = 30 * time.Second // for one that Kafka accepted
)

var errOutdated = errors.New("the check before the write is out of date")

// write carries a batch out: the intent, the call, and what became of it.
func (r *run) write(ctx context.Context, batch []change.Step) error {
	actions := r.actions(batch)
	h := handlerOf(actions[0].Kind)
	if h.carry != nil {
		return h.carry(r, ctx, batch)
	}
	for i := range batch {
		batch[i].Tries++
		batch[i].Error = "" // it was about an earlier try
	}
	deadline, err := r.intend(ctx, batch...)
	if err != nil {
		return err
	}
	answers := make([]error, len(batch))
	if h.send != nil {
		call, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		answers = h.send(call, r.Writer, actions)
		r.noteUnanswered(deadline, answers...)
	}
	return r.resolve(ctx, batch, answers)
}

// intend commits that the steps are about to be written, and returns by when the call must be over.
// Nobody outside can check our attempt number, so that is well before the lease is.
func (r *run) intend(ctx context.Context, steps ...change.Step) (deadline time.Time, err error) {
	for i := range steps {
		steps[i].State = change.StepApplying
	}
	deadline = time.Now().Add(callTime(r.lease))
	err = r.save(ctx, steps, func(tx *store.Tx) error {
		if err := tx.MarkApplying(ctx, r.claim); err != nil || len(r.checked) == 0 {
			return err
		}
		return r.recordOutsideEdits(ctx, tx)
	})
	if err != nil {
		return deadline, err
	}
	r.change.State, r.checked = change.Applying, nil
	return deadline, nil
}

// callTime is how much of a lease a write may take.
func callTime(lease time.Duration) time.Duration { return lease * 2 / 3 }

// recordOutsideEdits records what others did to the checked topics, which our own write would hide.
// If the observer has seen something newer than the check, the check is void.
func (r *run) recordOutsideEdits(ctx context.Context, tx *store.Tx) error {
	if _, err := tx.LockBaselines(ctx, r.change.Cluster); err != nil {
		return err
	}
	edited, err := tx.TopicsChanged(ctx, r.change.Cluster, r.checkedAt, math.MaxInt64)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(r.checked, func(seen baseline.Seen) bool { return slices.Contains(edited, seen.Name) }) {
		return errOutdated
	}
	return baseline.Reconcile(ctx, tx, r.change.Cluster, r.change.Plan.ClusterID, r.checked)
}

func (r *run) noteUnanswered(deadline time.Time, answers ...error) {
	if slices.ContainsFunc(answers, ambiguous) {
		r.inFlightUntil = deadline
	}
}

// ambiguous reports whether an error leaves it open that the write happened.
func ambiguous(err error) bool {
	return err != nil && cluster.AsRefusal(err) == nil && !errors.Is(err, cluster.ErrNotSent)
}

// resume settles the steps that a predecessor left with an intent.
func (r *run) resume(ctx context.Context, steps []change.Step) error {
	if h := handlerOf(r.actions(steps)[0].Kind); h.carry != nil {
		return h.carry(r, ctx, steps)
	}
	return r.resolve(ctx, steps, keptAnswers(steps))
}

// call saves the steps, which also proves the lease, and then makes one write within it.
func call[K comparable](ctx context.Context, r *run, steps []change.Step, write func(context.Context) map[K]error) (map[K]error, error) {
	deadline, err := r.intend(ctx, steps...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	answers := write(ctx)
	r.noteUnanswered(deadline, slices.Collect(maps.Values(answers))...)
	return answers, nil
}

// sameCluster refuses to judge a write by another cluster's state.
func (r *run) sameCluster(facts plan.Facts) error {
	if facts.View.ClusterID == r.change.Plan.ClusterID {
		return nil
	}
	return problem.WrongCluster.New("the change was begun on the Kafka cluster %s, but the brokers now belong to %s; point the config back at it",
		r.change.Plan.ClusterID, facts.View.ClusterID)
}
