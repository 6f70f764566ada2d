package classify

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// signalGroup is the default group of Debezium's signal consumer.
const signalGroup = "kafka-signal"

// isReadForSignals reports whether Debezium's signal consumer has committed in the topic, which it does even while that is empty.
// It assigns itself partition 0, so a group of that name that has ever had members is an application's.
func (c *Classifier) isReadForSignals(topic string) bool {
	g, found := c.group(signalGroup)
	_, committed := g.Committed[cluster.TopicPartition{Topic: topic, Partition: 0}]
	return found && committed && g.ProtocolType == ""
}

// fitDebeziumHeartbeat expects the key {"serverName": PREFIX} and the value {"ts_ms": TIME}, with no other member.
func fitDebeziumHeartbeat(r cluster.Record) fit {
	key := parsePayload(r.Key)
	keyFits := len(key) == 1 && key.isText("serverName") || bytes.HasPrefix(r.Key, []byte("Struct{serverName=")) // from StringConverter
	if !keyFits {
		return foreign
	}
	value := parsePayload(r.Value)
	return tellingIf(len(value) == 1 && value.has("ts_ms"))
}

// parsePayload is parseObject for what Connect's JsonConverter writes, with or without a schema.
func parsePayload(data []byte) object {
	o := parseObject(data)
	if len(o) == 2 && o.has("schema") && o.has("payload") {
		return parseObject(o["payload"])
	}
	return o
}

var signalTypes = []string{"execute-snapshot", "stop-snapshot", "pause-snapshot", "resume-snapshot", "log"}

// fitDebeziumSignal expects a key, which is the connector's topic prefix, and the value {"type": TYPE, "data": {...}}.
func fitDebeziumSignal(r cluster.Record) fit {
	if r.Key == nil {
		return foreign
	}
	value := parseObject(r.Value)
	var signalType string
	switch {
	case json.Unmarshal(value["type"], &signalType) != nil || !slices.Contains(signalTypes, signalType) || !value.isObject("data"):
		return foreign
	case parseObject(value["data"]).has("data-collections"):
		return telling
	default:
		return plausible
	}
}
