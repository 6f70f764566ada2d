package move

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// editThrottledReplicas brings the topics' lists to what edit makes of them, on every broker.
func (m *moving) editThrottledReplicas(ctx context.Context, edit listEdit) (refusal *cluster.Refusal, err error) {
	var sent bool
	var unanswered error
	var settled time.Time
	done, err := poll.Until(ctx, resource.VisibilityTimeout, func() (bool, error) {
		edits, agreed, err := m.agreedEdits(ctx, edit)
		switch {
		case err != nil || agreed && len(edits) == 0:
			return true, err
		case unanswered != nil && time.Now().After(settled):
			return false, problem.KafkaUnavailable.New("Kafka did not answer a change to a throttle: %s", unanswered)
		case sent || !agreed:
			return false, nil
		}
		answers, err := write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[string]error { return to.EditConfigs(ctx, edits) })
		for _, answer := range answers {
			refusal = cmp.Or(refusal, cluster.AsRefusal(answer))
			unanswered = answer
		}
		sent = true
		settled = time.Now().Add(resource.SettleTime)
		return refusal != nil, err
	})
	if err == nil && !done {
		err = problem.KafkaUnavailable.New("the brokers do not all show a change to a throttle yet")
	}
	return refusal, err
}

// agreedEdits returns the writes that are still needed. A list is written whole, so they count only if
// every broker shows the same lists: one that lags or will not say could cost others their entries.
func (m *moving) agreedEdits(ctx context.Context, edit listEdit) (edits []cluster.ConfigEdit, agreed bool, err error) {
	facts, err := m.readTopics(ctx)
	if err != nil {
		return nil, false, err
	}
	all, err := m.brokers.OnEveryBroker(ctx, facts, resource.TopicsWritten(m.actions))
	if err != nil {
		return nil, false, err
	}
	for i, action := range m.actions {
		topic, _ := facts.View.Topic(action.Topic)
		if topic.ID != action.Expect.Text(change.FieldID) {
			continue
		}
		if slices.ContainsFunc(all, func(other resource.Facts) bool { return !showsSameLists(other.View, topic) }) {
			return nil, false, nil
		}
		if next := throttleEdit(topic, m.steps[i].Saved.Throttled, edit); len(next.Set)+len(next.Remove) > 0 {
			edits = append(edits, next)
		}
	}
	return edits, true, nil
}
