package connector

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// removeStep takes the place of a reset to earliest where the workers cannot be asked for one.
var removeStep = sourceStep(change.OffsetsDeleted, "remove the offsets of")

// removalOf returns a tombstone for each key that a worker could find an offset under.
func removalOf(stored resource.StoredOffsets) change.Fields {
	tombstones := change.Fields{}
	for key, last := range stored.Keys {
		if last.Value != nil || last.Away {
			tombstones[recordPrefix+key] = nil
		}
	}
	return tombstones
}

func lowerRemoval(p *resource.Planner, op change.Operation, facts resource.SourceFacts) {
	name := problem.Quote(op.Connector)
	absent := fmt.Sprintf("the Connect cluster %s has no connector %s", op.ConnectCluster, name)
	var keys, offsets int
	for _, stored := range facts.Topics {
		keys += len(stored.Keys)
		offsets += len(removalOf(stored))
	}
	switch {
	case offsets == 0 && facts.Type == cluster.SinkConnector:
		p.Add(problem.ConnectorNotFound, op, "/connector", "%s. It was a sink, whose offsets are in its consumer group; remove them with delete_group on %s",
			absent, groupInWords(facts.Group))
	case facts.Refusal != "" && !facts.Exists && facts.Type == "":
		p.Add(problem.ConnectorNotFound, op, "/connector", "%s, and whether a deleted one has left offsets cannot be told: %s", absent, facts.Refusal)
	case facts.Refusal != "":
		p.Invalid(op, "/connector", "%s", facts.Refusal)
	case facts.Hidden != "":
		p.Invalid(op, "/connector", "%s", whyHidden(name, facts))
	case keys == 0 && facts.Type == "":
		p.Add(problem.ConnectorNotFound, op, "/connector", "%s, and no source has left offsets under that name; list its connectors, "+
			"or with orphaned=true those that are deleted. A deleted sink's offsets are removed with delete_group", absent)
	case checkSourceTarget(p, op):
		for _, stored := range facts.Topics {
			if !emitRecords(p, op, change.RemoveSourceOffsets, stored, removalOf(stored), fieldOffsetCount) {
				return
			}
		}
	}
}

// groupInWords allows for a group whose name only the workers could fill in.
func groupInWords(group string) string {
	if group == "" {
		return "that group"
	}
	return problem.Quote(group)
}
