package kafka

import (
	"context"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/topicgate/topicgate/internal/cluster"
)

const partitionsPerListing = 10_000

// The timestamps that stand for the ends of a log.
const (
	logEnd   int64 = -1
	logStart int64 = -2
)

// Offsets reads both ends of every partition, with two requests a leader. It returns what could
// be read, and an error that says why the rest is missing.
func (c *Client) Offsets(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Range, error) {
	reader := &offsetReader{client: c, ranges: map[cluster.TopicPartition]cluster.Range{}}
	leaders := map[cluster.TopicPartition]int32{}
	for _, t := range topics {
		for _, p := range t.Partitions {
			leaders[cluster.TopicPartition{Topic: t.Name, Partition: p.ID}] = p.Leader
		}
	}
	for retry := newPatience(ctx, c.timing.settle); ; {
		reader.read(ctx, leaders)
		if len(reader.passing) == 0 || !retry.wait(ctx, 0) {
			break
		}
		leaders = c.leadersNow(ctx, topics, reader.passing, leaders)
	}
	for _, err := range reader.passing {
		reader.missing.add(err)
	}
	for key, r := range reader.ranges {
		// The ends are read side by side, so a purge can put the start past the end that was seen.
		if r.Start.Known && r.End.Known && r.Start.Value > r.End.Value {
			reader.ranges[key] = cluster.Range{Start: r.Start, End: r.Start}
		}
	}
	return reader.ranges, reader.missing.err()
}

// leadersNow looks up the leaders of the pending partitions. It keeps the old one where the broker asked
// does not know the topic yet.
func (c *Client) leadersNow(ctx context.Context, topics []cluster.Topic, pending map[cluster.TopicPartition]error,
	old map[cluster.TopicPartition]int32,
) map[cluster.TopicPartition]int32 {
	leaders := make(map[cluster.TopicPartition]int32, len(pending))
	names := make([]string, 0, len(pending))
	for key := range pending {
		leaders[key] = old[key]
		names = append(names, key.Topic)
	}
	view, err := c.Metadata(ctx, AnyBroker, names)
	if err != nil {
		return leaders
	}
	for _, t := range topics {
		now, _ := view.Topic(t.Name)
		for _, p := range now.Partitions {
			if key := (cluster.TopicPartition{Topic: t.Name, Partition: p.ID}); pending[key] != nil {
				leaders[key] = p.Leader
			}
		}
	}
	return leaders
}

// offsetReader gathers the results of one Offsets.
type offsetReader struct {
	client  *Client
	missing causes

	mu      sync.Mutex
	ranges  map[cluster.TopicPartition]cluster.Range
	passing map[cluster.TopicPartition]error // the errors of the last round that may pass
}

func (r *offsetReader) read(ctx context.Context, leaders map[cluster.TopicPartition]int32) {
	r.passing = map[cluster.TopicPartition]error{}
	led := map[int32][]cluster.TopicPartition{}
	for key, leader := range leaders {
		if leader == cluster.NoLeader {
			r.missing.add(errOffline)
			continue
		}
		led[leader] = append(led[leader], key)
	}
	var group errgroup.Group
	group.SetLimit(2 * brokersAtOnce)
	for leader, keys := range led {
		for chunk := range slices.Chunk(keys, partitionsPerListing) {
			// Kafka refuses a partition twice in one request.
			for _, end := range []int64{logStart, logEnd} {
				group.Go(func() error {
					r.list(ctx, leader, chunk, end)
					return nil
				})
			}
		}
	}
	_ = group.Wait() // errors are gathered in missing and passing
}

func (r *offsetReader) list(ctx context.Context, leader int32, keys []cluster.TopicPartition, end int64) {
	response, err := as[*kmsg.ListOffsetsResponse](r.client.ask(ctx, leader, listOffsetsRequest(keys, end)))
	if err != nil {
		r.missing.add(err)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	answered := 0
	for _, t := range response.Topics {
		answered += len(t.Partitions)
		for _, p := range t.Partitions {
			r.record(cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}, end, p)
		}
	}
	if answered < len(keys) {
		r.missing.add(errNoAnswer)
	}
}

func (r *offsetReader) record(key cluster.TopicPartition, end int64, answer kmsg.ListOffsetsResponseTopicPartition) {
	known := r.ranges[key]
	figure := &known.End
	if end == logStart {
		figure = &known.Start
	}
	switch err := errorFor(answer.ErrorCode, nil); {
	case figure.Known: // from an earlier round
	case kerr.IsRetriable(err):
		r.passing[key] = err
	case err != nil:
		r.missing.add(err)
	case answer.Offset < 0:
		r.missing.add(errNoAnswer)
	default:
		*figure = cluster.Known(answer.Offset)
		r.ranges[key] = known
	}
}

func listOffsetsRequest(keys []cluster.TopicPartition, timestamp int64) *kmsg.ListOffsetsRequest {
	request := kmsg.NewPtrListOffsetsRequest()
	byTopic := map[string][]kmsg.ListOffsetsRequestTopicPartition{}
	for _, key := range keys {
		p := kmsg.NewListOffsetsRequestTopicPartition()
		p.Partition, p.Timestamp = key.Partition, timestamp
		byTopic[key.Topic] = append(byTopic[key.Topic], p)
	}
	for name, partitions := range byTopic {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: name, Partitions: partitions})
	}
	return request
}
