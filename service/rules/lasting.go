package rules

import "slices"

// lasting holds the rules whose blocks rest only on a topic's kind, configs and counts. A rule that reads
// who uses a topic, its records, its health or the number of brokers is not here, and neither is a new one.
var lasting = []string{
	"compaction-forbidden", "policy-loses-data", "retention-loses-data", "partition-count-refused", "unclean-election", "record-limit-low",
	"special-topic-deleted", "special-topic-purged", "special-topic-grown", "discards-more",
}

// Lasts reports whether a block with this code stands until somebody edits the topic. A policy's does, since it sees nothing else.
func Lasts(code string) bool { return slices.Contains(lasting, code) || !BuiltIn(code) }
