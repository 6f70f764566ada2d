package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/wire"
)

// Groups shows a list of groups.
func Groups(groups wire.List[wire.Group]) string {
	var p page
	p.row("NAME", "TYPE", "STATE", "MEMBERS", "PARTITIONS", "LAG")
	for _, g := range groups.Items {
		p.row(g.Name, g.Type, g.State, unlessUnknown(g, "members", len(g.Members)), unlessUnknown(g, "offsets", len(g.Offsets)), groupLag(g))
	}
	p.footer(len(groups.Items), "groups", groups.Freshness, groups.NextCursor)
	return p.String()
}

func groupLag(g wire.Group) string { return unlessUnknown(g, "lag", or(g.Lag, none)) }

// unlessUnknown keeps a field that could not be read from showing as 0 or none.
func unlessUnknown(g wire.Group, field string, value any) string {
	if slices.ContainsFunc(g.Unknown, func(u wire.Unknown) bool { return u.Field == field }) {
		return unknown
	}
	return fmt.Sprint(value)
}

// Group shows one group.
func Group(g wire.Group) string {
	var p page
	p.field("Group", fmt.Sprintf("%s (%s)", g.Name, g.Type))
	p.field("State", g.State)
	p.field("Members", unlessUnknown(g, "members", len(g.Members)))
	p.field("Lag", groupLag(g))
	p.field("Coordinator", fmt.Sprintf("broker %s, partition %s of __consumer_offsets", or(g.Coordinator, unknown), or(g.OffsetsPartition, unknown)))
	p.gap()
	p.offsets(g.Offsets, g.Members)
	p.unknown(g.Unknown)
	return p.String()
}

func (p *page) offsets(offsets []wire.GroupOffset, members []wire.Member) {
	readers := map[wire.TopicPartition]string{}
	for _, member := range members {
		for _, partition := range member.Assigned {
			readers[partition] = member.ClientID + " at " + strings.TrimPrefix(member.Host, "/")
		}
	}
	p.row("TOPIC", "PARTITION", "COMMITTED", "START", "END", "LAG", "READER", "NOTE")
	for _, o := range offsets {
		note := ""
		if o.Ahead {
			note = "committed past the end"
		} else if o.Skipped != nil && *o.Skipped > 0 {
			note = fmt.Sprintf("%d removed before they were read", *o.Skipped)
		}
		reader := cmp.Or(readers[wire.TopicPartition{Topic: o.Topic, Partition: o.Partition}], none)
		if members == nil { // they were not read
			reader = unknown
		}
		p.row(o.Topic, o.Partition, or(o.Committed, none), or(o.StartOffset, unknown), or(o.EndOffset, unknown), or(o.Lag, none), reader, note)
	}
}

// Usage shows who uses a topic.
func Usage(u wire.Usage) string {
	var p page
	p.field("Size", fmt.Sprintf("%s, at most %s records", size(u.SizeBytes), or(u.Records, unknown)))
	if u.LastWrite != nil {
		p.field("Last write", stamp(*u.LastWrite))
	}
	p.field("Streams", list(u.Applications))
	p.gap()
	p.row("GROUP", "STATE", "READING", "LAG")
	for _, g := range u.ConsumerGroups {
		p.row(g.Name, g.State, g.Live, or(g.Lag, none))
	}
	p.gap()
	p.row("CONNECTOR", "TYPE", "STATE", "CONNECT CLUSTER")
	for _, c := range u.Connectors {
		p.row(c.Name, or(c.Type, unknown), c.State, or(c.ConnectCluster, unknown))
	}
	p.unknown(u.Unknown)
	return p.String()
}
