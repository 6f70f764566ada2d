package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// The parts of a sink's offset in Connect's own form.
type (
	sinkPartition struct {
		Topic     string `json:"kafka_topic"`
		Partition int32  `json:"kafka_partition"`
	}
	sinkOffset struct {
		Offset int64 `json:"kafka_offset"`
	}
)

// resetConnector pins only its target. The connector runs until the reset, so its offsets are read once it has stopped.
func (b *builder) resetConnector(op change.Operation) {
	b.topics = append(b.topics, access.WholeCluster)
	reset := &change.ConnectorReset{ConnectorRef: change.ConnectorRef{Cluster: op.ConnectCluster, Name: op.Connector}}
	facts := b.state.Connectors[reset.ConnectorRef]
	if facts.Absent != nil {
		b.add(facts.Absent.Kind, op, "/connector", "%s", facts.Absent.Detail)
		return
	}
	reset.Type = facts.Type
	action := change.Action{Kind: change.ResetConnector, Connector: reset, Topics: []string{access.WholeCluster}, Target: change.Fields{}}
	var ok bool
	if facts.Type == cluster.SinkConnector {
		ok = b.sinkTarget(op, facts, &action)
	} else {
		reset.Offsets, ok = op.SourceOffsets, b.checkSourceTarget(op)
	}
	if ok {
		action.Diff = ConnectorDiff(*reset, facts.Offsets)
		b.emit(action, change.FieldConnector)
	}
}

// SinkTopics lists the topics that a sink reads or has offsets for.
func (c ConnectorFacts) SinkTopics() []string {
	if c.Type != cluster.SinkConnector {
		return nil
	}
	topics := slices.Clone(c.Topics)
	for _, offset := range connectorFields(c.Type, c.Offsets).Offsets() {
		topics = append(topics, offset.Topic)
	}
	return slices.DeleteFunc(distinct(topics), func(name string) bool { return cluster.CheckName(name) != nil })
}

func (b *builder) sinkTarget(op change.Operation, facts ConnectorFacts, action *change.Action) (ok bool) {
	for _, name := range facts.SinkTopics() {
		// Passing over a topic that cannot be read would reset the sink only in part.
		if b.state.View.Unreadable[name] != nil && (op.Topic == "" || op.Topic == name) {
			op.Topic = name
			return b.readable(op)
		}
	}
	topics := slices.DeleteFunc(facts.SinkTopics(), func(name string) bool { _, exists := b.state.View.Topic(name); return !exists })
	switch {
	case op.To == change.ToSourceOffsets:
		b.invalid(op, "/source_offsets", "%s is a sink; reset it to earliest, latest, time or offsets", problem.Quote(op.Connector))
		return false
	case len(topics) == 0:
		b.invalid(op, "/connector", "the sink %s reads no topic that exists, so it has nothing to reset", problem.Quote(op.Connector))
		return false
	case op.Topic != "" && !slices.Contains(topics, op.Topic):
		b.invalid(op, "/topic", "the sink %s does not read %s; it reads: %s", problem.Quote(op.Connector), op.Topic, joinSome(topics, reasonsShown))
		return false
	case op.Topic != "":
		topics = []string{op.Topic}
	}
	if action.Target, ok = b.targetOffsets(op, topics); !ok {
		return false
	}
	action.Connector.TopicIDs = map[string]string{}
	for _, offset := range action.Target.Offsets() {
		topic, _ := b.state.View.Topic(offset.Topic)
		action.Connector.TopicIDs[topic.Name] = topic.ID
	}
	action.Connector.Offsets = sinkOffsets(action.Target)
	action.Stake = b.state.moved(connectorFields(facts.Type, facts.Offsets), action.Target)
	return true
}

// sinkOffsets writes a sink's offsets in Connect's own form.
func sinkOffsets(target change.Fields) []cluster.ConnectorOffset {
	var offsets []cluster.ConnectorOffset
	for _, offset := range target.Offsets() {
		partition, _ := json.Marshal(sinkPartition{offset.Topic, offset.Partition})
		position, _ := json.Marshal(sinkOffset{offset.Offset})
		offsets = append(offsets, cluster.ConnectorOffset{Partition: partition, Offset: position})
	}
	return offsets
}

