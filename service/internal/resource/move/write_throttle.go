package move

import (
	"cmp"
	"context"
	"maps"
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
	if m.actions[0].Throttle == 0 {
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
	m.steps[0].Saved.Rates, err = m.planRates(ctx, facts.View, involved)
	if resource.IsFailure(err) {
		m.failUnsent(err.Error() + nothingMoved)
		return m.run.Intend(ctx, m.steps...)
	}
	return err
}

const nothingMoved = "; nothing was moved"

// planRates reads the rates of the involved brokers, and says what they are to be. One that is down sends nothing, and is left out.
func (m *moving) planRates(ctx context.Context, view cluster.View, involved map[int32]bool) (changes []change.RateChange, err error) {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(involved)), func(id int32) bool { return !view.IsUp(id) })
	rates, err := m.brokers.ThrottleRates(ctx, ids)
	if err != nil && cluster.IsDenied(err) {
		return nil, resource.Failuref("the brokers' throttle rates cannot be read: %s", err)
	} else if err != nil {
		return nil, problem.KafkaUnavailable.New("the brokers' throttle rates cannot be read: %s", err)
	}
	for _, id := range ids {
		changes = append(changes, change.RateChange{Broker: id, Before: rates[id], During: Limited(rates[id], m.actions[0].Throttle)})
	}
	return changes, nil
}

// rates returns the changes to the brokers' rates, whichever steps hold them.
func (m *moving) rates() (all []change.RateChange) {
	for _, step := range m.steps {
		all = append(all, step.Saved.Rates...)
	}
	return all
}

// throttled returns the entries that each step has added to its topic's lists, or is about to.
func (m *moving) throttled() []map[string][]string {
	all := make([]map[string][]string, len(m.steps))
	for i, step := range m.steps {
		all[i] = step.Saved.Throttled
	}
	return all
}

// applyThrottles returns once the brokers show these rates, and of each step's entries those in keep.
// Kafka's refusal of either is a Failure, which comes with its topic if it concerns only one. It can be repeated.
func (m *moving) applyThrottles(ctx context.Context, rates []change.RateChange, keep []map[string][]string) (topic string, err error) {
	answers, err := write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[int32]error {
		return imposeRates(ctx, m.brokers, to, rates)
	})
	if err != nil {
		return "", err
	}
	var unanswered error
	for _, rate := range rates {
		answer := answers[rate.Broker]
		if cluster.AsRefusal(answer) != nil {
			return "", resource.Failuref("the throttle could not be set on broker %d: %s", rate.Broker, answer)
		}
		unanswered = cmp.Or(unanswered, answer)
	}
	if unanswered != nil {
		return "", problem.KafkaUnavailable.New("a broker has not taken the throttle: %s", unanswered)
	}
	refusal, err := m.editThrottledReplicas(ctx, keep)
	if refusal != nil {
		return refusal.topic, resource.Failuref("the throttle could not be set on %s: %s", refusal.topic, refusal.cause)
	}
	return "", err
}

// liftThrottles takes off what the move added. It returns the rates of brokers that are down, to be put back later.
func (m *moving) liftThrottles(ctx context.Context) (leftover []change.RateChange, err error) {
	rates := m.rates()
	if len(rates) == 0 && !slices.ContainsFunc(m.throttled(), func(lists map[string][]string) bool { return len(lists) > 0 }) {
		return nil, nil
	}
	// The rates go first: they are shared, and must not wait for a topic that cannot be edited.
	failures, err := write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[int32]error {
		return RestoreRates(ctx, m.brokers, to, rates)
	})
	if err != nil {
		return nil, err
	}
	refusal, err := m.editThrottledReplicas(ctx, make([]map[string][]string, len(m.steps)))
	if err != nil {
		return nil, err
	} else if refusal != nil {
		return nil, problem.KafkaDenied.New("the throttle of a move cannot be taken off: %s", refusal.cause)
	}
	for broker, cause := range failures {
		m.run.Log().Warn("a broker's throttle rates will be put back once it answers", "broker", broker, "error", cause)
	}
	return slices.DeleteFunc(slices.Clone(rates), func(rate change.RateChange) bool { return failures[rate.Broker] == nil }), nil
}
