package plan_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

func replicate(to int32) op { return op{Op: change.OpUpdate, Topic: "orders", ReplicationFactor: &to} }

// movingWorld has two partitions of one replica, the first of which is being moved.
func movingWorld(move cluster.Move) *world {
	w := worldOf(1, nil)
	w.topics["orders"].placed, w.moving = map[int32][]int32{0: move.Replicas}, map[string]bool{"orders": true}
	w.also = func(f *plan.Facts) { f.Moves = map[cluster.TopicPartition]cluster.Move{{Topic: "orders"}: move} }
	return w
}

func worldOf(replicas int32, overrides values) *world {
	w := newWorld(overrides)
	w.topics["orders"].partitions, w.topics["orders"].replicas = 2, replicas
	return w
}

func TestPlanningAMove(t *testing.T) {
	uneven, blind := worldOf(1, nil), worldOf(1, nil)
	uneven.topics["orders"].placed = map[int32][]int32{1: {0, 1, 2}}
	blind.also = func(f *plan.Facts) { f.MovesUnknown = "denied" }
	throttled := replicate(3)
	throttled.Throttle = new(int64(10 << 20))
	rebalance := cluster.Move{Replicas: []int32{1, 0}, Adding: []int32{1}, Removing: []int32{0}}
	raise := cluster.Move{Replicas: []int32{0, 1, 2}, Adding: []int32{1, 2}}
	for name, c := range map[string]struct {
		world *world
		op    op
		want  string // in the summary, or in the fault
		risk  change.Risk
	}{
		"up":                          {worldOf(1, nil), replicate(3), "replication_factor 1 -> 3", change.Medium},
		"down":                        {worldOf(3, nil), replicate(2), "replication_factor 3 -> 2", change.High},
		"throttled":                   {worldOf(1, nil), throttled, "1 -> 3 at up to 10.0 MiB/s", change.Medium},
		"as it is":                    {worldOf(2, nil), replicate(2), "nothing to change", change.Low},
		"the rest of a stopped move":  {uneven, replicate(3), "replication_factor 1 -> 3", change.Medium},
		"a stopped move taken back":   {uneven, replicate(1), "change the replicas of 1 partition", change.High},
		"up and down at once":         {uneven, replicate(2), "replication_factor 1 -> 2", change.High},
		"too many":                    {worldOf(1, nil), replicate(4), "3 brokers alive", change.Low},
		"as it is, while rebalancing": {movingWorld(rebalance), replicate(1), "nothing to change", change.Low},
		"up, while rebalancing":       {movingWorld(rebalance), replicate(2), "being moved", change.Low},
		"back, while going up":        {movingWorld(raise), replicate(1), "being moved", change.Low},
		"moves cannot be listed":      {blind, replicate(2), "will not list the moves", change.Low},
	} {
		result := c.world.build(c.op)
		got := result.Summary
		for _, fault := range result.Faults {
			got = fault.Detail
		}
		if !strings.Contains(got, c.want) || result.Risk != c.risk {
			t.Errorf("%s: got %q at %s risk, want %q at %s", name, got, result.Risk, c.want, c.risk)
		}
	}
}

func TestMinISRRisesAfterAMoveAndFallsBeforeIt(t *testing.T) {
	const key = "min.insync.replicas"
	for name, c := range map[string]struct {
		world *world
		ops   []op
		want  string
	}{
		"raised":                    {worldOf(1, values{key: "1"}), []op{replicate(3), set(key, "2")}, "reassign set_configs"},
		"raised by a removal":       {worldOf(1, values{key: "1"}), []op{replicate(3), unset(key)}, "reassign set_configs"},
		"raised with other changes": {worldOf(1, values{key: "1"}), []op{grow(3), replicate(3), set(key, "2"), set("segment.ms", day)}, "set_configs reassign set_configs add_partitions"},
		"lowered for the move":      {worldOf(1, nil), []op{replicate(3), set(key, "1")}, "set_configs reassign"},
		"lowered with the replicas": {worldOf(3, nil), []op{replicate(1), set(key, "1")}, "set_configs reassign"},
	} {
		pending := filed(c.world.mustBuild(t, c.ops...))
		var kinds []string
		for i, action := range pending.Plan.Actions {
			if reason, err := plan.Recheck(pending, pending.Plan.Actions[i:], c.world.facts()); reason != "" || err != nil {
				t.Errorf("%s: before step %d: %q, %v", name, i, reason, err)
			}
			c.world.apply(action)
			kinds = append(kinds, string(action.Kind))
		}
		if got := strings.Join(kinds, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAMoveGoesStale(t *testing.T) {
	for want, meanwhile := range map[string]func(*world){
		"replicas.1 is 2, not 0": func(w *world) { w.topics["orders"].placed = map[int32][]int32{1: {2}} },
		"partitions is 3":        func(w *world) { w.topics["orders"].partitions = 3 },
		"being moved":            func(w *world) { w.moving = map[string]bool{"orders": true} },
		"broker 2, which is to":  func(w *world) { w.also = func(f *plan.Facts) { f.View.Brokers = f.View.Brokers[:2] } },
	} {
		w := worldOf(1, nil)
		pending := filed(w.mustBuild(t, replicate(3)))
		meanwhile(w)
		if reason, err := plan.Recheck(pending, pending.Plan.Actions, w.facts()); err != nil || !strings.Contains(reason, want) {
			t.Errorf("got %q, %v; want %q", reason, err, want)
		}
	}
}

func TestTheUndoOfAMoveFollowsWhatItDid(t *testing.T) {
	for _, state := range []change.StepState{change.StepApplied, change.StepCancelled, change.StepFailed} {
		for moved := range 2 {
			done := filed(worldOf(1, nil).mustBuild(t, replicate(3)))
			done.Steps[0].State, done.Steps[0].Saved = state, &change.Saved{Moved: moved}
			var want []op
			if state == change.StepApplied || moved > 0 {
				want = []op{replicate(1)}
			}
			if diff := cmp.Diff(want, plan.Undo(done), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s with %d moved: %s", state, moved, diff)
			}
		}
	}
}

func TestAMoveOfUnevenPartitionsHasNoUndo(t *testing.T) {
	uneven := worldOf(1, nil)
	uneven.topics["orders"].placed = map[int32][]int32{1: {0, 1, 2}}
	for to := int32(1); to <= 3; to++ {
		if undo := plan.Undo(filed(uneven.mustBuild(t, replicate(to)))); len(undo) > 0 {
			t.Errorf("from 1 and 3 replicas to %d: got %+v", to, undo)
		}
	}
}
