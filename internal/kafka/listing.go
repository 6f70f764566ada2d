package kafka

import (
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/cluster"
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
	var all []located
	for _, t := range topics {
		for _, p := range t.Partitions {
			all = append(all, located{cluster.TopicPartition{Topic: t.Name, Partition: p.ID}, p.Leader})
		}
	}
	return all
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
		batches := batchesBy(pending, partitionsPerListing, func(l *listing) int32 { return l.leader })
		sideBySide(batches, func(_ int, batch []*listing) { c.listAt(ctx, batch[0].leader, batch, query) })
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

func (c *Client) listAt(ctx context.Context, leader int32, batch []*listing, query offsetQuery) {
	answers, err := c.askOffsets(ctx, leader, batch, query)
	for _, l := range batch {
		switch answer, answered := answers[l.TopicPartition]; {
		case err != nil:
			l.err = err
		case !answered:
			l.err = errNoAnswer
		default:
			l.offset, l.timestamp, l.err = answer.Offset, answer.Timestamp, errorFrom(leader, answer.ErrorCode)
		}
	}
}

func (c *Client) askOffsets(ctx context.Context, leader int32, batch []*listing, query offsetQuery,
) (map[cluster.TopicPartition]*kmsg.ListOffsetsResponseTopicPartition, error) {
	if leader == cluster.NoLeader {
		return nil, errOffline
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID, request.IsolationLevel = query.replica, query.isolation
	// A topic's partitions lie side by side, in the order of partitionsOf.
	for i, l := range batch {
		if i == 0 || l.Topic != batch[i-1].Topic {
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: l.Topic})
		}
		topic, p := &request.Topics[len(request.Topics)-1], kmsg.NewListOffsetsRequestTopicPartition()
		p.Partition, p.Timestamp = l.Partition, query.timestamp
		topic.Partitions = append(topic.Partitions, p)
	}
	response, err := as[*kmsg.ListOffsetsResponse](c.ask(ctx, leader, request))
	if err != nil {
		return nil, err
	}
	if query.timestamp == newest.timestamp && response.Version < 7 {
		return nil, errNoNewest // an older broker takes -3 for a time, and answers with its oldest record
	}
	answers := make(map[cluster.TopicPartition]*kmsg.ListOffsetsResponseTopicPartition, len(batch))
	for _, t := range response.Topics {
		for i, p := range t.Partitions {
			answers[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = &t.Partitions[i]
		}
	}
	return answers, nil
}
