package service

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
)

// CatalogQuery asks for a page of a cluster's topics, by name.
type CatalogQuery struct {
	Special bool // special topics too
	After   string
	Limit   int
	Fresh   bool
}

// CatalogTopic is a topic with the groups that read it.
type CatalogTopic struct {
	cluster.Topic
	Groups []string
}

// Catalog lists topics for a catalog that deletes whatever is left out, so it fails where Topics would answer stale or in part.
// Pages go by name: a topic that exists from the first page to the last is on exactly one.
func (s *Service) Catalog(ctx context.Context, caller access.Caller, clusterName string, q CatalogQuery) (page Page[CatalogTopic, string], _ Freshness, err error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return page, Freshness{}, err
	}
	snapshot, err := snapshotOf(ctx, inv, q.Fresh)
	if err != nil {
		return page, Freshness{}, err
	} else if snapshot.Stale() {
		return page, Freshness{}, snapshot.Failure
	}
	for name, cause := range snapshot.Unreadable {
		if scope.Has(name) {
			return page, Freshness{}, problem.KafkaUnavailable.New("Kafka would not describe the topic %s, so the list would be incomplete: %s; try again", problem.Quote(name), cause)
		}
	}
	activity, err := inv.Activity(ctx, q.Fresh)
	if err != nil {
		return page, Freshness{}, err
	}
	var items []CatalogTopic
	total := 0
	for _, entry := range snapshot.Topics {
		if !scope.Has(entry.Name) || entry.Class.Kind.Special() && !q.Special {
			continue
		}
		if total++; len(items) <= q.Limit && entry.Name > q.After {
			items = append(items, CatalogTopic{Topic: entry.Topic})
		}
	}
	addReaders(items, activity, scope)
	var unknown []cluster.Unknown
	if activity.GroupsUnknown != "" {
		unknown = append(unknown, cluster.Unknown{Field: "consumer_groups", Reason: activity.GroupsUnknown})
	}
	return pageOf(items, q.Limit, func(t CatalogTopic) string { return t.Name }), freshnessOf(snapshot, total, unknown), nil
}

// addReaders names, on topics sorted by name, the groups that the caller may see.
func addReaders(topics []CatalogTopic, activity *inventory.Activity, scope access.Scope) {
	for _, group := range activity.Groups {
		if !seesGroup(scope, group) {
			continue
		}
		for _, name := range group.Topics {
			if i, found := slices.BinarySearchFunc(topics, name, func(t CatalogTopic, name string) int { return cluster.CompareName(t.Topic, name) }); found {
				topics[i].Groups = append(topics[i].Groups, group.Name)
			}
		}
	}
}

// ConsumerOffsets reads a group live, for a reader that cannot be told of gaps. A group that has yet to start has
// no offsets, but only a caller who sees every group, or whose team it would belong to, can be told so.
func (s *Service) ConsumerOffsets(ctx context.Context, caller access.Caller, clusterName, name string) ([]cluster.Position, error) {
	group, err := s.Group(ctx, caller, clusterName, name)
	switch {
	case problem.GroupNotFound.Is(err) && caller.Scope(access.Viewer, clusterName).HasResource(change.GroupRef(name), access.WholeCluster):
		return nil, nil
	case err == nil && group.Unknown != "":
		return nil, problem.KafkaUnavailable.New("the offsets of the group %s cannot be read: %s; try again", problem.Quote(name), group.Unknown)
	}
	return group.Positions, err
}
