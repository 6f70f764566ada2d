package rules

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/classify"
)

// PolicyLosesData is the code for a topic that must be compacted, and deletes.
const PolicyLosesData = "policy-loses-data"

var lossRules = []rule{
	{check: policyLosesData, Rule: Rule{
		Code: PolicyLosesData, Severity: change.Critical, Kinds: tableKinds,
		Summary: "A topic that must be compacted deletes records by age or size.",
		Why:     "Its owner rebuilds its state from the last record of every key, however old. Connect and Schema Registry also refuse the policy, but only when they next start. A changelog may be compact,delete, that of a store that keeps duplicates delete, and heartbeats only warn.",
	}},
	{check: retentionLosesData, Rule: Rule{
		Code: "retention-loses-data", Severity: change.Critical, Kinds: logKinds,
		Summary: "A topic that must keep every record has a limited retention.",
		Why:     "Its owner replays the whole log, or trims it itself when it is done with a record. Debezium accepts five years or more.",
	}},
	{check: recordsGone, measured: true, Rule: Rule{
		Code: "records-gone", Severity: change.Error,
		Kinds:   without(slices.Concat(tableKinds, logKinds), cluster.ShareGroupState, cluster.StreamsRepartition, cluster.MM2Heartbeats),
		Summary: "Records that the owner needs have already been deleted.",
		Why:     "The log no longer starts at offset 0 while a policy that loses data is in force. Once that is repaired the finding ends for a compacted topic, whose start may move anyway, and becomes info for the others. For Connect's topics it stays while running workers hold a config, state or offset that the topic lacks.",
	}},
}

// debeziumEnough is the retention from which Debezium stops warning: five years.
const debeziumEnough = 5 * 365 * dayMillis

func policyLosesData(s Subject, _ Env) verdict {
	p, kind := policyOf(s.Configs), s.Class.Kind
	// Vital kinds may not have delete at all; for the others it matters only with a limit.
	strict := slices.Contains(vitalKinds, kind)
	switch {
	case !p.known:
		return unknown
	case kind == cluster.StreamsChangelog && p.compact, classify.KeepsDuplicates(s.Name, s.Class), isHeartbeatCopy(s):
		return verdict{}
	case p.expires(), strict && p.deletes, kind == cluster.Schemas && !p.compact:
	case !p.limitsKnown:
		return unknown
	default:
		return verdict{}
	}
	about := profiles[kind]
	message := stated(s, p) + "."
	if about.refusal != "" {
		message += " " + about.refusal
	}
	if p.expires() {
		message += " " + fmt.Sprintf(about.expiry, p.when())
	} else if p.deletes {
		message += " Any limit on retention will delete " + about.holds + "."
	}
	v := compactVerdict(s, change.Critical, message)
	v.harm, v.final = p.harm(), brokerOwned(s)
	if kind == cluster.MM2Heartbeats {
		v.severity = change.Warning // the next heartbeat replaces what is lost
	}
	return v
}

func retentionLosesData(s Subject, _ Env) verdict {
	p, kind := policyOf(s.Configs), s.Class.Kind
	if kind == cluster.DebeziumHistory && p.millis >= debeziumEnough {
		p.millis = unlimited
	}
	if !p.expires() {
		return verdict{unknown: !p.limitsKnown}
	}
	v := verdict{
		severity: change.Critical, harm: [3]int64{-p.millis, -p.bytes}, final: brokerOwned(s),
		message: "retention is limited. " + fmt.Sprintf(profiles[kind].expiry, p.when()),
		remedy:  keepAllRemedy, instead: keepAllInstead, fix: keepAllFix(s),
	}
	// These owners leave retention.bytes to the brokers, and normally trim the log long before it applies.
	if (kind == cluster.StreamsRepartition || kind == cluster.ShareGroupState) && p.millis == unlimited && !overridden(s.Configs, keyRetentionBytes) {
		v.severity = change.Warning
	}
	return v
}

func recordsGone(s Subject, env Env) verdict {
	if s.Class.Kind.IsConnect() {
		return storageGone(s, logTrimmed(s, env))
	}
	return logTrimmed(s, env)
}

// logTrimmed goes by the start of the log, and the policy that may have moved it.
func logTrimmed(s Subject, env Env) verdict {
	isLog := slices.Contains(logKinds, s.Class.Kind)
	var cause verdict
	if isLog {
		cause = retentionLosesData(s, env)
	} else {
		cause = policyLosesData(s, env)
	}
	if cause.unknown {
		return unknown
	}
	losing := cause.severity.Blocks() && policyOf(s.Configs).expires()
	if !losing && !isLog {
		return verdict{}
	}
	var (
		trimmed  []int32
		offsets  int64
		complete = true
	)
	for i, p := range s.Partitions {
		if i >= len(s.Offsets) || !s.Offsets[i].Start.Known {
			complete = false
		} else if start := s.Offsets[i].Start.Value; start > 0 {
			trimmed, offsets = append(trimmed, p.ID), offsets+start
		}
	}
	if trimmed == nil {
		return verdict{unknown: !complete}
	}
	about := profiles[s.Class.Kind]
	v := verdict{
		severity: change.Info, remedy: about.recovery,
		message: fmt.Sprintf("the log no longer starts at 0 in %s: up to %s deleted, and with them possibly %s.",
			numbered("partition", trimmed), words.Count(offsets, "record"), about.holds),
	}
	if losing {
		v.severity, v.remedy = change.Error, "Repair the policy first, so that no more is lost. "+about.recovery
	}
	return v
}
