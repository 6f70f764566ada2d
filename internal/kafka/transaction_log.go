package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// This file reads a transaction's batches. It goes by their headers, and decodes no record.

const controlBatch = 0x20 // among a batch's attributes

var errNotStable = errors.New("the partition's stable offset has not passed the transaction yet")

// CountRecords returns the most records that the producer's open transaction has in the partition.
// It counts them as far as maxBytes go, and takes every offset from there on for one more.
func (c *Client) CountRecords(ctx context.Context, topic cluster.Topic, partition int32, producer cluster.Producer, maxBytes int64) cluster.Figure {
	at, _, err := c.cursorAt(ctx, topic, partition, producer.StartOffset)
	if err != nil {
		return cluster.Figure{}
	}
	at.uncommitted = true
	at.bytes = readBytes
	var records int64
	for maxBytes > 0 && at.open() {
		answer, err := c.fetchOnce(ctx, at)
		batches := slices.Collect(wholeBatches(answer.RecordBatches))
		if err != nil || len(batches) == 0 {
			break
		}
		maxBytes -= int64(len(answer.RecordBatches))
		for _, batch := range batches {
			at.offset = batch.FirstOffset + int64(batch.LastOffsetDelta) + 1
			if batch.ProducerID != producer.ProducerID.Value || batch.Attributes&controlBatch != 0 {
				continue
			}
			records += int64(batch.NumRecords)
			// A group's coordinator numbers each of its batches from the start, so there no sequence marks the last.
			if topic.Name != offsetsTopic && batch.ProducerEpoch == producer.Epoch && batch.FirstSequence+batch.LastOffsetDelta == producer.LastSequence {
				return cluster.Known(records)
			}
		}
	}
	return cluster.Known(records + max(at.end-at.offset, 0))
}

// EndOf says how the transaction that a producer began at an offset has ended, as a read_committed reader learns it.
// It is unknown, with no error, if the log no longer tells.
func (c *Client) EndOf(ctx context.Context, topic cluster.Topic, partition int32, producerID, startOffset int64) (cluster.TransactionEnd, error) {
	at, stable, err := c.cursorAt(ctx, topic, partition, startOffset)
	switch {
	case err != nil || !at.open():
		return "", err
	case stable <= at.offset && at.offset > startOffset: // the next one's, as retention has taken this one
		return "", nil
	case stable <= at.offset:
		return "", errNotStable
	}
	at.bytes = 1 // a broker sends one batch all the same
	answer, err := c.fetchOnce(ctx, at)
	if err != nil {
		return "", err
	}
	for _, aborted := range answer.AbortedTransactions {
		if aborted.ProducerID == producerID && aborted.FirstOffset == startOffset {
			return cluster.TransactionAborted, nil
		}
	}
	switch batches := slices.Collect(wholeBatches(answer.RecordBatches)); {
	case len(batches) == 0:
		return "", errNoRecords
	case batches[0].ProducerID == producerID && batches[0].FirstOffset == startOffset && batches[0].NumRecords > 0:
		return cluster.TransactionCommitted, nil
	}
	return "", nil
}

// cursorAt returns a cursor from the offset, or from the start of the log if that is later, to its end.
func (c *Client) cursorAt(ctx context.Context, topic cluster.Topic, partition int32, offset int64) (at *cursor, stable int64, err error) {
	topic.Partitions = slices.DeleteFunc(slices.Clone(topic.Partitions), func(p cluster.Partition) bool { return p.ID != partition })
	logs, err := c.Offsets(ctx, []cluster.Topic{topic})
	log := logs[cluster.TopicPartition{Topic: topic.Name, Partition: partition}]
	if !log.Length().Known || !log.Stable.Known {
		return nil, 0, cmp.Or(err, errOffline)
	}
	return &cursor{located: partitionsOf(topic)[0], offset: max(offset, log.Start.Value), end: log.End.Value}, log.Stable.Value, nil
}

func (c *Client) fetchOnce(ctx context.Context, at *cursor) (none kmsg.FetchResponseTopicPartition, err error) {
	response, err := as[*kmsg.FetchResponse](c.ask(ctx, at.leader, fetchRequest([]*cursor{at}, at.bytes)))
	if err != nil {
		return none, err
	}
	answers, _ := answersOf(response)
	answer := answers[at.TopicPartition]
	if answer == nil {
		return none, cmp.Or(needsRead.errorFrom(at.leader, response.ErrorCode), errNoAnswer)
	}
	return *answer, needsRead.errorFrom(at.leader, answer.ErrorCode)
}
