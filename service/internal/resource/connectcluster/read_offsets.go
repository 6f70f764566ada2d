package connectcluster

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// markOffsets adds to the gap what a source's topic lacks.
func (f *gapFinder) markOffsets(ctx context.Context, gap *resource.Gap) error {
	name, topic := gap.Connector.Name, gap.Connector.OffsetsTopic
	held, told, err := f.heldOffsets(ctx, name)
	if err != nil {
		return err
	}
	gap.Held = len(held)
	if f.offsets[topic] == nil {
		f.offsets[topic] = storedOffsets{}
	}
	stored := f.offsets[topic]
	if told && len(stored.lacks(name, held)) == 0 {
		return nil
	}
	if !told || gap.OwnTopic {
		// A topic that still starts at 0 has lost nothing. A source may have been given its own after it had begun.
		if trimmed, err := f.wasTrimmed(ctx, topic); err != nil || !trimmed {
			return err
		}
	}
	gap.OffsetsUnknown = !told
	if err := f.catchUp(ctx, topic, stored.add); err != nil {
		return err
	}
	lacking := stored.lacks(name, held)
	if gap.OwnTopic {
		return f.findCopies(ctx, gap, lacking)
	}
	gap.Offsets = slices.DeleteFunc(slices.Clone(lacking), func(offset cluster.ConnectorOffset) bool { return !isGiven(offset) })
	gap.Unreadable = len(lacking) - len(gap.Offsets)
	return nil
}

// heldOffsets is false where running workers do not tell. They may be too old, or take no request about this name.
// Nor do they open a source's own topic while its policy is compact,delete.
func (f *gapFinder) heldOffsets(ctx context.Context, name string) (held []cluster.ConnectorOffset, told bool, err error) {
	told, err = poll.Until(ctx, f.patience, func() (done bool, _ error) {
		held, err = f.from.Connectors.LiveOffsets(ctx, f.cluster.Name, name)
		if problem.ConnectUnavailable.Is(err) && !f.silent[name] && f.from.Workers.WorkerAnswers(ctx, f.cluster) {
			return false, nil
		}
		return err == nil, err
	})
	if problem.Invalid.Is(err) || problem.ConnectUnavailable.Is(err) && f.from.Workers.WorkerAnswers(ctx, f.cluster) {
		err = nil
	}
	f.silent[name] = !told && err == nil
	return held, told, err
}

// findCopies looks in the Connect cluster's topic, to which the workers copy each offset that a source commits to its own.
// lacking is the source partitions that the workers know, and its own topic does not.
func (f *gapFinder) findCopies(ctx context.Context, gap *resource.Gap, lacking []cluster.ConnectorOffset) error {
	name, own := gap.Connector.Name, f.offsets[gap.Connector.OffsetsTopic]
	if len(lacking) == 0 && !gap.OffsetsUnknown {
		return nil
	}
	shared, err := f.follow(ctx, f.cluster.OffsetTopic)
	if err != nil {
		return err
	}
	copies := map[partitionID]cluster.Record{}
	_, err = resource.ReadEach(ctx, f.from.Records, shared.topic, nil, func(record cluster.Record) {
		o, ok := parseOffset(record)
		if !ok || o.Connector != name {
			return
		}
		id := idOf(name, o.Partition)
		earlier, seen := copies[id]
		if _, stored := own[id]; !stored && (!seen || earlier.Partition == record.Partition || earlier.Millis < record.Millis) {
			record.Key = bytes.Clone(record.Key)
			record.Value = bytes.Clone(record.Value)
			copies[id] = record
		}
	})
	for _, offset := range lacking {
		if _, copied := copies[idOf(name, offset.Partition)]; !copied {
			gap.Unreadable++
		}
	}
	maps.DeleteFunc(copies, func(_ partitionID, record cluster.Record) bool { return record.Value == nil })
	gap.Copies = slices.SortedFunc(maps.Values(copies), func(a, b cluster.Record) int { return bytes.Compare(a.Key, b.Key) })
	return err
}
