package topic

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/move"
)

const topicsMovedAtOnce = 50

var moveStep = resource.Step{
	Since:          1,
	Order:          resource.OrderMove,
	Event:          change.TopicUpdated,
	Verb:           move.Verb,
	Ability:        cluster.MoveReplicas,
	Admit:          admitThrottle,
	Rights:         ownTopic,
	SharedLock:     move.Lock,
	Describe:       describeMove,
	Apply:          applyMove,
	NeedsToRecheck: needsMovesAndCordons,
	Recheck:        recheckMove,
	PartDone:       move.PartDone,
	Abandoned:      move.Abandoned,
	Undo:           undoMove,
	Baseline:       movedBaseline,
	Write:          resource.Write{Carry: move.Carry, Batch: topicsMovedAtOnce, Stoppable: true},
}

func admitThrottle(p *resource.Planner, op change.Operation, action change.Action) {
	if action.Throttle > 0 {
		p.Offers(op, "/throttle", cluster.ThrottleMoves)
	}
}

// describeMove counts partitions where the replication factor, the fewest replicas of any, stays as it is.
func describeMove(action change.Action) []string {
	moved := slices.DeleteFunc(slices.Clone(action.Diff), func(d change.Diff) bool { return d.Field == change.FieldReplicationFactor })
	phrase := "change the replicas of " + fields.Count(len(moved), "partition")
	for _, diff := range action.Diff {
		if diff.Field == change.FieldReplicationFactor && !fields.Equal(diff.Field, diff.Before, diff.After) {
			phrase = fields.DescribeDiff([]change.Diff{diff})[0]
		}
	}
	if action.Throttle > 0 {
		phrase += " at up to " + units.FormatBytes(action.Throttle) + "/s"
	}
	return []string{phrase}
}

// applyMove is high if any partition loses a replica.
func applyMove(s *resource.State, action change.Action) change.Risk {
	before, after := edit(s, action, func(t *cluster.Topic) { t.Partitions = reassigned(t.Partitions, action.Target.Replicas()) })
	for i, p := range before.Partitions {
		if len(after.Partitions[i].Replicas) < len(p.Replicas) {
			return change.High
		}
	}
	return change.Medium
}

func needsMoves(action change.Action, n *resource.Needs) { n.Growing = append(n.Growing, action.Topic) }

func needsMovesAndCordons(action change.Action, n *resource.Needs) {
	needsMoves(action, n)
	n.Brokers.Cordons = true
}

func recheckNotMoving(s *resource.State, action change.Action) ([]string, error) {
	if s.Reassigning[action.Topic] {
		return []string{movingReplicas(action.Topic)}, nil
	}
	return nil, nil
}

func recheckMove(s *resource.State, action change.Action) ([]string, error) {
	moving, err := recheckNotMoving(s, action)
	return slices.Concat(deadTarget(s, action), cordonedTarget(s, action), moving), err
}

// deadTarget says so if a move needs a broker that is down: it could never finish.
func deadTarget(s *resource.State, action change.Action) []string {
	targets := action.Target.Replicas()
	for _, partition := range slices.Sorted(maps.Keys(targets)) {
		for _, id := range targets[partition] {
			if !s.View.IsUp(id) {
				return []string{"broker " + *change.Number(id) + ", which is to hold replicas of " + action.Topic + ", is down"}
			}
		}
	}
	return nil
}

func cordonedTarget(s *resource.State, action change.Action) []string {
	for _, t := range move.TransfersOf(action) {
		for _, id := range t.Added {
			if slices.Contains(s.Cordoned, id) {
				return []string{"broker " + *change.Number(id) + ", which is to get replicas of " + action.Topic + ", has been cordoned"}
			}
		}
	}
	return nil
}

func undoMove(undo *resource.Undo, action change.Action, _ change.Step) {
	if !wasEven(action) {
		return
	}
	op := undo.Update(action.Topic)
	op.ReplicationFactor = new(action.Expect.Int32(change.FieldReplicationFactor))
	if action.Throttle > 0 {
		op.Throttle = new(action.Throttle)
	}
}

// wasEven reports whether all partitions had as many replicas before a move. If not, no replication factor restores them.
func wasEven(action change.Action) bool {
	lists := action.Expect.Replicas()
	for _, replicas := range lists {
		if len(replicas) != int(action.Expect.Int32(change.FieldReplicationFactor)) {
			return false
		}
	}
	return len(lists) == int(action.Expect.Int32(change.FieldPartitions))
}
