package kafka

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// OpenProducers names the producer of the oldest open transaction in each partition of the view's topics.
// What Kafka does not say is left out: a producer takes Read on the topic, and its transactional id Describe on that id.
func (c *Client) OpenProducers(ctx context.Context, view cluster.View) map[cluster.TopicPartition]cluster.Producer {
	producers := c.producerIDs(ctx, partitionsOf(view.Topics...))
	if len(producers) == 0 {
		return producers
	}
	var ids []int64
	for _, producer := range producers {
		ids = append(ids, producer.ProducerID.Value)
	}
	names := c.transactionalIDs(ctx, view.Brokers, ids)
	for partition, producer := range producers {
		producer.TransactionalID = names[producer.ProducerID.Value]
		producers[partition] = producer
	}
	return producers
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

func (c *Client) producerIDs(ctx context.Context, partitions []located) map[cluster.TopicPartition]cluster.Producer {
	var mu sync.Mutex
	producers := map[cluster.TopicPartition]cluster.Producer{}
	partitions = slices.DeleteFunc(partitions, func(p located) bool { return p.leader == cluster.NoLeader })
	sideBySide(batchesBy(partitions, partitionsPerListing, func(p located) int32 { return p.leader }), func(_ int, batch []located) {
		response, err := as[*kmsg.DescribeProducersResponse](c.ask(ctx, batch[0].leader, producersRequest(batch)))
		if err != nil {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				if id := oldestOpen(p.ActiveProducers); id.Known {
					producers[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = cluster.Producer{ProducerID: id}
				}
			}
		}
	})
	return producers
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

func oldestOpen(producers []kmsg.DescribeProducersResponseTopicPartitionActiveProducer) (id cluster.Figure) {
	var oldest int64
	for _, p := range producers {
		if start := p.CurrentTxnStartOffset; start >= 0 && (!id.Known || start < oldest) {
			id, oldest = cluster.Known(p.ProducerID), start
		}
	}
	return id
}

// transactionalIDs asks every broker, since any may coordinate a transaction.
func (c *Client) transactionalIDs(ctx context.Context, brokers []cluster.Broker, producerIDs []int64) map[int64]string {
	var mu sync.Mutex
	names := map[int64]string{}
	sideBySide(brokers, func(_ int, broker cluster.Broker) {
		request := kmsg.NewPtrListTransactionsRequest()
		request.ProducerIDFilters = producerIDs
		response, err := as[*kmsg.ListTransactionsResponse](c.ask(ctx, broker.ID, request))
		if err != nil {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, state := range response.TransactionStates {
			names[state.ProducerID] = state.TransactionalID
		}
	})
	return names
}
