package rules

import (
	"math"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/text/words"
)

const (
	keyPolicy         = "cleanup.policy"
	keyRetentionMs    = "retention.ms"
	keyRetentionBytes = "retention.bytes"
	keyCompactionLag  = "min.compaction.lag.ms"
	keyMinISR         = "min.insync.replicas"
	keyUnclean        = "unclean.leader.election.enable"
	keyMessageBytes   = "max.message.bytes"
	keySegmentBytes   = "segment.bytes"
)

const (
	unlimited = math.MaxInt64
	dayMillis = 24 * 60 * 60 * 1000
)

// policy is how a topic discards records.
type policy struct {
	known            bool
	compact, deletes bool
	// millis and bytes are the limits that take effect: unlimited unless the policy deletes, and where unknown.
	millis, bytes int64
	limitsKnown   bool
}

func policyOf(c cluster.Configs) policy {
	value, known := c.Value(keyPolicy)
	members := topicconfig.List(value)
	p := policy{
		known: known, compact: slices.Contains(members, "compact"), deletes: slices.Contains(members, "delete"),
		millis: unlimited, bytes: unlimited, limitsKnown: known,
	}
	if p.deletes {
		var millisKnown, bytesKnown bool
		p.millis, millisKnown = limit(c, keyRetentionMs)
		p.bytes, bytesKnown = limit(c, keyRetentionBytes)
		p.limitsKnown = millisKnown && bytesKnown
	}
	return p
}

func (p policy) expires() bool { return p.millis != unlimited || p.bytes != unlimited }

// harm grows as the policy keeps less.
func (p policy) harm() [3]int64 {
	harm := [3]int64{0, -p.millis, -p.bytes}
	if p.deletes && !p.compact {
		harm[0] = 1
	}
	return harm
}

func (p policy) String() string {
	switch {
	case p.compact && p.deletes:
		return "compact,delete"
	case p.compact:
		return "compact"
	case p.deletes:
		return "delete"
	default:
		return "empty"
	}
}

// when says at which point an expiring policy deletes a record.
func (p policy) when() string {
	var limits []string
	if p.millis != unlimited {
		limits = append(limits, "after "+span(p.millis))
	}
	if p.bytes != unlimited {
		limits = append(limits, "once a partition exceeds "+units.FormatBytes(p.bytes))
	}
	return strings.Join(limits, " or ")
}

func span(millis int64) string {
	if millis > 0 && millis%dayMillis == 0 {
		return words.Count(millis/dayMillis, "day")
	}
	return units.FormatMillis(millis)
}

func limit(c cluster.Configs, key string) (int64, bool) {
	n, ok := number(c, key)
	if !ok || n < 0 {
		return unlimited, ok
	}
	return n, true
}

func number(c cluster.Configs, key string) (int64, bool) {
	value, known := c.Value(key)
	if !known {
		return 0, false
	}
	return topicconfig.Int(value)
}

func enabled(c cluster.Configs, key string) (on, known bool) {
	value, known := c.Value(key)
	return known && strings.EqualFold(strings.TrimSpace(value), "true"), known
}

func overridden(c cluster.Configs, key string) bool {
	_, ok := c.Overrides[key]
	return ok
}

// stated names the policy in force, and where it comes from if the topic does not set it.
func stated(s Subject, p policy) string {
	if overridden(s.Configs, keyPolicy) {
		return "the cleanup policy is " + p.String()
	}
	return "the cleanup policy is " + p.String() + ", inherited from the brokers"
}
