package topic

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/move"
)

// rollingMoveStep puts partitions on other brokers, and keeps their number of replicas. The operations on brokers plan it.
var rollingMoveStep = resource.Step{
	Since:          2,
	Order:          resource.OrderMove,
	Event:          change.TopicUpdated,
	Verb:           move.Verb,
	Ability:        cluster.MoveReplicas,
	Admit:          admitThrottle,
	Rights:         ownTopic,
	SharedLock:     move.Lock,
	Unguarded:      true,
	Describe:       describeRollingMove,
	Apply:          applyMove,
	NeedsToRecheck: needsMovesAndTargets,
	Recheck:        recheckRollingMove,
	PartDone:       move.PartDone,
	Abandoned:      move.Abandoned,
	Afterwards:     afterSkipping,
	Undo:           moveBack,
	Baseline:       movedBaseline,
	Write:          resource.Write{Carry: move.Roll, Rolling: true, Stoppable: true},
}

func describeRollingMove(action change.Action) (phrases []string) {
	var copied, reordered int
	for _, t := range move.TransfersOf(action) {
		if len(t.Added) > 0 {
			copied++
		} else {
			reordered++
		}
	}
	if copied > 0 {
		phrase := "move replicas of " + words.Count(copied, "partition")
		if action.Throttle > 0 {
			phrase += move.AtThrottle(action.Throttle)
		}
		phrases = append(phrases, phrase)
	}
	if reordered > 0 {
		phrases = append(phrases, "reorder the replicas of "+words.Count(reordered, "partition"))
	}
	return phrases
}

func recheckRollingMove(s *resource.State, action change.Action) ([]string, error) {
	if down := move.TargetDown(s.View, action.Topic, move.TransfersOf(action)...); down != "" {
		return []string{down}, nil
	}
	return recheckTargets(s, action)
}

func afterSkipping(_ change.Change, _ change.Action, step change.Step) string {
	if step.State != change.StepSkipped {
		return ""
	}
	return "Topics that were deleted or changed meanwhile were skipped, as their steps say; the same request plans whatever is left"
}

// moveBack leaves out the partitions that a step has ended without moving.
func moveBack(undo *resource.Undo, action change.Action, step change.Step) {
	whole := step.State == change.StepApplied || step.State == change.StepApplying || step.State == change.StepPending
	op := change.Operation{Op: change.OpMoveReplicas, Topic: action.Topic}
	for _, t := range move.TransfersOf(action) {
		if whole || slices.Contains(step.Saved.Window.Arrived, t.Partition) {
			op.Replicas = append(op.Replicas, change.Placement{Partition: t.Partition, Brokers: t.Before})
		}
	}
	if action.Throttle > 0 {
		op.Throttle = new(action.Throttle)
	}
	if len(op.Replicas) > 0 {
		undo.Add(op)
	}
}
