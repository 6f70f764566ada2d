package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/rules"
)

// Recheck says why the actions of a change may no longer run, or "" if they still may.
// It fails if a fact that they rely on is unknown: that is no reason to give up, nor to go on.
func Recheck(c change.Change, actions []change.Action, facts resource.Facts) (reason string, err error) {
	if c.Plan.ClusterID != facts.View.ClusterID {
		return fmt.Sprintf("it was planned for the Kafka cluster %s, but %s is now %s", c.Plan.ClusterID, c.Cluster, facts.View.ClusterID), nil
	}
	actions = FollowStarts(c.Plan, actions, facts)
	s := resource.NewState(facts)
	var reasons []string
	for _, action := range actions {
		more, err := recheckAction(s, action, c.Risk)
		if err != nil {
			return "", err
		}
		reasons = append(reasons, more...)
	}
	if len(reasons) == 0 {
		reasons, err = recheckGuards(c, s, actions)
	}
	return fields.JoinSome(reasons), err
}

// Binding leaves out the actions that are skipped if they no longer hold. Only the others can make a change stale.
func Binding(actions []change.Action) []change.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(action change.Action) bool { return action.Skippable })
}

// recheckAction gives the reasons not to run one action. If it still holds, the state moves past it.
func recheckAction(s *resource.State, action change.Action, approved change.Risk) ([]string, error) {
	step := table.All.Step(action.Kind)
	reasons, err := differences(s, action, action.Expect)
	if err == nil && len(reasons) == 0 && step.RecheckTarget != nil {
		reasons, err = step.RecheckTarget(s, action)
	}
	if err != nil {
		return nil, err
	}
	if step.Recheck != nil {
		more, err := step.Recheck(s, action)
		if err != nil {
			return nil, err
		}
		reasons = append(reasons, more...)
	}
	if len(reasons) > 0 {
		return reasons, nil
	}
	if risk := step.Apply(s, action); risk.Exceeds(approved) {
		return []string{riskRisen(action, risk)}, nil
	}
	return nil, nil
}

func riskRisen(action change.Action, risk change.Risk) string {
	return fmt.Sprintf("the risk for %s is now %s", action.Ref(), risk)
}

// nowBlocked has no full stop, since a reason becomes part of a longer sentence.
func nowBlocked(finding change.Finding) string {
	return fmt.Sprintf("it is now blocked by %s: %s", finding.Code, strings.TrimSuffix(finding.Message, "."))
}

// unknownFacts holds the blocks that say only that a fact is unknown.
var unknownFacts = []string{rules.UsageUnknown, rules.KindUncertain, rules.KeysUnknown}

// recheckGuards judges again the state that all the actions leave.
func recheckGuards(c change.Change, s *resource.State, actions []change.Action) (reasons []string, err error) {
	findings := judge(s.Facts, s, actions)
	for _, each := range table.All.Types {
		if each.Outgrown == nil {
			continue
		}
		more, err := each.Outgrown(c, s, actions, findings)
		if err != nil {
			return nil, err
		}
		reasons = append(reasons, more...)
	}
	standing, _ := blocks(findings, c.Overrides)
	for _, finding := range ofWholeChange(standing, c, s, actions) {
		if slices.Contains(unknownFacts, finding.Code) {
			return nil, errors.New(finding.Topic + ": " + finding.Message)
		}
		reasons = append(reasons, nowBlocked(finding))
	}
	return reasons, nil
}

// differences words where the action's resource departs from the wanted fields.
func differences(s *resource.State, action change.Action, want change.Fields) ([]string, error) {
	owner, err := table.All.TypeOf(action)
	if err != nil {
		return nil, err
	}
	switch replaced, err := owner.Replaced(s, action, want); {
	case err != nil:
		return nil, err
	case replaced != "":
		return []string{replaced}, nil
	}
	var found []string
	reported := map[string]bool{}
	for _, name := range want.Names() {
		have, err := owner.Field(s, action, name)
		if err != nil {
			return nil, err
		}
		if label := fields.Label(name); !fields.Equal(name, have, want[name]) && !reported[label] {
			reported[label] = true
			found = append(found, fmt.Sprintf("%s: %s is %s, not %s as planned",
				action.Ref(), label, fields.Show(name, have), fields.Show(name, want[name])))
		}
	}
	return found, nil
}
