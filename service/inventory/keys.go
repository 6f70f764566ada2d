package inventory

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

// The budget for checking the keys of one plan's topics.
const (
	keysBytes         = 64 << 20 // shared among them
	leastKeysBytes    = 1 << 20  // of each, however many they are
	keysTime          = 15 * time.Second
	keyedTopicsAtOnce = 4
	// latestRecords is how many of each partition are read first, to see what producers write now.
	latestRecords = 100
)

func (p planTopics) Keys(ctx context.Context, topics []cluster.Topic) map[string]cluster.Keys {
	topics = slices.DeleteFunc(topics, func(t cluster.Topic) bool { return !rules.NeedsKeys(t.Class) })
	if len(topics) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, keysTime)
	defer cancel()
	logs, _ := p.inv.kafka.Offsets(ctx, topics) // reading the records fails for the same reason, and gives it
	budget := max(keysBytes/int64(len(topics)), leastKeysBytes)
	var mu sync.Mutex
	var reads errgroup.Group
	reads.SetLimit(keyedTopicsAtOnce)
	all := make(map[string]cluster.Keys, len(topics))
	for _, topic := range topics {
		reads.Go(func() error {
			keys := p.inv.readKeys(ctx, topic, logs, budget)
			mu.Lock()
			defer mu.Unlock()
			all[topic.Name] = keys
			return nil
		})
	}
	_ = reads.Wait() // none fails
	return all
}

// readKeys reads the end of each partition, and then as much from the start as the budget allows. It keeps only counts.
func (inv *Inventory) readKeys(ctx context.Context, topic cluster.Topic, logs map[cluster.TopicPartition]cluster.Range, budget int64) (keys cluster.Keys) {
	tails := map[int32]int64{}
	empty, unwritten, short, settled := true, true, true, true
	for _, p := range topic.Partitions {
		log := logs[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]
		tails[p.ID] = log.Stable.Value - latestRecords
		empty = empty && log.Length() == cluster.Known(0)
		unwritten = unwritten && log.End == cluster.Known(0)
		short = short && tails[p.ID] <= log.Start.Value
		settled = settled && !log.InTransaction()
	}
	switch {
	case unwritten:
		return cluster.Keys{Whole: true}
	case empty:
		return cluster.Keys{Skipped: "it has had some, and none is left"}
	case !inv.Config.Sampling:
		return cluster.Keys{Skipped: samplingOff}
	}
	count := func(record cluster.Record) {
		if keys.Read++; record.Key == nil {
			keys.Keyless++
		}
	}
	_, whole, err := inv.kafka.Read(ctx, topic, tails, budget/2, count)
	if err == nil && !short && keys.Keyless == 0 {
		var all bool
		_, all, err = inv.kafka.Read(ctx, topic, nil, budget/2, func(record cluster.Record) {
			if record.Offset < tails[record.Partition] {
				count(record)
			}
		})
		whole = whole && all
	}
	// What lies behind an open transaction cannot be read yet.
	keys.Whole = whole && settled
	if ctx.Err() == nil || keys.Read == 0 { // running out of time is like running out of bytes
		keys.Failure = reason(err)
	}
	return keys
}
