package connectcluster

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const (
	stopTimeout = time.Minute      // for a connector's tasks to end
	showTimeout = 15 * time.Second // for the workers, or their topics, to show a write
)

const errOffsetsUnknown = resource.Failure("the workers do not give its offsets, so it is unknown whether any are gone; their log may have the reason")

// restoreOne writes back what the topics lack of the current connector. The order matters. Its offsets come
// before its config, since a new config restarts it. Its state does too, or a restart of the workers in between would start it.
func (r *restoring) restoreOne(ctx context.Context) error {
	gap, err := r.look(ctx)
	switch {
	case err != nil:
		return err
	case gap.OffsetsUnknown && (gap.Uncached || len(gap.Lost()) == 0): // with its own topic, a restart could cost it its place
		return errOffsetsUnknown
	case len(gap.Lost()) == 0:
		return nil
	case mustBeLeftAlone(gap):
		return resource.Failure("only its running tasks know where it stands, so it was left alone")
	}
	if r.progress.Writing == nil {
		r.progress.Writing = new(diffOf(gap))
	}
	var failure error // of its offsets, which does not keep its config from being saved
	if len(gap.Offsets)+len(gap.Copies) > 0 {
		failure = r.restoreOffsets(ctx, gap.Connector)
		if failure != nil && !resource.IsFailure(failure) {
			return failure
		}
	}
	if err := r.restoreConfig(ctx); err != nil {
		return err
	}
	if failure != nil {
		return failure
	}
	return r.verify(ctx)
}

func (r *restoring) restoreConfig(ctx context.Context) error {
	gap, err := r.look(ctx)
	if err != nil || !gap.Config && !gap.State {
		return err
	}
	state, err := r.targetState(ctx, gap.Connector)
	if err != nil {
		return err
	}
	if state != cluster.ConnectorRunning && r.finder.configs.states[r.progress.Current] == "" {
		if err := r.setState(ctx, state); err != nil {
			return err
		}
	}
	if !gap.Config {
		return nil
	}
	return r.ask(ctx, "store its config", func(ctx context.Context, to resource.Writers) error {
		return to.Connectors.RewriteConfig(ctx, r.cluster.Name, r.progress.Current)
	})
}

// verify reads the topics, since a worker's "yes" does not prove that they are the ones which it writes to.
func (r *restoring) verify(ctx context.Context) error {
	var gap resource.Gap
	shown, err := poll.Until(ctx, showTimeout, func() (shown bool, err error) {
		gap, err = r.look(ctx)
		return !gap.Config && !gap.State && len(gap.Offsets)+len(gap.Copies) == 0, err
	})
	switch {
	case err != nil:
		return err
	case !shown:
		return resource.Failuref("the workers took it, but %s and %s do not show it; check that those are the topics in the workers' config",
			r.cluster.ConfigTopic, r.cluster.OffsetTopic)
	case gap.OffsetsUnknown:
		return errOffsetsUnknown
	case gap.Unreadable && !gap.Forgotten():
		return resource.Failure("the workers do not give all its offsets, which a restart of theirs will lose")
	}
	return nil
}

// targetState waits for the status of a connector that is between two workers.
func (r *restoring) targetState(ctx context.Context, c cluster.Connector) (state string, err error) {
	_, err = poll.Until(ctx, showTimeout, func() (known bool, err error) {
		if state, err = r.finder.targetState(ctx, c); state != "" || err != nil {
			return true, err
		}
		c, err = r.run.Readers().Workers.HeldOne(ctx, r.cluster, c.Name)
		return false, err
	})
	if state == "" && (err == nil || problem.ConnectorNotFound.Is(err)) {
		return "", resource.Failure("its status does not tell whether it is meant to run")
	}
	return state, err
}

// stop returns once nothing of the connector can commit any more. Its state is saved first, to be put back.
func (r *restoring) stop(ctx context.Context, c cluster.Connector) error {
	if r.step.Saved.ConnectorState == "" {
		state, err := r.targetState(ctx, c)
		if err != nil {
			return err
		}
		r.step.Saved.ConnectorState = state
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
	// The state is stored, and the workers follow when they can. The wait keeps their rebalances apart.
	_, _ = r.await(ctx, showTimeout, func(c cluster.Connector) bool { return c.State == want || c.State == cluster.ConnectorFailed })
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
