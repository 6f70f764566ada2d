package connector

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// This file reads what a reset has saved: for the history, for an undo, and for whoever must clean up after it.

func savedDiff(action change.Action, step change.Step) []change.Diff {
	return Diff(*action.Connector, step.Saved.Offsets)
}

// undoReset puts the saved offsets back. A source also loses the partitions that only the reset has given it.
func undoReset(undo *resource.Undo, action change.Action, step change.Step) {
	if step.Saved == nil || !step.Saved.Sent {
		return
	}
	reset := action.Connector
	op := change.Operation{Op: change.OpResetConnector, ConnectCluster: reset.Cluster, Connector: reset.Name}
	before := flatten(reset.Type, step.Saved.Offsets)
	if reset.Type == cluster.SinkConnector {
		op.To = change.ToOffsets
		op.Offsets = fields.Only(before, flatten(reset.Type, reset.Offsets)).Offsets()
	} else {
		op.To = change.ToSourceOffsets
		op.SourceOffsets = slices.Clone(step.Saved.Offsets)
		for _, written := range reset.Offsets {
			if before[sourceField(written)] == nil {
				op.SourceOffsets = append(op.SourceOffsets, cluster.ConnectorOffset{Partition: written.Partition, Offset: json.RawMessage("null")})
			}
		}
	}
	if len(op.Offsets)+len(op.SourceOffsets) > 0 {
		undo.Add(op)
	}
}

func abandoned(step *change.Step, action change.Action) string {
	saved := step.Saved
	outcome := "its offsets were not reset"
	switch {
	case saved.Outcome == change.StepApplied:
		step.State = change.StepApplied
		outcome = "its offsets were reset"
	case saved.Unconfirmed || saved.Sent && saved.Outcome == "":
		saved.Unconfirmed = true // so that the change offers an undo
		outcome = "its offsets may have been reset"
	}
	return fmt.Sprintf("%s, and %s may be left stopped; it was %s", outcome, action.Ref(), saved.ConnectorState)
}
