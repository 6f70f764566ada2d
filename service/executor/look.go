package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
)

// look waits for the writes to show, and sets the steps' states by what the cluster then holds.
//
// That a write does not show proves nothing while the cluster has no controller: the write may lie in the
// metadata log, for the next controller to commit. So the time that it gets to show starts once a controller answers.
func (r *run) look(ctx context.Context, steps []change.Step, answers []error) (facts plan.Facts, err error) {
	actions := r.actions(steps)
	h := handlerOf(actions[0].Kind)
	var sightings []plan.Sighting
	var doubt string
	var settled time.Time
	over, err := inventory.Poll(ctx, visibilityTimeout, func() (over bool, err error) {
		if sightings, facts, doubt, err = r.observe(ctx, actions); err != nil || doubt != "" {
			return false, err
		}
		promised, possible := h.awaited(sightings, answers)
		if possible && settled.IsZero() {
			if err := r.requireController(ctx, h); err != nil {
				return false, err
			}
			settled = time.Now().Add(min(settleTime, r.lease))
		}
		return !promised && (!possible || time.Now().After(settled)), nil
	})
	if err == nil && !over && doubt == "" {
		err = r.requireController(ctx, h)
	}
	if err != nil {
		return facts, err
	}
	if doubt != "" {
		return facts, problem.KafkaUnavailable.New("the result of a write cannot be confirmed: %s", doubt)
	}
	for i, seen := range sightings {
		steps[i].State, steps[i].Error = verdict(actions[i], seen, answers[i], steps[i].Tries)
	}
	return facts, nil
}

// awaited says which writes do not show yet: some that Kafka's answer has promised, or some that it has left open.
func (h handler) awaited(sightings []plan.Sighting, answers []error) (promised, possible bool) {
	for i, seen := range sightings {
		switch {
		case seen.Done || h.send == nil:
		case answers[i] == nil:
			promised = true
		case seen.Untouched && h.mayHaveDone(cluster.AsRefusal(answers[i])): // the controller knows more than the brokers
			promised = true
		default:
			possible = true
		}
	}
	return promised, possible
}

// requireController fails while the write needs a controller and none answers.
func (r *run) requireController(ctx context.Context, h handler) error {
	if !h.byController {
		return nil
	}
	// Only the active controller lists moves. A refusal to list them will do as well.
	_, err := r.Inventory.Moving(ctx)
	return err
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
