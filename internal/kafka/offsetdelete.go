package kafka

import (
	"cmp"
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// DeleteOffsets removes groups' offsets, and returns one error for each deletion. The groups may have members:
// the coordinator refuses the partitions of a topic that one of them subscribes to. A partition with no offset is no error.
func (w *Writer) DeleteOffsets(ctx context.Context, deletions []cluster.OffsetDeletion) []error {
	errs := make([]error, len(deletions))
	parts := make([][]*groupWrite, len(deletions))
	for i, deletion := range deletions {
		errs[i] = cmp.Or(w.checkGroup(deletion.Group), w.checkTopic(deletion.Topic))
		if errs[i] != nil {
			continue
		}
		for _, partition := range deletion.Partitions {
			where := cluster.TopicPartition{Topic: deletion.Topic, Partition: partition}
			parts[i] = append(parts[i], &groupWrite{group: deletion.Group, TopicPartition: where})
		}
	}
	w.client.writeOffsets(ctx, parts, errs, w.client.deleteOffsetsAt)
	return errs
}

// deleteOffsetsAt removes offsets of one group. Kafka takes Delete on the group for that, and Read on each topic.
func (c *Client) deleteOffsetsAt(ctx context.Context, batch []*groupWrite) {
	request := kmsg.NewPtrOffsetDeleteRequest()
	request.Group = batch[0].group
	for _, alike := range batchesBy(batch, len(batch), func(p *groupWrite) string { return p.Topic }) {
		topic := kmsg.OffsetDeleteRequestTopic{Topic: alike[0].Topic}
		for _, p := range alike {
			topic.Partitions = append(topic.Partitions, kmsg.OffsetDeleteRequestTopicPartition{Partition: p.Partition})
		}
		request.Topics = append(request.Topics, topic)
	}
	answers := map[cluster.TopicPartition]error{}
	response, err := as[*kmsg.OffsetDeleteResponse](c.writeTo(ctx, batch[0].coordinator, request))
	if err == nil {
		err = needsDelete.errorFor(response.ErrorCode, nil)
	}
	if err == nil {
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				answers[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = needsRead.errorFor(p.ErrorCode, nil)
			}
		}
	}
	for _, p := range batch {
		p.take(answerTo(p.TopicPartition, answers, err))
	}
}
