package inventory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/merge"
	"github.com/topicgate/topicgate/service/classify"
)

// groupList is the cluster's groups, sorted by name, of which some are described.
type groupList struct {
	list    []cluster.Group
	unknown string // why it may be incomplete, or empty
}

// ownersOf picks the groups that may be the Streams applications behind the topics.
func ownersOf(topics []cluster.Topic) func([]cluster.Group) []cluster.Group {
	names := cluster.Names(topics)
	return func(groups []cluster.Group) []cluster.Group { return classify.MayOwn(groups, names) }
}

func everyGroup(groups []cluster.Group) []cluster.Group { return groups }

// readGroups lists all groups, and describes those that choose picks.
func (inv *Inventory) readGroups(ctx context.Context, view cluster.View, choose func([]cluster.Group) []cluster.Group) groupList {
	began := time.Now()
	listed, err := inv.listGroups(ctx, view.Brokers)
	groups := groupList{list: slices.Clone(listed), unknown: reason(err)}
	earlier := inv.activity.Load()
	for _, group := range inv.kafka.DescribeGroups(ctx, choose(listed)) {
		earlier.shareWith(&group)
		if i, ok := slices.BinarySearchFunc(groups.list, group.Name, cluster.CompareGroupName); ok {
			groups.list[i] = group
		}
		if groups.unknown == "" {
			groups.unknown = group.Unknown
		}
	}
	inv.commits.See(ctx, inv.lookSince(began, view.ClusterID), groups.list)
	return groups
}

// listGroups is the costliest read of a small change, and the same for all of them, so those that run together share it.
func (inv *Inventory) listGroups(ctx context.Context, brokers []cluster.Broker) ([]cluster.Group, error) {
	rules := merge.Rules[struct{}]{Wait: 100 * time.Millisecond}
	return inv.groupLists.Do(ctx, rules, fmt.Sprint(brokers), nil, func(ctx context.Context, _ []struct{}) ([]cluster.Group, error) {
		return inv.kafka.ListGroups(ctx, brokers)
	})
}

// namedGroups describes groups. One that does not exist is left out.
func (inv *Inventory) namedGroups(ctx context.Context, names []string) ([]cluster.Group, error) {
	began := time.Now()
	groups, err := inv.kafka.Groups(ctx, names)
	inv.commits.See(ctx, inv.lookSince(began, inv.Latest().ClusterID), groups)
	return groups, err
}