func (b *builder) checkSourceTarget(op change.Operation) bool {
	before := len(b.faults)
	if op.To != change.ToEarliest && op.To != change.ToSourceOffsets || op.Topic != "" {
		b.invalid(op, "/to", "%s is a source, whose offsets are its own and belong to no topic; reset it to earliest, or give source_offsets as its offsets route shows them",
			problem.Quote(op.Connector))
	}
	for i, offset := range op.SourceOffsets {
		if !isFlatObject(offset.Partition) || !isFlatObject(offset.Offset) && string(offset.Offset) != "null" {
			b.invalid(op, fmt.Sprintf("/source_offsets/%d", i), "each of source_offsets needs a partition and an offset, both objects of plain values; a null offset clears it")
		}
	}
	return len(b.faults) == before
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

// canonical writes JSON with its members in order and every digit of its numbers; nil for null.
func canonical(data json.RawMessage) *string {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || value == nil {
		return nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was just decoded
	return new(string(bytes.TrimSpace(out.Bytes())))
}

// connectorFields flattens offsets in Connect's form, a sink's as those of a group.
func connectorFields(connectorType string, offsets []cluster.ConnectorOffset) change.Fields {
	fields := change.Fields{}
	for _, offset := range offsets {
		var partition sinkPartition
		var position *sinkOffset
		if connectorType != cluster.SinkConnector {
			fields[sourceField(offset)] = canonical(offset.Offset)
		} else if json.Unmarshal(offset.Partition, &partition) == nil && json.Unmarshal(offset.Offset, &position) == nil && position != nil {
			fields[change.OffsetField(cluster.TopicPartition(partition))] = change.Number(position.Offset)
		}
	}
	return fields
}

func sourceField(offset cluster.ConnectorOffset) string {
	if partition := canonical(offset.Partition); partition != nil {
		return change.OffsetPrefix + *partition
	}
	return change.OffsetPrefix + "null"
}

// ConnectorDiff sets a reset against the offsets that the connector has.
func ConnectorDiff(reset change.ConnectorReset, offsets []cluster.ConnectorOffset) []change.Diff {
	before, target := connectorFields(reset.Type, offsets), connectorFields(reset.Type, reset.Offsets)
	if reset.Type == cluster.SinkConnector {
		return offsetDiff(before, target)
	}
	if len(reset.Offsets) == 0 {
		return Compare(before, nil)
	}
	var diffs []change.Diff
	for _, name := range target.Names() {
		diffs = append(diffs, change.Diff{Field: name, Before: before[name], After: target[name]})
	}
	return diffs
}

// ResetShown reports whether the connector's offsets are the target of the reset.
func ResetShown(reset change.ConnectorReset, offsets []cluster.ConnectorOffset) bool {
	return !slices.ContainsFunc(ConnectorDiff(reset, offsets), func(d change.Diff) bool { return !equal(d.Field, d.Before, d.After) })
}

// undoConnector returns the operation that puts the saved offsets back, if there is one.
func undoConnector(reset change.ConnectorReset, saved []cluster.ConnectorOffset) (change.Operation, bool) {
	op := change.Operation{Op: change.OpResetConnector, ConnectCluster: reset.Cluster, Connector: reset.Name}
	before := connectorFields(reset.Type, saved)
	if reset.Type == cluster.SinkConnector {
		op.To, op.Offsets = change.ToOffsets, only(before, connectorFields(reset.Type, reset.Offsets)).Offsets()
		return op, len(op.Offsets) > 0
	}
	op.To, op.SourceOffsets = change.ToSourceOffsets, slices.Clone(saved)
	for _, written := range reset.Offsets {
		if before[sourceField(written)] == nil {
			op.SourceOffsets = append(op.SourceOffsets, cluster.ConnectorOffset{Partition: written.Partition, Offset: json.RawMessage("null")})
		}
	}
	return op, len(op.SourceOffsets) > 0
}
