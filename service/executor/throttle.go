package executor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/problem"
	"github.com/topicgate/topicgate/internal/topicconfig"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
)

// A throttle has two halves: the replicas that it applies to, on the topic, and the rate, on each broker.
const (
	leaderReplicas   = "leader.replication.throttled.replicas"
	followerReplicas = "follower.replication.throttled.replicas"
)

// planThrottles works out what to add to the throttles that are there. A rate is only ever lowered.
func (r *run) planThrottles(ctx context.Context, steps []change.Step) (failure string, err error) {
	actions := r.actions(steps)
	for i := range steps {
		steps[i].Saved, steps[i].Tries = &change.Saved{}, 1
	}
	if actions[0].Throttle == 0 {
		return "", nil
	}
	facts, err := r.Inventory.Facts(ctx, plan.NeedsToObserve(actions))
	if err != nil {
		return "", err
	}
	var brokers []int32
	for i, action := range actions {
		topic, _ := facts.View.Topic(action.Topic)
		if topic.Configs.Unknown != "" {
			return "", problem.KafkaUnavailable.New("the throttles of %s cannot be read: %s", topic.Name, topic.Configs.Unknown)
		}
		var involved []int32
		steps[i].Saved.Throttled, involved = throttledReplicas(action, topic.Configs.Overrides)
		brokers = append(brokers, involved...)
	}
	slices.Sort(brokers)
	// A replica on a broker that is down sends nothing.
	brokers = slices.DeleteFunc(slices.Compact(brokers), func(id int32) bool {
		return !slices.ContainsFunc(facts.View.Brokers, func(b cluster.Broker) bool { return b.ID == id })
	})
	rates, err := r.Inventory.ThrottleRates(ctx, brokers)
	if err != nil && cluster.IsDenied(err) {
		return "the brokers' throttle rates cannot be read, so nothing was moved: " + err.Error(), nil
	} else if err != nil {
		return "", problem.KafkaUnavailable.New("the brokers' throttle rates cannot be read: %s", err)
	}
	for _, id := range brokers {
		before := rates[id]
		during := cluster.Rates{Leader: atMost(before.Leader, actions[0].Throttle), Follower: atMost(before.Follower, actions[0].Throttle)}
		steps[0].Saved.Rates = append(steps[0].Saved.Rates, change.RateChange{Broker: id, Before: before, During: during})
	}
	return "", nil
}

func atMost(rate *string, limit int64) *string {
	if rate != nil {
		if n, ok := topicconfig.Int(*rate); ok && n <= limit {
			return rate
		}
	}
	return change.Number(limit)
}

// throttledReplicas lists, by config key, the partition:broker pairs that a move needs and the topic lacks.
func throttledReplicas(action change.Action, overrides map[string]string) (entries map[string][]string, brokers []int32) {
	entries = map[string][]string{}
	present := map[string][]string{leaderReplicas: topicconfig.List(overrides[leaderReplicas]), followerReplicas: topicconfig.List(overrides[followerReplicas])}
	add := func(key string, partition, broker int32) {
		brokers = append(brokers, broker)
		if entry := fmt.Sprintf("%d:%d", partition, broker); !slices.Contains(present[key], entry) && !slices.Contains(present[key], "*") {
			entries[key] = append(entries[key], entry)
		}
	}
	before := action.Expect.Replicas()
	for partition, target := range action.Target.Replicas() {
		added := slices.DeleteFunc(target, func(id int32) bool { return slices.Contains(before[partition], id) })
		for _, broker := range added {
			add(followerReplicas, partition, broker)
		}
		for _, broker := range before[partition] {
			if len(added) > 0 {
				add(leaderReplicas, partition, broker)
			}
		}
	}
	return entries, brokers
}

// applyThrottles can be repeated. It returns Kafka's refusal as a failure.
func (r *run) applyThrottles(ctx context.Context, steps []change.Step) (failure string, err error) {
	rates := map[int32]cluster.Rates{}
	for _, rate := range steps[0].Saved.Rates {
		rates[rate.Broker] = rate.During
	}
	if len(rates) == 0 {
		return "", nil
	}
	answers, err := call(ctx, r, steps, func(ctx context.Context) map[int32]error { return r.Writer.SetThrottleRates(ctx, rates) })
	if err != nil {
		return "", err
	}
	for id, answer := range answers {
		return fmt.Sprintf("the throttle could not be set on broker %d, so nothing was moved: %s", id, answer), nil
	}
	refusal, err := r.editThrottledReplicas(ctx, steps, func(present, ours []string) []string { return slices.Concat(present, ours) })
	if refusal != nil {
		return "the throttle could not be set, so nothing was moved: " + refusal.Error(), nil
	}
	return "", err
}

