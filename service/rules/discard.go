package rules

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// KindUncertain is the code of a block that may pass by itself.
const KindUncertain = "kind-uncertain"

// selfSizedKinds are those whose owner chooses how much they keep.
var selfSizedKinds = slices.Concat(kinds{cluster.StreamsChangelog, cluster.MM2Heartbeats, cluster.CruiseControl}, closedKinds)

var discardRules = []rule{
	{guard: specialDiscardsMore, Rule: Rule{
		Code: "discards-more", Severity: change.Error, Guard: true,
		Kinds:   keptKinds,
		Summary: "The plan makes a special topic keep less than it does now.",
		Why:     "Where only the owner knows how much is enough, what it chose is protected: a window's retention, a versioned store's history, a vendor's settings. For the other kinds it covers what the other rules do not: turning tiered storage off, and falling back to the brokers' retention.bytes.",
	}},
	{guard: policyUnknown, Rule: Rule{
		Code: "policy-unknown", Severity: change.Error, Guard: true, Kinds: without(keptKinds, cluster.DebeziumSignal),
		Summary: "The cleanup policy or retention that a special topic would have is unknown.",
		Why:     "The topic's configs or the brokers' defaults could not be read, and the usual default deletes records after 7 days.",
	}},
	{guard: kindUncertain, Rule: Rule{
		Code: KindUncertain, Severity: change.Error, Guard: true, Kinds: cluster.Kinds,
		Summary: "It is unknown whether the topic is a special one, and the plan would damage it if it is.",
		Why:     "Its records or the cluster's groups could not be read, so it may be a special topic under an ordinary name. This concerns deleting, purging, keeping less, growing a compacted topic, and giving access.",
	}},
}

// discardsMore says how an update makes the topic keep less, or returns "".
// What was unknown before counts as having kept everything.
func discardsMore(t Transition) string {
	if !t.updates() {
		return ""
	}
	before, after := policyOf(t.Before.Configs), policyOf(t.After.Configs)
	kind := t.Before.Class.Kind
	if kind == cluster.CruiseControl && before.compact && !before.deletes {
		// Its records are meant to expire, so going back to delete is a repair.
		before.millis, _ = limit(t.Before.Configs, keyRetentionMs)
		before.bytes, _ = limit(t.Before.Configs, keyRetentionBytes)
	}
	lagBefore, _ := number(t.Before.Configs, keyCompactionLag)
	lagAfter, _ := number(t.After.Configs, keyCompactionLag)
	switch {
	case leavesTieredStorage(t):
		return "Kafka would delete the segments that are in tiered storage"
	case after.millis < before.millis || after.bytes < before.bytes:
		if before.expires() {
			return "records would be deleted " + after.when() + ", instead of " + before.when()
		}
		return "records that are now kept would be deleted " + after.when()
	case after.compact && !before.compact && !slices.Contains(tableKinds, kind) && kind != cluster.CruiseControl:
		return "compaction would keep only the last record of each key"
	case after.compact && before.compact && lagAfter < lagBefore:
		return "older records of a key would be compacted after " + span(lagAfter) + ", instead of " + span(lagBefore)
	default:
		return ""
	}
}

func leavesTieredStorage(t Transition) bool {
	return t.Before.Configs.Tiered() && !t.After.Configs.Tiered()
}

func specialDiscardsMore(t Transition, env Env) verdict {
	how := discardsMore(t)
	if how == "" || !leavesTieredStorage(t) && auditJudges(t, env) {
		return verdict{}
	}
	about := profiles[t.Before.Class.Kind]
	return verdict{
		severity: change.Error, final: brokerOwned(*t.Before), message: how + ". The topic holds " + about.holds + ".",
		remedy: "Keep the current settings, and change them in the system that owns the topic. If that is done, ask again with an override and a reason.",
	}
}

// auditJudges reports whether the audit's own rules decide if the topic keeps enough. One cause takes one override.
func auditJudges(t Transition, env Env) bool {
	switch kind := t.Before.Class.Kind; {
	case slices.Contains(selfSizedKinds, kind):
		return t.After.Class.Kind == cluster.StreamsChangelog && policyLosesData(*t.After, env).found()
	case kind == cluster.DebeziumSignal: // signals may expire, but those to one connector share a key, so compaction can drop unread ones
		return policyOf(t.Before.Configs).compact || !policyOf(t.After.Configs).compact
	case slices.Contains(logKinds, kind): // the audit only warns of a size limit that is inherited
		return retentionLosesData(*t.After, env).severity != change.Warning || policyOf(t.After.Configs).bytes >= policyOf(t.Before.Configs).bytes
	}
	return true
}

func policyUnknown(t Transition, _ Env) verdict {
	if t.After == nil || t.createsReserved() {
		return verdict{}
	}
	after := policyOf(t.After.Configs)
	wasKnown := t.Before != nil && policyOf(t.Before.Configs).limitsKnown
	what := "cleanup policy"
	if after.known {
		// Retention that was unknown all along matters only where a rule would read it.
		if after.limitsKnown || !wasKnown && !slices.Contains(logKinds, t.After.Class.Kind) {
			return verdict{}
		}
		what = "retention"
	}
	return verdict{
		severity: change.Error, final: wasKnown && brokerOwned(*t.After),
		message: "the topic's " + what + " after this change is unknown, so it may discard " + profiles[t.After.Class.Kind].holds + ".",
		remedy:  "Set cleanup.policy on the topic, with retention.ms and retention.bytes if it includes delete, or let Topicgate describe the configs of the topic and the cluster.",
	}
}

func kindUncertain(t Transition, _ Env) verdict {
	if t.Before == nil {
		return verdict{}
	}
	// A topic that weaker evidence shows to be special has that kind's guards, and one cause takes one override.
	class := t.Before.Class
	if class.Doubt == "" || class.SurelySpecial() || !harmsIfSpecial(t) {
		return verdict{}
	}
	return kindInDoubt(class)
}

func kindInDoubt(class cluster.Class) verdict {
	return verdict{
		severity: change.Error,
		message: "it is unknown whether this is an ordinary topic or one that another system keeps its state in, since its kind could not be confirmed: " +
			strings.TrimSuffix(class.Doubt, ".") + ".",
		remedy: "Ask again when it can be read. If it never can, state its kind under `kinds` in the cluster's config.",
	}
}

func harmsIfSpecial(t Transition) bool {
	if t.After == nil || t.Purged || discardsMore(t) != "" {
		return true
	}
	before, after := policyOf(t.Before.Configs), policyOf(t.After.Configs)
	return after.deletes && !before.deletes || t.grows() && (before.compact || t.Before.Class.Tentative)
}
