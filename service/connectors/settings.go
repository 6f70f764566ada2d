package connectors

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

// settings is the part of a connector's config that names topics and groups. The rest is dropped unread.
type settings struct {
	kind       string // source or sink; empty if the config was not read
	topics     []string
	pattern    *regexp.Regexp
	unresolved bool // a placeholder or Java's own regex syntax hides some of a sink's topics

	group        string // a sink's override
	groupHidden  bool   // behind a config provider's placeholder
	groupServers string // a sink's own bootstrap servers

	offsets, history place
	offsetsHidden    bool
	deadLetters      string
	debezium         debeziumTopics
}

// place is a topic that a connector keeps its own state in.
type place struct {
	topic   string
	servers string // empty: those of its worker
}

// properties is a connector's whole config.
type properties map[string]connectrecord.Secret

// get returns the value of the first of the keys that has one.
func (p properties) get(keys ...string) string {
	for _, key := range keys {
		if value := strings.TrimSpace(string(p[key])); value != "" {
			return value
		}
	}
	return ""
}

// validTopic returns the name if a topic can have it, and otherwise nothing. That leaves out placeholders.
func validTopic(name string) string {
	if cluster.CheckName(name) != nil {
		return ""
	}
	return name
}

func isPlaceholder(value string) bool { return strings.Contains(value, "${") }

func splitList(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// readSettings takes the type that the workers report, if any. The config topic does not record it, but Connect
// demands topics or topics.regex of every sink, and of a sink only; a class's name settles the sources that have one too.
func readSettings(kind string, config map[string]connectrecord.Secret) settings {
	get := properties(config).get
	topic := func(keys ...string) string { return validTopic(get(keys...)) }
	if kind != cluster.SinkConnector && kind != cluster.SourceConnector {
		kind = cluster.SourceConnector
		if get("topics", "topics.regex") != "" && !sourceClass.MatchString(get("connector.class", "task.class")) {
			kind = cluster.SinkConnector
		}
	}
	s := settings{kind: kind}
	if kind == cluster.SourceConnector {
		s.offsets = place{topic("offsets.storage.topic"), get("producer.override.bootstrap.servers", "consumer.override.bootstrap.servers")}
		s.offsetsHidden = isPlaceholder(get("offsets.storage.topic"))
		s.history = place{
			topic("schema.history.internal.kafka.topic", "database.history.kafka.topic"),
			get("schema.history.internal.kafka.bootstrap.servers", "database.history.kafka.bootstrap.servers"),
		}
		s.debezium = readDebezium(config)
		if name := topic("topic", "kafka.topic"); name != "" {
			s.topics = []string{name}
		}
		return s
	}
	s.deadLetters, s.groupServers = topic("errors.deadletterqueue.topic.name"), get("consumer.override.bootstrap.servers")
	if s.group = get("consumer.override.group.id"); isPlaceholder(s.group) {
		s.group, s.groupHidden = "", true
	}
	s.topics = slices.DeleteFunc(splitList(get("topics")), func(name string) bool { return cluster.CheckName(name) != nil })
	s.unresolved = isPlaceholder(get("topics")) || isPlaceholder(get("topics.regex"))
	if pattern := get("topics.regex"); pattern != "" && !s.unresolved {
		var err error
		s.pattern, err = regexp.Compile("^(?:" + pattern + ")$")
		s.unresolved = err != nil
	}
	return s
}

var sourceClass = regexp.MustCompile(`(Source|MirrorCheckpoint|MirrorHeartbeat)(Connector|Task)?$`)

// groupOf is the consumer group of a sink, or empty if that cannot be told.
func (s settings) groupOf(connector string) string {
	if s.kind != cluster.SinkConnector || s.groupHidden {
		return ""
	}
	return cmp.Or(s.group, cluster.SinkGroupPrefix+connector)
}

// formerGroup is where to look for a deleted connector's group. Its type is left aside, since task records need not tell it.
func (s settings) formerGroup(connector string) string {
	return cmp.Or(s.group, cluster.SinkGroupPrefix+connector)
}

// subscribes applies topics.regex as a consumer does, which leaves the brokers' own topics out.
func (s settings) subscribes(topic string) bool {
	internal := topic == "__consumer_offsets" || topic == "__transaction_state" || topic == "__share_group_state"
	return s.pattern != nil && !internal && s.pattern.MatchString(topic)
}
