package service

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	groups "github.com/topicgate/topicgate/service/internal/resource/group"
	"github.com/topicgate/topicgate/service/rules"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

const groupEventsTimeout = 3 * time.Second

// GroupState is a group with how far it has come.
type GroupState struct {
	cluster.Group
	Positions        []cluster.Position
	Lag              cluster.Figure
	OffsetsPartition *int32
	Gaps             []cluster.Unknown
	// These are read for a single group only.
	LagSeconds cluster.Figure
	Findings   []change.Finding
}

func groupState(group cluster.Group, activity *inventory.Activity) GroupState {
	state := GroupState{Group: group, Positions: activity.Positions(group), OffsetsPartition: activity.OffsetsPartition(group.Name)}
	switch state.Lag = cluster.TotalLag(state.Positions); {
	case group.Unknown != "":
		state.Lag = cluster.Figure{}
		for _, field := range []string{"lag", "members", "offsets"} {
			state.Gaps = append(state.Gaps, cluster.Unknown{Field: field, Reason: group.Unknown})
		}
	case !state.Lag.Known && len(group.Committed) > 0:
		state.Gaps = append(state.Gaps, cluster.Unknown{Field: "lag", Reason: cmp.Or(activity.LogsUnknown, "a partition that it reads is offline or gone")})
	}
	if len(group.MovedUnknown) > 0 {
		state.Gaps = append(state.Gaps, cluster.Unknown{Field: "commits_moved_at", Reason: cluster.WhyMovedUnknown})
	}
	if group.Coordinator < 0 {
		state.Gaps = append(state.Gaps, cluster.Unknown{Field: "coordinator", Reason: cmp.Or(group.Unknown, "Kafka names none")})
	}
	if state.OffsetsPartition == nil {
		state.Gaps = append(state.Gaps, cluster.Unknown{Field: "offsets_partition", Reason: "Kafka does not describe __consumer_offsets"})
	}
	return state
}

// GroupQuery asks for a page of groups, by name.
type GroupQuery struct {
	Query string // part of the name, in any case
	Topic string
	Type  string
	State string
	After string
	Limit int
	Fresh bool
}

func (q GroupQuery) matches(g cluster.Group) bool {
	return (q.Query == "" || strings.Contains(strings.ToLower(g.Name), strings.ToLower(q.Query))) &&
		(q.Topic == "" || slices.Contains(g.Topics, q.Topic)) && (q.Type == "" || g.Type == q.Type) && (q.State == "" || strings.EqualFold(g.State, q.State))
}

// seesGroup reports whether the group is one of the caller's teams', or the caller sees all its topics.
func seesGroup(scope access.Scope, group cluster.Group) bool {
	return scope.HasResource(change.GroupRef(group.Name), groups.Rights(group)...)
}

// groupWithin leaves of a group what it does in the scope's topics.
func groupWithin(scope access.Scope, group cluster.Group) cluster.Group {
	hidden := func(topic string) bool { return !scope.Has(topic) }
	group.Topics = slices.DeleteFunc(slices.Clone(group.Topics), hidden)
	group.Subscribed = slices.DeleteFunc(slices.Clone(group.Subscribed), hidden)
	group.MovedUnknown = slices.DeleteFunc(slices.Clone(group.MovedUnknown), hidden)
	group.Committed = maps.Clone(group.Committed)
	maps.DeleteFunc(group.Committed, func(p cluster.TopicPartition, _ int64) bool { return hidden(p.Topic) })
	group.Moved = maps.Clone(group.Moved)
	maps.DeleteFunc(group.Moved, func(topic string, _ time.Time) bool { return hidden(topic) })
	group.Members = slices.Clone(group.Members)
	for i, member := range group.Members {
		group.Members[i].Assigned = slices.DeleteFunc(slices.Clone(member.Assigned), func(p cluster.TopicPartition) bool { return hidden(p.Topic) })
	}
	return group
}

