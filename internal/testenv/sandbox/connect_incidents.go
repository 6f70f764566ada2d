package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

func (s *Sandbox) stageFailedTask(ctx context.Context) error {
	if err := s.resetConnect(ctx); err != nil {
		return err
	}
	if err := os.RemoveAll(s.bucket()); err != nil {
		return err
	}
	// The task misses its folder only when it opens its file.
	if err := s.tellWorker(ctx, http.MethodPost, "/connectors/"+sink+"/tasks/0/restart", nil); err != nil {
		return err
	}
	if err := untilNil(ctx, "the task to fail", func(ctx context.Context) error { return s.checkTask(ctx, sink, "FAILED") }); err != nil {
		return err
	}
	return addLines(s.sourceFile(), 500)
}

func (s *Sandbox) mendBucket(context.Context, []string) (string, error) {
	return "The bucket is back.", os.MkdirAll(s.bucket(), 0o700)
}

// stageExpiredStorage does at once what retention does in a week under a policy with "delete".
func (s *Sandbox) stageExpiredStorage(ctx context.Context) error {
	if err := s.resetConnect(ctx); err != nil {
		return err
	}
	policy := []kadm.AlterConfig{{Name: "cleanup.policy", Value: new("compact,delete")}}
	if _, err := s.admin.AlterTopicConfigs(ctx, policy, configTopic, offsetsTopic); err != nil {
		return err
	}
	return untilNil(ctx, "the records to go", func(ctx context.Context) error {
		ends, err := s.admin.ListEndOffsets(ctx, configTopic, offsetsTopic)
		if err = errors.Join(err, ends.Error()); err != nil {
			return err
		}
		replies, err := s.admin.DeleteRecords(ctx, ends.Offsets())
		return errors.Join(err, replies.Error())
	})
}

func (s *Sandbox) checkStorageRestored(ctx context.Context) error {
	records, err := s.readAll(ctx, configTopic)
	if err != nil {
		return err
	}
	for _, key := range []string{"connector-" + source, "commit-" + source, "connector-" + sink, "commit-" + sink} {
		if !slices.ContainsFunc(records, func(record *kgo.Record) bool { return string(record.Key) == key }) {
			return fmt.Errorf("%s lacks the record %s", configTopic, key)
		}
	}
	return s.checkConnectors(ctx)
}

func (s *Sandbox) stageGrownConfigTopic(ctx context.Context) error {
	if err := inOrder(ctx, s.resetConnect, s.worker.Terminate); err != nil {
		return err
	}
	if err := s.grow(ctx, configTopic, 3); err != nil {
		return err
	}
	err := s.worker.Launch(ctx)
	if !strings.Contains(s.worker.Log(), "is required to have a single partition") {
		return errors.Join(errors.New("the worker did not refuse its config topic"), err)
	}
	return s.awaitEmptyGroup(ctx)
}

func (s *Sandbox) stageGrownOffsetsTopic(ctx context.Context) error {
	if err := s.resetConnect(ctx); err != nil {
		return err
	}
	offsets, err := s.readAll(ctx, offsetsTopic)
	if err != nil {
		return err
	}
	// The key holds the name of a temporary file, so the count that moves it differs from run to run.
	partitions := offsetsPartitions + 1
	for homeOf(offsets[0], partitions) == offsets[0].Partition {
		partitions++
	}
	if err := s.grow(ctx, offsetsTopic, partitions); err != nil {
		return err
	}
	return untilNil(ctx, "a commit to the key's new partition", func(ctx context.Context) error {
		offsets, err := s.readAll(ctx, offsetsTopic)
		if err != nil || slices.ContainsFunc(offsets, func(record *kgo.Record) bool { return record.Partition == homeOf(record, partitions) }) {
			return err
		}
		return errors.Join(errors.New("the worker still writes to the old one"), addLines(s.sourceFile(), 1))
	})
}

// homeOf is the partition to which a worker writes the record's key.
func homeOf(record *kgo.Record, partitions int) int32 {
	return int32(kgo.StickyKeyPartitioner(nil).ForTopic(record.Topic).Partition(record, partitions))
}

func (s *Sandbox) checkKeysAtHome(ctx context.Context) error {
	topics, err := s.admin.ListTopics(ctx, offsetsTopic)
	if err = errors.Join(err, topics.Error()); err != nil {
		return err
	}
	offsets, err := s.readAll(ctx, offsetsTopic)
	if err != nil {
		return err
	}
	for _, record := range offsets {
		if home := homeOf(record, len(topics[offsetsTopic].Partitions)); record.Partition != home {
			return fmt.Errorf("an offset lies in partition %d of %s, and workers write its key to %d", record.Partition, offsetsTopic, home)
		}
	}
	return s.checkConnectors(ctx)
}
