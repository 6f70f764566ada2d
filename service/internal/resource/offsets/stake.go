package offsets

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// Stake counts the records that a reset replays and skips. A partition with no commit counts from its start.
func Stake(s *resource.State, before, target change.Fields) *change.Stake {
	committed := map[cluster.TopicPartition]int64{}
	for _, offset := range before.Offsets() {
		committed[offset.Place()] = offset.Offset
	}
	var replayed, skipped int64
	for _, offset := range target.Offsets() {
		log := s.Logs[offset.Place()]
		from := min(max(committed[offset.Place()], log.Start.Value), log.End.Value)
		replayed += max(from-offset.Offset, 0)
		skipped += max(offset.Offset-from, 0)
	}
	return &change.Stake{Replayed: &replayed, Skipped: &skipped}
}

// Diff lists every partition of a reset, also those that stay where they are.
func Diff(before, target change.Fields) []change.Diff {
	var diffs []change.Diff
	for _, offset := range target.Offsets() {
		name := change.OffsetField(offset.Place())
		diffs = append(diffs, change.Diff{Field: name, Before: before[name], After: target[name]})
	}
	return diffs
}

// Describe words a reset.
func Describe(action change.Action) []string {
	phrase := "reset offsets"
	if action.Topic != "" {
		phrase += " in " + action.Topic
	}
	if stake := action.Stake; stake != nil {
		phrase += fmt.Sprintf(" (replays %s, skips %d)", words.Count(*stake.Replayed, "record"), *stake.Skipped)
	}
	return []string{phrase}
}

// PartDone narrows an action that Kafka carries out partition by partition to those that show it.
// The plan's stake was for all of them, so it is dropped.
func PartDone(action change.Action, _ resource.Facts, shows func(change.Action) bool) change.Action {
	var done []change.Diff
	for _, diff := range action.Diff {
		one := action
		one.Target = change.Fields{diff.Field: diff.After}
		if Distance(diff) != 0 && shows(one) {
			done = append(done, diff)
		}
	}
	action.Diff = done
	action.Stake = nil
	return action
}

// Distance is how far a diff moves an offset forwards.
func Distance(diff change.Diff) int64 { return offsetIn(diff.After) - offsetIn(diff.Before) }

// offsetIn reads an offset of a diff. None is -1, as in Kafka.
func offsetIn(value *string) int64 {
	if value == nil {
		return -1
	}
	offset, _ := topicconfig.Int(*value)
	return offset
}
