package kafka

import (
	"cmp"
	"context"
	"sync"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Offsets reads the start, the end and the stable offset of every partition, with three requests a leader.
// It returns what could be read, and an error that says why the rest is missing.
func (c *Client) Offsets(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Range, error) {
	var missing causes
	var stable []listing
	var wait sync.WaitGroup
	partitions := partitionsOf(topics...)
	wait.Go(func() { stable = c.list(ctx, partitions, stableEnd) })
	spans := c.spans(ctx, partitions, logEnd)
	wait.Wait()
	c.confirmStable(ctx, stable, spans)

	ranges := make(map[cluster.TopicPartition]cluster.Range, len(spans))
	for i, s := range spans {
		offset, err := stable[i].figure()
		missing.add(cmp.Or(s.err, err))
		if offset.Known && s.End.Known {
			s.Stable = cluster.Known(min(max(offset.Value, s.Start.Value), s.End.Value))
		}
		if s.Range != (cluster.Range{}) {
			ranges[s.TopicPartition] = s.Range
		}
	}
	return ranges, missing.err()
}

// confirmStable reads again each stable offset that lies before its end. The two were read side by side,
// so any write between them would look like an open transaction.
func (c *Client) confirmStable(ctx context.Context, stable []listing, spans []span) {
	var indexes []int
	var behind []located
	for i, l := range stable {
		if l.err == nil && l.offset < spans[i].End.Value {
			indexes, behind = append(indexes, i), append(behind, l.located)
		}
	}
	for i, again := range c.list(ctx, behind, stableEnd) {
		stable[indexes[i]] = again
	}
}

// span is both ends of a partition's log, or the reason why one is unknown.
type span struct {
	located
	cluster.Range
	err error
}

func (s span) length() int64 { return s.End.Value - s.Start.Value }

// spans answers in the order asked. Each end takes a request, since Kafka refuses a partition twice in one.
func (c *Client) spans(ctx context.Context, partitions []located, end offsetQuery) []span {
	var starts []listing
	var wait sync.WaitGroup
	wait.Go(func() { starts = c.list(ctx, partitions, logStart) })
	ends := c.list(ctx, partitions, end)
	wait.Wait()

	spans := make([]span, len(partitions))
	for i := range spans {
		start, startErr := starts[i].figure()
		end, endErr := ends[i].figure()
		if start.Known && end.Known {
			// The ends are read side by side, so a purge can put the start past the end that was seen.
			end.Value = max(start.Value, end.Value)
		}
		spans[i] = span{ends[i].located, cluster.Range{Start: start, End: end}, cmp.Or(startErr, endErr)}
	}
	return spans
}

func (l listing) figure() (cluster.Figure, error) {
	if l.err != nil || l.offset < 0 {
		return cluster.Figure{}, cmp.Or(l.err, errNoAnswer)
	}
	return cluster.Known(l.offset), nil
}
