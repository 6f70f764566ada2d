package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

type configs = map[string]string

type seedTopic struct {
	name       string
	partitions int32
	records    int
	entity     string // what its keys name
	configs    configs
}

const (
	oneDay     = "86400000"
	threeDays  = "259200000"
	twoWeeks   = "1209600000"
	thirtyDays = "2592000000"
)

var seedTopics = []seedTopic{
	{"payments.authorized", 12, 2400, "payment", configs{"retention.ms": thirtyDays, "min.insync.replicas": "2"}},
	{"payments.captured", 12, 2100, "payment", configs{"retention.ms": thirtyDays, "min.insync.replicas": "2"}},
	{"payments.refunds", 3, 180, "refund", configs{"retention.ms": thirtyDays, "min.insync.replicas": "2"}},
	{"payments.dead-letter", 1, 7, "payment", configs{"retention.ms": twoWeeks}},
	{"orders.created", 6, 2600, "order", configs{"min.insync.replicas": "2"}},
	{"orders.shipped", 6, 1900, "order", configs{"min.insync.replicas": "2"}},
	{"orders.cancelled", 3, 140, "order", nil},
	{"customers.profiles", 6, 900, "customer", configs{"cleanup.policy": "compact", "min.insync.replicas": "2"}},
	{"inventory.stock-levels", 6, 1200, "sku", configs{"cleanup.policy": "compact,delete", "retention.ms": twoWeeks}},
	{"web.clickstream", 24, 6000, "visitor", configs{"retention.ms": oneDay, "compression.type": "zstd"}},
	{"notifications.email", 3, 450, "message", configs{"retention.ms": threeDays, "max.message.bytes": "5242880"}},
	{"audit.logins", 3, 800, "login", configs{"retention.ms": "-1", "min.insync.replicas": "2"}},
}

func seed(fake *kfake.Cluster) error {
	var records []*kgo.Record
	for _, t := range seedTopics {
		if err := fake.CreateTopic(t.name, t.partitions, t.configs); err != nil {
			return fmt.Errorf("create %s: %w", t.name, err)
		}
		records = append(records, t.sample()...)
	}
	producer, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.ProducerBatchCompression(kgo.NoCompression()))
	if err != nil {
		return err
	}
	defer producer.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return producer.ProduceSync(ctx, records...).FirstErr()
}

// sample makes the topic's records, a second apart and ending now.
func (t seedTopic) sample() []*kgo.Record {
	records := make([]*kgo.Record, t.records)
	now := time.Now().UTC()
	for i := range records {
		key := fmt.Sprintf("%s-%06d", t.entity, i+1)
		at := now.Add(time.Duration(i-t.records) * time.Second)
		value := fmt.Appendf(nil, `{"id":%q,"type":%q,"at":%q}`, key, t.name, at.Format(time.RFC3339))
		records[i] = &kgo.Record{Topic: t.name, Key: []byte(key), Value: value, Timestamp: at}
	}
	return records
}
