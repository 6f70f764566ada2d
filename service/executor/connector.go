package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

const (
	stopTimeout    = time.Minute      // for a connector's tasks to end
	leaveTimeout   = 60 * time.Second // for a sink's consumers to leave their group; one that died takes its session timeout
	catchUpTimeout = 15 * time.Second // for the workers' leader to see that it has stopped
	workerPatience = 90 * time.Second // for which a worker stays at a request whose caller has gone
)

// Connect changes connectors. Errors are as those of Writer.
type Connect interface {
	TargetState(ctx context.Context, connectCluster, name string) (string, error)
	SetState(ctx context.Context, connectCluster, name, state string) error
	AlterOffsets(ctx context.Context, connectCluster, name string, offsets []cluster.ConnectorOffset) error
	ResetOffsets(ctx context.Context, connectCluster, name string) error
}

// resetConnector stops a connector, resets its offsets and puts it back in the state that it had.
// Each stage is saved before the next, so a successor goes on where this left off: the reset is sent at
// most once, and the step cannot end before the connector is restored.
func (r *run) resetConnector(ctx context.Context, steps []change.Step) error {
	step := steps[0]
	reset := *r.action(step).Connector
	switch {
	case step.Saved == nil:
		state, err := r.Connect.TargetState(ctx, reset.Cluster, reset.Name)
		if err != nil {
			return connectAway(err)
		}
		step.Saved, step.Tries = &change.Saved{ConnectorState: state}, 1
		if _, err := r.intend(ctx, step); err != nil {
			return err
		}
	case isUnsent(step) && r.abandoned():
		fail(&step, "the change was abandoned before the reset was sent")
	case isUnsent(step): // its last check may be hours old
		reason, _, err := r.Inventory.Recheck(ctx, r.change, r.actions(steps))
		if err != nil {
			return err
		} else if reason != "" {
			fail(&step, reason)
		}
	}
	if step.Saved.Outcome == "" {
		failure, err := r.stopAndReset(ctx, &step, reset)
		if err != nil {
			return err
		}
		if step.Saved.Outcome = change.StepApplied; failure != "" {
			fail(&step, failure)
		}
	}
	if err := r.restoreConnector(ctx, step, reset); err != nil {
		return err
	}
	// Only so that a read straight afterwards shows it: the state is stored, and workers follow when they can.
	_, _ = r.awaitConnector(ctx, reset, settleTime*3, func(c cluster.Connector) bool {
		return c.State == step.Saved.ConnectorState || c.State == "FAILED"
	})
	step.State = step.Saved.Outcome
	return r.conclude(ctx, []change.Step{step}, plan.Facts{})
}

// restoreConnector puts the connector back in its state. An error means that it should be tried again later.
func (r *run) restoreConnector(ctx context.Context, step change.Step, reset change.ConnectorReset) error {
	want := step.Saved.ConnectorState
	err := r.setState(ctx, step, reset, want)
	if err == nil || problem.ConnectorNotFound.Is(err) {
		return nil
	} else if cluster.AsRefusal(err) == nil {
		return connectAway(err)
	}
	// Whatever refuses this may have refused the stop too, and then there is nothing to put back.
	if state, readErr := r.Connect.TargetState(ctx, reset.Cluster, reset.Name); readErr == nil && state == want {
		return nil
	}
	return problem.ConnectUnavailable.New("%s cannot be put back in the state %s: %s; mend that, or set the state through Connect", reset.Name, want, err)
}

// setState saves the step, which also proves the lease, and then sets the connector's state.
func (r *run) setState(ctx context.Context, step change.Step, reset change.ConnectorReset, state string) error {
	deadline, err := r.intend(ctx, step)
	if err != nil {
		return err
	}
	call, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err = r.Connect.SetState(call, reset.Cluster, reset.Name, state)
	r.noteUnanswered(deadline, err)
	return err
}

func (r *run) awaitConnector(ctx context.Context, reset change.ConnectorReset, patience time.Duration, is func(cluster.Connector) bool) (bool, error) {
	return inventory.Poll(ctx, patience, func() (bool, error) {
		connector, err := r.Inventory.Connect.LiveConnector(ctx, reset.Cluster, reset.Name)
		return err == nil && is(connector), err
	})
}

