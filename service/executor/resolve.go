package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
)

var errUnanswered = errors.New("no answer to the write was recorded")

// unanswered stands in for the answers to writes of whose fate nothing is known.
func unanswered(steps []change.Step) []error {
	return slices.Repeat([]error{errUnanswered}, len(steps))
}

// resolve settles steps that have an intent. answers holds Kafka's error for each.
// What an answer settles is committed first, since a look at the cluster can fail and the answer would be lost.
func (r *run) resolve(ctx context.Context, steps []change.Step, answers []error) error {
	var told, open []change.Step
	var openAnswers []error
	var unsent error
	for i, action := range r.actions(steps) {
		if step := steps[i]; takeAnswer(&step, action, answers[i]) {
			told = append(told, step)
		} else {
			open, openAnswers = append(open, step), append(openAnswers, answers[i])
		}
		if errors.Is(answers[i], cluster.ErrNotSent) && cluster.AsRefusal(answers[i]) == nil {
			unsent = problem.KafkaUnavailable.New("Kafka could not be reached for a write: %s", answers[i])
		}
	}
	if len(told) > 0 {
		if err := r.conclude(ctx, told, plan.Facts{}); err != nil {
			return err
		}
	}
	if len(open) == 0 {
		return unsent
	}
	facts, err := r.look(ctx, open, openAnswers)
	if err == nil {
		err = r.conclude(ctx, open, facts)
	}
	if err != nil {
		return err
	}
	return unsent
}

// takeAnswer settles a step by Kafka's answer alone, if that is enough.
func takeAnswer(step *change.Step, action change.Action, answer error) bool {
	switch refusal := cluster.AsRefusal(answer); {
	case refusal != nil && step.Tries == 1: // a refused repeat may only mean that the first try has landed after all
		step.State, step.Error = change.StepFailed, plan.Explain(action, refusal)
	case refusal == nil && errors.Is(answer, cluster.ErrNotSent):
		step.State, step.Error, step.Tries = change.StepPending, answer.Error(), step.Tries-1
	case answer == nil && handlerOf(action.Kind).once:
		step.State, step.Error = change.StepApplied, ""
	default:
		return false
	}
	return true
}

// look waits for the writes to show, and sets the steps' states by what the cluster then holds.
func (r *run) look(ctx context.Context, steps []change.Step, answers []error) (facts plan.Facts, err error) {
	actions := r.actions(steps)
	local := handlerOf(actions[0].Kind).send == nil
	var sightings []plan.Sighting
	var doubt string
	settled := time.Now().Add(min(settleTime, r.lease))
	_, err = inventory.Poll(ctx, visibilityTimeout, func() (over bool, err error) {
		if sightings, facts, doubt, err = r.observe(ctx, actions); err != nil || doubt != "" {
			return false, err
		}
		for i, seen := range sightings {
			if !seen.Done && !local && (answers[i] == nil || time.Now().Before(settled)) {
				return false, nil
			}
		}
		return true, nil
	})
	if err != nil {
		return facts, err
	}
	if doubt != "" {
		return facts, problem.KafkaUnavailable.New("the result of a write cannot be confirmed: %s", doubt)
	}
	for i, seen := range sightings {
		steps[i].State, steps[i].Error = verdict(actions[i], seen, answers[i])
	}
	return facts, nil
}

// verdict says what became of an action. Pending means that it may be sent again.
func verdict(action change.Action, seen plan.Sighting, answer error) (change.StepState, string) {
	h := handlerOf(action.Kind)
	switch refusal := cluster.AsRefusal(answer); {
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

// lookAgain waits out the writes that got no answer, and reports whether any has landed after all. If none has, they fail.
// A change must not give up, and free its topics, while one still can.
func (r *run) lookAgain(ctx context.Context) (landed bool, err error) {
	unsure := slices.DeleteFunc(r.steps(change.StepPending), func(s change.Step) bool { return s.Tries == 0 })
	if len(unsure) == 0 {
		return false, nil
	}
	if err := r.pause(ctx, time.Until(r.inFlightUntil)); err != nil {
		return false, err
	}
	answers := make([]error, len(unsure))
	for i, step := range unsure {
		answers[i] = errors.New(step.Error)
	}
	facts, err := r.look(ctx, unsure, answers)
	if err != nil {
		return false, err
	}
	landed = slices.ContainsFunc(unsure, func(s change.Step) bool { return s.State == change.StepApplied })
	for i, action := range r.actions(unsure) {
		if !landed && unsure[i].State == change.StepPending {
			unsure[i].State, unsure[i].Error = change.StepFailed, fmt.Sprintf("the write to %s did not succeed: %s", action.Subject(), unsure[i].Error)
		}
	}
	return landed, r.conclude(ctx, unsure, facts)
}

// observe asks every live broker. Its doubt says why their answers settle nothing yet.
func (r *run) observe(ctx context.Context, actions []change.Action) (agreed []plan.Sighting, facts plan.Facts, doubt string, err error) {
	needs := plan.NeedsToObserve(actions)
	if facts, err = r.Inventory.Facts(ctx, needs); err != nil {
		return nil, facts, "", err
	}
	all := []plan.Facts{facts}
	if len(facts.View.Brokers) > 1 {
		if all, err = r.Inventory.OnEveryBroker(ctx, facts, needs.Topics); err != nil {
			return nil, facts, "", err
		}
	}
	for _, facts = range all {
		if err := r.sameCluster(facts); err != nil {
			return nil, facts, "", err
		}
		sightings, unknown := plan.Observe(actions, facts)
		if unknown != nil {
			return nil, facts, unknown.Error(), nil //nolint:nilerr // a fact that is unknown is a doubt, which may pass
		}
		if agreed != nil && !slices.Equal(agreed, sightings) {
			return nil, facts, "the brokers do not agree yet", nil
		}
		agreed = sightings
	}
	return agreed, all[0], "", nil
}
