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

const (
	errOffsetsUnknown = resource.Failure("the workers do not give its offsets, so it is unknown whether any are gone; their log may have the reason")
	errConfigsGrown   = resource.Failure("it cannot be stopped, since the config topic has grown; save its offsets, and import them once the workers are down")
	errUnchecked      = resource.Failure("only a stop stores its tasks' configs again, and its offsets cannot be checked; check them, and then stop and resume it")
)

// restoreOne writes back what the topics lack of the current connector. The order matters. Its offsets come before its
// config, which without them would have it begin anew. Its state does too, or a restart of the workers in between would
// start it. Its tasks come last, since workers ignore those that they read before the config.
func (r *restoring) restoreOne(ctx context.Context) error {
	gap, err := r.look(ctx)
	if early, copied := r.progress.Copied[r.progress.Current]; copied {
		r.progress.Writing = &early
	}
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
	failure := r.restoreOffsets(ctx, gap) // it does not keep the config from being saved
	if failure != nil && !resource.IsFailure(failure) {
		return failure
	}
	if err := r.restoreConfig(ctx); err != nil {
		return err
	}
	if failure != nil {
		return failure
	}
	if err := r.restoreTasks(ctx); err != nil {
		return err
	}
	return r.verify(ctx)
}

// restoreTasks stops the connector, since workers store its tasks' configs only when those change. It gets them anew as it is put back.
func (r *restoring) restoreTasks(ctx context.Context) error {
	gap, err := r.look(ctx)
	switch {
	case err != nil || !gap.Tasks:
		return err
	case gap.OffsetsUnknown:
		return errOffsetsUnknown
	case gap.Unchecked && !gap.Uncached: // an exactly-once source is fragile, and the stop says so
		return errUnchecked
	}
	return r.stop(ctx, gap.Connector)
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
		return !gap.LacksConfigs() && len(gap.Offsets)+len(gap.Copies) == 0, err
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
