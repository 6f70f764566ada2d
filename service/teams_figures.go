package service

import (
	"cmp"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/rules"
)

// TeamFigures is what a team has, on one cluster or on several.
type TeamFigures struct {
	Topics, Partitions, DiskBytes, IdleTopics cluster.Figure
	// Findings is nil if a cluster has never been read.
	Findings map[change.Severity]int
	// OverLimit is nil if that cannot be told.
	OverLimit *bool
	// Partial says that the figures cover only what the caller may see.
	Partial bool
	Stale   bool
	AsOf    time.Time // of the oldest snapshot; zero if there is none
	Unknown []cluster.Unknown
}

// teamTally adds up a team's shares of clusters. What two names of one Kafka cluster both show counts once.
type teamTally struct {
	TeamFigures
	counted map[tallied]bool
}

// tallied names a topic or a finding. A topic's id is part of it, because two Kafka clusters can be given one id.
type tallied struct{ clusterID, topicID, key string }

func newTeamTally() *teamTally {
	zero := cluster.Known(0)
	return &teamTally{
		TeamFigures: TeamFigures{
			Topics:     zero,
			Partitions: zero,
			DiskBytes:  zero,
			IdleTopics: zero,
			Findings:   map[change.Severity]int{},
			OverLimit:  new(false),
		},
		counted: map[tallied]bool{},
	}
}

func (t *teamTally) add(v *teamView, share *teamShare) {
	if v.outage != "" {
		t.Stale = true
		t.note(v.gap("as_of", v.outage))
	}
	if v.snapshot.Empty() {
		t.loseAll(v)
		return
	}
	if t.AsOf.IsZero() || v.snapshot.AsOf.Before(t.AsOf) {
		t.AsOf = v.snapshot.AsOf
	}
	for _, entry := range share.topics {
		t.addTopic(v, entry)
	}
	for _, name := range share.unreadable {
		t.addUnreadable(v, name)
	}
	t.addFindings(v, "", share.findings)
	if share.hasConnectors() {
		for _, gap := range connectGaps(v.snapshot) {
			t.note(v.gap(gap.Field, gap.Reason))
		}
	}
	switch {
	case !share.whole:
		t.setPartial()
	case slices.ContainsFunc(share.findings, func(f change.Finding) bool { return f.Code == rules.TeamLimit }):
		t.OverLimit = new(true)
	case len(share.unreadable) > 0 && share.team.Limits.Partitions != nil:
		t.doubtLimit()
	}
}

func (t *teamTally) addTopic(v *teamView, entry *inventory.Entry) {
	t.addFindings(v, entry.ID, entry.Findings) // each name of a cluster has its own policies
	if !t.isNew(v, entry.ID, entry.Name) {
		return
	}
	t.Topics.Value++
	t.Partitions.Value += int64(len(entry.Partitions))
	t.DiskBytes.Value += entry.Size.Total.Value
	if !entry.Size.Total.Known {
		t.lose(v, &t.DiskBytes, "disk_bytes", cmp.Or(v.snapshot.SizesUnknown, "a topic is not measured yet, or a replica is away; ask with fresh=true"))
	}
	switch {
	case !v.writes.Knows(entry.Topic):
		t.lose(v, &t.IdleTopics, "idle_topics", cmp.Or(v.writes.Unknown, "the last write to a topic cannot be told"))
	case v.writes.Idle(entry.Topic, v.idle):
		t.IdleTopics.Value++
	}
	if len(entry.Undecided) > 0 || entry.Class.Doubt != "" {
		t.note(v.gap("findings", "some rules lack facts, so they may have missed something"))
	}
}

func (t *teamTally) addUnreadable(v *teamView, name string) {
	if v.snapshot.Topic(name) == nil && t.isNew(v, "", name) {
		t.Topics.Value++
	}
	const reason = "Kafka did not describe one of the topics"
	t.lose(v, &t.Partitions, "partitions", reason)
	t.lose(v, &t.DiskBytes, "disk_bytes", reason)
	t.lose(v, &t.IdleTopics, "idle_topics", reason)
	t.note(v.gap("findings", reason))
}

func (t *teamTally) addFindings(v *teamView, topicID string, findings []change.Finding) {
	for _, f := range findings {
		if t.Findings != nil && t.isNew(v, topicID, f.Key()) {
			t.Findings[f.Severity]++
		}
	}
}

func (t *teamTally) isNew(v *teamView, topicID, key string) bool {
	if !v.aliased {
		return true
	}
	it := tallied{v.snapshot.ClusterID, topicID, key}
	seen := t.counted[it]
	t.counted[it] = true
	return !seen
}

// lose makes a figure unknown, and keeps the first reason.
func (t *teamTally) lose(v *teamView, figure *cluster.Figure, field, reason string) {
	if figure.Known {
		figure.Known = false
		t.note(v.gap(field, reason))
	}
}

func (t *teamTally) loseAll(v *teamView) {
	t.lose(v, &t.Topics, "topics", v.outage)
	t.lose(v, &t.Partitions, "partitions", v.outage)
	t.lose(v, &t.DiskBytes, "disk_bytes", v.outage)
	t.lose(v, &t.IdleTopics, "idle_topics", v.outage)
	t.Findings = nil
	t.note(v.gap("findings", v.outage))
	t.doubtLimit()
}

func (t *teamTally) note(gap cluster.Unknown) {
	if !slices.Contains(t.Unknown, gap) {
		t.Unknown = append(t.Unknown, gap)
	}
}

func (t *teamTally) setPartial() {
	t.Partial = true
	t.doubtLimit()
}

// doubtLimit takes back that the team is within its limits. That it is over one stays true.
func (t *teamTally) doubtLimit() {
	if t.OverLimit != nil && !*t.OverLimit {
		t.OverLimit = nil
	}
}
