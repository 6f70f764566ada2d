package topic

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/offsets"
)

var purgeOp = resource.Op{
	Fields:  []string{"topic", "time", "only_partitions"},
	Subject: subject,
	Check:   check,
	Needs:   offsets.Needs,
	Lower:   lower(purge, notFound),
}

var purgeStep = resource.Step{
	Since:          1,
	Order:          resource.OrderPurge,
	Event:          change.TopicPurged,
	Verb:           "purge",
	Ability:        cluster.PurgeRecords,
	Rights:         ownTopic,
	Describe:       describePurge,
	Apply:          resource.AlwaysHigh,
	Destroys:       true,
	Overwrites:     true, // retention moves the start of a log, and a purge can be repeated from any point
	NeedsToObserve: func(action change.Action, n *resource.Needs) { n.Logs = append(n.Logs, action.Topic) },
	Recheck:        recheckLeaders,
	PartDone:       partPurged,
	Baseline:       sameBaseline,
	Write:          resource.Write{Send: sendPurges},
}

// purge pins offsets, so that it removes nothing that is written after it was planned.
func purge(p *resource.Planner, op change.Operation, topic cluster.Topic) {
	if policy, _ := topic.Configs.Value(cleanupPolicy); slices.Equal(topicconfig.List(policy), []string{"compact"}) {
		p.Invalid(op, resource.NameField(op), "Kafka does not purge %s, whose cleanup.policy is compact alone; write tombstones for its keys, or first make the policy compact,delete", op.Topic)
		return
	}
	op.To = change.ToLatest
	if op.Time != nil {
		op.To = change.ToTime
	}
	ends, ok := offsets.Target(p, op, []string{op.Topic}, nil)
	if !ok {
		return
	}
	usage := p.Usage[op.Topic]
	action := change.Action{Kind: change.DeleteRecords, Topic: op.Topic, Target: change.Fields{}, Stake: stakeIn(usage)}
	var records int64
	for _, end := range ends.Offsets() {
		start := p.Logs[end.Place()].Start.Value
		if name := change.PartitionField(change.StartOffsetPrefix, end.Partition); end.Offset > start {
			action.Target[name] = change.Number(end.Offset)
			records += end.Offset - start
			action.Diff = append(action.Diff, change.Diff{Field: name, Before: change.Number(start), After: action.Target[name]})
		}
	}
	if records > 0 {
		action.Stake.Records = &records
		action.Stake.Bytes = share(usage.WholeSize(), records, usage.Records).Ptr()
		addFreed(p, action)
		p.Emit(action, change.EffectivePrefix+cleanupPolicy)
	}
}

func describePurge(action change.Action) []string {
	return []string{"purge " + words.Count(*action.Stake.Records, "record")}
}

// recheckLeaders stops a purge that names a partition which is offline: its disk may never come back.
func recheckLeaders(s *resource.State, action change.Action) ([]string, error) {
	topic, _ := s.Topic(action.Topic)
	for _, p := range topic.Partitions {
		if p.Offline() && action.Target[change.PartitionField(change.StartOffsetPrefix, p.ID)] != nil {
			return []string{fmt.Sprintf("partition %d of %s has no leader, so it cannot be purged", p.ID, action.Topic)}, nil
		}
	}
	return nil, nil
}

// purgedUpTo reads a partition's start offset, but no further than the action's target: retention may have gone beyond it.
func purgedUpTo(s *resource.State, action change.Action, partition int32) (*string, error) {
	start := s.Logs[cluster.TopicPartition{Topic: action.Topic, Partition: partition}].Start
	if topic, _ := s.Topic(action.Topic); !start.Known && int(partition) < len(topic.Partitions) && topic.Partitions[partition].Offline() {
		return new("unknown (the partition has no leader)"), nil // waiting for one would hold the topic for good
	}
	if !start.Known {
		return nil, fmt.Errorf("the offsets of partition %d of %s cannot be read", partition, action.Topic)
	}
	return change.Number(min(start.Value, purgedTo(action, partition))), nil
}

// purgedTo is where a partition is to start; 0 for one that the purge leaves alone.
func purgedTo(action change.Action, partition int32) int64 {
	start, _ := topicconfig.Int(action.Target.Text(change.PartitionField(change.StartOffsetPrefix, partition)))
	return start
}

func partPurged(action change.Action, after resource.Facts, shows func(change.Action) bool) change.Action {
	action = offsets.PartDone(action, after, shows)
	var records int64
	for _, diff := range action.Diff {
		records += offsets.Distance(diff)
	}
	action.Stake = &change.Stake{Records: &records}
	return action
}
