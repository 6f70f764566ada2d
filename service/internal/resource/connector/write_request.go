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
	"github.com/topicgate/topicgate/service/internal/resource"
)

const lookInterval = 250 * time.Millisecond

// request is one attempt at a step that sends the workers one request, and then watches them follow it.
// In its methods, a failure is why the step fails, and an error means that it should be tried again later.
type request struct {
	run    resource.Run
	step   change.Step
	action change.Action
	verb   string
}

func newRequest(run resource.Run, steps []change.Step, verb string) *request {
	r := &request{run: run, step: steps[0], action: run.Actions(steps)[0], verb: verb}
	saved := *cmp.Or(r.step.Saved, &change.Saved{})
	r.step.Saved = &saved
	return r
}

func (r *request) status(ctx context.Context) (cluster.ConnectorStatus, error) {
	ref := r.action.Ref()
	return r.run.Readers().Connectors.LiveStatus(ctx, ref.Parent, ref.Name)
}

// watch looks at the connector until done is true or fails. done gets the time since the first look.
func (r *request) watch(ctx context.Context, done func(cluster.ConnectorStatus, time.Duration) (bool, error)) error {
	for began := time.Now(); ; {
		status, err := r.status(ctx)
		if err != nil {
			return err
		}
		if over, err := done(status, time.Since(began)); over || err != nil {
			return err
		}
		if err := r.run.Pause(ctx, lookInterval); err != nil {
			return err
		}
	}
}

// recheck says why the request may no longer be sent, or "". The executor has just checked a step that is new.
func (r *request) recheck(ctx context.Context) (failure string, err error) {
	switch {
	case r.step.State != change.StepApplying:
		return "", nil
	case r.run.Abandoned():
		return fmt.Sprintf("the change was abandoned before Connect was seen to %s %s", r.verb, r.action.Ref()), nil
	case r.step.Tries >= resource.MaxTries:
		return fmt.Sprintf("Connect did not answer %d requests to %s %s; the worker's log has the reason", r.step.Tries, r.verb, r.action.Ref()), nil
	}
	return r.run.Recheck(ctx, []change.Step{r.step})
}

// send saves the step, and then makes the request. Without a clear answer, the next attempt finds out what became of it.
func (r *request) send(ctx context.Context, call func(context.Context, resource.ConnectorWriter) error) (failure string, err error) {
	sentBefore := r.step.Saved.Sent
	r.step.Saved.Sent = true
	r.step.Tries++
	answer, err := resource.WriteOne(ctx, r.run, r.step, func(ctx context.Context, to resource.Writers) error {
		return call(ctx, to.Connectors)
	})
	switch {
	case err != nil || answer == nil:
		return "", err
	case cluster.AsRefusal(answer) != nil:
		r.step.Saved.Sent = sentBefore
		return fmt.Sprintf("Connect did not %s %s: %s", r.verb, r.action.Ref(), answer), nil //nolint:nilerr // the refusal is the step's failure
	case errors.Is(answer, cluster.ErrNotSent):
		r.step.Saved.Sent = sentBefore
		r.step.Tries--
		return "", cmp.Or(r.run.Intend(ctx, r.step), unavailable(answer))
	}
	return "", unavailable(answer)
}

// conclude ends the step, unless the cause is a reason to wait.
func (r *request) conclude(ctx context.Context, failure string, cause error) error {
	switch {
	case problem.ConnectorNotFound.Is(cause):
		failure = fmt.Sprintf("Connect did not %s %s: %s", r.verb, r.action.Ref(), problem.As(cause).Detail)
	case isFinal(cause): // such as a proxy's 404 while the workers restart
		return problem.ConnectUnavailable.New("%s", problem.As(cause).Detail)
	case cause != nil:
		return cause
	}
	return resource.Finish(ctx, r.run, r.step, failure)
}
