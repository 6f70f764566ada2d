package storage

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

// keyID stands for a key, so that memory does not grow with the length of keys. It is too long for two to collide.
type keyID [16]byte

func idOf(key []byte) keyID {
	sum := sha256.Sum256(key)
	return keyID(sum[:len(keyID{})])
}

// version is the last record of a key in one partition.
type version struct {
	offset, millis int64
	content        uint64 // a hash of key and value; 0 for a tombstone
	partition      int32
	home           bool
	appended       bool // it lies beyond the end that the plan has pinned
}

func (v version) live() bool { return v.content != 0 }

func (v version) is(record cluster.Record) bool {
	return v.partition == record.Partition && v.offset == record.Offset
}

// beats reports whether v is the better of two versions of a key: the newer, or at one time the one at home.
func (v version) beats(other version) bool {
	switch {
	case v.appended != other.appended: // an earlier attempt has already chosen
		return v.appended
	case v.millis != other.millis:
		return v.millis > other.millis
	}
	return v.home
}

// contest is what the versions of one key come to.
type contest struct {
	winner  version
	split   bool // there are several
	anyLive bool
	differ  bool
	tied    bool // one that differs from the winner is as new
}

func (c *contest) add(rival version) {
	differs := rival.content != c.winner.content
	switch {
	case rival.millis > c.winner.millis:
		c.tied = false
	case rival.millis == c.winner.millis && differs:
		c.tied = true
	}
	c.split = true
	c.anyLive = c.anyLive || rival.live()
	c.differ = c.differ || differs
	if rival.beats(c.winner) {
		c.winner = rival
	}
}

// inDoubt is false where the workers' partitioner and their clocks name the same winner. Either alone can mislead.
func (c contest) inDoubt() bool { return c.differ && (!c.winner.home || c.tied) }

// conflicts reports whether the order in which a worker reads the partitions can matter.
func (c contest) conflicts() bool { return c.split && c.anyLive }

// toAppend reports whether the winner must still be written at home. A tombstone is, where it has beaten
// a value: otherwise a trim that stops halfway could leave that value alone, and bring it back to life.
func (c contest) toAppend() bool { return c.anyLive && !c.winner.appended }

// tally finds the winner of each key. It must be given one partition after the other.
type tally struct {
	partitions int
	ends       map[int32]int64 // nil when planning
	contests   map[keyID]contest
	last       map[keyID]version // in the partition that is being read
	// strays counts the records beyond the ends that no rebuild would have written.
	strays int
}

func newTally(partitions int, ends map[int32]int64) *tally {
	return &tally{partitions: partitions, ends: ends, contests: map[keyID]contest{}, last: map[keyID]version{}}
}

func (t *tally) add(record cluster.Record) {
	id := idOf(record.Key)
	v := version{
		offset:    record.Offset,
		millis:    record.Millis,
		content:   contentOf(id, record.Value),
		partition: record.Partition,
		home:      connectrecord.Home(record.Key, t.partitions) == record.Partition,
		appended:  t.ends != nil && record.Offset >= t.ends[record.Partition],
	}
	if v.appended && !v.home {
		t.strays++
	}
	t.last[id] = v
}

func contentOf(id keyID, value []byte) uint64 {
	if value == nil {
		return 0
	}
	sum := sha256.Sum256(append(id[:], value...))
	return max(binary.BigEndian.Uint64(sum[:]), 1)
}

func (t *tally) endPartition() {
	for id, v := range t.last {
		c, seen := t.contests[id]
		if seen {
			c.add(v)
		} else {
			c = contest{winner: v, anyLive: v.live()}
		}
		t.contests[id] = c
	}
	clear(t.last)
}

// checksum covers the keys that have a value, with those values, wherever they lie.
func (t *tally) checksum() string {
	var sum uint64
	for _, c := range t.contests {
		sum += c.winner.content
	}
	return fmt.Sprintf("%016x", sum)
}

// count returns the number of keys that pass the test.
func (t *tally) count(test func(contest) bool) (n int) {
	for _, c := range t.contests {
		if test(c) {
			n++
		}
	}
	return n
}

// aloneAway reports whether a key's only value lies away from its home. The next write then splits it.
func (c contest) aloneAway() bool { return !c.split && c.winner.live() && !c.winner.home }
