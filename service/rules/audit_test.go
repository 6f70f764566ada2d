package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestHealthyTopicsRaiseNothing(t *testing.T) {
	for _, kind := range cluster.Kinds {
		if findings, undecided := Audit(healthy(kind), three); findings != nil || undecided != nil {
			t.Errorf("%s: %s, undecided %v", kind, brief(findings), undecided)
		}
		findings, _ := Audit(healthy(kind).shaped(1, 1).with(keyMinISR), Env{Brokers: 1})
		if got := brief(findings); got != "" && got != "replication-low:info" {
			t.Errorf("%s on one broker: %s", kind, got)
		}
	}
}

func TestHealthyApplicationTopicAllocatesNothing(t *testing.T) {
	s := healthy(cluster.Application).shaped(12, 3)
	if n := testing.AllocsPerRun(10, func() { Audit(s, three) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAudit(t *testing.T) {
	offsets, groups := healthy(cluster.ConnectOffsets), healthy(cluster.ConsumerOffsets).with("segment.bytes=104857600")
	changelog, repartition := healthy(cluster.StreamsChangelog), healthy(cluster.StreamsRepartition)
	history, app := healthy(cluster.DebeziumHistory), healthy(cluster.Application)
	env := three
	env.Groups = []cluster.Group{{Name: "readers", Topics: []string{"t"}}}
	for i, c := range []struct {
		subject    Subject
		want, says string
	}{
		{offsets.with("cleanup.policy=delete,compact"), "policy-loses-data:critical", "will refuse to start. The offsets of idle connectors are deleted after 7 days"},
		{offsets.with("cleanup.policy=compact,delete", "retention.ms=-1"), "policy-loses-data:critical", "refuse"},
		{offsets.with(keyPolicy).trimmed(), "policy-loses-data:critical records-gone:error", "inherited"},
		{offsets.trimmed(), "", ""},
		{offsets.with("cleanup.policy="), "compaction-missing:warning", ""},
		{offsets.inheriting(keyPolicy, "compact"), "policy-inherited:warning", ""},
		{offsets.shaped(30, 3).edited(func(s *Subject) { s.SplitKeys.Value = 5 }), "offset-keys-split:error", "5 keys"},
		{offsets.shaped(1, 1).with(keyMinISR), "replication-low:error", ""},
		{offsets.shaped(1, 2), "replication-low:warning min-isr-too-high:warning", ""},
		{offsets.with(keyMinISR), "min-isr-low:warning", ""},
		{offsets.with(keyUnclean + "=true"), "unclean-election:error", ""},
		{offsets.with("max.message.bytes=100"), "record-limit-low:error", "above 100 B"},
		{offsets.inheriting(keyMessageBytes, "100"), "record-limit-low:error", ""},
		{groups.edited(func(s *Subject) { s.Name = "__consumer.offsets" }), "reserved-name-taken:error", "collides with __consumer_offsets"},
		{healthy(cluster.Schemas).with("cleanup.policy="), "policy-loses-data:critical", ""},
		{healthy(cluster.ConnectConfigs).shaped(3, 3), "partition-count-refused:critical", "3 partitions"},
		{changelog.with("cleanup.policy=compact,delete", "retention.ms=90000000").trimmed(), "", ""},
		{changelog.with("cleanup.policy=compact,delete"), "changelog-expires:warning", ""},
		{changelog.with(keyPolicy), "policy-loses-data:critical", ""},
		{changelog.with(keyPolicy).edited(tentative), "policy-loses-data:warning", "guess"},
		{changelog.shaped(4, 1), "replication-low:warning", ""},
		{changelog.sized(1<<40, 1, 1), "", ""},
		{repartition.trimmed(), "", ""},
		{repartition.inheriting(keyRetentionBytes, "1073741824"), "retention-loses-data:warning", "1.0 GiB"},
		{repartition.with("cleanup.policy=compact"), "compaction-forbidden:critical", ""},
		{history.with("retention.ms=9223372036854775807"), "", ""},
		{history.with("retention.ms=157680000000"), "", ""},
		{history.with(keyRetentionMs).trimmed(), "retention-loses-data:critical records-gone:error", "after 7 days"},
		{history.trimmed(), "records-gone:info", "up to 40 records"},
		{history.shaped(2, 3), "partitions-unused:warning", ""},
		{healthy(cluster.MM2Heartbeats).with(keyPolicy).shaped(1, 2).edited(func(s *Subject) { s.Name = "east.heartbeats" }), "", ""},
		{healthy(cluster.Vendor).shaped(9, 1).with("retention.ms=1"), "", ""},
		{groups.sized(900<<20, 1, 1), "", ""},
		{groups.sized(1100<<20, 1100<<20), "compaction-lagging:warning", "ten segments"},
		{offsets.sized(1, 2<<30, 1), "compaction-lagging:warning", "Partition 1 holds 2.0 GiB"},
		{offsets.sized(2<<30, 2<<30, 1<<30), "", ""},
		{offsets.sized(2 << 30), "", ""},
		{groups.inSync(0), "partitions-offline:critical", `group "readers"`},
		{app.inSync(0), "partitions-offline:error", `group "readers"`},
		{app.inSync(1), "under-replicated:warning", ""},
		{app.inSync(1).with("min.insync.replicas=2"), "below-min-isr:error under-replicated:warning", ""},
		{app.shaped(1, 1).with("min.insync.replicas=2"), "min-isr-too-high:warning", ""},
	} {
		findings, _ := Audit(c.subject, env)
		if got := brief(findings); got != c.want {
			t.Errorf("%d (%s): got %q, want %q", i, c.subject.Class.Kind, got, c.want)
		} else if c.says != "" && !strings.Contains(findings[0].Message, c.says) {
			t.Errorf("%d: %q lacks %q", i, findings[0].Message, c.says)
		}
	}
}

func TestUnknownFactsAreUndecided(t *testing.T) {
	s := Subject{Topic: healthy(cluster.ConnectOffsets).shaped(2, 3).Topic}
	s.Configs = cluster.Configs{Unknown: "denied"}
	findings, undecided := Audit(s, three)
	for _, code := range []string{"policy-loses-data", "records-gone", "offset-keys-split", "compaction-lagging", "unclean-election", "record-limit-low"} {
		if findings != nil || !slices.Contains(undecided, code) {
			t.Errorf("%s: findings %q, undecided %v", code, brief(findings), undecided)
		}
	}
}

func TestAuditCluster(t *testing.T) {
	for want, env := range map[string]Env{"/": three, "/log-cleaner-off": {}, "log-cleaner-off:error/": {CleanersOff: []int32{2}}} {
		findings, undecided := AuditCluster(env)
		if got := brief(findings) + "/" + strings.Join(undecided, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOffsetsPartition(t *testing.T) {
	for group, want := range map[string]int32{"my-group": 12, "connect-cluster": 13, "polygenelubricants": 0, "grüppe😀": 13} {
		if got := OffsetsPartition(group, 50); got != want {
			t.Errorf("%s: got %d, want %d", group, got, want)
		}
	}
}

func TestEveryKindAndRuleIsDescribed(t *testing.T) {
	for _, k := range Kinds() {
		if slices.Contains([]string{k.Owner, k.Purpose, k.Needs, k.Breaks, k.RecognisedBy}, "") {
			t.Errorf("incomplete: %+v", k)
		}
	}
	seen := map[string]bool{}
	for _, r := range all {
		if seen[r.Code] || r.Summary == "" || r.Why == "" || r.guard != nil && !r.Guard || r.check != nil && r.Guard {
			t.Errorf("incomplete or repeated: %+v", r.Rule)
		}
		seen[r.Code] = true
	}
}
