package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/units"
)

const (
	topicsInSummary = 3
	fieldsInSummary = 4
)

// Summary says in one line what the actions do. A long list ends in totals, so that no deletion hides in it.
func Summary(actions []change.Action) string {
	var subjects []string
	phrases := map[string][]string{}
	totals := map[change.ActionKind]int{}
	for _, action := range actions {
		if _, seen := phrases[action.Subject()]; !seen {
			subjects = append(subjects, action.Subject())
		}
		phrases[action.Subject()] = append(phrases[action.Subject()], describe(action)...)
		totals[action.Kind]++
	}
	if len(subjects) == 0 {
		return "nothing to change"
	}
	var parts []string
	if len(subjects) <= topicsInSummary {
		for _, subject := range subjects {
			shown := phrases[subject]
			if more := len(shown) - fieldsInSummary; more > 0 {
				shown = append(shown[:fieldsInSummary], fmt.Sprintf("and %d more", more))
			}
			parts = append(parts, subject+": "+strings.Join(shown, ", "))
		}
		return strings.Join(parts, "; ")
	}
	for _, kind := range change.ActionOrder {
		if totals[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", strings.ReplaceAll(string(kind), "_", " "), totals[kind]))
		}
	}
	noun := "topic"
	if slices.ContainsFunc(actions, func(a change.Action) bool { return !a.OnTopic() }) {
		noun = "item"
	}
	return count(len(subjects), noun) + ": " + strings.Join(parts, ", ")
}

func describe(action change.Action) []string {
	switch action.Kind {
	case change.Create:
		request := action.NewTopic()
		return []string{fmt.Sprintf("create with %s, %s", count(int(request.Partitions), "partition"), count(int(request.ReplicationFactor), "replica"))}
	case change.Delete, change.DeleteGroup:
		return []string{"delete"}
	case change.DeleteRecords:
		return []string{"purge " + count(int(*action.Stake.Records), "record")}
	case change.Reassign:
		return []string{describeMove(action)}
	case change.CommitOffsets, change.ResetConnector:
		phrase := strings.TrimSuffix("reset offsets in "+action.Topic, " in ")
		if s := action.Stake; s != nil {
			phrase += fmt.Sprintf(" (replays %s, skips %d)", count(int(*s.Replayed), "record"), *s.Skipped)
		}
		return []string{phrase}
	}
	return DescribeDiff(action.Diff)
}

// describeMove counts partitions where the replication factor, the fewest replicas of any, stays as it is.
func describeMove(action change.Action) string {
	moved := slices.DeleteFunc(slices.Clone(action.Diff), func(d change.Diff) bool { return d.Field == change.FieldReplicationFactor })
	phrase := "change the replicas of " + count(len(moved), "partition")
	for _, diff := range action.Diff {
		if diff.Field == change.FieldReplicationFactor && !equal(diff.Field, diff.Before, diff.After) {
			phrase = DescribeDiff([]change.Diff{diff})[0]
		}
	}
	if action.Throttle > 0 {
		phrase += " at up to " + units.FormatBytes(action.Throttle) + "/s"
	}
	return phrase
}

// DescribeDiff words each difference, such as "retention.ms 7d -> 1d".
func DescribeDiff(diffs []change.Diff) []string {
	phrases := make([]string, len(diffs))
	for i, diff := range diffs {
		before, after := show(diff.Field, diff.Before), show(diff.Field, diff.After)
		if diff.Inherited != nil && diff.After == nil {
			after = show(diff.Field, diff.Inherited) + " (inherited)"
		} else if diff.Inherited != nil && before == after {
			before += " (inherited)"
		}
		phrases[i] = fmt.Sprintf("%s %s -> %s", fieldLabel(diff.Field), before, after)
	}
	return phrases
}

func fieldLabel(field string) string {
	switch prefix, key := splitField(field); {
	case prefix == change.DefaultPrefix:
		return "the default of " + key
	case isConfig(prefix):
		return key
	}
	return field
}

// show writes a field's value for people.
func show(field string, value *string) string {
	switch prefix, key := splitField(field); {
	case value == nil:
		return "unset"
	case change.IsMetadata(field) || *value == "" || len(*value) > 80:
		return problem.Quote(*value)
	case isConfig(prefix):
		return topicconfig.Display(key, *value)
	}
	return *value
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func joinSome(parts []string, most int) string {
	if more := len(parts) - most; more > 0 {
		return fmt.Sprintf("%s; and %d more", strings.Join(parts[:most], "; "), more)
	}
	return strings.Join(parts, "; ")
}
