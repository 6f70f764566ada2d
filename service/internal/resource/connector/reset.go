package connector

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/offsets"
)

var resetOp = resource.Op{
	Fields:  []string{"connect_cluster", "connector", "topic", "to", "time", "offsets", "by", "only_partitions", "source_offsets"},
	Subject: subject,
	Check:   checkReset,
	Needs:   needsToReset,
	Lower:   lowerReset,
}

// The connector runs until the reset, so the plan pins only the target. The offsets that
// the reset replaces are read once the connector has stopped, and saved with the step.
var resetStep = resource.Step{
	Since:          1,
	Order:          resource.OrderConnectorOffsets,
	Event:          change.OffsetsReset,
	Verb:           "reset the offsets of",
	Rights:         wholeCluster,
	Describe:       offsets.Describe,
	Apply:          resource.AlwaysHigh,
	Overwrites:     true,
	DiffMoves:      true,
	NeedsToRecheck: offsets.NeedsToRecheck,
	RecheckTarget:  recheckReset,
	Follow:         &resource.Follow{Asked: offsets.AsksForFirstRecord, Moved: offsets.Starts, Retarget: retarget},
	Diff:           savedDiff,
	Abandoned:      abandoned,
	Undo:           undoReset,
	Write:          resource.Write{Carry: carryReset, Batch: 1},
}

func checkReset(f *resource.Faults, op change.Operation) (change.Operation, bool) {
	before := len(*f)
	checkNames(f, op)
	if op.Topic != "" {
		f.CheckTopicName(op)
	}
	if op.To == change.ToOffsets && len(op.SourceOffsets) > 0 && len(op.Offsets) == 0 {
		op.To = change.ToSourceOffsets
	}
	op = offsets.CheckTo(f, op, change.ToTime, change.ToOffsets, change.ToShift, change.ToSourceOffsets)
	return op, len(*f) == before
}

func needsToReset(op change.Operation, n *resource.Needs) {
	offsets.Needs(op, n)
	if op.To == change.ToEarliest {
		n.Emptied = append(n.Emptied, keyOf(subject(op).Ref))
	}
}

func lowerReset(p *resource.Planner, op change.Operation) {
	key := keyOf(subject(op).Ref)
	if source, outOfReach := p.Sources[key]; outOfReach {
		lowerRemoval(p, op, source)
		return
	}
	facts := p.Connectors[key]
	if facts.Absent != nil {
		p.Add(facts.Absent.Kind, op, "/connector", "%s", facts.Absent.Detail)
		return
	}
	action := change.Action{
		Kind:      change.ResetConnector,
		Connector: &change.ConnectorReset{ConnectorRef: key, Type: facts.Type},
		Topics:    []string{access.WholeCluster},
		Target:    change.Fields{},
	}
	var ok bool
	if facts.Type == cluster.SinkConnector {
		ok = sinkTarget(p, op, facts, &action)
	} else {
		ok = checkSourceTarget(p, op)
		action.Connector.Offsets = op.SourceOffsets
	}
	if ok {
		action.Diff = Diff(*action.Connector, facts.Offsets)
		p.Emit(action, change.FieldConnector)
	}
}

// sinkTarget pins the offsets of a sink's reset in the action. It is false after a fault.
func sinkTarget(p *resource.Planner, op change.Operation, facts resource.ConnectorFacts, action *change.Action) (ok bool) {
	for _, name := range facts.SinkTopics() {
		// Passing over a topic that cannot be read would reset the sink only in part.
		if p.View.Unreadable[name] != nil && (op.Topic == "" || op.Topic == name) {
			op.Topic = name
			return p.Readable(op)
		}
	}
	topics := slices.DeleteFunc(facts.SinkTopics(), func(name string) bool {
		_, exists := p.View.Topic(name)
		return !exists
	})
	switch {
	case op.To == change.ToSourceOffsets:
		p.Invalid(op, "/source_offsets", "%s is a sink; reset it to earliest, latest, time, offsets or shift", problem.Quote(op.Connector))
		return false
	case len(topics) == 0:
		p.Invalid(op, "/connector", "the sink %s reads no topic that exists, so it has nothing to reset", problem.Quote(op.Connector))
		return false
	case op.Topic != "" && !slices.Contains(topics, op.Topic):
		p.Invalid(op, "/topic", "the sink %s does not read %s; it reads: %s", problem.Quote(op.Connector), op.Topic, fields.JoinSome(topics))
		return false
	case op.Topic != "":
		topics = []string{op.Topic}
	}
	committed := flatten(facts.Type, facts.Offsets)
	action.Target, ok = offsets.Target(p, op, topics, committed)
	if !ok {
		return false
	}
	action.Connector.TopicIDs = map[string]string{}
	for _, offset := range action.Target.Offsets() {
		topic, _ := p.View.Topic(offset.Topic)
		action.Connector.TopicIDs[topic.Name] = topic.ID
	}
	action.Connector.Offsets = sinkOffsets(action.Target)
	action.Stake = offsets.Stake(p.State, committed, action.Target)
	return true
}

func checkSourceTarget(p *resource.Planner, op change.Operation) bool {
	before := len(p.Faults)
	if op.To != change.ToEarliest && op.To != change.ToSourceOffsets || op.Topic != "" || len(op.OnlyPartitions) > 0 {
		p.Invalid(op, "/to", "%s is a source, whose offsets are its own and belong to no topic; reset it to earliest, or give source_offsets as its offsets route shows them",
			problem.Quote(op.Connector))
	}
	for i, offset := range op.SourceOffsets {
		if !isFlatObject(offset.Partition) || !isFlatObject(offset.Offset) && string(offset.Offset) != "null" {
			p.Invalid(op, fmt.Sprintf("/source_offsets/%d", i), "each of source_offsets needs a partition and an offset, both objects of plain values; a null offset clears it")
		}
	}
	return len(p.Faults) == before
}

func isFlatObject(data json.RawMessage) bool {
	var members map[string]json.RawMessage
	if json.Unmarshal(data, &members) != nil || members == nil {
		return false
	}
	for _, value := range members {
		if value[0] == '{' || value[0] == '[' {
			return false
		}
	}
	return true
}

func recheckReset(s *resource.State, action change.Action) ([]string, error) {
	return offsets.Recheck(s, action, action.Connector.TopicIDs)
}

func retarget(action change.Action, later change.Fields) change.Action {
	action = offsets.Retarget(action, later)
	reset := *action.Connector
	reset.Offsets = sinkOffsets(action.Target)
	action.Connector = &reset
	return action
}
