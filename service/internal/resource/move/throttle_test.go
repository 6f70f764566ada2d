package move

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestAThrottleAddsAndTakesOnlyItsOwnEntries(t *testing.T) {
	for name, c := range map[string]struct {
		partitions     int32
		before, during string // the follower list
	}{
		"none before":         {2, "", "0:2,1:2"},
		"one of ours before":  {2, "1:2,5:1", "0:2,1:2,5:1"},
		"all before":          {2, "*", "*"},
		"too many for a list": {6000, "", "*"},
	} {
		action := change.Action{Expect: change.Fields{}, Target: change.Fields{}}
		for partition := range c.partitions {
			field := change.PartitionField(change.ReplicasPrefix, partition)
			action.Expect[field], action.Target[field] = new("1"), new("1,2")
		}
		before := map[string]string{}
		if c.before != "" {
			before[followerReplicas] = c.before
		}
		topic := cluster.Topic{Configs: cluster.Configs{Overrides: before}}
		ours := throttledReplicas(action, before, map[int32]bool{})
		apply := func(keep map[string][]string) map[string]string {
			edit := throttleEdit(topic, ours, keep)
			topic.Configs = topic.Configs.With(edit.Set, edit.Remove, nil)
			return topic.Configs.Overrides
		}
		got := []any{apply(ours)[followerReplicas], apply(ours)[followerReplicas], apply(nil)}
		if diff := cmp.Diff([]any{c.during, c.during, before}, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
