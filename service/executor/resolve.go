package executor

import (
	"cmp"
	"context"
	"errors"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

// keepRefusals saves the refusals that a look has yet to judge, so that a successor knows that Kafka said no.
func (r *run) keepRefusals(ctx context.Context, steps []change.Step, answers []error) error {
	var refused []change.Step
	for i, step := range steps {
		if refusal := cluster.AsRefusal(answers[i]); refusal != nil {
			step.Error = plan.Explain(r.change.Plan.Actions[step.Index], refusal)
			refused = append(refused, step)
		}
	}
	if len(refused) == 0 {
		return nil
	}
	return r.save(ctx, refused, func(*store.Tx) error { return nil })
}

// resolve settles steps that have an intent. answers holds Kafka's error for each.
// What an answer settles is committed first, since a look at the cluster can fail and the answer would be lost.
func (r *run) resolve(ctx context.Context, steps []change.Step, answers []error) error {
	var told, open []change.Step
	var openAnswers []error
	var later error // why some steps are to be sent again later
	for i, action := range r.Actions(steps) {
		if step := steps[i]; takeAnswer(&step, action, answers[i]) {
			told = append(told, step)
		} else {
			open = append(open, step)
			openAnswers = append(openAnswers, answers[i])
		}
		switch refusal := cluster.AsRefusal(answers[i]); {
		case refusal.OverQuota():
			r.quotaWait = refusal.Wait
			later = problem.KafkaUnavailable.New("Kafka asks for a pause: %s. The change goes on by itself", refusal)
		case refusal == nil && errors.Is(answers[i], cluster.ErrNotSent):
			later = problem.KafkaUnavailable.New("Kafka could not be reached for a write: %s", answers[i])
		}
	}
	if len(told) > 0 {
		if err := r.settle(ctx, told, resource.Result{}); err != nil {
			return err
		}
	}
	if len(open) == 0 {
		return later
	}
	if err := r.keepRefusals(ctx, open, openAnswers); err != nil {
		return err
	}
	facts, err := r.look(ctx, open, openAnswers)
	if err == nil {
		err = r.settle(ctx, open, resource.Result{After: facts})
	}
	return cmp.Or(err, later)
}

// settle commits the outcome of steps that were sent. If they are the last, the same commit ends the change.
func (r *run) settle(ctx context.Context, steps []change.Step, result resource.Result) error {
	if isFinished(withSteps(r.change, steps)) {
		return r.finish(ctx, steps, result)
	}
	return r.Conclude(ctx, steps, result)
}
