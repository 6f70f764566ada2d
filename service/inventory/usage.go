package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Usage reads live who uses a topic; nil if it does not exist.
func (inv *Inventory) Usage(ctx context.Context, name string) (*cluster.Usage, error) {
	view, err := inv.lookUp(ctx, name)
	if err != nil || len(view.Topics) == 0 {
		return nil, err
	}
	if err := inv.addNotes(ctx, view); err != nil {
		return nil, err
	}
	groups := inv.readGroups(ctx, view, everyGroup)
	inv.classify(ctx, view.ClusterID, view.Topics, groups)
	return new(inv.readUse(ctx, view, groups).of(view.Topics[0])), nil
}

// use is all that shows who uses some topics, with why parts are missing.
type use struct {
	groups               map[string][]cluster.Group // by topic
	connectors           map[string][]cluster.Connector
	logs                 logReading
	sizes                cluster.Sizes
	acls                 acl.Reading
	groupsUnknown        string
	connectErr, sizesErr error
}

// readUse reads the use of all the view's topics together.
func (inv *Inventory) readUse(ctx context.Context, view cluster.View, groups groupList) *use {
	u := &use{groups: map[string][]cluster.Group{}, groupsUnknown: groups.unknown}
	for _, group := range groups.list {
		for _, topic := range group.Topics {
			u.groups[topic] = append(u.groups[topic], group)
		}
	}
	names := cluster.Names(view.Topics)
	var reads sync.WaitGroup
	reads.Go(func() { u.connectors, u.connectErr = inv.Connect.Users(ctx, names) })
	reads.Go(func() {
		u.logs = inv.readLogs(ctx, view)
		inv.ends.Recall(ctx, view.ClusterID, u.logs.writes)
	})
	reads.Go(func() { u.sizes, u.sizesErr = inv.kafka.Sizes(ctx, view) })
	reads.Go(func() { u.acls = inv.liveACLs(ctx, names) })
	reads.Wait()
	return u
}

func (u *use) of(topic cluster.Topic) cluster.Usage {
	usage := cluster.Usage{
		AsOf: time.Now(), Connectors: u.connectors[topic.Name], Writes: u.logs.writes[topic.ID],
		Size: topic.Size(u.sizes).Leader, Tiered: topic.Configs.Tiered(), Records: cluster.Known(0), Written: cluster.Known(0),
	}
	for _, p := range topic.Partitions {
		log := u.logs.offsets[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]
		usage.Records = usage.Records.Plus(log.Length())
		usage.Written = usage.Written.Plus(log.End)
	}
	if topic.Class.Application != "" && !topic.Class.Kind.IsConnect() {
		usage.Applications = append(usage.Applications, topic.Class.Application)
	}
	groupsUnknown := u.groupsUnknown
	for _, group := range u.groups[topic.Name] {
		if slices.Contains(group.MovedUnknown, topic.Name) {
			groupsUnknown = cmp.Or(groupsUnknown, cluster.WhyMovedUnknown)
		}
		usage.Groups = append(usage.Groups, u.byGroup(group, topic))
		if group.IsStreams() && !slices.Contains(usage.Applications, group.Name) {
			usage.Applications = append(usage.Applications, group.Name)
		}
	}
	var dated bool
	usage.LastWrite, dated = usage.Writes.LastStamped()
	if !usage.Writes.MovedAt.After(usage.LastWrite) {
		usage.Writes.MovedAt = time.Time{}
	}
	note := func(field string, unknown bool, why string) {
		if unknown {
			usage.Unknown = append(usage.Unknown, cluster.Unknown{Field: field, Reason: cmp.Or(why, "a partition is offline")})
		}
	}
	note("consumer_groups", groupsUnknown != "", groupsUnknown)
	note("connectors", u.connectErr != nil, reason(u.connectErr))
	note("last_write", !dated, whyUndated(usage.Writes))
	note("size_bytes", !usage.Size.Known, reason(u.sizesErr))
	note("records", !usage.Records.Known, reason(u.logs.offsetsErr))
	clients, err := clientsOf(topic.Name, u.acls)
	usage.Principals = acl.Users(clients)
	note("principals", err != nil, reason(err))
	return usage
}

func (u *use) byGroup(group cluster.Group, topic cluster.Topic) cluster.GroupUse {
	positions := group.Positions(u.logs.offsets, map[string]int{topic.Name: len(topic.Partitions)})
	positions = slices.DeleteFunc(positions, func(p cluster.Position) bool { return p.Topic != topic.Name })
	movedAt, moving := group.Moved[topic.Name]
	return cluster.GroupUse{
		Name: group.Name, Topics: group.Topics, State: group.State,
		Live: group.Reads(topic.Name) || moving, MovedAt: movedAt, Lag: cluster.TotalLag(positions),
	}
}

func whyUndated(writes cluster.Writes) string {
	if dated, found := writes.Unbelievable(); found {
		return dated.WhyUnbelievable(writes.AsOf)
	}
	return writes.Unknown
}
