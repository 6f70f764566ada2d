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
	topic := gap.Connector.OffsetsTopic
	if _, begun := f.offsets[topic]; !begun {
		f.offsets[topic] = storedOffsets{}
	}
	ownTopic := topic != f.cluster.OffsetTopic
	exactlyOnce, err := f.isExactlyOnce(ctx)
	gap.Uncached = ownTopic || exactlyOnce
	switch {
	case err != nil:
		return err
	case exactlyOnce && !ownTopic:
		return f.markAllGone(ctx, gap)
	}

	name, stored := gap.Connector.Name, f.offsets[topic]
	held, told, err := f.heldOffsets(ctx, name)
	gap.Held = len(held)
	if err != nil || told && len(stored.lacks(name, held)) == 0 {
		return err
	}
	if !told || ownTopic {
		// A source may have been given its own topic after it had begun, and then nothing is lost.
		if trimmed, err := f.wasTrimmed(ctx, topic); err != nil || !trimmed {
			return err
		}
	}
	gap.OffsetsUnknown = !told
	if err := f.catchUpOffsets(ctx, topic); err != nil {
		return err
	}
	lacking := stored.lacks(name, held)
	if ownTopic {
		return f.findCopies(ctx, gap, lacking)
	}
	gap.Offsets = slices.DeleteFunc(slices.Clone(lacking), func(offset cluster.ConnectorOffset) bool { return !isGiven(offset) })
	gap.Unreadable = len(lacking) > len(gap.Offsets)
	return nil
}

// isExactlyOnce goes by the config topic, which the leader of exactly-once workers writes in transactions, and at least hourly.
func (f *gapFinder) isExactlyOnce(ctx context.Context) (bool, error) {
	if f.exactlyOnce != nil {
		return *f.exactlyOnce, nil
	}
	log, err := f.follow(ctx, f.cluster.ConfigTopic)
	if err != nil {
		return false, err
	}
	has, err := f.from.Records.HasTransactions(ctx, log.topic)
	if err != nil {
		return false, resource.Unreadable(ctx, log.topic.Name, err)
	}
	f.exactlyOnce = &has
	return has, nil
}

// markAllGone is for exactly-once workers, which answer from the topic and so cannot tell what it lacks.
// All that shows is a source which has written records, and has no offset left.
func (f *gapFinder) markAllGone(ctx context.Context, gap *resource.Gap) error {
	name, topic := gap.Connector.Name, gap.Connector.OffsetsTopic
	stored := f.offsets[topic]
	if trimmed, err := f.wasTrimmed(ctx, topic); err != nil || !trimmed {
		return err
	}
	gap.Unchecked = true
	if stored.hasAny(name) {
		return nil
	}
	written, known := f.from.Workers.HasWritten(ctx, f.cluster, name)
	if err := f.catchUpOffsets(ctx, topic); err != nil || stored.hasAny(name) {
		return err
	}
	// A stopped source has nothing left to lose, so doubt need not keep its config from being restored.
	gap.OffsetsUnknown = !known && gap.Connector.State != cluster.ConnectorStopped
	gap.Unreadable = written || !known && !gap.OffsetsUnknown
	return nil
}

// catchUpOffsets reads what is new in an offsets topic.
func (f *gapFinder) catchUpOffsets(ctx context.Context, topic string) error {
	log, err := f.follow(ctx, topic)
	if err != nil {
		return err
	}
	return f.catchUp(ctx, topic, func(record cluster.Record) { f.offsets[topic].add(record, len(log.topic.Partitions)) })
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
	copies := map[jsonID]cluster.Record{}
	_, err = resource.ReadEach(ctx, f.from.Records, shared.topic, nil, func(record cluster.Record) {
		o, ok := parseOffset(record)
		if !ok || o.Connector != name {
			return
		}
		id := idOf(o.Partition)
		earlier, seen := copies[id]
		if !own.has(name, id) && (!seen || earlier.Partition == record.Partition || earlier.Millis < record.Millis) {
			record.Key = bytes.Clone(record.Key)
			record.Value = bytes.Clone(record.Value)
			copies[id] = record
		}
	})
	for _, offset := range lacking {
		if _, copied := copies[idOf(offset.Partition)]; !copied {
			gap.Unreadable = true
		}
	}
	maps.DeleteFunc(copies, func(_ jsonID, record cluster.Record) bool { return record.Value == nil })
	gap.Copies = slices.SortedFunc(maps.Values(copies), func(a, b cluster.Record) int { return bytes.Compare(a.Key, b.Key) })
	return err
}
