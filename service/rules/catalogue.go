package rules

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Rule describes a finding's code.
type Rule struct {
	Code         string
	Severity     change.Severity // the worst that it can be
	Summary, Why string
	Kinds        []cluster.Kind // none: it is not about a topic
	Guard        bool           // it only judges plans
}

// rule is a Rule with its test. At most one of the functions is set; a rule with none
// only lists a code that another package raises.
type rule struct {
	Rule
	check        func(Subject, Env) verdict
	checkCluster func(Env) verdict
	guard        func(Transition, Env) verdict
	// measured marks a check of what has already happened to the topic, which says nothing about a plan.
	measured bool
}

// all holds every family of rules. A new family is a file with its slice, added here.
var all = slices.Concat(
	cleanupRules, lossRules, partitionRules, storageRules, replicationRules, healthRules, compactionRules, recordLimitRules,
	timestampRules, transactionRules, connectorRules, brokerRules, limitRules,
	requestRules,
	guardRules, usageRules, stakeRules, keyRules, discardRules, resetRules, sourceResetRules, rebuildRules, importRules,
	aclGuardRules, aclWarningRules,
	moveRules, debeziumRules, workerRules, manifestRules, sourceRules,
	aclRules,
)

var guards = slices.DeleteFunc(slices.Clone(all), func(r rule) bool { return r.guard == nil })

var byKind = func() map[cluster.Kind][]rule {
	index := map[cluster.Kind][]rule{}
	for _, r := range all {
		if r.check == nil && r.guard == nil {
			continue
		}
		for _, kind := range r.Kinds {
			index[kind] = append(index[kind], r)
		}
	}
	return index
}()

func rulesFor(kind cluster.Kind) []rule {
	if !kind.Special() {
		kind = cluster.Application
	}
	return byKind[kind]
}

// Catalogue lists every rule, family by family.
func Catalogue() []Rule {
	rules := make([]Rule, len(all))
	for i, r := range all {
		rules[i] = r.Rule
		rules[i].Kinds = slices.Clone(r.Kinds)
	}
	return rules
}

// BuiltIn reports whether the code is in the catalogue. Any other is a policy's.
func BuiltIn(code string) bool {
	return slices.ContainsFunc(all, func(r rule) bool { return r.Code == code })
}

func (r rule) audit(s Subject, env Env) verdict { return r.temper(r.check(s, env), s.Class) }

// temper softens what only a guessed kind brings about. A rule for every topic does not rest on the guess.
func (r rule) temper(v verdict, class cluster.Class) verdict {
	if class.Tentative && !slices.Contains(r.Kinds, cluster.Application) {
		return v.asGuess()
	}
	return v
}

type kinds = []cluster.Kind

// The sets of kinds that rules share.
var (
	brokerKinds  = kinds{cluster.ConsumerOffsets, cluster.TransactionState, cluster.ShareGroupState, cluster.RemoteLogMetadata}
	connectKinds = kinds{cluster.ConnectConfigs, cluster.ConnectOffsets, cluster.ConnectStatus}
	streamsKinds = kinds{cluster.StreamsChangelog, cluster.StreamsRepartition}
	mirrorKinds  = kinds{cluster.MM2Heartbeats, cluster.MM2Checkpoints, cluster.MM2OffsetSyncs}
	// What closedKinds need is not published, so they are guarded but not linted.
	closedKinds = kinds{cluster.ConsumerTimestamps, cluster.Vendor}

	specialKinds = without(cluster.Kinds, cluster.Application)
	// Debezium leaves its heartbeat and signal topics to the brokers' defaults, and keeps no state in them.
	lintedKinds = without(specialKinds, slices.Concat(closedKinds, kinds{cluster.DebeziumHeartbeat, cluster.DebeziumSignal})...)
	// The records of keptKinds are of use to their owner. Debezium never reads its heartbeats.
	keptKinds = without(specialKinds, cluster.DebeziumHeartbeat)
	// Many other systems stop when one of vitalKinds is lost.
	vitalKinds = slices.Concat(brokerKinds, connectKinds, kinds{cluster.Schemas})
	// tableKinds need the last record of every key; logKinds need every record until their owner is done with it.
	tableKinds = slices.Concat(
		kinds{cluster.ConsumerOffsets, cluster.TransactionState}, connectKinds, kinds{cluster.StreamsChangelog, cluster.Schemas}, mirrorKinds)
	logKinds = kinds{cluster.ShareGroupState, cluster.RemoteLogMetadata, cluster.StreamsRepartition, cluster.DebeziumHistory, cluster.KsqlCommand}
)

func without(set kinds, drop ...cluster.Kind) kinds {
	return slices.DeleteFunc(slices.Clone(set), func(kind cluster.Kind) bool { return slices.Contains(drop, kind) })
}

func (r rule) covers(kind cluster.Kind) bool {
	if !kind.Special() {
		kind = cluster.Application
	}
	return slices.Contains(r.Kinds, kind)
}
