package kafka

import (
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// synonyms maps a topic key to the broker keys that supply its default. The first that has a value counts.
var synonyms = map[string][]string{
	"cleanup.policy":                      {"log.cleanup.policy"},
	"compression.gzip.level":              {"compression.gzip.level"},
	"compression.lz4.level":               {"compression.lz4.level"},
	"compression.type":                    {"compression.type"},
	"compression.zstd.level":              {"compression.zstd.level"},
	"delete.retention.ms":                 {"log.cleaner.delete.retention.ms"},
	"file.delete.delay.ms":                {"log.segment.delete.delay.ms"},
	"flush.messages":                      {"log.flush.interval.messages"},
	"flush.ms":                            {"log.flush.interval.ms", "log.flush.scheduler.interval.ms"},
	"index.interval.bytes":                {"log.index.interval.bytes"},
	"local.retention.bytes":               {"log.local.retention.bytes"},
	"local.retention.ms":                  {"log.local.retention.ms"},
	"max.compaction.lag.ms":               {"log.cleaner.max.compaction.lag.ms"},
	"max.message.bytes":                   {"message.max.bytes"},
	"message.downconversion.enable":       {"log.message.downconversion.enable"},
	"message.format.version":              {"log.message.format.version"},
	"message.timestamp.after.max.ms":      {"log.message.timestamp.after.max.ms"},
	"message.timestamp.before.max.ms":     {"log.message.timestamp.before.max.ms"},
	"message.timestamp.difference.max.ms": {"log.message.timestamp.difference.max.ms"},
	"message.timestamp.type":              {"log.message.timestamp.type"},
	"min.cleanable.dirty.ratio":           {"log.cleaner.min.cleanable.ratio"},
	"min.compaction.lag.ms":               {"log.cleaner.min.compaction.lag.ms"},
	"min.insync.replicas":                 {"min.insync.replicas"},
	"preallocate":                         {"log.preallocate"},
	"retention.bytes":                     {"log.retention.bytes"},
	"retention.ms":                        {"log.retention.ms", "log.retention.minutes", "log.retention.hours"},
	"segment.bytes":                       {"log.segment.bytes"},
	"segment.index.bytes":                 {"log.index.size.max.bytes"},
	"segment.jitter.ms":                   {"log.roll.jitter.ms", "log.roll.jitter.hours"},
	"segment.ms":                          {"log.roll.ms", "log.roll.hours"},
	"unclean.leader.election.enable":      {"unclean.leader.election.enable"},
}

// topicDefaults puts a broker's settings under the names and in the units of topic keys.
func topicDefaults(broker map[string]cluster.Setting) map[string]cluster.Setting {
	defaults := map[string]cluster.Setting{}
	for topicKey, brokerKeys := range synonyms {
		for i, key := range brokerKeys {
			setting, ok := broker[key]
			if !ok || setting.Hidden {
				continue
			}
			setting.Value = inMilliseconds(key, setting.Value)
			if i > 0 {
				setting.Source = cluster.SourceDefault // as Kafka reports it for a topic, even if the broker's file sets it
			}
			if topicKey == "retention.ms" && strings.HasPrefix(setting.Value, "-") {
				setting.Value = "-1" // a broker reads any negative retention as unlimited
			}
			defaults[topicKey] = setting
			break
		}
	}
	return defaults
}

// inMilliseconds converts the value of a key in hours or minutes, and leaves any other alone.
func inMilliseconds(key, value string) string {
	count, err := strconv.ParseInt(value, 10, 32)
	switch {
	case err != nil:
		return value
	case strings.HasSuffix(key, ".hours"):
		return strconv.FormatInt(count*time.Hour.Milliseconds(), 10)
	case strings.HasSuffix(key, ".minutes"):
		return strconv.FormatInt(count*time.Minute.Milliseconds(), 10)
	default:
		return value
	}
}
