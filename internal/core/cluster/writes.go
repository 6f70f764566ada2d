package cluster

import (
	"fmt"
	"time"
)

// Dated is the record of a partition with the highest timestamp.
type Dated struct {
	Stamp
	Partition int32
	Purged    bool // it lies before the start of the log, in a segment that is still on disk
}

// WhyUnbelievable says why the timestamp does not show when the partition was last written to.
func (d Dated) WhyUnbelievable(now time.Time) string {
	if d.Stamp == NoStamp {
		return fmt.Sprintf("Kafka gives no timestamp for partition %d, whose records have none or all lie in tiered storage", d.Partition)
	}
	return fmt.Sprintf("the highest timestamp in partition %d is %s", d.Partition, d.Describe(now))
}

// Writes is what shows when a topic was written to: its timestamps, which producers choose, and its end offsets,
// which they cannot. The zero value is a topic that never had a record.
type Writes struct {
	AsOf time.Time
	// Unknown is why the timestamps could not be read, or empty.
	Unknown string
	// Holds says that it has records. Newest and Oldest are then the extremes among the partitions that do.
	Holds          bool
	Newest, Oldest Dated
	// Furthest is like Newest, but also counts a partition that a purge has emptied.
	Furthest Dated

	// StillSince is when its end offsets were first seen where they are now.
	StillSince time.Time
	// MovedAt dates the last write that was seen and that no timestamp shows now. It is zero if there was none.
	MovedAt time.Time
	// MovedUnknown says that another replica may have seen a later movement.
	MovedUnknown bool
	// Backdated is how many milliseconds old those records were, at least, when they were written.
	Backdated int64
}

// WritesOf sums up the timestamps of a topic's partitions. It is false if one could not be read.
func WritesOf(topic Topic, logs map[TopicPartition]Range, newest map[TopicPartition]Stamp) (w Writes, complete bool) {
	for _, p := range topic.Partitions {
		partition := TopicPartition{topic.Name, p.ID}
		log := logs[partition]
		stamp, read := newest[partition]
		if !log.Length().Known || !read && log.End.Value > 0 {
			return Writes{}, false
		}
		dated := Dated{Partition: p.ID, Stamp: stamp, Purged: stamp.Offset < log.Start.Value}
		if dated.Millis > w.Furthest.Millis {
			w.Furthest = dated
		}
		if log.Length().Value == 0 {
			continue
		}
		if !w.Holds || dated.Millis > w.Newest.Millis {
			w.Newest = dated
		}
		if !w.Holds || dated.Millis < w.Oldest.Millis {
			w.Oldest = dated
		}
		w.Holds = true
	}
	return w, true
}

// Unbelievable returns a timestamp that hides when a partition was last written to, if there is one.
func (w Writes) Unbelievable() (Dated, bool) {
	for _, dated := range []Dated{w.Newest, w.Oldest} {
		if _, believable := dated.Time(w.AsOf); w.Holds && !believable {
			return dated, true
		}
	}
	return Dated{}, false
}

// LastStamped returns the newest timestamp; zero if there is no record. It is false if that is unknown or unbelievable.
func (w Writes) LastStamped() (time.Time, bool) {
	if _, hidden := w.Unbelievable(); hidden || w.Unknown != "" {
		return time.Time{}, false
	}
	at, _ := w.Newest.Time(w.AsOf)
	return at, true
}
