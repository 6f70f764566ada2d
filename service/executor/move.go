package executor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
	"github.com/topicgate/topicgate/store"
)

const topicsMovedAtOnce = 50

// move changes the replicas of a batch of topics, and stays until they have arrived. What it throttles is saved
// first and undone last, and each outcome is saved before it is acted on, so a successor can go on from any point.
func (r *run) move(ctx context.Context, steps []change.Step) error {
	if steps[0].Saved == nil {
		if err := r.planThrottles(ctx, steps); err != nil {
			return err
		}
	} else if err := r.recheckUnsent(ctx, steps); err != nil {
		return err
	}
	if err := r.followMove(ctx, steps); err != nil {
		return err
	}
	if err := r.stopMove(ctx, steps); err != nil {
		return err
	}
	leftover, err := r.liftThrottles(ctx, steps)
	if err != nil {
		return err
	}
	facts, err := r.settleMove(ctx, steps)
	if err != nil {
		return err
	}
	return r.save(ctx, steps, func(tx *store.Tx) error {
		if err := tx.LeaveRatesUnder(ctx, r.claim.ClusterKey, r.clusterName(), leftover); err != nil {
			return err
		}
		return r.record(ctx, tx, steps, facts)
	})
}

// recheckUnsent fails the steps of a resumed move that have not reached Kafka, if they may no longer run.
func (r *run) recheckUnsent(ctx context.Context, steps []change.Step) error {
	if r.change.Cancellation != nil || !slices.ContainsFunc(steps, isUnsent) {
		return nil
	}
	actions := r.actions(steps)
	now, _, err := r.standings(ctx, actions)
	if err != nil {
		return err
	}
	var untouched []*change.Step
	var unmoved []change.Action
	for i, s := range now {
		if isUnsent(steps[i]) && len(s.unsent) == len(actions[i].Target) {
			untouched, unmoved = append(untouched, &steps[i]), append(unmoved, actions[i])
		}
	}
	if len(untouched) == 0 {
		return nil
	}
	toCheck := withSequels(slices.Concat(unmoved, r.change.ActionsIn(change.StepPending)), len(unmoved))
	reason, _, err := r.Inventory.Recheck(ctx, r.change, toCheck)
	if err != nil || reason == "" {
		return err
	}
	for _, step := range untouched {
		fail(step, reason)
	}
	_, err = r.intend(ctx, steps...)
	return err
}

// reassign sends each step's partitions to their targets. A nil target cancels that partition's move.
func (r *run) reassign(ctx context.Context, steps []change.Step, targets []map[int32][]int32) (answers map[string]error, err error) {
	var requests []cluster.Reassignment
	for i, action := range r.actions(steps) {
		if len(targets[i]) > 0 {
			requests = append(requests, cluster.Reassignment{Topic: action.Topic, Replicas: targets[i]})
		}
	}
	if len(requests) == 0 {
		return nil, nil
	}
	return call(ctx, r, steps, func(ctx context.Context) map[string]error { return r.Writer.Reassign(ctx, requests) })
}

// stopMove cancels what is still on the way, so that nothing goes on unthrottled. It can be repeated.
func (r *run) stopMove(ctx context.Context, steps []change.Step) error {
	if !slices.ContainsFunc(steps, func(s change.Step) bool { return s.Saved.Outcome != change.StepApplied }) {
		return nil
	}
	actions := r.actions(steps)
	now, _, err := r.standings(ctx, actions)
	if err != nil {
		return err
	}
	cancels := make([]map[int32][]int32, len(steps))
	for i, s := range now {
		cancels[i] = map[int32][]int32{}
		for _, partition := range s.moving {
			cancels[i][partition] = nil
		}
	}
	answers, err := r.reassign(ctx, steps, cancels)
	if err != nil {
		return err
	}
	for i, action := range actions {
		if refusal := cluster.AsRefusal(answers[action.Topic]); refusal != nil {
			fail(&steps[i], fmt.Sprintf("Kafka refuses to stop the move of %s, which goes on without a throttle: %s", action.Topic, refusal))
		} else if answers[action.Topic] != nil {
			return problem.KafkaUnavailable.New("Kafka did not answer the cancelling of a move: %s", answers[action.Topic])
		}
	}
	return nil
}

// settleMove ends the steps by what every live broker shows, since a partition can arrive while its move
// is being stopped. It returns the topics with only what this move did to them.
func (r *run) settleMove(ctx context.Context, steps []change.Step) (facts plan.Facts, err error) {
	actions := r.actions(steps)
	names := plan.TopicsWritten(actions)
	var now []standing
	_, err = inventory.Poll(ctx, visibilityTimeout, func() (bool, error) {
		if now, facts, err = r.standings(ctx, actions); err != nil {
			return false, err
		}
		all, err := r.Inventory.OnEveryBroker(ctx, facts, names)
		if err != nil {
			return false, err
		}
		disputed := inventory.Disputed(all, names)
		// A broker that has yet to hear of a cancel shows the new replicas, out of sync.
		return !slices.ContainsFunc(names, func(name string) bool { return disputed[name] }) &&
			!slices.ContainsFunc(now, func(s standing) bool { return len(s.lagging) > 0 }), nil
	})
	if err != nil {
		return facts, err
	}
	for i, action := range actions {
		step := &steps[i]
		ours := slices.Concat(now[i].arrived, now[i].lagging)
		if step.State = step.Saved.Outcome; step.State == change.StepApplied {
			ours = slices.Collect(maps.Keys(action.Target.Replicas())) // it may have been moved on while others in its batch were copied
		}
		if step.Saved.Moved = len(ours); len(ours) == len(action.Target) {
			step.State, step.Error = change.StepApplied, ""
		}
		facts.View = withOnlyMoved(facts.View, action, ours)
	}
	return facts, nil
}

// withOnlyMoved shows the moved partitions at their targets and the action's others as they were planned from, so that
// where someone else has put them is recorded as done outside. Another order of the same replicas is ours: Kafka lists
// those to be dropped last, and keeps that order when the move is cancelled.
func withOnlyMoved(view cluster.View, action change.Action, moved []int32) cluster.View {
	i, exists := slices.BinarySearchFunc(view.Topics, action.Topic, cluster.CompareName)
	if !exists {
		return view
	}
	before, targets, partitions := action.Expect.Replicas(), action.Target.Replicas(), slices.Clone(view.Topics[i].Partitions)
	for j, p := range partitions {
		if slices.Contains(moved, p.ID) {
			partitions[j].Replicas = targets[p.ID]
		} else if was, planned := before[p.ID]; planned && !sameBrokers(was, p.Replicas) {
			partitions[j].Replicas = was
		}
	}
	view.Topics = slices.Clone(view.Topics)
	view.Topics[i].Partitions = partitions
	return view
}

func sameBrokers(a, b []int32) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func fail(step *change.Step, cause string) {
	step.Saved.Outcome, step.Error = change.StepFailed, cause
}

// failUnsent fails the steps that have not got as far as Kafka.
func failUnsent(steps []change.Step, cause string) {
	for i := range steps {
		if isUnsent(steps[i]) {
			fail(&steps[i], cause)
		}
	}
}

func isUndecided(step change.Step) bool { return step.Saved.Outcome == "" }

func isUnsent(step change.Step) bool { return isUndecided(step) && !step.Saved.Sent }
