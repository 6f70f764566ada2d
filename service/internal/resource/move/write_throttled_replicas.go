package move

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const unknownTopic = "UNKNOWN_TOPIC_OR_PARTITION"

// listRefusal is Kafka's refusal to edit a topic's lists of throttled replicas.
type listRefusal struct {
	topic string
	cause *cluster.Refusal
}

// editThrottledReplicas takes each step's entries off its topic's lists, apart from those in keep, which it adds.
// It returns once every broker shows that.
func (m *moving) editThrottledReplicas(ctx context.Context, keep []map[string][]string) (refusal *listRefusal, err error) {
	var sent bool
	var unanswered error
	var settled time.Time
	done, err := poll.Until(ctx, resource.VisibilityTimeout, func() (bool, error) {
		edits, agreed, err := m.agreedEdits(ctx, keep)
		switch {
		case err != nil || agreed && len(edits) == 0:
			return true, err
		case unanswered != nil && time.Now().After(settled):
			return false, problem.KafkaUnavailable.New("Kafka did not answer a change to a throttle: %s", unanswered)
		case sent || !agreed:
			return false, nil
		}
		answers, err := write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[string]error { return to.EditConfigs(ctx, edits) })
		for topic, answer := range answers {
			// The next look shows a topic that was deleted, which needs no edit.
			if no := cluster.AsRefusal(answer); no != nil && no.Code != unknownTopic {
				refusal = &listRefusal{topic: topic, cause: no}
			}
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
func (m *moving) agreedEdits(ctx context.Context, keep []map[string][]string) (edits []cluster.ConfigEdit, agreed bool, err error) {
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
		if topic.ID != action.Expect.Text(change.FieldID) || len(m.steps[i].Saved.Throttled) == 0 {
			continue
		}
		if slices.ContainsFunc(all, func(other resource.Facts) bool { return !showsSameLists(other.View, topic) }) {
			return nil, false, nil
		}
		if next := throttleEdit(topic, m.steps[i].Saved.Throttled, keep[i]); len(next.Set)+len(next.Remove) > 0 {
			edits = append(edits, next)
		}
	}
	return edits, true, nil
}
