package kafka

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// cut is one partition of a truncation.
type cut struct {
	outcome
	located
	before  int64
	topicID string // as first seen; the request itself can only name the topic
}

// DeleteRecords moves the start of partitions forward. Repeating it does no harm, and an offset
// past a partition's end is refused. Success means that every live replica has dropped the records.
func (w *Writer) DeleteRecords(ctx context.Context, truncations []cluster.Truncation) map[string]error {
	results := map[string][]error{}
	var cuts []*cut
	for _, t := range truncations {
		if err := cmp.Or(w.checkTopic(t.Topic), checkOffsets(t.Before)); err != nil {
			results[t.Topic] = append(results[t.Topic], err)
			continue
		}
		for _, partition := range slices.Sorted(maps.Keys(t.Before)) {
			where := cluster.TopicPartition{Topic: t.Topic, Partition: partition}
			cuts = append(cuts, &cut{located: located{TopicPartition: where}, before: t.Before[partition]})
		}
	}
	retry := newPatience(ctx, w.client.timing.settle)
	for pending, first := cuts, true; len(pending) > 0; first = false {
		batches := batchesBy(w.client.locateCuts(ctx, pending), partitionsPerListing, func(c *cut) int32 { return c.leader })
		sideBySide(batches, func(_ int, batch []*cut) { w.client.cutAt(ctx, batch) })
		pending = slices.DeleteFunc(slices.Clone(pending), func(c *cut) bool { return !c.again })
		// Finding out that a broker is down can outlast the patience, so the first lookup does not need any.
		if len(pending) > 0 && !first && !retry.wait(ctx, 0) {
			break
		}
	}
	for _, c := range cuts {
		results[c.Topic] = append(results[c.Topic], c.err)
	}
	return verdictsOf(results)
}

// locateCuts returns the cuts that have a leader, and records why the others have none.
func (c *Client) locateCuts(ctx context.Context, pending []*cut) (ready []*cut) {
	names := make([]string, len(pending))
	for i, p := range pending {
		names[i] = p.Topic
	}
	view, err := c.Metadata(ctx, AnyBroker, names)
	for _, p := range pending {
		topic, _ := view.Topic(p.Topic)
		i, found := slices.BinarySearchFunc(topic.Partitions, p.Partition, func(p cluster.Partition, id int32) int { return cmp.Compare(p.ID, id) })
		switch unread := cmp.Or(err, view.Unreadable[p.Topic]); {
		case unread != nil:
			p.record(unsent{unread}, kerr.IsRetriable(unread))
		case !found:
			p.record(errorFor(kerr.UnknownTopicOrPartition.Code, nil), false)
		case p.topicID != "" && p.topicID != topic.ID:
			p.record(errorFor(kerr.UnknownTopicID.Code, new("the topic was deleted and created again")), false)
		case topic.Partitions[i].Offline():
			p.topicID = topic.ID
			p.record(unsent{errOffline}, true)
		default:
			p.topicID, p.leader = topic.ID, topic.Partitions[i].Leader
			ready = append(ready, p)
		}
	}
	return ready
}

// truncationHints replace the descriptions of codes that say little here.
var truncationHints = map[int16]*string{
	kerr.PolicyViolation.Code:       new("Kafka deletes records only if the topic's cleanup.policy includes delete"),
	kerr.InvalidTopicException.Code: new("Kafka does not delete records of its own topics"),
	kerr.OffsetOutOfRange.Code:      new("the offset lies past the end of the partition"),
}

// cutAt sends cuts to their one leader.
func (c *Client) cutAt(ctx context.Context, batch []*cut) {
	request := kmsg.NewPtrDeleteRecordsRequest()
	for _, alike := range batchesBy(batch, len(batch), func(p *cut) string { return p.Topic }) {
		topic := kmsg.DeleteRecordsRequestTopic{Topic: alike[0].Topic}
		for _, p := range alike {
			topic.Partitions = append(topic.Partitions, kmsg.DeleteRecordsRequestTopicPartition{Partition: p.Partition, Offset: p.before})
		}
		request.Topics = append(request.Topics, topic)
	}
	answers := make(map[cluster.TopicPartition]error, len(batch))
	response, err := as[*kmsg.DeleteRecordsResponse](c.writeTo(ctx, batch[0].leader, request))
	if err == nil {
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				answers[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = needsDelete.errorFor(p.ErrorCode, truncationHints[p.ErrorCode])
			}
		}
	}
	for _, p := range batch {
		result := answerTo(p.TopicPartition, answers, err)
		// A leader that does not know the partition may have yet to hear of it.
		moved := isAny(result, cluster.ErrNotSent, kerr.NotLeaderForPartition, kerr.LeaderNotAvailable, kerr.UnknownTopicOrPartition)
		p.record(result, moved && !isAny(result, lasting...))
	}
}
