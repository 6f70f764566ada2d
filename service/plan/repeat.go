package plan

import (
	"maps"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// Two plans with one digest can still differ, since a digest leaves out the stakes and the wording of the request.
// This file says whether an open change can stand for a repeat of its request.

// DigestSaysAll reports whether any plan with this one's digest is as good as it. If not, ask StakesHold and FollowSameStarts.
func DigestSaysAll(p change.Plan) bool {
	return !table.All.Any(p.Actions, func(step *resource.Step) bool { return step.StakesHold != nil || step.Follow != nil })
}

// StakesHold reports whether an earlier change would pass its recheck of what is at stake against
// the cluster as a later plan has read it. The two have the same digest.
func StakesHold(earlier change.Change, later change.Plan) bool {
	for _, kind := range table.All.Kinds() {
		if holds := table.All.Step(kind).StakesHold; holds != nil && !holds(earlier, later) {
			return false
		}
	}
	return true
}

// FollowSameStarts reports whether the same steps of two plans follow a moving target.
// A digest holds the offsets of a reset, but not whether they were asked for by number.
func FollowSameStarts(a, b change.Plan) bool { return maps.Equal(following(a), following(b)) }
