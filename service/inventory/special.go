package inventory

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/connectors"
	"github.com/topicgate/topicgate/service/rules"
)

const specialTime = 4 * time.Second

// storageWatch is what is kept about Connect's topics from one look to the next.
type storageWatch struct {
	mu       sync.Mutex
	keyScans map[string]*keyScan // by topic id
	gapScans map[string]*gapScan // by Connect cluster
}

// readSpecial adds to the new entries what only the rules on special topics need: their offsets, and the
// state of Connect's storage. kept holds the snapshot's other entries, which stay as they are.
func (inv *Inventory) readSpecial(ctx context.Context, entries, kept []*Entry) {
	special := only(entries, cluster.Kind.Special)
	ctx, cancel := context.WithTimeout(ctx, specialTime)
	defer cancel()
	offsets, _ := inv.kafka.Offsets(ctx, topicsOf(special)) // what is missing stays unknown
	for _, entry := range special {
		entry.setOffsets(offsets)
	}
	storage := only(special, cluster.Kind.IsConnect)
	inv.readStorage(ctx, storage, slices.Concat(storage, only(kept, cluster.Kind.IsConnect)))
}

// readStorage examines some of all the entries of Connect's topics.
func (inv *Inventory) readStorage(ctx context.Context, entries, all []*Entry) {
	w := &inv.storage
	w.mu.Lock()
	defer w.mu.Unlock()
	topics := topicsOf(all)
	inv.Connect.SetStorageTopics(topics)
	replacements := connectors.Replacements(topics)
	names := cluster.Names(topics)
	for _, entry := range entries {
		entry.Storage = &rules.Storage{ReplacedBy: replacements[entry.Name], Others: names}
	}
	inv.startGapScans(ctx, all)
	for _, entry := range entries {
		if entry.Class.Kind != cluster.ConnectConfigs && inv.Config.Sampling {
			inv.scanKeys(ctx, entry)
		}
	}
	for _, entry := range entries {
		inv.addGaps(ctx, entry)
	}
	maps.DeleteFunc(w.keyScans, func(id string, _ *keyScan) bool {
		return !slices.ContainsFunc(all, func(entry *Entry) bool { return entry.ID == id })
	})
}

func only(entries []*Entry, test func(cluster.Kind) bool) (picked []*Entry) {
	for _, entry := range entries {
		if test(entry.Class.Kind) {
			picked = append(picked, entry)
		}
	}
	return picked
}

func topicsOf(entries []*Entry) []cluster.Topic {
	topics := make([]cluster.Topic, len(entries))
	for i, entry := range entries {
		topics[i] = entry.Topic
	}
	return topics
}

// starts returns where each partition of a special topic begins. It is false if one is unknown.
func (e *Entry) starts() (starts []int64, known bool) {
	for _, log := range e.Offsets {
		if !log.Start.Known {
			return nil, false
		}
		starts = append(starts, log.Start.Value)
	}
	return starts, len(starts) == len(e.Partitions)
}
