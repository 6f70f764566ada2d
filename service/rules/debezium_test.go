package rules

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestDebeziumsTopicsMayHaveTheBrokersDefaults(t *testing.T) {
	heartbeats, signals := healthy(cluster.DebeziumHeartbeat), healthy(cluster.DebeziumSignal)
	for name, c := range map[string]struct {
		subject Subject
		want    string
	}{
		"heartbeats":           {heartbeats.shaped(6, 1).with(keyUnclean + "=true").trimmed(), ""},
		"signals":              {signals.shaped(1, 1).with(keyUnclean + "=true").trimmed(), ""},
		"signals, partitioned": {signals.shaped(2, 3), "signal-partitions-unread:warning"},
	} {
		if findings, _ := Audit(c.subject, three); brief(findings) != c.want {
			t.Errorf("%s: got %q, want %q", name, brief(findings), c.want)
		}
	}
}

func TestGuardsOnDebeziumsTopics(t *testing.T) {
	heartbeats, signals := healthy(cluster.DebeziumHeartbeat), healthy(cluster.DebeziumSignal)
	for name, c := range map[string]struct {
		plan Transition
		want string
	}{
		"keep fewer heartbeats": {update(heartbeats, "retention.ms=1000", "retention.bytes=1000"), ""},
		"compact heartbeats":    {update(heartbeats, "cleanup.policy=compact"), ""},
		"purge heartbeats":      {Transition{Before: &heartbeats, After: &heartbeats, Purged: true}, ""},
		"grow heartbeats":       {grow(heartbeats), ""},
		"delete heartbeats":     {Transition{Before: &heartbeats}, "special-topic-deleted:critical"},
		"keep fewer signals":    {update(signals, "retention.ms=1000"), ""},
		"compact signals":       {update(signals, "cleanup.policy=compact"), "discards-more:error"},
		"stop compacting them":  {update(signals.with("cleanup.policy=compact"), "cleanup.policy=delete"), ""},
		"purge signals":         {Transition{Before: &signals, After: &signals, Purged: true}, "special-topic-purged:critical"},
		"grow signals":          {grow(signals), "special-topic-grown:error signal-partitions-unread:warning"},
		"delete signals":        {Transition{Before: &signals}, "special-topic-deleted:critical"},
	} {
		if got := brief(Judge(c.plan, three)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
