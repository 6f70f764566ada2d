package rules

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/units"
)

var compactionRules = []rule{
	{check: compactionLagging, measured: true, Rule: Rule{
		Code: "compaction-lagging", Severity: change.Warning,
		Kinds:   slices.Concat(kinds{cluster.ConsumerOffsets, cluster.TransactionState}, connectKinds),
		Summary: "A compacted partition is far larger than it should be.",
		Why:     "It is above 1 GiB and ten times the median of its siblings, or above ten segments. Its owner reads all of it at every start or failover. Changelogs are left alone, since they may rightly be large.",
	}},
	{checkCluster: logCleanerOff, Rule: Rule{
		Code: "log-cleaner-off", Severity: change.Error,
		Summary: "A broker runs without its log cleaner.",
		Why:     "Nothing on that broker is compacted, so the brokers' own topics grow until the disk is full.",
	}},
}

const (
	largePartition = 1 << 30
	lagFactor      = 10
)

func compactionLagging(s Subject, _ Env) verdict {
	if p := policyOf(s.Configs); !p.compact {
		return verdict{unknown: !p.known}
	}
	var (
		sizes   []int64
		largest int64
		id      int32
	)
	for i, size := range s.Sizes[:min(len(s.Sizes), len(s.Partitions))] {
		if !size.Known {
			continue
		}
		if sizes = append(sizes, size.Value); size.Value > largest {
			largest, id = size.Value, s.Partitions[i].ID
		}
	}
	slices.Sort(sizes)
	segment, segmentKnown := number(s.Configs, keySegmentBytes)
	var measure string
	switch {
	case len(sizes) > 1 && largest > largePartition && largest > lagFactor*median(sizes[:len(sizes)-1]):
		measure = "against a median of " + units.FormatBytes(median(sizes[:len(sizes)-1])) + " for the others"
	case segmentKnown && largest > lagFactor*segment:
		measure = "more than ten segments of " + units.FormatBytes(segment)
	default:
		return verdict{unknown: !segmentKnown || len(sizes) < len(s.Partitions)}
	}
	return verdict{
		severity: change.Warning,
		message: fmt.Sprintf("partition %d holds %s, %s: compaction is not keeping up. At the next start or failover, %s must wait until all of it is read.",
			id, units.FormatBytes(largest), measure, profiles[s.Class.Kind].dependants),
		remedy: "Look in the leader's log-cleaner.log for a dead cleaner thread or an uncleanable partition, and for a transaction left open. " +
			"If the cleaner runs, lower segment.bytes, since the active segment is never compacted, and min.cleanable.dirty.ratio (to 0.1, say).",
	}
}

func median(sorted []int64) int64 {
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func logCleanerOff(env Env) verdict {
	if len(env.CleanersOff) == 0 {
		return verdict{unknown: !env.CleanersKnown}
	}
	return verdict{
		severity: change.Error,
		message: "the log cleaner is off on " + numbered("broker", env.CleanersOff) +
			". Compacted topics there grow until the disk is full, and groups wait ever longer for their coordinator to load.",
		remedy: "Set log.cleaner.enable=true and log.cleaner.threads to 1 or more in the broker's properties, and restart it.",
	}
}
