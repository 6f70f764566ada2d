package move

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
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
