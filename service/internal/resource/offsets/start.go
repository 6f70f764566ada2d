package offsets

import (
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// A reset to the earliest record or to a time means the first such record that is left. So where retention has
// passed the planned offset, the reset goes to the log's start. That skips no record which exists.
// All other offsets stay as planned.

// AsksForFirstRecord reports whether a reset asks for the first record, of all or from a time on.
func AsksForFirstRecord(op change.Operation) bool {
	return op.To == change.ToEarliest || op.To == change.ToTime
}

// Starts returns the starts of those logs that now begin after the reset's offset.
func Starts(action change.Action, facts resource.Facts) change.Fields {
	starts := change.Fields{}
	for _, offset := range action.Target.Offsets() {
		if start := facts.Logs[offset.Place()].Start; start.Known && start.Value > offset.Offset {
			starts[change.OffsetField(offset.Place())] = change.Number(start.Value)
		}
	}
	return starts
}

// Retarget returns a reset that goes to these later offsets in place of its own, with its diff and stake to match.
func Retarget(action change.Action, later change.Fields) change.Action {
	action.Target = maps.Clone(action.Target)
	maps.Copy(action.Target, later)
	action.Diff = slices.Clone(action.Diff)
	replayed := *action.Stake.Replayed
	for i, planned := range action.Diff {
		action.Diff[i].After = action.Target[planned.Field]
		replayed -= replays(planned) - replays(action.Diff[i])
	}
	action.Stake = &change.Stake{Replayed: new(max(replayed, 0)), Skipped: action.Stake.Skipped}
	return action
}

// replays counts the records by which a reset takes a partition back.
func replays(diff change.Diff) int64 { return max(-Distance(diff), 0) }
