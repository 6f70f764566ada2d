package wire

import (
	"maps"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// FromOperation publishes an operation in the form in which it can be posted again.
func FromOperation(op change.Operation) Operation {
	out := Operation{
		Op: string(op.Op), Topic: op.Topic,
		TopicSettings: TopicSettings{
			Partitions: op.Partitions, ReplicationFactor: op.ReplicationFactor, Configs: make(map[string]ConfigValue, len(op.Configs)),
			Owner: op.Owner, Description: op.Description, Labels: op.Labels,
		},
		TopicRemovals: TopicRemovals{Throttle: op.Throttle, RemoveConfigs: op.RemoveConfigs, RemoveLabels: op.RemoveLabels},
		Kind:          op.Kind, ConnectGroup: op.ConnectGroup, Group: op.Group, ConnectCluster: op.ConnectCluster, Connector: op.Connector, To: op.To, Time: op.Time,
		Offsets:       Each(op.Offsets, func(o change.Offset) OffsetTarget { return OffsetTarget{o.Topic, &o.Partition, &o.Offset} }),
		SourceOffsets: Each(op.SourceOffsets, func(o cluster.ConnectorOffset) SourceOffset { return SourceOffset(o) }),
	}
	for key, value := range op.Configs {
		out.Configs[key] = ConfigValue(value)
	}
	return out
}

// Core returns the operation for the planner, less the values at fault.
func (op Operation) Core(origin change.Origin) (change.Operation, []problem.Fault) {
	out := change.Operation{
		Op: change.Op(op.Op), Topic: op.Topic, Partitions: op.Partitions, ReplicationFactor: op.ReplicationFactor,
		Configs: make(map[string]string, len(op.Configs)), RemoveConfigs: op.RemoveConfigs,
		Owner: op.Owner, Description: op.Description, Labels: op.Labels, RemoveLabels: op.RemoveLabels, Throttle: op.Throttle, Origin: origin,
		Kind: op.Kind, ConnectGroup: op.ConnectGroup, Group: op.Group, ConnectCluster: op.ConnectCluster, Connector: op.Connector, To: op.To,
		SourceOffsets: Each(op.SourceOffsets, func(o SourceOffset) cluster.ConnectorOffset { return cluster.ConnectorOffset(o) }),
	}
	if op.Time != nil {
		out.Time = new(op.Time.UTC())
	}
	var faults []problem.Fault
	for i, o := range op.Offsets {
		if o.Partition == nil || o.Offset == nil {
			faults = append(faults, problem.Fault{
				Kind: problem.Invalid, Pointer: problem.Pointer(origin.Pointer, "offsets", strconv.Itoa(i)), Detail: "each of offsets needs a partition and an offset; add the one that is missing",
			})
			continue
		}
		out.Offsets = append(out.Offsets, change.Offset{Topic: o.Topic, Partition: *o.Partition, Offset: *o.Offset})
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
		faults = append(faults, problem.Fault{
			Kind: problem.Invalid, Pointer: problem.Pointer(origin.Pointer, "configs", key), Detail: "the config " + problem.Quote(key) + detail,
		})
	}
	return out, faults
}
