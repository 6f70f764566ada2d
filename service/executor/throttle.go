package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// A throttle has two halves: the replicas that it applies to, on the topic, and the rate, on each broker.

// planThrottles gives the steps their Saved, with what to add to the throttles that are there.
func (r *run) planThrottles(ctx context.Context, steps []change.Step) error {
	actions := r.actions(steps)
	for i := range steps {
		steps[i].Saved, steps[i].Tries = &change.Saved{}, 1
	}
	limit := actions[0].Throttle
	if limit == 0 {
		return nil
	}
	if err := r.awaitSweep(ctx); err != nil {
		return err
	}
	facts, err := r.readMoved(ctx, actions)
	if err != nil {
		return err
	}
	involved := map[int32]bool{}
	for i, action := range actions {
		topic, _ := facts.View.Topic(action.Topic)
		if topic.Configs.Unknown != "" {
			return problem.KafkaUnavailable.New("the throttles of %s cannot be read: %s", topic.Name, topic.Configs.Unknown)
		}
		steps[i].Saved.Throttled = throttledReplicas(action, topic.Configs.Overrides, involved)
	}
	var brokers []int32
	for _, broker := range facts.View.Brokers { // a replica on a broker that is down sends nothing
		if involved[broker.ID] {
			brokers = append(brokers, broker.ID)
		}
	}
	rates, err := r.Inventory.ThrottleRates(ctx, brokers)
	if err != nil && cluster.IsDenied(err) {
		failUnsent(steps, "the brokers' throttle rates cannot be read, so nothing was moved: "+err.Error())
		_, err = r.intend(ctx, steps...)
		return err
	} else if err != nil {
		return problem.KafkaUnavailable.New("the brokers' throttle rates cannot be read: %s", err)
	}
	for _, id := range brokers {
		before := rates[id]
		during := cluster.Rates{
			Leader: atMost(cmp.Or(before.Leader, before.InheritedLeader), limit), Follower: atMost(cmp.Or(before.Follower, before.InheritedFollower), limit),
		}
		steps[0].Saved.Rates = append(steps[0].Saved.Rates, change.RateChange{Broker: id, Before: before, During: during})
	}
	return nil
}

// applyThrottles returns once the brokers show both halves, or has failed the steps that Kafka refuses them to.
// It can be repeated.
func (r *run) applyThrottles(ctx context.Context, steps []change.Step) error {
	rates := steps[0].Saved.Rates
	if len(rates) == 0 {
		return nil
	}
	answers, err := call(ctx, r, steps, func(ctx context.Context) map[int32]error { return r.imposeRates(ctx, rates) })
	if err != nil {
		return err
	}
	var unanswered error
	for _, rate := range rates {
		answer := answers[rate.Broker]
		if cluster.AsRefusal(answer) != nil {
			failUnsent(steps, fmt.Sprintf("the throttle could not be set on broker %d, so nothing was moved: %s", rate.Broker, answer))
			return nil //nolint:nilerr // the refusal is the outcome, not a reason to try again
		}
		unanswered = cmp.Or(unanswered, answer)
	}
	if unanswered != nil {
		return problem.KafkaUnavailable.New("a broker has not taken the throttle: %s", unanswered)
	}
	refusal, err := r.editThrottledReplicas(ctx, steps, withOurs)
	if refusal != nil {
		failUnsent(steps, "the throttle could not be set, so nothing was moved: "+refusal.Error())
	}
	return err
}

// liftThrottles takes off what the move added. It returns the rates of brokers that are down, to be put back later.
func (r *run) liftThrottles(ctx context.Context, steps []change.Step) (leftover []change.RateChange, err error) {
	rates := steps[0].Saved.Rates
	if len(rates) == 0 {
		return nil, nil
	}
	// The rates go first: they are shared, and must not wait for a topic that cannot be edited.
	failures, err := call(ctx, r, steps, func(ctx context.Context) map[int32]error { return r.restoreRates(ctx, rates) })
	if err != nil {
		return nil, err
	}
	refusal, err := r.editThrottledReplicas(ctx, steps, withoutOurs)
	if err != nil {
		return nil, err
	} else if refusal != nil {
		return nil, problem.KafkaDenied.New("the throttle of a move cannot be taken off: %s", refusal)
	}
	for broker, cause := range failures {
		r.log.Warn("a broker's throttle rates will be put back once it answers", "broker", broker, "error", cause)
	}
	return slices.DeleteFunc(slices.Clone(rates), func(rate change.RateChange) bool { return failures[rate.Broker] == nil }), nil
}
