// Package offsets holds what purges, groups' resets and sinks' resets share: choosing offsets in logs, and
// saying what that costs. It is pure.
package offsets

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// Needs asks for what Target reads.
func Needs(op change.Operation, n *resource.Needs) {
	if op.Topic != "" {
		n.Logs = append(n.Logs, op.Topic)
	}
	if op.Time != nil && !slices.ContainsFunc(n.Times, op.Time.Equal) {
		n.Times = append(n.Times, *op.Time)
	}
}

// Target pins where a reset goes in each partition of the topics. A shift counts from the committed offsets.
// It is false after a fault.
func Target(p *resource.Planner, op change.Operation, topics []string, committed change.Fields) (change.Fields, bool) {
	before := len(p.Faults)
	target := change.Fields{}
	checkOnly(p, op, topics)
	if len(p.Faults) > before {
		return nil, false
	}
	if op.To == change.ToOffsets {
		givenOffsets(p, op, topics, target)
		return target, len(p.Faults) == before
	}
	for _, name := range topics {
		topic, _ := p.View.Topic(name)
		for _, each := range topic.Partitions {
			if !isChosen(op, each.ID) {
				continue
			}
			partition := cluster.TopicPartition{Topic: name, Partition: each.ID}
			offset, ok := targetIn(p, op, partition, committed)
			if !ok {
				return nil, false
			}
			target[change.OffsetField(partition)] = change.Number(offset)
		}
	}
	return target, true
}

// targetIn returns an offset that lies in the partition's log. It is false after a fault.
func targetIn(p *resource.Planner, op change.Operation, partition cluster.TopicPartition, committed change.Fields) (int64, bool) {
	log := p.Logs[partition]
	if !log.Start.Known || !log.End.Known {
		unreadableLog(p, op, partition)
		return 0, false
	}
	start, end := log.Start.Value, log.End.Value
	switch op.To {
	case change.ToLatest:
		return end, true
	case change.ToTime:
		offset, found := p.AtTime[op.Time.UnixMilli()][partition]
		if !found {
			p.Add(problem.KafkaUnavailable, op, "/time", "Kafka cannot search partition %d of %s by time, as happens while a purged segment "+
				"is still on its disk; try again after the brokers' next retention check, by default within 5 minutes", partition.Partition, partition.Topic)
		}
		return min(max(offset, start), end), found
	case change.ToShift:
		from := offsetIn(committed[change.OffsetField(partition)])
		if from < 0 {
			p.Invalid(op, "/by", "there is no commit in partition %d of %s to shift from; name the partitions to shift in only_partitions",
				partition.Partition, partition.Topic)
			return 0, false
		}
		// The distance is limited and not the sum, which could overflow.
		return from + min(max(*op.By, start-from), end-from), true
	}
	return start, true
}

func isChosen(op change.Operation, partition int32) bool {
	return len(op.OnlyPartitions) == 0 || slices.Contains(op.OnlyPartitions, partition)
}

// checkOnly requires only_partitions to name partitions of one topic.
func checkOnly(p *resource.Planner, op change.Operation, topics []string) {
	if len(op.OnlyPartitions) > 0 && len(topics) > 1 {
		p.Invalid(op, "/only_partitions", "only_partitions needs topic, one of: %s", fields.JoinSome(topics))
		return
	}
	for i, id := range op.OnlyPartitions {
		if topic, _ := p.View.Topic(topics[0]); id < 0 || int(id) >= len(topic.Partitions) {
			noSuchPartition(p, op, fmt.Sprintf("/only_partitions/%d", i), topic, id)
		}
	}
	chosen := func(given change.Offset) bool { return isChosen(op, given.Partition) }
	if op.To == change.ToOffsets && !slices.ContainsFunc(op.Offsets, chosen) && len(op.OnlyPartitions) > 0 {
		p.Invalid(op, "/only_partitions", "none of offsets lies in only_partitions; remove only_partitions, or give an offset for one of them")
	}
}

func noSuchPartition(p *resource.Planner, op change.Operation, field string, topic cluster.Topic, id int32) {
	p.Invalid(op, field, "%s has no partition %d; its partitions are 0 to %d", topic.Name, id, len(topic.Partitions)-1)
}

func givenOffsets(p *resource.Planner, op change.Operation, topics []string, target change.Fields) {
	for i, given := range op.Offsets {
		at := fmt.Sprintf("/offsets/%d", i)
		if given.Topic == "" && len(topics) == 1 {
			given.Topic = topics[0]
		}
		partition := given.Place()
		topic, _ := p.View.Topic(given.Topic)
		switch log := p.Logs[partition]; {
		case !slices.Contains(topics, given.Topic):
			p.Invalid(op, at, "this offset must name its topic, one of: %s", fields.JoinSome(topics))
		case given.Partition < 0 || int(given.Partition) >= len(topic.Partitions):
			noSuchPartition(p, op, at+"/partition", topic, given.Partition)
		case !isChosen(op, given.Partition):
		case target[change.OffsetField(partition)] != nil:
			p.Invalid(op, at+"/partition", "partition %d of %s is given twice; keep one", given.Partition, given.Topic)
		case !log.Start.Known || !log.End.Known:
			unreadableLog(p, op, partition)
		case outside(given, log) != "":
			p.Invalid(op, at+"/offset", "%s; choose an offset in that range", outside(given, log))
		default:
			target[change.OffsetField(partition)] = change.Number(given.Offset)
		}
	}
}

func unreadableLog(p *resource.Planner, op change.Operation, at cluster.TopicPartition) {
	p.Add(problem.KafkaUnavailable, op, "", "Kafka does not give the offsets of partition %d of %s; try again when it has a leader", at.Partition, at.Topic)
}

// outside says so if the offset is not in the log. A consumer would then jump to wherever auto.offset.reset says.
func outside(offset change.Offset, log cluster.Range) string {
	if offset.Offset >= log.Start.Value && offset.Offset <= log.End.Value {
		return ""
	}
	return fmt.Sprintf("offset %d lies outside partition %d of %s, which runs from %d to %d", offset.Offset, offset.Partition, offset.Topic, log.Start.Value, log.End.Value)
}
