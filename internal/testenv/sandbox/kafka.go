package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func (s *Sandbox) newClient(more ...kgo.Opt) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(s.kafka.Brokers[:firstBrokers]...),
		kgo.MetadataMinAge(50 * time.Millisecond),
		kgo.FetchMaxWait(500 * time.Millisecond),
	}
	return kgo.NewClient(append(options, more...)...)
}

// createTopic replaces any topic of that name.
func (s *Sandbox) createTopic(ctx context.Context, name string, partitions int32, replicas int16, configs map[string]string) error {
	if err := s.deleteTopics(ctx, name); err != nil {
		return err
	}
	values := map[string]*string{}
	for key, value := range configs {
		values[key] = &value
	}
	if _, err := s.admin.CreateTopic(ctx, partitions, replicas, values, name); err != nil {
		return fmt.Errorf("creating %s: %w", name, err)
	}
	return s.awaitPartitions(ctx, name, int(partitions))
}

func (s *Sandbox) deleteTopics(ctx context.Context, names ...string) error {
	for _, name := range names {
		if _, err := s.admin.DeleteTopic(ctx, name); err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return fmt.Errorf("deleting %s: %w", name, err)
		}
		if err := s.awaitPartitions(ctx, name, 0); err != nil {
			return err
		}
	}
	s.client.PurgeTopicsFromClient(names...) // it would go on writing to the old topic's id
	return nil
}

func (s *Sandbox) grow(ctx context.Context, topic string, partitions int) error {
	replies, err := s.admin.UpdatePartitions(ctx, partitions, topic)
	if err = errors.Join(err, replies.Error()); err != nil {
		return err
	}
	return s.awaitPartitions(ctx, topic, partitions)
}

// awaitPartitions waits until each of the first brokers shows that many. A topic that is gone has none.
func (s *Sandbox) awaitPartitions(ctx context.Context, topic string, want int) error {
	return untilNil(ctx, "the brokers to agree on "+topic, func(ctx context.Context) error {
		for _, broker := range s.client.SeedBrokers() {
			request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}
			reply, err := request.RequestWith(ctx, broker)
			if err != nil {
				return err
			}
			if got := len(reply.Topics[0].Partitions); got != want {
				return fmt.Errorf("a broker shows %d partitions, not %d", got, want)
			}
		}
		return nil
	})
}

// produce writes small records with keys.
func (s *Sandbox) produce(ctx context.Context, topic string, count int) error {
	var records []*kgo.Record
	for i := range count {
		records = append(records, &kgo.Record{Topic: topic, Key: fmt.Appendf(nil, "id-%d", i), Value: fmt.Appendf(nil, `{"id":%d}`, i)})
	}
	return s.client.ProduceSync(ctx, records...).FirstErr()
}

// readAll returns the records of a topic that no transaction writes to.
func (s *Sandbox) readAll(ctx context.Context, topic string) (records []*kgo.Record, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	starts, startsErr := s.admin.ListStartOffsets(ctx, topic)
	ends, endsErr := s.admin.ListEndOffsets(ctx, topic)
	if err := errors.Join(startsErr, endsErr, starts.Error(), ends.Error()); err != nil {
		return nil, err
	}
	unread := map[int32]int64{} // by partition: its end
	ends.Each(func(end kadm.ListedOffset) {
		if end.Offset > starts[topic][end.Partition].Offset {
			unread[end.Partition] = end.Offset
		}
	})
	reader, err := s.newClient(kgo.ConsumeTopics(topic))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for len(unread) > 0 {
		fetches := reader.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, err
		}
		for _, record := range fetches.Records() {
			records = append(records, record)
			if record.Offset+1 >= unread[record.Partition] {
				delete(unread, record.Partition)
			}
		}
	}
	return records, nil
}

// startConsumer starts a read_committed member of a group, and waits until it has committed this offset in partition 0.
func (s *Sandbox) startConsumer(ctx context.Context, group, topic string, offset int64) error {
	member, err := s.newClient(kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return err
	}
	reading, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() {
		for reading.Err() == nil {
			// The poll ends even with nothing to read, so that a commit which has failed is tried again.
			poll, endPoll := context.WithTimeout(reading, time.Second)
			member.PollFetches(poll)
			endPoll()
			_ = member.CommitUncommittedOffsets(reading)
		}
	})
	s.consumers[group] = func() {
		cancel()
		done.Wait()
		member.Close()
	}
	return untilNil(ctx, group+" to commit", func(ctx context.Context) error { return s.checkCommit(ctx, group, topic, offset) })
}

// checkCommit fails unless the group has committed at least this offset in partition 0.
func (s *Sandbox) checkCommit(ctx context.Context, group, topic string, offset int64) error {
	commits, err := s.admin.FetchOffsets(ctx, group)
	if err != nil {
		return err
	}
	if commit, _ := commits.Lookup(topic, 0); commit.At < offset {
		return fmt.Errorf("the group %s stands at offset %d of %s, and has yet to reach %d", group, commit.At, topic, offset)
	}
	return nil
}

func (s *Sandbox) stopConsumer(group string) {
	if stop, running := s.consumers[group]; running {
		stop()
		delete(s.consumers, group)
	}
}

func (s *Sandbox) stopStagedConsumer(_ context.Context, args []string) (string, error) {
	if s.consumers[args[0]] == nil {
		return "", fmt.Errorf("no staged consumer runs in the group %q", args[0])
	}
	s.stopConsumer(args[0])
	return "The consumer has left its group.", nil
}
