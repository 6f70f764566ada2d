package sandbox

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/topicgate/topicgate/internal/testenv"
)

// The stuck topic has three plain records, two of a hanging transaction, and four plain ones behind those.
const (
	stuckTopic    = "orders"
	stuckReader   = "billing"
	recordsBefore = 3
	recordsHidden = 2
	recordsBehind = 4
)

func (s *Sandbox) stageHangingTransaction(ctx context.Context) error {
	s.stopConsumer(stuckReader)
	if err := s.createTopic(ctx, stuckTopic, 1, firstBrokers, nil); err != nil {
		return err
	}
	if err := s.produce(ctx, stuckTopic, recordsBefore); err != nil {
		return err
	}
	if err := s.hang(ctx, "checkout"); err != nil {
		return err
	}
	if err := s.produce(ctx, stuckTopic, recordsBehind); err != nil {
		return err
	}
	return s.startConsumer(ctx, stuckReader, stuckTopic, recordsBefore)
}

// hang writes records of a transaction without telling its coordinator, which therefore never ends it.
func (s *Sandbox) hang(ctx context.Context, transactionalID string) error {
	// Under the protocol of Kafka 4, the broker would tell the coordinator itself.
	client, err := s.newClient(kgo.MaxVersions(kversion.V3_9_0()))
	if err != nil {
		return err
	}
	defer client.Close()

	var producer *kmsg.InitProducerIDResponse
	err = untilNil(ctx, "a producer id", func(ctx context.Context) (err error) {
		request := kmsg.NewPtrInitProducerIDRequest()
		request.TransactionalID = &transactionalID
		request.TransactionTimeoutMillis = 60_000
		if producer, err = request.RequestWith(ctx, client); err != nil {
			return err
		}
		return kerr.ErrorForCode(producer.ErrorCode)
	})
	if err != nil {
		return err
	}

	topics, err := s.admin.ListTopics(ctx, stuckTopic)
	if err = errors.Join(err, topics.Error()); err != nil {
		return err
	}
	batch := testenv.TransactionalBatch(producer.ProducerID, producer.ProducerEpoch, 0, make([]string, recordsHidden))
	request := kmsg.ProduceRequest{
		TransactionID: &transactionalID,
		Acks:          -1,
		TimeoutMillis: 30_000,
		Topics:        []kmsg.ProduceRequestTopic{{Topic: stuckTopic, Partitions: []kmsg.ProduceRequestTopicPartition{{Records: batch}}}},
	}
	reply, err := request.RequestWith(ctx, client.Broker(int(topics[stuckTopic].Partitions[0].Leader)))
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode)
}

func (s *Sandbox) checkReaderMoved(ctx context.Context) error {
	return s.checkCommit(ctx, stuckReader, stuckTopic, recordsBefore+recordsHidden+recordsBehind)
}
