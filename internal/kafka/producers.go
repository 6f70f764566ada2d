package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

var errMovedOn = errors.New("the partition's transactions have moved on while they were read")

// OpenProducers describes the oldest open transaction in each partition of the view's topics. It leaves out
// a partition that has none. A producer takes Read on the topic, and its status Describe on transactional ids.
func (c *Client) OpenProducers(ctx context.Context, view cluster.View) map[cluster.TopicPartition]cluster.Producer {
	partitions := partitionsOf(view.Topics...)
	producers := c.oldestProducers(ctx, partitions)
	var ids []int64
	for _, producer := range producers {
		if producer.ProducerID.Known {
			ids = append(ids, producer.ProducerID.Value)
		}
	}
	if len(ids) == 0 {
		return producers
	}
	slices.Sort(ids)
	answers := c.askAboutProducers(ctx, view.Brokers, slices.Compact(ids))
	for partition, producer := range producers {
		if producer.ProducerID.Known {
			producers[partition] = answers[producer.ProducerID.Value].judge(partition, producer)
		}
	}
	c.confirmHanging(ctx, partitions, producers)
	return producers
}

// confirmHanging asks the leaders again. A transaction that has ended since they were first asked is one that
// its coordinator no longer has either, and would pass for hanging.
func (c *Client) confirmHanging(ctx context.Context, partitions []located, producers map[cluster.TopicPartition]cluster.Producer) {
	suspects := slices.DeleteFunc(slices.Clone(partitions), func(p located) bool {
		return producers[p.TopicPartition].Status != cluster.TransactionHanging
	})
	again := c.oldestProducers(ctx, suspects)
	for _, p := range suspects {
		before := producers[p.TopicPartition]
		switch now, open := again[p.TopicPartition]; {
		case !open:
			delete(producers, p.TopicPartition)
		case now.ProducerID != before.ProducerID || now.Epoch != before.Epoch || now.StartOffset != before.StartOffset:
			now.Unknown = cmp.Or(now.Unknown, errMovedOn)
			producers[p.TopicPartition] = now
		}
	}
}

// HasTransactions reports whether a producer has lately written to the topic in a transaction. Brokers
// remember one for a day, whatever became of its records. Where they do not offer the request, it is false.
func (c *Client) HasTransactions(ctx context.Context, topic cluster.Topic) (bool, error) {
	for _, partition := range partitionsOf(topic) {
		if partition.leader == cluster.NoLeader {
			return false, errOffline
		}
		response, err := as[*kmsg.DescribeProducersResponse](c.ask(ctx, partition.leader, producersRequest([]located{partition})))
		if errors.Is(err, cluster.ErrUnsupported) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				if err := needsRead.errorFrom(partition.leader, p.ErrorCode); err != nil {
					return false, err
				}
				if slices.ContainsFunc(p.ActiveProducers, isTransactional) {
					return true, nil
				}
			}
		}
	}
	return false, nil
}

// isTransactional goes by the coordinator's epoch, which comes with the end of a producer's first transaction.
func isTransactional(p kmsg.DescribeProducersResponseTopicPartitionActiveProducer) bool {
	return p.CoordinatorEpoch >= 0 || p.CurrentTxnStartOffset >= 0
}

// oldestProducers asks the leaders alone. A partition whose leader does not answer gets a producer that is unknown.
func (c *Client) oldestProducers(ctx context.Context, partitions []located) map[cluster.TopicPartition]cluster.Producer {
	var mu sync.Mutex
	producers := map[cluster.TopicPartition]cluster.Producer{}
	sideBySide(batchesBy(partitions, partitionsPerListing, func(p located) int32 { return p.leader }), func(_ int, batch []located) {
		answers, err := c.describeProducers(ctx, batch)
		mu.Lock()
		defer mu.Unlock()
		for _, p := range batch {
			answer, answered := answers[p.TopicPartition]
			unknown := needsRead.errorFrom(p.leader, answer.ErrorCode)
			if !answered {
				unknown = cmp.Or(err, errNoAnswer)
			}
			if unknown != nil {
				producers[p.TopicPartition] = cluster.Producer{Unknown: unknown}
			} else if oldest := oldestOpen(answer.ActiveProducers); oldest.ProducerID.Known {
				producers[p.TopicPartition] = oldest
			}
		}
	})
	return producers
}

// describeProducers asks about partitions that have one leader.
func (c *Client) describeProducers(ctx context.Context, batch []located) (map[cluster.TopicPartition]kmsg.DescribeProducersResponseTopicPartition, error) {
	if batch[0].leader == cluster.NoLeader {
		return nil, errOffline
	}
	response, err := as[*kmsg.DescribeProducersResponse](c.ask(ctx, batch[0].leader, producersRequest(batch)))
	if err != nil {
		return nil, err
	}
	answers := map[cluster.TopicPartition]kmsg.DescribeProducersResponseTopicPartition{}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			answers[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = p
		}
	}
	return answers, nil
}

func producersRequest(partitions []located) *kmsg.DescribeProducersRequest {
	request := kmsg.NewPtrDescribeProducersRequest()
	for i, p := range partitions {
		if i == 0 || partitions[i-1].Topic != p.Topic {
			request.Topics = append(request.Topics, kmsg.DescribeProducersRequestTopic{Topic: p.Topic})
		}
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, p.Partition)
	}
	return request
}

func oldestOpen(producers []kmsg.DescribeProducersResponseTopicPartitionActiveProducer) (oldest cluster.Producer) {
	for _, p := range producers {
		if start := p.CurrentTxnStartOffset; start >= 0 && (!oldest.ProducerID.Known || start < oldest.StartOffset) {
			oldest = cluster.Producer{
				ProducerID:       cluster.Known(p.ProducerID),
				Epoch:            int16(p.ProducerEpoch), // every other request has it in 16 bits
				CoordinatorEpoch: p.CoordinatorEpoch,
				LastSequence:     p.LastSequence,
				StartOffset:      start,
			}
		}
	}
	return oldest
}
