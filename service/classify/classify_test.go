package classify

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestNames(t *testing.T) {
	for kind, names := range map[cluster.Kind][]string{
		cluster.ConsumerOffsets: {"__consumer_offsets", "__consumer.offsets", "._consumer_offsets"},
		cluster.ConnectConfigs:  {"connect-configs", "docker-connect-configs", "__mm2-configs", "mm2-configs.east.internal", "my-mirror-maker-2-config"},
		cluster.ConnectOffsets:  {"connect-cluster-offsets", "connect-prod-offsets", "__amazon_msk_connect_offsets_a_1", "mirrormaker2-cluster-offsets"},
		cluster.ConnectStatus:   {"my_connect_statuses", "mm2-status.east.internal"},
		cluster.MM2Heartbeats:   {"heartbeats", "__mm2-heartbeats"},
		cluster.MM2Checkpoints:  {"east.checkpoints.internal"},
		cluster.MM2OffsetSyncs:  {"mm2-offset-syncs.west.internal"},
		cluster.Schemas:         {"_schemas"},
		cluster.KsqlCommand:     {"_confluent-ksql-default__command_topic"},
		cluster.CruiseControl:   {"__CruiseControlMetrics", "strimzi.cruisecontrol.metrics"},
		cluster.Vendor:          {"_confluent-metrics", "__strimzi-topic-operator-kstreams-topic-store-changelog", "_confluent-ksql-default_query_T_1-Store-changelog"},
		cluster.Application: {"order-status", "app-configs", "device.heartbeats", "disconnect-status", "connection-status", "connect-events",
			"price-changelog", "a-b-repartition", "schemas", "status", "-changelog", "__scratch"},
	} {
		for _, name := range names {
			if got := New(Clues{}).Class(cluster.Topic{Name: name}); got.Kind != kind || got.Tentative {
				t.Errorf("%s: got %+v, want %s", name, got, kind)
			}
		}
	}
}

var groups = []cluster.Group{
	{Name: "app", Type: cluster.ClassicGroup, ProtocolType: "consumer", Protocol: "stream"},
	{Name: "app-v2", Type: cluster.StreamsGroup},
	{Name: "denied", Type: cluster.ClassicGroup, ProtocolType: "consumer", Unknown: "no right"},
	{Name: "east-mm2", Type: cluster.ClassicGroup, ProtocolType: "connect"},
	{Name: "plain", Type: cluster.ClassicGroup, ProtocolType: "consumer", Protocol: "range"},
	{Name: "stopped", Type: cluster.ClassicGroup, ProtocolType: "consumer", State: "Empty"},
}

