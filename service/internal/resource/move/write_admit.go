package move

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// askAgain is how long a queued topic that has to wait is left alone.
const askAgain = 5 * time.Second

// admit opens the queued topics for which the window has room, and ends those that no longer hold.
// It reports whether any has left the queue.
func (r *rolling) admit(ctx context.Context, l *look) (bool, error) {
	candidates := r.candidates(l)
	if len(candidates) == 0 {
		return false, nil
	}
	r.passing = false
	locked, err := r.lockReady(ctx, l, candidates)
	if err != nil || len(locked) == 0 {
		return false, err
	}
	steps := make([]change.Step, len(locked))
	for i, topic := range locked {
		steps[i] = topic.step
	}
	reasons, err := r.run.RecheckEach(ctx, steps)
	if err != nil {
		return false, err
	}
	r.queue = slices.DeleteFunc(r.queue, func(topic *rollingTopic) bool { return slices.Contains(locked, topic) })
	var dropped []change.Step
	for i, topic := range locked {
		if reasons[i] != "" {
			dropped = append(dropped, drop(topic, reasons[i]))
			continue
		}
		topic.step.Tries = 1
		topic.step.Saved = &change.Saved{Window: &change.MoveWindow{}}
		if planned := topic.action.Stake; planned != nil && planned.Bytes != nil {
			topic.step.Saved.Window.Bytes = *planned.Bytes
		}
		r.open(topic)
	}
	if len(dropped) < len(locked) {
		err = r.run.Intend(ctx, r.steps...)
	}
	if err == nil && len(dropped) > 0 {
		err = r.run.Conclude(ctx, dropped, resource.Result{})
	}
	return true, err
}

// drop ends a step that has not begun.
func drop(topic *rollingTopic, reason string) change.Step {
	step := topic.step
	step.Error = reason
	step.State = change.StepFailed
	if topic.action.Skippable {
		step.State = change.StepSkipped
	}
	return step
}

// candidates picks, without a read, the queued topics that seem to fit the window. While it is passing over
// topics that wait, it picks more, to get through a long run of those in a few reads.
func (r *rolling) candidates(l *look) (picked []*rollingTopic) {
	room, now, active := l.slots.clone(), time.Now(), l.active()
	for _, topic := range r.queue {
		if active+len(picked) >= topicsAtOnce {
			break
		}
		if now.Before(topic.notBefore) {
			l.wait = cmp.Or(l.wait, topic.wait)
		} else if why := cmp.Or(TargetDown(l.view, topic.action.Topic, topic.transfers...), r.refused(topic.transfers...)); why != "" {
			l.wait = cmp.Or(l.wait, why)
		} else if len(room.takeAll(topic.transfers)) > 0 || r.passing && topic.wait == "" {
			picked = append(picked, topic)
		}
	}
	return picked
}

// lockReady reads the candidates, and locks those of which nothing has to wait. So a topic is never held while it waits for its turn.
// It also locks one that is no longer as planned, which the recheck then ends.
func (r *rolling) lockReady(ctx context.Context, l *look, candidates []*rollingTopic) (locked []*rollingTopic, err error) {
	needs := resource.Needs{Brokers: resource.BrokerNeeds{Targets: true}}
	for _, topic := range candidates {
		needs.Topics = append(needs.Topics, topic.action.Topic)
	}
	facts, err := r.run.Facts(ctx, needs)
	if err != nil {
		return nil, err
	}
	for _, topic := range candidates {
		name := topic.action.Topic
		l.advancing = l.advancing || topic.wait == "" // the change waits only once every topic has had its turn
		if cause := cmp.Or(facts.View.Unreadable[name], facts.Targets.Check(Receivers(topic.action)...)); cause != nil {
			r.postpone(l, topic, fmt.Sprintf("the move of %s cannot be checked: %s", name, cause))
			continue
		}
		if len(standingOf(topic.action, facts.View, nil).unsent) == len(topic.transfers) {
			live, _ := facts.View.Topic(name)
			followLeaders(topic.transfers, live)
			if _, wait := ready(facts.View, live, topic.transfers); wait != "" {
				r.postpone(l, topic, wait)
				continue
			}
			if len(l.slots.takeAll(topic.transfers)) == 0 {
				continue
			}
		}
		switch taken, err := r.run.Lock(ctx, topic.step); {
		case err != nil:
			return nil, err
		case taken:
			locked = append(locked, topic)
		default:
			r.postpone(l, topic, "another change is writing to "+name)
		}
	}
	return locked, nil
}

// postpone sends a topic to the back of the queue, so that those which wait never keep the others from their turn.
func (r *rolling) postpone(l *look, topic *rollingTopic, why string) {
	r.passing = true
	l.wait = cmp.Or(l.wait, why)
	topic.wait = why
	topic.notBefore = time.Now().Add(askAgain)
	r.queue = append(slices.DeleteFunc(r.queue, func(other *rollingTopic) bool { return other == topic }), topic)
}
