package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	sourcePartitionUnknown = "source-partition-unknown"
	lsnRewound             = "lsn-rewound"
	lsnAdvanced            = "lsn-advanced"
)

// sourceResetRules lists the codes for changes to a source connector's offsets.
var sourceResetRules = []rule{
	{Rule: Rule{
		Code:     sourcePartitionUnknown,
		Severity: change.Warning,
		Guard:    true,
		Summary:  "The plan resets a source partition for which the connector has no offset.",
		Why:      "Connect stores an offset under any partition, and a connector looks up only its own. With a misspelt one the reset is applied and changes nothing.",
	}},
	{Rule: Rule{
		Code:     lsnRewound,
		Severity: change.Warning,
		Guard:    true,
		Summary:  "The plan moves Debezium's connector for PostgreSQL back to an earlier lsn.",
		Why:      "A replication slot never sends again what the connector has confirmed, so nothing is replayed, and the task may fail. A snapshot sends the rows again.",
	}},
	{Rule: Rule{
		Code:     lsnAdvanced,
		Severity: change.Warning,
		Guard:    true,
		Summary:  "The plan moves Debezium's connector for PostgreSQL on to a later lsn.",
		Why:      "The replication slot follows the connector and cannot go back, so an undo does not bring back the changes that were skipped.",
	}},
}

// SourceOffsets holds a source's offsets by partition. Both are JSON with its members in order; nil is no offset.
type SourceOffsets map[string]*string

// JudgeSourceReset warns of a reset that would not do what it seems to. It gives at most one finding for each code.
func JudgeSourceReset(source change.Ref, have, target SourceOffsets) []change.Finding {
	unknown := onSource(source, sourcePartitionUnknown, unknownPartitions(source, have, target))
	return append(unknown, judgeLSN(source, have, target)...)
}

// onSource returns a verdict's finding, if it has one.
func onSource(source change.Ref, code string, v verdict) []change.Finding {
	if !v.found() {
		return nil
	}
	finding := v.finding(code, "")
	finding.Resource = &source
	return []change.Finding{finding}
}

func (o SourceOffsets) partitions() []string { return slices.Sorted(maps.Keys(o)) }

func unknownPartitions(source change.Ref, have, target SourceOffsets) verdict {
	var missing, known []string
	for _, partition := range target.partitions() {
		if have[partition] == nil {
			missing = append(missing, partition)
		}
	}
	if missing == nil {
		return verdict{}
	}
	for _, partition := range have.partitions() {
		if have[partition] != nil {
			known = append(known, partition)
		}
	}
	v := verdict{
		severity: change.Warning,
		message: fmt.Sprintf("the connector %s has no offset for the %s. Connect accepts any partition, but the connector ignores one that is not exactly its own.",
			problem.Quote(source.Name), named("partition", missing)),
	}
	if known == nil {
		v.message += " It has no offsets to compare with."
		v.remedy = "Check the partition's members and values against the connector's documentation, or against offsets that it had earlier."
	} else {
		v.message += " It has offsets for the " + named("partition", known) + "."
		v.remedy = "Copy the partition from the connector's offsets route, unless it is one that the connector has yet to read."
	}
	return v
}
