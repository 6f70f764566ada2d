package move

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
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
			involved[broker] = true
			needed[key] = append(needed[key], fmt.Sprintf("%d:%d", partition, broker))
		}
	}
	before := action.Expect.Replicas()
	for partition, target := range action.Target.Replicas() {
		if added := cluster.Without(target, before[partition]); len(added) > 0 {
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

func withOurs(present, ours []string) []string {
	if slices.Contains(present, everyReplica) {
		return present
	}
	return slices.Concat(present, ours)
}

func withoutOurs(present, ours []string) []string {
	return slices.DeleteFunc(slices.Clone(present), func(entry string) bool { return slices.Contains(ours, entry) })
}

func showsSameLists(view cluster.View, topic cluster.Topic) bool {
	other, exists := view.Topic(topic.Name)
	theirs, ours := other.Configs.Overrides, topic.Configs.Overrides
	return exists && other.Configs.Unknown == "" && theirs[leaderReplicas] == ours[leaderReplicas] && theirs[followerReplicas] == ours[followerReplicas]
}

// throttleEdit leaves others' entries as they are, and of the move's own those in keep.
func throttleEdit(topic cluster.Topic, throttled, keep map[string][]string) cluster.ConfigEdit {
	next := cluster.ConfigEdit{Topic: topic.Name, Set: map[string]string{}}
	for key, ours := range throttled {
		present := topicconfig.List(topic.Configs.Overrides[key])
		switch list := resource.Distinct(withOurs(withoutOurs(present, ours), keep[key])); {
		case slices.Equal(list, present):
		case len(list) == 0:
			next.Remove = append(next.Remove, key)
		default:
			next.Set[key] = strings.Join(list, ",")
		}
	}
	return next
}

// othersLists returns the topic's lists without a move's own entries.
func othersLists(topic cluster.Topic, ours map[string][]string) map[string]string {
	lists := map[string]string{}
	for _, key := range []string{leaderReplicas, followerReplicas} {
		lists[key] = strings.Join(withoutOurs(topicconfig.List(topic.Configs.Overrides[key]), ours[key]), ",")
	}
	return lists
}

func joinLists(a, b map[string][]string) map[string][]string {
	joined := map[string][]string{}
	for _, key := range []string{leaderReplicas, followerReplicas} {
		if entries := union(a[key], b[key]); len(entries) > 0 {
			joined[key] = entries
		}
	}
	return joined
}

func sameLists(a, b map[string][]string) bool {
	return maps.EqualFunc(joinLists(a, nil), joinLists(b, nil), slices.Equal)
}
