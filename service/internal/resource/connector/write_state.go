package connector

import (
	"context"
	"fmt"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// stop returns once nothing of the connector can commit any more.
func (r *resetting) stop(ctx context.Context) (failure string, err error) {
	answer, err := r.setState(ctx, cluster.ConnectorStopped)
	if err != nil {
		return "", err
	}
	if answer != nil {
		return r.failureOrWait(answer)
	}
	var group string
	stopped, err := r.await(ctx, stopTimeout, func(c cluster.Connector) bool {
		group = c.Group
		return c.State == cluster.ConnectorStopped && len(c.Tasks) == 0
	})
	switch {
	case err != nil:
		return r.failureOrWait(err)
	case !stopped:
		return fmt.Sprintf("%s did not stop within %s, so its offsets were left alone", r.reset.Name, stopTimeout), nil
	case group == "":
		return "", nil
	}
	left, err := poll.Until(ctx, leaveTimeout, func() (bool, error) {
		facts, err := r.run.Facts(ctx, resource.Needs{Groups: []string{group}})
		members, exists := facts.Groups[group]
		return !exists || members.Unknown == "" && !members.Live(), err
	})
	if err != nil || left {
		return "", err
	}
	return fmt.Sprintf("the group %s still has members although %s has stopped, so its offsets were left alone", problem.Quote(group), r.reset.Name), nil
}

// restore puts the connector back in the state that it had.
func (r *resetting) restore(ctx context.Context) error {
	want := r.step.Saved.ConnectorState
	answer, err := r.setState(ctx, want)
	switch {
	case err != nil:
		return err
	case answer == nil || problem.ConnectorNotFound.Is(answer):
	case cluster.AsRefusal(answer) == nil:
		return unavailable(answer)
	default:
		// Whatever refuses this may have refused the stop too, and then there is nothing to put back.
		if state, err := r.workers.TargetState(ctx, r.reset.Cluster, r.reset.Name); err != nil || state != want {
			return problem.ConnectUnavailable.New("%s cannot be put back in the state %s: %s; mend that, or set the state through Connect", r.reset.Name, want, answer)
		}
	}
	// The state is stored, and the workers follow when they can. This wait is only so that a read straight afterwards shows it.
	_, _ = r.await(ctx, 3*resource.SettleTime, func(c cluster.Connector) bool { return c.State == want || c.State == "FAILED" })
	return nil
}

func (r *resetting) setState(ctx context.Context, state string) (answer, err error) {
	return r.write(ctx, func(ctx context.Context, to resource.ConnectorWriter) error {
		return to.SetState(ctx, r.reset.Cluster, r.reset.Name, state)
	})
}

func (r *resetting) await(ctx context.Context, patience time.Duration, is func(cluster.Connector) bool) (bool, error) {
	return poll.Until(ctx, patience, func() (bool, error) {
		connector, err := r.workers.LiveConnector(ctx, r.reset.Cluster, r.reset.Name)
		return err == nil && is(connector), err
	})
}
