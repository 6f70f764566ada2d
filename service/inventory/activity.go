package inventory

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

const offsetsTopic = "__consumer_offsets"

// Activity is who reads a cluster and how far they have come, as last read. It has a loop of its own,
// so that a fresh list of topics does not pay for groups, nor the reverse. It is never modified.
type Activity struct {
	Groups []cluster.Group // sorted by name
	Logs   map[cluster.TopicPartition]cluster.Range
	// OffsetsPartitions is the partition count of __consumer_offsets; 0 if unknown.
	OffsetsPartitions int
	// GroupsUnknown and LogsUnknown say why some are missing, or are empty.
	GroupsUnknown, LogsUnknown string
	AsOf                       time.Time
	Failure                    error // why the latest read failed; the rest is then from the one before
	Position                   int64 // of the history, before the read

	topics       cluster.View          // those of a single group, without configs; for all groups they are too large to keep
	partitions   map[string]int        // by topic
	transactions []cluster.Transaction // those that are open in Logs
}

// OffsetsPartition is the partition of __consumer_offsets that holds the group.
func (a *Activity) OffsetsPartition(group string) *int32 {
	if a.OffsetsPartitions == 0 {
		return nil
	}
	return new(rules.OffsetsPartition(group, a.OffsetsPartitions))
}

// Positions returns where a group stands.
func (a *Activity) Positions(group cluster.Group) []cluster.Position {
	return group.Positions(a.Logs, a.partitions)
}

// RunActivity renews the activity until the context ends.
func (inv *Inventory) RunActivity(ctx context.Context) {
	inv.activityReads.run(ctx, func(ctx context.Context) (time.Duration, error) {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		previous := inv.activity.Load()
		next, err := inv.readActivity(ctx, previous)
		if err != nil {
			stale := *previous
			stale.Failure = err
			inv.activity.Store(&stale)
			return min(inv.Config.Refresh, retryWhileAway), err
		}
		inv.activity.Store(next)
		return inv.Config.Refresh, nil
	})
}

// Activity returns the groups as last read or, if fresh, from a read that began after the call.
func (inv *Inventory) Activity(ctx context.Context, fresh bool) (*Activity, error) {
	read := inv.activityReads.first
	if fresh {
		read = inv.activityReads.request()
	}
	if err := read.wait(ctx); err != nil && (fresh || ctx.Err() != nil) {
		return nil, err
	}
	activity := inv.activity.Load()
	if activity.AsOf.IsZero() {
		return nil, activity.Failure
	}
	return activity, nil
}

func (inv *Inventory) readActivity(ctx context.Context, previous *Activity) (*Activity, error) {
	began := time.Now()
	quick, cancel := context.WithTimeout(ctx, positionTimeout)
	position, err := inv.store.Position(quick)
	if cancel(); err != nil {
		position = previous.Position
	}
	view, err := inv.kafka.Metadata(ctx, anyBroker, []string{})
	if err != nil {
		return nil, inv.Brokers.Unavailable(err)
	}
	groups := inv.readGroups(ctx, view, everyGroup)
	if groups.unknown != "" {
		groups.list = inv.withUnlisted(ctx, groups, previous)
	}
	inv.commits.Keep(func(name string) bool { return hasGroup(groups.list, name) })
	activity := &Activity{Groups: groups.list, GroupsUnknown: groups.unknown, AsOf: began, Position: position}
	if view, err = inv.topicsRead(ctx, activity); err != nil {
		return nil, err
	}
	inv.measure(ctx, activity, view.Topics)
	return activity, nil
}

