package plan

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// Judge is Lasting or Contradicted.
type Judge func(change.Change, []change.Action, resource.Facts) (reason string)

// Lasting gives the reasons of Recheck that will not pass by themselves, or "" if it knows of none.
// Each type of resource says which those are. The facts may be incomplete: what is unknown is no reason.
//
// Another cluster id is none either. One replica with wrong brokers in its config must not end every pending change.
func Lasting(c change.Change, actions []change.Action, facts resource.Facts) string {
	contradictions, verdicts := lastingReasons(c, actions, facts)
	if len(contradictions) > 0 {
		return fields.JoinSome(contradictions)
	}
	return fields.JoinSome(verdicts)
}

// Contradicted is Lasting without risks and blocks, which rest on the policies and kinds in one replica's config.
func Contradicted(c change.Change, actions []change.Action, facts resource.Facts) string {
	contradictions, _ := lastingReasons(c, actions, facts)
	return fields.JoinSome(contradictions)
}

// lastingReasons gives the facts that contradict the plan apart from the verdicts on it: risks that have risen, and blocks.
func lastingReasons(c change.Change, actions []change.Action, facts resource.Facts) (contradictions, verdicts []string) {
	if c.Plan.ClusterID != facts.View.ClusterID {
		return nil, nil
	}
	actions = FollowStarts(c.Plan, actions, facts)
	s := resource.NewState(facts)
	var besides []string
	for _, each := range table.All.Types {
		if each.Lasting.Reasons != nil {
			besides = append(besides, each.Lasting.Reasons(c, s, actions)...)
		}
	}

	// An action is planned against the state that those before it leave. So once the state cannot be moved past
	// an action on a topic, nothing can be said of the topic's later actions, nor of what the plan would leave of it.
	stuck := map[string]bool{}
	for _, action := range actions {
		if stuck[action.Topic] {
			continue
		}
		reasons, holds := lastingOfAction(s, action, c.Risk)
		if holds {
			verdicts = append(verdicts, reasons...)
			continue
		}
		contradictions = append(contradictions, reasons...)
		if action.Ref().IsTopic() {
			stuck[action.Topic] = true
		}
	}
	if len(contradictions) == 0 {
		contradictions = besides
	}
	if len(contradictions)+len(verdicts) == 0 {
		verdicts = lastingBlocks(c, s, slices.DeleteFunc(slices.Clone(actions), func(action change.Action) bool { return stuck[action.Topic] }))
	}
	return contradictions, verdicts
}

// lastingOfAction gives the lasting reasons not to run one action. If all that it relies on holds,
// the state moves past it, and only its risk can be a reason.
func lastingOfAction(s *resource.State, action change.Action, approved change.Risk) (reasons []string, holds bool) {
	owner, err := table.All.TypeOf(action)
	if err != nil || owner.Lasting.Field == nil {
		return nil, false
	}
	if found, err := differences(s, action, action.Expect); err != nil || len(found) > 0 {
		return lastingDifferences(s, action, owner.Lasting), false
	}
	risk := table.All.Step(action.Kind).Apply(s, action)
	if lasts := owner.Lasting.Risk; risk.Exceeds(approved) && lasts != nil && lasts(s, action) {
		reasons = append(reasons, riskRisen(action, risk))
	}
	return reasons, true
}

func lastingDifferences(s *resource.State, action change.Action, lasting resource.Lasting) []string {
	want := change.Fields{}
	for name, value := range action.Expect {
		if lasting.Field(s, action, name) {
			want[name] = value
		}
	}
	found, _ := differences(s, action, want) // there are none if a fact is unknown
	return found
}

func lastingBlocks(c change.Change, s *resource.State, actions []change.Action) (reasons []string) {
	for _, each := range table.All.Types {
		if each.Lasting.Block == nil {
			continue
		}
		standing, _ := blocks(each.Judge(s.Facts, s, table.All.Guarded(actions)), c.Overrides)
		for _, finding := range standing {
			if each.Lasting.Block(s, finding) {
				reasons = append(reasons, nowBlocked(finding))
			}
		}
	}
	return reasons
}
