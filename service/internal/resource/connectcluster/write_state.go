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
func (r *restoring) stop(ctx context.Context, gap resource.Gap) error {
	if r.step.Saved.ConnectorState == "" {
		state, err := r.targetState(ctx, gap.Connector)
		if err != nil {
			return err
		}
		if err := r.requireSafeStop(ctx, gap, state); err != nil {
			return err
		}
		r.step.Saved.ConnectorState = state
		r.progress.NeedsCopies = len(gap.Copies) > 0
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

// requireSafeStop fails if the connector would not go on from where it is.
func (r *restoring) requireSafeStop(ctx context.Context, gap resource.Gap, state string) error {
	c := gap.Connector
	if len(gap.Copies) > 0 {
		lacked, err := r.run.Readers().Records.LackedRights(ctx, c.OffsetsTopic, "Write")
		if err != nil {
			return err
		}
		if len(lacked) > 0 {
			return resource.Failuref("Topicgate's principal lacks the ACL Write on the topic %s", c.OffsetsTopic)
		}
	}
	switch {
	case state == cluster.ConnectorStopped && c.State == state:
		return nil
	case r.finder.configsHaveGrown():
		return errConfigsGrown
	case c.OffsetsTopic == "" || gap.Uncached:
		return nil
	}
	older, err := r.finder.holdsOlderOffsets(ctx, c)
	if older {
		return errOlderOffsets
	}
	return err
}

// wouldBeginAnew reports whether the current source is stopped, and its own topic still lacks the offsets that it was stopped for.
func (r *restoring) wouldBeginAnew(ctx context.Context) (bool, error) {
	if !r.progress.NeedsCopies {
		return false, nil
	}
	gap, err := r.look(ctx)
	if resource.IsFailure(err) {
		return false, nil // it is gone
	}
	if err != nil || len(gap.Copies) == 0 && !gap.OffsetsUnknown {
		return false, err
	}
	state, err := r.finder.targetState(ctx, gap.Connector)
	return state == cluster.ConnectorStopped, err
}

// putBack gives the current connector the state that it had, if it was stopped. Nothing goes on before that is done.
func (r *restoring) putBack(ctx context.Context) error {
	want := r.step.Saved.ConnectorState
	if want == "" {
		return nil
	}
	switch anew, err := r.wouldBeginAnew(ctx); {
	case err != nil:
		return err
	case anew && want != cluster.ConnectorStopped:
		r.progress.Failures = append(r.progress.Failures, problem.Quote(r.progress.Current)+" is left stopped")
		r.progress.LeftStopped = append(r.progress.LeftStopped, leftStopped(r.progress.Current, want))
	default:
		if err := r.returnTo(ctx, want); err != nil {
			return err
		}
	}
	r.step.Saved.ConnectorState = ""
	r.progress.NeedsCopies = false
	r.progress.saveIn(&r.step)
	return r.run.Intend(ctx, r.step)
}

func (r *restoring) returnTo(ctx context.Context, want string) error {
	name := r.progress.Current
	if err := r.setState(ctx, want); resource.IsFailure(err) {
		// Whatever refuses this may have refused the stop too, and then there is nothing to put back.
		held, readErr := r.run.Readers().Workers.HeldOne(ctx, r.cluster, name)
		if !problem.ConnectorNotFound.Is(readErr) && (readErr != nil || stateOf(held) != want) {
			return problem.ConnectUnavailable.New("%s cannot be put back in the state %s: %s; mend that, or set the state through Connect", problem.Quote(name), want, err)
		}
	} else if err != nil {
		return err
	}
	// The state is stored, and the workers follow when they can. The wait keeps their rebalances apart.
	_, _ = r.await(ctx, showTimeout, func(c cluster.Connector) bool { return c.State == want || c.State == cluster.ConnectorFailed })
	return nil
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
