package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
)

const maxGroupName = 1024

var resetTargets = []string{change.ToEarliest, change.ToLatest, change.ToTime, change.ToOffsets, change.ToSourceOffsets}

// checkReset checks an operation on a group or a connector, and fills in a "to" that its other fields imply.
func (f *faults) checkReset(op change.Operation) (change.Operation, bool) {
	before := len(*f)
	given := givenFields(op)
	for _, field := range []string{"group", "connect_cluster", "connector"} {
		if slices.Contains(fieldsOf[op.Op], field) && !given[field] {
			f.invalid(op, "/"+field, "%s needs %s; add it", op.Op, field)
		}
	}
	f.checkLength(op, "/group", "the name", op.Group+op.ConnectCluster+op.Connector, maxGroupName)
	if op.Topic == "" && op.Op == change.OpResetOffsets {
		f.invalid(op, "/topic", "%s needs topic; give one operation for each topic of the group", op.Op)
	} else if err := cluster.CheckName(op.Topic); err != nil && op.Topic != "" {
		f.invalid(op, "/topic", "%s", err)
	}
	if op.Op == change.OpDeleteGroup {
		return op, len(*f) == before
	}
	if op.To == change.ToOffsets && given[change.ToSourceOffsets] && !given[change.ToOffsets] {
		op.To = change.ToSourceOffsets
	}
	targets := resetTargets
	if op.Op == change.OpResetOffsets {
		targets = targets[:len(targets)-1]
	}
	// These values of "to" are also the names of the fields that go with them.
	for _, field := range targets[2:] {
		if given[field] {
			op.To = cmp.Or(op.To, field)
		}
		if given[field] && op.To != field {
			f.invalid(op, "/"+field, "%s goes with \"to\": %q, not with %s; remove one of them", field, field, problem.Quote(op.To))
		} else if !given[field] && op.To == field {
			f.invalid(op, "/"+field, "\"to\": %q needs %s; add it", field, field)
		}
	}
	if op.To == "" {
		f.invalid(op, "/to", "%s needs to; %s", op.Op, suggest.Hint("", targets))
	} else if !slices.Contains(targets, op.To) {
		f.invalid(op, "/to", "to cannot be %s; %s", problem.Quote(op.To), suggest.Hint(op.To, targets))
	}
	f.checkTime(op)
	return op, len(*f) == before
}

// checkTime refuses times that Kafka would read as its markers for the start and the end.
func (f *faults) checkTime(op change.Operation) {
	if op.Time != nil && op.Time.UnixMilli() < 0 {
		f.invalid(op, "/time", "time lies before 1970; give a later one")
	}
}

// targetOffsets pins where a reset goes in each partition of the topics. It is false after a fault.
func (b *builder) targetOffsets(op change.Operation, topics []string) (change.Fields, bool) {
	before := len(b.faults)
	target := change.Fields{}
	if op.To == change.ToOffsets {
		b.givenOffsets(op, topics, target)
		return target, len(b.faults) == before
	}
	for _, name := range topics {
		topic, _ := b.state.View.Topic(name)
		for _, p := range topic.Partitions {
			partition := cluster.TopicPartition{Topic: name, Partition: p.ID}
			log := b.state.Logs[partition]
			offset := log.Start
			switch op.To {
			case change.ToLatest:
				offset = log.End
			case change.ToTime:
				offset.Value, offset.Known = b.state.AtTime[op.Time.UnixMilli()][partition]
				offset.Value = min(max(offset.Value, log.Start.Value), log.End.Value)
			}
			if !offset.Known || !log.Start.Known || !log.End.Known {
				b.unreadableLog(op, partition)
				return nil, false
			}
			target[change.OffsetField(partition)] = change.Number(offset.Value)
		}
	}
	return target, true
}