// stopAndReset returns why the reset failed, or "". An error means that it should be tried again later.
func (r *run) stopAndReset(ctx context.Context, step *change.Step, reset change.ConnectorReset) (failure string, err error) {
	answer := errUnanswered
	if !step.Saved.Sent {
		if failure, err = r.stopConnector(ctx, *step, reset); failure != "" || err != nil {
			return failure, err
		}
		if reset.Type == cluster.SinkConnector {
			if failure, err = r.recheckSink(ctx, *step); failure != "" || err != nil {
				return failure, err
			}
			reset = *r.action(*step).Connector
		}
		if step.Saved.Offsets, err = r.Inventory.Connect.LiveOffsets(ctx, reset.Cluster, reset.Name); err != nil {
			return refusalOr(reset, err)
		}
		step.Saved.Sent = true
		// A leader that has yet to see the tasks go refuses the reset, so another try is not a second write.
		if _, err := inventory.Poll(ctx, catchUpTimeout, func() (bool, error) {
			deadline, err := r.intend(ctx, *step)
			if err != nil {
				return false, err
			}
			answer = r.sendReset(ctx, deadline, reset)
			refusal := cluster.AsRefusal(answer)
			return refusal == nil || refusal.Code != connect.CodeNotStopped && refusal.Code != connect.CodeGroupNotEmpty, nil
		}); err != nil {
			return "", err
		}
	}
	patience := settleTime
	switch {
	case answer == nil:
		return "", nil
	case cluster.AsRefusal(answer) != nil:
		return fmt.Sprintf("Connect did not reset %s: %s", reset.Name, answer), nil //nolint:nilerr // the refusal is the step's failure
	case errors.Is(answer, cluster.ErrNotSent):
		step.Saved.Sent = false
		_, err := r.intend(ctx, *step)
		return "", cmp.Or(err, connectAway(answer))
	case connect.MayGoOn(answer): // the connector stays stopped for as long as the reset can land
		patience = min(workerPatience, 3*r.lease)
	}
	step.Saved.Unconfirmed = true
	shown, err := inventory.Poll(ctx, patience, func() (bool, error) {
		offsets, err := r.Inventory.Connect.LiveOffsets(ctx, reset.Cluster, reset.Name)
		return err == nil && plan.ResetShown(reset, offsets), err
	})
	if problem.ConnectorNotFound.Is(err) {
		return refusalOr(reset, err)
	} else if err != nil || shown {
		return "", connectAway(err) // no refusal of a read says what became of the reset
	}
	return fmt.Sprintf("the offsets of %s do not show the reset (%s); it is not sent twice, so check them and ask again", reset.Name, answer), nil
}

func (r *run) sendReset(ctx context.Context, deadline time.Time, reset change.ConnectorReset) (answer error) {
	call, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if len(reset.Offsets) == 0 {
		answer = r.Connect.ResetOffsets(call, reset.Cluster, reset.Name)
	} else {
		answer = r.Connect.AlterOffsets(call, reset.Cluster, reset.Name, reset.Offsets)
	}
	r.noteUnanswered(deadline, answer)
	return answer
}

// stopConnector returns once nothing of the connector can commit any more.
func (r *run) stopConnector(ctx context.Context, step change.Step, reset change.ConnectorReset) (failure string, err error) {
	if err := r.setState(ctx, step, reset, cluster.ConnectorStopped); err != nil {
		return refusalOr(reset, err)
	}
	var group string
	stopped, err := r.awaitConnector(ctx, reset, stopTimeout, func(c cluster.Connector) bool {
		group = c.Group
		return c.State == cluster.ConnectorStopped && len(c.Tasks) == 0
	})
	switch {
	case err != nil:
		return refusalOr(reset, err)
	case !stopped:
		return fmt.Sprintf("%s did not stop within %s, so its offsets were left alone", reset.Name, stopTimeout), nil
	case group == "":
		return "", nil
	}
	left, err := inventory.Poll(ctx, leaveTimeout, func() (bool, error) {
		facts, err := r.Inventory.Facts(ctx, plan.Needs{Groups: []string{group}})
		members, exists := facts.Groups[group]
		return !exists || members.Unknown == "" && !members.Live(), err
	})
	if err == nil && !left {
		failure = fmt.Sprintf("the group %s still has members although %s has stopped, so its offsets were left alone", problem.Quote(group), reset.Name)
	}
	return failure, err
}

// refusalOr turns a definite "no" into the step's failure. Any other error is a reason to wait.
func refusalOr(reset change.ConnectorReset, err error) (failure string, _ error) {
	if p := problem.As(err); cluster.AsRefusal(err) != nil || p != nil && p.Status < problem.Internal.Status {
		return fmt.Sprintf("Connect did not reset %s: %s", reset.Name, err), nil //nolint:nilerr // the refusal is the step's failure
	}
	return "", connectAway(err)
}

func connectAway(err error) error {
	if err == nil || problem.As(err) != nil || errors.Is(err, context.Canceled) || errors.Is(err, store.ErrLeaseLost) {
		return err
	}
	return problem.ConnectUnavailable.New("Kafka Connect is not answering: %s", err)
}
