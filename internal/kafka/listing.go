package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const partitionsPerListing = 10_000

// offsetQuery is what ListOffsets is asked of each partition.
type offsetQuery struct {
	timestamp int64
	isolation int8
	replica   int32
}

const readCommitted int8 = 1

var (
	logEnd    = offsetQuery{timestamp: -1, replica: -1}
	stableEnd = offsetQuery{timestamp: -1, replica: -1, isolation: readCommitted}
	logStart  = offsetQuery{timestamp: -2, replica: -1}
	newest    = offsetQuery{timestamp: -3, replica: -1}
	// newestWritten also sees records that the followers have not copied yet.
	newestWritten = offsetQuery{timestamp: -3, replica: -2}
)

var errNoNewest = fmt.Errorf("the newest timestamp of a partition is %w; use Kafka 3.0 or later", cluster.ErrUnsupported)

// located is a partition with the broker that is believed to lead it.
type located struct {
	cluster.TopicPartition
	leader int32
}

func partitionsOf(topics ...cluster.Topic) []located {
	all := make([]located, 0, countPartitions(topics))
	for _, t := range topics {
		for _, p := range t.Partitions {
			all = append(all, located{cluster.TopicPartition{Topic: t.Name, Partition: p.ID}, p.Leader})
		}
	}
	return all
}

func countPartitions(topics []cluster.Topic) (count int) {
	for i := range topics {
		count += len(topics[i].Partitions)
	}
	return count
}

// listing is one partition's answer to an offsetQuery.
type listing struct {
	located
	offset, timestamp int64
	err               error
}

// list answers in the order asked, with one request a leader. It follows leaders that have moved.
func (c *Client) list(ctx context.Context, partitions []located, query offsetQuery) []listing {
	listings := make([]listing, len(partitions))
	pending := make([]*listing, len(partitions))
	for i, p := range partitions {
		listings[i].located, pending[i] = p, &listings[i]
	}
	for retry := newPatience(ctx, c.timing.settle); ; {
		byLeader := batchesBy(pending, len(pending), func(l *listing) int32 { return l.leader })
		sideBySide(byLeader, func(_ int, led []*listing) {
			leader := lister{client: c, leader: led[0].leader, query: query}
			for batch := range slices.Chunk(led, partitionsPerListing) {
				leader.list(ctx, batch)
			}
		})
		pending = slices.DeleteFunc(pending, func(l *listing) bool { return !kerr.IsRetriable(l.err) })
		if len(pending) == 0 || !retry.wait(ctx, 0) {
			return listings
		}
		c.findLeaders(ctx, pending)
	}
}

// findLeaders keeps the old leader where the broker asked does not know the topic yet.
func (c *Client) findLeaders(ctx context.Context, pending []*listing) {
	names := make([]string, len(pending))
	for i, l := range pending {
		names[i] = l.Topic
	}
	view, err := c.Metadata(ctx, AnyBroker, names)
	if err != nil {
		return
	}
	leaders := map[cluster.TopicPartition]int32{}
	for _, p := range partitionsOf(view.Topics...) {
		leaders[p.TopicPartition] = p.leader
	}
	for _, l := range pending {
		if leader, ok := leaders[l.TopicPartition]; ok {
			l.leader = leader
		}
	}
}

// lister asks one leader for one batch after another, so that only one of its replies is held at a time.
type lister struct {
	client *Client
	leader int32
	query  offsetQuery
	err    error // once a request has failed, the later ones need not find that out again

	// Each batch uses these again. A request that was given up may still read them, but none follows it.
	topics     []kmsg.ListOffsetsRequestTopic
	partitions []kmsg.ListOffsetsRequestTopicPartition
	answers    map[string][]offsetAnswer
}

func (r *lister) list(ctx context.Context, batch []*listing) {
	if r.err == nil {
		r.err = r.ask(ctx, batch)
	}
	for _, l := range batch {
		switch answer := answerFor(l.Partition, r.answers[l.Topic]); {
		case r.err != nil:
			l.err = r.err
		case answer == nil:
			l.err = errNoAnswer
		default:
			l.offset, l.timestamp, l.err = answer.Offset, answer.Timestamp, errorFrom(r.leader, answer.ErrorCode)
		}
	}
}

type offsetAnswer = kmsg.ListOffsetsResponseTopicPartition

func answerFor(partition int32, sorted []offsetAnswer) *offsetAnswer {
	if i, found := slices.BinarySearchFunc(sorted, partition, func(a offsetAnswer, p int32) int { return cmp.Compare(a.Partition, p) }); found {
		return &sorted[i]
	}
	return nil
}

func countTopics(batch []*listing) (count int) {
	for i, l := range batch {
		if i == 0 || l.Topic != batch[i-1].Topic {
			count++
		}
	}
	return count
}

func (r *lister) request(batch []*listing) *kmsg.ListOffsetsRequest {
	r.topics = slices.Grow(r.topics[:0], countTopics(batch))
	r.partitions = slices.Grow(r.partitions[:0], len(batch))[:len(batch)]
	// A topic's partitions lie side by side, in the order of partitionsOf.
	first := 0
	for i, l := range batch {
		r.partitions[i].Default()
		r.partitions[i].Partition, r.partitions[i].Timestamp = l.Partition, r.query.timestamp
		if next := i + 1; next == len(batch) || batch[next].Topic != l.Topic {
			r.topics = append(r.topics, kmsg.ListOffsetsRequestTopic{Topic: l.Topic, Partitions: r.partitions[first:next]})
			first = next
		}
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID, request.IsolationLevel, request.Topics = r.query.replica, r.query.isolation, r.topics
	return request
}

// ask sets each topic's answers, sorted by partition.
func (r *lister) ask(ctx context.Context, batch []*listing) error {
	if r.leader == cluster.NoLeader {
		return errOffline
	}
	response, err := as[*kmsg.ListOffsetsResponse](r.client.ask(ctx, r.leader, r.request(batch)))
	if err != nil {
		return err
	}
	if r.query.timestamp == newest.timestamp && response.Version < 7 {
		return errNoNewest // an older broker takes -3 for a time, and answers with its oldest record
	}
	if r.answers == nil {
		r.answers = make(map[string][]offsetAnswer, len(response.Topics))
	}
	clear(r.answers)
	for _, t := range response.Topics {
		all := append(t.Partitions, r.answers[t.Topic]...) //nolint:gocritic // a broker may list a topic twice
		slices.SortFunc(all, func(a, b offsetAnswer) int { return cmp.Compare(a.Partition, b.Partition) })
		r.answers[t.Topic] = all
	}
	return nil
}
