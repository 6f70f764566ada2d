package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

const (
	mostListed   = 1000 // conflicts or connectors in a diff
	mostDoubts   = 5    // in a finding
	longestShown = 1000 // bytes of a key or an offset
)

// conflict is a key that lies in several partitions, with the words for each of its versions.
type conflict struct {
	contest
	key      string
	versions map[int32]shown
}

type shown struct {
	partition int32
	millis    int64
	content   uint64
	text      *string // nil for a tombstone
}

// conflicts gathers what the plan says of the first conflicts, during a second read of the topic.
type conflicts map[keyID]*conflict

// firstConflicts picks those in doubt before any other. The choice depends on the records alone, since it is in the digest.
func firstConflicts(t *tally) conflicts {
	type place struct {
		id        keyID
		sure      bool
		partition int32
		offset    int64
	}
	var all []place
	for id, c := range t.contests {
		if c.conflicts() {
			all = append(all, place{id, !c.inDoubt(), c.winner.partition, c.winner.offset})
		}
	}
	slices.SortFunc(all, func(a, b place) int {
		return cmp.Or(falseFirst(a.sure, b.sure), cmp.Compare(a.partition, b.partition), cmp.Compare(a.offset, b.offset))
	})
	first := conflicts{}
	for _, p := range all[:min(len(all), mostListed)] {
		first[p.id] = &conflict{contest: t.contests[p.id], versions: map[int32]shown{}}
	}
	return first
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// see notes a record. words returns what may be shown of its key and its value.
func (all conflicts) see(record cluster.Record, words func(cluster.Record) (key, value string)) {
	id := idOf(record.Key)
	c := all[id]
	if c == nil {
		return
	}
	key, value := words(record)
	v := shown{partition: record.Partition, millis: record.Millis, content: contentOf(id, record.Value)}
	if record.Value != nil {
		v.text = &value
	}
	c.key = key
	c.versions[record.Partition] = v
}

// offsetWords shows nothing of a record that is not Connect's, since it may be an application's.
func offsetWords(record cluster.Record) (key, value string) {
	if _, err := connectrecord.ParseOffset(record.Key, nil); err != nil {
		id := idOf(record.Key)
		return fmt.Sprintf("(a key that is not Connect's, %x)", id[:4]), "(not shown)"
	}
	if _, err := connectrecord.ParseOffset(record.Key, record.Value); err != nil {
		return cut(record.Key), "(not an offset)"
	}
	return cut(record.Key), cut(record.Value)
}

func cut(text []byte) string {
	if len(text) <= longestShown {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:longestShown]), "") + "..."
}

// loser returns the newest version that differs from the winner or, if none does, the newest of the others.
func (c *conflict) loser() shown {
	var others []shown
	for partition, v := range c.versions {
		if partition != c.winner.partition {
			others = append(others, v)
		}
	}
	if len(others) == 0 { // compaction has just dropped a tombstone
		return shown{}
	}
	return slices.MinFunc(others, func(a, b shown) int {
		return cmp.Or(
			falseFirst(a.content == c.winner.content, b.content == c.winner.content),
			cmp.Compare(b.millis, a.millis),
			cmp.Compare(a.partition, b.partition),
		)
	})
}

func (all conflicts) sorted() []*conflict {
	return slices.SortedFunc(maps.Values(all), func(a, b *conflict) int {
		return cmp.Or(
			falseFirst(!a.inDoubt(), !b.inDoubt()),
			cmp.Compare(a.key, b.key),
			cmp.Compare(a.winner.partition, b.winner.partition),
			cmp.Compare(a.winner.offset, b.winner.offset),
		)
	})
}

// diff sets each key's losing offset against the one that wins.
func (all conflicts) diff() (diffs []change.Diff) {
	for _, c := range all.sorted() {
		prefix := change.OffsetPrefix
		if c.inDoubt() {
			prefix = change.DoubtfulPrefix
		}
		diffs = append(diffs, change.Diff{Field: prefix + c.key, Before: c.loser().text, After: c.versions[c.winner.partition].text})
	}
	return diffs
}

// doubts describes the first keys whose winner is a guess.
func (all conflicts) doubts() (doubts []string) {
	for _, c := range all.sorted() {
		if c.inDoubt() && len(doubts) < mostDoubts {
			doubts = append(doubts, fmt.Sprintf("for %s, %s would win over %s", c.key, c.versions[c.winner.partition], c.loser()))
		}
	}
	return doubts
}

func (v shown) String() string {
	what := "a deletion"
	if v.text != nil {
		what = *v.text
	}
	return fmt.Sprintf("%s (partition %d, %s)", what, v.partition, time.UnixMilli(v.millis).UTC().Format(time.RFC3339Nano))
}
