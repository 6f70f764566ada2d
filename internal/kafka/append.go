package kafka

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const allInSyncReplicas = -1 // acks=all

// backlog is the records that have yet to be appended to one partition.
type backlog struct {
	located
	records []cluster.Record
	err     error
}

// Append writes records to one of Connect's storage topics, and to no other. Each goes to the partition that it
// names, in the order given, with the present time. Success means that every replica in sync has them all.
//
// After any error, some of each partition's first records may have been written. A *cluster.Refusal says that
// the rest never will be. The topic must still have the id and the partitions that it is given with.
func (w *Writer) Append(ctx context.Context, topic cluster.Topic, records []cluster.Record) error {
	if err := w.checkTopic(topic.Name); err != nil {
		return err
	}
	if !topic.Class.Kind.IsConnect() {
		return invalid("Topicgate writes records only to Connect's storage topics, and %s is not known to be one", topic.Name)
	}
	byPartition := map[int32]*backlog{}
	for _, record := range records {
		if record.Partition < 0 || int(record.Partition) >= len(topic.Partitions) {
			return invalid("%s has no partition %d", topic.Name, record.Partition)
		}
		if byPartition[record.Partition] == nil {
			where := cluster.TopicPartition{Topic: topic.Name, Partition: record.Partition}
			byPartition[record.Partition] = &backlog{located: located{TopicPartition: where}}
		}
		byPartition[record.Partition].records = append(byPartition[record.Partition].records, record)
	}
	open := slices.Collect(maps.Values(byPartition))
	retry := newPatience(ctx, w.client.timing.settle)
	for len(open) > 0 {
		switch err := w.client.appendRound(ctx, topic, open); {
		case err == nil:
			retry = newPatience(ctx, w.client.timing.settle)
		case !wasTurnedAway(err) || !retry.wait(ctx, 0):
			return asVerdict(err)
		}
		open = slices.DeleteFunc(open, func(b *backlog) bool { return len(b.records) == 0 })
	}
	return nil
}

// wasTurnedAway reports whether a batch was not written, for a reason that may pass. A leader that does
// not know the partition may have yet to hear of it.
func wasTurnedAway(err error) bool {
	passing := []error{cluster.ErrNotSent, kerr.NotLeaderForPartition, kerr.LeaderNotAvailable, kerr.UnknownTopicOrPartition, kerr.NotEnoughReplicas}
	return isAny(err, passing...) && !isAny(err, lasting...)
}

// appendRound sends the next batch of each partition. Of its errors, it returns one that forbids another try, if there is one.
func (c *Client) appendRound(ctx context.Context, topic cluster.Topic, open []*backlog) error {
	view, err := c.Metadata(ctx, AnyBroker, []string{topic.Name})
	if err := cmp.Or(err, view.Unreadable[topic.Name]); err != nil {
		return unsent{err}
	}
	now, exists := view.Topic(topic.Name)
	switch {
	case !exists:
		return errorFor(kerr.UnknownTopicOrPartition.Code, nil)
	case now.ID != topic.ID || len(now.Partitions) != len(topic.Partitions):
		return invalid("%s was created again, or has grown", topic.Name)
	}
	for _, b := range open {
		if now.Partitions[b.Partition].Offline() {
			return unsent{fmt.Errorf("partition %d: %w", b.Partition, errOffline)}
		}
		b.leader = now.Partitions[b.Partition].Leader
	}
	byLeader := batchesBy(open, len(open), func(b *backlog) int32 { return b.leader })
	sideBySide(byLeader, func(_ int, ofLeader []*backlog) { c.appendAt(ctx, ofLeader, batchRoom(topic)) })

	var passing error
	for _, b := range open {
		if b.err != nil && !wasTurnedAway(b.err) {
			return b.err
		}
		passing = cmp.Or(passing, b.err)
	}
	return passing
}

// appendAt sends one batch of each backlog to their one leader.
func (c *Client) appendAt(ctx context.Context, backlogs []*backlog, room int) {
	topic := kmsg.ProduceRequestTopic{Topic: backlogs[0].Topic}
	sent := make([]int, len(backlogs))
	for i, b := range backlogs {
		var batch []byte
		batch, sent[i] = encodeBatch(b.records, room, time.Now())
		topic.Partitions = append(topic.Partitions, kmsg.ProduceRequestTopicPartition{Partition: b.Partition, Records: batch})
	}
	request := kmsg.NewPtrProduceRequest()
	request.Acks = allInSyncReplicas
	request.Topics = []kmsg.ProduceRequestTopic{topic}

	answers := map[int32]error{}
	response, err := as[*kmsg.ProduceResponse](c.writeTo(ctx, backlogs[0].leader, request))
	if err == nil {
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				answers[p.Partition] = needsWrite.errorFor(p.ErrorCode, nil) // the broker's own text can quote a record
			}
		}
	}
	for i, b := range backlogs {
		b.err = answerTo(b.Partition, answers, err)
		if b.err == nil {
			b.records = b.records[sent[i]:]
		}
	}
}
