package plan

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// LosesData reports whether the action costs records that nothing can bring back.
func LosesData(action change.Action) bool {
	step := table.All.Step(action.Kind)
	return step.Destroys || step.Loses != nil && step.Loses(action)
}
