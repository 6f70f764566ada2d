package connector

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// carryRestart asks for the restart, and ends the step once the tasks have run for a while or have failed again.
func carryRestart(ctx context.Context, run resource.Run, steps []change.Step) error {
	r := newRequest(run, steps, "restart")
	var failure string
	arrived, err := restartHasArrived(ctx, r)
	if err == nil && !arrived {
		failure, err = sendRestart(ctx, r)
	}
	if err == nil && failure == "" {
		failure, err = awaitTasks(ctx, r)
	}
	return r.conclude(ctx, failure, err)
}

// restartHasArrived reports whether a worker has acted on the request of an earlier attempt.
func restartHasArrived(ctx context.Context, r *request) (arrived bool, err error) {
	if !r.step.Saved.Sent {
		return false, nil
	}
	saved, err := savedRestart(r.step.Saved)
	if err != nil {
		return false, err
	}
	err = r.watch(ctx, func(status cluster.ConnectorStatus, waited time.Duration) (bool, error) {
		arrived = len(untouched(saved.Instances, status)) < len(saved.Instances)
		return arrived || waited > resource.SettleTime, requireReports(r.action, status)
	})
	return arrived, err
}

func sendRestart(ctx context.Context, r *request) (failure string, err error) {
	if failure, err := r.recheck(ctx); failure != "" || err != nil {
		return failure, err
	}
	status, err := r.status(ctx)
	if err != nil {
		return "", err
	}
	if failure, err := whyNotRestart(r.action, status); failure != "" || err != nil {
		return failure, unavailable(err)
	}
	ref, onlyFailed := r.action.Ref(), restartsOnlyFailed(r.action)
	r.step.Saved.State, err = json.Marshal(restartOf(status, onlyFailed))
	if err != nil {
		return "", err
	}
	return r.send(ctx, func(ctx context.Context, to resource.ConnectorWriter) error {
		return to.Restart(ctx, ref.Parent, ref.Name, onlyFailed)
	})
}

func awaitTasks(ctx context.Context, r *request) (failure string, err error) {
	saved, err := savedRestart(r.step.Saved)
	if err != nil {
		return "", err
	}
	watch := saved.watch()
	err = r.watch(ctx, func(status cluster.ConnectorStatus, waited time.Duration) (over bool, _ error) {
		over, failure = watch.look(status, waited)
		return over, requireReports(r.action, status)
	})
	if err != nil || failure == "" {
		return "", err
	}
	return fmt.Sprintf("Connect took the request to restart %s, but %s. The worker's log has the reason", r.action.Ref(), failure), nil
}

// requireReports fails while a restart of running tasks cannot be told from none.
func requireReports(action change.Action, status cluster.ConnectorStatus) error {
	if restartsOnlyFailed(action) || status.Reports != nil {
		return nil
	}
	return problem.ConnectUnavailable.New("the restart of %s cannot be confirmed: %s", action.Ref(), status.ReportsUnknown)
}