func (b *builder) givenOffsets(op change.Operation, topics []string, target change.Fields) {
	for i, given := range op.Offsets {
		at := fmt.Sprintf("/offsets/%d", i)
		if given.Topic == "" && len(topics) == 1 {
			given.Topic = topics[0]
		}
		partition := cluster.TopicPartition{Topic: given.Topic, Partition: given.Partition}
		topic, _ := b.state.View.Topic(given.Topic)
		switch log := b.state.Logs[partition]; {
		case !slices.Contains(topics, given.Topic):
			b.invalid(op, at, "this offset must name its topic, one of: %s", joinSome(topics, reasonsShown))
		case given.Partition < 0 || int(given.Partition) >= len(topic.Partitions):
			b.invalid(op, at+"/partition", "%s has no partition %d; its partitions are 0 to %d", given.Topic, given.Partition, len(topic.Partitions)-1)
		case target[change.OffsetField(partition)] != nil:
			b.invalid(op, at+"/partition", "partition %d of %s is given twice; keep one", given.Partition, given.Topic)
		case !log.Start.Known || !log.End.Known:
			b.unreadableLog(op, partition)
		case outside(given, log) != "":
			b.invalid(op, at+"/offset", "%s; choose an offset in that range", outside(given, log))
		default:
			target[change.OffsetField(partition)] = change.Number(given.Offset)
		}
	}
}

func (b *builder) unreadableLog(op change.Operation, p cluster.TopicPartition) {
	b.add(problem.KafkaUnavailable, op, "", "Kafka does not give the offsets of partition %d of %s; try again when it has a leader", p.Partition, p.Topic)
}

// outside says so if the offset is not in the log. A consumer would then jump to wherever auto.offset.reset says.
func outside(offset change.Offset, log cluster.Range) string {
	if offset.Offset >= log.Start.Value && offset.Offset <= log.End.Value {
		return ""
	}
	return fmt.Sprintf("offset %d lies outside partition %d of %s, which runs from %d to %d", offset.Offset, offset.Partition, offset.Topic, log.Start.Value, log.End.Value)
}

// outsideLogs rechecks that the offsets of a reset still lie in their logs.
func (s *state) outsideLogs(action change.Action) ([]string, error) {
	var reasons []string
	for _, offset := range action.Target.Offsets() {
		log := s.Logs[cluster.TopicPartition{Topic: offset.Topic, Partition: offset.Partition}]
		if topic, exists := s.View.Topic(offset.Topic); !exists {
			return []string{offset.Topic + " was deleted"}, nil
		} else if reset := action.Connector; reset != nil && cmp.Or(reset.TopicIDs[topic.Name], topic.ID) != topic.ID {
			return []string{offset.Topic + " was deleted and created again"}, nil
		} else if !log.Start.Known || !log.End.Known {
			return nil, fmt.Errorf("the offsets of partition %d of %s cannot be read", offset.Partition, offset.Topic)
		}
		if reason := outside(offset, log); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	return reasons, nil
}

// moved counts the records that a reset replays and skips. A partition with no commit counts from its start.
func (s *state) moved(before, target change.Fields) *change.Stake {
	from := map[cluster.TopicPartition]int64{}
	for _, offset := range before.Offsets() {
		from[cluster.TopicPartition{Topic: offset.Topic, Partition: offset.Partition}] = offset.Offset
	}
	var replayed, skipped int64
	for _, offset := range target.Offsets() {
		partition := cluster.TopicPartition{Topic: offset.Topic, Partition: offset.Partition}
		log := s.Logs[partition]
		now := min(max(from[partition], log.Start.Value), log.End.Value)
		replayed, skipped = replayed+max(now-offset.Offset, 0), skipped+max(offset.Offset-now, 0)
	}
	return &change.Stake{Replayed: &replayed, Skipped: &skipped}
}

// offsetDiff lists every partition of a reset, also those that stay where they are.
func offsetDiff(before, target change.Fields) []change.Diff {
	var diffs []change.Diff
	for _, offset := range target.Offsets() {
		name := change.OffsetField(cluster.TopicPartition{Topic: offset.Topic, Partition: offset.Partition})
		diffs = append(diffs, change.Diff{Field: name, Before: before[name], After: target[name]})
	}
	return diffs
}
