package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
)

var replicationRules = []rule{
	{check: replicationLow, Rule: Rule{
		Code: "replication-low", Severity: change.Error, Kinds: lintedKinds,
		Summary: "A special topic has fewer than 3 replicas.",
		Why:     "With one replica a restart stops the owner and a lost disk loses its state. That is an error for the brokers', Connect's and the schema registry's topics, and otherwise a warning. It is info where the cluster has no broker to spare.",
	}},
	{check: minISRTooHigh, Rule: Rule{
		Code: "min-isr-too-high", Severity: change.Warning, Kinds: without(cluster.Kinds, closedKinds...),
		Summary: "min.insync.replicas leaves no replica to spare.",
		Why:     "Equal to the replica count, it stops acks=all writes whenever a broker restarts. Above it, brokers up to 3.6 refuse all such writes, and later ones quietly use the replica count.",
	}},
	{check: minISRLow, Rule: Rule{
		Code: "min-isr-low", Severity: change.Warning, Kinds: vitalKinds,
		Summary: "A vital topic with 3 or more replicas accepts a write that only one of them has.",
		Why:     "While the followers lag, an acknowledged write is lost if the leader's disk fails.",
	}},
	{guard: moveStopsWrites, Rule: Rule{
		Code: "move-stops-writes", Severity: change.Warning, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan adds replicas to a topic that has fewer than its min.insync.replicas.",
		Why:     "Brokers from 3.7 require no more replicas than a partition has, but count the new ones as soon as the move starts. Writes with acks=all then fail until enough of them have caught up.",
	}},
	{check: uncleanElection, Rule: Rule{
		Code: "unclean-election", Severity: change.Error, Kinds: without(lintedKinds, cluster.CruiseControl, cluster.MM2Heartbeats),
		Summary: "A replica that is out of sync may become the leader of a special topic.",
		Why:     "Acknowledged records vanish, and the owner's state silently goes back in time.",
	}},
}

const wantedReplicas = 3

// isHeartbeatCopy reports whether the topic mirrors another cluster's heartbeats.
// MirrorMaker gives it the settings of any remote copy, and resets them if they are changed.
func isHeartbeatCopy(s Subject) bool {
	return s.Class.Kind == cluster.MM2Heartbeats && strings.HasSuffix(s.Name, ".heartbeats")
}

func replicationLow(s Subject, env Env) verdict {
	replicas := s.ReplicationFactor()
	if replicas >= wantedReplicas || isHeartbeatCopy(s) {
		return verdict{}
	}
	if replicas == 0 || env.Brokers == 0 {
		return unknown
	}
	risk := "While one broker is down, a single disk holds"
	if replicas == 1 {
		risk = "It is unavailable whenever its broker restarts, and one failed disk loses"
	}
	v := verdict{
		severity: change.Warning, harm: [3]int64{-int64(replicas)},
		message: fmt.Sprintf("the topic has %s on a cluster of %s. %s %s.",
			words.Count(replicas, "replica"), words.Count(env.Brokers, "broker"), risk, profiles[s.Class.Kind].holds),
	}
	target := int32(min(wantedReplicas, env.Brokers))
	if target <= replicas {
		v.severity, v.remedy = change.Info, "That is all that this cluster allows. For production, add brokers and raise the replication factor to 3."
		return v
	}
	if replicas == 1 && slices.Contains(vitalKinds, s.Class.Kind) {
		v.severity = change.Error
	}
	v.instead = fmt.Sprintf("Ask for replication_factor %d.", target)
	v.remedy = fmt.Sprintf("Raise replication_factor to %d.", target)
	v.fix = setReplicas(s.Name, target)
	return v
}

func setReplicas(topic string, replicas int32) *change.Operation {
	return &change.Operation{Op: change.OpUpdate, Topic: topic, ReplicationFactor: &replicas}
}

