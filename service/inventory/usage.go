package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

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
	groups := inv.readGroups(ctx, view.Brokers, everyGroup)
	inv.classify(ctx, view.ClusterID, view.Topics, groups)
	return new(inv.readUse(ctx, view, groups).of(view.Topics[0])), nil
}

// use is all that shows who uses some topics, with why parts are missing.
type use struct {
	groups                                   map[string][]cluster.Group // by topic
	connectors                               map[string][]cluster.Connector
	lastWrites                               map[string]time.Time
	logs                                     map[cluster.TopicPartition]cluster.Range
	sizes                                    cluster.Sizes
	groupsUnknown                            string
	connectErr, writesErr, logsErr, sizesErr error
}

// readUse reads the use of all the view's topics together.
func (inv *Inventory) readUse(ctx context.Context, view cluster.View, groups groupList) *use {
	u := &use{groups: map[string][]cluster.Group{}, groupsUnknown: groups.unknown}
	for _, group := range groups.list {
		for _, topic := range group.Topics {
			u.groups[topic] = append(u.groups[topic], group)
		}
	}
	names := make([]string, len(view.Topics))
	for i, topic := range view.Topics {
		names[i] = topic.Name
	}
	var reads sync.WaitGroup
	reads.Go(func() { u.connectors, u.connectErr = inv.Connect.Users(ctx, names) })
	reads.Go(func() { u.lastWrites, u.writesErr = inv.kafka.LastWrites(ctx, view.Topics) })
	reads.Go(func() { u.logs, u.logsErr = inv.kafka.Offsets(ctx, view.Topics) })
	reads.Go(func() { u.sizes, u.sizesErr = inv.kafka.Sizes(ctx, view) })
	reads.Wait()
	return u
}

func (u *use) of(topic cluster.Topic) cluster.Usage {
	usage := cluster.Usage{AsOf: time.Now(), Connectors: u.connectors[topic.Name], Size: topic.Size(u.sizes).Leader, Records: cluster.Known(0), Written: cluster.Known(0)}
	for _, p := range topic.Partitions {
		log := u.logs[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}]
		usage.Records = usage.Records.Plus(cluster.Figure{Value: log.End.Value - log.Start.Value, Known: log.Start.Known && log.End.Known})
		usage.Written = usage.Written.Plus(log.End)
	}
	if topic.Class.Application != "" && !topic.Class.Kind.IsConnect() {
		usage.Applications = append(usage.Applications, topic.Class.Application)
	}
	for _, group := range u.groups[topic.Name] {
		positions := slices.DeleteFunc(group.Positions(u.logs), func(p cluster.Position) bool { return p.Topic != topic.Name })
		usage.Groups = append(usage.Groups, cluster.GroupUse{Name: group.Name, Topics: group.Topics, State: group.State, Live: group.Reads(topic.Name), Lag: cluster.TotalLag(positions)})
		if group.IsStreams() && !slices.Contains(usage.Applications, group.Name) {
			usage.Applications = append(usage.Applications, group.Name)
		}
	}
	var written bool
	usage.LastWrite, written = u.lastWrites[topic.Name]
	note := func(field string, unknown bool, why string) {
		if unknown {
			usage.Unknown = append(usage.Unknown, cluster.Unknown{Field: field, Reason: cmp.Or(why, "a partition is offline")})
		}
	}
	note("consumer_groups", u.groupsUnknown != "", u.groupsUnknown)
	note("connectors", u.connectErr != nil, reason(u.connectErr))
	note("last_write", !written, reason(u.writesErr))
	note("size_bytes", !usage.Size.Known, reason(u.sizesErr))
	note("records", !usage.Records.Known, reason(u.logsErr))
	return usage
}
