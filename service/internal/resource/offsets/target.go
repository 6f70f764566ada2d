// Package offsets holds what purges, groups' resets and sinks' resets share: choosing offsets in logs, and
// saying what that costs. It is pure.
package offsets

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// CheckTo checks where a reset goes, and fills in a "to" that its other fields imply.
// Each of withValue is a value of "to", and also the name of the field that goes with it.
func CheckTo(f *resource.Faults, op change.Operation, withValue ...string) change.Operation {
	targets := append([]string{change.ToEarliest, change.ToLatest}, withValue...)
	allGiven := op.Given()
	for _, field := range withValue {
		given := slices.Contains(allGiven, field)
		if given {
			op.To = cmp.Or(op.To, field)
		}
		if given && op.To != field {
			f.Invalid(op, "/"+field, "%s goes with \"to\": %q, not with %s; remove one of them", field, field, problem.Quote(op.To))
		} else if !given && op.To == field {
			f.Invalid(op, "/"+field, "\"to\": %q needs %s; add it", field, field)
		}
	}
	if op.To == "" {
		f.Invalid(op, "/to", "%s needs to; %s", op.Op, suggest.Hint("", targets))
	} else if !slices.Contains(targets, op.To) {
		f.Invalid(op, "/to", "to cannot be %s; %s", problem.Quote(op.To), suggest.Hint(op.To, targets))
	}
	CheckTime(f, op)
	return op
}

// CheckTime refuses times that Kafka would read as its markers for the start and the end.
func CheckTime(f *resource.Faults, op change.Operation) {
	if op.Time != nil && op.Time.UnixMilli() < 0 {
		f.Invalid(op, "/time", "time lies before 1970; give a later one")
	}
}

// Needs asks for what Target reads.
func Needs(op change.Operation, n *resource.Needs) {
	if op.Topic != "" {
		n.Logs = append(n.Logs, op.Topic)
	}
	if op.Time != nil && !slices.ContainsFunc(n.Times, op.Time.Equal) {
		n.Times = append(n.Times, *op.Time)
	}
}

// Target pins where a reset goes in each partition of the topics. It is false after a fault.
func Target(p *resource.Planner, op change.Operation, topics []string) (change.Fields, bool) {
	before := len(p.Faults)
	target := change.Fields{}
	if op.To == change.ToOffsets {
		givenOffsets(p, op, topics, target)
		return target, len(p.Faults) == before
	}
	for _, name := range topics {
		topic, _ := p.View.Topic(name)
		for _, each := range topic.Partitions {
			partition := cluster.TopicPartition{Topic: name, Partition: each.ID}
			log := p.Logs[partition]
			offset := log.Start
			switch op.To {
			case change.ToLatest:
				offset = log.End
			case change.ToTime:
				offset.Value, offset.Known = p.AtTime[op.Time.UnixMilli()][partition]
				offset.Value = min(max(offset.Value, log.Start.Value), log.End.Value)
			}
			if !offset.Known || !log.Start.Known || !log.End.Known {
				unreadableLog(p, op, partition)
				return nil, false
			}
			target[change.OffsetField(partition)] = change.Number(offset.Value)
		}
	}
	return target, true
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
			p.Invalid(op, at+"/partition", "%s has no partition %d; its partitions are 0 to %d", given.Topic, given.Partition, len(topic.Partitions)-1)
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

// NeedsToRecheck asks for what Recheck and Starts read.
func NeedsToRecheck(action change.Action, n *resource.Needs) {
	for _, offset := range action.Target.Offsets() {
		n.Logs = append(n.Logs, offset.Topic)
	}
}

// Recheck says which offsets of a reset no longer lie in their logs. topicIDs holds the ids that some of the topics must have.
func Recheck(s *resource.State, action change.Action, topicIDs map[string]string) ([]string, error) {
	var reasons []string
	for _, offset := range action.Target.Offsets() {
		topic, exists := s.View.Topic(offset.Topic)
		log := s.Logs[offset.Place()]
		switch {
		case !exists:
			return []string{offset.Topic + " was deleted"}, nil
		case cmp.Or(topicIDs[topic.Name], topic.ID) != topic.ID:
			return []string{offset.Topic + " was deleted and created again"}, nil
		case !log.Start.Known || !log.End.Known:
			return nil, fmt.Errorf("the offsets of partition %d of %s cannot be read", offset.Partition, offset.Topic)
		}
		if reason := outside(offset, log); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	return reasons, nil
}
