package group

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/offsets"
)

var lasting = resource.Lasting{Field: fieldLasts, Reasons: lastingReasons}

// fieldLasts trusts nothing about a group while it has members. Once they have left, its offsets
// are either those of the plan, which then holds again, or others, which will not go back by themselves.
func fieldLasts(s *resource.State, action change.Action, name string) bool {
	if name == change.FieldID {
		return true
	}
	_, isOffset := change.ParseOffsetField(name)
	group, exists := s.Groups[action.Ref().Name]
	isLive := exists && group.Live()
	return !isLive && (isOffset || name == change.FieldGroup || name == change.FieldTopics)
}

func lastingReasons(_ change.Change, s *resource.State, actions []change.Action) (reasons []string) {
	for _, action := range actions {
		if action.Kind == change.CommitOffsets {
			reasons = append(reasons, offsets.Expired(s, action)...)
		}
	}
	return reasons
}
