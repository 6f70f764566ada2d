package demo

import (
	"maps"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const unlimited = "9223372036854775807"

// defaults holds Kafka 4's built-in topic defaults, with the broker key behind each.
var defaults = []struct{ topicKey, brokerKey, value string }{
	{"cleanup.policy", "log.cleanup.policy", "delete"},
	{"compression.gzip.level", "compression.gzip.level", "-1"},
	{"compression.lz4.level", "compression.lz4.level", "9"},
	{"compression.type", "compression.type", "producer"},
	{"compression.zstd.level", "compression.zstd.level", "3"},
	{"delete.retention.ms", "log.cleaner.delete.retention.ms", "86400000"},
	{"file.delete.delay.ms", "log.segment.delete.delay.ms", "60000"},
	{"flush.messages", "log.flush.interval.messages", unlimited},
	{"flush.ms", "log.flush.interval.ms", unlimited},
	{"index.interval.bytes", "log.index.interval.bytes", "4096"},
	{"local.retention.bytes", "log.local.retention.bytes", "-2"},
	{"local.retention.ms", "log.local.retention.ms", "-2"},
	{"max.compaction.lag.ms", "log.cleaner.max.compaction.lag.ms", unlimited},
	{"max.message.bytes", "message.max.bytes", "1048588"},
	{"message.timestamp.after.max.ms", "log.message.timestamp.after.max.ms", "3600000"},
	{"message.timestamp.before.max.ms", "log.message.timestamp.before.max.ms", unlimited},
	{"message.timestamp.type", "log.message.timestamp.type", "CreateTime"},
	{"min.cleanable.dirty.ratio", "log.cleaner.min.cleanable.ratio", "0.5"},
	{"min.compaction.lag.ms", "log.cleaner.min.compaction.lag.ms", "0"},
	{"min.insync.replicas", "min.insync.replicas", "1"},
	{"preallocate", "log.preallocate", "false"},
	{"retention.bytes", "log.retention.bytes", "-1"},
	{"retention.ms", "log.retention.ms", "604800000"},
	{"segment.bytes", "log.segment.bytes", "1073741824"},
	{"segment.index.bytes", "log.index.size.max.bytes", "10485760"},
	{"segment.jitter.ms", "log.roll.jitter.ms", "0"},
	{"segment.ms", "log.roll.ms", "604800000"},
	{"unclean.leader.election.enable", "unclean.leader.election.enable", "false"},
}

type entry = kmsg.DescribeConfigsResponseResourceConfig

// serveConfigs answers DescribeConfigs in place of kfake, which knows only ten topic keys.
func serveConfigs(fake *kfake.Cluster) {
	fake.ControlKey(kmsg.DescribeConfigs.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		request, ok := r.(*kmsg.DescribeConfigsRequest)
		if !ok {
			return nil, nil, false
		}
		response := kmsg.NewPtrDescribeConfigsResponse()
		response.Version = request.Version
		for _, resource := range request.Resources {
			response.Resources = append(response.Resources, describe(fake, resource))
		}
		return response, nil, true
	})
}

func describe(fake *kfake.Cluster, asked kmsg.DescribeConfigsRequestResource) kmsg.DescribeConfigsResponseResource {
	answer := kmsg.DescribeConfigsResponseResource{ResourceType: asked.ResourceType, ResourceName: asked.ResourceName}
	entries := map[string]entry{}
	set := func(key string, value *string, source kmsg.ConfigSource) {
		if asked.ConfigNames == nil || slices.Contains(asked.ConfigNames, key) {
			entries[key] = entry{Name: key, Value: value, Source: source}
		}
	}
	switch asked.ResourceType {
	case kmsg.ConfigResourceTypeBroker:
		for _, d := range defaults {
			set(d.brokerKey, &d.value, kmsg.ConfigSourceDefaultConfig)
		}
		set("log.cleaner.enable", new("true"), kmsg.ConfigSourceDefaultConfig)
		set("log.cleaner.threads", new("1"), kmsg.ConfigSourceDefaultConfig)
		set("num.partitions", new(strconv.Itoa(defaultPartitions)), kmsg.ConfigSourceStaticBrokerConfig)
		set("default.replication.factor", new(strconv.Itoa(brokerCount)), kmsg.ConfigSourceStaticBrokerConfig)
	case kmsg.ConfigResourceTypeTopic:
		topic := fake.TopicInfo(asked.ResourceName)
		if topic == nil {
			answer.ErrorCode = kerr.UnknownTopicOrPartition.Code
			break
		}
		for _, d := range defaults {
			set(d.topicKey, &d.value, kmsg.ConfigSourceDefaultConfig)
		}
		for key, value := range topic.Configs {
			set(key, value, kmsg.ConfigSourceDynamicTopicConfig)
		}
	default:
		answer.ErrorCode = kerr.InvalidRequest.Code
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		answer.Configs = append(answer.Configs, entries[key])
	}
	return answer
}