// withUnlisted looks up the earlier groups that an incomplete list lacks. Those whose coordinator is away are unknown, not gone.
func (inv *Inventory) withUnlisted(ctx context.Context, groups groupList, previous *Activity) []cluster.Group {
	var unlisted []string
	for _, group := range previous.Groups {
		if !hasGroup(groups.list, group.Name) {
			unlisted = append(unlisted, group.Name)
		}
	}
	found, err := inv.kafka.Groups(ctx, unlisted)
	all := slices.Concat(groups.list, found)
	for _, name := range unlisted {
		if last, _ := previous.group(name); err != nil && !hasGroup(found, name) {
			all = append(all, unreadable(last, groups.unknown))
		}
	}
	slices.SortFunc(all, func(a, b cluster.Group) int { return cluster.CompareGroupName(a, b.Name) })
	previous.lendTopics(all)
	return all
}

func hasGroup(sorted []cluster.Group, name string) bool {
	_, found := slices.BinarySearchFunc(sorted, name, cluster.CompareGroupName)
	return found
}

func (a *Activity) group(name string) (cluster.Group, bool) {
	if i, found := slices.BinarySearchFunc(a.Groups, name, cluster.CompareGroupName); found {
		return a.Groups[i], true
	}
	return cluster.Group{}, false
}

// lendTopics adds their last known topics to groups that were read only in part, since those decide who may see them.
func (a *Activity) lendTopics(groups []cluster.Group) {
	for i, group := range groups {
		if last, known := a.group(group.Name); known && group.Unknown != "" {
			groups[i].Topics = slices.Compact(slices.Sorted(slices.Values(slices.Concat(group.Topics, last.Topics))))
		}
	}
}

func unreadable(last cluster.Group, reason string) cluster.Group {
	return cluster.Group{Name: last.Name, Type: last.Type, State: "Unknown", Coordinator: cluster.NoLeader, Topics: last.Topics, Unknown: reason}
}

// topicsRead returns the topics of the activity's groups, without configs, and sets its OffsetsPartitions.
func (inv *Inventory) topicsRead(ctx context.Context, activity *Activity) (cluster.View, error) {
	names := []string{offsetsTopic}
	for _, group := range activity.Groups {
		names = append(names, group.Topics...)
	}
	slices.Sort(names)
	view, err := inv.kafka.Metadata(ctx, anyBroker, slices.Compact(names))
	if err != nil {
		return view, inv.Brokers.Unavailable(err)
	}
	internal, _ := view.Topic(offsetsTopic)
	activity.OffsetsPartitions = len(internal.Partitions)
	if !slices.ContainsFunc(activity.Groups, func(g cluster.Group) bool { return slices.Contains(g.Topics, offsetsTopic) }) {
		view.Topics = slices.DeleteFunc(view.Topics, func(t cluster.Topic) bool { return t.Name == offsetsTopic })
	}
	return view, nil
}

// measure adds the logs of the groups' topics. They are read after the commits, so that no commit seems ahead.
func (inv *Inventory) measure(ctx context.Context, activity *Activity, topics []cluster.Topic) {
	activity.partitions = partitionCounts(topics)
	logs, err := inv.kafka.Offsets(ctx, topics)
	activity.Logs, activity.LogsUnknown = logs, reason(err)
	activity.transactions = inv.transactions.See(logs, time.Now())
}

func partitionCounts(topics []cluster.Topic) map[string]int {
	counts := make(map[string]int, len(topics))
	for _, topic := range topics {
		counts[topic.Name] = len(topic.Partitions)
	}
	return counts
}

// Group reads one group live; the activity holds none if it does not exist. One that is known
// but whose coordinator is away is returned with its figures unknown.
func (inv *Inventory) Group(ctx context.Context, name string) (*Activity, error) {
	began := time.Now()
	groups, err := inv.namedGroups(ctx, []string{name})
	previous := inv.activity.Load()
	if err != nil {
		last, known := previous.group(name)
		if !known {
			return nil, inv.Brokers.Unavailable(err)
		}
		groups = []cluster.Group{unreadable(last, err.Error())}
	}
	previous.lendTopics(groups)
	activity := &Activity{Groups: groups, AsOf: began}
	if activity.topics, err = inv.topicsRead(ctx, activity); err != nil {
		return nil, err
	}
	inv.measure(ctx, activity, activity.topics.Topics)
	return activity, nil
}
