package move

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const (
	movePoll = 500 * time.Millisecond
	// The controller knows of a move's end before the brokers show it, so an odd state must last to count.
	oddStatePatience = 15 * time.Second
)

// follow starts what has not started, and waits until every step has an outcome.
// A topic that fails does not cost the others what they have copied.
func (m *moving) follow(ctx context.Context) error {
	oddSince := make([]time.Time, len(m.steps))
	unsaved := m.run.Begun() // a resumed move saves at once, which clears what the change was waiting for
	for pause := 10 * time.Millisecond; slices.ContainsFunc(m.steps, resource.IsUndecided); pause = min(2*pause, movePoll) {
		cancelled, err := m.run.Cancelled(ctx)
		if err != nil {
			return err
		}
		now, _, err := m.standings(ctx)
		if err != nil {
			return err
		}
		for i, s := range now {
			if resource.IsUndecided(m.steps[i]) && m.note(i, s, cancelled, &oddSince[i]) {
				unsaved = true
			}
		}
		if !cancelled && slices.ContainsFunc(m.steps, resource.IsUnsent) {
			err = m.start(ctx, now)
		} else if unsaved {
			err = m.run.Intend(ctx, m.steps...)
		}
		unsaved = false
		if err == nil && slices.ContainsFunc(m.steps, resource.IsUndecided) {
			err = m.run.Pause(ctx, pause)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// note puts in the i-th step how far its move has come, and its outcome if it has one. It reports whether either is new.
// oddSince is the first of the looks in a row that have found an odd state, or zero.
func (m *moving) note(i int, s standing, cancelled bool, oddSince *time.Time) (changed bool) {
	step, action := &m.steps[i], m.actions[i]
	if step.Saved.Sent && len(s.unsent) > 0 && s.odd == "" {
		s.odd = cancelledByOthers(action)
	}
	if s.odd == "" {
		*oddSince = time.Time{}
	} else if oddSince.IsZero() {
		*oddSince = time.Now()
	}
	switch {
	case len(s.arrived) == len(action.Target):
		step.Saved.Outcome = change.StepApplied
	case s.odd != "" && time.Since(*oddSince) > min(oddStatePatience, m.run.Lease()):
		resource.Fail(step, s.odd)
	case s.odd == "" && cancelled:
		step.Saved.Outcome = change.StepCancelled
	}
	changed = step.Saved.Moved != len(s.arrived) || step.Saved.Outcome != ""
	step.Saved.Moved = len(s.arrived)
	return changed
}

// start sets the throttles and sends the partitions that are still as they were. Sending one twice does no harm.
func (m *moving) start(ctx context.Context, now []standing) error {
	if rates := m.rates(); len(rates) > 0 {
		if _, err := m.applyThrottles(ctx, rates, m.throttled()); resource.IsFailure(err) {
			m.failUnsent(err.Error() + nothingMoved)
		} else if err != nil {
			return err
		}
	}
	targets := make([]map[int32][]int32, len(m.steps))
	for i := range m.steps {
		if resource.IsUnsent(m.steps[i]) && now[i].odd == "" {
			targets[i] = now[i].unsent
		}
	}
	return m.send(ctx, targets, func(i int) { m.steps[i].Saved.Sent = true })
}

// send starts the moves of each step's partitions, and saves Kafka's answers. It calls accepted with each step that has got a yes.
//
// Kafka takes a move by the topic's name, and setting a throttle can take seconds. So the topics are read once more, and
// what has been replaced or moved since it was chosen is taken out of the targets.
func (m *moving) send(ctx context.Context, targets []map[int32][]int32, accepted func(i int)) error {
	now, _, err := m.standings(ctx)
	if err != nil {
		return err
	}
	for i, s := range now {
		maps.DeleteFunc(targets[i], func(partition int32, _ []int32) bool { return s.unsent[partition] == nil })
		if s.odd != "" {
			targets[i] = nil
		}
	}
	answers, err := m.reassign(ctx, targets)
	if err != nil {
		return err
	}
	var unanswered error
	for i, action := range m.actions {
		step, answer := &m.steps[i], answers[action.Topic]
		switch refusal := cluster.AsRefusal(answer); {
		case targets[i] == nil:
		case answer == nil:
			accepted(i)
		case refusal != nil:
			resource.Fail(step, resource.Refused(Verb, action, refusal))
		case errors.Is(answer, cluster.ErrNotSent):
			unanswered = answer
		case step.Tries >= resource.MaxTries:
			resource.Fail(step, fmt.Sprintf("the move of %s could not be started in %d tries: %s", action.Topic, resource.MaxTries, answer))
			unanswered = answer // it may still land, and must then be stopped
		default:
			step.Tries++
			unanswered = answer
		}
	}
	if err := m.run.Intend(ctx, m.steps...); err != nil || unanswered == nil {
		return err
	}
	return problem.KafkaUnavailable.New("Kafka did not answer a move: %s", unanswered)
}
