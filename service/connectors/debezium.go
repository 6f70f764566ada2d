package connectors

import (
	"cmp"
	"slices"
	"strings"
)

// debeziumTopics are those that Debezium uses besides its tables' topics and its schema history.
// A topic is empty if the connector does not use it, or if a placeholder hides its name.
type debeziumTopics struct {
	heartbeats, signals place
	// These two are output for applications, as the tables' topics are, so they have no special kind.
	transactions, notifications string
}

func (d debeziumTopics) has(topic string) bool {
	return slices.Contains([]string{d.heartbeats.topic, d.signals.topic, d.transactions, d.notifications}, topic)
}

// readDebezium goes by the keys and not by the connector's class, which may be an alias or a vendor's own.
func readDebezium(p properties) debeziumTopics {
	var d debeziumTopics
	names := defaultedNames(p)
	if interval := p.get("heartbeat.interval.ms"); interval != "" && interval != "0" {
		d.heartbeats = place{
			topic:   validTopic(names.heartbeats),
			servers: p.get("producer.override.bootstrap.servers"),
		}
	}
	if readsSignals(p) {
		d.signals = place{
			topic:   validTopic(cmp.Or(p.get("signal.kafka.topic"), names.signals)),
			servers: p.get("signal.consumer.bootstrap.servers", "signal.kafka.bootstrap.servers"),
		}
	}
	if provides := p.get("provide.transaction.metadata"); strings.EqualFold(provides, "true") || isPlaceholder(provides) {
		d.transactions = validTopic(names.transactions)
	}
	if mayList(p.get("notification.enabled.channels"), "sink") {
		d.notifications = validTopic(p.get("notification.sink.topic.name"))
	}
	return d
}

// debeziumNames are the names that follow from a connector's prefix, whether or not it uses those topics.
type debeziumNames struct{ heartbeats, signals, transactions string }

const defaultHeartbeatPrefix = "__debezium-heartbeat"

// defaultedNames applies Debezium's defaults. Version 2.0 brought topic.prefix, and ignores the keys that came before it.
func defaultedNames(p properties) debeziumNames {
	if prefix := p.get("topic.prefix"); prefix != "" {
		delimiter := cmp.Or(p.get("topic.delimiter"), ".")
		heartbeats := cmp.Or(p.get("topic.heartbeat.prefix"), defaultHeartbeatPrefix) + delimiter + prefix
		return debeziumNames{
			heartbeats:   cmp.Or(p.get("topic.heartbeat.name"), heartbeats),
			signals:      prefix + "-signal",
			transactions: prefix + delimiter + cmp.Or(p.get("topic.transaction"), "transaction"),
		}
	}
	if server := p.get("database.server.name", "mongodb.name"); server != "" {
		transactions := cmp.Or(p.get("transaction.topic"), server+".transaction")
		return debeziumNames{
			heartbeats:   cmp.Or(p.get("heartbeat.topics.prefix"), defaultHeartbeatPrefix) + "." + server,
			signals:      server + "-signal",
			transactions: strings.ReplaceAll(transactions, "${database.server.name}", server),
		}
	}
	return debeziumNames{}
}

// readsSignals reports whether the connector takes signals from Kafka. Older versions have no list of channels.
func readsSignals(p properties) bool {
	if channels := p.get("signal.enabled.channels"); channels != "" {
		return mayList(channels, "kafka")
	}
	return p.get("signal.kafka.topic", "signal.kafka.bootstrap.servers") != ""
}

// mayList reports whether a list has the item, or a placeholder that could stand for it.
func mayList(list, item string) bool {
	return slices.Contains(splitList(list), item) || isPlaceholder(list)
}
