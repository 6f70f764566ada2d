package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

var errUnanswered = errors.New("no answer to the write was recorded")

// keptAnswers returns what is known of the answers to a predecessor's writes: nothing, unless keepRefusals has run.
func keptAnswers(steps []change.Step) []error {
	answers := slices.Repeat([]error{errUnanswered}, len(steps))
	for i, step := range steps {
		if step.Error != "" {
			answers[i] = errors.New(step.Error)
		}
	}
	return answers
}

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
	for i, action := range r.actions(steps) {
		if step := steps[i]; takeAnswer(&step, action, answers[i]) {
			told = append(told, step)
		} else {
			open, openAnswers = append(open, step), append(openAnswers, answers[i])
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
		if err := r.conclude(ctx, told, plan.Facts{}); err != nil {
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
		err = r.conclude(ctx, open, facts)
	}
	return cmp.Or(err, later)
}

// takeAnswer settles a step by Kafka's answer alone, if that is enough.
func takeAnswer(step *change.Step, action change.Action, answer error) bool {
	h := handlerOf(action.Kind)
	switch refusal := cluster.AsRefusal(answer); {
	case refusal.OverQuota() || refusal == nil && errors.Is(answer, cluster.ErrNotSent):
		step.State, step.Error = change.StepPending, answer.Error()
		step.Tries-- // Kafka has not taken it up, so it does not count
	case refusal != nil && step.Tries == 1 && !h.mayHaveDone(refusal): // after an earlier try, that one may have landed
		step.State, step.Error = change.StepFailed, plan.Explain(action, refusal)
	case answer == nil && h.once:
		step.State, step.Error = change.StepApplied, ""
	default:
		return false
	}
	return true
}

// verdict says what became of an action that was sent so many times. Pending means that it may be sent again.
func verdict(action change.Action, seen plan.Sighting, answer error, tries int) (change.StepState, string) {
	h := handlerOf(action.Kind)
	refusal := cluster.AsRefusal(answer)
	switch {
	case isOthersWork(action, seen, answer, tries):
		return change.StepFailed, fmt.Sprintf("the write to %s did not succeed: %s. What is there seems to be someone else's work, since %s", action.Subject(), answer, seen.Besides)
	case seen.Done || h.send == nil && seen.Untouched:
		return change.StepApplied, ""
	case h.send == nil:
		return change.StepFailed, seen.Instead
	case refusal != nil:
		return change.StepFailed, plan.Explain(action, refusal)
	case answer == nil:
		return change.StepFailed, fmt.Sprintf("Kafka accepted the write to %s, but does not show it: %s", action.Subject(), seen.Instead)
	case !seen.Untouched:
		return change.StepFailed, fmt.Sprintf("after a write that was not confirmed (%s) the cluster shows neither the old state nor the new: %s", answer, seen.Instead)
	case h.once:
		return change.StepFailed, fmt.Sprintf("the write to %s was not confirmed (%s) and shows no effect; it is not sent twice, so check the offsets and ask again", action.Subject(), answer)
	}
	return change.StepPending, answer.Error()
}

// isOthersWork reports whether a state that looks like the write's result is more likely somebody else's.
func isOthersWork(action change.Action, seen plan.Sighting, answer error, tries int) bool {
	switch {
	case seen.Besides == "" || answer == nil:
		return false
	case action.Kind == change.Create:
		// After a crash or an outage there has been time for someone to edit the topic that we made.
		return !errors.Is(answer, errUnanswered)
	}
	// After a delete that got no clear answer, a new topic of that name says little: a client may have made it.
	return cluster.AsRefusal(answer) != nil && tries == 1
}
