package kafka

import (
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const readBytes = 1 << 20 // of one partition at once

// Read visits a topic's committed records, each partition in order, from the offsets in from up to the
// last stable offsets as of the call, or until maxBytes were fetched. An offset that is absent or outside
// the log means the log's start. It returns where to resume, also with an error, and whether every
// partition was read to its end. visit runs on the caller's goroutine, and should copy the bytes it keeps:
// they are part of a whole reply.
func (c *Client) Read(ctx context.Context, topic cluster.Topic, from map[int32]int64, maxBytes int64, visit func(cluster.Record),
) (next map[int32]int64, complete bool, err error) {
	var missing causes
	var cursors []*cursor
	for _, s := range c.spans(ctx, partitionsOf(topic), stableEnd) {
		if missing.add(s.err); s.err != nil {
			continue
		}
		at := &cursor{located: s.located, offset: max(from[s.Partition], s.Start.Value), end: s.End.Value, bytes: readBytes}
		if at.offset > at.end { // the log was cut back, or is that of a new topic
			at.offset = s.Start.Value
		}
		cursors = append(cursors, at)
	}

	retry := newPatience(ctx, c.timing.settle)
	for received := int64(0); received < max(1, maxBytes); {
		open := slices.DeleteFunc(slices.Clone(cursors), func(at *cursor) bool { return !at.open() })
		if len(open) == 0 {
			break
		}
		received += c.fetch(ctx, open, maxBytes-received, func(_ *cursor, records []cluster.Record) {
			retry = newPatience(ctx, c.timing.settle)
			for _, record := range records {
				visit(record)
			}
		})
		c.revive(ctx, open, retry)
	}

	next = map[int32]int64{}
	maps.Copy(next, from)
	for _, at := range cursors {
		next[at.Partition] = at.offset
		missing.add(at.err)
	}
	err = missing.err()
	return next, err == nil && !slices.ContainsFunc(cursors, (*cursor).open), err
}
