package resource

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// State is the facts, with the effect that the actions so far have on topics. View stays as it was read.
// All types share it, because an operation on one type can emit actions on topics.
type State struct {
	Facts
	// PoliciesLeft holds, by topic, the codes of the policies out of whose reach the actions have taken it.
	PoliciesLeft map[string][]string

	changed map[string]*cluster.Topic // nil: deleted
	byKey   map[string]string         // collision key -> name
	access  *ACLState
}

// NewState returns the state before any action.
func NewState(facts Facts) *State {
	s := &State{
		Facts:        facts,
		PoliciesLeft: map[string][]string{},
		changed:      map[string]*cluster.Topic{},
		byKey:        make(map[string]string, len(facts.View.Topics)),
	}
	for _, topic := range facts.View.Topics {
		s.byKey[cluster.CollisionKey(topic.Name)] = topic.Name
	}
	return s
}

// Topic finds a topic as the actions so far leave it.
func (s *State) Topic(name string) (cluster.Topic, bool) {
	topic, changed := s.changed[name]
	switch {
	case !changed:
		return s.View.Topic(name)
	case topic == nil:
		return cluster.Topic{}, false
	}
	return *topic, true
}

// AddTopic adds a new topic.
func (s *State) AddTopic(topic cluster.Topic) {
	s.byKey[cluster.CollisionKey(topic.Name)] = topic.Name
	s.SetTopic(topic)
}

// SetTopic replaces a topic.
func (s *State) SetTopic(topic cluster.Topic) { s.changed[topic.Name] = &topic }

// DeleteTopic removes a topic. Its name stays taken, since deletes run last.
func (s *State) DeleteTopic(name string) { s.changed[name] = nil }

// Taken returns the topic whose name Kafka holds to be the same as this one.
func (s *State) Taken(name string) (other string, taken bool) {
	other, taken = s.byKey[cluster.CollisionKey(name)]
	return other, taken
}

// CheckListed fails if Kafka would not say whether the topic exists.
func (s *State) CheckListed(topic string) error {
	if err := s.View.Unreadable[topic]; err != nil {
		return fmt.Errorf("the topic %s cannot be read: %w", topic, err)
	}
	return nil
}

// CheckConfigs fails if the topic's configs could not be read.
func CheckConfigs(topic cluster.Topic) error {
	if topic.Configs.Unknown != "" {
		return fmt.Errorf("the configs of %s cannot be read: %s", topic.Name, topic.Configs.Unknown)
	}
	return nil
}

// UnknownField is the error of a Type's Field for a name that it does not know.
func UnknownField(action change.Action, name string) error {
	return fmt.Errorf("the step %s relies on the field %q, which %s does not have", action.Kind, name, action.Ref())
}

// TopicReplaced says so if the action's topic has another id than the wanted one. field reads that id.
func TopicReplaced(s *State, action change.Action, want change.Fields, field func(*State, change.Action, string) (*string, error)) (string, error) {
	wanted, relied := want[change.FieldID]
	if !relied {
		return "", nil
	}
	have, err := field(s, action, change.FieldID)
	switch {
	case err != nil || have == nil && wanted == nil:
		return "", err
	case have == nil:
		return action.Topic + " was deleted", nil
	case wanted == nil:
		return action.Topic + " was created by someone else", nil
	case *have != *wanted:
		return action.Topic + " was deleted and created again", nil
	}
	return "", nil
}
