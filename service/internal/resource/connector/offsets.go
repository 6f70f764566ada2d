package connector

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/offsets"
)

// sinkOffsets writes a sink's offsets in Connect's own form.
func sinkOffsets(target change.Fields) []cluster.ConnectorOffset {
	var written []cluster.ConnectorOffset
	for _, offset := range target.Offsets() {
		written = append(written, cluster.SinkOffset(offset.Place(), offset.Offset))
	}
	return written
}

// flatten turns offsets in Connect's form into fields. A sink's are named like those of a group.
func flatten(connectorType string, all []cluster.ConnectorOffset) change.Fields {
	flat := change.Fields{}
	for _, offset := range all {
		if connectorType != cluster.SinkConnector {
			flat[sourceField(offset)] = connectrecord.Canonical(offset.Offset)
		} else if partition, position, ok := offset.OfSink(); ok {
			flat[change.OffsetField(partition)] = change.Number(position)
		}
	}
	return flat
}

func sourceField(offset cluster.ConnectorOffset) string {
	if partition := connectrecord.Canonical(offset.Partition); partition != nil {
		return change.OffsetPrefix + *partition
	}
	return change.OffsetPrefix + "null"
}

// Diff sets a reset against the offsets that the connector has.
func Diff(reset change.ConnectorReset, have []cluster.ConnectorOffset) []change.Diff {
	before, target := flatten(reset.Type, have), flatten(reset.Type, reset.Offsets)
	if reset.Type == cluster.SinkConnector {
		return offsets.Diff(before, target)
	}
	if len(reset.Offsets) == 0 {
		return fields.Compare(before, nil)
	}
	var diffs []change.Diff
	for _, name := range target.Names() {
		diffs = append(diffs, change.Diff{Field: name, Before: before[name], After: target[name]})
	}
	return diffs
}

// ResetShown reports whether the connector's offsets are the target of the reset.
func ResetShown(reset change.ConnectorReset, have []cluster.ConnectorOffset) bool {
	return !slices.ContainsFunc(Diff(reset, have), func(d change.Diff) bool { return !fields.Equal(d.Field, d.Before, d.After) })
}
