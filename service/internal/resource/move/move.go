// Package move throttles, starts, follows and stops moves of replicas. Carry starts all the partitions of its
// topics at once, for a new replication factor. Roll starts a few at a time, for a drain and its like.
//
// A throttle has two halves: the replicas that it applies to, on the topic, and the rate, on each broker.
// Both are saved before they are set, and taken off last. Others' throttles are left as they were found.
package move

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// Lock is held by every change that moves replicas, because all moves share the brokers' throttle rates.
const Lock = "move"

// Verb words Kafka's refusal of a move.
const Verb = "move the replicas of"

// Abandoned says what is left of a move that nobody follows any more.
func Abandoned(step *change.Step, _ change.Action) string {
	saved := step.Saved
	left := "its move may be going on; check with kafka-reassign-partitions.sh --list"
	if saved.Outcome == change.StepApplied {
		left = "its replicas had arrived"
	}
	if len(saved.Throttled) > 0 {
		left += "; afterwards take its throttles off the topic"
	}
	for _, rates := range saved.Rates {
		unset := new("unset")
		left += fmt.Sprintf("; put the throttled rates of broker %d back to leader %s, follower %s",
			rates.Broker, *cmp.Or(rates.Before.Leader, unset), *cmp.Or(rates.Before.Follower, unset))
	}
	return left
}

// PartDone gives a move that did not finish the diff of the partitions that it has changed all the same.
func PartDone(action change.Action, facts resource.Facts, _ func(change.Action) bool) change.Action {
	action.Diff = nil
	topic, _ := facts.View.Topic(action.Topic)
	if topic.ID != action.Expect.Text(change.FieldID) {
		return action
	}
	before, after := change.Fields{}, change.Fields{}
	if factor, changes := action.Expect[change.FieldReplicationFactor]; changes {
		before[change.FieldReplicationFactor] = factor
		after[change.FieldReplicationFactor] = change.Number(topic.ReplicationFactor())
	}
	for _, p := range topic.Partitions {
		name := change.PartitionField(change.ReplicasPrefix, p.ID)
		if was, planned := action.Expect[name]; planned {
			before[name] = was
			after[name] = change.BrokerList(p.Replicas)
		}
	}
	action.Diff = fields.Compare(before, after)
	return action
}

// withOnlyMoved shows the moved partitions at their targets and the action's others as they were planned from, so that
// where someone else has put them is recorded as done outside. Another order of the same replicas is ours: Kafka lists
// those to be dropped last, and keeps that order when the move is cancelled.
func withOnlyMoved(view cluster.View, action change.Action, moved []int32) cluster.View {
	i, exists := slices.BinarySearchFunc(view.Topics, action.Topic, cluster.CompareName)
	if !exists {
		return view
	}
	before, targets := action.Expect.Replicas(), action.Target.Replicas()
	partitions := slices.Clone(view.Topics[i].Partitions)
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
