package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

const reasonsShown = 5

// Recheck says why the actions of a change may no longer run, or "" if they still may.
// It fails if a fact that they rely on is unknown: that is no reason to give up, nor to go on.
func Recheck(c change.Change, actions []change.Action, facts Facts) (reason string, err error) {
	if c.Plan.ClusterID != facts.View.ClusterID {
		return fmt.Sprintf("it was planned for the Kafka cluster %s, but %s is now %s", c.Plan.ClusterID, c.Cluster, facts.View.ClusterID), nil
	}
	actions = FollowStarts(c.Plan, actions, facts)
	s := newState(facts)
	var reasons []string
	for _, action := range actions {
		differences, err := s.differences(action, action.Expect)
		if err != nil {
			return "", err
		}
		if len(differences) == 0 {
			if differences, err = s.outsideLogs(action); err != nil {
				return "", err
			}
		}
		differences = slices.Concat(differences, s.deadTarget(action), s.leaderless(action), s.newUsers(action))
		if (action.Kind == change.AddPartitions || action.Kind == change.Reassign) && facts.Reassigning[action.Topic] {
			differences = append(differences, movingReplicas(action.Topic))
		}
		if queued, err := s.queuedDelete(action); err != nil {
			return "", err
		} else if queued != "" {
			differences = append(differences, queued)
		}
		if other, taken := s.byKey[cluster.CollisionKey(action.Topic)]; action.Kind == change.Create && taken && other != action.Topic {
			differences = append(differences, collision(action.Topic, other, false))
		}
		reasons = append(reasons, differences...)
		if len(differences) > 0 {
			continue
		}
		if risk := s.apply(action); risk.Exceeds(c.Risk) {
			reasons = append(reasons, fmt.Sprintf("the risk for %s is now %s", action.Subject(), risk))
		}
	}
	if len(reasons) == 0 {
		findings := judge(facts.View, s, actions)
		if reasons, err = s.newWriters(c, actions, findings); err != nil {
			return "", err
		}
		standing, _ := blocks(findings, c.Overrides)
		for _, finding := range ofWholeChange(standing, c, s, actions) {
			if finding.Code == rules.UsageUnknown || finding.Code == rules.KindUncertain {
				return "", errors.New(finding.Topic + ": " + finding.Message)
			}
			reasons = append(reasons, fmt.Sprintf("it is now blocked by %s: %s", finding.Code, finding.Message))
		}
	}
	return joinSome(reasons, reasonsShown), nil
}

// differences words where the state departs from the wanted fields.
func (s *state) differences(action change.Action, want change.Fields) ([]string, error) {
	if id, relied := want[change.FieldID]; relied {
		have, err := s.field(action, change.FieldID)
		switch {
		case err != nil:
			return nil, err
		case equal(change.FieldID, have, id):
		case have == nil:
			return []string{action.Topic + " was deleted"}, nil
		case id == nil:
			return []string{action.Topic + " was created by someone else"}, nil
		default:
			return []string{action.Topic + " was deleted and created again"}, nil
		}
	}
	for _, name := range []string{change.FieldGroup, change.FieldConnector} {
		if want[name] == nil {
			continue
		}
		if have, err := s.field(action, name); err == nil && have == nil {
			return []string{action.Subject() + " was deleted"}, nil
		} else if err == nil && *have == change.GroupLive {
			return []string{action.Subject() + " is live now"}, nil
		}
	}
	var differences []string
	reported := map[string]bool{}
	for _, name := range want.Names() {
		have, err := s.field(action, name)
		if err != nil {
			return nil, err
		}
		if label := fieldLabel(name); !equal(name, have, want[name]) && !reported[label] {
			reported[label] = true
			differences = append(differences, fmt.Sprintf("%s: %s is %s, not %s as planned", action.Subject(), label, show(name, have), show(name, want[name])))
		}
	}
	return differences, nil
}

// Sighting is what the cluster shows of an action whose write may have been sent.
type Sighting struct {
	Done      bool   // the target state
	Untouched bool   // the original state
	Instead   string // neither: what is there
	// Besides is what is there beyond the target state, and was not written by the action: a sign of someone else's hand.
	Besides string
}

// Observe compares the cluster with the states before and after each action. The actions are on different topics.
func Observe(actions []change.Action, facts Facts) ([]Sighting, error) {
	s := newState(facts)
	sightings := make([]Sighting, len(actions))
	for i, action := range actions {
		target, original := change.Fields{}, change.Fields{}
		for name, value := range action.Target {
			if action.Kind == change.Create && change.IsMetadata(name) {
				continue // stored with the outcome
			}
			target[name] = value
			if before, relied := action.Expect[name]; relied { // a purge can be repeated from any point
				original[name] = before
			}
		}
		if id, relied := action.Expect[change.FieldID]; relied {
			original[change.FieldID] = id
			if action.Kind != change.Create && action.Kind != change.Delete {
				target[change.FieldID] = id
			}
		}
		fromTarget, err := s.differences(action, target)
		if err != nil {
			return nil, err
		}
		fromOriginal, err := s.differences(action, original)
		if err != nil {
			return nil, err
		}
		id, _ := s.field(action, change.FieldID)
		gone := action.Kind == change.Delete && !equal(change.FieldID, id, action.Expect[change.FieldID]) // a client may have made it anew
		sightings[i] = Sighting{
			Done:      len(fromTarget) == 0 || gone,
			Untouched: len(fromOriginal) == 0,
			Instead:   strings.Join(slices.Concat(fromTarget, s.droppedConfigs(action)), "; "),
			Besides:   s.besides(action),
		}
	}
	return sightings, nil
}

// besides words what a topic shows that a create or a delete cannot have caused, or returns "".
func (s *state) besides(action change.Action) string {
	topic, exists := s.topic(action.Topic)
	switch {
	case exists && action.Kind == change.Delete && topic.ID != action.Removal().ID:
		return action.Topic + " was deleted and created again"
	case exists && action.Kind == change.Create:
		for _, key := range slices.Sorted(maps.Keys(topic.Configs.Overrides)) {
			if action.Target[change.ConfigPrefix+key] == nil {
				return fmt.Sprintf("%s sets %s, which the plan does not", action.Topic, key)
			}
		}
	}
	return ""
}