// Groups lists the groups that the caller may see. Asked about one of its topics, a team gets all that read it.
func (s *Service) Groups(ctx context.Context, caller access.Caller, clusterName string, q GroupQuery) (page Page[GroupState, string], _ Freshness, err error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return page, Freshness{}, err
	}
	activity, err := inv.Activity(ctx, q.Fresh)
	if err != nil {
		return page, Freshness{}, err
	}
	if !q.Fresh && s.groupsChanged(ctx, store.Scopes{clusterName: scope}, activity) {
		_, _ = inv.Activity(ctx, true) // a failure is in the activity, and marks it stale
		if activity, err = inv.Activity(ctx, false); err != nil {
			return page, Freshness{}, err
		}
	}
	freshness := Freshness{AsOf: activity.AsOf, Stale: activity.Failure != nil}
	items := make([]GroupState, 0, min(q.Limit, len(activity.Groups))+1)
	var cut int
	seesAll := scope.Everything() // every page counts all the groups, so it spares them the check where it can
	for _, group := range activity.Groups {
		if !q.matches(group) {
			continue
		}
		if !seesAll && !seesGroup(scope, group) {
			if !scope.OwnsTopic(q.Topic) {
				continue
			}
			group = groupWithin(scope, group)
			cut++
		}
		if freshness.Total++; len(items) <= q.Limit && (q.After == "" || group.Name > q.After) {
			items = append(items, groupState(group, activity))
		}
	}
	if cut > 0 {
		reason := fmt.Sprintf("%d of these groups also read topics outside your scope, which their topics and lag leave out", cut)
		freshness.Unknown = append(freshness.Unknown, cluster.Unknown{Field: "topics", Reason: reason})
	}
	if p := problem.As(activity.Failure); p != nil {
		freshness.Unknown = append(freshness.Unknown, cluster.Unknown{Field: "items", Reason: p.Detail})
	} else if activity.GroupsUnknown != "" {
		freshness.Unknown = append(freshness.Unknown, cluster.Unknown{Field: "items", Reason: activity.GroupsUnknown})
	}
	return pageOf(items, q.Limit, func(g GroupState) string { return g.Name }), freshness, nil
}

// groupsChanged reports whether any replica has written to a group since the activity was read.
// While Kafka or Postgres is away, that read must do.
func (s *Service) groupsChanged(ctx context.Context, visible store.Scopes, activity *inventory.Activity) bool {
	if activity.Failure != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, groupEventsTimeout)
	defer cancel()
	// A sink's reset writes its group too, and has the same type of event as a group's.
	var types []change.EventType
	for _, step := range groups.Type.Steps {
		types = append(types, step.Event)
	}
	events, _ := s.store.Events(ctx, store.EventFilter{Visible: visible, Types: types, After: &activity.Position, Limit: 1})
	return len(events) > 0
}

// Group reads one group live.
func (s *Service) Group(ctx context.Context, caller access.Caller, clusterName, name string) (GroupState, error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return GroupState{}, err
	}
	if len(name) <= math.MaxInt16 { // no longer name fits Kafka's protocol
		activity, err := inv.Group(ctx, name)
		if err != nil {
			return GroupState{}, err
		}
		if len(activity.Groups) > 0 && seesGroup(scope, activity.Groups[0]) {
			return groupDetail(ctx, inv, activity), nil
		}
	}
	return GroupState{}, problem.GroupNotFound.New("%s", groups.NoSuch(clusterName, name))
}

// groupDetail adds to the state of a group that was read live how late it is, and what holds it up.
func groupDetail(ctx context.Context, inv *inventory.Inventory, activity *inventory.Activity) GroupState {
	state := groupState(activity.Groups[0], activity)
	var unknown string
	if state.LagSeconds, unknown = inv.DateLag(ctx, activity, state.Positions); state.Unknown != "" {
		state.LagSeconds, unknown = cluster.Figure{}, state.Unknown
	}
	if unknown != "" {
		state.Gaps = append(state.Gaps, cluster.Unknown{Field: "lag_seconds", Reason: unknown})
	}
	state.Findings = rules.AuditGroup(state.Name, state.Positions, inv.OpenTransactions(ctx, activity))
	return state
}
