package rules

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
)

const (
	winnerInDoubt        = "winner-in-doubt"
	foreignRecords       = "foreign-records"
	workersUnconfirmed   = "workers-unconfirmed"
	copyHoldsPasswords   = "copy-holds-passwords"
	configsNeverRan      = "configs-never-ran"
	statusesRemoved      = "statuses-removed"
	offsetsUnrecoverable = "offsets-unrecoverable"
	stopsUnsafe          = "stops-unsafe"
)

// rebuildRules lists the codes for plans that repair Connect's storage.
var rebuildRules = []rule{
	listedGuard(winnerInDoubt, change.Error, "The plan rebuilds a topic in which it is not certain which record of a key is right.",
		"The right one is normally both the newest and in the partition that workers now write to. Where those differ, the newest wins, by the workers' clocks."),
	listedGuard(foreignRecords, change.Error, "The plan rebuilds a topic in place, and would remove records that are not Connect's.",
		"They are records without a key in an offsets topic, or with another key than a status has in a status topic. Something else may use the topic too."),
	listedGuard(workersUnconfirmed, change.Warning, "The plan rebuilds a topic of no known Connect cluster, while the workers of an unknown one are running.",
		"Kafka does not show which workers use a topic, so only the group that the request names is checked."),
	listedGuard(copyHoldsPasswords, change.Warning, "The plan copies connectors' configs into a new topic.",
		"They hold passwords in clear. ACLs go by a topic's name, so the new one may be open to others than the old one, and closed to the workers."),
	listedGuard(configsNeverRan, change.Warning, "The plan copies a config, state or deletion that no worker has ever acted on.",
		"Workers that ran while the config topic grew wrote to the new partitions, and never read them."),
	listedGuard(statusesRemoved, change.Warning, "The plan empties a status topic.",
		"Workers write the states anew as they start. Old traces are lost, and a connector's list of topics fills again only as records flow."),
	listedGuard(offsetsUnrecoverable, change.Warning, "The plan restores a Connect cluster, but some lost offsets can be read nowhere.",
		"Workers do not give the offset of a source partition whose members the connector orders in its own way, nor of a source with a topic of its own. Exactly-once workers give none."),
	listedGuard(stopsUnsafe, change.Warning, "The plan restores a Connect cluster, but not all of it, since no connector can safely be stopped.",
		"Writing back offsets or tasks' configs takes a stop. Workers then rebalance, which may restart a source that would lose its place. Nor do they act on a stop once their config topic has grown."),
}

// JudgeRebuild returns the findings on a rebuild. strangers are the groups with running workers, if no known Connect cluster uses the topic.
func JudgeRebuild(action change.Action, strangers []string) (findings []change.Finding) {
	rebuild := action.Rebuild
	add := func(code string, severity change.Severity, message, remedy string) {
		findings = append(findings, verdict{severity: severity, message: message, remedy: remedy}.finding(code, action.Topic))
	}
	if rebuild.InDoubt > 0 {
		add(winnerInDoubt, change.Error,
			fmt.Sprintf("the right record is in doubt for %s, since the newest is not the one in the partition that workers write to now, or is no newer than another: %s.",
				words.Count(rebuild.InDoubt, "key"), strings.Join(rebuild.Doubts, "; ")),
			"Check each against its source. A dry run with the override lists them all. Where the other record is right, reset or edit that connector after the rebuild.")
	}
	if rebuild.Foreign > 0 {
		add(foreignRecords, change.Error,
			fmt.Sprintf("the topic holds %s that Connect does not write to it, and the rebuild would remove those.", words.Count(rebuild.Foreign, "record")),
			"Find out what else uses the topic, and give that one of its own.")
	}
	if len(strangers) > 0 {
		add(workersUnconfirmed, change.Warning,
			fmt.Sprintf("only the %s was checked, and workers are running in the %s.", named("group", quoteEach(rebuild.Groups)), named("group", quoteEach(strangers))),
			"Make sure that their config does not name this topic.")
	}
	if rebuild.To != "" {
		add(copyHoldsPasswords, change.Warning,
			fmt.Sprintf("the new topic %s will hold the connectors' passwords in clear, under the ACLs that match its own name.", rebuild.To),
			"Check that the workers may read and write it, and that nobody else may. The original keeps its passwords until it is deleted.")
	}
	if len(rebuild.Unread) > 0 {
		add(configsNeverRan, change.Warning,
			fmt.Sprintf("the last config, state or deletion of the %s lies outside partition 0, where running workers did not read it. It takes effect when they start.",
				named("connector", quoteEach(rebuild.Unread))),
			"Check that those edits are still wanted.")
	}
	if action.Kind == change.EmptyStatuses {
		add(statusesRemoved, change.Warning,
			"the connectors' last states and traces are removed, with the lists of the topics that they have used. Until a source writes to a topic again, it may not show in that topic's usage.",
			"Save any trace that is still needed from the workers' logs. They write the states anew as they start.")
	}
	return findings
}

// JudgeRestore returns the findings on a restore.
func JudgeRestore(action change.Action) (findings []change.Finding) {
	add := func(code, message, remedy string) {
		finding := verdict{severity: change.Warning, message: message, remedy: remedy}.finding(code, "")
		finding.Resource = action.Resource
		findings = append(findings, finding)
	}
	if restore := action.Restore; len(restore.Unstoppable) > 0 {
		why := "the config topic has grown, so the workers may never act on a stop"
		remedy := "Save the sources' offsets while the workers run. Import them once the workers are down, before any starts on the new config topic."
		if !restore.ConfigsGrown {
			why = fmt.Sprintf("a stop has the workers rebalance, which could cost the %s its place", named("source", quoteEach(restore.Fragile)))
			remedy = "Have that source store each of its offsets again, or stop it yourself and check them. Then restore again."
		}
		add(stopsUnsafe,
			fmt.Sprintf("%s. The change restores configs and states, but not the offsets or tasks' configs of the %s, and then fails.", why, named("connector", quoteEach(restore.Unstoppable))),
			remedy)
	}
	var sentences []string
	if names := action.Restore.Unrecoverable; len(names) > 0 {
		sentences = append(sentences, fmt.Sprintf("Some lost offsets of the %s are in no topic, and the workers do not give them. "+
			"The change restores all else, and fails if such a source is not stopped.", named("source", quoteEach(names))))
	}
	if action.Restore.ExactlyOnce {
		sentences = append(sentences, "Exactly-once workers keep no copy of the offsets topic, so a source that has lost only some of its offsets does not show.")
	}
	if sentences != nil {
		add(offsetsUnrecoverable, strings.Join(sentences, " "),
			"A running source stores an offset again with its next record from that source partition, so make each read one before anything restarts. "+
				"Otherwise stop it, restore it, and reset its offsets to what it last delivered.")
	}
	return findings
}

func quoteEach(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = problem.Quote(name)
	}
	return quoted
}
