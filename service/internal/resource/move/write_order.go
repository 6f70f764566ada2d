package move

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// restoreOrder gives the partitions of a stopped move in a window their preferred leaders back. Kafka lists the replicas
// that were to be dropped last, and a cancel leaves them there. It can be repeated.
func (m *moving) restoreOrder(ctx context.Context) error {
	if !slices.ContainsFunc(m.steps, func(s change.Step) bool { return s.Saved.Window != nil && s.Saved.Outcome != change.StepApplied }) {
		return nil
	}
	var sent bool
	_, err := poll.Until(ctx, resource.VisibilityTimeout, func() (bool, error) {
		now, facts, err := m.standings(ctx)
		if err != nil || slices.ContainsFunc(now, func(s standing) bool { return s.inflated }) {
			return false, err
		}
		targets := make([]map[int32][]int32, len(m.steps))
		for i, step := range m.steps {
			targets[i] = leftByCancel(m.actions[i], step.Saved.Window.Started, facts.View)
		}
		restored := !slices.ContainsFunc(targets, func(lists map[int32][]int32) bool { return len(lists) > 0 })
		if restored || sent {
			return restored, nil
		}
		sent = true
		answers, err := m.reassign(ctx, targets)
		for _, answer := range answers {
			if cluster.AsRefusal(answer) == nil {
				return false, problem.KafkaUnavailable.New("Kafka did not answer the reordering of replicas: %s", answer)
			}
		}
		return len(answers) > 0, err // after a refusal, the step's event has the order that is left
	})
	return err
}

// leftByCancel returns the earlier lists of the started partitions that are on their earlier brokers, in the order that a cancel leaves.
func leftByCancel(action change.Action, started []int32, view cluster.View) map[int32][]int32 {
	topic, _ := view.Topic(action.Topic)
	if topic.ID != action.Expect.Text(change.FieldID) {
		return nil
	}
	earlier := map[int32][]int32{}
	for _, t := range TransfersOf(action) {
		p, _ := t.In(topic)
		kept := cluster.Without(t.After, t.Added)
		wentBack := slices.Contains(started, t.Partition) && len(t.Added) > 0 && sameBrokers(p.Replicas, t.Before)
		if wentBack && !slices.Equal(p.Replicas, t.Before) && slices.Equal(p.Replicas[:len(kept)], kept) {
			earlier[t.Partition] = t.Before
		}
	}
	return earlier
}
