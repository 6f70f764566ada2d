package rules

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf16"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

var partitionRules = []rule{
	{check: partitionCountRefused, Rule: Rule{
		Code: "partition-count-refused", Severity: change.Critical, Kinds: kinds{cluster.ConnectConfigs, cluster.Schemas, cluster.KsqlCommand},
		Summary: "A topic that must have one partition has more.",
		Why:     "Its owner needs one order for all records, and refuses to start otherwise. Kafka cannot remove partitions, so the records must move to a new topic.",
	}},
	{check: partitionsUnused, Rule: Rule{
		Code: "partitions-unused", Severity: change.Warning, Kinds: slices.Concat(mirrorKinds, kinds{cluster.DebeziumHistory}),
		Summary: "A topic has partitions that its owner never writes to.",
		Why:     "MirrorMaker and Debezium use partition 0 only. Debezium warns about the rest; for MirrorMaker this is info.",
	}},
}

func partitionCountRefused(s Subject, _ Env) verdict {
	n := len(s.Partitions)
	if n <= 1 || s.storage().ReplacedBy != "" {
		return verdict{}
	}
	about := profiles[s.Class.Kind]
	v := verdict{
		severity: change.Critical, harm: [3]int64{int64(n)},
		message: fmt.Sprintf("the topic has %d partitions and must have exactly 1. %s", n, about.refusal),
		remedy:  restoreFirst(s) + "Kafka cannot remove partitions. " + about.rebuild,
		instead: "Ask for exactly 1 partition.",
	}
	if s.Class.Kind == cluster.ConnectConfigs {
		v.fix = rebuildFix(s)
	}
	return v
}

func partitionsUnused(s Subject, _ Env) verdict {
	n := len(s.Partitions)
	if n <= 1 || isHeartbeatCopy(s) {
		return verdict{}
	}
	v := verdict{
		severity: change.Info, harm: [3]int64{int64(n)},
		message: fmt.Sprintf("the topic has %d partitions, but %s writes only to partition 0.", n, profiles[s.Class.Kind].Owner),
		remedy:  "Leave it as it is: Kafka cannot remove partitions, and the empty ones do no harm.",
		instead: "Ask for 1 partition.",
	}
	if s.Class.Kind == cluster.DebeziumHistory {
		v.severity = change.Warning
		v.message += " The connector warns about it at every start."
	}
	return v
}

// OffsetsPartition returns the partition of __consumer_offsets that holds a group, or -1 if there are none.
func OffsetsPartition(group string, partitions int) int32 {
	if partitions <= 0 {
		return -1
	}
	var hash int32 // Java's String.hashCode
	for _, unit := range utf16.Encode([]rune(group)) {
		hash = 31*hash + int32(unit)
	}
	if hash == math.MinInt32 {
		return 0
	}
	return int32(int(max(hash, -hash)) % partitions)
}
