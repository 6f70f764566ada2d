package classify

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// As Debezium 3.6.1 writes them with JsonConverter's defaults.
const (
	heartbeatKey = `{"schema":{"type":"struct","fields":[{"type":"string","optional":false,"field":"serverName"}],"optional":false,` +
		`"name":"io.debezium.connector.common.ServerNameKey","version":1},"payload":{"serverName":"shop"}}`
	heartbeatValue = `{"schema":{"type":"struct","fields":[{"type":"int64","optional":false,"field":"ts_ms"}],"optional":false,` +
		`"name":"io.debezium.connector.common.Heartbeat","version":1},"payload":{"ts_ms":1798883091633}}`
)

func TestDebeziumsRecords(t *testing.T) {
	const snapshot = `{"type":"execute-snapshot","data":{"data-collections":["public.orders"]}}`
	beat := text(heartbeatKey, heartbeatValue)
	pause := text("shop", `{"type":"pause-snapshot","data":{}}`)
	for name, c := range map[string]struct {
		records records
		want    cluster.Kind
	}{
		"a heartbeat":                {records{text(heartbeatKey, heartbeatValue)}, cluster.DebeziumHeartbeat},
		"one without schemas":        {records{text(`{"serverName":"shop"}`, `{"ts_ms":1}`)}, cluster.DebeziumHeartbeat},
		"one with a string key":      {records{text(`Struct{serverName=shop}`, `{"ts_ms":1}`)}, cluster.DebeziumHeartbeat},
		"a row among heartbeats":     {records{beat, beat, beat, text(`{"id":1}`, `{"op":"c"}`)}, cluster.Application},
		"an application's heartbeat": {records{text(`{"serverName":"web-1"}`, `{"ts_ms":1,"load":3}`)}, cluster.Application},
		"a time under another key":   {records{text(`{"id":1}`, `{"ts_ms":1}`)}, cluster.Application},
		"a transaction's start":      {records{text(`{"id":"7:1"}`, `{"status":"BEGIN","id":"7:1","ts_ms":1}`)}, cluster.Application},
		"signals":                    {records{text("shop", snapshot), pause}, cluster.DebeziumSignal},
		"only a plain signal":        {records{pause}, ""},
		"a signal without a key":     {records{{Value: []byte(snapshot)}}, cluster.Application},
		"a row of the signal table":  {records{text("1", `{"id":"1","type":"execute-snapshot","data":"{}"}`)}, cluster.Application},
		"another command":            {records{text("shop", `{"type":"copy","data":{"data-collections":[]}}`)}, cluster.Application},
	} {
		if got := Content(c.records); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDebeziumsTopics(t *testing.T) {
	type class = cluster.Class
	commits := map[cluster.TopicPartition]int64{{Topic: "commands"}: 0}
	debezium := []cluster.Group{{Name: signalGroup, Committed: commits}}
	namesake := []cluster.Group{{Name: signalGroup, Committed: commits, ProtocolType: "consumer"}}
	heartbeats := class{Kind: cluster.DebeziumHeartbeat, Evidence: cluster.ByConfig, Yields: true}
	signals := class{Kind: cluster.DebeziumSignal, Evidence: cluster.ByConfig, Yields: true}
	for _, c := range []struct {
		name             string
		groups           []cluster.Group
		content          cluster.Kind
		configured, want class
	}{
		{name: "__debezium-heartbeat.shop", content: cluster.Application, want: byName(cluster.DebeziumHeartbeat)}, // as Avro is
		{name: "east.__debezium-heartbeat.shop", groups: groups, content: cluster.DebeziumHeartbeat, want: application},
		{name: "traffic-signal", groups: debezium, want: application},
		{name: "commands", groups: debezium, want: byName(cluster.DebeziumSignal)},
		{name: "commands", groups: debezium, content: cluster.Application, want: application},
		{name: "commands", groups: namesake, want: application},
		{name: "heartbeats", configured: heartbeats, want: heartbeats},
		{name: "commands", configured: signals, content: cluster.DebeziumSignal, want: signals},
		{name: "commands", configured: signals, content: cluster.DebeziumHeartbeat, want: signals},
		// A connector's config lifts no other kind's guards.
		{name: "_schemas", configured: heartbeats, want: byName(cluster.Schemas)},
		{name: "x", configured: signals, content: cluster.ConnectOffsets, want: class{Kind: cluster.ConnectOffsets, Evidence: cluster.ByContent}},
	} {
		clues := Clues{Groups: c.groups, Content: map[string]cluster.Kind{"id": c.content}}
		if c.configured.Kind != "" {
			clues.Configured = map[string]class{c.name: c.configured}
		}
		if got := New(clues).Class(cluster.Topic{Name: c.name, ID: "id"}); got != c.want {
			t.Errorf("%s with %q: got %+v, want %+v", c.name, c.content, got, c.want)
		}
	}
}

func TestATopicOfHeartbeatsThatGetsOtherRecordsIsAnApplications(t *testing.T) {
	heartbeats := cluster.Class{Kind: cluster.DebeziumHeartbeat, Evidence: cluster.ByContent}
	for content, want := range map[cluster.Kind]cluster.Class{"": heartbeats, cluster.Application: application} {
		clues := Clues{Content: map[string]cluster.Kind{"id": content}, Remembered: map[string]cluster.Class{"id": heartbeats}}
		if got := New(clues).Class(cluster.Topic{Name: "all-changes", ID: "id"}); got != want {
			t.Errorf("with %q: got %+v, want %+v", content, got, want)
		}
	}
}
