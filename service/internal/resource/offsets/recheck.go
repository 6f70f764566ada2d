package offsets

import (
	"cmp"
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// NeedsToRecheck asks for what Recheck and Starts read.
func NeedsToRecheck(action change.Action, n *resource.Needs) {
	for _, offset := range action.Target.Offsets() {
		n.Logs = append(n.Logs, offset.Topic)
	}
}

// Recheck says which offsets of a reset no longer lie in their logs. topicIDs holds the ids that some of the topics must have.
func Recheck(s *resource.State, action change.Action, topicIDs map[string]string) ([]string, error) {
	var reasons []string
	for _, offset := range action.Target.Offsets() {
		topic, exists := s.View.Topic(offset.Topic)
		log := s.Logs[offset.Place()]
		switch {
		case !exists:
			return []string{offset.Topic + " was deleted"}, nil
		case cmp.Or(topicIDs[topic.Name], topic.ID) != topic.ID:
			return []string{offset.Topic + " was deleted and created again"}, nil
		case !log.Start.Known || !log.End.Known:
			return nil, fmt.Errorf("the offsets of partition %d of %s cannot be read", offset.Partition, offset.Topic)
		}
		if reason := outside(offset, log); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	return reasons, nil
}

// Expired says which offsets of a reset lie before the starts of their logs. Unlike its end, a log's start never goes back.
func Expired(s *resource.State, action change.Action) (reasons []string) {
	for _, offset := range action.Target.Offsets() {
		if log := s.Logs[offset.Place()]; log.Start.Known && log.End.Known && offset.Offset < log.Start.Value {
			reasons = append(reasons, outside(offset, log))
		}
	}
	return reasons
}
