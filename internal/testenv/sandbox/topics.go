package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	oneReplicaTopic = "clicks"
	largeTopic      = "events.raw"
	editedTopic     = "invoices"
	oldTopic        = "legacy.orders"
	oldTopicReader  = "reports"
)

func (s *Sandbox) stageOneReplica(ctx context.Context) error {
	if err := s.createTopic(ctx, oneReplicaTopic, 3, 1, nil); err != nil {
		return err
	}
	return s.produce(ctx, oneReplicaTopic, 300)
}

func (s *Sandbox) checkReplicas(ctx context.Context) error {
	topics, err := s.admin.ListTopics(ctx, oneReplicaTopic)
	if err = errors.Join(err, topics.Error()); err != nil {
		return err
	}
	for _, p := range topics[oneReplicaTopic].Partitions {
		if len(p.ISR) < 3 {
			return fmt.Errorf("partition %d of %s is in sync only on %v", p.Partition, oneReplicaTopic, p.ISR)
		}
	}
	return nil
}

// The large topic has 12 MiB that are four days old, and then 1 MiB from now.
const (
	largeRecord = 64 << 10
	oldRecords  = 192
	newRecords  = 16
)

func (s *Sandbox) stageLargeTopic(ctx context.Context) error {
	if err := s.createTopic(ctx, largeTopic, 1, firstBrokers, map[string]string{"segment.bytes": "1048576"}); err != nil {
		return err
	}
	var records []*kgo.Record
	for i := range oldRecords + newRecords {
		record := &kgo.Record{Topic: largeTopic, Value: make([]byte, largeRecord), Timestamp: time.Now()}
		_, _ = rand.Read(record.Value) // so that it does not compress; Read never fails
		if i < oldRecords {
			record.Timestamp = record.Timestamp.AddDate(0, 0, -4)
		}
		records = append(records, record)
	}
	return s.client.ProduceSync(ctx, records...).FirstErr()
}

func (s *Sandbox) checkDiskFreed(ctx context.Context) error {
	starts, err := s.admin.ListStartOffsets(ctx, largeTopic)
	if err = errors.Join(err, starts.Error()); err != nil {
		return err
	}
	switch start := starts[largeTopic][0].Offset; {
	case start < oldRecords/2:
		return fmt.Errorf("%s still holds most of its old records", largeTopic)
	case start > oldRecords:
		return fmt.Errorf("%s has lost new records too, which a milder cut would have kept", largeTopic)
	}
	return nil
}

func (s *Sandbox) stageWrongRetention(ctx context.Context) error {
	if err := s.createTopic(ctx, editedTopic, 3, firstBrokers, nil); err != nil {
		return err
	}
	cut := map[string]any{"op": "update", "topic": editedTopic, "configs": map[string]string{"retention.ms": "3d"}}
	return s.applyChange(ctx, "broker 1 is at 97%", cut)
}

func (s *Sandbox) checkRetention(ctx context.Context) error {
	const week = "604800000"
	described, err := s.admin.DescribeTopicConfigs(ctx, editedTopic)
	if err != nil {
		return err
	}
	_, err = described.On(editedTopic, func(topic *kadm.ResourceConfig) error {
		for _, config := range topic.Configs {
			if config.Key == "retention.ms" && config.MaybeValue() != week {
				return fmt.Errorf("%s has retention.ms=%s, and had %s", editedTopic, config.MaybeValue(), week)
			}
		}
		return topic.Err
	})
	return err
}

func (s *Sandbox) stageOldTopic(ctx context.Context) error {
	const records = 100
	s.stopConsumer(oldTopicReader)
	if err := s.createTopic(ctx, oldTopic, 1, firstBrokers, nil); err != nil {
		return err
	}
	if err := s.produce(ctx, oldTopic, records); err != nil {
		return err
	}
	return s.startConsumer(ctx, oldTopicReader, oldTopic, records)
}

func (s *Sandbox) checkTopicGone(ctx context.Context) error {
	topics, err := s.admin.ListTopics(ctx)
	if err == nil && topics.Has(oldTopic) {
		return fmt.Errorf("%s exists", oldTopic)
	}
	return err
}
