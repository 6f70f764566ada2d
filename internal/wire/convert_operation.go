package wire

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// FromOperation publishes an operation in the form in which it can be posted again.
func FromOperation(op change.Operation) Operation {
	out := Operation{
		Op:    string(op.Op),
		Topic: op.Topic,
		TopicSettings: TopicSettings{
			Partitions:        op.Partitions,
			ReplicationFactor: op.ReplicationFactor,
			Configs:           make(map[string]ConfigValue, len(op.Configs)),
			Owner:             op.Owner,
			Description:       op.Description,
			Labels:            op.Labels,
		},
		TopicRemovals:  TopicRemovals{Throttle: fromRate(op.Throttle), RemoveConfigs: op.RemoveConfigs, RemoveLabels: op.RemoveLabels},
		Kind:           op.Kind,
		ConnectGroup:   op.ConnectGroup,
		Group:          op.Group,
		ConnectCluster: op.ConnectCluster,
		Connector:      op.Connector,
		To:             op.To,
		Time:           fromTime(op.Time),
		By:             op.By,
		OnlyPartitions: op.OnlyPartitions,
		Create:         op.Create,
		OnlyFailed:     op.OnlyFailed,
		Offsets:        Each(op.Offsets, func(o change.Offset) OffsetTarget { return OffsetTarget{o.Topic, &o.Partition, &o.Offset} }),
		SourceOffsets:  Each(op.SourceOffsets, func(o cluster.ConnectorOffset) SourceOffset { return SourceOffset(o) }),
		Records:        Each(op.Records, func(r change.OffsetRecord) OffsetRecord { return OffsetRecord(r) }),
		Brokers:        op.Brokers,
		Replicas:       Each(op.Replicas, func(p change.Placement) Placement { return Placement{&p.Partition, p.Brokers} }),
		Partition:      op.Partition,
		StartOffset:    op.StartOffset,
	}
	out.setAccess(op.Access)
	for key, value := range op.Configs {
		out.Configs[key] = ConfigValue(value)
	}
	return out
}

// Core returns the operation for the planner, less the values at fault. A time such as "1h" counts back from now.
func (op Operation) Core(origin change.Origin, now time.Time) (change.Operation, []problem.Fault) {
	out := change.Operation{
		Op:                change.Op(op.Op),
		Topic:             op.Topic,
		Partitions:        op.Partitions,
		ReplicationFactor: op.ReplicationFactor,
		Configs:           make(map[string]string, len(op.Configs)),
		RemoveConfigs:     op.RemoveConfigs,
		Owner:             op.Owner,
		Description:       op.Description,
		Labels:            op.Labels,
		RemoveLabels:      op.RemoveLabels,
		Origin:            origin,
		Kind:              op.Kind,
		ConnectGroup:      op.ConnectGroup,
		Group:             op.Group,
		ConnectCluster:    op.ConnectCluster,
		Connector:         op.Connector,
		To:                op.To,
		By:                op.By,
		OnlyPartitions:    op.OnlyPartitions,
		Create:            op.Create,
		OnlyFailed:        op.OnlyFailed,
		SourceOffsets:     Each(op.SourceOffsets, func(o SourceOffset) cluster.ConnectorOffset { return cluster.ConnectorOffset(o) }),
		Records:           Each(op.Records, func(r OffsetRecord) change.OffsetRecord { return change.OffsetRecord(r) }),
		Brokers:           op.Brokers,
		Partition:         op.Partition,
		StartOffset:       op.StartOffset,
		Access:            op.access(),
	}
	var faults []problem.Fault
	fault := func(kind problem.Kind, detail string, path ...string) {
		faults = append(faults, problem.Fault{Kind: kind, Pointer: problem.Pointer(origin.Pointer, path...), Detail: detail})
	}
	if op.Time != nil {
		at, err := op.Time.at(now)
		if err != nil {
			fault(problem.BadRequest, err.Error(), "time")
			at = now // so that the planner does not also report it as missing
		}
		out.Time = &at
	}
	if op.Throttle != nil {
		if bytes, err := op.Throttle.Bytes(); err != nil {
			fault(problem.BadRequest, err.Error(), "throttle")
		} else {
			out.Throttle = &bytes
		}
	}
	// Read as "no limit", a list that a script has filtered down to nothing would change every partition.
	if op.OnlyPartitions != nil && len(op.OnlyPartitions) == 0 {
		fault(problem.Invalid, "only_partitions is empty; list the partitions, or leave it out for all of them", "only_partitions")
	}
	for i, o := range op.Offsets {
		if o.Partition == nil || o.Offset == nil {
			fault(problem.Invalid, "each of offsets needs a partition and an offset; add the one that is missing", "offsets", strconv.Itoa(i))
			continue
		}
		out.Offsets = append(out.Offsets, change.Offset{Topic: o.Topic, Partition: *o.Partition, Offset: *o.Offset})
	}
	for i, p := range op.Replicas {
		if p.Partition == nil {
			fault(problem.Invalid, "each of replicas needs a partition; add it", "replicas", strconv.Itoa(i))
			continue
		}
		out.Replicas = append(out.Replicas, change.Placement{Partition: *p.Partition, Brokers: p.Brokers})
	}
	for _, key := range slices.Sorted(maps.Keys(op.Configs)) {
		var detail string
		switch value := op.Configs[key]; value {
		case NullConfig:
			detail = " is null; give it a value, or name it in remove_configs to remove the override"
		case MalformedConfig:
			detail = " must be a string, a number, a boolean or a list of those; write nested keys with dots, as in \"retention.ms\""
		default:
			out.Configs[key] = string(value)
			continue
		}
		fault(problem.Invalid, "the config "+problem.Quote(key)+detail, "configs", key)
	}
	return out, faults
}
