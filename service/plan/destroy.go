package plan

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

// delete relies on all that the approver is shown of the topic.
func (b *builder) delete(topic cluster.Topic) {
	fields := change.Flatten(topic)
	action := deletion(topic.Name, b.state.Usage[topic.Name])
	action.Target = change.Fields{change.FieldID: nil}
	action.Diff = Compare(fields, nil)
	b.emit(action, append(fields.Names(), change.FieldOwner, change.EffectivePrefix+cleanupPolicy, change.EffectivePrefix+retentionMs)...)
}

// purge pins offsets, so that it removes nothing that is written after it was planned.
func (b *builder) purge(op change.Operation, topic cluster.Topic) {
	if policy, _ := topic.Configs.Value(cleanupPolicy); slices.Equal(topicconfig.List(policy), []string{"compact"}) {
		b.invalid(op, nameField(op), "Kafka does not purge %s, whose cleanup.policy is compact alone; write tombstones for its keys, or first make the policy compact,delete", op.Topic)
		return
	}
	if op.To = change.ToLatest; op.Time != nil {
		op.To = change.ToTime
	}
	ends, ok := b.targetOffsets(op, []string{op.Topic})
	if !ok {
		return
	}
	usage := b.state.Usage[op.Topic]
	action := change.Action{Kind: change.DeleteRecords, Topic: op.Topic, Target: change.Fields{}, Stake: stakeIn(usage)}
	var records int64
	for _, end := range ends.Offsets() {
		start := b.state.Logs[cluster.TopicPartition{Topic: op.Topic, Partition: end.Partition}].Start.Value
		if name := change.PartitionField(change.StartOffsetPrefix, end.Partition); end.Offset > start {
			action.Target[name], records = change.Number(end.Offset), records+end.Offset-start
			action.Diff = append(action.Diff, change.Diff{Field: name, Before: change.Number(start), After: action.Target[name]})
		}
	}
	if records > 0 {
		action.Stake.Records, action.Stake.Bytes = &records, share(usage.Size, records, usage.Records).Ptr()
		b.emit(action, change.EffectivePrefix+cleanupPolicy)
	}
}

// share estimates the bytes that some of a log's records take.
func share(size cluster.Figure, records int64, all cluster.Figure) cluster.Figure {
	if !size.Known || !all.Known {
		return cluster.Figure{}
	}
	return cluster.Known(int64(float64(size.Value) * min(float64(records)/float64(max(all.Value, 1)), 1)))
}

func stakeIn(usage cluster.Usage) *change.Stake {
	stake := &change.Stake{Applications: usage.Applications}
	if !usage.LastWrite.IsZero() {
		stake.LastWrite = new(usage.LastWrite.UTC())
	}
	for _, group := range usage.Groups {
		stake.Groups = append(stake.Groups, group.Name)
	}
	for _, connector := range usage.Connectors {
		stake.Connectors = append(stake.Connectors, connector.Name)
	}
	return stake
}

// leaderless says so if a purge names a partition that is offline: its disk may never come back.
func (s *state) leaderless(action change.Action) []string {
	if action.Kind != change.DeleteRecords {
		return nil
	}
	topic, _ := s.topic(action.Topic)
	for _, p := range topic.Partitions {
		if p.Offline() && action.Target[change.PartitionField(change.StartOffsetPrefix, p.ID)] != nil {
			return []string{fmt.Sprintf("partition %d of %s has no leader, so it cannot be purged", p.ID, action.Topic)}
		}
	}
	return nil
}

// purgedUpTo reads a partition's start offset, but no further than the action's target: retention may have gone beyond it.
func (s *state) purgedUpTo(action change.Action, partition int32) (*string, error) {
	start := s.Logs[cluster.TopicPartition{Topic: action.Topic, Partition: partition}].Start
	if topic, _ := s.topic(action.Topic); !start.Known && int(partition) < len(topic.Partitions) && topic.Partitions[partition].Offline() {
		return new("unknown (the partition has no leader)"), nil // waiting for one would hold the topic for good
	}
	if !start.Known {
		return nil, fmt.Errorf("the offsets of partition %d of %s cannot be read", partition, action.Topic)
	}
	target, _ := topicconfig.Int(action.Target.Text(change.PartitionField(change.StartOffsetPrefix, partition)))
	return change.Number(min(start.Value, target)), nil
}
