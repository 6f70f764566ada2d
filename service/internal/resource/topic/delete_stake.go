package topic

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

// deletion is a delete with only what it would take from a topic that is used like this.
func deletion(topic string, usage cluster.Usage) change.Action {
	action := change.Action{Kind: change.Delete, Topic: topic, Stake: stakeIn(usage), Written: usage.Written.Ptr()}
	action.Stake.Bytes = usage.WholeSize().Ptr()
	action.Stake.Records = usage.Records.Ptr()
	return action
}

// newUsers names those who have begun to use a topic since its deletion was planned. No override covers them.
func newUsers(s *resource.State, action change.Action) []string {
	if action.Stake == nil {
		return nil
	}
	return usersSince(action, deletion(action.Topic, s.Usage[action.Topic]))
}

func usersSince(planned, now change.Action) []string {
	var reasons []string
	note := func(noun string, names, known []string) {
		for _, name := range names {
			if !slices.Contains(known, name) {
				reasons = append(reasons, fmt.Sprintf("the %s %s has begun to use %s", noun, problem.Quote(name), planned.Topic))
			}
		}
	}
	note("group", now.Stake.Groups, planned.Stake.Groups)
	note("connector", now.Stake.Connectors, planned.Stake.Connectors)
	return reasons
}

// newWriters names the topics whose deletion would take more than the approvers were shown.
// It fails if a figure that they were shown cannot be read now.
func newWriters(c change.Change, s *resource.State, actions []change.Action, now []change.Finding) (reasons []string, err error) {
	recent, warned := recentlyWritten(now), recentlyWritten(c.Findings)
	for _, action := range actions {
		if action.Kind != change.Delete || action.Stake == nil {
			continue
		}
		later := deletion(action.Topic, s.Usage[action.Topic])
		if recent[action.Topic] && !warned[action.Topic] && !standsStill(action, later) {
			reasons = append(reasons, "a producer has begun to write to "+action.Topic+" since its deletion was planned")
			continue
		}
		reason, err := writesSince(action, later, warned[action.Topic])
		if err != nil {
			return nil, err
		}
		if reason != "" {
			reasons = append(reasons, reason)
		}
	}
	return reasons, nil
}

// standsStill reports whether neither the end offsets nor the last write have moved on. A warning of recent writes
// then only means that the last write has become unknown.
func standsStill(planned, now change.Action) bool {
	return planned.Written != nil && now.Written != nil && *now.Written <= *planned.Written && !hasNewerWrite(planned, now)
}

func hasNewerWrite(planned, now change.Action) bool {
	last, lastThen := now.Stake.LastWrite, planned.Stake.LastWrite
	return last != nil && (lastThen == nil || last.After(*lastThen))
}

// writesSince says why a topic has been written to too much since its deletion was planned, or "".
// Approvers who were warned of a producer accept as much again as the stake held; the others accept nothing.
//
// Records are counted by the end offsets, which neither retention nor compaction lowers. The size is compared too,
// because the offsets of a compacted topic span far more records than it holds.
func writesSince(planned, now change.Action, warned bool) (string, error) {
	topic, stake := planned.Topic, planned.Stake
	if planned.Written == nil {
		reason := unmeasuredWrites(planned, now)
		if reason == "" && stake.Bytes != nil && now.Stake.Bytes == nil && now.Stake.Records == nil {
			return "", fmt.Errorf("the size of %s cannot be read, so it may have new records; to delete it all the same, ask again", topic)
		}
		return reason, nil
	}
	if now.Written == nil {
		return "", fmt.Errorf("the offsets of %s cannot be read, so it may have new records; to delete it all the same, ask again", topic)
	}
	switch written := *now.Written - *planned.Written; {
	case written <= 0:
		return "", nil
	case !warned || stake.Records == nil:
		return "a producer has written to " + topic + " since its deletion was planned", nil
	case written > *stake.Records:
		return fmt.Sprintf("%s has received %s since its deletion was planned, more than the %d that it held then", topic, words.Count(written, "record"), *stake.Records), nil
	case stake.Bytes != nil && now.Stake.Bytes == nil:
		return "", fmt.Errorf("%s has new records, and its size cannot be read; to delete it all the same, ask again", topic)
	}
	return doubled(planned, now), nil
}

// unmeasuredWrites is writesSince for a plan that could not read the offsets, and so showed no count of records.
func unmeasuredWrites(planned, now change.Action) string {
	switch records := now.Stake.Records; {
	case records != nil && *records > 0:
		return fmt.Sprintf("%s holds up to %s, which could not be counted when its deletion was planned", planned.Topic, words.Count(*records, "record"))
	case hasNewerWrite(planned, now):
		return planned.Topic + " has a newer record than the plan of its deletion showed"
	}
	return doubled(planned, now)
}

// doubled says so if a topic has grown by more than the size in its stake.
func doubled(planned, now change.Action) string {
	before, after := planned.Stake.Bytes, now.Stake.Bytes
	if before == nil || after == nil || *after-*before <= *before {
		return ""
	}
	return fmt.Sprintf("%s has grown from %s to %s since its deletion was planned", planned.Topic, units.FormatBytes(*before), units.FormatBytes(*after))
}

func recentlyWritten(findings []change.Finding) map[string]bool {
	topics := map[string]bool{}
	for _, finding := range findings {
		topics[finding.Topic] = topics[finding.Topic] || finding.Code == rules.RecentWrites
	}
	return topics
}

// stakesHold reports whether an earlier change's deletes would pass their recheck against
// the topics as a later plan has read them. The two have the same digest.
func stakesHold(earlier change.Change, later change.Plan) bool {
	warned := recentlyWritten(earlier.Findings)
	for i, planned := range earlier.Plan.Actions {
		if planned.Kind != change.Delete || planned.Stake == nil {
			continue
		}
		reason, err := writesSince(planned, later.Actions[i], warned[planned.Topic])
		if reason != "" || err != nil || len(usersSince(planned, later.Actions[i])) > 0 {
			return false
		}
	}
	return true
}

func stakeIn(usage cluster.Usage) *change.Stake {
	stake := &change.Stake{Applications: usage.Applications}
	if last := cmp.Or(usage.Writes.MovedAt, usage.LastWrite); !last.IsZero() {
		stake.LastWrite = new(last.UTC())
	}
	for _, group := range usage.Groups {
		stake.Groups = append(stake.Groups, group.Name)
	}
	for _, connector := range usage.Connectors {
		stake.Connectors = append(stake.Connectors, connector.Name)
	}
	addPrincipals(stake, usage)
	return stake
}
