package service

import (
	"context"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/inventory"
)

// sight tells which entries bear on what a caller sees of a cluster, if that is not all of it.
type sight struct {
	scope access.Scope
	// names holds, in order, what the caller sees of each type: names, and the patterns of names to come.
	names map[acl.ResourceType][]string
}

func sightOf(ctx context.Context, inv *inventory.Inventory, snapshot *inventory.Snapshot, scope access.Scope, fresh bool) (_ sight, gaps []cluster.Unknown) {
	var topics, owned, groups []string
	for _, entry := range snapshot.InScope(scope, inventory.Order{Field: "name"}) {
		topics = append(topics, entry.Name)
	}
	for _, prefix := range scope.Prefixes() {
		if scope.Has(prefix) || scope.Has(prefix+acl.Any) {
			topics = append(topics, prefix+acl.Any)
		}
	}
	teams := scope.Teams()
	for _, team := range inv.Config.Owners.Teams() {
		if slices.Contains(teams, team.Name) {
			owned = append(owned, team.Groups.Globs()...)
		}
	}
	if activity, err := inv.Activity(ctx, fresh); err != nil {
		gaps = []cluster.Unknown{{Field: "items", Reason: "the groups could not be read, so entries on those that read your topics may be missing"}}
	} else {
		for _, group := range activity.Groups {
			if seesGroup(scope, group) {
				groups = append(groups, group.Name)
			}
		}
	}
	names := map[acl.ResourceType][]string{
		acl.Topic:           topics,
		acl.Group:           append(groups, owned...),
		acl.TransactionalID: owned,
	}
	for _, list := range names {
		slices.Sort(list)
	}
	return sight{scope, names}, gaps
}

func (s sight) sees(entry acl.Entry) bool {
	if entry.Type == acl.Cluster {
		return false
	}
	topic := access.TopicOf(entry.Resource)
	return s.reaches(entry.Resource) ||
		s.scope.HasResource(access.OwnedAs(entry.Resource), topic) ||
		s.scope.HasResource(change.PrincipalRef(entry.Principal), topic)
}

// reaches reports whether the resource covers one of the names. If any has a prefix, the first at or after that prefix does.
func (s sight) reaches(resource acl.Resource) bool {
	names := s.names[resource.Type]
	prefix, many := resource.Prefix()
	if !many {
		_, found := slices.BinarySearch(names, resource.Name)
		return found
	}
	i, _ := slices.BinarySearch(names, prefix)
	return i < len(names) && strings.HasPrefix(names[i], prefix)
}
