package app

import (
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/kafka"
)

// KafkaOptions says how to reach a cluster.
func KafkaOptions(settings config.Cluster) (kafka.Options, error) {
	return kafka.Options{Brokers: settings.Brokers, ClusterID: settings.ClusterID, ReadOnly: settings.ReadOnly}, nil
}
