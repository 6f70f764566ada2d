package rules

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/words"
)

// TeamLimit is the code of the finding on a team that has, or would have, more than its limits allow.
const TeamLimit = "team-limit"

var limitRules = []rule{
	listed(TeamLimit, change.Error, "A team has more topics or partitions on the cluster than its limits allow, or a plan would give it more.",
		"A plan is counted together with what is already approved, and a delete makes room only once it is applied. "+
			"A team that is over a limit can still edit and delete its topics."),
}

// TeamCount is a number of topics and their partitions.
type TeamCount struct {
	Topics, Partitions int
	// Unreadable counts those of the topics that Kafka would not describe. Partitions leaves theirs out.
	Unreadable int
}

// AuditTeam returns the finding on a team that is over a limit, or nil. undecided says that it may be over one all the same.
func AuditTeam(team *access.Team, has TeamCount) (finding *change.Finding, undecided bool) {
	over := excesses(team.Limits, has)
	if over == "" {
		return nil, team.Limits.Partitions != nil && has.Unreadable > 0
	}
	return limitFinding(team, fmt.Sprintf("The team %s has %s.", team.Name, over),
		"Delete topics that it no longer needs, or have an admin raise its limits in the config."), false
}

// JudgeTeam returns the finding on a plan that takes a team over a limit or further over it, or nil.
// exists is what Kafka holds, and after is that with the approved changes and the plan. creates says that the plan adds a topic.
// undecided says that the finding rests on partitions that could not be counted.
func JudgeTeam(team *access.Team, exists, after TeamCount, creates bool) (finding *change.Finding, undecided bool) {
	limits := team.Limits
	if !creates {
		limits.Topics = nil // more partitions make that no worse
	}
	if over := excesses(limits, after); over != "" {
		message := fmt.Sprintf("With this change and those already approved, the team %s would have %s. It now has %s with %s.",
			team.Name, over, words.Count(exists.Topics, "topic"), words.Count(exists.Partitions, "partition"))
		return limitFinding(team, message,
			"Ask for less, delete topics in an earlier change, or have an admin raise the team's limits in the config."), false
	}
	if limits.Partitions != nil && after.Unreadable > 0 {
		message := fmt.Sprintf("The partitions of the team %s cannot be counted against its limit of %d, since Kafka did not describe %s.",
			team.Name, *limits.Partitions, words.Count(after.Unreadable, "topic"))
		return limitFinding(team, message, "Ask again shortly."), true
	}
	return nil, false
}

// excesses words the limits that are passed. It is empty if none is.
func excesses(limits access.Limits, has TeamCount) string {
	var over []string
	check := func(limit *int, n int, noun string) {
		if limit != nil && n > *limit {
			over = append(over, fmt.Sprintf("%s, over its limit of %d", words.Count(n, noun), *limit))
		}
	}
	check(limits.Topics, has.Topics, "topic")
	check(limits.Partitions, has.Partitions, "partition")
	return strings.Join(over, ", and ")
}

// limitFinding is on the team and not on a topic, so that one override serves a whole manifest.
func limitFinding(team *access.Team, message, remedy string) *change.Finding {
	return &change.Finding{
		Code:     TeamLimit,
		Severity: change.Error,
		Resource: new(change.TeamRef(team.Name)),
		Message:  message,
		Remedy:   remedy,
	}
}
