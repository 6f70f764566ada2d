package classify

import (
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

var brokerNames = map[string]cluster.Kind{
	"__consumer_offsets":    cluster.ConsumerOffsets,
	"__transaction_state":   cluster.TransactionState,
	"__share_group_state":   cluster.ShareGroupState,
	"__remote_log_metadata": cluster.RemoteLogMetadata,
	"__cluster_metadata":    cluster.Vendor, // the Raft log has no kind: it is never listed as a topic
}

// Reserved returns the kind of a name that the brokers keep for themselves, or that collides with one.
func Reserved(name string) (cluster.Kind, bool) {
	if !strings.HasPrefix(name, "_") && !strings.HasPrefix(name, ".") {
		return "", false
	}
	kind, ok := brokerNames[cluster.CollisionKey(name)]
	return kind, ok
}

// BrokersTopics lists the topics that the brokers create when they first need them.
func BrokersTopics() []string {
	names := slices.Sorted(maps.Keys(brokerNames))
	return slices.DeleteFunc(names, func(name string) bool { return brokerNames[name] == cluster.Vendor })
}

var exactNames = map[string]cluster.Kind{
	"connect-configs":       cluster.ConnectConfigs,
	"connect-offsets":       cluster.ConnectOffsets,
	"connect-status":        cluster.ConnectStatus,
	"_schemas":              cluster.Schemas,
	"__consumer_timestamps": cluster.ConsumerTimestamps,

	"__mm2-configs":      cluster.ConnectConfigs,
	"__mm2-offsets":      cluster.ConnectOffsets,
	"__mm2-status":       cluster.ConnectStatus,
	"__mm2-heartbeats":   cluster.MM2Heartbeats,
	"__mm2-checkpoints":  cluster.MM2Checkpoints,
	"__mm2-offset-syncs": cluster.MM2OffsetSyncs,

	"__eventstreams_georeplicator_configs": cluster.ConnectConfigs,
	"__eventstreams_georeplicator_offsets": cluster.ConnectOffsets,
	"__eventstreams_georeplicator_status":  cluster.ConnectStatus,

	"__CruiseControlMetrics":                       cluster.CruiseControl,
	"__KafkaCruiseControlPartitionMetricSamples":   cluster.CruiseControl,
	"__KafkaCruiseControlModelTrainingSamples":     cluster.CruiseControl,
	"strimzi.cruisecontrol.metrics":                cluster.CruiseControl,
	"strimzi.cruisecontrol.partitionmetricsamples": cluster.CruiseControl,
	"strimzi.cruisecontrol.modeltrainingsamples":   cluster.CruiseControl,

	"_schema_encoders":           cluster.Vendor,
	"_dek_registry_keys":         cluster.Vendor,
	"confluent-audit-log-events": cluster.Vendor,
}

// pattern matches the names that have something between a prefix and a suffix.
type pattern struct {
	prefix, suffix string
	kind           cluster.Kind
}

func (p pattern) middle(name string) (string, bool) {
	if len(name) <= len(p.prefix)+len(p.suffix) || !strings.HasPrefix(name, p.prefix) || !strings.HasSuffix(name, p.suffix) {
		return "", false
	}
	return name[len(p.prefix) : len(name)-len(p.suffix)], true
}

const checkpointsSuffix = ".checkpoints.internal"

// In mirrorPatterns the middle is a cluster's alias.
var mirrorPatterns = []pattern{
	{"mm2-configs.", ".internal", cluster.ConnectConfigs},
	{"mm2-offsets.", ".internal", cluster.ConnectOffsets},
	{"mm2-status.", ".internal", cluster.ConnectStatus},
	{"mm2-offset-syncs.", ".internal", cluster.MM2OffsetSyncs},
	{"", checkpointsSuffix, cluster.MM2Checkpoints},
}

const ksqlPrefix = "_confluent-ksql-"

var patterns = slices.Concat(mirrorPatterns, []pattern{
	{"mm2-offset-syncs", "internal", cluster.MM2OffsetSyncs}, // with another replication.policy.separator
	{"__amazon_msk_connect_configs_", "", cluster.ConnectConfigs},
	{"__amazon_msk_connect_offsets_", "", cluster.ConnectOffsets},
	{"__amazon_msk_connect_status_", "", cluster.ConnectStatus},
	{"__debezium-heartbeat", "", cluster.DebeziumHeartbeat},
	{ksqlPrefix, "_command_topic", cluster.KsqlCommand},
})

// distinctiveName returns the kind of a name that no application would choose, or "".
func distinctiveName(name string) cluster.Kind {
	if kind, ok := exactNames[name]; ok {
		return kind
	}
	for _, p := range patterns {
		if _, ok := p.middle(name); ok {
			return p.kind
		}
	}
	return ""
}

var vendorPrefixes = []string{
	"_confluent", "__confluent", "__amazon_msk_", "__strimzi", "_redpanda.", "__redpanda.", "__eventstreams_",
}

func isVendorName(name string) bool {
	return slices.ContainsFunc(vendorPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

var connectRoles = map[string]cluster.Kind{
	"config": cluster.ConnectConfigs, "configs": cluster.ConnectConfigs,
	"offset": cluster.ConnectOffsets, "offsets": cluster.ConnectOffsets,
	"status": cluster.ConnectStatus, "statuses": cluster.ConnectStatus,
}

// connectWords mark a Connect cluster's topics when they stand as whole words: disconnect-status has none.
var connectWords = []string{"-connect-", "-kafkaconnect-", "-mirrormaker2-", "-mirror-maker-2-", "-mm2-"}

var toHyphens = strings.NewReplacer(".", "-", "_", "-")

// looseName classifies by the conventions that an application might also hit upon.
func looseName(name string) cluster.Class {
	if name == heartbeats {
		return byName(cluster.MM2Heartbeats)
	}
	lastWord := strings.LastIndexAny(name, "-._") + 1
	role := name[lastWord:]
	kind, ok := connectRoles[role]
	if !ok {
		return application
	}
	stem := "-" + toHyphens.Replace(name[:lastWord])
	class := application
	for _, word := range connectWords {
		if strings.HasSuffix(stem, word) || strings.HasSuffix(stem, word+"cluster-") {
			return byName(kind)
		}
		if strings.Contains(stem, word) {
			// Across other words only a plural is telling: compare connect-prod-offsets with connect-account-status.
			class = byName(kind)
			class.Tentative = role != "offsets" && role != "configs"
		}
	}
	return class
}
