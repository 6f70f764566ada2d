package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	sessionTimeout    = 5 * time.Minute
	heartbeatInterval = 10 * time.Second
)

// storyGroup has one member that never reads, or none if it has no protocol.
type storyGroup struct {
	name, protocolType, protocol string
	topic                        string
	percentRead                  int64
}

var storyGroups = []storyGroup{
	{ConnectGroup, "connect", "sessioned", "", 0},
	{"connect-" + SinkConnector, "consumer", "range", "orders.shipped", 97},
	{StreamsApplication, "consumer", "stream", "orders.created", 100},
	{LaggingGroup, "consumer", "cooperative-sticky", "payments.authorized", 80},
	{AbandonedGroup, "", "", "notifications.email", 20},
}

func (c *Cluster) seedGroups(ctx context.Context) error {
	for _, g := range storyGroups {
		if err := c.seedGroup(ctx, g); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) seedGroup(ctx context.Context, g storyGroup) error {
	if err := c.commit(ctx, g); err != nil {
		return fmt.Errorf("commit the offsets of %s: %w", g.name, err)
	}
	if g.protocol == "" {
		return nil
	}
	var partitions []int32
	for _, p := range c.fake.PartitionInfos(g.topic) {
		partitions = append(partitions, p.Partition)
	}
	heartbeat, err := c.join(ctx, g, partitions)
	if err != nil {
		return fmt.Errorf("join %s: %w", g.name, err)
	}
	go c.stayIn(g, partitions, heartbeat)
	return nil
}

func (c *Cluster) commit(ctx context.Context, g storyGroup) error {
	if g.topic == "" {
		return nil
	}
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group = g.name
	request.Topics = []kmsg.OffsetCommitRequestTopic{{Topic: g.topic, TopicID: c.fake.TopicInfo(g.topic).TopicID}}
	for _, info := range c.fake.PartitionInfos(g.topic) {
		p := kmsg.NewOffsetCommitRequestTopicPartition()
		p.Partition, p.Offset = info.Partition, info.HighWatermark*g.percentRead/100
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, p)
	}
	response, err := request.RequestWith(ctx, c.members)
	if err != nil {
		return err
	}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			err = errors.Join(err, kerr.ErrorForCode(p.ErrorCode))
		}
	}
	return err
}

// join makes the group's only member, gives it every partition, and returns its heartbeat.
func (c *Cluster) join(ctx context.Context, g storyGroup, partitions []int32) (*kmsg.HeartbeatRequest, error) {
	var subscription, assignment []byte
	if g.topic != "" {
		subscription = (&kmsg.ConsumerMemberMetadata{Topics: []string{g.topic}}).AppendTo(nil)
		assignment = (&kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: g.topic, Partitions: partitions}}}).AppendTo(nil)
	}
	join := kmsg.NewPtrJoinGroupRequest()
	join.Group, join.ProtocolType = g.name, g.protocolType
	join.InstanceID = new(g.name + "-1") // a static member is let in at its first request
	join.SessionTimeoutMillis, join.RebalanceTimeoutMillis = int32(sessionTimeout.Milliseconds()), 1000
	join.Protocols = []kmsg.JoinGroupRequestProtocol{{Name: g.protocol, Metadata: subscription}}
	joined, err := join.RequestWith(ctx, c.members)
	if err == nil {
		err = kerr.ErrorForCode(joined.ErrorCode)
	}
	if err != nil {
		return nil, err
	}
	synced, err := (&kmsg.SyncGroupRequest{
		Group: g.name, Generation: joined.Generation, MemberID: joined.MemberID, InstanceID: join.InstanceID,
		ProtocolType: &g.protocolType, Protocol: &g.protocol,
		GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: assignment}},
	}).RequestWith(ctx, c.members)
	if err != nil {
		return nil, err
	}
	heartbeat := &kmsg.HeartbeatRequest{Group: g.name, Generation: joined.Generation, MemberID: joined.MemberID, InstanceID: join.InstanceID}
	return heartbeat, kerr.ErrorForCode(synced.ErrorCode)
}

// stayIn keeps a member in its group until the cluster is closed, and joins again if it was dropped.
func (c *Cluster) stayIn(g storyGroup, partitions []int32, heartbeat *kmsg.HeartbeatRequest) {
	ctx := c.members.Context()
	for ticks := time.Tick(heartbeatInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if response, err := heartbeat.RequestWith(ctx, c.members); err == nil && response.ErrorCode != 0 {
			if again, err := c.join(ctx, g, partitions); err == nil {
				heartbeat = again
			}
		}
	}
}
