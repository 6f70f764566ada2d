package inventory

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

// Writes is when the topics of a snapshot were last written to.
type Writes struct {
	quietSince map[string]time.Time // the zero time for a topic that never had a record
	asOf       time.Time
	// Unknown is why some topics are missing, or empty.
	Unknown string
}

// lazyWrites reads the writes once for a snapshot, and only if somebody asks.
type lazyWrites struct {
	once   sync.Once
	writes Writes
}

// Writes returns the last writes to the snapshot's topics.
func (inv *Inventory) Writes(ctx context.Context, snapshot *Snapshot) Writes {
	snapshot.writes.once.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		topics := make([]cluster.Topic, len(snapshot.Topics))
		for i, entry := range snapshot.Topics {
			topics[i] = entry.Topic
		}
		logs := inv.readLogs(ctx, cluster.View{ClusterID: snapshot.ClusterID, Topics: topics})
		inv.ends.Recall(ctx, snapshot.ClusterID, logs.writes)
		writes := Writes{quietSince: make(map[string]time.Time, len(topics)), asOf: time.Now()}
		for _, entry := range snapshot.Topics {
			seen := logs.writes[entry.ID]
			since, known := quietSince(entry, seen, logs.offsets)
			if seen.MovedUnknown {
				writes.Unknown = cmp.Or(writes.Unknown, "the database did not say which end offsets have moved")
			} else if known {
				writes.quietSince[entry.Name] = since
			}
			writes.Unknown = cmp.Or(writes.Unknown, seen.Unknown)
			if _, hidden := seen.Unbelievable(); hidden {
				writes.Unknown = cmp.Or(writes.Unknown, "some topics have no timestamps that show when they were written")
			}
		}
		snapshot.writes.writes = writes
	})
	return snapshot.writes.writes
}

// quietSince returns a time since which a topic has had no write. Its end offsets outrank its timestamps both ways:
// a topic whose ends have moved is not quiet, and one whose ends have stood still is.
func quietSince(topic *Entry, writes cluster.Writes, logs map[cluster.TopicPartition]cluster.Range) (since time.Time, known bool) {
	since, known = writes.LastStamped()
	if known && !writes.Holds {
		since, known = emptySince(topic, logs, writes.AsOf)
	}
	if writes.MovedAt.After(since) {
		since = writes.MovedAt
	}
	if still := writes.StillSince; !still.IsZero() && (!known || still.Before(since)) {
		return still, true
	}
	return since, known
}

// emptySince bounds the last write to a topic with no records. If retention removed them, it is at least that old.
// A purge says nothing of their age, and shows by the files that it leaves for a while.
func emptySince(topic *Entry, logs map[cluster.TopicPartition]cluster.Range, now time.Time) (since time.Time, known bool) {
	written := false
	for _, p := range topic.Partitions {
		end := logs[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}].End
		if !end.Known {
			return since, false
		}
		written = written || end.Value > 0
	}
	if !written {
		return since, true
	}
	value, _ := topic.Configs.Value("retention.ms")
	retention, _ := topicconfig.Int(value)
	purged := topic.Size.Leader.Known && topic.Size.Leader.Value > 0
	return time.UnixMilli(now.UnixMilli() - retention), !purged && retention > 0 && retention < now.UnixMilli()
}

// Idle reports whether the topic is known to have had no write for that long.
func (w Writes) Idle(topic cluster.Topic, span time.Duration) bool {
	since, known := w.quietSince[topic.Name]
	return known && w.asOf.Sub(since) >= span
}

// Knows reports whether the topic's last write is known well enough for Idle to be an answer both ways.
func (w Writes) Knows(topic cluster.Topic) bool {
	_, known := w.quietSince[topic.Name]
	return known
}
