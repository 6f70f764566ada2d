package connectors_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// debeziumConfigs holds each connector's config as KEY=VALUE words.
var debeziumConfigs = map[string]string{
	"defaults": "topic.prefix=a heartbeat.interval.ms=1 signal.enabled.channels=source,kafka provide.transaction.metadata=true",
	"renamed": "topic.prefix=b topic.delimiter=_ heartbeat.interval.ms=1 topic.heartbeat.prefix=beat heartbeat.topics.prefix=ignored " +
		"provide.transaction.metadata=true topic.transaction=tx notification.enabled.channels=log,sink notification.sink.topic.name=notes",
	"shared": "topic.prefix=c heartbeat.interval.ms=${env:MS} topic.heartbeat.name=beats signal.enabled.channels=kafka signal.kafka.topic=commands",
	"old": "database.server.name=d heartbeat.interval.ms=1 heartbeat.topics.prefix=beat signal.kafka.topic=commands " +
		"provide.transaction.metadata=true transaction.topic=tx.${database.server.name}",
	"off":    "topic.prefix=e heartbeat.interval.ms=0 signal.enabled.channels=source signal.kafka.topic=unread notification.sink.topic.name=unwritten",
	"away":   "topic.prefix=f signal.enabled.channels=kafka signal.kafka.bootstrap.servers=other.invalid:9092",
	"hidden": "topic.prefix=${env:PREFIX} heartbeat.interval.ms=1 signal.enabled.channels=kafka",
	"clash":  "topic.prefix=g heartbeat.interval.ms=1 topic.heartbeat.name=ddl schema.history.internal.kafka.topic=ddl",
}

func TestDebeziumsTopicsFollowFromItsConfig(t *testing.T) {
	k := apitest.Simulated(t)
	var records []string
	for name, words := range debeziumConfigs {
		properties := map[string]string{}
		for word := range strings.FieldsSeq(words) {
			key, value, _ := strings.Cut(word, "=")
			properties[key] = value
		}
		value, _ := json.Marshal(map[string]any{"properties": properties})
		records = append(records, "connector-"+name, string(value))
	}
	store(k, "cfg", records...)
	store(k, "st", "status-connector-defaults", running)
	d := open(t, k, nil, config.Connect{Name: "etl", ConfigTopic: "cfg", StatusTopic: "st"})

	want := map[string]string{
		"__debezium-heartbeat.a": "etl/defaults ",
		"a-signal":               "etl/defaults ",
		"a.transaction":          "etl/defaults ",
		"beat_b":                 "etl/renamed ",
		"b_tx":                   "etl/renamed ",
		"notes":                  "etl/renamed ",
		"beats":                  "etl/shared ",
		"commands":               "etl/old etl/shared ",
		"beat.d":                 "etl/old ",
		"tx.d":                   "etl/old ",
		"f-signal":               "etl/away ", // those may be other addresses of the same brokers
	}
	unused := []string{"ignored_b", "b-signal", "__debezium-heartbeat.c", "__debezium-heartbeat.e", "e.transaction", "unread", "unwritten"}
	users, err := usersOf(t, d, slices.AppendSeq(unused, maps.Keys(want))...)
	apitest.Equal(t, "users", []any{users, err}, []any{want, nil})

	ctx, cancel := context.WithCancel(t.Context())
	var run sync.WaitGroup
	run.Go(func() { d.Run(ctx) })
	defer run.Wait()
	defer cancel()
	testenv.Eventually(t, "the connectors' topics", func() bool { return len(d.Classes()) > 2 })
	kinds := map[string]cluster.Kind{}
	for topic, class := range d.Classes() {
		kinds[topic] = class.Kind
	}
	apitest.Equal(t, "kinds", kinds, map[string]cluster.Kind{
		"cfg":                    cluster.ConnectConfigs,
		"st":                     cluster.ConnectStatus,
		"ddl":                    cluster.DebeziumHistory,
		"__debezium-heartbeat.a": cluster.DebeziumHeartbeat,
		"beat_b":                 cluster.DebeziumHeartbeat,
		"beats":                  cluster.DebeziumHeartbeat,
		"beat.d":                 cluster.DebeziumHeartbeat,
		"a-signal":               cluster.DebeziumSignal,
		"commands":               cluster.DebeziumSignal,
	})
}
