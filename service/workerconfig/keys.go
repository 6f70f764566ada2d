package workerconfig

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	keyGroup      = "group.id"
	keyServers    = "bootstrap.servers"
	keyClusters   = "clusters"
	keyConnector  = "connector.class"
	keyProtocol   = "security.protocol"
	keyOffsetFile = "offset.storage.file.filename"
	keyAutoCreate = "internal.topics.automatic.creation.enable"
)

// store is one of the three things that a distributed worker keeps in a topic.
type store struct {
	kind          cluster.Kind
	prefix, field string
	partitions    int32
}

var stores = []store{
	{cluster.ConnectConfigs, "config.storage.", "config_topic", 1},
	{cluster.ConnectOffsets, "offset.storage.", "offset_topic", 25},
	{cluster.ConnectStatus, "status.storage.", "status_topic", 5},
}

func storeOf(key string) (store, string, bool) {
	for _, st := range stores {
		if suffix, ok := strings.CutPrefix(key, st.prefix); ok {
			return st, suffix, true
		}
	}
	return store{}, "", false
}

func decidesTopics(key string) bool {
	_, _, ok := storeOf(key)
	return key == keyGroup || ok && wellFormedKey.MatchString(key)
}

var requiredKeys = strings.Fields(`group.id bootstrap.servers clusters key.converter value.converter
	config.storage.topic offset.storage.topic status.storage.topic offset.storage.file.filename`)

// namingKeys name a worker's group and its three topics.
var namingKeys = []string{keyGroup, "config.storage.topic", "offset.storage.topic", "status.storage.topic"}

// identifyingKeys say which Connect cluster a worker joins, and how it creates its topics.
var identifyingKeys = strings.Fields(`group.id bootstrap.servers offset.storage.file.filename
	config.storage.topic config.storage.replication.factor
	offset.storage.topic offset.storage.replication.factor offset.storage.partitions
	status.storage.topic status.storage.replication.factor status.storage.partitions`)

// startsKey reports whether a name is one of those keys, their first words, or a topic config.
func startsKey(name string) bool {
	_, _, stored := storeOf(name)
	return stored || slices.ContainsFunc(identifyingKeys, func(key string) bool { return key == name || strings.HasPrefix(key, name+".") })
}

var numberKeys = strings.Fields(`offset.flush.interval.ms offset.flush.timeout.ms task.shutdown.graceful.timeout.ms session.timeout.ms
	heartbeat.interval.ms rebalance.timeout.ms worker.sync.timeout.ms worker.unsync.backoff.ms scheduled.rebalance.max.delay.ms
	request.timeout.ms metadata.max.age.ms connections.max.idle.ms reconnect.backoff.ms reconnect.backoff.max.ms retry.backoff.ms
	retry.backoff.max.ms send.buffer.bytes receive.buffer.bytes rest.advertised.port`)

var booleans = []string{"true", "false"}

var choiceKeys = map[string][]string{
	keyExactlyOnce:          {"disabled", "preparing", "enabled"},
	"plugin.discovery":      {"only_scan", "hybrid_warn", "hybrid_fail", "service_load"},
	"topic.creation.enable": booleans, "topic.tracking.enable": booleans, "topic.tracking.allow.reset": booleans, keyAutoCreate: booleans,
}

// knownKeys are those against which a typo is looked for. Plugins and vendors add more, so being absent here is no fault.
var knownKeys = slices.Concat(requiredKeys, numberKeys, strings.Fields(`config.storage.replication.factor offset.storage.replication.factor
	status.storage.replication.factor offset.storage.partitions status.storage.partitions header.converter plugin.path plugin.discovery listeners
	admin.listeners rest.advertised.host.name rest.advertised.listener rest.extension.classes config.providers client.id client.dns.lookup
	connect.protocol connector.client.config.override.policy exactly.once.source.support topic.creation.enable topic.tracking.enable
	topic.tracking.allow.reset internal.topics.automatic.creation.enable security.protocol sasl.mechanism sasl.jaas.config metric.reporters
	ssl.truststore.location ssl.truststore.password ssl.keystore.location ssl.keystore.password ssl.key.password
	key.converter.schemas.enable value.converter.schemas.enable key.converter.schema.registry.url value.converter.schema.registry.url`))

const (
	// maxSettings bounds one worker's keys, and the keys of a file that are searched for typos.
	maxSettings  = 5000
	typoDistance = 2
)

func tooManySettings(line int) error {
	return unreadable(line, "a worker has more than %d settings; send only the worker's own", maxSettings)
}

var separators = strings.NewReplacer(".", "", "_", "", "-", "")

// meant returns the known key of which this one is a near miss.
func (r *reader) meant(key string) string {
	best, seen := r.typos[key]
	if seen || len(r.typos) >= maxSettings || slices.Contains(knownKeys, key) || !wellFormedKey.MatchString(key) {
		return best
	}
	typed, least := separators.Replace(strings.ToLower(key)), typoDistance+1
	for _, known := range knownKeys {
		if distance := levenshtein.ComputeDistance(typed, separators.Replace(known)); distance < least {
			best, least = known, distance
		}
	}
	r.typos[key] = best
	return best
}

// checkKey judges a key that has no bearing on the topics.
func (r *reader) checkKey(s *settings, key string, v value) {
	_, notNumber := strconv.ParseInt(v.text, 10, 64)
	choices := choiceKeys[key]
	invalid := r.note(change.Error, codeInvalid, v.line)
	switch {
	case key == "offset.storage" || key == "config.storage" || key == "status.storage":
		r.note(change.Warning, codeIgnored, v.line).
			says("%s is no setting, and Connect ignores it. The mode picks the store: topics in a distributed worker, a file and memory in a standalone one.", v.name).
			remedy("Remove it. Start connect-distributed with %s, or connect-standalone with %s.", s.spell("offset.storage.topic"), s.spell(keyOffsetFile))
	case key == "internal.key.converter" || key == "internal.value.converter":
		r.note(change.Warning, codeIgnored, v.line).says("Since Kafka 3.0 Connect ignores %s, and always stores its own state as JSON.", v.name).remedy("Remove it.")
	case r.meant(key) != "":
		r.note(change.Warning, codeTypo, v.line).says("Connect has no setting %s, and ignores it.", v.name).remedy("Did you mean %s?", s.spell(r.meant(key)))
	case v.doubt.exists():
	case notNumber != nil && slices.Contains(numberKeys, key):
		invalid.says("%s is not a whole number, so the worker does not start.%s", v.name, slip(v.text)).remedy("Write only digits, with no unit.")
	case choices != nil && !slices.Contains(choices, strings.ToLower(v.text)):
		invalid.says("%s has a value that the worker refuses, so it does not start.%s", v.name, slip(v.text)).remedy("Use one of: %s.", strings.Join(choices, ", "))
	case (key == keyServers || key == "key.converter" || key == "value.converter") && slip(v.text) != "":
		invalid.says("The worker cannot use the value of %s.%s", v.name, slip(v.text)).remedy("Write only the value.")
	}
}
