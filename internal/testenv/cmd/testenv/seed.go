package main

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var seedTopics = []struct {
	name       string
	partitions int32
	records    int
	configs    map[string]string
}{
	{"orders.created", 6, 600, map[string]string{"retention.ms": "1209600000", "min.insync.replicas": "2"}},
	{"payments.authorized", 3, 300, map[string]string{"retention.ms": "2592000000", "min.insync.replicas": "2"}},
	{"payments.refunded", 3, 30, nil},
	{"customers.profiles", 3, 100, map[string]string{"cleanup.policy": "compact"}},
	{"search.experiments", 1, 0, map[string]string{"retention.ms": "3600000"}},
}

// seed gives the sandbox a few topics with records in them.
func seed(ctx context.Context, brokers []string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	// A new topic takes a moment to reach every broker's metadata.
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.UnknownTopicRetries(-1), kgo.MetadataMinAge(250*time.Millisecond))
	if err != nil {
		return err
	}
	defer client.Close()

	request := kmsg.NewPtrCreateTopicsRequest()
	var records []*kgo.Record
	for _, topic := range seedTopics {
		create := kmsg.CreateTopicsRequestTopic{Topic: topic.name, NumPartitions: topic.partitions, ReplicationFactor: int16(len(brokers))}
		for key, value := range topic.configs {
			create.Configs = append(create.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
		}
		request.Topics = append(request.Topics, create)
		for i := range topic.records {
			records = append(records, &kgo.Record{Topic: topic.name, Key: fmt.Appendf(nil, "id-%d", i), Value: fmt.Appendf(nil, `{"id":%d}`, i)})
		}
	}
	reply, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	for _, topic := range reply.Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return fmt.Errorf("%s: %w", topic.Topic, err)
		}
	}
	return client.ProduceSync(ctx, records...).FirstErr()
}
