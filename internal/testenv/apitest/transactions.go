package apitest

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/topicgate/topicgate/internal/testenv"
)

// PartitionVerification is the brokers' setting that must be "false" for a test to make a transaction hang.
const PartitionVerification = "transaction.partition.verification.enable"

// BareProducer sends the requests of a transaction one by one, under version 1 of the protocol. So a test can leave one out.
type BareProducer struct {
	TransactionalID string
	ID              int64
	Epoch           int16

	t         testing.TB
	client    *kgo.Client
	sequences map[partitionOfTopic]int32
}

type partitionOfTopic struct {
	topic     string
	partition int32
}

// MadeUpProducer returns one that no coordinator has heard of.
func (k *Kafka) MadeUpProducer(t testing.TB, transactionalID string, id int64) *BareProducer {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Brokers...), kgo.MaxVersions(kversion.V3_9_0()))
	must(t, err)
	t.Cleanup(client.Close)
	return &BareProducer{TransactionalID: transactionalID, ID: id, t: t, client: client, sequences: map[partitionOfTopic]int32{}}
}

// BareProducer starts a producer, which fences any earlier one with that id.
func (k *Kafka) BareProducer(t testing.TB, transactionalID string) *BareProducer {
	t.Helper()
	p := k.MadeUpProducer(t, transactionalID, 0)
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID = &transactionalID
	request.TransactionTimeoutMillis = int32((10 * time.Minute).Milliseconds())
	testenv.Eventually(t, "a producer id", func() bool {
		response, err := request.RequestWith(t.Context(), p.client)
		if err != nil {
			return false
		}
		p.ID, p.Epoch = response.ProducerID, response.ProducerEpoch
		return response.ErrorCode == 0
	})
	return p
}

// Add tells the coordinator of a partition. Without that, a transaction hangs there.
func (p *BareProducer) Add(topic string, partition int32) error {
	request := kmsg.NewPtrAddPartitionsToTxnRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch = p.TransactionalID, p.ID, p.Epoch
	request.Topics = []kmsg.AddPartitionsToTxnRequestTopic{{Topic: topic, Partitions: []int32{partition}}}
	response, err := request.RequestWith(p.t.Context(), p.client)
	must(p.t, err)
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}

// Write appends a transactional record for each value, stamped with a time long past, and returns the first one's offset.
func (p *BareProducer) Write(topic string, partition int32, values ...string) (offset int64) {
	p.t.Helper()
	where := partitionOfTopic{topic, partition}
	request := kmsg.NewPtrProduceRequest()
	request.TransactionID, request.Acks, request.TimeoutMillis = &p.TransactionalID, -1, 10_000
	request.Topics = []kmsg.ProduceRequestTopic{{
		Topic:      topic,
		Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: testenv.TransactionalBatch(p.ID, p.Epoch, p.sequences[where], values)}},
	}}
	testenv.Eventually(p.t, "the leader to take the batch", func() bool {
		lookup := kmsg.NewPtrMetadataRequest()
		lookup.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
		metadata, err := lookup.RequestWith(p.t.Context(), p.client)
		must(p.t, err)
		var leader int32
		for _, each := range metadata.Topics[0].Partitions {
			if each.Partition == partition {
				leader = each.Leader
			}
		}
		response, err := request.RequestWith(p.t.Context(), p.client.Broker(int(leader)))
		must(p.t, err)
		answer := response.Topics[0].Partitions[0]
		if err = kerr.ErrorForCode(answer.ErrorCode); !kerr.IsRetriable(err) {
			must(p.t, err)
		}
		offset = answer.BaseOffset
		return err == nil
	})
	p.sequences[where] += int32(len(values))
	return offset
}

// CommitOffset writes a group's offset in partition 0 as part of the transaction, and tells the transaction's coordinator nothing.
func (p *BareProducer) CommitOffset(group, topic string, offset int64) {
	p.t.Helper()
	request := kmsg.NewPtrTxnOffsetCommitRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch = p.TransactionalID, p.ID, p.Epoch
	request.Group = group
	request.Topics = []kmsg.TxnOffsetCommitRequestTopic{{
		Topic:      topic,
		Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{{Offset: offset, LeaderEpoch: -1}},
	}}
	response, err := request.RequestWith(p.t.Context(), p.client)
	must(p.t, err)
	must(p.t, kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode))
}

// Commit asks the coordinator to commit.
func (p *BareProducer) Commit() error {
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID, request.ProducerID, request.ProducerEpoch = p.TransactionalID, p.ID, p.Epoch
	request.Commit = true
	response, err := request.RequestWith(p.t.Context(), p.client)
	must(p.t, err)
	return kerr.ErrorForCode(response.ErrorCode)
}

// Forgotten gives the producer an id that no coordinator has, as when its transactional id has expired.
func (p *BareProducer) Forgotten() *BareProducer {
	p.ID += 1 << 40
	return p
}
