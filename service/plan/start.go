package plan

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

// resetKey ties a reset's action to its operation.
type resetKey struct {
	group, topic string
	connector    change.ConnectorRef
}

func resetKeyOf(action change.Action) resetKey {
	if action.Connector != nil {
		return resetKey{connector: action.Connector.ConnectorRef}
	}
	return resetKey{group: action.Group, topic: action.Topic}
}

// resetsToFirstRecord returns the plan's resets that ask for the first record, of all or from a time on.
func resetsToFirstRecord(p change.Plan) map[resetKey]bool {
	resets := map[resetKey]bool{}
	for _, op := range p.Operations {
		switch {
		case op.To != change.ToEarliest && op.To != change.ToTime:
		case op.Op == change.OpResetOffsets:
			resets[resetKey{group: op.Group, topic: op.Topic}] = true
		case op.Op == change.OpResetConnector:
			resets[resetKey{connector: change.ConnectorRef{Cluster: op.ConnectCluster, Name: op.Connector}}] = true
		}
	}
	return resets
}

// FollowSameStarts reports whether two plans have the same resets follow the start of their logs.
// A digest does not say: it holds the offsets, but not whether they were asked for by number.
func FollowSameStarts(a, b change.Plan) bool {
	return maps.Equal(resetsToFirstRecord(a), resetsToFirstRecord(b))
}

// FollowStarts returns the plan's actions as they would be written now. A reset to the earliest record or to a time
// means the first such record that is left, so where retention has passed its offset, it goes to the log's start.
// That skips no record which exists. All other offsets stay as planned.
func FollowStarts(p change.Plan, actions []change.Action, facts Facts) []change.Action {
	resets := resetsToFirstRecord(p)
	if len(resets) == 0 {
		return actions
	}
	actions = slices.Clone(actions)
	for i, action := range actions {
		if !resets[resetKeyOf(action)] {
			continue
		}
		starts := change.Fields{}
		for _, offset := range action.Target.Offsets() {
			partition := cluster.TopicPartition{Topic: offset.Topic, Partition: offset.Partition}
			if start := facts.Logs[partition].Start; start.Known && start.Value > offset.Offset {
				starts[change.OffsetField(partition)] = change.Number(start.Value)
			}
		}
		actions[i] = WithOffsets(action, starts)
	}
	return actions
}

// WithOffsets returns a reset that goes to these later offsets in place of its own, with its diff and stake to match.
func WithOffsets(action change.Action, offsets change.Fields) change.Action {
	if len(offsets) == 0 {
		return action
	}
	action.Target = maps.Clone(action.Target)
	maps.Copy(action.Target, offsets)
	action.Diff = slices.Clone(action.Diff)
	replayed := *action.Stake.Replayed
	for i, diff := range action.Diff {
		action.Diff[i].After = action.Target[diff.Field]
		replayed -= replays(diff) - replays(action.Diff[i])
	}
	action.Stake = &change.Stake{Replayed: new(max(replayed, 0)), Skipped: action.Stake.Skipped}
	if action.Connector != nil {
		reset := *action.Connector
		reset.Offsets = sinkOffsets(action.Target)
		action.Connector = &reset
	}
	return action
}

// replays counts the records by which a reset takes a partition back.
func replays(diff change.Diff) int64 {
	if diff.Before == nil {
		return 0
	}
	before, _ := topicconfig.Int(*diff.Before)
	after, _ := topicconfig.Int(*diff.After)
	return max(before-after, 0)
}
