package text

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/wire"
)

// alwaysShown holds the configs that matter in an incident even when they are Kafka's defaults.
var alwaysShown = []string{"cleanup.policy", "retention.ms", "retention.bytes", "min.insync.replicas", "max.message.bytes", "unclean.leader.election.enable"}

func health(t wire.TopicSummary) string {
	var troubles []string
	if t.Offline > 0 {
		troubles = append(troubles, fmt.Sprintf("%d OFFLINE", t.Offline))
	}
	if t.UnderReplicated > 0 {
		troubles = append(troubles, fmt.Sprintf("%d under-replicated", t.UnderReplicated))
	}
	if len(troubles) == 0 {
		return "ok"
	}
	return strings.Join(troubles, ", ")
}

// Topics shows a list of topics.
func Topics(topics wire.List[wire.TopicSummary]) string {
	var p page
	p.row("NAME", "KIND", "PARTITIONS", "REPLICAS", "SIZE", "POLICY", "HEALTH", "FINDINGS", "OWNER")
	for _, t := range topics.Items {
		p.row(t.Name, t.Kind, t.Partitions, t.ReplicationFactor, size(t.SizeBytes), or(t.CleanupPolicy, unknown), health(t), or(t.WorstSeverity, none), or(t.Owner, none))
	}
	p.footer(len(topics.Items), "topics", topics.Freshness, topics.NextCursor)
	return p.String()
}

// Topic shows one topic.
func (l Links) Topic(t wire.Topic) string {
	var p page
	p.field("Topic", fmt.Sprintf("%s (id %s)", t.Name, t.ID))
	if t.Special {
		p.field("Kind", fmt.Sprintf("%s (evidence: %s)", t.Kind, t.Evidence))
	}
	p.field("Application", or(t.Application, ""))
	p.field("Team", or(t.Team, ""))
	p.field("Owner", or(t.Owner, none))
	p.field("Description", t.Description)
	if t.Source != nil {
		p.field("Source", *t.Source+", posted by "+or(t.SourceSubject, unknown))
	}
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(t.Labels)) {
		labels = append(labels, key+"="+t.Labels[key])
	}
	p.field("Labels", strings.Join(labels, ", "))
	p.field("Partitions", fmt.Sprintf("%d, replication factor %d", t.Partitions, t.ReplicationFactor))
	p.field("Health", health(t.TopicSummary))
	p.field("Size", fmt.Sprintf("%s (%s with replicas), as of %s", size(t.SizeBytes), size(t.DiskBytes), stamp(t.SizesAsOf)))

	p.gap()
	p.row("CONFIG", "VALUE", "SOURCE")
	for _, key := range slices.Sorted(maps.Keys(t.EffectiveConfigs)) {
		if config := t.EffectiveConfigs[key]; config.Source != "default" || slices.Contains(alwaysShown, key) {
			p.row(key, configValue(key, config.Value, "(hidden)"), config.Source)
		}
	}
	p.gap()
	p.row("PARTITION", "LEADER", "REPLICAS", "ISR", "START", "END", "SIZE")
	for _, d := range t.PartitionDetails {
		p.row(d.ID, or(d.Leader, "NONE"), list(d.Replicas), list(d.ISR), or(d.StartOffset, unknown), or(d.EndOffset, unknown), size(d.SizeBytes))
	}
	p.findings(t.Findings, l.Changes)
	p.unknown(t.Unknown)
	return p.String()
}

// configValue gives the exact value, and what it means where that reads better.
func configValue(key string, value *string, absent string) string {
	if value == nil {
		return absent
	}
	if *value == "" {
		return `""`
	}
	if meaning := topicconfig.Display(key, *value); meaning != *value {
		return *value + " (" + meaning + ")"
	}
	return *value
}
