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
	"github.com/topicgate/topicgate/service/plan"
)

const (
	movePoll = 500 * time.Millisecond
	// The controller knows of a move's end before the brokers show it, so an odd state must last to count.
	oddStatePatience = 15 * time.Second
)

// followMove starts what has not started, and waits until every step has an outcome.
// A topic that fails does not cost the others what they have copied.
func (r *run) followMove(ctx context.Context, steps []change.Step) (err error) {
	actions := r.actions(steps)
	calm := slices.Repeat([]time.Time{time.Now()}, len(steps)) // when nothing was last odd
	news := r.begun()                                          // saving also clears what the change was waiting for
	for pause := 10 * time.Millisecond; slices.ContainsFunc(steps, isUndecided); pause = min(2*pause, movePoll) {
		if r.change.Cancellation, err = r.store.Cancellation(ctx, r.change.ID); err != nil {
			return err
		}
		now, _, err := r.standings(ctx, actions)
		if err != nil {
			return err
		}
		for i, s := range now {
			saved := steps[i].Saved
			if saved.Outcome != "" {
				continue
			}
			if saved.Sent && len(s.unsent) > 0 && s.odd == "" {
				s.odd = "someone else has cancelled the move of " + actions[i].Topic
			}
			if s.odd == "" {
				calm[i] = time.Now()
			}
			switch {
			case len(s.arrived) == len(actions[i].Target):
				saved.Outcome = change.StepApplied
			case s.odd != "" && time.Since(calm[i]) > min(oddStatePatience, r.lease):
				fail(&steps[i], s.odd)
			case s.odd == "" && r.change.Cancellation != nil:
				saved.Outcome = change.StepCancelled
			}
			news = news || saved.Moved != len(s.arrived) || saved.Outcome != ""
			saved.Moved = len(s.arrived)
		}
		if r.change.Cancellation == nil && slices.ContainsFunc(steps, isUnsent) {
			err = r.startMove(ctx, steps, now)
		} else if news {
			_, err = r.intend(ctx, steps...)
		}
		if news = false; err == nil && slices.ContainsFunc(steps, isUndecided) {
			err = r.pause(ctx, pause)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pause waits, unless the replica is stopping: a move goes on in Kafka, and a successor follows it.
func (r *run) pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-r.stopping:
		return errStopping
	case <-time.After(length):
		return nil
	}
}

// startMove sets the throttles and sends the partitions that are still as they were. Sending one twice does no harm.
func (r *run) startMove(ctx context.Context, steps []change.Step, now []standing) error {
	if err := r.applyThrottles(ctx, steps); err != nil {
		return err
	}
	targets := make([]map[int32][]int32, len(steps))
	for i := range steps {
		if isUnsent(steps[i]) && now[i].odd == "" {
			targets[i] = now[i].unsent
		}
	}
	answers, err := r.reassign(ctx, steps, targets)
	if err != nil {
		return err
	}
	var unanswered error
	for i, action := range r.actions(steps) {
		step, answer := &steps[i], answers[action.Topic]
		switch refusal := cluster.AsRefusal(answer); {
		case targets[i] == nil:
		case answer == nil:
			step.Saved.Sent = true
		case refusal != nil:
			fail(step, plan.Explain(action, refusal))
		case errors.Is(answer, cluster.ErrNotSent):
			unanswered = answer
		case step.Tries >= maxTries:
			fail(step, fmt.Sprintf("the move of %s could not be started in %d tries: %s", action.Topic, maxTries, answer))
			unanswered = answer // it may still land, and must then be stopped
		default:
			step.Tries, unanswered = step.Tries+1, answer
		}
	}
	if _, err = r.intend(ctx, steps...); err == nil && unanswered != nil {
		return problem.KafkaUnavailable.New("Kafka did not answer a move: %s", unanswered)
	}
	return err
}
