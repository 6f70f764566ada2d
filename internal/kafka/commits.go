package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// commits is one group's offsets, which count only if all of them were read.
type commits struct {
	offsets map[cluster.TopicPartition]int64
	err     error
}

func newCommits(broker int32, code int16) *commits {
	return &commits{offsets: map[cluster.TopicPartition]int64{}, err: errorFrom(broker, code)}
}

func (c *commits) add(topic string, partition int32, offset int64, err error) {
	if c.err = cmp.Or(c.err, err); offset >= 0 {
		c.offsets[cluster.TopicPartition{Topic: topic, Partition: partition}] = offset
	}
}

// readCommits reads the offsets of one coordinator's described groups.
func (c *Client) readCommits(ctx context.Context, batch []*inquiry) {
	open := slices.DeleteFunc(slices.Clone(batch), func(q *inquiry) bool { return q.err != nil || q.State == deadGroup })
	for _, alike := range batchesBy(open, len(batch), func(q *inquiry) bool { return q.Type == cluster.ShareGroup }) {
		ask := c.committedOffsets
		if alike[0].Type == cluster.ShareGroup {
			ask = c.shareStartOffsets
		}
		answers, err := ask(ctx, alike[0].Coordinator, namesOf(alike))
		for _, q := range alike {
			if answer := answers[q.Name]; answer == nil {
				q.err = cmp.Or(err, errNoAnswer)
			} else if q.err = answer.err; q.err == nil {
				q.Committed = answer.offsets
			}
		}
	}
}

func (c *Client) committedOffsets(ctx context.Context, broker int32, names []string) (map[string]*commits, error) {
	return forGroups(names, func(names []string) (map[string]*commits, bool, error) {
		request := kmsg.NewPtrOffsetFetchRequest()
		request.Group = names[0]
		for _, name := range names {
			group := kmsg.NewOffsetFetchRequestGroup() // nil topics ask for all
			group.Group = name
			request.Groups = append(request.Groups, group)
		}
		response, err := as[*kmsg.OffsetFetchResponse](c.ask(ctx, broker, request))
		if err != nil {
			return nil, false, err
		}
		if response.Version < 8 {
			return map[string]*commits{names[0]: commitsOfOne(broker, response)}, true, nil
		}
		return commitsOfMany(broker, response), false, nil
	})
}

func commitsOfOne(broker int32, response *kmsg.OffsetFetchResponse) *commits {
	answer := newCommits(broker, response.ErrorCode)
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			answer.add(t.Topic, p.Partition, p.Offset, errorFrom(broker, p.ErrorCode))
		}
	}
	return answer
}

func commitsOfMany(broker int32, response *kmsg.OffsetFetchResponse) map[string]*commits {
	answers := make(map[string]*commits, len(response.Groups))
	for _, g := range response.Groups {
		answers[g.Group] = newCommits(broker, g.ErrorCode)
		for _, t := range g.Topics {
			for _, p := range t.Partitions {
				answers[g.Group].add(t.Topic, p.Partition, p.Offset, errorFrom(broker, p.ErrorCode))
			}
		}
	}
	return answers
}

func (c *Client) shareStartOffsets(ctx context.Context, broker int32, names []string) (map[string]*commits, error) {
	request := kmsg.NewPtrDescribeShareGroupOffsetsRequest()
	for _, name := range names {
		request.Groups = append(request.Groups, kmsg.DescribeShareGroupOffsetsRequestGroup{GroupID: name})
	}
	response, err := as[*kmsg.DescribeShareGroupOffsetsResponse](c.ask(ctx, broker, request))
	if err != nil {
		return nil, err
	}
	answers := make(map[string]*commits, len(names))
	for _, g := range response.Groups {
		answers[g.GroupID] = newCommits(broker, g.ErrorCode)
		for _, t := range g.Topics {
			for _, p := range t.Partitions {
				answers[g.GroupID].add(t.Topic, p.Partition, p.StartOffset, errorFrom(broker, p.ErrorCode))
			}
		}
	}
	return answers, nil
}
