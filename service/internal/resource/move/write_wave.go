package move

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// measureEvery spaces the reads of sizes, each of which costs the brokers a walk over their logs.
const measureEvery = 2 * time.Second

// startWave checks the disks, throttles and sends the partitions that the look has chosen.
// If a topic fails on the way, nothing is sent: the next round ends it, and chooses again.
func (r *rolling) startWave(ctx context.Context, l *look) error {
	sizes, err := r.measure(ctx, l)
	if err != nil {
		return err
	}
	r.unsaved = true
	r.checkDisks(ctx, l, sizes)
	if !slices.ContainsFunc(r.steps, isDecided) {
		if !l.hasWave() {
			return nil
		}
		if err := r.throttle(ctx, l); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(r.steps, isDecided) {
		return r.run.Intend(ctx, r.steps...)
	}
	targets := make([]map[int32][]int32, len(r.steps))
	for i, wave := range l.wave {
		for _, t := range wave {
			if targets[i] == nil {
				targets[i] = map[int32][]int32{}
			}
			targets[i][t.Partition] = t.After
		}
	}
	return r.send(ctx, targets, func(i int) {
		window := r.steps[i].Saved.Window
		window.Started = union(window.Started, slices.Collect(maps.Keys(targets[i])))
		r.steps[i].Tries = 1
	})
}

// keepUp is a round that starts nothing. It saves the progress, and unthrottles the partitions that have arrived.
func (r *rolling) keepUp(ctx context.Context, l *look) error {
	if len(r.steps) == 0 || !r.unsaved && time.Since(r.measuredAt) < measureEvery {
		return nil
	}
	if _, err := r.measure(ctx, l); err != nil {
		return err
	}
	if err := r.throttle(ctx, l); err != nil {
		return err
	}
	r.unsaved = false
	return r.run.Intend(ctx, r.steps...)
}

// throttle leaves only the partitions that are under way, or about to start, in the topics' lists. Kafka counts all that
// a listed partition replicates against the rate, so the writes to those that only wait would starve the copies.
func (r *rolling) throttle(ctx context.Context, l *look) error {
	if r.actions[0].Throttle == 0 {
		return nil
	}
	keep := make([]map[string][]string, len(r.steps))
	starting := map[int32]bool{} // the brokers of this round's wave
	for i, step := range r.steps {
		topic, _ := l.view.Topic(r.actions[i].Topic)
		if unknown := topic.Configs.Unknown; unknown != "" {
			return r.throttlesUnknown(i, unknown)
		}
		others := othersLists(topic, step.Saved.Throttled)
		throttledReplicas(only(r.actions[i], l.wave[i]), others, starting)
		keep[i] = throttledReplicas(only(r.actions[i], slices.Concat(l.underWay[i], l.wave[i])), others, map[int32]bool{})
	}
	if len(starting) == 0 && slices.EqualFunc(keep, r.throttled(), sameLists) {
		return nil
	}
	rates, err := r.ratesOf(ctx, l.view, starting)
	var refused string
	if err == nil {
		for i, step := range r.steps {
			step.Saved.Throttled = joinLists(step.Saved.Throttled, keep[i])
		}
		refused, err = r.applyThrottles(ctx, rates, keep)
	}
	for i := range r.steps {
		concerned := refused == r.actions[i].Topic || refused == "" && len(l.wave[i]) > 0
		if err == nil {
			r.steps[i].Saved.Throttled = keep[i]
		} else if resource.IsFailure(err) && concerned {
			resource.Fail(&r.steps[i], err.Error())
		}
	}
	if resource.IsFailure(err) {
		return nil
	}
	return err
}

func (r *rolling) throttlesUnknown(i int, cause string) error {
	text := "the throttles of " + r.actions[i].Topic + " cannot be read: " + cause
	if !cluster.IsDenied(errors.New(cause)) {
		return problem.KafkaUnavailable.New("%s", text)
	}
	resource.Fail(&r.steps[i], text)
	return nil
}

// ratesOf returns the changes to the rates of those of the brokers that are up. It reads, and keeps in a step, any that is new.
func (r *rolling) ratesOf(ctx context.Context, view cluster.View, brokers map[int32]bool) ([]change.RateChange, error) {
	unread := maps.Clone(brokers)
	for _, rate := range r.rates() {
		delete(unread, rate.Broker)
	}
	if len(unread) > 0 {
		if err := r.run.AwaitRates(ctx); err != nil {
			return nil, err
		}
		more, err := r.planRates(ctx, view, unread)
		if err != nil {
			return nil, err
		}
		r.steps[0].Saved.Rates = append(r.steps[0].Saved.Rates, more...)
	}
	return slices.DeleteFunc(r.rates(), func(rate change.RateChange) bool { return !brokers[rate.Broker] || !view.IsUp(rate.Broker) }), nil
}

// only narrows an action to some of its partitions.
func only(action change.Action, transfers []Transfer) change.Action {
	action.Target = change.Fields{}
	action.Expect = change.Fields{}
	for _, t := range transfers {
		name := change.PartitionField(change.ReplicasPrefix, t.Partition)
		action.Expect[name] = change.BrokerList(t.Before)
		action.Target[name] = change.BrokerList(t.After)
	}
	return action
}
