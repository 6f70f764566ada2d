package inventory

import (
	"context"
	"hash/maphash"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	keyScanBytes = 8 << 20 // for each refresh
	keyScanTime  = 2 * time.Second
	keyScanLife  = time.Hour // after which it starts over, and so notices what compaction has removed
	keyScanKeys  = 200_000
)

// readSpecial adds what only the rules on special topics need: their offsets, and Connect's split keys.
func (inv *Inventory) readSpecial(ctx context.Context, entries []*Entry) {
	var special []*Entry
	var topics []cluster.Topic
	for _, entry := range entries {
		if entry.Class.Kind.Special() {
			special, topics = append(special, entry), append(topics, entry.Topic)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 2*keyScanTime)
	defer cancel()
	offsets, _ := inv.kafka.Offsets(ctx, topics) // what is missing stays unknown
	scans := map[string]*keyScan{}
	for _, entry := range special {
		entry.setOffsets(offsets)
		if entry.Class.Kind != cluster.ConnectOffsets || !inv.Config.Sampling {
			continue
		}
		scan := inv.keyScans[entry.ID]
		if scan == nil || scan.complete && time.Since(scan.began) > keyScanLife {
			scan = newKeyScan(scan)
		}
		scans[entry.ID] = scan
		scan.advance(ctx, inv.kafka, entry)
		entry.SplitKeys = scan.split
	}
	inv.keyScans = scans
}

// keyScan follows a topic of Connect's offsets to find keys that lie in two partitions. It keeps hashes only.
type keyScan struct {
	began    time.Time
	seed     maphash.Seed
	next     map[int32]int64
	keys     map[uint64]map[int32]bool // key -> partition -> its last record there has a value
	complete bool
	split    cluster.Figure
}

func newKeyScan(earlier *keyScan) *keyScan {
	scan := &keyScan{began: time.Now(), seed: maphash.MakeSeed(), keys: map[uint64]map[int32]bool{}}
	if earlier != nil {
		scan.split = earlier.split
	}
	return scan
}

func (s *keyScan) advance(ctx context.Context, kafka Kafka, entry *Entry) {
	if s.complete && !s.behind(entry) {
		return
	}
	next, complete, err := kafka.Read(ctx, entry.Topic, s.next, keyScanBytes, func(record cluster.Record) {
		key := maphash.Bytes(s.seed, record.Key)
		if s.keys[key] == nil && record.Key != nil && len(s.keys) < keyScanKeys {
			s.keys[key] = map[int32]bool{}
		}
		if partitions := s.keys[key]; partitions != nil {
			partitions[record.Partition] = record.Value != nil
		}
	})
	if next != nil {
		s.next = next
	}
	s.complete = complete && err == nil
	// A tombstone in one partition does not cancel a value in another, so it counts as a rival.
	var split int64
	for _, partitions := range s.keys {
		for _, live := range partitions {
			if live && len(partitions) > 1 {
				split++
				break
			}
		}
	}
	if s.complete || split > s.split.Value {
		s.split = cluster.Known(split)
	}
}

func (s *keyScan) behind(entry *Entry) bool {
	for i, p := range entry.Partitions {
		if log := entry.Offsets[i]; log.End.Value > max(s.next[p.ID], log.Start.Value) {
			return true
		}
	}
	return false
}
