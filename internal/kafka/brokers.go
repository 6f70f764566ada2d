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

// Fenced lists, by id, the brokers that are registered and down. Kafka names them from 4.0; before that there are none.
func (c *Client) Fenced(ctx context.Context) ([]cluster.Broker, error) {
	request := kmsg.NewPtrDescribeClusterRequest()
	request.IncludeFencedBrokers = true
	response, err := as[*kmsg.DescribeClusterResponse](c.ask(ctx, AnyBroker, request))
	if errors.Is(err, cluster.ErrUnsupported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var fenced []cluster.Broker
	for _, b := range response.Brokers {
		if b.IsFenced {
			fenced = append(fenced, cluster.Broker{ID: b.NodeID, Host: b.Host, Port: b.Port, Rack: orEmpty(b.Rack)})
		}
	}
	slices.SortFunc(fenced, func(a, b cluster.Broker) int { return cmp.Compare(a.ID, b.ID) })
	return fenced, errorFor(response.ErrorCode, response.ErrorMessage)
}

// Holdings asks each broker for every replica that it holds. That takes Describe on the cluster, and on no topic.
// It returns the answers by broker, and why the others are missing.
func (c *Client) Holdings(ctx context.Context, brokers []cluster.Broker) (map[int32]cluster.Holdings, error) {
	var mu sync.Mutex
	var missing causes
	all := map[int32]cluster.Holdings{}
	sideBySide(brokers, func(_ int, broker cluster.Broker) {
		replicas := map[cluster.TopicPartition]int64{}
		dirs, err := c.logDirs(ctx, broker.ID, kmsg.NewPtrDescribeLogDirsRequest(), func(topic string, logs []logSize) {
			for _, log := range logs {
				replicas[cluster.TopicPartition{Topic: topic, Partition: log.Partition}] = log.Size
			}
		})
		if dirs == nil {
			missing.add(err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		all[broker.ID] = cluster.Holdings{Disk: dirs.disk, Open: dirs.open, Replicas: replicas, Partial: err != nil}
	})
	return all, missing.err()
}
