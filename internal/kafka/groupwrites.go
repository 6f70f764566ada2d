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

// commitBytes bounds one write of offsets, which the coordinator writes as one batch of at most 1 MB by default.
const commitBytes = 512 << 10

// groupWrite is one part of a write to a coordinator: a group, or one of its offsets.
type groupWrite struct {
	outcome
	group       string
	coordinator int32
	cluster.TopicPartition
	offset int64
}

// CommitOffsets sets the offsets of groups that have no members, and returns one error for each commit.
// Kafka creates a group that does not exist, and does not check an offset against the log.
func (w *Writer) CommitOffsets(ctx context.Context, commits []cluster.Commit) []error {
	errs := make([]error, len(commits))
	parts := make([][]*groupWrite, len(commits))
	for i, commit := range commits {
		if errs[i] = cmp.Or(w.checkGroup(commit.Group), w.checkTopic(commit.Topic), checkOffsets(commit.Offsets)); errs[i] != nil {
			continue
		}
		for _, partition := range slices.Sorted(maps.Keys(commit.Offsets)) {
			where := cluster.TopicPartition{Topic: commit.Topic, Partition: partition}
			parts[i] = append(parts[i], &groupWrite{group: commit.Group, TopicPartition: where, offset: commit.Offsets[partition]})
		}
	}
	w.client.writeOffsets(ctx, parts, errs, w.client.commitAt)
	return errs
}

// writeOffsets hands send the parts in batches of one group, and sums up each item's parts in errs.
func (c *Client) writeOffsets(ctx context.Context, parts [][]*groupWrite, errs []error, send func(context.Context, []*groupWrite)) {
	c.toCoordinators(ctx, slices.Concat(parts...), func(ready []*groupWrite) {
		sideBySide(batchesBy(ready, len(ready), func(p *groupWrite) string { return p.group }), func(_ int, alike []*groupWrite) {
			longest := slices.MaxFunc(alike, func(a, b *groupWrite) int { return len(a.Topic) - len(b.Topic) })
			const overhead = 64 // of a record, beside the two names
			for batch := range slices.Chunk(alike, commitBytes/(len(longest.group)+len(longest.Topic)+overhead)) {
				send(ctx, batch)
			}
		})
	})
	for i := range parts {
		results := make([]error, len(parts[i]))
		for j, p := range parts[i] {
			results[j] = p.err
		}
		errs[i] = cmp.Or(errs[i], verdictOf(results))
	}
}

// commitAt commits offsets of one group.
func (c *Client) commitAt(ctx context.Context, batch []*groupWrite) {
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.Generation = batch[0].group, -1
	for _, alike := range batchesBy(batch, len(batch), func(p *groupWrite) string { return p.Topic }) {
		topic := kmsg.OffsetCommitRequestTopic{Topic: alike[0].Topic}
		for _, p := range alike {
			// With any other epoch, a consumer may take the offset for a truncated log's and move it.
			topic.Partitions = append(topic.Partitions,
				kmsg.OffsetCommitRequestTopicPartition{Partition: p.Partition, Offset: p.offset, LeaderEpoch: -1, Metadata: new("")})
		}
		request.Topics = append(request.Topics, topic)
	}
	answers := map[cluster.TopicPartition]error{}
	response, err := as[*kmsg.OffsetCommitResponse](c.writeTo(ctx, batch[0].coordinator, request))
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

// DeleteGroups deletes groups that have no members, with their offsets. One that does not exist is refused.
func (w *Writer) DeleteGroups(ctx context.Context, groups []string) map[string]error {
	failed := map[string]error{}
	var parts []*groupWrite
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		if err := w.checkGroup(group); err != nil {
			failed[group] = err
			continue
		}
		parts = append(parts, &groupWrite{group: group})
	}
	w.client.toCoordinators(ctx, parts, func(ready []*groupWrite) {
		batches := batchesBy(ready, groupsPerRequest, func(p *groupWrite) int32 { return p.coordinator })
		sideBySide(batches, func(_ int, batch []*groupWrite) { w.client.deleteGroupsAt(ctx, batch) })
	})
	for _, p := range parts {
		if p.err != nil {
			failed[p.group] = p.err
		}
	}
	return failed
}

func (c *Client) deleteGroupsAt(ctx context.Context, batch []*groupWrite) {
	request := kmsg.NewPtrDeleteGroupsRequest()
	request.Groups = groupsOf(batch)
	answers := map[string]error{}
	response, err := as[*kmsg.DeleteGroupsResponse](c.writeTo(ctx, batch[0].coordinator, request))
	if err == nil {
		for _, g := range response.Groups {
			answers[g.Group] = needsDelete.errorFor(g.ErrorCode, nil)
		}
	}
	for _, p := range batch {
		p.take(answerTo(p.group, answers, err))
	}
}

// toCoordinators hands send the parts whose coordinator is known, and again those whose coordinator has changed.
func (c *Client) toCoordinators(ctx context.Context, pending []*groupWrite, send func([]*groupWrite)) {
	for retry := newPatience(ctx, c.timing.settle); len(pending) > 0; {
		found := map[string]kmsg.FindCoordinatorResponseCoordinator{}
		var lookupErr error
		for names := range slices.Chunk(groupsOf(pending), groupsPerRequest) {
			if lookupErr == nil {
				var some map[string]kmsg.FindCoordinatorResponseCoordinator
				some, lookupErr = c.askCoordinators(ctx, names)
				maps.Copy(found, some)
			}
		}
		var ready []*groupWrite
		for _, p := range pending {
			switch answer, answered := found[p.group]; {
			case !answered:
				p.record(unsent{cmp.Or(lookupErr, errNoAnswer)}, false)
			case answer.ErrorCode != 0:
				err := errorFor(answer.ErrorCode, nil)
				p.record(unsent{err}, kerr.IsRetriable(err))
			default:
				p.coordinator, ready = answer.NodeID, append(ready, p)
			}
		}
		send(ready)
		pending = slices.DeleteFunc(slices.Clone(pending), func(p *groupWrite) bool { return !p.again })
		if len(pending) > 0 && !retry.wait(ctx, 0) {
			return
		}
	}
}

// take records a coordinator's answer. One that is loading has written nothing, but one that
// has lost its place or its followers may have.
func (p *groupWrite) take(err error) {
	if isAny(err, kerr.CoordinatorLoadInProgress) {
		err = unsent{err}
	}
	p.record(err, isAny(err, cluster.ErrNotSent, kerr.NotCoordinator, kerr.CoordinatorNotAvailable) && !isAny(err, lasting...))
}

func groupsOf(parts []*groupWrite) []string {
	names := make([]string, len(parts))
	for i, p := range parts {
		names[i] = p.group
	}
	slices.Sort(names)
	return slices.Compact(names)
}
