package topic

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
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
	Apply:          withinReach(applyMove),
	NeedsToRecheck: needsMovesAndTargets,
	Recheck:        recheckMove,
	RecheckTarget:  recheckReach,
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
	phrase := "change the replicas of " + words.Count(len(moved), "partition")
	for _, diff := range action.Diff {
		if diff.Field == change.FieldReplicationFactor && !fields.Equal(diff.Field, diff.Before, diff.After) {
			phrase = fields.DescribeDiff([]change.Diff{diff})[0]
		}
	}
	if action.Throttle > 0 {
		phrase += move.AtThrottle(action.Throttle)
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

func needsMovesAndTargets(action change.Action, n *resource.Needs) {
	needsMoves(action, n)
	n.Brokers.Targets = n.Brokers.Targets || len(move.Receivers(action)) > 0
}

func recheckNotMoving(s *resource.State, action change.Action) ([]string, error) {
	if s.Reassigning[action.Topic] {
		return []string{movingReplicas(action.Topic)}, nil
	}
	return nil, nil
}

func recheckMove(s *resource.State, action change.Action) ([]string, error) {
	reasons, err := recheckTargets(s, action)
	return append(deadTarget(s, action), reasons...), err
}

// deadTarget says so if a move needs a broker that is down: it could never finish.
func deadTarget(s *resource.State, action change.Action) []string {
	targets := action.Target.Replicas()
	for _, partition := range slices.Sorted(maps.Keys(targets)) {
		if down := move.HolderDown(s.View, action.Topic, targets[partition]); down != "" {
			return []string{down}
		}
	}
	return nil
}

// recheckTargets says so if a receiving broker has been cordoned, or if somebody is moving the topic.
func recheckTargets(s *resource.State, action change.Action) ([]string, error) {
	for _, id := range move.Receivers(action) {
		if err := s.Targets.Check(id); err != nil {
			return nil, err
		}
		if slices.Contains(s.Targets.Cordoned, id) {
			return []string{"broker " + *change.Number(id) + ", which is to get replicas of " + action.Topic + ", has been cordoned"}, nil
		}
	}
	return recheckNotMoving(s, action)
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
