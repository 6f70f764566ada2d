package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Moves returns the topics' partitions whose replicas are being moved; nil means all topics.
// The controller answers, so a move shows as soon as Reassign has returned.
func (c *Client) Moves(ctx context.Context, topics []cluster.Topic) (map[cluster.TopicPartition]cluster.Move, error) {
	moves := map[cluster.TopicPartition]cluster.Move{}
	if topics != nil && len(topics) == 0 {
		return moves, nil
	}
	response, err := c.reassignments(ctx)
	if err != nil {
		return nil, err
	}
	wanted := make(map[string]bool, len(topics))
	for _, t := range topics {
		wanted[t.Name] = true
	}
	for _, t := range response.Topics {
		if topics != nil && !wanted[t.Topic] {
			continue
		}
		for _, p := range t.Partitions {
			move := cluster.Move{Replicas: p.Replicas, Adding: p.AddingReplicas, Removing: p.RemovingReplicas}
			moves[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = move
		}
	}
	return moves, nil
}

// Reassigning returns those of the topics whose replicas are being moved; nil means all topics.
func (c *Client) Reassigning(ctx context.Context, topics []cluster.Topic) (map[string]bool, error) {
	moves, err := c.Moves(ctx, topics)
	if err != nil {
		return nil, err
	}
	moving := map[string]bool{}
	for p := range moves {
		moving[p.Topic] = true
	}
	return moving, nil
}

// reassignments lists every move in progress, which is far shorter than naming every partition.
func (c *Client) reassignments(ctx context.Context) (*kmsg.ListPartitionReassignmentsResponse, error) {
	request := read(kmsg.NewPtrListPartitionReassignmentsRequest())
	for retry := newPatience(ctx, c.timing.settle); ; {
		response, err := as[*kmsg.ListPartitionReassignmentsResponse](c.askController(ctx, request))
		if err != nil {
			return nil, err
		}
		err = errorFor(response.ErrorCode, response.ErrorMessage)
		if !kerr.IsRetriable(err) || !retry.wait(ctx, 0) {
			return response, err
		}
	}
}

// placing is one partition of a reassignment.
type placing struct {
	outcome
	cluster.TopicPartition
	replicas   []int32
	keepFactor bool
}

// Reassign starts, replaces and cancels moves. Success means that the controller has accepted them;
// Moves tells when they are over. Cancelling a move that is not in progress succeeds and changes nothing.
func (w *Writer) Reassign(ctx context.Context, reassignments []cluster.Reassignment) map[string]error {
	results := map[string][]error{}
	var parts []*placing
	for _, r := range reassignments {
		if err := w.checkTopic(r.Topic); err != nil {
			results[r.Topic] = append(results[r.Topic], err)
			continue
		}
		for _, partition := range slices.Sorted(maps.Keys(r.Replicas)) {
			parts = append(parts, &placing{
				TopicPartition: cluster.TopicPartition{Topic: r.Topic, Partition: partition},
				replicas:       r.Replicas[partition],
				keepFactor:     r.KeepFactor,
			})
		}
	}
	var away error // why Kafka could not be reached; later chunks do not wait to learn it again
	// A partition takes one metadata record.
	for pending := range slices.Chunk(parts, recordsPerRequest) {
		for retry := newPatience(ctx, w.client.timing.settle); ; {
			var answers map[cluster.TopicPartition]error
			err := away
			if err == nil {
				answers, err = w.client.askToPlace(ctx, pending)
			}
			if errors.Is(err, cluster.ErrNotSent) {
				away = err
			}
			for _, p := range pending {
				result := answerTo(p.TopicPartition, answers, err)
				if p.replicas == nil && errors.Is(result, kerr.NoReassignmentInProgress) {
					result = nil
				}
				p.record(result, errors.Is(result, kerr.NotController))
			}
			pending = slices.DeleteFunc(slices.Clone(pending), func(p *placing) bool { return !p.again })
			if len(pending) == 0 || !retry.wait(ctx, 0) {
				break
			}
		}
	}
	for _, p := range parts {
		results[p.Topic] = append(results[p.Topic], p.err)
	}
	return verdictsOf(results)
}

func (c *Client) askToPlace(ctx context.Context, batch []*placing) (map[cluster.TopicPartition]error, error) {
	request := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	request.AllowReplicationFactorChange = slices.ContainsFunc(batch, func(p *placing) bool { return !p.keepFactor })
	for _, alike := range batchesBy(batch, len(batch), func(p *placing) string { return p.Topic }) {
		topic := kmsg.AlterPartitionAssignmentsRequestTopic{Topic: alike[0].Topic}
		for _, p := range alike {
			topic.Partitions = append(topic.Partitions, kmsg.AlterPartitionAssignmentsRequestTopicPartition{Partition: p.Partition, Replicas: p.replicas})
		}
		request.Topics = append(request.Topics, topic)
	}
	response, err := as[*kmsg.AlterPartitionAssignmentsResponse](c.askController(ctx, &call{request: request, write: true}))
	if err != nil {
		return nil, err
	}
	if err := needsAlter.errorFor(response.ErrorCode, nil); err != nil {
		return nil, err
	}
	answers := make(map[cluster.TopicPartition]error, len(batch))
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			if p.ErrorCode != kerr.InvalidReplicaAssignment.Code {
				p.ErrorMessage = nil // the others name the topic
			}
			answers[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = needsAlter.errorFor(p.ErrorCode, p.ErrorMessage)
		}
	}
	return answers, nil
}
