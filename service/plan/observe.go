package plan

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// Observe compares the cluster with the states before and after each action. No two of the actions have one subject.
func Observe(actions []change.Action, facts resource.Facts) ([]resource.Sighting, error) {
	s := resource.NewState(facts)
	sightings := make([]resource.Sighting, len(actions))
	for i, action := range actions {
		step := table.All.Step(action.Kind)
		original, target := beforeAndAfter(step, action)
		fromTarget, err := differences(s, action, target)
		if err != nil {
			return nil, err
		}
		fromOriginal, err := differences(s, action, original)
		if err != nil {
			return nil, err
		}
		sightings[i] = resource.Sighting{
			Done:      len(fromTarget) == 0,
			Untouched: len(fromOriginal) == 0,
			Instead:   strings.Join(fromTarget, "; "),
		}
		if step.Observe != nil {
			sightings[i] = step.Observe(s, action, sightings[i])
		}
	}
	return sightings, nil
}

// beforeAndAfter returns the fields that the write changes, with their values on either side of it.
// Both sides hold the topic's id, so that a topic which was made anew is taken for neither.
func beforeAndAfter(step *resource.Step, action change.Action) (original, target change.Fields) {
	sent := action.Target
	if step.Sent != nil {
		sent = step.Sent(action)
	}
	original, target = change.Fields{}, change.Fields{}
	if id, relied := action.Expect[change.FieldID]; relied {
		original[change.FieldID] = id
		if !step.Write.Creates { // a new topic's id is not known beforehand
			target[change.FieldID] = id
		}
	}
	for name, value := range sent {
		target[name] = value
		if before, relied := action.Expect[name]; relied {
			original[name] = before
		}
	}
	return original, target
}
