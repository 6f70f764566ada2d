package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/wire"
)

// Groups shows a list of groups.
func Groups(groups wire.List[wire.Group]) string {
	var p page
	p.row("NAME", "TYPE", "STATE", "MEMBERS", "PARTITIONS", "LAG")
	for _, g := range groups.Items {
		p.row(g.Name, g.Type, groupState(g.State, g.CommitsMovedAt), unlessUnknown(g, "members", len(g.Members)), unlessUnknown(g, "offsets", len(g.Offsets)), groupLag(g))
	}
	p.footer(len(groups.Items), "groups", groups.Freshness, groups.NextCursor)
	return p.String()
}

// groupState keeps a job that assigns its own partitions from looking stopped.
func groupState(state string, commitsMovedAt *time.Time) string {
	if commitsMovedAt != nil {
		return state + ", committing"
	}
	return state
}

// lateness words the age of an unread record.
func lateness(seconds *int64) string {
	if seconds == nil {
		return none
	}
	return units.FormatDuration(time.Duration(*seconds) * time.Second)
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
	p.field("State", groupState(g.State, g.CommitsMovedAt))
	p.field("Members", unlessUnknown(g, "members", len(g.Members)))
	if g.CommitsMovedAt != nil {
		p.field("Commits", "seen to move at "+stamp(*g.CommitsMovedAt)+", with no member seen")
	}
	p.field("Lag", groupLag(g))
	p.field("Late by", unlessUnknown(g, "lag_seconds", lateness(g.LagSeconds)))
	p.field("Coordinator", fmt.Sprintf("broker %s, partition %s of __consumer_offsets", or(g.Coordinator, unknown), or(g.OffsetsPartition, unknown)))
	p.gap()
	p.offsets(g.Offsets, g.Members)
	p.findings(g.Findings, "")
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
		reader := cmp.Or(readers[wire.TopicPartition{Topic: o.Topic, Partition: o.Partition}], none)
		if members == nil { // they were not read
			reader = unknown
		}
		p.row(o.Topic, o.Partition, or(o.Committed, none), or(o.StartOffset, unknown), or(o.EndOffset, unknown), or(o.Lag, none), reader, offsetNotes(o))
	}
}

func offsetNotes(o wire.GroupOffset) string {
	var notes []string
	switch {
	case o.Ahead:
		notes = append(notes, "committed past the end")
	case o.Skipped != nil && *o.Skipped > 0:
		notes = append(notes, fmt.Sprintf("%d removed before they were read", *o.Skipped))
	case o.Committed == nil && o.Lag != nil && *o.Lag > 0:
		notes = append(notes, "never committed")
	}
	if o.LagSeconds != nil && *o.LagSeconds > 0 {
		notes = append(notes, lateness(o.LagSeconds)+" late")
	}
	if o.StableOffset != nil && o.EndOffset != nil && *o.StableOffset < *o.EndOffset {
		notes = append(notes, fmt.Sprintf("open transaction from %d", *o.StableOffset))
	}
	return strings.Join(notes, "; ")
}

// Usage shows who uses a topic.
func Usage(u wire.Usage) string {
	var p page
	p.field("Size", fmt.Sprintf("%s, at most %s records", size(u.SizeBytes), or(u.Records, unknown)))
	if u.LastWrite != nil {
		p.field("Last write", stamp(*u.LastWrite))
	}
	if u.EndMovedAt != nil {
		p.field("Written to", "by "+stamp(*u.EndMovedAt)+", although no timestamp shows that now")
	}
	p.field("Streams", list(u.Applications))
	p.gap()
	p.row("GROUP", "STATE", "READING", "LAG")
	for _, g := range u.ConsumerGroups {
		p.row(g.Name, groupState(g.State, g.CommitsMovedAt), g.Live, or(g.Lag, none))
	}
	p.gap()
	p.row("CONNECTOR", "TYPE", "STATE", "CONNECT CLUSTER")
	for _, c := range u.Connectors {
		p.row(c.Name, or(c.Type, unknown), c.State, or(c.ConnectCluster, unknown))
	}
	p.principals(u.Principals)
	p.unknown(u.Unknown)
	return p.String()
}