func minISRTooHigh(s Subject, env Env) verdict {
	least, known := number(s.Configs, keyMinISR)
	replicas := int64(s.ReplicationFactor())
	if !known || replicas == 0 {
		return unknown
	}
	if least == 1 || least < replicas {
		return verdict{}
	}
	effect := "Writes with acks=all fail whenever one of its brokers restarts."
	if least > replicas {
		effect = fmt.Sprintf("Brokers up to 3.6 refuse every write with acks=all; later ones require only %d, which is less protection than the setting promises.", replicas)
	}
	v := verdict{
		severity: change.Warning, harm: [3]int64{least - replicas},
		message: fmt.Sprintf("the topic has %s and min.insync.replicas=%d. %s", words.Count(replicas, "replica"), least, effect),
		remedy:  "Give the topic 3 replicas with min.insync.replicas=2, or set min.insync.replicas=1 and accept that an acknowledged write can be lost.",
	}
	// With fewer replicas, lowering it only trades one risk for another.
	if replicas >= wantedReplicas {
		spare := strconv.FormatInt(replicas-1, 10)
		v.remedy, v.instead = "Set min.insync.replicas="+spare+".", "Ask for min.insync.replicas="+spare+"."
		v.fix = setConfigs(s.Name, map[string]string{keyMinISR: spare})
	} else if least < wantedReplicas && env.Brokers >= wantedReplicas {
		v.fix = setReplicas(s.Name, wantedReplicas)
	}
	return v
}

func minISRLow(s Subject, _ Env) verdict {
	replicas := s.ReplicationFactor()
	if replicas < wantedReplicas {
		return verdict{}
	}
	if least, known := number(s.Configs, keyMinISR); !known || least > 1 {
		return verdict{unknown: !known}
	}
	v := verdict{
		severity: change.Warning,
		message: fmt.Sprintf("the topic has %d replicas but min.insync.replicas=1. While the followers lag, "+
			"a write is acknowledged by the leader alone, and is lost if that broker fails.", replicas),
		remedy: "Set min.insync.replicas=2, once every partition has two replicas in sync.", instead: "Ask for min.insync.replicas=2.",
	}
	if !slices.ContainsFunc(s.Partitions, func(p cluster.Partition) bool { return len(p.ISR) < 2 }) {
		v.fix = setConfigs(s.Name, map[string]string{keyMinISR: "2"})
	}
	return v
}

func moveStopsWrites(t Transition, _ Env) verdict {
	if !t.updates() {
		return verdict{}
	}
	// A plan lowers min ISR before its move, and raises it afterwards.
	before, _ := number(t.Before.Configs, keyMinISR)
	after, _ := number(t.After.Configs, keyMinISR)
	least, replicas := min(before, after), t.Before.ReplicationFactor()
	if t.After.ReplicationFactor() <= replicas || least <= int64(replicas) {
		return verdict{}
	}
	return verdict{
		severity: change.Warning,
		message: fmt.Sprintf("the topic has %s and min.insync.replicas=%d, so writes with acks=all fail from the start of the move until %d replicas are in sync.",
			words.Count(replicas, "replica"), least, least),
		remedy: fmt.Sprintf("Unless its producers can wait that long, set min.insync.replicas=%d in the same request, and raise it again afterwards.", replicas),
	}
}

func uncleanElection(s Subject, _ Env) verdict {
	if on, known := enabled(s.Configs, keyUnclean); !on {
		return verdict{unknown: !known}
	}
	v := verdict{
		severity: change.Warning,
		message: "unclean leader election is on. When the replicas in sync are down, one that lags takes over, and " +
			profiles[s.Class.Kind].holds + " silently go back to an earlier state.",
		remedy: "Set " + keyUnclean + "=false on the topic.", instead: "Ask for " + keyUnclean + "=false.",
		fix: setConfigs(s.Name, map[string]string{keyUnclean: "false"}),
	}
	if slices.Contains(vitalKinds, s.Class.Kind) {
		v.severity = change.Error
	}
	return v
}
