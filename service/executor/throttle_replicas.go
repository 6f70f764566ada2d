package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
)

const (
	leaderReplicas   = "leader.replication.throttled.replicas"
	followerReplicas = "follower.replication.throttled.replicas"
	everyReplica     = "*"
	maxConfigValue   = 32767 // bytes, in Kafka's protocol and its metadata log
)

// throttledReplicas lists, by config key, the partition:broker pairs that a move needs and the topic lacks.
// It marks the brokers that will send or receive.
func throttledReplicas(action change.Action, overrides map[string]string, involved map[int32]bool) map[string][]string {
	needed := map[string][]string{}
	add := func(key string, partition int32, brokers []int32) {
		for _, broker := range brokers {
			involved[broker], needed[key] = true, append(needed[key], fmt.Sprintf("%d:%d", partition, broker))
		}
	}
	before := action.Expect.Replicas()
	for partition, target := range action.Target.Replicas() {
		if added := slices.DeleteFunc(target, func(id int32) bool { return slices.Contains(before[partition], id) }); len(added) > 0 {
			add(followerReplicas, partition, added)
			add(leaderReplicas, partition, before[partition])
		}
	}
	for key, entries := range needed {
		switch present := topicconfig.List(overrides[key]); {
		case slices.Contains(present, everyReplica):
			delete(needed, key)
		case len(present) == 0 && len(strings.Join(entries, ",")) > maxConfigValue:
			needed[key] = []string{everyReplica}
		default:
			needed[key] = withoutOurs(entries, present)
		}
	}
	return needed
}

// listEdit makes a topic's new list of throttled replicas from the present one and a move's entries.
type listEdit func(present, ours []string) []string

func withOurs(present, ours []string) []string {
	if slices.Contains(present, everyReplica) {
		return present
	}
	return slices.Concat(present, ours)
}

func withoutOurs(present, ours []string) []string {
	return slices.DeleteFunc(slices.Clone(present), func(entry string) bool { return slices.Contains(ours, entry) })
}

// editThrottledReplicas brings the topics' lists to what edit makes of them, on every broker.
func (r *run) editThrottledReplicas(ctx context.Context, steps []change.Step, edit listEdit) (refusal *cluster.Refusal, err error) {
	actions := r.actions(steps)
	var sent bool
	var unanswered error
	var settled time.Time
	done, err := inventory.Poll(ctx, visibilityTimeout, func() (bool, error) {
		edits, agreed, err := r.agreedEdits(ctx, actions, steps, edit)
		switch {
		case err != nil || agreed && len(edits) == 0:
			return true, err
		case unanswered != nil && time.Now().After(settled):
			return false, problem.KafkaUnavailable.New("Kafka did not answer a change to a throttle: %s", unanswered)
		case sent || !agreed:
			return false, nil
		}
		answers, err := call(ctx, r, steps, func(ctx context.Context) map[string]error { return r.Writer.EditConfigs(ctx, edits) })
		for _, answer := range answers {
			refusal, unanswered = cmp.Or(refusal, cluster.AsRefusal(answer)), answer
		}
		sent, settled = true, time.Now().Add(settleTime)
		return refusal != nil, err
	})
	if err == nil && !done {
		err = problem.KafkaUnavailable.New("the brokers do not all show a change to a throttle yet")
	}
	return refusal, err
}

// agreedEdits returns the writes that are still needed. A list is written whole, so they count only if
// every broker shows the same lists: one that lags or will not say could cost others their entries.
func (r *run) agreedEdits(ctx context.Context, actions []change.Action, steps []change.Step, edit listEdit) (edits []cluster.ConfigEdit, agreed bool, err error) {
	facts, err := r.readMoved(ctx, actions)
	if err != nil {
		return nil, false, err
	}
	all, err := r.Inventory.OnEveryBroker(ctx, facts, plan.TopicsWritten(actions))
	if err != nil {
		return nil, false, err
	}
	for i, action := range actions {
		topic, _ := facts.View.Topic(action.Topic)
		if topic.ID != action.Expect.Text(change.FieldID) {
			continue
		}
		if slices.ContainsFunc(all, func(other plan.Facts) bool { return !showsSameLists(other.View, topic) }) {
			return nil, false, nil
		}
		if next := throttleEdit(topic, steps[i].Saved.Throttled, edit); len(next.Set)+len(next.Remove) > 0 {
			edits = append(edits, next)
		}
	}
	return edits, true, nil
}

func showsSameLists(view cluster.View, topic cluster.Topic) bool {
	other, exists := view.Topic(topic.Name)
	theirs, ours := other.Configs.Overrides, topic.Configs.Overrides
	return exists && other.Configs.Unknown == "" && theirs[leaderReplicas] == ours[leaderReplicas] && theirs[followerReplicas] == ours[followerReplicas]
}

func throttleEdit(topic cluster.Topic, throttled map[string][]string, edit listEdit) cluster.ConfigEdit {
	next := cluster.ConfigEdit{Topic: topic.Name, Set: map[string]string{}}
	for key, ours := range throttled {
		present := topicconfig.List(topic.Configs.Overrides[key])
		switch list := slices.Compact(slices.Sorted(slices.Values(edit(present, ours)))); {
		case slices.Equal(list, present):
		case len(list) == 0:
			next.Remove = append(next.Remove, key)
		default:
			next.Set[key] = strings.Join(list, ",")
		}
	}
	return next
}
