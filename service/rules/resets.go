package rules

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
)

const (
	resetJumpsTransaction = "reset-jumps-transaction"
	commitsMoving         = "commits-moving"
)

// resetRules lists the codes for changes to a reader's offsets.
var resetRules = []rule{
	listedGuard(resetJumpsTransaction, change.Warning, "The plan moves a reader forwards, to beyond the start of an open transaction.",
		"A read_committed reader gets nothing until the transaction ends, wherever it stands. The reset only makes it skip the records in between."),
	listedGuard(commitsMoving, change.Warning, "The plan changes the offsets of a group whose commits moved in the last five minutes, although it has no members.",
		"A job that assigns its own partitions, as Flink and Spark do, may still be running. It does not notice the change, and overwrites it with its next commit."),
}

// Jump is a reset of one partition.
type Jump struct {
	cluster.TopicPartition
	From, To int64
	Log      cluster.Range
}

// JudgeReset warns of the jumps of one reader that pass the start of an open transaction, with a finding for each topic.
func JudgeReset(reader change.Ref, jumps []Jump) (findings []change.Finding) {
	partitions, skipped := map[string][]int32{}, map[string]int64{}
	for _, jump := range jumps {
		if first := max(jump.From, jump.Log.Stable.Value); jump.Log.InTransaction() && jump.To > first {
			partitions[jump.Topic] = append(partitions[jump.Topic], jump.Partition)
			skipped[jump.Topic] += jump.To - first
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(partitions)) {
		finding := verdict{
			severity: change.Warning,
			message: fmt.Sprintf("the reset ends beyond the start of an open transaction in %s. A read_committed reader would skip up to %s "+
				"that it has had no chance to read, and still wait until the transaction ends.", numbered("partition", partitions[topic]), words.Count(skipped[topic], "record")),
			remedy: "End the transaction instead; the topic's open-transaction finding names its producer. If the group is such a reader, go no further than the stable_offset.",
		}.finding(resetJumpsTransaction, topic)
		finding.Resource = &reader
		findings = append(findings, finding)
	}
	return findings
}

// JudgeCommits warns of a change to a group's offsets in a topic, or in all if that is empty, while they are moving.
func JudgeCommits(group cluster.Group, topic string) []change.Finding {
	movedAt := group.Moved[topic]
	if topic == "" {
		movedAt = group.LastMoved()
	}
	var sign string
	switch {
	case !movedAt.IsZero():
		sign = fmt.Sprintf("the commits of %q were seen to move at %s with no member seen", group.Name, movedAt.UTC().Format(time.RFC3339))
	case slices.ContainsFunc(group.MovedUnknown, func(name string) bool { return topic == "" || name == topic }):
		sign = cluster.WhyMovedUnknown
	default:
		return nil
	}
	finding := verdict{
		severity: change.Warning,
		message:  sign + ", so a job that assigns its own partitions may be running. It would overwrite this change.",
		remedy:   "Stop the job first. One that restores from a checkpoint ignores the group's offsets: start it without the checkpoint.",
	}.finding(commitsMoving, topic)
	finding.Resource = new(change.GroupRef(group.Name))
	return []change.Finding{finding}
}
