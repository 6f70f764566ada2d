package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/problem"
)

// Detail is one topic, read live.
type Detail struct {
	*Entry
	Offsets   map[cluster.TopicPartition]cluster.Range
	SizesAsOf time.Time
	Unknown   []cluster.Unknown
}

// Topic reads a topic live; nil if it does not exist. Sizes cost the brokers a walk over all their
// logs, so they come from the snapshot unless fresh is set or the topic is newer than it.
func (inv *Inventory) Topic(ctx context.Context, name string, fresh bool) (*Detail, error) {
	view, err := inv.describe(ctx, anyBroker, []string{name})
	if err != nil {
		return nil, err
	}
	if err := view.Unreadable[name]; cluster.AsRefusal(err) != nil {
		return nil, problem.KafkaDenied.New("Kafka does not say whether %s exists: %s; give the service's Kafka user Describe on it", name, err)
	} else if err != nil {
		return nil, inv.unavailable(err)
	}
	if len(view.Topics) == 0 {
		return nil, nil
	}
	snapshot := inv.snapshot.Load()
	earlier, topic := snapshot.Topic(name), view.Topics[0]
	measured := earlier != nil && earlier.ID == topic.ID && len(earlier.PartitionSizes) == len(topic.Partitions)

	detail := &Detail{Entry: withSizesOf(topic, earlier), SizesAsOf: snapshot.AsOf}
	sizesUnknown := snapshot.SizesUnknown
	var offsetsErr error
	var reads sync.WaitGroup
	reads.Go(func() { detail.Offsets, offsetsErr = inv.kafka.Offsets(ctx, view.Topics) })
	if fresh || !measured {
		reads.Go(func() {
			detail.SizesAsOf = time.Now()
			sizes, err := inv.kafka.Sizes(ctx, view)
			if detail.Entry = newEntry(topic, sizes); err != nil {
				sizesUnknown = err.Error()
			}
		})
	}
	described := []cluster.Topic{topic}
	err = inv.addMetadata(ctx, described)
	reads.Wait()
	if err != nil {
		return nil, err
	}
	detail.Topic = described[0]
	detail.Unknown = Gaps([]*Entry{detail.Entry}, sizesUnknown)
	if offsetsErr != nil {
		detail.Unknown = append(detail.Unknown,
			cluster.Unknown{Field: "start_offset", Reason: offsetsErr.Error()}, cluster.Unknown{Field: "end_offset", Reason: offsetsErr.Error()})
	}
	return detail, nil
}

// Gaps names the fields of these topics that are unknown.
func Gaps(entries []*Entry, sizesUnknown string) []cluster.Unknown {
	var gaps []cluster.Unknown
	note := func(unknown bool, reason string, fields ...string) {
		for _, field := range fields {
			if unknown && !slices.ContainsFunc(gaps, func(gap cluster.Unknown) bool { return gap.Field == field }) {
				gaps = append(gaps, cluster.Unknown{Field: field, Reason: reason})
			}
		}
	}
	sizesUnknown = cmp.Or(sizesUnknown, "not measured yet, or a replica is away; ask with fresh=true")
	for _, entry := range entries {
		note(!entry.Size.Leader.Known, sizesUnknown, "size_bytes")
		note(!entry.Size.Total.Known, sizesUnknown, "disk_bytes")
		note(entry.Configs.Unknown != "", entry.Configs.Unknown, "configs", "effective_configs", "cleanup_policy")
	}
	return gaps
}
