package connector

import (
	"context"
	"fmt"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// followTimeout is for a connector and its tasks to reach a state that Connect has stored.
const followTimeout = time.Minute

// carry sets the state, and ends the step once the workers have followed.
func (t transition) carry(ctx context.Context, run resource.Run, steps []change.Step) error {
	r := newRequest(run, steps, t.verb)
	failure, err := t.set(ctx, r)
	if failure == "" && err == nil {
		failure, err = t.awaitWorkers(ctx, r)
	}
	r.step.Saved.Unconfirmed = failure != "" && r.step.Saved.Sent // so that the change offers an undo
	return r.conclude(ctx, failure, err)
}

// set sends the request, unless an earlier one has arrived. It sends it again only if the connector
// is still in the state that the plan saw, so that it never overrules what someone has done since.
func (t transition) set(ctx context.Context, r *request) (failure string, err error) {
	if r.step.Saved.Sent && r.action.Expect.Text(fieldState) != t.state {
		status, err := r.status(ctx)
		if err != nil || status.Target == t.state {
			return "", err
		}
	}
	if failure, err := r.recheck(ctx); failure != "" || err != nil {
		return failure, err
	}
	ref := r.action.Ref()
	return r.send(ctx, func(ctx context.Context, to resource.ConnectorWriter) error {
		return to.SetState(ctx, ref.Parent, ref.Name, t.state)
	})
}

func (t transition) awaitWorkers(ctx context.Context, r *request) (failure string, err error) {
	var lagging []cluster.Task
	err = r.watch(ctx, func(status cluster.ConnectorStatus, waited time.Duration) (bool, error) {
		lagging = t.lagging(status.Connector)
		return len(lagging) == 0 || waited > followTimeout, nil
	})
	if err != nil || len(lagging) == 0 {
		return "", err
	}
	return fmt.Sprintf("%s was set to %s, but the workers have not followed within a minute: %s. They still may; check their logs",
		r.action.Ref(), t.state, describeStates(lagging)), nil
}