func TestEvidence(t *testing.T) {
	type class = cluster.Class
	changelog := func(application string) class {
		return class{Kind: cluster.StreamsChangelog, Evidence: cluster.ByName, Application: application}
	}
	offsets := class{Kind: cluster.ConnectOffsets, Evidence: cluster.ByContent}
	repartition := class{Kind: cluster.StreamsRepartition, Evidence: cluster.ByName, Application: "app"}
	duplicates := func(c class) class { c.KeepsDuplicates = true; return c }
	guess := class{Kind: cluster.StreamsChangelog, Evidence: cluster.ByName, Tentative: true}
	doubted := class{Kind: cluster.Application, Evidence: cluster.ByNothing, Doubt: "no right"}
	for _, c := range []struct {
		name                           string
		fingerprint, compact, remember bool
		content, configured            cluster.Kind
		remembered, want               class
		unsampled, groupsUnknown       string
	}{
		{name: "__consumer_offsets", configured: cluster.Application, want: class{Kind: cluster.ConsumerOffsets, Evidence: cluster.ByBroker}},
		{name: "_schemas", configured: cluster.Application, want: class{Kind: cluster.Application, Evidence: cluster.ByConfig}},
		{name: "_schemas", content: cluster.Application, want: byName(cluster.Schemas)},
		{name: "x", content: cluster.ConnectOffsets, want: offsets, remember: true},
		{name: "connect-offsets", content: cluster.ConnectOffsets, want: offsets, remember: true},
		{name: "_confluent-x", content: cluster.ConnectOffsets, want: offsets, remember: true},
		{name: "prod.connect-offsets", content: cluster.ConnectOffsets, want: offsets, remember: true},
		{name: "x", content: cluster.Application, remembered: offsets, unsampled: "no right", want: offsets, remember: true},
		{name: "x", unsampled: "no right", want: doubted},
		{name: "flink.checkpoints.internal", content: cluster.Application, want: application},
		{name: "heartbeats", content: cluster.Application, want: application},
		{name: "vpn-connect-status", content: cluster.Application, want: application},
		{name: "connect-account-status", want: class{Kind: cluster.ConnectStatus, Evidence: cluster.ByName, Tentative: true}},
		{name: "east.connect-offsets", content: cluster.ConnectOffsets, want: application},
		{name: "north._schemas", content: cluster.Schemas, want: application},
		{name: "east.app-s-changelog", want: application},
		{name: "east.heartbeats", want: byName(cluster.MM2Heartbeats)},
		{name: "east.device.heartbeats", want: application},
		{name: "app-s-changelog", content: cluster.ConnectOffsets, want: changelog("app"), remember: true},
		{name: "app-v2-s-changelog", want: changelog("app-v2"), remember: true},
		{name: "app-v3-s-changelog", remembered: changelog("app-v3"), want: changelog("app-v3"), remember: true},
		{name: "app-s-changelog", content: cluster.StreamsChangelog, want: duplicates(changelog("app")), remember: true},
		{name: "app-s-changelog", remembered: duplicates(changelog("app")), want: duplicates(changelog("app")), remember: true},
		{name: "stopped-s-changelog", fingerprint: true, content: cluster.StreamsChangelog, want: duplicates(changelog("stopped")), remember: true},
		{name: "gone-s-changelog", fingerprint: true, content: cluster.StreamsChangelog, want: duplicates(guess)},
		{name: "a-copy", content: cluster.StreamsChangelog, want: application},
		{name: "app-changelog", want: application},
		{name: "app-j-subscription-response-topic", want: repartition, remember: true},
		{name: "app-KTABLE-FK-JOIN-SUBSCRIPTION-REGISTRATION-0000000006-topic", want: repartition, remember: true},
		{name: "stopped-s-changelog", fingerprint: true, compact: true, want: changelog("stopped"), remember: true},
		{name: "stopped-s-changelog", fingerprint: true, want: guess},
		{name: "stopped-s-changelog", remembered: changelog("stopped"), want: changelog("stopped"), remember: true},
		{name: "stopped-KSTREAM-JOINTHIS-0000000004-store-changelog", fingerprint: true, want: changelog("stopped"), remember: true},
		{name: "plain-s-changelog", fingerprint: true, remembered: changelog("plain"), want: guess},
		{name: "north.x", content: cluster.ConnectOffsets, remembered: offsets, want: offsets, remember: true},
		{name: "stopped-s-changelog", want: application},
		{name: "plain-s-changelog", want: application},
		{name: "plain-s-changelog", fingerprint: true, want: guess},
		{name: "gone-s-changelog", fingerprint: true, want: guess},
		{name: "gone-s-changelog", groupsUnknown: "no right", want: doubted},
		{name: "denied-s-changelog", want: doubted},
	} {
		clues := Clues{
			Groups: groups, GroupsUnknown: c.groupsUnknown, Topics: []string{"north.checkpoints.internal"},
			Content: map[string]cluster.Kind{"id": c.content}, Remembered: map[string]class{"id": c.remembered}, Unsampled: map[string]string{"id": c.unsampled},
		}
		if c.configured != "" {
			clues.Configured = map[string]class{c.name: {Kind: c.configured}}
		}
		topic := cluster.Topic{Name: c.name, ID: "id"}
		if c.fingerprint {
			topic.Configs.Overrides = map[string]string{"message.timestamp.type": "CreateTime"}
		}
		if c.compact {
			topic.Configs.Overrides["cleanup.policy"] = "compact"
		}
		got := New(clues).Class(topic)
		if diff := cmp.Diff(c.want, got); diff != "" || WorthRemembering(got) != c.remember {
			t.Errorf("%s: worth remembering %t, want %t\n%s", c.name, WorthRemembering(got), c.remember, diff)
		}
	}
}

func TestMayOwn(t *testing.T) {
	got := MayOwn(groups, []string{"app-v2-s-changelog", "plain-orders", "stopped-changelog"})
	if diff := cmp.Diff(groups[:2], got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkLargeCluster(b *testing.B) {
	var clues Clues
	for i := range 10_000 {
		clues.Groups = append(clues.Groups, cluster.Group{Name: fmt.Sprintf("app-%05d", i), Type: cluster.StreamsGroup})
	}
	for i := range 50_000 {
		clues.Topics = append(clues.Topics, fmt.Sprintf("app-%05d-store-%d-changelog", i%20_000, i))
	}
	for b.Loop() {
		classifier := New(clues)
		for _, name := range clues.Topics {
			classifier.Class(cluster.Topic{Name: name})
		}
	}
}
