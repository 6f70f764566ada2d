package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const (
	stopTimeout    = time.Minute      // for a connector's tasks to end
	leaveTimeout   = 60 * time.Second // for a sink's consumers to leave their group; one that died takes its session timeout
	catchUpTimeout = 15 * time.Second // for the workers' leader to see that it has stopped
	workerPatience = 90 * time.Second // for which a worker stays at a request whose caller has gone
)

// resetting is one attempt at a connector's reset. In its methods, a failure is why the step fails, and
// an error means that it should be tried again later.
type resetting struct {
	run     resource.Run
	workers resource.ConnectorReader
	step    change.Step
	reset   change.ConnectorReset
}

// carryReset stops a connector, resets its offsets and puts it back in the state that it had.
// Each stage is saved before the next, so a successor goes on where this left off: the reset is sent at
// most once, and the step cannot end before the connector is restored.
func carryReset(ctx context.Context, run resource.Run, steps []change.Step) error {
	r := &resetting{
		run:     run,
		workers: run.Readers().Connectors,
		step:    steps[0],
		reset:   *run.Actions(steps)[0].Connector,
	}
	if err := r.begin(ctx); err != nil {
		return err
	}
	if resource.IsUndecided(r.step) {
		failure, err := r.stopAndReset(ctx)
		if err != nil {
			return err
		}
		r.step.Saved.Outcome = change.StepApplied
		if failure != "" {
			resource.Fail(&r.step, failure)
		}
	}
	if err := r.restore(ctx); err != nil {
		return err
	}
	r.step.State = r.step.Saved.Outcome
	return run.Conclude(ctx, []change.Step{r.step}, resource.Result{})
}

// begin saves the state to put the connector back in. When it resumes a reset that was not sent, it decides whether that may still be.
func (r *resetting) begin(ctx context.Context) error {
	switch {
	case r.step.Saved == nil:
		state, err := r.workers.TargetState(ctx, r.reset.Cluster, r.reset.Name)
		if err != nil {
			return unavailable(err)
		}
		r.step.Saved = &change.Saved{ConnectorState: state}
		r.step.Tries = 1
		return r.run.Intend(ctx, r.step)
	case !resource.IsUnsent(r.step):
	case r.run.Abandoned():
		resource.Fail(&r.step, "the change was abandoned before the reset was sent")
	default: // its last check may be hours old
		reason, err := r.recheck(ctx)
		if err != nil {
			return err
		}
		if reason != "" {
			resource.Fail(&r.step, reason)
		}
	}
	return nil
}

// recheck says why the reset may no longer be sent, or "". It takes up any target that retention has moved.
func (r *resetting) recheck(ctx context.Context) (string, error) {
	steps := []change.Step{r.step}
	reason, err := r.run.Recheck(ctx, steps)
	r.reset = *r.run.Actions(steps)[0].Connector
	return reason, err
}

func (r *resetting) stopAndReset(ctx context.Context) (failure string, err error) {
	saved := r.step.Saved
	if saved.Sent {
		return r.confirm(ctx, resource.ErrUnanswered)
	}
	if failure, err := r.stop(ctx); failure != "" || err != nil {
		return failure, err
	}
	if r.reset.Type == cluster.SinkConnector { // retention has gone on while it was stopping
		if failure, err := r.recheck(ctx); failure != "" || err != nil {
			return failure, err
		}
	}
	saved.Offsets, err = r.workers.LiveOffsets(ctx, r.reset.Cluster, r.reset.Name)
	if err != nil {
		return r.failureOrWait(err)
	}
	saved.Sent = true
	answer, err := r.send(ctx)
	switch {
	case err != nil || answer == nil:
		return "", err
	case cluster.AsRefusal(answer) != nil:
		return r.failureOrWait(answer)
	case errors.Is(answer, cluster.ErrNotSent):
		saved.Sent = false
		return "", cmp.Or(r.run.Intend(ctx, r.step), unavailable(answer))
	}
	return r.confirm(ctx, answer)
}

// send returns the workers' answer to the reset. A leader that has yet to see the tasks go refuses it,
// so another try after that refusal is not a second write.
func (r *resetting) send(ctx context.Context) (answer, err error) {
	_, err = poll.Until(ctx, catchUpTimeout, func() (bool, error) {
		answer, err = r.write(ctx, func(ctx context.Context, to resource.ConnectorWriter) error {
			if len(r.reset.Offsets) == 0 {
				return to.ResetOffsets(ctx, r.reset.Cluster, r.reset.Name)
			}
			return to.AlterOffsets(ctx, r.reset.Cluster, r.reset.Name, r.reset.Offsets)
		})
		refusal := cluster.AsRefusal(answer)
		tooEarly := refusal != nil && (refusal.Code == cluster.CodeNotStopped || refusal.Code == cluster.CodeGroupNotEmpty)
		return !tooEarly, err
	})
	return answer, err
}

// confirm reads the offsets to find out what became of a reset that got no clear answer.
func (r *resetting) confirm(ctx context.Context, answer error) (failure string, err error) {
	patience := resource.SettleTime
	if cluster.WorkerMayGoOn(answer) { // the connector stays stopped for as long as the reset can land
		patience = min(workerPatience, 3*r.run.Lease())
	}
	r.step.Saved.Unconfirmed = true
	shown, err := poll.Until(ctx, patience, func() (bool, error) {
		have, err := r.workers.LiveOffsets(ctx, r.reset.Cluster, r.reset.Name)
		return err == nil && ResetShown(r.reset, have), err
	})
	switch {
	case problem.ConnectorNotFound.Is(err):
		return r.failureOrWait(err)
	case err != nil || shown:
		return "", unavailable(err) // no refusal of a read says what became of the reset
	}
	return fmt.Sprintf("the offsets of %s do not show the reset (%s); it is not sent twice, so check them and ask again", r.reset.Name, answer), nil
}

// write saves the step, and then makes one call to the workers.
func (r *resetting) write(ctx context.Context, call func(context.Context, resource.ConnectorWriter) error) (answer, err error) {
	return resource.WriteOne(ctx, r.run, r.step, func(ctx context.Context, to resource.Writers) error {
		return call(ctx, to.Connectors)
	})
}

// failureOrWait turns a definite "no" into the step's failure. Any other error is a reason to wait.
func (r *resetting) failureOrWait(cause error) (failure string, err error) {
	if cluster.AsRefusal(cause) != nil || isFinal(cause) {
		return fmt.Sprintf("Connect did not reset %s: %s", r.reset.Name, cause), nil //nolint:nilerr // the refusal is the step's failure
	}
	return "", unavailable(cause)
}

func unavailable(err error) error {
	if err == nil || problem.As(err) != nil || errors.Is(err, context.Canceled) {
		return err
	}
	return problem.ConnectUnavailable.New("Kafka Connect is not answering: %s", err)
}
