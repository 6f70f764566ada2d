package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Sizes is ReplicaSizes, added up for each partition.
func (c *Client) Sizes(ctx context.Context, view cluster.View) (cluster.Sizes, error) {
	measured, err := c.ReplicaSizes(ctx, view)
	sizes := cluster.Sizes{
		Partitions:  make(map[cluster.TopicPartition]cluster.Size, countPartitions(view.Topics)),
		Disks:       measured.Disks,
		Directories: measured.Directories,
	}
	for i, t := range view.Topics {
		for p, replicas := range measured.Topics[i].ByPartition(t.Partitions) {
			if size := p.Size(replicas); size != (cluster.Size{}) {
				sizes.Partitions[cluster.TopicPartition{Topic: t.Name, Partition: p.ID}] = size
			}
		}
	}
	return sizes, err
}

// ReplicaSizes reads the sizes of the view's topics and the disks of its brokers, with one request a broker.
// It returns what could be read, and an error that says why the rest is missing.
func (c *Client) ReplicaSizes(ctx context.Context, view cluster.View) (cluster.ReplicaSizes, error) {
	sizes := cluster.ReplicaSizes{
		Topics:      make([]cluster.TopicSizes, len(view.Topics)),
		Disks:       map[int32]cluster.Disk{},
		Directories: map[int32][]cluster.Directory{},
	}
	indexes := make(map[string]int, len(view.Topics))
	for i, t := range view.Topics {
		indexes[t.Name] = i
		sizes.Topics[i] = make(cluster.TopicSizes, countReplicas(t.Partitions))
	}
	var missing causes
	answers := make([]*logDirs, len(view.Brokers))
	sideBySide(view.Brokers, func(b int, broker cluster.Broker) {
		var err error
		answers[b], err = c.logDirs(ctx, broker.ID, logDirsRequest(broker.ID, view.Topics), func(topic string, logs []logSize) {
			if i, asked := indexes[topic]; asked {
				setSizes(sizes.Topics[i], view.Topics[i].Partitions, broker.ID, logs)
			}
		})
		missing.add(err)
	})
	for b, answer := range answers {
		if answer != nil {
			sizes.Disks[view.Brokers[b].ID] = answer.disk
			sizes.Directories[view.Brokers[b].ID] = answer.directories
		}
	}
	explainSizes(view, sizes, &missing)
	return sizes, missing.err()
}

func countReplicas(partitions []cluster.Partition) (count int) {
	for _, p := range partitions {
		count += len(p.Replicas)
	}
	return count
}

// setSizes writes only the sizes of this broker's replicas, so brokers need no lock between them.
func setSizes(sizes cluster.TopicSizes, partitions []cluster.Partition, broker int32, logs []logSize) {
	slices.SortFunc(logs, func(a, b logSize) int { return cmp.Compare(a.Partition, b.Partition) })
	for p, replicas := range sizes.ByPartition(partitions) {
		replica := slices.Index(p.Replicas, broker)
		if replica < 0 {
			continue
		}
		if i, found := slices.BinarySearchFunc(logs, p.ID, func(log logSize, id int32) int { return cmp.Compare(log.Partition, id) }); found {
			replicas[replica] = cluster.Known(logs[i].Size)
		}
	}
}

// explainSizes adds why sizes are missing, besides the requests that failed.
func explainSizes(view cluster.View, sizes cluster.ReplicaSizes, missing *causes) {
	for i, t := range view.Topics {
		for p, replicas := range sizes.Topics[i].ByPartition(t.Partitions) {
			if p.Offline() {
				missing.add(errOffline)
			}
			for r, broker := range p.Replicas {
				if replicas[r].Known {
					continue
				}
				if _, answered := sizes.Disks[broker]; answered {
					missing.add(fmt.Errorf("broker %d has no log yet for some of its replicas", broker))
				} else if !view.IsUp(broker) {
					missing.add(fmt.Errorf("broker %d holds replicas and is down", broker))
				}
			}
		}
	}
}

// errOffline names no topic, like every reason for a missing figure: all callers are shown them.
var errOffline = errors.New("some partitions have no leader")
