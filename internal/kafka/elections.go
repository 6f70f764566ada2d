package kafka

import (
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	// preferredElection is the only type that is ever sent. The other is unclean, and can lose records.
	preferredElection = 0
	// electionsPerRequest is how many the controller itself holds at a time, when it restores preferred leaders.
	electionsPerRequest = 1000
)

// ElectLeaders hands each partition to its first replica. Kafka refuses that for one which is out of sync.
// A partition that is already led by it succeeds, so repeating the call does no harm.
func (w *Writer) ElectLeaders(ctx context.Context, elections []cluster.Election) map[string]error {
	results := map[string][]error{}
	var partitions []cluster.TopicPartition
	for _, e := range elections {
		if err := w.checkTopic(e.Topic); err != nil {
			results[e.Topic] = append(results[e.Topic], err)
			continue
		}
		for _, id := range e.Partitions {
			partitions = append(partitions, cluster.TopicPartition{Topic: e.Topic, Partition: id})
		}
	}
	for chunk := range slices.Chunk(partitions, electionsPerRequest) {
		answers, err := w.client.askToElect(ctx, chunk)
		for _, p := range chunk {
			results[p.Topic] = append(results[p.Topic], asVerdict(answerTo(p, answers, err)))
		}
	}
	return verdictsOf(results)
}

// askToElect must get at least one partition: a request that names none asks for every partition of the cluster.
func (c *Client) askToElect(ctx context.Context, partitions []cluster.TopicPartition) (map[cluster.TopicPartition]error, error) {
	request := kmsg.NewPtrElectLeadersRequest()
	request.ElectionType = preferredElection
	for _, alike := range batchesBy(partitions, len(partitions), func(p cluster.TopicPartition) string { return p.Topic }) {
		topic := kmsg.ElectLeadersRequestTopic{Topic: alike[0].Topic}
		for _, p := range alike {
			topic.Partitions = append(topic.Partitions, p.Partition)
		}
		request.Topics = append(request.Topics, topic)
	}
	response, err := as[*kmsg.ElectLeadersResponse](c.askController(ctx, &call{request: request, write: true}))
	if err != nil {
		return nil, err
	}
	if err := needsAlter.errorFor(response.ErrorCode, nil); err != nil {
		return nil, err
	}
	answers := make(map[cluster.TopicPartition]error, len(partitions))
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			answer := needsAlter.errorFor(p.ErrorCode, nil)
			if errors.Is(answer, kerr.ElectionNotNeeded) {
				answer = nil
			}
			answers[cluster.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = answer
		}
	}
	return answers, nil
}
