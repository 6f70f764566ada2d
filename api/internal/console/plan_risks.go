package console

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	startsOver      = "readers lose their place, and start where their own settings say"
	movesConnectors = "the connector goes on from another place, so it can repeat or skip data"
	compactsSooner  = "if the topic is compacted, a key's older records can be dropped sooner"
	tiersSooner     = "if the topic is tiered, records leave the brokers' disks sooner"
	changesAccess   = "clients can gain or lose access"
)

// actionRisks words what can go wrong with a step of high risk. The planner has judged the risk; this only explains it.
var actionRisks = map[change.ActionKind]string{
	change.AddPartitions:       "a key's new records can go to another partition than its old ones",
	change.DeleteGroup:         startsOver,
	change.DeleteOffsets:       startsOver,
	change.ResetConnector:      movesConnectors,
	change.ImportOffsets:       movesConnectors,
	change.RemoveSourceOffsets: movesConnectors,
	change.RebuildOffsets:      "each key's newest offset is written anew, and all older records of the topic are deleted",
	change.CopyConfigs:         "the connectors' configs are copied to a new topic, which the workers must then be set to use",
	change.RestoreStorage:      "what the topics have lost is written to them again, for which connectors can be stopped and started",
	change.EmptyStatuses:       "Connect's recorded states are deleted until its workers start again, and old traces for good",
	change.AbortTransaction:    "a transaction that is still live is aborted in all its partitions, and the figure counts only this one",
	change.Grant:               changesAccess,
	change.Revoke:              changesAccess,
	change.CreateACL:           changesAccess,
	change.DeleteACL:           changesAccess,
}

// configRisks is for settings that are dangerous in one direction.
var configRisks = map[string]string{
	change.ConfigPrefix + minInSync:               "a write can be confirmed with fewer copies, so it takes fewer failed brokers to lose it",
	change.ConfigPrefix + "delete.retention.ms":   "if the topic is compacted, a slow reader can miss that a key was deleted",
	change.ConfigPrefix + "min.compaction.lag.ms": compactsSooner,
	change.ConfigPrefix + "max.compaction.lag.ms": compactsSooner,
	change.ConfigPrefix + "local.retention.ms":    tiersSooner,
	change.ConfigPrefix + "local.retention.bytes": tiersSooner,
}

// risksOf words the dangers of a step that its stake does not measure.
func risksOf(step *wire.Step) (risks []string) {
	if risk := actionRisks[change.ActionKind(step.Action)]; risk != "" {
		return []string{risk}
	}
	for _, d := range step.Diff {
		if risk := configRisks[d.Field]; risk != "" && lowers(d) {
			risks = append(risks, risk)
		}
	}
	if slices.ContainsFunc(step.Diff, allowsUncleanElection) {
		risks = append(risks, "a replica that is behind can become the leader, which loses the records that it lacks")
	}
	return risks
}

// valueAfter is the value in force after a diff.
func valueAfter(d wire.Diff) string {
	if d.After == nil {
		return orZero(d.Inherited)
	}
	return *d.After
}

// lowers is false for a negative value, which stands for "no limit" or "as another setting".
func lowers(d wire.Diff) bool {
	before, _ := topicconfig.Int(orZero(d.Before))
	after, isNumber := topicconfig.Int(valueAfter(d))
	return isNumber && after >= 0 && after < before
}

func allowsUncleanElection(d wire.Diff) bool {
	return d.Field == change.ConfigPrefix+uncleanElection && valueAfter(d) == "true" && orZero(d.Before) != "true"
}

func addsCompaction(d wire.Diff) bool {
	compacts := func(policy string) bool { return slices.Contains(topicconfig.List(policy), "compact") }
	return d.Field == change.ConfigPrefix+cleanupPolicy && !compacts(orZero(d.Before)) && compacts(valueAfter(d))
}

// dropsCopy reports whether a partition is left on fewer brokers.
func dropsCopy(d wire.Diff) bool {
	return strings.HasPrefix(d.Field, change.ReplicasPrefix) && strings.Count(orZero(d.After), ",") < strings.Count(orZero(d.Before), ",")
}
