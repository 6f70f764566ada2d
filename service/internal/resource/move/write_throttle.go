package move

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// planThrottles gives the steps their Saved, with what to add to the throttles that are there.
func (m *moving) planThrottles(ctx context.Context) error {
	for i := range m.steps {
		m.steps[i].Saved = &change.Saved{}
		m.steps[i].Tries = 1
	}
	limit := m.actions[0].Throttle
	if limit == 0 {
		return nil
	}
	if err := m.run.AwaitRates(ctx); err != nil {
		return err
	}
	facts, err := m.readTopics(ctx)
	if err != nil {
		return err
	}
	involved := map[int32]bool{}
	for i, action := range m.actions {
		topic, _ := facts.View.Topic(action.Topic)
		if topic.Configs.Unknown != "" {
			return problem.KafkaUnavailable.New("the throttles of %s cannot be read: %s", topic.Name, topic.Configs.Unknown)
		}
		m.steps[i].Saved.Throttled = throttledReplicas(action, topic.Configs.Overrides, involved)
	}
	var ids []int32
	for _, broker := range facts.View.Brokers { // a replica on a broker that is down sends nothing
		if involved[broker.ID] {
			ids = append(ids, broker.ID)
		}
	}
	rates, err := m.brokers.ThrottleRates(ctx, ids)
	if err != nil && cluster.IsDenied(err) {
		m.failUnsent("the brokers' throttle rates cannot be read, so nothing was moved: " + err.Error())
		return m.run.Intend(ctx, m.steps...)
	} else if err != nil {
		return problem.KafkaUnavailable.New("the brokers' throttle rates cannot be read: %s", err)
	}
	for _, id := range ids {
		before := rates[id]
		during := cluster.Rates{
			Leader:   atMost(cmp.Or(before.Leader, before.InheritedLeader), limit),
			Follower: atMost(cmp.Or(before.Follower, before.InheritedFollower), limit),
		}
		m.steps[0].Saved.Rates = append(m.steps[0].Saved.Rates, change.RateChange{Broker: id, Before: before, During: during})
	}
	return nil
}

// applyThrottles returns once the brokers show both halves, or has failed the steps that Kafka refuses them to.
// It can be repeated.
func (m *moving) applyThrottles(ctx context.Context) error {
	rates := m.steps[0].Saved.Rates
	if len(rates) == 0 {
		return nil
	}
	answers, err := write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[int32]error {
		return imposeRates(ctx, m.brokers, to, rates)
	})
	if err != nil {
		return err
	}
	var unanswered error
	for _, rate := range rates {
		answer := answers[rate.Broker]
		if cluster.AsRefusal(answer) != nil {
			m.failUnsent(fmt.Sprintf("the throttle could not be set on broker %d, so nothing was moved: %s", rate.Broker, answer))
			return nil //nolint:nilerr // the refusal is the outcome, not a reason to try again
		}
		unanswered = cmp.Or(unanswered, answer)
	}
	if unanswered != nil {
		return problem.KafkaUnavailable.New("a broker has not taken the throttle: %s", unanswered)
	}
	refusal, err := m.editThrottledReplicas(ctx, withOurs)
	if refusal != nil {
		m.failUnsent("the throttle could not be set, so nothing was moved: " + refusal.Error())
	}
	return err
}

// liftThrottles takes off what the move added. It returns the rates of brokers that are down, to be put back later.
func (m *moving) liftThrottles(ctx context.Context) (leftover []change.RateChange, err error) {
	rates := m.steps[0].Saved.Rates
	if len(rates) == 0 {
		return nil, nil
	}
	// The rates go first: they are shared, and must not wait for a topic that cannot be edited.
	failures, err := write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[int32]error {
		return RestoreRates(ctx, m.brokers, to, rates)
	})
	if err != nil {
		return nil, err
	}
	refusal, err := m.editThrottledReplicas(ctx, withoutOurs)
	if err != nil {
		return nil, err
	} else if refusal != nil {
		return nil, problem.KafkaDenied.New("the throttle of a move cannot be taken off: %s", refusal)
	}
	for broker, cause := range failures {
		m.run.Log().Warn("a broker's throttle rates will be put back once it answers", "broker", broker, "error", cause)
	}
	return slices.DeleteFunc(slices.Clone(rates), func(rate change.RateChange) bool { return failures[rate.Broker] == nil }), nil
}
