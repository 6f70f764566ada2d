package inventory

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestWhenAnEmptyTopicIsIdle(t *testing.T) {
	const day = 24 * time.Hour
	now, week := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), (7 * day).Milliseconds()
	for name, c := range map[string]struct {
		end             cluster.Figure
		retention, size int64
		span            time.Duration
		idle            bool
	}{
		"never written":             {cluster.Known(0), week, 0, 365 * day, true},
		"its end is unknown":        {cluster.Figure{}, week, 0, day, false},
		"emptied by retention":      {cluster.Known(9), week, 0, 7 * day, true},
		"longer than its retention": {cluster.Known(9), week, 0, 8 * day, false},
		"just purged":               {cluster.Known(9), week, 500, day, false},
		"kept for ever":             {cluster.Known(9), -1, 0, day, false},
		"kept for the longest time": {cluster.Known(9), math.MaxInt64, 0, day, false},
	} {
		entry := &Entry{Size: cluster.Size{Leader: cluster.Known(c.size)}}
		entry.Topic = cluster.Topic{
			Name: "orders", Partitions: []cluster.Partition{{}},
			Configs: cluster.Configs{Overrides: map[string]string{"retention.ms": strconv.FormatInt(c.retention, 10)}},
		}
		writes := Writes{asOf: now, quietSince: map[string]time.Time{}}
		if since, known := emptySince(entry, map[cluster.TopicPartition]cluster.Range{{Topic: "orders"}: {End: c.end}}, now); known {
			writes.quietSince["orders"] = since
		}
		if got := writes.Idle(entry.Topic, c.span); got != c.idle {
			t.Errorf("%s: idle is %t", name, got)
		}
	}
}
