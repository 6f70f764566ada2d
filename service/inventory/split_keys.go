package inventory

import (
	"context"
	"hash/maphash"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

const (
	keyScanBytes = 8 << 20   // for each refresh
	keyScanLife  = time.Hour // after which it starts over, and so notices what compaction has removed
	keyScanKeys  = 200_000   // at home, and as many again away from it
)

// keyScan follows Connect's offsets or status topic, to find keys that lie away from their home partition. It keeps hashes only.
type keyScan struct {
	began  time.Time
	starts []int64 // of the partitions at that time
	seed   maphash.Seed
	next   map[int32]int64
	// Both say whether the last record of a key in a partition has a value.
	home map[uint64]bool
	away map[awayKey]bool

	complete bool
	split    cluster.Figure
	alone    int64 // keys that lie away from home, and nowhere else
}

type awayKey struct {
	hash      uint64
	partition int32
}

// scanKeys starts over once the topic has grown, which moves the homes, or was trimmed, as a rebuild does.
func (inv *Inventory) scanKeys(ctx context.Context, entry *Entry) {
	scan := inv.storage.keyScans[entry.ID]
	starts, known := entry.starts()
	switch {
	case scan == nil || len(scan.starts) != len(entry.Partitions) || known && scan.wasAllTrimmed(starts):
		scan = newKeyScan(entry, starts)
	case scan.complete && (time.Since(scan.began) > keyScanLife || known && !slices.Equal(starts, scan.starts)):
		earlier := scan // its counts stand until the new ones do
		scan = newKeyScan(entry, starts)
		scan.split, scan.alone = earlier.split, earlier.alone
	}
	inv.storage.keyScans[entry.ID] = scan
	scan.advance(ctx, inv.kafka, entry)
	entry.SplitKeys = scan.split
	entry.Storage.AwayKeys = scan.alone
}

func newKeyScan(entry *Entry, starts []int64) *keyScan {
	scan := &keyScan{
		began:  time.Now(),
		starts: make([]int64, len(entry.Partitions)),
		seed:   maphash.MakeSeed(),
		home:   map[uint64]bool{},
		away:   map[awayKey]bool{},
	}
	copy(scan.starts, starts)
	return scan
}

// wasAllTrimmed reports whether every record that the scan has read is gone.
func (s *keyScan) wasAllTrimmed(starts []int64) bool {
	for partition, next := range s.next {
		if next > starts[partition] {
			return false
		}
	}
	return !slices.Equal(starts, s.starts)
}

func (s *keyScan) advance(ctx context.Context, kafka Kafka, entry *Entry) {
	if s.complete && !s.behind(entry) {
		return
	}
	next, complete, err := kafka.Read(ctx, entry.Topic, s.next, keyScanBytes, s.add)
	if next != nil {
		s.next = next
	}
	s.complete = complete && err == nil
	split, alone := s.count()
	if s.complete || split > s.split.Value {
		s.split = cluster.Known(split)
	}
	if s.complete || alone > s.alone {
		s.alone = alone
	}
}

func (s *keyScan) add(record cluster.Record) {
	hash := maphash.Bytes(s.seed, record.Key)
	switch {
	case record.Key == nil:
	case connectrecord.Home(record.Key, len(s.starts)) == record.Partition:
		note(s.home, hash, record.Value != nil)
	default:
		note(s.away, awayKey{hash, record.Partition}, record.Value != nil)
	}
}

func note[K comparable](keys map[K]bool, key K, live bool) {
	if _, seen := keys[key]; seen || len(keys) < keyScanKeys {
		keys[key] = live
	}
}

// count takes a tombstone for a rival too: in one partition it does not cancel a value in another.
func (s *keyScan) count() (split, alone int64) {
	type places struct{ several, anyLive bool }
	keys := make(map[uint64]places, len(s.away))
	for key, live := range s.away {
		liveAtHome, atHome := s.home[key.hash]
		earlier, seen := keys[key.hash]
		keys[key.hash] = places{several: seen || atHome, anyLive: earlier.anyLive || live || liveAtHome}
	}
	for _, key := range keys {
		switch {
		case key.anyLive && key.several:
			split++
		case key.anyLive:
			alone++
		}
	}
	return split, alone
}

func (s *keyScan) behind(entry *Entry) bool {
	for i, p := range entry.Partitions {
		if log := entry.Offsets[i]; log.End.Value > max(s.next[p.ID], log.Start.Value) {
			return true
		}
	}
	return false
}
