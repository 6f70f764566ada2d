package movement

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	// keepEnds is longer than the time for which anybody asks whether a topic is idle.
	keepEnds = 2 * 365 * 24 * time.Hour
	// A write that is dated nearly rightly needs no row: its timestamp tells another replica enough.
	worthSharing = time.Hour
)

// Log is a topic as one look saw it.
type Log struct {
	// Start and End sum the offsets of its partitions.
	Start, End int64
	Writes     cluster.Writes
}

// seenLog is a Log with the look that saw it. One is kept for every topic, so it is small for those that never had a record.
type seenLog struct {
	start, end int64
	look       *Look
	stillSince time.Time
	// writes is the rest of the Log's Writes, or nil if that is the zero value.
	writes *cluster.Writes
}

func newSeenLog(log *Log, look *Look) *seenLog {
	seen := &seenLog{start: log.Start, end: log.End, look: look, stillSince: log.Writes.StillSince}
	rest := log.Writes
	rest.AsOf, rest.StillSince = time.Time{}, time.Time{}
	if rest != (cluster.Writes{}) {
		seen.writes = new(rest)
	}
	return seen
}

func (s *seenLog) log() Log {
	log := Log{Start: s.start, End: s.end}
	if s.writes != nil {
		log.Writes = *s.writes
	}
	log.Writes.AsOf, log.Writes.StillSince = s.look.Ended, s.stillSince
	return log
}

// Ends follows the end offsets of topics, by topic id.
type Ends struct {
	shared shared

	mu   sync.Mutex
	seen map[string]*seenLog
}

// NewEnds returns one that has seen nothing.
func NewEnds(db Store, log *slog.Logger) *Ends {
	return &Ends{shared: shared{store: db, log: log, kind: "ends", keep: keepEnds}, seen: map[string]*seenLog{}}
}

// Last returns the topic as it was last seen.
func (e *Ends) Last(id string) (Log, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if last := e.seen[id]; last != nil {
		return last.log(), true
	}
	return Log{}, false
}

// See takes a look at some topics, and adds to their Writes how they have moved.
func (e *Ends) See(ctx context.Context, look Look, logs map[string]*Log) {
	toShare := map[string]time.Time{}
	e.mu.Lock()
	for id, log := range logs {
		last := e.seen[id]
		log.Writes.AsOf, log.Writes.StillSince = look.Ended, look.Ended
		if last != nil && compare(last.log(), last.look.Began, log, look) {
			toShare[id] = log.Writes.MovedAt
		}
		// Ends go back only if a log is cut, so a lower one from a look that overlaps is just the older of the two.
		if last == nil || log.End >= last.end || look.follows(*last.look) {
			e.seen[id] = newSeenLog(log, &look)
		}
	}
	e.mu.Unlock()
	e.shared.save(ctx, look, toShare)
}

// SeeStill is See for a topic whose end has not moved, or that never had a record. A refresh calls it for most topics, so they share the look.
func (e *Ends) SeeStill(look *Look, id string, end int64) cluster.Writes {
	e.mu.Lock()
	defer e.mu.Unlock()
	last := e.seen[id]
	if last == nil {
		last = &seenLog{look: look, stillSince: look.Ended}
		e.seen[id] = last
	}
	if last.end == end { // unless a live read has seen it move meanwhile
		last.look = look
	}
	return last.log().Writes
}

// compare sets how a log has moved since the last look, and reports whether other replicas need to be told.
func compare(last Log, lastBegan time.Time, log *Log, look Look) (share bool) {
	now := &log.Writes
	now.MovedAt, now.Backdated = last.Writes.MovedAt, last.Writes.Backdated
	if earlier, dated := last.Writes.LastStamped(); dated && last.Writes.Holds && !now.Holds && now.Unknown == "" {
		now.MovedAt = later(now.MovedAt, earlier) // the records that showed that write are gone
		share = true
	}
	if log.End <= last.End {
		now.StillSince = last.Writes.StillSince
		return share
	}
	stamped, believable := now.LastStamped()
	if believable && !stamped.Before(lastBegan.Truncate(time.Millisecond)) {
		now.MovedAt, now.Backdated = time.Time{}, 0
		return false
	}
	now.MovedAt = look.Ended
	// Records that retention has already removed say nothing new of their age.
	if now.Holds && now.Newest.Millis >= 0 {
		now.Backdated = max(lastBegan.UnixMilli()-now.Newest.Millis, 0)
	}
	return stamped.Before(lastBegan.Add(-worthSharing))
}

// Recall adds to the topics' Writes what other replicas have seen, and this one before its restart.
func (e *Ends) Recall(ctx context.Context, clusterID string, byID map[string]cluster.Writes) {
	stored, err := e.shared.load(ctx, clusterID, slices.Collect(maps.Keys(byID)))
	for id, writes := range byID {
		writes.MovedAt, writes.MovedUnknown = later(writes.MovedAt, stored[id]), err != nil
		byID[id] = writes
	}
}

// Keep forgets the topics that are not among these.
func (e *Ends) Keep(topics []cluster.Topic) {
	e.mu.Lock()
	defer e.mu.Unlock()
	kept := 0
	for i := range topics {
		if e.seen[topics[i].ID] != nil {
			kept++
		}
	}
	if kept == len(e.seen) {
		return
	}
	seen := make(map[string]*seenLog, kept)
	for i := range topics {
		if last := e.seen[topics[i].ID]; last != nil {
			seen[topics[i].ID] = last
		}
	}
	e.seen = seen
}
