package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
)

const (
	codeOffline     = "partitions-offline"
	codeBelowMinISR = "below-min-isr"
)

// UnderReplicated is the code of the finding on replicas that are out of sync.
const UnderReplicated = "under-replicated"

var healthRules = []rule{
	{check: partitionsOffline, Rule: Rule{
		Code: codeOffline, Severity: change.Critical, Kinds: cluster.Kinds,
		Summary: "Partitions have no leader.",
		Why:     "They can be neither read nor written. That is an error on an application's topic, and critical on a special one, since its owner stops too.",
	}},
	{check: belowMinISR, Rule: Rule{
		Code: codeBelowMinISR, Severity: change.Error, Kinds: cluster.Kinds,
		Summary: "Partitions have fewer replicas in sync than min.insync.replicas.",
		Why:     "Writes with acks=all fail, and other writes stay invisible to readers.",
	}},
	{check: underReplicated, Rule: Rule{
		Code: UnderReplicated, Severity: change.Warning, Kinds: cluster.Kinds,
		Summary: "Partitions have replicas that are out of sync.",
		Why:     "The topic survives fewer failures than it was made for. This is normal for a while after a restart or during a move.",
	}},
}

// FromBrokers reports whether findings with this code come from brokers that are down or out of sync.
func FromBrokers(code string) bool {
	return code == codeOffline || code == codeBelowMinISR || code == UnderReplicated
}

// Culprits lists the brokers behind a topic's finding whose code is FromBrokers.
func Culprits(s Subject, code string) []int32 {
	matches := lags
	switch code {
	case codeOffline:
		matches = cluster.Partition.Offline
	case codeBelowMinISR:
		least, _ := number(s.Configs, keyMinISR)
		matches = func(p cluster.Partition) bool { return lags(p) && int64(len(p.ISR)) < least }
	}
	_, brokers := ailing(s, matches)
	return brokers
}

func partitionsOffline(s Subject, env Env) verdict {
	ids, brokers := ailing(s, cluster.Partition.Offline)
	if ids == nil {
		return verdict{}
	}
	v := verdict{
		severity: change.Error,
		message:  fmt.Sprintf("there is no leader for %s, so reads and writes there fail.%s", share(s, ids), affected(s, ids, env)),
		remedy:   "Bring back " + culprits(brokers) + ". An unclean election also gives the partitions a leader, but loses the records that it lacks.",
	}
	if s.Class.SurelySpecial() {
		v.severity = change.Critical
	}
	return v
}

func belowMinISR(s Subject, env Env) verdict {
	least, known := number(s.Configs, keyMinISR)
	// From 3.7 brokers ask for no more than the replica count.
	ids, brokers := ailing(s, func(p cluster.Partition) bool { return lags(p) && (!known || int64(len(p.ISR)) < least) })
	if ids == nil {
		return verdict{}
	}
	if !known {
		return unknown
	}
	return verdict{
		severity: change.Error, harm: [3]int64{int64(len(ids))},
		message: fmt.Sprintf("fewer replicas than min.insync.replicas=%d are in sync for %s. Writes with acks=all fail there, and others stay invisible.%s",
			least, share(s, ids), affected(s, ids, env)),
		remedy:  "Bring " + culprits(brokers) + " back in sync.",
		instead: "Bring " + culprits(brokers) + " back in sync first, then ask again.",
	}
}

func underReplicated(s Subject, env Env) verdict {
	ids, brokers := ailing(s, lags)
	if ids == nil {
		return verdict{}
	}
	return verdict{
		severity: change.Warning,
		message:  fmt.Sprintf("replicas are out of sync for %s, so it takes fewer failures to lose them.%s", share(s, ids), affected(s, ids, env)),
		remedy:   "Check that " + culprits(brokers) + " can keep up: running, with free disk and no forgotten replication throttle.",
	}
}

func lags(p cluster.Partition) bool { return p.UnderReplicated() && !p.Offline() }

// ailing returns the partitions that match, and the brokers that let them down.
func ailing(s Subject, matches func(cluster.Partition) bool) (ids, brokers []int32) {
	for _, p := range s.Partitions {
		if !matches(p) {
			continue
		}
		ids = append(ids, p.ID)
		for _, broker := range p.Replicas {
			if p.Offline() || !slices.Contains(p.ISR, broker) {
				brokers = append(brokers, broker)
			}
		}
	}
	slices.Sort(brokers)
	return ids, slices.Compact(brokers)
}

func share(s Subject, ids []int32) string {
	return fmt.Sprintf("%d of %s (%s)", len(ids), words.Count(len(s.Partitions), "partition"), numbered("partition", ids))
}

func culprits(brokers []int32) string {
	if len(brokers) == 0 {
		return "the topic's brokers"
	}
	return numbered("broker", brokers)
}

// affected says who depends on the partitions, as a sentence with a space before it.
func affected(s Subject, ids []int32, env Env) string {
	var groups []string
	for _, g := range env.Groups {
		if s.Class.Kind == cluster.ConsumerOffsets && slices.Contains(ids, OffsetsPartition(g.Name, len(s.Partitions))) || reads(g, s.Name) {
			groups = append(groups, strconv.Quote(g.Name))
		}
	}
	switch {
	case s.Class.Application != "":
		return fmt.Sprintf(" This affects %s (%q).", profiles[s.Class.Kind].dependants, s.Class.Application)
	case groups != nil && s.Class.Kind == cluster.ConsumerOffsets:
		return " This affects " + profiles[s.Class.Kind].dependants + ", including " + named("group", groups) + "."
	case groups != nil:
		return " This affects its producers and " + named("group", groups) + "."
	case s.Class.SurelySpecial():
		return " This affects " + profiles[s.Class.Kind].dependants + "."
	default:
		return " This affects its producers and consumers."
	}
}

func reads(g cluster.Group, topic string) bool {
	_, ok := slices.BinarySearch(g.Topics, topic)
	return ok
}
