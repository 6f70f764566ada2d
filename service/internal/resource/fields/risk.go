package fields

import (
	"math"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

// harmless holds the configs that cannot lose or replay data, whatever their value.
var harmless = []string{
	"compression.type", "compression.gzip.level", "compression.lz4.level", "compression.zstd.level",
	"file.delete.delay.ms", "flush.messages", "flush.ms", "index.interval.bytes", "max.message.bytes",
	"follower.replication.throttled.replicas", "leader.replication.throttled.replicas",
	"message.timestamp.after.max.ms", "message.timestamp.before.max.ms", "min.cleanable.dirty.ratio", "preallocate",
	"segment.bytes", "segment.index.bytes", "segment.jitter.ms", "segment.ms",
}

// whenRaised holds the configs that lose data when lowered, with the risk of raising them.
var whenRaised = map[string]change.Risk{
	"retention.ms": change.Low, "retention.bytes": change.Low, "delete.retention.ms": change.Low,
	"local.retention.ms": change.Low, "local.retention.bytes": change.Low,
	"min.compaction.lag.ms": change.Medium, "max.compaction.lag.ms": change.Medium, "min.insync.replicas": change.Medium,
}

// ConfigRisk judges values in force. What is unknown, or not known to be safe, is high.
func ConfigRisk(key string, before, after cluster.Configs) change.Risk {
	from, knownBefore := before.Value(key)
	to, knownAfter := after.Value(key)
	known := knownBefore && knownAfter
	switch raised, ordered := whenRaised[key]; {
	case known && topicconfig.Equal(key, from, to):
		return change.Low
	case slices.Contains(harmless, key):
		return change.Medium
	case !known:
		return change.High
	case ordered && Limit(key, after) >= Limit(key, before):
		return raised
	case key == "cleanup.policy":
		return policyRisk(topicconfig.List(from), topicconfig.List(to))
	case key == "unclean.leader.election.enable" && topicconfig.Equal(key, to, "false"):
		return change.Medium
	}
	return change.High
}

// Limit reads a retention-like value: -2 on a local key follows the total, and any other negative is infinite.
func Limit(key string, configs cluster.Configs) int64 {
	value, _ := configs.Value(key)
	n, _ := topicconfig.Int(value)
	switch {
	case n == -2 && key == "local.retention.ms":
		return Limit("retention.ms", configs)
	case n == -2 && key == "local.retention.bytes":
		return Limit("retention.bytes", configs)
	case n < 0:
		return math.MaxInt64
	}
	return n
}

func policyRisk(before, after []string) change.Risk {
	switch {
	case slices.ContainsFunc(after, func(policy string) bool { return !slices.Contains(before, policy) }):
		return change.High
	case slices.Equal(after, []string{"compact"}):
		return change.Low
	}
	return change.Medium
}
