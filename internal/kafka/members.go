package kafka

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// description is what a coordinator says of one group's state, members and subscriptions.
type description struct {
	cluster.Group
	err error
}

// describeAs asks a coordinator about groups with the request for one type. The answers are by name.
func (c *Client) describeAs(ctx context.Context, groupType string, broker int32, names []string) (map[string]description, error) {
	var request kmsg.Request
	switch groupType {
	case cluster.ClassicGroup:
		request = &kmsg.DescribeGroupsRequest{Groups: names}
	case cluster.ConsumerGroup:
		request = &kmsg.ConsumerGroupDescribeRequest{Groups: names}
	case cluster.StreamsGroup:
		request = &kmsg.StreamsGroupDescribeRequest{Groups: names}
	case cluster.ShareGroup:
		request = &kmsg.ShareGroupDescribeRequest{GroupIDs: names}
	default:
		return nil, fmt.Errorf("groups of type %q are newer than this Topicgate: %w", groupType, errNoAnswer)
	}
	response, err := c.ask(ctx, broker, request)
	answers := make(map[string]description, len(names))
	switch response := response.(type) {
	case *kmsg.DescribeGroupsResponse:
		for _, g := range response.Groups {
			answers[g.Group] = description{classicGroupOf(g), errorFrom(broker, g.ErrorCode)}
		}
	case *kmsg.ConsumerGroupDescribeResponse:
		for _, g := range response.Groups {
			answers[g.Group] = description{consumerGroupOf(g), errorFrom(broker, g.ErrorCode)}
		}
	case *kmsg.StreamsGroupDescribeResponse:
		for _, g := range response.Groups {
			answers[g.Group] = description{streamsGroupOf(g), errorFrom(broker, g.ErrorCode)}
		}
	case *kmsg.ShareGroupDescribeResponse:
		for _, g := range response.Groups {
			answers[g.GroupID] = description{shareGroupOf(g), errorFrom(broker, g.ErrorCode)}
		}
	}
	return answers, err
}

func classicGroupOf(g kmsg.DescribeGroupsResponseGroup) cluster.Group {
	group := cluster.Group{State: g.State, ProtocolType: g.ProtocolType, Protocol: g.Protocol}
	for _, m := range g.Members {
		member := cluster.Member{ID: m.MemberID, InstanceID: orEmpty(m.InstanceID), ClientID: m.ClientID, Host: m.ClientHost}
		if g.ProtocolType == "consumer" {
			// Clients write these bytes, and they are empty during a rebalance. Every version starts
			// with the topics, so what follows them need not be readable.
			var subscription kmsg.ConsumerMemberMetadata
			var assignment kmsg.ConsumerMemberAssignment
			_ = subscription.ReadFrom(m.ProtocolMetadata)
			_ = assignment.ReadFrom(m.MemberAssignment)
			group.Topics = append(group.Topics, subscription.Topics...)
			for _, t := range assignment.Topics {
				assign(&member, t.Topic, t.Partitions)
			}
		}
		group.Members = append(group.Members, member)
	}
	return group
}

func consumerGroupOf(g kmsg.ConsumerGroupDescribeResponseGroup) cluster.Group {
	group := cluster.Group{State: g.State, ProtocolType: "consumer"}
	for _, m := range g.Members {
		member := cluster.Member{ID: m.MemberID, InstanceID: orEmpty(m.InstanceID), ClientID: m.ClientID, Host: m.ClientHost}
		for _, t := range m.Assignment.TopicPartitions {
			assign(&member, t.Topic, t.Partitions)
		}
		group.Topics = append(group.Topics, m.SubscribedTopics...)
		group.Members = append(group.Members, member)
	}
	return group
}

func shareGroupOf(g kmsg.ShareGroupDescribeResponseGroup) cluster.Group {
	group := cluster.Group{State: g.GroupState, ProtocolType: "share"}
	for _, m := range g.Members {
		member := cluster.Member{ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost}
		for _, t := range m.Assignment.TopicPartitions {
			assign(&member, t.Topic, t.Partitions)
		}
		group.Topics = append(group.Topics, m.SubscribedTopicNames...)
		group.Members = append(group.Members, member)
	}
	return group
}

// streamsGroupOf turns tasks into partitions: task n of a subtopology reads partition n of each of its inputs.
func streamsGroupOf(g kmsg.StreamsGroupDescribeResponseGroup) cluster.Group {
	group := cluster.Group{State: g.State, ProtocolType: "streams"}
	inputs := map[string][]string{}
	if g.Topology != nil {
		for _, sub := range g.Topology.Subtopologies {
			inputs[sub.SubtopologyID] = sub.SourceTopics
			for _, t := range sub.RepartitionSourceTopics {
				inputs[sub.SubtopologyID] = append(inputs[sub.SubtopologyID], t.Topic)
			}
			group.Topics = append(append(group.Topics, inputs[sub.SubtopologyID]...), sub.RepartitionSinkTopics...)
			for _, t := range sub.StateChangelogTopics {
				group.Topics = append(group.Topics, t.Topic)
			}
		}
	}
	for _, m := range g.Members {
		member := cluster.Member{ID: m.MemberID, InstanceID: orEmpty(m.InstanceID), ClientID: m.ClientID, Host: m.ClientHost}
		for _, tasks := range m.Assignment.ActiveTasks {
			for _, topic := range inputs[tasks.SubtopologyID] {
				assign(&member, topic, tasks.Partitions)
			}
		}
		group.Members = append(group.Members, member)
	}
	return group
}

func assign(member *cluster.Member, topic string, partitions []int32) {
	if cluster.CheckName(topic) != nil {
		return
	}
	for _, p := range partitions {
		member.Assigned = append(member.Assigned, cluster.TopicPartition{Topic: topic, Partition: p})
	}
}
