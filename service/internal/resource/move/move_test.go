package move

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestTheOrderThatACancelledLoweringLeavesIsOurs(t *testing.T) {
	action := change.Action{Topic: "orders", Expect: change.Fields{"replicas.0": new("1,2,3"), "replicas.1": new("1,2,3")}}
	partitions := func(first, second []int32) []cluster.Partition {
		return []cluster.Partition{{ID: 0, Replicas: first}, {ID: 1, Replicas: second}}
	}
	view := cluster.View{Topics: []cluster.Topic{{Name: "orders", Partitions: partitions([]int32{1, 3, 2}, []int32{1, 3, 4})}}}
	if diff := cmp.Diff(partitions([]int32{1, 3, 2}, []int32{1, 2, 3}), withOnlyMoved(view, action, nil).Topics[0].Partitions); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyOldAndNewReplicasTogetherCountAsInflated(t *testing.T) {
	for _, c := range []struct {
		target string
		shown  []int32
		want   bool
	}{{"4,2,3", []int32{4, 2, 3, 1}, true}, {"1,3", []int32{1, 3, 2}, false}} {
		action := change.Action{Topic: "orders", Expect: change.Fields{"replicas.0": new("1,2,3")}, Target: change.Fields{"replicas.0": &c.target}}
		view := cluster.View{Topics: []cluster.Topic{{Name: "orders", Partitions: []cluster.Partition{{Replicas: c.shown}}}}}
		if got := standingOf(action, view, nil).inflated; got != c.want {
			t.Errorf("%v on the way to %s: got %t", c.shown, c.target, got)
		}
	}
}

func TestOnlyAPartitionThatWasStartedGetsItsOrderBack(t *testing.T) {
	action := change.Action{
		Topic:  "orders",
		Expect: change.Fields{"replicas.0": new("1,2"), "replicas.1": new("1,2")},
		Target: change.Fields{"replicas.0": new("3,2"), "replicas.1": new("3,2")},
	}
	partitions := []cluster.Partition{{ID: 0, Replicas: []int32{2, 1}}, {ID: 1, Replicas: []int32{2, 1}}}
	view := cluster.View{Topics: []cluster.Topic{{Name: "orders", Partitions: partitions}}}
	if diff := cmp.Diff(map[int32][]int32{1: {1, 2}}, leftByCancel(action, []int32{1}, view)); diff != "" {
		t.Error(diff)
	}
}
