package connectcluster

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// stop returns once nothing of the connector can commit any more. Its state is saved first, to be put back.
func (r *restoring) stop(ctx context.Context, c cluster.Connector) error {
	if r.step.Saved.ConnectorState == "" {
		state, err := r.targetState(ctx, c)
		if err != nil {
			return err
		}
		if state != cluster.ConnectorStopped || c.State != state {
			if err := r.requireSafeStops(ctx); err != nil {
				return err
			}
		}
		r.step.Saved.ConnectorState = state
		r.progress.HadTasks = len(c.Tasks) > 0
	}
	if err := r.setState(ctx, cluster.ConnectorStopped); err != nil {
		return err
	}
	stopped, err := r.await(ctx, stopTimeout, func(c cluster.Connector) bool { return c.State == cluster.ConnectorStopped && len(c.Tasks) == 0 })
	if !stopped && (err == nil || problem.ConnectorNotFound.Is(err)) {
		return resource.Failuref("it did not stop within %s", stopTimeout)
	}
	return err
}

// requireSafeStops fails if a stop could set any source back, or would not be acted on.
func (r *restoring) requireSafeStops(ctx context.Context) error {
	if r.finder.configsHaveGrown() {
		return errConfigsGrown
	}
	if r.fragile == nil {
		held, err := r.run.Readers().Workers.Held(ctx, r.cluster)
		if err != nil {
			return err
		}
		names, err := r.finder.findFragile(ctx, held, false)
		if err != nil {
			return err
		}
		r.fragile = &names
	}
	if names := *r.fragile; len(names) > 0 {
		return resource.Failuref("it needs a stop, and the rebalance after that could cost %s its place", problem.Quote(names[0]))
	}
	return nil
}

// putBack gives the current connector the state that it had, if it was stopped. Nothing goes on before that is done.
func (r *restoring) putBack(ctx context.Context) error {
	want, name := r.step.Saved.ConnectorState, r.progress.Current
	if want == "" {
		return nil
	}
	if err := r.setState(ctx, want); resource.IsFailure(err) {
		// Whatever refuses this may have refused the stop too, and then there is nothing to put back.
		held, readErr := r.run.Readers().Workers.HeldOne(ctx, r.cluster, name)
		if !problem.ConnectorNotFound.Is(readErr) && (readErr != nil || stateOf(held) != want) {
			return problem.ConnectUnavailable.New("%s cannot be put back in the state %s: %s; mend that, or set the state through Connect", problem.Quote(name), want, err)
		}
	} else if err != nil {
		return err
	}
	// The state is stored, and the workers follow when they can. The wait also keeps their rebalances apart.
	needsTasks, patience := want == cluster.ConnectorRunning && r.progress.HadTasks, showTimeout
	if needsTasks {
		patience = stopTimeout
	}
	hasTasks := false
	_, err := r.await(ctx, patience, func(c cluster.Connector) bool {
		hasTasks = len(c.Tasks) > 0
		return c.State == cluster.ConnectorFailed || c.State == want && (hasTasks || !needsTasks)
	})
	if err == nil && needsTasks && !hasTasks {
		r.progress.Failures = append(r.progress.Failures, problem.Quote(name)+" was resumed, but its tasks have not come back; the workers' log has the reason")
	}
	r.step.Saved.ConnectorState = ""
	r.progress.saveIn(&r.step)
	return r.run.Intend(ctx, r.step)
}

func (r *restoring) setState(ctx context.Context, state string) error {
	return r.ask(ctx, "set its state to "+state, func(ctx context.Context, to resource.Writers) error {
		return to.Connectors.SetState(ctx, r.cluster.Name, r.progress.Current, state)
	})
}

func (r *restoring) await(ctx context.Context, patience time.Duration, is func(cluster.Connector) bool) (bool, error) {
	return poll.Until(ctx, patience, func() (bool, error) {
		c, err := r.run.Readers().Workers.HeldOne(ctx, r.cluster, r.progress.Current)
		return err == nil && is(c), err
	})
}
