package executor

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

// This file, with Intend and Write, is what a staged step sees of a run. The interface documents each method.
var _ resource.Run = (*run)(nil)

func (r *run) Lease() time.Duration { return r.lease }

func (r *run) Log() *slog.Logger { return r.log }

func (r *run) Readers() resource.Readers { return r.Inventory.Live.Readers }

func (r *run) Begun() bool { return r.change.State == change.Applying }

func (r *run) Abandoned() bool { return r.change.Cancellation != nil && r.change.Cancellation.Abandon }

func (r *run) Cancelled(ctx context.Context) (bool, error) {
	request, err := r.store.Cancellation(ctx, r.change.ID)
	if err != nil {
		return false, err
	}
	r.change.Cancellation = request
	return request != nil, nil
}

func (r *run) Actions(steps []change.Step) []change.Action {
	actions := make([]change.Action, len(steps))
	for i, step := range steps {
		actions[i] = r.change.Plan.Actions[step.Index]
		if step.Saved != nil {
			actions[i] = plan.WithOffsets(actions[i], step.Saved.Target)
		}
	}
	return actions
}

func (r *run) Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-r.stopping:
		return errStopping
	case <-time.After(length):
		return nil
	}
}

func (r *run) Facts(ctx context.Context, needs resource.Needs) (resource.Facts, error) {
	return r.Inventory.Live.Read(ctx, needs)
}

func (r *run) SameCluster(facts resource.Facts) error {
	if facts.View.ClusterID == r.change.Plan.ClusterID {
		return nil
	}
	return problem.WrongCluster.New("the change was begun on the Kafka cluster %s, but the brokers now belong to %s; point the config back at it",
		r.change.Plan.ClusterID, facts.View.ClusterID)
}

func (r *run) Recheck(ctx context.Context, steps []change.Step) (string, error) {
	toCheck := withSequels(slices.Concat(r.Actions(steps), r.change.ActionsIn(change.StepPending)), len(steps))
	reason, facts, err := r.Inventory.Live.Recheck(ctx, r.change, toCheck)
	if reason == "" && err == nil {
		r.follow(steps, facts)
	}
	return reason, err
}
