package kafka

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Offsets reads both ends of every partition, with two requests a leader. It returns what could
// be read, and an error that says why the rest is missing.
func (c *Client) Offsets(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Range, error) {
	var missing causes
	spans := c.spans(ctx, partitionsOf(topics...), logEnd)
	ranges := make(map[cluster.TopicPartition]cluster.Range, len(spans))
	for _, s := range spans {
		missing.add(s.err)
		if s.Range != (cluster.Range{}) {
			ranges[s.TopicPartition] = s.Range
		}
	}
	return ranges, missing.err()
}

// OffsetsAt finds in every partition the first record at or after a time, or the end of the log if
// there is none. It returns what could be read, and an error that says why the rest is missing.
func (c *Client) OffsetsAt(ctx context.Context, topics []cluster.Topic, at time.Time) (map[cluster.TopicPartition]int64, error) {
	var missing causes
	var ends []listing
	var readable []located
	// The ends come first: read after a search that found nothing, they could lie past a record that matches.
	for _, end := range c.list(ctx, partitionsOf(topics...), logEnd) {
		if _, err := end.figure(); err != nil {
			missing.add(err)
			continue
		}
		ends, readable = append(ends, end), append(readable, end.located)
	}
	// Timestamps are whole milliseconds, and negative ones are other questions.
	millis := max(0, at.Add(time.Millisecond-1).UnixMilli())
	offsets := make(map[cluster.TopicPartition]int64, len(readable))
	for i, found := range c.list(ctx, readable, offsetQuery{timestamp: millis, replica: -1}) {
		switch {
		case found.err != nil:
			missing.add(found.err)
		case found.offset < 0:
			offsets[found.TopicPartition] = ends[i].offset
		default:
			offsets[found.TopicPartition] = found.offset
		}
	}
	return offsets, missing.err()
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

var errNoTimestamp = errors.New("some partitions hold records, but Kafka gives no timestamp for them")

// LastWrites reads each topic's newest record timestamp, which is the zero time if it has no records.
// A topic of which any partition could not be read is left out, and the error says why.
func (c *Client) LastWrites(ctx context.Context, topics []cluster.Topic) (map[string]time.Time, error) {
	var missing causes
	writes := make(map[string]time.Time, len(topics))
	for _, t := range topics {
		writes[t.Name] = time.Time{}
	}
	unknown := func(topic string, err error) {
		missing.add(err)
		delete(writes, topic)
	}
	var pending []located
	for _, s := range c.spans(ctx, partitionsOf(topics...), logEnd) {
		if s.err != nil {
			unknown(s.Topic, s.err)
		} else if s.length() > 0 {
			pending = append(pending, s.located)
		}
	}
	// While its newest record is being replicated, a busy partition answers consumers as an empty one does.
	for _, query := range []offsetQuery{newest, newestWritten} {
		listings := c.list(ctx, pending, query)
		pending = nil
		for _, l := range listings {
			switch latest, wanted := writes[l.Topic]; {
			case !wanted:
			case l.err != nil:
				unknown(l.Topic, l.err)
			case l.offset < 0 || l.timestamp < 0:
				pending = append(pending, l.located)
			case time.UnixMilli(l.timestamp).After(latest):
				writes[l.Topic] = time.UnixMilli(l.timestamp).UTC()
			}
		}
	}
	for _, p := range pending {
		unknown(p.Topic, errNoTimestamp)
	}
	return writes, missing.err()
}
