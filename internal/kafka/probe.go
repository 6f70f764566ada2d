package kafka

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	sampleRecords     = 8
	samplePartitions  = 3
	sampleBytes       = 64 << 10 // of one partition at once
	likelySampleBytes = 4 << 10  // of one topic
	maxSampleField    = 1 << 20
	maxSampleReads    = 24 // replies with batches that one topic may take
)

// lookBack is how far from its end a partition is read, each step only if the one before showed no value.
var lookBack = []int64{sampleRecords, 256, math.MaxInt64}

var errOnlyMarkers = errors.New("the parts of the log that were read hold only transaction markers and aborted records")

// probe is the search for one topic's sample.
type probe struct {
	topic   string
	spare   []span    // partitions with records that are yet to be read, the longest first
	current []span    // those being read
	cursors []*cursor // one for each of current
	step    int       // in lookBack
	reads   int

	values     []cluster.Record
	tombstones []cluster.Record
	err        error // why a part of the topic went unread
}

func newProbe(topic string, spans []span) *probe {
	p := &probe{topic: topic}
	for _, s := range spans {
		if p.err = cmp.Or(p.err, s.err); s.err == nil && s.length() > 0 {
			p.spare = append(p.spare, s)
		}
	}
	slices.SortStableFunc(p.spare, func(a, b span) int { return cmp.Compare(b.length(), a.length()) })
	return p
}

func (p *probe) open() []*cursor {
	return slices.DeleteFunc(slices.Clone(p.cursors), func(c *cursor) bool { return !c.open() })
}

// plan reports whether there is more to fetch, and if so leaves a cursor open.
func (p *probe) plan() bool {
	for len(p.values) == 0 {
		switch {
		case len(p.open()) > 0 && p.reads >= maxSampleReads:
			p.err = cmp.Or(p.err, errOnlyMarkers)
			return false
		case len(p.open()) > 0:
			return true
		case len(p.cursors) > 0 && p.step+1 < len(lookBack):
			p.stepBack()
		case !p.nextPartitions():
			return false
		}
	}
	return false
}

func (p *probe) stepBack() {
	p.step++
	for i, c := range p.cursors {
		c.offset, c.end = p.current[i].back(lookBack[p.step]), p.current[i].back(lookBack[p.step-1])
	}
}

func (p *probe) nextPartitions() bool {
	for _, c := range p.cursors {
		p.err = cmp.Or(p.err, c.err)
	}
	n := min(len(p.spare), samplePartitions)
	if errors.Is(p.err, kerr.TopicAuthorizationFailed) {
		n = 0 // so are the others
	}
	p.current, p.spare, p.cursors, p.step = p.spare[:n], p.spare[n:], nil, 0
	for _, s := range p.current {
		p.cursors = append(p.cursors, &cursor{located: s.located, offset: s.back(lookBack[0]), end: s.End.Value, bytes: sampleBytes})
	}
	return n > 0
}

// back returns the offset that lies n before the end, or the start.
func (s span) back(n int64) int64 { return s.End.Value - min(n, s.length()) }

// take copies the last few of one partition's records, so that each of those being read has its share.
// It returns the bytes copied.
func (p *probe) take(records []cluster.Record) (size int) {
	p.reads++
	share := (sampleRecords + len(p.cursors) - 1) / len(p.cursors)
	for _, r := range slices.Backward(records) {
		switch {
		case r.Value != nil && share > 0:
			p.values, share = append(p.values, copyOf(r)), share-1
		case r.Value == nil && len(p.tombstones) < sampleRecords:
			p.tombstones = append(p.tombstones, copyOf(r))
		default:
			continue
		}
		size += min(len(r.Key), maxSampleField) + min(len(r.Value), maxSampleField)
	}
	return size
}

func copyOf(r cluster.Record) cluster.Record {
	r.Key = bytes.Clone(r.Key[:min(len(r.Key), maxSampleField)])
	r.Value = bytes.Clone(r.Value[:min(len(r.Value), maxSampleField)])
	return r
}

// sample fills up with tombstones, whose keys still tell something. An error counts only without records.
func (p *probe) sample() cluster.Sample {
	room := max(0, sampleRecords-len(p.values))
	records := slices.Concat(p.values, p.tombstones[:min(room, len(p.tombstones))])
	if len(records) == 0 {
		return cluster.Sample{Err: p.err}
	}
	slices.SortFunc(records, func(a, b cluster.Record) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	return cluster.Sample{Records: records}
}
