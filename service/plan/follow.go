package plan

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// following returns the subjects whose operations ask for a target that moves, such as the first record of a log.
func following(p change.Plan) map[resource.Subject]bool {
	follows := map[resource.Subject]*resource.Follow{}
	for _, action := range p.Actions {
		if follow := table.All.Step(action.Kind).Follow; follow != nil {
			follows[resource.SubjectOf(action)] = follow
		}
	}
	asked := map[resource.Subject]bool{}
	for _, op := range p.Operations {
		subject := SubjectOf(op)
		if follow := follows[subject]; follow != nil && follow.Asked(op) {
			asked[subject] = true
		}
	}
	return asked
}

// FollowStarts returns some of a plan's actions as they would be written now, with any target that has moved.
func FollowStarts(p change.Plan, actions []change.Action, facts resource.Facts) []change.Action {
	if !table.All.Any(actions, func(step *resource.Step) bool { return step.Follow != nil }) {
		return actions
	}
	asked := following(p)
	actions = slices.Clone(actions)
	for i, action := range actions {
		if follow := table.All.Step(action.Kind).Follow; follow != nil && asked[resource.SubjectOf(action)] {
			actions[i] = WithOffsets(action, follow.Moved(action, facts))
		}
	}
	return actions
}

// WithOffsets returns the action with these values in its target. Without any, it is the action itself.
func WithOffsets(action change.Action, moved change.Fields) change.Action {
	follow := table.All.Step(action.Kind).Follow
	if follow == nil || len(moved) == 0 {
		return action
	}
	return follow.Retarget(action, moved)
}
