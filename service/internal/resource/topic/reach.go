package topic

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/policy"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// policiesOf is empty until the guards' facts are read.
func policiesOf(s *resource.State) policy.Set {
	policies, _ := s.Env.Policies.(policy.Set)
	return policies
}

// withinReach makes the Apply of an edit high if it takes its topic out of a policy's reach.
//
// Each step is judged against the state just before it, and not the plan as a whole. So a recheck halfway through
// a change agrees with its plan, and a change that is stopped halfway has no way out that its approvers did not see.
func withinReach(apply func(*resource.State, change.Action) change.Risk) func(*resource.State, change.Action) change.Risk {
	return func(s *resource.State, action change.Action) change.Risk {
		before, _ := s.Topic(action.Topic)
		risk := apply(s, action)
		after, _ := s.Topic(action.Topic)
		left := policiesOf(s).Left(before, after)
		if len(left) == 0 {
			return risk
		}
		s.PoliciesLeft[action.Topic] = append(s.PoliciesLeft[action.Topic], left...)
		return change.High
	}
}

// recheckReach fails if the policies cannot see the topic's configs, since the step's risk is then unknown.
// An edit that relies on a config fails for that already.
func recheckReach(s *resource.State, action change.Action) ([]string, error) {
	if len(policiesOf(s)) == 0 {
		return nil, nil
	}
	topic, _ := s.Topic(action.Topic)
	return nil, resource.CheckConfigs(topic)
}
