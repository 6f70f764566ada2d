package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

// look waits for the writes to show, and sets the steps' states by what the cluster then holds.
//
// That a write does not show proves nothing while the cluster has no controller: the write may lie in the
// metadata log, for the next controller to commit. So the time that it gets to show starts once a controller answers.
func (r *run) look(ctx context.Context, steps []change.Step, answers []error) (facts resource.Facts, err error) {
	actions := r.Actions(steps)
	how := r.writeOf(steps)
	var sightings []resource.Sighting
	var notYet string
	var showsBy time.Time
	over, err := poll.Until(ctx, resource.VisibilityTimeout, func() (over bool, err error) {
		sightings, facts, notYet, err = r.observe(ctx, actions)
		if err != nil || notYet != "" {
			return false, err
		}
		promised, possible := awaited(how, sightings, answers)
		if possible && showsBy.IsZero() {
			if err := r.requireController(ctx, how); err != nil {
				return false, err
			}
			showsBy = time.Now().Add(min(resource.SettleTime, r.lease))
		}
		return !promised && (!possible || time.Now().After(showsBy)), nil
	})
	if err == nil && !over && notYet == "" {
		err = r.requireController(ctx, how)
	}
	if err != nil {
		return facts, err
	}
	if notYet != "" {
		return facts, problem.KafkaUnavailable.New("the result of a write cannot be confirmed: %s", notYet)
	}
	for i, seen := range sightings {
		steps[i].State, steps[i].Error = verdict(actions[i], seen, answers[i], steps[i].Tries)
	}
	return facts, nil
}

// requireController fails while the write needs a controller and none answers.
func (r *run) requireController(ctx context.Context, how resource.Write) error {
	if !how.ByController {
		return nil
	}
	// Only the active controller lists moves. A refusal to list them will do as well.
	_, err := r.Inventory.Brokers.Moving(ctx)
	return err
}

// lookAgain waits out the writes that got no answer, and reports whether any has landed after all. If none has, they fail.
// A change must not give up, and free its topics, while one still can.
func (r *run) lookAgain(ctx context.Context) (landed bool, err error) {
	unsure := slices.DeleteFunc(r.steps(change.StepPending), func(s change.Step) bool { return !mayStillLand(s) })
	if len(unsure) == 0 {
		return false, nil
	}
	if err := r.Pause(ctx, time.Until(r.inFlightUntil)); err != nil {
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
	for i, action := range r.Actions(unsure) {
		if !landed && unsure[i].State == change.StepPending {
			unsure[i].State = change.StepFailed
			unsure[i].Error = fmt.Sprintf("the write to %s did not succeed: %s", action.Ref(), unsure[i].Error)
		}
	}
	return landed, r.Conclude(ctx, unsure, resource.Result{After: facts})
}

// observe asks every live broker. If their answers settle nothing yet, notYet says why.
func (r *run) observe(ctx context.Context, actions []change.Action) (agreed []resource.Sighting, facts resource.Facts, notYet string, err error) {
	needs := plan.NeedsToObserve(actions)
	needs.OnlyKafka = !writeOf(actions[0]).Metadata
	if facts, err = r.Facts(ctx, needs); err != nil {
		return nil, facts, "", err
	}
	all := []resource.Facts{facts}
	if len(facts.View.Brokers) > 1 {
		if all, err = r.Inventory.Brokers.OnEveryBroker(ctx, facts, needs.Topics); err != nil {
			return nil, facts, "", err
		}
	}
	for _, facts = range all {
		if err := r.SameCluster(facts); err != nil {
			return nil, facts, "", err
		}
		sightings, unknown := plan.Observe(actions, facts)
		if unknown != nil {
			return nil, facts, unknown.Error(), nil //nolint:nilerr // a fact that is unknown may be known at the next look
		}
		if agreed != nil && !slices.Equal(agreed, sightings) {
			return nil, facts, "the brokers do not agree yet", nil
		}
		agreed = sightings
	}
	return agreed, all[0], "", nil
}