// editThrottledReplicas brings the topics' lists to what edit makes of them, on every broker.
func (r *run) editThrottledReplicas(ctx context.Context, steps []change.Step, edit func(present, ours []string) []string) (refusal *cluster.Refusal, err error) {
	actions := r.actions(steps)
	needs := plan.NeedsToObserve(actions)
	sent := false
	done, err := inventory.Poll(ctx, visibilityTimeout, func() (bool, error) {
		facts, err := r.Inventory.Facts(ctx, needs)
		if err != nil {
			return false, err
		}
		all, err := r.Inventory.OnEveryBroker(ctx, facts, needs.Topics)
		if err != nil {
			return false, err
		}
		var edits []cluster.ConfigEdit
		for i := 0; i < len(all) && len(edits) == 0; i++ {
			edits = throttleEdits(actions, steps, all[i].View, edit)
		}
		if len(edits) == 0 || sent {
			return len(edits) == 0, nil
		}
		answers, err := call(ctx, r, steps, func(ctx context.Context) map[string]error { return r.Writer.EditConfigs(ctx, edits) })
		for _, answer := range answers {
			refusal = cmp.Or(refusal, cluster.AsRefusal(answer))
		}
		sent = len(answers) == 0
		return refusal != nil, err
	})
	if err == nil && !done {
		err = problem.KafkaUnavailable.New("the brokers do not all show a change to a throttle yet")
	}
	return refusal, err
}

func throttleEdits(actions []change.Action, steps []change.Step, view cluster.View, edit func(present, ours []string) []string) (edits []cluster.ConfigEdit) {
	for i, action := range actions {
		topic, _ := view.Topic(action.Topic)
		if topic.ID != action.Expect.Text(change.FieldID) {
			continue
		}
		next := cluster.ConfigEdit{Topic: action.Topic, Set: map[string]string{}}
		for key, ours := range steps[i].Saved.Throttled {
			present := topicconfig.List(topic.Configs.Overrides[key])
			switch value := strings.Join(topicconfig.List(strings.Join(edit(slices.Clone(present), ours), ",")), ","); {
			case value == strings.Join(present, ",") && topic.Configs.Unknown == "" || slices.Contains(present, "*"):
			case value == "":
				next.Remove = append(next.Remove, key)
			default:
				next.Set[key] = value
			}
		}
		if len(next.Set)+len(next.Remove) > 0 {
			edits = append(edits, next)
		}
	}
	return edits
}

// liftThrottles takes off what the move added. It returns the rates of brokers that are down, to be put back later.
func (r *run) liftThrottles(ctx context.Context, steps []change.Step) (leftover []change.RateChange, err error) {
	if len(steps[0].Saved.Rates) == 0 {
		return nil, nil
	}
	refusal, err := r.editThrottledReplicas(ctx, steps, func(present, ours []string) []string {
		return slices.DeleteFunc(present, func(entry string) bool { return slices.Contains(ours, entry) })
	})
	if err != nil {
		return nil, err
	} else if refusal != nil {
		return nil, problem.KafkaDenied.New("the throttle of a move cannot be taken off: %s", refusal)
	}
	failures, err := call(ctx, r, steps, func(ctx context.Context) map[int32]error { return r.restoreRates(ctx, steps[0].Saved.Rates) })
	return slices.DeleteFunc(slices.Clone(steps[0].Saved.Rates), func(rate change.RateChange) bool { return failures[rate.Broker] == nil }), err
}

// restoreRates puts rates back, except those that someone else has set since. It returns the errors by broker.
func (c Cluster) restoreRates(ctx context.Context, changes []change.RateChange) map[int32]error {
	var brokers []int32
	for _, rate := range changes {
		brokers = append(brokers, rate.Broker)
	}
	current, readErr := c.Inventory.ThrottleRates(ctx, brokers)
	failures, restored := map[int32]error{}, map[int32]cluster.Rates{}
	for _, rate := range changes {
		now, read := current[rate.Broker]
		if !read {
			failures[rate.Broker] = cmp.Or(readErr, errUnanswered)
			continue
		}
		restored[rate.Broker] = cluster.Rates{
			Leader:   restore(now.Leader, rate.During.Leader, rate.Before.Leader),
			Follower: restore(now.Follower, rate.During.Follower, rate.Before.Follower),
		}
	}
	maps.Copy(failures, c.Writer.SetThrottleRates(ctx, restored))
	// A broker shows its new rates a moment after it has accepted them.
	_, _ = inventory.Poll(ctx, settleTime, func() (bool, error) {
		shown, _ := c.Inventory.ThrottleRates(ctx, slices.Collect(maps.Keys(restored)))
		for id, rates := range shown {
			if rates.Inherited = false; failures[id] == nil && !reflect.DeepEqual(rates, restored[id]) {
				return false, nil
			}
		}
		return true, nil
	})
	return failures
}

func restore(now, ours, before *string) *string {
	if now != nil && *now == *ours {
		return before
	}
	return now
}
