package inventory

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/topicconfig"
)

// Writes is when the topics of a snapshot were last written to.
type Writes struct {
	last    map[string]time.Time
	emptied map[string]bool // they had records, and have none left
	asOf    time.Time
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
		w := Writes{asOf: time.Now(), emptied: map[string]bool{}}
		var err error
		w.last, err = inv.kafka.LastWrites(ctx, topics)
		w.Unknown = reason(err)
		logs, _ := inv.kafka.Offsets(ctx, slices.DeleteFunc(topics, func(t cluster.Topic) bool { last, ok := w.last[t.Name]; return !ok || !last.IsZero() }))
		for partition, log := range logs {
			w.emptied[partition.Topic] = w.emptied[partition.Topic] || log.End.Value > 0
		}
		snapshot.writes.writes = w
	})
	return snapshot.writes.writes
}

// Idle reports whether the topic has provably had no write for that long. One that retention has
// emptied proves that only as far back as its retention goes.
func (w Writes) Idle(topic cluster.Topic, span time.Duration) bool {
	last, known := w.last[topic.Name]
	if w.emptied[topic.Name] {
		value, _ := topic.Configs.Value("retention.ms")
		retention, _ := topicconfig.Int(value)
		return retention >= span.Milliseconds()
	}
	return known && w.asOf.Sub(last) >= span
}
