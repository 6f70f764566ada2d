package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// offsetsTopic's leaders are the group coordinators. A cluster has it from its first group on.
const offsetsTopic = "__consumer_offsets"

var (
	errGroupsHidden       = errors.New("groups may be left out silently; grant Topicgate's principal Describe on the cluster")
	errCoordinatorOffline = errors.New("some groups have no coordinator, because a partition that holds their offsets is offline")
	errCoordinatorMoved   = errors.New("a group coordinator moved while the groups were being listed")
)

// ListGroups asks every broker for its groups, and returns them sorted by name and not described.
// With an error, they are those that could be listed, and there may be others.
func (c *Client) ListGroups(ctx context.Context, brokers []cluster.Broker) ([]cluster.Group, error) {
	var missing causes
	var aside sync.WaitGroup
	var hidden error
	aside.Go(func() { hidden = c.seesEveryGroup(ctx) })
	before, err := c.coordinators(ctx)
	missing.add(err)
	lists := make([][]cluster.Group, len(brokers))
	sideBySide(brokers, func(i int, broker cluster.Broker) {
		var err error
		lists[i], err = c.groupsAt(ctx, broker.ID)
		missing.add(err)
	})
	// A broker says nothing of the groups that it has just handed over.
	after, err := c.coordinators(ctx)
	missing.add(err)
	if missing.err() == nil && !slices.Equal(before, after) {
		missing.add(errCoordinatorMoved)
	}
	for _, leader := range after {
		if leader == cluster.NoLeader {
			missing.add(errCoordinatorOffline)
		} else if !slices.ContainsFunc(brokers, func(b cluster.Broker) bool { return b.ID == leader }) {
			missing.add(fmt.Errorf("broker %d coordinates groups and was not among those asked", leader))
		}
	}
	aside.Wait()
	missing.add(hidden)

	groups := slices.Concat(lists...)
	slices.SortFunc(groups, func(a, b cluster.Group) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(groups, func(a, b cluster.Group) bool { return a.Name == b.Name }), missing.err()
}

// coordinators returns the leader of each partition of the offsets topic, or nil if there is no such topic.
func (c *Client) coordinators(ctx context.Context) ([]int32, error) {
	view, err := c.Metadata(ctx, AnyBroker, []string{offsetsTopic})
	if err != nil {
		return nil, err
	}
	if err := view.Unreadable[offsetsTopic]; err != nil {
		return nil, fmt.Errorf("cannot tell whether every group has a coordinator without describing the brokers' offsets topic: %w", err)
	}
	var leaders []int32
	for _, p := range partitionsOf(view.Topics...) {
		leaders = append(leaders, p.leader)
	}
	return leaders, nil
}

func (c *Client) groupsAt(ctx context.Context, broker int32) ([]cluster.Group, error) {
	for retry := newPatience(ctx, c.timing.settle/3); ; {
		response, err := as[*kmsg.ListGroupsResponse](c.ask(ctx, broker, kmsg.NewPtrListGroupsRequest()))
		if err != nil {
			return nil, err
		}
		err = errorFrom(broker, response.ErrorCode)
		if kerr.IsRetriable(err) && retry.wait(ctx, 0) {
			continue
		}
		groups := make([]cluster.Group, len(response.Groups))
		for i, g := range response.Groups {
			groups[i] = cluster.Group{
				Name: g.Group, Type: cmp.Or(strings.ToLower(g.GroupType), cluster.ClassicGroup),
				State: g.GroupState, ProtocolType: g.ProtocolType, Coordinator: broker,
			}
		}
		return groups, err
	}
}

// seesEveryGroup fails if the principal lacks Describe on the cluster: brokers then list only the
// groups that it may describe, with no error. A cluster that will not say is given the benefit of the doubt.
func (c *Client) seesEveryGroup(ctx context.Context) error {
	allowed, err := c.clusterOperations(ctx)
	if err == nil && allowed != unsaid && allowed&(1<<kmsg.ACLOperationDescribe) == 0 {
		return errGroupsHidden
	}
	return err
}
